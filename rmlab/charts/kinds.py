"""Every kind of chart, by the name that `rm.panel` and `rm.chart` take."""

from rmlab.charts.attack import house, lookups, spread, sweeps
from rmlab.charts.attack.calculator import CALCULATOR
from rmlab.charts.attack.defenses import DEFENSES
from rmlab.charts.character import growth
from rmlab.charts.character.build import BUILD
from rmlab.charts.fight import campaign, encounter, fights
from rmlab.charts.fight.sweep import FIGHT_SWEEP
from rmlab.charts.fight.whole_duel import WHOLE_DUEL
from rmlab.charts.workbench import changes, designing, solving

VIEWS = {
    "lines": sweeps.LINES,
    "gain": sweeps.GAIN,
    "heatmap": sweeps.HEATMAP,
    "calculator": CALCULATOR,
    "hits": spread.HITS,
    "tail": spread.TAIL,
    "criticals": spread.CRITICALS,
    "roll": lookups.ROLL,
    "table": lookups.TABLE,
    "totals": lookups.TOTALS,
    "costs": growth.COSTS,
    "point": growth.POINT,
    "allowance": growth.ALLOWANCE,
    "degrees": growth.DEGREES,
    "defenses": DEFENSES,
    "timeline": house.TIMELINE,
    "channeling": house.CHANNELING,
    "design": designing.DESIGN,
    "duel": fights.DUEL,
    "length": fights.LENGTH,
    "whole duel": WHOLE_DUEL,
    "sweep": FIGHT_SWEEP,
    "encounter": encounter.ENCOUNTER,
    "campaign": campaign.CAMPAIGN,
    "tactics": fights.TACTICS,
    "life": fights.LIFE,
    "fighter": fights.FIGHTER,
    "build": BUILD,
    "worth": changes.WORTH,
    "scenarios": changes.SCENARIOS,
    "split": changes.SPLIT,
    "sensitivity": changes.SENSITIVITY,
    "solve": solving.SOLVE,
    "impact": changes.IMPACT,
}
