"""The designer's workbench: every setting as a control, over any of the charts of a change."""

import tempfile
import tomllib
from collections.abc import Callable
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as w
import polars as pl
import tomli_w

from rmlab.engine.headings import heading_key
from rmlab.engine.totals import TOTALS
from rmlab.errors import InputError, quote
from rmlab.rulekit.settings import Setting, walk
from rmlab.rules.book import COLUMNS
from rmlab.ruleset.value import Rules
from rmlab.tables.writers import file_stem
from rmlab.views import controls as widgets
from rmlab.views.aims import AimsList
from rmlab.views.asking import RulesLike, ask
from rmlab.views.controls import Control, look, menu, problem, wrapping_row
from rmlab.views.display import Bundle, bundle
from rmlab.views.exports import SAVE_RULES
from rmlab.views.panel import Panel
from rmlab.views.picker import Picker
from rmlab.views.picture import Picture
from rmlab.views.question import Question
from rmlab.views.saver import Saver
from rmlab.workbench.scenario_sheet import ScenarioSheet, read_scenario_sheet

_SWING = {"ranks": 10, "ob": 30, "db": 20}
_PAIR = {"weapon": ["broadsword", "mace"], **_SWING}
_ATTACK = ["weapon", "ranks", "db"]
CHARTS: dict[str, tuple[str, dict[str, Any], list[str]]] = {
    "Across armor": ("lines", _PAIR, _ATTACK),
    "Against ranks": ("lines", {"x": "ranks", "at": [1, 9, 17], "ob": 30, "db": 20}, ["weapon", "db"]),
    "Against distance": (
        "lines",
        {"x": "distance", "weapon": ["long bow", "short bow"], **_SWING},
        ["weapon", "at", "ranks"],
    ),
    "Worth in OB": ("worth", _PAIR, _ATTACK),
    "Each scenario": ("scenarios", _SWING, _ATTACK),
    "Setting by setting": ("split", _SWING, _ATTACK),
    "What matters most": ("sensitivity", _SWING, _ATTACK),
    "Tune to a target": ("solve", _SWING, _ATTACK),
    "A duel": ("duel", {}, ["a", "b", "fights"]),
    "Who gains": ("impact", {}, ["fights"]),
}
_TAKE_SCENARIOS = ("scenarios", "split", "sensitivity", "solve")


def bench(rules: RulesLike = None) -> "Workbench":
    """The workbench, for a notebook: every setting as a control, and charts of what the change does.

    Parameters
    ----------
    rules
        The rule set to start from, which is also the baseline: a Rules, a name such as "ars-certo", a rule file, or
        a list of names and files. None is base RMSS.

    Returns
    -------
    Workbench
        A widget, which shows when it is the last thing in a cell. Its `rules` is the rule set as tuned.

    Examples
    --------
    >>> import rmlab as rm
    >>> bench = rm.bench("ars-certo")
    >>> bench.settings["armor.base"].value = 10
    >>> bench.rules
    Rules(Ars Certo, armor.base = 10)
    """
    return Workbench(ask("lines", rules, {}).chosen)


def _how_read(name: str, sheet: ScenarioSheet) -> str:
    """Which columns of an upload were used, and what was passed over, as HTML."""
    labels = {column: declared.label for column, declared in (COLUMNS | TOTALS).items()}
    used = [
        title if heading_key(title) == heading_key(labels[column]) else f"{title} (as {labels[column]})"
        for title, column in sheet.used.items()
    ]
    passed = [*sheet.other_columns, *(f"sheet {other}" for other in sheet.other_sheets)]
    count = f"{sheet.frame.height:,} scenario" + ("" if sheet.frame.height == 1 else "s")
    return (
        f'<div style="line-height:1.6">{escape(name)} has {count}. <b>Used:</b> {escape(", ".join(used))}. '
        f"<b>Passed over:</b> {escape(', '.join(passed)) or 'nothing'}.</div>"
    )


class Written(Control):
    """A list or a text, typed as a rule file has it."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(
            w.Text(continuous_update=False, **look(setting.label, f"{setting.name}: {setting.description}")),
            None,
            setting.label,
        )
        self._is_text = setting.kind is str
        self.value = setting.value

    @property
    def value(self) -> Any:
        typed = self.widget.value.strip()
        try:
            return typed if self._is_text else tomllib.loads(f"value = {typed}")["value"]
        except (ValueError, RecursionError):
            raise InputError(
                f'{self.label} is {quote(typed)}; type a list such as [[10, 5], [100, 0]] or ["a", "b"]'
            ) from None

    @value.setter
    def value(self, value: Any) -> None:
        self.widget.value = (
            value or ""
            if self._is_text
            else " ".join(tomli_w.dumps({"v": value})[4:].split()).replace("[ ", "[").replace(", ]", "]")
        )


class Workbench(w.VBox):  # type: ignore[misc]
    """Every setting as a control, as `bench` makes it.

    Parameters
    ----------
    start
        The rule set to start from.

    Attributes
    ----------
    rules
        The rule set as tuned.
    baseline
        The rule set that it started from.
    settings
        The controls of the part in view, by the names of their settings.
    panel
        The panel with the chart.
    """

    def __init__(self, start: Rules) -> None:
        self.picker = Picker(start)
        self.baseline = self.rules = start
        self.settings: dict[str, Control] = {}
        self._scenarios: tuple[str, pl.DataFrame] | None = None
        self._parts: dict[str, dict[str, list[Setting]]] = {}
        self._quiet = False
        self.picker.rules.widget.description = "Start from"
        first = "house" if start.settings.house.rules else "armor"
        self.rule = menu(first, [first], "Rule", lambda name: name.replace("_", " "))
        self.part = menu("", [""], "Part")
        self.show = menu(next(iter(CHARTS)), list(CHARTS), "Show")
        self.chooser = w.FileUpload(
            accept=".csv,.tsv,.xlsx,.ods", description="Your scenarios", layout=w.Layout(width="180px")
        )
        self.reset = w.Button(description="Reset rules", layout=w.Layout(width="auto"))
        self.saver = Saver("my rules", [SAVE_RULES], self._sound, self._saved)
        self.message, self.differences, self.aims = w.HTML(), w.HTML(), AimsList()
        self.reading = w.HTML()
        self._knobs, self._holder = wrapping_row(), w.VBox()
        self._list_settings()
        self._build_panel()
        self._tell()
        for control in (self.picker.rules, self.picker.tables):
            control.watch(lambda _: self._guarded(self._pick))
        self.rule.watch(lambda _: self._guarded(self._list_settings))
        self.part.watch(lambda _: self._guarded(self._build_settings))
        self.show.watch(lambda _: self._guarded(self._build_panel))
        self.reset.on_click(lambda _: self._guarded(self._pick))
        self.chooser.observe(self._uploaded, "value")
        tables = [self.picker.tables.widget] if len(self.picker.tables.positions or ()) > 1 else []
        rows = [
            [self.picker.rules.widget, *tables, self.reset, self.saver],
            [self.rule.widget, self.part.widget],
            [self.show.widget, self.chooser],
        ]
        top, choose, show = map(wrapping_row, rows)
        super().__init__(
            [top, choose, self._knobs, self.message, self.differences, self.aims, show, self.reading, self._holder]
        )

    @property
    def picture(self) -> Picture:
        """What the chart shows now."""
        return self.panel.picture

    def _guarded(self, action: Callable[[], None]) -> None:
        if self._quiet:
            return
        self._quiet = True
        try:
            action()
            self.message.value = ""
        except InputError as error:
            self.message.value = problem(error)
        finally:
            self._quiet = False

    def _pick(self) -> None:
        self.baseline = self.picker.load()
        self._use(self.baseline)
        self._list_settings()

    def _list_settings(self) -> None:
        self._parts = {}
        for setting in walk(self.rules.settings):
            part = " › ".join(setting.path[1:-1]).replace("_", " ") or "general"  # noqa: RUF001
            self._parts.setdefault(setting.path[0], {}).setdefault(part, []).append(setting)
        self.rule.offer(list(self._parts))
        self.part.offer(list(self._parts[self.rule.value]))
        self._build_settings()

    def _build_settings(self) -> None:
        question, old = ask("lines", self.rules, {}), self.settings
        self.settings = {}
        for setting in self._parts[self.rule.value][self.part.value]:
            plain = setting.travel or setting.choices or setting.kind is bool
            control = (
                widgets.make(setting.name, None, question)
                if plain
                else Written(replace(setting, value=self.rules[setting.name]))
            )
            control.watch(lambda _: self._guarded(self._tune))
            self.settings[setting.name] = control
        self._knobs.children = [control.widget for control in self.settings.values()]
        for control in old.values():
            control.widget.close()

    def _tune(self) -> None:
        values = {name: control.value for name, control in self.settings.items()}
        self._use(
            self.rules.tune(
                {name: value for name, value in values.items() if value != "" or self.rules[name] is not None}
            )
        )

    def _use(self, rules: Rules) -> None:
        self.rules = rules
        self.panel.drive(rules, self.baseline)
        self._tell()

    def _tell(self) -> None:
        changes = [escape(f"{name}: {old} → {new}") for name, (old, new) in self.baseline.diff(self.rules).items()]
        self.differences.value = (
            f'<div style="line-height:1.6"><b>What differs:</b> {"; ".join(changes) or "nothing yet"}</div>'
        )
        self.aims.follow(self.rules)

    def _build_panel(self) -> None:
        view, values, controls = CHARTS[self.show.value]
        name, frame = self._scenarios if self._scenarios and view in _TAKE_SCENARIOS else (None, None)
        question: Question = replace(ask(view, self.rules, values), baseline=self.baseline, frame=frame)
        if frame is not None:
            controls = []
        self.panel = Panel(question, dict.fromkeys([*question.view.controls, *controls]), None, driven=True)
        self.panel.scenarios_code = name and f"rm.read_scenarios({name!r}, rules)"
        self._holder.children = [self.panel]

    def _uploaded(self, _: object) -> None:
        for file in self.chooser.value:
            self.take(file.name, bytes(file.content))

    def take(self, name: str, data: bytes) -> None:
        """Use a spreadsheet of scenarios, as if it had been uploaded.

        Parameters
        ----------
        name
            The file's name, whose suffix says what kind it is.
        data
            Its content.

        Examples
        --------
        >>> import rmlab as rm
        >>> bench = rm.bench()
        >>> bench.take("mine.csv", b"Weapon,AT,OB\\nMace,13,60")
        >>> bench.panel.data["name"].to_list()
        ['1. mace against AT 13']
        """

        def read() -> None:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, file_stem(Path(name).stem) + Path(name).suffix[:9])
                path.write_bytes(data)
                try:
                    sheet = read_scenario_sheet(path, self.rules)
                except InputError as error:
                    raise InputError(str(error).replace(str(path), path.name)) from None
            self._scenarios = path.name, sheet.frame
            self.reading.value = _how_read(path.name, sheet)
            self.show.value = "Each scenario"
            self._build_panel()

        self._guarded(read)

    def _sound(self) -> "Workbench":
        if self.message.value:
            raise InputError("a control has a bad value; mend it before saving")
        return self

    def _saved(self) -> None:
        self._guarded(self.picker.refresh)

    def __repr__(self) -> str:
        return f"Panel: the workbench, on {self.baseline}"

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return bundle(self, repr(self), self.picture.whole())
