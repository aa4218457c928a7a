"""Save a designed weapon, and read its recipe back.

A design is kept as three files: its table, its recipe beside that so that the work can go on, and a rule file.
"""

from dataclasses import replace
from pathlib import Path

import tomli_w

from rmlab.core.tables.file_stems import file_stem
from rmlab.core.tables.library import Tables
from rmlab.core.tables.model import Table
from rmlab.errors import InputError
from rmlab.files import home
from rmlab.files.disk import as_path, read_toml, write_bytes
from rmlab.files.places import error_about
from rmlab.files.rules import saving
from rmlab.files.tables.findings import COPY
from rmlab.files.tables.saved import my_weapons
from rmlab.files.tables.store import remember
from rmlab.files.tables.writers import encode
from rmlab.names import key
from rmlab.shipped import PathLike
from rmlab.workbench.design import Design, Recipe

FORMAT = 1
SUFFIX = ".design"


def export_table(table: Table, path: PathLike, *, overwrite: bool) -> Path:
    """Write a table to one file, in the format that its suffix names."""
    path = as_path(path, "the file")
    write_bytes(path, encode(table, path.suffix, [COPY], path.stem), overwrite=overwrite)
    return path


def save_design(weapon: Design, folder: PathLike | None, *, overwrite: bool) -> Path:
    """Write a design's recipe, its rule file, and each of its tables that has no file yet. Return the rule file."""
    folder = home.home() if folder is None else as_path(folder, "the folder")
    own_file = _table_file(folder, weapon.name)
    saved = my_weapons().get(weapon.name)
    if saved and saved.resolve() != own_file.resolve() and saved.is_relative_to(own_file.absolute().parent):
        raise error_about(saved, f"has a {weapon.name} table already; move that file away, or choose another name")
    rule_file, tables = folder / f"{weapon.name}.toml", weapon.rules.tables
    files, paths = {recipe_file(own_file): _encoded(weapon.recipe)}, list(tables.paths)
    for table in (tables.by_key[key(name)] for name in tables.unsaved):
        file = _table_file(folder, table.name)
        if not file.exists():
            files[file] = encode(table, ".csv", [COPY])
        elif key(table.name) == key(weapon.name):
            # A design that was made from this one may have stored this very table.
            if (data := encode(table, ".csv", [COPY])) != file.read_bytes():
                files[file] = data
        elif Tables.read([file]).own != (table,):
            raise error_about(
                file,
                f"is not the {table.name} that {weapon.name} was designed with; "
                f"save that {table.name} first, or choose another folder",
            )
        paths = [*(path for path in paths if path != file.resolve()), file.resolve()]
    stored = replace(weapon.rules, tables=replace(tables, paths=tuple(paths), unsaved=()))
    saving.save(stored, rule_file, weapon.name, overwrite=overwrite, along=files)
    remember(folder / home.TABLES)
    return rule_file


def load_recipe(name: str) -> Recipe | None:
    """Read the recipe of one of `my_weapons`, or return None if it is missing or damaged. `design` checks its values."""
    try:
        content = read_toml(recipe_file(my_weapons()[name]))
    except InputError:
        return None
    start, knobs = content.get("start"), content.get("knobs")
    if not (isinstance(start, str) and isinstance(knobs, dict) and content.get("format") == FORMAT):
        return None
    return Recipe(start, content.get("fumble"), knobs)


def recipe_file(table_file: Path) -> Path:
    return table_file.with_suffix(SUFFIX)


def _table_file(folder: Path, name: str) -> Path:
    return as_path(folder / home.TABLES / f"{file_stem(name)}.csv", "the table")


def _encoded(recipe: Recipe) -> bytes:
    content: dict[str, object] = {"format": FORMAT, "start": recipe.start}
    if recipe.fumble is not None:
        content["fumble"] = recipe.fumble
    content["knobs"] = {name: int(value) if value == int(value) else value for name, value in recipe.knobs.items()}
    return tomli_w.dumps(content).encode()
