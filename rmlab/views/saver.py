"""A name and some buttons that write files beside the notebook."""

import os
from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as w

from rmlab.errors import InputError, listing, quote
from rmlab.tables.writers import file_stem
from rmlab.views.controls import look, problem
from rmlab.views.question import Output


class Saver(w.HBox):  # type: ignore[misc]
    """An existing file is replaced only on a second press, after saying so. `subject` gives what the outputs write."""

    def __init__(
        self, name: str, outputs: Sequence[Output], subject: Callable[[], Any], done: Callable[[], None] = lambda: None
    ) -> None:
        self.name = w.Text(name, **look("Save as", width="190px") | {"style": {"description_width": "60px"}})
        self.buttons = {
            output.label: w.Button(description=output.label, layout=w.Layout(width="auto")) for output in outputs
        }
        self.note = w.HTML()
        self._subject, self._done = subject, done
        self._warned: tuple[str, str] | None = None
        for output in outputs:
            self.buttons[output.label].on_click(lambda _, output=output: self._save(output))
        super().__init__([self.name, *self.buttons.values(), self.note], layout=w.Layout(flex_flow="row wrap"))

    def _save(self, output: Output) -> None:
        name = self.name.value.strip()
        confirmed, self._warned = self._warned == (output.label, name), None
        try:
            if not name or file_stem(name) != name:
                raise InputError(
                    f'the name {quote(name)} will not do for a file; leave out / \\ : * ? " < > | and a leading dot'
                )
            paths: list[Path] = output.files(name)
            if not confirmed and (taken := [path for path in paths if os.path.lexists(path)]):
                self._warned = output.label, name
                self.note.value = escape(
                    f"{taken[0]} already exists. Press {output.label} again to replace it, or type another name."
                )
                return
            output.write(self._subject(), name, confirmed)
            self.note.value = escape(f"Saved {listing(paths, 'and')} beside this notebook.")
            self._done()
        except InputError as error:
            self.note.value = problem(error)
