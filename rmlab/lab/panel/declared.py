"""Make the widget for any column or setting from its declaration."""

import math
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import tomli_w

from rmlab.charts import naming
from rmlab.charts.question import Counted, FighterName, Labelled, OpenInput, is_number
from rmlab.charts.wording import description_in_words
from rmlab.core.house.own_names import SHARES
from rmlab.core.rule_set import Rules
from rmlab.core.rules.columns import Choice, Column, Number, WeaponName
from rmlab.core.settings import Setting, Travel
from rmlab.core.tables.model import ARMOR_TYPES
from rmlab.errors import CodeName, InputError, quote
from rmlab.fighters.fighter import Fighter
from rmlab.files.tables.saved import my_weapons
from rmlab.lab.panel.state import frozen
from rmlab.lab.widgets.controls import (
    Checkbox,
    Control,
    Counter,
    Labels,
    Listing,
    Menu,
    Say,
    Several,
    Slider,
    Typed,
    read_number,
    read_numbers,
)
from rmlab.lab.widgets.fighter_labels import fighter_labels
from rmlab.workbench.measures import measure_label

# A slider's (from, to) or (from, to, step), or a menu's choices. None leaves it to the declaration.
Span = tuple[float, ...] | range | list[object] | None
_MOST_POSITIONS = 100_000
# A menu of more settings or fields than this opens as a search.
_LONGEST_MENU = 30


def column_control(column: Column, value: object, span: Span, rules: Callable[[], Rules]) -> Control:
    """Choose a column's widget by its kind, its value and the code's span.

    `rules` gives the rule set that is chosen at the time, which has its own weapons and other lists.
    """
    label, tooltip, say = column.label, description_in_words(column.description), partial(_in_words, column)
    if isinstance(span, list):
        return _menu(label, lambda: span, value, say, tooltip)
    if isinstance(column, Counted):
        return Counter(label, column.button, value, tooltip=tooltip)
    if isinstance(column, OpenInput):
        return _open_control(column, value, tooltip)
    if column.name in ("at", "attacker_at") and span is None:
        return _menu(label, lambda: ARMOR_TYPES, value, say, tooltip)
    if isinstance(column, Number):
        if isinstance(value, tuple):
            return _typed(label, value, tooltip, percent=column.is_share)
        travel, bounds = _travel(column.name, span, column.travel), (column.low, column.high)
        return Slider(label, travel, value, bounds=bounds, percent=column.is_share, tooltip=tooltip)
    assert isinstance(column, Choice)
    _travel(column.name, span, None)
    if column.options == (False, True) and not isinstance(value, tuple):
        return Checkbox(label, value, tooltip=tooltip)
    none = [None] if column.usual is None and not isinstance(value, tuple) else []
    labels: Labels | None = (lambda: fighter_labels(rules())) if isinstance(column, FighterName) else None
    if isinstance(column, Labelled) and len(column.options) > _LONGEST_MENU:
        labels = dict
    return _menu(label, lambda: [*none, *choices_of(column, rules())], value, say, tooltip, labels)


def _open_control(column: OpenInput, value: object, tooltip: str) -> Control:
    """Make a menu of an open input's options, or a box for its list of numbers."""
    if column.options or not isinstance(column.usual, tuple):
        labels = dict if len(column.options) > _LONGEST_MENU else None
        return _menu(column.label, lambda: column.options, value, column.say, tooltip, labels)
    return _typed(column.label, value, tooltip, percent=column.percent, is_a_list=True)


def _typed(label: str, value: object, tooltip: str, *, percent: bool, is_a_list: bool = False) -> Control:
    """Make a box for a number, or for a list of them."""
    read = partial(read_numbers if is_a_list or isinstance(value, tuple) else read_number, percent=percent)
    return Typed(label, value, read=read, say=partial(_say_numbers, percent=percent), tooltip=tooltip)


def choices_of(column: Choice, rules: Rules) -> list[object]:
    """List a column's choices under some rules. A menu of weapons has the saved ones too."""
    if isinstance(column, WeaponName):
        return [*sorted({*rules.weapons, *my_weapons()})]
    return list(column.choices(rules))


def setting_control(setting: Setting, value: object, span: Span) -> Control:
    """Choose a setting's widget by its kind, its value and the code's span."""
    label, tooltip, say = setting.label, description_in_words(setting.description), partial(naming.words, setting.name)
    is_a_list = not (setting.bounds or setting.choices or setting.kind in (bool, str))
    if isinstance(span, list):
        return _menu(
            label, lambda: span, value, partial(_say_numbers, percent=True) if setting.is_share else say, tooltip
        )
    if setting.travel and not isinstance(value, tuple):
        # The ends of a house rule's slider are no limit to its value.
        bounds = setting.bounds if setting.bounds and setting.path[0] != "house" else (-math.inf, math.inf)
        travel = _travel(setting.name, span, setting.travel)
        return Slider(label, travel, value, bounds=bounds, percent=setting.is_share, tooltip=tooltip)
    if setting.bounds:
        return _typed(label, value, tooltip, percent=setting.is_share)
    _travel(setting.name, span, None)
    if setting.kind is bool and not isinstance(value, tuple):
        return Checkbox(label, value, tooltip=tooltip)
    if setting.choices or setting.kind is bool:
        return _menu(label, lambda: setting.choices or (False, True), value, say, tooltip)
    if is_a_list:
        return Typed(label, value, read=_read_list, say=_say_list, tooltip=tooltip)
    return Typed(label, value, tooltip=tooltip)


def _menu(label: str, options: Listing, value: object, say: Say, tooltip: str, labels: Labels | None = None) -> Control:
    """Make a menu, or one for each value of a list."""
    kind = Several if isinstance(value, tuple) else Menu
    return kind(label, options, value, say=say, tooltip=tooltip, labels=labels)


def _in_words(column: Column, value: object) -> str:
    """Say one of a column's values as its menu shows it."""
    if isinstance(value, Fighter):
        return f"{value.name} (as given)"
    if isinstance(column, OpenInput):
        return column.say(value)
    if isinstance(column, Labelled):
        return column.labels.get(str(value), str(value))
    if isinstance(column, Number) and column.is_share and column.name not in SHARES:
        return _say_numbers(value, percent=True)
    if column.name == "measure":
        with suppress(KeyError):
            return measure_label(str(value))
    return naming.words(column.name, value)


def _travel(name: str, span: Span, usual: Travel | None) -> Travel:
    """Check a span, and turn it into a slider's travel. A control that is no slider has no `usual` one, so no span."""
    if span is None:
        return usual or (0, 0, 0)
    ends: Sequence[object] = (span.start, span[-1], span.step) if isinstance(span, range) and span else span
    if usual and isinstance(ends, tuple) and len(ends) in (2, 3) and all(map(is_number, ends)):
        low, high, step = (*ends, usual[2])[:3]
        if step > 0 and 0 < (high - low) / step <= _MOST_POSITIONS:
            return low, high, step
    raise InputError(
        "the control for ",
        CodeName(name),
        f" is {quote(span)}; give (from, to) or (from, to, step) for a number, or a list of choices",
    )


def _say_numbers(value: object, *, percent: bool = False) -> str:
    listed = value if isinstance(value, tuple) else [value]
    return ", ".join(f"{100 * each:g}%" if percent and is_number(each) else str(each) for each in listed)


def _read_list(text: str) -> object:
    """Parse a list as a rule file has it. Any other text stays as it is, for the rules to refuse."""
    try:
        return frozen(tomllib.loads(f"value = {text}")["value"])
    except (ValueError, RecursionError):
        return text.strip()


def _say_list(value: object) -> str:
    """Write a list as a rule file has it, on one line."""
    written = tomli_w.dumps({"value": value}).removeprefix("value = ")
    return " ".join(written.split()).replace("[ ", "[").replace(", ]", "]")
