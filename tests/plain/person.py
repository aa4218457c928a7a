"""A fighter in one fight, and what has happened to him."""

from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil

from tests import oracle
from tests.house.oracle import FACTS, on_paper, starts
from tests.plain.arms import Arm, arms_of
from tests.plain.game import Game

# The speed and the type of each attack.
ATTACKS = {
    "flurry": ("snap", "full"),
    "slash": ("normal", "full"),
    "lunge": ("deliberate", "full"),
    "backhand": ("snap", "pressing"),
    "forehand": ("normal", "pressing"),
    "overhand": ("deliberate", "pressing"),
    "jab": ("snap", "react"),
    "counter": ("normal", "react"),
    "ambush": ("deliberate", "react"),
}
PARRIES = {"deflect": "snap", "parry": "normal", "block": "deliberate"}
EXHAUSTION = [(Fraction(9, 10), 60), (Fraction(3, 4), 30), (Fraction(1, 2), 20), (Fraction(1, 4), 10)]


@dataclass
class Setback:
    """The effects of a critical or a fumble that may have to wait for the next round. Times are in rounds."""

    stun: int = 0
    no_parry: int = 0
    must_parry: int = 0
    must_parry_penalty: int = 0
    penalty: int = 0
    lost_rounds: int = 0
    recovering: int = 0


@dataclass(eq=False)
class Person:
    fighter: object
    side: int
    game: Game

    # His wounds. The times are in ticks.
    hits_taken: int = 0  # In this fight and after it.
    down: bool = False
    out: bool = False  # He is down from more than hits, so no healing gets him up.
    dead: bool = False
    died_of: str | None = None  # "blows", "criticals", "fumbles", "bleeding" or "house rules".
    killer: "Person | None" = None
    hits_when_he_fell: int = 0
    worst_bleed: int = 0
    worst_bleed_from: "Person | None" = None
    penalty: int = 0
    bleed: int = 0
    new_bleed: int = 0
    stun: int = 0
    no_parry: int = 0
    must_parry: int = 0
    must_parry_penalty: int = 0
    lost_rounds: int = 0
    recovering: int = 0  # From all of a fumble.
    next_round: list[Setback] = field(default_factory=list)
    rounds_in_melee: int = 0
    rounds_shooting: int = 0

    # What he does in this round.
    deed: str = "fight"  # Or "busy", "flee" or "hesitate".
    chosen_share: Fraction | None = None  # A house rule's share of parry, in place of his tactic's.
    surprised: bool = False

    # Where he stands.
    fled: bool = False
    line: str | None = None
    was_in_melee: bool = False  # As the last round ended.
    sheltered: bool = False
    rounds_behind: int = 0
    far_behind: bool = False
    engaged: bool = False
    doing: str | None = None  # "melee", "shoot", "cast" or "throw".
    feet: float = 0  # How far he shoots or throws.
    foe: "Person | None" = None
    attackers: list["Person"] = field(default_factory=list)  # In melee, in the order in which they came.
    position: str | None = None  # From which he attacks in melee. None is the front.
    last_place: tuple = (None, None)  # His foe in melee and his position, as the last round ended.
    going_round: bool = False  # He has yet to attack from the place that he went round to.

    # His weapons and his guard.
    in_hand: Arm | None = None
    spells_cast: int = 0
    bonus: int = 0
    follow_up: tuple | None = None  # A creature's attack for its next turn, and the foe that it is for.
    parries: int = 0
    blocks: int = 0
    shield_meets: "Person | None" = None
    parry_meets: "Person | None" = None
    busy: int = 0  # The percentage of a round that he must still spend on drawing and loading.

    # In rounds.
    acted: bool = False
    had_his_turn: bool = False
    second_choice: bool = False  # He has given up his first attack and his parry.
    prepared: int = 0

    # On the clock.
    action: str | None = None
    ticks_left: int = 0
    ticks_once_ready: int = 0  # Of the action that he is getting ready for.
    waits: bool = False  # For room to attack.
    loaded: bool = True

    def __post_init__(self):
        self.arms = arms_of(self.fighter, self.game)
        self.old_hits = self.fighter.hits_taken
        self.armor_points = 50 * self.fighter.at + 20 * oracle.exact(self.fighter.armor_quality)
        self.armor_lost = ceil(oracle.exact(self.fighter.armor_wear) * self.armor_points)
        self.facts = {name: on_paper(getattr(self.fighter, name)) for name in FACTS if name != "in_party"}
        self.facts["in_party"] = self.side == 0
        own = {name: value for name, value in dict(self.fighter.traits).items() if name in self.game.lasts}
        self.first_traits = starts(self.game.house, self.facts) | own
        self.traits = dict(self.first_traits)

    @property
    def hits(self):
        return self.old_hits + self.hits_taken

    @property
    def gone(self):
        """He has no more part in the fight."""
        return self.down or self.fled

    @property
    def fights(self):
        return self.deed == "fight"

    @property
    def hits_left(self):
        return self.fighter.hit_points - self.hits

    @property
    def hits_lost(self):
        return min(Fraction(self.hits, self.fighter.hit_points), 1)

    @property
    def rounds_of_stun(self):
        return self.rounds_of(self.stun)

    def rounds_of(self, ticks):
        """Part of a round counts as a whole one."""
        return ceil(Fraction(ticks, self.game.ticks_a_round))

    @property
    def hits_counted(self):
        """The hits that the results give him."""
        return max(self.hits_when_he_fell if self.dead else self.hits_taken, 0)

    @property
    def ticks_held(self):
        """Until he is able."""
        no_parry = 0 if self.game.no_parry_attacks else self.no_parry
        return max(self.stun, self.must_parry, self.lost_rounds, self.recovering, no_parry)

    @property
    def able(self):
        return self.fights and not (self.gone or self.ticks_held)

    @property
    def can_advance(self):
        """As one who is able can, and one who only must parry."""
        must_parry, self.must_parry = self.must_parry, 0
        is_able, self.must_parry = self.able, must_parry
        return is_able

    @property
    def held_all_round(self):
        return self.ticks_held >= self.game.ticks_a_round

    @property
    def quickness(self):
        """What he adds to initiative."""
        return self.fighter.qu - (4 if 2 * self.hits > self.fighter.hit_points else 0)

    @property
    def speed(self):
        if self.game.on_the_clock and self.fighter.hurry and self.doing == "shoot":
            return "snap"
        return "deliberate" if self.second_choice else ATTACKS[self.fighter.attack][0]

    @property
    def attack_type(self):
        return None if self.second_choice else ATTACKS[self.fighter.attack][1]

    @property
    def exhaustion(self):
        points = 40 + 3 * self.fighter.co
        used = self.rounds_in_melee // 2 + self.rounds_shooting // 6
        if used >= points:
            return 100
        return next((cost for share, cost in EXHAUSTION if used > share * points), 0)

    @property
    def handicap(self):
        """All that comes off his OB."""
        quarters_lost = sum(4 * self.hits > quarter * self.fighter.hit_points for quarter in (1, 2, 3))
        return self.penalty + 10 * quarters_lost + self.exhaustion

    @property
    def shot(self):
        """His bow, or his spell while he has any left."""
        arm = self.arms.shot
        runs_out = arm and arm.is_spell and not arm.is_innate
        return None if runs_out and self.spells_cast == self.fighter.casts else arm

    @property
    def casts_in_melee(self):
        return self.arms.casts_in_melee and self.shot is not None

    @property
    def rounds_to_prepare(self):
        if self.arms.shot.is_innate:
            return 0
        return 2 if self.fighter.prepare is None else self.fighter.prepare

    @property
    def parry_share(self):
        if self.chosen_share is None:
            return oracle.exact(self.fighter.parry_share)
        return self.chosen_share if self.game.parries_by_points and self.knows_a_parry else 0

    @property
    def declared_parry(self):
        if self.chosen_share is None:
            return self.fighter.parry
        if self.game.parries_by_points or not self.chosen_share or not self.knows_a_parry:
            return None
        return "full" if self.chosen_share == 1 else "half"

    @property
    def known_parries(self):
        """Their speeds, the fastest first."""
        return [speed for name, speed in PARRIES.items() if name in self.fighter.maneuvers]

    @property
    def knows_a_parry(self):
        return not self.game.ars_certo or bool(self.known_parries)

    @property
    def tactics_parry(self):
        """His tactic's parry, of which a share is a half one unless it is all of his OB."""
        if self.arms.melee.is_spell or self.is_off_guard:
            return None
        return "full" if self.parry_share == 1 else "half" if self.parry_share else self.declared_parry

    @property
    def is_off_guard(self):
        return not self.fights or (self.surprised and not self.game.surprised_parry)

    @property
    def can_parry(self):
        return not (self.no_parry or self.second_choice or self.is_off_guard or self.arms.melee.is_spell)

    @property
    def is_forced_to_parry(self):
        return bool(self.stun or self.must_parry) and not self.recovering

    @property
    def parry_speed(self):
        """Under Ars Certo. It is None if he is forced to parry and knows no way to."""
        known = self.known_parries
        if (self.is_forced_to_parry or self.chosen_share) and self.fighter.parry_speed not in known:
            return known[0] if known else None
        return self.fighter.parry_speed

    @property
    def holds_back(self):
        return self.game.ars_certo and self.tactics_parry == "full"

    @property
    def guarding(self):
        """The percentage of a round that his blocks and parries take."""
        if not self.game.ars_certo:
            return 0
        blocks = self.fighter.blocks if self.fighter.shield else 0
        return 5 * blocks + {None: 0, "half": 15, "full": 30}[self.tactics_parry] * self.fighter.parries

    def pull(self, arm):
        """How far he lowers the roll of a critical that would kill."""
        if not (self.fighter.pull and self.game.aernth and arm.kind == "martial"):
            return 0
        best = arm.skill["best_degree"] or arm.skill["degree"] or 4
        if best < 2:
            return 0
        return (arm.skill.get("ranks") or 0) * (2 if self.fighter.monk and best == 4 else 1)

    def declare(self):
        """With no parry in his tactic he has one, for when he is forced to."""
        has_some = self.tactics_parry or self.fighter.parry or self.fighter.parry_share
        self.parries = self.fighter.parries if has_some else 1
        self.blocks = self.fighter.blocks

    def take(self, hits, cause=None, dealer=None):
        self.hits_taken += hits
        self.check_hits(cause, dealer)

    def check_hits(self, cause=None, dealer=None):
        if self.hits_left <= 0:
            self.fall()
        if self.hits_left < -self.fighter.constitution:
            self.die(cause, dealer)

    def fall(self):
        if not self.down:
            self.down, self.hits_when_he_fell = True, self.hits_taken

    def knock_out(self):
        self.fall()
        self.out = True

    def get_up_if_healed(self):
        if self.down and self.hits_left > 0 and not (self.out or self.dead):
            self.down = False
            self.in_hand, self.loaded, self.busy, self.prepared = self.arms.melee, True, 0, 0

    def die(self, cause, killer):
        if not self.dead:
            self.dead, self.died_of, self.killer = True, cause, killer

    def start_bleeding(self, bleed, dealer):
        """From all the criticals of one attack."""
        self.new_bleed += bleed
        if bleed > self.worst_bleed:
            self.worst_bleed, self.worst_bleed_from = bleed, dealer

    def lose_blood(self):
        if self.dead:
            return
        while_standing = 0 if self.down else min(self.bleed, self.hits_left)
        self.take(while_standing)
        self.take(self.bleed - while_standing, "bleeding", self.worst_bleed_from)

    def befall(self, setback):
        if self.acted:
            self.next_round.append(setback)
        else:
            self.suffer(setback)
        if setback.stun:
            self.fall_if_too_stunned()

    def fall_if_too_stunned(self):
        stun = Fraction(self.stun, self.game.ticks_a_round) + sum(later.stun for later in self.next_round)
        if stun > 10 + 2 * self.fighter.co:
            self.knock_out()

    def suffer(self, setback):
        ticks = self.game.ticks_a_round
        self.stun += ticks * setback.stun
        self.no_parry += ticks * setback.no_parry
        self.must_parry += ticks * setback.must_parry
        self.lost_rounds += ticks * setback.lost_rounds
        self.recovering = max(self.recovering, ticks * setback.recovering)
        self.penalty += setback.penalty
        if setback.must_parry:
            self.must_parry_penalty = max(self.must_parry_penalty, setback.must_parry_penalty)
        if setback.stun:
            self.prepared = 0
        if not self.able:
            self.action = None

    def recover(self):
        """A tick passes."""
        self.stun = max(self.stun - 1, 0)
        self.no_parry = max(self.no_parry - 1, 0)
        self.must_parry = max(self.must_parry - 1, 0)
        self.lost_rounds = max(self.lost_rounds - 1, 0)
        self.recovering = max(self.recovering - 1, 0)
        if not self.must_parry:
            self.must_parry_penalty = 0
