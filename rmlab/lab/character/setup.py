"""The setup of the panel that builds a character."""

from collections.abc import Callable

from rmlab.character.skills import BODY, CATEGORY, KINDS_WITH_A_COST, WEAPON
from rmlab.charts.character.build import BUILD
from rmlab.charts.character.inputs import GEAR, MORE_GEAR, OWN, OWN_RANKS, STATS, YOUNG_RANKS, built, skills_of
from rmlab.charts.question import Question, is_setting
from rmlab.core.my_weapons import with_my_weapons
from rmlab.core.rule_set import Rules
from rmlab.core.tables.weapon_settings import Weapon
from rmlab.errors import InputError
from rmlab.lab.panel.declared import choices_of
from rmlab.lab.panel.savings import fighter_saving
from rmlab.lab.panel.setup import ABOVE, Group, Setup
from rmlab.lab.panel.state import PanelState
from rmlab.lab.widgets.controls import Control, Menu
from rmlab.lab.widgets.saver import Saving


def _can_be_learned(weapon: Weapon) -> bool:
    return weapon.kind in KINDS_WITH_A_COST


# Which weapons each menu offers, and what it calls none.
_WEAPON_MENUS: dict[str, tuple[Callable[[Weapon], bool], str | None]] = {
    "weapon": (_can_be_learned, None),
    "rival_weapon": (_can_be_learned, "the same"),
    "off_hand": (lambda weapon: (weapon.kind, weapon.grip) == ("melee", "one hand"), "none"),
    "sidearm": (lambda weapon: weapon.kind == "melee", "none"),
}


class CharacterSetup(Setup):
    chart, save_label = BUILD, "Save fighter"

    def groups(self, state: PanelState) -> list[Group]:
        """There are ranks to set only for the skills that he can buy."""
        skills = self._skills(state)
        own = tuple(OWN_RANKS[skill].name for skill in skills) if self.value(state, "spent") == OWN else ()
        other = ("rival", "rival_weapon") if self.value(state, "show") == "beside" else ()
        return [
            Group(ABOVE, ("show",)),
            Group("The other one", other),
            Group("The character", ("profession", "level", "points", "race", "spent")),
            Group("His ranks", own),
            Group("His gear", GEAR),
            Group("The rules", (*self._menus(state), *filter(is_setting, self.spans(state)))),
            Group("Stats", STATS, folded=True),
            Group("Foes of your own", ("foes", "keep_tactics", "distance", "fights", "seed"), folded=True),
            Group("Ranks from adolescence", tuple(YOUNG_RANKS[skill].name for skill in skills), folded=True),
            Group("More", ("choice", *MORE_GEAR, "leave"), folded=True),
        ]

    def _skills(self, state: PanelState) -> list[str]:
        """While something is wrong, any of the ranks may be what he has to mend."""
        try:
            return skills_of(self.question(state))
        except InputError:
            given = {place.name for place in state.given}
            has_ranks = [skill for skill in OWN_RANKS if {OWN_RANKS[skill].name, YOUNG_RANKS[skill].name} & given]
            return [skill for skill in OWN_RANKS if skill in (WEAPON, CATEGORY, BODY, *has_ranks)]

    def control(self, name: str, now: Callable[[], PanelState]) -> Control:
        if name not in _WEAPON_MENUS or self.spans(now())[name] is not None:
            return super().control(name, now)
        (suits, none), column = _WEAPON_MENUS[name], self.column(now(), name)

        def weapons() -> list[object]:
            names = [str(each) for each in choices_of(column, self._loaded(now()))]  # type: ignore[arg-type]
            settings = with_my_weapons(self._loaded(now()), names).settings.weapons
            usable = [each for each in names if each not in settings or suits(settings[each])]
            return [None, *usable] if none else [*usable]

        return Menu(column.label, weapons, self.value(now(), name), say=lambda each: str(each or none))

    def why_idle(self, name: str, rules: Rules) -> str | None:
        """He is saved with every field, whatever the rule set makes of it."""
        return super().why_idle(name, rules) if is_setting(name) else None

    def name_to_save_as(self, state: PanelState) -> str:
        return f"{str(self.value(state, 'profession')).title()} {self.value(state, 'level')}"

    def saving(self, state: PanelState, name: str) -> Saving:
        question: Question = self.question(state)
        return fighter_saving(built(question).fighter.tune(question.rules, name=name), question.rules)
