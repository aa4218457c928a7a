"""Write the cell that makes a panel again, for *Copy as code*."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from rmlab.charts.behaviours import BEHAVIOURS
from rmlab.charts.kinds import VIEWS
from rmlab.charts.question import Question, is_setting
from rmlab.core.house.house import House
from rmlab.core.layers.building import written_changes
from rmlab.core.rule_set import Rules
from rmlab.errors import InputError
from rmlab.fighters.fighter import Fighter
from rmlab.fighters.traits import trait_of
from rmlab.files.disk import relative
from rmlab.files.tables.saved import my_weapons, table_folders
from rmlab.names import key

_SHORTEST_RANGE = 6


def panel_code(question: Question, spans: Mapping[str, object], title: str) -> str:
    """Write a cell that makes a panel with its controls where they are now. It needs nothing that is not saved."""
    view, added = question.view, {BEHAVIOURS, *question.chosen.diff(question.untuned)}
    values = {name: value for name, value in question.values.items() if name not in added}
    rules = _with_the_rule_along_x(replace(question, values=values))
    has_setting = replace(question, chosen=rules).has_setting
    spans = {name: span for name, span in spans.items() if has_setting(name)}
    # The rules take in the other settings: they cannot hold a list, nor what a behaviour adds to them.
    apart = {
        name: value
        for name, value in question.values.items()
        if is_setting(name) and has_setting(name) and (isinstance(value, tuple) or name in added)
    }
    arguments = [
        repr(next(name for name, each in VIEWS.items() if (each.answer, each.draw) == (view.answer, view.draw)))
    ]
    values = {name: value for name, value in question.values.items() if not trait_of(name)}
    for name, value in (values | ({"traits": question.traits} if question.traits else {})).items():
        if not is_setting(name) and has_setting(name) and (name not in view.defaults or value != view.defaults[name]):
            arguments.append(f"{name}={_literal(value)}")
    if apart:
        arguments.append(f"**{_literal(apart)}")
    controls = dict(spans) if any(span is not None for span in spans.values()) else list(spans)
    arguments += [f"controls={controls!r}", "rules=rules"]
    if question.baseline:
        arguments.append(f"baseline={rules_code(question.baseline)}")
    if question.axis:
        arguments.append(f"axis={question.axis!r}")
    if title != view.title(question):
        arguments.append(f"title={title!r}")
    lines = ["import rmlab as rm", "", f"rules = {rules_code(rules)}"]
    if question.frame is not None:
        lines = ["import polars as pl", *lines, f"scenarios = {_frame_code(question.frame)}"]
        arguments.append("scenarios=scenarios")
    return "\n".join([*lines, "rm.panel(", *(f"    {each}," for each in arguments), ")"])


def rules_code(rules: Rules) -> str:
    """Write an expression for a rule set. A step is named, since it is code in the notebook."""
    if rules.tables.unsaved:
        raise InputError(f"the {rules.tables.unsaved[0]} is not saved yet, so no code can name it; save that weapon")
    saved = {path.resolve(): name for name, path in (table_folders() | my_weapons()).items()}
    tables = [saved.get(path) or relative(path, Path.cwd()) for path in rules.tables.paths]
    names, changes = _names_and_changes(rules, tables)
    arguments = [*map(repr, names), *([f"tables={tables!r}"] if tables else [])]
    tuning = f".tune({_literal({'.'.join(path): value for path, value in changes.items()})})" if changes else ""
    steps = "".join(f".with_step({getattr(step.change, '__name__', 'step')}, {step.name!r})" for step in rules.steps)
    return f"rm.Rules.load({', '.join(arguments)}){tuning}{steps}"


def _names_and_changes(rules: Rules, tables: list[str]) -> tuple[list[str], Mapping[tuple[str, ...], object]]:
    """Part a rule set into the names to load and the settings to tune.

    Saved rules go by the names that the caption shows, if those still load them. Others are spelt out.
    """
    names = rules.name.split(" + ")
    if rules.files_seen and rules.name != Rules.load(*rules.built_ins).name:
        with suppress(InputError):
            loaded = Rules.load(*names, tables=tables)
            changes = written_changes(loaded.settings, rules.settings)
            tuned = loaded.tune({".".join(path): value for path, value in changes.items()})
            if (tuned.settings, tuned.tables) == (rules.settings, rules.tables):
                return names, changes
    return list(rules.built_ins), rules.own_settings()


def _frame_code(frame: pl.DataFrame) -> str:
    """Write an expression for a frame, with text for each column that holds neither numbers nor flags."""
    plain = frame.with_columns(
        pl.exclude(pl.Boolean, *{each for each in frame.dtypes if each.is_numeric()}).cast(pl.String)
    )
    columns = (f"    {column.name!r}: {_literal(column.to_list())}," for column in plain)
    return "\n".join(["pl.DataFrame({", *columns, "}, strict=False)"])


def _literal(value: object) -> str:
    """Write a value as Python. A long, even run of whole numbers becomes a `range`."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name!r}: {_literal(item)}" for name, item in value.items()) + "}"
    if isinstance(value, tuple | list):
        is_whole = len(value) >= _SHORTEST_RANGE and all(type(item) is int for item in value)
        if is_whole and (step := value[1] - value[0]) > 0 and list(value) == list(range(value[0], value[-1] + 1, step)):
            return f"range({value[0]}, {value[-1] + 1}{f', {step}' if step > 1 else ''})"
        return "[" + ", ".join(map(_literal, value)) + "]"
    if isinstance(value, Fighter):
        fields = ", ".join(f"{name}={_literal(item)}" for name, item in value.given().items())
        return f"rm.Fighter({fields}, rules=rules)"
    if isinstance(value, Path):
        return repr(value.as_posix())
    return f'float("{value}")' if isinstance(value, float) and not math.isfinite(value) else repr(value)


def _with_the_rule_along_x(question: Question) -> Rules:
    """Add to the rules, switched off, a house rule that they lack if the chart runs along its setting or its trait."""
    x = str(question.values.get("x"))
    if question.has_setting(x):
        return question.rules
    house = question.declaring(x).settings.house
    name = x.split(".")[1] if is_setting(x) else house.traits[x.partition("_")[2]].name
    written = house.written_over(House())
    rule = {".".join(path): value for path, value in written.items() if key(path[1]) == key(name)}
    return question.rules.tune(rule | {f"house.{name}.enabled": False})
