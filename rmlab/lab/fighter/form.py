"""The setup of the form that makes a fighter, by hand or from a creature's line.

A pasted line is opened as a saved fighter is: it has a draft of its own, and takes nothing from the code.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from rmlab.charts.fight.fighter import made
from rmlab.charts.fighter_summary import starts_of
from rmlab.charts.wording import description_in_words
from rmlab.core.rules.columns import WeaponName
from rmlab.errors import InputError, listing
from rmlab.fighters.attack_line import attack_line
from rmlab.fighters.creature_line import EXAMPLE, pasted_fields
from rmlab.fighters.fields import FIELDS, FORM_SECTIONS, NOTES, in_a_form
from rmlab.fighters.fighter import Fighter
from rmlab.fighters.idle_fields import idle_fields, uses_a_weapon
from rmlab.fighters.traits import trait_of, with_traits_apart
from rmlab.files.fighters.saved import FIGHTERS, built_in_fighters, my_fighters
from rmlab.lab.panel.declared import choices_of
from rmlab.lab.panel.forms import OPEN, Form, opened
from rmlab.lab.panel.plain import PLAIN, column_of, column_widget
from rmlab.lab.panel.savings import fighter_saving
from rmlab.lab.panel.setup import PASTE, ControlSpec, Group, Latest, Snapshot
from rmlab.lab.panel.traits import ANY_TRAIT, TRAIT, trait_controls
from rmlab.lab.widgets.controls import Control, Menu, Typed
from rmlab.lab.widgets.fighter_labels import fighter_labels
from rmlab.lab.widgets.saver import Saving
from rmlab.words import with_minus

_FORM = Form(
    "fighter",
    FORM_SECTIONS,
    saved_names=lambda: [*my_fighters(), *built_in_fighters()],
    read=lambda name, rules: with_traits_apart(vars(Fighter.load(name, rules))),
    left_out=lambda name: getattr(Fighter, name),
    labels=fighter_labels,
)


# The form shows either the fighter who is open or the one who was pasted.


def _paste_widget(latest: Latest, name: str) -> Control:
    tooltip = "A creature's line from a bestiary or a spreadsheet. Press Enter to fill in the form from it."
    return Typed("Or paste a line", latest()[name], tooltip=tooltip, example=EXAMPLE)


_PASTE = ControlSpec(
    widget=_paste_widget,
    start=lambda *_: "",
    change=lambda now, name, line: (now.without(OPEN) if line else now).keeping(name, line),
)
_OPEN = replace(_FORM.open, change=lambda now, name, fighter: now.without(PASTE).keeping(name, fighter))


def _pasted_fields(now: Snapshot) -> Mapping[str, object]:
    with suppress(InputError):  # The chart says what is wrong.
        return now.call.cached(pasted_fields, str(now[PASTE])) if now[PASTE] else {}
    return {}


# Any field.


def _field_widget(latest: Latest, name: str) -> Control:
    return column_widget(latest, name, in_a_form(column_of(latest(), name)))


def _field_start(now: Snapshot, name: str) -> object:
    return _pasted_fields(now).get(name, _FORM.left_out(name)) if now[PASTE] else _FORM.field.start(now, name)


def _idle_fields(now: Snapshot) -> set[str]:
    """Find the fields that the others leave with nothing to do. One that is filled in stays live, to be cleared."""
    fields = {name: now[name] for name in _FORM.fields}
    return {name for name in idle_fields(fields, now.question.rules) if fields[name] == _FORM.left_out(name)}


_FIELD = replace(
    _FORM.field,
    widget=_field_widget,
    start=_field_start,
    kept_under=lambda now, name: f"pasted {now[PASTE]}" if now[PASTE] else _FORM.field.kept_under(now, name),
    why_idle=lambda now, name: "" if name in now.cached(_idle_fields) else None,
)


# He has a weapon or a line of attacks, so either may be empty.


def _attacks_widget(latest: Latest, name: str) -> Control:
    if latest().spans[name] is not None:
        return _field_widget(latest, name)
    return Typed("Or attacks", latest()[name], tooltip=FIELDS[name].description, example="such as 65LBi100")


def _attacks_start(now: Snapshot, name: str) -> object:
    return _field_start(now, name) if now[PASTE] or opened(now) else now.call.first.values.get(name) or ""


def _weapon_widget(latest: Latest, name: str) -> Control:
    if latest().spans[name] is not None:
        return _field_widget(latest, name)
    column = FIELDS[name]
    assert isinstance(column, WeaponName)
    return Menu(
        column.label,
        lambda: [*choices_of(column, latest().loaded), ""],
        latest()[name],
        say=lambda weapon: str(weapon or "none"),
        tooltip=description_in_words(column.description),
    )


def _weapon_start(now: Snapshot, name: str) -> object:
    """Start a new fighter with no weapon if his attacks use none."""
    if now[PASTE]:
        return _field_start(now, name)
    attacks = str(now["attacks"] or "")
    needs_none = attacks and not opened(now) and not uses_a_weapon(attacks)
    return "" if needs_none else _field_start(now, name) or ""


# His own traits.


def _traits(now: Snapshot) -> tuple[str, ...]:
    return trait_controls(now, _saved_fields(now))


def _saved_fields(now: Snapshot) -> Mapping[str, object]:
    with suppress(InputError):  # The chart says what is wrong.
        return _FORM.saved(now) if opened(now) else {}
    return {}


def _trait_start(now: Snapshot, name: str) -> object:
    return _saved_fields(now).get(name) if now[PASTE] or opened(now) else TRAIT.start(now, name)


def _start_in_words(now: Snapshot, name: str) -> str:
    """Say what a trait starts at for him, if its box is left empty."""
    trait = str(trait_of(name))
    if trait not in now.loaded.settings.house.traits:
        return "no rule has it"
    with suppress(InputError):  # The chart says what is wrong.
        fighter, rules = made(now.question, _FORM.thing), now.question.rules
        ours, theirs = (with_minus(starts_of(fighter, rules, in_party=each)[trait]) for each in (True, False))
        return f"starts at {ours}" if ours == theirs else f"starts at {ours}, or {theirs} as a foe"
    return ""


_TRAIT = replace(TRAIT, start=_trait_start, kept_under=_FIELD.kept_under, when_empty=_start_in_words)


# The screen.


def _groups(now: Snapshot) -> list[Group]:
    """Bring into view whatever a pasted line has filled in. Fold the rest away, under the same headings."""
    in_view = {*now.call.spans, "attacks", *_pasted_fields(now)}
    if now[PASTE]:
        in_view.add("weapon")
    folded = [
        Group(f"More: {heading.lower()}", tuple(name for name in names if name not in in_view), folded=True)
        for heading, names in _FORM.sections.items()
    ]
    return [*_FORM.unfolded(now, (OPEN, PASTE), in_view), Group("His traits", _traits(now)), *folded]


def _check(now: Snapshot) -> None:
    if now[PASTE]:
        now.call.cached(pasted_fields, str(now[PASTE]))
    _FORM.setup.check(now)


def _unsaved(now: Snapshot) -> str:
    """Say that he is not saved, and what a fight assumes or leaves out of his line of attacks."""
    attacks, weapon = (str(now.question.values.get(name) or "") for name in ("attacks", "weapon"))
    said = ["This fighter is not saved yet." if now[PASTE] else _FORM.setup.unsaved(now)]
    with suppress(InputError):  # The chart says what is wrong.
        line = attack_line(attacks, weapon)
        if line.assumed:
            said.append(f"With no weapon chosen, we assume {listing(line.assumed, 'and')}.")
        if line.taken:
            said.append(f"We take {listing(line.taken, 'and')}.")
        if line.not_played:
            said.append(f"A fight does not play {listing(line.not_played)}.")
        if line.never_chosen and line.routines:
            said.append(f"With no percentage or critical to bring it up, it never uses {listing(line.never_chosen)}.")
    return " ".join(filter(None, said))


def _name_to_save_as(now: Snapshot) -> str:
    if name := str(_pasted_fields(now).get("name", "")):
        return f"my {name}" if FIGHTERS.is_reserved(name) else name
    name = opened(now) or _FORM.thing
    return name if name in FIGHTERS.saved() else f"my {name}"


def _saving(now: Snapshot, name: str) -> Saving:
    """Plan his file. One who was opened keeps his notes, for which the form has no box."""
    question = now.question
    question.view.answer(question)  # A fighter whom the rules forbid is not saved.
    fighter = made(question, name)
    if opened(now):
        fighter = fighter.tune(question.rules, **{field: _FORM.saved(now)[field] for field in NOTES})
    return fighter_saving(fighter, question.rules)


FIGHTER_FORM = replace(
    _FORM.setup,
    controls={
        **PLAIN.controls,
        OPEN: _OPEN,
        PASTE: _PASTE,
        **dict.fromkeys(_FORM.fields, _FIELD),
        ANY_TRAIT: _TRAIT,
        "attacks": replace(_FIELD, widget=_attacks_widget, start=_attacks_start),
        "weapon": replace(_FIELD, widget=_weapon_widget, start=_weapon_start),
    },
    groups=_groups,
    spans=lambda now: dict.fromkeys(_traits(now)) | dict(_FORM.setup.spans(now)),
    check=_check,
    save_name=_name_to_save_as,
    saving=_saving,
    unsaved=_unsaved,
)
