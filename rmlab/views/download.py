"""On a served page, what a button would write goes to the visitor's browser, and nothing stays on this machine."""

import io
import os
import tempfile
import tomllib
import zipfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path

import anywidget
import tomli_w

from rmlab.views.display import script

# What platformdirs reads for the user's data folder: the first on Linux and macOS, and the second on Windows.
_DATA_FOLDER_VARIABLES = "XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"


@dataclass
class Download:
    """The name that the browser was given, which is empty if nothing was written."""

    name: str = ""


class Downloader(anywidget.AnyWidget):
    _esm = script("download.js")

    @contextmanager
    def catching(self, name: str) -> Iterator[Download]:
        """Run a block in an empty folder, and download what it writes there. Several files go as `name`.zip."""
        download = Download()
        with _scratch_folder() as folder:
            yield download
            files = {
                path.relative_to(folder).as_posix(): _content(path)
                for path in sorted(folder.rglob("*"))
                if path.is_file()
            }
        if len(files) > 1:
            files = {f"{name}.zip": _zipped(files)}
        for path, data in files.items():
            download.name = Path(path).name
            self.send({"name": download.name}, buffers=[data])


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    """The working folder and the user's data folder, where saved tables are listed, are both thrown away afterwards."""
    before = {name: os.environ[name] for name in _DATA_FOLDER_VARIABLES if name in os.environ}
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as data_folder, chdir(folder):
        os.environ.update(dict.fromkeys(_DATA_FOLDER_VARIABLES, data_folder))
        try:
            yield Path(folder)
        finally:
            for name in _DATA_FOLDER_VARIABLES:
                del os.environ[name]
            os.environ.update(before)


def _content(path: Path) -> bytes:
    if path.suffix != ".toml":
        return path.read_bytes()
    content = tomllib.loads(path.read_text("utf-8"))
    return tomli_w.dumps({name: _without_our_folders(value) for name, value in content.items()}).encode()


def _without_our_folders(value: object) -> object:
    """A rule file names the teacher's tables and fighters by their paths, of which a pupil gets only the last name."""
    if isinstance(value, dict):
        return {name: _without_our_folders(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_without_our_folders(item) for item in value]
    if isinstance(value, str) and (value.startswith("../") or Path(value).is_absolute()):
        return Path(value).name
    return value


def _zipped(files: dict[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()
