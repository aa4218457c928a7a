"""Name the fields of a house rule that hold formulas, and tell what each kind of field is for.

A field is `when`, `chance` or one of `TARGETS`; a trait in an attack, such as `target_fate`; something that the rule does
in each round, such as `each_round.stun`; or the start of a trait, such as `traits.fate.start`.
"""

import re
from collections.abc import Collection, Iterable

from rmlab import limits
from rmlab.core.house.own_names import ROUND_TARGETS, SIDES
from rmlab.core.house.stages import TARGETS, Target
from rmlab.core.rules.columns import Number

EACH_ROUND = "each_round."
ROUND_WHEN = f"{EACH_ROUND}when"
# How long a trait can last before it goes back to its start. The first is the usual one.
LASTS = ("fight", "round", "campaign")
# The fields whose names are fixed, each with what it is for.
FORMULAS = {
    "when": "Where this is false, the rule does nothing to an attack.",
    "chance": "The chance, from 0 to 1, that the rule acts on an attack.",
    **{name: target.description for name, target in TARGETS.items()},
    ROUND_WHEN: "Where this is false, the rule does nothing to a fighter in that round.",
    **{EACH_ROUND + name: target.description for name, target in ROUND_TARGETS.items()},
}


def as_in_a_formula(word: str) -> str:
    """Spell the name of a number or a trait as a formula does.

    >>> as_in_a_formula(" Fate points")
    'fate_points'
    """
    return re.sub(r"[\s-]+", "_", word.strip().lower())


def start_field(trait: str) -> str:
    return f"traits.{trait}.start"


def is_a_start(field: str) -> bool:
    return field.startswith("traits.")


def trait_set_by(field: str) -> str | None:
    """Name the trait that a field sets, in an attack or in each round, if it sets one.

    >>> trait_set_by("target_fate"), trait_set_by("each_round.herbs"), trait_set_by("each_round.stun")
    ('fate', 'herbs', None)
    """
    if field in FORMULAS or is_a_start(field):
        return None
    return field.removeprefix(EACH_ROUND) if field.startswith(EACH_ROUND) else field.partition("_")[2]


def target_of(field: str, traits: Collection[str]) -> Target | None:
    """Find which of our targets a field sets, if any. One of these `traits` wins over a name of ours."""
    if not field.startswith(EACH_ROUND):
        return TARGETS.get(field)
    name = field.removeprefix(EACH_ROUND)
    return None if name in traits else ROUND_TARGETS.get(name)


def set_in_an_attack(fields: Iterable[str]) -> list[str]:
    """Pick the fields that set something in an attack."""
    return [field for field in fields if "." not in field and field not in ("when", "chance")]


def set_in_a_round(fields: Iterable[str]) -> list[str]:
    """Pick the fields that set something in each round."""
    return [field for field in fields if field.startswith(EACH_ROUND) and field != ROUND_WHEN]


def in_order(fields: Iterable[str]) -> list[str]:
    """Sort fields as a rule is read: the traits' starts, the attack, and each round. A trait follows what is ours."""
    fixed = list(FORMULAS)

    def place(field: str) -> tuple[bool, bool, int]:
        return not is_a_start(field), field.startswith(EACH_ROUND), fixed.index(field) if field in fixed else len(fixed)

    return sorted(fields, key=place)


def description_of(field: str) -> str:
    if is_a_start(field):
        return "What the trait starts at, for a fighter who has no value of his own."
    return FORMULAS.get(field, "The trait's new value.")


def trait_columns(trait: str) -> list[Number]:
    """Declare the two scenario columns of a trait."""
    return [
        Number(
            f"{side}_{trait}",
            f"{side.capitalize()}'s {trait.replace('_', ' ')}",
            f"A house rule's trait, as the {side} has it before the attack; its start if not given.",
            -limits.FORMULA_NUMBER,
            limits.FORMULA_NUMBER,
            whole=True,
            travel=(0, 20, 1),
            usual=1,
        )
        for side in SIDES
    ]
