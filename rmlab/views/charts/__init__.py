"""Every kind of chart, by the name that `rm.panel` and `rm.chart` take."""

from rmlab.views.charts import spread, sweeps

VIEWS = {
    "lines": sweeps.LINES,
    "gain": sweeps.GAIN,
    "heatmap": sweeps.HEATMAP,
    "hits": spread.HITS,
    "tail": spread.TAIL,
    "criticals": spread.CRITICALS,
}
