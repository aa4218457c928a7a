"""Parse the formulas of one house rule, each with the names that its stage can read."""

from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import Literal

from rmlab import limits
from rmlab.core.house.formulas.formula import Formula, parse
from rmlab.core.house.formulas.vocabulary import Name
from rmlab.core.house.stages import (
    ALL_STAGE_NAMES,
    BONUS_NAMES,
    CHANCE_STAGES,
    SCENARIO_NAMES,
    STAGE_NAMES,
    TARGETS,
    Listings,
    vocabulary,
)
from rmlab.core.rules.stages import EFFECT_STAGES, Stage
from rmlab.core.settings import FrozenDict
from rmlab.errors import CodeName, InputError, Mention, listing

_EFFECTS = [stage.value for stage in EFFECT_STAGES]


@lru_cache(maxsize=2 * limits.HOUSE_RULES)
def parse_rule(
    rule: str, texts: FrozenDict[str], numbers: tuple[str, ...], listings: Listings
) -> Mapping[str, Formula]:
    """Parse and check all the formulas of a rule. It is cached, since each move of a slider checks every rule again.

    `texts` has a formula for each thing that the rule sets, and perhaps for `when` and `chance`.
    """
    targets = [name for name in TARGETS if name in texts]
    if not targets:
        raise InputError(
            CodeName(f"house.{rule}"),
            f' changes nothing; give it a formula such as hits = "hits - 2", for {listing(TARGETS)}',
        )
    other = next((name for name in targets if TARGETS[name].stage not in CHANCE_STAGES), None)
    if "chance" in texts and other:
        raise InputError(
            CodeName(f"house.{rule}"),
            (" has a chance, which goes with hits and criticals only, and it also sets ", Mention(other)),
            ("; give ", Mention(other), " a rule of its own"),
        )
    formulas = {}
    for field, text in texts.items():
        try:
            formulas[field] = parse_formula(field, text, targets, numbers, listings)
        except InputError as error:
            raise InputError(CodeName(f"house.{rule}.{field}"), ": ", error, value=text) from None
    return formulas


def parse_formula(field: str, text: str, targets: list[str], numbers: Iterable[str], listings: Listings) -> Formula:
    """Parse one formula of a rule that sets these `targets`, which are in the order in which they act."""
    known = vocabulary(listings)
    readable, why_not = stage_names_for(field, targets)
    # A mistake lists the names in this order, with the likeliest first.
    names = dict.fromkeys(numbers, Name("number")) | {name: known[name] for name in (*readable, *SCENARIO_NAMES)}
    elsewhere = {name: why_not or _where_known(name) for name in {*ALL_STAGE_NAMES, "die"} - set(names)}
    wants: Literal["number", "test"] = "test" if field == "when" else "number"
    return parse(text, names, wants=wants, dice=field == "die", elsewhere=elsewhere)


def stage_names_for(field: str, targets: list[str]) -> tuple[Collection[str], str]:
    """List what a formula can read of the attack, and say why it can read no more, where its stage alone is not the
    reason.
    """
    if field == "chance":
        return (), "cannot be read by `chance`, which reads only the scenario's columns and the rule's numbers"
    if field != "when":
        return STAGE_NAMES[TARGETS[field].stage], ""
    first = TARGETS[targets[0]].stage
    if "initiative" in targets and first is not Stage.INITIATIVE:
        return BONUS_NAMES, "cannot be read by this `when`, since the rule also sets initiative; make two rules of it"
    if first in EFFECT_STAGES and len(targets) > 1:
        return STAGE_NAMES[Stage.CRITICAL_ROLL], "can be read by `when` only in a rule that sets nothing else"
    return STAGE_NAMES[first], f"is not known when `when` is judged, which is before the rule sets {targets[0]}"


def _where_known(name: str) -> str:
    """Say which formulas can read a name, for the error of one that cannot."""
    if name == "die":
        return "cannot be read; the formula for die has dice such as d100, and those from hits on can read total"
    if name in (*_EFFECTS, "initiative"):
        return f"can be read only by the formula for {name}"
    first = next(target for target, each in TARGETS.items() if name in STAGE_NAMES[each.stage])
    return (
        f"is not known at this stage; the formula for {first} can read it, and so can those for a critical after that"
    )
