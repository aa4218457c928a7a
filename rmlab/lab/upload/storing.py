"""The button that stores the checked tables in the lab, or on a served page downloads them."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import ipywidgets as w

from rmlab import limits
from rmlab.errors import InputError, listing
from rmlab.files import home
from rmlab.files.home import is_served
from rmlab.files.tables.checks import Checked
from rmlab.files.tables.loading import check_file
from rmlab.files.tables.review import Review
from rmlab.files.tables.store import Report, store, tables_in
from rmlab.lab.widgets.download import DownloadButton, Downloader
from rmlab.lab.widgets.layout import Message, button, row, set_visible
from rmlab.lab.widgets.news import announce

_MOST_NAMED = 6


def stored_tables() -> list[Checked]:
    """What an upload could be a copy of. Each has its file as it is named from the top of the lab."""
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
    return check_file(file)


class Storing(w.VBox):  # type: ignore[misc]
    """`review` gives the tables as they are now."""

    def __init__(self, review: Callable[[], Review]) -> None:
        self._review = review
        self._asked_about: list[str] = []
        self._downloader = Downloader() if is_served() else None
        label = "Download the checked tables" if self._downloader else f"Store in {home.TABLES}"
        self.store = button(label, self._store, style="primary")
        self.replace = button("Replace", lambda: self._store(replacing=self._asked_about), style="warning")
        self.leave = button("Leave it", self._stop_asking)
        self.download = DownloadButton()
        self.note, self.problem, self.question = Message(), Message(), Message()
        self._asking = w.VBox([self.question, row([self.replace, self.leave])])
        buttons = row([self.store, self._downloader or self.download])
        super().__init__([buttons, self.note, self.problem, self._asking])
        self.forget()

    def forget(self) -> None:
        """Take back all that was said or offered, since the tables have changed."""
        self.note.clear()
        self.problem.clear()
        self.download.withdraw()
        self._stop_asking()

    def _stop_asking(self) -> None:
        self._asked_about = []
        self.question.clear()
        set_visible(self._asking, False)

    def _store(self, replacing: list[str] | None = None) -> None:
        if self.store.disabled:
            return
        self.forget()
        review = self._review()
        try:
            said = self._download(review) if self._downloader else self._write(review, replacing or [])
        except InputError as error:
            self.problem.refuse(_from_the_lab(str(error)))
            return
        if unsound := list(dict.fromkeys(each.name for each in review.tables.values() if each.errors)):
            said.append(f"Held back, for errors: {_some(unsound)}.")
        self.note.tell(" ".join(said))

    def _download(self, review: Review) -> list[str]:
        assert self._downloader is not None
        with self._downloader.catching(home.TABLES) as download:
            report = store([each.copy() for each in review.to_store], Path(home.TABLES), [])
        self._tell_obstacles(review, [report])
        if download.name:
            self.download.offer_file(download.name, download.data)
        return [f"Downloaded {download.name or 'nothing'}."]

    def _write(self, review: Review, replacing: list[str]) -> list[str]:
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
        self._asked_about = reports[0].would_replace
        if self._asked_about:
            self.question.tell(f"You have already stored a different table for {_some(self._asked_about)}. Replace it?")
            set_visible(self._asking, True)
        said = []
        if stored := [name for report in reports for name in report.stored]:
            said.append(f"Stored {_some(stored)}. Pick “{home.TABLES}” under Tables in any panel.")
        if unchanged := [name for report in reports for name in report.unchanged]:
            said.append(f"Already stored: {_some(unchanged)}.")
        return said if said or self._asked_about else ["Nothing was stored."]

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
            self.problem.refuse(_from_the_lab(". ".join(map(str, blocked[:_MOST_NAMED]))))


def _some(names: list[str]) -> str:
    if len(names) <= _MOST_NAMED:
        return listing(names, "and")
    return f"{', '.join(names[: _MOST_NAMED - 1])} and {len(names) - _MOST_NAMED + 1:,} more"


def _from_the_lab(text: str) -> str:
    return text.replace(f"{home.home()}{os.sep}", "")
