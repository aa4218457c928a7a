"""Read and write what a table says about its weapon, in rows such as `weapon,kind,missile`."""

import os
import re
import tomllib
from typing import Any

from pydantic import ValidationError

from rmlab.core.layers.merging import explain
from rmlab.core.settings import bare, choices, fields
from rmlab.core.tables import known
from rmlab.core.tables.model import Properties
from rmlab.core.tables.weapon_settings import NAMES, Described, Rate, properties
from rmlab.errors import InputError, hint, quote
from rmlab.files.disk import read_toml
from rmlab.files.tables.draft import Draft
from rmlab.files.tables.findings import COPY, Checked
from rmlab.names import match


def read_properties(draft: Draft, checked: Checked) -> Properties:
    """Read a draft's rows about its weapon into settings, and report those that are wrong."""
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
        checked.report(problem, place=place, cell=title)
    if not settings:
        return ()
    try:
        found = properties(settings)
    except ValidationError as failure:
        name = str(next(iter(failure.errors()[0]["loc"]), ""))
        checked.report(explain(failure, Described, "the weapon's"), place=places.get(name, ""))
        return ()
    except InputError as error:
        checked.report(InputError("the weapon's ", error))
        return ()
    rate = dict(found).get("rate")
    if rate and "own_rate" not in settings and not match(rate, known.rates()):
        problem = f"the weapon's rate {quote(rate)} is unknown; {hint(rate, known.rates())}"
        checked.report(problem, place=places["rate"], cell=rate)
    return found


def _value(name: str, text: str) -> Any:
    """Parse a value. It is written as in a rule file, but words need no quotes, and a spreadsheet's TRUE will do."""
    kind = bare(fields(Described)[name].annotation)
    is_words = kind is str or bool(choices(kind))
    if is_words and not text.startswith('"'):
        return text
    try:
        return tomllib.loads(f"value = {text if is_words else text.lower()}")["value"]
    except (ValueError, RecursionError):
        return text


def as_text(value: Any) -> str:
    """Write a value for its cell, so that no spreadsheet can take it for a formula, whatever its separator."""
    if isinstance(value, Rate | dict):
        return "{" + ", ".join(f"{name} = {as_text(item)}" for name, item in dict(value).items()) + "}"
    if isinstance(value, tuple | list):
        return "[" + ", ".join(map(as_text, value)) + "]"
    if not isinstance(value, str):
        return str(value).lower().removesuffix(".0")
    if re.fullmatch(r"\w+( \w+)*", value):
        return value
    return '"' + re.sub(r"[^\w ]", lambda sign: f"\\U{ord(sign[0]):08X}", value) + '"'


def borrow_weapon_rows(draft: Draft) -> None:
    """Give `my-tables/katana.csv` the rows that `katana.toml` has for it, if it is a design in format 1.

    In that format a designed weapon's table has only its cells. The rest is in the rule file that was saved with it.
    """
    file = draft.file.resolve().parent.parent / f"{draft.file.stem}.toml"
    designed = COPY in draft.keeps and draft.name not in known.weapons()
    if draft.weapon_rows or not designed or not os.path.isfile(file):  # noqa: PTH113 - unlike Path's, this never raises
        return
    content = read_toml(file)
    settings = {
        name: value
        for title, value in _section(content, "weapons", draft.name).items()
        if (name := match(title, NAMES))
    }
    rate = str(settings.get("rate", ""))
    if not match(rate, known.rates()):
        if numbers := _section(content, "range", "rates", rate):
            settings["own_rate"] = numbers
        else:
            settings.pop("rate", None)
    for category in _section(content, "categories", "groups"):
        weapons = _section(content, "categories", "groups", category).get("weapons")
        if isinstance(weapons, list) and draft.name in weapons:
            settings["category"] = category
    draft.weapon_rows = [(f"by way of {file}", [name, as_text(value)]) for name, value in settings.items()]
    draft.weapon_is_borrowed = True


def _section(content: Any, *names: str) -> dict[str, Any]:
    """Find a nested section of a rule file. One that is missing is empty."""
    for name in names:
        content = content.get(match(name, content)) if isinstance(content, dict) else None
    return content if isinstance(content, dict) else {}
