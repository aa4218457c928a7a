"""Start a post or a lesson."""

import json
from pathlib import Path

from rmlab.errors import InputError, quote
from rmlab.files import DATA, write_bytes


def new(kind: str, name: str) -> Path:
    """A notebook that runs as it is, titled after its name."""
    path = Path(name if name.endswith(".ipynb") else f"{name}.ipynb")
    title = " ".join(path.stem.replace("-", " ").replace("_", " ").split())
    if not title or title.startswith("."):
        raise InputError(f"the name {quote(name)} will not do; give one such as my-first-{kind}")
    notebook = json.loads((DATA / "templates" / f"{kind}.ipynb").read_text("utf-8"))
    notebook["cells"][0]["source"] = "# " + "".join(
        f"\\{c}" if c in "\\`*[]<>$&" else c for c in title[0].upper() + title[1:]
    )
    write_bytes(path, (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode(), overwrite=False)
    return path
