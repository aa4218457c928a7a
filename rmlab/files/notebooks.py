"""Find, read and start users' notebooks, and copy ours into a new lab."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rmlab import limits
from rmlab.errors import InputError, listing, nearest, quote
from rmlab.files import home
from rmlab.files.disk import as_path, read_text, write_bytes
from rmlab.names import key
from rmlab.shipped import DATA, NOTEBOOKS, PathLike

# The MIME type of an output that is a live widget.
WIDGET_TYPE = "application/vnd.jupyter.widget-view+json"
# The tag of a cell that is left out of published and served pages.
LAB_ONLY = "lab-only"
# The pictures that a notebook's text may show, with their MIME types.
PICTURE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
    ".avif": "image/avif",
    ".bmp": "image/bmp",
}
_FOLDERS = {"post": "posts", "lesson": "learn"}


def read_notebook(path: Path) -> Any:
    """Read and validate a notebook, as nbformat's version 4."""
    import nbformat  # It is slow to import, and most commands read no notebook.

    text = read_text(path, limits.NOTEBOOK_BYTES)
    try:
        notebook = nbformat.reads(text, as_version=4)
        nbformat.validate(notebook, relax_add_props=True)
    except Exception:  # nbformat raises whatever the damage happens to cause.
        raise InputError(f"{path} is not a Jupyter notebook; give an .ipynb file") from None
    return notebook


def notebook_folder(folder: Path | None) -> Path:
    """Copy each shipped notebook that it lacks into a folder, or else into the lab. Return the folder to open."""
    folder = folder or home.lab_to_open()
    if folder == NOTEBOOKS:
        return folder
    try:
        os.listdir(folder)  # noqa: PTH208 - iterdir would not open the folder until it is looped over
    except FileNotFoundError:
        pass
    except OSError as error:
        raise InputError(f"{folder} cannot be opened as a folder: {error.strerror}") from None
    for source in [*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("[!.]*/*.ipynb"), *NOTEBOOKS.glob("[!.]*/*.toml")]:
        copy = folder / source.relative_to(NOTEBOOKS)
        if not os.path.lexists(copy):
            write_bytes(copy, source.read_bytes(), overwrite=False)
    return folder.resolve()


def find_notebook(given: PathLike) -> Path:
    """Find a notebook or a folder: at the path given, or else by that path or that name in the lab."""
    path, top = as_path(given, "a notebook"), home.home()
    for each in (path, top / path):
        if os.path.exists(each):  # noqa: PTH110 - False where it is out of reach
            return each
    if path != Path(path.name):
        return path  # Reading it says that it is not there.
    notebooks = home.notebooks()
    found = [each for each in notebooks if each.name == path.name]
    found = found or [each for each in notebooks if key(path.name) in (key(each.name), key(each.stem))]
    if len(found) > 1:
        paths = listing(Path(os.path.relpath(each, top)).as_posix() for each in found)
        raise InputError(f"the lab has more than one notebook called {path}; use {paths}")
    if found:
        return found[0]
    guesses = [f"{stem}.ipynb" for stem in nearest(path.stem, [each.stem for each in notebooks])]
    advice = f"did you mean {listing(guesses)}?" if guesses else "give its path, or start one with rmlab new post NAME"
    raise InputError(f"there is no notebook {path} here or in the lab; {advice}")


def find_to_show(given: PathLike) -> Path:
    """Find a folder or a notebook to serve or publish. Failing the user's own, it is one of ours, such as learn."""
    path = as_path(given, "a folder or a notebook")
    try:
        return find_notebook(path)
    except InputError:
        shipped = {folder.name: folder for folder in NOTEBOOKS.glob("[!._]*") if folder.is_dir()}
        ours = shipped | {name: each for each in NOTEBOOKS.glob("[!.]*/*.ipynb") for name in (each.stem, each.name)}
        if path.name in ours:
            return ours[path.name]
        notebooks = [notebook.stem for notebook in home.notebooks()]
        if path.suffix or nearest(path.name, notebooks):
            raise
        folders = {*shipped, *(notebook.parent.name for notebook in home.notebooks())}
        guesses = nearest(path.name, sorted(folders))
        advice = f"did you mean {listing(guesses)}?" if guesses else "give its path, or learn for rmlab's own course"
        raise InputError(f"there is no folder or notebook {path} here or in the lab; {advice}") from None


def notebooks_in(folder: Path) -> Iterator[Path]:
    """List the notebooks in a folder and below it, apart from hidden ones.

    A folder that cannot be read is an error. `rglob` would pass over it, and its pages would count as withdrawn.
    """
    for path in folder.iterdir():
        if path.name.startswith("."):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from notebooks_in(path)
        elif path.suffix == ".ipynb":
            yield path


def new_notebook(kind: str, name: str) -> Path:
    """Write a post or a lesson that runs as it is, titled after its name: in the lab, unless the name has a folder."""
    path = Path(name if name.endswith(".ipynb") else f"{name}.ipynb")
    title = " ".join(path.stem.replace("-", " ").replace("_", " ").split())
    if not title or title.startswith("."):
        raise InputError(f"the name {quote(name)} will not do; give one such as my-first-{kind}", value=name)
    if not os.path.dirname(name):  # noqa: PTH120 - Path would drop the folder of ./name
        path = home.lab_to_open() / _FOLDERS[kind] / path
    notebook = template(kind)
    notebook["cells"][0]["source"] = "# " + "".join(
        f"\\{c}" if c in "\\`*[]<>$&" else c for c in title[0].upper() + title[1:]
    )
    write_notebook(notebook, path, overwrite=False)
    return path


def template(kind: str) -> dict[str, Any]:
    """Read the notebook that a post, a lesson or a report starts from."""
    return dict(json.loads((DATA / "templates" / f"{kind}.ipynb").read_text("utf-8")))


def report_notebook(arguments: Mapping[str, str]) -> dict[str, Any]:
    """Fill in the template of a report with the arguments of `rm.report`, each of which is given as code."""
    notebook = template("report")
    call = "".join(f"    {name}={code},\n" for name, code in arguments.items())
    subject = next(cell for cell in notebook["cells"] if cell["id"] == "subject")
    subject["source"] = f"import rmlab as rm\n\nreport = rm.report(\n{call})"
    return notebook


def write_notebook(notebook: Mapping[str, Any], path: Path, *, overwrite: bool) -> None:
    write_bytes(path, (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode(), overwrite=overwrite)
