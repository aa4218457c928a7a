"""Chart what lies between the die and the damage: the roll, a table, and the result at each total."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from rmlab.charts import axes, legends, theme
from rmlab.charts.captions import bonus_columns, caption
from rmlab.charts.change import with_the_change
from rmlab.charts.figures import FINE_CHANCE, PLAIN, UNDER, Figure
from rmlab.charts.layers import plotted_rows, with_tooltips
from rmlab.charts.lines import line_layers, rare_chance_lines
from rmlab.charts.question import PRIVATE_CELLS, Answer, Drawing, Question, View
from rmlab.core.engine.checks import one_scenario
from rmlab.core.engine.pipeline.cases import Cases, LookUps
from rmlab.core.engine.pipeline.prepared import Prepared, prepare
from rmlab.core.engine.pipeline.results import Results, results_of
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Number
from rmlab.core.tables.cells import damage_words, is_tiny
from rmlab.core.tables.known import armor_name
from rmlab.core.tables.model import ARMOR_TYPES, Table

_HIGHEST_ROLL = 320
_TOTALS = np.arange(1, 351)
_TOTAL = Number("total", "Total", "The total to mark.", 1, 150, whole=True, travel=(1, 150, 1), usual=110)
# What is said of each of `table_rows`.
CELL_FIGURES = (
    Figure("x", "Armor"),
    Figure("low", "From total", PLAIN),
    Figure("high", "To", PLAIN),
    Figure("cell", "Result"),
)


def _roll(question: Question) -> Answer:
    """Work out the chance of each open-ended roll or more, under both rule sets."""
    frames = []
    for side, rules in question.sides():
        attack = prepare(one_scenario(_ATTACK | {"fumble": question.single("fumble")}, rules), rules, None)
        (dice,) = attack.answer(lambda each: Cases(each.frame, each.pipeline).dice)
        chances = np.pad(replace(dice, unmodified=()).chances(), (0, _HIGHEST_ROLL))
        at_least = np.cumsum(chances[::-1])[::-1][1 : _HIGHEST_ROLL + 1]
        frames.append(pl.DataFrame({"x": np.arange(1, _HIGHEST_ROLL + 1), "value": at_least, "rules": side}))
    return Answer(pl.concat(frames), caption(question))


def _draw_roll(question: Question) -> Drawing:
    across = axes.across(question.figure("x"), alt.Scale(domain=[0, _HIGHEST_ROLL], nice=False), grid=False)
    return rare_chance_lines(question, "value", across)


def marked_if_private(rows: pl.DataFrame, tables: Iterable[Table]) -> pl.DataFrame:
    """Mark rows that give away the cells of these tables, if one of them is the user's own."""
    if any(table.source == "yours" for table in tables):
        return rows.with_columns(pl.lit(True).alias(PRIVATE_CELLS))
    return rows


def table_rows(table: Table) -> pl.DataFrame:
    """Lay a table out as runs of totals that have the same hits and severity."""
    runs: list[list[Any]] = []
    for at in ARMOR_TYPES:
        for total in range(1, table.highest + 1):
            cell = table.cell(at, total)
            shown = f"{cell.hits}{cell.critical[:1]}{'T' if is_tiny(cell.critical) else ''}"
            if total > 1 and runs[-1][4] == shown:
                runs[-1][2] = total
            else:
                runs.append([armor_name(at), total, total, cell.hits, shown])
    return pl.DataFrame(runs, ["x", "low", "high", "value", "cell"], orient="row").filter(pl.col("cell") != "0")


def rolls_up(field: str, title: str, highest: int) -> alt.Y:
    """Make the y axis of a table, which has room for each roll or total from 1 to the highest."""
    scale = alt.Scale(domain=[0.5, highest + 0.5], nice=False)
    return alt.Y(f"{field}:Q", title=title, scale=scale, axis=alt.Axis(grid=False))


def draw_table(over: alt.Chart, height: int) -> Drawing:
    """Draw those runs with hits as colour, a letter where each severity starts, and one more layer `over` them."""
    rows = plotted_rows().transform_filter("datum.cell")
    base = rows.transform_calculate(bottom="datum.low - 0.5", top="datum.high + 0.5").encode(axes.armor_axis())
    cells = base.mark_rect().encode(rolls_up("bottom", "Total", 150), alt.Y2("top:Q"), legends.heat("Hits"))
    # A letter is 5 totals tall. It stays under the top of the plot, and steps aside from one that it would touch.
    aside = (
        "(datum.below && datum.foot - datum.below < 5 ? 6 : 0) - (datum.above && datum.above - datum.foot < 5 ? 6 : 0)"
    )
    letters = (
        base.transform_calculate(letter=r"replace(datum.cell, regexp('^[0-9]+'), '')", foot="min(datum.bottom, 145)")
        .transform_filter("length(datum.letter) == 1")
        .transform_window(place="row_number()", groupby=["x", "letter"], sort=[alt.SortField("low")])
        .transform_filter("datum.place == 1")
        .transform_window(above="lead(foot)", below="lag(foot)", groupby=["x"], sort=[alt.SortField("low")])
        .mark_text(fontSize=9, baseline="bottom", dx=alt.ExprRef(aside), dy=1, color=legends.ink_on_heat(), aria=False)
        .encode(rolls_up("foot", "Total", 150), text="letter:N")
    )
    return alt.layer(with_tooltips(cells, CELL_FIGURES), letters, *axes.armor_bands(tinted=False), over, height=height)


def _table(question: Question) -> Answer:
    """Lay out the weapon's table, with one more row for the marked cell, and say what that cell gives."""
    weapon, at, total = (question.single(name) for name in ("weapon", "at", "total"))
    table = question.rules.arsenal.table(weapon)
    rows = table_rows(table).with_columns(marked=pl.lit(None, pl.Int64))
    cell = table.cell(at, total)
    mark = pl.DataFrame({"x": [armor_name(at)], "marked": [total]})
    settings = question.rules.settings
    criticals = settings.criticals.in_cell(cell.critical, settings.weapons[weapon].critical, dict(table.splits))
    in_short = f" ({cell})" if criticals else ""
    said = f"A total of {total} against {armor_name(at)} gives {damage_words(cell.hits, criticals)}{in_short}."
    words = caption(question, only=["weapon"], sure=f"From {question.rules.arsenal.sources([weapon])}")
    return Answer(marked_if_private(pl.concat([rows, mark], how="diagonal"), [table]), words, findings=(said,))


def _draw_table(question: Question) -> Drawing:
    """Draw the table, with a ring around the marked cell."""
    marked = plotted_rows().transform_filter("datum.marked").encode(axes.armor_axis(), alt.Y("marked:Q", title="Total"))
    return draw_table(marked.mark_point(size=160, stroke=theme.SERIES[1], strokeWidth=3, opacity=1), height=280)


def _results_by_total(attack: Prepared) -> Results:
    """Read one attack's result at each total. A house rule's chance is taken to come up, and a die to show its middle."""
    pipeline, everywhere = attack.pipeline, np.ones(len(_TOTALS), dtype=bool)
    came_up = {chance.came_up: chance.drawn(0.5, np.ones(len(_TOTALS))) for chance in pipeline.chances}
    cases = Cases(attack.frame, pipeline)
    return results_of(cases, cases.read(np.zeros_like(_TOTALS), LookUps.of(_TOTALS, ~everywhere, pipeline)), came_up)


def _totals(question: Question) -> Answer:
    """Work out the hits and criticals at each total, under both rule sets."""
    frames, tables = [], []
    for side, rules in question.sides():
        attack = prepare(question.attack(rules), rules, None)
        tables.append(rules.arsenal.table(attack["weapon"].item()))
        results = attack.answer(_results_by_total)
        criticals = [" ".join(results.criticals.names(group)) or "none" for group in results.group]
        frames.append(pl.DataFrame({"x": _TOTALS, "value": results.hits, "criticals": criticals, "rules": side}))
    # The total is given, so what goes only into the bonuses has no bearing.
    scenario = question.attack(question.rules)
    offense, defense = bonus_columns(question)
    read_later = {"size", "degree", "best_degree", *prepare(scenario, question.rules, None).pipeline.case_columns}
    only = (COLUMNS.keys() - offense - defense - {"modifier", "distance", "fumble"}) | read_later
    words = caption(question, scenario, sure="Results", only=only, totals=())
    return Answer(marked_if_private(pl.concat(frames), tables), words)


_ATTACK = {"weapon": "broadsword", "at": 13}
ROLL = with_the_change(
    View(
        "The chance of each open-ended roll or more.",
        _roll,
        _draw_roll,
        lambda _: "How high does the roll go?",
        {"fumble": 0},
        figures=(
            UNDER,
            Figure("x", "Roll", PLAIN, title="The roll"),
            Figure("value", "This or more", FINE_CHANCE, title="Chance of this roll or more"),
        ),
        inputs=(COLUMNS["fumble"],),
        held=(),
        scenario=False,
        compares=False,
        tables=False,
    )
)
TABLE = View(
    "An attack table as a picture, with one cell marked.",
    _table,
    _draw_table,
    lambda _: "What does the table give?",
    _ATTACK | {"total": 110},
    figures=CELL_FIGURES,
    inputs=(COLUMNS["weapon"], COLUMNS["at"], _TOTAL),
    scenario=False,
    compares=False,
)
BY_TOTAL = with_the_change(
    View(
        "The hits at each total.",
        _totals,
        partial(line_layers, interpolate="step-after"),
        lambda _: "How many hits does each total give?",
        _ATTACK,
        figures=(
            UNDER,
            Figure("x", "Total", PLAIN, title="The total"),
            Figure("value", "Hits", PLAIN),
            Figure("criticals", "Criticals"),
        ),
    ),
    own_drawing=True,
)
