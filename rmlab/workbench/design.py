"""Design a weapon by moving the numbers of another's curves."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from rmlab.core.engine.grid import as_series
from rmlab.core.my_weapons import with_my_weapons
from rmlab.core.rule_set import Rules, RulesLike, given_rules
from rmlab.core.rules.columns import Number
from rmlab.core.tables import built_in, known
from rmlab.core.tables.curves import Curve, draw
from rmlab.core.tables.file_stems import check_file_stem
from rmlab.core.tables.known import armor_groups
from rmlab.core.tables.library import Tables
from rmlab.core.tables.model import GROUP_SIZE, Properties, Table
from rmlab.core.tables.weapon_settings import properties
from rmlab.errors import InputError, hint, named, quote
from rmlab.names import key, match
from rmlab.shipped import PathLike
from rmlab.workbench.fit import fit_table


def _shift(name: str, label: str, what: str) -> Number:
    return Number(name, label, f"How many points later {what} starts.", -100, 100, whole=True, travel=(-30, 30, 1))


def _percent(name: str, label: str, what: str) -> Number:
    return Number(
        name, label, f"The hits {what}, as a percentage of the original's.", 0, 1000, travel=(50, 150, 5), usual=100
    )


_GROUPS = [f"against_{key(group)}" for group in ("hide", "soft", "rigid", "chain", "plate")]
KNOBS = (
    _shift("first_hit", "First hit later by", "the first hit"),
    _percent("first_hits", "Hits there (%)", "at that total"),
    _percent("middle_hits", "Hits midway (%)", "midway to the top"),
    _percent("top_hits", "Hits at the top (%)", "at the top"),
    _shift("mildest", "A starts later by", "the A critical"),
    _shift("worst", "E starts later by", "the E critical"),
    *(
        _percent(name, f"{group.capitalize()} (%)", f"against {group}")
        for name, group in zip(_GROUPS, armor_groups(), strict=True)
    ),
)
_NEUTRAL = {knob.name: knob.usual for knob in KNOBS}


@dataclass(frozen=True)
class Recipe:
    """The arguments with which `design` made a weapon."""

    start: str
    fumble: int | None
    knobs: Mapping[str, float]

    @staticmethod
    def load(name: str) -> "Recipe | None":
        """Read the recipe of a saved weapon, if it has one that is whole."""
        from rmlab.files.designs import load_recipe

        return load_recipe(name)


@dataclass(frozen=True, repr=False)
class Design:
    """A new weapon, as `design` makes it.

    Attributes
    ----------
    name
        Its name.
    table
        Its attack table. `table.cell(at, total)` reads one result.
    rules
        The rule set that it was designed under, with the weapon in it.
    recipe
        What it was made from: its `start`, `fumble` and `knobs`.

    Examples
    --------
    >>> import rmlab as rm
    >>> katana = rm.design("katana", fumble=5)
    >>> rm.odds(rm.grid(weapon="katana", at=1), katana.rules)["p_fumble"][0]
    0.05
    """

    name: str
    table: Table
    rules: Rules
    recipe: Recipe = field(compare=False)

    def export(self, path: PathLike, *, overwrite: bool = False) -> Path:
        """Write the weapon's full table to one file.

        Parameters
        ----------
        path
            The file: .csv, .xlsx to print, or .json for Foundry.
        overwrite
            Whether to replace a file that is there already. Without it, that is an error.

        Returns
        -------
        Path
            The file that was written.

        Examples
        --------
        >>> import rmlab as rm
        >>> import tempfile
        >>> from pathlib import Path
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     rm.design("katana").export(Path(folder, "katana.csv")).name
        'katana.csv'
        """
        from rmlab.files.designs import export_table

        return export_table(self.table, path, overwrite=overwrite)

    def save(self, folder: PathLike | None = None, *, overwrite: bool = False) -> Path:
        """Keep the weapon: write its table and its recipe into `my-tables`, and a rule file beside that.

        The table of a design that it was made from is stored too, if it is not there yet.

        Parameters
        ----------
        folder
            Where the rule file and `my-tables` go. None is the top of the lab, where every notebook finds them.
        overwrite
            Whether to replace a file that is there already. Without it, that is an error.

        Returns
        -------
        Path
            The rule file, which has the design's own `rules`. Load it to use the weapon. No menu offers it as a rule set.

        Examples
        --------
        >>> import rmlab as rm
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     "katana" in rm.Rules.load(rm.design("katana").save(folder)).weapons
        True
        """
        from rmlab.files.designs import save_design

        return save_design(self, folder, overwrite=overwrite)

    def __repr__(self) -> str:
        return f"Design({self.name})"


def design(
    name: str, start: str = "broadsword", *, fumble: int | None = None, rules: RulesLike = None, **knobs: Any
) -> Design:
    """Make a new weapon by moving the curves of another's attack table.

    Parameters
    ----------
    name
        The new weapon's name, which no built-in weapon may have.
    start
        The weapon to start from, which may be one that you have saved. In all but its table and its fumbles, such as
        its range, the new one is like it.
    fumble
        The highest first die that fumbles. None keeps that of `start`.
    rules
        The rule set to add the weapon to. None is base RMSS.
    **knobs
        How far to move the curves. `first_hit`, `mildest` and `worst` are how many points later hits, A criticals
        and E criticals start, from -100 to 100. `first_hits`, `middle_hits` and `top_hits` are the hits at the
        first hit, midway and at the top, as percentages of the original's. So are `against_hide`, `against_soft`,
        `against_rigid`, `against_chain` and `against_plate`, for the hits against each group of armor.

    Returns
    -------
    Design
        The weapon's `table`, and the `rules` with the weapon in them.

    Examples
    --------
    >>> import rmlab as rm
    >>> katana = rm.design("katana", "broadsword", top_hits=120, against_plate=50)
    >>> str(katana.table.cell(1, 150)), str(katana.table.cell(20, 150))
    ('36ES', '5EK')
    """
    rules = with_my_weapons(given_rules(rules), [start])
    start = rules.arsenal.name(start)
    check_file_stem(name.strip() if isinstance(name, str) else name)
    name = match(name, saved_designs()) or known.proper_name(name)
    others = ((other, weapon) for other, weapon in rules.settings.weapons.items() if key(other) != key(name))
    if name in known.weapons() or any(match(name, known.firm_names(other, weapon.aliases)) for other, weapon in others):
        raise InputError(f"there is a {name} already; give the new weapon a name of its own")
    declared = {knob.name: knob for knob in KNOBS}
    if unknown := knobs.keys() - declared.keys():
        raise InputError(f"{quote(min(unknown))} is not one of a curve's numbers; {hint(min(unknown), declared)}")
    values = {
        n: knob.clean(as_series(n, [knobs.get(n)]), rules, None).fill_null(knob.usual).item()
        for n, knob in declared.items()
    }

    original = rules.arsenal.table(start)
    if start not in known.weapons() and original.source == "yours" and values == _NEUTRAL:
        # Curves would smooth away cells that were typed.
        table = replace(original, name=name, weapon_is_borrowed=False)
    else:
        table = _moved_table(name, original, values)
    like = dict(rules.settings.weapons[start]) | {"aliases": (), "table": ""}
    if fumble is not None:
        like["fumble"] = fumble
    changes: dict[str, Any] = {"weapons": {name: like}}
    category = _category(name, rules)
    if not category and (category := _category(start, rules)):
        members = rules.settings.categories.groups[category].weapons
        changes["categories.groups"] = {category: {"weapons": [*members, name]}}
    tuned = replace(rules, tables=rules.tables.adding(table)).tune(changes)
    table = replace(table, weapon=_described(name, tuned))
    recipe = Recipe(start, None if fumble is None else dict(table.weapon)["fumble"], values)
    return Design(name, table, replace(tuned, tables=rules.tables.adding(table)).named(f"{rules} with {name}"), recipe)


def saved_designs() -> list[str]:
    """Name the saved weapons, each of which `recipe_of` opens."""
    return list(Tables.load().saved_weapons)


def recipe_of(name: str, rules: Rules | None = None) -> dict[str, Any]:
    """Find the keyword arguments with which `design` makes a saved weapon again under these rules.

    They are `start`, `fumble` and every knob. Its recipe counts only if it gives the very weapon that is saved, which it
    does not on other tables, or once a cell has been edited. Then the weapon starts from itself with no knob moved.
    """
    if not (saved := saved_designs()):
        raise InputError(f"no weapon has been saved, so there is no {quote(name)} to open; design one and save it")
    name = named("saved weapon", name, saved)
    from_itself = {"start": name, "fumble": None, **_NEUTRAL}
    recipe = Recipe.load(name)
    stored = {**recipe.knobs, "start": recipe.start, "fumble": recipe.fumble} if recipe else {}
    arguments: dict[str, Any] = {word: stored.get(word, usual) for word, usual in from_itself.items()}
    with suppress(InputError):  # What it started from is gone.
        if design(name, **arguments, rules=rules).table == Tables.load([name]).own[0]:
            return arguments
    return from_itself


def on_its_own(weapon: Design) -> Design:
    """Take a design out of the rule set that it was looked at under. Its table says all that there is to say of it."""
    return replace(weapon, rules=given_rules(None).on_more(Tables().adding(weapon.table)).named(weapon.name))


def _moved_table(name: str, original: Table, values: dict[str, Any]) -> Table:
    """Draw a table from another's curves, moved by the knobs. A user's own table has curves fitted to it first."""
    shape = fit_table(original) if original.source == "yours" else built_in.curves(original.name)
    moved = tuple(
        _move(curve, values, values[_GROUPS[index // GROUP_SIZE]], shape.top)
        for index, curve in enumerate(shape.curves)
    )
    return draw(name, "yours", shape.model_copy(update={"curves": moved}), {s: list(p) for s, p in original.splits})


def _category(weapon: str, rules: Rules) -> str:
    return next((name for name, group in rules.settings.categories.groups.items() if match(weapon, group.weapons)), "")


def _described(name: str, rules: Rules) -> Properties:
    """List all that the weapon's table must carry for it to be the same weapon in another rule set."""
    weapon, rates = rules.settings.weapons[rules.arsenal.name(name)], rules.settings.linear_range.rates
    settings = dict(weapon) | {"category": _category(name, rules)}
    if (rate := match(weapon.rate, rates)) and rate not in known.rates():
        settings["own_rate"] = dict(rates[rate])
    return properties({setting: value for setting, value in settings.items() if value not in ("", (), None)})


def _move(curve: Curve, values: dict[str, Any], share: float, top: int) -> Curve:
    """Move one armor type's curve by the knobs. `share` is the percentage of the hits for its group of armor."""
    first = int(np.clip(curve.first + values["first_hit"], 1, top - 2))
    low, middle, high = (
        hits * values[knob] * share / 1e4
        for hits, knob in zip(curve.hits, ("first_hits", "middle_hits", "top_hits"), strict=True)
    )
    # A column never falls, so the top bounds the other two.
    top_hits = max(int(high + 0.5), 1)
    middle = min(middle, top_hits)
    shifts = np.interp(range(len(curve.severities)), [0, 4], [values["mildest"], values["worst"]]).round()
    starts = np.maximum.accumulate(np.maximum(np.array(curve.severities) + shifts, first))
    tiny = (max(start + values["mildest"], first) for start in curve.tiny)
    return Curve(
        first=first, hits=(min(low, middle), middle, top_hits), tiny=tuple(tiny), severities=tuple(map(int, starts))
    )
