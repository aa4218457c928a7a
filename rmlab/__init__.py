"""Exact Rolemaster combat odds: see what a rule really does."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rmlab import aernth, ars_certo, rmss
    from rmlab.character.build import build
    from rmlab.engine.expressions import absorb_chance, armor_points, range_modifier, rank_bonus
    from rmlab.engine.grid import grid
    from rmlab.engine.odds import odds
    from rmlab.engine.outcomes import outcomes
    from rmlab.engine.resolve import resolve
    from rmlab.errors import InputError
    from rmlab.fight.armor_life import armor_life
    from rmlab.fight.attacks_to_defeat import attacks_to_defeat
    from rmlab.fight.campaign import campaign
    from rmlab.fight.duel import duel, skirmish
    from rmlab.fight.fighter import Fighter
    from rmlab.fight.tactics import tactics
    from rmlab.ruleset.value import Rules
    from rmlab.tables.critical_sheets import export_criticals
    from rmlab.tables.loading import check_tables
    from rmlab.views.asking import chart
    from rmlab.views.lesson import exercise, reroll
    from rmlab.views.panel import panel
    from rmlab.views.rule_writer import write_rule
    from rmlab.views.table import show
    from rmlab.views.upload import upload
    from rmlab.views.workbench import bench
    from rmlab.workbench.aims import check_aims
    from rmlab.workbench.compare import compare
    from rmlab.workbench.design import design
    from rmlab.workbench.impact import impact
    from rmlab.workbench.sheets import read_scenarios
    from rmlab.workbench.split import split
    from rmlab.workbench.sweep import sweep
    from rmlab.workbench.tuning import sensitivity, solve

# Each name is imported on first use. So a script loads neither Altair nor Jupyter unless it draws, and the command is
# ready for Ctrl-C before the second that Polars and NumPy take.
_MODULES = ("aernth", "ars_certo", "rmss")
_HOMES = {
    "Fighter": "rmlab.fight.fighter",
    "InputError": "rmlab.errors",
    "Rules": "rmlab.ruleset.value",
    "absorb_chance": "rmlab.engine.expressions",
    "armor_life": "rmlab.fight.armor_life",
    "armor_points": "rmlab.engine.expressions",
    "attacks_to_defeat": "rmlab.fight.attacks_to_defeat",
    "bench": "rmlab.views.workbench",
    "build": "rmlab.character.build",
    "campaign": "rmlab.fight.campaign",
    "chart": "rmlab.views.asking",
    "check_aims": "rmlab.workbench.aims",
    "check_tables": "rmlab.tables.loading",
    "compare": "rmlab.workbench.compare",
    "design": "rmlab.workbench.design",
    "duel": "rmlab.fight.duel",
    "exercise": "rmlab.views.lesson",
    "export_criticals": "rmlab.tables.critical_sheets",
    "grid": "rmlab.engine.grid",
    "impact": "rmlab.workbench.impact",
    "odds": "rmlab.engine.odds",
    "outcomes": "rmlab.engine.outcomes",
    "panel": "rmlab.views.panel",
    "range_modifier": "rmlab.engine.expressions",
    "rank_bonus": "rmlab.engine.expressions",
    "read_scenarios": "rmlab.workbench.sheets",
    "reroll": "rmlab.views.lesson",
    "resolve": "rmlab.engine.resolve",
    "sensitivity": "rmlab.workbench.tuning",
    "show": "rmlab.views.table",
    "skirmish": "rmlab.fight.duel",
    "solve": "rmlab.workbench.tuning",
    "split": "rmlab.workbench.split",
    "sweep": "rmlab.workbench.sweep",
    "tactics": "rmlab.fight.tactics",
    "upload": "rmlab.views.upload",
    "write_rule": "rmlab.views.rule_writer",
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
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'rmlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
