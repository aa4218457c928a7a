"""Tell each screen when something may have been saved, in this notebook or in another; and copy its code."""

from collections.abc import Callable
from pathlib import Path
from weakref import WeakSet

import traitlets

from rmlab.lab.widgets.layout import Message
from rmlab.lab.widgets.scripted import Scripted

_everyone: "WeakSet[News]" = WeakSet()


class News(Scripted):
    """The last part of a screen, which also brings the style sheet and the script that searches its menus.

    It is unseen until its `note` says how a copy went. It calls `look_again` when any screen saves, and when
    the user comes back to this one, since code may have saved.
    """

    _esm = "".join(Path(__file__).with_name(name).read_text("utf-8") for name in ("finder.js", "news.js"))
    _css = Path(__file__).with_name("panel.css").read_text("utf-8")
    # A text for the clipboard, until the browser has taken it.
    to_copy = traitlets.Unicode().tag(sync=True)

    def __init__(self, look_again: Callable[[], None] = lambda: None) -> None:
        self.note, self._look_again = Message(), look_again
        super().__init__(self.note)
        self.on_msg(self._hear)
        _everyone.add(self)

    def copy(self, text: str) -> None:
        """Put the code that a screen shows on the clipboard. It counts as not copied until the browser says that it is."""
        self.note.tell("Not copied yet. You can also select the code in the box above, and copy it yourself.")
        self.to_copy = text

    def nudge(self) -> None:
        """Have the browser call `look_again` after a pause, so that a drag of another screen's slider is not held up."""
        self.send({"saved": False})

    def _hear(self, _: object, message: dict[str, bool], __: object) -> None:
        """Act on a message from news.js: how a copy went, or else that it is time to look again."""
        if "copied" not in message:
            self._look_again()
        elif message["copied"]:
            self.note.tell("Copied. Paste it into a cell.")
        else:
            self.note.refuse(
                "Not copied: the browser did not let rmlab use the clipboard. "
                "The code is selected in the box above, so press Ctrl+C, or ⌘C on a Mac."
            )


def announce() -> None:
    """Say that something has been saved. The browser tells each screen that is in view, in any notebook."""
    for each in list(_everyone):
        each.send({"saved": True})
