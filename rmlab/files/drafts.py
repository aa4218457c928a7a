"""Keep what a user has tuned in a panel on disk, so that it outlasts a reload and a restart.

A draft belongs to one output of one cell. It lies in a hidden folder beside the notebook, as
`.rmlab-drafts/NOTEBOOK/CELL/NUMBER/`, where NUMBER counts the panels that the cell has shown.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rmlab.files.disk import write_bytes
from rmlab.files.home import is_served

FOLDER = ".rmlab-drafts"
_FILE = "draft.json"
_UPLOADS = "uploads"
_FORMAT = 1
# How many panels each run of a cell has shown so far.
_shown_by_run: Counter[str] = Counter()


@dataclass(frozen=True)
class Shown:
    """What a live widget shows now: its line of text, and its chart's spec and state. A saved notebook keeps these."""

    model_id: str
    label: str
    spec: str
    state: str


@dataclass(frozen=True)
class PanelDraft:
    """One panel's draft: a folder with its state as JSON, and a copy of each file that the user has uploaded to it."""

    folder: Path

    @classmethod
    def of_this_cell(cls) -> "PanelDraft | None":
        """Find the draft for the next panel that the running cell shows.

        Only an editor tells the kernel which cell it is running. So scripts, tests, `publish` and `serve` have none.
        """
        from IPython.core.getipython import get_ipython

        shell: Any = get_ipython()
        request = shell.get_parent() if hasattr(shell, "get_parent") else {}
        cell, notebook = request.get("metadata", {}).get("cellId"), os.environ.get("JPY_SESSION_NAME")
        if is_served() or not notebook or not _is_cell_id(cell):
            return None
        run = request["header"]["msg_id"]
        _shown_by_run[run] += 1
        return cls(_folder_of_cell(Path(notebook).absolute(), cell) / str(_shown_by_run[run]))

    def read(self) -> dict[str, Any] | None:
        """Read the state that was last written. Return None if there is none, or it is damaged."""
        content = self._stored().get("content")
        return content if isinstance(content, dict) else None

    def has_work(self) -> bool:
        """Tell whether it holds anything of the user's: a value given to a panel, or a file of tables."""
        content = self.read() or {}
        return bool(content.get("given") or content.get("files"))

    def write(
        self, content: Mapping[str, object], shown: Shown | None, uploads: Mapping[str, bytes] | None = None
    ) -> None:
        """Write a state. If `uploads` are given, keep a copy of those files and of no others.

        Each must be named after its content, since it is copied only once. New copies are written before the state
        and old ones removed after it, so a draft that is cut short still has every file that it names.
        """
        for name, data in (uploads or {}).items():
            if not (self.folder / _UPLOADS / name).exists():
                self.add_upload(name, data)
        stored = {"format": _FORMAT, "content": content, "shown": shown and vars(shown)}
        write_bytes(self.folder / _FILE, json.dumps(stored).encode(), overwrite=True)
        if uploads is not None:
            for copy in (self.folder / _UPLOADS).glob("*"):
                if copy.name not in uploads:
                    with suppress(OSError):
                        copy.unlink()

    def add_upload(self, name: str, data: bytes) -> None:
        write_bytes(self.folder / _UPLOADS / name, data, overwrite=True)

    def uploads(self) -> dict[str, bytes]:
        """Read the copies of the uploaded files, by name, passing over any that cannot be read."""
        copies = {}
        for copy in (self.folder / _UPLOADS).glob("[!.]*"):
            with suppress(OSError):
                copies[copy.name] = copy.read_bytes()
        return copies

    def shown(self) -> Shown | None:
        with suppress(KeyError, TypeError):
            return Shown(**self._stored()["shown"])
        return None

    def _stored(self) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            stored = json.loads((self.folder / _FILE).read_bytes())
            if isinstance(stored, dict) and stored.get("format") == _FORMAT:
                return stored
        return {}


def drafts_of_cell(notebook: Path, cell: object) -> list[PanelDraft]:
    """List the drafts of the panels that one cell of a notebook has shown."""
    with suppress(OSError):  # A folder that is out of reach must not keep the notebook from opening.
        if _is_cell_id(cell):
            return list(map(PanelDraft, _folder_of_cell(notebook, str(cell)).glob("*")))
    return []


def _is_cell_id(cell: object) -> bool:
    return isinstance(cell, str) and re.fullmatch(r"[\w-]{1,64}", cell, re.ASCII) is not None


def _folder_of_cell(notebook: Path, cell: str) -> Path:
    """Find the folder of a cell's drafts. A notebook that has been renamed goes on using those under its old name."""
    own = notebook.parent / FOLDER / notebook.name / cell
    if own.exists():
        return own
    others = (notebook.parent / FOLDER).glob(f"*/{cell}")
    return next((each for each in others if not (notebook.parent / each.parent.name).exists()), own)
