"""Duels and small skirmishes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.engine.blow import Story, Wound, paragraphs
from rmlab.engine.rolling import whole_number
from rmlab.errors import InputError, listing, quote
from rmlab.fight.batch import Batch
from rmlab.fight.fighter import Fighter, as_fighter
from rmlab.fight.simulate import SUMMARY, Arena, share
from rmlab.fight.state import CAUSES
from rmlab.fight.turns import fight_out
from rmlab.files import PathLike
from rmlab.rulekit.rule import Row
from rmlab.ruleset.provenance import provenance
from rmlab.ruleset.value import Rules, given_rules
from rmlab.words import added_words, count

FighterLike = Fighter | PathLike
ROUNDS = 100


def duel(
    a: FighterLike,
    b: FighterLike,
    rules: Rules | None = None,
    *,
    fights: int = 20_000,
    seed: int = 0,
    distance: float = 0,
    rounds: int = ROUNDS,
) -> "Fights":
    """Who wins when two fighters meet, sampled from many fights.

    Parameters
    ----------
    a, b
        The fighters. Each is a Fighter, the name of a built-in or saved one, or a .toml file. Wins and losses are
        those of `a`.
    rules
        The rule set. None is base RMSS.
    fights
        How many fights to play. Four times as many halve the intervals.
    seed
        The seed of the dice. The same seed gives the same fights.
    distance
        How many feet apart the two sides start. At 0 they are in melee, and nobody shoots.
    rounds
        A fight that lasts this many rounds is a draw.

    Returns
    -------
    Fights
        Each fight's result, with a `summary`, the `endings` and a `replay` of any one.

    Examples
    --------
    >>> import rmlab as rm
    >>> rm.duel("gunther", "recruit", fights=1000).summary["p_win"][0] > 0.9
    True
    """
    return skirmish([a], [b], rules, fights=fights, seed=seed, distance=distance, rounds=rounds)


def skirmish(
    side: Sequence[FighterLike],
    foes: Sequence[FighterLike],
    rules: Rules | None = None,
    *,
    fights: int = 20_000,
    seed: int = 0,
    distance: float = 0,
    rounds: int = ROUNDS,
) -> "Fights":
    """Who wins when two small groups meet, sampled from many fights.

    Those who stand pair off in order, and any left over start again from the first foe.

    Parameters
    ----------
    side, foes
        Two lists of 1 to 8 fighters. Each is a Fighter, the name of a built-in or saved one, or a .toml file. Wins
        and losses are those of `side`.
    rules
        The rule set. None is base RMSS.
    fights
        How many fights to play. Four times as many halve the intervals.
    seed
        The seed of the dice. The same seed gives the same fights.
    distance
        How many feet apart the two sides start. At 0 they are in melee, and nobody shoots.
    rounds
        A fight that lasts this many rounds is a draw.

    Returns
    -------
    Fights
        Each fight's result, with a `summary`, the `endings` and a `replay` of any one.

    Examples
    --------
    >>> import rmlab as rm
    >>> rm.skirmish(["knight"], ["orc", "orc"], fights=100).names
    ['Knight', 'Orc 1', 'Orc 2']
    """
    rules = given_rules(rules)
    for each in (side, foes):
        if not isinstance(each, list | tuple) or not 1 <= len(each) <= limits.SIDE:
            raise InputError(f"a side is {quote(each)}; it must be a list of 1 to {limits.SIDE} fighters")
    fighters = [as_fighter(each, rules) for each in (*side, *foes)]
    arena = Arena.checked(fighters, [range(len(fighters))], len(side), rules, seed, distance, rounds)
    return Fights(arena, arena.run(fights))


def fight_source(arena: Arena) -> str:
    """Whose tables and numbers some fights stand on."""
    roster, rules = arena.roster, arena.rules
    used = pl.concat([roster.attacks.drop("maneuver"), roster.guards.select("creature")], how="diagonal")
    used = used.with_columns(pl.col("weapon").forward_fill(), distance=arena.distance or None)
    guessed = []
    if rules.settings.maneuvers.learned and rules.settings.maneuvers.reconstructed:
        guessed.append("the maneuvers")
    if roster.clocked and rules.settings.clock.reconstructed:
        guessed.append("the clock")
    return provenance(used, rules, criticals=True, guessed=guessed)


@dataclass(frozen=True, repr=False)
class Fights:
    """Many fights between the same two sides, as `duel` and `skirmish` play them.

    Attributes
    ----------
    fights
        A row for each `fight`: its `result` (1 if the first side won, -1 if it lost, 0 for a draw), `rounds`,
        `ending`, and how many are `dead` and `foes_dead`.
    summary
        One row with `p_win`, `p_loss`, `p_draw`, `mean_rounds`, `p_death` and `p_subdue`. Each figure X has its 95%
        interval, from X_low to X_high.
    endings
        The chance `p` of each `result` and `ending`, from `p_low` to `p_high`.
    names
        The fighters' names, those of the first side first.
    arena
        The fighters, rules and seed that the fights were played with.

    Examples
    --------
    >>> import rmlab as rm
    >>> fights = rm.duel("gunther", "recruit", fights=100)
    >>> fights.fights.height, round(fights.endings["p"].sum(), 9)
    (100, 1.0)
    """

    arena: Arena
    fights: pl.DataFrame

    @cached_property
    def summary(self) -> pl.DataFrame:
        """One row. Each figure has its 95% interval. `p_death` is that anyone dies, and `p_subdue` a win with no foe dead."""
        return self.fights.select(SUMMARY)

    @property
    def endings(self) -> pl.DataFrame:
        """The chance of each way of winning, losing or drawing."""
        ways = self.fights.select("result", "ending").unique().sort("result", "ending", descending=[True, False])
        chances = (
            self.fights.select(share("p", (pl.col("result") == result) & (pl.col("ending") == ending)))
            for result, ending in ways.rows()
        )
        return ways.hstack(pl.concat(chances))

    @cached_property
    def names(self) -> list[str]:
        """The fighters' names, those of the first side first. Namesakes are numbered."""
        names = [fighter.name for fighter in self.arena.fighters]
        return [
            f"{name} {names[: seat + 1].count(name)}" if names.count(name) > 1 else name
            for seat, name in enumerate(names)
        ]

    def _logged(self, numbers: Sequence[int]) -> tuple[Batch, pl.DataFrame]:
        batch = self.arena.batch(np.zeros(len(numbers), dtype=np.int64), np.array(numbers), log=True)
        return batch, fight_out(batch, self.arena.rounds)

    def blows(self, fights: int = 1000) -> pl.DataFrame:
        """List every blow of the first few fights.

        Parameters
        ----------
        fights
            How many fights to list, from the first.

        Returns
        -------
        DataFrame
            A row for each blow, in order: its `fight` and `time`, the `attacker` and `target` as places in `names`, the
            `roll`, the bonuses and the `total`, and what came of it, such as `hits` and whether the target is `down`.

        Examples
        --------
        >>> import rmlab as rm
        >>> rm.duel("gunther", "recruit", fights=100).blows(2)["fight"].unique().sort().to_list()
        [0, 1]
        """
        wanted = self.fights["rounds"].head(whole_number("fights", fights, 1, 100_000))
        most_blows = wanted.cast(pl.Int64).cum_sum() * self.arena.roster.most_blows_a_round
        if most_blows[-1] > limits.BLOWS:
            raise InputError(
                f"these {len(wanted):,} fights may have {most_blows[-1]:,} blows, and the limit for a list is "
                f"{limits.BLOWS:,}; ask for the first {(most_blows <= limits.BLOWS).sum():,} or fewer"
            )
        batch, _ = self._logged(range(len(wanted)))
        return (
            pl.concat(batch.blows).sort("fight", "blow").drop("blow", "shot", "hit") if batch.blows else pl.DataFrame()
        )

    def replay(self, fight: int = 0) -> Story:
        """Tell one of the fights blow by blow.

        Parameters
        ----------
        fight
            Its row in `fights`, counted from 0.

        Returns
        -------
        Story
            The fight in words, with a line for each blow and one for how it ended.

        Examples
        --------
        >>> import rmlab as rm
        >>> "Round 1" in repr(rm.duel("gunther", "recruit", fights=100).replay(7))
        True
        """
        batch, outcome = self._logged([whole_number("fight", fight, 0, self.fights.height - 1)])
        wounds: dict[int, list[Wound]] = defaultdict(list)
        for first_blow, some in batch.wounds:
            for row, attack in enumerate(some.attack.tolist()):
                wounds[first_blow + attack].append(Wound.in_row(some, row))
        lines = [self._tell(blow, wounds[blow["blow"]]) for frame in batch.blows or () for blow in frame.to_dicts()]
        end, allies = outcome.row(0, named=True), self.arena.allies
        winners = self.names[:allies] if end["result"] > 0 else self.names[allies:]
        verdict = (
            f"{listing(winners, 'and')} {'wins' if len(winners) == 1 else 'win'}" if end["result"] else "It is a draw"
        )
        how = {"the round limit": "at the round limit", "started down": "as a side started down"}.get(
            end["ending"], f"by {end['ending']}"
        )
        dead = end["dead"] + end["foes_dead"]
        lines.append(
            f"{verdict} after {count(end['rounds'], 'round')}, {how}. {f'{dead} dead or dying' if dead else 'Nobody dies'}."
        )
        return Story(
            tuple(lines), f"{self.arena.rules}; seed {self.arena.seed}, fight {fight}; {fight_source(self.arena)}"
        )

    def _tell(self, blow: Row, wounds: list[Wound]) -> str:
        roster, target = self.arena.roster, self.names[blow["target"]]
        when = (
            f"{blow['time'] * self.arena.rules.settings.clock.tick:g} s"
            if roster.clocked
            else f"Round {blow['time'] + 1}"
        )
        verb = f"shoots from {blow['feet']:g} feet at" if blow["shot"] else "attacks"
        start = f"{when}: {self.names[blow['attacker']]} {verb} {target}"
        if blow["fumble"]:
            return f"{start}, rolls {blow['roll']:02} and fumbles."
        terms = {"OB": blow["ob"], "DB": -blow["db"], "range": blow["range_modifier"]}
        summed = blow["total"] == blow["roll"] + blow["ob"] - blow["db"] + blow["range_modifier"]
        roll = f"{blow['roll']}{added_words(terms)} = {blow['total']}" if summed else f"an unmodified {blow['roll']}"
        result = count(blow["hits"], "hit") if blow["hit"] else "a miss"
        result = f"the armor takes it, and loses {blow['armor_damage']} points" if blow["absorbed"] else result
        sentences = [f"{start} with {roll.replace('-', '−')}: {result}.", *map(str, wounds)]
        if blow["hits"] or wounds:
            taken = f"{target} has taken {blow['taken']} of {self.arena.fighters[blow['target']].hit_points}"
            sentences.append(f"{taken}, and is down from {CAUSES[blow['down']]}." if blow["down"] else f"{taken}.")
        return " ".join(sentences)

    def __repr__(self) -> str:
        row, allies = self.summary.row(0, named=True), self.arena.allies
        sides = " against ".join(listing(names, "and") for names in (self.names[:allies], self.names[allies:]))
        return (
            f"{sides}: wins {row['p_win']:.1%} ({row['p_win_low']:.1%} to {row['p_win_high']:.1%}), "
            f"loses {row['p_loss']:.1%} and draws {row['p_draw']:.1%}, in {row['mean_rounds']:.1f} rounds on average.\n"
            f"({self.arena.rules}; sampled from {row['fights']:,} fights, with a 95% interval; {fight_source(self.arena)})"
        )

    def _repr_html_(self) -> str:
        return paragraphs(repr(self))
