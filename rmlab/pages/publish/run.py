"""Run a notebook in a kernel of its own."""

import asyncio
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
from rmlab.files.notebooks import read_notebook
from rmlab.pages.publish import PAGE_TYPE

_KERNEL = "__import__('importlib').import_module('rmlab.pages.publish.kernel')"
# The tag of a cell whose rule sets and seeds stay out of the footer.
CHECK = "check"
_PANELS = re.compile(r"\b(panel|bench|write_rule)\(")


def run(path: Path, *, budget: int, timeout: int, live: bool) -> tuple[list[Any], dict[str, Any]]:
    """Run a notebook. Return its cells with fresh outputs, and its ledger.

    The file is not changed. `budget` is shared by its panels.
    """
    notebook = read_notebook(path)
    cells = list(notebook.cells)
    panels = sum(len(_PANELS.findall(cell.source)) for cell in cells if cell.cell_type == "code")
    # A panel may take half of its cell's time for its states, which leaves the cell room for its own work.
    first = nbformat.v4.new_code_cell(
        f"{_KERNEL}.install(__import__('rmlab'), {budget}, {panels}, {timeout / 2}, {live})"
    )
    last = nbformat.v4.new_code_cell(f"__import__('IPython').display.display({_KERNEL}.ledger(), raw=True)")
    notebook.cells, notebook.metadata = [first, *cells, last], nbformat.NotebookNode()
    # With no kernels to choose from, Jupyter takes this very Python, which has rmlab.
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook,
        km=manager,
        timeout_func=lambda cell: max(timeout, 120) * max(panels, 1) if cell is first or cell is last else timeout,
        store_widget_state=False,
    )
    client.log.disabled = True
    # The kernel's sockets need a selector loop, which on Windows is not the usual one.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(_execute(client, manager, path, timeout))
    for number, cell in enumerate(cells, start=1):
        # An error in showing a result, or one that a cell's tag allows, does not stop the run.
        errors = [output for output in cell.get("outputs", ()) if output.output_type == "error"]
        if errors and "raises-exception" not in cell.metadata.get("tags", ()):
            raise InputError(f"{path}, cell {number}, failed with {errors[0].ename}: {errors[0].evalue}")
    return cells, last.outputs[0].data[PAGE_TYPE]


async def _execute(client: NotebookClient, manager: AsyncKernelManager, path: Path, timeout: int) -> None:
    """Start a kernel and run each cell in turn, refusing the first that fails.

    Ctrl-C cancels this, and the kernel goes with it. nbclient's own loop over the cells would swallow the Ctrl-C.
    """
    try:
        await client.async_start_new_kernel(
            cwd=str(path.resolve().parent), stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        )
        await client.async_start_new_kernel_client()
        for number, cell in enumerate(client.nb.cells):
            if client.kc and cell.cell_type == "code":
                client.kc.execute(f"{_KERNEL}.checking({CHECK in cell.metadata.get('tags', ())})", silent=True)
            try:
                await client.async_execute_cell(cell, number)
            except CellExecutionError as error:
                # Of an error in showing a result, only the cell's output has the name.
                found = next((output for output in cell.outputs if output.output_type == "error"), error)
                raise InputError(f"{path}, cell {number}, failed with {found.ename}: {found.evalue}") from None
            except CellTimeoutError:
                raise InputError(
                    f"{path}, cell {number}, did not finish in {timeout} seconds; --timeout allows more"
                ) from None
            except DeadKernelError:
                # nbclient takes any cancelling for the kernel's death.
                if (task := asyncio.current_task()) and task.cancelling():
                    raise asyncio.CancelledError from None
                raise InputError(f"{path}, cell {number}, killed the kernel") from None
    finally:
        if manager.has_kernel:
            await manager.shutdown_kernel(now=True)
        if client.kc:
            client.kc.stop_channels()
