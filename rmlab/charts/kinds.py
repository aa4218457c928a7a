"""List every kind of chart, by the name that `rm.panel` and `rm.chart` take. A new one is added here."""

from rmlab.charts.attack import aernth, calculator, defenses, distribution, lookups, sweeps
from rmlab.charts.change import with_the_change
from rmlab.charts.character import build, growth
from rmlab.charts.fight import (
    armor_life,
    best_tactics,
    campaign,
    duel,
    duel_change,
    encounter,
    fighter,
    sweep,
    tactics,
    whole_duel,
)
from rmlab.charts.workbench import changes, designing, solving, worth

VIEWS = {
    "lines": sweeps.LINES,
    "gain": sweeps.GAIN,
    "heatmap": sweeps.HEATMAP,
    "calculator": with_the_change(calculator.CALCULATOR),
    "hits": distribution.HITS,
    "tail": distribution.TAIL,
    "criticals": distribution.CRITICALS,
    "roll": lookups.ROLL,
    "table": lookups.TABLE,
    "totals": lookups.BY_TOTAL,
    "costs": growth.COSTS,
    "point": growth.POINT,
    "allowance": growth.ALLOWANCE,
    "degrees": growth.DEGREES,
    "defenses": defenses.DEFENSES,
    "timeline": aernth.TIMELINE,
    "channeling": aernth.CHANNELING,
    "design": designing.DESIGN,
    "duel": with_the_change(duel.DUEL),
    "length": with_the_change(duel.LENGTH),
    "whole duel": whole_duel.WHOLE_DUEL,
    "duel change": duel_change.DUEL_CHANGE,
    "sweep": sweep.FIGHT_SWEEP,
    "encounter": encounter.ENCOUNTER,
    "campaign": campaign.CAMPAIGN,
    "tactics": tactics.TACTICS,
    "best tactics": best_tactics.BEST_TACTICS,
    "life": armor_life.LIFE,
    "fighter": fighter.FIGHTER,
    "build": build.BUILD,
    "worth": worth.WORTH,
    "scenarios": changes.SCENARIOS,
    "split": changes.SPLIT,
    "sensitivity": changes.SENSITIVITY,
    "solve": solving.SOLVE,
    "impact": changes.IMPACT,
}
