"""The setup of a plain panel: menus of rules and tables, and a control for any column or setting.

Every other screen is `PLAIN` with some of its parts replaced.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from rmlab.charts.question import Counted, OpenInput, Question, is_setting
from rmlab.charts.wording import briefly, changes_in_words
from rmlab.core.describing.idle import why_idle
from rmlab.core.describing.labels import setting_label
from rmlab.core.engine.checks import scenario_column
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Choice, Column, Number
from rmlab.errors import CodeName, InputError
from rmlab.lab.panel.declared import column_control, setting_control
from rmlab.lab.panel.rule_sets import AS_GIVEN, OURS, tables_in_words
from rmlab.lab.panel.savings import chart_saving, rules_saving
from rmlab.lab.panel.setup import (
    ABOVE,
    BY_THE_STORY,
    REPLAY_BUTTON,
    ControlSpec,
    Group,
    Latest,
    PanelCall,
    Setup,
    Snapshot,
)
from rmlab.lab.panel.state import Place, frozen
from rmlab.lab.widgets.controls import Control, Menu, Say
from rmlab.names import match

# The menus that a panel has without being asked.
MENUS = ("rules", "tables")
_MOST_HOUSE_SLIDERS = 20
# With one of these, `ob` or `db` is only a part of the total.
_OTHER_PARTS = {
    "ob": ("ranks", "category_ranks", "attacker_st", "attacker_ag", "attacker_sd"),
    "db": ("qu", "shield", "cover", "dodge_ranks", "parry_ranks", "shield_ranks", "parry_points", "parry"),
}


def menu(
    label: str, options: Callable[[Snapshot], Sequence[object]], *, say: Say = str, tooltip: str = ""
) -> Callable[[Latest, str], Control]:
    """Declare the widget of a menu whose options follow the panel's state."""
    return lambda latest, name: Menu(label, lambda: options(latest()), latest()[name], say=say, tooltip=tooltip)


# The two menus.


def table_names(now: Snapshot) -> list[str]:
    return now.call.rule_sets.table_names(now.rule_set)


def _tables_shown(now: Snapshot, name: str, value: object) -> object:
    return OURS if value == AS_GIVEN and not now.call.rule_sets.has_own_tables(now.rule_set) else value


RULE_SET = ControlSpec(
    widget=menu("Rule set", lambda now: now.call.rule_sets.names()),
    start=lambda now, _: now.call.rule_sets.first,
    change=lambda now, name, value: now.keeping(name, now.call.rule_sets.name_for(value)),
)
TABLES = ControlSpec(
    widget=menu("Tables", table_names, say=tables_in_words), start=lambda *_: AS_GIVEN, shown=_tables_shown
)


def menus_in_view(now: Snapshot) -> tuple[str, ...]:
    """List those of the two menus that can change this chart, unless the code left them out."""
    has_a_choice = len(table_names(now)) > 1 or now.tables != AS_GIVEN
    is_of_use = {"rules": now.view.compares, "tables": now.view.tables and has_a_choice}
    return tuple(name for name in MENUS if is_of_use[name] and name not in now.call.without_control)


def rules_group(now: Snapshot) -> Group:
    """Group the two menus with the settings that have a control."""
    return Group("The rules", (*menus_in_view(now), *filter(is_setting, now.spans)))


def house_group(now: Snapshot) -> Group:
    """Group a slider for each number of the house rules that are on, unless the code has said what control it gets."""
    numbers = (rule.own(name) for rule in now.loaded.settings.house.rules if rule.enabled for name in rule.numbers)
    placed = {*now.spans, *now.call.without_control}
    return Group("House rules", tuple(name for name in numbers if name not in placed)[:_MOST_HOUSE_SLIDERS])


# A setting.


def tuning_subject(now: Snapshot) -> str:
    """Name the subject that this rule set's tuning is kept under.

    The rule set in the cell is named after its tuning, so an edit to the cell would lose a draft under that name.
    So would a move of the panel that this one follows.
    """
    in_the_cell = now.call.rule_sets.first if now.call.following else now.call.rule_sets.own
    return "the rules in the cell" if now.rule_set == in_the_cell else f"rules {now.rule_set}"


def _declaring(now: Snapshot, name: str) -> Rules:
    first = now.call.first
    return replace(first, chosen=now.loaded, made_with=first.made_with or first.chosen).declaring(name)


def _setting_widget(latest: Latest, name: str) -> Control:
    now = latest()
    return setting_control(_declaring(now, name).settings.find(name), now[name], now.spans.get(name))


def _setting_start(now: Snapshot, name: str) -> object:
    """Give the rule set's own value. One in the code holds only for the code's rule set, and a list for them all."""
    call = now.call
    if name in call.first.values and (now.rule_set == call.rule_sets.first or not call.is_tuned(name)):
        return call.first.values[name]
    return frozen(_declaring(now, name)[name])


SETTING = ControlSpec(
    widget=_setting_widget,
    start=_setting_start,
    kept_under=lambda now, name: tuning_subject(now) if now.call.is_tuned(name) else "",
    why_idle=lambda now, name: why_idle(name, now.question.rules),
)


# An input of the chart: a scenario column, or one of the chart's own options.


def column_of(now: Snapshot, name: str) -> Column:
    """Find an input's declaration, which for some depends on the rest of the question."""
    if (column := now.view.column(name)) is None:
        raise InputError(CodeName(name), " cannot have a control; a column or a setting can")
    return now.cached(_declared_anew, name) if name in now.view.redeclared else column


def _declared_anew(now: Snapshot, name: str) -> Column:
    """Have the chart declare an input from the plain inputs, and from the one that it is kept for."""
    view = now.view
    known = [each for each in now.spans if each not in view.redeclared or each == view.kept_for_each.get(name)]
    with suppress(InputError):  # The chart says what is wrong.
        return view.redeclared[name](now.asking(known))
    return view.columns[name]


def column_widget(latest: Latest, name: str, column: Column | None = None, beside: Collection[object] = ()) -> Control:
    """Make the widget that a column's declaration and the code's span call for.

    The `column` is the chart's own, unless one is given. `beside` has the other inputs, which say whether an OB or a DB
    is the whole. Unless given, they are all that the chart is given, has a control for, or runs along.
    """
    now = latest()
    column = column or column_of(now, name)
    beside = beside or {*now.opening.values, *now.spans, now.opening.values.get("x")}
    if column is COLUMNS.get(name) and any(part in beside for part in _OTHER_PARTS.get(name, ())):
        column = replace(column, label=f"Other {column.label}")
    span = now.spans.get(name)
    if isinstance(span, list):  # The menu has each choice in its proper spelling, and each fighter as he was named.
        listed = replace(now.call.first, values={name: tuple(span)})
        span = list(span if listed.fighters else listed.with_my_weapons().many(name))
    return column_control(column, now[name], span, lambda: latest().loaded)


def _input_start(now: Snapshot, name: str) -> object:
    """Give the code's value, or else the column's usual one, or else the first that the control offers."""
    if name in now.opening.values and not _is_about_something_else(now, name):
        return _in_its_proper_spelling(now, name)
    column, span = column_of(now, name), now.call.spans.get(name)
    assert isinstance(column, Number | Choice | OpenInput)
    if isinstance(span, list) and column.usual not in span:
        return span[0]
    return column.travel[0] if isinstance(column, Number) and column.usual is None else column.usual


def _is_about_something_else(now: Snapshot, name: str) -> bool:
    """Tell whether the user has moved the input that this one is kept for, so that the code's value does not apply."""
    about = now.view.kept_for_each.get(name)
    return about is not None and (now.is_given(about) or _is_about_something_else(now, about))


def _in_its_proper_spelling(now: Snapshot, name: str) -> object:
    """Spell a value in the code as its control does. A fighter keeps the name that he was asked for by."""
    given, spelt = now.opening.values[name], now.call.spelt
    if (name, given) not in spelt:
        alone = replace(now.opening, values={name: given})
        spelt[name, given] = given if alone.fighters else alone.with_my_weapons()[name]
    return spelt[name, given]


def _input_subject(now: Snapshot, name: str) -> str:
    about = now.view.kept_for_each.get(name)
    return f"{about} {now[about]}" if about else ""


INPUT = ControlSpec(
    widget=column_widget,
    start=_input_start,
    kept_under=_input_subject,
    variant=lambda now, name: repr(column_of(now, name)) if name in now.view.redeclared else None,
    why_idle=SETTING.why_idle,
)
# An input of something that is saved with all its fields, whatever the rule set makes of them.
NEVER_IDLE = replace(INPUT, why_idle=lambda *_: None)


# The screen.


def _groups(now: Snapshot) -> list[Group]:
    """Put the inputs that only look at the same fights again above the chart, and the others beside it."""
    view, names = now.view, list(now.spans)
    above = [name for name in names if name in view.quick and not isinstance(view.columns[name], Counted)]
    inputs = [name for name in names if name not in (*above, "measure", REPLAY_BUTTON) and not is_setting(name)]
    inputs.sort(key=lambda name: name in view.quick)  # A button comes last.
    return [
        Group(ABOVE, tuple(above)),
        Group(BY_THE_STORY, (REPLAY_BUTTON,) if REPLAY_BUTTON in names else ()),
        Group("", ("measure",) if "measure" in names and "measure" not in above else ()),
        rules_group(now),
        Group("The attack" if view.scenario and all(map(scenario_column, inputs)) else "The question", tuple(inputs)),
    ]


def _refuse_empty_boxes(now: Snapshot) -> None:
    for name in [*now.spans, *now.about(tuning_subject(now))]:
        is_needed = now.view.defaults.get(name) is not None or is_setting(name)
        if is_needed and now[name] is None and now.start(name) is not None:
            label = setting_label(now.call.first.chosen, name) if is_setting(name) else column_of(now, name).label
            raise InputError(f"{label} is empty; type a number")


def ask_under(chosen: Rules, now: Snapshot, inputs: Mapping[str, object]) -> Question:
    """Make the opening question with these inputs, under a rule set and the tuning that is kept for it."""
    first, baseline = now.call.first, now.call.first.baseline
    if baseline is not None and now.tables != AS_GIVEN:
        baseline = baseline.derived(on_the_tables_of, chosen)
    controlled = [name for name in now.call.spans if now.call.is_tuned(name)]
    tuning = {name: now[name] for name in controlled if name in first.values}
    tuning |= {name: value for name, value in now.about(tuning_subject(now)).items() if is_setting(name)}
    values = {name: value for name, value in now.opening.values.items() if name not in controlled}
    return replace(
        now.opening,
        values={**values, **inputs},
        chosen=chosen,
        baseline=baseline,
        tuning=tuning,
        made_with=first.made_with or first.chosen,
        axis=None if Place("", "measure") in now.state else now.opening.axis,
    ).with_my_weapons()


def on_the_tables_of(baseline: Rules, chosen: Rules) -> Rules:
    """Put a baseline on the tables and the weapons of the chosen rules."""
    moved = baseline.on(chosen.tables).with_entries_of(chosen)
    return moved if baseline.tuned else moved.named(baseline.name)


def _from_code(call: PanelCall) -> dict[str, str]:
    given = {"rules": call.rule_sets.first, **call.first.chosen.tuned, **call.first.values, **call.starts}
    return {name: repr(value) for name, value in given.items()} | dict.fromkeys(call.without_control, "no control")


def _untuned(now: Snapshot) -> Snapshot:
    return now.forgetting(tuning_subject(now))


def _tuning_in_words(now: Snapshot) -> str:
    if (saved := _untuned(now)).state == now.state:
        return ""
    changes = changes_in_words(saved.question.rules, now.question.rules)
    return f"Changed from {now.rule_set}: {briefly(changes)}." if changes else ""


def _after_saving_rules(now: Snapshot, name: str) -> Snapshot:
    """Drop the tuning if it was saved in its own rule set, where it is no longer a draft."""
    if not match(name, [now.rule_set]):
        return now
    saved = _untuned(now)
    # The cell may give a setting another value than the file now has.
    for setting in filter(now.call.is_tuned, now.call.spans):
        saved = saved.changed(setting, now[setting])
    return saved


PLAIN = Setup(
    controls={"rules": RULE_SET, "tables": TABLES, "*.*": SETTING, "*": INPUT},
    groups=_groups,
    opening=lambda now: now.call.first,
    spans=lambda now: now.call.spans,
    check=_refuse_empty_boxes,
    ask=lambda now, inputs: ask_under(now.chosen, now, inputs),
    from_code=_from_code,
    save_label="Save rules",
    save_name=lambda now: now.rule_set if now.call.rule_sets.is_saved(now.rule_set) else "my rules",
    saving=lambda now, name: rules_saving(now.question.without_my_weapons().rules, name, now.rule_set),
    after_saving=_after_saving_rules,
    discard=_untuned,
    unsaved=_tuning_in_words,
    exports={"CSV": ".csv", "Workbook": ".xlsx", "PNG": ".png", "SVG": ".svg"},
    export=chart_saving,
)
WITH_HOUSE_NUMBERS = replace(PLAIN, groups=lambda now: [*_groups(now), house_group(now)])
