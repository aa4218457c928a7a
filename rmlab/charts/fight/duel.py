"""Chart a duel: who wins and how, and how long it lasts."""

from dataclasses import replace

import altair as alt
import polars as pl

from rmlab.charts import axes, legends, naming, theme
from rmlab.charts.bars import interval_lines, numbers_after
from rmlab.charts.captions import caption, rules_words, start_in_words
from rmlab.charts.fight.duelists import DUEL_INPUTS, PAIR, duelists, fought, sides_of, versus
from rmlab.charts.fighter_summary import traits_in_a_fight
from rmlab.charts.figures import CHANCE, PLAIN, UNDER, Figure, samples
from rmlab.charts.layers import COMPARED, plotted_rows, with_tooltips
from rmlab.charts.lines import line_layers
from rmlab.charts.question import BASE, THESE, Answer, Caption, Drawing, Question, View
from rmlab.charts.signals import differing, names_of_sides
from rmlab.fight.arena import ROUNDS, fight_source, idle_rules_in
from rmlab.fight.fights import Fights
from rmlab.fight.intervals import average, interval_words, share
from rmlab.fight.play.state import CAUSES
from rmlab.fighters.parry_limit import tactic_as_played
from rmlab.workbench.measures import amount

# How a duel can end.
_WAYS = [*CAUSES[1:], "the round limit"]
_SHOWN_WAYS = [way for way in _WAYS if way != "started down"]


def _set_up(question: Question) -> list[str]:
    """Say how each of the two fights, and where they start."""
    said, (first, second) = [], duelists(question)
    for fighter, foe in ((first, second), (second, first)):
        pulls = ", pulling punches" if fighter.pull else ""
        said.append(
            f"{fighter.name}: {fighter.attacks or naming.lower(tactic_as_played(fighter, [foe], question.rules))}{pulls}"
        )
    return [*said, *traits_in_a_fight((first, second), question.rules), start_in_words(question.single("distance"))]


def duels(question: Question) -> tuple[dict[str, Fights], Caption]:
    """Play the fights under the rule set and under its baseline. Return them, and their caption."""
    allies, foes = sides_of(question)
    found = {side: fought(question, allies, foes, rules) for side, rules in question.sides()}
    sure = (
        f"Sampled from {question.single('fights'):,} fights, with 95% intervals, on {fight_source(found[THESE].arena)}"
    )
    return found, caption(question, only=(), clauses=_set_up(question), sure=sure)


def _wins(question: Question) -> Answer:
    """Count the wins, losses and draws under each rule set, by the way in which they end."""
    found, words = duels(question)
    frames = []
    for side, fights in found.items():
        for result, label in ((1, f"{fights.names[0]} wins"), (-1, f"{fights.names[1]} wins"), (0, "A draw")):
            won, how = pl.col("result") == result, pl.col("ending").cast(pl.String)
            ways = pl.concat(
                fights.fights.select(series=pl.lit(way), value=(won & (how == way)).mean()) for way in _WAYS
            )
            names = {"outcome": pl.lit(label), "bar": pl.lit(f"{label}|{side}"), "rules": pl.lit(side)}
            whole = fights.fights.select(*share("p", won), samples(won), **names)
            frames.append(
                ways.with_columns(end=pl.col("value").cum_sum()).join(whole, how="cross", maintain_order="left")
            )
    rows = pl.concat(frames).with_columns(order=pl.col("bar").rle_id() % 3 * 2 + pl.col("bar").str.ends_with(BASE))
    return Answer(rows, words, _results(rows, question), verdict(question, found))


def verdict(question: Question, found: dict[str, Fights]) -> tuple[str, ...]:
    """Say who wins, how long it takes and who dies, and the same under the baseline if that differs."""
    fights, base = found[THESE], found[BASE]
    said = [f"{_favourite(fights)} {_length_and_deaths(fights)}"]
    if not fights.fights.equals(base.fights):
        wins = amount("p_win", base.summary["p_win"].item())
        said.append(f"Under {names_of_sides(question)[1]}, {base.names[0]} wins {wins}. {_length_and_deaths(base)}")
    return *said, *_not_played(question, found)


def _not_played(question: Question, found: dict[str, Fights]) -> tuple[str, ...]:
    """Say what the fights leave out, and which house rules did nothing under the rule set or under its baseline."""
    own, (name, base_name) = found[THESE].not_played, names_of_sides(question)
    idle, idle_in_both = idle_rules_in(found[THESE].arena), idle_rules_in(found[THESE].arena, found[BASE].arena)
    said = [
        f"Under {name}, {naming.lower(words)}" if words in idle and words not in idle_in_both else words
        for words in own
    ]
    of_the_base = (words for words in idle_rules_in(found[BASE].arena) if words not in idle)
    return *said, *(f"Under {base_name}, {naming.lower(words)}" for words in of_the_base)


def _length_and_deaths(fights: Fights) -> str:
    (first, dies), (second, dies_too) = fights.fighters.select("name", "p_dead").rows()
    rounds = amount("mean_rounds", fights.summary["mean_rounds"].item())
    return (
        f"A duel lasts {rounds} on average; {first} dies in {amount('p_dead', dies)} of them, "
        f"and {second} in {amount('p_dead', dies_too)}."
    )


def _favourite(fights: Fights) -> str:
    """Say who is the favourite, unless the fights cannot tell or are mostly draws."""
    summary = fights.summary.row(0, named=True)
    (leader, wins), (other, losses) = sorted(
        zip(fights.names, (summary["p_win"], summary["p_loss"]), strict=True), key=lambda each: -each[1]
    )
    shares = f"{leader} wins {amount('p_win', wins)} of fights and {other} {amount('p_win', losses)}"
    if summary["p_draw"] > 0.5:
        return f"Most fights are draws: {shares}."
    lead = fights.fights.select(average("lead", pl.col("result"))).row(0, named=True)
    if lead["lead_low"] <= 0 <= lead["lead_high"]:
        return f"These fights cannot tell who is the favourite: {shares}."
    return (
        f"{leader} is the favourite, and wins {amount('p_win', wins)} of fights to {other}'s {amount('p_win', losses)}."
    )


def _results(rows: pl.DataFrame, question: Question) -> pl.DataFrame:
    """Lay out the numbers to save: a row for each result under each rule set, and a column for each way in which it ends."""
    baseline = BASE if question.baseline is None else f"{question.base_name} ({rules_words(question.base)})"
    names = {THESE: f"{THESE} ({rules_words(question.rules)})", BASE: baseline}
    results = rows.group_by("bar", maintain_order=True).agg(
        pl.col("outcome").first().alias("Result"),
        pl.col("rules").first().replace(names).alias("Under"),
        pl.col("p").first().alias("Chance"),
        pl.col("p_low").first().alias("Chance, lowest likely"),
        pl.col("p_high").first().alias("Chance, highest likely"),
        *(pl.col("value").filter(series=way).first().alias(f"Chance by {way}") for way in _SHOWN_WAYS),
    )
    return results.drop("bar")


def _draw_wins(question: Question) -> Drawing:
    """Draw a bar for each result, stacked by how it ends, with the interval of the whole. The baseline's are paler."""
    own = f"slice(datum.label, 0, -{len(THESE) + 1})"
    label = f"slice(datum.label, -{len(BASE)}) == '{BASE}' ? 'under ' + base_name : {own}"
    results = axes.names(
        replace(question.figure("outcome"), field="bar"), alt.EncodingSortField("order", op="min"), labelExpr=label
    )
    base = plotted_rows().transform_filter(f"datum.rules != '{BASE}' || {COMPARED}").encode(results)
    colours = alt.Scale(
        domain=_SHOWN_WAYS, range=[*(theme.SERIES[place] for place in (0, 1, 4, 3, 2, 5, 7)), theme.BASELINE]
    )
    key = legends.legend(question.figure("series").label, columns=alt.ExprRef(f"{theme.NARROW} ? 2 : 3"))
    whole = question.figure("p")
    bars = (
        base.transform_calculate(start="datum.end - datum.value")
        .mark_bar(opacity=alt.ExprRef("datum.order % 2 ? 0.5 : 1"))
        .encode(
            axes.across(replace(whole, field="start"), axes.held("p_high", zero=True), tickCount=5),
            alt.X2("end:Q"),
            alt.Color("series:N", scale=colours, legend=key),
        )
    )
    once = base.transform_filter(f"datum.series == '{_WAYS[0]}'")
    intervals, numbers = interval_lines(once, whole, color=theme.INK), numbers_after(once, whole, ".1%")
    return alt.layer(with_tooltips(bars, question.figures), intervals, numbers, height=alt.Step(28))


def _length(question: Question) -> Answer:
    """Work out the chance that a duel is over by each round.

    It runs until nearly every fight is over, and stops short of the limit at which the rest are drawn.
    """
    found, words = duels(question)
    nearly_all = max(fights.fights.select(pl.col("rounds").quantile(0.99)).item() for fights in found.values())
    rounds = range(int(min(max(nearly_all, 5), ROUNDS - 1)) + 1)
    is_over = {n: pl.col("rounds") <= n for n in rounds}
    frames = [
        pl.concat(
            fights.fights.select(*share("value", over), samples(over), x=n, rules=pl.lit(side))
            for n, over in is_over.items()
        )
        for side, fights in found.items()
    ]
    rows, mean = pl.concat(frames), found[THESE].summary.row(0, named=True)
    interval = interval_words(mean["mean_rounds_low"], mean["mean_rounds_high"], ".1f")
    findings = [f"A duel lasts {mean['mean_rounds']:.1f} rounds on average ({interval})."]
    if differing(rows):
        before = found[BASE].summary["mean_rounds"].item()
        findings.append(f"Under {names_of_sides(question)[1]} it lasts {before:.1f}.")
    if (unfinished := found[THESE].fights.select((pl.col("ending") == "the round limit").mean()).item()) >= 0.01:
        findings.append(f"{unfinished:.0%} of fights are stopped as draws after {ROUNDS} rounds.")
    return Answer(rows, words, findings=(*findings, *_not_played(question, found)))


def draw_length(question: Question) -> list[alt.Chart]:
    up = axes.up(question.figure("value"), alt.Scale(domain=[0, 1]))
    return line_layers(question, up=up)


DUEL = View(
    "Who wins a duel, and how it ends.",
    _wins,
    _draw_wins,
    lambda question: f"{versus(question)}: who wins{'' if question.shows_change else ', and how'}?",
    PAIR,
    figures=(
        Figure("outcome", "Result", in_tooltip=False, role="place"),
        UNDER,
        Figure("series", "Ended by"),
        Figure("value", "This way", CHANCE),
        Figure("p", "In all", CHANCE, title="Chance", ticks="%", interval="p", role="result"),
    ),
    inputs=DUEL_INPUTS,
    held=("p_high",),
    scenario=False,
    slow=True,
)
LENGTH = View(
    "How long a duel lasts.",
    _length,
    draw_length,
    lambda question: f"{versus(question)}: how long does it last?",
    PAIR,
    figures=(
        UNDER,
        Figure("x", "Rounds", PLAIN, ticks="d"),
        Figure("value", "Over by then", CHANCE, title="Chance that it is over", ticks="%", interval="value"),
    ),
    inputs=DUEL_INPUTS,
    held=(),
    scenario=False,
    slow=True,
)
