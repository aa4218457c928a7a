"""Chart the search for the value of a setting that meets a target."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import altair as alt
import polars as pl

from rmlab.charts import axes, legends, theme
from rmlab.charts.attack.sweep_odds import MEASURE
from rmlab.charts.captions import rules_words
from rmlab.charts.figures import Figure, value_of_measure
from rmlab.charts.layers import plotted_rows, with_tooltips
from rmlab.charts.naming import lower
from rmlab.charts.question import Answer, Drawing, Labelled, Question, View
from rmlab.charts.workbench.changes import SWEEP, caption_for_scenarios, scenarios_of
from rmlab.core.describing.idle import why_idle
from rmlab.core.describing.labels import full_label, setting_in_words, setting_label
from rmlab.core.engine.checks import clean, clean_value
from rmlab.core.house.figures import is_a_figure
from rmlab.core.rounding import HAIR
from rmlab.core.rules.columns import Column, Listed, Number, Percentage
from rmlab.core.settings import Setting, walk
from rmlab.core.tables.known import armor_groups
from rmlab.core.tables.model import GROUP_SIZE
from rmlab.errors import CodeName, InputError
from rmlab.words import capitalized, percentage
from rmlab.workbench.compare import mean_of
from rmlab.workbench.measures import amount, is_chance, measure_label, unit
from rmlab.workbench.tuning import OutOfReach, settings_that_bear_on, solve

_SETTING = Listed(
    "setting",
    "Setting",
    "The setting to tune.",
    usual="armor.base",
    source=lambda s: (each.name for each in (*walk(s), *s.house.figures()) if each.bounds),
)
_TARGET = Number("target", "Target", "The mean that is wanted.", -1e6, 1e6, travel=(0, 20, 0.05), usual=7.5)
AIM, BY_A_SHARE = "aim", "change"
_AIM = Labelled(
    AIM,
    "Aim for",
    "Whether the target is the mean itself, or its change from the baseline as a share of that.",
    ("figure", BY_A_SHARE),
    usual="figure",
    labels={"figure": "A figure", BY_A_SHARE: "A change, such as 20% fewer"},
)
_ANY = "any"
_ARMOR = Labelled(
    "armor",
    "Against",
    "The group of armor types over which the mean is taken.",
    (_ANY, *armor_groups()),
    usual=_ANY,
    labels={_ANY: "Any armor", **{name: capitalized(name) for name in armor_groups()}},
)
_A_CHANGE = Percentage(
    "target",
    "Target (change)",
    "The change from the baseline. 20% fewer is −20%.",
    -1,
    100,
    travel=(-1, 1, 0.05),
    usual=-0.2,
)
_LIKELY = ("armor.base", "ranks.skill.first")
_TOPS = (1, 2, 5, 10, 20, 50, 100, 200, 1000)
_BONUSES = (-100, 200, 1)


def _narrowed(question: Question) -> Question:
    """Keep only the attacks that are against the chosen group of armor types."""
    if (group := question.single("armor")) == _ANY:
        return question
    first = list(armor_groups()).index(group) * GROUP_SIZE + 1
    scenarios = scenarios_of(question)
    is_of_it = clean(scenarios, question.rules)["at"].is_between(first, first + GROUP_SIZE - 1)
    if not is_of_it.any():
        raise InputError(f"none of these attacks is against {group}; choose another armor under ", CodeName("armor"))
    if question.frame is not None:
        return replace(question, frame=scenarios.filter(is_of_it))
    return question.but({"at": tuple(scenarios.filter(is_of_it)["at"].unique(maintain_order=True))})


def _settings_on_offer(question: Question) -> Column:
    """Fill the menu with the numbers of the rules that are on, and that can bear on these attacks. House rules come first."""
    rules = question.rules
    numbers = [each for each in settings_that_bear_on(scenarios_of(question), rules) if each.travel]
    offered = sorted(
        (each for each in numbers if not why_idle(each.name, rules)), key=lambda each: each.path[0] != "house"
    )
    names = tuple(each.name for each in offered)
    likely = [each for each in offered if each.path[0] == "house" or each.name in _LIKELY]
    likely.sort(key=lambda each: (each.name == _LIKELY[-1], "when" in each.path))
    usual = next((each.name for each in likely if _moves_the_measure(each, question)), _LIKELY[-1])
    labels = {each.name: full_label(each) for each in offered}
    if (asked := question.values.get("setting")) not in labels and asked in _SETTING.choices(
        question.made_with or rules
    ):
        labels[str(asked)] = setting_label(question.declaring(str(asked)), str(asked))
    return Labelled("setting", "Setting", _SETTING.description, names, usual=usual, labels=labels)


def _moves_the_measure(setting: Setting, question: Question) -> bool:
    """Say whether the ends of a setting's slider give different means, before any tuning."""
    assert setting.travel is not None
    scenarios, measure, means = scenarios_of(question), question.single("measure"), set()
    for value in (setting.value, *setting.travel[:2]):
        with suppress(InputError):
            means.add(round(mean_of(scenarios, question.chosen.tune({setting.name: value}), measure), 9))
    return len(means) > 1


def _target_in_its_unit(question: Question) -> Column:
    """Declare the target's slider in the measure's unit. It starts at about what the rules give before they are tuned."""
    if question.single(AIM) == BY_A_SHARE:
        return _A_CHANGE
    measure = question.single("measure")
    now = mean_of(scenarios_of(_narrowed(question)), question.chosen, measure)
    if is_chance(measure):
        return replace(_TARGET, low=0, high=1, travel=(0, 1, 0.01), usual=round(now, 2))
    if unit(measure) == "points":
        return replace(_TARGET, label="Target (points)", travel=_BONUSES, usual=round(now))
    top = next((end for end in _TOPS if end >= 2 * now), _TOPS[-1])
    return replace(_TARGET, label=f"Target ({unit(measure)})", travel=(0, top, top / 200), usual=round(now, 1))


def _setting(question: Question) -> Setting:
    """Find the setting to tune. A figure is looked for in the rules as tuned, since its formula may have been changed."""
    name, rules = str(question.values["setting"]), question.rules
    if figure := next((each for each in rules.settings.house.figures() if each.name == name), None):
        return figure
    if not question.has_setting(name) or is_a_figure(tuple(name.split(".")[2:])):
        label = setting_label(question.declaring(name), name)
        raise InputError(f"this rule set has no “{label}”; choose another setting")
    return rules.settings.find(question.single("setting"))


def _as_a_change(mean: float, baseline: float) -> str:
    """Say how a mean compares with the baseline's.

    >>> _as_a_change(6.03, 7.5), _as_a_change(9, 7.5)
    ('19.6% less', '20% more')
    """
    change = (mean - baseline) / abs(baseline)
    return f"{percentage(round(abs(change), 3))} {'less' if change < 0 else 'more'}"


def _target(question: Question) -> tuple[float, Callable[[float, int], str]]:
    """Work out the mean that is wanted. Also give a function that words a mean, with so many more digits."""
    measure = question.single("measure")
    if question.single(AIM) != BY_A_SHARE:
        return question.single("target"), partial(amount, measure)
    change = clean_value(_A_CHANGE, question.values["target"], question.rules)
    baseline = mean_of(scenarios_of(question), question.base, measure)
    if abs(baseline) < HAIR:
        label = lower(measure_label(measure))
        raise InputError(
            f"under {rules_words(question.base)} the {label} is 0 here, which has no percentage; aim for a figure"
        )
    return (
        baseline + abs(baseline) * float(str(change)),
        lambda mean, digits: f"{amount(measure, mean, digits)} ({_as_a_change(mean, baseline)})",
    )


def _solve(question: Question) -> Answer:
    """Search for the value that comes closest to the target, and offer it unless the setting is there already."""
    question, measure = _narrowed(question), question.single("measure")
    target, in_words = _target(question)
    setting = _setting(question)
    label, wanted = f"“{full_label(setting)}”", in_words(target, 2)
    try:
        found = solve(scenarios_of(question), question.rules, setting=setting.name, metric=measure, target=target)
    except OutOfReach as error:
        least, most = (in_words(end, 1) for end in (error.least, error.most))
        reach = f"leaves it at {least}; choose another setting" if least == most else f"can give {least} to {most}"
        raise InputError(f"the target of {wanted} is out of reach: {label} {reach}") from None
    low, high, _ = found.rules.settings.find(found.setting).travel or (0, 0, 0)
    rows = found.tried.filter(pl.col("value").is_between(low, high)).select(
        x="value", value=measure, target=float(target), best=pl.col("value") == found.value
    )
    best, stands = (setting_in_words(question.rules, setting.name, each) for each in (found.value, setting.value))
    finding = f"With {label} at {best} the mean is {in_words(found.achieved, 1)}, which is the closest to {wanted}."
    clauses = [f"against {question.single('armor')}"] * (question.single("armor") != _ANY)
    asides = [f"The change is from {rules_words(question.base)}"] * (question.single(AIM) == BY_A_SHARE)
    words = caption_for_scenarios(question, *clauses, asides=asides)
    if found.value == setting.value:
        return Answer(rows, words, findings=(f"{finding} That is where it stands.",))
    return Answer(rows, words, findings=(f"{finding} It stands at {stands}.",), found={found.setting: found.value})


def _figures(question: Question) -> list[Figure]:
    measure = question.single("measure")
    tuned = _setting(question)
    setting = Figure("x", full_label(tuned), "~%" if tuned.is_share else None)
    return [setting, value_of_measure(measure, measure_label(measure))]


def _draw_solve(question: Question) -> Drawing:
    """Draw the mean at each value that was tried, a dashed line at the target, and a ring at the best value."""
    value = question.figure("value")
    across = alt.X(
        "x:Q", title=question.figure("x").axis_title, axis=alt.Axis(grid=False, format=question.figure("x").axis_format)
    )
    base = plotted_rows().encode(across, axes.up(value), color=legends.one_colour())
    target = plotted_rows().transform_filter("datum.best").mark_rule(color=theme.INK, strokeDash=[4, 3])
    # These points have a wide, unseen rim, so that a tooltip is easy to catch.
    points = base.mark_point(filled=True, size=0.01, opacity=1, stroke="transparent", strokeWidth=14)
    return [
        with_tooltips(base.mark_line(strokeWidth=2.4), question.figures),
        target.encode(alt.Y("target:Q", title=value.axis_title)),
        base.transform_filter("datum.best").mark_point(size=160, strokeWidth=3, opacity=1),
        with_tooltips(points, question.figures),
    ]


SOLVE = View(
    "The value of a setting that meets a target.",
    _solve,
    _draw_solve,
    lambda _: "Which value meets the target?",
    SWEEP | {"setting": "armor.base", "target": 7.5, AIM: "figure", "armor": _ANY},
    figures=_figures,
    inputs=(MEASURE, _SETTING, _AIM, _TARGET, _ARMOR),
    controls=("measure", "setting", "target", "armor"),
    shape=("measure", "setting"),
    slow=True,
    takes_frame=True,
    redeclared={"setting": _settings_on_offer, "target": _target_in_its_unit},
    kept_for_each={"target": "measure"},
)
