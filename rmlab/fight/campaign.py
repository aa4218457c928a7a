"""Take a party through many encounters in a row."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.core.engine.arrays import Bools, Ints
from rmlab.core.engine.checks import clean_value, whole_number
from rmlab.core.rule_set import Rules, RulesLike, given_rules
from rmlab.core.rules.columns import Column, share, yes_or_no
from rmlab.errors import CodeName, InputError, listing, quote
from rmlab.fight.arena import ROUNDS, Arena, fight_source, not_played_in
from rmlab.fight.deaths import DeathTally, what_kills
from rmlab.fight.intervals import Tally, interval_words
from rmlab.fight.progress import watcher_for
from rmlab.fight.runs import Rest, Runs
from rmlab.fight.sides import SideLike, numbered, side_of, side_words
from rmlab.fighters.fighter import Fighter, with_weapons_of
from rmlab.words import InSentences, count

HEAL = share("heal", "Healed", "The share of their hits and wounds that the party heals between encounters.", step=0.1)
MEND = share("mend", "Mended", "The share of their lost armor points that they mend between encounters.", step=0.1)
REPLACE = yes_or_no("replace", "Replace the dead", "Whether a new character takes the place of each who dies.")
SPARED = share("spared", "Spared", "The chance that each of a beaten party's fallen is left alive.", step=0.1)
# The seats of so many runs are kept from one encounter to the next.
_RUNS_AT_ONCE = 10_000


def campaign(
    party: SideLike,
    encounters: Sequence[SideLike],
    rules: RulesLike = None,
    *,
    runs: int = 2000,
    seed: int = 0,
    heal: float = 1.0,
    mend: float = 1.0,
    replace: bool = False,
    spared: float = 0.0,
    distance: float = 0,
    rounds: int = ROUNDS,
    surprised: str | None = None,
) -> "Campaign":
    """Find how many characters a row of encounters will cost, sampled from many runs through them.

    The fallen of a beaten party are lost, and count as dead, unless they are `spared`; those who fled go on. The
    survivors of each encounter start the next rested, with all their spells and weapons, and with the
    traits that last for the campaign as they left them.

    Parameters
    ----------
    party
        A list of 1 to 20 fighters. Each is a Fighter, the name of a built-in or saved one, or a .toml file.
    encounters
        A list of up to 1,000 encounters, in order. Each is one foe or a list of up to 20.
    rules
        The rule set, or its name. None is base RMSS.
    runs
        How many times to play the whole campaign. Four times as many halve the intervals.
    seed
        The seed of the dice. The same seed gives the same runs.
    heal
        The share of their hits, and of the penalties from their wounds, that the party heals between encounters.
    mend
        The share of their lost armor points that they mend between encounters. Only Ars Certo wears armor out.
    replace
        Whether a new character like the first takes the place of each who dies. If not, the party goes on without him.
    spared
        The chance that each of a beaten party's fallen is left alive, if his wounds have not killed him, and goes on.
    distance
        How many feet apart the sides start in each encounter.
    rounds
        An encounter that lasts this many rounds is a draw.
    surprised
        The side that is surprised in each encounter, if any: "party" or "foes".

    Returns
    -------
    Campaign
        Each character's chance of `survival`, what came of the `encounters`, and a `summary` with the deaths and
        the wins to expect.

    Examples
    --------
    >>> import rmlab as rm
    >>> found = rm.campaign(["knight", "guard"], [["orc", "orc"], "ogre"], runs=200)
    >>> found.survival.select("encounter", "name").rows()
    [(1, 'Knight'), (1, 'Guard'), (2, 'Knight'), (2, 'Guard')]
    """
    rules = given_rules(rules)
    members, foes = side_of(party, rules), _encounters(encounters, rules)
    runs = whole_number("runs", runs, 1, limits.FIGHTS // len(foes))
    between = {HEAL: heal, MEND: mend, REPLACE: replace, SPARED: spared}
    rest = Rest(**{column.name: _given(column, value, rules) for column, value in between.items()})
    rules = with_weapons_of([*members, *(foe for side in dict.fromkeys(foes) for foe in side)], rules)
    arena_for = {
        side: Arena.checked(
            [*members, *side],
            [range(len(members) + len(side))],
            len(members),
            rules,
            seed,
            distance,
            rounds,
            surprised=surprised,
        )
        for side in dict.fromkeys(foes)
    }
    for arena in arena_for.values():
        arena.roster  # noqa: B018  Every fighter is checked before the first fight is played.
    return _played([arena_for[side] for side in foes], rest, runs)


def _given(column: Column, value: object, rules: Rules) -> float:
    """Check an argument that may not be empty."""
    if (cleaned := clean_value(column, value, rules)) is None:
        raise InputError(CodeName(column.name), f" is {quote(value)}; it must be {column.accepts}", value=value)
    return float(cleaned)


def _encounters(given: object, rules: Rules) -> list[tuple[Fighter, ...]]:
    """Load the foes of each encounter. An error says which encounter it is in."""
    if not isinstance(given, list | tuple) or not given:
        raise InputError(f'encounters is {quote(given)}; it must be a list such as [["orc", "orc"], "ogre"]')
    if len(given) > limits.ENCOUNTERS:
        raise InputError(f"there are {len(given):,} encounters; the limit is {limits.ENCOUNTERS:,}")
    found = []
    for number, each in enumerate(given, start=1):
        try:
            found.append(tuple(side_of(each, rules)))
        except InputError as error:
            raise error.within(f"encounter {number}") from None
    return found


def _played(arenas: list[Arena], rest: Rest, runs: int) -> "Campaign":
    """Play every run, a batch at a time, and sum up what each encounter has cost."""
    size = arenas[0].allies
    tell = watcher_for(runs * sum(arena.lineups.shape[1] for arena in arenas))
    # For each figure, a tally after each encounter.
    tallies = defaultdict[str, list[Tally]](lambda: [Tally() for _ in arenas])
    causes, endings = DeathTally(), []
    for first in range(0, runs, _RUNS_AT_ONCE):
        numbers = np.arange(first, min(first + _RUNS_AT_ONCE, runs))
        # How many have died in each place of the party.
        deaths = np.zeros((len(numbers), size), dtype=np.int64)
        wins, foes_fled = np.zeros((2, len(numbers)), dtype=np.int64)
        for number, (dead, won, fled) in enumerate(Runs(arenas, rest, numbers, causes).play()):
            deaths = deaths + dead if rest.replace else dead.astype(np.int64)
            wins += won
            foes_fled += fled[:, size:].sum(axis=1)
            flights = {"p_fled": fled[:, :size], "mean_foes_fled": foes_fled}
            for name, counts in (_figures(deaths, won, wins) | flights).items():
                tallies[name][number].add(counts)
            tell((first + len(numbers) * (number + 1) / len(arenas)) / runs)
        causes.end_batch(len(numbers))
        endings.append(pl.DataFrame({"wins": wins, "deaths": deaths}))

    found = {name: Tally.joined(each) for name, each in tallies.items()}
    foes = [side_words(arena.fighters[size:]) for arena in arenas]
    encounters = pl.DataFrame({"encounter": range(1, len(arenas) + 1), "foes": foes})
    names = pl.DataFrame({"name": numbered(arenas[0].fighters[:size])})
    survival = encounters.select("encounter").join(names, how="cross", maintain_order="left_right")
    for name in ("p_alive", "p_fled"):
        survival = survival.hstack(found.pop(name).shares(name))
    for name, tally in found.items():
        encounters = encounters.hstack(tally.shares(name) if name.startswith("p_") else tally.averages(name))
    encounters = encounters.with_columns(
        pl.col("mean_wins_high").clip(upper_bound=pl.col("encounter")),
        # The deaths to expect are at least the chance of one, whose interval is the better one where deaths are rare.
        pl.col("mean_deaths_high").clip(pl.col("p_any_death_high")),
    )
    different = list(dict.fromkeys(arenas))
    not_played = not_played_in(*different)
    source = f"{arenas[0].rules}; sampled from {runs:,} runs, with 95% intervals; {fight_source(*different)}"
    killed = causes.frame().filter(side=1).drop("side")
    return Campaign(survival, encounters, killed, pl.concat(endings), runs, not_played, source)


def _figures(deaths: Ints, won: Bools, wins: Ints) -> dict[str, np.ndarray]:
    """Give each figure's count in some runs, from their `deaths` and `wins` so far, and whether they `won` this encounter."""
    return {
        "p_alive": deaths == 0,
        "p_win": won,
        "mean_wins": wins,
        "mean_deaths": deaths.sum(axis=1),
        "p_any_death": deaths.max(axis=1) > 0,
        "p_all_dead": deaths.min(axis=1) > 0,
    }


@dataclass(frozen=True, repr=False)
class Campaign(InSentences):
    """What many runs through the same encounters cost a party, as `campaign` plays them.

    Each figure X has its 95% interval, from X_low to X_high.

    Attributes
    ----------
    survival
        A row for each character after each `encounter`, from 1: his `name`, and `p_alive`. If the dead are replaced, that
        is still the chance of the character who started out. `p_fled` is that whoever has his place flees this encounter.
    encounters
        A row for each `encounter`, with its `foes` and `p_win`. The rest is so far: `mean_wins`, the fights won;
        `mean_deaths`, in which replacements and those lost after a defeat count too; `p_any_death`; `p_all_dead`,
        that none of those who started out is alive; and `mean_foes_fled`.
    summary
        One row with those five figures at the end, and the `runs`.
    deaths
        What kills the party, with a row for each `cause` and killer that was seen. The cause is "blows", "criticals",
        "bleeding", "fumbles", "house rules", or "defeat" for those who were lost after one. `by` is the foe who dealt it,
        with namesakes as one, and is empty for a defeat and for a wound from one's own fumble. `mean_deaths` is for the whole campaign,
        and `share` is its part of all the party's deaths.
    endings
        A row for each run: its `wins`, and its `deaths`, with a count for each place in the party.
    runs
        How many times the campaign was played.
    not_played
        A sentence for each thing that the fights leave out, such as a creature's breath, and for each house rule that
        changed nothing in any of them.
    source
        The rules, tables and sampling that the figures stand on, in words.

    Examples
    --------
    >>> import rmlab as rm
    >>> 0 < rm.campaign(["guard"], ["orc"] * 3, runs=200).summary["mean_deaths"][0] < 1
    True
    """

    survival: pl.DataFrame
    encounters: pl.DataFrame
    deaths: pl.DataFrame
    endings: pl.DataFrame
    runs: int
    not_played: tuple[str, ...]
    source: str

    @property
    def summary(self) -> pl.DataFrame:
        """One row, with the wins and the deaths to expect from the whole campaign."""
        return self.encounters.tail(1).select(
            pl.exclude("encounter", "foes", "^p_win.*$"), runs=pl.lit(self.runs, pl.Int64)
        )

    @property
    def toll_in_words(self) -> str:
        """The deaths and the wins to expect from the whole campaign, with their intervals. A single run gives none."""

        def in_words(figure: str, noun: str) -> str:
            mean, low, high = self.summary.select(f"^{figure}.*$").row(0)
            return f"{mean:.2f} {noun}" + ("" if low is None else f" ({interval_words(low, high, '.2f')})")

        return f"{in_words('mean_deaths', 'deaths')} and {in_words('mean_wins', 'fights won')}"

    @property
    def deaths_in_words(self) -> str:
        """A sentence that says what kills the party."""
        return what_kills(self.deaths, self.survival.filter(encounter=1)["name"].to_list(), self.runs, "campaign")

    @property
    def flight_in_words(self) -> str:
        """A sentence that says how often the party's members and its foes flee, or nothing if nobody does."""
        times = self.survival.group_by("name", maintain_order=True).agg(pl.sum("p_fled")).filter(pl.col("p_fled") > 0)
        who = [f"{name} flees {mean:.2f} times" for name, mean in times.rows()]
        if foes := self.summary["mean_foes_fled"].item():
            who.append(f"{foes:.2f} foes flee")
        return f"In a campaign, on average, {listing(who, 'and')}." if who else ""

    def __repr__(self) -> str:
        end, last = self.summary.row(0, named=True), self.encounters.height
        chances = [
            f"{name} {p:.0%}" for name, p in self.survival.filter(encounter=last).select("name", "p_alive").rows()
        ]
        lines = [
            f"In {count(last, 'encounter')}, expect {self.toll_in_words}. Someone dies in {end['p_any_death']:.1%} of "
            f"the runs, and all who started out in {end['p_all_dead']:.1%}.",
            f"The chance to live through it: {listing(chances, 'and')}.",
            self.deaths_in_words,
            *filter(None, [self.flight_in_words]),
            *self.not_played,
            f"({self.source})",
        ]
        return "\n".join(lines)
