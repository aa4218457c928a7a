"""Chart what a change of rules is worth in OB, against each armor type."""

import altair as alt
import polars as pl

from rmlab.charts import legends, theme
from rmlab.charts.captions import caption
from rmlab.charts.figures import CHANCE, TOTAL_FIGURES, Figure
from rmlab.charts.layers import plotted_rows, with_tooltips
from rmlab.charts.question import Answer, Drawing, Question, View
from rmlab.charts.workbench.changes import BY_ENDING, BY_HITS, WORTH_METRICS, against_the_baseline
from rmlab.core.engine.checks import clean
from rmlab.core.engine.grid import grid
from rmlab.core.tables.known import armor_groups, armor_name
from rmlab.core.tables.model import ARMOR_TYPES, GROUP_SIZE
from rmlab.workbench.compare import compare_by

# The worth chart's two plots share one x scale, on which the second starts this many armor types after the first.
_SECOND_PLOT = len(ARMOR_TYPES) + 1.5


def _worth(question: Question) -> Answer:
    """Work out the change's two worths, for each weapon against each armor type."""
    scenarios = grid(**question.scenario | {"weapon": question.many("weapon"), "at": ARMOR_TYPES})
    found = compare_by(scenarios, question.base, question.rules, WORTH_METRICS)
    rows = found.select(
        "mean_hits_before",
        "mean_hits_after",
        "p_crit_change",
        x=pl.Series(map(armor_name, found["at"])),
        series="weapon",
        value="ob_equivalent",
        worth_p_out="ob_equivalent_p_out",
        p_out_before="p_out_before",
        p_out_after="p_out_after",
        at="at",
        total_ob="total_ob_after",
        total_db="total_db_after",
    )
    has_gaps = rows["value"].has_nulls() or rows["worth_p_out"].has_nulls()
    clauses, asides = [against_the_baseline(question)], ["A gap is a change that no OB could make"] if has_gaps else []
    cleaned = clean(scenarios, question.rules)
    return Answer(rows, caption(question.but({"at": ()}), cleaned, clauses=clauses, asides=asides, criticals=True))


def _draw_worth(question: Question) -> Drawing:
    """Draw two plots side by side. They are layers of one chart, since only that can follow the width of its panel."""
    colour = legends.series_colour("weapon", question.many("weapon"))
    dot_size = alt.ExprRef(f"{theme.NARROW} ? 10 : 22")
    layers = []
    for column, heading, offset in (("value", "In hits", 0), ("worth_p_out", "In ending the fight", _SECOND_PLOT)):
        base = (
            plotted_rows()
            .transform_calculate(place=f"datum.at + {offset}")
            .encode(_across_both_plots(), _worth_axis(column), colour)
        )
        layers += [
            *_worth_backdrop(heading, offset),
            with_tooltips(base.mark_line(strokeWidth=2), question.figures),
            base.mark_circle(size=dot_size, opacity=1, aria=False),
        ]
    return alt.layer(*layers)


def _across_both_plots() -> alt.X:
    """Make an x axis of the armor types by number, twice over. Where they do not all fit, each group's first is shown."""
    places = [at + offset for offset in (0, _SECOND_PLOT) for at in ARMOR_TYPES]
    at = f"(datum.value % {_SECOND_PLOT})"
    axis = alt.Axis(
        values=places,
        labelExpr=f"room >= 600 || {at} % {GROUP_SIZE} == 1 ? {at} : ''",
        labelFontSize=10,
        labelOverlap=False,
        labelFlush=False,
        labelPadding=4,
        grid=False,
        ticks=False,
        domain=False,
    )
    scale = alt.Scale(domain=[places[0] - 0.5, places[-1] + 0.5], nice=False, zero=False)
    return alt.X("place:Q", title="Target's armor type", axis=axis, scale=scale)


def _worth_axis(column: str) -> alt.Y:
    """Make one scale of OB that holds both worths, with room at the top for the names of the armor groups."""
    low, high = "min(value_low, worth_p_out_low, 0)", "max(value_high, worth_p_out_high, 0)"
    scale = alt.Scale(domain=[alt.ExprRef(low), alt.ExprRef(f"{high} + 0.15 * ({high} - {low})")])
    return alt.Y(f"{column}:Q", title="Worth this much OB", scale=scale)


def _worth_backdrop(heading: str, offset: float) -> list[alt.Chart]:
    """Draw what lies behind one plot's lines: the armor groups, its heading, and the line of no change."""
    left = offset + 0.5
    groups = [
        {"place": left + index * GROUP_SIZE, "end": left + (index + 1) * GROUP_SIZE, "tint": tint, "group": name}
        for index, (name, tint) in enumerate(zip(armor_groups(), theme.ARMOR_GROUPS, strict=True))
    ]
    bands = alt.Chart(alt.InlineData(groups)).encode(_across_both_plots(), alt.Fill("tint:N", scale=None))
    whole = alt.Chart(alt.InlineData([{"place": left, "end": left + len(ARMOR_TYPES), "zero": 0}]))
    whole = whole.encode(_across_both_plots())
    # A group's name takes two lines. In a narrow plot it has only its first word.
    name = f"{theme.NARROW} ? split(datum.group, ' ')[0] : split(replace(datum.group, regexp(' (?=[^ ]*$)'), '|'), '|')"
    size = alt.ExprRef(f"{theme.NARROW} ? 8.5 : 10")
    return [
        bands.mark_rect(opacity=0.09, aria=False).encode(x2="end:Q"),
        bands.mark_text(text=alt.ExprRef(name), align="left", baseline="top", y=3, dx=2, fontSize=size, aria=False),
        whole.mark_text(style=theme.ABOVE_THE_PLOT, text=heading, align="left", y=-10, fontSize=13, fontWeight="bold"),
        whole.mark_rule(color=theme.INK, strokeDash=[4, 3]).encode(_worth_axis("zero"), x2="end:Q"),
    ]


WORTH = View(
    "The change as equivalent OB, by armor type.",
    _worth,
    _draw_worth,
    lambda _: "What is the change worth in OB?",
    {"weapon": "broadsword"},
    figures=(
        Figure("series", "Weapon"),
        Figure("x", "Armor"),
        Figure("value", BY_HITS, ".3~f"),
        Figure("worth_p_out", BY_ENDING, ".3~f"),
        Figure("mean_hits_before", "Hits before", ".3~f"),
        Figure("mean_hits_after", "Hits after", ".3~f"),
        Figure("p_crit_change", "Change in criticals", CHANCE),
        Figure("p_out_before", "Chance to end the fight before", CHANCE),
        Figure("p_out_after", "Chance to end the fight after", CHANCE),
        *TOTAL_FIGURES,
    ),
    shape=("weapon",),
    held=("value", "worth_p_out"),
)
