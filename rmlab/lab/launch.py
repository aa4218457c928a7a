"""Start JupyterLab on the lab, or on one notebook."""

import os
import sys
from pathlib import Path
from urllib.parse import quote

from rmlab.files import home
from rmlab.files.notebooks import notebook_folder, read_notebook
from rmlab.shipped import DATA


def lab(folder: Path, options: list[str], notebook: str = home.START) -> None:
    """Run JupyterLab until it is stopped: on 127.0.0.1, with a token, and with nothing that asks the network."""
    from jupyterlab.labapp import LabApp

    defaults = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.root_dir": str(folder),
        "LabApp.default_url": f"/lab/tree/{quote(notebook)}",
        "ServerApp.jpserver_extensions": "rmlab.lab.stored_outputs=True",
        "LabApp.app_settings_dir": str(DATA / "lab"),
        "LabApp.extra_labextensions_path": str(DATA / "lab" / "extensions"),
        "LabApp.extension_manager": "readonly",
    }
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in options:
        # In a container root is often the only user, and Jupyter would refuse to start.
        print("rmlab: you are root, so notebooks will run as root.", file=sys.stderr)
        defaults["ServerApp.allow_root"] = "True"
    LabApp.launch_instance(with_defaults(options, defaults))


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
    """List a Jupyter server's options: ours, but for those that the user gives in long or short form, then the user's."""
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
