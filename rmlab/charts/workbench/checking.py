"""Chart a user's own table, with what was found in it, and how far our model is from it."""

from collections.abc import Callable
from dataclasses import replace

import altair as alt
import numpy as np
import polars as pl

from rmlab.charts import axes, legends, theme
from rmlab.charts.attack.lookups import CELL_FIGURES, draw_table, marked_if_private, rolls_up, table_rows
from rmlab.charts.figures import Figure
from rmlab.charts.layers import plotted_rows, with_tooltips
from rmlab.charts.picture import Picture, draw
from rmlab.charts.question import PRIVATE_CELLS, Answer, Caption, Drawing, Figures, Question, View
from rmlab.charts.signals import fit
from rmlab.core.engine.exact.odds import odds
from rmlab.core.engine.grid import grid
from rmlab.core.rule_set import given_rules
from rmlab.core.tables import known
from rmlab.core.tables.built_in import built_in
from rmlab.core.tables.criticals import BLEED, HITS, LARGE_TABLES, PENALTY, STUN, columns_of, rolls_of
from rmlab.core.tables.known import armor_name
from rmlab.core.tables.library import Tables
from rmlab.core.tables.model import ARMOR_TYPES, Table
from rmlab.errors import InputError
from rmlab.files.tables.findings import Checked, Finding
from rmlab.names import match

TABLE, ERROR = "The table and its findings", "How far our model is from it"
_HEIGHT = 250


def picture_of(checked: Checked, show: str, *, is_example: bool = False) -> Picture:
    """Draw the view that is asked for, if this table has it, and otherwise the table itself."""
    if checked.table:
        view = VIEWS[show if has_model(checked) else TABLE]
    elif checked.criticals:
        view = _CRITICALS
    else:
        view = _NOTHING
    question = Question(view, {"checked": checked}, given_rules(None))
    try:
        answer = view.answer(question)
    except InputError as error:  # What a table says of its weapon may be against the rules.
        table = picture_of(checked, TABLE, is_example=is_example)
        return replace(table, answer=replace(table.answer, findings=(f"It cannot be held against ours: {error}.",)))
    if is_example:
        answer = replace(
            answer, caption=Caption(f"{answer.subtitle} · an example, until you upload your own", answer.note)
        )
    return Picture(draw(question), answer, view.title(question), fit(question, [answer.rows]))


def has_model(checked: Checked) -> bool:
    """Say whether we have a table of the same name to hold this one against."""
    table = checked.table
    return table is not None and built_in(table.name) is not None and table.highest >= known.caps(table.name)[-1]


def _caption(checked: Checked) -> Caption:
    errors = "error" if len(checked.errors) == 1 else "errors"
    state = f"{len(checked.errors):,} {errors} to settle" if checked.errors else "no errors"
    return Caption(f"{checked.file.name} · {state}")


def _with_rings(rows: pl.DataFrame, checked: Checked, places: dict[Finding, str]) -> pl.DataFrame:
    """Add to a table's rows one for each finding that has a place along the x axis."""
    # One wild cell must not wash out the colours of all the others.
    rows = rows.with_columns(pl.col("value").clip(upper_bound=(pl.col("value").quantile(0.95) * 1.6).cast(pl.Int64)))
    errors, changes = set(checked.errors), set(checked.changes)
    rings = [
        {
            "x": x,
            "total": finding.total,
            "level": "error" if finding in errors else "fixed" if finding in changes else "note",
            "problem": finding.problem,
            "suggestion": finding.suggestion or "–",
        }
        for finding, x in places.items()
    ]
    return pl.concat([rows, pl.DataFrame(rings)], how="diagonal_relaxed")


def _rings(across: alt.X, up: str) -> alt.Chart:
    """Draw a ring at each finding, in the colour of its kind."""
    kinds = alt.Scale(domain=["error", "note", "fixed"], range=[theme.SERIES[1], theme.INK, theme.SERIES[2]])
    rings = plotted_rows().transform_filter("datum.level")
    rings = rings.mark_point(size=110, strokeWidth=2.5, opacity=1, fill="transparent").encode(
        across,
        alt.Y("total:Q", title=up),
        alt.Stroke("level:N", scale=kinds, legend=legends.legend()),
    )
    return with_tooltips(rings, (Figure("problem", "Found"), Figure("suggestion", "Suggested")))


def _table(question: Question) -> Answer:
    checked: Checked = question.values["checked"]
    assert checked.table is not None
    places = {finding: armor_name(finding.at) for finding in checked.findings if finding.at}
    rows = table_rows(checked.table).cast({"value": pl.Int64})
    return Answer(marked_if_private(_with_rings(rows, checked, places), [checked.table]), _caption(checked))


def _draw_table(_: Question) -> Drawing:
    return draw_table(_rings(axes.armor_axis(), "Total"), _HEIGHT)


def _criticals(question: Question) -> Answer:
    """Lay out a critical table's effects at each roll of each column, with the findings in it."""
    checked: Checked = question.values["checked"]
    assert checked.criticals is not None
    columns, rolls = columns_of(checked.criticals.kind), rolls_of(checked.criticals.kind)
    # A roll that has several wounds is shown by their mean.
    means = checked.criticals.mean(checked.criticals.wounds).round(1).reshape(len(columns) * rolls, -1)
    effects = {"value": HITS, "hits": HITS, "stun": STUN, "bleed": BLEED, "penalty": PENALTY}
    rows = pl.DataFrame(
        {"x": np.repeat(columns, rolls), "roll": np.tile(np.arange(1, rolls + 1), len(columns))}
        | {name: means[:, effect] for name, effect in effects.items()}
    )
    places = {
        finding: column
        for finding in checked.findings
        if finding.total and (column := match(finding.row.partition(" ")[0], columns))
    }
    rows = _with_rings(rows, checked, places).with_columns(pl.lit(True).alias(PRIVATE_CELLS))
    return Answer(rows, _caption(checked))


def _critical_figures(question: Question) -> list[Figure]:
    is_large = question.values["checked"].criticals.kind in LARGE_TABLES
    return [
        Figure("x", "Material" if is_large else "Severity"),
        Figure("roll", "Roll", title="Critical roll"),
        Figure("hits", "Extra hits"),
        Figure("stun", "Rounds of stun"),
        Figure("bleed", "Bleeding"),
        Figure("penalty", "Penalty"),
    ]


def _draw_criticals(question: Question) -> Drawing:
    """Draw a critical table with extra hits as colour."""
    kind = question.values["checked"].criticals.kind
    title, highest = question.figure("roll").axis_title, rolls_of(kind)
    across = axes.steps(question.figure("x"), "N").scale(type="band", padding=0.04, domain=list(columns_of(kind)))
    rolls = plotted_rows().transform_filter("datum.roll").encode(across, rolls_up("bottom", title, highest))
    rolls = rolls.transform_calculate(bottom="datum.roll - 0.5", top=f"min(datum.roll + 1.2, {highest + 0.5})")
    cells = rolls.mark_rect().encode(alt.Y2("top:Q"), legends.heat(question.figure("hits").label))
    return alt.layer(with_tooltips(cells, question.figures), _rings(across, title), height=_HEIGHT)


def _error(question: Question) -> Answer:
    """Work out how far our table's expected hits are from the user's, at each armor type and net bonus."""
    table: Table = question.values["checked"].table
    sweep = grid(weapon=table.name, at=ARMOR_TYPES, ob=range(0, 126, 25))
    ours, yours = odds(sweep), odds(sweep, question.chosen.on(Tables().adding(table)))
    gap, crits = ours["mean_hits"] - yours["mean_hits"], (ours["p_crit"] - yours["p_crit"]).abs()
    sizes = np.abs(gap.to_numpy())
    said = f"Expected hits are off by {sizes.mean():.2f} on average and {sizes.max():.2f} at worst"
    said += f"; the chance of a critical by {crits.to_numpy().mean():.2%} on average."
    rows = sweep.select("ob", x=pl.Series(map(armor_name, sweep["at"])), value=gap)
    return Answer(rows, Caption("RMSS", "Exact odds."), findings=(said,))


def _draw_error(question: Question) -> Drawing:
    """Draw those gaps as cells, in one colour above 0 and another below."""
    far = "max(value_high, -value_low, 0.5)"
    scale = alt.Scale(scheme="purpleorange", domain=[alt.ExprRef(f"-{far}"), alt.ExprRef(far)])
    key = legends.gradient(question.figure("value").axis_title, 140, titleLimit=300)
    up = alt.Y("ob:O", title=question.figure("ob").axis_title, sort="descending")
    base = plotted_rows().encode(axes.armor_axis(), up, alt.Color("value:Q", scale=scale, legend=key))
    cells = with_tooltips(base.mark_rect(stroke=theme.PAPER), question.figures)
    return alt.layer(cells, *axes.armor_bands(tinted=False), height=160)


def _nothing(question: Question) -> Answer:
    return Answer(pl.DataFrame(schema={"value": pl.Int64}), _caption(question.values["checked"]))


def _draw_nothing(_: Question) -> Drawing:
    return plotted_rows().mark_point().properties(height=1)


def _view(
    title: str, answer: Callable[[Question], Answer], draw: Callable[[Question], Drawing], figures: Figures
) -> View:
    """Make a view of a checked table, whose name goes between the braces of the title."""
    return View("", answer, draw, lambda question: title.format(question.values["checked"].name), figures=figures)


_ERROR_FIGURES = (
    Figure("x", "Armor"),
    Figure("ob", "Net bonus"),
    Figure("value", "Ours less yours", "+.4~f", title="Expected hits, ours less yours"),
)
VIEWS = {
    TABLE: _view("Is anything wrong with the {} table?", _table, _draw_table, CELL_FIGURES),
    ERROR: _view("How far is our {} from yours?", _error, _draw_error, _ERROR_FIGURES),
}
_CRITICALS = _view("Is anything wrong with the {}?", _criticals, _draw_criticals, _critical_figures)
_NOTHING = replace(_view("There is no picture of {}", _nothing, _draw_nothing, [Figure("value", "Nothing")]), held=())
