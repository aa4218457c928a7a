"""Say what to type, where a slip in a house rule keeps a file from being TOML at all."""

import re
import tomllib

from rmlab.core.house.house import FORMULAS
from rmlab.errors import CodeName, InputError
from rmlab.names import key, match

_QUOTES = "\"'“”‘’„"  # noqa: RUF001


def slip_in(text: str) -> InputError | None:
    """Find the first heading or formula of a house rule that lacks its quotes, and say what would do.

    >>> print(slip_in("[house.soak]\\nhits = hits - 2"))
    house.soak.hits in line 2 must be in one pair of straight quotes; write hits = "hits - 2"
    """
    rule = None
    for number, line in enumerate(text.splitlines(), start=1):
        if heading := re.match(r"\s*\[([^\]]*)\]", line):
            section, _, name = heading[1].partition(".")
            rule = name.strip().strip(_QUOTES) if key(section) == "house" else None
            if rule and "." not in rule and not _is_toml(heading[0]):
                return InputError(
                    f'the name of the house rule in line {number} needs straight quotes; write [house."{rule}"]',
                    value=rule,
                    place=f"line {number}",
                )
            continue
        word, _, value = (part.strip() for part in line.partition("="))
        field = match(word, FORMULAS)
        if rule and field and value and not value.startswith(('"""', "'''")) and not _is_toml(f"formula = {value}"):
            return InputError(
                CodeName(f"house.{rule}.{field}"),
                f' in line {number} must be in one pair of straight quotes; write {field} = "{_unquoted(value)}"',
                value=value,
                place=f"line {number}",
            )
    return None


def _unquoted(value: str) -> str:
    """Strip a formula of the quotes around it and the comment after it, and put its choices in single quotes."""
    formula = value.partition("#")[0].strip()
    if formula.startswith(tuple(_QUOTES)):
        formula = re.sub(f"[{_QUOTES}]$", "", formula[1:])
    return formula.replace('"', "'")


def _is_toml(line: str) -> bool:
    try:
        tomllib.loads(line)
    except (ValueError, RecursionError):
        return False
    return True
