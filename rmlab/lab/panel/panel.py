"""The panel: a chart with controls, which draws each state that the user takes it to."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from weakref import WeakSet

import altair as alt
import ipywidgets as w
import polars as pl

from rmlab.charts.picture import Picture, relabelled
from rmlab.charts.question import Question
from rmlab.core.rule_set import Rules
from rmlab.errors import InputError
from rmlab.files import home
from rmlab.files.drafts import PanelDraft
from rmlab.files.home import is_served
from rmlab.lab.panel.aims import AimsList
from rmlab.lab.panel.chart_area import ChartArea
from rmlab.lab.panel.code import panel_code
from rmlab.lab.panel.control_column import ControlColumn
from rmlab.lab.panel.drafted import DraftedScreen
from rmlab.lab.panel.plain import MENUS
from rmlab.lab.panel.setup import PanelCall, Snapshot
from rmlab.lab.panel.state import History, PanelState, as_draft, from_draft
from rmlab.lab.panel.story import ReplayBox
from rmlab.lab.widgets.controls import Control, Counter, FormulaBox
from rmlab.lab.widgets.layout import Message, button, row, set_visible, side_by_side
from rmlab.lab.widgets.news import News
from rmlab.lab.widgets.saver import Saver, Saving


class Panel(DraftedScreen):
    """A chart with controls, as `panel` makes it.

    A control only ever changes `state`. The chart, the controls, the saved files and the code are all drawn from that.

    Parameters
    ----------
    call
        What the code asked for.
    leader
        The panel that it follows, if any.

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

    def __init__(self, call: PanelCall, leader: "Panel | None" = None) -> None:
        self._history = History({})
        self.now = Snapshot(call, self.state)
        self._from_code: dict[str, str] = {}
        self._stamp = home.stamp()
        self._leader = leader
        self._followed: Snapshot | None = None
        self.following = Message()
        self._followers: WeakSet[Panel] = WeakSet()

        self._news = News(self._look_again)
        self._column = ControlColumn(lambda: self.now, self._give)
        self._area = ChartArea(
            run=lambda: self._redraw(run=True), use=self._use_what_was_found, height=self._chart_height
        )
        self.canvas, self.message = self._area.canvas, self._area.message
        self.story = ReplayBox(self._column.by_the_story)
        self.run, self.use = self._area.run, self._area.use
        self.aims, self.changes, self.note = AimsList(), Message(), self._column.note
        self.back = button(
            "Back to saved", lambda: self._go_to(call.setup.discard(self.now).state), tooltip="Drop these changes"
        )
        self.reset = button("Reset", lambda: self._go_to({}), tooltip="Put every control back as it started")
        self.undo = button("Undo", lambda: self._follow(self._history.undo), tooltip="One change back", repeats=True)
        self.redo = button("Redo", lambda: self._follow(self._history.redo), tooltip="One change on", repeats=True)
        self.copy = button("Copy as code", self._copy)
        set_visible(self.copy, not is_served())
        exports = {label: partial(self._exporting, suffix) for label, suffix in call.setup.exports.items()}
        self.saver = Saver({call.setup.save_label: self._saving, **exports})
        self.saver.on_renaming = self._keep_draft
        self.cell = w.Textarea(rows=8).add_class("rmlab-cell")

        self._draw_at_first()
        if leader:
            leader._followers.add(self)
        side = [
            self.following,
            self._column,
            row([self.copy, self.reset, self.undo, self.redo]).add_class("rmlab-foot"),
        ]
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
        return self.now.question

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
        controls = {name: self.now.spans[name] for name in self.main_controls if name in self.now.spans}
        left_out = dict.fromkeys(self.now.call.without_control, False)
        return panel_code(self.question, controls | left_out, self.now.title(self.question))

    @property
    def main_controls(self) -> dict[str, Control]:
        """The controls that the chart itself has, without those that are folded away."""
        own = {*MENUS, *self.now.spans} - set(self._column.folded_away)
        return {name: control for name, control in self._column.controls.items() if name in own}

    # What the user does.

    def _give(self, name: str, value: object) -> None:
        """Take a control's new value. The drag of a slider is one step for Undo, and so is a run of typing."""
        control = self._column.controls.get(name)
        moves_a_slider = control is not None and control.slides
        gesture = name if moves_a_slider or isinstance(control, FormulaBox) else None
        # A button must do something, even if other changes are waiting for Run.
        is_a_button = isinstance(control, Counter)
        run = name in self.now.view.quick and (self._area.is_current or is_a_button)
        self._go_to(self.now.changed(name, value).state, gesture, lay_out=not moves_a_slider, run=run)

    def _use_what_was_found(self) -> None:
        """Set the controls to what the chart has worked out, such as the value that meets a target."""
        found, now = self.picture.answer.found, self.now
        for name, value in found.items():
            now = now.changed(name, value)
        self._go_to(now.state, run=True)

    def _copy(self) -> None:
        """Show the panel's code, and put it on the clipboard."""
        with self.saver.note.refusing(lambda error: self.now.in_words(error)):
            self.cell.value = self.code
            set_visible(self.cell, True)
            self._news.copy(self.cell.value)

    def _exporting(self, suffix: str, name: str) -> Saving:
        picture = self.picture
        return self.now.setup.export(self.question, picture, Path.cwd() / (name + suffix))

    def _saving(self, name: str) -> Saving:
        self._look_again()
        return replace(self.now.setup.saving(self.now, name), done=partial(self._saved, name))

    def _saved(self, name: str) -> None:
        self._look_again()
        self._go_to(self.now.setup.after_saving(self.now, name).state)

    # From the state to the screen.

    def _go_to(self, state: PanelState, gesture: str | None = None, *, lay_out: bool = True, run: bool = False) -> None:
        self._follow(partial(self._history.go_to, state, gesture), lay_out=lay_out, run=run)

    def _follow(self, step: Callable[[], None], *, lay_out: bool = True, run: bool = False) -> None:
        """Take a step in the history, and draw the state that it leads to."""
        step()
        self.now = self.now.at(self.state)
        self.saver.forget()
        self._redraw(lay_out=lay_out, run=run)

    def _look_again(self) -> None:
        """Follow what has been saved meanwhile, anywhere in the lab, and what has been picked in the leader."""
        if files_have_changed := (stamp := home.stamp()) != self._stamp:
            self.now.call.look_again()
            self._stamp, self.now = stamp, self.now.at(self.state)
        if (has_moved := self._catch_up()) or files_have_changed:
            self._redraw(lay_out=True, keep=has_moved)

    def _catch_up(self) -> bool:
        """Start from the leader as it now stands, and tell whether it had moved. Each value that it changed wins."""
        if self._leader is None:
            return False
        self._leader._look_again()
        if self._leader.now is self._followed:
            return False
        self._followed, before = self._leader.now, self.now.call
        try:
            call = before.after(self._followed.question)
        except InputError as error:
            self.following.refuse(f"This panel cannot follow the one further up: {self.now.in_words(error)}")
            return False
        self.following.tell("This panel follows what you pick in the one further up.", quiet=True)
        was, now_is = map(call.setup.from_code, (before, call))
        changed = {name for name in {*was, *now_is} if was.get(name) != now_is.get(name)}
        self._history.amend({place: value for place, value in self.state.items() if place.name not in changed})
        self._from_code = {name: value for name, value in self._from_code.items() if name not in changed}
        self._from_code |= {name: now_is[name] for name in changed & now_is.keys()}
        self.now = Snapshot(call, self.state)
        return True

    def _draw_at_first(self) -> None:
        """Draw what the cell asks for, or raise its error. What the leader's user has picked is no error in the cell."""
        in_the_cell = self.now
        if self._catch_up():
            with suppress(InputError):
                self._draw_chart(run=True)
        self._column.lay_out()
        if self._area.picture is None:
            self._area.show(in_the_cell.question, in_the_cell.title(in_the_cell.question), run=True)
        if self.now is in_the_cell:
            self._draw_the_rest()
        else:
            self._redraw(run=True)

    def _redraw(self, *, lay_out: bool = False, run: bool = False, keep: bool = True) -> None:
        """Draw the state, and `keep` it in the draft. The chart comes first, so the browser paints while the rest is done."""
        try:
            self._draw_chart(run=run)
        except InputError as error:
            self._area.refuse(self.now.in_words(error), self.now.view)
        except Exception:
            self._area.refuse("rmlab has gone wrong here. Try another value.", None)
            raise
        if lay_out or self._column.follow_the_baseline():
            self._column.lay_out()
        if keep:
            self._keep_draft()
        self._draw_the_rest()
        for follower in self._followers:
            follower._news.nudge()

    def _draw_chart(self, *, run: bool) -> None:
        self._area.show(self.question, self.now.title(self.question), run=run)

    def _draw_the_rest(self) -> None:
        """Bring all but the chart up to date: the controls' values, the replay, the buttons, the notes and the aims."""
        self._column.show_values()
        self.story.show(self._area.picture.answer.story if self._area.picture else (), is_current=self._area.is_current)
        self.saver.suggest(self.now.setup.save_name(self.now), self.now.opened)
        set_visible(self.cell, False)
        self._news.note.clear()
        # The two come together and stay, so that neither moves under the pointer in a double click.
        for each, steps in ((self.undo, self._history.past), (self.redo, self._history.future)):
            set_visible(each, bool(self._history.past or self._history.future))
            each.disabled = not steps
        set_visible(self.back, self.now.has_unsaved_changes)
        try:
            rules = self.question.rules
            self.changes.tell(self.now.setup.unsaved(self.now), quiet=True)
        except InputError:  # The chart's message has said why.
            rules = None
            self.changes.clear()
        set_visible(self.aims, rules is not None)
        self._column.grey_out(is_at_fault=rules is None)
        if rules is not None:
            self.aims.follow(rules)

    def _under_the_chart(self) -> list[w.Widget]:
        return []

    def _at_the_foot(self) -> list[w.Widget]:
        return []

    # Drafts.

    def _take_up(self, draft: PanelDraft) -> None:
        """Go on from where the user left this cell's panel."""
        self._look_again()
        moved_by_code = {place.name: repr(value) for place, value in self.state.items()}
        self._draft, self._from_code = draft, self.now.setup.from_code(self.now.call) | moved_by_code
        start, content = self.state, draft.read() or {}
        if left := from_draft(content, self._from_code):
            try:
                self._start_at({**start, **left})
            except Exception:  # A draft that cannot be drawn must not take the panel with it, Reset and all.
                self._start_at(start)
                self.saver.note.refuse("This panel's draft could not be read, so it starts afresh.")
        if isinstance(typed := content.get("save_as"), str):
            self.saver.name.value = typed

    def _start_at(self, state: PanelState) -> None:
        """Show a state with no history behind it."""
        self._history = History(state)
        self._go_to(state, run=True)

    def _keep_draft(self) -> None:
        try:
            self._write_draft(as_draft(self.state, self._from_code) | {"save_as": self.saver.typed})
        except InputError as error:
            self.saver.note.refuse(f"Your tuning will be lost on a reload unless you save it: {error}")

    def _picture_on_show(self) -> Picture | None:
        return self._area.picture
