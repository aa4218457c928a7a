"""Which balance aims hold, under a panel."""

from html import escape

import ipywidgets as w

from rmlab.errors import InputError
from rmlab.fight.simulate import watching
from rmlab.ruleset.value import Rules
from rmlab.views.controls import problem
from rmlab.workbench.aims import check_aims

_MARKS = {True: ("✔ Holds", "#00684a"), False: ("✘ Fails", "#a8321c"), None: ("? Not run", "#5c6570")}


def _line(aim: str, holds: bool | None, sure: bool | None, found: str) -> str:
    verdict, colour = _MARKS[holds]
    if sure is False:
        verdict += " (too close to be sure)"
    detail = "" if holds is None else escape(found)
    return f'<b style="color:{colour}">{verdict}</b> {escape(aim)} <small>{detail}</small>'


class AimsList(w.VBox):  # type: ignore[misc]
    """Exact aims follow the sliders. Those about duels are run on a button."""

    def __init__(self) -> None:
        self.list, self.progress = w.HTML(), w.FloatProgress(max=1, layout=w.Layout(display="none"))
        self.run = w.Button(description="Run the duels", layout=w.Layout(display="none"))
        self.run.on_click(lambda _: self._check(sampled=True))
        self._rules: Rules | None = None
        super().__init__([self.list, w.HBox([self.run, self.progress])])

    def follow(self, rules: Rules) -> None:
        if self._rules is None or not rules.is_repeatable or (rules.aims, rules) != (self._rules.aims, self._rules):
            self._rules = rules
            self.run.layout.display = None if any(aim.sampled for aim in rules.aims) else "none"
            self._check(sampled=False)

    def _check(self, *, sampled: bool) -> None:
        if self._rules is None or not self._rules.aims:
            self.list.value = ""
            return
        self.progress.layout.display = None if sampled else "none"
        try:
            with watching(lambda done: setattr(self.progress, "value", done)):
                found = check_aims(self._rules, sampled=sampled)
            lines = (_line(*row) for row in found.rows())
            self.list.value = f'<div style="line-height:1.6">{"<br>".join(lines)}</div>'
        except InputError as error:
            self.list.value = problem(error)
        finally:
            self.progress.layout.display = "none"
