"""Tell one fight blow by blow, under a chart. The measures are in widgets/chart.css."""

import re
from collections.abc import Sequence
from html import escape
from itertools import groupby

import ipywidgets as w

from rmlab.lab.widgets.layout import row, set_stale, set_visible

_WHEN = re.compile(r"(Round \d+|[\d.]+ s|After the fight): ")


def steps_html(steps: Sequence[str]) -> str:
    """Write a fight's steps as HTML, with each round named once beside all that happens in it."""
    parts = []
    for when, together in groupby(steps, key=lambda step: found[1] if (found := _WHEN.match(step)) else ""):
        told = "".join(f"<dd>{escape(step.removeprefix(f'{when}: '))}</dd>" for step in together)
        parts.append(f"<div><dt>{when}</dt>{told}</div>")
    return f'<dl class="rmlab-steps" tabindex="0" aria-label="The fight, blow by blow">{"".join(parts)}</dl>'


def story_html(story: Sequence[str]) -> str:
    """Write a fight's heading and steps as HTML, for a published page."""
    return f"<strong>{escape(story[0])}</strong>{steps_html(story[1:])}" if story else ""


class ReplayBox(w.VBox):  # type: ignore[misc]
    """The box that holds a replay. `controls` stand beside its heading."""

    def __init__(self, controls: w.Widget) -> None:
        self.heading, self.steps = w.Label(), w.HTML()
        super().__init__([row([self.heading, controls]), self.steps])
        self.add_class("rmlab-story")

    def show(self, story: Sequence[str], *, is_current: bool) -> None:
        set_visible(self, bool(story))
        self.heading.value, self.steps.value = (story[0], steps_html(story[1:])) if story else ("", "")
        set_stale(self.steps, not is_current)
