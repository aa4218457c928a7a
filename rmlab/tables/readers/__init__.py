"""Read a file of any format that users have, into drafts."""

from collections.abc import Callable, Iterable
from pathlib import Path

from rmlab import limits
from rmlab.errors import InputError, listing
from rmlab.tables.draft import Drafts
from rmlab.tables.readers.foundry import read_foundry
from rmlab.tables.readers.text import read_delimited
from rmlab.tables.readers.workbook import read_workbook

_READERS: dict[str, Callable[[Path], Drafts]] = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".txt": read_delimited,
    ".json": read_foundry,
    ".xlsx": read_workbook,
    ".ods": read_workbook,
}
SUFFIXES = tuple(_READERS)
_SAVE_AS = {".xls", ".xlsm", ".xlsb", ".numbers", ".pdf"}


def read_file(path: Path) -> Drafts:
    if (reader := _READERS.get(path.suffix.lower())) is None:
        raise InputError(f"{path} is not a kind of file that holds tables; save it as {listing(SUFFIXES)}")
    return reader(path)


def files_in(path: Path) -> list[Path]:
    """The file itself, or the table files in a folder. A folder with none of its own gives those one level down."""
    try:
        if not path.exists():
            raise InputError(f"there is no file or folder {path}")
        if not path.is_dir():
            return [path]
        files = _tables_among(path.iterdir()) or _tables_among(path.glob("[!.]*/*"))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    if not files:
        raise InputError(f"{path} holds no table; a table is a {listing(SUFFIXES)} file")
    if len(files) > limits.TABLE_FILES:
        raise InputError(f"{path} holds {len(files):,} table files; the limit is {limits.TABLE_FILES:,}")
    return files


def _tables_among(paths: Iterable[Path]) -> list[Path]:
    # Office and macOS leave lock and shadow files beside the real ones, and Foundry keeps a list of its tables.
    files = [
        path for path in paths if not path.name.startswith((".", "~$")) and path.name != "index.json" and path.is_file()
    ]
    readable = {path.stem for path in files if path.suffix.lower() in _READERS}
    unread = _SAVE_AS - {".pdf"}
    return sorted(
        f for f in files if f.suffix.lower() in _READERS or (f.suffix.lower() in unread and f.stem not in readable)
    )
