"""Scenarios whose columns are each sound, but which together break a rule."""

from collections.abc import Iterator
from functools import lru_cache

import polars as pl

from rmlab.errors import InputError, quote
from rmlab.rulekit.columns import in_row
from rmlab.rulekit.scenario import Given, collect, of_weapon
from rmlab.rules import categories, defense, offense, weapons
from rmlab.ruleset.value import Rules
from rmlab.tables import known
from rmlab.tables.weapon_settings import SPELL_KINDS

# What is wrong, the columns to show, and the rule.
Clash = tuple[pl.Expr, tuple[str, ...], str]


def check(scenarios: pl.DataFrame, rules: Rules, first_row: int | None) -> None:
    clashes = _clashes(Given(frozenset(scenarios.columns), rules), rules.order)
    if not clashes:
        return
    found = collect(
        scenarios.lazy().select(wrong.alias(str(i)) for i, (wrong, _, _) in enumerate(clashes)), scenarios.height
    )
    for wrong, (_, names, rule) in zip(found, clashes, strict=True):
        if wrong.any():
            row = wrong.arg_true()[0]
            shown = " with ".join(
                f"{name} {quote(scenarios[name][row])}"
                for name in names
                if name in scenarios and scenarios[name][row] is not None
            )
            raise InputError(f"{shown}{in_row(row, first_row)} breaks a rule: {rule}")


@lru_cache(maxsize=8)
def _clashes(given: Given, _order: object) -> list[Clash]:
    return [*_parries(given), *_hands(given), *_attacks(given), *_short_tables(given)]


def _parries(given: Given) -> Iterator[Clash]:
    for declared, points in (("parry", "parry_points"), ("own_parry", "own_parry_points")):
        if given.any(declared) and given.any(points):
            both = given(declared).is_not_null() & (given(points) > 0)
            yield both, (declared, points), "a fighter parries either by points or by a half or full parry, not both"
        if given.any(points) and not given.rules.settings.parry.allows_points:
            yield given(points) > 0, (points,), "these rules forbid parrying by points, so declare a half or full parry"
    if given.any("parry"):
        lacking = given("parry").is_not_null() & given("parry_ob").is_null()
        yield lacking, ("parry",), "a half or full parry is a share of the defender's OB, so give parry_ob"
    if given.any("parry_points") and given.any("parry_ob"):
        yield (
            given("parry_points") > given("parry_ob").clip(0),
            ("parry_points", "parry_ob"),
            "a parry can use at most all of the OB",
        )
    if given.any("own_parry_points"):
        too_many = given("own_parry_points") > offense.own_total(given).clip(0) + 0.5
        yield too_many, ("own_parry_points", "ob"), "a parry can use at most all of the OB"
    if given.any("own_parry") and given.rules.settings.parry.timed:
        forbidden = given.chose("own_parry", "full") & given.melee
        yield forbidden, ("own_parry", "weapon"), "under Ars Certo a full parry forbids all melee attacks that round"


def _hands(given: Given) -> Iterator[Clash]:
    """What the defender's weapon leaves him no hand for."""
    if not given.any("parry_weapon"):
        return
    if given.any("shield"):
        no_free_hand = of_weapon(given("parry_weapon"), lambda each: not each.allows_shield, pl.Boolean, given.rules)
        yield (
            no_free_hand & given("shield").is_not_null(),
            ("shield", "parry_weapon"),
            "a weapon that takes both hands allows no shield, so leave out the shield or give another weapon",
        )
    if given.any("parry", "parry_points"):
        spell = of_weapon(given("parry_weapon"), lambda each: each.kind in SPELL_KINDS, pl.Boolean, given.rules)
        yield spell & defense.tries_to_parry(given), ("parry_weapon",), "nobody can parry with a spell"


def _attacks(given: Given) -> Iterator[Clash]:
    settings = given.rules.settings
    if given.any("degree") and given.any("best_degree"):
        beyond = given.weapon_is("martial arts") & (given("degree") > given("best_degree"))
        yield beyond, ("degree", "best_degree"), "a martial artist can attack only in a degree that he knows"
    if given.any("activity"):
        least = settings.activity.least
        yield (
            given("activity") < offense.least_activity(given),
            ("activity", "weapon", "attack_type", "maneuver"),
            f"a full melee attack takes at least {least.full}% activity, a pressing one {least.pressing}%, a reacting "
            f"one {least.react}%, and a shot or a throw {settings.activity.missile_least}%",
        )
    if given.any("maneuver"):
        for column in filter(given.any, ("speed", "attack_type")):
            differs = given(column) != categories.maneuver_slot(given, column)
            yield (
                differs,
                ("maneuver", column),
                f"a maneuver has its own {column.replace('_', ' ')}, so leave {column} out",
            )
        if settings.maneuvers.learned:
            yield (
                ~categories.suits_weapon(given),
                ("maneuver", "weapon"),
                "a maneuver works only in the weapon categories that have it",
            )
            unearned = categories.of_maneuver(given, lambda maneuver: maneuver.after_parry, pl.Boolean)
            unearned &= given("own_parry").is_null() & (given.number("own_parry_points") == 0)
            yield unearned, ("maneuver",), "this maneuver follows a parry, so give own_parry or own_parry_points"


def _short_tables(given: Given) -> Iterator[Clash]:
    """A table of one of the smaller sizes cannot stand in for the larger ones."""
    for table in given.rules.tables.by_key.values():
        if table.highest in known.caps(table.name)[:-1]:
            beyond = given.chose("weapon", table.name) & (weapons.highest_total(given) > table.highest)
            yield (
                beyond,
                ("weapon", "size", "degree"),
                f"your table of it ends at {table.highest}, so give a size or degree that ends there too",
            )
