"""Start a layer from the chart's rows, and give it the tooltips of the chart's figures."""

from collections.abc import Sequence

import altair as alt

from rmlab.charts.figures import UNDER, Figure
from rmlab.charts.question import BASE

# Vega expressions, for whether any of the baseline is drawn, and for whether a row is.
COMPARED = "length(differing) > 0"
IS_DRAWN = f"datum.rules != '{BASE}' || indexof(differing, datum.series || '') >= 0"
_RULES_LABEL = "rules_label"
_ENDS = {"low": "From", "high": "To"}


def plotted_rows() -> alt.Chart:
    """Start a layer that plots the answer's rows."""
    return alt.Chart(alt.NamedData("rows"))


def with_tooltips(layer: alt.Chart, figures: Sequence[Figure]) -> alt.Chart:
    """Give each mark of a layer a tooltip of these figures. The ends of an interval stand under their figure."""
    tips = []
    for figure in (each for each in figures if each.in_tooltip):
        tips.append(_tip(_RULES_LABEL if figure == UNDER else figure.field, figure.label, figure.format))
        tips += [_tip(column, _ENDS[end], figure.format) for end, column in figure.ends.items()]
    if UNDER in figures:  # A tooltip calls a rule set what the legend calls it.
        layer = layer.transform_calculate(_RULES_LABEL, f"datum.rules == '{BASE}' ? base_name : these_name")
    return layer.encode(tooltip=tips)


def _tip(column: str, title: str, style: str | None) -> alt.Tooltip:
    return alt.Tooltip(f"{column}:{'N' if style is None else 'Q'}", title=title, format=style or alt.Undefined)
