"""Exact Rolemaster combat odds: see what a rule really does."""

import sys
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

# The public names, for editors and mypy. `_HOMES` has the same ones for Python itself.
if TYPE_CHECKING:
    from rmlab import aernth as aernth
    from rmlab import ars_certo as ars_certo
    from rmlab import rmss as rmss
    from rmlab.character.build import build as build
    from rmlab.charts.asking import chart as chart
    from rmlab.charts.table import show as show
    from rmlab.core.engine.exact.odds import odds as odds
    from rmlab.core.engine.exact.outcomes import outcomes as outcomes
    from rmlab.core.engine.expressions import absorb_chance as absorb_chance
    from rmlab.core.engine.expressions import armor_points as armor_points
    from rmlab.core.engine.expressions import range_modifier as range_modifier
    from rmlab.core.engine.expressions import rank_bonus as rank_bonus
    from rmlab.core.engine.grid import grid as grid
    from rmlab.core.engine.sample.resolve import resolve as resolve
    from rmlab.core.rule_set import Rules as Rules
    from rmlab.errors import InputError as InputError
    from rmlab.fight.armor_life import armor_life as armor_life
    from rmlab.fight.attacks_to_defeat import attacks_to_defeat as attacks_to_defeat
    from rmlab.fight.campaign import campaign as campaign
    from rmlab.fight.duel import duel as duel
    from rmlab.fight.duel import skirmish as skirmish
    from rmlab.fight.tactics import tactics as tactics
    from rmlab.fighters.fighter import Fighter as Fighter
    from rmlab.files.scenarios import read_scenarios as read_scenarios
    from rmlab.files.tables.loading import check_tables as check_tables
    from rmlab.files.tables.writers.critical import export_criticals as export_criticals
    from rmlab.lab.bench.screen import bench as bench
    from rmlab.lab.lesson import exercise as exercise
    from rmlab.lab.lesson import reroll as reroll
    from rmlab.lab.report.report import report as report
    from rmlab.lab.rule_writer.screen import write_rule as write_rule
    from rmlab.lab.screens import panel as panel
    from rmlab.lab.upload.screen import upload as upload
    from rmlab.workbench.aims import check_aims as check_aims
    from rmlab.workbench.compare import compare as compare
    from rmlab.workbench.design import design as design
    from rmlab.workbench.impact import impact as impact
    from rmlab.workbench.split import split as split
    from rmlab.workbench.sweep import sweep as sweep
    from rmlab.workbench.tuning import sensitivity as sensitivity
    from rmlab.workbench.tuning import solve as solve

# Each name is imported on first use. So a script loads neither Altair nor Jupyter unless it draws, and the command is
# ready for Ctrl-C before the second that Polars and NumPy take.
_MODULES = ("aernth", "ars_certo", "rmss")
_HOMES = {
    "Fighter": "rmlab.fighters.fighter",
    "InputError": "rmlab.errors",
    "Rules": "rmlab.core.rule_set",
    "absorb_chance": "rmlab.core.engine.expressions",
    "armor_life": "rmlab.fight.armor_life",
    "armor_points": "rmlab.core.engine.expressions",
    "attacks_to_defeat": "rmlab.fight.attacks_to_defeat",
    "bench": "rmlab.lab.bench.screen",
    "build": "rmlab.character.build",
    "campaign": "rmlab.fight.campaign",
    "chart": "rmlab.charts.asking",
    "check_aims": "rmlab.workbench.aims",
    "check_tables": "rmlab.files.tables.loading",
    "compare": "rmlab.workbench.compare",
    "design": "rmlab.workbench.design",
    "duel": "rmlab.fight.duel",
    "exercise": "rmlab.lab.lesson",
    "export_criticals": "rmlab.files.tables.writers.critical",
    "grid": "rmlab.core.engine.grid",
    "impact": "rmlab.workbench.impact",
    "odds": "rmlab.core.engine.exact.odds",
    "outcomes": "rmlab.core.engine.exact.outcomes",
    "panel": "rmlab.lab.screens",
    "range_modifier": "rmlab.core.engine.expressions",
    "rank_bonus": "rmlab.core.engine.expressions",
    "read_scenarios": "rmlab.files.scenarios",
    "report": "rmlab.lab.report.report",
    "reroll": "rmlab.lab.lesson",
    "resolve": "rmlab.core.engine.sample.resolve",
    "sensitivity": "rmlab.workbench.tuning",
    "show": "rmlab.charts.table",
    "skirmish": "rmlab.fight.duel",
    "solve": "rmlab.workbench.tuning",
    "split": "rmlab.workbench.split",
    "sweep": "rmlab.workbench.sweep",
    "tactics": "rmlab.fight.tactics",
    "upload": "rmlab.lab.upload.screen",
    "write_rule": "rmlab.lab.rule_writer.screen",
}

if not TYPE_CHECKING:  # mypy would take a list that it cannot read for an empty one.
    __all__ = sorted([*_MODULES, *_HOMES])


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"rmlab.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'rmlab' has no attribute {name!r}")
    # A notebook may draw Altair charts of its own from nothing but `odds`.
    if _HOMES[name].startswith(("rmlab.charts.", "rmlab.lab.")) or {"altair", "ipykernel"} <= sys.modules.keys():
        _show_charts_offline()
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted([*_MODULES, *_HOMES])


@cache  # Only once, so that a user can then choose another renderer.
def _show_charts_offline() -> None:
    """Have Jupyter show every Altair chart in the lab's widget, since Altair's own renderers need a network.

    The lab is imported only when a chart is shown.
    """
    import altair as alt

    def render(spec: dict[str, Any], **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        from rmlab.lab.widgets.chart import bundle_chart

        return bundle_chart(spec)

    alt.renderers.register("rmlab", render)
    alt.renderers.enable("rmlab")
