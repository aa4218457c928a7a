"""Show the upload screen. Each control changes the state, and then the whole screen is drawn from that."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import ipywidgets as w
import polars as pl

from rmlab.charts.picture import Picture
from rmlab.charts.workbench.checking import TABLE, VIEWS, has_model, picture_of
from rmlab.core.tables import known
from rmlab.core.tables.file_stems import file_stem
from rmlab.errors import InputError
from rmlab.files import home
from rmlab.files.drafts import PanelDraft
from rmlab.files.tables.corrections import Accepted, Corrections, Retyped
from rmlab.files.tables.draft import Draft
from rmlab.files.tables.findings import NAME, Checked, Finding, findings_frame
from rmlab.files.tables.readers import SUFFIXES
from rmlab.files.tables.review import Review, Source, review
from rmlab.lab.panel.drafted import DraftedScreen
from rmlab.lab.upload.exporting import Exporting
from rmlab.lab.upload.findings import Action, Corrected, Findings, entry_in_words, kept_from
from rmlab.lab.upload.state import UploadState, as_draft, example, from_draft
from rmlab.lab.upload.storing import Storing, stored_tables
from rmlab.lab.widgets.chart import ChartWidget
from rmlab.lab.widgets.chooser import FileChooser
from rmlab.lab.widgets.controls import Checkbox, Control, Menu, Typed
from rmlab.lab.widgets.layout import Message, button, folded, group, row, set_visible, side_by_side
from rmlab.lab.widgets.news import News


def upload() -> "Upload":
    """Show a panel to upload or paste your own tables, put their slips right, and store them in `my-tables`.

    Until you give it a file, it shows our broadsword with a few slips in it. Your own files are never changed.
    It also gives any table of criticals as a sheet to edit.

    Returns
    -------
    Upload
        A widget, which shows when it is the last thing in a cell.

    Examples
    --------
    >>> import rmlab as rm
    >>> rm.upload().findings["table"].unique().to_list()
    ['broadsword']
    """
    return Upload()


class _StyledNews(News):
    _css = str(News._css) + Path(__file__).with_name("upload.css").read_text("utf-8")


class Upload(DraftedScreen):
    """The panel for your own tables, as `upload` makes it.

    Attributes
    ----------
    data
        The plotted rows.
    findings
        What was found in the chosen table, in the columns that `check_tables` gives.
    controls
        The "show" menu and the "fix" switch.
    """

    picture: Picture

    def __init__(self) -> None:
        """Make the controls, tie each to the state, and show the example."""
        self._state = example()
        # The states before the removals that have just been made. Each correction has an Undo of its own.
        self._before_removals: list[UploadState] = []
        self._review = self._review_of(self._state)
        self._chosen = next(iter(self._review.tables))
        self._lab_as_seen: object = None

        self.chooser = FileChooser("Upload tables", SUFFIXES, self.take, multiple=True)
        self.pasted = w.Textarea(placeholder="Copy and paste a table from a PDF here").add_class("rmlab-paste")
        self.pasted_name = w.Text(placeholder="its weapon", layout=w.Layout(width="150px"))
        self.read_pasted = button("Read it", self._read_pasted)
        self.table = Menu("Table", lambda: list(self._review.tables), self._chosen, say=self._table_in_words)
        self.weapon = Menu("Weapon", sorted(known.weapons()), "broadsword", say=_weapon_in_words)
        self.new_name = Typed("Or a new name", "")
        self.keep = Checkbox("Keep odd cells as typed")
        self.controls: dict[str, Control] = {
            "show": Menu("Show", list(VIEWS), TABLE),
            "fix": Checkbox("Accept the suggested fixes"),
        }
        self.remove = button("Remove this file", self._remove)
        self.start_again = button("Start again", self._start_again, tooltip="Remove every file and correction")
        self.bring_back = button("Bring it back", self._bring_back)
        self.listed, self.corrected = Findings(self._retype, self._keep_as_typed), Corrected()
        self.storing = Storing(lambda: self._review_of(self._state))
        self.store, self.note = self.storing.store, self.storing.note
        self.exporting = Exporting()
        self.canvas = ChartWidget()
        self.message, self.aside, self.name_problem, self.paste_problem = Message(), Message(), Message(), Message()

        self.table.watch(lambda source: self._change(chosen=source))
        self.weapon.watch(self._name)
        self.new_name.watch(self._name)
        self.keep.watch(lambda keep: self._change(keep=bool(keep)))
        self.controls["fix"].watch(lambda fix: self._change(fix=bool(fix)))
        self.controls["show"].watch(lambda show: self._change(show=show if show in VIEWS else TABLE))
        super().__init__([_StyledNews(self._look_again), self._lay_out()])
        self._show()

    def _lay_out(self) -> w.Box:
        """Put the files and their findings at the side, and the chart with its buttons beside them."""
        self._naming = group("", [self.weapon.widget, self.new_name.widget, self.name_problem])
        self._found = group("Findings", [self.listed])
        self._put_right = group("Your corrections", [self.corrected])
        side = [
            row([self.chooser, self.remove]),
            folded("Or paste a table", [self.pasted, row([self.pasted_name, self.read_pasted]), self.paste_problem]),
            self.table.widget,
            self._naming,
            self._found,
            self._put_right,
            group("In every table", [self.controls["fix"].widget, self.keep.widget]),
            row([self.start_again]),
        ]
        top = row([self.aside, self.bring_back])
        main = [top, self.message, self.controls["show"].widget, self.canvas, self.storing, self.exporting]
        return side_by_side(side, main)

    @property
    def data(self) -> pl.DataFrame:
        """The plotted rows."""
        return self.picture.answer.rows

    @property
    def findings(self) -> pl.DataFrame:
        """What was found in the chosen table, in the columns that `check_tables` gives."""
        return findings_frame(self._review.tables[self._chosen].findings)

    def take(self, files: dict[str, bytes], *, sample: bool = False) -> None:
        """Check some files as if they had been uploaded. They join those that are there.

        Parameters
        ----------
        files
            Each file's content, by its name.
        sample
            Whether they are only an example, which takes the place of the others and cannot be stored.

        Examples
        --------
        >>> import rmlab as rm
        >>> tables = rm.upload()
        >>> tables.take({"mace.csv": b"not a table"})
        >>> "mace.csv" in tables.message.value
        True
        """
        before = UploadState() if sample else self._state
        state = replace(before.adding(files), is_example=sample)
        new = {
            source: checked
            for source, checked in self._review_of(state).tables.items()
            if state.files[source.file] is not before.files.get(source.file)
        }
        self._set(replace(state, chosen=_first_with_errors(new)))

    # What the controls do

    def _read_pasted(self) -> None:
        """Take the pasted text as a file, named after its weapon or else by a number."""
        if not self.pasted.value.strip():
            self.paste_problem.refuse("Paste the table's text into the box first.")
            return
        name = f"{file_stem(self.pasted_name.value)}.txt"
        if not self.pasted_name.value.strip():
            names = (f"pasted table {number}.txt" for number in count(1))
            name = next(name for name in names if name not in self._state.files)
        with self.paste_problem.refusing():
            self.take({name: self.pasted.value.encode(errors="replace")})
            self.pasted.value = self.pasted_name.value = ""

    def _name(self, name: object) -> None:
        with self.name_problem.refusing():
            corrections = self._state.corrections_of(self._chosen)
            self._correct(self._chosen, corrections.naming(str(name)) if name else corrections)

    def _retype(self, finding: Finding, text: str) -> None:
        """Record what was typed beside a finding, as a cell's new value or as the table's weapon."""
        if (source := self._review.owners.get(finding)) is None:  # A second click, on a row that is settled.
            return
        corrections, draft = self._state.corrections_of(source), self._state.table_at(source)
        assert finding.spot is not None and draft is not None
        if finding.spot.column == NAME:
            self._correct(source, corrections.naming(text))
        elif text.strip() == finding.cell:
            advice = "type another value, or keep it as typed" if finding.key else "type another value"
            raise InputError(f"that is what it has now; {advice}")
        else:
            self._correct(source, corrections.typing(draft, finding.spot, text))

    def _keep_as_typed(self, finding: Finding) -> None:
        if source := self._review.owners.get(finding):
            self._correct(source, self._state.corrections_of(source).keeping(kept_from(finding)))

    def _undo(self, source: Source, correction: Retyped | Accepted) -> None:
        self._correct(source, self._state.corrections_of(source).without(correction))

    def _undo_name(self, source: Source) -> None:
        self._correct(source, replace(self._state.corrections_of(source), name=""))

    def _remove(self) -> None:
        self._let_go(self._state.removing(self._chosen.file), f"Removed {self._chosen.file}.")

    def _start_again(self) -> None:
        self.chooser.refusal = ""
        self._let_go(example(), "Started again. The tables that you have stored are still there.")

    def _let_go(self, state: UploadState, said: str) -> None:
        """Remove a file or start again, in a way that can be taken back."""
        before = self._state
        if replace(state, chosen=before.chosen) != before:
            self._set(state, is_a_removal=True)
            self.aside.tell(said)

    def _bring_back(self) -> None:
        if self._before_removals:
            self._state = self._before_removals.pop()
            self._check_again(self._state)
            self._follow()

    def _look_again(self) -> None:
        """Follow what has been stored meanwhile, which may make an upload a copy, or no longer one."""
        self.exporting.look_again()
        if self._state.is_example or self._lab_as_seen == (stamp := home.stamp()):
            return
        self._lab_as_seen, now = stamp, self._review_of(self._state)
        if now.owners != self._review.owners:
            self._review = now
            self._show()

    # The state

    def _correct(self, source: Source, corrections: Corrections) -> None:
        self._set(self._state.correcting(source, corrections))

    def _change(self, **changes: object) -> None:
        self._set(replace(self._state, **changes))  # type: ignore[arg-type]

    def _set(self, state: UploadState, *, is_a_removal: bool = False) -> None:
        """Make this the state. A removal can be taken back until the tables are changed in any other way."""
        if not state.has_the_tables_of(self._state):
            self._check_again(state)
            self._before_removals = [*self._before_removals, self._state] if is_a_removal else []
        self._state = state
        self._follow()

    def _check_again(self, state: UploadState) -> None:
        """Check a state's tables, and take back what was said of the earlier ones."""
        self._review = self._review_of(state)
        self.storing.clear()
        self.aside.clear()

    def _follow(self) -> None:
        """Settle which table is on show, draw the state, and keep it in the draft."""
        state, tables = self._state, self._review.tables
        self._chosen = state.chosen if state.chosen and state.chosen in tables else _first_with_errors(tables)
        self._state = replace(state, chosen=self._chosen)
        self._show()
        try:
            self._write_draft(*as_draft(self._state))
        except InputError:
            self.aside.tell("This folder cannot be written to, so your corrections will not outlast a reload.")

    @staticmethod
    def _review_of(state: UploadState) -> Review:
        stored = [] if state.is_example else stored_tables()
        return review(list(state.files.values()), state.corrections, stored, fix=state.fix, keep=state.keep)

    # Drawing it

    def _show(self) -> None:
        """Draw every control, the findings and the chart from the state."""
        state, checked = self._state, self._review.tables[self._chosen]
        refusal = state.files[self._chosen.file].refusal
        self.table.show(self._chosen)
        self.table.relist()
        self.weapon.show(checked.name)
        self.weapon.relist()
        self.new_name.show("")
        self.keep.show(state.keep)
        self.controls["fix"].show(state.fix)
        self.controls["show"].show(state.show)
        self.store.disabled = state.is_example
        for message in (self.message, self.name_problem, self.paste_problem):
            message.clear()
        if refusal:
            self.message.refuse(refusal)

        self.listed.show(None if refusal else checked)
        self.corrected.show(self._chosen, self._corrections_in_words())
        self.picture = picture_of(checked, state.show, is_example=state.is_example)
        with self.canvas.hold_sync():
            self.canvas.spec, self.canvas.state = self.picture.spec, self.picture.state()

        set_visible(self.canvas, not refusal)
        set_visible(self.controls["show"].widget, has_model(checked))
        set_visible(self.remove, not state.is_example)
        set_visible(self.bring_back, bool(self._before_removals))
        set_visible(self._naming, isinstance(state.table_at(self._chosen), Draft))
        set_visible(self._found, bool(self.listed.rows))
        set_visible(self._put_right, bool(self.corrected.rows))

    def _corrections_in_words(self) -> dict[str, Action]:
        """List the chosen table's corrections, the latest of each kind first, each with a way to undo it."""
        source, draft = self._chosen, self._state.table_at(self._chosen)
        if draft is None:
            return {}
        corrections = self._state.corrections_of(source)
        entries = [entry for entry in reversed(corrections.entries) if entry.fits(draft)]
        done: dict[str, Action] = {entry_in_words(entry): partial(self._undo, source, entry) for entry in entries}
        done |= {kept.words: partial(self._undo, source, kept) for kept in reversed(corrections.kept)}
        if corrections.name:
            done[f"Weapon: {_weapon_in_words(corrections.name)}."] = partial(self._undo_name, source)
        return done

    def _table_in_words(self, source: object) -> str:
        if not isinstance(source, Source) or source not in self._review.tables:
            return str(source)
        checked = self._review.tables[source]
        if self._state.files[source.file].refusal:
            return f"{source.file} (cannot be read)"
        twins = [other for other in self._review.tables.values() if other.name == checked.name]
        name = f"{checked.name}, in {source.file}" if len(twins) > 1 else checked.name
        return f"{name} (has errors)" if checked.errors else name

    # Drafts

    def _picture_on_show(self) -> Picture:
        return self.picture

    def _take_up(self, draft: PanelDraft) -> None:
        """Go on from a draft. It is not written again until the user acts, so a copy that is out of reach stays."""
        state, lost = from_draft(draft)
        if state and not self._state.is_example:  # The cell's code has given it files too.
            with suppress(InputError):
                state = state.adding({name: file.data for name, file in self._state.files.items()})
        if state:
            self._set(state)
        if lost:
            self.aside.tell(f"The panel's copy of {', '.join(lost)} is gone; upload it again.")
        self._draft = draft


def _first_with_errors(tables: dict[Source, Checked]) -> Source:
    return min(tables, key=lambda source: not tables[source].errors)


def _weapon_in_words(name: object) -> str:
    return str(name) if name in known.weapons() else f"{name} (new)"
