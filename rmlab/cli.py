"""The rmlab command. It exits 0 when done, 1 for bad input and 2 for bad usage."""

import sys
from pathlib import Path

import typer

from rmlab import launch
from rmlab.errors import InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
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


def main() -> None:
    try:
        app()
    except InputError as error:
        typer.echo(f"rmlab: {error}", err=True)
        sys.exit(1)
