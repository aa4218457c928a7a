"""The setup of a panel that makes something to save and open again, and that of the one for a weapon."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import ClassVar

from rmlab.charts.kinds import VIEWS
from rmlab.charts.picture import Picture
from rmlab.charts.question import Question, View, is_setting
from rmlab.charts.workbench.designing import designed
from rmlab.core.rule_set import Rules
from rmlab.errors import InputError, quote
from rmlab.files import home
from rmlab.files.recipes import recipe_file
from rmlab.files.rules.reading import RULE_SETS
from rmlab.lab.panel.declared import Span
from rmlab.lab.panel.setup import ABOVE, Group, Setup
from rmlab.lab.panel.state import PanelState, Place
from rmlab.lab.widgets.controls import Control, Menu
from rmlab.lab.widgets.saver import Saving
from rmlab.names import key, match
from rmlab.workbench.design import KNOBS, on_its_own, recipe_of, saved_designs

OPEN = "open"


class Form(Setup):
    """Each thing that is opened has a draft of its own, and so has the new one.

    `sections` has the thing's fields, under their headings. Those that the code gave no control are folded away.
    """

    chart: ClassVar[View]
    thing: ClassVar[str]
    sections: ClassVar[Mapping[str, tuple[str, ...]]]

    def __init__(self, first: Question, spans: Mapping[str, Span], title: str | None = None) -> None:
        super().__init__(first, spans, title)
        self._fields = [name for names in self.sections.values() for name in names]
        self._fields_of = lru_cache(maxsize=32)(self.fields_of)

    def saved_names(self) -> list[str]:
        raise NotImplementedError

    def fields_of(self, name: str, rules: Rules) -> Mapping[str, object]:
        """The fields that make a saved thing under these rules."""
        raise NotImplementedError

    def left_out(self, name: str) -> object:
        """The value of a field that the code did not mention."""
        return None

    def opened(self, state: PanelState) -> str | None:
        name = state.given.get(Place("", OPEN))
        return None if name is None else str(name)

    def place(self, state: PanelState, name: str) -> Place:
        return Place(f"open {self.opened(state) or ''}", name) if name in self._fields else super().place(state, name)

    def usual(self, state: PanelState, name: str) -> object:
        if name == OPEN:
            return None
        if name in self._fields and self.opened(state):
            with suppress(InputError):  # The chart says what is wrong.
                return self._saved(state)[name]
        if name in self._fields and name not in {*self._spans, *self.first.values}:
            return self.left_out(name)
        return super().usual(state, name)

    def spans(self, state: PanelState) -> Mapping[str, Span]:
        return self._spans | {name: None for name in self._fields if name not in self._spans}

    def question(self, state: PanelState) -> Question:
        if self.opened(state):
            self._saved(state)
        question = super().question(state)
        unmentioned = [name for name in self._fields if name not in {*self._spans, *self.first.values}]
        unused = [name for name in unmentioned if question.values[name] == self.left_out(name)]
        return replace(question, values={name: value for name, value in question.values.items() if name not in unused})

    def groups(self, state: PanelState) -> list[Group]:
        others = [name for name in self._spans if name not in (*self._fields, "measure")]
        return [
            Group(ABOVE, ("measure",) if "measure" in self._spans else ()),
            Group("", (OPEN,)),
            *(
                Group(heading, tuple(name for name in names if name in self._spans))
                for heading, names in self.sections.items()
            ),
            Group("Compare", tuple(name for name in others if not is_setting(name))),
            Group("The rules", (*self._menus(state), *filter(is_setting, others))),
            Group("More", tuple(name for name in self._fields if name not in self._spans), folded=True),
        ]

    def control(self, name: str, now: Callable[[], PanelState]) -> Control:
        if name != OPEN:
            return super().control(name, now)
        return Menu(
            "Open",
            lambda: [None, *self.saved_names()],
            self.opened(now()),
            say=lambda each: str(each or f"A new {self.thing}"),
        )

    def why_idle(self, name: str, rules: Rules) -> str | None:
        """A form records every field, whatever the rule set makes of it."""
        return None if name in self._fields else super().why_idle(name, rules)

    def as_saved(self, state: PanelState) -> PanelState:
        return state.forgetting(self.place(state, self._fields[0]).subject)

    def draft_in_words(self, state: PanelState, question: Question) -> str:
        return f"This {self.thing} has changes that are not saved." if self.as_saved(state) != state else ""

    def after_saving(self, state: PanelState, name: str) -> PanelState:
        """The form goes on with what was saved."""
        return self.as_saved(self.changed(self.as_saved(state), OPEN, match(name, self.saved_names()) or name))

    def look_again(self) -> None:
        super().look_again()
        self._fields_of.cache_clear()

    def _saved(self, state: PanelState) -> Mapping[str, object]:
        """The fields of the thing that is open, as it is saved."""
        return self._fields_of(str(self.opened(state)), self._loaded(state))


class WeaponForm(Form):
    chart, thing, save_label = VIEWS["design"], "weapon", "Save weapon"
    sections: ClassVar = {
        "Its table": ("start", "fumble", *(knob.name for knob in KNOBS if not knob.name.startswith("against"))),
        "Its hits against": tuple(knob.name for knob in KNOBS if knob.name.startswith("against")),
    }
    exports: ClassVar = {"CSV": ".csv", "Workbook": ".xlsx", "Foundry": ".json"}

    def saved_names(self) -> list[str]:
        return saved_designs()

    def fields_of(self, name: str, rules: Rules) -> Mapping[str, object]:
        return recipe_of(name, rules)

    def place(self, state: PanelState, name: str) -> Place:
        """A weapon that starts from itself has another draft, or the knobs of its recipe would count twice."""
        place = super().place(state, name)
        if name in self._fields and self._starts_from_itself(state):
            return Place(f"{place.subject} from itself", name)
        return place

    def changed(self, state: PanelState, name: str, value: object) -> PanelState:
        """A weapon is opened on the tables that it was designed on, if the menu has them."""
        state = super().changed(state, name, value)
        if name != OPEN or not self._starts_from_itself(state):
            return state
        others = (self.changed(state, "tables", each) for each in self.rule_sets.table_names(self.rule_set(state)))
        return next((other for other in others if not self._starts_from_itself(other)), state)

    def _starts_from_itself(self, state: PanelState) -> bool:
        with suppress(InputError):  # The chart says what is wrong.
            return (opened := self.opened(state)) is not None and key(str(self._saved(state)["start"])) == key(opened)
        return False

    def name_to_save_as(self, state: PanelState) -> str:
        return self.opened(state) or "my weapon"

    def saving(self, state: PanelState, name: str) -> Saving:
        weapon = designed(self.question(state).without_my_weapons().but({"rivals": ()}).with_my_weapons(), name)
        _, file = RULE_SETS.file_for(name, home.home())
        if file in RULE_SETS.saved().values():
            raise InputError(f"a rule set is saved as {quote(name)}; give the weapon another name")
        weapon, table = on_its_own(weapon), f"{home.TABLES}/{weapon.name}.csv"
        if (file.parent / table).exists() and weapon.name not in saved_designs():
            raise InputError(f"{table} holds another table; give the weapon another name")
        return Saving(
            file.parent,
            [f"{weapon.name}.toml", table, recipe_file(Path(table)).as_posix()],
            lambda folder, overwrite: weapon.save(folder, overwrite=overwrite),
            where=f". Every menu of weapons in the lab now has “{weapon.name}”, under any rule set.",
            replaces=f"“{weapon.name}” is saved already. Replace would give it this table in place of the one that it has."
            if weapon.name in saved_designs()
            else "",
        )

    def exporting(self, question: Question, picture: Picture, name: str, suffix: str) -> Saving:
        """The buttons under a weapon's chart write its whole table."""
        weapon, file = designed(question, name), name + suffix
        return Saving(Path.cwd(), [file], lambda folder, overwrite: weapon.export(folder / file, overwrite=overwrite))
