"""Declare the inputs, and word the chances, that the charts of an encounter and of a campaign share."""

from collections.abc import Mapping
from dataclasses import replace

from rmlab.charts.behaviours import BEHAVIOURS
from rmlab.charts.chart_menu import ChartMenu, Subchart
from rmlab.charts.fight.duelists import SEED
from rmlab.charts.picks import Pick, PickedSide, as_side
from rmlab.charts.question import OpenInput, Question, View
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Column, Number
from rmlab.fight.arena import SURPRISED
from rmlab.fight.sides import side_words
from rmlab.workbench.measures import amount, amounts

PARTY = OpenInput("party", "The party", "The characters: a list of fighters, as `skirmish` takes it.")
_BEHAVIOURS = OpenInput(
    BEHAVIOURS,
    "Your table plays",
    'Rules of the cookbook to play on top of the rule set, such as ["morale", "first-aid"].',
)
_DISTANCE = replace(COLUMNS["distance"], label="Feet apart", description="How far apart the two sides start.")
_ROOM_FOR_NAMES = 72
_EXAMPLE_PARTY = (Pick("knight"), Pick("galion"), Pick("bronwyn"), Pick("archer", line="back"))


def party_view(
    about: str, charts: Mapping[str, Subchart], inputs: Mapping[Column, object], controls: tuple[str, ...]
) -> View:
    """Make a view of a party's fights, with a menu of charts. `inputs` has its other inputs, each with its default."""
    show = ChartMenu("show", "What to ask.", charts)
    defaults = {show.column: show.column.usual, PARTY: _EXAMPLE_PARTY, **inputs}
    defaults |= {_BEHAVIOURS: (), _DISTANCE: 0, SURPRISED: None, SEED: 0}
    by_name = {column.name: value for column, value in defaults.items()}
    return show.view(about, by_name, inputs=tuple(defaults), controls=("show", *controls), quick=("replay",))


def how_many_played(name: str, label: str, usual: int) -> Number:
    """Declare the input for the number of fights or campaigns."""
    description = "How many are played. Four times as many halve the intervals."
    return Number(name, label, description, 100, 100_000, whole=True, travel=(200, 10_000, 200), usual=usual)


def party_of(question: Question) -> PickedSide:
    return as_side(question["party"], question.rules, "the party")


def party_against(question: Question, foes: str) -> str:
    """Say who fights whom. The party is only counted if its names would take the subtitle past one line."""
    party = party_of(question).fighters
    names = side_words(party)
    return f"{names if len(names + foes) <= _ROOM_FOR_NAMES or not party[1:] else f'a party of {len(party)}'} against {foes}"


def percent(chance: float) -> str:
    return amount("p_win", chance)


def with_interval(row: Mapping[str, float], name: str) -> str:
    """Word the chance of this name in a row, with its interval.

    >>> with_interval({"p": 0.5, "p_low": 0.48, "p_high": 0.52}, "p")
    '50% (48% to 52%)'
    """
    return f"{percent(row[name])} ({amounts('p_win', row[f'{name}_low'], row[f'{name}_high'])})"
