"""Keep all that changes in a fight, for every fighter of many fights at once."""

from dataclasses import dataclass, fields

import numpy as np

from rmlab.core.engine.arrays import Bools, Ints
from rmlab.fight.fixed.attacks import NO_ATTACK
from rmlab.fight.fixed.roster import Roster
from rmlab.fight.play.dice import ORDER, Keys, draw

# Why a fighter is out of the fight or dead, by the number that `FightState.down` or `died_of` has.
CAUSES = ("", "hits", "a critical", "stun", "bleeding", "a fumble", "started down", "a house rule", "fleeing")
STANDING, BY_HITS, BY_CRITICAL, BY_STUN, BY_BLEEDING, BY_FUMBLE, ALREADY, BY_RULE, FLED = range(len(CAUSES))
# What a fighter does with a round: one of the `ACTIONS` that a house rule can give him, or nothing, from surprise.
FIGHTS, IS_BUSY, FLEES, HESITATES = range(4)
# How one who fights sets out to do so.
WAITING, MELEE, SHOOTING = range(3)
# Another fighter of the same fight is told by how many places further on he is. So 0 is nobody else.
NOBODY = 0
# When the attack is due of one who will make none.
NEVER = 2**30


@dataclass(frozen=True)
class Condition:
    """What fighters bring to a fight, and take from it. Each array has a row for each fight, and a column for each seat.

    `traits` has a third axis, with a place for each trait.
    """

    hits: Ints
    # What their wounds take off their OB.
    penalty: Ints
    armor_lost: Ints
    dead: Bools
    traits: Ints

    @classmethod
    def as_given(cls, roster: Roster, lineups: Ints, in_party: Bools) -> "Condition":
        """Make the condition that the fighters' own fields and the rules give them."""
        hits, traits = roster.each("hits_taken")[lineups], roster.traits.starts(lineups, in_party)
        return cls(hits, np.zeros_like(hits), roster.armor_lost[lineups], hits > roster.dying_past[lineups], traits)

    def take(self, fights: Ints | Bools) -> "Condition":
        return Condition(*(getattr(self, part.name)[fights] for part in fields(self)))

    def put(self, fights: Ints, new: "Condition") -> None:
        for part in fields(self):
            getattr(self, part.name)[fights] = getattr(new, part.name)

    def differs_from(self, other: "Condition") -> Bools:
        """Say of each fight whether anyone in it is otherwise in the other condition."""
        unlike = [getattr(self, part.name) != getattr(other, part.name) for part in fields(self)]
        return np.asarray(np.dstack(unlike).any(axis=(1, 2)))

    def first_seats(self, seats: int) -> "Condition":
        return Condition(*(getattr(self, part.name)[:, :seats] for part in fields(self)))

    def with_first_seats(self, first: "Condition") -> "Condition":
        seats = first.hits.shape[1]
        pairs = ((getattr(first, part.name), getattr(self, part.name)[:, seats:]) for part in fields(self))
        return Condition(*map(np.hstack, pairs))


@dataclass
class FightState:
    """How every fighter of a batch stands now.

    Each array has a place for each fighter of each fight, fight by fight. Times are in rounds, or on the clock in ticks.
    """

    # The fight's number in its batch, the fighter's in the roster, and the key to his dice.
    fight: Ints
    who: Ints
    keys: Keys
    # His place in the order that this fight has drawn, which breaks ties.
    order: Ints
    in_party: Bools
    # A row for each place, with a column for each of the roster's traits.
    traits: Ints

    hits: Ints
    armor_lost: Ints
    down: Ints
    dead: Bools
    # Whether something other than his hits keeps him down, so that no healing gets him up.
    is_out: Bools
    # The batch's step at which he fell, and the hits that he had then.
    fell_at: Ints
    fell_with: Ints
    # What has killed him in this fight, and the seat of the one who dealt it.
    died_of: Ints
    killer: Ints
    # What his wounds take off his OB. What is `felt` leaves out what starts only in the next round.
    penalty: Ints
    felt_penalty: Ints
    no_parry_until: Ints
    felt_no_parry_until: Ints
    stun_until: Ints
    must_parry_until: Ints
    must_parry_penalty: Ints
    # When he has got over a fumble.
    recovered_at: Ints
    # The hits that he bleeds in this round, and in each from the next on.
    bleed: Ints
    later_bleed: Ints
    # The most bleeding that one attack has left him with, and the seat of the one who made it.
    worst_bleed: Ints
    bled_by: Ints
    # The rounds that have tired him, and the exhaustion points that they have used.
    melee_rounds: Ints
    shooting_rounds: Ints
    exhaustion: Ints

    # What holds for this round alone. His `parry` is one of those that `Parries` numbers.
    surprised: Bools
    action: Ints
    parry: Ints

    # The moves between the two sides, and his own range as `Ranges` counts it.
    gap: Ints
    range: Ints
    in_back_line: Bools
    sheltered: Bools
    # The rounds by which he is behind his side, and whether only that shelters him.
    lag: Ints
    straggles: Bools
    doing: Ints
    # The foe that he attacks, the step at which he chose him, and his position on him.
    foe: Ints
    foe_since: Ints
    position: Ints
    # For one who circles: the foe on whom he last took a position, and whether he has yet to pay for going round to it.
    placed_on: Ints
    going_round: Bools
    # How many are attacking him in melee, and how many from a distance.
    attackers: Ints
    shooters: Ints
    # The parries and blocks that he has yet to spend, and the foe that the last of each met. RMSS gives him one of each.
    parries: Ints
    blocks: Ints
    parry_against: Ints
    shield_against: Ints

    # When his next attack lands, the percentage of the round that it lacks, and whether it is a second choice.
    due: Ints
    short_by: Ints
    second_choice: Bools
    # Whether he has used this round, and the percentage of a round that loading or changing weapons still takes.
    acted: Bools
    busy: Ints
    holds_shot: Bools
    shots_left: Ints
    rounds_prepared: Ints
    # What a critical has added to his next attack.
    bonus: Ints
    # The attack that a critical has brought on, for this turn of his and this foe.
    follow_up: Ints
    follow_up_turn: Ints
    follow_up_foe: Ints

    # On the clock: what he has begun to do, and how many actions he has made.
    under_way: Ints
    actions: Ints
    # The ticks of loading or changing weapons that come before that action, and when they end.
    readying: Ints
    ready_at: Ints
    # The ticks that his blocks and parries add to that action.
    guarding: Ints
    # Whether he has just taken up what he shoots, and has yet to load it.
    unloaded: Bools

    @classmethod
    def at_the_start(
        cls, roster: Roster, lineups: Ints, in_party: Bools, surprised: Bools, keys: Keys, condition: Condition
    ) -> "FightState":
        """Seat the fighters for the first round. Each array that is given has a row for each fight."""
        who, hits, dead = lineups.ravel(), condition.hits.flatten(), condition.dead.flatten()
        given: dict[str, np.ndarray] = {
            "fight": np.repeat(np.arange(len(lineups)), lineups.shape[1]),
            "who": who,
            "keys": keys.ravel(),
            "order": draw(keys, ORDER).argsort(axis=1).argsort(axis=1).ravel(),
            "in_party": in_party.ravel(),
            "surprised": surprised.flatten(),
            "traits": condition.traits.reshape(len(who), len(roster.traits.names)).copy(),
            "hits": hits,
            "armor_lost": condition.armor_lost.flatten(),
            "down": np.where(dead | (hits >= roster.hit_points[who]), ALREADY, STANDING),
            "dead": dead,
            "penalty": condition.penalty.flatten(),
            "felt_penalty": condition.penalty.flatten(),
            "gap": np.full(len(who), roster.ranges.moves),
            "shots_left": roster.shots[who],
            "follow_up": np.full(len(who), NO_ATTACK),
        }
        zeros: dict[str, np.ndarray] = {
            part.name: np.zeros(len(who), dtype=bool if part.type is Bools else np.int64)
            for part in fields(cls)
            if part.name not in given
        }
        return cls(**given, **zeros)

    def take(self, places: Ints) -> "FightState":
        return FightState(*(getattr(self, part.name).take(places, axis=0) for part in fields(self)))
