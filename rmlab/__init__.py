"""Exact Rolemaster combat odds: see what a rule really does."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rmlab import aernth, ars_certo, rmss
from rmlab.attack.grid import grid
from rmlab.attack.odds import odds
from rmlab.attack.outcomes import outcomes
from rmlab.attack.resolve import resolve
from rmlab.errors import InputError
from rmlab.fight.defeat import armor_life, attacks_to_defeat
from rmlab.fight.duel import duel, skirmish
from rmlab.fight.fighter import Fighter
from rmlab.fight.tactics import tactics
from rmlab.rules.armor import absorb_chance, armor_points
from rmlab.rules.ranges import range_modifier
from rmlab.rules.ranks import rank_bonus
from rmlab.rules.value import Rules
from rmlab.tables.loading import check_tables
from rmlab.workbench.aims import check_aims
from rmlab.workbench.compare import compare, split
from rmlab.workbench.design import design
from rmlab.workbench.impact import impact
from rmlab.workbench.sheets import read_scenarios
from rmlab.workbench.tuning import sensitivity, solve

if TYPE_CHECKING:
    from rmlab.views.lesson import exercise, reroll
    from rmlab.views.panel import panel
    from rmlab.views.picture import chart
    from rmlab.views.table import show
    from rmlab.views.upload import upload
    from rmlab.views.workbench import bench

# These load Altair and Jupyter, so they are imported on first use.
_LAZY = {
    "bench": "rmlab.views.workbench",
    "upload": "rmlab.views.upload",
    "exercise": "rmlab.views.lesson",
    "reroll": "rmlab.views.lesson",
    "chart": "rmlab.views.picture",
    "panel": "rmlab.views.panel",
    "show": "rmlab.views.table",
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
    "chart",
    "check_aims",
    "check_tables",
    "compare",
    "design",
    "duel",
    "exercise",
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
    "tactics",
    "upload",
]


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    raise AttributeError(f"module 'rmlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
