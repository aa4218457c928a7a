"""What the buttons under a chart write: its rules, its numbers and its picture."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import vl_convert

from rmlab import home
from rmlab.errors import InputError, quote
from rmlab.fight.fields import FIELDS
from rmlab.fight.fighter import Fighter
from rmlab.files import write_bytes
from rmlab.names import match
from rmlab.ruleset.my_weapons import with_my_weapons
from rmlab.ruleset.value import Rules
from rmlab.views.display import png
from rmlab.views.numbers import write_numbers
from rmlab.views.picture import Picture
from rmlab.views.question import BASE, Question
from rmlab.views.saver import Saving
from rmlab.views.wording import briefly, changes_in_words


def chart_saving(picture: Picture, question: Question, file: str) -> Saving:
    def write(folder: Path, overwrite: bool) -> None:
        path = folder / file
        if path.suffix == ".svg":
            # What a screen reader says of each mark comes straight from the rows.
            svg = vl_convert.vegalite_to_svg(picture.whole(), allowed_base_urls=[])
            write_bytes(path, svg.replace(BASE, question.base_name).encode(), overwrite=overwrite)
        elif path.suffix == ".png":
            write_bytes(path, png(picture.whole(), 2), overwrite=overwrite)
        else:
            write_numbers(picture, question, path, overwrite=overwrite)

    return Saving(Path.cwd(), [file], write)


def rule_file_for(name: str) -> Path:
    """The file of the rule set that is saved under this name anywhere in the lab, or else a new one."""
    return _file_for("rule set", name, home.rule_files(), home.home())


def fighter_saving(fighter: Fighter, rules: Rules) -> Saving:
    """He is saved under his name. `rules` are those by which to read one who has that name already."""
    file, replaces = _file_for("fighter", fighter.name, home.fighter_files(), home.home() / home.FIGHTERS), ""
    with suppress(InputError):  # There is no such file yet, or it is no fighter.
        old = Fighter.load(file, rules)
        changed = [column.label for name, column in FIELDS.items() if getattr(old, name) != getattr(fighter, name)]
        replaces = (
            f"“{fighter.name}” is saved already. Replace would change this in him: {briefly(changed) or 'nothing'}."
        )
    return Saving(
        file.parent,
        [file.name],
        lambda folder, overwrite: fighter.save(folder / file.name, overwrite=overwrite),
        where=f". Every menu of fighters in the lab now has “{fighter.name}”.",
        replaces=replaces,
    )


def _file_for(kind: home.Kind, name: str, saved: dict[str, Path], new_folder: Path) -> Path:
    if found := match(name, saved):
        return saved[found]
    if home.is_reserved(kind, name):
        raise InputError(f"the name {quote(name)} is taken by rmlab itself; give yours another, such as “my {name}”")
    return new_folder / f"{name}.toml"


def rules_saving(rules: Rules, name: str, loaded_as: str) -> Saving:
    """`loaded_as` is the name of the rule set that these rules were tuned from."""
    file, old = rule_file_for(name), None
    with suppress(InputError):  # There is no such file yet, or it is no rule file.
        old = Rules.load(file)
    is_another_file = not match(name, [loaded_as])
    if is_another_file:
        # It is replaced outright, as the user is told, even if these rules were once saved in it. Only its aims stay.
        aims = {aim.name: aim for aim in (*(old.aims if old else ()), *rules.aims)}
        rules = replace(rules, files_seen={}, aims=tuple(aims.values()))
    saving = Saving(
        file.parent,
        [file.name],
        lambda folder, overwrite: rules.save(folder / file.name, name=name, overwrite=overwrite),
        where=f". Every Rule set menu in the lab now has “{name}”.",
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
        keep_both=lambda: both.save(file, name=name, overwrite=True),
    )


def _changes(before: Rules, after: Rules) -> str:
    return briefly(changes_in_words(before, after)) or "nothing"


def _both(old: Rules, new: Rules) -> Rules | None:
    """The saved rules with the changes of the new ones, if they can be joined and that keeps anything."""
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
