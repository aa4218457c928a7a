"""Chart a character's build: what he buys, how he grows, what more points would gain, and another profession beside him."""

from collections.abc import Callable

import altair as alt
import polars as pl

from rmlab.character.result import Build
from rmlab.character.skills import DEGREES, EVERY_SKILL, title
from rmlab.charts import axes, legends, theme
from rmlab.charts.bars import bar_layers
from rmlab.charts.captions import caption, start_in_words, without_its_rules
from rmlab.charts.character.inputs import BEST, DEFAULTS, EVEN, INPUTS, LAST_LEVEL, OWN, OWN_RANKS, built, grown, rival
from rmlab.charts.chart_menu import ChartMenu, Subchart
from rmlab.charts.fight.party import with_interval
from rmlab.charts.figures import CHANCE, Figure
from rmlab.charts.layers import plotted_rows, with_tooltips
from rmlab.charts.lines import line_layers
from rmlab.charts.question import Answer, Caption, Drawing, Question
from rmlab.core.tables.known import armor_name
from rmlab.errors import listing
from rmlab.fight.duel import duel
from rmlab.fight.progress import part_of, watcher_for, watching
from rmlab.fighters.fighter import Fighter
from rmlab.fighters.parry_limit import parry_in_words
from rmlab.fighters.usual_numbers import usual_foe
from rmlab.words import count, signed

_POINTS = "Points spent"
_NEXT_POINTS = 10
# With no sorting, a chart whose rows are swapped keeps the order of its old ones.
_IN_ORDER = alt.EncodingSortField("place", op="min")
_STATS = {"st": "St", "ag": "Ag", "qu": "Qu", "intuition": "In", "sd": "SD", "co": "Co"}
_NUMBERS = {"ob": "OB", "db": "DB", "db_parrying": "DB with parry", "hit_points": "Hit points"}
_LEVEL = Figure("x", "Level", ticks="d")


def _skills(found: Build) -> list[str]:
    return [name for name in found.levels.columns if name in EVERY_SKILL]


def _weapons(fighter: Fighter) -> str:
    return listing(filter(None, [fighter.weapon, fighter.off_hand]), "and")


def _caption(question: Question, found: Build) -> Caption:
    """Say his race, stats, gear and points, and what the search leans on."""
    fighter = found.fighter
    stats = [f"{short} {signed(bonus)}" for name, short in _STATS.items() if (bonus := getattr(fighter, name))]
    gear = [_weapons(fighter), armor_name(fighter.at)]
    if fighter.shield:
        gear.append(f"{fighter.shield} shield")
    points = f"{count(question.single('points'), 'point')} a level"
    clauses = [", ".join([fighter.race, *stats, *gear]), points]
    return caption(question, only=(), clauses=clauses, sure=without_its_rules(found.source, question))


def _and_then(question: Question, more: Callable[[Question], Build]) -> tuple[Build, Build]:
    """Make his own build and another, under one bar of progress."""
    tell = watcher_for(0)
    with watching(part_of(tell, 0, 0.5)):
        first = built(question)
    with watching(part_of(tell, 0.5, 1)):
        return first, more(question)


def _buy(question: Question) -> Answer:
    """Lay out the ranks that he buys at each level and what they cost, and offer them as his own to change."""
    found = built(question)
    bought = found.ranks.select(
        pl.col("level").alias("x"),
        pl.col("skill").replace_strict({name: title(name) for name in EVERY_SKILL}),
        "ranks",
        "cost",
        pl.Series("held", found.levels.select(_skills(found)).to_numpy().ravel()),
        shown=pl.when(pl.col("ranks") > 0).then(pl.col("ranks").cast(pl.String)).otherwise(pl.lit("")),
    )
    spent = found.levels.select(x="level", skill=pl.lit(_POINTS), cost="cost", shown=pl.col("cost").cast(pl.String))
    findings = list(found.findings)
    if learned := [(level, names) for level, names in found.levels.select("level", "learns").rows() if names]:
        at_each = (f"{listing(map(str.title, names), 'and')} ({level})" for level, names in learned)
        findings.append(f"His maneuvers, by level: {'; '.join(at_each)}.")
        if question.rules.settings.maneuvers.list[found.fighter.attack].special:
            findings[-1] += f" {found.fighter.attack.title()} needs all the pressing attacks and parries first."
    own = {OWN_RANKS[name].name: found.levels[name][-1] for name in _skills(found)} | {"spent": OWN}
    return Answer(
        pl.concat([bought, spent], how="diagonal_relaxed"),
        _caption(question, found),
        findings=tuple(findings),
        found={} if question.single("spent") == OWN else own,
    )


def _draw_buy(question: Question) -> Drawing:
    """Draw a grid of skills by levels, in which a cell is darker for more ranks."""
    label = "bandwidth('x') >= 16 || datum.value % 5 == 0 ? datum.label : ''"
    across = axes.steps(_LEVEL, orient="top", ticks=False, domain=False, labelExpr=label, labelOverlap=False)
    down = axes.names(question.figure("skill"), [*map(title, EVERY_SKILL), _POINTS], domain=False)
    base = with_tooltips(plotted_rows().encode(across, down), question.figures)
    shade = alt.Opacity("ranks:Q", scale=alt.Scale(domain=[0, 2], range=[0.04, 0.55], clamp=True), legend=None)
    cells = base.transform_filter(f"datum.skill != '{_POINTS}'")
    numbers = base.mark_text(
        color=alt.ExprRef(f"datum.skill == '{_POINTS}' ? '{theme.QUIET}' : '{theme.INK}'"),
        fontSize=alt.ExprRef("clamp(bandwidth('x') * 0.7, 5, 13)"),
    )
    cells = cells.mark_rect(color=theme.SERIES[0], stroke=theme.PAPER, strokeWidth=2)
    return alt.layer(cells.encode(shade), numbers.encode(text="shown:N"), height=alt.Step(19))


def _growth(question: Question, labels: Callable[[Build], dict[str, str]]) -> Answer:
    """Follow some of his numbers from level to level, and on past his own. `labels` gives the columns of a build's levels."""
    found, later = _and_then(question, grown)
    level = found.fighter.level
    # One parry holds for the whole line, so that a change of tactic is not taken for a loss.
    levels = pl.concat([found.levels, later.levels[level:]]).with_columns(later.levels["db_parrying"])
    shown = labels(found)
    if "db_parrying" in shown:
        shown["db_parrying"] = f"DB with {parry_in_words(later.fighter, [usual_foe(question.rules)], question.rules)}"
    if not any(levels.get_column("parry", default=[])):  # Only that skill makes it more than a matter of tactics.
        shown.pop("db_parrying", None)
    rows = levels.unpivot(list(shown), index="level", variable_name="series").select(
        pl.col("level").alias("x"), pl.col("series").replace_strict(shown), "value", own_level=level
    )
    findings = [found.findings[0]]
    if level < LAST_LEVEL:
        goes_on = "goes on evenly" if question.single("spent") == EVEN else f"buys what is best for level {LAST_LEVEL}"
        findings.append(f"After level {level} he {goes_on}. {later.findings[0]}")
    if "degree" in levels.columns and "ob" in shown:
        changes = levels.filter(pl.col("degree") != pl.col("degree").shift(fill_value=0)).select("degree", "level")
        steps = (f"{title(DEGREES[degree - 1])} from level {first}" for degree, first in changes.rows())
        findings.append(f"His OB is that of the degree that he fights in: {listing(steps, 'and')}.")
    return Answer(rows, _caption(question, found), findings=(*findings, *found.not_played))


def _draw_growth(question: Question) -> Drawing:
    """Draw a line for each skill or number, and a dashed rule at his own level."""
    now = plotted_rows().transform_filter("datum.x == datum.own_level && datum.x < x_high")
    now = now.mark_rule(color=theme.QUIET, strokeDash=[3, 3], aria=False).encode(axes.along(_LEVEL))
    return alt.layer(*line_layers(question, dots=True), now, height=220)


def _next(question: Question) -> Answer:
    """Work out what ten more points in each skill would add to his score."""
    tell = watcher_for(0)
    with watching(part_of(tell, 0, 0.6)):
        found = built(question)
    with watching(part_of(tell, 0.6, 1)):
        gains = found.next_points(_NEXT_POINTS)
    names = [
        f"{title(skill)}: {count(ranks, 'rank')} for {cost}" if ranks else f"{title(skill)}: too dear"
        for skill, ranks, cost in gains.select("skill", "ranks", "cost").rows()
    ]
    rows = gains.with_row_index("place").select(
        "place", "tactic", buy=pl.Series(names), value="gain", value_low="gain_low", value_high="gain_high"
    )
    findings = [
        f"A bar is what those ranks add to his score of {found.score:.1%} against the same foes, who do not grow. "
        "They are priced as each level's first rank, so each rank takes him a level to buy."
    ]
    if "two-weapon" in gains["skill"]:
        findings.append("The points for Two-Weapon also buy the ranks that it needs in each weapon.")
    findings += [
        f"With more {title(skill)} he would change his tactic to “{tactic}”."
        for skill, tactic in gains.select("skill", "tactic").rows()
        if tactic != found.tactic
    ]
    return Answer(rows, _caption(question, found), findings=(*findings, *found.not_played))


def _draw_next(question: Question) -> Drawing:
    return alt.layer(*bar_layers(question, "buy", sort=_IN_ORDER, numbers="+.1%"), height=alt.Step(30))


def _beside(question: Question) -> Answer:
    """Set his numbers beside those of another profession, and let the two duel."""
    pair = _and_then(question, rival)
    names = [each.fighter.profession.title() for each in pair]
    if names[0] == names[1]:
        names[1] = f"The other {names[1]}"
    figures = _NUMBERS | {name: f"Ranks: {title(name)}" for name in EVERY_SKILL}
    if all(each.levels["db_parrying"][-1] == each.levels["db"][-1] for each in pair):
        del figures["db_parrying"]
    lasts = [each.levels.row(-1, named=True) for each in pair]
    rows = pl.DataFrame(
        {"figure": label, "series": name, "value": last.get(column, 0)}
        for column, label in figures.items()
        if column in _NUMBERS or any(last.get(column) for last in lasts)
        for name, last in zip(names, lasts, strict=True)
    ).with_row_index("place")
    findings = [
        f"{name}, with the {_weapons(each.fighter)}: a score of {each.score:.0%} "
        f"({each.score_low:.0%} to {each.score_high:.0%}). His tactic: {each.tactic}."
        for name, each in zip(names, pair, strict=True)
    ]
    if pair[0].foes != pair[1].foes or pair[0].distance != pair[1].distance:
        findings.append("They meet different foes, or at different distances, so these scores cannot be compared.")
    first, second = (each.fighter.tune(question.rules, name=name) for name, each in zip(names, pair, strict=True))
    options = {"fights": 3 * question.single("fights"), "seed": question.single("seed")}
    distance = max(each.distance for each in pair)
    with watching(lambda done: None):
        fought = duel(first, second, question.rules, distance=distance, **options)
    summary, start = fought.summary.row(0, named=True), start_in_words(distance) or "starting in melee"
    findings.append(
        f"Face to face, {start}, the {names[0]} wins {with_interval(summary, 'p_win')} of their duels, "
        f"and loses {with_interval(summary, 'p_loss')}."
    )
    findings += [each for each in fought.not_played if all(each in build.not_played for build in pair)]
    return Answer(rows, _caption(question, pair[0]), findings=tuple(findings))


def _draw_beside(question: Question) -> Drawing:
    """Draw a pair of bars for each number, one for each profession."""
    base = plotted_rows().encode(
        axes.names(question.figure("figure"), _IN_ORDER),
        alt.YOffset("series:N", sort=_IN_ORDER),
        alt.X("value:Q", title=None, scale=axes.held(zero=True), axis=None),
    )
    base = with_tooltips(base, question.figures)
    colour = alt.Color("series:N", sort=_IN_ORDER, scale=alt.Scale(range=theme.SERIES), legend=legends.legend())
    numbers = base.mark_text(align="left", dx=4, fontSize=10, color=theme.INK).encode(alt.X("end:Q"), text="value:Q")
    numbers = numbers.transform_calculate(end="max(datum.value, 0)")
    return alt.layer(base.mark_bar().encode(colour), numbers, height=alt.Step(12))


_CHARTS = {
    "buy": Subchart(
        "What to buy at each level",
        _buy,
        _draw_buy,
        (
            _LEVEL,
            Figure("skill", "Skill"),
            Figure("ranks", "Ranks bought"),
            Figure("cost", "Points"),
            Figure("held", "Ranks he then has"),
        ),
    ),
    "ranks": Subchart(
        "His ranks, up to level 20",
        lambda question: _growth(question, lambda found: {name: title(name) for name in _skills(found)}),
        _draw_growth,
        (Figure("series", "Skill"), _LEVEL, Figure("value", "Ranks")),
    ),
    "growth": Subchart(
        "His OB, DB and hit points, up to level 20",
        lambda question: _growth(question, lambda _: dict(_NUMBERS)),
        _draw_growth,
        (Figure("series", "Figure"), _LEVEL, Figure("value", "Points")),
    ),
    "next": Subchart(
        "What the next ten points would gain",
        _next,
        _draw_next,
        (
            Figure("buy", "Buying"),
            Figure("value", "Gain in his score", CHANCE, interval="value"),
            Figure("tactic", "His tactic"),
        ),
    ),
    "beside": Subchart(
        "Two professions side by side",
        _beside,
        _draw_beside,
        (Figure("series", "Profession"), Figure("figure", "Figure"), Figure("value", "At his level")),
    ),
}
_SHOW = ChartMenu("show", "What to ask.", _CHARTS)


def _title(question: Question) -> str:
    who, show = f"a level {question.single('level')} {question.single('profession').title()}", question.single("show")
    buys = {BEST: f"What should {who} buy?", EVEN: f"What does {who} buy, if he spreads his points evenly?"}
    return {
        "buy": buys.get(question.single("spent"), f"When does {who} buy these ranks, and at what cost?"),
        "ranks": f"How do the ranks of {who} grow?",
        "growth": f"How do the OB, DB and hit points of {who} grow?",
        "next": f"What would ten more points gain {who}?",
        "beside": f"How does {who} compare with a {question.single('rival').title()}?",
    }[show]


BUILD = _SHOW.view(
    "A character's best buy at each level, his growth to level 20, his next ten points, and another profession beside him.",
    {"show": "buy", **DEFAULTS},
    title=_title,
    inputs=(_SHOW.column, *INPUTS),
    controls=("show", *DEFAULTS),
    slow_states=2,
    takes_traits=True,
    quick=("show",),
)
