"""Write one aim in controls, and read it from them."""

import re
from collections.abc import Callable
from contextlib import suppress

import ipywidgets as w
from pydantic import ValidationError

from rmlab.charts.question import is_number
from rmlab.core.house.formula_text import as_typed
from rmlab.core.layers.aims import Aim
from rmlab.core.rule_set import Rules
from rmlab.errors import InputError, quote
from rmlab.fighters.fighter import built_in_roster
from rmlab.files.fighters.saved import built_in_fighters, my_fighters
from rmlab.files.tables.saved import my_weapons
from rmlab.lab.widgets.controls import Control, Menu, Several, Typed, read_number, read_numbers
from rmlab.lab.widgets.fighter_labels import fighter_labels
from rmlab.lab.widgets.layout import Message, group, row, set_visible
from rmlab.workbench.aim_words import attacks_in_words, bounds_in_words, columns_in_words, fighter_in_words, is_a_run
from rmlab.workbench.aims import columns_of, measure_of
from rmlab.workbench.measures import ATTACK_MEASURES, DUEL_MEASURES, is_chance, unit

ATTACKS, DUEL, LEVEL = "Attacks", "A duel of two fighters", "All the duels of a level"
_OVER = {"each": "Each of these attacks", "mean": "Their average"}
_LABELS = ATTACK_MEASURES | DUEL_MEASURES
# A run may also be typed with a dash, as "17-20" is, or from its higher end.
_RUN = re.compile(r"(?<![\w.])(-?\d{1,3})(?:\s*to\s*|\s*[-–]\s+|[-–])(-?\d{1,3})(?![\w.])", re.IGNORECASE)
Columns = dict[str, tuple[object, ...]]


class AimFields(w.VBox):  # type: ignore[misc]
    """The controls of one aim. `show` fills them, `aim` reads them, and `touched` is called when the user changes one."""

    def __init__(self, rules: Callable[[], Rules], touched: Callable[[], None]) -> None:
        self._rules, self._touched = rules, touched
        # What an aim from a file has, and no control shows.
        self._other_columns: Columns = {}
        self._other_rivals: Columns = {}
        self._sampling: dict[str, int] = {}

        self.about = Menu("About", [ATTACKS, DUEL, LEVEL], ATTACKS)
        self.measure = Menu("Measure", self._measures, "mean_hits", say=lambda name: _LABELS.get(str(name), str(name)))
        self.weapons = Several("Weapons", self._weapons, ())
        self.armor = _typed("Armor types", "such as 1, 5, 17 to 20")
        self.obs, self.dbs = _typed("OBs", "such as 60, 90, 120"), _typed("DBs", "such as 0, 20")
        self.over = Menu("Judged by", list(_OVER), "each", say=lambda over: _OVER[str(over)])
        whose = "Wins and losses are this one's."
        self.fighter = Menu("Fighter", _fighters, "guard", say=_fighter, tooltip=whose, labels=fighter_labels)
        self.foe = Menu("Foe", _fighters, "orc", say=_fighter, labels=fighter_labels)
        self.level = Menu("Level", self._levels, 5, tooltip="Every pairing of the built-in fighters of this level.")
        self.at_least, self.at_most = _typed("At least", "any"), _typed("At most", "any")
        self.rival_armor = _typed("Other armor types", "such as 5 to 8")
        self.rival_weapons = Several("Other weapons", self._weapons, ())
        self.name, self.kept = Typed("Name", ""), Message()

        rivals = group("No more than for", [self.rival_armor.widget, self.rival_weapons.widget])
        attacks = w.VBox([self.weapons.widget, _pair(self.armor, self.over), _pair(self.obs, self.dbs), self.kept])
        duel = _pair(self.fighter, self.foe)
        self._parts = {ATTACKS: [attacks, rivals], DUEL: [duel], LEVEL: [self.level.widget]}
        bounds = group("It must be", [_pair(self.at_least, self.at_most)])
        super().__init__(
            [_pair(self.about, self.measure), attacks, duel, self.level.widget, bounds, rivals, self.name.widget]
        )
        for control in list(vars(self).values()):
            if isinstance(control, Control):
                control.watch(self._changed)

    def show(self, aim: Aim | None) -> None:
        """Fill the controls from an aim, or for a new one."""
        given: Columns = {"weapon": ("broadsword",), "at": (13,), "ob": (90,), "db": (20,)}
        if aim and aim.scenarios is not None:
            given = columns_of(aim.scenarios)
        rivals = columns_of(aim.no_more_than if aim else None)
        self.weapons.show(given.pop("weapon", ()))
        self.rival_weapons.show(rivals.pop("weapon", ()))
        for control, name in ((self.armor, "at"), (self.obs, "ob"), (self.dbs, "db")):
            control.show(_list_as_typed(given.pop(name, ())))
        self.rival_armor.show(_list_as_typed(rivals.pop("at", ())))
        self._other_columns, self._other_rivals = given, rivals
        self._sampling = {"fights": aim.fights, "seed": aim.seed} if aim else {}

        measure = aim.measure if aim else "mean_hits"
        with suppress(InputError):  # An unknown measure is shown as it was typed, to be put right here.
            measure = measure_of(aim) if aim else measure
        self.about.show(ATTACKS if not (aim and aim.sampled) else DUEL if aim.duel else LEVEL)
        self.measure.show(measure)
        self.over.show(aim.over if aim else "each")
        self.at_least.show(_bound_as_typed(measure, aim.least if aim else None))
        self.at_most.show(_bound_as_typed(measure, aim.most if aim else None))
        if aim and aim.duel:
            self.fighter.show(aim.duel[0])
            self.foe.show(aim.duel[1])
        if aim and aim.level is not None:
            self.level.show(aim.level)
        for menu in (self.measure, self.weapons, self.rival_weapons, self.fighter, self.foe, self.level):
            menu.relist()
        self._lay_out()
        # A name that was suggested goes on following the controls.
        self.name.show(aim.name if aim and aim.name != self.name.widget.placeholder else "")

    def aim(self) -> Aim:
        """Make the aim that the controls describe. Whether the rules can judge it is not checked here."""
        least, most = self._bound(self.at_least), self._bound(self.at_most)
        subject: dict[str, object]
        if self.about.value == ATTACKS:
            subject = {"scenarios": _as_written(self._attacks()), "over": self.over.value}
            subject["no_more_than"] = _as_written(self._rivals()) or None
        elif self.about.value == DUEL:
            subject = {"duel": (self.fighter.value, self.foe.value), **self._sampling}
        else:
            subject = {"level": self.level.value, **self._sampling}
        if least is None and most is None and not subject.get("no_more_than"):
            others = ", or other armor types or weapons to compare with" if self.about.value == ATTACKS else ""
            raise InputError(f'Say what it must be: fill in "At least" or "At most"{others}.')
        if least is not None and most is not None and least > most:
            raise InputError('"At least" is above "At most"; lower the one or raise the other.')
        name = self.name.value or self._suggested_name()
        try:
            return Aim.model_validate(
                {"name": name, "measure": self.measure.value, "at_least": least, "at_most": most, **subject}
            )
        except ValidationError:
            raise InputError("A number here is too large; use a smaller one.") from None

    def _changed(self, _: object) -> None:
        """Follow a change. A measure that does not suit what the aim is now about gives way to one that does."""
        if (measure := self.measure.value) in _LABELS and measure not in self._measures():
            self.measure.show("mean_hits" if self.about.value == ATTACKS else "mean_rounds")
            self.measure.relist()
        self._lay_out()
        self._touched()

    def _lay_out(self) -> None:
        """Show the controls that this kind of aim has, the unit of its bounds, and the name that is suggested."""
        for about, parts in self._parts.items():
            for part in parts:
                set_visible(part, about == self.about.value)
        measure = str(self.measure.value)
        for bound in (self.at_least, self.at_most):
            bound.widget.description = f"{bound.label} ({unit(measure)})" if measure in _LABELS else bound.label
        kept = [columns_in_words(self._other_columns)]
        if self._other_rivals:
            kept.append(f"no more than with {columns_in_words(self._other_rivals)}")
        self.kept.tell(
            f"It also keeps, from its file: {'; '.join(filter(None, kept))}." if any(kept) else "", quiet=True
        )
        try:
            self.name.widget.placeholder = self._suggested_name()
        except InputError:
            self.name.widget.placeholder = ""

    def _suggested_name(self) -> str:
        """Put the aim into words, to be its name unless the user types one."""
        measure = str(self.measure.value)
        if measure not in _LABELS:
            raise InputError(f"The measure {quote(measure)} is unknown; choose one from the menu.")
        wanted = [bounds_in_words(measure, self._bound(self.at_least), self._bound(self.at_most))]
        if self.about.value == ATTACKS:
            subject = attacks_in_words(self._attacks()) + (", on average" if self.over.value == "mean" else "")
            if rivals := self._rivals():
                wanted.append(f"no more than {attacks_in_words(rivals)}")
        elif self.about.value == DUEL:
            subject = f"when {_fighter(self.fighter.value)} meets {_fighter(self.foe.value)}"
        else:
            subject = f"at level {self.level.value}"
        return ": ".join(filter(None, [f"{_LABELS[measure]} {subject}", ", and ".join(filter(None, wanted))]))

    def _attacks(self) -> Columns:
        typed = {"at": _numbers(self.armor), "ob": _numbers(self.obs), "db": _numbers(self.dbs)}
        return _given({"weapon": _picked(self.weapons), **typed}) | self._other_columns

    def _rivals(self) -> Columns:
        return _given({"weapon": _picked(self.rival_weapons), "at": _numbers(self.rival_armor)}) | self._other_rivals

    def _bound(self, control: Typed) -> float | None:
        """Parse a bound. A chance is typed as a percentage."""
        chance, typed = is_chance(str(self.measure.value)), str(control.value or "")
        bound = read_number(typed, percent=chance)
        if bound is None or (is_number(bound) and (not chance or 0 <= bound <= 1)):
            return bound
        wanted = "a percentage from 0 to 100" if chance else "a number"
        raise InputError(f"{quote(control.label)} is {quote(typed)}; it must be {wanted}.")

    def _measures(self) -> list[str]:
        return list(ATTACK_MEASURES if self.about.value == ATTACKS else DUEL_MEASURES)

    def _weapons(self) -> list[str]:
        return sorted({*self._rules().weapons, *my_weapons()}, key=str.casefold)

    def _levels(self) -> list[int]:
        return sorted({fighter.level for fighter in built_in_roster(self._rules())})


def _typed(label: str, example: str) -> Typed:
    return Typed(label, "", example=example)


def _pair(*controls: Control) -> w.Box:
    """Put controls side by side where there is room."""
    for control in controls:
        control.widget.layout.flex = "1 1 260px"
    pair = row(control.widget for control in controls)
    pair.layout.grid_gap = "0 14px"
    return pair


def _fighters() -> list[str]:
    return [*my_fighters(), *built_in_fighters()]


def _fighter(fighter: object) -> str:
    return fighter_in_words(str(fighter))


def _picked(control: Several) -> tuple[object, ...]:
    return control.value if isinstance(control.value, tuple) else ()


def _given(columns: Columns) -> Columns:
    return {name: values for name, values in columns.items() if values}


def _as_written(columns: Columns) -> dict[str, object]:
    """Let one value stand alone, as a person would type it in a rule file."""
    return {name: values[0] if len(values) == 1 else values for name, values in columns.items()}


def _numbers(control: Typed) -> tuple[object, ...]:
    """Parse the numbers that were typed, and spell out each run such as "17 to 20"."""
    text = str(control.value or "").replace("−", "-")
    numbers = read_numbers(_RUN.sub(lambda run: "{} to {}".format(*sorted(map(int, run.groups()))), text))
    if not all(map(is_number, numbers)):
        raise InputError(
            f"{quote(control.label)} is {quote(control.value)}; it must be numbers, {control.widget.placeholder}."
        )
    return tuple(dict.fromkeys(numbers))


def _list_as_typed(values: tuple[object, ...]) -> str:
    if is_a_run(values):
        return f"{values[0]} to {values[-1]}"
    return ", ".join(value if isinstance(value, str) else quote(value) for value in values)


def _bound_as_typed(measure: str, bound: float | None) -> str:
    if bound is None:
        return ""
    return as_typed(100 * bound if is_chance(measure) else bound)
