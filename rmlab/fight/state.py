"""The state of every fighter in many fights at once."""

from dataclasses import dataclass, fields

import numpy as np

from rmlab.engine.arrays import Bools, Ints
from rmlab.fight.random import Keys
from rmlab.fight.roster import Roster

# Why a fighter is down, by the number that `State.down` has.
CAUSES = ("", "hits", "a critical", "stun", "bleeding", "started down")
STANDING, BY_HITS, BY_CRITICAL, BY_STUN, BY_BLEEDING, ALREADY = range(len(CAUSES))
NO_ATTACK = -1


@dataclass
class State:
    """Each array has a place for each fighter of each fight, fight by fight. Times are in rounds, or on the clock in ticks."""

    # The fight's number in its batch, the fighter's in the roster, and the key to his dice.
    fight: Ints
    who: Ints
    keys: Keys

    hits: Ints
    armor_lost: Ints
    down: Ints
    dead: Bools
    # What his wounds take off his OB, and how much of that he feels in this round.
    penalty: Ints
    felt_penalty: Ints
    # The hits that he bleeds in this round, and how many more from the next on.
    bleed: Ints
    new_bleed: Ints
    stun_until: Ints
    no_parry_until: Ints
    must_parry_until: Ints

    # The moves between the two sides, and the place of the foe that he faces.
    gap: Ints
    facing: Ints
    # The declared parries and blocks that he has yet to spend.
    parries: Ints
    blocks: Ints
    # In rounds: whether he has used this one, and the percentage of a round that his loading still takes.
    acted: Bools
    loading: Ints
    # On the clock: the attack that he is making or `NO_ATTACK`, when it lands, and how many he has made.
    under_way: Ints
    due: Ints
    actions: Ints

    @classmethod
    def at_the_start(cls, roster: Roster, lineups: Ints, keys: Keys) -> "State":
        """`lineups` and `keys` have a row for each fight."""
        who = lineups.ravel()
        hits = roster.each("hits_taken")[who]
        given: dict[str, np.ndarray] = {
            "fight": np.repeat(np.arange(len(lineups)), lineups.shape[1]),
            "who": who,
            "keys": keys.ravel(),
            "hits": hits,
            "armor_lost": roster.armor_lost[who],
            "down": np.where(hits >= roster.hit_points[who], ALREADY, STANDING),
            "dead": np.zeros(len(who), dtype=bool),
            "gap": np.full(len(who), roster.moves),
            "acted": np.zeros(len(who), dtype=bool),
            "under_way": np.full(len(who), NO_ATTACK),
        }
        zeros: dict[str, np.ndarray] = {
            part.name: np.zeros(len(who), dtype=np.int64) for part in fields(cls) if part.name not in given
        }
        return cls(**given, **zeros)

    def take(self, places: Ints) -> "State":
        return State(*(getattr(self, part.name)[places] for part in fields(self)))
