"""Writing users' files: whole or not at all, and never over what was not asked for."""

import errno
import os
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import rmlab as rm
from rmlab.files.disk import write_bytes, write_files

posix_only = pytest.mark.skipif(os.name != "posix", reason="modes, owners and links are POSIX's")


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_of_two_saves_at_once_one_is_refused(tmp_path, monkeypatch):
    both_past_the_guard = threading.Barrier(2, timeout=30)
    monkeypatch.setattr(os, "fsync", lambda _: both_past_the_guard.wait())
    with ThreadPoolExecutor(2) as pool:
        saves = {data: pool.submit(write_bytes, tmp_path / "a", data, overwrite=False) for data in (b"one", b"two")}
    (winner,) = [data for data, save in saves.items() if not save.exception()]
    (refusal,) = [save.exception() for save in saves.values() if save.exception()]
    assert "already exists" in str(refusal)
    assert contents(tmp_path) == {"a": winner}


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode_and_its_owner(tmp_path, mode):
    path = tmp_path / "a"
    path.touch()
    path.chmod(mode)
    owner = (1234, 4321) if os.geteuid() == 0 else (path.stat().st_uid, path.stat().st_gid)
    os.chown(path, *owner)
    write_bytes(path, b"new", overwrite=True)
    assert (stat.S_IMODE(path.stat().st_mode), path.stat().st_uid, path.stat().st_gid) == (mode, *owner)


@posix_only
def test_a_link_stays_a_link_and_its_file_gets_the_new_content(tmp_path):
    link, real = tmp_path / "link", tmp_path / "real"
    link.symlink_to("real")
    with pytest.raises(rm.InputError, match="already exists"):
        write_bytes(link, b"new", overwrite=False)
    real.write_bytes(b"old")
    write_bytes(link, b"new", overwrite=True)
    assert (link.is_symlink(), real.read_bytes()) == (True, b"new")


def test_a_read_only_file_or_a_folder_is_not_replaced(tmp_path, monkeypatch):
    (tmp_path / "a").write_bytes(b"old")
    (tmp_path / "folder").mkdir()
    monkeypatch.setattr(os, "access", lambda *_: False)  # Root may write to anything.
    for name, message in (("a", "read-only"), ("folder", "is not a file")):
        with pytest.raises(rm.InputError, match=message):
            write_bytes(tmp_path / name, b"new", overwrite=True)
    assert contents(tmp_path) == {"a": b"old", "folder": False}


@pytest.mark.parametrize("failure", [PermissionError(errno.EACCES, "in use"), KeyboardInterrupt()], ids=repr)
def test_several_files_are_written_all_or_none(tmp_path, monkeypatch, failure):
    for name in ("old", "open in Excel"):
        (tmp_path / name).write_bytes(b"old")
    before, replace = contents(tmp_path), Path.replace

    def replace_all_but_one(draft, target):
        if target.name == "open in Excel":
            raise failure
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace_all_but_one)
    with pytest.raises((rm.InputError, KeyboardInterrupt)):
        write_files({tmp_path / name: b"new" for name in ("old", "new/deep/file", "open in Excel")}, overwrite=True)
    assert contents(tmp_path) == before
