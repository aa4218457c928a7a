"""Give a widget a script in the browser, however slowly the page loads."""

from functools import cache
from typing import Any, ClassVar

import anywidget
import ipywidgets as w
import traitlets

# A script defines `render`, which gets the box as its model.
_EXPORT = """
export default {
  render: async ({ model, el, host }) => render({ model: await host.getModel(`anywidget:${model.get("box_id")}`), el }),
};
"""


class Scripted(w.VBox):  # type: ignore[misc]
    """A box with a script, `_esm`, and a style sheet, `_css`. It works however long the page takes to load.

    anywidget gives a module two seconds to load, and after that drops all that the kernel sends to its widget, for good.
    So the traits and messages belong to this plain box, which has no such limit. The anywidget inside only runs the script.

    A message that is sent before the script runs is lost. What must arrive goes in a trait, which the script empties.
    """

    _esm: ClassVar[str]
    _css: ClassVar[str] = ""

    def __init__(self, *children: w.Widget, **traits: Any) -> None:
        super().__init__(**traits)
        runner = _runner(f"{type(self).__module__}.{type(self).__name__}", self._esm, self._css)
        self.children = [*children, runner(box_id=self.model_id)]


@cache
def _runner(name: str, script: str, css: str) -> type[anywidget.AnyWidget]:
    """Make the anywidget that runs one kind of box's script. anywidget keeps one style sheet for each name of a class."""
    members = {"_esm": script + _EXPORT, "_css": css, "box_id": traitlets.Unicode().tag(sync=True)}
    return type(name, (anywidget.AnyWidget,), members)
