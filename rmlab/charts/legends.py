"""Colour series, rule sets and cells, and make the legends that explain the colours."""

from collections.abc import Sequence
from typing import Any

import altair as alt

from rmlab.charts import naming, theme
from rmlab.charts.axes import held
from rmlab.charts.layers import COMPARED
from rmlab.charts.question import BASE, THESE
from rmlab.core.tables.model import GROUP_SIZE


def group_colour(at: int) -> str:
    """Find the colour of an armor type's group."""
    return theme.ARMOR_GROUPS[(at - 1) // GROUP_SIZE]


def colours(name: str, values: Sequence[Any]) -> alt.Scale:
    """Give each value a colour. One armor type from each of some groups takes the groups' own colours."""
    palette = theme.SERIES
    if name == "at" and len({group_colour(at) for at in values}) == len(values):
        palette = [group_colour(at) for at in values]
    return alt.Scale(domain=[naming.words(name, value) for value in values], range=palette[: len(values)])


def legend(title: str | None = None, **more: Any) -> alt.Legend:
    """Make a legend that takes as many columns as the width allows."""
    columns = alt.ExprRef(f"{theme.NARROW} ? 2 : room < 600 ? 3 : 4")
    layout: dict[str, Any] = {"columns": columns, "labelLimit": alt.ExprRef(f"{theme.NARROW} ? 125 : 220")}
    return alt.Legend(title=title, titleOrient="left", **layout | more)


def legend_if(shown: str, label: str, size: int, **more: Any) -> alt.Legend:
    """Make a legend that shrinks to nothing unless a Vega expression is true. One with no entries would break the layout."""
    return legend(
        labelExpr=f"{shown} ? ({label}) : ''",
        labelFontSize=alt.ExprRef(f"{shown} ? 12 : 0"),
        symbolSize=alt.ExprRef(f"{shown} ? {size} : 0"),
        symbolOpacity=alt.ExprRef(f"{shown} ? 1 : 0"),
        aria=False,
        **more,
    )


def legend_of_sides(size: int = 110, **more: Any) -> alt.Legend:
    """Make a legend that names the two rule sets, if both are drawn."""
    return legend_if(COMPARED, f"datum.label == '{BASE}' ? base_name : these_name", size, **more)


def one_colour() -> Any:
    return alt.value(theme.SERIES[0])


def sides(**legend_options: Any) -> alt.Color:
    """Colour the rule set blue and its baseline grey."""
    scale = alt.Scale(domain=[THESE, BASE], range=[theme.SERIES[0], theme.BASELINE])
    return alt.Color("rules:N", scale=scale, legend=legend_of_sides(**legend_options))


def series_colour(name: str, values: Sequence[Any], /, **of_legend: Any) -> alt.Color:
    """Colour each series, which are these values of a column or a setting, with a legend of dots."""
    key = legend(symbolStrokeWidth=0, symbolSize=110, symbolType="circle", **of_legend)
    return alt.Color("series:N", scale=colours(name, values), legend=key)


def gradient(title: str, length: int, **more: Any) -> alt.Legend:
    """Make the legend of a scale of colours, which is a strip of so many pixels."""
    return alt.Legend(title=title, titleOrient="left", gradientThickness=10, gradientLength=length, **more)


def heat(title: str, **more: Any) -> alt.Color:
    """Colour cells by their `value`."""
    return alt.Color("value:Q", scale=held(scheme=theme.HEAT), legend=gradient(title, 120, **more))


def rise_or_fall(title: str, **more: Any) -> alt.Color:
    """Colour cells by a change in their `value`: blue for a rise and red for a fall. They are pale in both themes."""
    far = "max(value_high, -value_low)"
    scheme = alt.SchemeParams("redblue", extent=[0.18, 0.82])
    scale = alt.Scale(scheme=scheme, domain=[alt.ExprRef(f"-{far}"), alt.ExprRef(far)])
    return alt.Color("value:Q", scale=scale, legend=gradient(title, 120, titleLimit=220, **more))


def ink_on_heat() -> alt.ExprRef:
    """Choose a colour in which text can be read on such a cell."""
    return alt.ExprRef(f"datum.value > value_low + 0.6 * (value_high - value_low) ? '{theme.PAPER}' : '{theme.INK}'")
