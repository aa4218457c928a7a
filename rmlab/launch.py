"""Start Jupyter's servers on the notebooks."""

import mimetypes
import os
import re
import sys
from pathlib import Path
from typing import Any

from rmlab import limits
from rmlab.errors import InputError
from rmlab.files import DATA, HOME, IN_CHECKOUT, NOTEBOOKS, read_text, write_bytes

WIDGET_TYPE = "application/vnd.jupyter.widget-view+json"
LAB_ONLY = "lab-only"
START = "start.ipynb"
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
_SERVED = "RMLAB_SERVED"


def is_served() -> bool:
    """Whether this kernel belongs to a visitor of `rmlab serve`."""
    return _SERVED in os.environ


def notebook_folder(folder: Path | None) -> Path:
    """The folder to open, with a copy of each shipped notebook that it lacks."""
    if folder is None and IN_CHECKOUT and Path.cwd().resolve().is_relative_to(HOME):
        return NOTEBOOKS
    if folder is None:
        ours = os.path.isfile(START) and os.path.isdir("explore")  # noqa: PTH112, PTH113 - False where they are out of reach
        folder = Path() if ours else Path("rmlab-notebooks")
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


def with_defaults(options: list[str], defaults: dict[str, str]) -> list[str]:
    """Our options, apart from those that the user gives in long or short form, and then the user's."""
    given = {
        option.partition("=")[0].lstrip("-").rpartition(".")[2].replace("-", "_")
        for option in options
        if option.startswith("-")
    }
    if "notebook_dir" in given:
        given.add("root_dir")
    return [
        *(f"--{name}={value}" for name, value in defaults.items() if name.rpartition(".")[2] not in given),
        *options,
    ]


def lab(folder: Path, options: list[str]) -> None:
    """Run JupyterLab until it is stopped: on 127.0.0.1, with a token, and with nothing that asks the network."""
    from jupyterlab.labapp import LabApp

    defaults = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.root_dir": str(folder),
        "LabApp.default_url": f"/lab/tree/{START}",
        "ContentsManager.pre_save_hook": "rmlab.stored_outputs.keep_pictures",
        "LabApp.app_settings_dir": str(DATA / "lab"),
        "LabApp.extension_manager": "readonly",
    }
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in options:
        # In a container root is often the only user, and Jupyter would refuse to start.
        print("rmlab: you are root, so notebooks will run as root.", file=sys.stderr)
        defaults["ServerApp.allow_root"] = "True"
    LabApp.launch_instance(with_defaults(options, defaults))


def serve(notebook: Path, options: list[str]) -> None:
    """Run Voila on one notebook until it is stopped: with no code in view, on 127.0.0.1 and with a token."""
    read_notebook(notebook)
    from rmlab.serving import LessonServer

    # Windows' registry may call a script plain text, and then the browser refuses to run it.
    for suffix, kind in ({".js": "text/javascript", ".css": "text/css"} | PICTURE_TYPES).items():
        mimetypes.add_type(kind, suffix)
    os.environ[_SERVED] = "1"  # Each visitor's kernel inherits it.
    defaults = {
        "Voila.ip": "127.0.0.1",
        "Voila.auto_token": "True",
        "TagRemovePreprocessor.remove_cell_tags": LAB_ONLY,
        "VoilaConfiguration.file_allowlist": f".*({'|'.join(map(re.escape, PICTURE_TYPES))})",
    }
    LessonServer.launch_instance([str(notebook.resolve()), *with_defaults(options, defaults)])


def read_notebook(path: Path) -> Any:
    import nbformat

    text = read_text(path, limits.NOTEBOOK_BYTES)
    try:
        notebook = nbformat.reads(text, as_version=4)
        nbformat.validate(notebook, relax_add_props=True)
    except Exception:  # nbformat raises whatever the damage happens to cause.
        raise InputError(f"{path} is not a Jupyter notebook; give an .ipynb file") from None
    return notebook
