"""Let a designer add, edit and remove the aims of a rule set."""

from collections.abc import Callable

import ipywidgets as w

from rmlab import limits
from rmlab.core.layers.aims import Aim
from rmlab.core.rule_set import Rules, given_rules
from rmlab.errors import InputError, quote
from rmlab.lab.bench.aim_fields import AimFields
from rmlab.lab.widgets.layout import Message, button, row, set_visible
from rmlab.words import capitalized
from rmlab.workbench.aims import check_size, judge

# So many fights are enough to show that a duel can be played.
_TRIAL_FIGHTS = 10
_NONE_YET = "An aim says what the rules are meant to do, and is checked as you tune them. There is none yet."


class AimForm(w.VBox):  # type: ignore[misc]
    """A list of the aims of the rules that it follows. It changes none itself: `changed` gets them all, as they should be.

    `edit` and `remove` have the buttons of each aim, by its name.
    """

    def __init__(self, changed: Callable[[tuple[Aim, ...]], None]) -> None:
        self._changed, self._rules = changed, given_rules(None)
        # The aim that is open in the fields, unless that is a new one; and those just removed, each with its place.
        self._editing: Aim | None = None
        self._removed: tuple[tuple[int, Aim], ...] = ()
        self.edit: dict[str, w.Button] = {}
        self.remove: dict[str, w.Button] = {}

        self.message = Message()
        self.fields = AimFields(lambda: self._rules, self.message.clear)
        self.add = button("Add an aim", lambda: self._open(None))
        self.undo = button("Put it back", self._put_back)
        self.accept = button("Keep this aim", self._accept, style="primary")
        self.cancel = button("Cancel", self._close)
        self._lines, self._rows = w.VBox(), list[_AimRow]()
        buttons = row([self.add, self.undo, self.accept, self.cancel])
        # The message is last, so that no button moves from under the pointer as it comes and goes.
        super().__init__([self._lines, self.fields, buttons, self.message])
        self._list_aims()
        self._close()

    def follow(self, rules: Rules) -> None:
        """Show the aims of these rules, and check new aims by them."""
        before, self._rules = self._rules.aims, rules
        if rules.aims != before:
            self._list_aims()
            if self._editing is not None and self._editing not in rules.aims:
                self._close()
            self._offer_back(())

    def _list_aims(self) -> None:
        aims = self._rules.aims
        while len(self._rows) < len(aims):
            self._rows.append(_AimRow(self._open, self._remove))
        for line, aim in zip(self._rows, aims, strict=False):
            line.show(aim)
        self.edit = {line.aim.name: line.edit for line in self._rows[: len(aims)]}
        self.remove = {line.aim.name: line.remove for line in self._rows[: len(aims)]}
        self._lines.children = self._rows[: len(aims)] or [Message(_NONE_YET, quiet=True)]

    def _open(self, aim: Aim | None) -> None:
        """Show the fields for an aim, or for a new one."""
        self._offer_back(())
        with self.message.refusing(lambda error: f"This aim cannot be edited here: {error}"):
            self.fields.show(aim)
            self._editing = aim
            self._show_fields(True)

    def _close(self) -> None:
        self._editing = None
        self._offer_back(())
        self._show_fields(False)

    def _show_fields(self, is_open: bool) -> None:
        self.message.clear()
        for widget in (self.fields, self.accept, self.cancel):
            set_visible(widget, is_open)
        for widget in (self._lines, self.add):
            set_visible(widget, not is_open)

    def _accept(self) -> None:
        """Keep the aim in the fields, or say why it cannot be kept."""
        with self.message.refusing(lambda error: capitalized(str(error))):
            aim = self.fields.aim()
            aims = [aim if each == self._editing else each for each in self._rules.aims]
            if self._editing is None:
                aims.append(aim)
            self._check(aim, aims)
            self._close()
            self._changed(tuple(aims))

    def _check(self, aim: Aim, aims: list[Aim]) -> None:
        """Refuse an aim whose name is taken, that is one too many, or that the rules cannot judge."""
        if [each.name for each in aims].count(aim.name) > 1:
            raise InputError(f"Another aim is named {quote(aim.name)}; give this one a name of its own.")
        if len(aims) > limits.AIMS:
            raise InputError(f"A rule set may have {limits.AIMS} aims; remove one first.")
        check_size(aims, self._rules)
        judge(aim.model_copy(update={"fights": _TRIAL_FIGHTS}), self._rules)

    def _remove(self, aim: Aim) -> None:
        aims, earlier = self._rules.aims, self._removed
        if aim not in aims:  # The second half of a double click.
            return
        self._changed(tuple(each for each in aims if each != aim))
        self._offer_back((*earlier, (aims.index(aim), aim)))
        self.message.tell(f"Removed: {aim.name}")

    def _offer_back(self, removed: tuple[tuple[int, Aim], ...]) -> None:
        """Hold the aims that *Put it back* can restore."""
        if self._removed:
            self.message.clear()
        self._removed = removed
        set_visible(self.undo, bool(removed))

    def _put_back(self) -> None:
        """Restore the last aim that was removed. Unlike Undo, this keeps whatever has been tuned since."""
        if self._removed:
            *earlier, (place, aim) = self._removed
            others = tuple(each for each in self._rules.aims if each.name != aim.name)
            self._changed((*others[:place], aim, *others[place:]))
            self._offer_back(tuple(earlier))


class _AimRow(w.HBox):  # type: ignore[misc]
    """An aim's name, and its two buttons."""

    aim: Aim

    def __init__(self, edit: Callable[[Aim], None], remove: Callable[[Aim], None]) -> None:
        self.name = Message()
        self.name.layout.flex = "1 1 0"
        self.edit, self.remove = button("Edit", lambda: edit(self.aim)), button("Remove", lambda: remove(self.aim))
        super().__init__([self.name, self.edit, self.remove], layout=w.Layout(align_items="center"))

    def show(self, aim: Aim) -> None:
        self.aim = aim
        self.name.tell(aim.name)
