"""The parts of a lesson: a traced attack to roll again, and an exercise with a hidden answer."""

from dataclasses import dataclass
from html import escape
from itertools import count
from typing import Any

import ipywidgets as w

from rmlab.engine.blow import Blow
from rmlab.engine.resolve import resolve
from rmlab.ruleset.value import Rules
from rmlab.views.display import Bundle, widget_view


def reroll(
    rules: Rules | None = None,
    *,
    seed: int = 0,
    dice: Any = None,
    armor_die: int | None = None,
    critical_dice: Any = None,
    **scenario: Any,
) -> "Roller":
    """An attack traced step by step, with a button to roll it again. It takes what `resolve` takes, for the first roll."""
    return Roller(
        resolve(rules, dice=dice, armor_die=armor_die, critical_dice=critical_dice, seed=seed, **scenario),
        rules,
        seed,
        scenario,
    )


class Roller(w.VBox):  # type: ignore[misc]
    def __init__(self, first: Blow, rules: Rules | None, seed: int, scenario: dict[str, Any]) -> None:
        self.blow, self.rules = first, rules
        self._scenario, self._seed, self._seeds = scenario, seed, count(seed + 1)
        self.button = w.Button(description="Roll again")
        self._trace = w.HTML()
        self.button.on_click(lambda _: self._show(self._roll(next(self._seeds))))
        self._show(first)
        super().__init__([self.button, self._trace])

    def _roll(self, seed: int) -> Blow:
        return resolve(self.rules, seed=seed % 2**64, **self._scenario)

    def first(self, rolls: int) -> list[Blow]:
        """The blow in view, and those that the button would give from the start."""
        return [self.blow, *(self._roll(self._seed + n) for n in range(1, rolls))]

    def _show(self, blow: Blow) -> None:
        self.blow, self._trace.value = blow, f'<div style="line-height:1.5">{blow._repr_html_()}</div>'

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        return widget_view(self) | {"text/plain": repr(self.blow), "text/html": self.blow._repr_html_()}, {}


def exercise(question: str, answer: str) -> "Exercise":
    """A question to predict, and its answer hidden until the reader asks. Both are plain text."""
    return Exercise(str(question), str(answer))


@dataclass(frozen=True, repr=False)
class Exercise:
    question: str
    answer: str

    def __repr__(self) -> str:
        return f"Predict: {self.question}\nCheck: {self.answer}"

    def _repr_html_(self) -> str:
        return (
            f'<div class="rmlab-exercise"><p><strong>Predict.</strong> {escape(self.question)}</p>'
            f'<details><summary style="cursor:pointer">Check</summary><p>{escape(self.answer)}</p></details></div>'
        )
