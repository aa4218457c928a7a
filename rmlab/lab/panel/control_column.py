"""The controls beside a chart, drawn from the panel's state."""

from collections.abc import Callable, Hashable
from functools import partial

import ipywidgets as w

from rmlab.core.rule_set import Rules
from rmlab.lab.encounter.side_picker import SidePicker
from rmlab.lab.panel.setup import ABOVE, BY_THE_STORY, Group, Setup
from rmlab.lab.panel.state import PanelState
from rmlab.lab.widgets.controls import Control, Menu, Several
from rmlab.lab.widgets.layout import Message, folded, group, row


class ControlColumn(w.VBox):  # type: ignore[misc]
    """`controls` are those in view, by name. `give` is called with a name and the value that the user gave it."""

    def __init__(self, setup: Setup, now: Callable[[], PanelState], give: Callable[[str, object], None]) -> None:
        self._setup, self._now, self._give = setup, now, give
        self._made: dict[tuple[str, Hashable], Control] = {}
        self._boxes: dict[str, w.Widget] = {}
        self._groups: list[Group] = []
        self.controls: dict[str, Control] = {}
        self.above, self.note = row().add_class("rmlab-above"), Message()
        self.by_the_story = row()
        super().__init__()

    @property
    def folded_away(self) -> list[str]:
        return [name for each in self._groups if each.folded for name in each.names]

    def lay_out(self) -> None:
        """Bring the groups, and what each menu offers, up to date."""
        state, before = self._now(), (self._groups, self.controls)
        self._groups = [each for each in self._setup.groups(state) if each.names]
        self.controls = {name: self._control(state, name) for each in self._groups for name in each.names}
        if (self._groups, self.controls) != before:
            elsewhere = {ABOVE: self.above, BY_THE_STORY: self.by_the_story}
            self.children = [*(self._box(each) for each in self._groups if each.heading not in elsewhere), self.note]
            for heading, box in elsewhere.items():
                names = (name for each in self._groups if each.heading == heading for name in each.names)
                box.children = [self.controls[name].widget for name in names]
        self.show_values()
        for control in self.controls.values():
            if isinstance(control, Menu | Several | SidePicker):
                control.relist()

    def show_values(self) -> None:
        state = self._now()
        for name, control in self.controls.items():
            if (value := self._setup.value(state, name)) != control.value:
                control.show(value)

    def grey_out(self, rules: Rules | None) -> None:
        """While the rules are at fault nothing is greyed, since any control may be the one to mend them."""
        greyed, why = self._setup.greyed(self._now(), rules, self.controls) if rules else ([], "")
        for name, control in self.controls.items():
            control.disabled = name in greyed
        self.note.tell(why, quiet=True)

    def _control(self, state: PanelState, name: str) -> Control:
        kind = name, self._setup.variant(state, name)
        if kind not in self._made:
            self._made[kind] = self._setup.control(name, self._now)
            self._made[kind].watch(partial(self._give, name))
        return self._made[kind]

    def _box(self, each: Group) -> w.Widget:
        """A group keeps its box, so that one that has been unfolded stays open."""
        if each.heading not in self._boxes:
            self._boxes[each.heading] = (folded if each.folded else group)(each.heading, [w.VBox()])
        box = self._boxes[each.heading]
        box.children[-1].children = [self.controls[name].widget for name in each.names]
        return box
