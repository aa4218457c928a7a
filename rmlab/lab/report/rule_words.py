"""Put a house rule's formulas into sentences, for a reader who has never seen one."""

from collections.abc import Iterator

from rmlab.charts.naming import lower
from rmlab.core.house.fields import EACH_ROUND, ROUND_WHEN, set_in_a_round, set_in_an_attack, start_field, target_of
from rmlab.core.house.formulas.tree import (
    ChoiceIs,
    Comparison,
    Constant,
    DieRoll,
    Node,
    Operation,
    SameChoice,
    Variable,
)
from rmlab.core.house.rule import HouseRule
from rmlab.core.house.stages import TARGETS, Listings
from rmlab.core.rules.book import COLUMNS
from rmlab.errors import listing
from rmlab.shipped import shipped_data
from rmlab.words import figure

# What each name is called in an attack and for a fighter in a round, where its label would not do.
_IN_AN_ATTACK, _OF_A_FIGHTER = (shipped_data("report.toml")["names"][where] for where in ("attack", "fighter"))
# How each operation is said, and how tightly it holds its operands. One that holds less tightly than its parent has brackets.
_PHRASE, _EITHER, _BOTH, _TEST, _SUM, _PRODUCT, _WORD = range(7)
_OPERATIONS = {
    "if": ("{1} if {0}, or else {2}", _PHRASE),
    "min": ("the lesser of {0} and {1}", _PHRASE),
    "max": ("the greater of {0} and {1}", _PHRASE),
    "floor": ("{0}, rounded down", _PHRASE),
    "ceil": ("{0}, rounded up", _PHRASE),
    "round": ("{0}, rounded", _PHRASE),
    "abs": ("{0}, without its sign", _PHRASE),
    "or": ("{0} or {1}", _EITHER),
    "and": ("{0} and {1}", _BOTH),
    "+": ("{0} + {1}", _SUM),
    "-": ("{0} − {1}", _SUM),
    "*": ("{0} × {1}", _PRODUCT),
    "/": ("{0} ÷ {1}", _PRODUCT),
    "//": ("({0} ÷ {1}, rounded down)", _PRODUCT),
    "%": ("(the remainder of {0} ÷ {1})", _PRODUCT),
    "negative": ("−{0}", _PRODUCT),
}
_SIGNS = {"==": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}


def rule_in_words(rule: HouseRule, listings: Listings) -> Iterator[str]:
    """Say what each of a rule's traits starts at, what it does in an attack, and what it does in each round.

    >>> import rmlab as rm
    >>> soak = rm.Rules.load("soak")
    >>> print(*rule_in_words(soak.settings.house.rules[0], soak.listings))
    In an attack, if the armor type ≥ 5: change the hits to the hits − (the armor type × 0.25, rounded down).
    """
    trees = {field: formula.tree for field, formula in rule.parsed(listings).items()}
    in_an_attack, in_a_round = _Speaker(rule, listings, of_a_fighter=False), _Speaker(rule, listings, of_a_fighter=True)
    for trait, lasts in rule.traits.items():
        start = in_a_round.say(trees[start_field(trait)])
        yield f"Each fighter has a number called {_spaced(trait)}, which lasts for the {lasts}. It starts at {start}."
    for when, fields, where, speaker in (
        ("when", set_in_an_attack(trees), "In an attack", in_an_attack),
        (ROUND_WHEN, set_in_a_round(trees), "For each fighter in each round", in_a_round),
    ):
        conditions = [f"if {speaker.say(trees[when])}"] if when in trees else []
        if speaker is in_an_attack and "chance" in trees:
            conditions.append(f"with a chance of {speaker.say(trees['chance'])}")
        if fields:
            deeds = "; ".join(speaker.setting(field, trees[field]) for field in fields)
            yield f"{', '.join([where, *conditions])}: {deeds}."


class _Speaker:
    """Says the formulas of one rule, either for an attack or for a fighter."""

    def __init__(self, rule: HouseRule, listings: Listings, *, of_a_fighter: bool) -> None:
        self._rule, self._traits, self._of_a_fighter = rule, listings.traits, of_a_fighter

    def setting(self, field: str, tree: Node) -> str:
        """Say what a formula makes of the thing that it sets."""
        name, target = field.removeprefix(EACH_ROUND), target_of(field, self._traits)
        if target and target.label.startswith("Whether"):
            if isinstance(tree, Constant):
                return self._name(name) if tree.value else _denied(self._name(name))
            return f"{self._name(name)} just if {self.say(tree)}"
        value = self._choice(tree, target.choices) if target and target.choices else self.say(tree)
        return f"change {self._name(name)} to {value}"

    def _choice(self, node: Node, choices: tuple[str, ...]) -> str:
        """Say a formula whose numbers are places in a list of choices."""
        if isinstance(node, Constant):
            return f"“{choices[int(node.value)]}”"
        if isinstance(node, Operation) and node.operator == "if":
            test, first, second = node.operands
            return f"{self._choice(first, choices)} if {self.say(test)}, or else {self._choice(second, choices)}"
        return self.say(node)

    def say(self, node: Node, within: int = _PHRASE) -> str:
        """Say a part of a formula, in brackets if it holds less tightly than what it stands `within`."""
        words, holds = self._said(node)
        return f"({words})" if holds < within else words

    def _said(self, node: Node) -> tuple[str, int]:
        match node:
            case Constant(value):
                return figure(value), _WORD
            case DieRoll(sides):
                return f"d{sides}", _WORD
            case Variable(name, "choice"):
                return f"{self._name(name)} is not none", _TEST
            case Variable(name, kind):
                return self._name(name), _TEST if kind == "switch" else _WORD
            case ChoiceIs(name, choice):
                return f"{self._name(name)} is {f'“{choice}”' if choice else 'none'}", _TEST
            case SameChoice(first, second):
                return f"{self._name(first)} is {self._name(second)}", _TEST
            case Comparison(signs, operands):
                first, *rest = (self.say(each, _SUM) for each in operands)
                return first + "".join(f" {_SIGNS[sign]} {part}" for sign, part in zip(signs, rest, strict=True)), _TEST
            case Operation("not", (Variable(_, "switch") | ChoiceIs() | SameChoice() as test,)):
                return _denied(self.say(test)), _TEST
            case Operation("not", (test,)):
                return f"it is not so that {self.say(test, _WORD)}", _TEST
            case Operation("in", (value, *options)):
                return f"{self.say(value, _SUM)} is {listing(self.say(each, _SUM) for each in options)}", _TEST
        return self._operation(node)

    def _operation(self, node: Operation) -> tuple[str, int]:
        words, holds = _OPERATIONS[node.operator]
        # A mix of "and" and "or" always has brackets, and so has what is taken away or divided by.
        first = _TEST if holds in (_EITHER, _BOTH) else max(holds, _EITHER)
        later = first + (node.operator in ("-", "*", "/", "//", "%"))
        parts = [
            self.say(each, holds if _is_more_of(each, node) else later if place else first)
            for place, each in enumerate(node.operands)
        ]
        return words.format(*parts), holds

    def _name(self, name: str) -> str:
        """Say a name. One of the rule's own numbers is said as its value."""
        if name in self._rule.numbers:
            return figure(self._rule.numbers[name].value)
        if self._of_a_fighter:
            is_a_trait = name in self._traits
            return (not is_a_trait and _OF_A_FIGHTER.get(name)) or f"his {_spaced(name)}"
        if name in _IN_AN_ATTACK:
            return str(_IN_AN_ATTACK[name])
        if declared := TARGETS.get(name) or COLUMNS.get(name):
            label = lower(declared.label)
            return label if label.startswith(("a ", "an ", "the ")) else f"the {label}"
        side, _, trait = name.partition("_")
        return f"the {side}'s {_spaced(trait)}"


def _is_more_of(part: Node, whole: Operation) -> bool:
    """Tell whether a part only goes on with its parent's "and" or "or"."""
    return isinstance(part, Operation) and part.operator == whole.operator and whole.operator in ("and", "or")


def _denied(clause: str) -> str:
    """Turn a clause such as "he is in melee" into its opposite."""
    return clause.replace(" is ", " is not ", 1) if " is " in clause else f"it is not so that {clause}"


def _spaced(name: str) -> str:
    return name.replace("_", " ")
