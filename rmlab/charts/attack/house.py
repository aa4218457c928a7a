"""Pictures of single house rules: the half-second clock, and a deity's power."""

import altair as alt
import polars as pl

from rmlab.aernth.clock import timeline
from rmlab.charts import lines, parts, theme
from rmlab.charts.captions import caption, ours
from rmlab.charts.question import Answer, Drawing, Question, View
from rmlab.core.engine.expressions import BELIEF, DEITIES, deity_power
from rmlab.core.engine.grid import grid
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Choice, Number
from rmlab.core.rules.rmss.modifiers import SPEEDS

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
