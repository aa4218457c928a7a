"""The setup of the form that designs a weapon's table from another's."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rmlab.charts.picture import Picture
from rmlab.charts.question import Question
from rmlab.charts.workbench.designing import designed
from rmlab.errors import InputError, quote
from rmlab.files import home
from rmlab.files.designs import recipe_file
from rmlab.files.places import error_about
from rmlab.files.rules.reading import RULE_SETS
from rmlab.lab.panel.forms import OPEN, Form, opened
from rmlab.lab.panel.plain import PLAIN, table_names
from rmlab.lab.panel.setup import Snapshot
from rmlab.lab.widgets.saver import Saving
from rmlab.names import key
from rmlab.workbench.design import KNOBS, on_its_own, recipe_of, saved_designs

_FORM = Form(
    "weapon",
    {
        "Its table": ("start", "fumble", *(knob.name for knob in KNOBS if not knob.name.startswith("against"))),
        "Its hits against": tuple(knob.name for knob in KNOBS if knob.name.startswith("against")),
    },
    saved_names=saved_designs,
    read=recipe_of,
)


def _starts_from_itself(now: Snapshot) -> bool:
    """Tell whether the weapon that is open has lost its recipe, as it does on other tables than it was designed on."""
    with suppress(InputError):  # The chart says what is wrong.
        return bool(opened(now)) and key(str(_FORM.saved(now)["start"])) == key(opened(now))
    return False


def _field_subject(now: Snapshot, name: str) -> str:
    """Give a weapon that starts from itself another draft, or the knobs of its recipe would count twice."""
    return _FORM.field.kept_under(now, name) + (" from itself" if _starts_from_itself(now) else "")


def _open(now: Snapshot, name: str, weapon: object) -> Snapshot:
    """Open a weapon on the tables that it was designed on, if the menu has them."""
    now = now.keeping(name, weapon)
    if not _starts_from_itself(now):
        return now
    others = (now.changed("tables", each) for each in table_names(now))
    return next((other for other in others if not _starts_from_itself(other)), now)


def _saving(now: Snapshot, name: str) -> Saving:
    """Plan the weapon's three files: its rule file, its table and its recipe. Refuse a name that is something else's."""
    weapon = designed(now.question.without_my_weapons().but({"rivals": ()}).with_my_weapons(), name)
    _, file = RULE_SETS.file_for(name, home.home())
    if file in RULE_SETS.saved().values():
        raise InputError(f"a rule set is saved as {quote(name)}; give the weapon another name")
    weapon, table = on_its_own(weapon), f"{home.TABLES}/{weapon.name}.csv"
    if (file.parent / table).exists() and weapon.name not in saved_designs():
        raise error_about(Path(table), "holds another table; give the weapon another name")
    return Saving(
        file.with_name(f"{weapon.name}.toml"),
        lambda path, overwrite: weapon.save(path.parent, overwrite=overwrite),
        other_files=[file.parent / table, recipe_file(file.parent / table)],
        where=f". Every menu of weapons in the lab now has “{weapon.name}”, under any rule set.",
        replaces=f"“{weapon.name}” is saved already. Replace would give it this table in place of the one that it has."
        if weapon.name in saved_designs()
        else "",
    )


def _export(question: Question, picture: Picture, file: Path) -> Saving:
    """Export the weapon's whole table, and not only what the chart shows."""
    return Saving(file, designed(question, file.stem).export)


WEAPON_FORM = replace(
    _FORM.setup,
    controls={
        **PLAIN.controls,
        OPEN: replace(_FORM.open, change=_open),
        **dict.fromkeys(_FORM.fields, replace(_FORM.field, kept_under=_field_subject)),
    },
    save_name=lambda now: opened(now) or "my weapon",
    saving=_saving,
    exports={"CSV": ".csv", "Workbook": ".xlsx", "Foundry": ".json"},
    export=_export,
)
