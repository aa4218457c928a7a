"""Every kind of chart, by the name that `rm.panel` and `rm.chart` take."""

from rmlab.views.charts import (
    campaign,
    changes,
    designing,
    encounter,
    fights,
    growth,
    house,
    lookups,
    solving,
    spread,
    sweeps,
)
from rmlab.views.charts.calculator import CALCULATOR
from rmlab.views.charts.character import BUILD
from rmlab.views.charts.defenses import DEFENSES
from rmlab.views.charts.fight_sweep import FIGHT_SWEEP
from rmlab.views.charts.whole_duel import WHOLE_DUEL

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
