"""Say in a player's words what a house rule has changed, for a trace or a replay.

A row may have the names of its `attacker` and its `target`. In each round, the fighter is the row's target, and
may have a `patient`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rmlab.core.house.changes import ROLL_TEST, TENDS
from rmlab.core.house.fields import (
    EACH_ROUND,
    as_in_a_formula,
    set_in_a_round,
    set_in_an_attack,
    start_field,
    trait_set_by,
)
from rmlab.core.house.own_names import PATIENT, ROUND_TARGETS, round_column
from rmlab.core.house.stages import ADDED, TARGETS, Target, column_of
from rmlab.core.rules.rule import Row
from rmlab.core.rules.stages import FATES, Stage
from rmlab.core.tables.cells import LETTERS, SEVERITIES, a_critical, spell_out
from rmlab.errors import listing
from rmlab.words import count, with_minus

if TYPE_CHECKING:
    from rmlab.core.house.rule import HouseRule

# Whom or what a clause is about, and what it says of that.
_Clause = tuple[str, str]

# By whether a wound now puts him out, and whether it kills him.
_NEW_FATES = {
    (False, False): "fights on instead",
    (True, False): "is knocked out instead",
    (True, True): "is mortally wounded instead",
}
_ACTIONS = {"fight": "fights on after all", "busy": "is busy for the round", "flee": "turns to flee"}


def deeds(rule: HouseRule, stage: Stage, before: Row, after: Row) -> Iterator[str]:
    """Give a sentence, without its full stop, for what it does to the attack, and one for what it does to the fighters."""
    if stage is Stage.ROUND:
        sentences, clauses = [], list(_in_a_round(rule, before, after))
    else:
        sentences, clauses = (
            list(_to_the_attack(stage, before, after)),
            list(_to_the_fighters(rule, stage, before, after)),
        )
    if clauses:
        sentences.append(_joined(clauses))
    return (sentence + _on_a_roll(rule, after) for sentence in sentences)


def _on_a_roll(rule: HouseRule, row: Row) -> str:
    """Tell the faces of the dice that a rule has read in this row of a blow."""
    faces = [str(face) for name, face in row.items() if name.startswith(rule.own("dice.")) and name.endswith("came up")]
    return f", on a roll of {listing(faces, 'and')}" if faces else ""


def _to_the_attack(stage: Stage, before: Row, after: Row) -> Iterator[str]:
    """Say what the formulas of one stage have changed about an attack. Those for a critical's effects share a sentence."""
    if stage is Stage.CRITICAL:
        if any(before[name] != after[name] for name in ("severity", "critical")):
            now = f"becomes {a_critical(_code(after))}" if after["severity"] else "is dropped"
            yield f"the {spell_out(_code(before))} {now}"
        if after["added_severity"] and any(before[name] != after[name] for name in ADDED):
            yield f"{a_critical(_code(after, 'added_'))} comes with the {spell_out(_code(before))}"
        elif before["added_severity"] != after["added_severity"]:
            yield f"the added {spell_out(_code(before, 'added_'))} is dropped"
        return
    of_the_critical = []
    for name, target in TARGETS.items():
        old, new = before.get(column_of(name), 0), after.get(column_of(name), 0)
        if target.stage is not stage or name in FATES or old == new or not _matters(name, old, new, after):
            continue
        if stage in (Stage.CRITICAL_ROLL, Stage.WOUND):
            of_the_critical.append(f"{target.words} from {old} to {new}")
        else:
            yield _in_words(target, old, new, before)
    if of_the_critical:
        first, *others = of_the_critical
        yield f"it takes the {spell_out(_code(before))}'s {listing([first, *(f'its {each}' for each in others)], 'and')}"


def _matters(name: str, old: int, new: int, row: Row) -> bool:
    """Tell whether a change is worth a sentence. Once the `roll` is known, that to the fumble range is only if it decides."""
    return name != "fumble" or "roll" not in row or bool(min(old, new) < row["roll"] <= max(old, new))


def _in_words(target: Target, old: int, new: int, row: Row) -> str:
    """Say what a formula has changed about the attack itself."""
    if target.stage is Stage.ATTACK:
        return f"{count(old, 'hit')} {'becomes' if old == 1 else 'become'} {new}"
    whose = f"{_name('attacker', row)}'s " if target.stage is Stage.INITIATIVE else ""
    return f"{whose}{target.words} {_goes(old, new)}"


def _code(row: Row, which: str = "") -> str:
    """Write a row's critical, or its "added_" one, as a table does, such as "CS"."""
    return SEVERITIES[row[f"{which}severity"] - 1] + LETTERS[row[f"{which}critical"]]


def _to_the_fighters(rule: HouseRule, stage: Stage, before: Row, after: Row) -> Iterator[_Clause]:
    """Tell what a rule has done to the traits of the two in an attack, and to the target's fate."""
    for field in set_in_an_attack(rule.formulas):
        column = rule.own(field)
        if (trait := trait_set_by(field)) and (added := after.get(column, 0)) and added != before.get(column):
            yield _of_a_trait(rule, trait, _name(field.partition("_")[0], after), after[field], after[field] + added)
    if stage is Stage.WOUND and any(before[name] != after[name] for name in FATES):
        yield _name("target", after), _NEW_FATES[after["out"], after["death"]]


def _in_a_round(rule: HouseRule, before: Row, after: Row) -> Iterator[_Clause]:
    """Tell what a rule has done to a fighter at the start of a round, after his `roll` if it has one."""
    who, names = _name("target", after), [field.removeprefix(EACH_ROUND) for field in set_in_a_round(rule.formulas)]
    traits = [name for name in names if f"target_{name}" in after]
    changed = {name: pair for name in names if (pair := _changed(round_column(name, traits), before, after))}
    of_the_patient = [name for name in changed if name.startswith(PATIENT) and name not in traits]
    tends = of_the_patient or _changed(TENDS, before, after)
    comes_to, against = map(rule.own, ROLL_TEST)
    # A test of the roll is told as it is worked out, which is before the rule changes anything.
    if after.get(comes_to) is not None and comes_to not in before:
        yield who, _rolls(after[rule.own("roll")], after[comes_to], after[against])
    elif after.get(comes_to) is None and (changed or tends) and rule.own("roll") in after:
        yield who, f"rolls {with_minus(after[rule.own('roll')])}"
    for name in sorted(changed.keys() - of_the_patient, key=lambda name: (name not in traits, names.index(name))):
        yield (
            _of_a_trait(rule, name, who, *changed[name]) if name in traits else _of_a_target(name, who, *changed[name])
        )
    if tends:
        patient = _name("patient", after)
        deed = "spends the round on his own wounds" if patient == who else f"spends the round tending {patient}"
        yield who, deed if of_the_patient else f"{deed}, in vain"
        yield from (_of_a_target(name.removeprefix(PATIENT), patient, *changed[name]) for name in of_the_patient)


def _rolls(roll: int, total: float, against: float) -> str:
    """Tell a roll that is compared with something.

    >>> _rolls(26, 35, 50), _rolls(-4, -6, 50), _rolls(26, 26, 50)
    ('rolls 26 + 9 = 35 against 50', 'rolls −4 − 2 = −6 against 50', 'rolls 26 against 50')
    """
    added = f" {'+' if total > roll else '−'} {abs(total - roll):.10g} = {total:.10g}" if total != roll else ""
    return f"rolls {roll}{added} against {against:.10g}".replace("-", "−")


def _changed(column: str, before: Row, after: Row) -> tuple[Any, Any] | None:
    """Give a column's old and new value, if they differ."""
    return None if before.get(column) == after.get(column) else (before[column], after[column])


def _of_a_target(name: str, who: str, old: Any, new: Any) -> _Clause:
    """Tell a change to one of the things of ours that a rule can set in a round."""
    words = ROUND_TARGETS[name].words
    match name:
        case "action":
            return who, _ACTIONS[new]
        case "parry_share":
            return who, f"parries with {new:.0%} of OB in this round" if new else "keeps no parry in this round"
        case "hits_taken":
            return who, f"{'takes' if new > old else 'heals'} {count(abs(new - old), 'hit')}"
        case "disarmed":
            return who, "is disarmed" if new else "has his weapon again"
        case "stun" | "must_parry":
            return who, f"goes from {old} to {count(new, 'round')} of {words}"
    return f"{who}'s {words}", _goes(old, new)


def _of_a_trait(rule: HouseRule, trait: str, who: str, old: int, new: int) -> _Clause:
    """Tell a change to a trait. A stock that the rule hands out, and of which it takes one, is spent."""
    words, is_a_stock = trait.replace("_", " "), rule.formulas.get(start_field(trait), "0") != "0"
    if is_a_stock and new == old - 1 >= 0:
        if words.endswith("s") and not words.endswith("ss"):  # It names the things themselves, such as herbs.
            return who, f"uses one of his {words} ({new or 'none'} left)"
        return who, "spends a point" if trait == as_in_a_formula(rule.name) else f"spends a point of “{words}”"
    return f"{who}'s “{words}”", _goes(old, new)


def _name(side: str, row: Row) -> str:
    return str(row.get(side, f"the {side}"))


def _goes(old: int, new: int) -> str:
    # Initiative is held as a float, since a Quickness bonus need not be whole.
    return f"goes from {old:.10g} to {new:.10g}".replace("-", "−")


def _joined(clauses: list[_Clause]) -> str:
    """Join clauses, and leave out a subject that the one before had too.

    >>> _joined([("Asa", "spends a point"), ("Asa", "is knocked out instead")])
    'Asa spends a point, and is knocked out instead'
    """
    subjects = [None, *(subject for subject, _ in clauses)]
    parts = [
        said if subject == last else f"{subject} {said}"
        for last, (subject, said) in zip(subjects, clauses, strict=False)
    ]
    return ", and ".join([", ".join(parts[:-1]), parts[-1]]) if parts[1:] else parts[0]
