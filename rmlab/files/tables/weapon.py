"""What a table says about its weapon, in rows such as `weapon,kind,missile`."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from rmlab.core.merging import explain
from rmlab.core.settings import bare, choices, fields
from rmlab.core.tables import known
from rmlab.core.tables.described import NAMES, Described, properties
from rmlab.core.tables.model import Properties
from rmlab.core.tables.weapon_settings import Rate
from rmlab.errors import InputError, hint, quote
from rmlab.files.tables.draft import Draft, Finding
from rmlab.names import match


def read_properties(draft: Draft, finding: Finding, settle: Callable[[Finding], bool]) -> Properties:
    settings, places = {}, {}
    for place, (title, *cells) in ((place, cells or [""]) for place, cells in draft.weapon_rows):
        if (name := match(title, NAMES)) is None:
            problem = f"a weapon has no {quote(title)}; {hint(title, NAMES)}"
        elif name in settings:
            problem = f"the weapon's {name} is given twice; keep one"
        else:
            # Typed with no quotes around it, a list falls into several cells.
            settings[name], places[name] = _value(name, ", ".join(cells)), place
            continue
        settle(replace(finding, place=place, cell=title, problem=problem))
    if not settings:
        return ()
    try:
        found = properties(settings)
    except ValidationError as failure:
        name = str(next(iter(failure.errors()[0]["loc"]), ""))
        problem = str(explain(failure, Described, "the weapon's"))
        settle(replace(finding, place=places.get(name, ""), problem=problem))
        return ()
    except InputError as error:
        settle(replace(finding, problem=f"the weapon's {error}"))
        return ()
    rate = dict(found).get("rate")
    if rate and "own_rate" not in settings and not match(rate, known.rates()):
        problem = f"the weapon's rate {quote(rate)} is unknown; {hint(rate, known.rates())}"
        settle(replace(finding, place=places["rate"], cell=rate, problem=problem))
    return found


def _value(name: str, text: str) -> Any:
    """A value is written as in a rule file, but words need no quotes, and a spreadsheet's TRUE will do."""
    kind = bare(fields(Described)[name].annotation)
    is_words = kind is str or bool(choices(kind))
    if is_words and not text.startswith('"'):
        return text
    try:
        return tomllib.loads(f"value = {text if is_words else text.lower()}")["value"]
    except (ValueError, RecursionError):
        return text


def as_text(value: Any) -> str:
    """A value as its cell has it. No spreadsheet can take it for a formula, whatever its separator."""
    if isinstance(value, Rate | dict):
        return "{" + ", ".join(f"{name} = {as_text(item)}" for name, item in dict(value).items()) + "}"
    if isinstance(value, tuple | list):
        return "[" + ", ".join(map(as_text, value)) + "]"
    if not isinstance(value, str):
        return str(value).lower().removesuffix(".0")
    if re.fullmatch(r"\w+( \w+)*", value):
        return value
    return '"' + re.sub(r"[^\w ]", lambda sign: f"\\U{ord(sign[0]):08X}", value) + '"'
