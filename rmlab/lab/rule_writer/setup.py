"""The setup of the panel for writing a house rule."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from rmlab.charts.fight.duelists import FIRST, SECOND
from rmlab.charts.question import Labelled, Question, is_number
from rmlab.core import layers
from rmlab.core.house.rule import HouseRule
from rmlab.core.my_weapons import with_my_weapons
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Column
from rmlab.core.settings import Travel
from rmlab.errors import InputError, quote
from rmlab.lab.panel.declared import Span
from rmlab.lab.panel.forms import OPEN
from rmlab.lab.panel.setup import ABOVE, Group, Setup
from rmlab.lab.panel.state import PanelState, Place
from rmlab.lab.rule_writer.guesses import Guesses, travel_for
from rmlab.lab.rule_writer.sources import RuleSources, Source
from rmlab.lab.rule_writer.words import FORMULA_FIELDS
from rmlab.lab.rule_writer.written_rule import (
    WrittenRule,
    figure_label,
    figures_in,
    is_a_divisor,
    with_figure,
    without,
    without_figures,
)
from rmlab.lab.widgets.controls import Control, FormulaBox, Menu, Several, Slider, Typed, as_typed
from rmlab.lab.widgets.saver import Saving
from rmlab.lab.widgets.travel import holding, steps
from rmlab.names import key

# The names of the controls: "formula:hits", "number:per_at", and "figure:hits:0" for the first figure in that formula.
FORMULA, NUMBER, FIGURE = "formula:", "number:", "figure:"
_ALONG = ("at", "ob", "ranks", "distance", "round")
_X = Labelled(
    "x",
    "Against",
    "What goes along the bottom.",
    _ALONG,
    usual="at",
    labels={name: COLUMNS[name].label for name in _ALONG},
)
_FROM_NOTHING = HouseRule.model_validate({"name": "My rule", "formulas": {"hits": FORMULA_FIELDS["hits"].example}})
_NEW_NUMBER: Travel = (0, 20, 1)


class RuleSetup(Setup):
    """Each rule that is opened has a draft of its own, with its own attack and chart."""

    save_label = "Save rule"

    def __init__(self, first: Question, start: str | None) -> None:
        super().__init__(first, {})
        self._sources = RuleSources()
        self._opened_first = None if start is None else self._sources.named(start)

    def written(self, state: PanelState) -> WrittenRule:
        """The rule as it stands in the boxes."""
        formulas = self._formulas(state)
        numbers = {name: self._number(state, name) for name in self._number_names(state)}
        return WrittenRule(str(self.value(state, "name")), str(self.value(state, "about")), formulas, numbers)

    def chosen(self, state: PanelState) -> Rules:
        """The rule set in the menu, with any saved weapon that a formula names."""
        return with_my_weapons(super().chosen(state), self._guesses(state).choices)

    def attack(self, state: PanelState) -> dict[str, Any]:
        """The one attack that is traced. The chart is of the same, with one of its columns running along the bottom."""
        return {name: self.value(state, name) for name in self._columns(state)}

    def changed(self, state: PanelState, name: str, value: object) -> PanelState:
        """A figure is kept in its formula. Only what is no figure stays in its box, until the formula next changes."""
        if name.startswith(FIGURE) and is_number(value) and value >= 0:
            _, field, index = name.split(":")
            figure = as_typed(value)
            name, value = FORMULA + field, with_figure(str(self.value(state, FORMULA + field)), int(index), figure)
        if name.startswith(FORMULA) or name == "changes":
            for box in [each for each in state.about(self.tuning_subject(state)) if each.startswith(FIGURE)]:
                state = state.without(self.place(state, box))
        return super().changed(state, name, value)

    def place(self, state: PanelState, name: str) -> Place:
        return Place("", name) if name in (OPEN, "tables", "a", "b") else Place(self.tuning_subject(state), name)

    def tuning_subject(self, state: PanelState) -> str:
        return f"open {self._source(state)}"

    def usual(self, state: PanelState, name: str) -> object:
        if name == OPEN:
            return self._opened_first
        if name.startswith(FIGURE):
            _, field, index = name.split(":")
            return figures_in(str(self.value(state, FORMULA + field)))[int(index)]
        rule = self._rule(state)
        if name == "name":
            return rule.name if self._file(state) else self._new_name(state)
        if name == "about":
            return rule.about
        if name == "changes":
            return tuple(field for field in rule.formulas if field not in ("when", "chance"))
        if name.startswith(FORMULA):
            field = name.removeprefix(FORMULA)
            return rule.formulas.get(field, "" if field in ("when", "chance") else FORMULA_FIELDS[field].example)
        if name.startswith(NUMBER):
            return rule.numbers[name.removeprefix(NUMBER)].value if name.removeprefix(NUMBER) in rule.numbers else None
        if name == "rules":
            return self._file(state) or self.rule_sets.first
        if name == "measure":
            return self._guesses(state).measure
        if name == "x":
            return self._guesses(state).x
        if name in COLUMNS:
            return self._guesses(state).value(name, str(self.value(state, "x")), self._loaded(state))
        return 0 if name == "roll" else super().usual(state, name)

    def spans(self, state: PanelState) -> Mapping[str, Span]:
        return dict.fromkeys(["measure", *(name for name in self._columns(state) if name != self.value(state, "x"))])

    def question(self, state: PanelState) -> Question:
        rule, loaded = self.written(state), self.chosen(state)
        if source := self._source(state):
            self._sources.rule(source)
        if any(name.startswith(FIGURE) for name in state.about(self.tuning_subject(state))):
            raise InputError("a figure's box takes a number of 0 or more; for a minus sign, change the formula itself")
        if not rule.targets:
            raise InputError("choose what the rule changes")
        if mistakes := rule.mistakes(loaded.listings):
            raise InputError(f"the chart waits for the formula under “{FORMULA_FIELDS[next(iter(mistakes))].label}”")
        before = without(loaded, self._rule(state).name) if self._file(state) else loaded
        if before.settings.house.get(rule.name):
            raise InputError(
                f"this rule set has a “{rule.name}” already; type another name, or pick it under Start from to change it"
            )
        values = {name: self.value(state, name) for name in ("x", *self.spans(state))}
        after = rule.laid_on(before, loaded.settings.house)
        if after.settings.house.names == loaded.settings.house.names:  # It is the same rule set, perhaps tuned.
            after = loaded.with_house(after.settings.house)
        defaults = {name: value for name, value in self.first.view.defaults.items() if name != values["x"]}
        return replace(self.first, values=defaults | values, chosen=after, baseline=before).with_my_weapons()

    def groups(self, state: PanelState) -> list[Group]:
        formulas = self._formulas(state)
        boxes = dict.fromkeys([*(field for field in formulas if field not in ("when", "chance")), "when", "chance"])
        figures = (
            f"{FIGURE}{field}:{index}" for field, text in formulas.items() for index in range(len(figures_in(text)))
        )
        return [
            Group(ABOVE, ("measure", "x")),
            Group("", (OPEN, "name", "changes", *(FORMULA + field for field in boxes))),
            Group("Its numbers", (*(NUMBER + name for name in self._number_names(state)), *figures)),
            Group("The attack", tuple(self._columns(state))),
            Group("The other rules", self._menus(state)),
            Group("Duels", ("a", "b")),
            Group("A note on what it is for", ("about",), folded=True),
        ]

    def control(self, name: str, now: Callable[[], PanelState]) -> Control:
        state = now()
        value = self.value(state, name)
        if name == OPEN:
            return Menu("Start from", lambda: [None, *self._sources.listed], value, say=self._sources.in_words)
        if name in ("name", "about"):
            return Typed(name.capitalize(), value)
        if name == "changes":
            targets = [field for field in FORMULA_FIELDS if field not in ("when", "chance")]
            return Several(
                "What it changes", lambda: targets, value, say=lambda field: FORMULA_FIELDS[str(field)].label
            )
        if name.startswith(FORMULA):
            field = name.removeprefix(FORMULA)
            label, example, _ = FORMULA_FIELDS[field]
            return FormulaBox(
                label if field in ("when", "chance") else f"{label}: the new value", value, example=example
            )
        if name.startswith(NUMBER):
            return Slider(name.removeprefix(NUMBER), self._travel(state, name.removeprefix(NUMBER)), value)
        if name.startswith(FIGURE):
            _, field, index = name.split(":")
            text, place = str(self.value(state, FORMULA + field)), int(index)
            travel = travel_for(
                figures_in(text)[place], is_a_chance=field == "chance", divides=is_a_divisor(text, place)
            )
            return Slider(figure_label(text, place, FORMULA_FIELDS[field].label), travel, value)
        return super().control(name, now)

    def variant(self, state: PanelState, name: str) -> Hashable:
        if name.startswith(FIGURE):
            return self._source(state), without_figures(str(self.value(state, FORMULA + name.split(":")[1])))
        if name in ("ob", "db"):  # Its label says whether anything else adds to it.
            return tuple(self._columns(state))
        return self._source(state) if name.startswith(NUMBER) else None

    def column(self, state: PanelState, name: str) -> Column:
        return {"x": _X, "a": FIRST, "b": SECOND}.get(name) or super().column(state, name)

    def why_idle(self, name: str, rules: Rules) -> str | None:
        return super().why_idle(name, rules) if name in COLUMNS else None

    def as_saved(self, state: PanelState) -> PanelState:
        """The attack and the chart are no part of the rule, and stay as they are."""
        for name in state.about(self.tuning_subject(state)):
            if name in ("name", "about", "changes") or name.startswith((FORMULA, NUMBER, FIGURE)):
                state = state.without(self.place(state, name))
        return state

    def draft_in_words(self, state: PanelState, question: Question) -> str:
        return "This rule is a draft, which is kept here until you save it." if self.as_saved(state) != state else ""

    def name_to_save_as(self, state: PanelState) -> str:
        is_saved = self.rule_sets.is_saved(self.rule_set(state))
        return self.rule_set(state) if is_saved else str(self.value(state, "name"))

    def after_saving(self, state: PanelState, name: str) -> PanelState:
        """The panel goes on with the saved rule, and with the same attack and chart."""
        wanted = key(name), key(str(self.value(state, "name")))
        saved = next((source for source in self._sources.listed if tuple(map(key, source)) == wanted), None)
        if saved is None:
            return state
        shown = {each: self.value(state, each) for each in ("x", "measure", "roll", *self._columns(state))}
        # What it started from goes back to how it is saved, and to the rule set that it is in.
        state = self.changed(state.forgetting(self.tuning_subject(state)), OPEN, saved)
        state = state.forgetting(self.tuning_subject(state))
        for each, value in shown.items():
            state = self.changed(state, each, value)
        return state

    def saving(self, state: PanelState, name: str) -> Saving:
        saving = super().saving(state, name)
        return replace(saving, where=f"{saving.where} The workbench can tune it further.")

    def look_again(self) -> None:
        super().look_again()
        self._sources = RuleSources()

    def from_code(self) -> dict[str, str]:
        return {OPEN: repr(self._opened_first), "rules": self.rule_sets.first}

    def _inputs(self, state: PanelState) -> set[object]:
        return set(self._columns(state))

    def _source(self, state: PanelState) -> Source | None:
        match state.given.get(Place("", OPEN), self._opened_first):
            case (str(file), str(rule)):
                return file, rule
        return None

    def _file(self, state: PanelState) -> str | None:
        """The saved rule set that the opened rule is in."""
        source = self._source(state)
        return source[0] if source and source[0] not in layers.cookbook_names() else None

    def _rule(self, state: PanelState) -> HouseRule:
        if source := self._source(state):
            with suppress(InputError):  # The chart says what is wrong.
                return self._sources.rule(source)
        return _FROM_NOTHING

    def _new_name(self, state: PanelState) -> str:
        """A name that neither the cookbook nor the chosen rule set has."""
        name = f"My {self._rule(state).title.lower()}" if self._source(state) else _FROM_NOTHING.name
        numbered = (name if number == 1 else f"{name} {number}" for number in count(1))
        return next(each for each in numbered if self._loaded(state).settings.house.get(each) is None)

    def _formulas(self, state: PanelState) -> dict[str, str]:
        changes = self.value(state, "changes")
        assert isinstance(changes, tuple)
        texts = {
            field: str(self.value(state, FORMULA + field))
            for field in (*changes, "when", "chance")
            if field in FORMULA_FIELDS
        }
        return {field: text for field, text in texts.items() if field in changes or text.strip()}

    def _guesses(self, state: PanelState) -> Guesses:
        return Guesses(self._formulas(state))

    def _number_names(self, state: PanelState) -> list[str]:
        numbers = self._rule(state).numbers
        return [
            word
            for word in self._guesses(state).words
            if word in numbers or self.place(state, NUMBER + word) in state.given
        ]

    def _travel(self, state: PanelState, name: str) -> Travel:
        number = self._rule(state).numbers.get(name)
        return (number and number.as_setting((name,), name, "").travel) or _NEW_NUMBER

    def _number(self, state: PanelState, name: str) -> dict[str, float]:
        """A number with a slider that can stop at it."""
        value, saved = self.value(state, NUMBER + name), self._rule(state).numbers.get(name)
        if not is_number(value):
            raise InputError(f"“{name}” is {quote(value or '')}; type a number")
        if saved and saved.value == value:
            return {"value": value, **saved.slider}
        low, high, step = travel = holding(self._travel(state, name), value)
        keeps_a_step = value in steps(travel) and (saved is None or saved.step is not None)
        return {"value": value, "from": low, "to": high} | ({"step": step} if keeps_a_step else {})

    def _columns(self, state: PanelState) -> list[str]:
        return self._guesses(state).columns(str(self.value(state, "x")))
