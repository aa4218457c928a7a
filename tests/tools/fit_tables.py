"""Refit the built-in curves to the reference tables: python -m tests.tools.fit_tables [FOLDER]

FOLDER has further tables, each named after its weapon. The curves of a table that is not given stay as they are.

The boomerang and the blow gun are not in the tests' reference folder. For those, save data/weapons/boomerang.txt and
blowpipe.txt from the GitHub repository dannable/rmr in FOLDER, the second as "blow gun.txt".
"""

import json
import re
import sys
import tempfile

from rmlab.core.tables.library import Tables
from rmlab.shipped import DATA
from rmlab.workbench.fit import fit_table
from tests import reference


def inline(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{name} = {inline(item)}" for name, item in value.items()) + " }" if value else "{}"
    return json.dumps(value)


def as_toml(shape):
    lines = ["# Curves fitted by tests.tools.fit_tables, one for each armor type from 1 to 20. See docs/tables.md."]
    for name, value in shape.model_dump(exclude_defaults=True).items():
        if isinstance(value, tuple):
            lines += [f"{name} = [", *(f"    {inline(item)}," for item in value), "]"]
        else:
            lines.append(f"{name} = {inline(value)}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for table in Tables.read([reference.write_tables(folder, *sys.argv[1:])]).own:
            (DATA / "tables" / f"{re.sub('[ /-]', '_', table.name)}.toml").write_text(
                as_toml(fit_table(table)), "utf-8"
            )
