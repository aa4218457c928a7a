"""What a fighter has in his hands in melee and at a distance, and whether the rules let him fight that way."""

from dataclasses import dataclass
from functools import lru_cache

from rmlab import limits
from rmlab.errors import InputError
from rmlab.fight.fighter import Fighter, size_problem
from rmlab.play.declaration import declare
from rmlab.play.repertoire import Category, learning_problems
from rmlab.rules import categories
from rmlab.ruleset.value import Rules
from rmlab.tables.weapon_settings import SHOT_KINDS, SPELL_KINDS

FISTS = "martial arts strikes"


@dataclass(frozen=True)
class Arm:
    """A weapon, and a fighter's training in it."""

    weapon: str
    kind: str
    allows_shield: bool
    ranks: int | None
    category_ranks: int | None
    ob: float
    degree: int | None
    best_degree: int | None
    is_main: bool

    @property
    def shoots(self) -> bool:
        return self.kind in SHOT_KINDS


@dataclass(frozen=True)
class Arms:
    """What he uses once he is engaged, and what at a distance. One with nothing to shoot has the same for both."""

    melee: Arm
    ranged: Arm


def arms_of(fighter: Fighter, rules: Rules) -> Arms:
    """Nobody shoots while engaged. An archer then uses his sidearm, or else his fists; a caster may go on casting."""
    main = _arm(fighter, fighter.weapon, rules, is_main=True)
    sidearm = _arm(fighter, fighter.sidearm, rules, is_main=False) if fighter.sidearm else None
    if not main.shoots:
        return Arms(melee=main, ranged=sidearm if sidearm and sidearm.shoots else main)
    if sidearm and sidearm.shoots:
        raise InputError(
            f"{fighter.name} has the {main.weapon} and the {sidearm.weapon} as a sidearm, but a fight can use only one "
            "weapon at a distance; give a hand weapon as the sidearm, or none"
        )
    if sidearm:
        return Arms(melee=sidearm, ranged=main)
    if main.kind in SPELL_KINDS:
        return Arms(melee=main, ranged=main)
    untrained_fists = Arm(
        FISTS,
        "martial arts",
        main.allows_shield,
        ranks=0,
        category_ranks=0,
        ob=_ob_beside_main_weapon(fighter),
        degree=1,
        best_degree=1,
        is_main=False,
    )
    return Arms(melee=untrained_fists, ranged=main)


def _arm(fighter: Fighter, weapon: str, rules: Rules, *, is_main: bool) -> Arm:
    name = rules.arsenal.name(weapon)
    ranks = fighter.ranks if is_main else fighter.sidearm_ranks
    category_ranks = fighter.category_ranks if is_main and fighter.category_ranks is not None else ranks
    ob = fighter.ob if is_main else _ob_beside_main_weapon(fighter)
    own = rules.settings.weapons[name]
    return Arm(
        name, own.kind, own.allows_shield, ranks, category_ranks, ob, fighter.degree, fighter.best_degree, is_main
    )


def _ob_beside_main_weapon(fighter: Fighter) -> float:
    """With no ranks given, his `ob` is all of his skill with his weapon, which is no help with any other."""
    return 0 if fighter.ranks is None else fighter.ob


def maneuver_with(arm: Arm, fighter: Fighter, rules: Rules) -> str:
    """His attack may suit only one of two weapons. With the other he makes the plainest attack that he knows."""
    arms = arms_of(fighter, rules)
    other = arms.ranged if arm == arms.melee else arms.melee
    category_of = categories.categories_of(rules)
    suited = rules.settings.maneuvers.of_category(category_of[arm.weapon])
    suited_to_other = rules.settings.maneuvers.of_category(category_of[other.weapon])
    if fighter.attack in suited or fighter.attack not in suited_to_other:
        return fighter.attack

    def plainness(name: str) -> tuple[bool, bool, bool]:
        return name in fighter.maneuvers, suited[name].kind == "pressing", suited[name].speed == "normal"

    basic = [name for name, maneuver in suited.items() if maneuver.kind != "parry" and not maneuver.special]
    return max(basic, key=plainness, default=fighter.attack)


def check_fighter(fighter: Fighter, rules: Rules) -> None:
    """Refuse a fighter whose gear, maneuvers or tactic these rules do not allow."""
    check_gear_and_training(fighter, rules)
    if problems := tactic_problems(fighter, rules):
        raise InputError(
            f"{fighter.name}'s tactic ({fighter.tactic}) is not legal under {rules.name}. {' '.join(problems)}"
        )


def check_gear_and_training(fighter: Fighter, rules: Rules) -> None:
    arms = arms_of(fighter, rules)
    if problem := size_problem(fighter, rules):
        raise InputError(f"{fighter.name}: {problem}")
    if fighter.shield and not arms.melee.allows_shield:
        weapon = fighter.weapon if arms.melee.weapon == FISTS else arms.melee.weapon
        remedy = "a one-handed weapon" if arms.melee.is_main else "a one-handed sidearm"
        raise InputError(
            f"{fighter.name} has a {fighter.shield} shield, but the {weapon} takes both hands and allows no shield; "
            f"take the shield away, or give {remedy}"
        )
    if rules.settings.maneuvers.learned:
        category_of = categories.categories_of(rules)
        ranks: dict[Category, int] = {}
        for arm in (arms.melee, arms.ranged):
            category = category_of[arm.weapon]
            # A fighter who is given only as a total OB may have any number of ranks.
            held = limits.RANKS if arm.category_ranks is None else arm.category_ranks
            ranks[category] = max(held, ranks.get(category, 0))
        if problems := learning_problems(ranks, set(fighter.maneuvers), rules):
            raise InputError(f"{fighter.name}'s maneuvers are not legal under {rules.name}. {' '.join(problems)}")


@lru_cache(maxsize=limits.TACTICS)
def tactic_problems(fighter: Fighter, rules: Rules) -> tuple[str, ...]:
    """Why a fighter could not declare his tactic in a round, with one of his weapons."""
    arms, timed = arms_of(fighter, rules), rules.settings.parry.timed
    problems: list[str] = []
    for arm in dict.fromkeys((arms.melee, arms.ranged)):
        parries = []
        if fighter.parry and not arm.shoots:
            parries = [f"{fighter.parry_speed} {fighter.parry}"] * (fighter.parries if timed else 1)
        holds_back = timed and fighter.parry == "full" and not arm.shoots
        problems += declare(
            [] if holds_back else maneuver_with(arm, fighter, rules),
            ob=100,
            weapon=arm.weapon,
            blocks=fighter.blocks if timed and fighter.shield and arm.allows_shield else 0,
            parries=parries,
            parry_points=0 if arm.shoots else 100 * fighter.parry_share,
            known=fighter.maneuvers,
            rules=rules,
        ).problems
    return tuple(dict.fromkeys(problems))
