"""A name and some buttons that write files, and that ask before they replace one."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as w

from rmlab.charts.wording import briefly, in_game_words
from rmlab.errors import InputError, listing
from rmlab.files.fighters.saved import FIGHTERS
from rmlab.files.home import is_served
from rmlab.files.tables.writers import check_file_stem
from rmlab.lab.widgets.download import DownloadButton, Downloader
from rmlab.lab.widgets.layout import Message, button, row, set_visible
from rmlab.lab.widgets.news import announce


@dataclass(frozen=True)
class Saving:
    """What a button is about to write.

    `write` gets a folder and whether to overwrite; `files` lie in that folder. `where` ends the sentence "Saved X".
    `replaces` says what would be lost, and `keep_both` is another way to write that loses less. `done` is called last.
    It `is_an_update` if it goes back to the file that it was loaded from.
    """

    folder: Path
    files: Sequence[str]
    write: Callable[[Path, bool], object]
    where: str = " beside this notebook."
    replaces: str = ""
    is_an_update: bool = False
    keep_both: Callable[[], object] | None = None
    done: Callable[[], None] = lambda: None

    @property
    def paths(self) -> list[Path]:
        return [self.folder / file for file in self.files]


# Each button's label, and what it would write under the name that was typed.
Savings = Mapping[str, Callable[[str], Saving]]


class Saver(w.VBox):  # type: ignore[misc]
    """On a served page the files are only downloaded."""

    def __init__(self, savings: Savings) -> None:
        self._savings = savings
        self._asked: tuple[str, object] | None = None
        self._suggested = ""
        self.name = w.Text(description="Save as").add_class("rmlab-save-as")
        self.name.observe(lambda _: self._ask(None), "value")
        self.buttons = {label: button(label, partial(self._save, label)) for label in savings}
        self.replace = button("Replace", partial(self._answered, keep_both=False), style="warning")
        self.keep_both = button("Keep both", partial(self._answered, keep_both=True), style="primary")
        self.note, self.download = Message(), DownloadButton()
        self.downloader = Downloader() if is_served() else None
        # The answer goes below the buttons, so that the second half of a double click lands where the first did.
        lines = [row([self.name, *self.buttons.values()])]
        lines.append(row([self.note, self.keep_both, self.replace, self.download]))
        super().__init__([*lines, *filter(None, [self.downloader])])
        self._ask(None)

    def suggest(self, name: str) -> None:
        """Put a name in the box, unless it is the one that was suggested last."""
        if name != self._suggested:
            self.name.value = self._suggested = name

    def forget(self) -> None:
        """Drop what was said of the last save, as the panel has moved on. A question stays until it is answered."""
        if self._asked is None:
            self._ask(None)

    def _ask(self, label: str | None, saving: Saving | None = None) -> None:
        """Ask whether to replace the files, or with None stop asking."""
        self._asked = (label, _at_stake(saving)) if label and saving else None
        self.note.clear()
        self.download.withdraw()
        set_visible(self.replace, saving is not None)
        set_visible(self.keep_both, saving is not None and saving.keep_both is not None)
        if saving:
            wording = ("Save changes", "primary") if saving.is_an_update else ("Replace", "warning")
            self.replace.description, self.replace.button_style = wording
            taken = listing([path.name for path in saving.paths if os.path.lexists(path)], "and")
            self.note.tell(saving.replaces or f"This would replace {taken}. Press Replace, or type another name.")

    def _answered(self, *, keep_both: bool) -> None:
        if self._asked:
            self._save(self._asked[0], agreed=self._asked[1], keep_both=keep_both)

    def _save(self, label: str, *, agreed: object = None, keep_both: bool = False) -> None:
        """`agreed` is what was at stake when the user was asked. If that has changed since, he is asked again."""
        name = self.name.value.strip()
        try:
            check_file_stem(name)
            saving = self._savings[label](name)
            if self.downloader:
                with self.downloader.catching(name) as download:
                    saving.write(Path.cwd(), False)
                self.note.tell(f"Downloaded {download.name}.")
                self.download.offer_file(download.name, download.data)
            elif (is_taken := any(map(os.path.lexists, saving.paths))) and _at_stake(saving) != agreed:
                self._ask(label, saving)
            else:
                names = FIGHTERS.catalogue().names
                if keep_both and saving.keep_both:
                    saving.keep_both()
                else:
                    saving.write(saving.folder, is_taken)
                announce()
                saving.done()
                self._ask(None)
                self.note.tell(f"Saved {Path(saving.files[0]).name}{saving.where}{_renamed_since(names)}")
                self.download.offer(name, [path for path in saving.paths if path.exists()], saving.folder)
        except InputError as error:
            self._ask(None)
            self.note.refuse(in_game_words(str(error)))
        except Exception:
            self.note.refuse("rmlab has gone wrong here, and this may not have been saved.")
            raise


def _renamed_since(before: Mapping[Any, str]) -> str:
    """Say which fighters have had to give up their plain names to one who has just been saved."""
    now = FIGHTERS.catalogue().names
    pairs = ((old, now.get(fighter, "")) for fighter, old in before.items())
    renamed = [
        f"“{old}” is now “{new}”" for old, new in pairs if new.startswith(f"{old} (") or new == f"built-in {old}"
    ]
    return f" A name is shared, so the earlier {briefly(renamed)}." if renamed else ""


def _at_stake(saving: Saving) -> object:
    """The files as they are now, and what the user is told that he would lose."""
    found = [os.lstat(path) for path in saving.paths if os.path.lexists(path)]
    return [(status.st_mtime_ns, status.st_size, status.st_ino) for status in found], saving.replaces
