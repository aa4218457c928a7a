"""The setup of the workbench, whose chart and settings are themselves chosen from menus."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rmlab.charts.kinds import VIEWS
from rmlab.charts.question import Question
from rmlab.charts.workbench.solving import AIM, BY_A_SHARE
from rmlab.core.describing.labels import rule_label
from rmlab.core.house.figures import FIGURE, figure_name, figures_of, with_figure_set
from rmlab.core.house.formula_text import figures_in
from rmlab.core.house.rule import HouseRule
from rmlab.core.layers.aims import Aim, merged_aims
from rmlab.core.layers.all_settings import Settings
from rmlab.core.my_weapons import with_my_weapons
from rmlab.core.rule_set import Rules
from rmlab.core.settings import Setting, walk
from rmlab.errors import InputError
from rmlab.files.places import without_the_folder
from rmlab.files.scenarios import ScenarioSheet, read_scenario_sheet
from rmlab.files.tables.saved import my_weapons
from rmlab.files.uploads import temporary_file, upload_name
from rmlab.lab.panel.declared import Span, setting_control
from rmlab.lab.panel.plain import (
    INPUT,
    PLAIN,
    RULE_SET,
    SETTING,
    ask_under,
    column_widget,
    menu,
    menus_in_view,
    on_the_tables_of,
    tuning_subject,
)
from rmlab.lab.panel.rule_sets import AS_GIVEN
from rmlab.lab.panel.setup import ABOVE, ControlSpec, Group, Latest, Snapshot
from rmlab.lab.panel.state import Place
from rmlab.lab.report.button import PARTY, PARTY_KEPT
from rmlab.lab.widgets.controls import Control, Say, Several


@dataclass(frozen=True)
class Chart:
    """A choice under Show: the kind of chart, its inputs that have a control, and those that are fixed.

    One that is `apart` shares no value and no control with the others, since its inputs take other things than theirs.
    `above` has the controls that stand above it, if those are not just the chart's own.
    """

    view: str
    inputs: tuple[str, ...]
    fixed: Mapping[str, object] = field(default_factory=dict)
    apart: bool = False
    above: tuple[str, ...] = ()


AIMS, BASELINE = "aims", "baseline"
_ATTACK = ("weapon", "ranks", "ob", "db")
_DISTANCE, _EACH_SCENARIO = "Against distance", "Each scenario"
CHARTS = {
    "Across armor": Chart("lines", _ATTACK),
    "Against ranks": Chart("lines", ("weapon", "at", "ob", "db"), {"x": "ranks"}),
    _DISTANCE: Chart("lines", (*_ATTACK, "at"), {"x": "distance"}),
    "Worth in OB": Chart("worth", _ATTACK),
    _EACH_SCENARIO: Chart("scenarios", _ATTACK),
    "Setting by setting": Chart("split", _ATTACK),
    "What matters most": Chart("sensitivity", _ATTACK),
    "Tune to a target": Chart("solve", _ATTACK, above=("measure", "setting", AIM, "target", "armor")),
    "A duel": Chart("duel", ("a", "b", "fights")),
    "A fight, as one thing varies": Chart("sweep", ("a", "a_count", "b", "b_count", "distance", "fights"), apart=True),
    "Who gains": Chart("impact", ("fights",)),
}
_AT_FIRST = {"weapon": ("broadsword", "mace"), "ranks": 10, "ob": 30, "db": 20, "at": 9}
_BOWS = ("long bow", "short bow")


def _choice(label: str, options: Callable[[Snapshot], Sequence[object]], say: Say = str) -> ControlSpec:
    """Declare a menu that starts at its first option. A choice gives way to the start while it is not on offer."""
    return ControlSpec(
        widget=menu(label, options, say=say),
        start=lambda now, _: options(now)[0],
        shown=lambda now, name, value: value if value in options(now) else now.start(name),
    )


def _chart(now: Snapshot) -> Chart:
    return CHARTS[str(now["show"])]


def _arsenal(now: Snapshot) -> Rules:
    return with_my_weapons(now.loaded, my_weapons())


# The settings in view: those of one part of one rule.


def _settings_by_rule_and_part(settings: Settings) -> dict[str, dict[str, tuple[str, ...]]]:
    rules: dict[str, dict[str, tuple[str, ...]]] = {}
    for setting in walk(settings):
        parts = rules.setdefault(setting.path[0], {})
        within = setting.path[1:2] if setting.path[0] == "house" else setting.path[1:-1]  # A house rule is one part.
        part = ": ".join(within).replace("_", " ") or "general"
        parts[part] = (*parts.get(part, ()), setting.name)
    return rules


def _rules(now: Snapshot) -> dict[str, dict[str, tuple[str, ...]]]:
    return now.call.cached(_settings_by_rule_and_part, now.loaded.settings)


def _parts(now: Snapshot) -> dict[str, tuple[str, ...]]:
    return _rules(now)[str(now["rule"])]


def _settings_in_view(now: Snapshot) -> Iterator[str]:
    """List the settings of the chosen part. Under each formula are the figures that it has as it now stands."""
    for name in _parts(now)[str(now["part"])]:
        yield name
        if name.startswith("house.") and name.split(".", 2)[2] in _its_rule(now, name).formulas:
            yield from (f"{name}.{figure_name(place)}" for place in range(len(figures_in(str(now[name])))))


# A figure in a formula. Its slider writes in the formula's box, which holds the value.


def _its_rule(now: Snapshot, setting: str) -> HouseRule:
    rule = now.loaded.settings.house.get(setting.split(".")[1])
    assert rule is not None
    return rule


def _as_typed_in(now: Snapshot, figure: str) -> HouseRule:
    """Give a figure's rule with the formula that is in its box."""
    formula, rule = figure.rpartition(".")[0], _its_rule(now, figure)
    return rule.with_formula(formula.split(".", 2)[2], str(now[formula]))


def _figure(now: Snapshot, name: str) -> Setting:
    return figures_of(_as_typed_in(now, name))[name.split(".", 2)[2]]


def _change_figure(now: Snapshot, name: str, value: object) -> Snapshot:
    """Write a figure into its formula. What is no figure stays in its own box, for the rules to refuse."""
    formula, path = name.rpartition(".")[0], tuple(name.split(".")[2:])
    try:
        rule = with_figure_set(_as_typed_in(now, name), path, value)
    except InputError:
        return now.keeping(name, value)
    return now.changed(formula, rule.formulas[".".join(path[:-1])])


def _change_formula(now: Snapshot, name: str, value: object) -> Snapshot:
    """Keep a change to a house rule, and drop whatever was typed for one of that formula's figures and was none."""
    refused = (each for each in now.about(tuning_subject(now)) if each.startswith(f"{name}.{FIGURE}"))
    return now.without(*refused).keeping(name, value)


_FIGURE = replace(
    SETTING,
    widget=lambda latest, name: setting_control(_figure(latest(), name), latest()[name], None),
    start=lambda now, name: _figure(now, name).value,
    change=_change_figure,
    variant=lambda now, name: (_figure(now, name).label, _figure(now, name).travel),
)
_RULE = replace(
    _choice("Rule", lambda now: list(_rules(now)), say=lambda rule: rule_label(str(rule))),
    start=lambda now, _: "house" if now.loaded.settings.house.rules else "armor",
)
_PART = replace(_choice("Part", lambda now: list(_parts(now))), kept_under=lambda now, _: f"rule {now['rule']}")


# The rule set to compare with.


def _parent(now: Snapshot) -> Rules:
    try:
        return now.call.cached(now.call.rule_sets.parent_of, now.rule_set)
    except InputError:  # The chart says what is wrong.
        return now.call.first.chosen


def _baseline(now: Snapshot, chosen: Rules) -> Rules:
    """Load the rule set under Compare with, on the tables of the chosen one, so that only their rules differ."""
    name, parent = str(now[BASELINE]), _parent(now)
    if name == now.rule_set:
        return chosen
    baseline = parent if name == parent.name else now.call.rule_sets.load(name, AS_GIVEN)
    return baseline.derived(on_the_tables_of, chosen)


_BASELINE = ControlSpec(
    widget=menu(
        "Compare with",
        lambda now: list(dict.fromkeys([_parent(now).name, *now.call.rule_sets.names()])),
        tooltip="The rule set of the dashed line, and of every figure for before the change.",
    ),
    start=lambda now, _: _parent(now).name,
    kept_under=lambda now, _: f"beside {now.rule_set}",
)


# The charts' inputs, which they share unless one is `apart`.


def _is_apart(now: Snapshot, name: str) -> bool:
    return _chart(now).apart and name in now.view.columns


def _input_subject(now: Snapshot, name: str) -> str:
    subject = INPUT.kept_under(now, name)
    return f"{_chart(now).view} {subject}" if _is_apart(now, name) else subject


_INPUT = replace(
    INPUT, kept_under=_input_subject, variant=lambda now, name: (_is_apart(now, name), INPUT.variant(now, name))
)


# The weapons. The chart of distance keeps a list of its own while some of those chosen have no range.


def _weapons_chosen(now: Snapshot) -> tuple[object, ...]:
    chosen = now.state.get(Place("", "weapon"), _AT_FIRST["weapon"])
    return chosen if isinstance(chosen, tuple) else (chosen,)


def _ranged(now: Snapshot, names: Sequence[object]) -> tuple[object, ...]:
    weapons = with_my_weapons(now.loaded, names).settings.weapons
    return tuple(name for name in names if name in weapons and weapons[str(name)].bands)


def _needs_bows(now: Snapshot) -> bool:
    return now["show"] == _DISTANCE and _ranged(now, _weapons_chosen(now)) != _weapons_chosen(now)


def _weapons_widget(latest: Latest, name: str) -> Control:
    if latest()["show"] != _DISTANCE:
        return column_widget(latest, name)
    return Several("Weapon", lambda: _ranged(latest(), sorted(_arsenal(latest()).weapons)), latest()[name])


def _weapons_start(now: Snapshot, name: str) -> object:
    return _ranged(now, _weapons_chosen(now)) or _BOWS if _needs_bows(now) else INPUT.start(now, name)


_WEAPONS = replace(
    INPUT,
    widget=_weapons_widget,
    start=_weapons_start,
    kept_under=lambda now, name: "at a distance" if _needs_bows(now) else _input_subject(now, name),
    variant=lambda now, _: now["show"] == _DISTANCE,
)


# The user's own scenarios.


def _has_scenarios(now: Snapshot) -> bool:
    return now["scenarios"] is not None and now.view.takes_frame


def sheet_in_use(now: Snapshot) -> ScenarioSheet | None:
    """Read the user's scenarios, if the chart uses them."""
    if not _has_scenarios(now):
        return None
    name = str(now["scenarios"])
    return now.call.cached(_read, name, now.call.uploads[name], _arsenal(now))


def with_upload(now: Snapshot, name: str, data: bytes) -> Snapshot:
    """Keep a spreadsheet of scenarios, and show it. One that cannot be read raises an error, and changes nothing."""
    name = upload_name(name)
    now.call.cached(_read, name, data, _arsenal(now))
    now.call.uploads[name] = data
    now = now.changed("scenarios", name)
    return now if now.view.takes_frame else now.changed("show", _EACH_SCENARIO)


def _read(name: str, data: bytes, rules: Rules) -> ScenarioSheet:
    with temporary_file(name, data) as path:
        try:
            return read_scenario_sheet(path, rules)
        except InputError as error:
            raise without_the_folder(error, path) from None


# The aims, which are edited in a form of their own.


def aims_as_kept(now: Snapshot, aims: Iterable[Aim]) -> tuple[tuple[str, ...], ...]:
    """Pair the rule set's aims with the edited ones, as JSON, so that an aim typed into its file later still counts."""
    return tuple(tuple(aim.model_dump_json() for aim in each) for each in (now.loaded.aims, aims))


def _with_aims(chosen: Rules, aims: tuple[tuple[str, ...], ...]) -> Rules:
    """Merge the aims as they were edited into those that the rules have now."""
    try:
        seen, edited = (list(map(Aim.model_validate_json, each)) for each in aims)
    except (ValueError, TypeError):
        raise InputError("the aims in the draft are damaged; press Back to saved") from None
    return replace(chosen, aims=merged_aims(edited, seen=seen, now=chosen.aims))


_AIMS = ControlSpec(
    widget=None, start=lambda now, _: aims_as_kept(now, now.loaded.aims), kept_under=lambda now, _: tuning_subject(now)
)


# The screen.


def _opening(now: Snapshot) -> Question:
    chart = _chart(now)
    view = VIEWS[chart.view]
    values = {name: value for name, value in view.defaults.items() if name not in view.redeclared}
    values |= {name: _AT_FIRST[name] for name in chart.inputs if name in _AT_FIRST} | dict(chart.fixed)
    return replace(now.call.first, view=view, values=values)


def _above(now: Snapshot) -> tuple[str, ...]:
    return _chart(now).above or now.view.controls


def _spans(now: Snapshot) -> Mapping[str, Span]:
    return dict.fromkeys([*_above(now), *(() if _has_scenarios(now) else _chart(now).inputs)])


def _groups(now: Snapshot) -> list[Group]:
    """Put the chart's own controls above it, and beside it one part of a rule and the attack or the fights."""
    view, parts = now.view, _parts(now)
    menus = (*menus_in_view(now), BASELINE, "rule", *(["part"] if len(parts) > 1 else []))
    inputs = [name for name in now.spans if name not in _above(now)]
    if now.call.uploads and view.takes_frame:
        inputs.insert(0, "scenarios")
    above = Group(ABOVE, ("show", *_above(now)))
    rules = Group("The rules", (*menus, *_settings_in_view(now)))
    question = Group("The attack" if view.scenario else "The fights", tuple(inputs))
    # A rule's many settings would push the fighters out of sight.
    return [above, rules, question] if view.scenario else [above, question, rules]


def _ask(now: Snapshot, inputs: Mapping[str, object]) -> Question:
    """Make the question with the aims as edited, the user's scenarios, and the rule set to compare with."""
    sheet, aims = sheet_in_use(now), now.state.get(now.place(AIMS))
    question = ask_under(now.chosen.derived(_with_aims, aims) if isinstance(aims, tuple) else now.chosen, now, inputs)
    question = replace(question, frame=sheet.frame if sheet else None).with_my_weapons()
    return replace(question, baseline=_baseline(now, question.chosen))


BENCH = replace(
    PLAIN,
    controls={
        **PLAIN.controls,
        "show": _choice("Show", lambda _: list(CHARTS)),
        "rules": replace(RULE_SET, widget=menu("Start from", lambda now: now.call.rule_sets.names())),
        BASELINE: _BASELINE,
        "rule": _RULE,
        "part": _PART,
        "scenarios": _choice("Scenarios", lambda now: [None, *now.call.uploads], lambda each: str(each or "As below")),
        "weapon": _WEAPONS,
        # Who gains plays that many for each of dozens of pairs, so each chart has its own number.
        "fights": replace(_INPUT, kept_under=lambda now, _: str(now["show"])),
        AIMS: _AIMS,
        PARTY: PARTY_KEPT,
        "house.*": replace(SETTING, change=_change_formula),
        f"house.*.*.{FIGURE}[0-9]*": _FIGURE,
        # 9 hits is no target for a chance, nor for a change.
        "target": replace(
            _INPUT, kept_under=lambda now, name: _input_subject(now, name) + f" {now[AIM]}" * (now[AIM] == BY_A_SHARE)
        ),
        "*": _INPUT,
    },
    groups=_groups,
    opening=_opening,
    spans=_spans,
    ask=_ask,
)
