"""A chart with controls."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from html import escape
from typing import Any

import altair as alt
import ipywidgets as w
import polars as pl

from rmlab.errors import InputError
from rmlab.fight.simulate import watching
from rmlab.rulekit.columns import Listed
from rmlab.ruleset.idle import why_idle
from rmlab.ruleset.value import Rules
from rmlab.views import controls as widgets
from rmlab.views.aims import AimsList
from rmlab.views.asking import RulesLike, ask
from rmlab.views.controls import problem, wrapping_row
from rmlab.views.display import Bundle, ChartWidget, bundle
from rmlab.views.exports import EXPORTS, SAVE_RULES, panel_code
from rmlab.views.picker import Picker
from rmlab.views.picture import Picture, draw, fit, relabelled
from rmlab.views.question import Answer, Question, is_setting
from rmlab.views.saver import Saver


def panel(
    view: str = "lines",
    *,
    controls: Iterable[str] | Mapping[str, Any] = (),
    rules: RulesLike = None,
    baseline: RulesLike = None,
    scenarios: pl.DataFrame | None = None,
    title: str | None = None,
    **values: Any,
) -> "Panel":
    """A chart with controls, for a notebook. It shows a rule set beside base RMSS or another baseline.

    Parameters
    ----------
    view
        The kind of chart, such as "lines", "heatmap", "hits", "duel" or "worth". docs/reference.md lists them all.
    controls
        The columns and settings that get a control. It may also map each name to its slider's (from, to) or (from,
        to, step), or to a list of choices.
    rules
        The rule set: a Rules, a name such as "ars-certo", a rule file, or a list of names and files to lay on each
        other. None is base RMSS.
    baseline
        The rule set to compare with, given in the same way. None is base RMSS.
    scenarios
        Your own frame of attacks, for the "scenarios", "split", "sensitivity" and "solve" charts.
    title
        A title in place of the chart's own.
    **values
        Scenario columns, settings, and the chart's own options, such as `x` and `measure`. A list of values gives a
        line for each. A setting has a dot in its name, so give it as `**{"armor.base": 10}`.

    Returns
    -------
    Panel
        A widget, which shows when it is the last thing in a cell.

    Examples
    --------
    >>> import rmlab as rm
    >>> armor = rm.panel(x="at", weapon=["mace", "rapier"], ob=80, controls=["ob", "armor.base"], rules="ars-certo")
    >>> armor.controls["armor.base"].value = 10
    >>> armor.rules
    Rules(Ars Certo, armor.base = 10)
    """
    question = ask(view, rules, values, baseline, scenarios)
    spans = (
        controls
        if isinstance(controls, Mapping)
        else dict.fromkeys([controls] if isinstance(controls, str) else controls)
    )
    named = {question.view.name_of(name, question.chosen): span for name, span in spans.items()}
    return Panel(question, dict.fromkeys(question.view.controls) | named, title)


class Panel(w.VBox):  # type: ignore[misc]
    """A chart with controls, as `panel` makes it.

    Parameters
    ----------
    question
        What the chart shows at first.
    spans
        The range or the choices of each control, by name, or None for its usual ones.
    title
        A title in place of the chart's own.
    driven
        Whether the workbench hands it its rules, so that it has no say in them.

    Attributes
    ----------
    controls
        Each control by name. Setting its `value` moves it, as a user would.
    rules
        The rule set as the controls have tuned it.
    data
        The plotted rows.
    chart
        The chart as it stands, as an Altair chart with no controls.
    code
        The cell that makes this panel again, with its controls where they are.

    Examples
    --------
    >>> import rmlab as rm
    >>> swing = rm.panel(weapon="mace", ob=80, controls=["ob"])
    >>> swing.controls["ob"].value = 95
    >>> "ob=95" in swing.code
    True
    """

    picture: Picture

    def __init__(
        self, question: Question, spans: Mapping[str, Any], title: str | None, *, driven: bool = False
    ) -> None:
        view = question.view
        self._title, self._spans, self._driven, self._quiet = title, spans, driven, False
        self.scenarios_code: str | None = None
        self.picker = Picker(question.chosen)
        self._own = {name: widgets.make(name, span, question) for name, span in spans.items()}
        menus = {"rules": self.picker.rules} if view.compares else {}
        menus |= {"tables": self.picker.tables} if view.tables and len(self.picker.tables.positions or ()) > 1 else {}
        self.controls = ({} if driven else menus) | self._own
        self._start = {name: control.value for name, control in self.controls.items()}
        self.question = self._first = question
        self._chosen, self._picked = question.chosen, self.picker.choice
        self._first_picked = self._picked
        # What had been tuned when the menu left each rule set.
        self._left_at: dict[str, dict[str, object]] = {}

        self.canvas, self.message, self.note, self.aims = ChartWidget(), w.HTML(), w.HTML(), AimsList()
        outputs = view.outputs or (EXPORTS if driven else (SAVE_RULES, *EXPORTS))
        self.saver = Saver("my chart" if driven else view.saved_as, outputs, self._sound, self._saved)
        self.run, self.reset, self.copy = (
            w.Button(description=label, layout=w.Layout(width="auto")) for label in ("Run", "Reset", "Copy as code")
        )
        self.progress = w.FloatProgress(max=1, layout=w.Layout(visibility="hidden"))
        self.cell = w.Textarea(rows=8, layout=w.Layout(display="none", width="98%"))
        self.run.on_click(lambda _: self._changed(run=True))
        self.reset.on_click(self._reset)
        self.copy.on_click(self._copy)
        self._begin(question.but({name: control.value for name, control in self._own.items()}))
        for control in self.controls.values():
            control.watch(self._changed)
        top = wrapping_row(
            control.widget
            for control in sorted(self.controls.values(), key=lambda each: not isinstance(each, widgets.Several))
        )
        running = [wrapping_row([self.run, self.progress])] if view.slow else []
        super().__init__(
            [
                top,
                *running,
                self.note,
                self.message,
                self.canvas,
                self.aims,
                wrapping_row([self.reset, self.copy, self.saver]),
                self.cell,
            ]
        )

    def _begin(self, question: Question) -> None:
        if self._driven and question.view.slow:
            self.question, self.picture = question, Picture("{}", Answer(pl.DataFrame(), ""), "", {})
            self._wait()
        else:
            self._show(question, rebuild=True)
            self._after(question.rules)

    @property
    def rules(self) -> Rules:
        """The rule set as the controls have tuned it."""
        return self.question.rules

    @property
    def data(self) -> pl.DataFrame:
        """The plotted rows. In most charts `value` has the plotted number."""
        return relabelled(self.picture.answer.rows, self.question.base_name)

    @property
    def chart(self) -> alt.LayerChart:
        """The chart as it stands, as an Altair chart with no controls."""
        return self.picture.altair()

    @property
    def code(self) -> str:
        """The cell that makes this panel again, with its controls where they are."""
        return panel_code(self.question, self._spans, self._title, self.scenarios_code)

    def question_for(self, values: Mapping[str, Any]) -> Question:
        """The question that the controls would put, with these values."""
        picked = values.get("rules", self._picked[0])
        chosen = self._chosen if picked == self._picked[0] else self.picker.load(picked)
        question = replace(self._first, chosen=chosen, made_with=self._first.chosen)
        return question.but({name: values[name] for name in self._own})

    def title_for(self, question: Question) -> str:
        """A title that the author wrote is about the measure that the author chose."""
        as_written = question.values.get("measure") == self._start.get("measure")
        return self._title if self._title and as_written else question.view.title(question)

    def drive(self, rules: Rules, baseline: Rules) -> None:
        """Follow the workbench to other rules and another baseline."""
        self._chosen, self._first = rules, replace(self._first, chosen=rules, baseline=baseline.with_entries_of(rules))
        self._adopt(rules)
        self._changed()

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
            if self.picker.choice != self._picked:
                self._follow_the_menus()
            question = self.question_for({name: control.value for name, control in self.controls.items()})
            rules = question.rules
            if question.view.slow and not run:
                self._wait()
            else:
                self._show(question, rebuild=rebuild or question.view.slow)
            self._after(rules)
        except InputError as error:
            self.message.value, self.canvas.layout.visibility = problem(error), "hidden"

    def _follow_the_menus(self) -> None:
        """Back in a rule set that was shown before, its settings are as they were left."""
        left, picked = self._picked[0], self.picker.choice[0]
        self._left_at[left] = self._tuning()
        self._chosen = self.picker.load()
        self._adopt(self._chosen, settings=picked != left)
        with self._quietly():
            for name, value in self._left_at.get(picked, {}).items():
                self._own[name].value = value
        self._picked = self.picker.choice

    def _tuning(self) -> dict[str, object]:
        """The settings whose controls stand elsewhere than the chosen rule set has them."""
        has_setting = replace(self._first, chosen=self._chosen).has_setting
        return {
            name: control.value
            for name, control in self._own.items()
            if is_setting(name) and not isinstance(control, widgets.Typed | widgets.Several)
            if has_setting(name) and control.value != self._chosen[name]
        }

    def _wait(self) -> None:
        self.run.button_style, self.canvas.layout.visibility = "primary", "hidden"
        self.message.value = "Press <b>Run</b> to work this out."

    def _adopt(self, rules: Rules, *, settings: bool = True) -> None:
        """Show another rule set's settings and weapons in the controls."""
        with self._quietly():
            for name, control in self._own.items():
                column = self._first.view.columns.get(name)
                if isinstance(column, Listed) and self._spans[name] is None:
                    control.offer(widgets.choices_of(column, rules))
                elif settings and is_setting(name) and not isinstance(control, widgets.Typed | widgets.Several):
                    if not replace(self._first, chosen=rules).has_setting(name):
                        continue
                    if not control.slides and rules[name] not in (control.positions or ()):
                        control.offer([*(control.positions or ()), rules[name]])
                    control.value = rules[name]

    def _show(self, question: Question, *, rebuild: bool) -> None:
        self.progress.layout.visibility = "visible" if question.view.slow else "hidden"
        try:
            with watching(lambda done: setattr(self.progress, "value", done)):
                answer = question.view.answer(question)
        finally:
            self.run.button_style, self.progress.layout.visibility, self.progress.value = "", "hidden", 0
        if rebuild or question.shape != self.question.shape:
            spec, signals = draw(question), fit(question, [answer.rows, *self._extremes(question)])
        else:
            spec, signals = self.picture.spec, fit(question, [answer.rows], self.picture.signals)
        self.question, self.picture = question, Picture(spec, answer, self.title_for(question), signals)
        with self.canvas.hold_sync():
            self.canvas.spec, self.canvas.state = spec, self.picture.state()
        self.message.value, self.canvas.layout.visibility = "", "visible"

    def _after(self, rules: Rules) -> None:
        """What can wait until the chart is on its way."""
        # A form records every field, whatever the rule set makes of it.
        idle = {name: why for name in self._own if not self._first.view.outputs and (why := why_idle(name, rules))}
        for name, control in self._own.items():
            control.widget.disabled = name in idle
        reasons = escape(" ".join(dict.fromkeys(idle.values())), quote=False)
        self.note.value = f"<small>Greyed controls do nothing in this rule set. {reasons}</small>" if idle else ""
        self.cell.layout.display = "none"
        if not self._driven:
            self.aims.follow(rules)

    def _extremes(self, question: Question) -> Iterator[pl.DataFrame]:
        """The rows at both ends of each slider, so that the axes can make room before it moves."""
        for name, control in self._own.items():
            if control.slides and control.positions and question.view.held and not question.view.slow:
                for end in (control.positions[0], control.positions[-1]):
                    with suppress(InputError):
                        yield question.view.answer(question.but({name: end})).rows

    def _reset(self, _: object) -> None:
        self._adopt(self._first.chosen)
        with self._quietly():
            for name, control in self.controls.items():
                control.value = self._start[name]
        self._chosen, self._picked = self._first.chosen, self._first_picked
        self._left_at.clear()
        self._changed(rebuild=True)

    def _copy(self, _: object) -> None:
        self.cell.value, self.cell.layout.display = self.code, None
        self.canvas.send({"copy": self.cell.value})

    def _sound(self) -> "Panel":
        if self.message.value:
            raise InputError("the chart is not up to date; mend the controls, or press Run, before saving")
        return self

    def _saved(self) -> None:
        with self._quietly():
            self.picker.refresh()

    def __repr__(self) -> str:
        return f"Panel: {self.picture.title}"

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return bundle(self, repr(self), self.picture.whole())
