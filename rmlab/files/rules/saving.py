"""Write a rule set as a rule file, and keep what a person has typed into the file that it replaces."""

import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomli_w

from rmlab.core.layers.aims import Aim, merged_aims
from rmlab.core.layers.all_settings import Settings
from rmlab.core.layers.building import differences, settings_of, written_changes
from rmlab.core.layers.layer import Layer, built_in, house_rules
from rmlab.core.rule_set import Rules
from rmlab.core.settings import setting_name
from rmlab.core.tables.library import Tables
from rmlab.errors import CodeName, InputError, backticked, quote
from rmlab.files.disk import as_path, read_text, relative, write_files
from rmlab.files.places import error_about
from rmlab.files.rules import reading
from rmlab.files.rules.comments import with_comments_of
from rmlab.shipped import PathLike


def save(rules: Rules, path: PathLike, name: str | None, *, overwrite: bool, along: Mapping[Path, bytes]) -> Path:
    """Write the rule file, and the files that go `along` with it: all of them or none."""
    path = as_path(path, "the rule file")
    file, name = path.resolve(), name or (path.stem if rules.tuned else rules.name)
    parents = _parents(rules, file) if overwrite else None
    if overwrite and file in rules.files_seen and name == path.stem:
        name = rules.files_seen[file].name
    text = _as_text(rules, file, name, parents)
    ours = reading.parse(tomllib.loads(text), file)
    if overwrite and os.path.isfile(file):  # noqa: PTH113 - unlike Path's, this never raises
        text = _with_what_is_typed(rules, ours, parents)
        with suppress(InputError):  # A file that cannot be read has no comments to keep.
            text = with_comments_of(read_text(file), text)
    reading.parse(tomllib.loads(text), file)  # What would not load again, such as too many aims, is not written.
    write_files({**along, path: text.encode()}, overwrite=overwrite)
    rules.files_seen[file] = ours
    return path


def text_to_share(rules: Rules, name: str) -> str | None:
    """Write a rule file that opens on any machine, or give None if these rules need the author's tables or code.

    It has no aims, since those may name the author's files.
    """
    if rules.steps or rules.tables.paths or rules.tables.unsaved:
        return None
    return _as_text(replace(rules, aims=()), Path(f"{name}.toml"), name, None)


@dataclass(frozen=True)
class _Parents:
    """What a rule file `extends`, and the layers that this stands for."""

    extends: tuple[str, ...]
    stack: list[Layer]

    @property
    def tables(self) -> list[Path]:
        return [path.resolve() for layer in self.stack for path in layer.tables]


def _parents(rules: Rules, file: Path) -> _Parents | None:
    """Find the parents of the file that these rules came from, if the rules still stand on them."""
    if (seen := rules.files_seen.get(file)) is None:
        return None
    try:
        parents = _Parents(seen.extends, reading.stack([seen])[:-1])
        own = rules.settings_beyond(parents.stack)
        inherited = settings_of(parents.stack, rules.tables).house.names
    except InputError:
        return None
    unchanged = all(layer.built_in or _is_as_seen(layer, rules) for layer in parents.stack)
    same_house_rules = house_rules(parents.stack) == rules.built_ins
    keeps_all = set(parents.tables) <= set(rules.tables.paths) and None not in own.values()
    # A file's own formulas act after those of its parents.
    keeps_the_order = rules.settings.house.names[: len(inherited)] == inherited
    # A file cannot take away an aim of its parents.
    as_seen, as_now = _inherited_aims(rules, seen)
    keeps_the_aims = {aim.name for aim in as_seen} & {aim.name for aim in as_now} <= {aim.name for aim in rules.aims}
    return parents if unchanged and same_house_rules and keeps_all and keeps_the_order and keeps_the_aims else None


def _inherited_aims(rules: Rules, child: Layer) -> tuple[list[Aim], list[Aim]]:
    """List the aims of a file's parents: as these rules last saw them, and as they are now."""
    try:
        parents = reading.stack([child])[:-1]
    except InputError:
        return [], []
    as_seen = [parent if parent.built_in else rules.files_seen.get(parent.path) for parent in parents]
    return (
        [aim for parent in as_seen if parent for aim in parent.aims],
        [aim for parent in parents for aim in parent.aims],
    )


def _is_as_seen(layer: Layer, rules: Rules) -> bool:
    seen = rules.files_seen.get(layer.path)
    return seen is not None and seen.changes == layer.changes


def _as_text(rules: Rules, file: Path, name: str, parents: _Parents | None) -> str:
    """Write what the rules add to their `parents` as TOML. With none, they stand on the built-in rule sets alone."""
    parents = parents or _Parents(rules.built_ins, [built_in(each) for each in rules.built_ins])
    if rules.steps:
        raise InputError(
            f"the rule {quote(rules.steps[0].name)} is code, which a rule file never holds; keep it in your notebook"
        )
    if rules.tables.unsaved:
        raise InputError(
            f"the {rules.tables.unsaved[0]} table is in no file, so a rule file cannot name it; save that design"
        )
    content: dict[str, object] = {"format": reading.FORMAT, "name": name, "extends": list(parents.extends)}
    if tables := [source for source in rules.tables.paths if source not in parents.tables]:
        content["tables"] = [relative(source, file.parent) for source in tables]
    settings = rules.settings_beyond(parents.stack)
    inherited_aims = {aim.name: aim for layer in parents.stack for aim in layer.aims}
    aims = [aim for aim in rules.aims if aim != inherited_aims.get(aim.name)]
    if unset := [path for path, value in settings.items() if value is None]:
        raise InputError(setting_name(*unset[0]), " is None, which a rule file cannot hold")
    return "\n".join([tomli_w.dumps(content | _nested(settings)), *(_aim_as_text(aim, file.parent) for aim in aims)])


def _aim_as_text(aim: Aim, folder: Path) -> str:
    """Write one aim under its own [[aims]]. tomli_w would make short aims an inline list, which no one can add to."""
    written = aim.model_dump(exclude_defaults=True)
    if aim.duel:
        written["duel"] = [
            relative(Path(each), folder) if each.lower().endswith(".toml") else each for each in aim.duel
        ]
    return tomli_w.dumps({"aims": written}).replace("[aims]", "[[aims]]", 1)


def _nested(settings: Mapping[tuple[str, ...], object]) -> dict[str, Any]:
    """Turn values by path into sections within sections."""
    top: dict[str, Any] = {}
    for (*sections, last), value in settings.items():
        section = top
        for name in sections:
            section = section.setdefault(name, {})
        section[last] = value
    return top


def _with_what_is_typed(rules: Rules, ours: Layer, parents: _Parents | None) -> str:
    """Write the rules as text, merged with what has changed in the file since they saw it, or else with its aims."""
    file, name = ours.path, ours.name
    seen = rules.files_seen.get(file)
    if seen is None:
        with suppress(InputError):  # It is no rule file, and the user has asked to replace it.
            names = {aim.name for aim in rules.aims}
            others = tuple(aim for aim in reading.read(file).aims if aim.name not in names)
            rules = replace(rules, aims=rules.aims + others)
        return _as_text(rules, file, name, None)
    try:
        now = reading.read(file)
        if (now.extends, now.tables) != (seen.extends, seen.tables):
            raise InputError(backticked("it has other `extends` or `tables` now"))
        # As text, since tables that are equal may still be in another order.
        if repr(now.changes) != repr(seen.changes):
            rules = _with_typed_settings(rules, _alone(seen), _alone(now))
        as_seen, as_now = _inherited_aims(rules, seen)
        rules = replace(rules, aims=merged_aims(rules.aims, seen=[*as_seen, *seen.aims], now=[*as_now, *now.aims]))
    except InputError as error:
        raise error_about(
            file,
            "has changed since these rules were loaded or saved, and saving over it would lose that: ",
            error,
            ". Save under another name, or load the file again",
        ) from None
    return _as_text(rules, file, name if now.name == seen.name else now.name, parents)


def _alone(layer: Layer) -> Settings:
    """Build the settings that one rule file gives by itself."""
    stack = reading.stack([layer])
    return settings_of(stack, Tables.read(path for each in stack for path in each.tables))


def _with_typed_settings(rules: Rules, seen: Settings, now: Settings) -> Rules:
    """Tune the rules by what turned a file's settings from `seen` into `now`. Refuse a setting that both changed."""
    typed = written_changes(seen, now)
    if gone := [path for path, value in typed.items() if value is None]:
        raise InputError("it no longer has ", CodeName(".".join(gone[0])))
    tuned = {path: value for path, (_, value) in differences(seen, rules.settings).items()}
    for path, (_, value) in differences(seen, now).items():
        if path in tuned and tuned[path] != value:
            there, here = ("gone" if each is None else quote(each) for each in (value, tuned[path]))
            raise InputError(CodeName(".".join(path)), f" is {there} there, and {here} here")
    # The new ends of a slider are written together with its value, which must not undo the tuning.
    typed |= {path: value for path, value in tuned.items() if (*path[:-1], "numbers", path[-1]) in typed}
    rules = rules.tune(_nested(typed))
    if now.house.names == seen.house.names:
        return rules
    house = rules.settings.house.in_the_order_of(now.house)
    return rules.with_house(house)
