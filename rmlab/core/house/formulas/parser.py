"""Parse a formula's tokens into our tree, and refuse whatever is not in the language.

Python's parser finds the shape, without being shown anything that the user typed.
"""

import ast
from dataclasses import replace
from itertools import pairwise

from rmlab import limits
from rmlab.core.house.formulas.slips import is_decimal_comma
from rmlab.core.house.formulas.tokens import FUNCTIONS, Mistake, Token
from rmlab.core.house.formulas.tree import (
    ChoiceIs,
    Comparison,
    Constant,
    DieRoll,
    Node,
    Operation,
    SameChoice,
    Variable,
    check_size,
    in_pairs,
)
from rmlab.core.house.formulas.vocabulary import Vocabulary
from rmlab.errors import CodeName, Wording
from rmlab.names import key

_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"}
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}


TOO_DEEP = (
    f"more than {limits.FORMULA_DEPTH} steps build on one another here, which is the limit; "
    "split the formula into several rules"
)

# Every token is padded to this width, so a column in Python's tree tells which token it was.
_WIDTH = 5


class Syntax:
    """Python's tree of a formula, in which every number, name and quoted choice is a name that stands for its token."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        outline = "".join(("x" if token.is_value else token.text).ljust(_WIDTH) for token in tokens[1:])
        try:
            self.root = ast.parse(outline, mode="eval").body
        except SyntaxError as error:
            index = min(max((error.offset or 1) - 1, 0) // _WIDTH + 1, len(tokens) - 1)
            problem = "the formula cannot be read from here; put brackets around the parts that belong together"
            raise Mistake(problem, tokens[index].start) from None
        except (RecursionError, MemoryError):
            raise Mistake(TOO_DEEP, tokens[1].start) from None

    def token(self, node: ast.expr) -> Token:
        """Find the first token of a node."""
        return self.tokens[_first(node)]

    def token_before(self, node: ast.expr) -> Token:
        return self.tokens[_first(node) - 1]

    def mistake(self, problem: Wording, node: ast.expr) -> Mistake:
        return Mistake(problem, self.token(node).start)

    def check_no_decimal_comma(self, items: list[ast.expr]) -> None:
        """Refuse a number such as 0,5, which may be why there are more items than there should be."""
        for item in items[1:]:
            before, comma, after = self.tokens[_first(item) - 2 : _first(item) + 1]
            if is_decimal_comma(before, comma, after):
                problem = f"a number cannot hold a comma; for a fraction, write {before.text}.{after.text}"
                raise Mistake(problem, comma.start)


def _first(node: ast.expr) -> int:
    return node.col_offset // _WIDTH + 1


class Parser:
    """The parser of one formula. It reads each part as a number or as a test, which differ only in what a choice may do."""

    def __init__(self, syntax: Syntax, vocabulary: Vocabulary) -> None:
        self.syntax = syntax
        self.vocabulary = vocabulary
        self.depth = 0
        self.dice = 0

    def number(self, node: ast.expr) -> Node:
        return self._part(node, is_test=False)

    def test(self, node: ast.expr) -> Node:
        return self._part(node, is_test=True)

    def choice(self, node: ast.expr, name: str) -> Node:
        """Parse a new value for a name that is a choice. It comes as a number: its place among that name's choices."""
        known, token = self.vocabulary.names[name], self.syntax.token(node)
        if isinstance(node, ast.IfExp):
            self._deeper(node)
            sides = self.choice(node.body, name), self.choice(node.orelse, name)
            self.depth -= 1
            return Operation("if", (self.test(node.test), *sides))
        if not isinstance(node, ast.Name) or token.kind == "number":
            example = f'"{known.spellings()[0]}" if at > 16 else {name}'
            raise self.syntax.mistake(
                (CodeName(name), f" is a choice, and not a number; write it like {example}"), node
            )
        if self.vocabulary.names.get(token.text) == known:
            return Variable(token.text, "choice")
        quoted = token if token.kind == "quoted" else replace(token, text=f'"{token.text}"')
        return Constant(known.spellings().index(str(self.vocabulary.choice(name, quoted))))

    def _deeper(self, node: ast.expr) -> None:
        self.depth += 1
        if self.depth > limits.FORMULA_DEPTH:
            raise self.syntax.mistake(TOO_DEEP, node)

    def _part(self, node: ast.expr, is_test: bool) -> Node:
        """Parse one part, within the limits on depth and size."""
        if isinstance(node, ast.Name):
            return self._single(self.syntax.token(node), is_test)
        self._deeper(node)
        part = self._compound(node, is_test)
        check_size(part, self.syntax.token(node).start)
        self.depth -= 1
        return part

    def _single(self, token: Token, is_test: bool) -> Node:
        """Parse a number, a name or a die."""
        part = self.vocabulary.meaning(token)
        if isinstance(part, Variable) and part.kind == "choice" and not is_test:
            raise self._not_a_number(token)
        if isinstance(part, DieRoll):
            self.dice += 1
            if self.dice > limits.FORMULA_DICE:
                raise Mistake(f"a formula can roll at most {limits.FORMULA_DICE} dice; use fewer", token.start)
            return DieRoll(part.sides, self.dice)
        return part

    def _compound(self, node: ast.expr, is_test: bool) -> Node:
        """Parse a part that has operands: arithmetic, a test, a choice between two results, or a call."""
        match node:
            case ast.BinOp(left, sign, right):
                return Operation(_ARITHMETIC[type(sign)], (self.number(left), self.number(right)))
            case ast.UnaryOp(ast.Not(), operand):
                return Operation("not", (self.test(operand),))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.number(operand)
            case ast.UnaryOp(ast.USub(), operand):
                part = self.number(operand)
                return Constant(-part.value) if isinstance(part, Constant) else Operation("negative", (part,))
            case ast.BoolOp(ast.And(), operands):
                return in_pairs("and", [self.test(operand) for operand in operands])
            case ast.BoolOp(ast.Or(), operands):
                _check_alternatives(self.syntax, operands)
                return in_pairs("or", [self.test(operand) for operand in operands])
            case ast.IfExp(test, if_true, if_false):
                first_side = self._part(if_true, is_test)
                return Operation("if", (self.test(test), first_side, self._part(if_false, is_test)))
            case ast.Call(ast.Name(), arguments) if self.syntax.token(node).text in FUNCTIONS:
                return self._call(self.syntax.token(node), arguments)
            case ast.Compare(left, [ast.In()], [right]):
                return self._in(left, right)
            case ast.Compare(left, [ast.NotIn()], [right]):
                return Operation("not", (self._in(left, right),))
            case ast.Compare():
                return self._comparison(node)
            case ast.Tuple(items) | ast.List(items):
                self.syntax.check_no_decimal_comma(items)
                problem = 'a list belongs only after "in"; write one value, with round brackets to group its parts'
                raise self.syntax.mistake(problem, node)
        raise self.syntax.mistake("this cannot be used in a formula; write a number, a name or arithmetic", node)

    def _call(self, function: Token, arguments: list[ast.expr]) -> Node:
        name = function.text
        if name in ("min", "max"):
            if len(arguments) < 2:
                raise Mistake(f"{name} takes two or more numbers, as in {name}(hits, 10)", function.start)
            return in_pairs(name, [self.number(argument) for argument in arguments])
        if len(arguments) != 1:
            self.syntax.check_no_decimal_comma(arguments)
            raise Mistake(f"{name} takes one number, as in {name}(hits / 2)", function.start)
        return Operation(name, (self.number(arguments[0]),))

    def _comparison(self, node: ast.Compare) -> Node:
        """Parse a chain of comparisons, which are all of numbers or all of choices."""
        if any(type(sign) not in _COMPARISONS for sign in node.ops):
            raise self.syntax.mistake('"in" cannot be chained with a comparison; join the two with "and"', node)
        signs = tuple(_COMPARISONS[type(sign)] for sign in node.ops)
        operands = [node.left, *node.comparators]
        if not any(map(self._is_choice, operands)):
            self._check_no_quotes(operands)
            comparison = Comparison(signs, tuple(self.number(operand) for operand in operands))
            _check_shares(self.syntax, self.vocabulary, operands)
            if signs in (("==",), ("!=",)):
                _check_no_range(self.syntax, operands[0], operands[1:])
            return comparison
        links = []
        for sign, (left, right) in zip(signs, pairwise(operands), strict=True):
            if sign not in ("==", "!="):
                problem = f'choices have no order, so {sign} cannot compare them; use ==, != or "in" with a list'
                raise self.syntax.mistake(problem, left)
            same = self._same_choice(left, right)
            links.append(same if sign == "==" else Operation("not", (same,)))
        return in_pairs("and", links)

    def _in(self, value: ast.expr, listed: ast.expr) -> Node:
        """Parse a test of whether a value is in a list."""
        if isinstance(listed, ast.Tuple | ast.List):
            items = listed.elts
        elif self.syntax.token_before(listed).text == "(":
            items = [listed]
        else:
            items = []
        if not items:
            raise self.syntax.mistake('"in" needs a list in brackets, as in: armor in ("chain", "plate")', listed)
        operands = [value, *items]
        if any(map(self._is_choice, operands)):
            return in_pairs("or", [self._same_choice(value, item) for item in items])
        self._check_no_quotes(operands)
        _check_no_range(self.syntax, value, items)
        return Operation("in", tuple(self.number(operand) for operand in operands))

    def _is_choice(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and self.vocabulary.is_choice(self.syntax.token(node))

    def _is_quoted(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and self.syntax.token(node).kind == "quoted"

    def _same_choice(self, left: ast.expr, right: ast.expr) -> Node:
        """Parse the test that a choice is a quoted one or the same as another, or say what is wrong with it."""
        if not self._is_choice(left):
            left, right = right, left
        if not self._is_choice(left):
            self._check_no_quotes([left, right])
            raise self.syntax.mistake("numbers and choices are mixed here; test each of them by itself", left)
        name, other = self.syntax.token(left), self.syntax.token(right)
        if self._is_quoted(right):
            return ChoiceIs(name.text, self.vocabulary.choice(name.text, other))
        if self._is_choice(right):
            return SameChoice(name.text, other.text)
        if other.kind == "word" and key(other.text) in self.vocabulary.names[name.text].choices:
            raise Mistake(f'a choice goes in quotes; write "{other.text}"', other.start)
        if other.kind == "word" and other.text not in self.vocabulary.elsewhere:
            example = self.vocabulary.example(name.text)
            raise Mistake((CodeName(name.text), f" is compared with a choice in quotes, as in {example}"), other.start)
        self.number(right)
        raise self._not_a_number(name)

    def _check_no_quotes(self, operands: list[ast.expr]) -> None:
        """Refuse a quoted choice among numbers. A misspelt name beside it is the likelier slip, so that comes first."""
        quoted = [operand for operand in operands if self._is_quoted(operand)]
        if not quoted:
            return
        others = [self.number(operand) for operand in operands if operand not in quoted]
        if not others:
            raise self.syntax.mistake("both sides are in quotes; take the quotes off the name", quoted[0])
        if isinstance(others[0], Variable) and others[0].kind == "switch":
            name = others[0].name
            problem = CodeName(name), f" is true or false, and not a choice; write {name}, or: not {name}"
            raise self.syntax.mistake(problem, quoted[0])
        raise self.syntax.mistake(
            "a number cannot be compared with a choice in quotes; compare it with a number, without quotes", quoted[0]
        )

    def _not_a_number(self, name: Token) -> Mistake:
        example = self.vocabulary.example(name.text)
        return Mistake((CodeName(name.text), f" is a choice, and not a number; test it, as in {example}"), name.start)


# These refuse tests that are sound arithmetic, but would always or never hold where their writer means something else.


def _check_alternatives(syntax: Syntax, operands: list[ast.expr]) -> None:
    """Refuse `at == 17 or 18`, in which the 18 is a test of its own, and is true."""
    for before, operand in pairwise(operands):
        if isinstance(before, ast.Compare) and _plain_number(syntax, operand):
            raise syntax.mistake("a number by itself is always true; list the values, as in: at in (17, 18)", operand)


def _check_no_range(syntax: Syntax, value: ast.expr, others: list[ast.expr]) -> None:
    """Refuse `at in (17-20)`, in which the range is a subtraction."""
    for other in others:
        if isinstance(value, ast.Name) and isinstance(other, ast.BinOp) and isinstance(other.op, ast.Sub):
            low, high = _plain_number(syntax, other.left), _plain_number(syntax, other.right)
            if low is not None and high is not None and low < high:
                advice = f"for a range write {low:g} <= {syntax.token(value).text} <= {high:g}"
                raise syntax.mistake(f"this subtracts {high:g} from {low:g}; {advice}", other)


def _check_shares(syntax: Syntax, vocabulary: Vocabulary, operands: list[ast.expr]) -> None:
    """Refuse `armor_wear > 50`, in which the 50 is meant as a percentage."""
    for pair in pairwise(operands):
        for one, other in (pair, pair[::-1]):
            name = syntax.token(one).text if isinstance(one, ast.Name) else ""
            if name in vocabulary.names and vocabulary.names[name].is_share and isinstance(other, ast.Name):
                check_a_share(syntax, other, name)


def check_a_share(syntax: Syntax, node: ast.expr, name: str) -> None:
    """Refuse a plain number above 1 where a share is wanted, on either side of an `if` too."""
    if isinstance(node, ast.IfExp):
        check_a_share(syntax, node.body, name)
        check_a_share(syntax, node.orelse, name)
    elif (number := _plain_number(syntax, node) or 0) > 1:
        raise syntax.mistake((CodeName(name), f" runs from 0 to 1; for {number:g}% write {number / 100:g}"), node)


def _plain_number(syntax: Syntax, node: ast.expr) -> float | None:
    """Give the value of a part that is a plain number."""
    if isinstance(node, ast.Name) and syntax.token(node).kind == "number":
        return float(syntax.token(node).text)
    return None
