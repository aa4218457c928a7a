"""Put finished pages in place: replace and remove what we wrote before, and nothing that anyone else wrote or edited.

Each folder that holds pages has its own record of what we wrote. It lies among the pages, so it names nothing but them and
their pictures.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ValidationError

from rmlab.errors import InputError
from rmlab.files.disk import check_format, from_here, write_bytes, write_files
from rmlab.pages.publish import forum, page

Pages = Mapping[Path, Mapping[Path, bytes]]
Tell = Callable[[str], None]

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


def write_pages(pages: Pages, index: Path | None, *, overwrite: bool, tell: Tell) -> None:
    """Write all the pages or none, and then remove what we wrote earlier and no longer need.

    `pages` has the files of each page, by absolute paths. With an `index` they are a whole site, which has no others.
    """
    record = Record()
    obstacles = [
        obstacle
        for target, files in pages.items()
        for path, data in files.items()
        if (obstacle := _obstacle(path, data, record.files_of(target).get(path), overwrite))
    ]
    if obstacles:
        raise InputError("\n".join([*obstacles, "Nothing was written."]))
    earlier = record.pages_of(index) if index else []
    for target, files in pages.items():
        record.add(target, files)
    if index:
        record.set_pages(index, {*pages, *earlier} - {index})
    # The pages and their records go in together, so that Ctrl-C or a full disk leaves the earlier site as it was.
    content = {path: data for files in pages.values() for path, data in files.items()}
    write_files(content | record.changed_files(), overwrite=True)

    _tidy(pages, earlier, index, tell)


def _obstacle(path: Path, data: bytes, recorded: str | None, overwrite: bool) -> str | None:
    """Say why a file may not be written, if it may not. `recorded` is the digest of what we last wrote there."""
    if path.is_dir():
        return f"{from_here(path)} is a folder; move it, or choose another name."
    if overwrite or not os.path.lexists(path) or _digest_of(path) in (digest(data), recorded):
        return None
    if recorded:
        why = "has been edited since it was published"
    elif _has_our_mark(path):
        why = "was made by rmlab, but we have no record that tells whether it has been edited since"
    else:
        why = "already exists, and is not a page that rmlab made"
    return f"{from_here(path)} {why}; choose another name, or use --overwrite to replace it."


def _tidy(pages: Pages, earlier: list[Path], index: Path | None, tell: Tell) -> None:
    """Remove the site's `earlier` pages that it no longer has, and the pictures that no page shows any more."""
    record = Record()
    removed = []
    for target in dict.fromkeys([*pages, *earlier]):
        written = record.files_of(target)
        # The page comes first, since it holds on to its pictures.
        for path in sorted(written.keys() - pages.get(target, {}).keys(), key=lambda path: path != target):
            # Where a disk ignores case, a page whose name has changed only in that is still the same file.
            if not path.exists() or any(map(path.samefile, pages)):
                record.forget(target, path)
            elif _digest_of(path) != written[path]:
                tell(
                    f"Left {from_here(path)}: it is no longer in use, but it has been edited. Delete it to withdraw it."
                )
            elif path == target or not _is_shown(path, target.parent):
                path.unlink()
                record.forget(target, path)
                removed.append(path)
                if path == target:
                    tell(f"Removed {from_here(path)}, which is no longer a page of this site.")
    if index:
        record.set_pages(index, filter(record.files_of, {*pages, *earlier} - {index}))
    for path, data in record.changed_files().items():
        if data:
            write_bytes(path, data, overwrite=True)
        else:
            path.unlink()
    for path in removed:
        with suppress(OSError):  # This stops at the first folder that holds anything, which at the latest has a page.
            os.removedirs(path.parent)
    if index:
        for path in _strays(index, record):
            tell(
                f"Left {from_here(path)}: it is not in this site, but we have no record of it. Delete it to withdraw it."
            )


def _is_shown(picture: Path, folder: Path) -> bool:
    """Tell whether some Markdown here still needs a picture, such as a copy of the page that the author has edited."""
    return any(picture.name.encode() in path.read_bytes() for path in folder.glob("*.md") if path.is_file())


def _strays(index: Path, record: Record) -> Iterator[Path]:
    """Find the pages in the site's folder that rmlab made without keeping a record, or that were copied there."""
    for path in sorted(index.parent.rglob(f"*{index.suffix}")):
        with suppress(OSError):
            if _has_our_mark(path) and not record.files_of(path):
                yield path


def _digest_of(path: Path) -> str:
    return digest(path.read_bytes()) if path.is_file() else ""


def _has_our_mark(path: Path) -> bool:
    data = path.read_bytes() if path.is_file() else b""
    return page.MARK.encode() in data[:300] or data.rstrip().endswith(forum.MARK.encode())
