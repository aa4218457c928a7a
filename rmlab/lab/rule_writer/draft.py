"""Read the rule that is opened and the rule as it stands in the boxes, and put a changed one back in them.

Each rule that is opened has a draft of its own, with its own attack and chart.
"""

from contextlib import suppress
from dataclasses import replace

from rmlab.charts.question import is_number
from rmlab.core.house.fields import ROUND_WHEN, set_in_a_round, set_in_an_attack, start_field
from rmlab.core.house.formula_text import choices_in, words_in
from rmlab.core.house.house import House
from rmlab.core.house.number import HouseNumber
from rmlab.core.house.rule import HouseRule
from rmlab.core.house.stages import TARGETS, Listings
from rmlab.core.layers.layer import cookbook_names
from rmlab.core.my_weapons import with_my_weapons
from rmlab.core.rule_set import Rules
from rmlab.core.settings import FrozenDict, Travel
from rmlab.errors import InputError, quote
from rmlab.lab.panel.forms import OPEN
from rmlab.lab.panel.setup import ControlSpec, Snapshot
from rmlab.lab.rule_writer.sources import Source, rule_in
from rmlab.lab.rule_writer.words import CONDITIONS, first_text
from rmlab.lab.rule_writer.written_rule import apart_from, listings_with
from rmlab.lab.widgets.travel import holding, steps

# The controls that list what the rule changes in an attack, what it changes in each round, and its traits.
CHANGES, ROUND_CHANGES, TRAITS = "changes", "round changes", "traits"
# How the names of other controls start: "formula:hits", "number:per_at", "figure:hits:0" for the first figure in that
# formula, "trait:fate" for a trait's name, "lasts:fate", "remove:fate" and "setting:wounds.no_parry_attacks".
FORMULA, NUMBER, FIGURE, SETTING = "formula:", "number:", "figure:", "setting:"
TRAIT, LASTS, REMOVE = "trait:", "lasts:", "remove:"
_FROM_NOTHING = HouseRule(name="My rule", formulas=FrozenDict({"hits": first_text("hits")}))
_NEW_NUMBER: Travel = (0, 20, 1)


# The rule that is opened.


def source(now: Snapshot) -> Source | None:
    match now[OPEN]:
        case (str(file), str(rule)):
            return file, rule
    return None


def saved_in(now: Snapshot) -> str | None:
    """Name the saved rule set that the opened rule is in."""
    found = source(now)
    return found[0] if found and found[0] not in cookbook_names() else None


def _as_saved(now: Snapshot) -> HouseRule:
    if found := source(now):
        with suppress(InputError):  # The chart says what is wrong.
            return now.call.cached(rule_in, found)
    return _FROM_NOTHING


def opened(now: Snapshot) -> HouseRule:
    """Give the rule that the boxes start from."""
    return now.cached(as_a_copy, _as_saved(now))


def as_a_copy(now: Snapshot, rule: HouseRule) -> HouseRule:
    """Give a rule traits of its own, unless it is in the rule set that it is saved in."""
    return rule if now.rule_set == saved_in(now) else apart_from(rule, others(now).traits)


def replaced(now: Snapshot, rules: Rules) -> HouseRule | None:
    """Find the rule of a rule set whose place this one takes. One from the cookbook takes none's."""
    return rules.settings.house.get(_as_saved(now).name) if saved_in(now) else None


def others(now: Snapshot) -> House:
    """List the house rules beside which this one will stand."""
    old = replaced(now, now.loaded)
    return House(rules=tuple(rule for rule in now.loaded.settings.house.rules if rule is not old))


# Its draft.


def subject(now: Snapshot) -> str:
    """Name the subject that the opened rule's draft is kept under."""
    return f"open {source(now)}"


def drafted(spec: ControlSpec) -> ControlSpec:
    """Keep a control's value in the opened rule's draft."""
    return replace(spec, kept_under=lambda now, _: subject(now))


def in_the_draft(now: Snapshot, *starts: str) -> list[str]:
    """List the controls that have a value in the draft, and whose names start in one of these ways."""
    return [name for name in now.about(subject(now)) if name.startswith(starts)]


def listed(now: Snapshot, name: str) -> list[str]:
    value = now[name]
    assert isinstance(value, tuple)
    return list(map(str, value))


# The rule in the boxes.


def boxes(now: Snapshot, changes: str) -> list[str]:
    """List the formulas for an attack or for each round. With nothing to change, there is no condition either."""
    fields = listed(now, changes)
    return [*fields, *(["when", "chance"] if changes == CHANGES else [ROUND_WHEN])] if fields else []


def _typed(now: Snapshot) -> HouseRule:
    traits = {trait: str(now[LASTS + trait]) for trait in listed(now, TRAITS)}
    fields = [*boxes(now, CHANGES), *boxes(now, ROUND_CHANGES), *map(start_field, traits)]
    texts = {field: str(now[FORMULA + field]) for field in fields}
    formulas = {field: text for field, text in texts.items() if text.strip() or field not in CONDITIONS}
    return HouseRule(name="", formulas=FrozenDict(formulas), traits=FrozenDict(traits))


def typed(now: Snapshot) -> HouseRule:
    """Read the formulas and the traits alone, which can always be done."""
    return now.cached(_typed)


def retyped(now: Snapshot, rule: HouseRule) -> Snapshot:
    """Put other formulas and traits in the boxes."""
    values = {
        CHANGES: tuple(set_in_an_attack(rule.formulas)),
        ROUND_CHANGES: tuple(set_in_a_round(rule.formulas)),
        TRAITS: tuple(rule.traits),
        **{FORMULA + field: text for field, text in (dict.fromkeys(CONDITIONS, "") | dict(rule.formulas)).items()},
        **{LASTS + trait: lasts for trait, lasts in rule.traits.items()},
    }
    now = now.without(*in_the_draft(now, FORMULA, FIGURE, TRAIT, LASTS))
    for name, value in values.items():
        now = now.keeping(name, value)
    return now


def _words_of(rule: HouseRule) -> list[str]:
    return list(dict.fromkeys(word for text in rule.formulas.values() for word in words_in(text)))


def number_names(now: Snapshot) -> list[str]:
    """List the numbers that the formulas read, and any that the rule was saved with and never read."""
    rule, was = typed(now), opened(now)
    read, once_read = _words_of(rule), _words_of(was)
    kept = [word for word in was.numbers if word in read or word not in once_read]
    made = [word for word in read if now.is_given(NUMBER + word)]
    return [word for word in dict.fromkeys([*kept, *made]) if word not in rule.traits]


def travel_of(now: Snapshot, word: str) -> Travel:
    number = opened(now).numbers.get(word)
    return (number and number.as_setting((word,), word, "").travel) or _NEW_NUMBER


def _number(now: Snapshot, word: str) -> HouseNumber:
    """Read a number, with a slider that can stop at it."""
    value, saved = now[NUMBER + word], opened(now).numbers.get(word)
    if not is_number(value):
        raise InputError(f"“{word}” is {quote(value or '')}; type a number")
    if saved and saved.value == value:
        return saved
    low, high, step = travel = holding(travel_of(now, word), value)
    keeps_a_step = value in steps(travel) and (saved is None or saved.step is not None)
    return HouseNumber(value=value, low=low, high=high, step=step if keeps_a_step else None)


def written(now: Snapshot) -> HouseRule:
    """Read the whole rule."""
    numbers = FrozenDict({word: _number(now, word) for word in number_names(now)})
    name = " ".join(str(now["name"]).split())
    return typed(now).model_copy(
        update={"name": name, "about": str(now["about"]), "enabled": bool(now["enabled"]), "numbers": numbers}
    )


def setting_names(now: Snapshot) -> list[str]:
    """List the settings that go with what the rule changes."""
    return [name for field in listed(now, CHANGES) if field in TARGETS for name in TARGETS[field].settings]


def rule_set(now: Snapshot) -> Rules:
    """Load the rule set in the menu, with any saved weapon that a formula names."""
    return with_my_weapons(now.chosen, [choice for text in typed(now).formulas.values() for choice in choices_in(text)])


def listings(now: Snapshot) -> Listings:
    """List the weapons, maneuvers and traits that the formulas can name."""
    return listings_with(typed(now), now.cached(rule_set).with_house(others(now)))
