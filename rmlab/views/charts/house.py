"""Pictures of single house rules: the parts of a DB, the half-second clock, and a deity's power."""

import altair as alt
import polars as pl

from rmlab.engine.expressions import BELIEF, DEITIES, deity_power
from rmlab.engine.grid import grid
from rmlab.engine.prepared import built_in_totals, prepare
from rmlab.engine.scenarios import one_scenario
from rmlab.play.timeline import timeline
from rmlab.rulekit.columns import Choice, Number
from rmlab.rules.book import COLUMNS
from rmlab.rules.defense_skills import SKILLS
from rmlab.rules.modifiers import SPEEDS
from rmlab.views import theme
from rmlab.views.charts import lines, parts
from rmlab.views.charts.captions import bonus_columns, caption, ours
from rmlab.views.question import BASE, THESE, Answer, Drawing, Question, View

_DB_PARTS = ["Quickness or skill", "Shield", "Parry", "Other"]
_SECONDS = 30
_BOW = Choice(
    "bow",
    "Archer's weapon",
    "What the archer loads and shoots.",
    ("sling", "short bow", "composite bow", "long bow", "light crossbow", "heavy crossbow"),
    usual="composite bow",
)
_FOE_QU = Number(
    "foe_qu", "Foe's Quickness", "The Quickness bonus of the swordsman and the caster.", travel=(-5, 15, 1)
)
_SPEED = Choice("speed", "Archer's speed", "How the archer hurries.", SPEEDS, usual="normal")


def _defenses(question: Question) -> Answer:
    rows = []
    for side, rules in question.sides():
        scenario = one_scenario(question.scenario, rules)
        prepared = prepare(scenario, rules, None)
        pipeline, settings = prepared.pipeline, rules.settings
        found = {name: scenario.select(part).item() or 0 for name, part in pipeline.defense.items()}
        found["house rules"] = prepared["total_db"].item() - built_in_totals(scenario, rules)["total_db"].item()
        named = [found.pop("best skill", 0) + found.pop("Quickness", 0), found.pop("shield", 0), found.pop("parry", 0)]
        bars = [(side, name, value) for name, value in zip(_DB_PARTS, [*named, sum(found.values())], strict=True)]
        if side == THESE and rules.settings.defense.skills:
            bars += [
                (
                    f"{skill.title()} skill",
                    _DB_PARTS[0],
                    scenario.select(
                        settings.defense.skill_bonus(skill, pipeline.scenario.number, settings.ranks.tier)
                    ).item(),
                )
                for skill in SKILLS
            ]
        rows += bars
    frame = pl.DataFrame(rows, {"bar": pl.String, "series": pl.String, "part": pl.Float64}, orient="row")
    # A negative part is drawn to the left of 0, and the others stack to the right.
    right, left = pl.col("part").clip(0), pl.col("part").clip(upper_bound=0)
    end = pl.when(pl.col("part") < 0).then(left.cum_sum().over("bar")).otherwise(right.cum_sum().over("bar"))
    frame = frame.with_columns(value=end, total=pl.col("part").sum().over("bar"), far=right.sum().over("bar"))
    frame = frame.with_columns(rules=pl.when(pl.col("bar").is_in([THESE, BASE])).then("bar"))
    _, defense = bonus_columns(one_scenario(question.scenario, question.rules), question.rules)
    only = COLUMNS if question.rules.own_rules() else defense
    return Answer(frame, caption(question, sure="Exact, before rounding", only=only))


def _draw_defenses(question: Question) -> Drawing:
    order = [*(f"{skill.title()} skill" for skill in SKILLS), THESE, BASE]
    label = (
        f"datum.label == '{THESE}' ? 'DB, ' + these_name : datum.label == '{BASE}' ? 'DB, ' + base_name : datum.label"
    )
    base = (
        parts.rows()
        .transform_filter(f"datum.rules != '{BASE}' || {parts.COMPARED}")
        .encode(alt.Y("bar:N", title=None, sort=order, axis=parts.names_down(labelExpr=label)))
    )
    bars = base.transform_calculate(start="datum.value - datum.part").mark_bar(
        opacity=alt.ExprRef("indexof(datum.bar, 'skill') > 0 ? 0.45 : 1")
    )
    bars = bars.encode(
        alt.X("start:Q", title="Bonus", scale=parts.held(zero=True)),
        alt.X2("value:Q"),
        parts.series_colour("", _DB_PARTS),
        tooltip=parts.tips(series="From", part="Bonus", total="In all"),
    )
    totals = base.transform_filter(f"datum.series == '{_DB_PARTS[0]}'").mark_text(align="left", dx=4, color=theme.INK)
    return alt.layer(bars, totals.encode(alt.X("far:Q"), alt.Text("total:Q", format="~f"))).properties(
        height=alt.Step(34)
    )


def _timeline(question: Question) -> Answer:
    speed, bow, foe = question.single("speed"), question.single("bow"), question.single("foe_qu")
    plans = {
        "Archer": (question.single("qu"), [f"{speed} load {bow}", f"{speed} missile attack"] * _SECONDS),
        "Swordsman": (foe, ["melee attack"] * 2 * _SECONDS),
        "Caster": (foe, ["prepare a spell", "cast"] * _SECONDS),
    }
    rows = timeline(plans, question.rules).filter(pl.col("start") < _SECONDS)
    strikes = pl.col("action").str.contains("attack|cast")
    rows = rows.with_columns(series=pl.when(strikes).then(pl.lit("Attacking")).otherwise(pl.lit("Getting ready")))
    archer = f"archer's Quickness {parts.words('', question.single('qu'))}, {bow} at {speed} speed"
    subtitle = caption(
        question, only=(), notes=[archer, f"foes' Quickness {parts.words('', foe)}"], sure="Exact, on Aernth's clock"
    )
    return Answer(rows, subtitle + ours("the times", question.rules.settings.clock.reconstructed))


def _draw_timeline(question: Question) -> Drawing:
    base = parts.rows().encode(
        alt.Y("actor:N", title=None, sort=["Archer", "Swordsman", "Caster"], axis=alt.Axis(ticks=False))
    )
    across = alt.X("start:Q", title="Seconds", scale=alt.Scale(domain=[0, _SECONDS]))
    colour = alt.Color(
        "series:N",
        scale=alt.Scale(domain=["Getting ready", "Attacking"], range=[theme.SERIES[5], theme.SERIES[0]]),
        legend=parts.legend(),
    )
    bars = base.mark_bar(stroke=theme.PAPER, strokeWidth=2, clip=True, height=22).encode(
        across,
        alt.X2("end:Q"),
        colour,
        tooltip=parts.tips(actor="Who", action="Action", seconds="Takes", end="Takes effect at"),
    )
    landed = base.transform_filter(f"datum.series == 'Attacking' && datum.end <= {_SECONDS}").encode(alt.X("end:Q"))
    return alt.layer(
        bars,
        landed.mark_point(shape="diamond", filled=True, size=150, opacity=1, color=theme.SERIES[1]),
        landed.mark_text(dy=-19, color=theme.INK).encode(text="end:Q"),
    ).properties(height=170)


def _channeling(question: Question) -> Answer:
    faiths = grid(followers=range(0, 50_001, 1000), belief=question.many("belief"), deities=question.single("deities"))
    power = deity_power("followers", "belief", deities="deities", rules=question.rules)
    rows = faiths.select(
        x="followers", series=pl.Series([parts.words("belief", b) for b in faiths["belief"]]), value=power
    )
    deities = question.single("deities")
    religion = "one deity" if deities == 1 else f"{deities} deities"
    subtitle = caption(question, notes=[religion], sure="Aernth's channeling, which changes no combat result")
    return Answer(rows, subtitle + ours("the model", question.rules.settings.channeling.reconstructed))


def _draw_channeling(question: Question) -> Drawing:
    colour = lines.colour(parts.colours("belief", question.many("belief")), "Belief")
    base = parts.rows().encode(
        lines.along("The religion's followers"),
        alt.Y("value:Q", title="Power of each deity", scale=parts.held()),
        colour,
    )
    tips = [*parts.tips(x="Followers", series="Belief"), alt.Tooltip("value:Q", title="Power", format=".4~f")]
    return alt.layer(*lines.plain(base, tips, dots=False), lines.end_labels(colour, "Belief"))


DEFENSES = View(
    "The parts of a DB, and Ars Certo's three skills.",
    _defenses,
    _draw_defenses,
    lambda _: "Where does the DB come from?",
    {"weapon": "broadsword", "at": 1},
    tables=False,
)
TIMELINE = View(
    "An archer, a swordsman and a caster on the half-second clock.",
    _timeline,
    _draw_timeline,
    lambda _: "Who strikes first, and how often?",
    {"qu": 0, "foe_qu": 0, "bow": "composite bow", "speed": "normal"},
    inputs=(COLUMNS["qu"], _FOE_QU, _BOW, _SPEED),
    held=(),
    scenario=False,
    compares=False,
    tables=False,
)
CHANNELING = View(
    "A deity's power against its followers.",
    _channeling,
    _draw_channeling,
    lambda _: "What makes a god strong?",
    {"belief": (0.25, 0.5, 1), "deities": 1},
    inputs=(BELIEF, DEITIES),
    shape=("belief",),
    scenario=False,
    compares=False,
    tables=False,
)
