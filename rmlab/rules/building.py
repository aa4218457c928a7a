"""Settings as the shipped numbers, the user's tables and the layers make them, in that order."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from rmlab.errors import InputError
from rmlab.names import match
from rmlab.rules import layers
from rmlab.rules.arsenal import Arsenal
from rmlab.rules.changes import check, merge
from rmlab.rules.declare import walk
from rmlab.rules.settings import Settings
from rmlab.tables.library import Tables


def settings_of(stack: Iterable[layers.Layer], tables: Tables) -> Settings:
    settings = moved_to(tables, _shipped())
    for layer in stack:
        try:
            settings = apply(settings, layer.changes)
            Arsenal(settings, tables).check()
        except InputError as error:
            raise InputError(f"{layer.path}: {error}") from None
    return settings


def moved_to(tables: Tables, settings: Settings) -> Settings:
    """Settings with a weapon for each of these tables, and without the weapons that then have no table."""
    arsenal = Arsenal(settings, tables)
    kept = {name: weapon for name, weapon in settings.weapons.items() if arsenal.has_table(name)}
    groups = settings.categories.groups.items()
    held = {name: {"weapons": [weapon for weapon in group.weapons if match(weapon, kept)]} for name, group in groups}
    changes = {"weapons": {name: {} for name in arsenal.new_weapons()}, "categories.groups": held}
    return _complete(merge(dict(settings) | {"weapons": kept}, changes), kept)


def apply(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    return _complete(merge(settings, changes), settings.weapons)


def differences(before: Settings, after: Settings) -> dict[tuple[str, ...], tuple[Any, Any]]:
    """Each setting that differs, with both its values. It is None on the side that lacks it."""
    sides: tuple[dict[tuple[str, ...], Any], ...] = {}, {}
    for (section, old), (_, new) in zip(before, after, strict=True):
        if old != new:
            for side, value in zip(sides, (old, new), strict=True):
                side.update((setting.path, setting.value) for setting in walk(value, (section,)))
    pairs = {path: (sides[0].get(path), sides[1].get(path)) for path in sides[0] | sides[1]}
    return {path: pair for path, pair in pairs.items() if pair[0] != pair[1]}


@cache
def _shipped() -> Settings:
    merged: dict[str, Any] = {}
    for changes in layers.base_files():
        merged = merge(merged, changes)
    return _complete(merged, {})


def _complete(merged: dict[str, Any], old_weapons: Mapping[str, Any]) -> Settings:
    for name in merged["weapons"].keys() - old_weapons.keys():
        merged["weapons"][name] = dict(merged["new_weapon"]) | merged["weapons"][name]
    return check(merged)
