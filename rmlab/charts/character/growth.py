"""Chart how a character grows: what development points buy, the maneuver allowance, and martial arts degrees."""

from itertools import accumulate, cycle, islice

import altair as alt
import polars as pl

from rmlab.aernth.martial_arts import NUMERALS, degrees
from rmlab.ars_certo.maneuvers import allowance
from rmlab.character.character import LEAVE
from rmlab.charts import axes, legends, theme
from rmlab.charts.attack.sweep_words import sawtooth
from rmlab.charts.captions import TOTALS, caption, ours
from rmlab.charts.change import with_the_change
from rmlab.charts.figures import TOTAL_FIGURES, UNDER, Figure, value_of_measure
from rmlab.charts.layers import plotted_rows, with_tooltips
from rmlab.charts.lines import compared_lines, line_layers, plain_lines
from rmlab.charts.question import Answer, Drawing, Question, View
from rmlab.core.engine.checks import clean
from rmlab.core.engine.exact.odds import RESULTS, odds
from rmlab.core.engine.grid import grid
from rmlab.core.engine.pipeline.prepared import prepare
from rmlab.core.rules.ars_certo.defense_skills import SKILLS
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Choice, Listed, Number
from rmlab.core.rules.rmss.costs import prices
from rmlab.rmss import chosen_cost
from rmlab.words import count

_RANKS, _MOST_POINTS = 30, 200
PROFESSION = Listed(
    "profession", "Profession", "Whose costs apply.", usual="fighter", source=lambda s: s.costs.professions
)
CHOICE = Number(
    "choice",
    "Category choice",
    "Which weapon category, from the cheapest.",
    1,
    200,
    whole=True,
    travel=(1, 7, 1),
    usual=1,
)
_PACE = Choice("pace", "Ranks a level", "How many ranks are bought in a level, where the cost allows.", (1, 2), usual=1)
_MEASURE = Choice(
    "measure", "Measure", "The result column.", ("mean_hits", "p_crit", "p_hit", "net"), usual="mean_hits"
)


def _costs(question: Question) -> Answer:
    """Work out the OB from each number of ranks, and what each profession has paid for it, under both rule sets."""
    frames, ranks = [], range(_RANKS + 1)
    for side, rules in question.sides():
        attacks = clean(grid(weapon=question.single("weapon"), at=1, ranks=ranks), rules)
        ob = prepare(attacks, rules)["total_ob"]
        for profession in question.many("profession"):
            each = prices(chosen_cost(profession, question.single("choice"), rules))[: question.single("pace")]
            # Skill and category ranks are bought separately, at the same cost.
            points = [2 * spent for spent in accumulate(islice(cycle(each), _RANKS), initial=0)]
            frames.append(pl.DataFrame({"x": points, "value": ob, "ranks": ranks, "series": profession, "rules": side}))
    rows = pl.concat(frames).filter(pl.col("x").shift(fill_value=0).over("series", "rules") < _MOST_POINTS)
    rows = _at_the_same_points(rows) if question.shows_change else rows
    clauses = [f"category choice {question.single('choice')}, {count(question.single('pace'), 'rank')} a level"]
    settings = question.rules.settings
    source = ours("the progressions", settings.style_progressions.progressions and settings.categories.reconstructed)
    return Answer(rows, caption(question, sure="Exact", clauses=clauses, asides=[source]))


def _at_the_same_points(rows: pl.DataFrame) -> pl.DataFrame:
    """Find the OB that each rule set gives for every sum at which either buys a rank, as far as both go."""
    both_reach = pl.col("x") <= pl.col("last").min().over("series")
    points = rows.with_columns(last=pl.max("x").over("series", "rules")).filter(both_reach).select("series", "x")
    points = points.unique(maintain_order=True).sort("x", maintain_order=True)
    sides = rows.partition_by("rules")
    return pl.concat(points.join_asof(side, on="x", by="series", check_sortedness=False) for side in sides)


def _draw_costs(question: Question) -> Drawing:
    points = alt.Scale(domain=[0, alt.ExprRef(f"min(x_high, {_MOST_POINTS})")], nice=False)
    colour = legends.series_colour("profession", question.many("profession"))
    base = plotted_rows().encode(axes.across(question.figure("x"), points), axes.up(question.figure("value")), colour)
    if question.shows_change:
        return [
            *axes.zero_line(question.figure("value"), "y"),
            *plain_lines(base, question.figures, dots=True, interpolate="step-after"),
        ]
    return compared_lines(base, question.figures, dots=True)


def _point(question: Question) -> Answer:
    """Work out what one point gains in a weapon and in each defense. Each is tried at every rank, with the other columns as given."""
    rules, measure = question.rules, question.single("measure")
    scenario, profession, choice = question.scenario, question.single("profession"), question.single("choice")
    of_a_weapon = 2 * prices(chosen_cost(profession, choice, rules))[0]
    of_a_defense = prices(rules.settings.defense_costs.defenses)[0]
    buys = {"Weapon": ("ranks", of_a_weapon, 1)}
    buys |= {skill.title(): (f"{skill}_ranks", of_a_defense, -1) for skill in SKILLS}
    frames, ranks = [], range(1, _RANKS + 1)
    findings: tuple[str, ...] = ()
    for name, (column, price, sign) in buys.items():
        found = odds(grid(**scenario | {column: range(1, _RANKS + 2)}), rules)
        gain = sign * found[measure].cast(pl.Float64).diff(null_behavior="drop") / price + 0.0
        points = pl.DataFrame({"x": ranks, "value": gain}).with_columns(series=pl.lit(name), price=price)
        frames.append(points.hstack(found.select(TOTALS).head(_RANKS)))
        findings = findings or sawtooth(ranks, found["net"].diff(null_behavior="drop").to_list())
    rows = pl.concat(frames)
    buyer = f"{profession}, category choice {choice}"
    return Answer(rows, caption(question, question.attack(rules), clauses=[buyer], totals=()), findings=findings)


def _point_figures(question: Question) -> list[Figure]:
    measure = question.single("measure")
    return [
        Figure("series", "Buying"),
        Figure("x", "Ranks held", title="Ranks already held in it"),
        Figure("price", "Points for a rank"),
        value_of_measure(measure, f"{RESULTS[measure].label} dealt or spared, per point"),
        *TOTAL_FIGURES,
    ]


def _draw_point(question: Question) -> Drawing:
    return line_layers(question, colours=legends.colours("", ["Weapon", *map(str.title, SKILLS)]), dots=True)


def _allowance(question: Question) -> Answer:
    rows = grid(x=range(36)).with_columns(value=allowance("x", rules=question.rules))
    return Answer(rows, caption(question, sure="Exact"))


def _draw_allowance(question: Question) -> Drawing:
    across = axes.steps(question.figure("x"), values=list(range(0, 36, 5)))
    up = axes.up(question.figure("value"), axes.held(zero=True), tickMinStep=1)
    return with_tooltips(plotted_rows().mark_bar(color=theme.SERIES[0]).encode(across, up), question.figures)


def _degrees(question: Question) -> Answer:
    """Count the ranks in each degree at each level, from the level at which it opens."""
    opens = degrees(question.single("profession"), leave=question.single("leave"), rules=question.rules).drop_nulls()
    rows = opens.join(grid(x=range(1, 13)), how="cross").select(
        "x",
        series=pl.format("Degree {}", pl.col("degree").replace_strict(dict(enumerate(NUMERALS, start=1)))),
        value=(pl.col("x") - pl.col("level") + 1).clip(0) * question.single("pace"),
    )
    pupil = f"{question.single('profession')}, {count(question.single('pace'), 'rank')} a level from level 1"
    if question.single("leave"):
        pupil += ", with the GM's leave"
    return Answer(rows, caption(question, clauses=[pupil], sure="Exact, by Aernth's training"))


def _draw_degrees(question: Question) -> Drawing:
    names = [f"Degree {numeral}" for numeral in NUMERALS]
    base = plotted_rows().encode(
        axes.steps(question.figure("x")),
        alt.XOffset("series:N", scale=alt.Scale(domain=names)),
        axes.up(question.figure("value"), axes.held(zero=True)),
        legends.series_colour("", names),
    )
    return with_tooltips(base.mark_bar(), question.figures)


_BUYER = {"weapon": "broadsword", "profession": "fighter", "choice": 1}
COSTS = with_the_change(
    View(
        "OB against the development points spent on it.",
        _costs,
        _draw_costs,
        lambda _: "What does OB cost?",
        _BUYER | {"pace": 1},
        figures=(
            Figure("series", "Profession"),
            UNDER,
            Figure("ranks", "Ranks"),
            Figure("x", "Points", title="Development points, on skill and category together"),
            Figure("value", "OB", title="OB from ranks"),
        ),
        inputs=(PROFESSION, CHOICE, _PACE, COLUMNS["weapon"]),
        shape=("profession",),
        scenario=False,
        tables=False,
    ),
    own_drawing=True,
)
POINT = View(
    "What one development point gains in a weapon, Dodge, Parry or Shield.",
    _point,
    _draw_point,
    lambda _: "What does one development point gain?",
    _BUYER | {"at": 9, "measure": "mean_hits"},
    figures=_point_figures,
    inputs=(PROFESSION, CHOICE, _MEASURE),
    controls=("measure",),
    shape=("measure",),
)
ALLOWANCE = View(
    "The maneuvers allowed at each rank.",
    _allowance,
    _draw_allowance,
    lambda _: "How many maneuvers can a fighter know?",
    figures=(Figure("x", "Ranks", title="Category ranks"), Figure("value", "Maneuvers", title="Maneuvers allowed")),
    scenario=False,
    compares=False,
    tables=False,
)
DEGREES = View(
    "Ranks in each martial arts degree by level.",
    _degrees,
    _draw_degrees,
    lambda _: "When does each degree open?",
    {"profession": "monk", "leave": False, "pace": 2},
    figures=(Figure("x", "Level"), Figure("series", "Degree"), Figure("value", "Ranks")),
    inputs=(PROFESSION, LEAVE, _PACE),
    scenario=False,
    compares=False,
    tables=False,
)
