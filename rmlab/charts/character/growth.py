"""How a character grows: what development points buy, the maneuver allowance, and martial arts degrees."""

from itertools import accumulate, cycle, islice

import altair as alt
import polars as pl

from rmlab.aernth.martial_arts import NUMERALS, degrees
from rmlab.character.character import LEAVE
from rmlab.charts import lines, parts, theme
from rmlab.charts.attack.rounding import sawtooth
from rmlab.charts.captions import TOTALS, caption, ours
from rmlab.charts.question import Answer, Drawing, Question, View
from rmlab.core.engine.checks import clean, one_scenario
from rmlab.core.engine.exact.odds import RESULTS, odds
from rmlab.core.engine.expressions import allowance
from rmlab.core.engine.grid import grid
from rmlab.core.engine.pipeline.prepared import prepare
from rmlab.core.rules.ars_certo.defense_skills import SKILLS
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Choice, Listed, Number
from rmlab.core.rules.rmss.costs import prices
from rmlab.rmss.costs import chosen_cost
from rmlab.words import count
from rmlab.workbench.measures import is_chance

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
    frames = []
    for side, rules in question.sides():
        ob = prepare(clean(grid(weapon=question.single("weapon"), at=1, ranks=range(_RANKS + 1)), rules), rules)[
            "total_ob"
        ]
        for profession in question.many("profession"):
            each = prices(chosen_cost(profession, question.single("choice"), rules))[: question.single("pace")]
            # Skill and category ranks are bought separately, at the same cost.
            points = [2 * spent for spent in accumulate(islice(cycle(each), _RANKS), initial=0)]
            frames.append(
                pl.DataFrame({"x": points, "value": ob, "ranks": range(_RANKS + 1)}).with_columns(
                    series=pl.lit(profession), rules=pl.lit(side)
                )
            )
    rows = pl.concat(frames).filter(pl.col("x").shift(fill_value=0).over("series", "rules") < _MOST_POINTS)
    notes = [f"category choice {question.single('choice')}, {count(question.single('pace'), 'rank')} a level"]
    settings = question.rules.settings
    source = ours("the progressions", settings.style_progressions.progressions and settings.categories.reconstructed)
    return Answer(rows, caption(question, sure="Exact", notes=notes) + source)


def _draw_costs(question: Question) -> Drawing:
    scale = alt.Scale(domain=[0, alt.ExprRef(f"min(x_high, {_MOST_POINTS})")], nice=False)
    base = parts.rows().encode(
        alt.X("x:Q", title="Development points, on skill and category together", scale=scale),
        alt.Y("value:Q", title="OB from ranks", scale=parts.held()),
        parts.series_colour("profession", question.many("profession")),
    )
    tips = parts.tips(series="Profession", rules="Under", ranks="Ranks", x="Points", value="OB")
    return alt.layer(*lines.compared(base, tips, dots=True))


def _point(question: Question) -> Answer:
    """Each buy is tried at every rank, with the other columns as given."""
    rules, measure = question.rules, question.single("measure")
    scenario = question.scenario
    buys = {
        "Weapon": (
            "ranks",
            2 * prices(chosen_cost(question.single("profession"), question.single("choice"), rules))[0],
            1,
        )
    }
    buys |= {skill.title(): (f"{skill}_ranks", prices(rules.settings.costs.defenses)[0], -1) for skill in SKILLS}
    frames, ranks = [], range(1, _RANKS + 1)
    findings: tuple[str, ...] = ()
    for name, (column, price, sign) in buys.items():
        found = odds(grid(**scenario | {column: range(1, _RANKS + 2)}), rules)
        gain = sign * found[measure].cast(pl.Float64).diff(null_behavior="drop") / price + 0.0
        points = pl.DataFrame({"x": ranks, "value": gain}).with_columns(series=pl.lit(name), price=price)
        frames.append(points.hstack(found.select(TOTALS).head(_RANKS)))
        findings = findings or sawtooth(ranks, found["net"].diff(null_behavior="drop").to_list())
    rows = pl.concat(frames)
    attacks = one_scenario(scenario, rules).join(rows.select(TOTALS), how="cross")
    buyer = f"a {question.single('profession')}'s costs, category choice {question.single('choice')}"
    return Answer(rows, caption(question, attacks, notes=[buyer]), findings=findings)


def _draw_point(question: Question) -> Drawing:
    measure = question.single("measure")
    title, chance = f"{RESULTS[measure].label} dealt or spared, per point", is_chance(measure)
    colour = lines.colour(parts.colours("", ["Weapon", *map(str.title, SKILLS)]))
    base = parts.rows().encode(
        lines.along("Ranks already held in it"),
        alt.Y("value:Q", title=title, scale=parts.held(), axis=alt.Axis(format="~%" if chance else "~f")),
        colour,
    )
    tips = [
        *parts.tips(series="Buying", x="Ranks held", price="Points for a rank"),
        alt.Tooltip("value:Q", title=title, format=".4~%" if chance else ".4~f"),
        *parts.total_tips(),
    ]
    return alt.layer(*lines.plain(base, tips, dots=True), lines.end_labels(colour))


def _allowance(question: Question) -> Answer:
    rules = question.rules
    rows = grid(x=range(36)).with_columns(value=allowance("x", rules=rules))
    return Answer(rows, caption(question, sure="Exact"))


def _draw_allowance(question: Question) -> Drawing:
    up = alt.Y("value:Q", title="Maneuvers allowed", scale=parts.held(zero=True), axis=alt.Axis(tickMinStep=1))
    across = alt.X("x:O", title="Category ranks", axis=alt.Axis(labelAngle=0, values=list(range(0, 36, 5))))
    return (
        parts.rows()
        .mark_bar(color=theme.SERIES[0])
        .encode(across, up, tooltip=parts.tips(x="Ranks", value="Maneuvers"))
    )


def _degrees(question: Question) -> Answer:
    opens = degrees(question.single("profession"), leave=question.single("leave"), rules=question.rules).drop_nulls()
    rows = opens.join(grid(x=range(1, 13)), how="cross").select(
        "x",
        series=pl.format("Degree {}", pl.col("degree").replace_strict(dict(enumerate(NUMERALS, start=1)))),
        value=(pl.col("x") - pl.col("level") + 1).clip(0) * question.single("pace"),
    )
    pupil = f"{question.single('profession')}, {count(question.single('pace'), 'rank')} a level from level 1"
    if question.single("leave"):
        pupil += ", with the GM's leave"
    return Answer(rows, caption(question, notes=[pupil], sure="Exact, by Aernth's training"))


def _draw_degrees(question: Question) -> Drawing:
    names = [f"Degree {numeral}" for numeral in NUMERALS]
    return (
        parts.rows()
        .mark_bar()
        .encode(
            alt.X("x:O", title="Level", axis=alt.Axis(labelAngle=0)),
            alt.XOffset("series:N", scale=alt.Scale(domain=names)),
            alt.Y("value:Q", title="Ranks", scale=parts.held(zero=True)),
            parts.series_colour("", names),
            tooltip=parts.tips(x="Level", series="Degree", value="Ranks"),
        )
    )


_BUYER = {"weapon": "broadsword", "profession": "fighter", "choice": 1}
COSTS = View(
    "OB against the development points spent on it.",
    _costs,
    _draw_costs,
    lambda _: "What does OB cost?",
    _BUYER | {"pace": 1},
    inputs=(PROFESSION, CHOICE, _PACE, COLUMNS["weapon"]),
    shape=("profession",),
    scenario=False,
    tables=False,
)
POINT = View(
    "What one development point gains in a weapon, Dodge, Parry or Shield.",
    _point,
    _draw_point,
    lambda _: "What does one development point gain?",
    _BUYER | {"at": 9, "measure": "mean_hits"},
    inputs=(PROFESSION, CHOICE, _MEASURE),
    controls=("measure",),
    shape=("measure",),
)
ALLOWANCE = View(
    "The maneuvers allowed at each rank.",
    _allowance,
    _draw_allowance,
    lambda _: "How many maneuvers can a fighter know?",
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
    inputs=(PROFESSION, LEAVE, _PACE),
    scenario=False,
    compares=False,
    tables=False,
)
