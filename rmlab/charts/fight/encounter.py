"""Chart one encounter: what it does to the party, and how many foes would make it even."""

from functools import lru_cache

import altair as alt
import polars as pl

from rmlab.charts import axes, legends, theme
from rmlab.charts.bars import interval_lines
from rmlab.charts.behaviours import not_ticked
from rmlab.charts.captions import caption, start_in_words
from rmlab.charts.chart_menu import Subchart
from rmlab.charts.fight.duelists import fought
from rmlab.charts.fight.party import how_many_played, party_against, party_of, party_view, percent, with_interval
from rmlab.charts.fight.whole_duel import REPLAY, fight_told
from rmlab.charts.fighter_summary import traits_in_a_fight
from rmlab.charts.figures import CHANCE, PLAIN, Figure
from rmlab.charts.layers import plotted_rows, with_tooltips
from rmlab.charts.lines import line_layers
from rmlab.charts.picks import ALL, Pick, PickedSide, as_side, foes_by_number
from rmlab.charts.question import Answer, Caption, Drawing, OpenInput, Question
from rmlab.fight.arena import fight_source, not_played_in
from rmlab.fight.fights import Fights
from rmlab.fight.intervals import share
from rmlab.fight.sides import side_words
from rmlab.workbench.sweep import play_all
from rmlab.workbench.varying import Matchup

EVEN_FIGHT = "even fight"
_WINS, _FALLS, _DIES = "Wins", "Falls", "Dies"
_PARTY_WINS, _SOMEONE_DIES = "The party wins", "Someone dies"
# A fight is even if its wins and losses are closer than this, as they are from 40% to 60%.
_NEARLY_EVEN = 0.2
# More foes are not tried once the party loses this often.
_HOPELESS = 0.9
# The chance of a death that a GM is told how to stay under.
_SMALL_RISK = 0.1
_WHAT_HAPPENS = (Figure("series", "What happens"), Figure("value", "Chance", CHANCE, ticks="%", interval="value"))


@lru_cache(maxsize=8)
def _until_hopeless(matchups: tuple[Matchup, ...], fights: int, seed: int) -> list[Fights]:
    """Play against more and more foes, until the party has no hope. It plays at least two, so that there is a line to draw.

    They are cached, so that a return to this chart needs no new fights.
    """
    played: list[Fights] = []
    for found in play_all(matchups, fights=fights, seed=seed):
        played.append(found)
        if found.summary["p_loss"].item() > _HOPELESS and len(played) > 1:
            break
    return played


def _foes(question: Question) -> PickedSide:
    return as_side(question["foes"], question.rules, "the other side")


def _chances(fights: Fights) -> dict[str, float]:
    """Work out the chance of each outcome, with its `_low` and `_high`. Only the party's dead count."""
    result, dead = pl.col("result"), pl.col("dead")
    events = {
        "wins": result > 0,
        "loses": result < 0,
        "draws": result == 0,
        "someone_dies": dead > 0,
        "all_die": dead == fights.arena.allies,
    }
    figures = [figure for name, happened in events.items() for figure in share(name, happened)]
    return fights.fights.select(figures).row(0, named=True)


def _row(chances: dict[str, float], name: str, **labels: object) -> dict[str, object]:
    """Make a row of one of those chances, with its interval."""
    return {**labels, **{f"value{end}": chances[f"{name}{end}"] for end in ("", "_low", "_high")}}


def _caption(question: Question, fights: Fights, against: str, each: str = "") -> Caption:
    sure = f"Sampled from {fights.fights.height:,} fights{each}, with 95% intervals, on {fight_source(fights.arena)}"
    sides = party_against(question, against)
    traits = traits_in_a_fight(fights.arena.fighters, question.rules)
    start = start_in_words(question.single("distance"), question.single("surprised"))
    return caption(question, only=(), clauses=[sides, *traits, start], sure=sure)


def _draws(chances: dict[str, float], fights: Fights) -> list[str]:
    """Say how many of the fights are draws, if that is more than a few."""
    if chances["draws"] < 0.02:
        return []
    return [f"{percent(chances['draws'])} of the fights are draws: nobody has won after {fights.arena.rounds} rounds."]


# What it does to the party.


def _risks(question: Question) -> Answer:
    """List the chances of the whole party, and then each character's chance to fall and to die."""
    foes = _foes(question)
    fights = fought(question, party_of(question).fighters, foes.fighters, question.rules)
    chances, characters = _chances(fights), fights.fighters.filter(side=1).to_dicts()
    whole_party = [
        (_PARTY_WINS, _WINS, "wins"),
        ("The party is beaten", _FALLS, "loses"),
        (_SOMEONE_DIES, _DIES, "someone_dies"),
        ("They all die", _DIES, "all_die"),
    ]
    rows = [
        _row(chances, name, place=place, who=who, series=series, words=percent(chances[name]))
        for place, (who, series, name) in enumerate(whole_party)
    ]
    for place, each in enumerate(characters, start=len(whole_party)):
        words = f"falls {percent(each['p_down'])}, dies {percent(each['p_dead'])}"
        words += f", flees {percent(each['p_fled'])}" if each["p_fled"] else ""
        rows.append(_row(each, "p_down", place=place, who=each["name"], series=_FALLS, words=words))
        rows.append(_row(each, "p_dead", place=place, who=each["name"], series=_DIES, words=""))
    verdict = (
        f"The party wins {with_interval(chances, 'wins')} of these fights. It loses a character in "
        f"{with_interval(chances, 'someone_dies')}, and all of them in {with_interval(chances, 'all_die')}."
    )
    flight = filter(None, [fights.flight_in_words])
    findings = (verdict, fights.deaths_in_words, *flight, *_draws(chances, fights), *fights.not_played)
    findings += tuple(not_ticked(fights.arena.fighters, question.rules))
    said = _caption(question, fights, side_words(foes.fighters))
    return Answer(pl.DataFrame(rows), said, findings=findings, story=fight_told(question, fights))


def _draw_risks(question: Question) -> Drawing:
    """Draw a bar for each chance. A character's chance to die lies over his chance to fall, and each has its own interval."""
    rows = 4 + len(party_of(question).fighters)
    step = min(26, max(14, 260 // rows))
    base = plotted_rows().encode(alt.Y("place:O", axis=None))
    colours = alt.Scale(domain=[_WINS, _FALLS, _DIES], range=[theme.SERIES[0], theme.SERIES[4], theme.SERIES[1]])
    chance = question.figure("value")
    bars = base.mark_bar(height=step - 5).encode(
        axes.across(chance, alt.Scale(domain=[0, 1]), tickCount=5).stack(None),
        alt.Color("series:N", scale=colours, legend=legends.legend(values=[_FALLS, _DIES])),
    )
    nudge = alt.ExprRef(f"datum.place < 4 ? 0 : datum.series == '{_FALLS}' ? -2 : 2")
    intervals = interval_lines(base, chance, width=1.5, yOffset=nudge)
    once = base.transform_filter("datum.words")
    weight = alt.ExprRef("datum.place < 4 ? 'bold' : 'normal'")
    names = once.mark_text(x=-6, align="right", fontSize=12, fontWeight=weight, limit=150).encode(text="who:N")
    numbers = once.mark_text(x=alt.ExprRef("width + 8"), align="left", fontSize=12, fontWeight=weight)
    layers = with_tooltips(bars, question.figures), intervals, names, numbers.encode(text="words:N")
    return alt.layer(*layers, height=step * rows)


# How many foes would make it even.


def _even_fight(question: Question) -> Answer:
    """Work out the chance to win and that of a death against each number of foes, and offer the most even number."""
    foes, rules = _foes(question), question.rules
    line_ups, counted = foes_by_number(foes, question["vary"], rules)
    party, distance = party_of(question).fighters, question.single("distance") or 0
    matchups = tuple(
        Matchup(party, side.fighters, rules, distance, question.single("surprised")) for side in line_ups.values()
    )
    played = _until_hopeless(matchups, question.single("fights"), question.single("seed"))
    chances, fights = dict(zip(line_ups, map(_chances, played), strict=False)), played[-1]
    words = {number: side_words(line_ups[number].fighters) for number in chances}
    rows = pl.DataFrame(
        _row(each, name, x=number, foes=words[number], series=series)
        for series, name in ((_PARTY_WINS, "wins"), (_SOMEONE_DIES, "someone_dies"))
        for number, each in chances.items()
    )
    even = min(chances, key=lambda number: (abs(chances[number]["wins"] - chances[number]["loses"]), -number))
    findings = (
        _evenness(chances, words, even),
        _safety(chances, words),
        *_draws(chances[even], fights),
        *not_played_in(*(each.arena for each in played)),
    )
    leads = [each["wins"] - each["loses"] for each in chances.values()]
    is_within_reach = min(leads) < _NEARLY_EVEN and max(leads) > -_NEARLY_EVEN
    found = {"foes": line_ups[even].picks, "show": "risks"} if is_within_reach else {}
    said = _caption(question, fights, f"any number of {counted}", " for each number")
    return Answer(rows, said, findings=findings, found=found)


def _evenness(chances: dict[int, dict[str, float]], words: dict[int, str], even: int) -> str:
    """Say which number of foes makes an even fight, or why none does."""

    def outlook(number: int) -> str:
        return f"wins {with_interval(chances[number], 'wins')} against {words[number]}"

    fewest, most = min(chances), max(chances)
    if abs(chances[even]["wins"] - chances[even]["loses"]) < _NEARLY_EVEN and chances[even]["draws"] < 0.5:
        cost = with_interval(chances[even], "someone_dies")
        return f"An even fight: the party {outlook(even)}, and loses a character in {cost}."
    behind = [number for number, each in chances.items() if each["wins"] < each["loses"]]
    if not behind:
        return f"No side is large enough for an even fight: the party still {outlook(most)}. Try stronger foes."
    if behind[0] == fewest:
        return f"Even the fewest are too many: the party {outlook(fewest)}. Try weaker foes."
    return f"No number makes an even fight: the party {outlook(behind[0] - 1)}, but {outlook(behind[0])}."


def _safety(chances: dict[int, dict[str, float]], words: dict[int, str]) -> str:
    """Say how many foes keep the chance of a death small."""
    fewest = min(chances)
    risky = next((number for number, each in chances.items() if each["someone_dies"] >= _SMALL_RISK), max(chances) + 1)
    if risky == fewest:
        return f"Even against {words[fewest]}, someone dies in {percent(chances[fewest]['someone_dies'])} of fights."
    return f"To keep the chance of a death under {_SMALL_RISK:.0%}, stop at {words[risky - 1]}."


def _even_fight_figures(question: Question) -> list[Figure]:
    _, counted = foes_by_number(_foes(question), question["vary"], question.rules)
    return [
        Figure("x", "Number", PLAIN, title=f"Number of {counted}", ticks="d"),
        Figure("foes", "Foes"),
        *_WHAT_HAPPENS,
    ]


def _draw_even_fight(question: Question) -> Drawing:
    """Draw the chance to win and that of a death against the number of foes, with a dashed line at one half."""
    colours = alt.Scale(domain=[_PARTY_WINS, _SOMEONE_DIES], range=theme.SERIES[:2])
    up = axes.up(question.figure("value"), alt.Scale(domain=[0, 1]), tickCount=5)
    layers = line_layers(question, up=up, colours=colours, dots=True)
    half = alt.Chart(alt.InlineData([{}])).mark_rule(strokeDash=[3, 3], color=theme.BASELINE, aria=False)
    return alt.layer(*layers, half.encode(y=alt.datum(0.5)), height=220)


ENCOUNTER = party_view(
    "What an encounter does to a party, and how many foes would make it even.",
    {
        "risks": Subchart(
            "Will this encounter kill the party?", _risks, _draw_risks, (Figure("who", "Who"), *_WHAT_HAPPENS)
        ),
        EVEN_FIGHT: Subchart("How many foes make an even fight?", _even_fight, _draw_even_fight, _even_fight_figures),
    },
    {
        OpenInput("foes", "The foes", "Those whom the party meets, given in the same way."): (
            Pick("ogre"),
            Pick("orc", 3),
        ),
        OpenInput(
            "vary", "Vary", f'The name of the foe whose number varies, or "{ALL}". None is the most numerous.'
        ): None,
        how_many_played("fights", "Fights", 2000): 2000,
        REPLAY: 0,
    },
    controls=("replay", "surprised", "distance", "fights"),
)
