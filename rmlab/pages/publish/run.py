"""Run a notebook in a kernel of its own."""

import asyncio
import re
import subprocess
from collections.abc import Callable
from copy import deepcopy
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
from rmlab.pages.publish.failure import CHECK, failure

_KERNEL = "__import__('importlib').import_module('rmlab.pages.publish.kernel')"
_PANELS = re.compile(r"\b(panel|bench|write_rule)\(")


class _Client(NotebookClient):
    """A client that tells `progress` of each line that a cell rewrites on its error output, as a long fight does."""

    progress: Callable[[str], None]

    def process_message(self, msg: dict[str, Any], cell: Any, cell_index: int) -> Any:
        if msg["msg_type"] == "stream" and msg["content"]["name"] == "stderr":
            for line in re.findall(r"\r(.*?\S)\s*(?=\r|$)", msg["content"]["text"], re.MULTILINE):
                self.progress(line.strip())
        return super().process_message(msg, cell, cell_index)


def run(
    path: Path,
    *,
    budget: int,
    timeout: int,
    live: bool,
    notebook: Any = None,
    progress: Callable[[str], None] | None = None,
) -> tuple[list[Any], dict[str, Any]]:
    """Run the notebook at a path, or else this `notebook` in that path's folder. Return its cells and its ledger.

    The cells have fresh outputs, and the file is not changed. `budget` is shared by its panels. `progress` hears how
    far the work has come.
    """
    notebook = read_notebook(path) if notebook is None else deepcopy(notebook)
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
    client = _Client(
        notebook,
        km=manager,
        timeout_func=lambda cell: max(timeout, 120) * max(panels, 1) if cell is first or cell is last else timeout,
        store_widget_state=False,
    )
    client.log.disabled, client.progress = True, progress or (lambda _: None)
    # The kernel's sockets need a selector loop, which on Windows is not the usual one.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(_execute(client, manager, path, timeout))
    for number, cell in enumerate(cells, start=1):
        # An error in showing a result, or one that a cell's tag allows, does not stop the run.
        errors = [output for output in cell.get("outputs", ()) if output.output_type == "error"]
        if errors and "raises-exception" not in cell.metadata.get("tags", ()):
            raise _failed(path, cells, number, errors[0])
    return cells, last.outputs[0].data[PAGE_TYPE]


def _failed(path: Path, cells: list[Any], number: int, error: Any) -> InputError:
    """Make the error for a cell. If rmlab refused some input there, its own message is the `cause`."""
    cause = error.evalue if error.ename == InputError.__name__ else None
    return InputError(f"{path}, {failure(cells, number, error)}", cause=cause)


async def _execute(client: _Client, manager: AsyncKernelManager, path: Path, timeout: int) -> None:
    """Start a kernel and run each cell in turn, refusing the first that fails.

    Ctrl-C cancels this, and the kernel goes with it. nbclient's own loop over the cells would swallow the Ctrl-C.
    """
    with_code = [number for number, cell in enumerate(client.nb.cells) if cell.cell_type == "code"]
    try:
        await client.async_start_new_kernel(
            cwd=str(path.resolve().parent), stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        )
        await client.async_start_new_kernel_client()
        for done, number in enumerate(with_code, start=1):
            cell = client.nb.cells[number]
            if client.kc:
                client.kc.execute(f"{_KERNEL}.checking({CHECK in cell.metadata.get('tags', ())})", silent=True)
            try:
                await client.async_execute_cell(cell, number)
            except CellExecutionError as error:
                # Of an error in showing a result, only the cell's output has the name.
                found = next((output for output in cell.outputs if output.output_type == "error"), error)
                raise _failed(path, client.nb.cells[1:], number, found) from None
            except CellTimeoutError:
                raise InputError(
                    f"{path}, cell {number}, did not finish in {timeout} seconds; --timeout allows more"
                ) from None
            except DeadKernelError:
                # nbclient takes any cancelling for the kernel's death.
                if (task := asyncio.current_task()) and task.cancelling():
                    raise asyncio.CancelledError from None
                raise InputError(f"{path}, cell {number}, killed the kernel") from None
            client.progress(f"Making the page: {done / len(with_code):4.0%}")
    finally:
        if manager.has_kernel:
            await manager.shutdown_kernel(now=True)
        if client.kc:
            client.kc.stop_channels()
