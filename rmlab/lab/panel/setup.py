"""The setup of a plain panel, which the other kinds build on."""

import os
import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Literal

from rmlab.charts.picture import Picture
from rmlab.charts.question import Counted, OpenInput, Question, View, is_setting
from rmlab.charts.wording import briefly, changes_in_words, in_game_words
from rmlab.core.aims import Aim, merged_aims
from rmlab.core.changes import find
from rmlab.core.idle import why_idle
from rmlab.core.labels import setting_label
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Choice, Column, Number
from rmlab.errors import InputError
from rmlab.files import home
from rmlab.lab.panel.declared import Span, column_control, setting_control
from rmlab.lab.panel.rule_sets import AS_GIVEN, OURS, RuleSets, tables_in_words
from rmlab.lab.panel.savings import chart_saving, rules_saving
from rmlab.lab.panel.state import PanelState, Place, frozen
from rmlab.lab.widgets.controls import Control, Menu
from rmlab.lab.widgets.saver import Saving
from rmlab.names import match

AIMS = "aims"
# The menus that a panel has without being asked.
MENUS = ("rules", "tables")
# The heading of a group that goes above the chart, and not beside it.
ABOVE = "above"
# The heading of the controls that stand beside the heading of a replay, and the name of its button.
BY_THE_STORY, REPLAY_BUTTON = "by the story", "replay"
# With one of these, `ob` or `db` is only a part of the total.
_OTHER_PARTS = {
    "ob": ("ranks", "category_ranks", "attacker_st", "attacker_ag", "attacker_sd"),
    "db": ("qu", "shield", "cover", "dodge_ranks", "parry_ranks", "shield_ranks", "parry_points", "parry"),
}


@dataclass(frozen=True)
class Group:
    """Some controls under a heading."""

    heading: str
    names: tuple[str, ...]
    folded: bool = False


class Setup:
    """What a panel's code asked for. Everything that it answers is worked out from a `PanelState`.

    `first` is the question in the code, and `spans` has an entry for each control, or False to leave it out.
    A control's `value` is what the state has at its `place`. Failing that it is its `usual` value: the one in the
    code, or else the rule set's or the column's own.
    """

    save_label = "Save rules"
    # The other buttons under the chart, and the kind of file that each writes.
    exports: ClassVar[Mapping[str, str]] = {"CSV": ".csv", "Workbook": ".xlsx", "PNG": ".png", "SVG": ".svg"}

    def __init__(self, first: Question, spans: Mapping[str, Span | Literal[False]], title: str | None = None) -> None:
        self.first, self._title = first, title
        self.without_control = [name for name, span in spans.items() if span is False]
        self._spans = {name: span for name, span in spans.items() if span is not False}
        self.rule_sets = RuleSets(first.chosen)
        self._spelt: dict[tuple[str, object], object] = {}
        self._redeclared_for: PanelState | None = None
        self._redeclared: dict[str, Column] = {}

    def value(self, state: PanelState, name: str) -> object:
        """What a control shows."""
        place = self.place(state, name)
        value = state.given[place] if place in state.given else self.usual(state, name)
        if name == "tables" and value == AS_GIVEN and not self.rule_sets.has_own_tables(self.rule_set(state)):
            return OURS
        return value

    def changed(self, state: PanelState, name: str, value: object) -> PanelState:
        """The state after a control has been given a value."""
        if name == "rules":
            value = self.rule_sets.name_for(value)
        place = self.place(state, name)
        untouched = state.without(place)
        usual = self.value(untouched, name)
        is_as_usual = value == usual or (value == "" and usual is None)
        return untouched if is_as_usual else state.giving(place, frozen(value))

    def place(self, state: PanelState, name: str) -> Place:
        if name == AIMS or self._is_tuned(name):
            return Place(self.tuning_subject(state), name)
        if about := self.view(state).kept_for_each.get(name):
            return Place(f"{about} {self.value(state, about)}", name)
        return Place("", name)

    def usual(self, state: PanelState, name: str) -> object:
        """A control's value until the user gives it one."""
        if name == "rules":
            return self.rule_sets.first
        if name == "tables":
            return AS_GIVEN
        if name == AIMS:
            return self.edited_aims(state, self._loaded(state).aims)
        if self._is_tuned(name):
            if name in self.first.values and self.rule_set(state) == self.rule_sets.first:
                return self.first.values[name]
            return frozen(self._declaring(state, name)[name])
        if name in self.start(state).values and not self._is_about_something_else(state, name):
            return self._in_its_proper_spelling(self.start(state), name)
        column = self.column(state, name)
        assert isinstance(column, Number | Choice | OpenInput)
        span = self._spans.get(name)
        if isinstance(span, list) and column.usual not in span:
            return span[0]
        return column.travel[0] if isinstance(column, Number) and column.usual is None else column.usual

    def edited_aims(self, state: PanelState, aims: tuple[Aim, ...]) -> tuple[tuple[str, ...], ...]:
        """Aims as a state holds them: those of the rule set and the new ones. So an aim typed into its file later counts."""
        return tuple(tuple(aim.model_dump_json() for aim in each) for each in (self._loaded(state).aims, aims))

    def rule_set(self, state: PanelState) -> str:
        return str(self.value(state, "rules"))

    def tuning_subject(self, state: PanelState) -> str:
        """The rule set in the cell is named after its tuning, so an edit to the cell would lose a draft under that name."""
        name = self.rule_set(state)
        return "the rules in the cell" if name == self.rule_sets.own else f"rules {name}"

    def start(self, state: PanelState) -> Question:
        """The question as it is before any of its controls has moved."""
        return self.first

    def view(self, state: PanelState) -> View:
        return self.start(state).view

    def spans(self, state: PanelState) -> Mapping[str, Span]:
        """The controls of the chart's own inputs and settings."""
        return self._spans

    def chosen(self, state: PanelState) -> Rules:
        """The rule set in the menu, with the aims as edited but with no tuning."""
        rules = self.rule_sets.load(self.rule_set(state), self._tables(state))
        aims = state.given.get(Place(self.tuning_subject(state), AIMS))
        return rules.derived(_with_aims, aims) if isinstance(aims, tuple) else rules

    def question(self, state: PanelState) -> Question:
        """The question that the state puts."""
        inputs = {name: self.value(state, name) for name in self.spans(state) if not self._is_tuned(name)}
        view = self.view(state)
        for name in [*self.spans(state), *state.about(self.tuning_subject(state))]:
            is_needed = view.defaults.get(name) is not None or is_setting(name)
            if is_needed and self.value(state, name) is None and self.usual(state, name) is not None:
                label = setting_label(self.first.chosen, name) if is_setting(name) else view.columns[name].label
                raise InputError(f"{label} is empty; type a number")
        return self._asked(state, inputs)

    def title(self, question: Question) -> str:
        """A title that the author wrote holds only while the chart's own would be the same as at first."""
        own = question.view.title(question)
        if self._title and (own, question.values.get("measure")) == self._first_title_and_measure:
            return self._title
        return own

    @cached_property
    def _first_title_and_measure(self) -> tuple[str, object]:
        question = self.question(PanelState())
        return question.view.title(question), question.values.get("measure")

    def groups(self, state: PanelState) -> list[Group]:
        view, names = self.view(state), list(self.spans(state))
        settings = [name for name in names if is_setting(name)]
        above = [name for name in names if name in view.quick and not isinstance(view.columns[name], Counted)]
        inputs = [name for name in names if name not in (*settings, *above, "measure", REPLAY_BUTTON)]
        inputs.sort(key=lambda name: name in view.quick)  # A button comes last.
        return [
            Group(ABOVE, tuple(above)),
            Group(BY_THE_STORY, (REPLAY_BUTTON,) if REPLAY_BUTTON in names else ()),
            Group("", ("measure",) if "measure" in names and "measure" not in above else ()),
            Group("The rules", (*self._menus(state), *settings)),
            Group("The attack" if view.scenario and set(inputs) <= COLUMNS.keys() else "The question", tuple(inputs)),
        ]

    def control(self, name: str, now: Callable[[], PanelState]) -> Control:
        """A new control. `now` gives the panel's state at any later time, for a menu whose choices follow it."""
        state = now()
        value, span = self.value(state, name), self.spans(state).get(name)
        if name == "rules":
            return Menu("Rule set", self.rule_sets.names, value)
        if name == "tables":
            return Menu("Tables", lambda: self.rule_sets.table_names(self.rule_set(now())), value, say=tables_in_words)
        if is_setting(name):
            return setting_control(find(self._declaring(state, name).settings, name), value, span)
        column = self.column(state, name)
        if isinstance(span, list):
            span = list(self._choices_in(name, span))
        if column is COLUMNS.get(name) and self._inputs(state) & set(_OTHER_PARTS.get(name, ())):
            column = replace(column, label=f"Other {column.label}")
        return column_control(column, value, span, lambda: self._loaded(now()))

    def variant(self, state: PanelState, name: str) -> Hashable:
        """A control is made anew when this changes."""
        return repr(self.column(state, name)) if name in self.view(state).redeclared else None

    def column(self, state: PanelState, name: str) -> Column:
        view = self.view(state)
        if name not in view.columns:
            raise InputError(f"{name} cannot have a control; a column or a setting can")
        if name not in view.redeclared:
            return view.columns[name]
        if state is not self._redeclared_for:  # Drawing one state asks for each many times.
            self._redeclared_for, self._redeclared = state, {}
        if name not in self._redeclared:
            self._redeclared[name] = self._declared_anew(state, name)
        return self._redeclared[name]

    def greyed(self, state: PanelState, rules: Rules, names: Iterable[str]) -> tuple[list[str], str]:
        """Those of these controls that can change nothing, and a note that says why."""
        reasons, idle = {name: self.why_idle(name, rules) for name in names}, self.idle(state, rules)
        said = " ".join(dict.fromkeys(filter(None, reasons.values())))
        greyed = [name for name, reason in reasons.items() if reason is not None or name in idle]
        return greyed, said and f"Greyed controls do nothing in this rule set. {said}"

    def why_idle(self, name: str, rules: Rules) -> str | None:
        return why_idle(name, rules)

    def idle(self, state: PanelState, rules: Rules) -> set[str]:
        """The controls that the values of the others leave with nothing to do."""
        return set()

    def in_words(self, error: InputError, state: PanelState) -> str:
        """What is wrong with a state, as a player would say it."""
        rules, message = self.first.chosen, str(error).replace(f"{home.home().resolve()}{os.sep}", "")
        with suppress(InputError):
            question = self.question(state)
            rules = question.chosen
            if question.frame is None:  # The user has seen no rows.
                message = re.sub(r" in row \d+", "", message)
        return in_game_words(message, rules, self.view(state).columns)

    def as_saved(self, state: PanelState) -> PanelState:
        """The state without the changes to what is in view."""
        return state.forgetting(self.tuning_subject(state))

    def draft_in_words(self, state: PanelState, question: Question) -> str:
        if (saved := self.as_saved(state)) == state:
            return ""
        changes = changes_in_words(self.question(saved).rules, question.rules)
        return f"Changed from {self.rule_set(state)}: {briefly(changes)}." if changes else ""

    def name_to_save_as(self, state: PanelState) -> str:
        return self.rule_set(state) if self.rule_sets.is_saved(self.rule_set(state)) else "my rules"

    def saving(self, state: PanelState, name: str) -> Saving:
        """What the first button under the chart writes."""
        return rules_saving(self.question(state).without_my_weapons().rules, name, self.rule_set(state))

    def exporting(self, question: Question, picture: Picture, name: str, suffix: str) -> Saving:
        return chart_saving(picture, question, name + suffix)

    def after_saving(self, state: PanelState, name: str) -> PanelState:
        """Tuning that has been saved in its own rule set is no longer a draft."""
        if not match(name, [self.rule_set(state)]):
            return state
        saved = self.as_saved(state)
        for setting in filter(self._is_tuned, self._spans):  # The cell may give it another value than the file now has.
            saved = self.changed(saved, setting, self.value(state, setting))
        return saved

    def look_again(self) -> None:
        """Forget what was read from the lab's files."""
        self.rule_sets.look_again()
        self._redeclared_for = None

    def from_code(self) -> dict[str, str]:
        """Each value that the code gave, as text, to tell whether the cell has been edited since a draft was written."""
        given = {"rules": self.rule_sets.first, **self.first.chosen.tuned, **self.first.values}
        return {name: repr(value) for name, value in given.items()} | dict.fromkeys(self.without_control, "no control")

    def _asked(self, state: PanelState, inputs: Mapping[str, object]) -> Question:
        chosen, baseline = self.chosen(state), self.first.baseline
        if baseline is not None and self._tables(state) != AS_GIVEN:
            baseline = on_the_tables_of(baseline, chosen)
        controlled = [name for name in self._spans if self._is_tuned(name)]
        tuning = {name: self.value(state, name) for name in controlled if name in self.first.values}
        tuning |= {name: value for name, value in state.about(self.tuning_subject(state)).items() if name != AIMS}
        start = self.start(state)
        values = {name: value for name, value in start.values.items() if name not in controlled} | dict(inputs)
        axis = None if Place("", "measure") in state.given else start.axis
        return replace(
            start,
            values=values,
            chosen=chosen,
            baseline=baseline,
            tuning=tuning,
            made_with=self.first.chosen,
            axis=axis,
        ).with_my_weapons()

    def _declared_anew(self, state: PanelState, name: str) -> Column:
        """It sees the plain inputs, and the one that it is kept for."""
        view = self.view(state)
        about = view.kept_for_each.get(name)
        known = [each for each in self.spans(state) if each not in view.redeclared or each == about]
        inputs = {each: self.value(state, each) for each in known if not self._is_tuned(each)}
        try:
            return view.redeclared[name](self._asked(state, inputs))
        except InputError:  # The chart says what is wrong.
            return view.columns[name]

    def _is_about_something_else(self, state: PanelState, name: str) -> bool:
        """Whether the user has moved the input that this one is kept for, so that the code's value does not apply."""
        about = self.view(state).kept_for_each.get(name)
        return about is not None and (
            self.place(state, about) in state.given or self._is_about_something_else(state, about)
        )

    def _in_its_proper_spelling(self, start: Question, name: str) -> object:
        """A value in the code, as a control has it. A fighter keeps the name that he was asked for by."""
        given = start.values[name]
        if (name, given) not in self._spelt:
            alone = replace(start, values={name: given})
            self._spelt[name, given] = given if alone.fighters else alone.with_my_weapons()[name]
        return self._spelt[name, given]

    def _inputs(self, state: PanelState) -> set[object]:
        """All that the chart is given, has a control for, or runs along."""
        return {*self.start(state).values, *self.spans(state), self.start(state).values.get("x")}

    def _menus(self, state: PanelState) -> tuple[str, ...]:
        view = self.view(state)
        has_a_choice = len(self.rule_sets.table_names(self.rule_set(state))) > 1 or self._tables(state) != AS_GIVEN
        is_of_use = {"rules": view.compares, "tables": view.tables and has_a_choice}
        return tuple(name for name in MENUS if is_of_use[name] and name not in self.without_control)

    def _choices_in(self, name: str, span: list[object]) -> tuple[object, ...]:
        listed = replace(self.first, values={name: tuple(span)})
        return tuple(span) if listed.fighters else listed.with_my_weapons().many(name)

    def _tables(self, state: PanelState) -> str:
        return str(state.given.get(Place("", "tables"), AS_GIVEN))

    def _is_tuned(self, name: str) -> bool:
        """A setting that is given several values is not tuned, since it has a line for each."""
        return is_setting(name) and not isinstance(self.first.values.get(name), tuple)

    def _loaded(self, state: PanelState) -> Rules:
        """The rule set in the menu. While that cannot be loaded, the controls go by the first one."""
        try:
            return self.rule_sets.load(self.rule_set(state), self._tables(state))
        except InputError:
            return self.first.chosen

    def _declaring(self, state: PanelState, name: str) -> Rules:
        return replace(self.first, chosen=self._loaded(state), made_with=self.first.chosen).declaring(name)


def _with_aims(rules: Rules, aims: tuple[tuple[str, ...], ...]) -> Rules:
    """Merge the aims as they were edited into those that the rules have now."""
    try:
        seen, edited = (list(map(Aim.model_validate_json, each)) for each in aims)
    except (ValueError, TypeError):
        raise InputError("the aims in the draft are damaged; press Back to saved") from None
    return replace(rules, aims=merged_aims(edited, seen=seen, now=rules.aims))


def on_the_tables_of(baseline: Rules, chosen: Rules) -> Rules:
    """A baseline with the tables and the weapons of the chosen rules."""
    return baseline.derived(_on_the_tables_of, chosen)


def _on_the_tables_of(baseline: Rules, chosen: Rules) -> Rules:
    moved = baseline.on(chosen.tables).with_entries_of(chosen)
    return moved if baseline.tuned else moved.named(baseline.name)
