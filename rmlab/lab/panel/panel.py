"""A chart with controls."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import altair as alt
import ipywidgets as w
import polars as pl

from rmlab.charts.asking import ask
from rmlab.charts.picture import Picture, relabelled
from rmlab.charts.question import Question
from rmlab.core.rule_set import Rules, RulesLike
from rmlab.errors import InputError
from rmlab.files import home
from rmlab.files.drafts import PanelDraft
from rmlab.files.home import is_served
from rmlab.lab.character.setup import CharacterSetup
from rmlab.lab.encounter.setup import PARTY_SETUPS
from rmlab.lab.fighter.form import FighterForm
from rmlab.lab.panel.aims import AimsList
from rmlab.lab.panel.chart_area import ChartArea
from rmlab.lab.panel.code import panel_code
from rmlab.lab.panel.control_column import ControlColumn
from rmlab.lab.panel.drafted import DraftedScreen
from rmlab.lab.panel.forms import WeaponForm
from rmlab.lab.panel.history import History
from rmlab.lab.panel.setup import MENUS, Setup
from rmlab.lab.panel.state import PanelState, as_draft, from_draft
from rmlab.lab.panel.story import ReplayBox
from rmlab.lab.widgets.controls import Control, Counter, FormulaBox
from rmlab.lab.widgets.layout import Message, button, row, set_visible, side_by_side
from rmlab.lab.widgets.news import News
from rmlab.lab.widgets.saver import Saver, Saving


def panel(
    view: str = "lines",
    *,
    controls: Iterable[str] | Mapping[str, Any] = (),
    rules: RulesLike = None,
    baseline: RulesLike = None,
    scenarios: pl.DataFrame | None = None,
    title: str | None = None,
    axis: tuple[float, float] | None = None,
    **values: Any,
) -> "Panel":
    """A chart with controls, for a notebook. It shows a rule set beside base RMSS or another baseline.

    Parameters
    ----------
    view
        The kind of chart, such as "lines", "heatmap", "hits", "duel" or "worth". docs/reference.md lists them all.
    controls
        The columns and settings that get a control. It may also map each name to its slider's (from, to) or (from,
        to, step), or to a list of choices. False leaves out a control that the chart would have, as in
        `{"rules": False, "measure": False}`.
    rules
        The rule set: a Rules, a name such as "ars-certo", a rule file, or a list of names and files to lay on each
        other. None is base RMSS.
    baseline
        The rule set to compare with, given in the same way. None is base RMSS.
    scenarios
        Your own frame of attacks, for the "scenarios", "split", "sensitivity" and "solve" charts.
    title
        A title in place of the chart's own.
    axis
        The (from, to) of the axis of values, to keep it still so that a reader sees the lines move. It still grows to
        hold data beyond those, and is let go if the reader chooses another measure.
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
    question = ask(view, rules, values, baseline, scenarios, axis)
    names = [controls] if isinstance(controls, str) else controls
    spans = names if isinstance(names, Mapping) else dict.fromkeys(names)
    named = {
        name if name in MENUS and span is False else question.view.name_of(name, question.chosen): span
        for name, span in spans.items()
    }
    controlled = dict.fromkeys(question.view.controls) | named
    for picking in PARTY_SETUPS:
        if picking.chart is question.view:
            from rmlab.lab.encounter.screen import PartyPanel

            return PartyPanel(picking(question, controlled, title))
    if question.view is CharacterSetup.chart:
        from rmlab.lab.character.screen import CharacterPanel

        return CharacterPanel(CharacterSetup(question, controlled, title))
    kind = next((form for form in (FighterForm, WeaponForm) if form.chart is question.view), Setup)
    return Panel(kind(question, controlled, title))


class Panel(DraftedScreen):
    """A chart with controls, as `panel` makes it.

    A control only ever changes `state`. The chart, the controls, the saved files and the code are all drawn from that.

    Parameters
    ----------
    setup
        What the code asked for.

    Attributes
    ----------
    controls
        Each control by name. Setting its `value` moves it, as a user would, and its `positions` are the values on offer.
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

    # In pixels, for a panel that needs room under its chart.
    _chart_height: int | None = None

    def __init__(self, setup: Setup) -> None:
        self.setup, self._history = setup, History(PanelState())
        self._question: Question | None = None
        self._from_code: dict[str, str] = {}
        self._stamp = home.stamp()

        self._news = News(self._look_again)
        self._column = ControlColumn(setup, lambda: self.state, self._give)
        self._area = ChartArea(
            run=lambda: self._redraw(run=True), use=self._use_what_was_found, height=self._chart_height
        )
        self.canvas, self.message = self._area.canvas, self._area.message
        self.story = ReplayBox(self._column.by_the_story)
        self.run, self.use = self._area.run, self._area.use
        self.aims, self.changes, self.note = AimsList(), Message(), self._column.note
        self.back = button(
            "Back to saved", lambda: self._go_to(setup.as_saved(self.state)), tooltip="Drop these changes"
        )
        self.reset = button("Reset", lambda: self._go_to(PanelState()), tooltip="Put every control back as it started")
        self.undo = button("Undo", lambda: self._follow(self._history.undo), tooltip="One change back", repeats=True)
        self.redo = button("Redo", lambda: self._follow(self._history.redo), tooltip="One change on", repeats=True)
        self.copy = button("Copy as code", self._copy)
        set_visible(self.copy, not is_served())
        exports = {label: partial(self._exporting, suffix) for label, suffix in setup.exports.items()}
        self.saver = Saver({setup.save_label: self._saving, **exports})
        self.cell = w.Textarea(rows=8).add_class("rmlab-cell")

        self._column.lay_out()
        self._draw_chart(run=True)
        self._draw_the_rest()
        side = [self._column, row([self.copy, self.reset, self.undo, self.redo]).add_class("rmlab-foot")]
        draft = row([self.changes, self.back]).add_class("rmlab-draft")
        main = [self._column.above, self._area, *self._under_the_chart(), draft, self.aims, self.saver, self.cell]
        super().__init__([side_by_side(side, [*main, *self._at_the_foot()]), self.story, self._news])

    @property
    def state(self) -> PanelState:
        """All that the user has given the panel."""
        return self._history.now

    @property
    def controls(self) -> dict[str, Control]:
        """Each control in view, by name."""
        self._look_again()
        return self._column.controls

    @property
    def question(self) -> Question:
        """The question that the controls put."""
        self._question = self._question or self.setup.question(self.state)
        return self._question

    @property
    def rules(self) -> Rules:
        """The rule set as the controls have tuned it."""
        self._look_again()
        return self.question.rules

    @property
    def picture(self) -> Picture:
        """The answer to that question. If the chart is waiting for Run, this runs it."""
        self._look_again()
        return self._current_picture()

    def _current_picture(self) -> Picture:
        if not self._area.is_current:
            self._draw_chart(run=True)
        assert self._area.picture is not None
        return self._area.picture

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
        self._look_again()
        spans = self.setup.spans(self.state)
        controls = {name: spans[name] for name in self.main_controls if name in spans}
        return panel_code(
            self.question, controls | dict.fromkeys(self.setup.without_control, False), self.setup.title(self.question)
        )

    @property
    def main_controls(self) -> dict[str, Control]:
        """The controls that the chart itself has, without those that are folded away."""
        own = {*MENUS, *self.setup.spans(self.state)} - set(self._column.folded_away)
        return {name: control for name, control in self._column.controls.items() if name in own}

    # What the user does.

    def _give(self, name: str, value: object) -> None:
        control = self._column.controls.get(name)
        moves_a_slider = control is not None and control.slides
        gesture = name if moves_a_slider or isinstance(control, FormulaBox) else None
        # A button must do something, even if other changes are waiting for Run.
        is_a_button = isinstance(control, Counter)
        run = name in self.setup.view(self.state).quick and (self._area.is_current or is_a_button)
        self._go_to(self.setup.changed(self.state, name, value), gesture, lay_out=not moves_a_slider, run=run)

    def _use_what_was_found(self) -> None:
        state = self.state
        for name, value in self.picture.answer.found.items():
            state = self.setup.changed(state, name, value)
        self._go_to(state, run=True)

    def _copy(self) -> None:
        try:
            self.cell.value = self.code
        except InputError as error:
            self.saver.note.refuse(self._in_words(error))
            return
        set_visible(self.cell, True)
        self._news.copy(self.cell.value)

    def _exporting(self, suffix: str, name: str) -> Saving:
        picture = self.picture
        return self.setup.exporting(self.question, picture, name, suffix)

    def _saving(self, name: str) -> Saving:
        self._look_again()
        saving = self.setup.saving(self.state, name)
        return replace(saving, done=partial(self._saved, name))

    def _saved(self, name: str) -> None:
        self._look_again()
        self._go_to(self.setup.after_saving(self.state, name))

    # From the state to the screen.

    def _go_to(self, state: PanelState, gesture: str | None = None, *, lay_out: bool = True, run: bool = False) -> None:
        self._follow(partial(self._history.go_to, state, gesture), lay_out=lay_out, run=run)

    def _follow(self, step: Callable[[], None], *, lay_out: bool = True, run: bool = False) -> None:
        """Take a step in the history, and draw the state that it leads to."""
        step()
        self._question = None
        self.saver.forget()
        self._redraw(lay_out=lay_out, run=run)

    def _look_again(self) -> None:
        """Follow what has been saved meanwhile, anywhere in the lab."""
        if (stamp := home.stamp()) != self._stamp:
            self._stamp, self._question = stamp, None
            self.setup.look_again()
            self._redraw(lay_out=True, keep=False)

    def _redraw(self, *, lay_out: bool = False, run: bool = False, keep: bool = True) -> None:
        """The chart comes first, so that the browser can paint it while the rest is done."""
        try:
            self._draw_chart(run=run)
        except InputError as error:
            self._area.refuse(self._in_words(error), self.setup.view(self.state))
        except Exception:
            self._area.refuse("rmlab has gone wrong here. Try another value.", None)
            raise
        if lay_out:
            self._column.lay_out()
        if keep:
            self._keep_draft()
        self._draw_the_rest()

    def _draw_chart(self, *, run: bool) -> None:
        self._area.show(self.question, self.setup.title(self.question), run=run)

    def _draw_the_rest(self) -> None:
        self._column.show_values()
        self.story.show(self._area.picture.answer.story if self._area.picture else (), is_current=self._area.is_current)
        self.saver.suggest(self.setup.name_to_save_as(self.state))
        set_visible(self.cell, False)
        self._news.note.clear()
        # The two come together and stay, so that neither moves under the pointer in a double click.
        for each, steps in ((self.undo, self._history.past), (self.redo, self._history.future)):
            set_visible(each, bool(self._history.past or self._history.future))
            each.disabled = not steps
        set_visible(self.back, self.setup.as_saved(self.state) != self.state)
        try:
            rules = self.question.rules
            self.changes.tell(self.setup.draft_in_words(self.state, self.question), quiet=True)
        except InputError:  # The chart's message has said why.
            rules = None
            self.changes.clear()
        set_visible(self.aims, rules is not None)
        self._column.grey_out(rules)
        if rules is not None:
            self.aims.follow(rules)

    def _under_the_chart(self) -> list[w.Widget]:
        return []

    def _at_the_foot(self) -> list[w.Widget]:
        return []

    def _in_words(self, error: InputError) -> str:
        return self.setup.in_words(error, self.state)

    # Drafts.

    def _take_up(self, draft: PanelDraft) -> None:
        """Go on from where the user left this cell's panel."""
        moved_by_code = {place.name: repr(value) for place, value in self.state.given.items()}
        self._draft, self._from_code = draft, self.setup.from_code() | moved_by_code
        start = self.state
        if left := from_draft(draft.read() or {}, self._from_code).given:
            try:
                self._start_at(PanelState({**start.given, **left}))
            except Exception:  # A draft that cannot be drawn must not take the panel with it, Reset and all.
                self._start_at(start)
                self.saver.note.refuse("This panel's draft could not be read, so it starts afresh.")

    def _start_at(self, state: PanelState) -> None:
        """Show a state with no history behind it."""
        self._history = History(state)
        self._go_to(state, run=True)

    def _keep_draft(self) -> None:
        try:
            self._write_draft(as_draft(self.state, self._from_code))
        except InputError as error:
            self.saver.note.refuse(f"Your tuning will be lost on a reload unless you save it: {error}")

    def _picture_on_show(self) -> Picture | None:
        return self._area.picture
