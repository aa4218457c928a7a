"""Add and change the house rules of a rule set, as a rule file or `tune` gives them."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile

import numpy as np
from pydantic import TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from rmlab import limits
from rmlab.core.house.formulas.formula import is_reserved
from rmlab.core.house.number import PARTS, HouseNumber
from rmlab.core.house.rule import HouseRule
from rmlab.core.house.stages import ALL_STAGE_NAMES, SCENARIO_NAMES, TARGETS, Listings
from rmlab.core.layers.merging import Path
from rmlab.core.settings import FrozenDict, OpenSection, Setting, about
from rmlab.errors import CodeName, InputError, hint, nearest, quote
from rmlab.names import key, match

FORMULAS = {
    "when": "Where this is false, the rule does nothing.",
    "chance": "The chance, from 0 to 1, that the rule acts on an attack.",
    **{name: target.description for name, target in TARGETS.items()},
}
_FIELDS = ("about", "enabled", "numbers", *FORMULAS)
_EXAMPLE = 'write a rule like [house.soak] with hits = "hits - 2" under it'
_LONGEST_NAME, _LONGEST_ABOUT = 100, 2000
_SWITCH = TypeAdapter(bool)


class House(OpenSection):
    """The house rules of a rule set, in the order in which they were first written."""

    rules: tuple[HouseRule, ...] = ()

    def get(self, name: str) -> HouseRule | None:
        return next((rule for rule in self.rules if key(rule.name) == key(name)), None)

    @property
    def names(self) -> list[str]:
        return [rule.name for rule in self.rules]

    def in_the_order_of(self, other: "House") -> "House":
        """Sort the rules as `other` has them. Those that it lacks come last, unless they were before all that it has."""
        first = list(takewhile(lambda rule: other.get(rule.name) is None, self.rules))
        places = {key(rule.name): place for place, rule in enumerate([*first, *other.rules])}
        return House(rules=tuple(sorted(self.rules, key=lambda rule: places.get(key(rule.name), len(places)))))

    def has(self, setting: str) -> bool:
        """Tell whether there is a setting such as "soak.per_at", as `each_setting` spells it."""
        rule_name, _, name = setting.partition(".")
        rule = self.get(rule_name)
        return rule is not None and (name in rule.numbers or name in _FIELDS)

    def changed(self, changes: object) -> "House":
        """Lay changes over these rules. A name that is new makes a new rule."""
        by_rule: dict[str, list[tuple[Path, object]]] = defaultdict(list)
        rules = {key(rule.name): rule for rule in self.rules}
        for path, value in _flattened(changes, ()):
            if len(path) < 2:
                raise _refusal(".".join(("house", *path)), value, _EXAMPLE)
            if key(path[0]) not in rules:
                rules[key(path[0])] = _new_rule(path[0])
            if len(rules) > limits.HOUSE_RULES:
                raise InputError(f"a rule set can have at most {limits.HOUSE_RULES} house rules")
            by_rule[key(path[0])].append((path[1:], value))
        return House(rules=tuple(self._changed_rule(rule, by_rule.get(name, [])) for name, rule in rules.items()))

    def _changed_rule(self, rule: HouseRule, changes: list[tuple[Path, object]]) -> HouseRule:
        """Lay changes over one rule's formulas, numbers, description and switch. The formulas are parsed later, by
        `check`.
        """
        if not changes:
            return rule
        texts, flags = dict(rule.formulas), {"about": rule.about, "enabled": rule.enabled}
        numbers: dict[str, dict[str, object]] = defaultdict(dict)
        # A rule's numbers come first, since its other settings may name them.
        for (word, *rest), value in sorted(changes, key=lambda change: key(change[0][0]) != "numbers"):
            field, name = match(word, _FIELDS), ".".join(("house", rule.name, word, *rest))
            number = next((each for each in (*rule.numbers, *numbers) if each == _as_in_a_formula(word)), None)
            if field == "numbers":
                _take_numbers(numbers, name, rest, value)
            elif number and not rest:
                numbers[number]["value"] = value
            elif field is None and not number and rest and match(rest[0], _FIELDS):
                raise InputError(f"a house rule is named {quote(f'{rule.name}.{word}')}; give it a name with no dot")
            elif field is None or rest:
                raise self._unknown(rule, name, word, value)
            elif field in FORMULAS:
                texts[field] = _formula_text(name, value)
            else:
                flags[field] = _about(name, value) if field == "about" else _switch(name, value)
        if len({*rule.numbers, *numbers}) > limits.HOUSE_NUMBERS:
            raise InputError(
                CodeName(f"house.{rule.name}"), f" has too many numbers; the limit is {limits.HOUSE_NUMBERS}"
            )
        made = {
            name: HouseNumber.of(f"house.{rule.name}.{name}", parts, rule.numbers.get(name))
            for name, parts in numbers.items()
        }
        formulas = FrozenDict({name: texts[name] for name in FORMULAS if texts.get(name)})
        if not formulas and self.get(rule.name) is None and nearest(rule.name, self.names):
            raise self._no_such_rule(rule.name)
        _check_new_numbers(rule, made.keys() - rule.numbers.keys(), formulas)
        return rule.model_copy(update={**flags, "formulas": formulas, "numbers": FrozenDict(rule.numbers | made)})

    def _no_such_rule(self, name: str) -> InputError:
        advice = hint(name, self.names) if self.rules else "these rules have none"
        return InputError(f"there is no house rule {quote(name)}; {advice}", value=name)

    def _unknown(self, rule: HouseRule, name: str, word: str, value: object) -> InputError:
        """Make the error for a setting that a rule lacks, with a guess at what was meant."""
        if self.get(rule.name) is None and nearest(rule.name, self.names):
            return self._no_such_rule(rule.name)
        known = [*rule.numbers, *_FIELDS]
        if isinstance(value, int | float) and not nearest(word, known):
            return InputError(
                f"setting {quote(name)} is unknown; a new number goes in numbers = {{ {word} = {quote(value)} }}"
            )
        return InputError(f"setting {quote(name)} is unknown; {hint(word, known)}")

    def check(self, listings: Listings) -> None:
        """Refuse a mistake in any rule, even one that is off. The weapons that a formula names must be known by now."""
        for rule in self.rules:
            rule.check_formulas(listings)
        if sum(rule.enabled and "chance" in rule.formulas for rule in self.rules) > limits.HOUSE_CHANCES:
            raise InputError(
                f"at most {limits.HOUSE_CHANCES} house rules with a chance can be on at once, as each can double the work"
            )

    def each_setting(self, path: Path) -> Iterator[Setting]:
        for rule in self.rules:
            texts = ["about", *rule.formulas] if rule.about else rule.formulas
            yield from (_setting(rule, name) for name in ("enabled", *rule.numbers, *texts))

    def setting(self, name: str) -> Setting:
        """Find a setting such as "soak.per_at", however it is spelt."""
        rule_name, _, word = name.partition(".")
        if (rule := self.get(rule_name)) is None:
            raise self._no_such_rule(rule_name)
        known = [*rule.numbers, *(field for field in _FIELDS if field != "numbers")]
        found = _as_in_a_formula(word) if _as_in_a_formula(word) in rule.numbers else match(word, known)
        if found is None:
            own = ["enabled", *rule.numbers, *rule.formulas]
            raise InputError(f"setting {quote(f'house.{name}')} is unknown; {hint(word, own)}")
        return _setting(rule, found)

    def written_over(self, before: "House") -> dict[Path, object]:
        """List what a rule file must say to turn `before` into these rules. It is None for what no file can take away."""
        written: dict[Path, object] = {("house", rule.name): None for rule in before.rules if not self.get(rule.name)}
        for rule in self.rules:
            old, own = before.get(rule.name) or HouseRule(name=rule.name), ("house", rule.name)
            written |= {
                (*own, name): getattr(rule, name)
                for name in ("about", "enabled")
                if getattr(rule, name) != getattr(old, name)
            }
            written |= {(*own, name): None for name in old.numbers if name not in rule.numbers}
            for name, number in rule.numbers.items():
                was = old.numbers.get(name)
                if was is None or was.slider != number.slider:
                    written[*own, "numbers", name] = number.written(in_full=was is not None)
                elif was.value != number.value:
                    written[*own, name] = _setting(rule, name).value
            written |= {
                (*own, name): rule.formulas.get(name, "")
                for name in FORMULAS
                if rule.formulas.get(name) != old.formulas.get(name)
            }
        return written


def _refusal(setting: str, value: object, advice: str) -> InputError:
    return InputError(CodeName(setting), f" is {quote(value)}; {advice}", value=value)


def _new_rule(name: str) -> HouseRule:
    if not key(name) or len(name) > _LONGEST_NAME or not name.isprintable():
        raise InputError(f"a house rule is named {quote(name)}; give it a name of up to {_LONGEST_NAME} letters")
    return HouseRule(name=" ".join(name.split()))


def _check_new_numbers(rule: HouseRule, new: Iterable[str], formulas: Mapping[str, str]) -> None:
    """Refuse a new number that no formula reads and that looks like one of the rule's old ones, as a slip for that one."""
    words = re.findall(r"\w+", " ".join(formulas.values()).lower())
    for name in new:
        if name not in words and nearest(name, rule.numbers):
            raise InputError(
                "no formula of ",
                CodeName(f"house.{rule.name}"),
                f" reads the number {quote(name)}; {hint(name, rule.numbers)}",
                value=name,
            )


def _setting(rule: HouseRule, name: str) -> Setting:
    """Declare one of a rule's numbers, formulas or fields as a setting, so that it can have a control."""
    path, description = ("house", rule.name, name), rule.about or "A house rule."
    if name in rule.numbers:
        return rule.numbers[name].as_setting(path, f"{rule.title}: {name}", description)
    if name == "enabled":
        return Setting(
            path, rule.enabled, FieldInfo.from_annotated_attribute(bool, about(description, label=rule.title))
        )
    declared = about(FORMULAS.get(name, "What the rule is for."), label=f"{rule.title}: {name}")
    text = rule.about if name == "about" else rule.formulas.get(name, "")
    return Setting(path, text, FieldInfo.from_annotated_attribute(str, declared))


def _flattened(changes: object, above: Path) -> Iterator[tuple[Path, object]]:
    """Yield each value by its whole name, whether that was written with dots or as tables within tables."""
    is_too_deep = len(above) > len(("rule", "numbers", "name", "part"))
    if not isinstance(changes, Mapping) or is_too_deep or (above and not changes):
        # Python refuses to write out a whole number of thousands of digits, as a message about it would.
        if isinstance(changes, int) and abs(changes) > sys.float_info.max:
            raise InputError(
                CodeName(".".join(("house", *above))), f" is too large; keep within ±{limits.FORMULA_NUMBER:,}"
            )
        yield above, changes.item() if isinstance(changes, np.generic) else changes
        return
    for name, value in changes.items():
        yield from _flattened(value, (*above, *str(name).split(".")))


def _as_in_a_formula(word: str) -> str:
    return re.sub(r"[\s-]+", "_", word.strip().lower())


def _take_numbers(numbers: dict[str, dict[str, object]], where: str, path: list[str], value: object) -> None:
    """Check the name of one of a rule's `numbers`, and note the part of it that is given: its value, an end or its step."""
    if not path and isinstance(value, Mapping):  # It is `numbers = {}`, as any other table has been flattened.
        return
    if not 1 <= len(path) <= 2:
        raise _refusal(where, value, "write numbers like { per_at = 0.25 }")
    name, word = _as_in_a_formula(path[0]), path[1] if path[1:] else "value"
    if not name.isidentifier() or len(name) > _LONGEST_NAME:
        raise InputError(CodeName(where), ": a number's name is a word, like per_at, that does not start with a digit")
    if name in SCENARIO_NAMES:
        raise InputError(
            CodeName(where), f" would hide the column {name}; give the number another name, such as {name}_step"
        )
    if name in ALL_STAGE_NAMES or match(name, _FIELDS) or is_reserved(name):
        raise InputError(
            CodeName(where), f": {name} means something else in a rule; give the number another name, such as my_{name}"
        )
    if (part := match(word, PARTS)) is None:
        raise InputError(f"setting {quote(where)} is unknown; {hint(word, PARTS)}")
    numbers[name][part] = value


def _formula_text(name: str, value: object) -> str:
    """Check a formula's text. A plain number, or true or false, needs no quotes, and an empty one takes the formula
    away.
    """
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int | float):
        return str(value).lower()
    raise _refusal(name, value, 'it must be a formula in quotes, or "" for none')


def _about(name: str, value: object) -> str:
    if not isinstance(value, str) or len(value) > _LONGEST_ABOUT:
        raise _refusal(name, value, f"it must be a text in quotes, of up to {_LONGEST_ABOUT:,} letters")
    return value


def _switch(name: str, value: object) -> bool:
    """Check a switch. As for a built-in one, "yes" and 1 will do for true."""
    try:
        return _SWITCH.validate_python(value)
    except ValidationError:
        raise _refusal(name, value, "it must be true or false") from None
