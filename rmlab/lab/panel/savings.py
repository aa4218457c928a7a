"""Plan what the buttons under a chart write: its numbers, its picture, a fighter or a rule set."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import vl_convert

from rmlab.charts.numbers import write_numbers
from rmlab.charts.picture import Picture, png
from rmlab.charts.question import BASE, Question
from rmlab.charts.wording import briefly, changes_in_words
from rmlab.core.my_weapons import with_my_weapons
from rmlab.core.rule_set import Rules
from rmlab.errors import InputError, quote
from rmlab.fighters.fields import FIELDS
from rmlab.fighters.fighter import Fighter
from rmlab.files import home
from rmlab.files.disk import write_bytes
from rmlab.files.fighters.saved import FIGHTERS
from rmlab.files.rules.reading import RULE_SETS, WITH_WEAPONS
from rmlab.lab.widgets.saver import Saving
from rmlab.names import match


def chart_saving(question: Question, picture: Picture, file: Path) -> Saving:
    """Plan a file of a chart's picture or of its numbers, as the file's suffix says."""

    def write(path: Path, overwrite: bool) -> None:
        if path.suffix == ".svg":
            # What a screen reader says of each mark comes straight from the rows.
            svg = vl_convert.vegalite_to_svg(picture.whole(), allowed_base_urls=[])
            write_bytes(path, svg.replace(BASE, question.base_name).encode(), overwrite=overwrite)
        elif path.suffix == ".png":
            write_bytes(path, png(picture.whole(), 2), overwrite=overwrite)
        else:
            write_numbers(picture, question, path, overwrite=overwrite)

    return Saving(file, write)


def fighter_saving(fighter: Fighter, rules: Rules) -> Saving:
    """Plan a fighter's file, under his name. `rules` are those by which to read one who has that name already."""
    (name, file), old = FIGHTERS.file_for(fighter.name, home.home() / home.FIGHTERS), None
    with suppress(InputError):  # There is no such file yet, or it is no fighter.
        old = Fighter.load(file, rules)
        fighter = fighter.tune(rules, name=old.name)

    def write(path: Path, overwrite: bool) -> None:
        if not (overwrite and fighter == old):  # Then the file stays just as it was typed.
            fighter.save(path, overwrite=overwrite)

    saving = Saving(file, write, where=f". Every menu of fighters in the lab now has “{name}”.")
    if old is None:
        return saving
    changed = [
        FIELDS[field].label if field in FIELDS else field.capitalize()
        for field, value in vars(fighter).items()
        if value != getattr(old, field)
    ]
    question = f"“{name}” is saved already. Replace would change this in him: {briefly(changed) or 'nothing'}."
    return replace(saving, replaces=question)


def rules_saving(rules: Rules, name: str, loaded_as: str) -> Saving:
    """Plan a rule file, and say what it would change in one that is there.

    `loaded_as` is the name of the rule set that these rules were tuned from. Saving under it is an update.
    """
    (name, file), old = RULE_SETS.file_for(name, home.home()), None
    if file in RULE_SETS.catalogue().shelf(WITH_WEAPONS).values():
        raise InputError(f"a weapon is saved as {quote(name)}; give the rules another name")
    with suppress(InputError):  # There is no such file yet, or it is no rule file.
        old = Rules.load(file)
    own_name = old.name if old else name  # It stays as it is spelt, since other panels and files go by it.
    is_another_file = not match(name, [loaded_as])
    if is_another_file:
        # It is replaced outright, as the user is told, even if these rules were once saved in it. Only its aims stay.
        aims = {aim.name: aim for aim in (*(old.aims if old else ()), *rules.aims)}
        rules = replace(rules, files_seen={}, aims=tuple(aims.values()))
    saving = Saving(
        file, partial(rules.save, name=own_name), where=f". Every Rule set menu in the lab now has “{name}”."
    )
    if old is None:
        return saving
    if not is_another_file:
        return replace(saving, replaces=f"This changes “{name}”: {_changes(old, rules)}.", is_an_update=True)
    question = f"“{name}” is saved already. Replace would change this in it: {_changes(old, rules)}."
    both = _both(old, rules)
    if both is None:
        return replace(saving, replaces=question)
    return replace(
        saving,
        replaces=f"{question} Keep both would change only this: {_changes(old, both)}.",
        keep_both=lambda: both.save(file, name=own_name, overwrite=True),
    )


def _changes(before: Rules, after: Rules) -> str:
    return briefly(changes_in_words(before, after)) or "nothing"


def _both(old: Rules, new: Rules) -> Rules | None:
    """Lay the changes of the new rules on the saved ones. Give None if they cannot be joined, or that keeps nothing."""
    if old.built_ins != new.built_ins or new.steps:
        return None
    try:
        both = with_my_weapons(old, new.weapons).tune(
            {".".join(path): value for path, value in new.own_settings().items()}
        )
    except InputError:
        return None
    has_its_tables = new.tables.by_key.items() <= both.tables.by_key.items() and new.tables.criticals in (
        (),
        both.tables.criticals,
    )
    return None if both == new or not has_its_tables else replace(both, aims=new.aims)
