"""Chart a change of rules against its baseline: which settings make it, who gains, and what happens to each scenario."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import altair as alt
import polars as pl

from rmlab.charts import axes, naming, theme
from rmlab.charts.attack.sweep_odds import MEASURE
from rmlab.charts.bars import by_sign, numbers_after
from rmlab.charts.captions import caption, rules_words
from rmlab.charts.change import with_the_change
from rmlab.charts.fight.duelists import FIGHTS, SEED
from rmlab.charts.figures import CHANCE, TOTAL_FIGURES, Figure, value_of_measure
from rmlab.charts.layers import plotted_rows, with_tooltips
from rmlab.charts.question import Answer, Caption, Drawing, Question, View
from rmlab.core.describing.differences import ORDER
from rmlab.core.describing.labels import setting_label
from rmlab.core.engine.checks import clean
from rmlab.core.engine.exact.odds import RESULTS
from rmlab.core.engine.grid import grid
from rmlab.core.house.steps import Step
from rmlab.core.tables.model import ARMOR_TYPES
from rmlab.errors import InputError, quote
from rmlab.fight.arena import fight_source
from rmlab.words import percentage
from rmlab.workbench.compare import compare_by
from rmlab.workbench.impact import impact
from rmlab.workbench.split import split
from rmlab.workbench.tuning import sensitivity

_MOST_BARS, _MOST_ROWS = 12, 60
# The two worths of a change: each one's column in an export, and the metric that it goes by.
WORTH_METRICS = {"ob_equivalent": "mean_hits", "ob_equivalent_p_out": "p_out"}
# The changes that `split` makes as a whole, which are no one setting.
_WHOLES = {
    "tables": "The tables",
    "armor.bypass": "Armor: the wear that lets criticals through",
    "categories.groups": "Weapon categories",
    ORDER: "The order of the house rules",
}
BY_HITS, BY_ENDING = "Worth in OB, by hits", "Worth in OB, by ending the fight"


def scenarios_of(question: Question) -> pl.DataFrame:
    """Get the user's own scenarios, or else make every combination of the question's values."""
    return grid(**question.scenario) if question.frame is None else question.frame


def caption_for_scenarios(question: Question, *clauses: str, **options: Any) -> Caption:
    """Write the caption for those scenarios. The user's own are counted, and the columns that they replace go unsaid."""
    scenarios = clean(scenarios_of(question), question.rules)
    if question.frame is not None:
        clauses = (*clauses, f"your {question.frame.height:,} scenarios")
        question = replace(question, values={n: v for n, v in question.values.items() if n not in question.scenario})
    return caption(question, scenarios, clauses=clauses, **options)


def against_the_baseline(question: Question) -> str:
    return f"against {rules_words(question.base)}"


def _signed_bars(question: Question, name: str, scale: alt.Scale) -> tuple[alt.Chart, alt.Chart]:
    """Draw a bar for each name, blue for a gain and red for a loss. Return the base for more layers, and the bars."""
    across = axes.across(question.figure("value"), scale, tickCount=axes.FEW_TICKS)
    base = plotted_rows().encode(axes.names(question.figure(name)), across)
    bars = base.mark_bar(color=by_sign(question.figure("value")))
    return base, with_tooltips(bars, question.figures)


def _name_of_change(name: str, question: Question) -> str:
    """Name a setting, or a whole rule, that either side may lack."""
    if name in _WHOLES:
        return _WHOLES[name]
    for rules in (question.rules, question.base):
        if name in rules.own_rules():
            rule = rules.own_rules()[name]
            return rule.name if isinstance(rule, Step) else rule.title
        with suppress(InputError):
            return setting_label(rules, name)
    return name.replace(".", ": ").replace("_", " ").capitalize()


def _from_and_to(before: str, after: str) -> str:
    """Word the two values of a change, from the text that `split` gives."""
    if before == "as before":
        return ""
    switch = {"false": "off", "true": "on"}
    return f", {switch.get(before, before)} → {switch.get(after, after)}"


def _split(question: Question) -> Answer:
    """Share the change among the settings that differ, and add a bar for all of them together."""
    found = split(scenarios_of(question), question.base, question.rules, metric=question.single("measure"))
    found = found.filter(pl.col("part") != 0)
    names = [
        f"{_name_of_change(name, question)}{_from_and_to(before, after)}" for name, before, after, _ in found.rows()
    ]
    rows = found.select(name=pl.Series(names, dtype=pl.String), value="part")
    whole = pl.DataFrame({"name": ["All together"], "value": [float(found["part"].sum())]})
    return Answer(pl.concat([rows, whole]), caption_for_scenarios(question, against_the_baseline(question)))


def _sensitivity(question: Question) -> Answer:
    """Find the settings for which one step changes the measure most."""
    found = sensitivity(scenarios_of(question), question.rules, metric=question.single("measure"))
    found = found.filter(pl.col("change").abs() > 1e-12).head(_MOST_BARS)
    names = []
    for name, value, step, _ in found.rows():
        kind = bool if question.rules.settings.find(name).kind is bool else float
        say = percentage if naming.is_share(name, question) else partial(naming.words, name)
        before, after = say(kind(value)), say(kind(value + step))
        names.append(f"{setting_label(question.rules, name)}, {before} → {after}")
    return Answer(found.select(name=pl.Series(names, dtype=pl.String), value="change"), caption_for_scenarios(question))


def _parts_figures(question: Question) -> list[Figure]:
    measure = question.single("measure")
    label = f"Change in {naming.lower(RESULTS[measure].label)}"
    return [Figure("name", "Setting"), value_of_measure(measure, label, chance="+.3~%", other="+.4~r")]


def _draw_parts(question: Question) -> Drawing:
    """Draw a bar for each setting's part, with its number."""
    value = question.figure("value")
    base, bars = _signed_bars(question, "name", axes.held(zero=True))
    numbers = numbers_after(base, value, "+.1~%" if value.is_percentage else "+.2~r", dx=4, fontSize=11)
    return alt.layer(bars, numbers, height=alt.Step(22))


def _impact(question: Question) -> Answer:
    """Duel the built-in fighters under both rule sets, and find the change in each one's score."""
    report = impact(question.base, question.rules, fights=question.single("fights"), seed=question.single("seed"))
    fights = f"{question.single('fights'):,} duels for each pair"
    sure = f"Sampled from {fights}, with 95% intervals, on {fight_source(report.new)}"
    words = caption(question, sure=sure, clauses=[against_the_baseline(question)])
    return Answer(report.fighters.rename({"change": "value"}), words, findings=report.findings)


def _draw_impact(question: Question) -> Drawing:
    ends = [alt.ExprRef("min(change_low_low, 0)"), alt.ExprRef("max(change_high_high, 0)")]
    base, bars = _signed_bars(question, "fighter", alt.Scale(domain=ends, nice=False))
    low = alt.X("change_low:Q", title=question.figure("value").axis_title)
    intervals = base.mark_rule(strokeWidth=2).encode(low, alt.X2("change_high:Q"))
    return alt.layer(bars, intervals, height=alt.Step(14))


def _listed(question: Question) -> Answer:
    """Compare each scenario before and after. Only the first few are plotted, and all are exported."""
    scenarios, measure = scenarios_of(question), question.single("measure")
    if scenarios.is_empty():
        raise InputError(f"there are no scenarios to show {quote(measure)} for")
    found = compare_by(scenarios, question.base, question.rules, WORTH_METRICS)
    own = next((name for name in scenarios.columns if name not in question.known_columns), None)
    said = pl.col(own).cast(pl.String) if own else pl.format("{} against AT {}", "weapon", "at")
    rows = found.select(
        name=pl.format("{}. {}", pl.int_range(1, pl.len() + 1), said.fill_null("")),
        before=f"{measure}_before",
        value=f"{measure}_after",
        worth="ob_equivalent",
        worth_p_out="ob_equivalent_p_out",
        total_ob="total_ob_after",
        total_db="total_db_after",
    )
    differs = ((rows["before"] - rows["value"]).abs() > 1e-9).any()
    clauses = [f"hollow marks are {rules_words(question.base)}"] if differs and not question.shows_change else []
    asides = [f"The first {_MOST_ROWS} are shown, and all are exported"] if rows.height > _MOST_ROWS else []
    return Answer(
        rows.head(_MOST_ROWS).with_columns(far=pl.max_horizontal("before", "value")),
        caption_for_scenarios(question, *clauses, asides=asides, criticals=True),
        found,
    )


def _listed_figures(question: Question) -> list[Figure]:
    measure = question.single("measure")
    after = replace(value_of_measure(measure, "After", chance=CHANCE), title=RESULTS[measure].label, before="before")
    return [
        Figure("name", "Scenario", role="place"),
        Figure("before", "Before", after.format),
        after,
        Figure("worth", BY_HITS, "+.1f"),
        Figure("worth_p_out", BY_ENDING, "+.1f"),
        *TOTAL_FIGURES,
    ]


def _draw_listed(question: Question) -> Drawing:
    """Draw a dot for each scenario, joined to a hollow one for what it was before."""
    value = question.figure("value")
    base = with_tooltips(plotted_rows().encode(axes.names(question.figure("name"))), question.figures)
    ends = [alt.ExprRef("min(before_low, value_low)"), alt.ExprRef("far_high")]
    after = axes.across(value, alt.Scale(domain=ends, zero=False, nice=False))
    return alt.layer(
        base.mark_rule(color=theme.BASELINE).encode(after, alt.X2("before:Q")),
        base.transform_filter("abs(datum.before - datum.value) > 1e-9")
        .mark_point(color=theme.INK, fill=theme.PAPER, opacity=1, size=50)
        .encode(alt.X("before:Q", title=value.axis_title)),
        base.mark_circle(color=theme.SERIES[0], opacity=1, size=70).encode(after),
    ).properties(height=alt.Step(18))


SWEEP = {"weapon": "broadsword", "at": tuple(ARMOR_TYPES), "measure": "mean_hits"}
_MEASURED: dict[str, Any] = {"inputs": (MEASURE,), "controls": ("measure",), "shape": ("measure",)}
SPLIT = View(
    "The change shared among the settings that differ.",
    _split,
    _draw_parts,
    lambda _: "Which setting makes the difference?",
    SWEEP,
    figures=_parts_figures,
    slow=True,
    takes_frame=True,
    **_MEASURED,
)
SENSITIVITY = replace(
    SPLIT,
    about="The settings for which one step matters most.",
    answer=_sensitivity,
    title=lambda _: "Which settings matter most?",
)
IMPACT = View(
    "Who gains from a change.",
    _impact,
    _draw_impact,
    lambda _: "Who gains from the change?",
    {"fights": 300, "seed": 0},
    figures=(
        Figure("fighter", "Fighter"),
        Figure("before", "Before", CHANCE),
        Figure("after", "After", CHANCE),
        Figure(
            "value", "Change", CHANCE, title="Change in duels won, a draw counting half", ticks="+~%", interval="change"
        ),
    ),
    inputs=(FIGHTS, SEED),
    held=("change_low", "change_high"),
    scenario=False,
    slow=True,
)
SCENARIOS = with_the_change(
    View(
        "Each scenario before and after.",
        _listed,
        _draw_listed,
        lambda _: "What happens to each scenario?",
        SWEEP | {"at": (1, 5, 9, 13, 17)},
        figures=_listed_figures,
        held=("before", "value", "far"),
        takes_frame=True,
        **_MEASURED,
    )
)
