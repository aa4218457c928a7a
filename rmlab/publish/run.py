"""Run a notebook in a kernel of its own."""

import re
import subprocess
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from rmlab.errors import InputError
from rmlab.launch import read_notebook
from rmlab.publish import PAGE_TYPE

_KERNEL = "__import__('importlib').import_module('rmlab.publish.kernel')"
_PANELS = re.compile(r"\b(panel|bench)\(")


def run(path: Path, *, budget: int, timeout: int, live: bool) -> tuple[list[Any], dict[str, Any]]:
    """The notebook's cells with fresh outputs, and its ledger. The file is not changed. `budget` is shared by its panels."""
    notebook = read_notebook(path)
    cells = list(notebook.cells)
    panels = sum(len(_PANELS.findall(cell.source)) for cell in cells if cell.cell_type == "code")
    first = nbformat.v4.new_code_cell(f"{_KERNEL}.install({budget // max(panels, 1)}, {live})")
    last = nbformat.v4.new_code_cell(f"__import__('IPython').display.display({_KERNEL}.ledger(), raw=True)")
    notebook.cells, notebook.metadata = [first, *cells, last], nbformat.NotebookNode()
    running = [0]
    # With no kernels to choose from, Jupyter takes this very Python, which has rmlab.
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook,
        km=manager,
        timeout_func=lambda cell: max(timeout, 120) if cell is first else timeout,
        store_widget_state=False,
        shutdown_kernel="immediate",
        on_cell_execute=lambda cell_index, **_: running.append(cell_index),
    )
    client.log.disabled = True
    try:
        client.execute(
            cleanup_kc=True, cwd=str(path.resolve().parent), stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        )
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        if isinstance(error, CellExecutionError):
            what = f"failed with {error.ename}: {error.evalue}"
        else:
            what = (
                f"did not finish in {timeout} seconds; --timeout allows more"
                if isinstance(error, CellTimeoutError)
                else "killed the kernel"
            )
        raise InputError(f"{path}, cell {running[-1]}, {what}") from None
    for number, cell in enumerate(cells, start=1):
        # An error in showing a result, or one that a cell's tag allows, does not stop the run.
        errors = [output for output in cell.get("outputs", ()) if output.output_type == "error"]
        if errors and "raises-exception" not in cell.metadata.get("tags", ()):
            raise InputError(f"{path}, cell {number}, failed with {errors[0].ename}: {errors[0].evalue}")
    return cells, last.outputs[0].data[PAGE_TYPE]
