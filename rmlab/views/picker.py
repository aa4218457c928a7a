"""The menu of rule sets, and saving tuned rules so that they join it."""

import re
from collections.abc import Callable
from functools import cache
from html import escape
from pathlib import Path

import ipywidgets as w

from rmlab.errors import InputError, quote
from rmlab.rules.value import Rules
from rmlab.views.controls import look, menu

BUILT_IN = {
    "RMSS": (),
    "Ars Certo": ("ars-certo",),
    "Aernth": ("aernth",),
    "Ars Certo + Aernth": ("ars-certo", "aernth"),
}


def file_name(typed: str, suffix: str) -> Path:
    """A name typed into a panel, as a file in the notebook's folder."""
    name = typed.strip().removesuffix(suffix)
    if not re.fullmatch(r"\w[\w .+'()-]{0,99}", name):
        raise InputError(f"the name {quote(typed)} will not do for a file; use letters, digits, spaces and hyphens")
    return Path(name + suffix)


class Picker:
    """Offers the built-in rule sets on the given rules' tables, the given rules, and the rule files in this folder."""

    def __init__(self, given: Rules) -> None:
        self._given = given
        self._under = cache(lambda name: given.under(*BUILT_IN[name]))
        same = next((name for name in BUILT_IN if self._under(name) == given), None)
        self._own = None if same else f"{given} (as given)"
        self.control = menu(same or self._own, self._names(), "Rule set")

    def _names(self) -> list[str]:
        files = sorted(path.name for path in Path().glob("*.toml") if path.name != "pyproject.toml")
        return [*BUILT_IN, *filter(None, [self._own]), *files]

    def refresh(self) -> None:
        self.control.offer(self._names())

    def load(self, name: str) -> Rules:
        if name in BUILT_IN:
            return self._under(name)
        return self._given if name == self._own else Rules.load(Path(name), tables=self._given.tables.paths)


class Saver(w.HBox):  # type: ignore[misc]
    """A name and a button. An existing file is replaced only on a second press, after saying so."""

    def __init__(self, label: str, name: str, suffix: str, write: Callable[[Path, bool], object]) -> None:
        self.name = w.Text(name, **look("Save as", width="300px"))
        self.button = w.Button(description=label)
        self.note = w.HTML()
        self._label, self._suffix, self._write = label, suffix, write
        self._confirmed: Path | None = None
        self.button.on_click(self._save)
        self.name.observe(lambda _: self._ask(None), "value")
        super().__init__([self.name, self.button, self.note], layout=w.Layout(flex_flow="row wrap"))

    def _ask(self, path: Path | None) -> None:
        self._confirmed = path
        self.button.description, self.button.button_style = ("Replace it", "warning") if path else (self._label, "")

    def _save(self, _: object) -> None:
        try:
            path = file_name(self.name.value, self._suffix)
            if path.exists() and path != self._confirmed:
                self._ask(path)
                self.note.value = escape(f"{path} already exists. Replace it, or type another name.")
                return
            self._write(path, path == self._confirmed)
            self.note.value = escape(f"Saved {path} beside this notebook.")
        except InputError as error:
            self.note.value = problem(error)
        self._ask(None)


def problem(error: Exception) -> str:
    """A message for bad input, as HTML."""
    text = escape(str(error))
    return f'<div role="alert" style="color:#8a1c1c;background:#fdecea;padding:4px 10px;line-height:1.5">{text}</div>'
