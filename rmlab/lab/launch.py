"""Start Jupyter's servers on the notebooks."""

import mimetypes
import os
import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rmlab import limits
from rmlab.errors import InputError, listing, nearest
from rmlab.files import home
from rmlab.files.disk import as_path, read_text, write_bytes
from rmlab.names import key
from rmlab.shipped import DATA, NOTEBOOKS, PathLike

WIDGET_TYPE = "application/vnd.jupyter.widget-view+json"
LAB_ONLY = "lab-only"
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
    """A path that exists, or else what has that path or that name in the lab."""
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


def open_notebook(notebook: Path, options: list[str]) -> None:
    """Run JupyterLab on a notebook: in its lab, or else on its own folder, into which nothing is copied."""
    read_notebook(notebook)
    notebook = Path(os.path.abspath(notebook))  # noqa: PTH100 - unlike resolve, this keeps a link in the lab that it is in
    folder = home.lab_around(notebook.parent)
    if not folder and notebook.is_relative_to(home.lab_to_open()):
        folder = home.lab_to_open()  # `rmlab new` has written there before the lab was first opened.
    if folder:
        lab(notebook_folder(folder), options, notebook.relative_to(folder).as_posix())
    else:
        lab(notebook.parent, options, notebook.name)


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


def lab(folder: Path, options: list[str], notebook: str = home.START) -> None:
    """Run JupyterLab until it is stopped: on 127.0.0.1, with a token, and with nothing that asks the network."""
    from jupyterlab.labapp import LabApp

    defaults = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.root_dir": str(folder),
        "LabApp.default_url": f"/lab/tree/{quote(notebook)}",
        "ContentsManager.pre_save_hook": "rmlab.lab.stored_outputs.keep_pictures",
        "LabApp.app_settings_dir": str(DATA / "lab"),
        "LabApp.extra_labextensions_path": str(DATA / "lab" / "extensions"),
        "LabApp.extension_manager": "readonly",
    }
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in options:
        # In a container root is often the only user, and Jupyter would refuse to start.
        print("rmlab: you are root, so notebooks will run as root.", file=sys.stderr)
        defaults["ServerApp.allow_root"] = "True"
    LabApp.launch_instance(with_defaults(options, defaults))


def find_to_show(given: PathLike) -> Path:
    """A folder or a notebook to serve or publish. Failing the user's own, learn or calculator is the one that rmlab ships."""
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


def serve(source: Path, options: list[str], *, pupils: int = limits.USUAL_PUPILS, room: bool = False) -> None:
    """Run Voila on a folder or a notebook until it is stopped: with no code in view, and with a token.

    It listens on 127.0.0.1, unless a `room` is to be let in.
    """
    from rmlab.pages.serve.course import read_course

    course = read_course(source)
    from rmlab.pages.serve.server import LessonServer

    # Windows' registry may call a script plain text, and then the browser refuses to run it.
    for suffix, kind in ({".js": "text/javascript", ".css": "text/css"} | PICTURE_TYPES).items():
        mimetypes.add_type(kind, suffix)
    defaults = {
        "Voila.ip": "0.0.0.0" if room else "127.0.0.1",
        "Voila.auto_token": "True",
        "Voila.log_level": "ERROR",
        "TagRemovePreprocessor.remove_cell_tags": LAB_ONLY,
        "VoilaConfiguration.allow_template_override": "NO",
        "VoilaExporter.markdown_renderer_class": "rmlab.pages.serve.rendering.MarkdownWithLinkedPictures",
        "VoilaExecutor.cell_error_instruction": "The lesson stops here. Please tell your teacher.",
        "MappingKernelManager.allow_tracebacks": "False",
        # To buffer, Jupyter keeps a closed page's four sockets, and never lets them go if its kernel is already ending.
        "MappingKernelManager.buffer_offline_messages": "False",
        # A kernel that started afresh would have none of the page's controls.
        "KernelManager.autorestart": "False",
    }
    server = LessonServer.instance(course=course, pupils=pupils)
    server.initialize(with_defaults(options, defaults))
    # Each pupil's kernel inherits these. A class keeps every core busy, and BLAS's spare threads would spin on them.
    os.environ[_SERVED] = "1"
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    server.start()


def read_notebook(path: Path) -> Any:
    import nbformat

    text = read_text(path, limits.NOTEBOOK_BYTES)
    try:
        notebook = nbformat.reads(text, as_version=4)
        nbformat.validate(notebook, relax_add_props=True)
    except Exception:  # nbformat raises whatever the damage happens to cause.
        raise InputError(f"{path} is not a Jupyter notebook; give an .ipynb file") from None
    return notebook
