"""Show under a panel which balance aims hold."""

from contextlib import nullcontext
from html import escape

import ipywidgets as w

from rmlab.core.layers.aims import Aim
from rmlab.core.rule_set import Rules
from rmlab.errors import InputError
from rmlab.lab.panel.progress import Progress
from rmlab.lab.widgets.layout import Message, button, row, set_visible
from rmlab.workbench.aims import check_size, judge

_GREEN, _RED, _GREY = "var(--jp-success-color0)", "var(--jp-error-color0)", "var(--jp-ui-font-color2)"
_MARKS = {True: ("✔ Holds", _GREEN), False: ("✘ Fails", _RED), None: ("? Not run", _GREY)}


class AimsList(w.VBox):  # type: ignore[misc]
    """A line for each aim, with its verdict. Exact aims follow the sliders, and those about duels are run on a button."""

    def __init__(self) -> None:
        self.list, self.progress = Message(), Progress()
        self.run = button(
            "Run the duels", lambda: self._check(sampled=True), tooltip="Judge the aims that are about duels."
        )
        set_visible(self.run, False)
        self._rules: Rules | None = None
        super().__init__([self.list, row([self.run, self.progress])])

    def follow(self, rules: Rules) -> None:
        """Judge the exact aims again, if the rules have changed."""
        if self._rules is None or not rules.is_repeatable or (rules.aims, rules) != (self._rules.aims, self._rules):
            self._rules = rules
            set_visible(self.run, any(aim.sampled for aim in rules.aims))
            self._check(sampled=False)

    def _check(self, *, sampled: bool) -> None:
        if (rules := self._rules) is None:
            return
        with self.list.refusing():
            check_size([aim for aim in rules.aims if sampled or not aim.sampled], rules)
            with self.progress.following() if sampled else nullcontext():
                self.list.value = "".join(_judged(aim, rules, sampled=sampled) for aim in rules.aims)


def _judged(aim: Aim, rules: Rules, *, sampled: bool) -> str:
    """Judge an aim, and write its line. One that cannot be judged says why there, and does not hide the others."""
    try:
        holds, sure, found = judge(aim, rules, sampled=sampled)
    except InputError as error:
        return _line("! Cannot be judged", _RED, aim.name, str(error))
    mark, colour = _MARKS[holds]
    if sure is False:
        mark += " (too close to be sure)"
    return _line(mark, colour, aim.name, "" if holds is None else found)


def _line(mark: str, colour: str, name: str, detail: str) -> str:
    """Write an aim's verdict, name and detail as HTML."""
    # Mixed with the colour of text, a mark stands out from both the light and the dark theme.
    ink = f"color-mix(in srgb, {colour} 70%, var(--jp-ui-font-color0))"
    quiet = f'<span style="color:{_GREY}"> · {escape(detail)}</span>' if detail else ""
    return (
        '<div style="padding:1px 2px 1px 18px; text-indent:-16px">'
        f'<b style="color:{ink}">{mark}</b> {escape(name)}{quiet}</div>'
    )
