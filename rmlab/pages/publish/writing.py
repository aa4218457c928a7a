"""Put finished pages in place: replace and remove what we wrote before, and nothing that anyone else wrote or edited."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from rmlab.errors import InputError
from rmlab.files.disk import write_bytes, write_files
from rmlab.pages.publish import forum, page
from rmlab.pages.publish.record import Record, digest

Pages = Mapping[Path, Mapping[Path, bytes]]
Tell = Callable[[str], None]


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
        return f"{_shown(path)} is a folder; move it, or choose another name."
    if overwrite or not os.path.lexists(path) or _digest_of(path) in (digest(data), recorded):
        return None
    if recorded:
        why = "has been edited since it was published"
    elif _has_our_mark(path):
        why = "was made by rmlab, but we have no record that tells whether it has been edited since"
    else:
        why = "already exists, and is not a page that rmlab made"
    return f"{_shown(path)} {why}; choose another name, or use --overwrite to replace it."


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
                tell(f"Left {_shown(path)}: it is no longer in use, but it has been edited. Delete it to withdraw it.")
            elif path == target or not _is_shown(path, target.parent):
                path.unlink()
                record.forget(target, path)
                removed.append(path)
                if path == target:
                    tell(f"Removed {_shown(path)}, which is no longer a page of this site.")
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
            tell(f"Left {_shown(path)}: it is not in this site, but we have no record of it. Delete it to withdraw it.")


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


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
