"""Tells each screen when something may have been saved, in this notebook or in another."""

from collections.abc import Callable
from pathlib import Path
from weakref import WeakSet

import anywidget

_everyone: "WeakSet[News]" = WeakSet()


class News(anywidget.AnyWidget):
    """An unseen part of a screen, which also brings the style sheet.

    It calls `look_again` when any screen saves, and when the user comes back to this one, since code may have saved.
    """

    _esm = Path(__file__).with_name("news.js").read_text("utf-8")
    _css = Path(__file__).with_name("panel.css").read_text("utf-8")

    def __init__(self, look_again: Callable[[], None] = lambda: None) -> None:
        super().__init__()
        self.on_msg(lambda *_: look_again())
        _everyone.add(self)

    def copy(self, text: str) -> None:
        """Put a text on the clipboard, if the browser allows it."""
        self.send({"copy": text})


def announce() -> None:
    """Say that something has been saved. The browser tells each screen that is in view, in any notebook."""
    for each in list(_everyone):
        each.send({"saved": True})
