"""Many fights at once: the state of every fighter in each, and what one blow does to it."""

from typing import Any

import numpy as np
import polars as pl

from rmlab.engine.dice import Ints
from rmlab.fight.luck import Keys, branch, chance, die
from rmlab.fight.roster import ALL_OUT, MELEE, OPEN, SHOT, TACTIC, Roster
from rmlab.tables.criticals import BLEED, DEATH, EFFECTS, HITS, MUST_PARRY, NO_PARRY, OUT, PENALTY, STUN

CAUSES = ("", "hits", "a critical", "stun", "bleeding", "started down")
BY_HITS, BY_CRITICAL, BY_STUN, BY_BLEEDING, ALREADY = range(1, len(CAUSES))
# Labels that keep one action's dice apart.
_ARMOR, _CRITICALS, _MORE_DICE = 1, 2, 1000


class Batch:
    """Each state is a flat array with a place for each fighter of each fight: fight × `size` + his seat.

    The first `allies` seats are the first side. Times are in rounds, or on the clock in ticks. `down` is a cause, or 0.
    """

    def __init__(self, roster: Roster, who: Ints, allies: int, keys: Keys, log: bool) -> None:
        self.roster, self.allies, self.size = roster, allies, who.shape[1]
        self.number = np.repeat(np.arange(len(who)), self.size)
        self.who, self.keys = who.ravel(), keys.ravel()
        self.hits = roster.each("hits_taken")[self.who]
        self.armor_lost = roster.armor_lost[self.who]
        self.gap = np.full(len(self.who), roster.moves)
        self.down = ALREADY * (self.hits >= roster.hit_points[self.who])
        self.dead, self.acted = np.zeros((2, len(self.who)), dtype=bool)
        (
            self.penalty, self.felt_penalty, self.bleed, self.new_bleed, self.stun_until, self.no_parry_until,
            self.must_parry_until, self.parries, self.blocks, self.facing, self.loading, self.due, self.actions,
        ) = np.zeros((13, len(self.who)), dtype=np.int64)  # fmt: skip
        self.blows: list[pl.DataFrame] | None = [] if log else None
        self.wounds: list[pl.DataFrame] = []
        self._blow_count = 0

    def by_fight(self, state: Any) -> Any:
        return state.reshape(-1, self.size)

    def keep(self, fights: Any) -> None:
        """Go on with only these fights."""
        places = np.flatnonzero(np.repeat(fights, self.size))
        for name, state in list(vars(self).items()):
            if isinstance(state, np.ndarray):
                setattr(self, name, state[places])

    def standing(self) -> tuple[Any, Any]:
        """For each fight, whether each side has anyone up."""
        up = self.by_fight(self.down == 0)
        return up[:, : self.allies].any(axis=1), up[:, self.allies :].any(axis=1)

    def face_foes(self) -> None:
        """Those who stand pair off in order, and any who are left over start again from the first foe."""
        up = self.by_fight(self.down == 0)
        first = np.arange(len(up))[:, None] * self.size
        facing = []
        for own, foes in (
            (slice(self.allies), slice(self.allies, None)),
            (slice(self.allies, None), slice(self.allies)),
        ):
            seats = np.arange(self.size)[foes]
            if len(seats) > 1:
                turn = (up[:, own].cumsum(axis=1) - 1) % np.maximum(up[:, foes].sum(axis=1), 1)[:, None]
                seats = seats[np.take_along_axis(np.argsort(~up[:, foes], axis=1, kind="stable"), turn, axis=1)]
            facing.append(np.broadcast_to(first + seats, up[:, own].shape))
        self.facing = np.hstack(facing).ravel()

    def declare(self, at: Any) -> None:
        self.parries[at], self.blocks[at] = self.roster.parries[self.who[at]], self.roster.blocks[self.who[at]]

    def able(self, at: Any, now: Any) -> Any:
        """Whether they can attack or advance."""
        return (self.down[at] == 0) & (self.stun_until[at] <= now) & (self.must_parry_until[at] <= now)

    def shooting(self, at: Any) -> Any:
        who = self.who[at]
        return self.roster.in_range[who, self.gap[at]] & ((self.gap[at] > 0) | ~self.roster.armed[who])

    def hand(self, at: Any) -> Ints:
        hands: Ints = 2 * self.who[at] + np.where(self.shooting(at), SHOT, MELEE)
        return hands

    def _handicap(self, at: Ints) -> Ints:
        lost = self.roster.lost_hits_penalty[
            self.who[at], np.minimum(self.hits[at], self.roster.hit_points[self.who[at]])
        ]
        handicap: Ints = self.felt_penalty[at] + lost
        return handicap

    def strike(self, actor: Ints, now: Ints, keys: Keys) -> None:
        """One attack by each of these, in different fights, on the foe that he faces."""
        roster, target = self.roster, self.facing[actor]
        hand, foe = self.hand(actor), self.who[target]
        stunned, db = self._defend(actor, target, hand, now)
        ob = roster.ob(hand, foe, stunned, self._handicap(actor))
        distance = roster.range_modifier[self.who[actor], self.gap[actor]] * (hand % 2 == SHOT)

        first = die(keys, 0)
        fumble = first <= roster.fumble[hand]
        unmodified, roll = roster.unmodified[hand, first] * ~fumble, first.copy()
        rolling, label = (
            np.flatnonzero((first >= roster.rules.settings.attack.open_ended_from) & ~fumble & (unmodified == 0)),
            _MORE_DICE,
        )
        while len(rolling):
            more, label = die(keys[rolling], label), label + 1
            roll[rolling] += more
            rolling = rolling[more >= roster.rules.settings.attack.open_ended_from]
        total = np.where(unmodified > 0, roll, roll + ob - db + distance)

        stops = roster.stops[(self.armor_lost[target, None] >= roster.wear_marks[foe]).sum(axis=1)]
        hits, laps, top_set, last_set, faces, armor_damage = (
            roster.result(hand, foe, stops, total, unmodified) * ~fumble[:, None]
        ).T
        absorbed = die(keys, _ARMOR) > 100 - faces
        self.armor_lost[target] += armor_damage * absorbed
        self.hits[target] += hits * ~absorbed
        self._extend(
            self.must_parry_until, actor, self._start(actor, now), fumble * roster.rules.settings.fight.fumble_rounds
        )
        for lap in range(laps.max(initial=0) + 1):
            reach = np.flatnonzero((lap <= laps) & ~absorbed & (top_set + last_set > 0))
            sets = np.where(lap < laps[reach], top_set[reach], last_set[reach])
            self._wound(reach, sets, hand, target, now, branch(keys[reach], _CRITICALS, lap))
        self.fall(target, BY_HITS)
        if self.blows is not None:
            columns = {
                "fight": self.number[actor],
                "blow": self._blow_count + np.arange(len(actor)),
                "time": now,
                "attacker": actor % self.size,
            }
            columns |= {
                "target": target % self.size,
                "hand": hand,
                "feet": roster.feet[self.gap[actor]],
                "roll": roll,
                "ob": ob,
                "db": db,
            }
            columns |= {
                "range_modifier": distance,
                "total": total,
                "fumble": fumble,
                "absorbed": absorbed,
                "hits": hits * ~absorbed,
            }
            self.blows.append(
                pl.DataFrame(
                    columns
                    | {"armor_damage": armor_damage * absorbed, "taken": self.hits[target], "down": self.down[target]}
                )
            )
            self._blow_count += len(actor)

    def _defend(self, actor: Ints, target: Ints, hand: Ints, now: Ints) -> tuple[Ints, Ints]:
        """Whether each target is stunned, and his DB. He spends a declared parry or block on the first attack that it meets."""
        roster, foe = self.roster, self.who[target]
        # What befalls a fighter who has already used his round starts with the next.
        fresh = ~self.acted[target]
        stunned, forced = fresh & (self.stun_until[target] > now), fresh & (self.must_parry_until[target] > now)
        can_parry = roster.armed[foe] & (hand % 2 == MELEE) & ~(fresh & (self.no_parry_until[target] > now))
        faced = self.facing[target] == actor
        spent = (
            can_parry
            & ~stunned
            & ~forced
            & (self.parries[target] > 0)
            & (roster.parry_speed[foe] <= roster.speed[hand])
        )
        guard = np.where(stunned | forced, ALL_OUT * faced, TACTIC * np.where(roster.declared[foe], spent, faced))
        hand_is_free = (self.gap[target] == 0) | roster.shield_at_range[foe]
        shield = hand_is_free & (self.blocks[target] > 0 if roster.timed else faced)
        self.parries[target] -= spent
        self.blocks[target] -= shield & roster.timed
        guard, state = np.where(can_parry, guard, OPEN), stunned.astype(np.int64)
        return state, roster.db(hand, foe, guard, shield.astype(np.int64), state, self._handicap(target))

    def _start(self, at: Ints, now: Ints) -> Ints:
        start: Ints = now + self.acted[at]
        return start

    def _extend(self, until: Ints, at: Ints, start: Ints, rounds: Ints) -> None:
        until[at] = np.where(rounds > 0, np.maximum(until[at], start) + rounds * self.roster.round, until[at])

    def _wound(self, blows: Ints, sets: Ints, hands: Ints, targets: Ints, now: Ints, keys: Keys) -> None:
        roster = self.roster
        for part in range(roster.codes.shape[1]):
            some = np.flatnonzero(roster.codes[sets, part] >= 0)
            codes, blow = roster.codes[sets[some], part], blows[some]
            target, pull = targets[blow], roster.pull[hands[blow]]
            rolled = die(keys[some], part * ~roster.one_roll[sets[some]])
            rolls = roster.effects.pulled(codes, rolled, pull) if pull.any() else rolled
            luck = chance(branch(keys[some], 100 + part)[:, None], np.arange(len(EFFECTS)))
            size, start = roster.effects.roll(codes, rolls, luck), self._start(target, now[blow])
            self.hits[target] += size[:, HITS]
            self.new_bleed[target] += size[:, BLEED]
            self.penalty[target] += size[:, PENALTY]
            self.felt_penalty[target] += size[:, PENALTY] * ~self.acted[target]
            for until, effect in (
                (self.stun_until, STUN),
                (self.no_parry_until, NO_PARRY),
                (self.must_parry_until, MUST_PARRY),
            ):
                self._extend(until, target, start, size[:, effect])
            self.dead[target] |= size[:, DEATH] > 0
            pool = (self.stun_until[target] - start) / roster.round
            knocked_out = (size[:, STUN] > 0) & (pool > roster.stun_limit[self.who[target]])
            self.down[target] = np.select(
                [size[:, OUT] > 0, self.down[target] > 0, knocked_out], [BY_CRITICAL, self.down[target], BY_STUN]
            )
            if self.blows is not None:
                named = dict(zip(EFFECTS, size.T, strict=True))
                self.wounds.append(
                    pl.DataFrame({"blow": self._blow_count + blow, "code": codes, "die": rolled, "roll": rolls} | named)
                )

    def fall(self, at: Any, cause: int) -> None:
        """Hits equal to hit points are unconsciousness, and more than Constitution past them is dying."""
        spare = self.roster.hit_points[self.who[at]] - self.hits[at]
        self.down[at] = np.where((self.down[at] == 0) & (spare <= 0), cause, self.down[at])
        self.dead[at] |= -spare > self.roster.constitution[self.who[at]]

    def end_round(self, now: int, closing: Any) -> None:
        """Wounds from earlier rounds bleed while the fight is on, and each side with someone `closing` moves up."""
        everyone = slice(None)
        self.hits += self.bleed * (self.down == 0) * np.repeat(np.logical_and(*self.standing()), self.size)
        self.fall(everyone, BY_BLEEDING)
        self.bleed, self.new_bleed = self.bleed + self.new_bleed, np.zeros_like(self.bleed)
        self.felt_penalty, self.acted = self.penalty.copy(), np.zeros_like(self.acted)
        if self.roster.moves:
            moving = self.by_fight(closing & self.able(everyone, now))
            sides = moving[:, : self.allies].any(axis=1).astype(int) + moving[:, self.allies :].any(axis=1)
            self.gap = np.maximum(self.gap - np.repeat(sides, self.size), 0)
