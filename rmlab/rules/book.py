"""Every built-in rule, under the name that its settings have in a rule file."""

from collections.abc import Iterator, Mapping

from rmlab.rulekit.columns import Column
from rmlab.rulekit.rule import Rule
from rmlab.rulekit.settings import Named, Section, fields
from rmlab.rules.activity import Activity
from rmlab.rules.armor_absorbs import ArmorAbsorbs
from rmlab.rules.attack import Attack
from rmlab.rules.breaking import Breaking
from rmlab.rules.casting import Casting
from rmlab.rules.categories import StyleProgressions
from rmlab.rules.channeling import Channeling
from rmlab.rules.characters import Characters
from rmlab.rules.clock import Clock
from rmlab.rules.costs import Costs
from rmlab.rules.creature_codes import CreatureCodes
from rmlab.rules.criticals import Criticals
from rmlab.rules.defense_skills import DefenseSkills
from rmlab.rules.encounter import Encounter
from rmlab.rules.exhaustion import Exhaustion
from rmlab.rules.fight import Fight
from rmlab.rules.large_creatures import LargeCreatures
from rmlab.rules.linear_range import LinearRange
from rmlab.rules.maneuvers import Maneuvers
from rmlab.rules.martial_arts import MartialArts
from rmlab.rules.modifiers import Modifiers
from rmlab.rules.pulled_punches import PulledPunches
from rmlab.rules.spell_lists import SpellLists
from rmlab.rules.timed_parries import TimedParries
from rmlab.rules.training import Training
from rmlab.rules.two_weapons import TwoWeapons
from rmlab.rules.wounds import Wounds
from rmlab.tables.weapon_settings import Weapon


# Rules that share a heading in rule files are joined here. No two of them may override the same method.
class WoundRules(LargeCreatures, Wounds):
    pass


class MartialArtsRules(PulledPunches, Training, MartialArts):
    pass


class Book(Section):
    """Within a stage, the rules act in this order."""

    attack: Attack
    criticals: Criticals
    creature_codes: CreatureCodes
    ranks: TwoWeapons
    breaking: Breaking
    armor: ArmorAbsorbs
    modifiers: Modifiers
    defense: DefenseSkills
    parry: TimedParries
    activity: Activity
    wounds: WoundRules
    exhaustion: Exhaustion
    range: LinearRange
    fight: Fight
    casting: Casting
    encounter: Encounter
    costs: Costs
    character: Characters
    categories: StyleProgressions
    maneuvers: Maneuvers
    martial_arts: MartialArtsRules
    clock: Clock
    spell_lists: SpellLists
    channeling: Channeling
    new_weapon: Weapon
    weapons: Named[Weapon]

    def built_in_rules(self) -> list[Rule]:
        """Those that are off too."""
        return [rule for _, rule in self if isinstance(rule, Rule)]

    @staticmethod
    def scenario_columns() -> Mapping[str, Column]:
        return COLUMNS


def rule_classes() -> Iterator[tuple[str, type[Rule]]]:
    """Each class of rule in the book with its heading, and a rule before one that builds on it."""
    for heading, field in fields(Book).items():
        for each in reversed(getattr(field.annotation, "__mro__", ())):
            if issubclass(each, Rule) and each is not Rule:
                yield heading, each


COLUMNS: dict[str, Column] = {
    column.name: column for _, each in rule_classes() for column in vars(each).get("columns", ())
}
# The columns that a defender's DB is made of, before any parry or circumstance.
OWN_DEFENSE = (
    "db",
    "at",
    "qu",
    "ag",
    "intuition",
    "dodge_ranks",
    "parry_ranks",
    "shield_ranks",
    "shield",
    "armor_quality",
)
