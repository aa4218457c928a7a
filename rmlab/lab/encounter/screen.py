"""The panels in which a user picks a party and its foes, for one encounter or for a campaign, and their setups.

Each side is one value of the state, and so is each uploaded sheet, so a draft needs no other file.
The sides have controls whatever the code asks for, and are not among the `spans`.
"""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import cast

from rmlab.charts.behaviours import BEHAVIOURS
from rmlab.charts.fight.encounter import EVEN_FIGHT
from rmlab.charts.picks import ALL, Fields, PickedSide, Picks, held_picks, kinds_of, picks_of
from rmlab.charts.question import Question, is_setting
from rmlab.core.engine.grid import is_many
from rmlab.core.rule_set import Rules
from rmlab.errors import InputError, backticked
from rmlab.fighters.fighter import with_weapons_of
from rmlab.lab.encounter.parties import LeftOut, OfferedSheet, party_saving
from rmlab.lab.encounter.side_picker import SidePicker
from rmlab.lab.encounter.ticks import BEHAVIOUR_CONTROLS, behaviour_boxes, behaviour_inputs, behaviour_sliders
from rmlab.lab.panel.declared import Span
from rmlab.lab.panel.panel import Panel
from rmlab.lab.panel.plain import INPUT, PLAIN, house_group, menu, rules_group
from rmlab.lab.panel.setup import (
    ABOVE,
    BY_THE_STORY,
    OPEN,
    REPLAY_BUTTON,
    ControlSpec,
    Group,
    Latest,
    PanelCall,
    Snapshot,
)
from rmlab.lab.panel.state import Place
from rmlab.lab.widgets.controls import Control
from rmlab.names import match
from rmlab.words import capitalized

PARTY, FOES, VARY = "party", "foes", "vary"
# The subjects under which a state holds, by each upload's name: who is in it, the side that it became, and its bad rows.
_UPLOADS, _AS_SIDE, _LEFT_OUT = "uploads", "uploaded as", "left out"
_ABOVE_THE_CHART = ("show", VARY, "repeats", "heal", "mend", "spared", "replace")
# Each has a control of its own.
_MOST_ENCOUNTERS = 40


class PartyPanel(Panel):
    """A panel whose sides are picked, as `panel` makes it for "encounter" and "campaign"."""

    def __init__(self, call: PanelCall, leader: Panel | None) -> None:
        always = (PARTY, FOES, "encounters", VARY)
        call.spans = {name: span for name, span in call.spans.items() if name not in (*always, BEHAVIOURS)}
        call.without_control = [name for name in call.without_control if name not in always]
        super().__init__(call, leader)
        self.add_class("rmlab-party")
        self.use.description = "Use these foes"
        self.use.tooltip = "Make the foes those who come nearest to an even fight"

    @property
    def main_controls(self) -> dict[str, Control]:
        """The controls that the chart itself has, and those of the sides."""
        return {**super().main_controls, **self._pickers()}

    def _pickers(self) -> dict[str, SidePicker]:
        return {name: control for name, control in self._column.controls.items() if isinstance(control, SidePicker)}

    def _give(self, name: str, value: object) -> None:
        if name in (pickers := self._pickers()):
            for other in pickers.keys() - {name}:  # What was said of another side has been read by now, and takes room.
                pickers[other].say_nothing()
        super()._give(name, value)
        if name.startswith("house."):  # A trait may start from it.
            self._column.lay_out()


def _starts(first: Question) -> dict[str, Picks]:
    """Pick each side as the code gives it, or as the panel that this one follows has picked it."""
    foes = {FOES: first.values[FOES]} if FOES in first.values else _encounters(first)
    return {
        name: given.picks if isinstance(given, PickedSide) else picks_of(given, first.chosen)
        for name, given in {PARTY: first.values[PARTY], **foes}.items()
    }


def _encounters(first: Question) -> dict[str, object]:
    """Give each encounter of the code's campaign the name of its control."""
    given = first.values["encounters"]
    listed = list(given) if is_many(given) else [given]
    if len(listed) > _MOST_ENCOUNTERS:
        raise InputError(
            backticked(f"there are {len(listed):,} encounters, and a panel takes {_MOST_ENCOUNTERS}; use `repeats`")
        )
    return {f"encounter {number}": each for number, each in enumerate(listed, start=1)}


# A side.


def _sides(now: Snapshot) -> dict[str, str]:
    """Say what each side in view is called, by its control's name. A campaign ends with an empty encounter, to fill."""
    if FOES in now.call.starts:
        return {PARTY: "the party", FOES: "the other side"}
    held = {*now.call.starts, *now.about("")}
    filled = [int(name.split()[1]) for name in held if name.startswith("encounter ") and held_picks(now[name])]
    names = [f"encounter {number}" for number in range(1, max(filled, default=0) + 2)]
    return {PARTY: "the party"} | {name: name for name in names}


def _side(now: Snapshot, name: str, rules: Rules) -> PickedSide:
    return PickedSide.of(held_picks(now[name]), rules, _sides(now)[name])


def _side_widget(latest: Latest, name: str) -> Control:
    return SidePicker(
        capitalized(name),
        latest()[name],
        lambda: latest().cached(_tuned_rules),
        lambda: latest().cached(_uploads),
        is_the_party=name == PARTY,
        reports_bestiaries=name in (FOES, "encounter 1"),
    )


def _tuned_rules(now: Snapshot) -> Rules:
    """Give the rules as the boxes and the sliders have them, since a trait may start from one of those."""
    with suppress(InputError):  # The chart says what is wrong.
        return PLAIN.ask(now, behaviour_inputs(now)).rules
    return now.loaded


def _change_side(now: Snapshot, name: str, value: object) -> Snapshot:
    """Take a side's new picks, or a sheet. The party has the name of the sheet that it came from, until it is cleared."""
    if not isinstance(value, OfferedSheet):
        return (now.without(OPEN) if name == PARTY and not value else now).keeping(name, value)
    if name == PARTY and value.is_a_side:
        now = now.keeping(OPEN, Path(value.name).stem)
    return now.keeping(name, value.picks) if value.is_saved else _with_sheet(now, name, value)


def _uploads(now: Snapshot) -> tuple[OfferedSheet, ...]:
    """List the sheets that have been uploaded, the latest first."""
    sheets = [OfferedSheet(name, held_picks(picks)) for name, picks in reversed(now.about(_UPLOADS).items())]
    left_out = cast(dict[str, tuple[str, str]], now.about(_LEFT_OUT))
    return tuple(sheet._replace(left_out=LeftOut(*left_out.get(sheet.name, ()))) for sheet in sheets)


def _with_sheet(now: Snapshot, name: str, sheet: OfferedSheet) -> Snapshot:
    """Keep an uploaded sheet, in place of its earlier versions and of any that was last uploaded as this same side.

    A side holds the fields of those who were picked from an upload, so they outlast it.
    """
    renewed = {old: new for each in _uploads(now) if each.name == sheet.name for old, new in _mended(each, sheet)}
    for side in _sides(now):
        picks = tuple(pick._replace(who=renewed.get(pick.who, pick.who)) for pick in held_picks(now[side]))
        now = now.keeping(side, picks)
    gone = [each.name for each in _uploads(now) if sheet.is_a_version_of(each)]
    if sheet.is_a_side:
        now = now.keeping(name, sheet.picks)
        gone += [upload for upload, side in now.about(_AS_SIDE).items() if side == name]
    held = {
        _UPLOADS: sheet.picks,
        _AS_SIDE: sheet.is_a_side and name,
        _LEFT_OUT: sheet.left_out.rows and sheet.left_out,
    }
    kept = {place: value for place, value in now.state.items() if not (place.subject in held and place.name in gone)}
    return now.at(kept | {Place(subject, sheet.name): value for subject, value in held.items() if value})


def _mended(before: OfferedSheet, after: OfferedSheet) -> list[tuple[str | Fields, str | Fields]]:
    """Pair each fighter who has changed with what he is now. Of namesakes who have changed, none can be told for sure."""
    old, new = ({pick.who: pick.name for pick in each.picks} for each in (before, after))
    changed = [(name, who) for who, name in (old | new).items() if (who in old) != (who in new)]
    counts, now = Counter(name for name, _ in changed), {name: who for name, who in changed if who in new}
    return [(who, now[name]) for name, who in changed if who in old and name in now and counts[name] == 2]


_SIDE = ControlSpec(_side_widget, start=lambda now, name: now.call.starts.get(name, ()), change=_change_side)
_CONTROLS = {**PLAIN.controls, **BEHAVIOUR_CONTROLS, PARTY: _SIDE, OPEN: ControlSpec(None, start=lambda *_: None)}


# What both screens share.


def _groups(now: Snapshot) -> list[Group]:
    above = tuple(name for name in now.spans if name in _ABOVE_THE_CHART)
    others = tuple(name for name in now.spans if name not in (*above, REPLAY_BUTTON) and not is_setting(name))
    return [
        Group(ABOVE, above),
        Group(BY_THE_STORY, tuple(name for name in now.spans if name == REPLAY_BUTTON)),
        replace(rules_group(now), heading=""),
        behaviour_boxes(now),
        *(Group(capitalized(called), (name,)) for name, called in _sides(now).items()),
        house_group(now),
        *behaviour_sliders(now),
        Group("The fights", others),
    ]


def _ask(now: Snapshot, inputs: Mapping[str, object]) -> Question:
    """Make a question that has each saved fighter and weapon as it is now, so the chart waits for Run if one changes."""
    question = PLAIN.ask(now, {**inputs, **behaviour_inputs(now)})
    everyone = [pick.fighter(now.chosen) for name in _sides(now) for pick in held_picks(now[name])]
    return replace(question, chosen=with_weapons_of(everyone, question.chosen))


def _from_code(call: PanelCall) -> dict[str, str]:
    """Describe what the cell gave. A side is dropped from a draft that describes it otherwise, so these words are fixed."""
    return PLAIN.from_code(call) | {name: _described(held_picks(picks)) for name, picks in call.starts.items()}


def _described(picks: Picks) -> str:
    each = [
        f"Pick(who={pick.who!r}, how_many={pick.how_many}, line={pick.line or 'front'!r}, target={pick.target!r}"
        + (", circles=True)" if pick.circles else ")")
        for pick in picks
    ]
    return f"({each[0]},)" if len(each) == 1 else f"({', '.join(each)})"


_WITH_SIDES = replace(
    PLAIN,
    starts=_starts,
    from_code=_from_code,
    groups=_groups,
    save_label="Save party",
    save_name=lambda now: str(now[OPEN] or "my party"),
    saving=lambda now, name: party_saving(_side(now, PARTY, now.chosen), now.chosen, name),
    after_saving=lambda now, _: now,
)


# One encounter.


def _kinds_of_foe(now: Snapshot) -> list[str]:
    with suppress(InputError):  # The chart says what is wrong.
        return kinds_of(_side(now, FOES, now.loaded))
    return []


def _vary_in_words(kind: object) -> str:
    return "The most numerous" if kind is None else "All of them, in proportion" if kind == ALL else str(kind)


def _vary_shown(now: Snapshot, name: str, kind: object) -> object:
    """Let the foe who was chosen give way while he is not among the foes that the user has picked."""
    if kind is None:
        return None
    return match(str(kind), [*_kinds_of_foe(now), ALL]) or (None if now.is_given(FOES) else kind)


_VARY = replace(
    INPUT, widget=menu("Vary", lambda now: [None, *_kinds_of_foe(now), ALL], say=_vary_in_words), shown=_vary_shown
)


def _encounter_spans(now: Snapshot) -> Mapping[str, Span]:
    """Give an even fight no replay, and a choice of whom to vary only among foes of several kinds."""
    if now["show"] != EVEN_FIGHT:
        return now.call.spans
    spans = {name: span for name, span in now.call.spans.items() if name != REPLAY_BUTTON}
    return spans | {VARY: None} if len(_kinds_of_foe(now)) > 1 else spans


def _ask_encounter(now: Snapshot, inputs: Mapping[str, object]) -> Question:
    sides = {name: _side(now, name, now.chosen) for name in (PARTY, FOES)}
    return _ask(now, {**inputs, **sides, VARY: now[VARY]})


ENCOUNTER = replace(
    _WITH_SIDES,
    controls={**_CONTROLS, FOES: _SIDE, VARY: _VARY},
    spans=_encounter_spans,
    ask=_ask_encounter,
)


# A campaign.


def _ask_campaign(now: Snapshot, inputs: Mapping[str, object]) -> Question:
    filled = [name for name in _sides(now) if name == PARTY or held_picks(now[name])]
    party, *encounters = (_side(now, name, now.chosen) for name in filled)
    return _ask(now, {**inputs, PARTY: party, "encounters": tuple(encounters)})


CAMPAIGN = replace(
    _WITH_SIDES,
    controls={
        **_CONTROLS,
        "encounter *": _SIDE,
        "mend": replace(INPUT, why_idle=lambda now, _: INPUT.why_idle(now, "armor_wear")),
    },
    ask=_ask_campaign,
)
