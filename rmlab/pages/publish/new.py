"""Start a post or a lesson."""

import json
import os
from pathlib import Path

from rmlab.errors import InputError, quote
from rmlab.files import home
from rmlab.files.disk import write_bytes
from rmlab.shipped import DATA

_FOLDERS = {"post": "posts", "lesson": "learn"}


def new(kind: str, name: str) -> Path:
    """A notebook that runs as it is, titled after its name. It goes in the lab, unless the name has a folder in it."""
    path = Path(name if name.endswith(".ipynb") else f"{name}.ipynb")
    title = " ".join(path.stem.replace("-", " ").replace("_", " ").split())
    if not title or title.startswith("."):
        raise InputError(f"the name {quote(name)} will not do; give one such as my-first-{kind}")
    if not os.path.dirname(name):  # noqa: PTH120 - Path would drop the folder of ./name
        path = home.lab_to_open() / _FOLDERS[kind] / path
    notebook = json.loads((DATA / "templates" / f"{kind}.ipynb").read_text("utf-8"))
    notebook["cells"][0]["source"] = "# " + "".join(
        f"\\{c}" if c in "\\`*[]<>$&" else c for c in title[0].upper() + title[1:]
    )
    write_bytes(path, (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode(), overwrite=False)
    return path
