"""Report what came of many fights between the same two sides."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.core.engine.checks import whole_number
from rmlab.core.engine.sample.blow import Story
from rmlab.errors import InputError, listing
from rmlab.fight.arena import Arena, fight_source, not_played_in
from rmlab.fight.deaths import DeathTally, what_kills
from rmlab.fight.intervals import SUMMARY, Tally, interval_words, share
from rmlab.fight.play.chronicle import Entry, list_blows
from rmlab.fight.play.course import Played
from rmlab.fight.replay import Replay
from rmlab.fight.sides import numbered, side_words
from rmlab.words import InSentences

# The summary in words names so many fighters in a sentence.
_NAMED = 6


@dataclass(frozen=True, repr=False)
class Fights(InSentences):
    """Many fights between the same two sides, as `duel` and `skirmish` play them.

    Attributes
    ----------
    fights
        A row for each `fight`: its `result` (1 if the first side won, -1 if it lost, 0 for a draw), `rounds`,
        `ending`, and how many are `dead` and `foes_dead`.
    summary
        One row with `p_win`, `p_loss`, `p_draw`, `mean_rounds`, `p_death` (anyone dies, on either side) and `p_subdue`
        (a win with no foe dead). Each figure X has its 95% interval, from X_low to X_high.
    fighters
        A row for each fighter: his `side` (1 or 2) and `name`, his chance to end the fight fallen, `p_down`, to die,
        `p_dead`, and to get away, `p_fled`, and the `mean_hits_taken`, each with its interval. They count the bleeding
        after the fight too, but the hits of one who dies count only until he falls.
    deaths
        What kills each `side`, with a row for each `cause` and killer that was seen. The cause is "blows", "criticals",
        "bleeding", "fumbles" or "house rules". `by` is the foe who dealt it, with namesakes as one, and is empty for a wound from one's
        own fumble. `mean_deaths` in a fight has its interval, and `share` is its part of that side's deaths.
    not_played
        A sentence for each thing that the fights leave out, such as a creature's breath, and for each house rule that
        changed nothing in any of them.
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
    deaths: pl.DataFrame
    _each: pl.DataFrame

    @cached_property
    def summary(self) -> pl.DataFrame:
        """One row. Each figure has its 95% interval. `p_death` is that anyone dies, and `p_subdue` a win with no foe dead."""
        return self.fights.select(SUMMARY)

    @property
    def fighters(self) -> pl.DataFrame:
        """A row for each fighter, with his chance to fall, to die and to flee."""
        sides = [1 if seat < self.arena.allies else 2 for seat in range(len(self.names))]
        return pl.DataFrame({"side": sides, "name": self.names}).hstack(self._each)

    @property
    def not_played(self) -> tuple[str, ...]:
        """What the fights leave out of the fighters, and the house rules that never acted, in sentences."""
        return not_played_in(self.arena)

    @property
    def deaths_in_words(self) -> str:
        """A sentence that says what kills the first side."""
        return what_kills(self.deaths.filter(side=1), self.names[: self.arena.allies], self.fights.height, "fight")

    @property
    def flight_in_words(self) -> str:
        """A sentence that says who flees, or nothing if nobody does. Namesakes count as one."""
        kinds = pl.Series("kind", [fighter.name for fighter in self.arena.fighters])
        fled = self.fighters.group_by("side", kinds, maintain_order=True).agg(pl.col("p_fled").mean(), pl.len())
        fled = fled.filter(pl.col("p_fled") > 0).sort("p_fled", descending=True, maintain_order=True)
        who = [f"{'each ' * (many > 1)}{name} in {chance:.1%}" for _, name, chance, many in fled.rows()]
        return f"Who flees, and in what share of the fights: {_the_first_few(who)}." if who else ""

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
        return numbered(self.arena.fighters)

    def _play_again(self, numbers: Sequence[int]) -> tuple[Played, list[Entry]]:
        """Play some of the fights again on the same dice, this time keeping a chronicle."""
        chronicle: list[Entry] = []
        played = self.arena.fight_out(np.zeros(len(numbers), dtype=np.int64), np.array(numbers), chronicle=chronicle)
        return played, chronicle

    def blows(self, fights: int = 1000) -> pl.DataFrame:
        """List every blow of the first few fights.

        Parameters
        ----------
        fights
            How many fights to list, from the first.

        Returns
        -------
        DataFrame
            A row for each blow, in order: its `fight`, `round` and `time`; the names of the `attacker`, the `target` and
            the `weapon`; the `position`, the `roll`, the bonuses and the `total`; and what came of it, such as the `hits`
            and `criticals`, the hits `taken` so far, what the target is `down` from, and whether he is `dead`.

        Examples
        --------
        >>> import rmlab as rm
        >>> rm.duel("gunther", "recruit", fights=100).blows(2)["fight"].unique().sort().to_list()
        [0, 1]
        """
        wanted = self.fights["rounds"].head(whole_number("fights", fights, 1, 100_000))
        in_a_round = sum(map(self.arena.roster.most_blows_a_round, range(len(self.names))))
        most_blows = wanted.cast(pl.Int64).cum_sum() * in_a_round
        if most_blows[-1] > limits.BLOWS:
            raise InputError(
                f"these {len(wanted):,} fights may have {most_blows[-1]:,} blows, and the limit for a list is "
                f"{limits.BLOWS:,}; ask for the first {(most_blows <= limits.BLOWS).sum():,} or fewer"
            )
        step, parts = self.arena.fights_at_once, []
        for first in range(0, len(wanted), step):
            _, chronicle = self._play_again(range(first, min(first + step, len(wanted))))
            parts.append(list_blows(chronicle, self.arena.roster, self.names).with_columns(pl.col("fight") + first))
        return pl.concat(parts)

    def replay(self, fight: int = 0) -> Story:
        """Tell one of the fights, blow by blow.

        Parameters
        ----------
        fight
            Its row in `fights`, counted from 0.

        Returns
        -------
        Story
            The fight in words, with a line for each blow and all else that happens, and one for how it ended.

        Examples
        --------
        >>> import rmlab as rm
        >>> "Round 1" in repr(rm.duel("gunther", "recruit", fights=100).replay(7))
        True
        """
        number = whole_number("fight", fight, 0, self.fights.height - 1)
        played, chronicle = self._play_again([number])
        source = f"{self.arena.rules}; seed {self.arena.seed}, fight {number}; {fight_source(self.arena)}"
        return Story(Replay(self.arena, self.names, played).steps(chronicle), " ".join([*self.not_played, source]))

    def __repr__(self) -> str:
        row, arena = self.summary.row(0, named=True), self.arena
        sides = " against ".join(map(side_words, (arena.fighters[: arena.allies], arena.fighters[arena.allies :])))
        sides += f", with the {arena.surprised} surprised" if arena.surprised else ""
        own = self.fighters.filter(side=1).sort("p_dead", descending=True, maintain_order=True)
        deaths = [f"{name} in {chance:.1%}" for name, chance in own.select("name", "p_dead").rows()]
        lines = [
            f"{sides}: wins {row['p_win']:.1%} ({interval_words(row['p_win_low'], row['p_win_high'], '.1%')}), "
            f"loses {row['p_loss']:.1%} and draws {row['p_draw']:.1%}, in {row['mean_rounds']:.1f} rounds on average.",
            f"Who dies: {_the_first_few(deaths)} of the fights.",
            self.flight_in_words,
            self.deaths_in_words,
            *self.not_played,
            f"({arena.rules}; sampled from {row['fights']:,} fights, with a 95% interval; {fight_source(arena)})",
        ]
        return "\n".join(filter(None, lines))


def _the_first_few(chances: list[str]) -> str:
    """List some fighters' chances, which come with the highest first."""
    return listing([*chances[:_NAMED], "the others in fewer"] if chances[_NAMED:] else chances, "and")


def play_fights(arena: Arena, fights: object) -> Fights:
    """Play so many fights of an arena's one line-up, and tally each fighter's fate."""
    parts, down, dead, fled, hits, deaths = [], Tally(), Tally(), Tally(), Tally(), DeathTally()
    for played in arena.play(fights):
        parts.append(played.fights)
        down.add(played.down)
        dead.add(played.after.dead)
        fled.add(played.fled)
        hits.add(played.hits_taken)
        deaths.add(arena, played, np.arange(len(played.down)), len(played.down))
        deaths.end_batch(played.fights.height)
    figures = [down.shares("p_down"), dead.shares("p_dead"), hits.averages("mean_hits_taken"), fled.shares("p_fled")]
    each = pl.concat(figures, how="horizontal")
    return Fights(arena, pl.concat(parts), deaths.frame(), each)
