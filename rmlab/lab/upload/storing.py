"""Store the checked tables in the lab, or on a served page download them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import ipywidgets as w

from rmlab import limits
from rmlab.errors import InputError, listing
from rmlab.files import home
from rmlab.files.home import is_served
from rmlab.files.places import with_paths_from
from rmlab.files.tables.findings import Checked
from rmlab.files.tables.loading import check_file
from rmlab.files.tables.review import Review
from rmlab.files.tables.store import Report, store, tables_in
from rmlab.lab.widgets.layout import Message, button, row
from rmlab.lab.widgets.news import announce
from rmlab.lab.widgets.saver import SaveBox

_MOST_NAMED = 6


def stored_tables() -> list[Checked]:
    """List the tables that an upload could be a copy of. Each has its file as it is named from the top of the lab."""
    if is_served():
        return []
    try:
        present = tables_in(home.home() / home.TABLES, _read)
    except InputError:  # Storing will say what is wrong with the folder.
        return []
    return [replace(each, file=each.file.relative_to(home.home())) for each in present]


def _read(file: Path) -> list[Checked]:
    try:
        return _read_once(file, home.version_of(file))
    except OSError:  # It has just been removed.
        return []


@lru_cache(maxsize=limits.TABLE_FILES)
def _read_once(file: Path, version: home.Version) -> list[Checked]:
    """Check a stored file once for each version, since every correction is held against all of them."""
    return check_file(file)


class Storing(SaveBox):
    """The button that stores the sound tables, and what it says and asks. `review` gives the tables as they are now."""

    def __init__(self, review: Callable[[], Review]) -> None:
        super().__init__()
        self._review = review
        label = "Download the checked tables" if self.downloader else f"Store in {home.TABLES}"
        self.store = button(label, self._store, style="primary")
        self.leave = button("Leave it", self._stop_asking)
        self.problem, self.question = Message(), Message()
        self._asking = w.VBox([self.question, row([self.replace, self.leave])])
        self.children = [row([self.store, self.downloader or self.download]), self.note, self.problem, self._asking]
        self.clear()

    def _store(self, replacing: Sequence[str] = ()) -> None:
        """Store or download the tables, and say what became of them. The user has agreed to `replacing` some."""
        if self.store.disabled:
            return
        self.clear()
        with self._telling_failure():
            review = self._review()
            said = [self._download(review)] if self.downloader else self._write(review, replacing)
            if unsound := list(dict.fromkeys(each.name for each in review.tables.values() if each.errors)):
                said.append(f"Held back, for errors: {_some(unsound)}.")
            self.note.tell(" ".join(said))

    def _download(self, review: Review) -> str:
        def write() -> None:
            report = store([each.copy() for each in review.to_store], Path(home.TABLES), [])
            self._tell_obstacles(review, [report])

        return self._send_to_browser(home.TABLES, write)

    def _write(self, review: Review, replacing: Sequence[str]) -> list[str]:
        """Store the new tables and those to be replaced, and ask about any others that differ. Return what to say."""
        folder, reports = home.home() / home.TABLES, []
        try:
            for overwrite in (False, True):
                tables = [each.copy() for each in review.to_store if (each.name in replacing) == overwrite]
                reports.append(store(tables, folder, tables_in(folder, _read), overwrite=overwrite))
        finally:  # Some may have been stored before one failed.
            announce()
        self._tell_obstacles(review, reports)
        if files := [file for report in reports for file in report.files]:
            self.download.offer(home.TABLES, files, folder.parent)
        if differing := reports[0].would_replace:
            question = f"You have already stored a different table for {_some(differing)}. Replace it?"
            self._ask(question, partial(self._store, differing))
        said = []
        if stored := [name for report in reports for name in report.stored]:
            said.append(f"Stored {_some(stored)}. Pick “{home.TABLES}” under Tables in any panel.")
        if unchanged := [name for report in reports for name in report.unchanged]:
            said.append(f"Already stored: {_some(unchanged)}.")
        return said if said or differing else ["Nothing was stored."]

    def _tell_obstacles(self, review: Review, reports: list[Report]) -> None:
        """Say what, in the folder, stands in the way of a table that is sound."""
        sound = {each.name for each in review.to_store if not each.errors}
        blocked = [
            each.errors[0]
            for report in reports
            for each in report.checked
            if each.errors and each.name in sound and each.name not in report.would_replace
        ]
        if blocked:
            self.problem.refuse(". ".join(self._in_words(each.as_error()) for each in blocked[:_MOST_NAMED]))

    def _in_words(self, error: InputError) -> str:
        return str(with_paths_from(home.home(), error))


def _some(names: list[str]) -> str:
    """List some names, or the first few and a count of the rest."""
    if len(names) <= _MOST_NAMED:
        return listing(names, "and")
    return f"{', '.join(names[: _MOST_NAMED - 1])} and {len(names) - _MOST_NAMED + 1:,} more"
