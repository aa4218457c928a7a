"""Show a panel's chart: draw it, or wait for Run, or say what is wrong."""

import json
import time
from collections.abc import Callable

import ipywidgets as w

from rmlab.charts.picture import Picture, draw
from rmlab.charts.question import Question, View
from rmlab.charts.signals import fit
from rmlab.lab.panel.progress import Progress
from rmlab.lab.widgets.chart import ChartWidget
from rmlab.lab.widgets.layout import Message, button, row, set_stale, set_visible


class ChartArea(w.VBox):  # type: ignore[misc]
    """The chart, with its Run button and its message.

    `picture` is the last one drawn. It is greyed whenever it is not the answer to the panel's question.
    """

    def __init__(self, run: Callable[[], None], use: Callable[[], None], height: int | None) -> None:
        self._height = height
        self.picture: Picture | None = None
        self.is_current = False
        self._drawn: Question | None = None
        self._drawn_from: object = None
        self.canvas, self.message, self._waiting, self._progress = ChartWidget(), Message(), Message(), Progress()
        self.run = button("Run", run)
        self.use = button("Use this", use, tooltip="Set the rule to the value that was found", style="primary")
        self._buttons = row([self.run, self.use, self._progress, self._waiting])
        super().__init__([self._buttons, self.message, self.canvas])

    def show(self, question: Question, title: str, *, run: bool) -> None:
        """Draw the answer. A slow chart that has changed waits, unless it is told to `run`."""
        set_visible(self._buttons, question.view.slow)
        sources = _all_that_it_depends_on(question)
        if sources != self._drawn_from or not question.rules.is_repeatable:
            if not question.view.slow:
                self._draw(question, title)
            elif run:
                with self._progress.following():
                    self._draw(question, title)
            else:
                self._mark(is_current=False, waits=True)
                self._hide_unless_it_shows(question.view)
                return
        self._drawn_from = sources
        self._mark(is_current=True)

    def refuse(self, problem: str, view: View | None) -> None:
        """Say what is wrong. The last picture stays, greyed, if it is of the same kind of chart."""
        self._mark(is_current=False)
        self._hide_unless_it_shows(view)
        self.message.refuse(problem)

    def _draw(self, question: Question, title: str) -> None:
        """Answer the question, and send the rows to the browser. The spec is made again only if its shape has changed."""
        answer, before = question.view.answer(question), self._drawn
        same_shape = before is not None and before.view is question.view and before.shape == question.shape
        spec = self.picture.spec if self.picture and same_shape and not question.view.slow else self._spec(question)
        self.picture = Picture(spec, answer, title, fit(question, [answer.rows]))
        self._drawn = question
        with self.canvas.hold_sync():
            self.canvas.spec, self.canvas.state = spec, self.picture.state()
        time.sleep(0.001)  # Another thread sends it, and would otherwise wait until the panel has done all else.

    def _hide_unless_it_shows(self, view: View | None) -> None:
        set_visible(self.canvas, self._drawn is not None and self._drawn.view is view)

    def _spec(self, question: Question) -> str:
        spec = draw(question)
        return spec if self._height is None else json.dumps(json.loads(spec) | {"height": self._height})

    def _mark(self, *, is_current: bool, waits: bool = False) -> None:
        """Show whether the picture is up to date, and whether it `waits` for Run."""
        self.is_current = is_current
        self.message.clear()
        self._waiting.tell("Press Run to work this out." if waits else "")
        self.run.button_style = "primary" if waits else ""
        set_visible(self.use, is_current and self.picture is not None and bool(self.picture.answer.found))
        set_visible(self.canvas, True)
        set_stale(self.canvas, not is_current)


def _all_that_it_depends_on(question: Question) -> object:
    """Collect what an answer depends on. A saved fighter counts as he is now, and a rule set with its name."""
    values = dict(question.values) | {name: question[name] for name in question.fighters}
    rule_sets = [(rules, str(rules)) for _, rules in question.sides()]
    return id(question.view), values, rule_sets, id(question.frame)
