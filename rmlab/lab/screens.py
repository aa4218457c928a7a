"""Open the screen that a kind of chart calls for. Most get a plain panel."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import polars as pl

from rmlab.charts.asking import ask
from rmlab.charts.kinds import VIEWS
from rmlab.charts.question import Question
from rmlab.core.rule_set import RulesLike
from rmlab.errors import named
from rmlab.lab.character.screen import CharacterPanel
from rmlab.lab.encounter.screen import campaign_panel, encounter_panel
from rmlab.lab.fighter.form import FIGHTER_FORM
from rmlab.lab.panel.panel import Panel
from rmlab.lab.panel.plain import MENUS, PLAIN
from rmlab.lab.panel.setup import PanelCall, Setup, Spans
from rmlab.lab.weapon.form import WEAPON_FORM

# It makes a panel from the question in the code, the controls that the code asks for, and its title.
_Opener = Callable[[Question, Spans, str | None], Panel]


def _with_setup(setup: Setup) -> _Opener:
    return lambda first, spans, title: Panel(PanelCall(setup, first, spans, title))


_SCREENS: dict[str, _Opener] = {
    "fighter": _with_setup(FIGHTER_FORM),
    "design": _with_setup(WEAPON_FORM),
    "build": CharacterPanel,
    "encounter": encounter_panel,
    "campaign": campaign_panel,
}


def panel(
    view: str = "lines",
    *,
    controls: Iterable[str] | Mapping[str, Any] = (),
    rules: RulesLike = None,
    baseline: RulesLike = None,
    scenarios: pl.DataFrame | None = None,
    title: str | None = None,
    axis: tuple[float, float] | None = None,
    **values: Any,
) -> Panel:
    """Show a chart with controls, in a notebook. It sets a rule set beside base RMSS or another baseline.

    Parameters
    ----------
    view
        The kind of chart, such as "lines", "heatmap", "hits", "duel" or "worth". docs/reference.md lists them all.
    controls
        The columns and settings that get a control. It may also map each name to its slider's (from, to) or (from,
        to, step), or to a list of choices. False leaves out a control that the chart would have, as in
        `{"rules": False, "measure": False}`.
    rules
        The rule set: a Rules, a name such as "ars-certo", a rule file, or a list of names and files to lay on each
        other. None is base RMSS.
    baseline
        The rule set to compare with, given in the same way. None is base RMSS.
    scenarios
        Your own frame of attacks, for the "scenarios", "split", "sensitivity" and "solve" charts.
    title
        A title in place of the chart's own.
    axis
        The (from, to) of the axis of values, to keep it still so that a reader sees the lines move. It still grows to
        hold data beyond those, and is let go if the reader chooses another measure.
    **values
        Scenario columns, settings, and the chart's own options, such as `x` and `measure`. A list of values gives a
        line for each. A setting has a dot in its name, so give it as `**{"armor.base": 10}`.

    Returns
    -------
    Panel
        A widget, which shows when it is the last thing in a cell.

    Examples
    --------
    >>> import rmlab as rm
    >>> armor = rm.panel(x="at", weapon=["mace", "rapier"], ob=80, controls=["ob", "armor.base"], rules="ars-certo")
    >>> armor.controls["armor.base"].value = 10
    >>> armor.rules
    Rules(Ars Certo, armor.base = 10)
    """
    question = ask(view, rules, values, baseline, scenarios, axis)
    names = [controls] if isinstance(controls, str) else controls
    spans = names if isinstance(names, Mapping) else dict.fromkeys(names)
    asked_for = {
        name if name in MENUS and span is False else question.view.name_of(name, question.chosen): span
        for name, span in spans.items()
    }
    screen = _SCREENS.get(named("chart", view, VIEWS), _with_setup(PLAIN))
    return screen(question, dict.fromkeys(question.view.controls) | asked_for, title)
