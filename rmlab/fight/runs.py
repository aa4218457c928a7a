"""Play many runs of a campaign at once, carrying each party's condition from one encounter to the next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from rmlab import limits
from rmlab.core.engine.arrays import Bools, Ints, places_within
from rmlab.core.rounding import HAIR
from rmlab.fight.arena import Arena
from rmlab.fight.deaths import DeathTally
from rmlab.fight.play.course import Played
from rmlab.fight.play.dice import SPARING, Keys, draw
from rmlab.fight.play.state import Condition

# A run is played so far ahead that its party will have changed about this many times on the way.
_CHANGES_AHEAD = 0.6


@dataclass(frozen=True)
class Rest:
    """What happens between two encounters."""

    heal: float
    mend: float
    replace: float
    spared: float

    def lost_after_a_defeat(self, played: Played, keys: Keys) -> Bools:
        """Find the fallen of a beaten party who outlive their wounds, but are not spared. `keys` are to the party's dice."""
        size = keys.shape[1]
        beaten = played.fights["result"].to_numpy()[:, None] < 0
        at_their_mercy = beaten & played.down[:, :size] & ~played.after.dead[:, :size]
        return at_their_mercy & (draw(keys, SPARING) >= self.spared)

    def after(self, party: Condition, arena: Arena) -> Condition:
        """Heal, mend and replace the party, and return the condition in which it starts the next encounter."""

        def left(values: Ints, share: float) -> Ints:
            kept = np.floor(values * (1 - share) + 0.5 + HAIR).astype(np.int64)
            return np.where(party.dead, 0, kept)

        roster, size = arena.roster, arena.allies
        # A suit that is ruined is no harder to mend for the last blow that it took.
        armor_lost = np.minimum(party.armor_lost, roster.armor_points[:size].astype(np.int64))
        dead = np.zeros_like(party.dead) if self.replace else party.dead
        # One who went on unconscious would never be struck, so everyone comes round first.
        hits = np.minimum(left(party.hits, self.heal), np.maximum(roster.hit_points[:size] - 1, 0))
        starts = roster.traits.starts(np.arange(size), np.ones(size, dtype=bool))
        traits = np.where(roster.traits.lasts_the_campaign & ~party.dead[..., None], party.traits, starts)
        return Condition(hits, left(party.penalty, self.heal), left(armor_lost, self.mend), dead, traits)


class Runs:
    """Some runs through the same encounters, each with its own party. What kills them is added to `causes`.

    A batch takes as many turns for few fights as for many. So where the foes stay the same, each run plays several
    encounters in one batch, as if its party would stay as it is. Those after a fight that changes it are played again.
    A fight's dice depend only on its run and its encounter, so the results are those of playing them in turn.
    """

    def __init__(self, arenas: Sequence[Arena], rest: Rest, numbers: Ints, causes: DeathTally) -> None:
        self._arenas, self._rest, self._numbers, self._causes = arenas, rest, numbers, causes
        first = arenas[0]
        self._party = first.fresh(np.zeros_like(numbers), numbers).first_seats(first.allies)
        # How many encounters each run plays in a batch.
        self._ahead = 1

    def play(self) -> Iterator[tuple[Bools, Bools, Bools]]:
        """Play the encounters. For each in turn, give who of each party is dead, which runs won, and who of both sides fled."""
        for arena, same_foes in groupby(range(len(self._arenas)), self._arenas.__getitem__):
            encounters, most = list(same_foes), max(arena.fights_at_once // len(self._numbers), 1)
            for first in range(0, len(encounters), most):
                yield from zip(*self._play_against(arena, np.array(encounters[first : first + most])), strict=True)

    def _play_against(self, arena: Arena, encounters: Ints) -> tuple[Bools, Bools, Bools]:
        """Play some encounters that have the same foes. Return the dead, the wins and who fled, with a row for each."""
        runs = len(self._numbers)
        dead, won = np.zeros((len(encounters), runs, arena.allies), bool), np.zeros((len(encounters), runs), bool)
        fled = np.zeros((len(encounters), runs, len(arena.fighters)), bool)
        done = np.zeros(runs, dtype=np.int64)
        while (to_play := np.minimum(len(encounters) - done, self._ahead)).any():
            run, step = np.repeat(np.arange(runs), to_play), places_within(to_play)
            played, lost = self._fight(arena, run, encounters[done[run] + step])
            survivors = played.after.first_seats(arena.allies)
            survivors = replace(survivors, dead=survivors.dead | lost)
            rested = self._rest.after(survivors, arena)

            # A run's fights hold up to the first that changes its party.
            changes = rested.differs_from(self._party.take(run))
            last_step = to_play - 1
            np.minimum.at(last_step, run[changes], step[changes])
            holds = np.flatnonzero(step <= last_step[run])
            at = (done[run] + step)[holds], run[holds]
            dead[at], won[at] = survivors.dead[holds], played.fights["result"].to_numpy()[holds] > 0
            fled[at] = played.fled[holds]
            self._causes.add(arena, played.take(holds), run[holds], runs)
            self._causes.add_the_lost(lost[holds], run[holds], runs)
            is_last = step == last_step[run]
            self._party.put(run[is_last], rested.take(is_last))
            done += last_step + 1
            self._ahead = max(int(_CHANGES_AHEAD * len(changes) / max(changes.sum(), 1)), 1)
        return dead, won, fled

    def _fight(self, arena: Arena, run: Ints, encounter: Ints) -> tuple[Played, Bools]:
        """Play an encounter for each of these runs, with its party as it is now. Also return who is lost after a defeat."""
        # The first encounter has the dice that a skirmish has with this seed, and each later one has its own.
        lineup, fight = np.zeros_like(run), self._numbers[run] + encounter * limits.FIGHTS
        start = arena.fresh(lineup, fight).with_first_seats(self._party.take(run))
        played = arena.fight_out(lineup, fight, start)
        return played, self._rest.lost_after_a_defeat(played, arena.keys(lineup, fight)[:, : arena.allies])
