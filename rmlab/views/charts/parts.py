"""What the charts share: labels, axes, colours and the words under a title."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import polars as pl

from rmlab.engine.grid import is_many
from rmlab.engine.odds import RESULTS
from rmlab.rules.armor import armor_groups, armor_name
from rmlab.ruleset.changes import find
from rmlab.ruleset.provenance import provenance
from rmlab.tables.model import GROUP_SIZE
from rmlab.views import theme
from rmlab.views.question import BASE, THESE, Question, is_setting

RAREST = 1e-4
_NARROW = "windowSize()[0] < 600"
# The baseline's name in the middle of a label, as a Vega expression.
BASE_WORDS = "lower(slice(base, 0, 1)) + slice(base, 1)"


def rows() -> alt.Chart:
    return alt.Chart(alt.NamedData("rows"))


def held(column: str = "value", **more: Any) -> alt.Scale:
    """A scale that holds still while a slider moves."""
    return alt.Scale(domain=[alt.ExprRef(f"{column}_low"), alt.ExprRef(f"{column}_high")], **more)


def label(name: str, question: Question) -> str:
    """What a reader calls a column or a setting."""
    return (
        find(question.declaring(name).settings, name).label if is_setting(name) else question.view.columns[name].label
    )


def lower(words: str) -> str:
    """A label in the middle of a sentence."""
    return words if words[:2].isupper() else words[:1].lower() + words[1:]


def words(name: str, value: Any) -> str:
    """What a reader calls one value."""
    if name in ("at", "attacker_at") and value is not None:
        return armor_name(value)
    if name == "belief":
        return f"{value:.0%}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if name == "armor_wear" and value is not None:
        return f"{value:.0%} worn"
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
    return alt.Legend(
        labelExpr=f"datum.label == '{BASE}' ? base : datum.label",
        title=title,
        titleOrient="left",
        columns=alt.ExprRef("width < 420 ? 1 : width < 560 ? 3 : 5"),
        **more,
    )


def dashes() -> alt.StrokeDash:
    scale = alt.Scale(domain=[THESE, BASE], range=[[1, 0], [4, 3]])
    return alt.StrokeDash(
        "rules:N", scale=scale, legend=legend(symbolType="stroke", symbolStrokeColor=theme.INK, symbolSize=300)
    )


def sides(channel: Any = alt.Color) -> Any:
    return channel(
        "rules:N", scale=alt.Scale(domain=[THESE, BASE], range=[theme.SERIES[0], theme.BASELINE]), legend=legend()
    )


def armor_axis(types: Sequence[int]) -> alt.X:
    """Armor types by name, or by number where the names do not fit."""
    axis = alt.Axis(
        labelAngle=alt.ExprRef(f"{_NARROW} ? 0 : -35"),
        labelExpr=f"{_NARROW} ? split(datum.label, ' ')[1] : datum.label",
        labelAlign=alt.ExprRef(f"{_NARROW} ? 'center' : 'right'"),
        labelFontSize=alt.ExprRef(f"{_NARROW} ? 9 : 11"),
        ticks=False,
        labelPadding=4,
    )
    return alt.X(
        "x:N",
        title="Target's armor type",
        axis=axis,
        scale=alt.Scale(type="band", domain=[armor_name(at) for at in types], padding=0),
    )


def armor_bands(types: Sequence[int]) -> list[alt.Chart]:
    """The five armor groups as a tinted background, each with its name."""
    names = list(armor_groups())
    starts = {(at - 1) // GROUP_SIZE: at for at in reversed(types)}
    bands = [
        {
            "x": armor_name(at),
            "tint": group_colour(at),
            "group": names[(at - 1) // GROUP_SIZE] if at in starts.values() else "",
        }
        for at in types
    ]
    base = alt.Chart(alt.InlineData(bands))
    fill = alt.Fill("tint:N", scale=None)
    return [
        base.mark_rect(opacity=0.09, aria=False).encode(armor_axis(types), fill),
        base.mark_text(
            align="left",
            baseline="top",
            y=4,
            dx=alt.ExprRef("3 - bandwidth('x') / 2"),
            fontSize=alt.ExprRef(f"{_NARROW} ? 8.5 : 11"),
            aria=False,
        ).encode(armor_axis(types), fill, text="group:N"),
    ]


def fixed_values(question: Question) -> list[str]:
    """The scenario's single values, in words."""
    said = []
    for name, given in question.scenario.items():
        if is_many(given) or (value := question[name]) is None or value is False:
            continue
        alone = name in ("weapon", "at", "armor_wear")
        heading = lower(label(name, question))
        said.append(words(name, value) if alone else heading if value is True else f"{heading} {words(name, value)}")
    return said


def caption(
    question: Question,
    scenarios: pl.DataFrame | None,
    *,
    sure: str = "Exact odds",
    notes: Sequence[str] = (),
    criticals: bool = False,
) -> str:
    """The line under a title: the rule set, the fixed values, and how sure the numbers are.

    It says whose criticals they are if the chosen measure leans on their effects, or if `criticals` is set.
    """
    fixed = ", ".join(fixed_values(question))
    criticals = criticals or getattr(RESULTS.get(question.values.get("measure", "")), "criticals", False)
    source = (
        f"{sure} on {provenance(scenarios, question.rules, criticals=criticals)}" if scenarios is not None else sure
    )
    return " · ".join(filter(None, [str(question.rules), fixed, *notes, source]))


def series_colour(name: str, values: Sequence[Any], heading: str | None = None) -> alt.Color:
    key = legend(heading, symbolStrokeWidth=0, symbolSize=110, symbolType="circle")
    return alt.Color("series:N", scale=colours(name, values), legend=key)


def inks() -> alt.Color:
    """For one line of each side: the baseline is dark, so that it shows where the two coincide."""
    return alt.Color(
        "rules:N", scale=alt.Scale(domain=[THESE, BASE], range=[theme.SERIES[0], theme.INK]), legend=legend()
    )


def ink_on_heat() -> alt.ExprRef:
    return alt.ExprRef(f"datum.value > value_low + 0.6 * (value_high - value_low) ? 'white' : '{theme.INK}'")


def rare_axis(chart: alt.Chart, column: str, title: str) -> alt.Chart:
    """Plot a chance from always down to 1 in 10,000. A line that goes lower runs off the bottom."""
    label = "datum.value == 1 ? 'always' : '1 in ' + format(1 / datum.value, ',.0f')"
    axis = alt.Axis(values=[1, 0.1, 0.01, 0.001, RAREST], labelExpr=label)
    up = alt.Y("shown:Q", title=title, scale=alt.Scale(type="log", domain=[RAREST, 1]), axis=axis)
    return chart.transform_calculate(shown=f"max(datum.{column}, {RAREST * 0.9})").encode(up, color=inks())


def tips(**titles: str) -> list[alt.Tooltip]:
    return [alt.Tooltip(f"{field}:N", title=title) for field, title in titles.items()]


def chance_tips(**titles: str) -> list[alt.Tooltip]:
    return [alt.Tooltip(f"{field}:Q", title=title, format=".3~%") for field, title in titles.items()]


def targets(base: alt.Chart, tooltip: list[alt.Tooltip], size: Any = 0.01, *, clip: bool = False) -> alt.Chart:
    """Points with a wide, unseen rim, so that a tooltip is easy to catch."""
    return base.mark_point(filled=True, size=size, opacity=1, stroke="transparent", strokeWidth=14, clip=clip).encode(
        tooltip=tooltip
    )


def compared_lines(
    base: alt.Chart, tooltip: list[alt.Tooltip], *, dots: bool, clip_dots: bool = False, **line: Any
) -> list[alt.Chart]:
    """Solid lines for these rules, and dashed ones for base RMSS."""
    width = alt.StrokeWidth("rules:N", scale=alt.Scale(domain=[THESE, BASE], range=[2.4, 1.2]), legend=None)
    size = alt.ExprRef(f"datum.rules == '{THESE}' ? 26 : 0.01") if dots else 0.01
    return [base.mark_line(clip=True, **line).encode(dashes(), width), targets(base, tooltip, size, clip=clip_dots)]


def ours(what: str, reconstructed: bool) -> str:
    """The end of a caption, for a chart that leans on a reconstruction."""
    return f" · our reconstruction of {what}" if reconstructed else ""
