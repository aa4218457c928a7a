"""Chart encounters in a row: who survives them, and how many deaths to expect."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import altair as alt
import polars as pl

from rmlab.charts import axes
from rmlab.charts.behaviours import not_ticked
from rmlab.charts.captions import caption, start_in_words, without_its_rules
from rmlab.charts.chart_menu import Subchart
from rmlab.charts.fight.party import how_many_played, party_against, party_of, party_view, percent, with_interval
from rmlab.charts.fighter_summary import traits_in_a_fight
from rmlab.charts.figures import CHANCE, PLAIN, Figure
from rmlab.charts.lines import line_layers
from rmlab.charts.picks import Pick, PickedSide, as_side
from rmlab.charts.question import Answer, Caption, Drawing, OpenInput, Question
from rmlab.core.describing.idle import why_idle
from rmlab.core.engine.grid import is_many
from rmlab.core.rule_set import Rules
from rmlab.core.rules.columns import Number
from rmlab.errors import InputError
from rmlab.fight.campaign import HEAL, MEND, REPLACE, SPARED, Campaign, campaign
from rmlab.fight.progress import in_turn, watcher_for
from rmlab.fight.sides import side_words
from rmlab.fighters.fighter import Fighter
from rmlab.words import count

Fighters = tuple[Fighter, ...]
_ENDS = ("", "_low", "_high")


@lru_cache(maxsize=8)
def _played(party: Fighters, encounters: Sequence[Fighters], rules: Rules, _name: str, **options: object) -> Campaign:
    """Play the campaign, or find it in the cache. Equal rules may have another `_name`, and the result says which it had."""
    return campaign(party, encounters, rules, **options)  # type: ignore[arg-type]


def _campaign(question: Question, mend: float) -> Campaign:
    """Play the campaign that the controls set up, with this share of armor mended between encounters."""
    options = {name: question.single(name) for name in ("runs", "seed", "heal", "replace", "spared", "surprised")}
    options |= {"mend": mend, "distance": question.single("distance") or 0}
    encounters = tuple(side.fighters for side in _encounters(question)) * question.single("repeats")
    return _played(party_of(question).fighters, encounters, question.rules, str(question.rules), **options)


def _encounters(question: Question) -> list[PickedSide]:
    given = question["encounters"]
    listed = enumerate(given if is_many(given) else [given], start=1)
    if sides := [as_side(each, question.rules, f"encounter {number}") for number, each in listed]:
        return sides
    raise InputError("there are no encounters; add a fighter to one")


def _armor_wears(question: Question) -> bool:
    return why_idle("armor_wear", question.rules) is None


def _sparing(chance: float) -> str:
    if chance in (0, 1):
        return f"{'all are' if chance else 'nobody is'} spared after a defeat"
    return f"{percent(chance)} spared after a defeat"


def _caption(question: Question, played: Campaign, *, says_mending: bool) -> Caption:
    """Say who fights whom, and where they start.

    What happens between encounters is in the subtitle where it is not as usual, and otherwise in the note.
    """
    foes = "; then ".join(side_words(side.fighters) for side in _encounters(question))
    repeats = question.single("repeats")
    between = {
        "heal": f"{question.single('heal'):.0%} healed",
        "mend": f"{question.single('mend'):.0%} mended",
        "spared": _sparing(question.single("spared")),
        "replace": "the dead are replaced" if question.single("replace") else "the dead stay dead",
    }
    if not (says_mending and _armor_wears(question)):
        del between["mend"]
    usual = [between.pop(name) for name in list(between) if question.single(name) == question.view.defaults[name]]
    who = party_against(question, foes if repeats == 1 else f"{foes}; {repeats} times over")
    everyone = (each for side in (party_of(question), *_encounters(question)) for each in side.kinds)
    traits = traits_in_a_fight(everyone, question.rules)
    start = start_in_words(question.single("distance"), question.single("surprised"))
    clauses = [who, *traits, start, ", ".join(between.values())]
    return caption(
        question, only=(), clauses=clauses, sure=without_its_rules(played.source, question), asides=[", ".join(usual)]
    )


def _toll(played: Campaign) -> str:
    """Say how many deaths and wins to expect, and how often anyone or everyone dies."""
    last = played.summary.row(0, named=True)
    return (
        f"In {count(played.encounters.height, 'encounter')}, expect {played.toll_in_words}. "
        f"Someone dies in {with_interval(last, 'p_any_death')} of campaigns, "
        f"and all who set out in {with_interval(last, 'p_all_dead')}."
    )


def _lines(found: pl.DataFrame, figure: str, series: pl.Expr, at_first: float) -> pl.DataFrame:
    """Lay out a figure's value after each encounter, from what it is before the first, beside the fights won so far."""
    rows = found.select(
        pl.col("encounter").cast(pl.Int64).alias("x"),
        series.cast(pl.String).alias("series"),
        *(pl.col(f"{figure}{end}").alias(f"value{end}") for end in _ENDS),
        *(pl.col(f"mean_wins{end}").alias(f"wins{end}") for end in _ENDS),
    )
    before = {f"{name}{end}": value for name, value in (("value", at_first), ("wins", 0.0)) for end in _ENDS}
    start = rows.filter(x=1).with_columns(pl.col("x") - 1, **before)
    return pl.concat([start, rows])


def _survival(question: Question) -> Answer:
    """Work out each character's chance to be alive after each encounter."""
    played = _campaign(question, question.single("mend"))
    with_wins = played.survival.join(played.encounters, on="encounter", maintain_order="left")
    rows = _lines(with_wins, "p_alive", pl.col("name"), 1.0)
    findings = [_toll(played), played.deaths_in_words, *filter(None, [played.flight_in_words]), *played.not_played]
    findings += not_ticked(party_of(question).fighters, question.rules)
    if question.single("replace"):
        findings.insert(1, "The lines are for the first characters. The deaths count those who replace them too.")
    return Answer(rows, _caption(question, played, says_mending=True), findings=tuple(findings))


def _draw_survival(question: Question) -> Drawing:
    layers = line_layers(question, up=axes.up(question.figure("value"), tickCount=5))
    return alt.layer(*layers, height=max(165, 14 * len(party_of(question).fighters)))


def _deaths(question: Question) -> Answer:
    """Work out the deaths so far. Where armor wears, the same campaign is also played with it always mended, and never."""
    mend = question.single("mend")
    shares = sorted({0, mend, 1}) if _armor_wears(question) else [mend]
    campaigns = in_turn([partial(_campaign, question, each) for each in shares], watcher_for(0))
    played = dict(zip(shares, campaigns, strict=True))
    labels = {mend: f"{percent(mend)} mended", 0: "Never mended", 1: "Always mended"}
    if _armor_wears(question):
        mending = (
            f"If armor is always mended, expect {played[1].toll_in_words}. "
            f"If it never is, expect {played[0].toll_in_words}."
        )
        findings = [mending] if mend in (0, 1) else [mending, f"{labels[mend]}, expect {played[mend].toll_in_words}."]
        findings.append(f"{labels[mend]}: {played[mend].deaths_in_words}")
    else:
        labels = {mend: "Deaths"}
        findings = [_toll(played[mend]), played[mend].deaths_in_words, "Armor does not wear under these rules."]
    rows = pl.concat(_lines(played[each].encounters, "mean_deaths", pl.lit(labels[each]), 0.0) for each in shares)
    said = _caption(question, played[mend], says_mending=False)
    # A rule may act only on armor that is never mended.
    not_played = (
        words for words in played[mend].not_played if all(words in each.not_played for each in played.values())
    )
    return Answer(rows, said, findings=(*findings, *not_played))


def _draw_deaths(question: Question) -> Drawing:
    return alt.layer(*line_layers(question), height=200)


_ENCOUNTERS = OpenInput("encounters", "Encounters", "A list of encounters, each a fighter or a list of them.")
_REPEATS = Number(
    "repeats",
    "Times over",
    "How often the encounters are played through.",
    1,
    100,
    whole=True,
    travel=(1, 10, 1),
    usual=3,
)
_AFTER = Figure("x", "After encounter", PLAIN, title="Encounters", ticks="d")
_ALIVE = Figure("value", "Chance to be alive", CHANCE, interval="value")
_DEATHS = Figure("value", "Deaths to expect", ".2f", title="Deaths so far, on average", interval="value")
# A tooltip has room for one interval, so that of the wins is only saved.
_WINS = Figure("wins", "Fights won so far", ".2f")
_WINS_FIGURES = _WINS, replace(_WINS, interval="wins", in_tooltip=False)
CAMPAIGN = party_view(
    "Who survives some encounters in a row, and how many deaths and wins to expect.",
    {
        "survival": Subchart(
            "Who survives the campaign?",
            _survival,
            _draw_survival,
            (Figure("series", "Character"), _AFTER, _ALIVE, *_WINS_FIGURES),
        ),
        "deaths": Subchart(
            "How many die, and does mending armor matter?",
            _deaths,
            _draw_deaths,
            (Figure("series", "Armor"), _AFTER, _DEATHS, *_WINS_FIGURES),
        ),
    },
    {
        _ENCOUNTERS: ((Pick("orc", 3),), (Pick("ogre", 2),)),
        _REPEATS: 3,
        replace(HEAL, label="Hits healed"): 1,
        replace(MEND, label="Armor mended"): 1,
        REPLACE: False,
        replace(SPARED, label="Spared in a defeat"): 0,
        how_many_played("runs", "Campaigns", 1000): 1000,
    },
    controls=("replace", "heal", "mend", "spared", "repeats", "surprised", "distance", "runs"),
)
