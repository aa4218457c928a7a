"""What the buttons under a chart write: its rules, its numbers and its picture."""

from dataclasses import replace
from pathlib import Path

import vl_convert

from rmlab import home
from rmlab.errors import InputError, quote
from rmlab.files import write_bytes
from rmlab.names import match
from rmlab.ruleset import layers
from rmlab.ruleset.value import Rules
from rmlab.views.display import png
from rmlab.views.numbers import write_numbers
from rmlab.views.picture import Picture
from rmlab.views.question import BASE, Question
from rmlab.views.saver import Saving
from rmlab.views.setups.rule_sets import BUILT_IN
from rmlab.views.wording import briefly, changes_in_words

CHART_FILES = {"CSV": ".csv", "Workbook": ".xlsx", "PNG": ".png", "SVG": ".svg"}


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


def file_for(name: str, saved: dict[str, Path], new_folder: Path, built_in: list[str]) -> Path:
    """The file of the thing that is saved under this name anywhere in the lab, or else a new one."""
    if match(name, built_in):
        raise InputError(f"{quote(name)} is the name of one of rmlab's own; give yours another, such as “my {name}”")
    return saved[found] if (found := match(name, saved)) else new_folder / f"{name}.toml"


def rule_file_for(name: str) -> Path:
    return file_for(name, home.rule_files(), home.home(), [*BUILT_IN, *layers.cookbook_names()])


def rules_saving(rules: Rules, name: str, loaded_as: str) -> Saving:
    """`loaded_as` is the name of the rule set that these rules were tuned from."""
    file = rule_file_for(name)
    is_their_own_file = match(name, [loaded_as]) is not None
    # Any other file is replaced outright, which is what the user is told, even if these rules were once saved in it.
    written = rules if is_their_own_file else replace(rules, files_seen={})
    saving = Saving(
        file.parent,
        [file.name],
        lambda folder, overwrite: written.save(folder / file.name, name=name, overwrite=overwrite),
        where=f". Every Rule set menu in the lab now has “{name}”.",
    )
    try:
        old = Rules.load(file)
    except InputError:
        return saving
    if not is_their_own_file:  # A file keeps its aims, whatever is saved over it.
        written = replace(written, aims=tuple(({aim.name: aim for aim in (*old.aims, *rules.aims)}).values()))
    changes = briefly(changes_in_words(old, written)) or "nothing"
    question = f"“{name}” is saved already. Replace would change this in it: {changes}."
    both = None if is_their_own_file else _both(old, written)
    if both is None:
        return replace(saving, replaces=question)
    return replace(
        saving,
        replaces=f"{question} Keep both would change only this: {briefly(changes_in_words(old, both)) or 'nothing'}.",
        keep_both=lambda: both.save(file, name=name, overwrite=True),
    )


def _both(old: Rules, new: Rules) -> Rules | None:
    """The saved rules with the changes of the new ones, if they can be joined and that keeps anything."""
    if (old.built_ins, old.tables) != (new.built_ins, new.tables) or new.steps:
        return None
    try:
        both = old.tune({".".join(path): value for path, value in new.own_settings().items()})
    except InputError:
        return None
    return None if both == new else replace(both, aims=new.aims)
