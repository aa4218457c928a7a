"""The setup of the panel for writing a house rule."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import polars as pl

from rmlab import home
from rmlab.errors import InputError, hint, quote
from rmlab.names import key, match
from rmlab.rulekit.columns import Choice, Column
from rmlab.rulekit.settings import Travel
from rmlab.rules.book import COLUMNS
from rmlab.ruleset import layers
from rmlab.ruleset.house_rule import HouseRule
from rmlab.ruleset.house_stages import ALL_STAGE_NAMES, ARMOR_GROUPS
from rmlab.ruleset.my_weapons import with_my_weapons
from rmlab.ruleset.value import Rules
from rmlab.tables.model import GROUP_SIZE
from rmlab.views.charts.duelists import FIRST, SECOND
from rmlab.views.question import Labelled, Question
from rmlab.views.saver import Saving
from rmlab.views.setups.chart import ABOVE, Group, Setup
from rmlab.views.setups.declared import Span
from rmlab.views.setups.forms import OPEN
from rmlab.views.setups.rule_words import FORMULA_FIELDS
from rmlab.views.setups.state import Place, State
from rmlab.views.setups.written_rule import (
    WrittenRule,
    choices_in,
    figure_label,
    figures_in,
    is_a_divisor,
    with_figure,
    without,
    without_figures,
    words_in,
)
from rmlab.views.widgets.controls import Control, FormulaBox, Menu, Several, Slider, Typed, is_number
from rmlab.views.widgets.travel import holding, steps

# The names of the controls: "formula:hits", "number:per_at", and "figure:hits:0" for the first figure in that formula.
FORMULA, NUMBER, FIGURE = "formula:", "number:", "figure:"
# A rule that can be opened: the cookbook's name or the rule file's, and its own name in there.
Source = tuple[str, str]

ATTACK = {"weapon": "broadsword", "at": 13, "ob": 80, "db": 20}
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
        self._opened_rule = cache(self._read)
        self._opened_first: Source | None = None
        if start is not None:
            names = {self._source_in_words(source): source for source in self.sources}
            if (name := match(str(start), names)) is None:
                raise InputError(f"there is no rule {quote(start)} to start from; {hint(start, names)}")
            self._opened_first = names[name]

    @cached_property
    def sources(self) -> list[Source]:
        """The user's own saved rules, and then the cookbook's."""
        found = []
        for name, file in home.rule_files().items():
            with suppress(InputError):  # Rule set says what is wrong with it.
                sections = (each for heading, each in layers.read(file).changes.items() if key(heading) == "house")
                found += [(name, rule) for section in sections if isinstance(section, dict) for rule in section]
        return [*found, *((name, name) for name in layers.cookbook_names())]

    def written(self, state: State) -> WrittenRule:
        """The rule as it stands in the boxes."""
        formulas = self._formulas(state)
        numbers = {name: self._number(state, name) for name in self._number_names(state)}
        return WrittenRule(str(self.value(state, "name")), str(self.value(state, "about")), formulas, numbers)

    def chosen(self, state: State) -> Rules:
        """The rule set in the menu, with any saved weapon that a formula names."""
        return with_my_weapons(super().chosen(state), self._choices(state))

    def attack(self, state: State) -> dict[str, Any]:
        """The one attack that is traced. The chart is of the same, with one of its columns running along the bottom."""
        return {name: self.value(state, name) for name in self._columns(state)}

    def changed(self, state: State, name: str, value: object) -> State:
        """A figure is kept in its formula. Only what is no figure stays in its box, until the formula next changes."""
        if name.startswith(FIGURE) and is_number(value) and value >= 0:
            _, field, index = name.split(":")
            figure = f"{value:.12f}".rstrip("0").removesuffix(".")
            name, value = FORMULA + field, with_figure(str(self.value(state, FORMULA + field)), int(index), figure)
        if name.startswith(FORMULA) or name == "changes":
            for box in [each for each in state.about(self.tuning_subject(state)) if each.startswith(FIGURE)]:
                state = state.without(self.place(state, box))
        return super().changed(state, name, value)

    def place(self, state: State, name: str) -> Place:
        return Place("", name) if name in (OPEN, "tables", "a", "b") else Place(self.tuning_subject(state), name)

    def tuning_subject(self, state: State) -> str:
        return f"open {self._source(state)}"

    def usual(self, state: State, name: str) -> object:
        if name == OPEN:
            return self._opened_first
        if name.startswith(FIGURE):
            _, field, index = name.split(":")
            return figures_in(str(self.value(state, FORMULA + field)))[int(index)]
        rule = self._rule(state)
        if name == "name":
            return f"My {rule.title.lower()}" if self._source(state) and not self._file(state) else rule.name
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
            return FORMULA_FIELDS[next(iter(self._formulas(state)), "hits")].measure
        if name == "x":
            read = {"ob" if word == "total" else word for word in self._words(state)}
            return next((x for x in ("round", "distance", "ranks", "ob") if x in read), "at")
        if name == "roll":
            return 0
        return self._that_the_rule_is_about(state, name) if name in COLUMNS else super().usual(state, name)

    def spans(self, state: State) -> Mapping[str, Span]:
        return dict.fromkeys(["measure", *(name for name in self._columns(state) if name != self.value(state, "x"))])

    def question(self, state: State) -> Question:
        rule, loaded = self.written(state), self.chosen(state)
        if source := self._source(state):
            self._opened_rule(source)
        if any(name.startswith(FIGURE) for name in state.about(self.tuning_subject(state))):
            raise InputError("a figure's box takes a number of 0 or more; for a minus sign, change the formula itself")
        if not rule.targets:
            raise InputError("choose what the rule changes")
        if mistakes := rule.mistakes(loaded.listings):
            raise InputError(f"the chart waits for the formula under “{FORMULA_FIELDS[next(iter(mistakes))].label}”")
        before = without(loaded, rule.name, *([self._rule(state).name] if self._file(state) else []))
        values = {name: self.value(state, name) for name in ("x", *self.spans(state))}
        after = rule.laid_on(before, loaded.settings.house)
        if after.settings.house.names == loaded.settings.house.names:  # It is the same rule set, perhaps tuned.
            after = loaded.with_house(after.settings.house)
        defaults = {name: value for name, value in self.first.view.defaults.items() if name != values["x"]}
        return replace(self.first, values=defaults | values, chosen=after, baseline=before).with_my_weapons()

    def title(self, question: Question) -> str:
        return question.view.title(question)

    def groups(self, state: State) -> list[Group]:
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

    def control(self, name: str, now: Callable[[], State]) -> Control:
        state = now()
        value = self.value(state, name)
        if name == OPEN:
            return Menu("Start from", lambda: [None, *self.sources], value, say=self._source_in_words)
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
            label = figure_label(str(self.value(state, FORMULA + field)), int(index), FORMULA_FIELDS[field].label)
            low, high, step = _travel_for(self.usual(state, name), field)
            divides = is_a_divisor(str(self.value(state, FORMULA + field)), int(index))
            return Slider(label, (step if divides else low, high, step), value)
        return super().control(name, now)

    def variant(self, state: State, name: str) -> Hashable:
        if name.startswith(FIGURE):
            return self._source(state), without_figures(str(self.value(state, FORMULA + name.split(":")[1])))
        return self._source(state) if name.startswith(NUMBER) else name in ("ob", "db") and tuple(self._columns(state))

    def column(self, state: State, name: str) -> Column:
        return {"x": _X, "a": FIRST, "b": SECOND}.get(name) or super().column(state, name)

    def why_idle(self, name: str, rules: Rules) -> str | None:
        return super().why_idle(name, rules) if name in COLUMNS else None

    def as_saved(self, state: State) -> State:
        """The attack and the chart are no part of the rule, and stay as they are."""
        for name in state.about(self.tuning_subject(state)):
            if name in ("name", "about", "changes") or name.startswith((FORMULA, NUMBER, FIGURE)):
                state = state.without(self.place(state, name))
        return state

    def draft_in_words(self, state: State, question: Question) -> str:
        return "This rule is a draft, which is kept here until you save it." if self.as_saved(state) != state else ""

    def name_to_save_as(self, state: State) -> str:
        is_saved = self.rule_sets.is_saved(self.rule_set(state))
        return self.rule_set(state) if is_saved else str(self.value(state, "name"))

    def after_saving(self, state: State, name: str) -> State:
        """The panel goes on with the saved rule, and with the same attack and chart."""
        wanted = key(name), key(str(self.value(state, "name")))
        saved = next((source for source in self.sources if tuple(map(key, source)) == wanted), None)
        if saved is None:
            return state
        shown = {each: self.value(state, each) for each in ("x", "measure", "roll", *self._columns(state))}
        state = self.changed(self.as_saved(state), OPEN, saved)
        state = state.forgetting(self.tuning_subject(state))
        for each, value in shown.items():
            state = self.changed(state, each, value)
        return state

    def saving(self, state: State, name: str) -> Saving:
        saving = super().saving(state, name)
        return replace(saving, where=f"{saving.where} The workbench can tune it further.")

    def look_again(self) -> None:
        super().look_again()
        self._opened_rule.cache_clear()
        vars(self).pop("sources", None)

    def from_code(self) -> dict[str, str]:
        return {OPEN: repr(self._opened_first), "rules": self.rule_sets.first}

    def _inputs(self, state: State) -> set[object]:
        return set(self._columns(state))

    def _source(self, state: State) -> Source | None:
        match state.given.get(Place("", OPEN), self._opened_first):
            case (str(file), str(rule)):
                return file, rule
        return None

    def _file(self, state: State) -> str | None:
        """The saved rule set that the opened rule is in."""
        source = self._source(state)
        return source[0] if source and source[0] not in layers.cookbook_names() else None

    def _source_in_words(self, source: object) -> str:
        if not isinstance(source, tuple):
            return "Nothing"
        file, title = source[0], HouseRule(name=source[1]).title
        if file in layers.cookbook_names():
            return self._opened_rule(source).title
        return title if key(title) == key(file) else f"{title} (in {file})"

    def _read(self, source: Source) -> HouseRule:
        rule = Rules.load(source[0]).settings.house.get(source[1])
        if rule is None:
            raise InputError(f"“{source[0]}” no longer has the rule “{source[1]}”; start from another")
        return rule

    def _rule(self, state: State) -> HouseRule:
        if source := self._source(state):
            with suppress(InputError):  # The chart says what is wrong.
                return self._opened_rule(source)
        return _FROM_NOTHING

    def _formulas(self, state: State) -> dict[str, str]:
        changes = self.value(state, "changes")
        assert isinstance(changes, tuple)
        texts = {
            field: str(self.value(state, FORMULA + field))
            for field in (*changes, "when", "chance")
            if field in FORMULA_FIELDS
        }
        return {field: text for field, text in texts.items() if field in changes or text.strip()}

    def _words(self, state: State) -> list[str]:
        words = [word for text in self._formulas(state).values() for word in words_in(text)]
        return list(dict.fromkeys([*words, *(["distance"] if "range_modifier" in self._formulas(state) else [])]))

    def _choices(self, state: State) -> list[str]:
        return [choice for text in self._formulas(state).values() for choice in choices_in(text)]

    def _number_names(self, state: State) -> list[str]:
        numbers = self._rule(state).numbers
        return [
            word for word in self._words(state) if word in numbers or self.place(state, NUMBER + word) in state.given
        ]

    def _travel(self, state: State, name: str) -> Travel:
        number = self._rule(state).numbers.get(name)
        return (number and number.as_setting((name,), name, "").travel) or _NEW_NUMBER

    def _number(self, state: State, name: str) -> dict[str, float]:
        """A number with a slider that can stop at it."""
        value, saved = self.value(state, NUMBER + name), self._rule(state).numbers.get(name)
        if not is_number(value):
            raise InputError(f"“{name}” is {quote(value or '')}; type a number")
        if saved and saved.value == value:
            return {"value": value, **saved.slider}
        low, high, step = travel = holding(self._travel(state, name), value)
        keeps_a_step = value in steps(travel) and (saved is None or saved.step is not None)
        return {"value": value, "from": low, "to": high} | ({"step": step} if keeps_a_step else {})

    def _columns(self, state: State) -> list[str]:
        """The columns of the attack: the usual ones, and those that the rule reads."""
        read = [word for word in self._words(state) if word in COLUMNS and word not in ALL_STAGE_NAMES]
        return list(dict.fromkeys([*ATTACK, *read, str(self.value(state, "x"))]))

    def _that_the_rule_is_about(self, state: State, name: str) -> object:
        """A column starts with a value for which the rule is likely to act, such as the weapon that it names."""
        column, rules = COLUMNS[name], with_my_weapons(self._loaded(state), self._choices(state))
        if isinstance(column, Choice) and name in self._words(state):
            if column.options == (False, True):
                return True
            for choice in self._choices(state):
                with suppress(InputError):
                    return column.clean(pl.Series([choice]), rules, None)[0]
        if name == "at" and "armor" in self._words(state):
            groups = (match(choice, ARMOR_GROUPS) for choice in self._choices(state))
            if group := next(filter(None, groups), None):
                return ARMOR_GROUPS.index(group) * GROUP_SIZE + 1
        if name == "ob" and "total" in self._words(state):
            return _A_HIGH_OB
        if "distance" in self._columns(state) and name in _A_SHOT:
            return _A_SHOT[name]
        return _LIKELY.get(name, super().usual(state, name))


_A_HIGH_OB = 130
_A_SHOT = {"weapon": "long bow", "distance": 150}
_LIKELY = ATTACK | {"round": 12}


def _travel_for(figure: object, field: str) -> Travel:
    """From 0 to about twice the figure."""
    assert is_number(figure) or figure == float("inf")
    if (field == "chance" and figure <= 1) or 0 < figure < 1:
        return 0, 1, 0.05
    if figure <= 20:
        return 0, 20 if figure <= 15 else 40, 1 if figure == int(figure) else 0.5
    return 0, 10 * round(min(figure, 1e9) / 5), 1 if figure <= 100 else 5
