"""Chart what a change of rules does to duels, an encounter or a campaign that are played twice on the same dice.

Each chart has a bar for the change in each chance. A `FightsCompared` holds those, and what is said of them.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import altair as alt
import numpy as np
import polars as pl

from rmlab.charts import axes, theme
from rmlab.charts.bars import interval_lines
from rmlab.charts.captions import caption, rules_words, start_in_words, without_its_rules
from rmlab.charts.fight.duelists import FIGHTS, SEED, fought
from rmlab.charts.fight.encounter import ENCOUNTER
from rmlab.charts.fight.party import PARTY, how_many_played
from rmlab.charts.figures import CHANCE, Figure
from rmlab.charts.layers import plotted_rows, with_tooltips
from rmlab.charts.picks import as_side
from rmlab.charts.question import Answer, Drawing, OpenInput, Question, View
from rmlab.core.house.formula_text import words_in
from rmlab.core.rule_set import Rules
from rmlab.core.rules.columns import Column, Number
from rmlab.fight.arena import SURPRISED, fight_source
from rmlab.fight.campaign import Campaign, campaign
from rmlab.fight.fights import Fights
from rmlab.fight.intervals import paired
from rmlab.fight.progress import in_turn
from rmlab.fight.sides import numbered, side_words
from rmlab.fighters.fighter import Fighter, built_in_roster
from rmlab.words import capitalized, count, from_and_to
from rmlab.workbench.impact import impact

WINS, SOMEONE_DIES, DEATHS = "The party wins", "Someone dies", "the deaths to expect"
OF_THE_PARTY = "Whoever is of the party"
LUCK = "cannot be told from luck"
# Some figures by name, each as a function that gives its value in every fight.
Figures = dict[str, Callable[[Any], Any]]
_IN_POINTS = "datum.value ? format(100 * datum.value, '+~f') : '0'"
_cached_campaign = lru_cache(maxsize=4)(campaign)
_cached_impact = lru_cache(maxsize=2)(impact)


class SampledChange(NamedTuple):
    """A sampled figure before and after, and its change with the interval of that."""

    before: float
    after: float
    change: float
    change_low: float
    change_high: float

    @property
    def is_sure(self) -> bool:
        """Whether it can be told from luck."""
        return self.change_low > 0 or self.change_high < 0


@dataclass(frozen=True)
class FightsCompared:
    """Some fights before and after: the `chances` that are plotted, and the `means` that are told, by their names.

    Unless they are `changed`, every fight went as it did before. `who` and `sure` are for the caption.
    """

    chances: Mapping[str, SampledChange]
    means: Mapping[str, SampledChange]
    changed: bool
    who: tuple[str, ...]
    sure: str
    not_played: tuple[str, ...]


def _changes(figures: Figures, before: object, after: object) -> dict[str, SampledChange]:
    return {
        name: SampledChange(**paired(np.asarray(of(before)), np.asarray(of(after)))) for name, of in figures.items()
    }


def _sides(question: Question, rules: Rules) -> tuple[tuple[Fighter, ...], tuple[Fighter, ...]]:
    party, foes = (as_side(question[name], rules, f"the {name}").fighters for name in ("party", "foes"))
    return party, foes


def _who(question: Question, times: str = "") -> tuple[str, ...]:
    party, foes = map(side_words, _sides(question, question.rules))
    return f"{party} against {foes}{times}", start_in_words(question.single("distance"), question.single("surprised"))


def duels_compared(question: Question) -> FightsCompared:
    """Have the roster, and any guests, duel each other under both rule sets."""
    roster = None
    if guests := question["guests"]:
        stricter = min(question.base, question.rules, key=lambda rules: rules.settings.timed_parries.allows_points)
        roster = (*built_in_roster(stricter), *as_side(guests, question.rules, "the guests").fighters)
    fights, seed = question.single("fights"), question.single("seed")
    found = _cached_impact(question.base, question.rules, roster, fights=fights, seed=seed)
    scores = {name: SampledChange(*figures) for name, *figures in found.fighters.rows()}
    house = (rule for rules in (question.base, question.rules) for rule in rules.settings.house.rules)
    if any(word.endswith("in_party") for rule in house for text in rule.formulas.values() for word in words_in(text)):
        scores[OF_THE_PARTY] = SampledChange(**found.party)
    rounds = SampledChange(*found.fights.filter(measure="mean_rounds").drop("measure").row(0))
    sure = (
        f"Sampled from {fights:,} duels for each pair, with 95% intervals that hold for all the fighters together, "
        f"on {fight_source(found.new)}. A draw counts as half a win"
    )
    means = {"the rounds that a duel lasts": rounds}
    return FightsCompared(scores, means, found.changes_a_duel, ("each against all the others",), sure, found.not_played)


def encounters_played(question: Question) -> tuple[Fights, Fights]:
    """Play the encounter under the baseline, and then under the rule set."""
    sides = question.base, question.rules
    before, after = in_turn([partial(fought, question, *_sides(question, rules), rules) for rules in sides])
    return before, after


def encounter_compared(question: Question) -> FightsCompared:
    before, after = encounters_played(question)
    chances: Figures = {
        WINS: lambda fights: fights["result"] > 0,
        SOMEONE_DIES: lambda fights: fights["dead"] > 0,
        "They all die": lambda fights: fights["dead"] == after.arena.allies,
    }
    means: Figures = {"the rounds that the fight lasts": lambda fights: fights["rounds"]}
    return FightsCompared(
        _changes(chances, before.fights, after.fights),
        _changes(means, before.fights, after.fights),
        not after.fights.equals(before.fights),
        _who(question),
        f"Sampled from {after.fights.height:,} fights, with 95% intervals, on {fight_source(after.arena)}",
        after.not_played,
    )


def campaign_compared(question: Question) -> FightsCompared:
    """Take the party through the same foes so many times, healed in between, under both rule sets."""
    options = {name: question.single(name) for name in ("runs", "seed", "surprised")}
    options["distance"], repeats = question.single("distance") or 0, question.single("repeats")

    def play(rules: Rules) -> Campaign:
        party, foes = _sides(question, rules)
        return _cached_campaign(party, (foes,) * repeats, rules, **options)

    before, after = in_turn([partial(play, question.base), partial(play, question.rules)])
    old, new = (each.endings["deaths"].to_numpy() for each in (before, after))
    chances: Figures = {SOMEONE_DIES: lambda dead: dead.any(axis=1), "They all die": lambda dead: dead.all(axis=1)}
    names = numbered(_sides(question, question.rules)[0])
    chances |= {f"{name} dies": partial(np.take, indices=place, axis=1) for place, name in enumerate(names)}
    means = _changes({DEATHS: lambda dead: dead.sum(axis=1)}, old, new)
    means |= _changes({"the fights won": lambda each: each.endings["wins"]}, before, after)
    return FightsCompared(
        _changes(chances, old, new),
        means,
        not after.endings.equals(before.endings),
        _who(question, f", {count(repeats, 'time')}"),
        without_its_rules(after.source, question),
        after.not_played,
    )


def _mean_in_words(name: str, figure: SampledChange) -> str:
    if not figure.is_sure:
        return f"Any change in {name} ({figure.before:.2f}) {LUCK}."
    before, after = from_and_to(figure.before, figure.after, decimals=2)
    least, most = from_and_to(*sorted([abs(figure.change_low), abs(figure.change_high)]), decimals=2)
    way = "rise" if figure.change > 0 else "fall"
    return f"{capitalized(name)} {way} from {before} to {after}. The {way} is between {least} and {most}."


def _beside_its_bar(figure: SampledChange) -> str:
    """Write a chance before and after. Only a sure change gets the further decimals that it takes to show it."""
    if figure.is_sure:
        return " → ".join(from_and_to(figure.before, figure.after, is_chance=True))
    return " → ".join(from_and_to(each, each, is_chance=True)[0] for each in (figure.before, figure.after))


def _answer(question: Question, found: FightsCompared) -> Answer:
    rows = pl.DataFrame(
        {
            "x": name,
            **figure._asdict(),
            "is_sure": figure.is_sure,
            "words": _beside_its_bar(figure),
        }
        for name, figure in found.chances.items()
    )
    findings: Iterable[str] = (_mean_in_words(name, figure) for name, figure in found.means.items())
    if not found.changed:
        findings = ["Every fight goes as it did before."]
    clauses = [f"compared with {rules_words(question.base)}", *found.who]
    asides = ["Both rule sets meet the same dice", f"A grey bar {LUCK}"]
    words = caption(question, only=(), clauses=clauses, sure=found.sure, asides=asides)
    return Answer(rows.rename({"change": "value"}), words, findings=(*findings, *found.not_played))


def _draw(question: Question) -> Drawing:
    """Draw a bar for each change, with its interval, and write the chance before and after beside it."""
    change = question.figure("value")
    base = plotted_rows().encode(axes.names(question.figure("x")))
    colour = f"datum.is_sure ? '{theme.SERIES[0]}' : '{theme.BASELINE}'"
    across = axes.across(change, alt.Scale(zero=True, nice=True), tickCount=5, labelExpr=_IN_POINTS)
    bars = base.mark_bar(color=alt.ExprRef(colour), height=14).encode(across)
    words = base.mark_text(x=alt.ExprRef("width + 8"), align="left", fontSize=12, color=theme.INK).encode(
        text="words:N"
    )
    zero = alt.Chart(alt.InlineData([{}])).mark_rule(color=theme.QUIET, aria=False).encode(x=alt.datum(0))
    intervals = interval_lines(base, change, width=1.5, color=theme.INK)
    return alt.layer(zero, with_tooltips(bars, question.figures), intervals, words, height=alt.Step(22))


def _view(
    about: str, title: str, compare: Callable[[Question], FightsCompared], what: str, inputs: Mapping[Column, object]
) -> View:
    """Make the view of a comparison. `what` is what its bars are called, and `inputs` has each input with its default."""
    defaults = {**inputs, SEED: 0}
    change = Figure("value", "Change", "+.3~%", title="Change, in percentage points", interval="change")
    return View(
        about,
        lambda question: _answer(question, compare(question)),
        _draw,
        lambda _: title,
        {column.name: value for column, value in defaults.items()},
        figures=(Figure("x", what), Figure("before", "Before", CHANCE), Figure("after", "After", CHANCE), change),
        inputs=tuple(defaults),
        held=(),
        scenario=False,
        slow=True,
    )


_FOES = OpenInput("foes", "The foes", "A list of fighters, as `skirmish` takes it.")
_GUESTS = OpenInput("guests", "Guests", "A list of fighters who duel beside the built-in ones.")
_REPEATS = Number("repeats", "Times over", "How often the foes are met.", 1, 100, whole=True, travel=(1, 20, 1))
_MEETING = {PARTY: ENCOUNTER.defaults["party"], _FOES: ("orc",) * 4, ENCOUNTER.columns["distance"]: 0, SURPRISED: None}
DUELS_CHANGE = _view(
    "The change in the share of duels that each built-in fighter wins.",
    "Who wins more of his duels?",
    duels_compared,
    "Fighter",
    {_GUESTS: (), replace(FIGHTS, usual=300): 300},
)
ENCOUNTER_CHANGE = _view(
    "The change in a party's chances in one encounter.",
    "What changes in the encounter?",
    encounter_compared,
    "What happens",
    {**_MEETING, how_many_played("fights", "Fights", 2000): 2000},
)
CAMPAIGN_CHANGE = _view(
    "The change in who dies when a party meets the same foes again and again.",
    "What changes in the campaign?",
    campaign_compared,
    "What happens",
    {**_MEETING, _REPEATS: 5, how_many_played("runs", "Campaigns", 400): 400},
)
