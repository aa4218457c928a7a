"""Hold the house rules of a rule set, and show each part of them as a setting."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import takewhile
from math import prod

import numpy as np
from pydantic.fields import FieldInfo

from rmlab import limits
from rmlab.core.house.editing import LONGEST_NAME, RuleEditor, may_be_a_trait, refusal
from rmlab.core.house.fields import FORMULAS, LASTS, as_in_a_formula, description_of, in_order, trait_columns
from rmlab.core.house.figures import figures_of, is_a_figure, with_figure_set
from rmlab.core.house.rule import HouseRule
from rmlab.core.house.stages import Listings
from rmlab.core.layers.merging import Path
from rmlab.core.rules.columns import Column
from rmlab.core.settings import OpenSection, Setting, about
from rmlab.errors import CodeName, InputError, hint, listing, nearest, quote
from rmlab.names import key, match

_EXAMPLE = 'write a rule like [house.soak] with hits = "hits - 2" under it'


class House(OpenSection):
    """The house rules of a rule set, in the order in which they were first written."""

    rules: tuple[HouseRule, ...] = ()

    def get(self, name: str) -> HouseRule | None:
        return next((rule for rule in self.rules if key(rule.name) == key(name)), None)

    @property
    def names(self) -> list[str]:
        return [rule.name for rule in self.rules]

    @property
    def traits(self) -> dict[str, HouseRule]:
        """Each trait, with the rule that gives it: the last of those that have it and are on, or else the last of all."""
        return {trait: rule for rule in sorted(self.rules, key=lambda rule: rule.enabled) for trait in rule.traits}

    @property
    def trait_columns(self) -> dict[str, Column]:
        return {column.name: column for trait in self.traits for column in trait_columns(trait)}

    def in_the_order_of(self, other: "House") -> "House":
        """Sort the rules as `other` has them. Those that it lacks come last, unless they were before all that it has."""
        first = list(takewhile(lambda rule: other.get(rule.name) is None, self.rules))
        places = {key(rule.name): place for place, rule in enumerate([*first, *other.rules])}
        return House(rules=tuple(sorted(self.rules, key=lambda rule: places.get(key(rule.name), len(places)))))

    def has(self, setting: str) -> bool:
        """Tell whether there is a setting such as "soak.per_at", as `each_setting` spells it."""
        rule_name, _, name = setting.partition(".")
        rule = self.get(rule_name)
        return rule is not None and (name in _setting_names(rule) or name in figures_of(rule))

    def changed(self, *changes: object) -> "House":
        """Lay changes over these rules. A name that is new makes a new rule."""
        by_rule: dict[str, list[tuple[Path, object]]] = defaultdict(list)
        rules = {key(rule.name): rule for rule in self.rules}
        for path, value in (pair for each in changes for pair in _flattened(each, ())):
            if len(path) < 2:
                raise refusal(".".join(("house", *path)), value, _EXAMPLE)
            if key(path[0]) not in rules:
                rules[key(path[0])] = _new_rule(path[0])
            if len(rules) > limits.HOUSE_RULES:
                raise InputError(f"a rule set can have at most {limits.HOUSE_RULES} house rules")
            by_rule[key(path[0])].append((path[1:], value))
        return House(rules=tuple(self._changed_rule(rule, by_rule.get(name, [])) for name, rule in rules.items()))

    def _changed_rule(self, rule: HouseRule, changes: list[tuple[Path, object]]) -> HouseRule:
        """Lay changes over one rule. A new rule that is given no formula is a slip, if its name is like another's."""
        if not changes:
            return rule
        if self.get(rule.name) is None and nearest(rule.name, self.names) and not any(map(_is_a_formula, changes)):
            raise self._no_such_rule(rule.name)
        # A figure is changed last, in the formula as the other changes leave it.
        rule = RuleEditor(rule).edited([change for change in changes if not is_a_figure(change[0])])
        for path, value in changes:
            rule = with_figure_set(rule, path, value) if is_a_figure(path) else rule
        return rule

    def _no_such_rule(self, name: str) -> InputError:
        advice = hint(name, self.names) if self.rules else "these rules have none"
        return InputError(f"there is no house rule {quote(name)}; {advice}", value=name)

    def check(self, listings: Listings) -> None:
        """Refuse a mistake in any rule, even one that is off. The weapons that a formula names must be known by now."""
        if len(self.traits) > limits.TRAITS:
            raise InputError(f"the house rules of a rule set can have at most {limits.TRAITS} traits in all")
        for rule in self.rules:
            rule.check_formulas(listings)
        ways = {rule.title: each for rule in self.rules if rule.enabled and (each := rule.ways(listings)) > 1}
        if prod(ways.values()) > limits.HOUSE_WAYS:
            raise InputError(
                f"the chances and dice of the house rules {listing(ways, 'and')} can fall in over {limits.HOUSE_WAYS} ways "
                "in one attack, the limit; a chance has 2 ways, and a die one for each side, so write a test such as "
                "d100 <= 30 as a chance, or roll smaller dice"
            )

    def each_setting(self, path: Path) -> Iterator[Setting]:
        for rule in self.rules:
            yield from (_setting(rule, name) for name in ("enabled", *rule.numbers, *_texts(rule)))

    def figures(self) -> list[Setting]:
        """List the figures that are typed in the formulas. They can be tuned, but it is the formula that holds them."""
        return [setting for rule in self.rules for setting in figures_of(rule).values()]

    def setting(self, name: str) -> Setting:
        """Find a setting such as "soak.per_at", however it is spelt."""
        rule_name, _, word = name.partition(".")
        if (rule := self.get(rule_name)) is None:
            raise self._no_such_rule(rule_name)
        if figure := figures_of(rule).get(as_in_a_formula(word)):
            return figure
        found = as_in_a_formula(word) if as_in_a_formula(word) in rule.numbers else match(word, _setting_names(rule))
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
                (*own, *field.split(".")): rule.formulas.get(field, "")
                for field in in_order({**old.formulas, **rule.formulas})
                if rule.formulas.get(field) != old.formulas.get(field)
            }
            written |= {
                (*own, "traits", trait, "lasts"): lasts
                for trait, lasts in rule.traits.items()
                if lasts != old.traits.get(trait, LASTS[0])
            }
        return written


def _new_rule(name: str) -> HouseRule:
    if not key(name) or len(name) > LONGEST_NAME or not name.isprintable():
        raise InputError(f"a house rule is named {quote(name)}; give it a name of up to {LONGEST_NAME} letters")
    return HouseRule(name=" ".join(name.split()))


def _is_a_formula(change: tuple[Path, object]) -> bool:
    (word, *_), value = change
    return bool(
        value != "" and (match(word, [*FORMULAS, "traits", "each_round"]) or may_be_a_trait(as_in_a_formula(word)))
    )


def _texts(rule: HouseRule) -> dict[str, str]:
    """List those of a rule's settings that are texts, and that it has."""
    lasts = {f"traits.{trait}.lasts": each for trait, each in rule.traits.items()}
    return ({"about": rule.about} if rule.about else {}) | rule.formulas | lasts


def _setting_names(rule: HouseRule) -> list[str]:
    """List a rule's settings, with the formulas that any rule may have."""
    return list(dict.fromkeys([*rule.numbers, "about", "enabled", *_texts(rule), *FORMULAS]))


def _setting(rule: HouseRule, name: str) -> Setting:
    """Declare one of a rule's numbers, formulas or fields as a setting, so that it can have a control."""
    path, description = ("house", rule.name, *name.split(".")), rule.about or "A house rule."
    if name in rule.numbers:
        return rule.numbers[name].as_setting(path, f"{rule.title}: {name}", description, is_share=rule.is_a_share(name))
    if name == "enabled":
        return Setting(
            path, rule.enabled, FieldInfo.from_annotated_attribute(bool, about(description, label=rule.title))
        )
    meaning = {"about": "What the rule is for.", "lasts": "How long the trait lasts."}.get(path[-1])
    label = name.removeprefix("traits.").replace("each_round.", "each round, ").replace(".", " ")
    declared = about(meaning or description_of(name), label=f"{rule.title}: {label}")
    return Setting(path, _texts(rule).get(name, ""), FieldInfo.from_annotated_attribute(str, declared))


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
