"""Define the tree of a parsed formula, which has a few kinds of node."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

DIVISIONS = ("/", "//", "%")


@dataclass(frozen=True)
class Constant:
    """A number as it was typed."""

    value: float


@dataclass(frozen=True)
class Variable:
    """A name that is read. A choice that stands alone is a test of whether there is one."""

    name: str
    kind: Literal["number", "switch", "choice"]


@dataclass(frozen=True)
class DieRoll:
    """One roll of a die."""

    sides: int


@dataclass(frozen=True)
class ChoiceIs:
    """The test that a name holds a certain choice, or with None, no choice."""

    name: str
    choice: str | None


@dataclass(frozen=True)
class SameChoice:
    """The test that two names hold the same choice."""

    first: str
    second: str


@dataclass(frozen=True)
class Operation:
    """A sign, keyword or function, and what it works on.

    `if` has the test and then its two sides. `in` has the value and then the list. `negative` is a minus sign before
    a value. `min`, `max`, `and` and `or` have exactly two operands.
    """

    operator: str
    operands: tuple["Node", ...]


@dataclass(frozen=True)
class Comparison:
    """Numbers with a sign between each and the next, such as `13 <= at <= 16`."""

    signs: tuple[str, ...]
    operands: tuple["Node", ...]


Node = Constant | Variable | DieRoll | ChoiceIs | SameChoice | Operation | Comparison


def in_pairs(operator: str, operands: Sequence[Node]) -> Node:
    """Join any number of operands, two at a time and in order. Halving the list keeps the tree shallow."""
    if len(operands) == 1:
        return operands[0]
    middle = len(operands) // 2
    return Operation(operator, (in_pairs(operator, operands[:middle]), in_pairs(operator, operands[middle:])))


def walk(node: Node) -> Iterator[Node]:
    """Yield a node and all that lie under it."""
    waiting = [node]
    while waiting:
        part = waiting.pop()
        yield part
        if isinstance(part, Operation | Comparison):
            waiting.extend(part.operands)


def names_in(node: Node) -> frozenset[str]:
    names: set[str] = set()
    for part in walk(node):
        if isinstance(part, Variable | ChoiceIs):
            names.add(part.name)
        elif isinstance(part, SameChoice):
            names.update((part.first, part.second))
    return frozenset(names)


def has_dice(node: Node) -> bool:
    return any(isinstance(part, DieRoll) for part in walk(node))


def is_safe_divisor(node: Node) -> bool:
    return isinstance(node, Constant) and node.value != 0
