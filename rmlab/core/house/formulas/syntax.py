"""Let Python's parser find the shape of a formula, without showing it anything that the user typed."""

import ast

from rmlab import limits
from rmlab.core.house.formulas.slips import is_decimal_comma
from rmlab.core.house.formulas.tokens import Mistake, Token
from rmlab.errors import Wording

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
