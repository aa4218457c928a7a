"""Open the screen that a kind of chart calls for. Most get a plain panel."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from rmlab.charts.asking import ask
from rmlab.charts.kinds import VIEWS
from rmlab.core.rule_set import RulesLike
from rmlab.errors import InputError, named, quote
from rmlab.lab.character.screen import CHARACTER, CharacterPanel
from rmlab.lab.encounter.screen import CAMPAIGN, ENCOUNTER, PartyPanel
from rmlab.lab.fighter.form import FIGHTER_FORM
from rmlab.lab.panel.following import Following
from rmlab.lab.panel.panel import Panel
from rmlab.lab.panel.plain import MENUS, PLAIN, WITH_HOUSE_NUMBERS
from rmlab.lab.panel.setup import PanelCall
from rmlab.lab.weapon.form import WEAPON_FORM

# The charts that have a kind of panel of their own, and those that have a setup of their own.
_PANELS = {"build": CharacterPanel, "encounter": PartyPanel, "campaign": PartyPanel}
_SETUPS = {
    "build": CHARACTER,
    "encounter": ENCOUNTER,
    "campaign": CAMPAIGN,
    "fighter": FIGHTER_FORM,
    "design": WEAPON_FORM,
    "duel": WITH_HOUSE_NUMBERS,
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
    follows: Panel | None = None,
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
    follows
        An earlier panel. This one takes its rules as tuned, its baseline, and each input that both charts have, such
        as the fighters or the weapon, apart from those given here. It keeps in step as that one's controls move.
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
    >>> rm.panel("heatmap", follows=armor).rules
    Rules(Ars Certo, armor.base = 10)
    """
    if follows is not None and not isinstance(follows, Panel):
        raise InputError(f"follows is {quote(follows)}; give a panel that you have named, as in first = rm.panel(...)")
    own = {name for name, given in {"rules": rules, "baseline": baseline}.items() if given is not None}
    # The cell is checked against the leader as its own cell made it, whatever a user has picked there since.
    led_by = None if follows is None else follows.now.at({}).question
    if led_by and rules is None:
        rules = led_by.without_my_weapons().rules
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
    following = None
    if led_by:
        own |= {question.view.name_of(name, question.untuned, question.baseline) for name in values if name != "traits"}
        following = Following(question, own)
        question = following.question_after(led_by)
    call = PanelCall(_SETUPS.get(kind, PLAIN), question, spans, title, following=following)
    return _PANELS.get(kind, Panel)(call, follows)
