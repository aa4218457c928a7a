"""Show how far some fights have got."""

from collections.abc import Iterator
from contextlib import contextmanager

import ipywidgets as w

from rmlab.fight.progress import watching
from rmlab.lab.widgets.layout import set_visible


class Progress(w.FloatProgress):  # type: ignore[misc]
    """A bar that shows only while fights are being played."""

    def __init__(self) -> None:
        super().__init__(max=1, layout=w.Layout(display="none", width="160px"))

    @contextmanager
    def following(self) -> Iterator[None]:
        """Show the bar during a block, and move it as the block's fights are played."""
        set_visible(self, True)
        try:
            with watching(lambda done: setattr(self, "value", done)):
                yield
        finally:
            set_visible(self, False)
            self.value = 0
