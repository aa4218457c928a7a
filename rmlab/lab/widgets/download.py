"""Hand files to the user's browser."""

import base64
import io
import os
import tempfile
import tomllib
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from html import escape
from pathlib import Path

import ipywidgets as w
import tomli_w
import traitlets

from rmlab.lab.widgets.scripted import Scripted

# What platformdirs reads for the user's data folder: the first on Linux and macOS, and the second on Windows.
_DATA_FOLDER_VARIABLES = "XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"


def download_link(label: str, file_name: str, data: bytes) -> str:
    """Write a link that holds a whole file, as HTML."""
    address = f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
    return f'<a class="rmlab-download" download="{escape(file_name)}" href="{address}">{escape(label)}</a>'


@dataclass(frozen=True, repr=False)
class OfferedFile:
    """A text file that a cell offers to its reader. It needs no kernel, so a published page has it too."""

    label: str
    name: str
    text: str

    def _repr_html_(self) -> str:
        return download_link(self.label, self.name, self.text.encode())

    def __repr__(self) -> str:
        return f"{self.label}: {self.name}"


class DownloadButton(w.HTML):  # type: ignore[misc]
    """A link that looks like a button. It shows only while it has something to offer."""

    def offer(self, name: str, paths: Sequence[Path], folder: Path) -> None:
        """Offer some files that lie in or under a folder, as they are now. Several go as `name`.zip."""
        self.offer_file(*_as_one_file(name, {path.relative_to(folder): path.read_bytes() for path in paths}))

    def offer_file(self, file_name: str, data: bytes) -> None:
        self.value = download_link("Download", file_name, data)

    def withdraw(self) -> None:
        self.value = ""


class Downloader(Scripted):
    """On a served page, what a button would write goes to the visitor's browser, and nothing stays on this machine."""

    _esm = Path(__file__).with_name("download.js").read_text("utf-8")
    # Its `name` and `data`, until the browser has taken it.
    file = traitlets.Dict(None, allow_none=True).tag(sync=True)

    def send_files(self, name: str, write: Callable[[], object]) -> tuple[str, bytes] | None:
        """Call a function in an empty folder, and download what it writes there. Several files go as `name`.zip.

        Return the name and content of what was sent, if anything was. A browser may block it, so offer it too.
        """
        with _scratch_folder() as folder:
            write()
            files = {path.relative_to(folder): _content(path) for path in sorted(folder.rglob("*")) if path.is_file()}
        if not files:
            return None
        file_name, data = _as_one_file(name, files)
        self.file = {"name": file_name, "data": data}
        return file_name, data


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    """Run a block in a working folder and a user's data folder, where saved tables are listed, and throw both away."""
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
    """Read a file to be sent. A TOML file loses the folders in its paths."""
    if path.suffix != ".toml":
        return path.read_bytes()
    content = tomllib.loads(path.read_text("utf-8"))
    return tomli_w.dumps({name: _without_our_folders(value) for name, value in content.items()}).encode()


def _without_our_folders(value: object) -> object:
    """Cut each path to its last name, since a rule file names the teacher's tables and fighters by their paths."""
    if isinstance(value, dict):
        return {name: _without_our_folders(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_without_our_folders(item) for item in value]
    if isinstance(value, str) and (value.startswith("../") or Path(value).is_absolute()):
        return Path(value).name
    return value


def _as_one_file(name: str, files: Mapping[Path, bytes]) -> tuple[str, bytes]:
    """Give the name and content of one file, or zip several."""
    if len(files) == 1:
        [(path, content)] = files.items()
        return path.name, content
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path.as_posix(), content)
    return f"{name}.zip", data.getvalue()
