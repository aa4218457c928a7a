"""Say what to type, where a slip in a house rule keeps a file from being TOML at all."""

import re
import tomllib

from rmlab.core.house.house import FORMULAS
from rmlab.names import key, match

_QUOTES = "\"'“”‘’„"  # noqa: RUF001


def slip_in(text: str) -> str | None:
    """The first heading or formula of a house rule that lacks its quotes, and what would do.

    >>> print(slip_in("[house.soak]\\nhits = hits - 2"))
    house.soak.hits in line 2 must be in one pair of straight quotes; write hits = "hits - 2"
    """
    rule = None
    for number, line in enumerate(text.splitlines(), start=1):
        if heading := re.match(r"\s*\[([^\]]*)\]", line):
            section, _, name = heading[1].partition(".")
            rule = name.strip().strip(_QUOTES) if key(section) == "house" else None
            if rule and "." not in rule and not _is_toml(heading[0]):
                return f'the name of the house rule in line {number} needs straight quotes; write [house."{rule}"]'
            continue
        word, _, value = (part.strip() for part in line.partition("="))
        field = match(word, FORMULAS)
        if rule and field and value and not value.startswith(('"""', "'''")) and not _is_toml(f"formula = {value}"):
            return (
                f"house.{rule}.{field} in line {number} must be in one pair of straight quotes; "
                f'write {field} = "{_unquoted(value)}"'
            )
    return None


def _unquoted(value: str) -> str:
    """A formula without the quotes around it or the comment after it, and with single quotes around its choices."""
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
