"""Turn the arguments of `panel` or `chart` into a question, and draw a chart with no controls."""

from collections.abc import Hashable, Mapping
from itertools import islice
from os import PathLike
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from rmlab import limits
from rmlab.charts.behaviours import BEHAVIOURS, with_behaviours
from rmlab.charts.kinds import VIEWS
from rmlab.charts.picture import Picture, draw
from rmlab.charts.question import BOTH, COMPARE, Question, View, is_number
from rmlab.charts.signals import fit
from rmlab.core.engine.grid import as_series, is_many
from rmlab.core.rule_set import RulesLike, given_rules
from rmlab.errors import CodeName, InputError, listing, named, quote
from rmlab.fighters.fighter import Fighter
from rmlab.fighters.traits import cleaned_traits, with_traits_apart
from rmlab.workbench.compare import eager


def chart(
    view: str = "lines",
    *,
    rules: RulesLike = None,
    baseline: RulesLike = None,
    scenarios: pl.DataFrame | None = None,
    title: str | None = None,
    axis: tuple[float, float] | None = None,
    **values: Any,
) -> alt.LayerChart:
    """Draw what `panel` shows, as a chart with no controls, to save or to build on.

    Parameters
    ----------
    view
        The kind of chart, such as "lines", "heatmap", "hits", "duel" or "worth". docs/reference.md lists them all.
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
        The (from, to) of the axis of values. It still grows to hold data beyond those.
    **values
        Scenario columns, settings, and the chart's own options, such as `x` and `measure`. A list of values gives a
        line for each. A setting has a dot in its name, so give it as `**{"armor.base": 10}`. A chart that has a baseline
        takes `compare="change"` or `compare="percent"`, to show the change from it.

    Returns
    -------
    altair.LayerChart
        The chart, with its rows and its caption in it.

    Examples
    --------
    >>> import rmlab as rm
    >>> rm.chart(x="at", weapon="mace", ob=80, title="Does plate stop a mace?").to_dict()["title"]["text"]
    ['Does plate stop a mace?']
    """
    question = ask(view, rules, values, baseline, scenarios, axis).with_my_weapons()
    answer = question.view.answer(question)
    return Picture(
        draw(question), answer, title or question.view.title(question), fit(question, [answer.rows])
    ).altair()


def ask(
    view: str,
    rules: RulesLike,
    values: Mapping[str, Any],
    baseline: RulesLike = None,
    frame: pl.DataFrame | None = None,
    axis: object = None,
) -> Question:
    """Check the arguments of `panel` or `chart`, and make the question that they put."""
    chosen, kind = given_rules(rules), VIEWS[named("chart", view, VIEWS)]
    if frame is not None and not kind.takes_frame:
        raise InputError(
            f"your own scenarios go with {listing(name for name, each in VIEWS.items() if each.takes_frame)}, not with {view}"
        )
    base = None if baseline is None else given_rules(baseline).with_entries_of(chosen)
    if kind.takes_traits and "traits" in values:
        values = with_traits_apart({**values, "traits": cleaned_traits(values["traits"] or {}, chosen)})
    played = with_behaviours(chosen, values.get(BEHAVIOURS))
    given = {kind.name_of(name, played, base): _frozen(name, value) for name, value in values.items()}
    scenarios = None if frame is None else eager(frame)
    return Question(kind, {**kind.defaults, **given}, chosen, base, scenarios, axis=_ends(axis, view, kind, given))


def _ends(axis: object, name: str, view: View, values: Mapping[str, Any]) -> tuple[float, float] | None:
    """Check the (from, to) that was given for the axis of values."""
    if axis is None:
        return None
    if "value" not in view.held and values.get(COMPARE, BOTH) == BOTH:
        raise InputError(f"the {name} chart sets its own axes; leave out axis")
    match axis:
        case (low, high) if is_number(low) and is_number(high) and low < high:
            return low, high
    raise InputError(f"axis is {quote(axis)}; give (from, to), such as (0, 20), or (0, 1) for a chance", value=axis)


def _frozen(name: str, value: Any) -> Any:
    """Make a value one that can be hashed: a list becomes a tuple, and a NumPy number a plain one."""
    if not is_many(value):
        if not isinstance(value, Hashable):
            raise InputError(CodeName(name), f" is {quote(value)}; give one value, or a list of them", value=value)
        return value.item() if isinstance(value, np.generic) else value
    listed = list(islice(value, limits.CHART_POINTS + 1))
    if len(listed) > limits.CHART_POINTS:
        raise InputError(CodeName(name), f" has over {limits.CHART_POINTS:,} values, the limit for a chart")
    if any(isinstance(each, Fighter | PathLike) or is_many(each) for each in listed):
        return tuple(listed)
    return tuple(as_series(name, listed).to_list())
