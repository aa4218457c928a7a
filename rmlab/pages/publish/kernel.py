"""Describe each output, and note what was used, inside the notebook's kernel while it is published."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from types import ModuleType
from typing import Any

import altair as alt
import polars as pl
from IPython.core.formatters import BaseFormatter
from IPython.core.getipython import get_ipython

from rmlab.ars_certo.declaration import declare
from rmlab.charts.asking import ask, chart
from rmlab.charts.picture import bundle_picture
from rmlab.charts.question import PRIVATE_CELLS, Question
from rmlab.charts.table import ShownTable, show
from rmlab.core.engine.checks import one_row
from rmlab.core.engine.sample.blow import Blow
from rmlab.core.my_weapons import rules_for
from rmlab.core.rule_set import Rules
from rmlab.core.tables.library import Tables
from rmlab.lab.lesson import Exercise, RerollBox
from rmlab.lab.panel.panel import Panel
from rmlab.lab.upload.screen import Upload
from rmlab.lab.widgets.download import OfferedFile
from rmlab.pages.publish import PAGE_TYPE
from rmlab.pages.publish.footer import own_tables, rules_in_full
from rmlab.pages.publish.states import CELLS_LEFT_OUT, Budget

_ROWS = 40
# This leaves twelve rolls, with first dice from 01 to 100.
_PRIVATE_STRIDE = 9


@dataclass
class _Used:
    """What the notebook has used. While it is `checking` its prose, what it tries is no part of the page.

    `rules` has each rule set by its name and its hash, and by the panel that used it, if one did.
    """

    rules: dict[tuple[str, Panel | None], Rules] = field(default_factory=dict)
    seeds: set[int] = field(default_factory=set)
    panels: list[Panel] = field(default_factory=list)
    table_paths: set[Path] = field(default_factory=set)
    checking: bool = False
    budget: Budget | None = None


_used = _Used()


def install(package: ModuleType, bytes_of_data: int, panels: int, seconds: float, live: bool) -> None:
    """Have this kernel describe its outputs for a page, and note each call to a public function of the `package`.

    That is the notebook's `rmlab`. The page's panels share the bytes, and each has so many seconds. Unless `live`,
    there will only be pictures.
    """
    budget = _used.budget = Budget(bytes_of_data, panels, seconds) if live else None

    class Describe(BaseFormatter):
        format_type, _return_type = PAGE_TYPE, (dict,)

        def __call__(self, shown: object) -> dict[str, object] | None:
            return None if isinstance(shown, type) else _describe(shown, budget)

    shell: Any = get_ipython()
    shell.display_formatter.formatters[PAGE_TYPE] = Describe(parent=shell.display_formatter)
    shell.display_formatter.active_types.append(PAGE_TYPE)
    if live:  # The page draws these itself, so their pictures need not be made.
        for kind in (Panel, Upload):
            shell.display_formatter.mimebundle_formatter.for_type(kind, lambda _: {})
    alt.renderers.register(
        "rmlab page",
        lambda spec, **_: (
            {PAGE_TYPE: {"kind": "chart", "spec": json.dumps(spec)}} | bundle_picture("Chart", spec)[0],
            {},
        ),
    )
    for module in (package, package.aernth, package.ars_certo, package.rmss):
        for name in module.__all__:
            if inspect.isfunction(function := getattr(module, name)):
                setattr(module, name, _noting(function))
    alt.renderers.enable("rmlab page")  # This comes last, since the first use of those names enables the lab's.


def _noting(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a public function, so that the rules and the seed of each call are noted.

    Only the notebook calls through these names, so the footer lists what it asked for and not each step of a search.
    """

    @wraps(function)
    def noted(*arguments: Any, **named: Any) -> Any:
        result = function(*arguments, **named)
        call = inspect.signature(function).bind(*arguments, **named)
        call.apply_defaults()
        given = call.arguments
        if isinstance(result, Panel):
            if not _used.checking:
                _used.panels.append(result)
            _note_question(result.question, result)
        elif function is chart:
            _note_question(ask(given["view"], given["rules"], given["values"], given["baseline"]))
        elif function is declare and given["rules"] is None:
            _note(Rules.load("ars-certo"))
        else:
            for name in ("rules", "before", "after"):
                if name in given:
                    _note(rules_for(_attacks_in(given), given[name]))
            if given.get("seed") is not None:
                _note_seed(int(given["seed"]))
        return result

    return noted


def _attacks_in(arguments: dict[str, Any]) -> pl.DataFrame:
    """Find the attacks that a call was asked about, which may name a weapon from the author's own tables."""
    if "scenario" in arguments:
        return one_row(arguments["scenario"])
    return arguments["scenarios"].lazy().collect() if "scenarios" in arguments else pl.DataFrame()


def checking(is_checking: bool) -> None:
    """Say, before each cell, whether it only checks the prose."""
    _used.checking = is_checking


def _note(rules: Rules, panel: Panel | None = None) -> None:
    _used.table_paths.update(rules.tables.paths)
    if not _used.checking:
        _used.rules.setdefault((f"{rules}{hash(rules)}", panel), rules)


def _note_seed(seed: int) -> None:
    if not _used.checking:
        _used.seeds.add(seed)


def _note_question(question: Question, panel: Panel | None = None) -> None:
    _note(question.rules, panel)
    if question.baseline is not None:
        _note(question.baseline, panel)
    if "seed" in question.values:
        _note_seed(question["seed"])


def _describe(shown: object, budget: Budget | None) -> dict[str, object] | None:
    """Make the block for one of our outputs, or None for any other. With no budget there will only be pictures."""
    if isinstance(shown, Upload):
        return {"kind": "withheld", "why": "the panel for uploading tables is left out"}
    if isinstance(shown, alt.TopLevelMixin) and PRIVATE_CELLS in shown.to_json(validate=False, indent=None):
        return {"kind": "withheld", "why": f"a chart {CELLS_LEFT_OUT}"}
    if isinstance(shown, Panel):
        _note_question(shown.question, shown)
        picture = shown.picture
        if PRIVATE_CELLS in picture.answer.rows.columns:
            return {"kind": "withheld", "why": f'"{picture.title}" {CELLS_LEFT_OUT}'}
        if budget:
            return budget.block_for(shown)
        words = {"title": picture.title, "subtitle": picture.answer.subtitle, "note": picture.answer.note}
        return {"kind": "panel", "spec": json.dumps(picture.whole()), **words}
    if isinstance(shown, RerollBox):
        return {
            "kind": "rolls",
            "rolls": [blow._repr_html_() for blow in _rolls_to_publish(shown)] if budget else [],
            "first": shown.blow._repr_html_(),
            "text": repr(shown.blow),
        }
    if isinstance(shown, OfferedFile):
        return {"kind": "file", "label": shown.label, "name": shown.name, "text": shown.text}
    if isinstance(shown, Exercise):
        return {"kind": "exercise", "question": shown.question, "answer": shown.answer}
    if isinstance(shown, pl.DataFrame) and shown.width:
        shown = show(
            shown.head(_ROWS), note=f"The first {_ROWS} of {shown.height:,} rows." if shown.height > _ROWS else None
        )
    if isinstance(shown, ShownTable):
        table = {
            "headings": list(shown.headings.values()),
            "right": [name in shown.numbers for name in shown.headings],
            "rows": shown.text.rows(),
        }
        return {"kind": "table", "title": shown.title, "note": shown.note} | table
    return None


def _rolls_to_publish(roller: RerollBox) -> list[Blow]:
    """Choose the rolls for a page. Each quotes a cell, so all hundred would give away a column of the author's table."""
    rolls = roller.every_roll()
    return rolls[::_PRIVATE_STRIDE] if roller.rules.tables != Tables() else rolls


def ledger() -> dict[str, object]:
    """Report the rule sets and seeds that the notebook used, for the footer.

    `fixed_rules` leaves out those of the panels on the page, which a reader can change. It also has the tables' paths, to
    be kept out of the page, and the panels that could use the room that others left.
    """
    for panel in _used.panels:  # A cell may have moved its controls, and then shown only its chart or its data.
        _note_question(panel.question, panel)
    live = _used.budget.panels if _used.budget else []
    used = [(panel, rules_in_full(rules)) for (_, panel), rules in _used.rules.items()]
    report = {
        "rules": json.dumps([words for _, words in used]),
        "fixed_rules": [words for panel, words in used if panel not in live],
        "tables": sorted({name for rules in _used.rules.values() for name in own_tables(rules)}),
        "seeds": sorted(_used.seeds),
        "paths": sorted(map(str, _used.table_paths)),
        "roomier": _used.budget.roomier() if _used.budget else {},
    }
    return {PAGE_TYPE: report}
