"""Run notebooks and store their outputs: python -m tests.tools.run_notebooks [NOTEBOOK...]

Widgets are left out, so that every viewer shows each panel's picture.
"""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from rmlab.files import NOTEBOOKS
from rmlab.stored_outputs import keep_pictures

ALL = sorted([*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("[!.]*/*.ipynb")])


def run(path):
    notebook = nbformat.read(path, as_version=4)
    metadata = dict(notebook.metadata)
    NotebookClient(notebook, timeout=300, record_timing=False, store_widget_state=False).execute(cwd=str(path.parent))
    notebook.metadata = metadata
    keep_pictures({"type": "notebook", "content": notebook})
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or ALL):
        try:
            run(path)
        except CellExecutionError as error:
            sys.exit(f"{path}: {error.ename}: {error.evalue}")
