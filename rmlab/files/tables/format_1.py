"""In format 1 a designed weapon's table has only its cells. The rest is in the rule file that was saved with it."""

import os
from typing import Any

from rmlab.core.tables import known
from rmlab.core.tables.described import NAMES
from rmlab.files.disk import read_toml
from rmlab.files.tables.draft import COPY, Draft
from rmlab.files.tables.weapon import as_text
from rmlab.names import match


def borrow_weapon_rows(draft: Draft) -> None:
    """Give `my-tables/katana.csv` the rows that `katana.toml` has for it, if it is such a design."""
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
    for name in names:
        content = content.get(match(name, content)) if isinstance(content, dict) else None
    return content if isinstance(content, dict) else {}
