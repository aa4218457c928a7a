"""Turn a name or a path into the thing that it means. Every public call and every menu asks here."""

import os
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Generic

from rmlab import limits
from rmlab.errors import InputError, hint, quote
from rmlab.files import home
from rmlab.files.catalogue import Catalogue, Shelf, Thing
from rmlab.files.disk import as_path
from rmlab.names import key
from rmlab.shipped import DATA

# The places of the shelves in a resolver's catalogue. A kind of thing may have more after these.
OURS, SAVED = 0, 1


class Resolver(Generic[Thing]):
    """The names of one kind of thing. A word means, in this order:

    1. one of `ours`, which are files that keep their names whatever the lab holds;
    2. the file at that path;
    3. what is on the `shelves`, which are read from the lab;
    4. the file at that path from the lab's top.

    A word that ends in one of `suffixes` is taken for a path even if nothing is there, so that its reader can say so.
    `is_there` is a test from os.path, which unlike Path's is False for what is out of reach or has too long a name.
    """

    def __init__(
        self,
        what: str,
        shelves: Callable[[], Sequence[Shelf[Thing]]],
        *,
        ours: Iterable[Path] = (),
        suffixes: Iterable[str] = (".toml",),
        is_there: Callable[[Path], bool] = os.path.isfile,
    ) -> None:
        self.what, self._shelves, self._suffixes, self._is_there = what, shelves, tuple(suffixes), is_there
        self._ours = {key(path.stem): path for path in ours}
        self._catalogue_at = lru_cache(maxsize=1)(self._read_the_lab)

    def catalogue(self) -> Catalogue[Thing | Path]:
        """Catalogue all that has a name now. It is cached until the lab changes."""
        return self._catalogue_at(home.stamp())

    def saved(self) -> dict[str, Thing]:
        """List the things on the first of the lab's shelves by their names in menus, in alphabetical order."""
        return dict(sorted(self.catalogue().shelf(SAVED).items(), key=lambda entry: key(entry[0])))  # type: ignore[arg-type]

    def find(self, given: object, folder: Path = Path()) -> Thing | Path | None:
        """Find what a name or a path means, or None. A path is taken from `folder`."""
        if not isinstance(given, str) or not given.strip():
            return folder / as_path(given, f"a {self.what}")
        if key(given) in self._ours:
            return self._ours[key(given)]
        if self._is_there(folder / os.path.expanduser(given)):  # noqa: PTH111 - as in `as_path`
            return folder / as_path(given, f"a {self.what}")
        if (found := self.catalogue().find(given)) is not None:
            return found
        return home.home() / given if self._is_there(home.home() / given) else None

    def resolve(self, given: object, folder: Path = Path()) -> Thing | Path:
        """Find what a name or a path means, and refuse a name that means nothing."""
        if (found := self.find(given, folder)) is not None:
            return found
        path = folder / as_path(given, f"a {self.what}")  # This refuses one that is out of reach, and says why.
        if path.suffix.lower() in self._suffixes:
            return path
        names = self.catalogue().names.values()
        raise InputError(f"{self.what} {quote(given)} is unknown; {hint(given, names) if names else 'none is saved'}")

    def file_for(self, name: str, folder: Path) -> tuple[str, Path]:
        """Choose where to save under a name: the user's file that it means now, or a new one in `folder`.

        The file comes with its name in menus.
        """
        if self.is_reserved(name):
            raise InputError(
                f"the name {quote(name)} is taken by rmlab itself; give yours another, such as “my {name}”"
            )
        catalogue = self.catalogue()
        files = [each for each in catalogue.meanings(name) if isinstance(each, Path) and not each.is_relative_to(DATA)]
        if files and isinstance(file := catalogue.find(name), Path):
            return catalogue.names[file], file
        return name, folder / f"{name}.toml"

    def is_reserved(self, name: str) -> bool:
        """Tell whether a name means one of ours, alone or joined by "+", or is that of some program's file."""
        return f"{name}.toml" in home.FILES_OF_PROGRAMS or all(key(part) in self._ours for part in name.split("+"))

    def shelf_of(self, files: Shelf[Path]) -> Shelf[Path]:
        """Shelve some files with those of their names that are free, and a last one that always is."""
        return {
            path: [*(name if self._is_free(name, path) else "" for name in names), f"{path.stem} (yours)"]
            for path, names in files.items()
        }

    def _read_the_lab(self, _stamp: Hashable) -> Catalogue[Thing | Path]:
        ours = {path: [path.stem] for path in self._ours.values()}
        return Catalogue(self.what, ours, *self._shelves())  # type: ignore[arg-type]

    def _is_free(self, name: str, path: Path) -> bool:
        """Tell whether a menu can show this name, and a call would take it for this file."""
        is_fit = name.isprintable() and len(name.encode()) <= limits.SAVED_NAME
        return is_fit and not self.is_reserved(name) and (not self._is_there(Path(name)) or path.samefile(name))
