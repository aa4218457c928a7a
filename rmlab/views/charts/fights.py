"""Fights: who wins and how, how long it takes, how much to parry, how long armor lasts, and a form for a fighter."""

from functools import lru_cache
from typing import Any

import altair as alt
import polars as pl

from rmlab.engine.grid import grid
from rmlab.engine.odds import odds
from rmlab.engine.prepared import prepare
from rmlab.engine.scenarios import clean
from rmlab.fight.armor_life import armor_life
from rmlab.fight.duel import Fights, duel, fight_source
from rmlab.fight.fighter import FIELDS, Fighter
from rmlab.fight.roster import MELEE, SHOT, Roster
from rmlab.fight.simulate import share
from rmlab.fight.state import CAUSES
from rmlab.fight.tactics import tactics
from rmlab.rules.armor import armor_name
from rmlab.ruleset.value import Rules
from rmlab.tables.model import ARMOR_TYPES
from rmlab.views import theme
from rmlab.views.charts import parts
from rmlab.views.charts.duelists import DUEL_INPUTS, FIGHTS, FIRST, OPTIONS, PAIR, SECOND, SEED, duelists
from rmlab.views.question import BASE, THESE, Answer, Drawing, Question, View


@lru_cache(maxsize=8)
def _duel(a: Fighter, b: Fighter, rules: Rules, fights: int, seed: int, distance: float) -> Fights:
    return duel(a, b, rules, fights=fights, seed=seed, distance=distance)


def _duels(question: Question) -> tuple[dict[str, Fights], str]:
    options = question.single("fights"), question.single("seed"), question.single("distance") or 0
    found = {side: _duel(*duelists(question), rules, *options) for side, rules in question.sides()}
    sure = f"Sampled from {options[0]:,} fights, with 95% intervals, on {fight_source(found[THESE].arena)}"
    return found, parts.caption(question, None, sure=sure)


def _wins(question: Question) -> Answer:
    found, subtitle = _duels(question)
    frames = []
    for side, fights in found.items():
        for result, label in ((1, f"{fights.names[0]} wins"), (-1, f"{fights.names[1]} wins"), (0, "A draw")):
            won, kills = pl.col("result") == result, pl.col("foes_dead" if result > 0 else "dead") > 0
            how = pl.when(kills).then(pl.lit("a death")).otherwise(pl.col("ending").cast(pl.String))
            ways = pl.concat(
                fights.fights.select(series=pl.lit(way), value=(won & (how == way)).mean()) for way in _WAYS
            )
            totals = fights.fights.select(share("p", won)).row(0, named=True)
            frames.append(ways.with_columns(end=pl.col("value").cum_sum(), bar=pl.lit(f"{label}|{side}"), **totals))
    rows = pl.concat(frames).with_columns(order=pl.col("bar").rle_id() % 3 * 2 + pl.col("bar").str.ends_with(BASE))
    return Answer(rows, subtitle)


_WAYS = ["a death", *CAUSES[1:], "the round limit"]


def _draw_wins(question: Question) -> Drawing:
    own = f"slice(datum.label, 0, -{len(THESE) + 1})"
    label = f"slice(datum.label, -{len(BASE)}) == '{BASE}' ? 'under ' + {parts.BASE_WORDS} : {own}"
    base = parts.rows().encode(
        alt.Y(
            "bar:N",
            title=None,
            sort=alt.EncodingSortField("order", op="min"),
            axis=alt.Axis(labelExpr=label, ticks=False),
        )
    )
    shown = [way for way in _WAYS if way != "started down"]
    colours = alt.Scale(
        domain=shown,
        range=[theme.INK, theme.SERIES[0], theme.SERIES[1], theme.SERIES[4], theme.SERIES[3], theme.BASELINE],
    )
    bars = (
        base.transform_calculate(start="datum.end - datum.value")
        .mark_bar(opacity=alt.ExprRef("datum.order % 2 ? 0.5 : 1"))
        .encode(
            alt.X(
                "start:Q",
                title="Chance",
                scale=alt.Scale(domain=[0, 1.12]),
                axis=alt.Axis(format="%", values=[0, 0.25, 0.5, 0.75, 1]),
            ),
            alt.X2("end:Q"),
            alt.Color("series:N", scale=colours, legend=parts.legend("Ended by")),
            tooltip=[
                *parts.tips(series="Ended by"),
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
    ).properties(height=170)


def _length(question: Question) -> Answer:
    found, subtitle = _duels(question)
    frames = [
        pl.concat(
            fights.fights.select(*share("value", pl.col("rounds") <= n), x=n, rules=pl.lit(side)) for n in range(31)
        )
        for side, fights in found.items()
    ]
    mean = found[THESE].summary.row(0, named=True)
    return Answer(
        pl.concat(frames),
        f"{mean['mean_rounds']:.1f} rounds on average ({mean['mean_rounds_low']:.1f} to {mean['mean_rounds_high']:.1f}) · {subtitle}",
    )


def _draw_length(question: Question) -> Drawing:
    base = parts.rows().encode(alt.X("x:Q", title="Rounds", axis=alt.Axis(grid=False)), color=parts.inks())
    up = alt.Y("value:Q", title="Chance that it is over", scale=alt.Scale(domain=[0, 1]), axis=alt.Axis(format="%"))
    tips = [
        *parts.tips(rules="Under", x="Rounds"),
        *parts.chance_tips(value="Over by then", value_low="From", value_high="To"),
    ]
    band = base.mark_area(opacity=0.25).encode(
        alt.Y("value_low:Q", title="Chance that it is over"), alt.Y2("value_high:Q")
    )
    return alt.layer(band, *parts.compared_lines(base.encode(up), tips, dots=True))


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
    return Answer(rows, f"{game.advice} · {parts.caption(question, None, sure=sure)}")


def _draw_tactics(question: Question) -> Drawing:
    base = parts.rows().encode(
        alt.X(
            "foe_tactic:N",
            title="The foe's parry",
            sort=None,
            axis=alt.Axis(labelAngle=0 if question.single("options") == "shares" else -35),
        ),
        alt.Y("tactic:N", title="His own parry", sort=None),
        tooltip=[
            *parts.tips(tactic="His parry", foe_tactic="The foe's"),
            *parts.chance_tips(p_win="Wins", p_draw="Draws", score="Score", score_low="From", score_high="To"),
        ],
    )
    key = alt.Legend(
        title="Wins, and half the draws", format="%", titleOrient="left", gradientThickness=10, gradientLength=140
    )
    cells = base.mark_rect(stroke="white").encode(
        alt.Color("score:Q", scale=alt.Scale(scheme="purpleorange", domain=[0, 1], reverse=True), legend=key)
    )
    best = base.transform_filter("datum.as_good").mark_rect(fill="transparent", stroke=theme.INK, strokeWidth=2)
    ink = alt.ExprRef(f"abs(datum.score - 0.5) > 0.33 ? 'white' : '{theme.INK}'")
    return alt.layer(
        cells, best, base.mark_text(fontSize=11, color=ink, aria=False).encode(alt.Text("score:Q", format=".0%"))
    )


def _life(question: Question) -> Answer:
    scenarios = grid(**question.scenario | {"at": question.many("at")})
    life = armor_life(scenarios, question.rules)
    rows = life.select(
        x="wear",
        series=pl.Series(map(armor_name, life["at"])),
        value=pl.when(pl.col("mean_attacks").is_finite()).then("mean_attacks"),
    )
    never = [] if rows["value"].count() else ["this armor never wears"]
    return Answer(rows, parts.caption(question, clean(scenarios, question.rules), sure="Exact means", notes=never))


def _draw_life(question: Question) -> Drawing:
    base = parts.rows().encode(
        alt.X("x:Q", title="Armor wear", axis=alt.Axis(format="%", grid=False), scale=alt.Scale(domain=[0, 1])),
        alt.Y(
            "value:Q",
            title="Attacks until then (square-root scale)",
            scale=parts.held(type="sqrt"),
            axis=alt.Axis(values=[0, 5, 10, 25, 50, 100, 200, 400, 800, 1600]),
        ),
        parts.series_colour("at", question.many("at")),
    )
    tips = [
        *parts.tips(series="Armor"),
        *parts.chance_tips(x="Wear"),
        alt.Tooltip("value:Q", title="Attacks, on average", format=".4~f"),
    ]
    return alt.layer(base.mark_line(strokeWidth=2.4), parts.targets(base, tips, 40))


def made(question: Question, name: str) -> Fighter:
    return Fighter(
        name=name, **{field: question[field] for field in FIELDS if field in question.values}, rules=question.rules
    )


def _sheet(question: Question) -> Answer:
    """What the fighter does to each armor type, and what he is like to hit."""
    frames, said = [], ""
    for side, rules in question.sides():
        roster = Roster([made(question, "This fighter")], rules, 0)
        hand = roster.attacks[MELEE if roster.arms[0].melee.is_main else SHOT]
        attacks = hand.join(grid(at=ARMOR_TYPES), how="cross").drop(
            "own_parry" if roster.holds_back[0] else [], "maneuver"
        )
        frames.append(
            odds(attacks, rules).select(
                x=pl.Series(map(armor_name, ARMOR_TYPES)), value="mean_hits", p_crit="p_crit", rules=pl.lit(side)
            )
        )
        ob = prepare(attacks, rules)["total_ob"][0]
        db = prepare(
            roster.guards.drop("parry").with_columns(hand["weapon"].replace(hand["weapon"][0], "broadsword")), rules
        )["total_db"][0]
        source = rules.arsenal.sources(hand["weapon"])
        said = said or f"OB {ob} before parrying, and DB {db} in melee · {rules} · Exact odds against DB 0 on {source}"
    return Answer(pl.concat(frames), said)


def _draw_sheet(question: Question) -> Drawing:
    base = parts.rows().encode(
        parts.armor_axis(ARMOR_TYPES), alt.Y("value:Q", title="Expected hits", scale=parts.held()), color=parts.inks()
    )
    tips = [
        *parts.tips(x="Armor", rules="Under"),
        alt.Tooltip("value:Q", title="Expected hits", format=".4~f"),
        *parts.chance_tips(p_crit="Chance of a critical"),
    ]
    return alt.layer(*parts.armor_bands(ARMOR_TYPES), *parts.compared_lines(base, tips, dots=True)).properties(
        height=160
    )


def _versus(question: Question) -> str:
    return " against ".join(fighter.name for fighter in duelists(question))


_SIMULATED: dict[str, Any] = {"scenario": False, "held": (), "slow": True}
DUEL = View(
    "Who wins a duel, and how it ends.",
    _wins,
    _draw_wins,
    lambda q: f"{_versus(q)}: who wins, and how?",
    PAIR,
    inputs=DUEL_INPUTS,
    **_SIMULATED,
)
LENGTH = View(
    "How long a duel lasts.",
    _length,
    _draw_length,
    lambda q: f"{_versus(q)}: how long does it last?",
    PAIR,
    inputs=DUEL_INPUTS,
    **_SIMULATED,
)
TACTICS = View(
    "The score for each pair of tactics. A frame marks each best reply.",
    _tactics,
    _draw_tactics,
    lambda q: f"{_versus(q)}: how much is it best to parry?",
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
