"""Chart the parts of a DB, beside Ars Certo's three skills."""

import altair as alt
import polars as pl

from rmlab.charts import axes, legends, theme
from rmlab.charts.batches import batched_view, count_of, scenario_of_each
from rmlab.charts.captions import bonus_columns, captions, terms_of
from rmlab.charts.change import with_the_change
from rmlab.charts.figures import Figure
from rmlab.charts.layers import COMPARED, plotted_rows, with_tooltips
from rmlab.charts.question import ANSWER, BASE, THESE, Answers, Drawing, Question, Varied
from rmlab.core.engine.pipeline.prepared import built_in_totals, prepare
from rmlab.core.rule_set import Rules
from rmlab.core.rules.ars_certo.defense_skills import SKILLS

_DB_PARTS = ["Quickness or skill", "Carrying a shield", "Points from parrying", "Anything else"]
_SURE = "Exact, before an attack rounds the DB to a whole number"


def _answer_many(question: Question, varied: Varied) -> Answers:
    """Work out the bars under both rule sets, for each combination of the varied values."""
    sides = [
        _stacked(_bars(side, scenario_of_each(question, varied, rules), rules)) for side, rules in question.sides()
    ]
    _, of_the_db = bonus_columns(question)
    words = captions(question, varied, sure=_SURE, only=None if question.rules.own_rules() else of_the_db)
    return Answers(sides, words, [()] * count_of(varied))


def _bars(side: str, scenarios: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """Make a row for each part of each scenario's DB, and for each of the rule set's skills."""
    prepared, settings = prepare(scenarios, rules, None), rules.settings
    found = terms_of("total_db", scenarios, rules).fill_null(0).to_dict()
    found["house rules"] = prepared["total_db"] - built_in_totals(scenarios, rules)["total_db"]
    named = [found.pop("best skill", 0) + found.pop("Quickness", 0), found.pop("shield", 0), found.pop("parry", 0)]
    amounts = zip(_DB_PARTS, [*named, sum(found.values())], strict=True)
    bars = [(side, name, pl.lit(part), pl.lit(True)) for name, part in amounts]
    if side == THESE and settings.defense_skills.skills:
        scenario = prepared.pipeline.scenario
        applying = settings.defense_skills.applying(scenario)
        for skill in SKILLS:
            bonus = settings.defense_skills.skill_bonus(skill, scenario.number, settings).value
            applies = applying[skill].value.is_not_null() if skill in applying else pl.lit(False)
            bars.append((f"{skill.title()} skill", _DB_PARTS[0], bonus, applies))
    with_answers = scenarios.with_row_index(ANSWER)
    rows = pl.concat(
        with_answers.select(ANSWER, bar=pl.lit(bar), series=pl.lit(name), part=part.cast(pl.Float64), applies=applies)
        for bar, name, part, applies in bars
    )
    return rows.sort(ANSWER, maintain_order=True)


def _stacked(bars: pl.DataFrame) -> pl.DataFrame:
    """Place the parts of each bar. A negative one lies to the left of 0, and the others stack to the right."""
    right, left = pl.col("part").clip(0), pl.col("part").clip(upper_bound=0)
    end = pl.when(pl.col("part") < 0).then(left.cum_sum()).otherwise(right.cum_sum())
    return bars.with_columns(
        value=end.over(ANSWER, "bar"),
        total=pl.col("part").sum().over(ANSWER, "bar"),
        has_other=(pl.col("series") == _DB_PARTS[-1]) & (pl.col("part") != 0),
        far=right.sum().over(ANSWER, "bar"),
        rules=pl.when(pl.col("bar").is_in([THESE, BASE])).then("bar"),
    )


def _draw(question: Question) -> Drawing:
    """Draw the stacked bars and their totals. A skill is paler than a DB, and faint if it does not apply."""
    order = [*(f"{skill.title()} skill" for skill in SKILLS), THESE, BASE]
    label = (
        f"datum.label == '{THESE}' ? 'DB, ' + these_name : datum.label == '{BASE}' ? 'DB, ' + base_name : datum.label"
    )
    base = (
        plotted_rows()
        .transform_filter(f"datum.rules != '{BASE}' || {COMPARED}")
        .encode(axes.names(question.figure("bar"), order, labelExpr=label))
    )
    bars = base.transform_calculate(start="datum.value - datum.part").mark_bar(
        opacity=alt.ExprRef("!datum.applies ? 0.12 : indexof(datum.bar, 'skill') > 0 ? 0.55 : 1")
    )
    # Most DBs have nothing else in them, and then the legend does not offer it.
    in_legend = f"indexof(pluck(data('rows'), 'has_other'), true) >= 0 ? {_DB_PARTS} : {_DB_PARTS[:-1]}"
    bars = bars.encode(
        alt.X("start:Q", title=question.figure("part").axis_title, scale=axes.held(zero=True)),
        alt.X2("value:Q"),
        legends.series_colour("", _DB_PARTS, values=alt.ExprRef(in_legend)),
    )
    totals = base.transform_filter(f"datum.series == '{_DB_PARTS[0]}'").mark_text(align="left", dx=4, color=theme.INK)
    totals = totals.transform_calculate(said="format(datum.total, '~f') + (datum.applies ? '' : ' (does not apply)')")
    totals = totals.encode(alt.X("far:Q"), alt.Text("said:N"))
    return alt.layer(with_tooltips(bars, question.figures), totals, height=alt.Step(34))


DEFENSES = with_the_change(
    batched_view(
        "The parts of a DB, and Ars Certo's three skills.",
        _answer_many,
        _draw,
        lambda _: "Where does the DB come from?",
        {"weapon": "broadsword", "at": 1},
        figures=(
            Figure("bar", "Bar", in_tooltip=False),
            Figure("series", "From", role="place"),
            Figure("part", "Bonus", role="result"),
            Figure("total", "In all"),
        ),
        tables=False,
    )
)
