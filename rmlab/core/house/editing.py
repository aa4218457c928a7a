"""Lay the changes that a rule file or `tune` gives over one house rule, and check their names and their form."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from pydantic import TypeAdapter, ValidationError

from rmlab import limits
from rmlab.core.house.fields import (
    EACH_ROUND,
    FORMULAS,
    LASTS,
    as_in_a_formula,
    in_order,
    start_field,
    trait_columns,
)
from rmlab.core.house.formulas.formula import is_reserved
from rmlab.core.house.number import PARTS, HouseNumber
from rmlab.core.house.own_names import MAY_BE_TRAITS, ROUND_FACTS, ROUND_TARGETS, SIDES, UNCHANGING
from rmlab.core.house.rule import HouseRule
from rmlab.core.house.stages import ADDED, ALL_STAGE_NAMES, OUTCOMES, SAME_DIE, SCENARIO_NAMES, TARGETS
from rmlab.core.layers.merging import Path
from rmlab.core.rules.rmss.fight import Fight
from rmlab.core.rules.stages import FATES
from rmlab.core.settings import FrozenDict
from rmlab.errors import CodeName, InputError, hint, listing, nearest, quote
from rmlab.names import key, match

# All that can stand directly under a rule's heading, besides its numbers and the traits that it sets.
FIELDS = ("about", "enabled", "numbers", *(field for field in FORMULAS if "." not in field), "traits", "each_round")
LONGEST_NAME, _LONGEST_ABOUT = 100, 2000
# Stored rules can have numbers with these names, so any rule's number may hide one of them.
_MAY_BE_HIDDEN = {
    *(*FATES, *OUTCOMES, *ADDED, SAME_DIE, "roll", "parry_db", "traits", "each_round"),
    *(column.name for column in Fight.columns),
}
_OURS = {*SCENARIO_NAMES, *ALL_STAGE_NAMES, *FIELDS, *UNCHANGING, *ROUND_TARGETS, *ROUND_FACTS}
_SWITCH = TypeAdapter(bool)


class RuleEditor:
    """One house rule while changes are laid over it. Its formulas are parsed later, once all the rules' traits are known."""

    def __init__(self, rule: HouseRule) -> None:
        self._rule, self._texts, self._traits = rule, dict(rule.formulas), dict(rule.traits)
        self._flags: dict[str, object] = {}
        # The parts that are given of each number.
        self._numbers: dict[str, dict[str, object]] = defaultdict(dict)

    def edited(self, changes: list[tuple[Path, object]]) -> HouseRule:
        """Make the changed rule. Each change has its path below the rule's name."""
        rule = self._rule
        # A rule's numbers come first, since its other settings may name them.
        for (word, *rest), value in sorted(changes, key=lambda change: key(change[0][0]) != "numbers"):
            self._take(word, rest, value)
        if len({*rule.numbers, *self._numbers}) > limits.HOUSE_NUMBERS:
            raise InputError(
                CodeName(f"house.{rule.name}"), f" has too many numbers; the limit is {limits.HOUSE_NUMBERS}"
            )
        made = {
            name: HouseNumber.of(rule.own(name), parts, rule.numbers.get(name)) for name, parts in self._numbers.items()
        }
        formulas = FrozenDict({field: self._texts[field] for field in in_order(self._texts) if self._texts[field]})
        _check_new_numbers(rule, made.keys() - rule.numbers.keys(), formulas)
        numbers, traits = FrozenDict(rule.numbers | made), FrozenDict(self._traits)
        if twice := sorted(numbers.keys() & {*traits, *formulas}):
            what = "a trait" if twice[0] in traits else "something that it sets"
            advice = f"give the number another name, such as {twice[0]}_number"
            raise InputError(CodeName(rule.own(twice[0])), f" is both a number of the rule and {what}; {advice}")
        return rule.model_copy(update={**self._flags, "formulas": formulas, "numbers": numbers, "traits": traits})

    def _take(self, word: str, rest: list[str], value: object) -> None:
        """Take one change, to whatever its first `word` names."""
        field, where, spelt = match(word, FIELDS), self._rule.own(".".join((word, *rest))), as_in_a_formula(word)
        is_a_number = spelt in self._rule.numbers or spelt in self._numbers
        if field == "numbers":
            self._take_a_number(where, rest, value)
        elif is_a_number and not rest:
            self._numbers[spelt]["value"] = value
        elif field in ("traits", "each_round") and not rest and isinstance(value, Mapping):
            return  # It is an empty table, as any other has been flattened.
        elif field == "traits":
            self._take_a_trait(where, rest, value)
        elif field == "each_round":
            if len(rest) != 1:
                raise refusal(where, value, 'write its formulas like each_round = { stun = "stun - 1" }')
            self._texts[EACH_ROUND + as_in_a_formula(rest[0])] = _formula_text(where, value)
        elif field is None and not is_a_number and rest and match(rest[0], FIELDS) and not spelt.startswith("each"):
            name = quote(f"{self._rule.name}.{word}")
            raise InputError(f"a house rule is named {name}; give it a name with no dot")
        elif rest or not (field or may_be_a_trait(spelt)):
            raise self._unknown(where, word, value)
        elif field in ("about", "enabled"):
            self._flags[field] = _about(where, value) if field == "about" else _switch(where, value)
        else:
            self._texts[field or spelt] = _formula_text(where, value)

    def _unknown(self, where: str, word: str, value: object) -> InputError:
        """Make the error for a setting that the rule lacks, with a guess at what was meant."""
        known = [*self._rule.numbers, *FIELDS]
        if isinstance(value, int | float) and not nearest(word, known):
            advice = f"a new number goes in numbers = {{ {word} = {quote(value)} }}"
        elif "critical" in word.lower() and word.lower().startswith(("extra", "second", "additional", "bonus")):
            advice = "for another critical, set added_severity and added_critical"
        elif (spelt := as_in_a_formula(word)) in self._traits or spelt in ROUND_TARGETS.keys() - FIELDS:
            in_an_attack = f"attacker_{spelt} or target_{spelt} in an attack, or " if spelt in self._traits else ""
            advice = f"set {in_an_attack}{spelt} under each_round"
        elif spelt in ("bonus", "must_parry_penalty"):
            advice = "no formula sets that effect; change it in a sheet of criticals"
        elif spelt in _OURS:
            advice = f"{spelt} can only be read, and in an attack a rule can set {listing(TARGETS)}"
        else:
            advice = hint(word, known)
        return InputError(f"setting {quote(where)} is unknown; {advice}")

    def _take_a_number(self, where: str, path: list[str], value: object) -> None:
        """Check the name of one of the `numbers`, and note the part of it that is given: its value, an end or its step."""
        if not path and isinstance(value, Mapping):
            return
        if not 1 <= len(path) <= 2:
            raise refusal(where, value, "write numbers like { per_at = 0.25 }")
        name, word = _word(where, path[0], "a number's name is a word, like per_at"), path[1] if path[1:] else "value"
        if name in SCENARIO_NAMES and name not in _MAY_BE_HIDDEN:
            advice = f"give the number another name, such as {name}_step"
            raise InputError(CodeName(where), f" would hide the column {name}; {advice}")
        is_ours = name in ALL_STAGE_NAMES or match(name, FIELDS) or is_reserved(name)
        if is_ours and not match(name, _MAY_BE_HIDDEN):
            advice = f"give the number another name, such as my_{name}"
            raise InputError(CodeName(where), f": {name} means something else in a rule; {advice}")
        if (part := match(word, PARTS)) is None:
            raise InputError(f"setting {quote(where)} is unknown; {hint(word, PARTS)}")
        self._numbers[name][part] = value

    def _take_a_trait(self, where: str, path: list[str], value: object) -> None:
        """Check the name of one of the `traits`, and note its start or how long it lasts. An empty start takes it away."""
        if not 1 <= len(path) <= 2:
            raise refusal(where, value, 'write traits like { fate = { start = 2, lasts = "campaign" } }')
        name, word = trait_name(where, path[0]), path[1] if path[1:] else "start"
        if (part := match(word, ("start", "lasts"))) is None:
            raise InputError(f"setting {quote(where)} is unknown; {hint(word, ('start', 'lasts'))}")
        self._traits.setdefault(name, LASTS[0])
        self._texts[start_field(name)] = self._texts.get(start_field(name)) or "0"
        if part == "lasts":
            if (lasts := match(str(value), LASTS)) is None:
                raise refusal(where, value, f"it must be {listing(map(quote, LASTS))}")
            self._traits[name] = lasts
        elif value != {}:
            self._texts[start_field(name)] = _formula_text(where, value)
        if not self._texts[start_field(name)]:
            del self._traits[name]


def trait_name(where: str, typed: str) -> str:
    """Spell a new trait's name as formulas do, and refuse one that would hide a name of ours."""
    name = _word(where, typed, "a trait's name is a word, like fate")
    if is_reserved(name) or (_OURS - MAY_BE_TRAITS) & {name, *(column.name for column in trait_columns(name))}:
        advice = f"give the trait another name, such as my_{name}"
        raise InputError(CodeName(where), f": {name} means something else in a rule; {advice}", value=typed)
    return name


def may_be_a_trait(field: str) -> bool:
    """Tell whether a field is spelt as one that sets a trait in an attack is."""
    side, _, trait = field.partition("_")
    return side in SIDES and trait.isidentifier() and field not in SCENARIO_NAMES


def refusal(setting: str, value: object, advice: str) -> InputError:
    return InputError(CodeName(setting), f" is {quote(value)}; {advice}", value=value)


def _word(where: str, typed: str, advice: str) -> str:
    """Spell the name of a number or a trait as formulas do, and refuse one that no formula could have."""
    name = as_in_a_formula(typed)
    if not name.isidentifier() or len(name) > LONGEST_NAME:
        raise InputError(CodeName(where), f": {advice}, that does not start with a digit")
    return name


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


def _formula_text(name: str, value: object) -> str:
    """Check a formula's text. A plain number, or true or false, needs no quotes, and an empty one takes the formula
    away.
    """
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int | float):
        return str(value).lower()
    raise refusal(name, value, 'it must be a formula in quotes, or "" for none')


def _about(name: str, value: object) -> str:
    if not isinstance(value, str) or len(value) > _LONGEST_ABOUT:
        raise refusal(name, value, f"it must be a text in quotes, of up to {_LONGEST_ABOUT:,} letters")
    return value


def _switch(name: str, value: object) -> bool:
    """Check a switch. As for a built-in one, "yes" and 1 will do for true."""
    try:
        return _SWITCH.validate_python(value)
    except ValidationError:
        raise refusal(name, value, "it must be true or false") from None
