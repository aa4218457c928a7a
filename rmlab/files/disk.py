"""Read users' files as any editor saves them, and write them whole or not at all."""

import io
import os
import re
import secrets
import stat
import tomllib
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from rmlab import limits
from rmlab.errors import InputError, Wording, quote
from rmlab.files.places import error_about, error_in


def as_path(given: object, what: Wording) -> Path:
    """Check a user's path and expand its `~`. It need not exist, but the system must be able to say if it does."""
    if not isinstance(given, str | os.PathLike) or not str(given).strip() or "\0" in str(given):
        raise InputError(what, f" must be a path, not {given!r}", value=given)
    path = Path(os.path.expanduser(given))  # noqa: PTH111 - unlike Path's, this leaves an unknown "~name" alone
    try:
        with suppress(FileNotFoundError, NotADirectoryError):
            path.stat()
    except OSError as error:
        raise error_about(path, f"cannot be reached: {error.strerror}") from None
    return path


def one_or_several(given: Any) -> list[Any]:
    """List what is given where one thing, several or none would do."""
    return list(given) if isinstance(given, list | tuple) else [] if given is None else [given]


def read_text(path: Path, limit: int = limits.FILE_BYTES) -> str:
    """Read a text file as Notepad, Excel or any editor saves it."""
    from bs4 import UnicodeDammit  # It is slow to import, and a built-in rule set reads no user's file.

    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise error_about(path, f"cannot be read: {error.strerror}") from None
    if len(data) > limit:
        raise error_about(path, f"is too large; the limit for one file is {limit:,} bytes")
    if not data:  # The library would log a complaint about it.
        return ""
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def write_bytes(path: Path, data: bytes, *, overwrite: bool) -> None:
    """Write a whole file or nothing."""
    write_files({path: data}, overwrite=overwrite)


def write_files(files: Mapping[Path, bytes], *, overwrite: bool) -> None:
    """Write every file whole, or none. One that is replaced keeps its mode and its owner, and a link stays a link."""
    targets = {path: Path(os.path.realpath(path)) if overwrite else path for path in files}
    drafts = {}
    with ExitStack() as undo:
        try:
            for path, target in targets.items():
                if not overwrite and os.path.lexists(target):
                    raise _taken(path)
                _make_folders(target.parent, undo)
                drafts[path] = _draft(files[path], target, undo)
            for path, target in targets.items():
                if not (overwrite and target.exists()):
                    _claim(target, undo, exist_ok=overwrite)
                elif len(files) > 1:
                    undo.callback(_put_back, target, target.read_bytes())
                drafts[path].replace(target)
        except OSError as error:
            raise error_about(path, f"cannot be written: {error.strerror}") from None
        undo.pop_all()


def _taken(path: Path) -> InputError:
    return error_about(path, "already exists; choose another name, or ask to overwrite it")


def _make_folders(folder: Path, undo: ExitStack) -> None:
    for each in reversed([folder, *folder.parents]):
        if not os.path.lexists(each):
            each.mkdir(exist_ok=True)
            undo.callback(_remove_if_empty, each)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _draft(data: bytes, target: Path, undo: ExitStack) -> Path:
    """Write the new content to a hidden file beside the target, ready to take its place."""
    old = target.stat() if os.path.lexists(target) else None
    if old and not stat.S_ISREG(old.st_mode):
        raise error_about(target, "is not a file, so it is not replaced; choose another name")
    if old and not os.access(target, os.W_OK):
        raise error_about(target, "is read-only; allow writing to it, or choose another name")
    draft = target.with_name(f".rmlab-{secrets.token_hex(8)}.tmp")
    with draft.open("xb") as file:
        undo.callback(draft.unlink, missing_ok=True)
        if old and hasattr(os, "chown"):
            for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
                with suppress(OSError):  # Only root can give a file away.
                    os.chown(draft, owner, group)
        if old:
            with suppress(OSError):  # Some drives, such as memory sticks, keep no modes.
                draft.chmod(stat.S_IMODE(old.st_mode))
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    return draft


def _claim(target: Path, undo: ExitStack, *, exist_ok: bool) -> None:
    """Take a name that is free. Of two saves that ask for it at once, the system lets only one have it."""
    try:
        target.touch(exist_ok=exist_ok)
    except FileExistsError:
        raise _taken(target) from None
    undo.callback(target.unlink, missing_ok=True)


def _put_back(target: Path, data: bytes) -> None:
    if target.read_bytes() != data:
        write_bytes(target, data, overwrite=True)


def read_toml(path: Path) -> dict[str, Any]:
    """Read a TOML file, and refuse one that is broken or empty."""
    # Text pasted from a web page brings no-break spaces, which look like the spaces that TOML wants.
    text = io.StringIO(read_text(path), newline=None).read().replace("\N{NO-BREAK SPACE}", " ")
    try:
        content = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        advice = 'Each line is like base = 10, or name = "Mine" in straight quotes'
        raise error_about(path, f"is not valid TOML: {error}. {advice}") from None
    if not content:
        raise error_about(path, "is empty; it needs at least the line format = 1")
    return content


def check_format(path: Path, found: object, newest: int) -> None:
    """Refuse a file that a later release wrote."""
    if not re.fullmatch(r"[1-9][0-9]{0,8}", str(found)):
        raise error_in(path, f"format is {quote(found)}; it must be {newest}")
    if int(str(found)) > newest:
        raise error_about(path, f"has format {found}, which is newer than this rmlab's format {newest}; upgrade rmlab")


def from_here(path: Path) -> Path:
    """Write a path as a user would type it: from the working folder, if it is in there."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def relative(path: Path, folder: Path) -> str:
    """Write a path as a file in `folder` names it, so that the two can move together."""
    same_drive = path.anchor == folder.resolve().anchor
    return Path(os.path.relpath(path, folder.resolve()) if same_drive else path).as_posix()
