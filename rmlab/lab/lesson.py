"""Make the parts of a lesson: a traced attack to roll again, and an exercise with a hidden answer."""

from dataclasses import dataclass
from html import escape
from itertools import count
from random import randrange
from typing import Any, Literal

import ipywidgets as w

from rmlab.core.engine.checks import one_row
from rmlab.core.engine.sample.blow import Blow
from rmlab.core.engine.sample.resolve import every_first_die, resolve
from rmlab.core.my_weapons import rules_for
from rmlab.core.rule_set import Rules, RulesLike
from rmlab.errors import InputError
from rmlab.files.home import is_served
from rmlab.lab.widgets.chart import Bundle, widget_view

AGAIN, BACK = "Roll again", "Back to the example"


def reroll(
    rules: RulesLike = None,
    *,
    seed: int = 0,
    dice: Any = None,
    armor_die: int | None = None,
    critical_dice: Any = None,
    only: Literal["roll"] | None = None,
    **scenario: Any,
) -> "RerollBox":
    """Trace an attack step by step, with a button to roll it again and one to go back, for a notebook.

    Parameters
    ----------
    rules
        The rule set, or its name. None is base RMSS.
    seed
        The seed of the first roll. Each press of the button takes the next seed. In a served or published
        lesson the button gives each reader other rolls.
    dice
        The attack's dice for the first roll, in place of random ones: one number, or a list if it is open-ended.
    armor_die
        The die for whether armor absorbs the first roll.
    critical_dice
        The roll of each of the first roll's criticals.
    only
        "roll" shows the dice and nothing of the table, for a reader who has not met it yet.
    **scenario
        The attack, as scenario columns such as `weapon`, `at`, `ob` and `db`.

    Returns
    -------
    RerollBox
        A widget, which shows when it is the last thing in a cell. Its `blow` is the attack in view.

    Examples
    --------
    >>> import rmlab as rm
    >>> rm.reroll(dice=[50], weapon="battle axe", at=4, ob=140).blow.hits
    38
    >>> rm.reroll(dice=[97, 40], only="roll", weapon="mace", at=1).blow
    1. The die shows 97, which is open-ended, so roll again and add: 97 + 40 = 137.
    2. The roll is 137.
    """
    if only not in (None, "roll"):
        raise InputError(f'only is {only!r}; give "roll" to show the dice alone, or leave it out to show every step')
    rules = rules_for(one_row(scenario), rules)
    return RerollBox(
        resolve(rules, dice=dice, armor_die=armor_die, critical_dice=critical_dice, seed=seed, **scenario),
        rules,
        seed,
        scenario,
        only,
    )


class RerollBox(w.VBox):  # type: ignore[misc]
    """A traced attack with a button, as `reroll` makes it.

    Parameters
    ----------
    first
        The blow to show first.
    rules, seed, scenario, only
        What the later blows are rolled with, and how much of each is shown, as `reroll` takes them.

    Attributes
    ----------
    blow
        The attack in view, as `resolve` gives it.
    rules
        The rule set.
    button, back
        The button that rolls again, and the one that shows the first blow again.
    """

    def __init__(self, first: Blow, rules: Rules, seed: int, scenario: dict[str, Any], only: str | None = None) -> None:
        self._only, self.rules = only, rules
        self._scenario, self._seed = scenario, seed
        self._seeds = count(randrange(2**63) if is_served() else seed + 1)
        self.button, self.back = w.Button(description=AGAIN), w.Button(description=BACK, layout={"width": "auto"})
        self._example = self._as_shown(first)
        self._trace = w.HTML()
        self.button.on_click(lambda _: self._show(self._roll(next(self._seeds))))
        self.back.on_click(lambda _: self._show(self._example))
        self._show(self._example)
        super().__init__([w.HBox([self.button, self.back]), self._trace])

    def _roll(self, seed: int) -> Blow:
        return self._as_shown(resolve(self.rules, seed=seed % 2**64, **self._scenario))

    def _as_shown(self, blow: Blow) -> Blow:
        return blow.only_the_roll() if self._only == "roll" else blow

    def every_roll(self) -> list[Blow]:
        """Roll a hundred blows, one for each face of the first die. The button of a published page draws from these.

        Returns
        -------
        list of Blow
            The blows, from a first die of 01 up.

        Examples
        --------
        >>> import rmlab as rm
        >>> sum(blow.fumble for blow in rm.reroll(weapon="broadsword", at=1, ob=60).every_roll())
        3
        """
        return [self._as_shown(blow) for blow in every_first_die(self.rules, self._seed, self._scenario)]

    def _show(self, blow: Blow) -> None:
        self.blow, self._trace.value = blow, f'<div style="line-height:1.5">{blow._repr_html_()}</div>'
        self.back.disabled = blow is self._example

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        return widget_view(self) | {"text/plain": repr(self.blow), "text/html": self.blow._repr_html_()}, {}


def exercise(question: str, answer: str) -> "Exercise":
    """Put a question to the reader of a lesson, with its answer hidden until they ask.

    Parameters
    ----------
    question
        What to predict, as plain text.
    answer
        The answer, as plain text.

    Returns
    -------
    Exercise
        It shows when it is the last thing in a cell.

    Examples
    --------
    >>> import rmlab as rm
    >>> rm.exercise("What is a roll of 50 with OB 80 against DB 20?", "A total of 110.")
    Predict: What is a roll of 50 with OB 80 against DB 20?
    Check: A total of 110.
    """
    return Exercise(str(question), str(answer))


@dataclass(frozen=True, repr=False)
class Exercise:
    """A question with a hidden answer, as `exercise` makes it.

    Attributes
    ----------
    question, answer
        Both as plain text.
    """

    question: str
    answer: str

    def __repr__(self) -> str:
        return f"Predict: {self.question}\nCheck: {self.answer}"

    def _repr_html_(self) -> str:
        return (
            f'<div class="rmlab-exercise"><p><strong>Predict.</strong> {escape(self.question)}</p>'
            f'<details><summary style="cursor:pointer">Check</summary><p>{escape(self.answer)}</p></details></div>'
        )
