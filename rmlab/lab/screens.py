"""Open the screen that a kind of chart calls for. Most get a plain panel."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from rmlab.charts.asking import ask
from rmlab.charts.kinds import VIEWS
from rmlab.core.rule_set import RulesLike
from rmlab.errors import named
from rmlab.lab.character.screen import CharacterPanel
from rmlab.lab.encounter.screen import PartyPanel
from rmlab.lab.fighter.form import FIGHTER_FORM
from rmlab.lab.panel.panel import Panel
from rmlab.lab.panel.plain import MENUS, PLAIN, WITH_HOUSE_NUMBERS
from rmlab.lab.panel.setup import PanelCall
from rmlab.lab.weapon.form import WEAPON_FORM

# The charts that have a kind of panel of their own, and those that need only another setup.
_PANELS = {"build": CharacterPanel, "encounter": PartyPanel, "campaign": PartyPanel}
_SETUPS = {"fighter": FIGHTER_FORM, "design": WEAPON_FORM, "duel": WITH_HOUSE_NUMBERS}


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
        name
        if name in MENUS and span is False
        else question.view.name_of(name, question.untuned, question.baseline): span
        for name, span in spans.items()
    }
    kind, spans = named("chart", view, VIEWS), dict.fromkeys(question.view.controls) | asked_for
    if kind in _PANELS:
        return _PANELS[kind](question, spans, title)
    return Panel(PanelCall(_SETUPS.get(kind, PLAIN), question, spans, title))
