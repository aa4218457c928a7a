"""What the charts share: labels, scales, colours, legends and tooltips."""

from collections.abc import Sequence
from typing import Any

import altair as alt

from rmlab.charts import theme
from rmlab.charts.question import BASE, THESE, Question, is_setting
from rmlab.core.describing.labels import setting_label
from rmlab.core.rules.rmss.armor import armor_groups, armor_name
from rmlab.core.tables.model import GROUP_SIZE

RAREST = 1e-4
FEW_TICKS = alt.ExprRef("ceil(width / 70)")
ARMOR_COLUMNS = ("at", "attacker_at")
# Vega expressions, for whether any of the baseline is drawn, and for whether a row is.
COMPARED = "length(differing) > 0"
IS_DRAWN = f"datum.rules != '{BASE}' || indexof(differing, datum.series || '') >= 0"


def rows() -> alt.Chart:
    return alt.Chart(alt.NamedData("rows"))


def held(column: str = "value", *, zero: bool = False, **more: Any) -> alt.Scale:
    """A scale that fits the data, and holds still while a slider moves. Bars need `zero`."""
    low, high = f"{column}_low", f"{column}_high"
    if zero:
        low, high = f"min({low}, 0)", f"max({high}, 0)"
    return alt.Scale(domain=[alt.ExprRef(low), alt.ExprRef(high)], nice=False, zero=False, **more)


def label(name: str, question: Question) -> str:
    """What a reader calls a column or a setting."""
    if is_setting(name):
        return setting_label(question.declaring(name), name)
    if name == "ob" and question.values.get("ranks") is not None:
        return "OB besides ranks"
    return question.view.columns[name].label


def lower(words: str) -> str:
    """A label in the middle of a sentence."""
    return words if words[:2].isupper() else words[:1].lower() + words[1:]


def words(name: str, value: Any) -> str:
    """What a reader calls one value."""
    if name in ARMOR_COLUMNS and value is not None:
        return armor_name(value)
    if name == "belief":
        return f"{value:.0%}"
    if isinstance(value, bool) and is_setting(name):
        return "on" if value else "off"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if name == "armor_wear" and value is not None:
        return f"{value * 100:.10g}% worn"
    return "none" if value is None else f"{value:g}".replace("-", "−") if isinstance(value, int | float) else str(value)


def group_colour(at: int) -> str:
    return theme.ARMOR_GROUPS[(at - 1) // GROUP_SIZE]


def colours(name: str, values: Sequence[Any]) -> alt.Scale:
    """A colour for each value. One armor type from each of some groups takes the groups' own colours."""
    palette = theme.SERIES
    if name == "at" and len({group_colour(at) for at in values}) == len(values):
        palette = [group_colour(at) for at in values]
    return alt.Scale(domain=[words(name, value) for value in values], range=palette[: len(values)])


def legend(title: str | None = None, **more: Any) -> alt.Legend:
    """A legend that takes as many columns as the width allows."""
    columns = alt.ExprRef(f"{theme.NARROW} ? 2 : room < 600 ? 3 : 4")
    layout: dict[str, Any] = {"columns": columns, "labelLimit": alt.ExprRef(f"{theme.NARROW} ? 125 : 220")}
    return alt.Legend(title=title, titleOrient="left", **layout | more)


def legend_if(shown: str, label: str, size: int, **more: Any) -> alt.Legend:
    """A legend that shrinks to nothing unless a Vega expression is true. One with no entries would break the layout."""
    return legend(
        labelExpr=f"{shown} ? ({label}) : ''",
        labelFontSize=alt.ExprRef(f"{shown} ? 12 : 0"),
        symbolSize=alt.ExprRef(f"{shown} ? {size} : 0"),
        symbolOpacity=alt.ExprRef(f"{shown} ? 1 : 0"),
        aria=False,
        **more,
    )


def legend_of_sides(size: int = 110, **more: Any) -> alt.Legend:
    """Names the two rule sets, if both are drawn."""
    return legend_if(COMPARED, f"datum.label == '{BASE}' ? base_name : these_name", size, **more)


def sides(**legend_options: Any) -> alt.Color:
    scale = alt.Scale(domain=[THESE, BASE], range=[theme.SERIES[0], theme.BASELINE])
    return alt.Color("rules:N", scale=scale, legend=legend_of_sides(**legend_options))


def series_colour(name: str, values: Sequence[Any], /, **of_legend: Any) -> alt.Color:
    key = legend(symbolStrokeWidth=0, symbolSize=110, symbolType="circle", **of_legend)
    return alt.Color("series:N", scale=colours(name, values), legend=key)


def heat(title: str, **more: Any) -> alt.Color:
    key = alt.Legend(title=title, titleOrient="left", gradientThickness=10, gradientLength=120, **more)
    return alt.Color("value:Q", scale=held(scheme=theme.HEAT), legend=key)


def ink_on_heat() -> alt.ExprRef:
    return alt.ExprRef(f"datum.value > value_low + 0.6 * (value_high - value_low) ? '{theme.PAPER}' : '{theme.INK}'")


def upright(**more: Any) -> alt.Axis:
    """An x axis of names, each cut to the width that it has."""
    return alt.Axis(labelAngle=0, labelLimit=alt.ExprRef("bandwidth('x') + 8"), ticks=False, labelPadding=4, **more)


def names_down(**more: Any) -> alt.Axis:
    """A y axis of names, which leave most of a narrow chart to the data."""
    return alt.Axis(ticks=False, labelPadding=4, labelLimit=alt.ExprRef("room * 0.47"), **more)


def armor_axis(types: Sequence[int], title: str = "Target's armor type") -> alt.X:
    """Armor types by number. Where they do not all fit, each group's first is shown."""
    at = "split(datum.label, ' ')[1]"
    axis = alt.Axis(
        labelAngle=0,
        labelExpr=f"bandwidth('x') >= 12 || {at} % {GROUP_SIZE} == 1 ? {at} : ''",
        labelFontSize=alt.ExprRef(f"{theme.NARROW} ? 9 : 11"),
        labelOverlap=False,
        ticks=False,
        labelPadding=4,
    )
    scale = alt.Scale(type="band", domain=[armor_name(at) for at in sorted(types)], padding=0)
    return alt.X("x:N", title=title, axis=axis, scale=scale)


def armor_bands(types: Sequence[int], title: str = "Target's armor type", *, tinted: bool = True) -> list[alt.Chart]:
    """The five armor groups, each named above its armor types, over a tinted background or a coloured rule."""
    groups = []
    for index, (name, tint) in enumerate(zip(armor_groups(), theme.ARMOR_GROUPS, strict=True)):
        if members := [at for at in types if (at - 1) // GROUP_SIZE == index]:
            on_two_lines = "\n".join(name.rsplit(" ", 1))
            groups.append(
                {"x": armor_name(min(members)), "size": len(members), "tint": tint, "name": name, "short": on_two_lines}
            )
    base = alt.Chart(alt.InlineData(groups)).encode(alt.Fill("tint:N", scale=None))
    start, width = "scale('x', datum.x)", "datum.size * bandwidth('x')"
    look: dict[str, Any] = {"y": 0, "y2": alt.ExprRef("height"), "opacity": 0.09} if tinted else {"y": -4, "y2": -1}
    band = base.mark_rect(x=alt.ExprRef(start), x2=alt.ExprRef(f"{start} + {width}"), aria=False, **look)
    is_tight = f"{width} < 70"
    names = base.mark_text(
        style=theme.ABOVE_THE_PLOT,
        text=alt.ExprRef(f"{is_tight} ? datum.short : datum.name"),
        lineBreak="\n",
        lineHeight=10,
        fontSize=alt.ExprRef(f"{is_tight} ? 10 : 11"),
        baseline="bottom",
        dx=alt.ExprRef("(datum.size - 1) * bandwidth('x') / 2"),
        y=alt.ExprRef(f"{is_tight} && datum.short != datum.name ? -15 : -5"),
        aria=False,
    )
    return [band, names.encode(armor_axis(types, title))]


def tips(**titles: str) -> list[alt.Tooltip]:
    return [alt.Tooltip(f"{field}:N", title=title) for field, title in titles.items()]


def chance_tips(**titles: str) -> list[alt.Tooltip]:
    return [alt.Tooltip(f"{field}:Q", title=title, format=".3~%") for field, title in titles.items()]


def total_tips() -> list[alt.Tooltip]:
    return tips(total_ob="Total OB", total_db="Total DB")


def targets(base: alt.Chart, tooltip: list[alt.Tooltip], size: Any = 0.01) -> alt.Chart:
    """Points with a wide, unseen rim, so that a tooltip is easy to catch."""
    return base.mark_point(filled=True, size=size, opacity=1, stroke="transparent", strokeWidth=14).encode(
        tooltip=tooltip
    )
