"""The settings of a round: modifiers, activity, defense and parries."""

from typing import Any

from pydantic import field_validator

from rmlab.rulekit.settings import Named, Section, about, bonus, number
from rmlab.rules.settings.attack import Progression
from rmlab.tables.model import ARMOR_TYPES


def _percent(description: str, **more: Any) -> Any:
    return number(description, 0, 100, **more)


class Speeds(Section):
    snap: int = bonus("The modifier at snap speed.", travel=(-40, 20, 1), label="Snap")
    normal: int = bonus("The modifier at normal speed.", travel=(-20, 20, 1), label="Normal")
    deliberate: int = bonus("The modifier at deliberate speed.", travel=(-20, 40, 1), label="Deliberate")


class AttackTypes(Section):
    full: int = bonus("The modifier for a full melee attack.", label="Full attack")
    pressing: int = bonus("The modifier for a pressing attack.", label="Pressing attack")
    react: int = bonus("The modifier for a reacting attack.", label="React attack")


class Positions(Section):
    flank: int = bonus("The melee bonus from the flank.", travel=(0, 60, 1), label="Flank")
    rear: int = bonus("The melee bonus from the rear.", travel=(0, 60, 1), label="Rear")


class TargetStates(Section):
    stunned: int = bonus("The bonus against a stunned target.", travel=(0, 60, 1), label="Stunned target")
    downed: int = bonus("The bonus against a downed target.", travel=(0, 60, 1), label="Downed target")
    prone: int = bonus("The bonus against a prone target.", travel=(0, 80, 1), label="Prone target")


class Modifiers(Section):
    speed: Speeds
    attack_type: AttackTypes
    position: Positions
    surprise: int = bonus("The melee bonus for surprise, on top of position.", travel=(0, 60, 1))
    target_state: TargetStates
    static_target: int = bonus(
        "A spell's bonus against a target who is prone or surprised, and has no cover.", travel=(0, 60, 1)
    )
    ball_centre: int = bonus("A ball's bonus against a target at its centre.", travel=(0, 60, 1))


class LeastActivity(Section):
    full: int = _percent("The least activity for a full melee attack.")
    pressing: int = _percent("The least activity for a pressing attack.")
    react: int = _percent("The least activity for a reacting attack.")


class Activity(Section):
    least: LeastActivity
    melee_most: int = _percent("The activity at which a melee attack has no penalty.")
    missile_least: int = _percent("The least activity for a shot or a throw.")
    missile_most: int = _percent("The activity at which a shot or a throw has no penalty.")
    penalty: float = number("The OB lost for each 1% short of that.", 0, 10, travel=(0, 3, 0.25))
    prepare: int = _percent("The activity that a round of preparing a spell takes.")
    cast: int = _percent("The activity that casting a spell takes.")


class Protection(Section):
    melee: int = bonus("Its DB against melee.", travel=(0, 80, 1), label="{of}: melee")
    missile: int = bonus("Its DB against missiles.", travel=(0, 80, 1), label="{of}: missile")


class Cover(Protection):
    spell: int = bonus("Its DB against bolts and balls.", travel=(0, 80, 1), label="{of}: spell")


class Shield(Protection):
    bolt: int = bonus("Its DB against bolts.", travel=(0, 80, 1), label="{of}: bolt")


class Shields(Section):
    target: Shield
    normal: Shield
    full: Shield
    wall: Shield


class Covers(Section):
    partial_soft: Cover
    half_soft: Cover
    partial_hard: Cover
    half_hard: Cover


class ArmorType(Section):
    missile_penalty: int = number("What it takes off its wearer's missile OB.", 0, 1000, travel=(0, 60, 1))
    qu_penalty: int = number("What it takes off the DB from Quickness.", 0, 1000, travel=(0, 60, 1))


class Defense(Section):
    per_qu: float = number("The DB for each point of Quickness bonus.", 0, 20, travel=(0, 6, 0.5), label="DB per Qu")
    negative_qu_stands: bool = about("Whether a negative Quickness lowers DB, and does not stop at 0.")
    shields: Shields
    cover: Covers
    quality_against_balls: float = number("The share of the armor's own DB bonus that counts against a ball.", 0, 1)
    armor_types: Named[ArmorType]
    skills: bool = about(
        "Whether the best of Dodge, Parry and Shield replaces the DB from Quickness.", label="Defense skills"
    )
    skill_qu: float = number(
        "How many times Quickness counts in each, besides its own stat.", 0, 20, travel=(0, 4, 0.5)
    )
    qu_only: bool = about("Whether all three have Quickness as their own stat.", label="Quickness only")
    armor_hinders_skills: bool = about("Whether the armor's Quickness penalty comes off their stats.")
    dodge: Progression
    parry: Progression
    shield: Progression

    @field_validator("armor_types")
    @classmethod
    def _twenty(cls, types: dict[str, ArmorType]) -> dict[str, ArmorType]:
        if list(types) != list(map(str, ARMOR_TYPES)):
            raise ValueError("the armor types are 1 to 20")
        return types


class ParryActivity(Section):
    block: int = _percent("The activity that a shield block takes.", label="Block takes %")
    half: int = _percent("The activity that a half parry takes.", label="Half parry takes %")
    full: int = _percent("The activity that a full parry takes.", label="Full parry takes %")


class Foils(Section):
    flank: bool = about("Whether an attack from the flank gets past Ars Certo's blocks and parries.")
    rear: bool = about("Whether an attack from the rear gets past shields and parries, in RMSS too.")
    surprise: bool = about("Whether a surprise attack gets past Ars Certo's blocks and parries.")


class Parry(Section):
    half: float = number("The share of OB in a half parry.", 0, 1, label="Share in a half parry")
    limited: float = number(
        "The most of his OB that a stunned defender, or one with a clumsy weapon, can parry with.", 0, 1
    )
    timed: bool = about("Whether Ars Certo's blocks and parries replace RMSS's.", label="Timed parries")
    by_points: bool = about(
        "Whether a fighter may still parry by points of OB, beside Ars Certo's declared parries.",
        label="Parry by points",
    )
    speed: Speeds
    activity: ParryActivity
    material_counts: bool = about(
        "Whether a weapon's material bonus is in the OB that parries.", label="Material parries"
    )
    never_negative: bool = about("Whether a declared parry adds at least 0.")
    halves_weapon: bool = about("Whether a half parry halves the weapon's modifier too.", label="Halve weapon's bonus")
    attack_after_half: float = number("The share of OB left for the attack of a round with a half parry.", 0, 1)
    foiled_by: Foils

    @property
    def allows_points(self) -> bool:
        """RMSS has no other way to parry, so only Ars Certo can forbid this one."""
        return self.by_points or not self.timed


class Stage(Section):
    over: float = number(
        "The share of his hit points that a fighter must have lost more than.", 0, 1, label="{of} over"
    )
    penalty: int = number("The OB that he then loses.", 0, 200, travel=(0, 60, 1), label="{of} penalty")


class Stages(Section):
    hurt: Stage
    battered: Stage
    failing: Stage


class Wounds(Section):
    stages: Stages
    stun_limit: int = number("More rounds of stun than this knock a fighter out.", 0, 1000, travel=(2, 20, 1))
    stun_per_co: float = number("What each point of Constitution bonus adds to that.", 0, 20, travel=(0, 4, 0.5))
    large_ignores: int = number("How many severities, from A up, a large creature ignores.", 0, 5)
    super_large_ignores: int = number("The same for a super-large one.", 0, 5)


class Fight(Section):
    move: float = number("The feet that a side closes in a round. The number is ours.", 5, 10_000, travel=(25, 200, 25))
    fumble_rounds: int = number(
        "The rounds for which a fighter who fumbles can only parry. The rule is ours.", 0, 100, travel=(0, 3, 1)
    )
