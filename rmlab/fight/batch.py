"""Many fights at once, and what one blow does to them."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
import polars as pl

from rmlab.engine.arrays import Bools, Floats, Ints, run_starts
from rmlab.engine.prepared import FAULT_ADVICE, first_fault
from rmlab.engine.sample import Blows, Wounds, sample
from rmlab.errors import InputError
from rmlab.fight.random import KeyedRoller, Keys
from rmlab.fight.roster import MELEE, SHOT, attack_index, is_shot, whose
from rmlab.fight.scenarios import ALL_OUT, OPEN, TACTIC, BlowScenarios, Situations
from rmlab.fight.state import BY_BLEEDING, BY_CRITICAL, BY_HITS, BY_STUN, STANDING, State
from rmlab.rulekit.stages import Fault, Stage
from rmlab.tables.criticals import BLEED, DEATH, HITS, MUST_PARRY, NO_PARRY, OUT, PENALTY, STUN

# Some places in the state, or all of them.
Places = Ints | slice
EVERYONE = slice(None)
# Each lap of breaking 150 has criticals to roll, so attacks with huge bonuses are rolled a part at a time.
_BONUS_AT_ONCE = 50_000_000

T = TypeVar("T")


class Batch:
    """Each fight has `size` seats, of which the first `allies` are the first side.

    With `log`, `blows` gains a frame for each round of blows, and `wounds` their wounds and the number of the first blow.
    """

    def __init__(self, scenarios: BlowScenarios, lineups: Ints, allies: int, keys: Keys, log: bool) -> None:
        self.scenarios, self.roster, self.allies, self.size = scenarios, scenarios.roster, allies, lineups.shape[1]
        self.state = State.at_the_start(self.roster, lineups, keys)
        # The round that is being played, from 1.
        self.round = 1
        self.blows: list[pl.DataFrame] | None = [] if log else None
        self.wounds: list[tuple[int, Wounds]] = []
        self._blow_count = 0

    def by_fight(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(-1, self.size)

    def keep(self, fights: Bools) -> None:
        """Go on with only these fights."""
        self.state = self.state.take(np.flatnonzero(np.repeat(fights, self.size)))

    def standing(self) -> tuple[Bools, Bools]:
        """For each fight, whether each side has anyone up."""
        return self._by_side(self.state.down == STANDING)

    def _by_side(self, flags: Bools) -> tuple[Bools, Bools]:
        seats = self.by_fight(flags).T
        return np.logical_or.reduce(list(seats[: self.allies])), np.logical_or.reduce(list(seats[self.allies :]))

    def face_foes(self) -> None:
        """Those who stand pair off in order, and any who are left over start again from the first foe."""
        up = self.by_fight(self.state.down == STANDING)
        first = np.arange(len(up))[:, None] * self.size
        sides, facing = (slice(self.allies), slice(self.allies, None)), []
        for own, foes in (sides, sides[::-1]):
            seats = np.arange(self.size)[foes]
            if len(seats) > 1:
                turn = (up[:, own].cumsum(axis=1) - 1) % np.maximum(up[:, foes].sum(axis=1), 1)[:, None]
                seats = seats[np.take_along_axis(np.argsort(~up[:, foes], axis=1, kind="stable"), turn, axis=1)]
            facing.append(np.broadcast_to(first + seats, up[:, own].shape))
        self.state.facing = np.hstack(facing).ravel()

    def declare(self, at: Places) -> None:
        state = self.state
        state.parries[at], state.blocks[at] = self.roster.parries[state.who[at]], self.roster.blocks[state.who[at]]

    def able(self, at: Places, now: int) -> Bools:
        """Whether they can attack or advance."""
        state = self.state
        return np.asarray(
            (state.down[at] == STANDING) & (state.stun_until[at] <= now) & (state.must_parry_until[at] <= now)
        )

    def attack_of(self, at: Places) -> Ints:
        """The row of the roster's `attacks` that each would use now."""
        who, gap = self.state.who[at], self.state.gap[at]
        shoots = self.roster.in_range[who, gap] & ((gap > 0) | ~self.roster.armed[who])
        return attack_index(who, np.where(shoots, SHOT, MELEE))

    def ruled_initiative(self, rolled: Floats, now: int) -> Floats:
        """Everyone's initiative once the house rules have had their say."""
        if not self.scenarios.pipeline.acts_at(Stage.INITIATIVE):
            return rolled
        up = np.flatnonzero(self.state.down == STANDING)
        situations, _ = self._situations(up, np.full(len(up), now))
        ruled = rolled.astype(np.float64)

        def initiative(rows: Ints | slice) -> Floats:
            return self.scenarios.initiative(situations.take(rows), rolled[up[rows]])

        ruled[up] = self._answer(situations, initiative, "faces")
        return ruled

    def strike(self, actor: Ints, now: Ints, keys: Keys) -> None:
        """One attack by each of these, in different fights, on the foe that he faces."""
        if not len(actor):
            return
        state, target = self.state, self.state.facing[actor]
        situations, spends_a_parry = self._situations(actor, now)
        state.parries[target] -= spends_a_parry
        if self.roster.timed:
            state.blocks[target] -= situations.shield

        def roll(rows: Ints | slice) -> list[tuple[Ints | slice, pl.DataFrame, Blows]]:
            some = situations.take(rows)
            bonuses, cases, case = self.scenarios.prepared(some)
            net, pull, own_keys = bonuses["net"].to_numpy(), self.roster.pull[some.attack], keys[rows]
            return [
                (part, bonuses[part], sample(cases, case[part], net[part], pull[part], KeyedRoller(own_keys[part])))
                for part in _parts(net)
            ]

        for part, bonuses, blows in self._answer(situations, roll, "attacks"):
            self._suffer(actor[part], now[part], blows)
            if self.blows is not None:
                self._log(actor[part], now[part], situations.attack[part], bonuses, blows)

    def _answer(self, situations: Situations, work: Callable[[Ints | slice], T], verb: str) -> T:
        """Some work on all of these blows. If a house rule has no answer for one, the error says which."""
        try:
            return work(slice(None))
        except Fault as fault:
            row, first = first_fault(fault, len(situations.attack), work)
            attacker, target = (
                self.roster.fighters[each[row]].name for each in (whose(situations.attack), situations.target)
            )
            raise InputError(f"{first} when {attacker} {verb} {target} in round {self.round}; {FAULT_ADVICE}") from None

    def _situations(self, actor: Ints, now: Ints) -> tuple[Situations, Bools]:
        """How each attack is met, and whether that spends a declared parry: he uses one on the first attack that it meets."""
        state, roster, target = self.state, self.roster, self.state.facing[actor]
        attack, foe = self.attack_of(actor), state.who[target]
        # What befalls a fighter who has already used his round starts with the next.
        fresh = ~state.acted[target]
        stunned = fresh & (state.stun_until[target] > now)
        can_only_parry = stunned | (fresh & (state.must_parry_until[target] > now))
        can_parry = roster.armed[foe] & ~is_shot(attack) & ~(fresh & (state.no_parry_until[target] > now))
        faced = state.facing[target] == actor
        spends_a_parry = (
            can_parry
            & ~can_only_parry
            & (state.parries[target] > 0)
            & (roster.parry_speed[foe] <= roster.speed[attack])
        )
        by_his_tactic = ~can_only_parry & np.where(roster.declared[foe], spends_a_parry, faced)
        guard = np.where(can_only_parry & faced, ALL_OUT, np.where(by_his_tactic, TACTIC, OPEN))
        hand_is_free = (state.gap[target] == 0) | roster.shield_at_range[foe]
        shield = hand_is_free & (state.blocks[target] > 0 if roster.timed else faced)
        situations = Situations(
            attack=attack,
            target=foe,
            round=np.full(len(actor), self.round),
            gap=state.gap[actor],
            own_hits_taken=state.hits[actor],
            own_wounds=state.felt_penalty[actor],
            own_penalty=self._penalty(actor),
            target_penalty=self._penalty(target),
            stunned=stunned.astype(np.int64),
            guard=np.where(can_parry, guard, OPEN),
            shield=shield.astype(np.int64),
            armor_lost=state.armor_lost[target],
        )
        return situations, spends_a_parry

    def _penalty(self, at: Ints) -> Ints:
        who = self.state.who[at]
        lost = np.minimum(self.state.hits[at], self.roster.hit_points[who])
        return np.asarray(self.state.felt_penalty[at] + self.roster.lost_hits_penalty[who, lost])

    def _suffer(self, actor: Ints, now: Ints, blows: Blows) -> None:
        state, target = self.state, self.state.facing[actor]
        state.armor_lost[target] += blows.armor_damage
        state.hits[target] += blows.hits
        fumbler = actor[blows.fumble]
        recovery = np.full(len(fumbler), self.roster.rules.settings.fight.fumble_rounds)
        self._extend(state.must_parry_until, fumbler, now[blows.fumble] + state.acted[fumbler], recovery)
        if len(blows.wounds.attack):
            firsts = run_starts([blows.wounds.attack])
            wounded = blows.wounds.attack[firsts]
            self._wound(target[wounded], now[wounded], np.add.reduceat(blows.wounds.sizes, firsts).T)
        self.fall(target, BY_HITS)

    def _wound(self, target: Ints, now: Ints, effects: Ints) -> None:
        """`effects` has a row for each effect, with its sum over all the criticals of each target's blow."""
        state, start = self.state, now + self.state.acted[target]
        state.hits[target] += effects[HITS]
        state.new_bleed[target] += effects[BLEED]
        state.penalty[target] += effects[PENALTY]
        state.felt_penalty[target] += np.where(state.acted[target], 0, effects[PENALTY])
        self._extend(state.stun_until, target, start, effects[STUN])
        self._extend(state.no_parry_until, target, start, effects[NO_PARRY])
        self._extend(state.must_parry_until, target, start, effects[MUST_PARRY])
        state.dead[target] |= effects[DEATH] > 0
        stun_pool = (state.stun_until[target] - start) / self.roster.round
        knocked_out = (effects[STUN] > 0) & (stun_pool > self.roster.stun_limit[state.who[target]])
        state.down[target[knocked_out & (state.down[target] == STANDING)]] = BY_STUN
        state.down[target[effects[OUT] > 0]] = BY_CRITICAL

    def _extend(self, until: Ints, at: Ints, start: Ints, rounds: Ints) -> None:
        until[at] = np.where(rounds > 0, np.maximum(until[at], start) + rounds * self.roster.round, until[at])

    def _log(self, actor: Ints, now: Ints, attack: Ints, bonuses: pl.DataFrame, blows: Blows) -> None:
        assert self.blows is not None
        state, target = self.state, self.state.facing[actor]
        columns = {
            "fight": state.fight[actor],
            "blow": self._blow_count + np.arange(len(actor)),
            "time": now,
            "attacker": actor % self.size,
            "target": target % self.size,
            "shot": is_shot(attack),
            "feet": self.roster.feet[state.gap[actor]],
            "roll": blows.roll,
            "ob": bonuses["total_ob"],
            "db": bonuses["total_db"],
            "range_modifier": bonuses["range_modifier"],
            "total": blows.total,
            "fumble": blows.fumble,
            "hit": blows.hit,
            "absorbed": blows.absorbed,
            "hits": blows.hits,
            "armor_damage": blows.armor_damage,
            "taken": state.hits[target],
            "down": state.down[target],
        }
        self.blows.append(pl.DataFrame(columns))
        self.wounds.append((self._blow_count, blows.wounds))
        self._blow_count += len(actor)

    def fall(self, at: Places, cause: int) -> None:
        """Hits equal to hit points are unconsciousness, and more than Constitution past them is dying."""
        state = self.state
        spare = self.roster.hit_points[state.who[at]] - state.hits[at]
        state.down[at] = np.where((state.down[at] == STANDING) & (spare <= 0), cause, state.down[at])
        state.dead[at] |= -spare > self.roster.constitution[state.who[at]]

    def end_round(self, now: int, closing: Bools) -> None:
        """Wounds from earlier rounds bleed while the fight is on, and each side with someone `closing` moves up."""
        state, fight_is_on = self.state, np.repeat(np.logical_and(*self.standing()), self.size)
        state.hits += np.where(fight_is_on & (state.down == STANDING), state.bleed, 0)
        self.fall(EVERYONE, BY_BLEEDING)
        state.bleed, state.new_bleed = state.bleed + state.new_bleed, np.zeros_like(state.bleed)
        state.felt_penalty, state.acted = state.penalty.copy(), np.zeros_like(state.acted)
        if self.roster.moves:
            sides_that_move = np.sum(self._by_side(closing & self.able(EVERYONE, now)), axis=0)
            state.gap = np.maximum(state.gap - np.repeat(sides_that_move, self.size), 0)
        self.round += 1


def _parts(net: Ints) -> list[slice]:
    size = max(_BONUS_AT_ONCE // max(int(net.max()), 1), 1)
    return [slice(first, first + size) for first in range(0, len(net), size)]
