"""What the charts of an encounter and of a campaign share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import altair as alt

from rmlab.charts import lines, parts
from rmlab.charts.fight.duelists import SEED
from rmlab.charts.picks import Pick, PickedSide, as_side
from rmlab.charts.question import Answer, Drawing, Labelled, OpenInput, Question, View
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Column, Number
from rmlab.workbench.measures import amount, amounts

PARTY = OpenInput("party", "The party", "The characters: a list of fighters, as `skirmish` takes it.")
_DISTANCE = replace(COLUMNS["distance"], label="Feet apart", description="How far apart the two sides start.")
_EXAMPLE_PARTY = (Pick("knight"), Pick("galion"), Pick("bronwyn"), Pick("archer", line="back"))


@dataclass(frozen=True)
class Page:
    """A choice under Show."""

    label: str
    answer: Callable[[Question], Answer]
    draw: Callable[[Question], Drawing]


def party_view(
    about: str, pages: Mapping[str, Page], inputs: Mapping[Column, object], controls: tuple[str, ...]
) -> View:
    """A view of a party's fights, which has several pages. `inputs` has its other inputs, each with its default."""
    labels = {name: page.label for name, page in pages.items()}
    show = Labelled("show", "Show", "What to ask.", tuple(pages), usual=next(iter(pages)), labels=labels)
    defaults = {show: show.usual, PARTY: _EXAMPLE_PARTY, **inputs, _DISTANCE: 0, SEED: 0}

    def page(question: Question) -> Page:
        return pages[question.single("show")]

    return View(
        about,
        lambda question: page(question).answer(question),
        lambda question: page(question).draw(question),
        lambda question: page(question).label,
        {column.name: value for column, value in defaults.items()},
        inputs=tuple(defaults),
        controls=("show", *controls),
        shape=("show",),
        scenario=False,
        slow=True,
        quick=("replay",),
    )


def how_many_played(name: str, label: str, usual: int) -> Number:
    description = "How many are played. Four times as many halve the intervals."
    return Number(name, label, description, 100, 100_000, whole=True, travel=(200, 10_000, 200), usual=usual)


def party_of(question: Question) -> PickedSide:
    return as_side(question["party"], question.rules, "the party")


def percent(chance: float) -> str:
    return amount("p_win", chance)


def with_interval(row: Mapping[str, float], name: str) -> str:
    """
    >>> with_interval({"p": 0.5, "p_low": 0.48, "p_high": 0.52}, "p")
    '50% (48% to 52%)'
    """
    return f"{percent(row[name])} ({amounts('p_win', row[f'{name}_low'], row[f'{name}_high'])})"


def named_lines(along: alt.X, up: alt.Y, scale: alt.Scale, tips: list[alt.Tooltip], *, dots: bool) -> list[alt.Chart]:
    """A line for each series, over a band for its interval, and named where it ends."""
    colour = lines.colour(scale)
    base = parts.rows().encode(along, colour)
    band = base.mark_area(opacity=0.12, aria=False, clip=True).encode(alt.Y("value_low:Q"), alt.Y2("value_high:Q"))
    return [*lines.plain(base.encode(up), tips, dots=dots), band, lines.end_labels(colour)]
