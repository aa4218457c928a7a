"""A chart with controls."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import altair as alt
import ipywidgets as w
import polars as pl

from rmlab.errors import InputError
from rmlab.fight.simulate import watching
from rmlab.rules.column import Listed
from rmlab.rules.switches import why_idle
from rmlab.rules.value import Rules
from rmlab.views import controls as widgets
from rmlab.views.controls import problem
from rmlab.views.display import Bundle, ChartWidget, bundle
from rmlab.views.picker import Picker
from rmlab.views.picture import Picture, RulesLike, ask, draw, fit
from rmlab.views.question import Output, Question
from rmlab.views.saver import Saver

_SAVE_RULES = Output(
    "Save rules",
    lambda name: [Path(f"{name}.toml")],
    lambda q, name, overwrite: q.rules.save(f"{name}.toml", name=name, overwrite=overwrite),
)


def panel(
    view: str = "lines",
    *,
    controls: Iterable[str] | Mapping[str, Any] = (),
    rules: RulesLike = None,
    title: str | None = None,
    **values: Any,
) -> "Panel":
    """A chart beside base RMSS, with a rule set picker and a control for each column or setting in `controls`.

    `values` are scenario columns, settings and the view's options, such as `x` and `measure`. A list of values gives a
    line for each. `controls` may map each name to its slider's (from, to) or (from, to, step), or to a list of choices.

    >>> armor = panel(x="at", weapon=["mace", "rapier"], ob=80, controls=["ob", "armor.base"], rules="ars-certo")
    >>> armor.controls["armor.base"].value = 10
    >>> armor.rules
    Rules(Ars Certo, armor.base = 10)
    """
    question = ask(view, rules, values)
    spans = (
        controls
        if isinstance(controls, Mapping)
        else dict.fromkeys([controls] if isinstance(controls, str) else controls)
    )
    named = {question.view.name_of(name, question.chosen): span for name, span in spans.items()}
    return Panel(question, dict.fromkeys(question.view.controls) | named, title)


class Panel(w.VBox):  # type: ignore[misc]
    """`controls` has each control by name, `rules` the rules as tuned, `data` the plotted rows and `chart` the chart."""

    picture: Picture

    def __init__(self, question: Question, spans: Mapping[str, Any], title: str | None) -> None:
        self._title, self._quiet = title, False
        self.picker = Picker(question.chosen)
        self._own = {name: widgets.make(name, span, question) for name, span in spans.items()}
        self._free = {name for name, span in spans.items() if span is None}
        menus = {"rules": self.picker.rules} if question.view.compares else {}
        if question.view.tables and len(self.picker.tables.positions or ()) > 1:
            menus["tables"] = self.picker.tables
        self.controls = menus | self._own
        self._start = {name: control.value for name, control in self.controls.items()}
        self.question = self._first = question
        self._picked = self._first_picked = self.picker.choice
        self.canvas, self.message, self.note = ChartWidget(), w.HTML(), w.HTML()
        outputs = question.view.outputs
        self.saver = Saver(question.view.saved_as, outputs or [_SAVE_RULES], self._sound, self._saved)
        self.reset = w.Button(description="Reset", tooltip="Put every control back", layout=w.Layout(width="80px"))
        self.reset.on_click(self._reset)
        self.run = w.Button(description="Run", layout=w.Layout(width="80px"))
        self.run.on_click(lambda _: self._changed(run=True))
        self.progress = w.FloatProgress(max=1, layout=w.Layout(visibility="hidden"))
        self._show(question.but(self._values()), rebuild=True)
        self._grey_out(self.rules)
        for control in self.controls.values():
            control.watch(self._changed)
        wrap = {"flex_flow": "row wrap"}
        ordered = sorted(self.controls.values(), key=lambda control: not isinstance(control, widgets.Several))
        top = w.HBox([control.widget for control in ordered], layout=w.Layout(**wrap))
        super().__init__(
            [
                top,
                *[w.HBox([self.run, self.progress])] * question.view.slow,
                self.note,
                self.message,
                self.canvas,
                w.HBox([self.reset, self.saver], layout=w.Layout(**wrap)),
            ]
        )

    @property
    def rules(self) -> Rules:
        return self.question.rules

    @property
    def data(self) -> pl.DataFrame:
        return self.picture.answer.rows

    @property
    def chart(self) -> alt.LayerChart:
        return self.picture.altair()

    def _values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self._own.items()}

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        self._quiet = True
        try:
            yield
        finally:
            self._quiet = False

    def _changed(self, _: object = None, *, rebuild: bool = False, run: bool = False) -> None:
        if self._quiet:
            return
        try:
            chosen = self.question.chosen
            if self.picker.choice != self._picked:
                chosen = self.picker.load()
                self._adopt(chosen, settings=self.picker.choice[0] != self._picked[0])
                self._picked = self.picker.choice
                self.question = Question(self.question.view, self.question.values, chosen)
            question = Question(self._first.view, {**self._first.values, **self._values()}, chosen)
            self._grey_out(question.rules)
            if question.view.slow and not run:
                self.run.button_style, self.canvas.layout.visibility = "primary", "hidden"
                self.message.value = "Press <b>Run</b> to see these settings."
                return
            self._show(question, rebuild=rebuild)
            self.message.value, self.canvas.layout.visibility = "", "visible"
        except InputError as error:
            self.message.value, self.canvas.layout.visibility = problem(error), "hidden"

    def _adopt(self, rules: Rules, *, settings: bool = True) -> None:
        """Show another rule set's settings and weapons in the controls."""
        with self._quietly():
            for name, control in self._own.items():
                column = self._first.view.columns.get(name)
                if isinstance(column, Listed) and name in self._free:
                    control.offer(widgets.choices_of(column, rules))
                elif settings and "." in name and not isinstance(control, widgets.Typed | widgets.Several):
                    if not control.slides and rules[name] not in (control.positions or ()):
                        control.offer([*(control.positions or ()), rules[name]])
                    control.value = rules[name]

    def _show(self, question: Question, *, rebuild: bool) -> None:
        view = question.view
        self.progress.layout.visibility = "visible" if view.slow else "hidden"
        try:
            with watching(lambda done: setattr(self.progress, "value", done)):
                answer = view.answer(question)
        finally:
            self.run.button_style, self.progress.layout.visibility, self.progress.value = "", "hidden", 0
        if rebuild or question.shape != self.question.shape:
            spec, signals = draw(question), fit(question, [answer.rows, *self._extremes(question)])
        else:
            spec, signals = self.picture.spec, fit(question, [answer.rows], self.picture.signals)
        # A title that the author wrote is about the measure that the author chose.
        as_written = question.values.get("measure") == self._start.get("measure")
        title = self._title if self._title and as_written else view.title(question)
        self.question, self.picture = question, Picture(spec, answer, title, signals)
        with self.canvas.hold_sync():
            self.canvas.spec, self.canvas.state = spec, self.picture.state()

    def _grey_out(self, rules: Rules) -> None:
        # A form records every field, whatever the rule set makes of it.
        idle = {name: why for name in self._own if not self._first.view.outputs and (why := why_idle(name, rules))}
        for name, control in self._own.items():
            control.widget.disabled = name in idle
        reasons = " ".join(dict.fromkeys(idle.values()))
        self.note.value = f"<small>Greyed controls do nothing in this rule set. {reasons}</small>" if idle else ""

    def _extremes(self, question: Question) -> Iterator[pl.DataFrame]:
        """The rows at both ends of each slider, so that the axes can make room before it moves."""
        for name, control in self._own.items():
            if control.slides and control.positions and question.view.held:
                for end in (control.positions[0], control.positions[-1]):
                    with suppress(InputError):
                        yield question.view.answer(question.but({name: end})).rows

    def _reset(self, _: object) -> None:
        self._adopt(self._first.chosen)
        with self._quietly():
            for name, control in self.controls.items():
                control.value = self._start[name]
        self.question, self._picked = self._first, self._first_picked
        self._changed(rebuild=True, run=True)

    def _sound(self) -> Question:
        if self.message.value:
            raise InputError("the chart is not up to date; mend the controls, or press Run, before saving")
        return self.question

    def _saved(self) -> None:
        with self._quietly():
            self.picker.refresh()

    def __repr__(self) -> str:
        return f"Panel: {self.picture.title}"

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        return bundle(self, repr(self), self.picture.whole())
