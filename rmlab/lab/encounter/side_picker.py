"""Pick one side of a fight: from the menus, a saved party, a pasted line or an uploaded sheet."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from html import escape
from pathlib import Path

import ipywidgets as w

from rmlab import limits
from rmlab.charts.fighter_summary import starts_of, summary
from rmlab.charts.picks import Pick, Picks, held_picks, lines_of, pick_of
from rmlab.charts.wording import error_in_words
from rmlab.core.rule_set import Rules
from rmlab.core.rules.columns import Choice
from rmlab.errors import InputError, listing
from rmlab.fighters.creature_line import pasted_fields
from rmlab.fighters.fields import FIELDS, PLACE_FIELDS
from rmlab.fighters.traits import trait_column, trait_field, trait_of
from rmlab.files import home
from rmlab.files.fighters.saved import built_in_fighters, my_fighters, namesakes_in_words
from rmlab.files.fighters.totals import Answers, WhichTotal
from rmlab.lab.encounter.parties import (
    OfferedSheet,
    UploadedFighter,
    bestiary_saving,
    saved_bestiaries,
    saved_parties,
    saved_party,
    sheet_in,
    uploaded_fighters,
    uploaded_sheet,
)
from rmlab.lab.widgets.chooser import FileChooser
from rmlab.lab.widgets.controls import Checkbox, Control, Menu, Typed, read_number
from rmlab.lab.widgets.fighter_labels import fighter_labels
from rmlab.lab.widgets.layout import Message, button, laid_out, row, set_visible
from rmlab.lab.widgets.saver import Saver, Saving
from rmlab.words import capitalized, with_minus

_HOW_MANY = "How many"
# How many of a long bestiary are summed up under its upload.
_FIRST_FEW = 3


def _row_controls() -> dict[str, Control]:
    """Make the controls of a fighter's row, by the part of a pick that each sets."""
    controls: dict[str, Control] = {"how_many": Menu(_HOW_MANY, range(1, limits.SIDE + 1), 1)}
    for name in PLACE_FIELDS:
        field = FIELDS[name]
        if isinstance(field, Choice) and field.options != (False, True):
            controls[name] = Menu(field.label, field.options, field.usual, tooltip=field.description)
        else:
            controls[name] = Checkbox(field.label, tooltip=field.description)
    return controls


def _remarks(sheet: OfferedSheet) -> str:
    return f"{sheet.note} Passed over: {', '.join(sheet.passed_over) or 'nothing'}. {sheet.advice}".strip()


def _report(sheet: OfferedSheet, remarks: str = "", *, is_open: bool = False) -> str:
    """Write a box that folds, with the rows that were left out of a sheet and any `remarks` on how it was read."""
    rows, reasons = sheet.left_out
    kind = "rmlab-report rmlab-left-out" if rows else "rmlab-report"
    heading = f"Left out of {sheet.name}: {rows} that cannot be read" if rows else f"How {sheet.name} was read"
    body = laid_out(f"{remarks}\n{reasons}".rstrip())
    return f'<details class="{kind}"{" open" if is_open else ""}><summary>{escape(heading)}</summary>{body}</details>'


class _PickRow(w.Box):  # type: ignore[misc]
    """The row of one pick. `change` is called with the part that the user set and its value."""

    def __init__(self, change: Callable[[str, object], None], remove: Callable[[], None]) -> None:
        self.name, self.remove = w.HTML(), button("✕", remove)
        self.controls = _row_controls()
        for part, control in self.controls.items():
            control.watch(partial(change, part))
        self._change, self.trait_boxes, self._under = change, dict[str, Typed](), w.Box().add_class("rmlab-traits")
        super().__init__([self.name, *(each.widget for each in self.controls.values()), self.remove, self._under])
        self.add_class("rmlab-pick")

    def show(self, pick: Pick, about: str) -> None:
        name = capitalized(pick.name)
        self.name.value = (
            f'<span class="rmlab-who" tabindex="0">{escape(name)}</span>'
            f'<div class="rmlab-numbers" role="tooltip">{escape(about)}</div>'
        )
        self.remove.tooltip = f"Take {name} out"
        for part, control in self.controls.items():
            control.show(getattr(pick, part))
            control.widget.description = f"{name}: {control.label.lower()}"

    def show_traits(self, own: Mapping[str, object], starts: Mapping[str, int]) -> None:
        """Show a box for each trait that the rules start or that is his own. An empty one shows its start."""
        for trait in (names := list({**starts, **own})):
            if trait not in self.trait_boxes:
                label, about = capitalized(trait.replace("_", " ")), trait_column(trait).description
                self.trait_boxes[trait] = Typed(label, None, read=read_number, tooltip=about)
                self.trait_boxes[trait].watch(partial(self._change, trait_field(trait)))
            self.trait_boxes[trait].show(own.get(trait))
            self.trait_boxes[trait].widget.placeholder = with_minus(starts[trait]) if trait in starts else ""
        self._under.children = [self.trait_boxes[trait].widget for trait in names]


def _heading_for(flat: str, *, is_total: bool) -> str:
    """Name the heading that an answer about "ob" or "db" stands for."""
    return f"{'Total' if is_total else 'Other'} {flat.upper()}"


class TotalQuestions(w.VBox):  # type: ignore[misc]
    """Two buttons for each of a sheet's OB and DB, to say whether it is the total.

    All the questions stay in place until the last has its answer, so a double click cannot answer two.
    """

    def __init__(self, asked: WhichTotal, answered: Callable[[Answers], None]) -> None:
        self._questions, self._answered = asked.questions, answered
        self._answers: dict[str, bool] = {}
        self.buttons: dict[str, w.Button] = {}
        self.note = Message(f"{asked.path.name} needs an answer before it can be read. {asked.about_rm2}".strip())
        lines: list[w.Widget] = [self.note]
        for flat, question in asked.questions.items():
            pair = {
                (label := _heading_for(flat, is_total=is_total)): button(label, partial(self._take, flat, is_total))
                for is_total in (True, False)
            }
            self.buttons |= pair
            lines += [Message(question), row(pair.values())]
        super().__init__(lines)

    def _take(self, flat: str, is_total: bool) -> None:
        if self._answers.keys() == self._questions.keys():
            return
        self._answers[flat] = is_total
        self.buttons[_heading_for(flat, is_total=is_total)].button_style = "primary"
        self.buttons[_heading_for(flat, is_total=not is_total)].button_style = ""
        if self._answers.keys() == self._questions.keys():
            self._answered(self._answers)


class SidePicker(Control):
    """A row for each pick, and the ways to add one. Its value is the picks; an upload is passed on as an `OfferedSheet`.

    `rules` gives the rule set that is chosen at the time, and `uploaded` the sheets that have been uploaded.
    One picker of a panel `reports_bestiaries`: it says how those in the lab's folder were read.
    """

    def __init__(
        self,
        label: str,
        value: object,
        rules: Callable[[], Rules],
        uploaded: Callable[[], tuple[OfferedSheet, ...]],
        *,
        is_the_party: bool,
        reports_bestiaries: bool,
    ) -> None:
        self._rules, self._uploaded, self._is_the_party = rules, uploaded, is_the_party
        self.left_out, self.bestiaries, self._reports_bestiaries = Message(), Message(), reports_bestiaries
        self.rows: list[_PickRow] = []
        headings = ["", _HOW_MANY, *(FIELDS[name].label for name in PLACE_FIELDS)]
        self._headings = w.Box([w.Label(heading) for heading in headings])
        self._headings.add_class("rmlab-pick").add_class("rmlab-quiet")
        self._table, self.note, self.read = w.VBox(), Message(), Message()
        # What can be done with a bestiary that has just been uploaded.
        self.offers, self._has_saved = w.VBox(), False
        # What a sheet has left open, until it is answered or another sheet is read.
        self.questions = w.VBox()
        self.add = Menu(f"{label}: add", self._on_offer, None, say=lambda it: str(it or "Add…"), labels=self._labels)
        self.open = Menu(
            "Open a saved party", lambda: [None, *saved_parties()], None, say=lambda each: str(each or "Open a party…")
        )
        self.paste = w.Text(
            description=f"{label}: paste",
            placeholder="Paste a creature's line, and press Enter",
            continuous_update=False,
        )
        self.chooser = FileChooser("Upload", home.SHEET_FILES, self._take)
        self.clear = button("Clear", lambda: self._give(()), tooltip="Take everyone out")
        self.add.watch(self._added)
        self.open.watch(lambda name: self._opened(str(name), {}))
        self.paste.observe(lambda _: self._pasted(), "value")
        ways = [
            row([self.add.widget, self.open.widget, self.chooser, self.clear]),
            self.paste.add_class("rmlab-control"),
        ]
        said = [self.questions, self.note, self.offers, self.left_out, self.read, self.bestiaries]
        super().__init__(label, w.VBox([self._table, *ways, *said]).add_class("rmlab-picker"))
        self.show(value)
        self.relist()

    def relist(self) -> None:
        self.add.relist()
        self.open.relist()
        self._show_rows(held_picks(self.value))
        set_visible(self.open.widget, self._is_the_party and len(self.open.positions) > 1)
        sheets = saved_bestiaries(self._rules(), home.stamp()) if self._reports_bestiaries else []
        self.bestiaries.value = "".join(_report(each, _remarks(each)) for each in sheets)

    def _from_uploads(self) -> dict[str, UploadedFighter]:
        return uploaded_fighters(self._uploaded(), self._rules(), home.stamp())

    def _on_offer(self) -> list[object]:
        return [None, *self._from_uploads(), *my_fighters(self._rules()), *built_in_fighters()]

    def _labels(self) -> dict[str, str]:
        return fighter_labels(self._rules()) | {name: each.label for name, each in self._from_uploads().items()}

    def _display(self, value: object) -> None:
        self._show_rows(held_picks(value))
        self.say_nothing()

    def say_nothing(self) -> None:
        """Clear what was said of the last fighter or sheet."""
        self.note.clear()
        self.read.clear()
        if self._has_saved:
            self.offers.children, self.left_out.value, self._has_saved = [], "", False

    def _show_rows(self, picks: Picks) -> None:
        while len(self.rows) < len(picks):
            place = len(self.rows)
            self.rows.append(_PickRow(partial(self._changed, place), partial(self._removed, place)))
        for each, pick, line in zip(self.rows, picks, self._lines(picks), strict=False):
            each.show(pick._replace(line=line), self._about(pick))
            each.show_traits(*self._traits(pick))
        self._table.children = [self._headings, *self.rows[: len(picks)]] if picks else []
        set_visible(self.clear, bool(picks))

    def _lines(self, picks: Picks) -> list[str]:
        """Say where each pick will stand, which for an archer who is given no line depends on the others."""
        try:
            return lines_of(tuple(pick.fighter(self._rules()) for pick in picks), self._rules()) if picks else []
        except InputError:  # No fight can be played, and the chart says why.
            return [pick.line or "front" for pick in picks]

    def _traits(self, pick: Pick) -> tuple[dict[str, object], dict[str, int]]:
        """Find a pick's own traits, as they were typed, and what the rules would start each at."""
        try:
            fighter = pick._replace(traits=()).fighter(self._rules())
            starts = starts_of(fighter, self._rules(), in_party=self._is_the_party)
        except InputError:  # The chart says what is wrong.
            return dict(pick.traits), {}
        return {**fighter.traits, **dict(pick.traits)}, starts

    def _about(self, pick: Pick) -> str:
        """Sum up a pick's numbers, or say why he cannot be made."""
        try:
            return summary(pick.fighter(self._rules()), self._rules())
        except InputError as error:
            return error_in_words(error)

    # What the user does.

    def _give(self, picks: Picks) -> None:
        self.value = picks

    def _changed(self, place: int, part: str, value: object) -> None:
        picks = list(held_picks(self.value))
        if trait := trait_of(part):
            saved, _ = self._traits(picks[place]._replace(traits=()))
            typed = dict(picks[place].traits) | {trait: value}
            part, value = "traits", tuple((name, each) for name, each in typed.items() if each != saved.get(name))
        picks[place] = picks[place]._replace(**{part: value})  # type: ignore[arg-type]
        self._give(tuple(picks))

    def _removed(self, place: int) -> None:
        self._give(tuple(pick for each, pick in enumerate(held_picks(self.value)) if each != place))

    def _added(self, label: object) -> None:
        """Add the fighter who was chosen under “Add…”. If his sheet leaves a question open, ask that first."""
        self.add.show(None)
        with self.note.refusing(error_in_words):
            sheet, pick, _ = self._from_uploads().get(str(label), (None, None, None))
            try:
                pick = pick or pick_of(label, self._rules())
            except WhichTotal as asked:
                self.questions.children = [TotalQuestions(asked, partial(self._offer_members, asked.path))]
            else:
                self._give((*held_picks(self.value), pick))
                if sheet and not (self.offers.children or self._is_the_party):  # The offer does not outlast a restart.
                    self._offer_to_keep(sheet)

    def _offer_members(self, path: Path, answers: Answers) -> None:
        """Keep a saved sheet's fighters in the panel as an upload's are, since the file does not hold the answers."""
        with self._reading_a_sheet(partial(self._offer_members, path)):
            sheet = sheet_in(path, self._rules(), answers, is_a_party=lambda _: path.parent.name == home.PARTIES)
            self._pass_on(sheet)
            self._say_what_was_read(sheet, answers)

    def _opened(self, name: str, answers: Answers) -> None:
        """Make a saved party this side."""
        self.open.show(None)
        with self._reading_a_sheet(partial(self._opened, name)):
            sheet = saved_party(name, self._rules(), answers)
            self._pass_on(sheet)
            if answers or sheet.note:
                self._say_what_was_read(sheet, answers)

    def _pasted(self) -> None:
        """Add the creature in the pasted line. A line that cannot be read stays in the box, to be mended."""
        self.say_nothing()
        if line := self.paste.value.strip():
            with self.note.refusing(error_in_words):
                rules = self._rules()
                fields = {"name": "Creature"} | pasted_fields(line)
                pick = pick_of(Pick(tuple(fields.items())).fighter(rules), rules)
                self.paste.value = ""
                self._give((*held_picks(self.value), pick))
                self.note.tell(f"Added {pick.name}: {self._about(pick)}", quiet=True)

    def _take(self, files: dict[str, bytes]) -> None:
        for name, data in files.items():
            self._uploaded_one(name, data, {})

    def _uploaded_one(self, name: str, data: bytes, answers: Answers) -> None:
        with self._reading_a_sheet(partial(self._uploaded_one, name, data)):
            self.offers.children, self.left_out.value = [], ""
            sheet = uploaded_sheet(name, data, self._rules(), answers, is_the_party=self._is_the_party)
            earlier = {each.name for each in self._uploaded()}
            self._pass_on(sheet)
            self._say_what_was_read(sheet, answers, earlier - {each.name for each in self._uploaded()})
            if not sheet.is_a_side:
                self._offer_to_keep(sheet)

    def _say_what_was_read(self, sheet: OfferedSheet, answers: Answers, replaced: Collection[str] = ()) -> None:
        """Say how many were read from a sheet, what was passed over and which uploads it `replaced`, and sum up who is in it."""
        count = sum(pick.how_many for pick in sheet.picks)
        next_step = "" if sheet.is_a_side else " Pick from them under “Add…”."
        but = sheet.left_out.rows and f", and left out {sheet.left_out.rows}"
        namesakes = namesakes_in_words(pick.name for pick in sheet.picks)
        said = [f"Read {count:,} from {sheet.name}{but}.{next_step}", namesakes, _remarks(sheet)]
        said += [f"Under “Add…” it takes the place of {listing(sorted(replaced), 'and')}."] if replaced else []
        if answers:
            headings = listing((f"“{_heading_for(flat, is_total=each)}”" for flat, each in answers.items()), "and")
            said.append(f"To be asked no more, write {headings} in the sheet's heading.")
        self.note.tell(" ".join(filter(None, said)), quiet=not (sheet.note or but))
        most = limits.SIDE if sheet.fits_on_a_side else _FIRST_FEW
        shown, others = sheet.picks[:most], sheet.picks[most:]
        lines = [f"<p><b>{escape(pick.name)}</b>: {escape(self._about(pick))}</p>" for pick in shown]
        lines += [f"<p>And {len(others):,} more.</p>"] if others else []
        self.read.value = f'<div class="rmlab-quiet rmlab-read">{"".join(lines)}</div>'

    def _offer_to_keep(self, sheet: OfferedSheet) -> None:
        """Offer to save an uploaded bestiary, and to use all of it if it fits on a side."""
        everyone = button("Use them all in this fight", lambda: self._give(sheet.picks))
        set_visible(everyone, sheet.fits_on_a_side)

        def saved() -> None:
            """Have the draft let go of the upload, which the lab now holds."""
            self._pass_on(OfferedSheet(sheet.name, ()))
            self._has_saved = True

        def saving(name: str) -> Saving:
            return replace(bestiary_saving(sheet, self._rules(), name), done=saved)

        saver = Saver({"Save bestiary": saving})
        saver.suggest(Path(sheet.name).stem)
        self.offers.children = [saver, row([everyone])]
        self.left_out.value = sheet.left_out.rows and _report(sheet, is_open=True)

    @contextmanager
    def _reading_a_sheet(self, again: Callable[[Answers], None]) -> Iterator[None]:
        """If the sheet leaves a question open, ask it, and read the sheet `again` with the answers."""
        self.say_nothing()
        self.questions.children = []
        with self.note.refusing(error_in_words):
            try:
                yield
            except WhichTotal as asked:
                self.questions.children = [TotalQuestions(asked, again)]
