"""Parse a formula and work it out. This is the way into the language, and the place to start reading."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Literal

import polars as pl

from rmlab.core.house.formulas import chances, expressions
from rmlab.core.house.formulas.expressions import Read
from rmlab.core.house.formulas.parser import Parser, Syntax, check_a_share
from rmlab.core.house.formulas.slips import check_tokens
from rmlab.core.house.formulas.tokens import DIE, FUNCTIONS, KEYWORDS, TRUTHS, Mistake, tokenize
from rmlab.core.house.formulas.tree import Comparison, DieRoll, Node, Operation, names_in, walk
from rmlab.core.house.formulas.vocabulary import Name, Vocabulary


@dataclass(frozen=True)
class Formula:
    """A formula that has been checked. `names` are those that it reads.

    Each method takes `read`, which gives the column or literal for a name. A number or a switch is never null, and
    a choice is null where there is none. Nothing can overflow while numbers stay within `limits.FORMULA_NUMBER`.
    """

    text: str
    names: frozenset[str]
    wants: Literal["number", "test"]
    tree: Node = field(repr=False, hash=False)

    @property
    def dice(self) -> dict[str, int]:
        """The sides of each die that it rolls, by the name under which `value` reads that die's face."""
        return {part.name: part.sides for part in walk(self.tree) if isinstance(part, DieRoll)}

    def value(self, read: Read) -> pl.Expr:
        """Give its unrounded Float64, or its Boolean. Where it divides by zero, that means nothing."""
        if self.wants == "test":
            return expressions.as_test(self.tree, read)
        return expressions.without_nan(expressions.as_number(self.tree, read))

    def tests_of(self, name: str) -> list[list["Formula"]]:
        """List the sides of each comparison of two numbers that reads a name, the side that reads it first."""
        pairs = (part.operands for part in walk(self.tree) if isinstance(part, Comparison) and len(part.operands) == 2)
        tests = ([Formula(self.text, names_in(side), "number", side) for side in pair] for pair in pairs)
        return [
            sorted(sides, key=lambda side: name not in side.names)
            for sides in tests
            if any(name in side.names for side in sides)
        ]

    def divides_by_zero(self, read: Read) -> pl.Expr | None:
        """Test where it really comes to a division by zero, or give None if it never can."""
        return expressions.divides_by_zero(self.tree, read)

    def chances(self, rows: pl.DataFrame, read: Read) -> pl.DataFrame:
        """List the chance of each result in each row: `row`, `value`, `divides_by_zero` and `p`, by row and then value."""
        tree = self.tree
        if self.wants == "test":
            tree = Operation("not", (Operation("not", (tree,)),))
        return chances.chances(tree, rows, read)


def parse(
    text: str,
    names: Mapping[str, Name],
    *,
    wants: Literal["number", "test"],
    dice: bool = False,
    elsewhere: Mapping[str, str] = MappingProxyType({}),
    offered: str = "",
    choice_of: str | None = None,
    sets: str = "total_ob",
) -> Formula:
    """Read a formula, or raise an `InputError` that points at its mistake.

    Parameters
    ----------
    text
        The formula as it was typed.
    names
        What it may read, in lower case.
    wants
        Whether it gives a number, or true or false.
    dice
        Whether it may roll dice, such as `d100`.
    elsewhere
        Names that cannot be read here, each with a clause that says why: "is not known until the attack is rolled".
    offered
        What to tell one who has used a word that is like no name. All the names are listed if this is empty.
    choice_of
        One of the names, if the formula gives one of its choices. Its number is then the place of that choice.
    sets
        The name that it gives a new value to, for an example in a message.

    Returns
    -------
    Formula

    Examples
    --------
    >>> soak = parse("hits - floor(at × 0.25)", {"hits": Name("number"), "at": Name("number")}, wants="number")
    >>> pl.DataFrame({"hits": [14], "at": [13]}).select(soak.value(pl.col)).item()
    11.0
    """
    try:
        tokens = tokenize(text)
        check_tokens(tokens, is_test=wants == "test", sets=sets)
        syntax = Syntax(tokens)
        parser = Parser(syntax, Vocabulary(names, elsewhere, dice, offered))
        if choice_of:
            tree = parser.choice(syntax.root, choice_of)
        else:
            tree = parser.test(syntax.root) if wants == "test" else parser.number(syntax.root)
        if sets in names and names[sets].is_share:
            check_a_share(syntax, syntax.root, sets)
    except Mistake as mistake:
        raise mistake.shown_in(text) from None
    return Formula(text, names_in(tree), wants, tree)


def is_reserved(word: str) -> bool:
    """Tell whether a word belongs to the language, and so cannot name a number.

    >>> is_reserved("max"), is_reserved("D100"), is_reserved("per_at")
    (True, True, False)
    """
    word = word.lower()
    return word in (*KEYWORDS, *FUNCTIONS, *TRUTHS) or DIE.fullmatch(word) is not None
