"""Write the report on a rule set: fill in its template, and publish that or keep it as a notebook."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import nbformat

from rmlab.core.tables.file_stems import file_stem
from rmlab.errors import InputError
from rmlab.files.disk import relative
from rmlab.files.notebooks import report_notebook, write_notebook
from rmlab.lab.report.report import report
from rmlab.pages.publish.document import Document
from rmlab.pages.publish.page import page
from rmlab.pages.publish.run import run
from rmlab.pages.publish.writing import Record, digest, write_pages

# The bytes of data for each chart's controls, and the seconds that a cell may take on a slow machine.
_BUDGET, _TIMEOUT = 400_000, 600


def write_report(
    names: Mapping[str, Sequence[str] | None],
    seed: int,
    output: Path | None,
    *,
    overwrite: bool,
    progress: Callable[[str], None],
) -> Path:
    """Write a report as a page, or as a notebook if `output` names one. Return the file.

    `names` has the names or the files of each argument of `report`. They are all checked before any fight is played.
    """
    given = {argument: list(each) for argument, each in names.items() if each}
    name = report(**given, seed=seed).name
    output = output or Path()
    if output.is_dir():
        output /= f"{file_stem(name)}.html"
    if output.suffix.lower() not in (".html", ".htm", ".ipynb"):
        raise InputError(f"{output} is no page; give a name that ends in .html, or in .ipynb to start a post")
    is_a_post, target = output.suffix.lower() == ".ipynb", output.parent.resolve() / output.name
    folder = target.parent if is_a_post else Path.cwd()
    arguments = {argument: _as_code(each, folder) for argument, each in given.items()}
    notebook = report_notebook(arguments | ({"seed": str(seed)} if seed else {}))
    if is_a_post:
        write_notebook(notebook, output, overwrite=overwrite)
        return output
    if target.is_file() and not overwrite and Record().files_of(target).get(target) != digest(target.read_bytes()):
        raise InputError(f"{output} is there already; choose another name, or use --overwrite to replace it")
    path = Path("the report")
    try:
        filled_in = nbformat.from_dict(notebook)
        cells, ledger = run(path, budget=_BUDGET, timeout=_TIMEOUT, live=True, notebook=filled_in, progress=progress)
    except InputError as error:
        # The user has seen no cells.
        raise InputError(error.cause) if error.cause else error from None
    html = page(Document(path, cells, ledger, code=False), {}, None)
    write_pages({target: {target: html.encode()}}, None, overwrite=overwrite, tell=progress)
    return output


def _as_code(names: Sequence[str], folder: Path) -> str:
    """Write some names as an argument in a notebook in this folder. A file goes by its path from there."""
    found = [relative(Path(name).resolve(), folder) if os.path.isfile(name) else name for name in names]  # noqa: PTH113
    return repr(found if found[1:] else found[0])
