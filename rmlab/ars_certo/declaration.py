"""A round's declaration: is it legal, and what OB is left?"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import polars as pl

from rmlab.ars_certo.maneuvers import unready_specials
from rmlab.core.engine.checks import clean_value, clean_values, first_broken, one_row, one_scenario, whole_number
from rmlab.core.engine.expressions import range_modifier
from rmlab.core.engine.grid import is_many
from rmlab.core.engine.pipeline.prepared import prepare
from rmlab.core.my_weapons import with_my_weapons
from rmlab.core.rule_set import Rules, RulesLike, given_rules
from rmlab.core.rules.ars_certo import categories
from rmlab.core.rules.book import COLUMNS
from rmlab.core.tables.weapon_settings import SHOT_KINDS, SPELL_KINDS
from rmlab.errors import InputError, hint, named, quote
from rmlab.names import match
from rmlab.verdict import Verdict

_MELEE = ("full", "pressing", "react")
_ATTACKS = (*_MELEE, "missile", "cast")
# Any distance above 0 feet takes an attack out of melee.
_NOT_IN_MELEE = 1


@dataclass(frozen=True, repr=False)
class Declaration(Verdict):
    """`activity` is the percentage of the round that it takes, and `ob` that of its attack, if it has a legal one."""

    activity: int = 0
    ob: int | None = None


@dataclass(frozen=True)
class _Action:
    speed: str
    kind: str
    activity: int | None
    maneuver: str | None = None


def declare(
    actions: str | Iterable[str] = (),
    *,
    ob: float = 0,
    weapon: str | None = None,
    blocks: int = 0,
    parries: str | Iterable[str] = (),
    parry_points: float = 0,
    known: Iterable[str] | None = None,
    rules: RulesLike = None,
) -> Declaration:
    """Check one fighter's round, under Ars Certo unless other rules are given.

    Parameters
    ----------
    actions
        Each is a speed (normal if left out), what is done, and its activity: "snap other 20%", "deliberate full",
        "missile 45%", "reload", "prepare", "cast", or a maneuver such as "Forehand". An attack with no percentage takes
        what is left.
    ob
        The fighter's OB.
    weapon
        His weapon. With none he has a broadsword, and whatever he needs for a shot or a spell.
    blocks
        How many shield blocks he declares.
    parries
        Each is "half" or "full", with a speed in front if it is not normal.
    parry_points
        The OB that he moves to his DB.
    known
        His maneuvers, if they are to be checked.
    rules
        The rule set, or its name; Ars Certo if not given.

    Returns
    -------
    Declaration
        True if it is legal. It has the `problems`, the `activity` that the round takes, and the `ob` of its attack.

    Examples
    --------
    >>> declare("Forehand", ob=75, blocks=1, parries="snap half")
    Legal.
    - It takes 100% of the round.
    - The attack has 80% activity and OB 18.
    """
    rules = with_my_weapons(given_rules("ars-certo" if rules is None else rules), [weapon])
    settings, weapon_is_given = rules.settings, weapon is not None
    weapon = rules.arsenal.name("broadsword" if weapon is None else weapon)
    points = clean_value(COLUMNS["parry_points"], parry_points, rules)
    planned = [_action(text, weapon, rules) for text in _texts("actions", actions)]
    guards = [_parry(text) for text in _texts("parries", parries)]
    blocks = whole_number("blocks", blocks, 0, 100)
    guarding = settings.timed_parries.activity_of(blocks, (kind for _, kind in guards))
    attacks = [action for action in planned if action.kind in _ATTACKS]
    spent = guarding + sum(action.activity or 0 for action in planned)

    speeds = Counter(action.speed for action in planned)
    problems = [f"A round has one {speed} action at most, not {count}." for speed, count in speeds.items() if count > 1]
    if len(attacks) > 1:
        problems.append("A round has one attack at most.")
    if not settings.timed_parries.timed and max(blocks, len(guards)) > 1:
        problems.append("In RMSS a shield and a parry each work against one foe a round.")
    if weapon_is_given:
        problems += _beyond_the_weapon(planned, weapon, rules)
    elif any(action.kind == "reload" and not action.activity for action in planned):
        raise InputError('how long reloading takes depends on the weapon; give one, as in weapon="long bow"')
    if blocks and not settings.weapons[weapon].allows_shield:
        problems.append(f"The {weapon} takes both hands, and allows no shield.")
    casts = settings.weapons[weapon].kind in SPELL_KINDS or any(action.kind == "cast" for action in planned)
    if casts and (guards or points):
        problems.append("A caster cannot parry.")
    for action in planned:
        needed = _spell_activity(action.kind, rules)
        if needed is not None and (action.activity or 0) < needed:
            problems.append(f"To {action.kind} a spell takes {needed}% activity, not {action.activity}%.")
    if known is not None and settings.maneuvers.learned:
        problems += _unlearned(
            attacks,
            guards,
            weapon,
            [named("maneuver", name, settings.maneuvers.list) for name in _texts("known", known)],
            rules,
        )

    scenario: dict[str, object] = {"weapon": weapon, "at": 1, "ob": ob, "own_parry_points": points}
    one_scenario(scenario | {"own_parry_points": None}, rules)
    scenario["own_parry"] = min((kind for _, kind in guards), default=None, key=["full", "half"].index)
    notes, left = [], None
    for attack in attacks[:1]:
        missile = attack.kind not in _MELEE
        most = settings.activity.missile_most if missile else settings.activity.melee_most
        activity = max(min(100 - spent, most), 0) if attack.activity is None else attack.activity
        if attack.activity is None:
            spent += activity
        scenario |= {"speed": attack.speed, "activity": min(activity, 100), "maneuver": attack.maneuver}
        scenario |= {"distance": _NOT_IN_MELEE} if missile else {"attack_type": attack.kind}
    if spent > 100:
        problems.append(f"It takes {spent}% activity, and a round has 100%.")
    checked = clean_values(one_row(scenario if attacks else scenario | {"distance": _NOT_IN_MELEE}), rules, None)
    if found := first_broken(checked, rules):
        rule = found[0].rule
        is_hurried = "activity" in found[0].columns
        problems.append(
            f"The attack has {activity}% activity, but {rule}." if is_hurried else f"{rule[0].upper()}{rule[1:]}."
        )
    if not problems:
        notes.append(f"It takes {spent}% of the round.")
        if attacks:
            left = prepare(checked, rules, None)["total_ob"].item()
            notes.append(f"The attack has {activity}% activity and OB {left}.".replace("-", "−"))
    return Declaration(tuple(problems), tuple(notes), spent, left)


def _beyond_the_weapon(planned: list[_Action], weapon: str, rules: Rules) -> list[str]:
    """A sentence for each action that this weapon cannot take."""
    kind, problems = rules.settings.weapons[weapon].kind, []
    for action in planned:
        if action.kind in _MELEE and kind in SHOT_KINDS:
            instead = "cast it" if kind in SPELL_KINDS else "declare a missile attack"
            problems.append(f"The {weapon} makes no melee attack; {instead}.")
        elif action.kind in ("prepare", "cast") and kind not in SPELL_KINDS:
            problems.append(f"The {weapon} is no spell.")
        elif action.kind == "reload" and kind != "missile":
            problems.append(f"The {weapon} is not a weapon that is reloaded.")
        elif action.kind == "missile":
            modifier = pl.select(range_modifier(weapon, _NOT_IN_MELEE, rules=rules)).item()
            if modifier is None:
                problems.append(f"The {weapon} cannot be thrown under these rules.")
    return problems


def _spell_activity(kind: str, rules: Rules) -> int | None:
    activity = rules.settings.activity
    return {"prepare": activity.prepare, "cast": activity.cast}.get(kind)


def _texts(name: str, given: object) -> list[str]:
    listed = list(islice(given, 101)) if is_many(given) else [given]
    if len(listed) > 100 or not all(isinstance(text, str) for text in listed):
        raise InputError(f"{name} is {quote(given)}; give a few words, or a list of up to 100 of them")
    return list(map(str, listed))


def _words(text: str) -> tuple[str | None, str, int | None]:
    found = re.fullmatch(
        r"\s*(snap|normal|deliberate)?\s*(.*?)\s*(?:attack|parry)?\s*(?:(\d{1,4})\s*%?)?\s*",
        text[:200].lower(),
        re.DOTALL,
    )
    assert found is not None
    return found[1], found[2], int(found[3]) if found[3] else None


def _action(text: str, weapon: str, rules: Rules) -> _Action:
    speed, what, activity = _words(text)
    own = rules.settings.weapons[weapon]
    attacks = rules.settings.maneuvers.attacks
    if name := match(what, attacks):
        if speed not in (None, attacks[name].speed):
            raise InputError(f"action {quote(text)}: {name.title()} is always {attacks[name].speed}")
        speed, what = attacks[name].speed, "missile" if own.kind in SHOT_KINDS else attacks[name].kind
    if what in ("throw", "shoot", "shot"):
        what = "missile"
    kinds = (*_ATTACKS, "reload", "prepare", "other")
    if what not in kinds:
        raise InputError(f"action {quote(text)} is unknown; {hint(what, [*kinds, *attacks])}")
    if what == "other" and activity is None:
        raise InputError(f'action {quote(text)} needs its activity, as in "snap other 20%"')
    if what == "missile" and own.kind in SPELL_KINDS:
        what = "cast"
    if activity is None:
        activity = own.reload if what == "reload" else _spell_activity(what, rules)
    return _Action(speed or "normal", what, activity, name)


def _parry(text: str) -> tuple[str, str]:
    speed, kind, activity = _words(text)
    if kind not in ("half", "full") or activity is not None:
        raise InputError(
            f'parry {quote(text)} is unknown; use "half" or "full", with a speed in front if it is not normal'
        )
    return speed or "normal", kind


def _unlearned(
    attacks: list[_Action], guards: list[tuple[str, str]], weapon: str, known: list[str], rules: Rules
) -> list[str]:
    valid = rules.settings.maneuvers.of_category(categories.categories_of(rules)[weapon])
    slots = [(a.speed, a.kind) for a in attacks if not a.maneuver] + [(speed, "parry") for speed, _ in guards]
    needed = [a.maneuver for a in attacks if a.maneuver]
    needed += [name for name, m in valid.items() if (m.speed, m.kind) in slots and not m.special]
    lacking = [f"The fighter does not know {name.title()}." for name in needed if name not in known]
    return lacking + unready_specials(set(known), rules)
