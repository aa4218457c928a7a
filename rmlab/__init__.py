"""Exact Rolemaster combat odds: see what a rule really does."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rmlab import aernth, ars_certo, rmss
    from rmlab.character.build import build
    from rmlab.charts.asking import chart
    from rmlab.charts.table import show
    from rmlab.core.engine.expressions import absorb_chance, armor_points, range_modifier, rank_bonus
    from rmlab.core.engine.grid import grid
    from rmlab.core.engine.odds import odds
    from rmlab.core.engine.outcomes import outcomes
    from rmlab.core.engine.resolve import resolve
    from rmlab.core.rule_set import Rules
    from rmlab.errors import InputError
    from rmlab.fight.armor_life import armor_life
    from rmlab.fight.attacks_to_defeat import attacks_to_defeat
    from rmlab.fight.campaign import campaign
    from rmlab.fight.duel import duel, skirmish
    from rmlab.fight.tactics import tactics
    from rmlab.fighters.fighter import Fighter
    from rmlab.files.scenarios.sheets import read_scenarios
    from rmlab.files.tables.critical_sheets import export_criticals
    from rmlab.files.tables.loading import check_tables
    from rmlab.lab.bench.screen import bench
    from rmlab.lab.lesson import exercise, reroll
    from rmlab.lab.panel.panel import panel
    from rmlab.lab.rule_writer.screen import write_rule
    from rmlab.lab.upload import upload
    from rmlab.workbench.aims import check_aims
    from rmlab.workbench.compare import compare
    from rmlab.workbench.design import design
    from rmlab.workbench.impact import impact
    from rmlab.workbench.split import split
    from rmlab.workbench.sweep import sweep
    from rmlab.workbench.tuning import sensitivity, solve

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
    "export_criticals": "rmlab.files.tables.critical_sheets",
    "grid": "rmlab.core.engine.grid",
    "impact": "rmlab.workbench.impact",
    "odds": "rmlab.core.engine.odds",
    "outcomes": "rmlab.core.engine.outcomes",
    "panel": "rmlab.lab.panel.panel",
    "range_modifier": "rmlab.core.engine.expressions",
    "rank_bonus": "rmlab.core.engine.expressions",
    "read_scenarios": "rmlab.files.scenarios.sheets",
    "reroll": "rmlab.lab.lesson",
    "resolve": "rmlab.core.engine.resolve",
    "sensitivity": "rmlab.workbench.tuning",
    "show": "rmlab.charts.table",
    "skirmish": "rmlab.fight.duel",
    "solve": "rmlab.workbench.tuning",
    "split": "rmlab.workbench.split",
    "sweep": "rmlab.workbench.sweep",
    "tactics": "rmlab.fight.tactics",
    "upload": "rmlab.lab.upload",
    "write_rule": "rmlab.lab.rule_writer.screen",
}

__all__ = [
    "Fighter",
    "InputError",
    "Rules",
    "absorb_chance",
    "aernth",
    "armor_life",
    "armor_points",
    "ars_certo",
    "attacks_to_defeat",
    "bench",
    "build",
    "campaign",
    "chart",
    "check_aims",
    "check_tables",
    "compare",
    "design",
    "duel",
    "exercise",
    "export_criticals",
    "grid",
    "impact",
    "odds",
    "outcomes",
    "panel",
    "range_modifier",
    "rank_bonus",
    "read_scenarios",
    "reroll",
    "resolve",
    "rmss",
    "sensitivity",
    "show",
    "skirmish",
    "solve",
    "split",
    "sweep",
    "tactics",
    "upload",
    "write_rule",
]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"rmlab.{name}")
    if name in _HOMES:
        if _HOMES[name].startswith("rmlab.charts"):
            import_module("rmlab.lab")  # It tells Altair how to show a chart with no network.
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'rmlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
