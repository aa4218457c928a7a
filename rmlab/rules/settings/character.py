"""The settings of a character: costs, weapon categories, maneuvers, martial arts, time and magic."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, field_validator

from rmlab.rulekit.settings import Named, Section, about, bonus, number
from rmlab.rules.settings.attack import Progression


def check_cost(value: Any) -> str:
    text = str(value).replace(" ", "")
    if not re.fullmatch(r"[1-9][0-9]{0,2}(/[1-9][0-9]{0,2}){0,4}", text):
        raise ValueError('a cost is the points for each rank in one level, such as "5" or "2/5"')
    return text


Cost = Annotated[str, BeforeValidator(check_cost)]
Speed = Literal["snap", "normal", "deliberate"]


def _ours(what: str) -> Any:
    return about(f"Whether {what} our reconstruction. Turn it off once you have put in the original.")


class Profession(Section):
    spell_user: Literal["none", "semi", "hybrid", "pure"] = about(
        "What kind of spell user it is; none is an arms user."
    )
    weapons: tuple[Cost, ...] = about("The costs of its weapon categories, cheapest first.")
    martial_arts: Cost | None = about("The cost of martial arts, where it is known.", default=None)
    monk: bool = about("Whether it learns martial arts as a Monk does.", default=False)

    @field_validator("weapons")
    @classmethod
    def _some(cls, costs: tuple[str, ...]) -> tuple[str, ...]:
        if not 1 <= len(costs) <= 50:
            raise ValueError("give 1 to 50 costs")
        return costs


class Costs(Section):
    professions: Named[Profession]
    categories_each: int = number("How many weapon categories each of a profession's costs buys.", 1, 4)
    defenses: Cost = about("The cost of Dodge, Parry and Shield, for everyone.")


class Style(Section):
    category: Progression
    skill: Progression


class Category(Section):
    style: Literal["standard", "simple", "finesse"] = about("Which progressions it uses.", default="standard")
    weapons: tuple[str, ...] = about("The weapons in it.")


class Categories(Section):
    reconstructed: bool = _ours("the categories and their progressions are")
    progressions: bool = about(
        "Whether simple and finesse weapons use their own progressions.", label="Own progressions"
    )
    simple: Style
    finesse: Style
    groups: Named[Category]


class Maneuver(Section):
    speed: Speed = about("Its speed.")
    kind: Literal["full", "pressing", "react", "parry"] = about("Its type of attack, or parry.")
    categories: tuple[str, ...] = about('The categories that have it, or ["all"].')
    special: bool = about("Whether it needs all of a category's pressing attacks and parries first.", default=False)
    bonus: int = bonus(
        "What it adds to OB, besides its speed and type.", travel=(0, 30, 1), label="{of}: bonus", default=0
    )
    after_parry: bool = about("Whether it can be used only in a round in which the fighter parries.", default=False)


class Maneuvers(Section):
    learned: bool = about("Whether each kind of attack and parry must be learned.", label="Learned maneuvers")
    reconstructed: bool = _ours("the list of maneuvers is")
    start: int = number("How many everyone starts with, in each category.", 0, 50, travel=(0, 6, 1), label="Start with")
    early_ranks: int = number("The category ranks up to which the allowance grows quickly.", 0, 1000, travel=(0, 30, 1))
    early_every: int = number(
        "The ranks for each new maneuver until then.", 1, 100, travel=(1, 5, 1), label="Ranks for each"
    )
    late_ranks: int = number("The ranks at which it stops growing.", 0, 1000, travel=(20, 50, 1))
    late_every: int = number("The ranks for each new maneuver between the two.", 1, 100, travel=(1, 10, 1))
    list: Named[Maneuver]


class Waits(Section):
    monk: int = number(
        "The levels that a Monk or Warrior Monk holds a degree before the next opens.",
        1,
        20,
        travel=(1, 5, 1),
        label="Monks wait",
    )
    arms: int = number("The same for other arms users.", 1, 20, travel=(1, 5, 1), label="Arms users wait")
    semi: int = number("The same for semi spell users.", 1, 20, travel=(1, 5, 1), label="Semi users wait")
    other: int = number("The same for hybrid and pure spell users.", 1, 20, travel=(1, 5, 1), label="Spell users wait")


class HighestDegrees(Section):
    monk: int = number("The highest degree for a Monk or Warrior Monk.", 1, 4)
    arms: int = number("The same for other arms users.", 1, 4)
    semi: int = number("The same for semi spell users.", 1, 4)
    other: int = number("The same for hybrid and pure spell users.", 1, 4)


class MartialArts(Section):
    enabled: bool = about("Whether Aernth's martial arts replace RMSS's.", label="Aernth's martial arts")
    fumble: int = number(
        "The fumble range in the highest degree known.", 0, 100, travel=(1, 10, 1), label="Top degree fumbles"
    )
    least_fumble: int = number(
        "The range shrinks by one for each degree below, down to this.", 0, 100, travel=(0, 4, 1)
    )
    wait: Waits
    highest: HighestDegrees
    highest_with_leave: int = number("The highest degree for a semi spell user with the GM's leave.", 1, 4)
    teacher_ahead: int = number(
        "By how many ranks a teacher must be ahead, until the student has Degree IV.", 0, 100, travel=(0, 5, 1)
    )
    pull_from: int = number("The degree from which a fighter can pull a punch.", 1, 4)
    master_pull: int = number("How many times his ranks a Monk with Degree IV can pull it by.", 1, 10, travel=(1, 4, 1))
    master_pulls_all: bool = about("Whether that covers his attacks of lower degree too.")


def _factor(speed: str) -> Any:
    return number(
        f"How long a {speed} action takes, against its base.", 0.1, 10, travel=(0.5, 1.5, 0.05), label=f"{speed} takes"
    )


class Paces(Section):
    snap: float = _factor("snap")
    normal: float = _factor("normal")
    deliberate: float = _factor("deliberate")


class Action(Section):
    seconds: float = number("Its base time.", 0.1, 1000, travel=(1, 25, 0.5), label="{of}")


class Clock(Section):
    enabled: bool = about("Whether fights run on the clock, and not in rounds.", label="Second by second")
    reconstructed: bool = _ours("the clock's numbers are")
    scale: float = number(
        "The larger it is, the less Quickness matters.", 10, 10_000, travel=(50, 200, 5), label="Scale"
    )
    roll: float = number("The initiative roll that every action is taken to have.", 0, 100, travel=(2, 20, 1))
    tick: float = number("Times round to a multiple of this many seconds.", 0.1, 10, travel=(0.5, 2, 0.5))
    round: float = number(
        "The seconds in a round of stun or bleeding, and in 100% activity.", 1, 100, travel=(5, 15, 1)
    )
    speed: Paces
    actions: Named[Action]


class SpellLists(Section):
    own: int = number("How many base lists come from the profession.", 0, 20)
    chosen: int = number("How many the caster chooses.", 0, 20)
    non_user_level: int = number("The highest level to which a non-user learns an open list.", 0, 50)


class Channeling(Section):
    reconstructed: bool = _ours("this model is")
    reference: float = number(
        "The fully believing followers that give a power of 1.", 1, 1e9, travel=(1000, 50_000, 1000)
    )
    follower_weight: float = number("Power grows as followers to this power.", 0, 3, travel=(0.1, 1, 0.05))
    belief_weight: float = number("Power grows as belief to this power.", 0, 10, travel=(0.25, 3, 0.25))
    shared: bool = about("Whether a religion's deities divide its followers between them.", label="Deities share")
