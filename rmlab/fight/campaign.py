"""Take a party through many encounters in a row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.core.engine.arrays import Bools, Ints
from rmlab.core.engine.checks import clean_value, whole_number
from rmlab.core.rounding import HAIR
from rmlab.core.rule_set import Rules, RulesLike, given_rules
from rmlab.core.rules.columns import Column, share, yes_or_no
from rmlab.errors import CodeName, InputError, listing, quote
from rmlab.fight.arena import ROUNDS, Arena, fight_source, not_played_in
from rmlab.fight.deaths import DeathTally, what_kills
from rmlab.fight.intervals import Tally, interval_words
from rmlab.fight.play.course import Played
from rmlab.fight.play.dice import SPARING, Keys, draw
from rmlab.fight.play.state import Condition
from rmlab.fight.progress import watcher_for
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
) -> "Campaign":
    """Find how many characters a row of encounters will cost, sampled from many runs through them.

    The fallen of a beaten party are lost, and count as dead, unless they are `spared`. The survivors of each encounter
    start the next rested, with all their spells and weapons.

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
    rest = _Rest(**{column.name: _given(column, value, rules) for column, value in between.items()})
    rules = with_weapons_of([*members, *(foe for side in dict.fromkeys(foes) for foe in side)], rules)
    arena_for = {
        side: Arena.checked(
            [*members, *side], [range(len(members) + len(side))], len(members), rules, seed, distance, rounds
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


@dataclass(frozen=True)
class _Rest:
    """What happens between two encounters."""

    heal: float
    mend: float
    replace: float
    spared: float

    @property
    def undoes_everything(self) -> bool:
        """Whether the party comes to each later encounter in the same condition, whatever befell it before."""
        return self.heal == 1 and self.mend == 1 and bool(self.replace)

    def lost_after_a_defeat(self, played: Played, keys: Keys) -> Bools:
        """Find the fallen of a beaten party who outlive their wounds, but are not spared. `keys` are to the party's dice."""
        size = keys.shape[1]
        beaten = played.fights["result"].to_numpy()[:, None] < 0
        at_their_mercy = beaten & played.down[:, :size] & ~played.after.dead[:, :size]
        return at_their_mercy & (draw(keys, SPARING) >= self.spared)

    def after(self, party: Condition, hit_points: Ints, armor_points: Ints) -> Condition:
        """Heal, mend and replace the party, and return the condition in which it starts the next encounter."""

        def left(values: Ints, share: float) -> Ints:
            kept = np.floor(values * (1 - share) + 0.5 + HAIR).astype(np.int64)
            return np.where(party.dead, 0, kept)

        # A suit that is ruined is no harder to mend for the last blow that it took.
        armor_lost = np.minimum(party.armor_lost, armor_points)
        dead = np.zeros_like(party.dead) if self.replace else party.dead
        # One who went on unconscious would never be struck, so everyone comes round first.
        hits = np.minimum(left(party.hits, self.heal), np.maximum(hit_points - 1, 0))
        return Condition(hits, left(party.penalty, self.heal), left(armor_lost, self.mend), dead)


def _run_through(arenas: list[Arena], rest: _Rest, runs: Ints) -> Iterator[tuple[Played, Bools]]:
    """Play these runs of each encounter in turn, carrying the party's condition from one to the next.

    Give each encounter's fights, and which of the party were lost after a defeat in them.
    """
    party: Condition | None = None
    waiting: dict[int, Played] = {}
    for number, arena in enumerate(arenas):
        if number not in waiting:
            # A batch takes as many turns for few fights as for many, so it has all whose start is known by now.
            reach = max(arena.fights_at_once // len(runs), 1) if number and rest.undoes_everything else 1
            together = [later for later, same in enumerate(arenas[number : number + reach], number) if same is arena]
            waiting |= _fought(arena, together, runs, party)
        played, size = waiting.pop(number), arena.allies
        lost = rest.lost_after_a_defeat(played, arena.keys(np.zeros_like(runs), _fights(number, runs))[:, :size])
        yield played, lost
        party = played.after.first_seats(size)
        armor_points = arena.roster.armor_points[:size].astype(np.int64)
        party = rest.after(replace(party, dead=party.dead | lost), arena.roster.hit_points[:size], armor_points)


def _fought(arena: Arena, encounters: list[int], runs: Ints, party: Condition | None) -> dict[int, Played]:
    """Play these runs of some encounters in one batch. The party starts each in this condition, or as it was given."""
    fights, size = np.concatenate([_fights(number, runs) for number in encounters]), len(runs)
    lineup = np.zeros_like(fights)
    start = Condition.as_given(arena.roster, arena.lineups[lineup])
    if party is not None:
        start = start.with_first_seats(party.take(np.tile(np.arange(size), len(encounters))))
    played = arena.fight_out(lineup, fights, start)
    return {number: played.take(slice(place * size, (place + 1) * size)) for place, number in enumerate(encounters)}


def _fights(encounter: int, runs: Ints) -> Ints:
    """Number an encounter's fights. The first has the dice that a skirmish has with this seed, and each later one its own."""
    return runs + encounter * limits.FIGHTS


def _played(arenas: list[Arena], rest: _Rest, runs: int) -> "Campaign":
    """Play every run, a batch at a time, and sum up what each encounter has cost."""
    size = arenas[0].allies
    tell = watcher_for(runs * sum(arena.lineups.shape[1] for arena in arenas))
    tallies, causes = [_Toll() for _ in arenas], DeathTally()
    for first in range(0, runs, _RUNS_AT_ONCE):
        numbers = np.arange(first, min(first + _RUNS_AT_ONCE, runs))
        # How many have died in each place of the party.
        deaths = np.zeros((len(numbers), size), dtype=np.int64)
        wins = np.zeros(len(numbers), dtype=np.int64)
        for number, (played, lost) in enumerate(_run_through(arenas, rest, numbers)):
            dead, won = played.after.dead[:, :size] | lost, played.fights["result"].to_numpy() > 0
            deaths = deaths + dead if rest.replace else dead.astype(np.int64)
            wins += won
            tallies[number].add(deaths, won, wins)
            causes.add(arenas[number], played, lost)
            tell((first + len(numbers) * (number + 1) / len(arenas)) / runs)
        causes.end_batch(len(numbers))

    names = numbered(arenas[0].fighters[:size])
    survival = pl.concat(
        pl.DataFrame({"encounter": number, "name": names}, {"encounter": pl.Int64, "name": pl.String}).hstack(
            toll.alive.shares("p_alive")
        )
        for number, toll in enumerate(tallies, start=1)
    )
    foes = [side_words(arena.fighters[size:]) for arena in arenas]
    encounters = (
        pl.DataFrame({"encounter": range(1, len(arenas) + 1), "foes": foes})
        .hstack(pl.concat(toll.row() for toll in tallies))
        .with_columns(pl.col("mean_wins_high").clip(upper_bound=pl.col("encounter")))
    )
    different = list(dict.fromkeys(arenas))
    not_played = not_played_in(*different)
    source = f"{arenas[0].rules}; sampled from {runs:,} runs, with 95% intervals; {fight_source(*different)}"
    killed = causes.frame().filter(side=1).drop("side")
    return Campaign(survival, encounters, killed, runs, not_played, source)


class _Toll:
    """A tally of what the runs have cost by the end of one encounter."""

    def __init__(self) -> None:
        self.alive, self.won, self.wins, self.deaths, self.any_death, self.all_dead = (Tally() for _ in range(6))

    def add(self, deaths: Ints, won: Bools, wins: Ints) -> None:
        """Count some more runs: their `deaths` and `wins` so far, and whether they `won` this encounter."""
        self.alive.add(deaths == 0)
        self.won.add(won)
        self.wins.add(wins)
        self.deaths.add(deaths.sum(axis=1))
        self.any_death.add(deaths.max(axis=1) > 0)
        self.all_dead.add(deaths.min(axis=1) > 0)

    def row(self) -> pl.DataFrame:
        parts = (
            self.wins.averages("mean_wins"),
            self.deaths.averages("mean_deaths"),
            self.any_death.shares("p_any_death"),
            self.all_dead.shares("p_all_dead"),
        )
        row = self.won.shares("p_win").hstack([column for part in parts for column in part])
        # The deaths to expect are at least the chance of one, whose interval is the better one where deaths are rare.
        return row.with_columns(pl.col("mean_deaths_high").clip(pl.col("p_any_death_high")))


@dataclass(frozen=True, repr=False)
class Campaign(InSentences):
    """What many runs through the same encounters cost a party, as `campaign` plays them.

    Each figure X has its 95% interval, from X_low to X_high.

    Attributes
    ----------
    survival
        A row for each character after each `encounter`, from 1: his `name`, and `p_alive`. If the dead are replaced, that
        is still the chance of the character who started out.
    encounters
        A row for each `encounter`, with its `foes` and `p_win`. The rest is so far: `mean_wins`, the fights won;
        `mean_deaths`, in which replacements and those lost after a defeat count too; `p_any_death`; and `p_all_dead`,
        that none of those who started out is alive.
    summary
        One row with those four figures at the end, and the `runs`.
    deaths
        What kills the party, with a row for each `cause` and killer that was seen. The cause is "blows", "criticals",
        "bleeding", "fumbles", or "defeat" for those who were lost after one. `by` is the foe who dealt it, with namesakes
        as one, and is empty for a defeat and for a wound from one's own fumble. `mean_deaths` is for the whole campaign,
        and `share` is its part of all the party's deaths.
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
            *self.not_played,
            f"({self.source})",
        ]
        return "\n".join(lines)
