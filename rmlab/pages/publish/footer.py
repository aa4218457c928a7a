"""Word the foot of a page: the rule sets with their changes, the tables, the seeds and the version."""

import json
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from rmlab.core.house.rule import HouseRule
from rmlab.core.rule_set import Rules
from rmlab.errors import listing, quote

_MOST_TABLES_NAMED = 8


def rules_in_full(rules: Rules) -> str:
    """Say what a rule set is built on, and all in which it differs from that."""
    own, base = rules.own_settings(), Rules.load(*rules.built_ins).name
    house = [rule for rule in rules.settings.house.rules if any(path[:2] == ("house", rule.name) for path in own)]
    changes = [
        *(f"{'.'.join(path)} = {json.dumps(own[path], ensure_ascii=False)}" for path in own if path[0] != "house"),
        *map(_in_words, house),
        *(f"the author's own rule “{step.name}”" for step in rules.steps),
    ]
    named = rules.name if rules.name == base else f"{rules.name} (on {base})"
    return f"{named} with {listing(changes, 'and')}" if changes else named


def _in_words(rule: HouseRule) -> str:
    """Say all that a reader needs to know what a house rule does."""
    if not rule.enabled:
        return f"the house rule “{rule.title}” switched off"
    formulas = [f"{name}: {text}" for name, text in rule.formulas.items()]
    numbers = [f"{name} = {quote(number.value)}" for name, number in rule.numbers.items()]
    return f"the house rule “{rule.title}” ({f'{rule.about} ' if rule.about else ''}{'; '.join([*formulas, *numbers])})"


def own_tables(rules: Rules) -> list[str]:
    return [table.name for tables in (rules.tables.own, rules.tables.criticals) for table in tables]


def rules_line(rule_sets: Sequence[str]) -> str:
    """Write the line that names the rules. page.js writes it again, as the reader changes them."""
    return f"Rules: {'; '.join(dict.fromkeys(rule_sets))}." if rule_sets else ""


def other_lines(ledger: Mapping[str, Any]) -> list[str]:
    """Write the lines that stay as they are."""
    own = ledger.get("tables", [])
    which = listing(own, "and") if len(own) <= _MOST_TABLES_NAMED else f"{len(own)} attacks and criticals"
    tables = f"the author's own for {which}; otherwise " if own else ""
    return [
        f"Tables: {tables}rmlab's approximations of the attack tables, and its model of criticals.",
        f"Seed: {listing(ledger['seeds'], 'and') or 'none, as nothing was sampled'}.",
        f"Made with rmlab {version('rmlab-toolkit')}, which is unofficial. Rolemaster is Iron Crown Enterprises’.",
    ]
