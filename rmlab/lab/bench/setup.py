"""The setup of the workbench, whose chart and settings are themselves chosen from menus."""

import tempfile
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from rmlab.charts.kinds import VIEWS
from rmlab.charts.question import Question
from rmlab.core.all_settings import Settings
from rmlab.core.labels import rule_label
from rmlab.core.my_weapons import with_my_weapons
from rmlab.core.rule_set import Rules
from rmlab.core.settings import walk
from rmlab.errors import InputError
from rmlab.files.scenarios.reading import ScenarioSheet, read_scenario_sheet
from rmlab.files.tables.review import upload_name
from rmlab.files.tables.saved import my_weapons
from rmlab.lab.panel.declared import Span
from rmlab.lab.panel.rule_sets import AS_GIVEN
from rmlab.lab.panel.setup import ABOVE, Group, Setup, on_the_tables_of
from rmlab.lab.panel.state import PanelState, Place
from rmlab.lab.widgets.controls import Control, Menu, Several


@dataclass(frozen=True)
class Chart:
    """A choice under Show: the kind of chart, its inputs that have a control, and those that are fixed.

    One that is `apart` shares no value and no control with the others, since its inputs take other things than theirs.
    """

    view: str
    inputs: tuple[str, ...]
    fixed: Mapping[str, object] = field(default_factory=dict)
    apart: bool = False


BASELINE = "baseline"
_ATTACK = ("weapon", "ranks", "ob", "db")
_DISTANCE, _EACH_SCENARIO = "Against distance", "Each scenario"
CHARTS = {
    "Across armor": Chart("lines", _ATTACK),
    "Against ranks": Chart("lines", ("weapon", "at", "ob", "db"), {"x": "ranks"}),
    _DISTANCE: Chart("lines", (*_ATTACK, "at"), {"x": "distance"}),
    "Worth in OB": Chart("worth", _ATTACK),
    _EACH_SCENARIO: Chart("scenarios", _ATTACK),
    "Setting by setting": Chart("split", _ATTACK),
    "What matters most": Chart("sensitivity", _ATTACK),
    "Tune to a target": Chart("solve", _ATTACK),
    "A duel": Chart("duel", ("a", "b", "fights")),
    "A fight, as one thing varies": Chart("sweep", ("a", "a_count", "b", "b_count", "distance", "fights"), apart=True),
    "Who gains": Chart("impact", ("fights",)),
}
_AT_FIRST = {"weapon": ("broadsword", "mace"), "ranks": 10, "ob": 30, "db": 20, "at": 9}
_BOWS = ("long bow", "short bow")


class BenchSetup(Setup):
    """`uploads` has the content of each spreadsheet of scenarios, by its name."""

    def __init__(self, first: Question) -> None:
        super().__init__(first, {})
        self.uploads: dict[str, bytes] = {}

    def value(self, state: PanelState, name: str) -> object:
        """A rule or a part that this rule set lacks gives way, until the user is back in one that has it."""
        value = super().value(state, name)
        if name in ("rule", "part", "show", "scenarios") and value not in self._options(state, name):
            return self.usual(state, name)
        return value

    def place(self, state: PanelState, name: str) -> Place:
        if name == BASELINE:
            return Place(f"beside {self.rule_set(state)}", name)
        if name == "part":
            return Place(f"rule {self.value(state, 'rule')}", name)
        if name == "fights":  # Who gains plays that many for each of dozens of pairs.
            return Place(str(self.value(state, "show")), name)
        if name == "weapon" and self._needs_bows(state):
            return Place("at a distance", name)
        if name in ("show", "rule", "scenarios", "rules", "tables"):
            return Place("", name)
        place = super().place(state, name)
        return Place(f"{self._chart(state).view} {place.subject}", name) if self._is_apart(state, name) else place

    def usual(self, state: PanelState, name: str) -> object:
        if name == BASELINE:
            return self._parent(state).name
        if name == "rule":
            return "house" if self._loaded(state).settings.house.rules else "armor"
        if name in ("show", "part", "scenarios"):
            return self._options(state, name)[0]
        if name == "weapon" and self._needs_bows(state):
            return self._ranged(state, self._weapons(state)) or _BOWS
        return super().usual(state, name)

    def start(self, state: PanelState) -> Question:
        chart = self._chart(state)
        view = VIEWS[chart.view]
        values = {name: value for name, value in view.defaults.items() if name not in view.redeclared}
        values |= {name: _AT_FIRST[name] for name in chart.inputs if name in _AT_FIRST} | dict(chart.fixed)
        return replace(self.first, view=view, values=values)

    def spans(self, state: PanelState) -> Mapping[str, Span]:
        inputs = () if self._has_scenarios(state) else self._chart(state).inputs
        return dict.fromkeys([*self.view(state).controls, *inputs])

    def groups(self, state: PanelState) -> list[Group]:
        view, spans = self.view(state), self.spans(state)
        parts = _parts(self._loaded(state).settings)[str(self.value(state, "rule"))]
        menus = (*self._menus(state), BASELINE, "rule", *(["part"] if len(parts) > 1 else []))
        inputs = tuple(name for name in spans if name not in view.controls)
        above = Group(ABOVE, ("show", *view.controls))
        rules = Group("The rules", (*menus, *parts[str(self.value(state, "part"))]))
        question = Group(
            "The attack" if view.scenario else "The fights",
            (*(["scenarios"] if self.uploads and view.takes_frame else []), *inputs),
        )
        # A rule's many settings would push the fighters out of sight.
        return [above, rules, question] if view.scenario else [above, question, rules]

    def control(self, name: str, now: Callable[[], PanelState]) -> Control:
        value = self.value(now(), name)
        if name == "rules":
            return Menu("Start from", self.rule_sets.names, value)
        if name == BASELINE:
            tooltip = "The rule set of the dashed line, and of every figure for before the change."
            return Menu("Compare with", lambda: self._options(now(), name), value, tooltip=tooltip)
        if name == "rule":
            return Menu("Rule", lambda: self._options(now(), name), value, say=lambda each: rule_label(str(each)))
        if name == "scenarios":
            return Menu(
                "Scenarios", lambda: self._options(now(), name), value, say=lambda each: str(each or "As below")
            )
        if name in ("show", "part"):
            return Menu(name.capitalize(), lambda: self._options(now(), name), value)
        if name == "weapon" and self.value(now(), "show") == _DISTANCE:
            return Several("Weapon", lambda: self._ranged(now(), sorted(self._arsenal(now()).weapons)), value)
        return super().control(name, now)

    def variant(self, state: PanelState, name: str) -> Hashable:
        if name == "weapon":
            return self.value(state, "show") == _DISTANCE
        return self._is_apart(state, name), super().variant(state, name)

    def sheet(self, state: PanelState) -> ScenarioSheet | None:
        """The user's scenarios, if the chart uses them."""
        if not self._has_scenarios(state):
            return None
        name = str(self.value(state, "scenarios"))
        return _read(name, self.uploads[name], self._arsenal(state))

    def with_upload(self, state: PanelState, name: str, data: bytes) -> PanelState:
        """The state that shows a spreadsheet of scenarios. One that cannot be read changes nothing."""
        name = upload_name(name)
        _read(name, data, self._arsenal(state))
        self.uploads[name] = data
        state = self.changed(state, "scenarios", name)
        return state if self.view(state).takes_frame else self.changed(state, "show", _EACH_SCENARIO)

    def _asked(self, state: PanelState, inputs: Mapping[str, object]) -> Question:
        sheet = self.sheet(state)
        question = replace(super()._asked(state, inputs), frame=sheet.frame if sheet else None).with_my_weapons()
        return replace(question, baseline=self._baseline(state, question.chosen))

    def _parent(self, state: PanelState) -> Rules:
        try:
            return self.rule_sets.parent_of(self.rule_set(state))
        except InputError:  # The chart says what is wrong.
            return self.first.chosen

    def _baseline(self, state: PanelState, chosen: Rules) -> Rules:
        """The rule set under Compare with, on the tables of the chosen one, so that only their rules differ."""
        name, parent = str(self.value(state, BASELINE)), self._parent(state)
        if name == self.rule_set(state):
            return chosen
        baseline = parent if name == parent.name else self.rule_sets.load(name, AS_GIVEN)
        return on_the_tables_of(baseline, chosen)

    def _chart(self, state: PanelState) -> Chart:
        return CHARTS[str(self.value(state, "show"))]

    def _is_apart(self, state: PanelState, name: str) -> bool:
        return self._chart(state).apart and name in self.view(state).columns

    def _options(self, state: PanelState, name: str) -> list[object]:
        if name == "show":
            return list(CHARTS)
        if name == BASELINE:
            return list(dict.fromkeys([self._parent(state).name, *self.rule_sets.names()]))
        if name == "scenarios":
            return [None, *self.uploads]
        rules = _parts(self._loaded(state).settings)
        return list(rules if name == "rule" else rules[str(self.value(state, "rule"))])

    def _has_scenarios(self, state: PanelState) -> bool:
        return self.value(state, "scenarios") is not None and self.view(state).takes_frame

    def _arsenal(self, state: PanelState) -> Rules:
        return with_my_weapons(self._loaded(state), my_weapons())

    def _weapons(self, state: PanelState) -> tuple[object, ...]:
        chosen = state.given.get(Place("", "weapon"), _AT_FIRST["weapon"])
        return chosen if isinstance(chosen, tuple) else (chosen,)

    def _ranged(self, state: PanelState, names: tuple[object, ...] | list[str]) -> tuple[object, ...]:
        weapons = with_my_weapons(self._loaded(state), names).settings.weapons
        return tuple(name for name in names if name in weapons and weapons[str(name)].bands)

    def _needs_bows(self, state: PanelState) -> bool:
        """The chart of distance keeps a list of its own while some of the chosen weapons have no range."""
        chosen = self._weapons(state)
        return self.value(state, "show") == _DISTANCE and self._ranged(state, chosen) != chosen


@lru_cache(maxsize=8)
def _parts(settings: Settings) -> dict[str, dict[str, tuple[str, ...]]]:
    """The names of the settings, by rule and by the part of it."""
    parts: dict[str, dict[str, tuple[str, ...]]] = {}
    for setting in walk(settings):
        rule = parts.setdefault(setting.path[0], {})
        part = ": ".join(setting.path[1:-1]).replace("_", " ") or "general"
        rule[part] = (*rule.get(part, ()), setting.name)
    return parts


@lru_cache(maxsize=4)
def _read(name: str, data: bytes, rules: Rules) -> ScenarioSheet:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(data)
        try:
            return read_scenario_sheet(path, rules)
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None
