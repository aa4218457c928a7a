"""The setup of the panel that makes a fighter, by hand or from a creature's line."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import ClassVar

from rmlab.charts.fight.fights import made
from rmlab.charts.kinds import VIEWS
from rmlab.charts.question import Question
from rmlab.charts.wording import in_game_words
from rmlab.core.rule_set import Rules
from rmlab.core.rules.columns import Column, WeaponName
from rmlab.errors import InputError, listing
from rmlab.fighters.attack_line import attack_line
from rmlab.fighters.creature_line import EXAMPLE, pasted_fields
from rmlab.fighters.fields import FIELDS, FORM_SECTIONS, NOTES, in_a_form
from rmlab.fighters.fighter import Fighter
from rmlab.fighters.idle_fields import idle_fields, uses_a_weapon
from rmlab.files.fighters.saved import FIGHTERS, built_in_fighters, my_fighters
from rmlab.lab.panel.declared import choices_of
from rmlab.lab.panel.forms import OPEN, Form
from rmlab.lab.panel.savings import fighter_saving
from rmlab.lab.panel.setup import Group
from rmlab.lab.panel.state import PanelState, Place
from rmlab.lab.widgets.controls import Control, Menu, Typed
from rmlab.lab.widgets.saver import Saving

PASTE = "paste"
_read_once = lru_cache(maxsize=16)(pasted_fields)


class FighterForm(Form):
    """A pasted line is opened as a saved fighter is: it has a draft of its own, and takes nothing from the code."""

    chart, thing, save_label = VIEWS["fighter"], "fighter", "Save fighter"
    sections: ClassVar = FORM_SECTIONS

    def saved_names(self) -> list[str]:
        return [*my_fighters(), *built_in_fighters()]

    def fields_of(self, name: str, rules: Rules) -> Mapping[str, object]:
        return vars(Fighter.load(name, rules))

    def left_out(self, name: str) -> object:
        return getattr(Fighter, name)

    def pasted(self, state: PanelState) -> str:
        return str(state.given.get(Place("", PASTE), ""))

    def _pasted_fields(self, state: PanelState) -> Mapping[str, object]:
        with suppress(InputError):  # The chart says what is wrong.
            return _read_once(self.pasted(state)) if self.pasted(state) else {}
        return {}

    def place(self, state: PanelState, name: str) -> Place:
        if name in self._fields and self.pasted(state):
            return Place(f"pasted {self.pasted(state)}", name)
        return super().place(state, name)

    def changed(self, state: PanelState, name: str, value: object) -> PanelState:
        """The form shows either the one that is open or the one that was pasted."""
        if name == OPEN:
            state = state.without(Place("", PASTE))
        elif name == PASTE and value:
            state = state.without(Place("", OPEN))
        return super().changed(state, name, value)

    def usual(self, state: PanelState, name: str) -> object:
        if name == PASTE:
            return ""
        if name in self._fields and self.pasted(state):
            return self._pasted_fields(state).get(name, self.left_out(name))
        if name == "attacks" and not self.opened(state):
            return self.first.values.get(name) or ""
        if name == "weapon":
            attacks = str(self.value(state, "attacks") or "")
            needs_none = attacks and not self.opened(state) and not uses_a_weapon(attacks)
            return "" if needs_none else super().usual(state, name) or ""
        return super().usual(state, name)

    def question(self, state: PanelState) -> Question:
        if self.pasted(state):
            _read_once(self.pasted(state))
        return super().question(state)

    def groups(self, state: PanelState) -> list[Group]:
        """Whatever a pasted line has filled in is in view. The rest is folded away, under the same headings."""
        in_view = {*self._spans, "attacks", *self._pasted_fields(state)}
        if self.pasted(state):
            in_view.add("weapon")
        groups = []
        for group in super().groups(state):
            if group.heading in self.sections:
                groups.append(replace(group, names=tuple(n for n in self.sections[group.heading] if n in in_view)))
            elif group.names == (OPEN,):
                groups.append(replace(group, names=(OPEN, PASTE)))
            elif not group.folded:
                groups.append(group)
        for heading, names in self.sections.items():
            groups.append(Group(f"More: {heading.lower()}", tuple(n for n in names if n not in in_view), folded=True))
        return groups

    def control(self, name: str, now: Callable[[], PanelState]) -> Control:
        value = self.value(now(), name) if name in (PASTE, "attacks", "weapon") else None
        if name == PASTE:
            tooltip = "A creature's line from a bestiary or a spreadsheet. Press Enter to fill in the form from it."
            return Typed("Or paste a line", value, tooltip=tooltip, example=EXAMPLE)
        column = FIELDS.get(name)
        if column and name == "attacks" and self._spans.get(name) is None:
            return Typed("Or attacks", value, tooltip=column.description, example="such as 65LBi100")
        if isinstance(column, WeaponName) and name == "weapon" and self._spans.get(name) is None:
            return Menu(
                column.label,
                lambda: [*choices_of(column, self._loaded(now())), ""],
                value,
                say=lambda weapon: str(weapon or "none"),
                tooltip=in_game_words(column.description),
            )
        return super().control(name, now)

    def idle(self, state: PanelState, rules: Rules) -> set[str]:
        """A field that has been filled in stays live, so that it can be cleared."""
        fields = {name: self.value(state, name) for name in self._fields}
        return {name for name in idle_fields(fields, rules) if fields[name] == self.left_out(name)}

    def draft_in_words(self, state: PanelState, question: Question) -> str:
        fighter = [question.values.get(name) or "" for name in ("attacks", "weapon")]
        said = ["This fighter is not saved yet." if self.pasted(state) else super().draft_in_words(state, question)]
        with suppress(InputError):  # The chart says what is wrong.
            line = attack_line(*map(str, fighter))
            if line.assumed:
                said.append(f"With no weapon chosen, we assume {listing(line.assumed, 'and')}.")
            if line.not_played:
                said.append(f"A fight does not play {listing(line.not_played)}.")
            if line.never_chosen and line.routines:
                said.append(f"With no percentage or mark to bring it up, it never uses {listing(line.never_chosen)}.")
        return " ".join(filter(None, said))

    def name_to_save_as(self, state: PanelState) -> str:
        if name := str(self._pasted_fields(state).get("name", "")):
            return f"my {name}" if FIGHTERS.is_reserved(name) else name
        opened = self.opened(state) or self.thing
        return opened if opened in FIGHTERS.saved() else f"my {opened}"

    def saving(self, state: PanelState, name: str) -> Saving:
        question = self.question(state)
        question.view.answer(question)  # A fighter whom the rules forbid is not saved.
        fighter = made(question, name)
        if self.opened(state):
            words = {field: self._saved(state)[field] for field in NOTES}
            fighter = fighter.tune(question.rules, **words)
        return fighter_saving(fighter, question.rules)

    def column(self, state: PanelState, name: str) -> Column:
        return in_a_form(super().column(state, name))
