"""List the combat skills that a character can buy, with their costs and the limits on them."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from rmlab import limits
from rmlab.aernth.martial_arts import NUMERALS, degrees
from rmlab.core.engine.expressions import rank_bonus
from rmlab.core.rule_set import Rules
from rmlab.core.rules.ars_certo.categories import categories_of
from rmlab.core.rules.ars_certo.defense_skills import SKILLS as DEFENSES
from rmlab.core.rules.rmss.costs import prices
from rmlab.errors import CodeName, InputError, listing
from rmlab.fighters.fighter import Fighter
from rmlab.rmss import chosen_cost

WEAPON, CATEGORY, BODY = "weapon skill", "weapon category", "body development"
OFF_HAND, TWO_WEAPON = "off-hand skill", "two-weapon"
DEGREES = tuple(f"degree {numeral}" for numeral in NUMERALS)
KINDS_WITH_A_COST = ("melee", "missile", "martial arts")
EVERY_SKILL = (WEAPON, *DEGREES, CATEGORY, OFF_HAND, TWO_WEAPON, BODY, *DEFENSES)


@dataclass(frozen=True)
class Skill:
    """A skill as one character can buy it. `cost` is as the books print it, such as "2/5".

    He can never have more ranks in it than in any skill that it is `not_above`, nor more than `most`. If it `follows`
    another, he must have held ranks in that one for `wait` levels. `why_no_more` is the reason for `most`.
    """

    name: str
    cost: str
    not_above: tuple[str, ...] = ()
    follows: str | None = None
    wait: int = 0
    most: int = limits.RANKS
    why_no_more: str = f"the limit is {limits.RANKS:,}"

    @cached_property
    def prices(self) -> list[int]:
        """The points for a level's first rank, its second, and so on."""
        return prices(self.cost)


def title(skill: str) -> str:
    """Write a skill's name as a sentence has it.

    >>> title("degree III"), title("two-weapon"), title("weapon skill")
    ('Degree III', 'Two-Weapon', 'Weapon Skill')
    """
    return skill.replace("degree", "Degree") if skill in DEGREES else skill.title()


def skills_of(profession: str, armed: Fighter, rules: Rules, *, choice: int, leave: bool) -> tuple[Skill, ...]:
    """List the skills that one of this profession has a use for, with this fighter's gear.

    His weapon's skill, or the degrees of his martial art, come first. Each skill comes after those that it depends on.
    """
    settings = rules.settings
    kind = settings.weapons[armed.weapon].kind
    if kind not in KINDS_WITH_A_COST:
        raise InputError(
            f"the rules give no cost for ranks in the {armed.weapon}; "
            "a build needs a melee weapon, a missile weapon or martial arts"
        )
    cost = chosen_cost(profession, choice, rules)
    if kind == "martial arts":
        skills = _martial_arts(profession, armed.lore, rules, leave=leave)
    else:
        skills = [Skill(WEAPON, cost), Skill(CATEGORY, cost)]
    if armed.off_hand == armed.weapon:
        skills.append(Skill(TWO_WEAPON, _known_cost(profession, "two_weapon", rules), not_above=(WEAPON,)))
    elif armed.off_hand:
        # An off hand of another category has the cheapest cost that the main weapon has left.
        costs = settings.costs.of_categories(profession)
        others = [*costs[: choice - 1], *costs[choice:]] or costs
        is_alike = _in_one_category(armed.weapon, armed.off_hand, rules)
        skills.append(Skill(OFF_HAND, cost if is_alike else others[0]))
        skills.append(Skill(TWO_WEAPON, _known_cost(profession, "two_weapon", rules), not_above=(WEAPON, OFF_HAND)))
    skills.append(Skill(BODY, _known_cost(profession, "body_development", rules)))
    if settings.defense_skills.skills:
        skills += [
            Skill(name, settings.defense_costs.defenses) for name in DEFENSES if name != "shield" or armed.shield
        ]
    return tuple(skills)


def _in_one_category(weapon: str, other: str, rules: Rules) -> bool:
    """Tell whether two weapons share a category. RMSS has two for one hand, edged and blunt; Ars Certo has finer ones."""
    if rules.settings.costs.categories_each > 1:
        return categories_of(rules)[weapon] == categories_of(rules)[other]
    first, second = (rules.settings.weapons[name].critical in ("slash", "puncture") for name in (weapon, other))
    return first == second


def _known_cost(profession: str, setting: str, rules: Rules) -> str:
    """Look up what a skill costs a profession, and refuse if the rules do not say."""
    professions = rules.settings.costs.professions
    cost: str | None = getattr(professions[profession], setting)
    if cost is None:
        where = f"costs.professions.{profession}.{setting}"
        others = [name for name, each in professions.items() if getattr(each, setting)]
        raise InputError(
            f"we do not know what {setting.replace('_', ' ')} costs a {profession}; build a {listing(others)}, "
            'or give the cost, such as "3/7", as the ',
            CodeName(where, f"setting {where}"),
        )
    return cost


def _martial_arts(profession: str, lore: float | None, rules: Rules, *, leave: bool) -> list[Skill]:
    """List a martial artist's skills. Each degree is one of its own, and only Aernth sets limits on them."""
    cost = _known_cost(profession, "martial_arts", rules)
    if not rules.settings.martial_arts.enabled:
        return [*(Skill(name, cost) for name in DEGREES), Skill(CATEGORY, cost)]
    opens = degrees(profession, leave=leave, rules=rules)["level"].drop_nulls().to_list()
    most, why_no_more = Skill.most, Skill.why_no_more
    if lore is not None:
        most = pl.select((rank_bonus(pl.int_range(1, limits.RANKS + 1), rules=rules) <= lore).sum()).item()
        why_no_more = f"his Lore of {lore:g} allows {most}, since the rank bonus can never exceed it"
    skills = [Skill(DEGREES[0], cost, most=most, why_no_more=why_no_more)]
    for place, name in enumerate(DEGREES[1:], start=1):
        if place < len(opens):
            wait = opens[place] - opens[place - 1]
            skills.append(Skill(name, cost, follows=DEGREES[place - 1], wait=wait, most=most, why_no_more=why_no_more))
        else:
            stops = f"a {profession.title()} stops at {title(DEGREES[len(opens) - 1])}"
            skills.append(Skill(name, cost, most=0, why_no_more=stops))
    return [*skills, Skill(CATEGORY, cost)]
