"""Play fights between some line-ups in batches, from a seed, and say what the results stand on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.core.describing.provenance import provenance
from rmlab.core.engine.arrays import Bools, Ints
from rmlab.core.engine.checks import clean_value, whole_number
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Choice
from rmlab.fight.fixed.roster import Roster
from rmlab.fight.fixed.scenarios import BlowScenarios
from rmlab.fight.play.batch import Batch
from rmlab.fight.play.chronicle import Entry
from rmlab.fight.play.course import Played, fight_out
from rmlab.fight.play.dice import Keys, branch
from rmlab.fight.play.state import Condition, FightState
from rmlab.fight.progress import watcher_for
from rmlab.fighters.arms import not_played
from rmlab.fighters.fighter import Fighter
from rmlab.fighters.parry_limit import limit_in_words, share_of

# A fight that lasts so many rounds is a draw, unless another limit is given.
ROUNDS = 100
SURPRISED = Choice("surprised", "Surprised", "The side that is surprised.", ("party", "foes"), {"nobody": None})
# A batch takes as many turns for few fights as for many, so large sides get more seats, as far as memory allows.
_FIGHTS_AT_ONCE, _SEATS_AT_ONCE = 100_000, 400_000


@dataclass(frozen=True, eq=False)
class Arena:
    """All that decides some fights: the fighters, their line-ups, the rules and the seed.

    A line-up is a row of indexes into `fighters`, whose first `allies` are the first side. That is the party, or with
    `either_is_party` it is in every other fight. The "party" or its "foes" may be `surprised`.
    """

    fighters: Sequence[Fighter]
    lineups: Ints
    allies: int
    rules: Rules
    seed: int
    distance: float
    rounds: int
    shared_dice: bool = True
    either_is_party: bool = False
    surprised: str | None = None

    @classmethod
    def checked(
        cls,
        fighters: Sequence[Fighter],
        lineups: Sequence[Sequence[int]],
        allies: int,
        rules: Rules,
        seed: object,
        distance: object = 0,
        rounds: object = ROUNDS,
        *,
        shared_dice: bool = True,
        either_is_party: bool = False,
        surprised: object = None,
    ) -> "Arena":
        """Make an arena from a user's seed, distance, rounds and surprise. The rules must know every fighter's weapons."""
        feet = clean_value(COLUMNS["distance"], distance, rules) or 0
        own_seed, limit = whole_number("seed", seed, 0, 2**63 - 1), whole_number("rounds", rounds, 0, limits.ROUNDS)
        side = clean_value(SURPRISED, surprised, rules)
        return cls(
            fighters, np.array(lineups), allies, rules, own_seed, feet, limit, shared_dice, either_is_party, side
        )

    @cached_property
    def roster(self) -> Roster:
        return Roster(self.fighters, self.rules, self.distance)

    @cached_property
    def scenarios(self) -> BlowScenarios:
        return BlowScenarios(self.roster)

    @cached_property
    def left_out_of_the_fighters(self) -> tuple[str, ...]:
        of_each = (words for fighter in self.fighters for words in not_played(fighter, self.rules))
        return tuple(dict.fromkeys([*of_each, *self._limits_on_parries()]))

    def _limits_on_parries(self) -> Iterator[str]:
        """Say whose weapon keeps him from parrying a foe with as much as his tactic asks."""
        first, second = (
            dict.fromkeys(self.fighters[index] for index in np.unique(side).tolist())
            for side in np.split(self.lineups, [self.allies], axis=1)
        )
        for side, foes in ((first, second), (second, first)):
            for fighter in side:
                yield from limit_in_words(fighter, foes, self.rules, share_of(fighter, self.rules))

    @cached_property
    def _streams(self) -> Ints:
        """Number the dice of each seat of each line-up: the sides, and those on a side, in the order of their names.

        So shuffling a side changes nothing at all, nor does swapping sides whose names differ. One more foe, or a change
        to a fighter, leaves the others their dice.
        """
        names = [fighter.name for fighter in self.fighters]
        by_name = sorted(range(len(names)), key=lambda index: (names[index], str(self.fighters[index].given())))
        sides = np.split(np.argsort(by_name)[self.lineups], [self.allies], axis=1)
        first, second = (side.argsort(axis=1, kind="stable").argsort(axis=1) for side in sides)
        rows = [[names[index] for index in lineup] for lineup in self.lineups.tolist()]
        swapped = np.array([[sorted(set(row[: self.allies])) > sorted(set(row[self.allies :]))] for row in rows])
        return np.hstack([first + swapped * limits.SIDE, second + ~swapped * limits.SIDE])

    @property
    def fights_at_once(self) -> int:
        return min(_FIGHTS_AT_ONCE, _SEATS_AT_ONCE // self.lineups.shape[1])

    def keys(self, lineup: Ints, fight: Ints) -> Keys:
        """Make the key to each seat's dice in the fights with these numbers, each with its line-up.

        With `shared_dice`, fights with the same number have the same dice whatever the line-up.
        """
        number = fight if self.shared_dice else fight * len(self.lineups) + lineup
        return branch(branch(np.zeros(1, dtype=np.uint64), self.seed, number)[:, None], self._streams[lineup])

    def in_party(self, fight: Ints) -> Bools:
        """Say of each seat in the fights with these numbers whether it is the party's."""
        is_first = np.arange(self.lineups.shape[1]) < self.allies
        return np.asarray(is_first != (self.either_is_party & (fight % 2 == 1))[:, None])

    def fresh(self, lineup: Ints, fight: Ints) -> Condition:
        """Give the condition in which the fighters start the fights with these numbers, if they bring nothing to them."""
        return Condition.as_given(self.roster, self.lineups[lineup], self.in_party(fight))

    def fight_out(
        self, lineup: Ints, fight: Ints, condition: Condition | None = None, chronicle: list[Entry] | None = None
    ) -> Played:
        """Play the fights with these numbers, each with its line-up. They start `fresh`, or in a `condition`."""
        keys, seated, start = self.keys(lineup, fight), self.lineups[lineup], condition or self.fresh(lineup, fight)
        in_party = self.in_party(fight)
        surprised = np.where(in_party, self.surprised == "party", self.surprised == "foes")
        state = FightState.at_the_start(self.roster, seated, in_party, surprised, keys, start)
        return fight_out(Batch(self.scenarios, state, seated.shape[1], self.allies, chronicle), self.rounds)

    def play(self, fights: object, lineups: Ints | None = None) -> Iterator[Played]:
        """Play so many fights of each line-up, a batch at a time. `lineups` has the numbers of those to play, if not all."""
        chosen = np.arange(len(self.lineups)) if lineups is None else lineups
        each = whole_number("fights", fights, 1, limits.FIGHTS // len(chosen))
        total = each * len(chosen)
        tell = watcher_for(total * self.lineups.shape[1])
        for first in range(0, total, self.fights_at_once):
            place, fight = np.divmod(np.arange(first, min(first + self.fights_at_once, total)), each)
            played = self.fight_out(chosen[place], fight)
            played.fights.insert_column(0, pl.Series("fight", fight, dtype=pl.Int32))
            yield played
            tell((first + len(fight)) / total)

    def run(self, fights: object, lineups: Ints | None = None) -> pl.DataFrame:
        """Play them, and give a row for each: its `result` (1, 0 or -1 for the first side), `rounds`, `ending` and dead."""
        return pl.concat(played.fights for played in self.play(fights, lineups))


def not_played_in(*arenas: Arena) -> tuple[str, ...]:
    """Say what the fights of some arenas have left out of the fighters, and which house rules changed none of them."""
    of_the_fighters = dict.fromkeys(words for arena in arenas for words in arena.left_out_of_the_fighters)
    return *of_the_fighters, *idle_rules_in(*arenas)


def idle_rules_in(*arenas: Arena) -> tuple[str, ...]:
    """Write a sentence for each house rule that changed no value in any fight of these arenas, whatever its numbers in each."""
    # A formula and a step may have the same name.
    idle: dict[tuple[type, str], str] = {}
    acted: set[tuple[type, str]] = set()
    for pipeline in (arena.scenarios.pipeline for arena in arenas):
        own = {(type(rule), rule.name): rule.title for rule in pipeline.idle}
        idle |= own
        acted |= {(type(rule), rule.name) for rule in pipeline.house_rules} - own.keys()
    return tuple(
        f"The house rule “{title}” changed nothing in any of these fights."
        for rule, title in idle.items()
        if rule not in acted
    )


def fight_source(*arenas: Arena) -> str:
    """Say whose tables and numbers some fights stand on. The arenas are under the same rules and at the same distance."""
    rules, distance = arenas[-1].rules, arenas[-1].distance
    attacks = pl.concat((arena.roster.attacks.frame.drop("maneuver") for arena in arenas), how="diagonal_relaxed")
    creatures = pl.Series("creature", [each.creature for arena in arenas for each in arena.fighters], pl.String)
    used = attacks.select("weapon", "ranks", "category_ranks").unique(maintain_order=True)
    used = used.join(creatures.unique().to_frame(), how="cross")
    guessed = []
    if rules.settings.maneuvers.learned and rules.settings.maneuvers.reconstructed:
        guessed.append("the maneuvers")
    if rules.settings.clock.enabled and rules.settings.clock.reconstructed:
        guessed.append("the clock")
    words = [provenance(used.with_columns(distance=distance or None), rules, criticals=True, guessed=guessed)]
    words.append("our model of fumbles")
    if arenas[-1].surprised:
        words.append("our reading of surprise")
    if any(arena.lineups.shape[1] > 2 for arena in arenas):
        words.append("our rules for who faces whom")
    return "; ".join(words)
