"""A control for any column or setting, made from its declaration."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any

import ipywidgets as w

from rmlab.engine.grid import is_many
from rmlab.engine.odds import RESULTS
from rmlab.errors import InputError, quote
from rmlab.rulekit.columns import Choice, Column, Number, WeaponName
from rmlab.rulekit.settings import Travel
from rmlab.ruleset.changes import find
from rmlab.ruleset.value import Rules
from rmlab.views.charts import parts
from rmlab.views.charts.sweeps import steps
from rmlab.views.question import Question, is_setting

_SLOTS = 5


def wrapping_row(children: Iterable[Any] = (), **layout: str) -> w.HBox:
    return w.HBox(list(children), layout=w.Layout(flex_flow="row wrap", **layout))


def look(label: str, tooltip: str = "", width: str = "380px") -> dict[str, Any]:
    return {
        "description": label,
        "tooltip": tooltip.replace("`", ""),
        "style": {"description_width": "140px"},
        "layout": w.Layout(width=width, max_width="100%"),
    }


class Control:
    """A widget and its value. `positions` are the values that it can take, or None if it takes too many to list."""

    def __init__(
        self, widget: Any, positions: Sequence[Any] | None, label: str, say: Callable[[Any], str] = str
    ) -> None:
        self.widget, self.positions, self.label, self.say = widget, positions, label, say

    @property
    def value(self) -> Any:
        value = self.widget.value
        return round(value, 9) if isinstance(value, float) else value

    @value.setter
    def value(self, value: Any) -> None:
        if self.slides:
            self.widget.min, self.widget.max = min(self.widget.min, value), max(self.widget.max, value)
        self.widget.value = value

    @property
    def slides(self) -> bool:
        return isinstance(self.widget, w.IntSlider | w.FloatSlider)

    def watch(self, callback: Callable[[Any], None]) -> None:
        self.widget.observe(callback, "value")

    def offer(self, options: Sequence[Any]) -> None:
        """Replace a menu's choices, keeping the present one if it is among them."""
        if list(options) != list(self.positions or ()):
            kept, self.positions = self.value, options
            self.widget.options = [(self.say(option), option) for option in options]
            self.value = kept if kept in options else options[0]


class Several(Control):
    """A few menus that together choose a list."""

    def __init__(
        self, values: Sequence[Any], options: Sequence[Any], label: str, say: Callable[[Any], str], slots: int
    ) -> None:
        self.slots = [
            menu(None, [None, *options], label if slot == 0 else "", lambda value: "–" if value is None else say(value))
            for slot in range(max(len(values), slots))
        ]
        for slot in self.slots[1:]:
            slot.widget.layout.width = "118px"
        self.slots[0].widget.layout.width = "266px"
        super().__init__(wrapping_row([slot.widget for slot in self.slots], width="100%"), None, label)
        self.value = values

    @property
    def value(self) -> Any:
        return tuple(dict.fromkeys(slot.value for slot in self.slots if slot.value is not None))

    @value.setter
    def value(self, values: Any) -> None:
        for slot, value in zip(self.slots, [*values, *[None] * len(self.slots)], strict=False):
            slot.value = value

    def watch(self, callback: Callable[[Any], None]) -> None:
        for slot in self.slots:
            slot.watch(callback)

    def offer(self, options: Sequence[Any]) -> None:
        for slot in self.slots:
            slot.offer([None, *options])


class Typed(Control):
    """A list of numbers, typed with commas between them."""

    def __init__(self, values: Sequence[Any], label: str, tooltip: str) -> None:
        super().__init__(w.Text(continuous_update=False, **look(label, tooltip)), None, label)
        self.value = values

    @property
    def value(self) -> Any:
        try:
            numbers = [float(word) for word in self.widget.value.replace(",", " ").replace("−", "-").split()]
        except ValueError:
            raise InputError(
                f"{self.label} is {quote(self.widget.value)}; type numbers with commas between them"
            ) from None
        return tuple(int(number) if number.is_integer() else number for number in numbers)

    @value.setter
    def value(self, values: Any) -> None:
        self.widget.value = ", ".join(f"{value:g}" for value in values)


def menu(value: Any, options: Sequence[Any], label: str, say: Callable[[Any], str] = str, tooltip: str = "") -> Control:
    labelled = [(say(option), option) for option in options]
    return Control(
        w.Dropdown(options=labelled, index=list(options).index(value), **look(label, tooltip)), options, label, say
    )


def slider(value: float, travel: Travel, whole: bool, label: str, tooltip: str) -> Control:
    low, high, step = min(travel[0], value), max(travel[1], value), travel[2]
    decimals = next((count for count in range(6) if all(round(each, count) == each for each in (step, value))), 6)
    kind, more = (w.IntSlider, {}) if whole else (w.FloatSlider, {"readout_format": f".{decimals}f"})
    widget = kind(value=value, min=low, max=high, step=step, **more, **look(label, tooltip))
    return Control(widget, sorted({*steps((low, high, step)), value}), label, lambda number: parts.words("", number))


def make(name: str, span: object, question: Question) -> Control:
    """`span` may give a slider's (from, to) or (from, to, step), a range, or a list of choices for a menu."""
    declared: Column | None = question.view.columns.get(name)
    if declared is None and not is_setting(name):
        raise InputError(f"{name} cannot have a control; a column or a setting can")
    if declared is None:
        setting = find(question.chosen.settings, name)
        label, tooltip, travel = setting.label, f"{name}: {setting.description}", setting.travel
        whole, value = setting.kind is int, question.values.get(name, setting.value)
        options: Sequence[Any] = setting.choices or ((False, True) if setting.kind is bool else ())
    else:
        assert isinstance(declared, Number | Choice)
        label, tooltip = declared.label, declared.description
        value = question[name] if name in question.values else declared.usual
        travel, whole = (declared.travel, declared.whole) if isinstance(declared, Number) else (None, False)
        options = choices_of(declared, question.chosen) if isinstance(declared, Choice) else ()
    if name in ("at", "attacker_at") and span is None:
        travel, options = None, range(1, 21)

    def say(option: Any) -> str:
        return RESULTS[option].label if name == "measure" and option in RESULTS else parts.words(name, option)

    if isinstance(span, list):
        travel, options = None, question.but({name: tuple(span)}).many(name)
        value = value if value in options or is_many(value) else options[0]
    elif span is not None:
        travel = _travel(name, span, travel)
    if is_many(value):
        return (
            Typed(list(value), label, tooltip)
            if travel
            else Several(
                list(value),
                [o for o in options if o is not None],
                label,
                say,
                2 * _SLOTS if name == "maneuvers" else _SLOTS,
            )
        )
    if travel:
        value = travel[0] if value is None else value
        # A setting's slider may be handed a fraction by another rule set, and a slider of whole numbers would cut that.
        whole = whole or (declared is not None and all(float(each).is_integer() for each in (*travel, value)))
        return slider(value, travel, whole, label, tooltip)
    if [(option, type(option)) for option in options] == [(False, bool), (True, bool)]:
        return Control(w.Checkbox(value=value, **look(label, tooltip)), options, label, say)
    if not options:
        raise InputError(f"{name} cannot have a control, as it is not a number, a switch or a choice; set it with tune")
    return menu(value, options if value in options else [value, *options], label, say, tooltip)


def choices_of(column: Choice, rules: Rules) -> list[Any]:
    choices = column.choices(rules)
    listed = sorted(choices) if isinstance(column, WeaponName) else list(choices)
    return [None, *listed] if column.usual is None else listed


def _travel(name: str, span: object, usual: Travel | None) -> Travel:
    ends = (span.start, span[-1], span.step) if isinstance(span, range) and span else span
    if usual and isinstance(ends, tuple) and len(ends) in (2, 3) and all(isinstance(end, int | float) for end in ends):
        low, high, step = (*ends, usual[2])[:3]
        if step > 0 and 0 < (high - low) / step <= 100_000:
            return low, high, step
    raise InputError(
        f"the control for {name} is {quote(span)}; give (from, to) or (from, to, step) for a number, or a list of choices"
    )


def problem(error: Exception) -> str:
    """A message for bad input, as HTML. Lines after the first may point at a place in a formula, so they keep their spacing."""
    first, _, rest = escape(str(error)).partition("\n")
    shown = f'{first}<pre style="margin:0;line-height:1.3;white-space:pre-wrap">{rest}</pre>' if rest else first
    return f'<div role="alert" style="color:#8a1c1c;background:#fdecea;padding:4px 10px;line-height:1.5">{shown}</div>'
