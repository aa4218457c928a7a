"""The setup of the panel for writing a house rule.

Each rule that is opened has a draft of its own, with its own attack and chart.
"""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

from rmlab.charts.fight.duelists import FIRST, SECOND
from rmlab.charts.question import Labelled, Question, is_number
from rmlab.core.house.rule import HouseRule
from rmlab.core.layers.layer import cookbook_names
from rmlab.core.my_weapons import with_my_weapons
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.settings import Travel
from rmlab.errors import InputError, quote
from rmlab.lab.panel.forms import OPEN
from rmlab.lab.panel.plain import INPUT, PLAIN, RULE_SET, TABLES, column_widget, menus_in_view
from rmlab.lab.panel.setup import ABOVE, ControlSpec, Group, Latest, Snapshot
from rmlab.lab.rule_writer.guesses import Guesses, travel_for
from rmlab.lab.rule_writer.sources import Source, rule_in, source_in_words, sources
from rmlab.lab.rule_writer.words import FORMULA_FIELDS
from rmlab.lab.rule_writer.written_rule import (
    WrittenRule,
    figure_label,
    figures_in,
    is_a_divisor,
    with_figure,
    without,
    without_figures,
)
from rmlab.lab.widgets.controls import Control, FormulaBox, Menu, Several, Slider, Typed, as_typed
from rmlab.lab.widgets.saver import Saving
from rmlab.lab.widgets.travel import holding, steps
from rmlab.names import key

# The names of the controls: "formula:hits", "number:per_at", and "figure:hits:0" for the first figure in that formula.
FORMULA, NUMBER, FIGURE = "formula:", "number:", "figure:"
# The formulas that say whether the rule acts. Every other one sets something.
_CONDITIONS = ("when", "chance")
_ALONG = ("at", "ob", "ranks", "distance", "round")
_X = Labelled(
    "x",
    "Against",
    "What goes along the bottom.",
    _ALONG,
    usual="at",
    labels={name: COLUMNS[name].label for name in _ALONG},
)
_FROM_NOTHING = HouseRule.model_validate({"name": "My rule", "formulas": {"hits": FORMULA_FIELDS["hits"].example}})
_NEW_NUMBER: Travel = (0, 20, 1)


# The rule that is opened.


def _open_widget(latest: Latest, name: str) -> Control:
    cached = latest().call.cached
    return Menu(
        "Start from",
        lambda: [None, *cached(sources)],
        latest()[name],
        say=lambda source: cached(source_in_words, source) if isinstance(source, tuple) else "Nothing",
    )


def _source(now: Snapshot) -> Source | None:
    match now[OPEN]:
        case (str(file), str(rule)):
            return file, rule
    return None


def _file(now: Snapshot) -> str | None:
    """Name the saved rule set that the opened rule is in."""
    source = _source(now)
    return source[0] if source and source[0] not in cookbook_names() else None


def _opened(now: Snapshot) -> HouseRule:
    if source := _source(now):
        with suppress(InputError):  # The chart says what is wrong.
            return now.call.cached(rule_in, source)
    return _FROM_NOTHING


def _draft(now: Snapshot) -> str:
    """Name the subject that the opened rule's draft is kept under."""
    return f"open {_source(now)}"


def _drafted(spec: ControlSpec) -> ControlSpec:
    """Keep a control's value in the opened rule's draft."""
    return replace(spec, kept_under=lambda now, _: _draft(now))


def _in_the_draft(now: Snapshot, *starts: str) -> list[str]:
    """List the controls that have a value in the draft, and whose names start in one of these ways."""
    return [name for name in now.about(_draft(now)) if name.startswith(starts)]


# Its name, its note, and what it changes.


def _text_widget(latest: Latest, name: str) -> Control:
    return Typed(name.capitalize(), latest()[name])


def _name_start(now: Snapshot, _: str) -> str:
    """Give a saved rule its own name, and any other a name that neither the cookbook nor the chosen rule set has."""
    if _file(now):
        return _opened(now).name
    name = f"My {_opened(now).title.lower()}" if _source(now) else _FROM_NOTHING.name
    numbered = (name if number == 1 else f"{name} {number}" for number in count(1))
    return next(each for each in numbered if now.loaded.settings.house.get(each) is None)


def _changes_widget(latest: Latest, name: str) -> Control:
    targets = [field for field in FORMULA_FIELDS if field not in _CONDITIONS]
    return Several("What it changes", lambda: targets, latest()[name], say=lambda each: FORMULA_FIELDS[str(each)].label)


def _change_formulas(now: Snapshot, name: str, value: object) -> Snapshot:
    """Keep a change to the formulas, and drop whatever was typed into a figure's box and was no figure."""
    return now.without(*_in_the_draft(now, FIGURE)).keeping(name, value)


_CHANGES = ControlSpec(
    widget=_changes_widget,
    start=lambda now, _: tuple(field for field in _opened(now).formulas if field not in _CONDITIONS),
    change=_change_formulas,
)


# A formula.


def _formula_widget(latest: Latest, name: str) -> Control:
    field = name.removeprefix(FORMULA)
    label, example, _ = FORMULA_FIELDS[field]
    return FormulaBox(label if field in _CONDITIONS else f"{label}: the new value", latest()[name], example=example)


def _formula_start(now: Snapshot, name: str) -> str:
    field = name.removeprefix(FORMULA)
    return _opened(now).formulas.get(field, "" if field in _CONDITIONS else FORMULA_FIELDS[field].example)


def _formulas(now: Snapshot) -> dict[str, str]:
    """Collect the formula of each thing that the rule changes, and each condition that is not empty."""
    changes = now["changes"]
    assert isinstance(changes, tuple)
    texts = {field: str(now[FORMULA + field]) for field in (*changes, *_CONDITIONS) if field in FORMULA_FIELDS}
    return {field: text for field, text in texts.items() if field in changes or text.strip()}


def _guesses(now: Snapshot) -> Guesses:
    return Guesses(_formulas(now))


# A figure that is typed into a formula, and kept there.


def _figure(now: Snapshot, name: str) -> tuple[str, str, int]:
    """Find the field of a figure's formula, that formula, and the figure's place among its figures."""
    _, field, index = name.split(":")
    return field, str(now[FORMULA + field]), int(index)


def _figure_widget(latest: Latest, name: str) -> Control:
    field, text, index = _figure(latest(), name)
    travel = travel_for(figures_in(text)[index], is_a_chance=field == "chance", divides=is_a_divisor(text, index))
    return Slider(figure_label(text, index, FORMULA_FIELDS[field].label), travel, latest()[name])


def _figure_start(now: Snapshot, name: str) -> float:
    _, text, index = _figure(now, name)
    return figures_in(text)[index]


def _change_figure(now: Snapshot, name: str, value: object) -> Snapshot:
    """Write a figure into its formula. Only what is no figure stays in its box, until the formula next changes."""
    if not is_number(value) or value < 0:
        return now.keeping(name, value)
    field, text, index = _figure(now, name)
    return now.changed(FORMULA + field, with_figure(text, index, as_typed(value)))


def _figure_variant(now: Snapshot, name: str) -> Hashable:
    _, text, _ = _figure(now, name)
    return _source(now), without_figures(text)


# A number that has a name.


def _number_widget(latest: Latest, name: str) -> Control:
    word = name.removeprefix(NUMBER)
    return Slider(word, _travel(latest(), word), latest()[name])


def _number_start(now: Snapshot, name: str) -> float | None:
    number = _opened(now).numbers.get(name.removeprefix(NUMBER))
    return number.value if number else None


def _number_names(now: Snapshot) -> list[str]:
    numbers = _opened(now).numbers
    return [word for word in _guesses(now).words if word in numbers or now.is_given(NUMBER + word)]


def _travel(now: Snapshot, word: str) -> Travel:
    number = _opened(now).numbers.get(word)
    return (number and number.as_setting((word,), word, "").travel) or _NEW_NUMBER


def _number_as_written(now: Snapshot, word: str) -> dict[str, float]:
    """Write a number as a rule file has it, with a slider that can stop at it."""
    value, saved = now[NUMBER + word], _opened(now).numbers.get(word)
    if not is_number(value):
        raise InputError(f"“{word}” is {quote(value or '')}; type a number")
    if saved and saved.value == value:
        return {"value": value, **saved.slider}
    low, high, step = travel = holding(_travel(now, word), value)
    keeps_a_step = value in steps(travel) and (saved is None or saved.step is not None)
    return {"value": value, "from": low, "to": high} | ({"step": step} if keeps_a_step else {})


# The attack, the chart and the duels that it is tried on.


def _attack_columns(now: Snapshot) -> list[str]:
    return _guesses(now).columns(str(now["x"]))


def attack(now: Snapshot) -> dict[str, Any]:
    """Give the one attack that is traced. The chart is of the same, with one of its columns along the bottom."""
    return {name: now[name] for name in _attack_columns(now)}


_COLUMN = replace(
    INPUT,
    widget=lambda latest, name: column_widget(latest, name, beside=_attack_columns(latest())),
    start=lambda now, name: _guesses(now).value(name, str(now["x"]), now.loaded),
)
# Its label says whether anything else adds to it.
_BONUS = replace(_COLUMN, variant=lambda now, _: tuple(_attack_columns(now)))


# The screen.


def written(now: Snapshot) -> WrittenRule:
    """Read the rule as it stands in the boxes."""
    numbers = {word: _number_as_written(now, word) for word in _number_names(now)}
    return WrittenRule(str(now["name"]), str(now["about"]), _formulas(now), numbers)


def other_rules(now: Snapshot) -> Rules:
    """Load the rule set in the menu, with any saved weapon that a formula names."""
    return with_my_weapons(now.chosen, _guesses(now).choices)


def _groups(now: Snapshot) -> list[Group]:
    """Lay out a box for each formula, a slider for each of their numbers and figures, and what the rule is tried on."""
    formulas = _formulas(now)
    boxes = [*(field for field in formulas if field not in _CONDITIONS), *_CONDITIONS]
    figures = (f"{FIGURE}{field}:{index}" for field, text in formulas.items() for index in range(len(figures_in(text))))
    return [
        Group(ABOVE, ("measure", "x")),
        Group("", (OPEN, "name", "changes", *(FORMULA + field for field in boxes))),
        Group("Its numbers", (*(NUMBER + word for word in _number_names(now)), *figures)),
        Group("The attack", tuple(_attack_columns(now))),
        Group("The other rules", menus_in_view(now)),
        Group("Duels", ("a", "b")),
        Group("A note on what it is for", ("about",), folded=True),
    ]


def _check(now: Snapshot) -> None:
    """Refuse a rule that has gone from its file, is unfinished, or has a mistake in a formula."""
    rule, listings = now.cached(written), other_rules(now).listings
    if source := _source(now):
        now.call.cached(rule_in, source)
    if _in_the_draft(now, FIGURE):
        raise InputError("a figure's box takes a number of 0 or more; for a minus sign, change the formula itself")
    if not rule.targets:
        raise InputError("choose what the rule changes")
    if mistakes := rule.mistakes(listings):
        raise InputError(f"the chart waits for the formula under “{FORMULA_FIELDS[next(iter(mistakes))].label}”")


def _ask(now: Snapshot, inputs: Mapping[str, object]) -> Question:
    """Make the question that sets the other rules with this one beside the same without it."""
    rule, loaded, first = now.cached(written), other_rules(now), now.call.first
    before = without(loaded, _opened(now).name) if _file(now) else loaded
    if before.settings.house.get(rule.name):
        raise InputError(
            f"this rule set has a “{rule.name}” already; type another name, or pick it under Start from to change it"
        )
    after = rule.laid_on(before, loaded.settings.house)
    if after.settings.house.names == loaded.settings.house.names:  # It is the same rule set, perhaps tuned.
        after = loaded.with_house(after.settings.house)
    defaults = {name: value for name, value in first.view.defaults.items() if name != now["x"]}
    return replace(first, values={**defaults, "x": now["x"], **inputs}, chosen=after, baseline=before).with_my_weapons()


def _discard(now: Snapshot) -> Snapshot:
    """Drop the changes to the rule. The attack and the chart are no part of it, and stay as they are."""
    return now.without("name", "about", "changes", *_in_the_draft(now, FORMULA, NUMBER, FIGURE))


def _saving(now: Snapshot, name: str) -> Saving:
    saving = PLAIN.saving(now, name)
    return replace(saving, where=f"{saving.where} The workbench can tune it further.")


def _after_saving(now: Snapshot, name: str) -> Snapshot:
    """Go on with the saved rule, and with the same attack and chart."""
    wanted = key(name), key(str(now["name"]))
    saved = next((source for source in sources() if tuple(map(key, source)) == wanted), None)
    if saved is None:
        return now
    shown = {each: now[each] for each in ("x", "measure", "roll", *_attack_columns(now))}
    # What it started from goes back to how it is saved, and to the rule set that it is in.
    now = now.forgetting(_draft(now)).changed(OPEN, saved)
    now = now.forgetting(_draft(now))
    for each, value in shown.items():
        now = now.changed(each, value)
    return now


WRITER = replace(
    PLAIN,
    controls={
        OPEN: ControlSpec(_open_widget, start=lambda now, name: now.call.starts[name]),
        "name": _drafted(ControlSpec(_text_widget, _name_start)),
        "about": _drafted(ControlSpec(_text_widget, start=lambda now, _: _opened(now).about)),
        "changes": _drafted(_CHANGES),
        f"{FORMULA}*": _drafted(ControlSpec(_formula_widget, _formula_start, change=_change_formulas)),
        f"{FIGURE}*": _drafted(
            ControlSpec(_figure_widget, _figure_start, change=_change_figure, variant=_figure_variant)
        ),
        f"{NUMBER}*": _drafted(ControlSpec(_number_widget, _number_start, variant=lambda now, _: _source(now))),
        "rules": _drafted(replace(RULE_SET, start=lambda now, _: _file(now) or now.call.rule_sets.first)),
        "tables": TABLES,
        "measure": _drafted(replace(INPUT, start=lambda now, _: _guesses(now).measure)),
        "x": _drafted(ControlSpec(partial(column_widget, column=_X), start=lambda now, _: _guesses(now).x)),
        "roll": _drafted(ControlSpec(widget=None, start=lambda *_: 0)),
        "ob": _drafted(_BONUS),
        "db": _drafted(_BONUS),
        "a": ControlSpec(partial(column_widget, column=FIRST), start=lambda *_: FIRST.usual),
        "b": ControlSpec(partial(column_widget, column=SECOND), start=lambda *_: SECOND.usual),
        "*": _drafted(_COLUMN),
    },
    groups=_groups,
    spans=lambda now: dict.fromkeys(["measure", *(name for name in _attack_columns(now) if name != now["x"])]),
    check=_check,
    ask=_ask,
    from_code=lambda call: {OPEN: repr(call.starts[OPEN]), "rules": call.rule_sets.first},
    save_label="Save rule",
    save_name=lambda now: now.rule_set if now.call.rule_sets.is_saved(now.rule_set) else str(now["name"]),
    saving=_saving,
    after_saving=_after_saving,
    discard=_discard,
    unsaved=lambda now: (
        "This rule is a draft, which is kept here until you save it." if now.has_unsaved_changes else ""
    ),
)
