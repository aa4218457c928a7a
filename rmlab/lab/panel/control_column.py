"""Lay out the controls beside a chart, and keep them in step with the panel's state."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial

import ipywidgets as w

from rmlab.charts.question import COMPARE
from rmlab.errors import InputError
from rmlab.lab.panel.setup import ABOVE, BY_THE_STORY, Group, Latest
from rmlab.lab.widgets.controls import Control, Typed
from rmlab.lab.widgets.layout import Message, folded, group, row


class ControlColumn(w.VBox):  # type: ignore[misc]
    """The widgets of a panel's controls, in their groups. `controls` are those in view, by name.

    `give` is called with a name and the value that the user gave it. `above` and `by_the_story` hold the groups that
    the panel puts elsewhere.
    """

    def __init__(self, latest: Latest, give: Callable[[str, object], None]) -> None:
        self._latest, self._give = latest, give
        self._made: dict[tuple[str, Hashable], Control] = {}
        self._boxes: dict[str, w.Widget] = {}
        self._groups: list[Group] = []
        self._offers_the_change = False
        self.controls: dict[str, Control] = {}
        self.above, self.note = row().add_class("rmlab-above"), Message()
        self.by_the_story = row()
        super().__init__()

    @property
    def folded_away(self) -> list[str]:
        return [name for each in self._groups if each.folded for name in each.names]

    def follow_the_baseline(self) -> bool:
        """See whether *Read as* is to be offered, and tell if that has changed. While the state is at fault it stays."""
        before = self._offers_the_change
        with suppress(InputError):
            self._offers_the_change = self._latest().offers_the_change
        return self._offers_the_change != before

    def lay_out(self) -> None:
        """Bring the groups, and what each menu offers, up to date."""
        now, before = self._latest(), (self._groups, self.controls)
        self.follow_the_baseline()
        offered = Group(ABOVE, (COMPARE,) if self._offers_the_change else ())
        self._groups = [each for each in (*now.setup.groups(now), offered) if each.names]
        self.controls = {name: self._control(name) for each in self._groups for name in each.names}
        if (self._groups, self.controls) != before:
            elsewhere = {ABOVE: self.above, BY_THE_STORY: self.by_the_story}
            self.children = [*(self._box(each) for each in self._groups if each.heading not in elsewhere), self.note]
            for heading, box in elsewhere.items():
                names = (name for each in self._groups if each.heading == heading for name in each.names)
                box.children = [self.controls[name].widget for name in names]
        self.show_values()
        for control in self.controls.values():
            control.relist()

    def show_values(self) -> None:
        now = self._latest()
        for name, control in self.controls.items():
            if now[name] != control.value:
                control.show(now[name])
            if (when_empty := now.setup.control(name).when_empty) and isinstance(control, Typed):
                control.widget.placeholder = when_empty(now, name)

    def grey_out(self, *, is_at_fault: bool) -> None:
        """Grey the idle controls. While the state is at fault none is, since any may be the one to mend it."""
        greyed, why = ([], "") if is_at_fault else self._latest().greyed(self.controls)
        for name, control in self.controls.items():
            control.disabled = name in greyed
        self.note.tell(why, quiet=True)

    def _control(self, name: str) -> Control:
        """Find a control's widget, or make it the first time that this variant of it is in view."""
        now = self._latest()
        spec = now.setup.control(name)
        kind = name, spec.variant(now, name)
        if kind not in self._made:
            assert spec.widget is not None
            self._made[kind] = spec.widget(self._latest, name)
            self._made[kind].watch(partial(self._give, name))
        return self._made[kind]

    def _box(self, each: Group) -> w.Widget:
        """Fill a group's box. It keeps the same one, so that one that has been unfolded stays open."""
        known_as = each.heading or each.names[0]
        if known_as not in self._boxes:
            self._boxes[known_as] = (folded if each.folded else group)(each.heading, [w.VBox()])
        box = self._boxes[known_as]
        box.children[-1].children = [self.controls[name].widget for name in each.names]
        return box
