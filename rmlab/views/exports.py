"""What a panel can hand over: its rules, its numbers, its picture, and the cell that makes it again."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import vl_convert

from rmlab.files import relative, write_bytes
from rmlab.names import key
from rmlab.ruleset.house import House
from rmlab.ruleset.value import Rules
from rmlab.views.charts import VIEWS
from rmlab.views.display import png
from rmlab.views.numbers import write_numbers
from rmlab.views.question import BASE, Output, Question, is_setting


def _file(label: str, suffix: str) -> Output:
    def write(panel: Any, name: str, overwrite: bool) -> None:
        picture, path = panel.picture, Path(name + suffix)
        if suffix in (".csv", ".xlsx"):
            write_numbers(picture, panel.question, path, overwrite=overwrite)
        elif suffix == ".svg":
            # What a screen reader says of each mark comes straight from the rows.
            svg = vl_convert.vegalite_to_svg(picture.whole(), allowed_base_urls=[])
            write_bytes(path, svg.replace(BASE, panel.question.base_name).encode(), overwrite=overwrite)
        else:
            write_bytes(path, png(picture.whole(), 2), overwrite=overwrite)

    return Output(label, lambda name: [Path(name + suffix)], write)


SAVE_RULES = Output(
    "Save rules",
    lambda name: [Path(f"{name}.toml")],
    lambda panel, name, overwrite: panel.rules.save(f"{name}.toml", name=name, overwrite=overwrite),
)
EXPORTS = _file("CSV", ".csv"), _file("Workbook", ".xlsx"), _file("PNG", ".png"), _file("SVG", ".svg")


def rules_code(rules: Rules) -> str:
    """An expression for a rule set, in built-in layers and changes. A step is named, since it is code in the notebook."""
    tables = [relative(path, Path.cwd()) for path in rules.tables.paths]
    arguments = [repr(name) for name in rules.built_ins]
    if tables:
        arguments.append(f"tables={tables!r}")
    changes = {".".join(path): value for path, value in rules.own_settings().items()}
    steps = "".join(f".with_step({getattr(step.change, '__name__', 'step')}, {step.name!r})" for step in rules.steps)
    tuning = f".tune({_literal(changes)})" if changes else ""
    return f"rm.Rules.load({', '.join(arguments)}){tuning}{steps}"


def _literal(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name!r}: {_literal(item)}" for name, item in value.items()) + "}"
    if isinstance(value, tuple | list):
        run = (
            len(value) > 5
            and all(type(item) is int for item in value)
            and list(value) == list(range(value[0], value[-1] + 1))
        )
        return f"range({value[0]}, {value[-1] + 1})" if run else "[" + ", ".join(map(_literal, value)) + "]"
    return 'float("inf")' if value == float("inf") else repr(value)


def _with_the_rule_along_x(question: Question) -> Rules:
    """A house rule that the menu's rule set lacks comes along, switched off, if the chart runs along its setting."""
    x = str(question.values.get("x"))
    if question.has_setting(x):
        return question.rules
    name = x.split(".")[1]
    written = question.declaring(x).settings.house.written_over(House())
    rule = {".".join(path): value for path, value in written.items() if key(path[1]) == key(name)}
    return question.rules.tune(rule | {f"house.{name}.enabled": False})


def panel_code(question: Question, spans: Mapping[str, object], title: str | None, scenarios: str | None) -> str:
    """A cell that makes a panel with its controls where they are now."""
    view = next(name for name, each in VIEWS.items() if each is question.view)
    rules = _with_the_rule_along_x(question)
    has_setting = replace(question, chosen=rules).has_setting
    spans = {name: span for name, span in spans.items() if has_setting(name)}
    swept = {
        name: value
        for name, value in question.values.items()
        if is_setting(name) and isinstance(value, tuple) and has_setting(name)
    }
    values = {
        name: value
        for name, value in question.values.items()
        if not is_setting(name) and (name not in question.view.defaults or value != question.view.defaults[name])
    }
    shown = ", ".join(f"{name!r}: {span!r}" for name, span in spans.items())
    controls = f"{{{shown}}}" if any(span is not None for span in spans.values()) else repr(list(spans))
    arguments = [repr(view), *(f"{name}={_literal(value)}" for name, value in values.items())]
    if swept:
        arguments.append(f"**{_literal(swept)}")
    arguments += [f"controls={controls}", "rules=rules"]
    if question.baseline:
        arguments.append(f"baseline={rules_code(question.baseline)}")
    if title:
        arguments.append(f"title={title!r}")
    if question.frame is not None:
        arguments.append(f"scenarios={scenarios or 'scenarios'}")
    return (
        f"import rmlab as rm\n\nrules = {rules_code(rules)}\nrm.panel(\n"
        + "".join(f"    {each},\n" for each in arguments)
        + ")"
    )
