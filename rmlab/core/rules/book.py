"""Every built-in rule, under the name that its settings have in a rule file."""

from collections.abc import Iterator, Mapping

from rmlab.core.rules.aernth.breaking import Breaking
from rmlab.core.rules.aernth.channeling import Channeling
from rmlab.core.rules.aernth.clock import Clock
from rmlab.core.rules.aernth.linear_range import LinearRange
from rmlab.core.rules.aernth.martial_arts import MartialArts
from rmlab.core.rules.aernth.pulled_punches import PulledPunches
from rmlab.core.rules.aernth.spell_lists import SpellLists
from rmlab.core.rules.aernth.training import Training
from rmlab.core.rules.ars_certo.armor_absorbs import ArmorAbsorbs
from rmlab.core.rules.ars_certo.categories import StyleProgressions
from rmlab.core.rules.ars_certo.defense_skills import DefenseSkills
from rmlab.core.rules.ars_certo.maneuvers import Maneuvers
from rmlab.core.rules.ars_certo.timed_parries import TimedParries
from rmlab.core.rules.columns import Column
from rmlab.core.rules.rmss.activity import Activity
from rmlab.core.rules.rmss.attack import Attack
from rmlab.core.rules.rmss.casting import Casting
from rmlab.core.rules.rmss.characters import Characters
from rmlab.core.rules.rmss.costs import Costs
from rmlab.core.rules.rmss.creature_codes import CreatureCodes
from rmlab.core.rules.rmss.criticals import Criticals
from rmlab.core.rules.rmss.encounter import Encounter
from rmlab.core.rules.rmss.exhaustion import Exhaustion
from rmlab.core.rules.rmss.fight import Fight
from rmlab.core.rules.rmss.large_creatures import LargeCreatures
from rmlab.core.rules.rmss.modifiers import Modifiers
from rmlab.core.rules.rmss.two_weapons import TwoWeapons
from rmlab.core.rules.rmss.wounds import Wounds
from rmlab.core.rules.rule import Rule
from rmlab.core.settings import Named, Section, fields
from rmlab.core.tables.weapon_settings import Weapon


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

    @property
    def defense_skills(self) -> DefenseSkills:
        return self.defense

    @property
    def timed_parries(self) -> TimedParries:
        return self.parry

    @property
    def large_creatures(self) -> LargeCreatures:
        return self.wounds

    @property
    def linear_range(self) -> LinearRange:
        return self.range

    @property
    def style_progressions(self) -> StyleProgressions:
        return self.categories

    @property
    def training(self) -> Training:
        return self.martial_arts

    @property
    def pulled_punches(self) -> PulledPunches:
        return self.martial_arts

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
