"""Show a rule at work: find an attack or a duel in which it acts, and write the steps as HTML with its own marked."""

import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import polars as pl

from rmlab.charts.fight.duel import duels
from rmlab.charts.question import BASE, THESE, Question
from rmlab.core.engine.sample.blow import Blow
from rmlab.core.engine.sample.resolve import resolve
from rmlab.core.rule_set import Rules
from rmlab.fight.fights import Fights

# How many attacks and duels are tried for one in which the rule acts, and how many lines of a duel are shown.
_ROLLS, _DUELS, _LINES = 20, 3, 3
_MARKED = r"<mark>\g<0></mark>"


def seed_that_shows(title: str, rules: Rules, attack: Mapping[str, Any], roll: int) -> int:
    """Find the seed of an attack on which the rule with this title acts. Each `roll` has seeds of its own."""
    seeds = range(roll * _ROLLS, (roll + 1) * _ROLLS)
    return next((seed for seed in seeds if _its_own(title, resolve(rules, seed=seed, **attack).steps)), seeds[0])


def attack_as_html(title: str, blow: Blow) -> str:
    acts = _its_own(title, blow.steps)
    heading = "One attack on which the rule acts" if acts else "One attack. The rule does not act on it"
    return f"<b>{heading}.</b><ol>{_marked(title, blow.steps)}</ol>"


def duel_as_html(title: str, question: Question, roll: int) -> str:
    found, _ = duels(question)
    return fight_as_html(title, found[BASE], found[THESE], roll) or (
        "<p>The rule acts in none of the duels that were looked through. Pick fighters whom it is about; "
        "each has a trait's start, unless he was saved with a value of his own. "
        "If it needs more than two, raise How many.</p>"
    )


def fight_as_html(title: str, before: Fights, after: Fights, roll: int = 0) -> str:
    """Tell how the rule acts in one fight, and how that ends, or give "" if none is found.

    Fights that it makes end otherwise come first.
    """
    differs = pl.any_horizontal(pl.col(column.name) != column for column in before.fights)
    numbers = after.fights.filter(differs)["fight"].to_list() or after.fights["fight"].to_list()
    for place in range(roll * _DUELS, (roll + 1) * _DUELS):
        number = numbers[place % len(numbers)]
        steps = after.replay(number).steps
        if own := _its_own(title, steps):
            shown = _one_of_each_kind(title, own)[:_LINES]
            fight = f"{'fight' if after.names[2:] else 'duel'} {number + 1:,}"
            heading = f"The rule acts {'once' if len(own) == 1 else f'{len(own)} times'} in {fight}"
            such_as = ", such as:" if len(shown) < len(own) else "."
            return f"<b>{heading}{such_as}</b><ul>{_marked(title, [*shown, steps[-1]])}</ul>"
    return ""


def _its_own(title: str, steps: Iterable[str]) -> list[str]:
    return [step for step in steps if f"{title}: " in step]


def _one_of_each_kind(title: str, steps: list[str]) -> list[str]:
    """Leave out each step in which the rule does what it did in an earlier one, but for the figures."""
    firsts: dict[str, str] = {}
    for step in steps:
        firsts.setdefault(re.sub(r"\d+", "", step.partition(f"{title}: ")[2].partition(".")[0]), step)
    return list(firsts.values())


def _marked(title: str, steps: Iterable[str]) -> str:
    """Write steps as a list's items, with a mark on each sentence that starts with the rule's name."""
    its_sentence = re.compile(rf"{re.escape(escape(title))}: .*?\.(?= |$)")
    return "".join(f"<li>{its_sentence.sub(_MARKED, escape(step))}</li>" for step in steps)
