"""Run the rmlab command. It exits 0 when done, 1 for bad input, 2 for bad usage and 130 on Ctrl-C."""

import io
import os
import re
import shlex
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer
from rich.console import Console
from rich.progress import track

from rmlab import limits
from rmlab.core.rule_set import Rules
from rmlab.errors import InputError, listing, quote
from rmlab.files import home
from rmlab.files.disk import as_path, from_here
from rmlab.files.notebooks import find_notebook, find_to_show, new_notebook, notebook_folder
from rmlab.files.tables.findings import Checked, all_errors
from rmlab.files.tables.loading import as_paths
from rmlab.files.tables.readers import SUFFIXES
from rmlab.files.tables.store import import_tables
from rmlab.lab import launch
from rmlab.workbench.aims import check_aims

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
_PASS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}


@app.callback()
def about() -> None:
    """Exact Rolemaster combat odds: see what a rule really does."""


@app.command(context_settings=_PASS_ON, options_metavar="[DIR or NOTEBOOK] [JUPYTERLAB OPTIONS]")
def lab(context: typer.Context) -> None:
    """Open JupyterLab on the start notebook, or on a NOTEBOOK.ipynb, by its path or its name in the lab.

    In a lab this opens that lab, and in the checkout notebooks/. Elsewhere it first copies the notebooks into DIR
    (rmlab-notebooks unless given), and never replaces a file that is there.
    """
    options = list(context.args)
    given = as_path(options.pop(0), "the folder") if options and not options[0].startswith("-") else None
    if given and given.suffix.lower() == ".ipynb" and not given.is_dir():
        launch.open_notebook(find_notebook(given), options)
    else:
        launch.lab(notebook_folder(given), options)


@app.command(context_settings=_PASS_ON)
def serve(
    context: typer.Context,
    lessons: Annotated[
        Path, typer.Argument(readable=False, help="A folder or a notebook, by its path or its name in the lab.")
    ],
    pupils: Annotated[
        int,
        typer.Option(
            min=1, max=limits.PUPILS, help="How many may have a lesson open at once. Windows allows 35 at most."
        ),
    ] = limits.USUAL_PUPILS,
    room: Annotated[bool, typer.Option("--room", help="Let in the other computers on your network.")] = False,
) -> None:
    """Show a course or one notebook as live pages with no code, for a class. Further options go to Voila."""
    from rmlab.pages.serve.server import serve

    serve(find_to_show(lessons), list(context.args), pupils=pupils, room=room)


@app.command("import")
def import_(
    paths: Annotated[list[str], typer.Argument(help="Files or folders: CSV, TSV, text, xlsx, ods or Foundry JSON.")],
    to: Annotated[
        str | None, typer.Option(help="The folder to store them in; the lab's my-tables unless given.")
    ] = None,
    fix: Annotated[bool, typer.Option("--fix", help="Take the suggestions, and list each change.")] = False,
    keep: Annotated[bool, typer.Option("--keep", help="Take readable cells as typed.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace stored tables that differ.")] = False,
    notes: Annotated[bool, typer.Option("--notes", help="List slight dips too.")] = False,
) -> None:
    """Check your own tables and store the sound ones. Exits 1 if any is held back, or there is none."""
    folder = from_here(home.home() / home.TABLES) if to is None else as_path(to, "--to")
    progress = partial(track, description="Checking", console=Console(stderr=True))
    report = import_tables(as_paths(paths), folder, fix=fix, keep=keep, overwrite=overwrite, progress=progress)
    unlisted = sum(_tell_findings(each, all_notes=notes) for each in report.checked)
    _say(f"Tables in {folder}: {report}." + (f" --notes lists {unlisted} slight dips." if unlisted else ""))
    if report.held_back:
        errors = [error for each in report.checked for error in each.errors]
        advice = ""
        if any(error.suggestion or error.key for error in errors):
            advice = " Mend the files, or use --fix or --keep."
        _say(f"Held back: {listing(report.held_back, 'and')}.{advice}")
        raise typer.Exit(1)
    if not report.stored and not report.unchanged:
        raise InputError(f"there is no table to store in {listing(paths)}")


def _tell_findings(table: Checked, *, all_notes: bool) -> int:
    """Print what was fixed in a table, its errors and its notes. Return how many slight dips were not listed."""
    if not table.errors:
        for change in table.changes:
            _say(f"fixed: {change.where}: {quote(change.cell)} is now {quote(change.suggestion)}")
    else:
        _say(f"error: {all_errors(table.errors)}")
    notes = [finding for finding in table.findings if finding.level == "note" and finding not in table.changes]
    listed = [note for note in notes if all_notes or note.at is None or note.suggestion]
    for note in listed:
        _say(f"note: {note}")
    return len(notes) - len(listed)


@app.command()
def check(rules: Annotated[str, typer.Argument(help="A rule file with [[aims]], by its path or its name.")]) -> None:
    """Say which of a rule file's balance aims hold. Exits 1 if one fails."""
    if Path(rules).suffix.lower() in set(SUFFIXES) - {".txt"}:
        raise InputError(f"{rules} is not a rule file; to check a table, use rmlab import")
    found = check_aims(Rules.load(rules))
    for aim, holds, sure, said in found.rows():
        doubt = "" if sure else ", but too close to be sure"
        _say(f"{'holds' if holds else 'FAILS'}{doubt}: {aim}; {said}")
    _say(
        f"{found['holds'].sum()} of {found.height} aims hold."
        if found.height
        else f"{rules} is sound, and states no aims."
    )
    if not found["holds"].all():
        raise typer.Exit(1)


@app.command()
def new(kind: Literal["post", "lesson"], name: str) -> None:
    """Start a post or a lesson, as NAME.ipynb in the lab's posts/ or learn/. A NAME with a folder in it is a path."""
    path = new_notebook(kind, name)
    _say(f"Wrote {from_here(path)}.")
    _say(f"Open it with:  rmlab lab {_as_argument(path)}")
    _say(f"Share it with: rmlab publish {_as_argument(path)}")


@app.command()
def publish(
    notebooks: Annotated[
        list[Path], typer.Argument(readable=False, help="A notebook for one page; several, or a folder, for a site.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", readable=False, help="The page, or the site's folder.")
    ] = None,
    format: Annotated[Literal["html", "markdown"], typer.Option(help="Markdown has PNG charts, for forums.")] = "html",
    code: Annotated[bool, typer.Option("--code", help="Show the code.")] = False,
    budget: Annotated[int, typer.Option(min=0, help="The kB of data for a page's controls.")] = 1000,
    timeout: Annotated[int, typer.Option(min=1, help="The seconds that one cell may take.")] = 120,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a file that rmlab did not make.")] = False,
) -> None:
    """Run notebooks and write pages that open offline. If a cell fails, nothing is written."""
    from rmlab.pages.publish.site import publish

    markdown = format == "markdown"
    found = [from_here(find_to_show(notebook)) for notebook in notebooks]
    if not output and len(found) == 1 and found[0].is_file() and notebooks[0] == Path(notebooks[0].name):
        # The page of a notebook that is given by its name goes here, wherever in the lab that notebook is.
        output = Path(found[0].name).with_suffix(".md" if markdown else ".html")
    for page in publish(
        found,
        output and as_path(output, "--output"),
        markdown=markdown,
        code=code,
        budget=budget * 1000,
        timeout=timeout,
        overwrite=overwrite,
        tell=_say,
    ):
        _say(f"Wrote {page} ({page.stat().st_size / 1000:,.0f} kB)")


@app.command()
def report(
    rules: Annotated[list[str], typer.Argument(help="A rule set, by its name or its file. Of several, the last.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", readable=False, help="The page; or a NAME.ipynb, to start a post from."),
    ] = None,
    baseline: Annotated[
        list[str] | None, typer.Option("--compare-with", help="Another rule set than the one that it is built on.")
    ] = None,
    party: Annotated[
        list[str] | None, typer.Option(help="A saved party or a spreadsheet; or, repeated, one fighter each.")
    ] = None,
    foes: Annotated[
        list[str] | None, typer.Option(help="Its foes, in the same way. They are picked if not given.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Another seed rolls other dice.")] = 0,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a file that rmlab did not make.")] = False,
) -> None:
    """Write one page on what a rule does to a blow, a fight and a campaign. It opens offline."""
    from rmlab.pages.report import write_report

    names = {"rules": rules, "baseline": baseline, "party": party, "foes": foes}
    written = write_report(
        names, seed, output and as_path(output, "--output"), overwrite=overwrite, progress=_show_progress
    )
    if written.suffix == ".ipynb":
        _say(f"Wrote {written}. Open it with:  rmlab lab {_as_argument(written)}")
    else:
        _say(f"Wrote {written} ({written.stat().st_size / 1000:,.0f} kB)")


def _show_progress(line: str) -> None:
    """Say how far some work has come. On a terminal, each line takes the place of the last."""
    if sys.stderr.isatty():
        typer.echo(f"\r{line:30}", nl=line.endswith("100%"), err=True)
    else:
        _say(line, error=True)


def _as_argument(notebook: Path) -> str:
    """Find the shortest way to name a notebook in a command, in quotes if the shell needs them."""
    word = str(from_here(notebook))
    with suppress(InputError):  # Its name alone is not enough.
        if find_notebook(notebook.name).samefile(notebook):
            word = notebook.name
    if word.startswith("-"):
        word = str(notebook.absolute())
    if re.fullmatch(r"[\w./-]+", word):
        return word
    return f'"{word}"' if os.name == "nt" else shlex.quote(word)


def _say(text: str, *, error: bool = False) -> None:
    """Print a line, with a question mark for each control character that a user's text has."""
    typer.echo(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text), err=error)


def main() -> None:
    """Run the command, and end on bad input or a failing disk with one line and no traceback."""
    # Windows writes redirected output in cp1252, which lacks most of the characters that a name may have.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except InputError as error:
        _say(f"rmlab: {error}", error=True)
        sys.exit(1)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        _say(f"rmlab: {where}{error.strerror or error}", error=True)
        sys.exit(1)
