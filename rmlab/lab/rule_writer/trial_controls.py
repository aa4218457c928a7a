"""Declare the controls of the attack and of the duel in which a rule is tried, and lay them out."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import polars as pl

from rmlab.charts.fight.duel_change import DUEL_CHANGE
from rmlab.charts.question import Labelled, Question
from rmlab.core.house.fields import start_field
from rmlab.core.house.parsing import parse_formula
from rmlab.core.house.rule import HouseRule
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.errors import InputError
from rmlab.fighters.fighter import Fighter, as_fighter
from rmlab.files.fighters.saved import built_in_fighters
from rmlab.lab.panel.plain import INPUT, column_widget
from rmlab.lab.panel.setup import ABOVE, ControlSpec, Group, Snapshot
from rmlab.lab.rule_writer import draft
from rmlab.lab.rule_writer.draft import drafted
from rmlab.lab.rule_writer.guesses import Guesses

_ALONG = ("at", "ob", "ranks", "distance", "round")
_X = Labelled(
    "x",
    "Against",
    "What goes along the bottom.",
    _ALONG,
    usual="at",
    labels={name: COLUMNS[name].label for name in _ALONG},
)
_SHOW = Labelled(
    "show",
    "Show",
    "The exact odds of one attack, or whole duels with the rule and without it.",
    ("attack", "duels"),
    usual="attack",
    labels={"attack": "One attack", "duels": "Duels"},
)


def _guesses(now: Snapshot) -> Guesses:
    rule = draft.typed(now)
    return Guesses(rule, draft.number_names(now), draft.others(now).traits | dict.fromkeys(rule.traits, rule))


def shows_duels(now: Snapshot) -> bool:
    return now["show"] == "duels"


def _attack_columns(now: Snapshot) -> list[str]:
    return now.cached(_guesses).columns(str(now["x"]))


def attack(now: Snapshot) -> dict[str, Any]:
    """Give the one attack that is traced. The chart is of the same, with one of its columns along the bottom."""
    return {name: now[name] for name in _attack_columns(now)}


def _column_start(now: Snapshot, name: str) -> object:
    """Guess a column's value. A trait has its start, and so follows the rule's sliders, unless it counts up from 0."""
    guesses = now.cached(_guesses)
    if giver := guesses.giver(name):
        with suppress(InputError, pl.exceptions.PolarsError):  # A box or the chart says what is wrong.
            rule = now.cached(draft.written) if giver is draft.typed(now) else giver
            if (start := _start_of_a_trait(now, name, rule)) is not None:
                return start
    return guesses.value(name, str(now["x"]), now.loaded)


def _start_of_a_trait(now: Snapshot, name: str, rule: HouseRule) -> int | None:
    field = start_field(name.partition("_")[2])
    start = parse_formula(field, rule.formulas[field], rule.formulas, rule.numbers, draft.listings(now))
    known = {word: now[column] for word, column in now.cached(_guesses).read_by_the_start(name).items()}
    known |= {word: number.value for word, number in rule.numbers.items()}
    value = pl.select((start.value(lambda word: pl.lit(known.get(word))) + 0.5).floor().cast(pl.Int64)).item()
    return value if value or start.names else None


def _fighter_start(tests: Sequence[Callable[[Guesses, Fighter, Rules], bool]], now: Snapshot, name: str) -> str:
    """Pick the first of our fighters who passes the first of these tests that any does. The usual one is tried first."""
    usual, guesses = str(DUEL_CHANGE.defaults[name]), now.cached(_guesses)
    for suits, each in product(tests, (usual, *now.call.cached(built_in_fighters))):
        with suppress(InputError):  # These rules have no table for his weapon.
            if suits(guesses, now.call.cached(as_fighter, each, now.loaded), now.loaded):
                return each
    return usual


def opening(now: Snapshot) -> Question:
    first = now.call.first
    return replace(first, view=DUEL_CHANGE, values=DUEL_CHANGE.defaults) if shows_duels(now) else first


def inputs(now: Snapshot) -> list[str]:
    """List the controls that the chart in view is asked with."""
    if shows_duels(now):
        return ["a", "b", "a_count", "b_count", *(["distance"] if "distance" in _attack_columns(now) else []), "fights"]
    return ["measure", *(name for name in _attack_columns(now) if name != now["x"])]


def trial_groups(now: Snapshot) -> list[Group]:
    if shows_duels(now):
        return [Group(ABOVE, ("show", "a", "b")), Group("The duels", tuple(inputs(now)[2:]))]
    return [Group(ABOVE, ("show", "measure", "x")), Group("The attack", tuple(_attack_columns(now)))]


def as_tried(now: Snapshot) -> dict[str, object]:
    """Collect the choices of chart and attack that belong to this rule's draft."""
    return {name: now[name] for name in ("show", "x", "measure", "roll", "a_count", "b_count", *_attack_columns(now))}


_COLUMN = replace(
    INPUT,
    widget=lambda latest, name: column_widget(latest, name, beside=_attack_columns(latest())),
    start=_column_start,
)
# Its label says whether anything else adds to it.
_BONUS = replace(_COLUMN, variant=lambda now, _: tuple(_attack_columns(now)))
_COUNT = drafted(ControlSpec(column_widget, start=lambda now, name: now.cached(_guesses).how_many(name)))

TRIAL_CONTROLS = {
    "show": drafted(
        ControlSpec(
            partial(column_widget, column=_SHOW),
            start=lambda now, _: "duels" if now.cached(_guesses).needs_duels else "attack",
        )
    ),
    "measure": drafted(replace(INPUT, start=lambda now, _: now.cached(_guesses).measure)),
    "x": drafted(ControlSpec(partial(column_widget, column=_X), start=lambda now, _: now.cached(_guesses).x)),
    "roll": drafted(ControlSpec(widget=None, start=lambda *_: 0)),
    "ob": drafted(_BONUS),
    "db": drafted(_BONUS),
    "a": ControlSpec(column_widget, start=partial(_fighter_start, [Guesses.has_its_trait, Guesses.suits_the_party])),
    "b": ControlSpec(column_widget, start=partial(_fighter_start, [Guesses.suits_the_foe])),
    "a_count": _COUNT,
    "b_count": _COUNT,
    "fights": ControlSpec(column_widget, start=lambda _, name: DUEL_CHANGE.defaults[name]),
    "*": drafted(_COLUMN),
}
