"""Record what publishing wrote, so that publishing again replaces and removes only that.

Each folder that holds pages has its own record. It lies among the pages, so it names nothing but them and their pictures.
"""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ValidationError

from rmlab.files.disk import check_format

RECORD_NAME = ".rmlab-published.json"
FORMAT = 1


def _below_the_folder(name: str) -> str:
    path = Path(name)
    if path.anchor or ".." in path.parts or not path.parts or "\0" in name:
        raise ValueError("a record names only files below its own folder")
    return name


_Name = Annotated[str, AfterValidator(_below_the_folder)]


class _PageRecord(BaseModel):
    """What was written for one page. `files` has the digests of it and its pictures; an index also has its `pages`."""

    files: dict[_Name, str] = {}
    pages: list[_Name] = []


class _Folder(BaseModel):
    """The content of one folder's record."""

    format: int = FORMAT
    pages: dict[_Name, _PageRecord] = {}


def digest(data: bytes) -> str:
    """Hash a file's content whatever its line ends, since Git on Windows changes those and that is no edit."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


class Record:
    """The records of all folders, each read when it is first needed. Every path is absolute."""

    def __init__(self) -> None:
        self._folders: dict[Path, _Folder] = {}
        self._changed: set[Path] = set()

    def files_of(self, page: Path) -> dict[Path, str]:
        """List a page and its pictures, each with the digest of what we wrote there."""
        entry = self._folder(page.parent).pages.get(page.name, _PageRecord())
        return {page.parent / name: written for name, written in entry.files.items()}

    def pages_of(self, index: Path) -> list[Path]:
        return [index.parent / name for name in self._folder(index.parent).pages.get(index.name, _PageRecord()).pages]

    def add(self, page: Path, files: Mapping[Path, bytes]) -> None:
        written = {file.relative_to(page.parent).as_posix(): digest(data) for file, data in files.items()}
        self._entry(page).files.update(written)

    def forget(self, page: Path, file: Path) -> None:
        del self._entry(page).files[file.relative_to(page.parent).as_posix()]

    def set_pages(self, index: Path, pages: Iterable[Path]) -> None:
        self._entry(index).pages = sorted({page.relative_to(index.parent).as_posix() for page in pages})

    def changed_files(self) -> dict[Path, bytes]:
        """Encode each record that has changed. That of one with no page left is empty."""
        files = {}
        for path in self._changed:
            pages = {name: entry for name, entry in sorted(self._folders[path].pages.items()) if entry.files}
            text = _Folder(pages=pages).model_dump_json(indent=1) + "\n"
            files[path / RECORD_NAME] = text.encode() if pages else b""
        return files

    def _entry(self, page: Path) -> _PageRecord:
        self._changed.add(page.parent)
        return self._folder(page.parent).pages.setdefault(page.name, _PageRecord())

    def _folder(self, path: Path) -> _Folder:
        if path not in self._folders:
            folder = _Folder()
            # With a record that is missing or damaged we own nothing, so nothing is replaced or removed.
            with suppress(FileNotFoundError, ValidationError):
                folder = _Folder.model_validate_json((path / RECORD_NAME).read_bytes())
            check_format(path / RECORD_NAME, folder.format, FORMAT)
            self._folders[path] = folder
        return self._folders[path]
