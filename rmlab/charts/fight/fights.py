"""Fights: who wins and how, how long it takes, how much to parry, how long armor lasts, and a form for a fighter."""

from functools import lru_cache
from typing import Any

import altair as alt
import polars as pl

from rmlab.charts import lines, parts, theme
from rmlab.charts.captions import TOTALS, caption, rules_words, start_in_words
from rmlab.charts.fight.duelists import DUEL_INPUTS, FIGHTS, FIRST, OPTIONS, PAIR, SECOND, SEED, duelists
from rmlab.charts.fighter_summary import what_his_tactic_does
from rmlab.charts.picture import differing, names_of_sides
from rmlab.charts.question import BASE, THESE, Answer, Drawing, Question, View
from rmlab.core.engine.checks import clean
from rmlab.core.engine.exact.odds import odds
from rmlab.core.engine.grid import grid
from rmlab.core.engine.pipeline.prepared import prepare
from rmlab.core.rule_set import Rules
from rmlab.core.rules.rmss.armor import armor_name
from rmlab.core.tables.model import ARMOR_TYPES
from rmlab.fight.arena import fight_source, idle_rules_in
from rmlab.fight.armor_life import armor_life
from rmlab.fight.duel import ROUNDS, duel
from rmlab.fight.fights import Fights
from rmlab.fight.fixed.roster import Roster
from rmlab.fight.intervals import average, interval_words, share
from rmlab.fight.play.state import CAUSES
from rmlab.fight.tactics import tactics
from rmlab.fighters.fields import FIELDS
from rmlab.fighters.fighter import Fighter
from rmlab.fighters.parry_limit import tactic_as_played
from rmlab.fighters.usual_numbers import TACTIC_COLUMNS, usual_db, usual_obs
from rmlab.workbench.measures import amount


# There is room for every state of a published page, under both rule sets.
@lru_cache(maxsize=24)
def _duel(a: Fighter, b: Fighter, rules: Rules, fights: int, seed: int, distance: float) -> Fights:
    return duel(a, b, rules, fights=fights, seed=seed, distance=distance)


def _set_up(question: Question) -> list[str]:
    """How each of the two fights, and where they start."""
    said, (first, second) = [], duelists(question)
    for fighter, foe in ((first, second), (second, first)):
        pulls = ", pulling punches" if fighter.pull else ""
        said.append(
            f"{fighter.name}: {fighter.attacks or parts.lower(tactic_as_played(fighter, [foe], question.rules))}{pulls}"
        )
    return [*said, start_in_words(question.single("distance"))]


def duels(question: Question) -> tuple[dict[str, Fights], str]:
    """The fights under the rule set and under its baseline, and the line for under the title."""
    options = question.single("fights"), question.single("seed"), question.single("distance") or 0
    found = {side: _duel(*duelists(question), rules, *options) for side, rules in question.sides()}
    sure = f"Sampled from {options[0]:,} fights, with 95% intervals, on {fight_source(found[THESE].arena)}"
    return found, caption(question, only=(), notes=_set_up(question), sure=sure)


def _wins(question: Question) -> Answer:
    found, subtitle = duels(question)
    frames = []
    for side, fights in found.items():
        for result, label in ((1, f"{fights.names[0]} wins"), (-1, f"{fights.names[1]} wins"), (0, "A draw")):
            won, how = pl.col("result") == result, pl.col("ending").cast(pl.String)
            ways = pl.concat(
                fights.fights.select(series=pl.lit(way), value=(won & (how == way)).mean()) for way in _WAYS
            )
            totals = fights.fights.select(share("p", won)).row(0, named=True)
            frames.append(
                ways.with_columns(
                    end=pl.col("value").cum_sum(), bar=pl.lit(f"{label}|{side}"), rules=pl.lit(side), **totals
                )
            )
    rows = pl.concat(frames).with_columns(order=pl.col("bar").rle_id() % 3 * 2 + pl.col("bar").str.ends_with(BASE))
    return Answer(rows, subtitle, _results(rows, question), verdict(question, found))


def verdict(question: Question, found: dict[str, Fights]) -> tuple[str, ...]:
    """Who wins, how long it takes and who dies, and the same under the baseline if that differs."""
    fights, base = found[THESE], found[BASE]
    said = [f"{_favourite(fights)} {_length_and_deaths(fights)}"]
    if not fights.fights.equals(base.fights):
        wins = amount("p_win", base.summary["p_win"].item())
        said.append(f"Under {names_of_sides(question)[1]}, {base.names[0]} wins {wins}. {_length_and_deaths(base)}")
    return *said, *_not_played(question, found)


def _not_played(question: Question, found: dict[str, Fights]) -> tuple[str, ...]:
    """What the fights leave out, and the house rules that did nothing under the rule set or under its baseline."""
    own, (name, base_name) = found[THESE].not_played, names_of_sides(question)
    idle, idle_in_both = idle_rules_in(found[THESE].arena), idle_rules_in(found[THESE].arena, found[BASE].arena)
    said = [
        f"Under {name}, {parts.lower(words)}" if words in idle and words not in idle_in_both else words for words in own
    ]
    of_the_base = (words for words in idle_rules_in(found[BASE].arena) if words not in idle)
    return *said, *(f"Under {base_name}, {parts.lower(words)}" for words in of_the_base)


def _length_and_deaths(fights: Fights) -> str:
    (first, dies), (second, dies_too) = fights.fighters.select("name", "p_dead").rows()
    rounds = amount("mean_rounds", fights.summary["mean_rounds"].item())
    return (
        f"A duel lasts {rounds} on average; {first} dies in {amount('p_dead', dies)} of them, "
        f"and {second} in {amount('p_dead', dies_too)}."
    )


def _favourite(fights: Fights) -> str:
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
    """The numbers to save: a row for each result under each rule set, and a column for each way in which it ends."""
    baseline = BASE if question.baseline is None else f"{question.base_name} ({rules_words(question.base)})"
    names = {THESE: f"{THESE} ({rules_words(question.rules)})", BASE: baseline}
    results = rows.group_by("bar", maintain_order=True).agg(
        pl.col("bar").first().str.replace(r"\|[^|]*$", "").alias("Result"),
        pl.col("rules").first().replace(names).alias("Under"),
        pl.col("p").first().alias("Chance"),
        pl.col("p_low").first().alias("Chance, lowest likely"),
        pl.col("p_high").first().alias("Chance, highest likely"),
        *(pl.col("value").filter(series=way).first().alias(f"Chance by {way}") for way in _SHOWN_WAYS),
    )
    return results.drop("bar")


_WAYS = [*CAUSES[1:], "the round limit"]
_SHOWN_WAYS = [way for way in _WAYS if way != "started down"]


def _draw_wins(question: Question) -> Drawing:
    own = f"slice(datum.label, 0, -{len(THESE) + 1})"
    label = f"slice(datum.label, -{len(BASE)}) == '{BASE}' ? 'under ' + base_name : {own}"
    base = (
        parts.rows()
        .transform_filter(f"datum.rules != '{BASE}' || {parts.COMPARED}")
        .encode(
            alt.Y(
                "bar:N",
                title=None,
                sort=alt.EncodingSortField("order", op="min"),
                axis=parts.names_down(labelExpr=label),
            )
        )
    )
    colours = alt.Scale(
        domain=_SHOWN_WAYS,
        range=[
            theme.SERIES[0],
            theme.SERIES[1],
            theme.SERIES[4],
            theme.SERIES[3],
            theme.SERIES[2],
            theme.BASELINE,
        ],
    )
    scale = parts.held("p_high", zero=True)
    bars = (
        base.transform_calculate(start="datum.end - datum.value")
        .mark_bar(opacity=alt.ExprRef("datum.order % 2 ? 0.5 : 1"))
        .encode(
            alt.X(
                "start:Q",
                title="Chance",
                scale=scale,
                axis=alt.Axis(format="%", tickCount=5),
            ),
            alt.X2("end:Q"),
            alt.Color(
                "series:N",
                scale=colours,
                legend=parts.legend("Ended by", columns=alt.ExprRef(f"{theme.NARROW} ? 2 : 3")),
            ),
            tooltip=[
                *parts.tips(rules="Under", series="Ended by"),
                *parts.chance_tips(value="This way", p="In all", p_low="From", p_high="To"),
            ],
        )
    )
    once = base.transform_filter(f"datum.series == '{_WAYS[0]}'")
    numbers = once.mark_text(align="left", dx=6, color=theme.INK).encode(
        alt.X("p_high:Q"), alt.Text("p:Q", format=".1%")
    )
    return alt.layer(
        bars, once.mark_rule(strokeWidth=2, color=theme.INK).encode(alt.X("p_low:Q"), alt.X2("p_high:Q")), numbers
    ).properties(height=alt.Step(28))


def _length(question: Question) -> Answer:
    """The chart runs until nearly every fight is over, and stops short of the limit at which the rest are drawn."""
    found, subtitle = duels(question)
    nearly_all = max(fights.fights.select(pl.col("rounds").quantile(0.99)).item() for fights in found.values())
    rounds = range(int(min(max(nearly_all, 5), ROUNDS - 1)) + 1)
    frames = [
        pl.concat(fights.fights.select(*share("value", pl.col("rounds") <= n), x=n, rules=pl.lit(side)) for n in rounds)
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
    return Answer(rows, subtitle, findings=(*findings, *_not_played(question, found)))


def _draw_length(question: Question) -> Drawing:
    base = parts.rows().encode(lines.along("Rounds", whole=True), color=lines.one_colour())
    up = alt.Y("value:Q", title="Chance that it is over", scale=alt.Scale(domain=[0, 1]), axis=alt.Axis(format="%"))
    tips = [
        *parts.tips(rules="Under", x="Rounds"),
        *parts.chance_tips(value="Over by then", value_low="From", value_high="To"),
    ]
    band = (
        base.transform_filter(parts.IS_DRAWN)
        .mark_area(opacity=0.18, aria=False)
        .encode(alt.Y("value_low:Q", title="Chance that it is over"), alt.Y2("value_high:Q"), detail="rules:N")
    )
    return alt.layer(band, *lines.compared(base.encode(up), tips, dots=False))


def _tactics(question: Question) -> Answer:
    game = tactics(
        *duelists(question),
        question.rules,
        options=question.single("options"),
        fights=question.single("fights"),
        seed=question.single("seed"),
    )
    replies = pl.concat(game.best_reply(foe).with_columns(foe_tactic=pl.lit(foe)) for foe in game.foes)
    rows = game.table.select("tactic", "foe_tactic", "p_win", "p_draw").join(
        replies, on=["tactic", "foe_tactic"], maintain_order="left"
    )
    sure = f"Sampled from {question.single('fights'):,} fights a cell, on {fight_source(game.arena)}"
    notes = ["a frame marks the best replies to each of the foe's tactics"]
    return Answer(rows, caption(question, notes=notes, sure=sure), findings=(*game.findings, *game.not_played))


def _draw_tactics(question: Question) -> Drawing:
    base = parts.rows().encode(
        alt.X(
            "foe_tactic:N",
            title="The foe's parry",
            sort=None,
            axis=parts.upright(labelExpr="split(datum.label, ', ')"),
        ),
        alt.Y("tactic:N", title="His own parry", sort=None, axis=parts.names_down()),
        tooltip=[
            *parts.tips(tactic="His parry", foe_tactic="The foe's"),
            *parts.chance_tips(
                p_win="Wins", p_draw="Draws", score="Wins, and half the draws", score_low="From", score_high="To"
            ),
        ],
    )
    key = alt.Legend(title="Wins + ½ draws", format="%", titleOrient="left", gradientThickness=10, gradientLength=90)
    cells = base.mark_rect(stroke="white").encode(
        alt.Color(
            "score:Q",
            scale=alt.Scale(scheme=alt.SchemeParams("purpleorange", extent=[0.22, 0.8]), domain=[0, 1], reverse=True),
            legend=key,
        )
    )
    # These cells are pale in both themes.
    best = base.transform_filter("datum.as_good").mark_rect(fill="transparent", stroke="black", strokeWidth=2)
    numbers = base.mark_text(fontSize=11, color="black", aria=False).encode(alt.Text("score:Q", format=".0%"))
    row_height = 30 if question.single("options") == "shares" else 18
    return alt.layer(cells, best, numbers).properties(height=alt.Step(row_height))


def _life(question: Question) -> Answer:
    scenarios = grid(**question.scenario | {"at": question.many("at")})
    life = armor_life(scenarios, question.rules)
    rows = life.select(
        x="wear",
        series=pl.Series(map(armor_name, life["at"])),
        value=pl.when(pl.col("mean_attacks").is_finite()).then("mean_attacks"),
    )
    attacks = clean(life.select(scenarios.columns), question.rules)
    totals = prepare(attacks, question.rules).frame.select(TOTALS)
    never = () if rows["value"].count() else ("This armor never wears.",)
    return Answer(rows.hstack(totals), caption(question, attacks.hstack(totals), sure="Exact means"), findings=never)


def _draw_life(question: Question) -> Drawing:
    colour = lines.colour(parts.colours("at", question.many("at")))
    base = parts.rows().encode(
        lines.along("Armor wear", format="%"),
        alt.Y(
            "value:Q",
            title="Attacks until then (square-root scale)",
            scale=parts.held(type="sqrt"),
            axis=alt.Axis(values=[0, 5, 10, 25, 50, 100, 200, 400, 800, 1600], labelOverlap="greedy"),
        ),
        colour,
    )
    tips = [
        *parts.tips(series="Armor"),
        *parts.chance_tips(x="Wear"),
        alt.Tooltip("value:Q", title="Attacks, on average", format=".4~f"),
        *parts.total_tips(),
    ]
    return alt.layer(*lines.plain(base, tips, dots=True), lines.end_labels(colour))


def made(question: Question, name: str) -> Fighter:
    return Fighter(
        name=name, **{field: question[field] for field in FIELDS if field in question.values}, rules=question.rules
    )


def _sheet(question: Question) -> Answer:
    """What the fighter does to each armor type, and what he is like to hit."""
    frames = []
    for side, rules in question.sides():
        fighter = made(question, "This fighter")
        own = Roster([fighter], rules, 0).attacks
        hand = own.frame[own.main[:1]].drop(TACTIC_COLUMNS, strict=False)
        attacks = hand.join(grid(at=ARMOR_TYPES), how="cross")
        found = odds(attacks, rules)
        armor = pl.Series(map(armor_name, ARMOR_TYPES))
        frames.append(found.select(*TOTALS, x=armor, value="mean_hits", p_crit="p_crit", rules=pl.lit(side)))
        if side == THESE:
            ob, db = (parts.words("", bonus) for bonus in (usual_obs(hand, rules).item(), usual_db(fighter, rules)))
            finding = " ".join(
                [f"Your fighter has OB {ob}, and DB {db} in melee.", *what_his_tactic_does(fighter, rules)]
            )
            notes = [hand["weapon"][0], f"Total OB {ob}", f"target's total DB {parts.words('', found['total_db'][0])}"]
            sure = f"Exact odds on {rules.arsenal.sources(hand['weapon'])}"
    return Answer(pl.concat(frames), caption(question, only=(), notes=notes, sure=sure), findings=(finding,))


def _draw_sheet(question: Question) -> Drawing:
    base = parts.rows().encode(
        parts.armor_axis(ARMOR_TYPES),
        alt.Y("value:Q", title="Expected hits", scale=parts.held()),
        color=lines.one_colour(),
    )
    tips = [
        *parts.tips(x="Armor", rules="Under"),
        alt.Tooltip("value:Q", title="Expected hits", format=".4~f"),
        *parts.chance_tips(p_crit="Chance of a critical"),
        *parts.total_tips(),
    ]
    return alt.layer(*parts.armor_bands(ARMOR_TYPES), *lines.compared(base, tips, dots=True))


def versus(question: Question) -> str:
    return " against ".join(fighter.name for fighter in duelists(question))


_SIMULATED: dict[str, Any] = {"scenario": False, "held": (), "slow": True}
DUEL = View(
    "Who wins a duel, and how it ends.",
    _wins,
    _draw_wins,
    lambda q: f"{versus(q)}: who wins, and how?",
    PAIR,
    inputs=DUEL_INPUTS,
    held=("p_high",),
    scenario=False,
    slow=True,
)
LENGTH = View(
    "How long a duel lasts.",
    _length,
    _draw_length,
    lambda q: f"{versus(q)}: how long does it last?",
    PAIR,
    inputs=DUEL_INPUTS,
    **_SIMULATED,
)
TACTICS = View(
    "The score for each pair of tactics. A frame marks each best reply.",
    _tactics,
    _draw_tactics,
    lambda q: f"{versus(q)}: how much is it best to parry?",
    PAIR | {"fights": 2000, "options": "shares"},
    inputs=(FIRST, SECOND, FIGHTS, SEED, OPTIONS),
    shape=("options",),
    **_SIMULATED,
)
LIFE = View(
    "Attacks until each step of wear.",
    _life,
    _draw_life,
    lambda _: "How long does armor last?",
    {"weapon": "broadsword", "at": (5, 9, 13, 17)},
    shape=("at",),
)
FIGHTER = View(
    "A form for a fighter, with a button to save him.",
    _sheet,
    _draw_sheet,
    lambda _: "What can your fighter do?",
    {"weapon": "broadsword", "hit_points": 70, "maneuvers": ("forehand", "parry")},
    inputs=tuple(FIELDS.values()),
    scenario=False,
)
