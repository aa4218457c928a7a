"""Declare the controls in which a rule is written, and lay them out."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count

from rmlab.charts.question import is_number
from rmlab.core.house import fields
from rmlab.core.house.editing import trait_name
from rmlab.core.house.formula_text import (
    as_typed,
    figure_label,
    figures_in,
    is_a_divisor,
    travel_for,
    with_figure,
    without_figures,
    words_in,
)
from rmlab.core.house.own_names import ROUND_TARGETS, SIDES
from rmlab.core.house.stages import TARGETS
from rmlab.core.settings import Travel
from rmlab.errors import InputError
from rmlab.lab.panel.declared import setting_control
from rmlab.lab.panel.forms import OPEN
from rmlab.lab.panel.plain import RULE_SET, menu
from rmlab.lab.panel.setup import ControlSpec, Group, Latest, Snapshot
from rmlab.lab.rule_writer import draft
from rmlab.lab.rule_writer.draft import (
    CHANGES,
    FIGURE,
    FORMULA,
    LASTS,
    NUMBER,
    REMOVE,
    ROUND_CHANGES,
    SETTING,
    TRAIT,
    TRAITS,
    opened,
    typed,
)
from rmlab.lab.rule_writer.sources import settings_in, source_in_words, sources
from rmlab.lab.rule_writer.words import CONDITIONS, first_text, label_of, trait_title
from rmlab.lab.rule_writer.written_rule import with_trait_renamed, without_trait
from rmlab.lab.widgets.controls import (
    Checkbox,
    Control,
    Counter,
    FormulaBox,
    Menu,
    Several,
    Slider,
    Typed,
    WideBox,
)


def _about(name: str) -> str:
    """Give what a control such as "lasts:fate" is about."""
    return name.partition(":")[2]


# The rule that is opened, its name, and the rule set that it goes in.


def _open_widget(latest: Latest, name: str) -> Control:
    cached = latest().call.cached
    return Menu(
        "Start from",
        lambda: [None, *cached(sources)],
        latest()[name],
        say=lambda source: cached(source_in_words, source) if isinstance(source, tuple) else "Nothing",
    )


def _name_start(now: Snapshot, _: str) -> str:
    """Give a saved rule its own name, and any other a name that neither the cookbook nor the chosen rule set has."""
    if draft.saved_in(now):
        return opened(now).name
    name = f"My {opened(now).title.lower()}" if draft.source(now) else opened(now).name
    numbered = (name if number == 1 else f"{name} {number}" for number in count(1))
    return next(each for each in numbered if now.loaded.settings.house.get(each) is None)


def _change_rule_set(now: Snapshot, name: str, value: object) -> Snapshot:
    """Move the rule to another rule set, and keep its traits apart from those that are there."""
    moved = RULE_SET.change(now, name, value)
    is_edited = any(map(now.is_given, (CHANGES, ROUND_CHANGES, TRAITS))) or draft.in_the_draft(now, FORMULA, LASTS)
    return draft.retyped(moved, draft.as_a_copy(moved, typed(now))) if is_edited and typed(now).traits else moved


def _setting_widget(latest: Latest, name: str) -> Control:
    return setting_control(latest().loaded.settings.find(_about(name)), latest()[name], None)


def _setting_start(now: Snapshot, name: str) -> object:
    """Give the value that the opened rule's file has, or else the rule set's."""
    setting, source = _about(name), draft.source(now)
    with suppress(InputError, KeyError):
        if source:
            return now.call.cached(settings_in, source)[setting]
    return now.loaded[setting]


# What it changes, and the formula for each.


def _changes_widget(latest: Latest, name: str) -> Control:
    def options() -> list[str]:
        traits = {**typed(latest()).traits, **draft.others(latest()).traits}
        if name == CHANGES:
            return [*TARGETS, *(f"{side}_{trait}" for trait in traits for side in SIDES)]
        return [fields.EACH_ROUND + each for each in (*ROUND_TARGETS, *traits)]

    label = "What it changes" if name == CHANGES else "What it changes for each fighter"
    return Several(label, options, latest()[name], say=lambda field: label_of(str(field)))


def _change_formulas(now: Snapshot, name: str, value: object) -> Snapshot:
    """Keep a change to the formulas, and drop whatever was typed into a figure's box and was no figure."""
    return now.without(*draft.in_the_draft(now, FIGURE)).keeping(name, value)


def _formula_widget(latest: Latest, name: str) -> Control:
    field = _about(name)
    if field in CONDITIONS:
        return FormulaBox(label_of(field), latest()[name], example=CONDITIONS[field][1])
    label = label_of(field) if fields.is_a_start(field) else f"{label_of(field)}: the new value"
    return FormulaBox(label, latest()[name], example=first_text(field))


def _formula_start(now: Snapshot, name: str) -> str:
    return opened(now).formulas.get(_about(name), first_text(_about(name)))


# A figure that is typed into a formula, and kept there.


def _figure(now: Snapshot, name: str) -> tuple[str, str, int]:
    """Find the field of a figure's formula, that formula, and the figure's place among its figures."""
    _, field, index = name.split(":")
    return field, str(now[FORMULA + field]), int(index)


def _figure_widget(latest: Latest, name: str) -> Control:
    field, text, index = _figure(latest(), name)
    return Slider(figure_label(text, index, label_of(field)), _figure_travel(latest(), name), latest()[name])


def _figure_travel(now: Snapshot, name: str) -> Travel:
    field, text, index = _figure(now, name)
    return travel_for(figures_in(text)[index], is_a_chance=field == "chance", divides=is_a_divisor(text, index))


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
    return draft.source(now), without_figures(text), _figure_travel(now, name)


# A number that has a name.


def _number_widget(latest: Latest, name: str) -> Control:
    now, word = latest(), _about(name)
    is_share = word in opened(now).numbers and opened(now).is_a_share(word)
    return Slider(word, draft.travel_of(now, word), now[name], percent=is_share)


def _number_start(now: Snapshot, name: str) -> float | None:
    number = opened(now).numbers.get(_about(name))
    return number.value if number else None


# A trait. The box for a new one is that for the name of the trait "".


def _trait_widget(latest: Latest, name: str) -> Control:
    if name == TRAIT:
        tooltip = "A number that every fighter has, and that rules can read and change."
        return Typed("Add a trait", latest()[name], example="a name, such as fate", tooltip=tooltip)
    return Typed("Trait", latest()[name], tooltip="Type another name, and this rule's formulas follow.")


def _free_name(now: Snapshot, text: object) -> str:
    """Spell a trait's name as formulas do. Refuse one that is no word, or is taken."""
    try:
        trait = trait_name("", str(text))
    except InputError as error:
        raise InputError(f"a trait cannot be called “{text}”", *error.parts[1:]) from None
    if trait in typed(now).traits:
        raise InputError(f"this rule has a trait “{trait}” already; type another name")
    if giver := draft.others(now).traits.get(trait):
        raise InputError(
            f"the rule “{giver.title}” gives the trait “{trait}” already, and your formulas can use it as it is; "
            "for a trait of your own, type another name"
        )
    return trait


def _name_a_trait(now: Snapshot, name: str, value: object) -> Snapshot:
    """Add a trait, or rename one. A name that will not do stays in its box, for `check_boxes` to refuse."""
    old = _about(name)
    if fields.as_in_a_formula(str(value)) == old:
        return now.without(name)
    try:
        new = _free_name(now, value)
    except InputError:
        return now.keeping(name, value)
    if old:
        return draft.retyped(now, with_trait_renamed(typed(now), old, new))
    return now.without(name).keeping(TRAITS, (*typed(now).traits, new))


def _lasts_widget(latest: Latest, name: str) -> Control:
    label, tooltip = f"{trait_title(_about(name))} lasts", "After this it goes back to its start."
    return menu(label, lambda _: fields.LASTS, say=lambda each: f"for the {each}", tooltip=tooltip)(latest, name)


def _remove_widget(latest: Latest, name: str) -> Control:
    control = Counter("Remove", f"Remove “{_about(name)}”", 0)
    control.widget.remove_class("rmlab-repeats")  # The second half of a double click would remove the next one.
    return control


# All of them.


def check_boxes(now: Snapshot) -> None:
    """Refuse what stays in a box because it could not go into the rule."""
    if draft.in_the_draft(now, FIGURE):
        raise InputError("a figure's box takes a number of 0 or more; for a minus sign, change the formula itself")
    for name in draft.in_the_draft(now, TRAIT):
        _free_name(now, now[name])


def rule_groups(now: Snapshot) -> Iterator[Group]:
    """Lay out the rule. The numbers that it came with are at the top, and every other slider is under its formula.

    Each formula is a group of its own. The browser remakes all that follows a new slider in its group, and a box that
    is remade loses the keyboard.
    """
    unplaced = {word: word not in opened(now).numbers for word in draft.number_names(now)}
    at_the_top = [NUMBER + word for word, is_new in unplaced.items() if not is_new]

    def with_sliders(field: str) -> Group:
        text = str(now[FORMULA + field])
        numbers = [NUMBER + word for word in words_in(text) if unplaced.pop(word, False)]
        figures = [f"{FIGURE}{field}:{index}" for index in range(len(figures_in(text)))]
        return Group("", (FORMULA + field, *numbers, *figures))

    yield Group("", (OPEN, "name", "about", *([] if opened(now).enabled else ["enabled"]), *at_the_top))
    yield Group("In an attack", (CHANGES,))
    yield from map(with_sliders, draft.boxes(now, CHANGES))
    yield Group("", tuple(SETTING + name for name in draft.setting_names(now)))
    yield Group("In each round", (ROUND_CHANGES,))
    yield from map(with_sliders, draft.boxes(now, ROUND_CHANGES))
    yield Group("Traits", (TRAIT,))
    for trait in typed(now).traits:
        yield Group("", (TRAIT + trait,))
        yield with_sliders(fields.start_field(trait))
        yield Group("", (LASTS + trait, REMOVE + trait))


# Those that make up the rule, which *Back to saved* puts back.
RULE_CONTROLS = {
    "name": ControlSpec(lambda latest, name: Typed("Name", latest()[name]), _name_start),
    "about": ControlSpec(
        lambda latest, name: WideBox("What it is for", latest()[name], example="a note, if you like", waits=True),
        lambda now, _: opened(now).about,
    ),
    "enabled": ControlSpec(
        lambda latest, name: Checkbox("This rule is on", latest()[name]), lambda now, _: opened(now).enabled
    ),
    CHANGES: ControlSpec(
        _changes_widget, lambda now, _: tuple(fields.set_in_an_attack(opened(now).formulas)), change=_change_formulas
    ),
    ROUND_CHANGES: ControlSpec(
        _changes_widget, lambda now, _: tuple(fields.set_in_a_round(opened(now).formulas)), change=_change_formulas
    ),
    TRAITS: ControlSpec(widget=None, start=lambda now, _: tuple(opened(now).traits)),
    f"{FORMULA}*": ControlSpec(_formula_widget, _formula_start, change=_change_formulas),
    f"{FIGURE}*": ControlSpec(_figure_widget, _figure_start, change=_change_figure, variant=_figure_variant),
    f"{NUMBER}*": ControlSpec(_number_widget, _number_start, variant=lambda now, _: draft.source(now)),
    f"{SETTING}*": ControlSpec(_setting_widget, _setting_start),
    f"{TRAIT}*": ControlSpec(_trait_widget, lambda _, name: _about(name), change=_name_a_trait),
    f"{LASTS}*": ControlSpec(_lasts_widget, lambda now, name: opened(now).traits.get(_about(name), fields.LASTS[0])),
    f"{REMOVE}*": ControlSpec(
        _remove_widget,
        lambda *_: 0,
        change=lambda now, name, _: draft.retyped(now, without_trait(typed(now), _about(name))),
    ),
}
START_FROM = ControlSpec(_open_widget, start=lambda now, name: now.call.starts[name])
ITS_RULE_SET = replace(
    RULE_SET, start=lambda now, _: draft.saved_in(now) or now.call.rule_sets.first, change=_change_rule_set
)
