"""The kinds of control. Each shows the value that it is handed, and passes on what the user gives; none decides anything."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import TypeGuard

import ipywidgets as w

from rmlab.charts.question import is_number
from rmlab.core.settings import Travel
from rmlab.lab.widgets.layout import Message, button, row
from rmlab.lab.widgets.travel import holding, nearest, steps
from rmlab.names import key
from rmlab.words import percentage

Say = Callable[[object], str]
Listing = Callable[[], Sequence[object]]
# Gives the labels of a menu's options by their names, where they say more than the name.
Labels = Callable[[], Mapping[str, str]]
# In a label, this parts the name from what stands beside it. finder.js searches only the name.
BESIDE = "\N{EM SPACE}"
_COUNTS_ON_A_PAGE = 5
_LONGEST_RUN = 1_000
_LETTERS_IN_A_ROW = 36
_RUN = re.compile(r"(?P<first>\S+)(?:\s+to\s+(?P<last>\S+)(?:\s+by\s+(?P<step>\S+))?)?", re.IGNORECASE)


def read_number(text: str, *, percent: bool = False) -> object:
    """Parse the number that was typed, or give None for an empty box. Other text stays as it is, for a check to refuse.

    >>> read_number("−0,5"), read_number("35 %", percent=True), read_number("1,000"), read_number("")
    (-0.5, 0.35, '1,000', None)
    """
    typed = text.strip().replace("−", "-")
    if percent:
        typed = typed.removesuffix("%").strip()
    # A comma with three digits after it could as well mark thousands.
    if not re.fullmatch(r"[-+]?[1-9]\d*,\d{3}", typed):
        typed = typed.replace(",", ".")
    if not re.fullmatch(r"[-+]?(\d{1,15}\.?\d*|\.\d+)", typed):
        return text.strip() or None
    number = float(f"{typed}e-2" if percent else typed)
    return int(number) if number.is_integer() else number


def read_numbers(text: str, *, percent: bool = False) -> tuple[object, ...]:
    """Parse a list of numbers and runs of them. Any other word stays as it is, for a check to refuse.

    >>> read_numbers("1 to 3, 10 to 30 by 10 x"), read_numbers("0% to 20% by 10", percent=True)
    ((1, 2, 3, 10, 20, 30, 'x'), (0.0, 0.1, 0.2))
    """
    numbers: list[object] = []
    for found in _RUN.finditer(text.replace(",", " ").replace(";", " ")):
        first, last, step = (read_number(found[end] or "1", percent=percent) for end in ("first", "last", "step"))
        if not found["last"]:
            numbers.append(first)
        elif (
            is_number(first)
            and is_number(last)
            and is_number(step)
            and step > 0
            and 0 <= (last - first) / step < _LONGEST_RUN
        ):
            numbers += [round(first + place * step, 9) for place in range(int(round((last - first) / step, 9)) + 1)]
        else:
            numbers.append(found[0])
    return tuple(numbers)


class Control:
    """A labelled widget with one value, which is the base of every control.

    Setting `value` acts as a user would. `positions` are the values on offer, or None if they cannot be listed.
    """

    slides = False

    def __init__(self, label: str, widget: w.Widget, say: Say = str) -> None:
        self.label, self.widget, self.say = label, widget.add_class("rmlab-control"), say
        self._value: object = None
        self._watchers: list[Callable[[object], None]] = []
        self._is_showing = False
        self._is_disabled = False

    @property
    def value(self) -> object:
        return self._value

    @value.setter
    def value(self, value: object) -> None:
        self.show(self._meant(value))
        self._pass_on(self._value)

    @property
    def positions(self) -> Sequence[object] | None:
        return None

    @property
    def disabled(self) -> bool:
        return self._is_disabled

    @disabled.setter
    def disabled(self, disabled: bool) -> None:
        self._is_disabled = disabled
        for part in getattr(self.widget, "children", [self.widget]):
            part.disabled = disabled

    def watch(self, watcher: Callable[[object], None]) -> None:
        """Have a function called with each value that the user gives."""
        self._watchers.append(watcher)

    def show(self, value: object) -> None:
        """Show a value, and tell no watcher."""
        self._is_showing = True
        try:
            self._display(value)
        finally:
            self._value, self._is_showing = value, False

    def relist(self) -> None:
        """Bring the options on the screen up to date, if it has any that can change."""

    def _listen(self, widget: w.Widget, read: Callable[[], object]) -> None:
        """Take `read()` as the user's value whenever he changes a widget."""

        def moved(_: object) -> None:
            if not self._is_showing:
                self.value = read()

        widget.observe(moved, "value")

    def _pass_on(self, value: object) -> None:
        for watcher in self._watchers:
            watcher(value)

    def _meant(self, value: object) -> object:
        """Turn a value that code has given into the form that this control holds."""
        return value

    def _display(self, value: object) -> None:
        """Put a value in the widget. One that looks the same at any value, as a button does, needs nothing here."""


class Checkbox(Control):
    """A box to tick."""

    def __init__(self, label: str, value: object = False, *, tooltip: str = "") -> None:
        box = w.Checkbox(description=label, tooltip=tooltip, indent=False)
        super().__init__(label, box, lambda value: "yes" if value else "no")
        self.show(value)
        self._listen(box, lambda: box.value)

    @property
    def positions(self) -> Sequence[object]:
        return False, True

    def _display(self, value: object) -> None:
        self.widget.value = bool(value)


class Counter(Control):
    """A button that adds one to its value. A page, which has no button, offers the next few values."""

    def __init__(self, label: str, words: str, value: object, *, tooltip: str = "") -> None:
        press = button(words, lambda: setattr(self, "value", self._count + 1), tooltip=tooltip, repeats=True)
        super().__init__(label, press, lambda count: f"{count + 1:,}" if is_number(count) else str(count))
        self.show(value)

    @property
    def positions(self) -> Sequence[object]:
        return range(self._count, self._count + _COUNTS_ON_A_PAGE)

    @property
    def _count(self) -> int:
        return int(self._value) if is_number(self._value) else 0


class Menu(Control):
    """A drop-down list. A value that is not on the list is shown all the same.

    `options` may be a function, for a list that changes; `relist` then brings the screen up to date.
    A menu with `labels` opens with a box in which to type any part of a name.
    """

    def __init__(
        self,
        label: str,
        options: Sequence[object] | Listing,
        value: object,
        *,
        say: Say = str,
        tooltip: str = "",
        labels: Labels | None = None,
    ) -> None:
        super().__init__(label, w.Dropdown(description=label, tooltip=tooltip), say)
        self._labels: Labels = labels or dict
        if labels:
            self.widget.add_class("rmlab-findable")
        self._listing: Listing = options if callable(options) else lambda: options
        self.listed: list[object] = []
        self._value = value
        self.relist()
        self._listen(self.widget, lambda: self.listed[self.widget.index])

    @property
    def positions(self) -> Sequence[object]:
        options = list(self._listing())
        return options if self._value in options else [*options, self._value]

    def relist(self) -> None:
        self.listed = []
        self.show(self._value)

    def _meant(self, value: object) -> object:
        """Let code name a choice as the menu shows it, in any case."""
        if value in self.listed or not isinstance(value, str):
            return value
        spelt = (each for each in self._listing() if key(value) in (key(str(each)), key(self.say(each))))
        return next(spelt, value)

    def _display(self, value: object) -> None:
        with self.widget.hold_sync():
            if value not in self.listed:
                self._value = value
                self.listed, labels = list(self.positions), self._labels()
                said = (labels.get(str(option)) or self.say(option) for option in self.listed)
                self.widget.options = [(words, place) for place, words in enumerate(said)]
            self.widget.index = self.listed.index(value)


class Several(Control):
    """A menu for each value of a list, and one more to add to it."""

    def __init__(
        self,
        label: str,
        options: Listing,
        values: object,
        *,
        say: Say = str,
        tooltip: str = "",
        labels: Labels | None = None,
    ) -> None:
        self._heading, self.options, self._slots = w.Label(label, tooltip=tooltip), options, list[Menu]()
        self._count, self._labels = 0, labels
        super().__init__(label, w.Box().add_class("rmlab-several"), say)
        self.show(values)

    def relist(self) -> None:
        for slot in self._slots:
            slot.relist()

    def _meant(self, value: object) -> object:
        return tuple(value) if isinstance(value, list | tuple | range) else (value,)

    def _display(self, value: object) -> None:
        """Show a menu for each value and an empty one, and make more of them as they are needed."""
        assert isinstance(value, tuple)
        has_grown_or_shrunk, self._count = len(value) != self._count, len(value)
        while len(self._slots) <= len(value):
            self._slots.append(self._new_slot())
        for slot, each in zip(self._slots, [*value, None], strict=False):
            slot.show(each)
            if has_grown_or_shrunk:
                slot.relist()
        self.widget.children = [self._heading, *(slot.widget for slot in self._slots[: len(value) + 1])]

    def _new_slot(self) -> Menu:
        """Make one more menu. Its empty choice says “add…” at the end of the list, and “remove” within it."""
        place = len(self._slots)

        def say(value: object) -> str:
            if value is not None:
                return self.say(value)
            return "add…" if place == self._count else "remove"

        slot = Menu(f"{self.label} {place + 1}", lambda: [None, *self.options()], None, say=say, labels=self._labels)
        slot.watch(self._slot_changed)
        return slot

    def _slot_changed(self, _: object) -> None:
        in_view = (slot for slot in self._slots if slot.widget in self.widget.children)
        self.value = tuple(dict.fromkeys(slot.value for slot in in_view if slot.value is not None))


class Typed(Control):
    """A box to type in. `read` turns its text into a value, and `say` turns a value into its text."""

    def __init__(
        self,
        label: str,
        value: object,
        *,
        read: Callable[[str], object] = str.strip,
        say: Say = str,
        tooltip: str = "",
        example: str = "",
    ) -> None:
        box = w.Text(description=label, tooltip=tooltip, placeholder=example, continuous_update=False)
        super().__init__(label, box, say)
        self._read = read
        self.show(value)
        self._listen(box, lambda: read(box.value))

    def _display(self, value: object) -> None:
        if self._read(self.widget.value) != value:
            self.widget.value = value if isinstance(value, str) else "" if value is None else self.say(value)


class WideBox(Control):
    """A box for one long line, which wraps. It follows every key, unless it `waits` until the user leaves it."""

    def __init__(self, label: str, value: object, *, example: str, waits: bool = False) -> None:
        self.box = w.Textarea(description=label, placeholder=example, continuous_update=not waits)
        super().__init__(label, w.VBox([self.box]).add_class("rmlab-wide"))
        self.show(value)
        self._listen(self.box, lambda: self.box.value.rstrip("\n").replace("\n", " "))

    def _display(self, value: object) -> None:
        self.box.value, self.box.rows = str(value), len(str(value)) // _LETTERS_IN_A_ROW + 1


class FormulaBox(WideBox):
    """A box for a formula. Its `remark` is for help, or for what is wrong with it."""

    def __init__(self, label: str, value: object, *, example: str) -> None:
        super().__init__(label, value, example=example)
        self.remark, self.offers = Message(), row()
        self.widget.add_class("rmlab-formula").children += (self.remark, self.offers)

    def offer(self, actions: Mapping[str, Callable[[], None]]) -> None:
        """Show a button for each way to mend it."""
        if list(actions) != [each.description for each in self.offers.children]:
            self.offers.children = [button(label, action) for label, action in actions.items()]


class Slider(Control):
    """A slider, and a box to type in. It widens and refines to hold any value within `bounds`."""

    slides = True

    def __init__(
        self,
        label: str,
        travel: Travel,
        value: object,
        *,
        bounds: tuple[float, float] = (-math.inf, math.inf),
        percent: bool = False,
        tooltip: str = "",
    ) -> None:
        self._bounds, self._percent, self._tooltip = bounds, percent, tooltip
        self._usual_travel = holding(travel, value) if self._is_legal(value) else travel
        self._travel = self._usual_travel
        self.box = w.Text(description=f"{label}, typed", tooltip=tooltip, continuous_update=False)
        super().__init__(label, w.Box().add_class("rmlab-slider"), self._in_words)
        self._position = self._travel[0]
        self._make_slider(self._position)
        self.show(value)
        self._listen(self.box, self._typed)

    @property
    def positions(self) -> Sequence[object]:
        held = [self._value] if self._is_legal(self._value) else []
        return sorted({*steps(self._travel), *held})

    def _typed(self) -> object:
        """Parse the box. A share may be typed as a percentage, even where it is not shown as one."""
        text = self.box.value.strip()
        return read_number(text, percent=self._percent or (text.endswith("%") and self._travel[1] <= 1))

    def _is_legal(self, value: object) -> TypeGuard[float]:
        return is_number(value) and self._bounds[0] <= value <= self._bounds[1]

    def _in_words(self, value: object) -> str:
        if not is_number(value):
            return "" if value is None else str(value)
        return percentage(value) if self._percent else f"{value:.12g}".replace("-", "−")

    def _make_slider(self, value: float) -> None:
        """Replace the slider, since one in the browser whose ends change sends back its old value, cut to fit."""
        low, high, step = self._travel
        self.slider: w.FloatSlider = w.FloatSlider(
            value, min=low, max=high, step=step, description=self.label, tooltip=self._tooltip, readout=False
        )
        self.slider.disabled = self.disabled
        self.slider.observe(self._slid, "value")
        self.widget.children = [self.slider, self.box]

    def _slid(self, change: dict[str, w.Widget]) -> None:
        """Pass on a move. The browser also sends back a position that it was given, with a float's error: that is none."""
        position = nearest(self._travel, self.slider.value)
        if not self._is_showing and self.slider is change["owner"] and position != self._position:
            self._value = self._position = position
            self.show(self._value)
            self._pass_on(self._value)

    def _display(self, value: object) -> None:
        self.box.value = self._in_words(value)
        if value == self._value or not self._is_legal(value):
            return
        before, self._travel = self._travel, holding(self._usual_travel, value)
        self._position = nearest(self._travel, value)
        if self._travel != before:
            self._make_slider(self._position)
        self.slider.value = self._position
