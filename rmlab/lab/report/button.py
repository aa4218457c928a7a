"""The button that writes a report on the rules that a screen shows."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import traitlets

from rmlab.core.rule_set import Rules
from rmlab.core.tables.file_stems import file_stem
from rmlab.errors import InputError
from rmlab.files import home
from rmlab.files.disk import write_bytes
from rmlab.files.notebooks import report_notebook, write_notebook
from rmlab.lab.panel.code import rules_code
from rmlab.lab.panel.setup import ControlSpec, Latest
from rmlab.lab.report.report import report
from rmlab.lab.report.the_rule import change_name, name_beside
from rmlab.lab.widgets.controls import Menu
from rmlab.lab.widgets.layout import button, row, set_visible
from rmlab.lab.widgets.saver import SaveBox
from rmlab.lab.widgets.scripted import Scripted

REPORTS, POSTS = "reports", "posts"
# The party is a part of the screen's state, so that it outlasts a restart. The box has its menu.
PARTY = "report's party"
PARTY_KEPT = ControlSpec(widget=None, start=lambda *_: None)


class _Opener(Scripted):
    """Links to read a page and to download it. They show while there is a `page`, which has its `name` and `data`."""

    _esm = Path(__file__).with_name("opener.js").read_text("utf-8")
    page = traitlets.Dict().tag(sync=True)


class ReportBox(SaveBox):
    """The button, a menu of the saved parties, and once there is a report, the ways to read it and to go on from it.

    A pupil's page has none, since a report would keep the teacher's computer busy.
    """

    def __init__(self, latest: Latest, give: Callable[[str, object], None]) -> None:
        super().__init__()
        self._latest = latest
        # What the last press was about, and the page that the links lead to.
        self._pressed_for: object = None
        self._offered: Path | None = None
        self._parties: dict[str, Path] = {}
        self.party = Menu(
            "with the party",
            lambda: [None, *self._parties],
            None,
            say=lambda name: str(name or "Our example"),
            tooltip="Who plays the report's encounter and campaign. Save a party of your own in the encounter's notebook.",
        )
        self.party.watch(partial(give, PARTY))
        self.write = button(
            "Write a report",
            partial(self._save, REPORTS, ".html", self._write_page),
            tooltip="One page on what this does to a blow, a fight and a campaign, to read or to send",
            style="primary",
        )
        self.post = button(
            "Start a post from it",
            partial(self._save, POSTS, ".ipynb", self._write_post),
            tooltip="The same report as a notebook, to add your own words to",
        )
        self.opener = _Opener()
        self.children = [row([self.write, self.party.widget, self.opener, self.post]), row([self.note, self.replace])]
        self.add_class("rmlab-reporting")
        set_visible(self, not home.is_served())
        self.clear()

    def follow(self) -> None:
        """Bring the menu up to date. Once the rules have moved on, the last report of that name is still on offer."""
        # Every move of a slider comes here, so the folder is read again only when the lab's files have changed.
        self._parties = self._latest().call.cached(home.sheets_in, home.PARTIES)
        self.party.show(self._latest()[PARTY])
        if list(self.party.positions) != self.party.listed:
            self.party.relist()
        with suppress(InputError):  # The chart's message has said why.
            if (*self._subject(), self._party) == self._pressed_for:
                return
            if (file := self._file(REPORTS, ".html")) != self._offered and file.is_file():
                self._offer(file)
        self._pressed_for = None
        self.clear()
        set_visible(self.post, False)
        if self._offered:
            self.note.tell(f"{home.from_home(self._offered)} is from earlier, and may be of other rules.", quiet=True)

    def _offer(self, file: Path) -> None:
        with suppress(OSError):  # It has just been removed.
            self.opener.page, self._offered = {"name": file.name, "data": file.read_bytes()}, file

    def _subject(self) -> tuple[Rules, Rules]:
        question = self._latest().question
        return question.base, question.without_my_weapons().rules

    def _file(self, folder: str, suffix: str) -> Path:
        return home.home() / folder / f"{file_stem(change_name(*self._subject()))}{suffix}"

    def _save(self, folder: str, suffix: str, write: Callable[..., str], *, overwrite: bool = False) -> None:
        """Write a file in one of the lab's folders, or first ask whether to replace the one that is there."""
        with self._telling_failure():
            before, after = self._subject()
            self._pressed_for = before, after, self._party
            report(after, baseline=before, party=self._party)
            file = self._file(folder, suffix)
            self.clear()
            if file.exists() and not overwrite:
                question = f"This would replace {home.from_home(file)}. Press Replace, or first rename that file."
                self._ask(question, partial(self._save, folder, suffix, write, overwrite=True))
            else:
                self.note.tell(write(before, after, file, overwrite=overwrite))

    @property
    def _party(self) -> str | None:
        """The file of the chosen party. One that has gone keeps its name, for the error."""
        name = self._latest()[PARTY]
        return None if name is None else str(self._parties.get(str(name), name))

    def _write_page(self, before: Rules, after: Rules, file: Path, *, overwrite: bool) -> str:
        self.opener.page, self._offered = {}, None
        self.note.tell("Starting. It takes about half a minute.")
        page = _published(before, after, self._party, self.note.tell)
        write_bytes(file, page, overwrite=overwrite)
        self._offer(file)
        set_visible(self.post, True)
        return f"Saved {home.from_home(file)}. That one file is the whole page, and opens with nothing installed."

    def _write_post(self, before: Rules, after: Rules, file: Path, *, overwrite: bool) -> str:
        party = {"party": repr(f"all of {self.party.value}")} if self.party.value else {}
        arguments = {"rules": rules_code(after), "baseline": rules_code(before), **party}
        write_notebook(report_notebook(arguments), file, overwrite=overwrite)
        return f"Saved {home.from_home(file)}. Open it from the list of files at the left."

    def _in_words(self, error: InputError) -> str:
        return self._latest().in_words(error)


def _published(before: Rules, after: Rules, party: str | None, tell: Callable[[str], None]) -> bytes:
    """Have `rmlab report` make the page, and pass on its progress. Publishing needs a process of its own for its kernel."""
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "report.html")
        baseline = before.save(Path(scratch, "before.toml"), name=str(before))
        rules = after.save(Path(scratch, "after.toml"), name=name_beside(before, after))
        options = ["--compare-with", baseline, "--output", page, *(["--party", party] if party else [])]
        command = [sys.executable, "-X", "utf8", "-m", "rmlab", "report", str(rules), *map(str, options)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8") as child:
            said = []
            for line in child.stderr or ():
                if line.rstrip().endswith("%"):
                    tell(line.strip())
                else:
                    said.append(line)
        if child.returncode:
            raise InputError(
                "no report was written: ", "".join(said).strip().removeprefix("rmlab: ") or "it was stopped"
            )
        return page.read_bytes()
