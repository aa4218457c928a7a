"""Chart a fight's result against anything, with its interval."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import altair as alt
import polars as pl

from rmlab.charts import axes, legends, naming
from rmlab.charts.captions import BETWEEN_CLAUSES, note_of, rules_words, start_in_words
from rmlab.charts.change import with_the_change
from rmlab.charts.fight import sweep_menus
from rmlab.charts.fight.duelists import FIGHTS, SEED
from rmlab.charts.fight.sweep_menus import is_share, label_of, matchup_of, values_on_offer, varied_in
from rmlab.charts.figures import CHANCE, SAMPLES, UNDER, Figure, value_of_measure
from rmlab.charts.layers import IS_DRAWN, plotted_rows, with_tooltips
from rmlab.charts.lines import line_layers
from rmlab.charts.question import BASE, THESE, Answer, Caption, Drawing, Labelled, Question, View
from rmlab.charts.wording import error_in_words
from rmlab.core.describing.idle import why_idle
from rmlab.core.engine.checks import clean_value
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.errors import InputError, listing
from rmlab.fight.arena import Arena, fight_source, not_played_in
from rmlab.fight.intervals import average, share
from rmlab.fight.sides import side_words
from rmlab.fighters.fields import cleaned_field
from rmlab.fighters.fighter import with_weapons_named
from rmlab.workbench.measures import FIGHT_MEASURES, amount, amounts, is_chance
from rmlab.workbench.sweep import play_all
from rmlab.workbench.varying import Matchup, Varied

MOST_VALUES = 40
_LABELS = {
    name: FIGHT_MEASURES[name] for name in ("p_win", "p_loss", "p_draw", "mean_rounds", "p_death", "p_subdue")
} | {"p_any_death": "Chance of a death on your side", "mean_deaths": "Expected deaths on your side"}
_MEASURE = Labelled("measure", "Measure", "The result to plot.", tuple(_LABELS), usual="p_win", labels=_LABELS)
# What each measure is the mean of.
_IN_A_FIGHT = {
    "p_win": pl.col("result") > 0,
    "p_loss": pl.col("result") < 0,
    "p_draw": pl.col("result") == 0,
    "mean_rounds": pl.col("rounds").cast(pl.Int16),
    "p_death": (pl.col("dead") > 0) | (pl.col("foes_dead") > 0),
    "p_subdue": (pl.col("result") > 0) & (pl.col("foes_dead") == 0),
    "p_any_death": pl.col("dead") > 0,
    "mean_deaths": pl.col("dead").cast(pl.Int16),
}
_RESULTS = [end for name in _IN_A_FIGHT for end in (share if is_chance(name) else average)(name, pl.col(name))]


@dataclass(frozen=True)
class _Plan:
    """The fight at each value, under the rule set and under its baseline, and why any value is `left_out`."""

    start: Matchup
    varied: Varied
    matchups: Mapping[object, Mapping[str, Matchup]]
    left_out: Mapping[object, InputError]

    @property
    def label(self) -> str:
        return label_of(self.varied, self.start)

    @property
    def is_numeric(self) -> bool:
        """Whether the values are amounts. An armor type is a name."""
        return self.varied.name != "at" and all(type(value) in (int, float) for value in self.matchups)

    def x(self, value: object) -> float | str:
        return float(value) if self.is_numeric and isinstance(value, int | float) else self.say(value)

    def say(self, value: object) -> str:
        if isinstance(value, int | float) and is_share(self.varied, self.start):
            return f"{100 * value:g}%"
        return naming.words(self.varied.name, value)


@dataclass(frozen=True)
class _SweptFights:
    """What is kept of the fights at one value: every measure, in all and fight by fight, and what says what they lean on."""

    results: Mapping[str, float]
    each_fight: pl.DataFrame
    source: str
    arena: Arena


def _plan(question: Question) -> _Plan:
    """Plan the sweep that the controls ask for."""
    start = matchup_of(question, question.rules)
    varied = varied_in(question, start)
    values = question.many("values") if "values" in question.values else values_on_offer(question).usual
    assert isinstance(values, tuple)
    if not 1 <= len(values) <= MOST_VALUES:
        raise InputError(f"there are {len(values):,} values to try; give 1 to {MOST_VALUES}")
    cleaned = tuple(dict.fromkeys(_cleaned(varied, value, start) for value in values))
    return _plan_for(start, matchup_of(question, question.base), varied, cleaned)


def _cleaned(varied: Varied, value: object, start: Matchup) -> object:
    """Put a value in its proper form. One that is wrong in itself is refused, whoever is fighting."""
    if varied.kind == "field":
        return cleaned_field(varied.name, value, with_weapons_named([value], start.rules))
    if varied.kind == "distance":
        return clean_value(COLUMNS["distance"], value, start.rules)
    changed = start.but({varied: value})
    return changed.rules[varied.name] if varied.kind == "setting" else value


@lru_cache(maxsize=8)
def _plan_for(start: Matchup, base: Matchup, varied: Varied, values: tuple[object, ...]) -> _Plan:
    """Set up the fight at each value. The plan is cached, since the answer, the figures and the drawing all need it.

    A value that these fighters cannot have, such as a two-handed sword beside a shield, spoils no other.
    """
    matchups, left_out = {}, {}
    # A setting that the baseline does not use leaves it as one flat line.
    base_follows = varied.kind != "setting" or not why_idle(varied.name, base.rules)
    for value in values:
        try:
            pair = {THESE: start.but({varied: value}), BASE: base.but({varied: value}) if base_follows else base}
            for matchup in set(pair.values()):
                matchup.check()
            matchups[value] = pair
        except InputError as error:
            left_out[value] = error.with_traceback(None)
    if not matchups:
        raise left_out[values[0]]
    return _Plan(start, varied, matchups, left_out)


@lru_cache(maxsize=16)
def _play(matchups: tuple[Matchup, ...], fights: int, seed: int) -> dict[Matchup, _SweptFights]:
    """Play each matchup. The results are cached, since another measure needs no new fights."""
    return {
        matchup: _SweptFights(
            found.fights.select(**_IN_A_FIGHT).select(_RESULTS).row(0, named=True),
            found.fights.select(**_IN_A_FIGHT),
            fight_source(found.arena),
            found.arena,
        )
        for matchup, found in zip(matchups, play_all(matchups, fights=fights, seed=seed), strict=True)
    }


def _sweep(question: Question) -> Answer:
    """Play the fights at each value, and lay out the chosen measure under both rule sets."""
    plan, measure, fights = _plan(question), question.single("measure"), question.single("fights")
    distinct = dict.fromkeys(matchup for pair in plan.matchups.values() for matchup in pair.values())
    played = _play(tuple(distinct), fights, question.single("seed"))
    values = sorted(plan.matchups, key=plan.x) if plan.is_numeric else list(plan.matchups)
    results = {(value, side): played[each].results for value in values for side, each in plan.matchups[value].items()}
    rows = pl.DataFrame(
        {
            "x": plan.x(value),
            "rules": side,
            **{f"value{end}": max(results[value, side][measure + end], 0.0) for end in ("", "_low", "_high")},
        }
        for side in (THESE, BASE)
        for value in values
    )
    each_fight = [played[plan.matchups[value][side]].each_fight[measure] for side in (THESE, BASE) for value in values]
    rows = rows.with_columns(pl.Series(SAMPLES, each_fight))
    own = {value: played[plan.matchups[value][THESE]] for value in values}
    shown = _what_it_shows(plan, {value: each.results for value, each in own.items()}, measure)
    findings = [
        *(() if question.shows_change else shown),
        *_left_out(plan, question.rules),
        *not_played_in(*(each.arena for each in own.values())),
    ]
    sources = dict.fromkeys(part for each in own.values() for part in each.source.split("; "))
    sure = (
        f"Sampled from {fights:,} fights at each value, on the same dice, with 95% intervals, on {'; '.join(sources)}"
    )
    words = [rules_words(question.rules, [plan.varied.name])]
    if plan.varied.kind != "distance":
        words.append(start_in_words(plan.start.distance))
    return Answer(rows, Caption(BETWEEN_CLAUSES.join(filter(None, words)), note_of(sure)), findings=tuple(findings))


def _what_it_shows(plan: _Plan, results: Mapping[object, Mapping[str, float]], measure: str) -> list[str]:
    """Say where the measure is lowest and highest, whether that is a clear change, and where the fight is most even."""

    def at(value: object) -> str:
        found = results[value]
        interval = amounts(measure, max(found[f"{measure}_low"], 0), found[f"{measure}_high"])
        return f"{amount(measure, found[measure])} ({interval}) {'at' if plan.is_numeric else 'with'} {plan.say(value)}"

    lowest, highest = (end(results, key=lambda value: results[value][measure]) for end in (min, max))
    if len(results) == 1:
        return [f"{_LABELS[measure]}: {at(lowest)}."]
    if all(each == results[lowest] for each in results.values()):
        return [f"This changes none of these fights. {why_idle(plan.varied.name, plan.start.rules) or ''}".strip()]
    ends = [value for value in results if value in (lowest, highest)]
    said = [f"{_LABELS[measure]}: {', and '.join(map(at, ends))}."]
    if results[lowest][f"{measure}_high"] >= results[highest][f"{measure}_low"]:
        said.append("The intervals all overlap, so these fights show no clear change.")
    leads = {value: found["p_win"] - found["p_loss"] for value, found in results.items()}
    if min(leads.values()) < 0 < max(leads.values()):
        even = min(leads, key=lambda value: abs(leads[value]))
        wins, losses = (amount("p_win", results[even][chance]) for chance in ("p_win", "p_loss"))
        said.append(f"The most even of these is {plan.say(even)}, where your side wins {wins} and loses {losses}.")
    return said


def _left_out(plan: _Plan, rules: Rules) -> list[str]:
    """Say which values are left out, and why the first of them is."""
    if not plan.left_out:
        return []
    first, *others = plan.left_out
    which = listing(map(plan.say, plan.left_out), "and")
    why = error_in_words(plan.left_out[first], rules).removesuffix(".")
    return [f"Left out: {which}. {f'For {plan.say(first)}: ' if others else ''}{why}."]


def _figures(question: Question) -> list[Figure]:
    plan, measure = _plan(question), question.single("measure")
    style = "~%" if is_share(plan.varied, plan.start) else "~f"
    return [
        UNDER,
        Figure("x", plan.label, style if plan.is_numeric else None, ticks=style),
        value_of_measure(measure, _LABELS[measure], chance=CHANCE, other=".3~f", interval="value"),
    ]


def _draw(question: Question) -> Drawing:
    """Draw a line in a band along numbers, or a dot on its interval for each name."""
    plan, x, value = _plan(question), question.figure("x"), question.figure("value")
    if plan.is_numeric:
        whole = all(float(plan.x(each)).is_integer() for each in plan.matchups)
        return line_layers(question, axes.along(x, whole=whole), axes.up(value, alt.Scale(), tickCount=5), dots=True)
    base = plotted_rows().transform_filter(IS_DRAWN)
    base = base.encode(axes.names(x), alt.YOffset("rules:N", sort=[THESE, BASE]), legends.sides())
    base = with_tooltips(base, question.figures)
    low = axes.across(replace(value, field="value_low"), alt.Scale(zero=value.is_change), tickCount=5)
    intervals = base.mark_rule(strokeWidth=2).encode(low, alt.X2("value_high:Q"))
    dots = base.mark_circle(size=70, opacity=1).encode(alt.X("value:Q", title=value.axis_title))
    return alt.layer(*axes.zero_line(value, "x"), intervals, dots, height=max(30 * len(plan.matchups), 90))


def _title(question: Question) -> str:
    start = matchup_of(question, question.rules)
    varied = varied_in(question, start)
    sides = []
    for side in "ab":
        count_varies = varied.kind == "count" and varied.side == side
        sides.append(side_words(list(dict.fromkeys(start.side(side))) if count_varies else start.side(side)))
    return f"{' against '.join(sides)}: how much does “{label_of(varied, start)}” matter?"


FIGHT_SWEEP = with_the_change(
    View(
        "A fight's result against anything: a fighter's field, the number on a side, a setting or the distance.",
        _sweep,
        _draw,
        _title,
        {
            "a": ("guard",),
            "b": ("orc",),
            "vary": "b.count",
            "measure": "p_win",
            "distance": 0,
            "fights": 2000,
            "seed": 0,
        },
        figures=_figures,
        inputs=(
            *sweep_menus.SIDE_INPUTS,
            *(sweep_menus.ABOUT, sweep_menus.VARY, sweep_menus.VALUES),
            *(_MEASURE, COLUMNS["distance"], FIGHTS, SEED),
        ),
        controls=("measure", "about", "vary", "values"),
        shape=("measure", "vary", "values", "a", "b"),
        held=(),
        scenario=False,
        slow=True,
        quick=("measure",),
        redeclared={
            "about": sweep_menus.rules_and_sides_on_offer,
            "vary": sweep_menus.names_on_offer,
            "values": values_on_offer,
        },
        kept_for_each={"vary": "about", "values": "vary"},
    ),
    own_drawing=True,
)
