"""Where the shipped files are, and how users' files are read and written."""

import io
import os
import re
import secrets
import tomllib
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from rmlab import limits
from rmlab.errors import InputError, quote

_PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = not (_PACKAGE / "data").is_dir()
HOME = _PACKAGE.parent if IN_CHECKOUT else _PACKAGE
DATA = HOME / "data"
NOTEBOOKS = HOME / "notebooks"

PathLike = str | os.PathLike[str]


def as_path(given: object, what: str) -> Path:
    """A user's path, with `~` expanded."""
    if not isinstance(given, str | os.PathLike) or not str(given).strip() or "\0" in str(given):
        raise InputError(f"{what} must be a path, not {given!r}")
    return Path(os.path.expanduser(given))  # noqa: PTH111 - unlike Path's, this leaves an unknown "~name" alone


def read_text(path: Path, limit: int = limits.FILE_BYTES) -> str:
    """A text file as Notepad, Excel or any editor saves it."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{path} is too large; the limit for one file is {limit:,} bytes")
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def write_bytes(path: Path, data: bytes, *, overwrite: bool) -> None:
    """Write a whole file or nothing."""
    draft = path.parent / f".rmlab-{secrets.token_hex(8)}.tmp"
    try:
        if not overwrite and os.path.lexists(path):
            raise InputError(f"{path} already exists; choose another name, or ask to overwrite it")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from None


def read_toml(path: Path) -> dict[str, Any]:
    # Text pasted from a web page brings no-break spaces, which look like the spaces that TOML wants.
    text = io.StringIO(read_text(path), newline=None).read().replace("\N{NO-BREAK SPACE}", " ")
    try:
        content = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        advice = 'Each line is like base = 10, or name = "Mine" in straight quotes'
        raise InputError(f"{path} is not valid TOML: {error}. {advice}") from None
    if not content:
        raise InputError(f"{path} is empty; it needs at least the line format = 1")
    return content


def check_format(path: Path, found: object, newest: int) -> None:
    """Refuse a file that a later release wrote."""
    if not re.fullmatch(r"[1-9][0-9]{0,8}", str(found)):
        raise InputError(f"{path}: format is {quote(found)}; it must be {newest}")
    if int(str(found)) > newest:
        raise InputError(f"{path} has format {found}, which is newer than this rmlab's format {newest}; upgrade rmlab")


def relative(path: Path, folder: Path) -> str:
    """A path as a file in `folder` names it, so that the two can move together."""
    same_drive = path.anchor == folder.resolve().anchor
    return Path(os.path.relpath(path, folder.resolve()) if same_drive else path).as_posix()
