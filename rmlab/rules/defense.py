"""What makes up a target's DB: Quickness or a defense skill, armor, cover, a shield and a parry."""

from collections.abc import Callable

import polars as pl

from rmlab.errors import named
from rmlab.rulekit.columns import IntoExpr
from rmlab.rulekit.scenario import Given, Parts, of_weapon, pick
from rmlab.rulekit.settings import Section
from rmlab.rules import grips, offense, spells
from rmlab.rules.book import COLUMNS
from rmlab.rules.ranks import progress
from rmlab.ruleset.value import Rules, given_rules

SKILLS = {"dodge": "qu", "parry": "intuition", "shield": "ag"}
# The columns that a defender's DB is made of, before any parry or circumstance.
OWN_COLUMNS = (
    "db",
    "at",
    "qu",
    "ag",
    "intuition",
    "dodge_ranks",
    "parry_ranks",
    "shield_ranks",
    "shield",
    "armor_quality",
)
_PARRY = ("parry", "parry_points")


def defense(given: Given) -> Parts:
    """The parts of the total DB, by the name that a trace gives them."""
    settings, parts = given.rules.settings.defense, {"bonus": given("db")}
    if settings.skills and given.any(*SKILLS.values(), *(f"{skill}_ranks" for skill in SKILLS)):
        parts["best skill"] = pl.max_horizontal(applying_skills(given).values())
    elif given.any("qu"):
        parts["Quickness"] = pl.when(_can_evade(given)).then(
            _after_armor(settings.per_qu * given("qu"), pl.col("at"), given.rules)
        )
    if given.any("armor_quality"):
        parts["armor quality"] = spells.armor_quality(given)
    if given.any("cover"):
        parts["cover"] = _against_this_attack(given, "cover", settings.cover, "spell")
    if given.any("shield"):
        parts["shield"] = pl.when(blocks(given)).then(_against_this_attack(given, "shield", settings.shields, "bolt"))
    if given.any(*_PARRY):
        parts["parry"] = pl.when(parries(given)).then(_parry(given))
    return parts


def defense_skill(
    skill: str,
    ranks: IntoExpr = 0,
    *,
    qu: IntoExpr = 0,
    stat: IntoExpr = 0,
    at: IntoExpr = 1,
    rules: Rules | None = None,
) -> pl.Expr:
    """The bonus of Dodge, Parry or Shield. `stat` is Intuition for Parry and Agility for Shield.

    >>> pl.select(defense_skill("parry", 8, qu=5, stat=8)).item()
    34.0
    """
    rules, skill = given_rules(rules), named("skill", skill, SKILLS)
    arguments = {f"{skill}_ranks": ranks, SKILLS[skill]: stat} | {"qu": qu, "at": at}
    values = {name: COLUMNS[name].expr(value, rules) for name, value in arguments.items()}
    return skill_bonus(skill, lambda name: values[name].fill_null(int(name == "at")), rules).alias(skill)


def skill_bonus(skill: str, number: Callable[[str], pl.Expr], rules: Rules) -> pl.Expr:
    """A skill's rank bonus, twice Quickness, and its own stat. `number` gives a scenario's column."""
    settings = rules.settings.defense
    stats = settings.skill_qu * number("qu") + number("qu" if settings.qu_only else SKILLS[skill])
    ranks = progress(number(f"{skill}_ranks"), getattr(settings, skill), rules)
    return ranks + _after_armor(stats, number("at"), rules, hindered=settings.armor_hinders_skills)


def applying_skills(given: Given) -> Parts:
    """Each defense skill's bonus, or null where it does not apply to this attack."""
    applies = {"dodge": _can_evade(given)}
    if given.any(*_PARRY):
        applies["parry"] = parries(given)
    if given.any("shield"):
        applies["shield"] = blocks(given) & _can_evade(given)
    return {skill: pl.when(test).then(skill_bonus(skill, given.number, given.rules)) for skill, test in applies.items()}


def _aware(given: Given) -> pl.Expr:
    return given.flag("aware", True)


def _can_evade(given: Given) -> pl.Expr:
    """Whether his Quickness counts. In our reading the defense skills, which stand on it, count only when it does."""
    return _aware(given) & ~spells.at_static_target(given)


def _after_armor(stats: pl.Expr, at: pl.Expr, rules: Rules, *, hindered: bool = True) -> pl.Expr:
    """Armor can take a bonus from stats down to 0, but makes a negative one no worse."""
    settings = rules.settings.defense
    penalty = pick(at - 1, (armor.qu_penalty * hindered for armor in settings.armor_types.values()))
    return (stats - penalty).clip(0) + stats.clip(upper_bound=0) * settings.negative_qu_stands


def foiled(given: Given) -> pl.Expr:
    """Whether shields and parries are useless, as the attack comes from where the defender cannot meet it."""
    parry = given.rules.settings.parry
    foils = ~_aware(given)
    if parry.foiled_by.rear:
        foils |= given.chose("position", "rear")
    if parry.timed and parry.foiled_by.flank:
        foils |= given.chose("position", "flank")
    if parry.timed and parry.foiled_by.surprise:
        foils |= given.flag("surprised")
    return foils


def blocks(given: Given) -> pl.Expr:
    return given("shield").is_not_null() & ~given.weapon_is("ball") & ~foiled(given)


def _against_this_attack(given: Given, column: str, options: Section, against_spells: str) -> pl.Expr:
    """The DB from a shield or from cover, each of which has a number for melee, for missiles and for spells."""

    def against(kind: str) -> pl.Expr:
        return pick(given(column), (getattr(option, kind) for option in dict(options).values()))

    return (
        pl.when(given.melee)
        .then(against("melee"))
        .when(given.missile)
        .then(against("missile"))
        .otherwise(against(against_spells))
    )


def too_slow(given: Given) -> pl.Expr:
    """A declared parry meets only attacks that are no faster than itself. Both are normal if not given."""
    attack, parry = (speed.to_physical().fill_null(1) for speed in (offense.speed(given), given("parry_speed")))
    return (parry > attack) & given("parry").is_not_null() & given.rules.settings.parry.timed


def tries_to_parry(given: Given) -> pl.Expr:
    return given("parry").is_not_null() | (given.number("parry_points") > 0)


def parries(given: Given) -> pl.Expr:
    return tries_to_parry(given) & given.melee & ~foiled(given) & ~too_slow(given)


def _limit(given: Given) -> pl.Expr:
    """The share of his OB that the defender can parry with."""
    by_weapon = grips.parry_limit(given("parry_weapon"), pl.col("weapon"), given.rules)
    return pl.when(given.chose("target_state", "stunned")).then(given.rules.settings.parry.limited).otherwise(by_weapon)


def _parry(given: Given) -> pl.Expr:
    settings = given.rules.settings
    parry = settings.parry
    own_bonus = of_weapon(
        given("parry_weapon"), lambda each: each.parry_bonus if each.kind == "melee" else 0, pl.Float64, given.rules
    )
    weapon = pl.coalesce(given("parry_bonus"), own_bonus, settings.new_weapon.parry_bonus)
    ob = given("parry_ob") - given.number("parry_material") * (parry.timed and not parry.material_counts)
    limit, share = _limit(given), pick(given("parry"), [parry.half, 1])
    points = pl.min_horizontal(given("parry_points"), ob.clip(0) * limit)
    declared = ob * pl.min_horizontal(share, limit)
    if not parry.timed:
        all_out = pl.coalesce(share == 1, given("parry_points") >= ob, False) & (limit == 1)
        return pl.when(share.is_null()).then(points).otherwise(declared.clip(0)) + weapon * all_out
    speed = pick(given("parry_speed"), dict(parry.speed).values()).fill_null(parry.speed.normal)
    timed = declared + share * speed + weapon * (share if parry.halves_weapon else 1)
    return pl.when(share.is_null()).then(points + weapon).otherwise(timed.clip(0) if parry.never_negative else timed)
