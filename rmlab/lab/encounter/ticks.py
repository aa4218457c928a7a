"""Give a party's panel a box to tick for each behaviour, and sliders for the numbers of those that are ticked.

Both are kept apart from any rule set's tuning, so they stay as they are when another rule set is picked.
"""

from dataclasses import replace
from functools import cache

from rmlab.charts.behaviours import BEHAVIOURS, OFFERED, behaviours_in, from_the_cookbook, its_own, rule_of
from rmlab.core.settings import Setting
from rmlab.lab.panel.declared import setting_control
from rmlab.lab.panel.plain import SETTING
from rmlab.lab.panel.setup import ControlSpec, Group, Latest, Snapshot
from rmlab.lab.widgets.controls import Checkbox, Control

_PLAYS = "plays "


def _in_the_code(now: Snapshot) -> tuple[str, ...]:
    return behaviours_in(now.call.first.values[BEHAVIOURS])


def _on_offer(now: Snapshot) -> tuple[str, ...]:
    return behaviours_in([*OFFERED, *_in_the_code(now)])


def _ticked(now: Snapshot) -> tuple[str, ...]:
    """List the behaviours that are added to the rule set."""
    return tuple(each for each in _on_offer(now) if now[_PLAYS + each] and not its_own(now.loaded, each))


@cache
def _numbers_of(behaviour: str) -> dict[str, Setting]:
    """Find the numbers of a behaviour's rule, and any setting that its file changes."""
    rule, rules = rule_of(behaviour), from_the_cookbook(behaviour)
    others = [".".join(path) for path in rules.own_settings() if path[0] != "house"]
    return {name: rules.settings.find(name) for name in (*map(rule.own, rule.numbers), *others)}


def _numbers(now: Snapshot) -> dict[str, Setting]:
    """Find the numbers of the behaviours that are added, as the cookbook has them."""
    return {name: setting for each in _ticked(now) for name, setting in _numbers_of(each).items()}


def behaviour_boxes(now: Snapshot) -> Group:
    on_offer = () if BEHAVIOURS in now.call.without_control else _on_offer(now)
    return Group("Your table plays", tuple(_PLAYS + each for each in on_offer))


def behaviour_sliders(now: Snapshot) -> list[Group]:
    """Fold away the sliders of each behaviour that is ticked."""
    placed = {*now.spans, *now.call.without_control}
    sliders = {each: tuple(name for name in _numbers_of(each) if name not in placed) for each in _ticked(now)}
    return [Group(f"{from_the_cookbook(each).name}: numbers", names, folded=True) for each, names in sliders.items()]


def behaviour_inputs(now: Snapshot) -> dict[str, object]:
    """Give a question the behaviours that are ticked, and those of their numbers that have been moved."""
    numbers = now.cached(_numbers)
    moved = [name for name in numbers if now[name] != numbers[name].value or name in now.call.first.values]
    return {BEHAVIOURS: _ticked(now), **{name: now[name] for name in moved}}


# A box.


def _box(latest: Latest, name: str) -> Control:
    behaviour = name.removeprefix(_PLAYS)
    box = Checkbox(from_the_cookbook(behaviour).name, latest()[name], tooltip=rule_of(behaviour).about)
    box.widget.add_class("rmlab-tick")
    return box


def _box_shown(now: Snapshot, name: str, is_ticked: object) -> object:
    """Show whether the rule set's own version of it is on, if it has one."""
    own = its_own(now.loaded, name.removeprefix(_PLAYS))
    return is_ticked if own is None else own.enabled


def _why_a_box_is_idle(now: Snapshot, name: str) -> str | None:
    behaviour = name.removeprefix(_PLAYS)
    return f"It has its own “{from_the_cookbook(behaviour).name}”." if its_own(now.loaded, behaviour) else None


# A setting, which is a behaviour's or else the rule set's.


def _is_a_behaviours(now: Snapshot, name: str) -> bool:
    return name in now.cached(_numbers)


def _slider(latest: Latest, name: str) -> Control:
    now = latest()
    if _is_a_behaviours(now, name):
        return setting_control(_numbers(now)[name], now[name], now.spans.get(name))
    assert SETTING.widget is not None
    return SETTING.widget(latest, name)


def _slider_start(now: Snapshot, name: str) -> object:
    if _is_a_behaviours(now, name):
        return now.call.first.values.get(name, _numbers(now)[name].value)
    return SETTING.start(now, name)


BEHAVIOUR_CONTROLS = {
    f"{_PLAYS}*": ControlSpec(
        _box,
        start=lambda now, name: name.removeprefix(_PLAYS) in _in_the_code(now),
        shown=_box_shown,
        why_idle=_why_a_box_is_idle,
    ),
    "*.*": replace(
        SETTING,
        widget=_slider,
        start=_slider_start,
        kept_under=lambda now, name: "" if _is_a_behaviours(now, name) else SETTING.kept_under(now, name),
        variant=_is_a_behaviours,
    ),
}
