"""Settings as the shipped numbers, the user's tables and the layers make them, in that order."""

from collections.abc import Container, Iterable, Mapping
from functools import cache
from typing import Any

from pydantic import ValidationError

from rmlab.core import layers
from rmlab.core.all_settings import Settings
from rmlab.core.arsenal import Arsenal
from rmlab.core.house.house import House
from rmlab.core.house.stages import Listings
from rmlab.core.merging import explain, merge
from rmlab.core.settings import walk
from rmlab.core.tables.library import Tables
from rmlab.core.tables.weapon_settings import Weapon
from rmlab.errors import InputError
from rmlab.names import key, match

_GOES_WITH_A_TABLE = (
    "kind",
    "critical",
    "grip",
    "with_shield",
    "agile",
    "bands",
    "reconstructed_bands",
    "rate",
    "reload",
)


def settings_of(stack: Iterable[layers.Layer], tables: Tables) -> Settings:
    settings = _with_weapons_of(tables, _shipped(), Tables())
    for layer in stack:
        try:
            settings = apply(settings, layer.changes)
            arsenal = Arsenal(settings.weapons, tables)
            arsenal.check()
            settings.house.check(listings_of(settings, arsenal))
        except InputError as error:
            raise error.within(layer.path) from None
    return _with_categories_of(tables, settings)


def listings_of(settings: Settings, arsenal: Arsenal) -> Listings:
    """The weapons and maneuvers that a formula can name."""
    return Listings(tuple(arsenal.spellings.items()), tuple(settings.maneuvers.attacks))


def moved_to(tables: Tables, settings: Settings, before: Tables) -> Settings:
    """Settings that were on the tables `before`, with a weapon for each of `tables` and none that then has no table.

    A weapon follows what its table says of it, apart from the settings that a layer or `tune` has changed.
    """
    return _with_categories_of(tables, _with_weapons_of(tables, settings, before))


def _with_weapons_of(tables: Tables, settings: Settings, before: Tables) -> Settings:
    arsenal = Arsenal(settings.weapons, tables)
    kept = {name: weapon for name, weapon in settings.weapons.items() if arsenal.has_table(name)}
    weapons: dict[str, dict[str, Any]] = {name: {} for name in arsenal.new_weapons()}
    staying, rates = set(map(key, kept)), {}
    for name in [*kept, *weapons]:
        was, now = _described(name, before), _described(name, tables)
        if was == now:
            continue
        weapons[name] = {
            setting: now.get(setting, usual)
            for setting, usual in _shipped().weapons.get(name, _shipped().new_weapon)
            if name not in kept or getattr(kept[name], setting) == was.get(setting, usual)
        }
        if now.get("rate") and now.get("own_rate") and not match(now["rate"], settings.range.rates):
            rates[now["rate"]] = dict(now["own_rate"])
        if now.get("category") and was.get("category") not in (None, now["category"]):
            staying.discard(key(name))
    groups = {
        name: {"weapons": [weapon for weapon in group.weapons if key(weapon) in staying]}
        for name, group in settings.categories.groups.items()
    }
    changes = {"weapons": weapons, "categories.groups": groups, "range.rates": rates}
    return _complete(merge(dict(settings) | {"weapons": kept}, changes, Settings), kept)


def _with_categories_of(tables: Tables, settings: Settings) -> Settings:
    """A weapon that is in no category joins its table's. This comes last, since a layer lists a category's weapons whole."""
    groups = {name: list(group.weapons) for name, group in settings.categories.groups.items()}
    placed = {key(weapon) for members in groups.values() for weapon in members}
    joined = {}
    for name in settings.weapons:
        if key(name) not in placed and (category := match(_described(name, tables).get("category", ""), groups)):
            groups[category].append(name)
            joined[category] = {"weapons": groups[category]}
    return apply(settings, {"categories.groups": joined}) if joined else settings


def _described(weapon: str, tables: Tables) -> dict[str, Any]:
    table = tables.by_key.get(key(weapon))
    return dict(table.weapon) if table else {}


def apply(settings: Settings, changes: Mapping[str, object]) -> Settings:
    return _complete(merge(settings, changes, Settings), settings.weapons)


def differences(before: Settings, after: Settings) -> dict[tuple[str, ...], tuple[object, object]]:
    """Each setting that differs, with both its values. It is None on the side that lacks it."""
    sides: tuple[dict[tuple[str, ...], object], ...] = {}, {}
    for (section, old), (_, new) in zip(before, after, strict=True):
        if old != new:
            for side, value in zip(sides, (old, new), strict=True):
                side.update((setting.path, setting.value) for setting in walk(value, (section,)))
    pairs = {path: (sides[0].get(path), sides[1].get(path)) for path in sides[0] | sides[1]}
    return {path: pair for path, pair in pairs.items() if pair[0] != pair[1]}


def written_changes(before: Settings, after: Settings) -> dict[tuple[str, ...], object]:
    """What a rule file must say to turn `before` into `after`. It is None for a setting that `after` lacks."""
    built_in = {path: value for path, (_, value) in differences(before, after).items() if path[0] != "house"}
    return built_in | after.house.written_over(before.house)


@cache
def _shipped() -> Settings:
    merged: dict[str, Any] = {"house": House()}
    for changes in layers.base_files():
        merged = merge(merged, changes, Settings)
    return _complete(merged, {})


def _complete(merged: dict[str, Any], old_weapons: Container[str]) -> Settings:
    """Give each new weapon the settings that it has not named."""
    weapons = {name: dict(weapon) for name, weapon in merged["weapons"].items() if name not in old_weapons}
    lenders = _by_any_name(merged["weapons"]) if any(weapon.get("table") for weapon in weapons.values()) else {}
    for name, weapon in weapons.items():
        merged["weapons"][name] = dict(merged["new_weapon"]) | _borrowed(weapon, lenders) | weapon
    try:
        return Settings.model_validate(merged)
    except ValidationError as failure:
        raise explain(failure, Settings, "setting") from None


def _by_any_name(weapons: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    checked = [weapon for weapon in weapons.values() if isinstance(weapon, Weapon)]
    by_alias = {key(alias): dict(weapon) for weapon in checked for alias in weapon.aliases}
    return by_alias | {key(name): dict(weapon) for name, weapon in weapons.items()}


def _borrowed(weapon: Mapping[str, Any], lenders: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """A weapon that reads another's table is the same sort of weapon. The lender may itself borrow its table."""
    borrowed: dict[str, Any] = {}
    seen = set()
    while (name := key(str(weapon.get("table", "")))) in lenders and name not in seen:
        seen.add(name)
        weapon = lenders[name]
        borrowed = {setting: weapon[setting] for setting in _GOES_WITH_A_TABLE if setting in weapon} | borrowed
    return borrowed
