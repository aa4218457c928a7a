"""Put a house rule's formulas into sentences, for a reader who has never seen one."""

from collections.abc import Iterator

from rmlab.charts.naming import lower
from rmlab.core.house.fields import EACH_ROUND, ROUND_WHEN, set_in_a_round, set_in_an_attack, start_field, target_of
from rmlab.core.house.formulas.tree import (
    DIVISIONS,
    ChoiceIs,
    Comparison,
    Constant,
    DieRoll,
    Node,
    Operation,
    SameChoice,
    Variable,
    names_in,
)
from rmlab.core.house.rule import HouseRule
from rmlab.core.house.stages import TARGETS, Listings
from rmlab.core.rules.book import COLUMNS
from rmlab.errors import listing
from rmlab.shipped import shipped_data
from rmlab.words import figure

# What each name is called in an attack and for a fighter in a round, where its label would not do.
IN_AN_ATTACK, _OF_A_FIGHTER = (shipped_data("report.toml")["names"][where] for where in ("attack", "fighter"))
# How each operation is said, and how tightly it holds its operands. One that holds less tightly than its parent has brackets.
_PHRASE, _EITHER, _BOTH, _TEST, _SUM, _PRODUCT, _WORD = range(7)
_OPERATIONS = {
    "min": ("the lesser of {0} and {1}", _PHRASE),
    "max": ("the greater of {0} and {1}", _PHRASE),
    "floor": ("{0}, rounded down", _PHRASE),
    "ceil": ("{0}, rounded up", _PHRASE),
    "round": ("{0}, rounded", _PHRASE),
    "abs": ("{0}, without its sign", _PHRASE),
    "+": ("{0} + {1}", _SUM),
    "-": ("{0} − {1}", _SUM),
    "*": ("{0} × {1}", _PRODUCT),
    "/": ("{0} ÷ {1}", _PRODUCT),
    "//": ("{0} ÷ {1}, rounded down", _PHRASE),
    "%": ("the remainder of {0} ÷ {1}", _PHRASE),
    "negative": ("−{0}", _PRODUCT),
}
# How a formula is said that only does one of these to the thing that it sets.
_DEEDS = {"+": "add {1} to {0}", "-": "take {1} from {0}", "*": "multiply {0} by {1}", "/": "divide {0} by {1}"}
_SIGNS = {"==": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}


def rule_in_words(rule: HouseRule, listings: Listings) -> Iterator[str]:
    """Say what each of a rule's traits starts at, what it does in an attack, and what it does in each round.

    >>> import rmlab as rm
    >>> soak = rm.Rules.load("soak")
    >>> print(*rule_in_words(soak.settings.house.rules[0], soak.listings))
    In an attack, if the armor type ≥ 5: take (the armor type × 0.25, rounded down) from the hits.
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
        where = "In rolling initiative" if fields == ["initiative"] else where
        conditions = [f"if {speaker.test(trees[when])}"] if when in trees else []
        if speaker is in_an_attack and "chance" in trees:
            conditions.append(f"with a chance of {speaker.say(trees['chance'])}")
        if fields:
            deeds = "; ".join(speaker.setting(field, trees[field]) for field in fields)
            read = {name for field in fields for name in names_in(trees[field]) - {field.removeprefix(EACH_ROUND)}}
            is_tangled = read & {field.removeprefix(EACH_ROUND) for field in fields}
            yield f"{', '.join([where, *conditions])}: {deeds}.{' Each goes by the values from before.' * bool(is_tangled)}"
    used = {name for field, tree in trees.items() for name in (field, *names_in(tree))}
    yield from (gloss for name, gloss in shipped_data("report.toml")["glosses"].items() if name in used)


class _Speaker:
    """Says the formulas of one rule, either for an attack or for a fighter."""

    def __init__(self, rule: HouseRule, listings: Listings, *, of_a_fighter: bool) -> None:
        self._rule, self._traits, self._of_a_fighter = rule, listings.traits, of_a_fighter

    def setting(self, field: str, tree: Node) -> str:
        """Say what a formula makes of the thing that it sets."""
        name, target = field.removeprefix(EACH_ROUND), target_of(field, self._traits)
        subject = self._name(name)
        match tree:
            case Constant(value) if target and target.label.startswith("Whether"):
                return subject if value else _denied(subject)
            case _ if target and target.label.startswith("Whether"):
                return f"{subject} just if {self.test(tree)}"
            case Operation("if", (test, new, Variable(old))) if old == name:
                return f"if {self.test(test)}, {self.setting(field, new)}"
            case Operation(sign, (Variable(old), by)) if old == name and sign in _DEEDS:
                return _DEEDS[sign].format(subject, self.say(by, _SUM))
        return (
            f"change {subject} to {self._choice(tree, target.choices) if target and target.choices else self.say(tree)}"
        )

    def _choice(self, node: Node, choices: tuple[str, ...]) -> str:
        """Say a formula whose numbers are places in a list of choices."""
        match node:
            case Constant(place):
                return f"“{choices[int(place)]}”"
            case Operation("if", (test, first, second)):
                return f"{self._choice(first, choices)} if {self.test(test)}, or else {self._choice(second, choices)}"
        assert isinstance(node, Variable)
        return self._name(node.name)

    def test(self, node: Node, within: int = _EITHER) -> str:
        """Say a part of a formula that is taken as true or false. A number is true unless it is 0."""
        match node:
            case Variable(name, "number") if name in self._rule.numbers:
                return f"the switch “{_spaced(name)}” (now {'on' if self._rule.numbers[name].value else 'off'}) is on"
            case Variable(name, "choice"):
                return f"{self._name(name)} is not none"
        words, holds = self._said(node)
        if not _is_a_test(node):
            return f"{self.say(node, _SUM)} is not 0"
        return f"({words})" if holds < within else words

    def say(self, node: Node, within: int = _PHRASE) -> str:
        """Say a part of a formula as a number, in brackets if it holds less tightly than what it stands `within`."""
        words, holds = (f"1 if {self.test(node)}, or else 0", _PHRASE) if _is_a_test(node) else self._said(node)
        return f"({words})" if holds < within else words

    def _said(self, node: Node) -> tuple[str, int]:
        match node:
            case Constant(value):
                return figure(value), _WORD
            case DieRoll(sides):
                return f"d{sides}", _WORD
            case Variable(name):
                return self._name(name), _WORD
            case ChoiceIs(name, choice):
                return f"{self._name(name)} is {f'“{choice}”' if choice else 'none'}", _TEST
            case SameChoice(first, second):
                return f"{self._name(first)} is {self._name(second)}", _TEST
            case Comparison(signs, operands):
                first, *rest = (self.say(each, _SUM) for each in operands)
                return first + "".join(f" {_SIGNS[sign]} {part}" for sign, part in zip(signs, rest, strict=True)), _TEST
            case Operation("not", (Variable() | ChoiceIs() | SameChoice() as test,)):
                return _denied(self.test(test)), _TEST
            case Operation("not", (test,)):
                return f"it is not so that {self.test(test, _WORD)}", _TEST
            case Operation("and" | "or" as word, sides):
                # A mix of the two always has brackets.
                holds = _BOTH if word == "and" else _EITHER
                within = [holds if isinstance(each, Operation) and each.operator == word else _TEST for each in sides]
                return f" {word} ".join(map(self.test, sides, within)), holds
            case Operation("if", (test, first, second)):
                return f"{self.say(first, _SUM)} if {self.test(test)}, or else {self.say(second, _SUM)}", _PHRASE
            case Operation("in", (value, *options)):
                return f"{self.say(value, _SUM)} is {listing(self.say(each, _SUM) for each in options)}", _TEST
        return self._operation(node)

    def _operation(self, node: Operation) -> tuple[str, int]:
        words, holds = _OPERATIONS[node.operator]
        divides = node.operator in DIVISIONS
        first = _PRODUCT if divides else max(holds, _SUM)
        # What is taken away or divided by has brackets, even if it holds as tightly.
        later = first + (divides or node.operator in ("-", "*"))
        return words.format(*map(self.say, node.operands, (first, later))), holds

    def _name(self, name: str) -> str:
        """Say a name. One of the rule's own numbers is said as its value."""
        if name in self._rule.numbers:
            return figure(self._rule.numbers[name].value)
        if self._of_a_fighter:
            is_a_trait = name in self._traits
            return (not is_a_trait and _OF_A_FIGHTER.get(name)) or f"his {_spaced(name)}"
        if name in IN_AN_ATTACK:
            return str(IN_AN_ATTACK[name])
        if declared := TARGETS.get(name) or COLUMNS.get(name):
            label = declared.label.replace("A ", "a ", 1) if declared.label.startswith("A ") else lower(declared.label)
            return label if label.startswith(("a ", "an ", "the ")) else f"the {label}"
        side, _, trait = name.partition("_")
        return f"the {side}'s {_spaced(trait)}"


def _is_a_test(node: Node) -> bool:
    if isinstance(node, Operation):
        return node.operator in ("and", "or", "not", "in")
    return node.kind == "switch" if isinstance(node, Variable) else isinstance(node, ChoiceIs | SameChoice | Comparison)


def _denied(clause: str) -> str:
    """Turn a clause such as "he is in melee" into its opposite."""
    return clause.replace(" is ", " is not ", 1).replace(" is not not ", " is ", 1)


def _spaced(name: str) -> str:
    return name.replace("_", " ")
