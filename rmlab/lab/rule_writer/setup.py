"""The setup of the panel for writing a house rule: the question that it puts, and what it saves."""

from collections.abc import Mapping
from dataclasses import replace

from rmlab.charts.question import Question
from rmlab.errors import InputError
from rmlab.lab.panel.forms import OPEN
from rmlab.lab.panel.plain import PLAIN, TABLES, menus_in_view
from rmlab.lab.panel.setup import Group, Snapshot
from rmlab.lab.report.button import PARTY, PARTY_KEPT
from rmlab.lab.rule_writer import draft
from rmlab.lab.rule_writer.draft import SETTING, drafted
from rmlab.lab.rule_writer.rule_controls import ITS_RULE_SET, RULE_CONTROLS, START_FROM, check_boxes, rule_groups
from rmlab.lab.rule_writer.sources import rule_in, sources
from rmlab.lab.rule_writer.trial_controls import TRIAL_CONTROLS, as_tried, inputs, opening, shows_duels, trial_groups
from rmlab.lab.rule_writer.words import label_of
from rmlab.lab.rule_writer.written_rule import laid_on, mistakes, without
from rmlab.lab.widgets.saver import Saving
from rmlab.names import key


def _check(now: Snapshot) -> None:
    """Refuse a rule that has gone from its file, is unfinished, or has a mistake in a formula."""
    rule, listings = now.cached(draft.written), draft.listings(now)
    if source := draft.source(now):
        now.call.cached(rule_in, source)
    check_boxes(now)
    if not rule.formulas:
        raise InputError("choose what the rule changes, in an attack or in each round")
    if found := mistakes(rule, listings):
        field, mistake = next(iter(found.items()))  # It is told in full, as its own box may be out of view.
        raise InputError(f"under “{label_of(field)}”: {mistake}")
    if shows_duels(now) and now["fights"] is None:
        raise InputError("Fights is empty; type a number")


def _ask(now: Snapshot, given: Mapping[str, object]) -> Question:
    """Make the question that sets the other rules with this one beside the same without it."""
    rules = now.cached(draft.rule_set)
    old = draft.replaced(now, rules)
    settings = {name: now[SETTING + name] for name in draft.setting_names(now) if now[SETTING + name] != rules[name]}
    after, values = laid_on(now.cached(draft.written), rules, old, settings), dict(now.view.defaults)
    if not shows_duels(now):
        values = {name: value for name, value in values.items() if name != now["x"]} | {"x": now["x"]}
    return replace(
        now.opening, values={**values, **given}, chosen=after, baseline=without(rules, old)
    ).with_my_weapons()


def _discard(now: Snapshot) -> Snapshot:
    """Drop the changes to the rule. The attack and the chart are no part of it, and stay as they are."""
    return now.without(*draft.in_the_draft(now, *(name.removesuffix("*") for name in RULE_CONTROLS)))


def _saving(now: Snapshot, name: str) -> Saving:
    try:
        saving = PLAIN.saving(now, name)
    except InputError as error:
        raise error.within("not saved") from None
    return replace(saving, where=f"{saving.where} The workbench can tune it further.")


def _after_saving(now: Snapshot, name: str) -> Snapshot:
    """Go on with the saved rule, and with the same attack and chart."""
    wanted = key(name), key(str(now["name"]))
    saved = next((source for source in sources() if tuple(map(key, source)) == wanted), None)
    if saved is None:
        return now
    shown = as_tried(now)
    # What it started from goes back to how it is saved, and to the rule set that it is in.
    now = now.forgetting(draft.subject(now)).changed(OPEN, saved)
    now = now.forgetting(draft.subject(now))
    for each, value in shown.items():
        now = now.changed(each, value)
    return now


WRITER = replace(
    PLAIN,
    controls={
        OPEN: START_FROM,
        **{name: drafted(spec) for name, spec in RULE_CONTROLS.items()},
        "rules": drafted(ITS_RULE_SET),
        "tables": TABLES,
        PARTY: PARTY_KEPT,
        **TRIAL_CONTROLS,
    },
    groups=lambda now: [*rule_groups(now), *trial_groups(now), Group("The other rules", menus_in_view(now))],
    opening=opening,
    spans=lambda now: dict.fromkeys(inputs(now)),
    check=_check,
    ask=_ask,
    from_code=lambda call: {OPEN: repr(call.starts[OPEN]), "rules": call.rule_sets.first},
    save_label="Save rule",
    save_name=lambda now: now.rule_set if now.call.rule_sets.is_saved(now.rule_set) else str(now["name"]),
    saving=_saving,
    after_saving=_after_saving,
    discard=_discard,
    unsaved=lambda now: (
        "This rule is a draft, which is kept here until you save it." if now.has_unsaved_changes else ""
    ),
)
