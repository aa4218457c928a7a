"""The setups of the panels in which a user picks a party, and its foes."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from rmlab.charts.fight.encounter import EVEN_FIGHT
from rmlab.charts.foe_counts import ALL, kinds_of
from rmlab.charts.kinds import VIEWS
from rmlab.charts.picks import PickedSide, Picks, held_picks, picks_of
from rmlab.charts.question import Question, View, is_setting
from rmlab.core.engine.grid import is_many
from rmlab.core.rule_set import Rules
from rmlab.errors import InputError
from rmlab.fighters.fighter import with_weapons_of
from rmlab.lab.encounter.parties import OfferedSheet, party_saving
from rmlab.lab.encounter.side_picker import SidePicker
from rmlab.lab.panel.declared import Span
from rmlab.lab.panel.setup import ABOVE, BY_THE_STORY, REPLAY_BUTTON, Group, Setup
from rmlab.lab.panel.state import PanelState, Place
from rmlab.lab.widgets.controls import Control, Menu
from rmlab.lab.widgets.saver import Saving
from rmlab.names import match
from rmlab.words import capitalized

PARTY, FOES, VARY = "party", "foes", "vary"
# The subject under which a state holds who is in each uploaded sheet.
_UPLOADS = "uploads"
_ABOVE_THE_CHART = ("show", VARY, "repeats", "heal", "mend", "replace")
# Each has a control of its own.
_MOST_ENCOUNTERS = 40


class PartySetup(Setup):
    """Each side is one value of the state, and so is each uploaded sheet. So a draft needs no other file.

    The sides have controls whatever the code asks for, and are not among the `spans`.
    """

    chart: ClassVar[View]
    save_label = "Save party"

    def __init__(self, first: Question, spans: Mapping[str, Span], title: str | None = None) -> None:
        self._picked = {name: picks_of(given, first.chosen) for name, given in self.sides_in_code(first).items()}
        own = {name: span for name, span in spans.items() if name not in (PARTY, FOES, "encounters", VARY)}
        super().__init__(first, own, title)

    def sides_in_code(self, first: Question) -> dict[str, object]:
        raise NotImplementedError

    def sides(self, state: PanelState) -> dict[str, str]:
        """What each side that has a control is called, by the control's name."""
        raise NotImplementedError

    def foes_asked(self, state: PanelState, rules: Rules) -> dict[str, object]:
        """The question's values for those whom the party meets."""
        raise NotImplementedError

    def picks(self, state: PanelState, name: str) -> Picks:
        return held_picks(state.given.get(Place("", name), self._picked.get(name, ())))

    def side(self, state: PanelState, name: str, rules: Rules) -> PickedSide:
        return PickedSide.of(self.picks(state, name), rules, self.sides(state)[name])

    def usual(self, state: PanelState, name: str) -> object:
        is_a_side = name in self._picked or name.startswith("encounter ")
        return self._picked.get(name, ()) if is_a_side else super().usual(state, name)

    def changed(self, state: PanelState, name: str, value: object) -> PanelState:
        if isinstance(value, OfferedSheet):
            return self._with_sheet(state, name, value)
        return super().changed(state, name, value)

    def groups(self, state: PanelState) -> list[Group]:
        spans = self.spans(state)
        above = tuple(name for name in spans if name in _ABOVE_THE_CHART)
        return [
            Group(ABOVE, above),
            Group(BY_THE_STORY, tuple(name for name in spans if name == REPLAY_BUTTON)),
            *(Group(capitalized(called), (name,)) for name, called in self.sides(state).items()),
            Group("The rules", (*self._menus(state), *filter(is_setting, spans))),
            Group(
                "The fights",
                tuple(name for name in spans if name not in (*above, REPLAY_BUTTON) and not is_setting(name)),
            ),
        ]

    def control(self, name: str, now: Callable[[], PanelState]) -> Control:
        if name not in self.sides(now()):
            return super().control(name, now)
        return SidePicker(
            capitalized(name),
            self.value(now(), name),
            lambda: self._loaded(now()),
            lambda: {sheet: held_picks(picks) for sheet, picks in now().about(_UPLOADS).items()},
            is_the_party=name == PARTY,
        )

    def name_to_save_as(self, state: PanelState) -> str:
        return "my party"

    def saving(self, state: PanelState, name: str) -> Saving:
        rules = self.chosen(state)
        return party_saving(self.side(state, PARTY, rules), rules, name)

    def after_saving(self, state: PanelState, name: str) -> PanelState:
        return state

    def from_code(self) -> dict[str, str]:
        return super().from_code() | {name: repr(picks) for name, picks in self._picked.items()}

    def _asked(self, state: PanelState, inputs: Mapping[str, object]) -> Question:
        """The question has each saved fighter and weapon as it is now, so that the chart waits for Run when one changes."""
        rules = self.chosen(state)
        sides = {PARTY: self.side(state, PARTY, rules), **self.foes_asked(state, rules)}
        question = super()._asked(state, {**inputs, **sides})
        everyone = [pick.fighter(rules) for name in self.sides(state) for pick in self.picks(state, name)]
        return replace(question, chosen=with_weapons_of(everyone, question.chosen))

    def _with_sheet(self, state: PanelState, name: str, sheet: OfferedSheet) -> PanelState:
        """If the sheet was uploaded before, those who were picked from it are brought up to date."""
        place = Place(_UPLOADS, sheet.name)
        now = {pick.name: pick.who for pick in sheet.picks}
        renewed = {old.who: now[old.name] for old in held_picks(state.given.get(place, ())) if old.name in now}
        renewed |= {pick.who: pick.who for pick in sheet.picks}
        for side in self.sides(state):
            picks = tuple(pick._replace(who=renewed.get(pick.who, pick.who)) for pick in self.picks(state, side))
            state = self.changed(state, side, picks)
        if sheet.is_a_side:
            state = self.changed(state, name, sheet.picks)
        return state.giving(place, sheet.picks)


class EncounterSetup(PartySetup):
    chart = VIEWS["encounter"]

    def sides_in_code(self, first: Question) -> dict[str, object]:
        return {name: first.values[name] for name in (PARTY, FOES)}

    def sides(self, state: PanelState) -> dict[str, str]:
        return {PARTY: "the party", FOES: "the other side"}

    def foes_asked(self, state: PanelState, rules: Rules) -> dict[str, object]:
        return {FOES: self.side(state, FOES, rules), VARY: self.value(state, VARY)}

    def spans(self, state: PanelState) -> Mapping[str, Span]:
        """An even fight has no replay, and a choice of whom to vary only among foes of several kinds."""
        if self.value(state, "show") != EVEN_FIGHT:
            return self._spans
        spans = {name: span for name, span in self._spans.items() if name != REPLAY_BUTTON}
        return spans | {VARY: None} if len(self._kinds(state)) > 1 else spans

    def value(self, state: PanelState, name: str) -> object:
        """The foe who was chosen gives way while he is not among the foes."""
        value = super().value(state, name)
        if name != VARY or value is None:
            return value
        has_other_foes = Place("", FOES) in state.given
        return match(str(value), [*self._kinds(state), ALL]) or (None if has_other_foes else value)

    def control(self, name: str, now: Callable[[], PanelState]) -> Control:
        if name != VARY:
            return super().control(name, now)
        words: dict[object, str] = {None: "The most numerous", ALL: "All of them, in proportion"}
        return Menu(
            "Vary",
            lambda: [None, *self._kinds(now()), ALL],
            self.value(now(), name),
            say=lambda each: words.get(each, str(each)),
        )

    def _kinds(self, state: PanelState) -> list[str]:
        with suppress(InputError):  # The chart says what is wrong.
            return kinds_of(self.side(state, FOES, self._loaded(state)))
        return []


class CampaignSetup(PartySetup):
    chart = VIEWS["campaign"]

    def sides_in_code(self, first: Question) -> dict[str, object]:
        given = first.values["encounters"]
        listed = list(given) if is_many(given) else [given]
        if len(listed) > _MOST_ENCOUNTERS:
            raise InputError(
                f"there are {len(listed):,} encounters, and a panel takes {_MOST_ENCOUNTERS}; use `repeats`"
            )
        return {PARTY: first.values[PARTY]} | {f"encounter {n}": each for n, each in enumerate(listed, start=1)}

    def sides(self, state: PanelState) -> dict[str, str]:
        """After the last encounter there is an empty one, to fill."""
        held = {*self._picked, *state.about("")}
        filled = [int(name.split()[1]) for name in held if name.startswith("encounter ") and self.picks(state, name)]
        names = [f"encounter {number}" for number in range(1, max(filled, default=0) + 2)]
        return {PARTY: "the party"} | {name: name for name in names}

    def foes_asked(self, state: PanelState, rules: Rules) -> dict[str, object]:
        filled = [name for name in self.sides(state) if name != PARTY and self.picks(state, name)]
        return {"encounters": tuple(self.side(state, name, rules) for name in filled)}

    def why_idle(self, name: str, rules: Rules) -> str | None:
        return super().why_idle("armor_wear" if name == "mend" else name, rules)


PARTY_SETUPS = (EncounterSetup, CampaignSetup)
