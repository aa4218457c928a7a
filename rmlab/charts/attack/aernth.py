"""Chart two of Aernth's rules on their own: the half-second clock, and a deity's power."""

import altair as alt
import polars as pl

from rmlab.aernth.clock import timeline
from rmlab.aernth.deities import BELIEF, DEITIES, deity_power
from rmlab.charts import legends, naming, theme
from rmlab.charts.captions import caption, ours
from rmlab.charts.figures import Figure
from rmlab.charts.layers import plotted_rows, with_tooltips
from rmlab.charts.lines import line_layers
from rmlab.charts.question import Answer, Drawing, Question, View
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
    """Time the first half minute of an archer, a swordsman and a caster, who each repeat one routine."""
    speed, bow, foe = question.single("speed"), question.single("bow"), question.single("foe_qu")
    plans = {
        "Archer": (question.single("qu"), [f"{speed} load {bow}", f"{speed} missile attack"] * _SECONDS),
        "Swordsman": (foe, ["melee attack"] * 2 * _SECONDS),
        "Caster": (foe, ["prepare a spell", "cast"] * _SECONDS),
    }
    rows = timeline(plans, question.rules).filter(pl.col("start") < _SECONDS)
    strikes = pl.col("action").str.contains("attack|cast")
    rows = rows.with_columns(series=pl.when(strikes).then(pl.lit("Attacking")).otherwise(pl.lit("Getting ready")))
    archer = f"archer's Quickness {naming.words('', question.single('qu'))}, {bow} at {speed} speed"
    clauses = [archer, f"foes' Quickness {naming.words('', foe)}"]
    asides = [ours("the times", question.rules.settings.clock.reconstructed)]
    return Answer(rows, caption(question, only=(), clauses=clauses, sure="Exact, on Aernth's clock", asides=asides))


def _draw_timeline(question: Question) -> Drawing:
    """Draw a bar for each action, and a diamond where an attack lands."""
    base = plotted_rows().encode(
        alt.Y("actor:N", title=None, sort=["Archer", "Swordsman", "Caster"], axis=alt.Axis(ticks=False))
    )
    across = alt.X("start:Q", title="Seconds", scale=alt.Scale(domain=[0, _SECONDS]))
    colour = alt.Color(
        "series:N",
        scale=alt.Scale(domain=["Getting ready", "Attacking"], range=[theme.SERIES[5], theme.SERIES[0]]),
        legend=legends.legend(),
    )
    bars = base.mark_bar(stroke=theme.PAPER, strokeWidth=2, clip=True, height=22)
    landed = base.transform_filter(f"datum.series == 'Attacking' && datum.end <= {_SECONDS}").encode(alt.X("end:Q"))
    return alt.layer(
        with_tooltips(bars.encode(across, alt.X2("end:Q"), colour), question.figures),
        landed.mark_point(shape="diamond", filled=True, size=150, opacity=1, color=theme.SERIES[1]),
        landed.mark_text(dy=-19, color=theme.INK).encode(text="end:Q"),
    ).properties(height=170)


def _channeling(question: Question) -> Answer:
    """Work out a deity's power against its followers, at each strength of belief."""
    faiths = grid(followers=range(0, 50_001, 1000), belief=question.many("belief"), deities=question.single("deities"))
    power = deity_power("followers", "belief", deities="deities", rules=question.rules)
    rows = faiths.select(
        x="followers", series=pl.Series([naming.words("belief", b) for b in faiths["belief"]]), value=power
    )
    deities = question.single("deities")
    religion = "one deity" if deities == 1 else f"{deities} deities"
    sure = "Aernth's channeling, which changes no combat result"
    asides = [ours("the model", question.rules.settings.channeling.reconstructed)]
    return Answer(rows, caption(question, clauses=[religion], sure=sure, asides=asides))


def _draw_channeling(question: Question) -> Drawing:
    return line_layers(question, colours=legends.colours("belief", question.many("belief")), heading="Belief")


TIMELINE = View(
    "An archer, a swordsman and a caster on the half-second clock.",
    _timeline,
    _draw_timeline,
    lambda _: "Who strikes first, and how often?",
    {"qu": 0, "foe_qu": 0, "bow": "composite bow", "speed": "normal"},
    figures=(
        Figure("actor", "Who"),
        Figure("action", "Action"),
        Figure("seconds", "Takes"),
        Figure("end", "Takes effect at"),
    ),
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
    figures=(
        Figure("x", "Followers", title="The religion's followers"),
        Figure("series", "Belief"),
        Figure("value", "Power", ".4~f", title="Power of each deity"),
    ),
    inputs=(BELIEF, DEITIES),
    shape=("belief",),
    scenario=False,
    compares=False,
    tables=False,
)
