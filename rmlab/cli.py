"""The rmlab command. It exits 0 when done, 1 for bad input and 2 for bad usage."""

import re
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track

from rmlab import launch
from rmlab.errors import InputError, listing, quote
from rmlab.tables.store import USUAL_FOLDER, import_tables

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
_MOST_ERRORS = 30
_PASS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}


@app.callback()
def about() -> None:
    """Exact Rolemaster combat odds: see what a rule really does."""


@app.command(context_settings=_PASS_ON, options_metavar="[DIR] [JUPYTERLAB OPTIONS]")
def lab(context: typer.Context) -> None:
    """Open JupyterLab on the start notebook.

    In the checkout this opens notebooks/. Elsewhere it first copies the notebooks into DIR (rmlab-notebooks unless
    given), and never replaces a file that is there.
    """
    options = list(context.args)
    folder = Path(options.pop(0)) if options and not options[0].startswith("-") else None
    launch.lab(launch.notebook_folder(folder), options)


@app.command(context_settings=_PASS_ON)
def serve(context: typer.Context, notebook: Path) -> None:
    """Show a notebook as a live page with no code, for a class. Further options go to Voila."""
    launch.serve(notebook, list(context.args))


@app.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(help="Files or folders: CSV, TSV, text, xlsx, ods or Foundry JSON.")],
    to: Annotated[Path, typer.Option(help="The folder to store them in.")] = Path(USUAL_FOLDER),
    fix: Annotated[bool, typer.Option("--fix", help="Take the suggestions, and list each change.")] = False,
    keep: Annotated[bool, typer.Option("--keep", help="Take readable cells as typed.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace stored tables that differ.")] = False,
    notes: Annotated[bool, typer.Option("--notes", help="List slight dips too.")] = False,
) -> None:
    """Check your own tables and store the sound ones. Exits 1 if any is held back."""
    progress = partial(track, description="Checking", console=Console(stderr=True))
    report = import_tables(paths, to, fix=fix, keep=keep, overwrite=overwrite, progress=progress)
    unlisted = 0
    for each in report.checked:
        for change in each.changes * (not each.errors):
            _say(f"fixed: {change.where}: {quote(change.cell)} is now {quote(change.suggestion)}")
        for error in each.errors[:_MOST_ERRORS]:
            _say(f"error: {error}")
        if len(each.errors) > _MOST_ERRORS:
            _say(f"error: {each.file}: and {len(each.errors) - _MOST_ERRORS:,} more, which rm.check_tables lists")
        for note in (finding for finding in each.findings if finding.level == "note" and finding not in each.changes):
            if notes or note.at is None or note.suggestion:
                _say(f"note: {note}")
            else:
                unlisted += 1
    _say(f"Tables in {to}: {report}." + f" --notes lists {unlisted} slight dips." * bool(unlisted))
    if report.held_back:
        _say(f"Held back: {listing(report.held_back, 'and')}. Mend the files, or use --fix or --keep.")
        raise typer.Exit(1)


def _say(text: str, *, error: bool = False) -> None:
    """Users' text reaches the terminal with no control characters."""
    typer.echo(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text), err=error)


def main() -> None:
    try:
        app()
    except InputError as error:
        _say(f"rmlab: {error}", error=True)
        sys.exit(1)
