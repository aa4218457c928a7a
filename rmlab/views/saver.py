"""A name and some buttons that write files beside the notebook, or download them from a served page."""

import os
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import ipywidgets as w

from rmlab.errors import InputError, listing
from rmlab.launch import is_served
from rmlab.tables.writers import check_file_stem
from rmlab.views.controls import look, problem, wrapping_row
from rmlab.views.download import Downloader
from rmlab.views.question import Output


class Saver(w.VBox):  # type: ignore[misc]
    """An existing file is replaced only by the button `replace`, which shows when we ask. `subject` gives what to write."""

    def __init__(
        self, name: str, outputs: Sequence[Output], subject: Callable[[], Any], done: Callable[[], None] = lambda: None
    ) -> None:
        self.name = w.Text(name, **look("Save as", width="190px") | {"style": {"description_width": "60px"}})
        self.buttons = {
            output.label: w.Button(description=output.label, layout=w.Layout(width="auto")) for output in outputs
        }
        self.note = w.HTML()
        self.replace = w.Button(
            description="Replace", button_style="warning", layout=w.Layout(width="auto", display="none")
        )
        self.downloader = Downloader() if is_served() else None
        self._subject, self._done = subject, done
        self._asked_about: Output | None = None
        for output in outputs:
            self.buttons[output.label].on_click(lambda _, output=output: self._save(output, overwrite=False))
        self.replace.on_click(self._confirmed)
        self.name.observe(lambda _: self._tell(""), "value")
        rows = [
            wrapping_row([self.name, *self.buttons.values()]),
            # This row adds nothing to the width. So the buttons above stay where they are when it fills, and the second
            # half of a double click lands on the same button as the first.
            wrapping_row([self.note, self.replace], width="0", min_width="100%"),
        ]
        if self.downloader:
            rows.append(self.downloader)
        super().__init__(rows, layout=w.Layout(flex="1 1 auto"))

    def _tell(self, html: str, *, asking_about: Output | None = None) -> None:
        self.note.value, self._asked_about = html, asking_about
        self.replace.layout.display = None if asking_about else "none"

    def _confirmed(self, _: object) -> None:
        if self._asked_about:
            self._save(self._asked_about, overwrite=True)

    def _save(self, output: Output, *, overwrite: bool) -> None:
        name = self.name.value.strip()
        try:
            check_file_stem(name)
            subject, paths = self._subject(), output.files(name)
            if self.downloader:
                with self.downloader.catching(name) as download:
                    output.write(subject, name, False)
                self._tell(escape(f"Downloaded {download.name}."))
            elif not overwrite and (taken := [path for path in paths if os.path.lexists(path)]):
                question = f"This would replace {listing(taken, 'and')}. Press Replace, or type another name."
                self._tell(escape(question), asking_about=output)
            else:
                output.write(subject, name, overwrite)
                self._tell(escape(f"Saved {listing(paths, 'and')} beside this notebook."))
                self._done()
        except InputError as error:
            self._tell(problem(error))
