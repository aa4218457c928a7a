"""Check a round's declaration: is it legal, and what OB is left?"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import cast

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
from rmlab.errors import CodeName, InputError, hint, named, quote
from rmlab.names import match
from rmlab.verdict import Verdict
from rmlab.words import capitalized, with_minus

_MELEE = ("full", "pressing", "react")
_ATTACKS = (*_MELEE, "missile", "cast")
# Any distance above 0 feet takes an attack out of melee.
_NOT_IN_MELEE = 1


@dataclass(frozen=True, repr=False)
class Declaration(Verdict):
    """The verdict on a round.

    `activity` is the percentage of the round that it takes, and `ob` that of its attack, if it has a legal one.
    """

    activity: int = 0
    ob: int | None = None


@dataclass(frozen=True)
class _Action:
    """One action of a round. An attack whose `activity` is None takes what is left."""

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
        Each is "half", "full" or "points", with a speed in front if it is not normal.
    parry_points
        The OB that he moves to his DB. With no `parries` that is one parry by points, at normal speed. Under Ars Certo
        each takes as long as a half parry, and with all of his OB it is a full parry.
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
    >>> declare("Forehand", ob=75, parries="snap points", parry_points=20)
    Legal.
    - It takes 100% of the round.
    - The attack has 85% activity and OB 40.
    """
    rules = with_my_weapons(given_rules("ars-certo" if rules is None else rules), [weapon])
    settings, weapon_is_given = rules.settings, weapon is not None
    weapon = rules.arsenal.name("broadsword" if weapon is None else weapon)
    points = cast(float, clean_value(COLUMNS["parry_points"], parry_points, rules) or 0)
    planned = [_action(text, weapon, rules) for text in _texts("actions", actions)]
    guards = _parries(_texts("parries", parries), points)
    blocks = whole_number("blocks", blocks, 0, 100)
    attacks = [action for action in planned if action.kind in _ATTACKS]

    problems = _too_many(planned, blocks, guards, rules)
    if weapon_is_given:
        problems += _beyond_the_weapon(planned, weapon, rules)
    elif any(action.kind == "reload" and not action.activity for action in planned):
        raise InputError('how long reloading takes depends on the weapon; give one, as in weapon="long bow"')
    if blocks and not settings.weapons[weapon].allows_shield:
        problems.append(f"The {weapon} takes both hands, and allows no shield.")
    problems += _casting_problems(planned, weapon, rules, parries=bool(guards))
    if known is not None and settings.maneuvers.learned:
        knows = [named("maneuver", name, settings.maneuvers.list) for name in _texts("known", known)]
        # RMSS's parry by points has no speed, and so is no maneuver.
        learned = [(speed, kind) for speed, kind in guards if kind != "points" or settings.timed_parries.timed]
        problems += _unlearned(attacks, learned, weapon, knows, rules)

    attack, declared = attacks[0] if attacks else None, [kind for _, kind in guards if kind != "points"]
    by_points = "full" if points >= cast(float, clean_value(COLUMNS["ob"], ob, rules) or 0) else "half"
    shares = [by_points if kind == "points" else kind for _, kind in guards]
    spent = settings.timed_parries.activity_of(blocks, shares) + sum(action.activity or 0 for action in planned)
    if attack and attack.activity is None:
        attack = _with_what_is_left(attack, 100 - spent, rules)
        spent += attack.activity or 0
    if spent > 100:
        problems.append(f"It takes {spent}% activity, and a round has 100%.")

    scenario = _as_scenario(attack, weapon, ob, points, declared, rules)
    if found := first_broken(scenario, rules):
        rule = found[0].rule
        if attack and "activity" in found[0].columns:
            rule = f"the attack has {attack.activity}% activity, but {rule}"
        problems.append(f"{capitalized(rule)}.")
    if problems:
        return Declaration(tuple(problems), activity=spent)
    notes, left = [f"It takes {spent}% of the round."], None
    if attack:
        left = prepare(scenario, rules, None)["total_ob"].item()
        notes.append(f"The attack has {attack.activity}% activity and OB {with_minus(left)}.")
    return Declaration((), tuple(notes), spent, left)


def _with_what_is_left(attack: _Action, left: int, rules: Rules) -> _Action:
    """Give an attack the activity that is left of the round, as far as it can use it."""
    activity = rules.settings.activity
    most = activity.melee_most if attack.kind in _MELEE else activity.missile_most
    return replace(attack, activity=max(min(left, most), 0))


def _as_scenario(
    attack: _Action | None, weapon: str, ob: float, points: object, parries: list[str], rules: Rules
) -> pl.DataFrame:
    """Write the round's attack as a scenario, so that the rules can check it and work out its OB.

    Only a bad value raises an error here. A broken rule is one of the declaration's problems.
    """
    own_parry = min(parries, default=None, key=["full", "half"].index)
    scenario = {"weapon": weapon, "at": 1, "ob": ob, "own_parry_points": None}
    one_scenario(scenario, rules)
    scenario |= {"own_parry_points": points, "own_parry": own_parry}
    if attack:
        scenario |= {"speed": attack.speed, "activity": min(attack.activity or 0, 100), "maneuver": attack.maneuver}
    scenario |= {"attack_type": attack.kind} if attack and attack.kind in _MELEE else {"distance": _NOT_IN_MELEE}
    return clean_values(one_row(scenario), rules, None)


def _too_many(planned: list[_Action], blocks: int, guards: list[tuple[str, str]], rules: Rules) -> list[str]:
    """Write a sentence for each thing of which the round has more than it may."""
    speeds = Counter(action.speed for action in planned)
    problems = [f"A round has one {speed} action at most, not {count}." for speed, count in speeds.items() if count > 1]
    if sum(action.kind in _ATTACKS for action in planned) > 1:
        problems.append("A round has one attack at most.")
    if not rules.settings.timed_parries.timed and max(blocks, len(guards)) > 1:
        problems.append("In RMSS a shield and a parry each work against one foe a round.")
    return problems


def _casting_problems(planned: list[_Action], weapon: str, rules: Rules, *, parries: bool) -> list[str]:
    """Write a sentence for a caster who parries, and for each spell that is given too little of the round."""
    casts = rules.settings.weapons[weapon].kind in SPELL_KINDS or any(action.kind == "cast" for action in planned)
    problems = ["A caster cannot parry."] if casts and parries else []
    for action in planned:
        needed = _spell_activity(action.kind, rules)
        if needed is not None and (action.activity or 0) < needed:
            problems.append(f"To {action.kind} a spell takes {needed}% activity, not {action.activity}%.")
    return problems


def _beyond_the_weapon(planned: list[_Action], weapon: str, rules: Rules) -> list[str]:
    """Write a sentence for each action that this weapon cannot take."""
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
    """Check an argument that is one text or a list of them."""
    listed = list(islice(given, 101)) if is_many(given) else [given]
    if len(listed) > 100 or not all(isinstance(text, str) for text in listed):
        raise InputError(f"{name} is {quote(given)}; give a few words, or a list of up to 100 of them", value=given)
    return list(map(str, listed))


def _words(text: str) -> tuple[str | None, str, int | None]:
    """Split a text such as "snap other 20%" into its speed, what is done, and its activity."""
    found = re.fullmatch(
        r"\s*(snap|normal|deliberate)?\s*(.*?)\s*(?:attack|parry)?\s*(?:(\d{1,4})\s*%?)?\s*",
        text[:200].lower(),
        re.DOTALL,
    )
    assert found is not None
    return found[1], found[2], int(found[3]) if found[3] else None


def _action(text: str, weapon: str, rules: Rules) -> _Action:
    """Parse an action, and fill in the speed and the activity that its maneuver, its weapon or the rules give it."""
    speed, what, activity = _words(text)
    own = rules.settings.weapons[weapon]
    attacks = rules.settings.maneuvers.attacks
    if name := match(what, attacks):
        if speed not in (None, attacks[name].speed):
            raise InputError(f"action {quote(text)}: {name.title()} is always {attacks[name].speed}", value=text)
        speed, what = attacks[name].speed, "missile" if own.kind in SHOT_KINDS else attacks[name].kind
    if what in ("throw", "shoot", "shot"):
        what = "missile"
    kinds = (*_ATTACKS, "reload", "prepare", "other")
    if what not in kinds:
        raise InputError(f"action {quote(text)} is unknown; {hint(what, [*kinds, *attacks])}", value=text)
    if what == "other" and activity is None:
        raise InputError(f'action {quote(text)} needs its activity, as in "snap other 20%"', value=text)
    if what == "missile" and own.kind in SPELL_KINDS:
        what = "cast"
    if activity is None:
        activity = own.reload if what == "reload" else _spell_activity(what, rules)
    return _Action(speed or "normal", what, activity, name)


def _parries(texts: list[str], points: float) -> list[tuple[str, str]]:
    """Parse each parry into its speed, and "half", "full" or "points". Points with no parry named are one normal parry."""
    parries = []
    for text in texts or (["points"] if points else []):
        speed, kind, activity = _words(text)
        if kind not in ("half", "full", "points") or activity is not None:
            raise InputError(
                f'parry {quote(text)} is unknown; use "half", "full" or "points", with a speed in front if it is not normal',
                value=text,
            )
        if kind == "points" and not points:
            raise InputError(
                f"parry {quote(text)} moves no OB to his DB; give ", CodeName("parry_points"), " above 0", value=text
            )
        parries.append((speed or "normal", kind))
    return parries


def _unlearned(
    attacks: list[_Action], guards: list[tuple[str, str]], weapon: str, known: list[str], rules: Rules
) -> list[str]:
    """Write a sentence for each maneuver that the round needs and he does not know, and each that he cannot know yet."""
    valid = rules.settings.maneuvers.of_category(categories.categories_of(rules)[weapon])
    slots = [(a.speed, a.kind) for a in attacks if not a.maneuver] + [(speed, "parry") for speed, _ in guards]
    needed = [a.maneuver for a in attacks if a.maneuver]
    needed += [name for name, m in valid.items() if (m.speed, m.kind) in slots and not m.special]
    lacking = [f"The fighter does not know {name.title()}." for name in needed if name not in known]
    return lacking + unready_specials(set(known), rules)
