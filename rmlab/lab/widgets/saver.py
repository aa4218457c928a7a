"""Save files from a screen: ask before replacing one, offer them as a download, and on a served page only download."""

import os
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as w

from rmlab.charts.wording import briefly, error_in_words
from rmlab.core.tables.file_stems import check_file_stem
from rmlab.errors import InputError, listing
from rmlab.files.fighters.saved import FIGHTERS
from rmlab.files.home import is_served
from rmlab.lab.widgets.download import DownloadButton, Downloader
from rmlab.lab.widgets.layout import Message, button, row, set_visible
from rmlab.lab.widgets.news import announce


@dataclass(frozen=True)
class Saving:
    """What a button is about to write.

    `write` is called with a path and `overwrite=`. The path is `file`, or on a served page one of the same name in a
    scratch folder; any `other_files` go in or under its folder. `where` ends the sentence "Saved X".
    `replaces` says what would be lost, and `keep_both` is another way to write that loses less. `done` is called last.
    It `is_an_update` if it goes back to the file that it was loaded from.
    """

    file: Path
    write: Callable[..., object]
    other_files: Sequence[Path] = ()
    where: str = " beside this notebook."
    replaces: str = ""
    is_an_update: bool = False
    keep_both: Callable[[], object] | None = None
    done: Callable[[], None] = lambda: None

    @property
    def taken(self) -> list[Path]:
        """Those of its files that are there now."""
        return [path for path in (self.file, *self.other_files) if os.path.lexists(path)]


class SaveBox(w.VBox):  # type: ignore[misc]
    """What every part of a screen that saves has: a question before a file is replaced, a download, and messages.

    A subclass adds its buttons and lays all of it out. `question` and `problem` are `note` unless it gives them a
    place of their own, and `_asking` is the widget that is in view only while a question stands.
    """

    def __init__(self) -> None:
        super().__init__()
        self.note = self.question = self.problem = Message()
        self.replace = self._asking = button("Replace", self._agree, style="warning")
        self.download = DownloadButton()
        self.downloader = Downloader() if is_served() else None
        self._on_agreeing: Callable[..., None] | None = None

    def clear(self) -> None:
        """Take back all that was said, asked or offered."""
        self.note.clear()
        self.problem.clear()
        self.download.withdraw()
        self._stop_asking()

    def _ask(self, question: str, on_agreeing: Callable[..., None]) -> None:
        self._on_agreeing = on_agreeing
        self.question.tell(question)
        set_visible(self._asking, True)

    def _stop_asking(self) -> None:
        self._on_agreeing = None
        self.question.clear()
        set_visible(self._asking, False)

    def _agree(self, **how: bool) -> None:
        if self._on_agreeing:  # The second half of a double click finds no question.
            self._on_agreeing(**how)

    def _send_to_browser(self, name: str, write: Callable[[], object]) -> str:
        """Download what `write` puts in the working folder, and keep none of it. Return a sentence that says so."""
        assert self.downloader is not None
        if sent := self.downloader.send_files(name, write):
            self.download.offer_file(*sent)
        return f"Downloaded {sent[0] if sent else 'nothing'}."

    @contextmanager
    def _telling_failure(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.clear()
            self.problem.refuse(self._in_words(error))
        except Exception:
            self.problem.refuse("rmlab has gone wrong here, and this may not have been saved.")
            raise

    def _in_words(self, error: InputError) -> str:
        return error_in_words(error)


class Saver(SaveBox):
    """A box for a name, and buttons that each write files under that name.

    `savings` has each button's label, and what it would write under the name that was typed. `on_renaming` is called
    when that name changes.
    """

    def __init__(self, savings: Mapping[str, Callable[[str], Saving]]) -> None:
        super().__init__()
        self._savings = savings
        self._suggested = ""
        self._opened: Set[Hashable] = set()
        self.on_renaming: Callable[[], None] = lambda: None
        self.name = w.Text(description="Save as").add_class("rmlab-save-as")
        self.name.observe(lambda _: self._name_changed(), "value")
        self.buttons = {label: button(label, partial(self._save, label)) for label in savings}
        self.keep_both = button("Keep both", partial(self._agree, keep_both=True), style="primary")
        # The answer goes below the buttons, so that the second half of a double click lands where the first did.
        lines = [row([self.name, *self.buttons.values()])]
        lines.append(row([self.note, self.keep_both, self.replace, self.download]))
        self.children = [*lines, *filter(None, [self.downloader])]
        self.clear()

    @property
    def typed(self) -> str | None:
        """The name in the box, if it is the user's own."""
        return self.name.value if self.name.value.strip() not in ("", self._suggested) else None

    def suggest(self, name: str, opened: Set[Hashable] = frozenset()) -> None:
        """Put a new name in the box. One that was typed gives way only to that of something which has just been `opened`."""
        takes_it = name != self._suggested and (self.typed is None or bool(opened - self._opened))
        self._suggested, self._opened = name, opened
        if takes_it:
            self.name.value = name

    def _name_changed(self) -> None:
        self.clear()
        self.on_renaming()

    def forget(self) -> None:
        """Drop what was said of the last save, as the panel has moved on. A question stays until it is answered."""
        if self._on_agreeing is None:
            self.clear()

    def _save(self, label: str, *, agreed: object = None, keep_both: bool = False) -> None:
        """Do what a button says: download its files, ask whether to replace them, or write them.

        `agreed` is what was at stake when the user was asked. If that has changed since, he is asked again.
        """
        name = self.name.value.strip()
        with self._telling_failure():
            check_file_stem(name)
            saving = self._savings[label](name)
            file, is_taken = saving.file, bool(saving.taken)
            if self.downloader:
                self.note.tell(
                    self._send_to_browser(name, lambda: saving.write(Path.cwd() / file.name, overwrite=False))
                )
            elif is_taken and _at_stake(saving) != agreed:
                self._ask_about(label, saving)
            else:
                names = FIGHTERS.catalogue().names
                if keep_both and saving.keep_both:
                    saving.keep_both()
                else:
                    saving.write(file, overwrite=is_taken)
                announce()
                saving.done()
                self.clear()
                self.note.tell(f"Saved {file.name}{saving.where}{_renamed_since(names)}")
                self.download.offer(name, [path for path in saving.taken if path.exists()], file.parent)

    def _ask_about(self, label: str, saving: Saving) -> None:
        self.download.withdraw()
        set_visible(self.keep_both, saving.keep_both is not None)
        wording = ("Save changes", "primary") if saving.is_an_update else ("Replace", "warning")
        self.replace.description, self.replace.button_style = wording
        taken = listing([path.name for path in saving.taken], "and")
        question = saving.replaces or f"This would replace {taken}. Press Replace, or type another name."
        self._ask(question, partial(self._save, label, agreed=_at_stake(saving)))

    def _stop_asking(self) -> None:
        super()._stop_asking()
        set_visible(self.keep_both, False)


def _renamed_since(before: Mapping[Any, str]) -> str:
    """Say which fighters have had to give up their plain names to one who has just been saved."""
    now = FIGHTERS.catalogue().names
    pairs = ((old, now.get(fighter, "")) for fighter, old in before.items())
    renamed = [
        f"“{old}” is now “{new}”" for old, new in pairs if new.startswith(f"{old} (") or new == f"built-in {old}"
    ]
    return f" A name is shared, so the earlier {briefly(renamed)}." if renamed else ""


def _at_stake(saving: Saving) -> object:
    """Collect the files as they are now, and what the user is told that he would lose."""
    found = [os.lstat(path) for path in saving.taken]
    return [(status.st_mtime_ns, status.st_size, status.st_ino) for status in found], saving.replaces
