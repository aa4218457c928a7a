"""The panel in which a user builds a character, and its setup."""

from collections.abc import Callable
from dataclasses import replace

from rmlab.character.skills import BODY, CATEGORY, KINDS_WITH_A_COST, WEAPON
from rmlab.charts.character.inputs import GEAR, MORE_GEAR, OWN, OWN_RANKS, STATS, YOUNG_RANKS, built, skills_of
from rmlab.core.my_weapons import with_my_weapons
from rmlab.core.rules.columns import Choice
from rmlab.core.tables.weapon_settings import Weapon
from rmlab.errors import InputError
from rmlab.lab.panel.declared import choices_of
from rmlab.lab.panel.panel import Panel
from rmlab.lab.panel.plain import NEVER_IDLE, PLAIN, column_of, column_widget, rules_group
from rmlab.lab.panel.savings import fighter_saving
from rmlab.lab.panel.setup import ABOVE, ControlSpec, Group, Latest, PanelCall, Snapshot
from rmlab.lab.panel.traits import ANY_TRAIT, TRAIT, trait_controls
from rmlab.lab.widgets.controls import Control, Menu
from rmlab.lab.widgets.saver import Saving


class CharacterPanel(Panel):
    """A panel that saves the character whom it shows, as `panel` makes it for "build"."""

    def __init__(self, call: PanelCall, leader: Panel | None) -> None:
        super().__init__(call, leader)
        self.use.description, self.use.button_style = "Change these ranks", ""
        self.use.tooltip = "Set the ranks yourself, starting from these"

    def _saving(self, name: str) -> Saving:
        """Run a chart that is waiting for Run first, so that he who is saved is the one on the screen."""
        self._look_again()
        self._current_picture()
        return super()._saving(name)


def _weapon_menu(suits: Callable[[Weapon], bool], none: str | None = None) -> ControlSpec:
    """Declare a menu of the weapons that suit. If it may be left empty, `none` is what it calls that."""

    def widget(latest: Latest, name: str) -> Control:
        column = column_of(latest(), name)
        if latest().spans.get(name) is not None:
            return column_widget(latest, name, column)

        def weapons() -> list[object]:
            assert isinstance(column, Choice)
            names = [str(each) for each in choices_of(column, latest().loaded)]
            settings = with_my_weapons(latest().loaded, names).settings.weapons
            usable = [each for each in names if each not in settings or suits(settings[each])]
            return [None, *usable] if none else [*usable]

        return Menu(column.label, weapons, latest()[name], say=lambda each: str(each or none))

    return replace(NEVER_IDLE, widget=widget)


def _can_be_learned(weapon: Weapon) -> bool:
    return weapon.kind in KINDS_WITH_A_COST


def _groups(now: Snapshot) -> list[Group]:
    """Lay out the controls, with ranks to set only for the skills that he can buy."""
    skills = _skills(now)
    own = tuple(OWN_RANKS[skill].name for skill in skills) if now["spent"] == OWN else ()
    return [
        Group(ABOVE, ("show",)),
        rules_group(now),
        Group("The other one", ("rival", "rival_weapon") if now["show"] == "beside" else ()),
        Group("The character", ("profession", "level", "points", "race", "spent")),
        Group("His ranks", own),
        Group("His gear", GEAR),
        Group("His traits", trait_controls(now)),
        Group("Stats", STATS, folded=True),
        Group("Foes of your own", ("foes", "keep_tactics", "distance", "fights", "seed"), folded=True),
        Group("Ranks from adolescence", tuple(YOUNG_RANKS[skill].name for skill in skills), folded=True),
        Group("More", ("choice", *MORE_GEAR, "leave"), folded=True),
    ]


def _skills(now: Snapshot) -> list[str]:
    """List the skills that he can buy. While something is wrong, list each that has ranks, which may be the fault."""
    try:
        return skills_of(now.question)
    except InputError:
        given = {place.name for place in now.state}
        has_ranks = [skill for skill in OWN_RANKS if {OWN_RANKS[skill].name, YOUNG_RANKS[skill].name} & given]
        return [skill for skill in OWN_RANKS if skill in (WEAPON, CATEGORY, BODY, *has_ranks)]


def _saving(now: Snapshot, name: str) -> Saving:
    rules = now.question.rules
    return fighter_saving(built(now.question).fighter.tune(rules, name=name), rules)


CHARACTER = replace(
    PLAIN,
    controls={
        **PLAIN.controls,
        "weapon": _weapon_menu(_can_be_learned),
        "rival_weapon": _weapon_menu(_can_be_learned, "the same"),
        "off_hand": _weapon_menu(lambda weapon: (weapon.kind, weapon.grip) == ("melee", "one hand"), "none"),
        "sidearm": _weapon_menu(lambda weapon: weapon.kind == "melee", "none"),
        ANY_TRAIT: TRAIT,
        "*": NEVER_IDLE,
    },
    groups=_groups,
    spans=lambda now: dict.fromkeys(trait_controls(now)) | now.call.spans,
    save_label="Save fighter",
    save_name=lambda now: f"{str(now['profession']).title()} {now['level']}",
    saving=_saving,
)
