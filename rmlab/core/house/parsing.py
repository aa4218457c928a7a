"""Parse the formulas of one house rule, each with the names that it can read."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from rmlab import limits
from rmlab.core.house.fields import (
    EACH_ROUND,
    ROUND_WHEN,
    in_order,
    is_a_start,
    set_in_a_round,
    set_in_an_attack,
    target_of,
    trait_set_by,
)
from rmlab.core.house.formulas.formula import Formula, parse
from rmlab.core.house.formulas.vocabulary import Name
from rmlab.core.house.own_names import ROUND_FACTS, ROUND_TARGETS, SIDES, UNCHANGING, own_vocabulary
from rmlab.core.house.stages import (
    ADDED,
    ALL_STAGE_NAMES,
    BONUS_NAMES,
    NOT_BY_CHANCE,
    OUTCOMES,
    SAME_DIE,
    SCENARIO_NAMES,
    STAGE_NAMES,
    TARGETS,
    Listings,
    vocabulary,
)
from rmlab.core.rules.stages import FATES, WOUND, Stage
from rmlab.core.settings import FrozenDict
from rmlab.errors import CodeName, InputError, Mention, hint, listing, nearest, quote

# The facts about an attack that formulas read most.
COMMONEST_NAMES = ("at", "armor", "weapon", "ranks", "distance", "round")
_TESTS = ("when", ROUND_WHEN, *FATES)


@dataclass(frozen=True)
class Readable:
    """What one formula can read besides its rule's numbers: its `own` names, and in an attack all the `facts` about that.

    `elsewhere` says why it cannot read some other names.
    """

    own: Mapping[str, Name]
    facts: Mapping[str, Name]
    elsewhere: Mapping[str, str]
    has_dice: bool


@lru_cache(maxsize=2 * limits.HOUSE_RULES)
def parse_rule(
    rule: str, texts: FrozenDict[str], numbers: tuple[str, ...], listings: Listings
) -> Mapping[str, Formula]:
    """Parse and check all the formulas of a rule. It is cached, since each move of a slider checks every rule again."""
    _check_fields(f"house.{rule}", texts, listings.traits)
    if "added_critical" in texts:  # With no severity of its own, it has that of the critical which brings it.
        texts = FrozenDict({"added_severity": "severity", **texts})
    formulas = {}
    for field in in_order(texts):
        try:
            formulas[field] = parse_formula(field, texts[field], texts, numbers, listings)
        except InputError as error:
            raise InputError(CodeName(f"house.{rule}.{field}"), ": ", error, value=texts[field]) from None
    try:
        stage = last_stage(formulas, numbers)
    except InputError as error:
        raise error.within(CodeName(f"house.{rule}")) from None
    if stage is Stage.INITIATIVE and "chance" in texts:
        raise InputError(CodeName(f"house.{rule}"), " has a chance, so it cannot read ", Mention("initiative"))
    return formulas


def _check_fields(rule: str, fields: Collection[str], traits: Collection[str]) -> None:
    """Refuse a rule that sets nothing, one that sets a trait which no rule has, and a condition that has nothing to act on."""
    for field in fields:
        if (trait := trait_set_by(field)) is not None and trait not in traits:
            raise InputError(f"setting {quote(f'{rule}.{field}')} is unknown; {_for_an_unknown(field, trait, traits)}")
    in_an_attack, in_a_round = set_in_an_attack(fields), set_in_a_round(fields)
    if not (in_an_attack or in_a_round or any(map(is_a_start, fields))):
        advice = f'give it a formula such as hits = "hits - 2", for {listing([*TARGETS, "a trait", "each_round"])}'
        raise InputError(CodeName(rule), f" changes nothing; {advice}")
    if not in_an_attack and (idle := [field for field in ("when", "chance") if field in fields]):
        advice = 'each_round has a when of its own, which can roll dice, as in when = "d100 <= 25"'
        raise InputError(CodeName(f"{rule}.{idle[0]}"), f" is for attacks, and this rule sets nothing in one; {advice}")
    if not in_a_round and ROUND_WHEN in fields:
        advice = f"give each_round a formula for {listing([*ROUND_TARGETS, 'a trait'])}"
        raise InputError(CodeName(f"{rule}.{ROUND_WHEN}"), f" has nothing to act on; {advice}")
    if "chance" in fields and (other := next((name for name in NOT_BY_CHANCE if name in fields), None)):
        raise InputError(
            CodeName(rule),
            (" has a chance, which goes with fumbles, hits and criticals only, and it also sets ", Mention(other)),
            ("; give ", Mention(other), " a rule of its own"),
        )


def _for_an_unknown(field: str, trait: str, traits: Collection[str]) -> str:
    """Advise on a field that would set a trait, if any rule had that trait."""
    if field.startswith(EACH_ROUND):
        word, known = trait, ["when", *ROUND_TARGETS, *traits]
        otherwise = f"each_round can set {listing(known[1:])}, and "
        if trait in ROUND_FACTS or trait in UNCHANGING:
            return f"{trait} can only be read, and {otherwise.removesuffix(', and ')}"
    else:
        word, known, otherwise = field, [field.removesuffix(trait) + each for each in traits], ""
    if nearest(word, known):
        return hint(word, known)
    return f"{otherwise}a new trait goes in traits = {{ {trait} = 0 }}, and a new number in numbers"


def parse_formula(
    field: str, text: str, fields: Collection[str], numbers: Iterable[str], listings: Listings
) -> Formula:
    """Parse one formula of a rule that has these `fields`."""
    can_read, own_numbers = readable_by(field, fields, listings), dict.fromkeys(numbers, Name("number"))
    listed = list(own_numbers | dict(can_read.own))
    if can_read.facts:
        listed.append(f"any fact about the attack, such as {listing(COMMONEST_NAMES, 'and')}")
    sets, target = field.removeprefix(EACH_ROUND), target_of(field, listings.traits)
    names = {**can_read.own, **can_read.facts, **own_numbers}
    if is_a_choice := bool(target and target.choices):
        names[sets] = can_read.own[sets]
    return parse(
        text,
        names,
        wants="test" if field in _TESTS else "number",
        dice=can_read.has_dice,
        elsewhere={name: why for name, why in can_read.elsewhere.items() if name not in own_numbers},
        offered=f"here you can use {listing(listed)}",
        choice_of=sets if is_a_choice else None,
        sets=sets,
    )


def readable_by(field: str, fields: Collection[str], listings: Listings) -> Readable:
    """List what one formula of a rule with these `fields` can read."""
    known, in_a_round = vocabulary(listings), own_vocabulary(listings, in_a_round=True)
    traits = {f"{side}_{trait}": Name("number") for trait in listings.traits for side in SIDES}
    if "." in field:
        own = own_vocabulary(listings, in_a_round=False) if is_a_start(field) else in_a_round
        what = "a trait's start" if is_a_start(field) else "a formula for each round"
        others = [name for name in (*known, *traits, *in_a_round) if name not in own]
        why = f"cannot be read by {what}, which has the fighter's own {listing(own)}"
        return Readable(own, {}, dict.fromkeys(others, why), has_dice=not is_a_start(field))

    of_the_stage, why_not = _of_the_attack(field, [name for name in TARGETS if name in fields])
    elsewhere = {name: "can be read only by a formula for each round" for name in in_a_round if name not in known}
    for name in (*listings.traits, *(name for name in UNCHANGING if name not in known)):
        elsewhere[name] = f"could be either fighter's; write attacker_{name} or target_{name}"
    for name in (f"{whose}{note}" for whose in ("", "attacker_", "target_") for note in ("profession", "race")):
        elsewhere[name] = "cannot be read; give a trait to the fighters who have it"
    elsewhere["target_weapon"] = "is called parry_weapon, whether or not he parries"
    elsewhere["hits_lost"] = "could be either fighter's; write own_hits_lost or target_hits_lost"
    for name in {*ALL_STAGE_NAMES, "die"} - {*of_the_stage, *SCENARIO_NAMES}:
        elsewhere[name] = why_not if why_not and name not in ("die", *OUTCOMES) else _where_known(name)
    has_dice = field in ("die", "initiative") or SAME_DIE in of_the_stage
    # The likeliest come first, and those are the newest.
    own = {name: known[name] for name in reversed(of_the_stage)} | traits
    return Readable(own, {name: known[name] for name in SCENARIO_NAMES}, elsewhere, has_dice)


def _of_the_attack(field: str, targets: list[str]) -> tuple[tuple[str, ...], str]:
    """List what a formula can read of the attack so far. Say why it can read no more, where its stage is not the reason.

    `targets` are those that its rule sets, in the order in which they act.
    """
    if field == "chance":
        return (), "cannot be read by `chance`, which reads only the scenario's columns, traits and the rule's numbers"
    if field in TARGETS:
        return STAGE_NAMES[TARGETS[field].stage], ""
    if not targets:  # It sets only traits, so what it reads decides its stage.
        return ("initiative", *STAGE_NAMES[Stage.WOUND], *OUTCOMES), ""
    first, last = TARGETS[targets[0]].stage, TARGETS[targets[-1]].stage
    if field != "when":
        return STAGE_NAMES[last], f"is not known when the trait is set, which is when the rule sets {targets[-1]}"
    if last is Stage.INITIATIVE and first is not last:
        return BONUS_NAMES, "cannot be read by this `when`, since the rule also sets initiative; make two rules of it"
    return STAGE_NAMES[first], f"is not known when `when` is judged, which is before the rule sets {targets[0]}"


def dice_of_a_blow(formulas: Mapping[str, Formula], numbers: Iterable[str]) -> dict[tuple[str, str], int]:
    """List the sides of each die that a rule rolls after the attack's first, by its field and its name there.

    The one that all its formulas share has no field.
    """
    own = {field: each for field, each in formulas.items() if "." not in field and field not in ("die", "initiative")}
    dice = {(field, name): sides for field, each in own.items() for name, sides in each.dice.items()}
    is_shared = SAME_DIE not in numbers and any(SAME_DIE in each.names for each in own.values())
    return dice | {("", SAME_DIE): 100} if is_shared else dice


def last_stage(formulas: Mapping[str, Formula], numbers: Iterable[str]) -> Stage:
    """Find the stage at which a rule sets its traits in an attack.

    It is that of the last thing that the rule sets. With only traits to set, it is the first at which all that it reads is
    known.
    """
    if targets := [name for name in TARGETS if name in formulas]:
        return TARGETS[targets[-1]].stage
    read = {name for field in formulas if "." not in field for name in formulas[field].names}
    read = read.difference(numbers) & ALL_STAGE_NAMES | ({SAME_DIE} if dice_of_a_blow(formulas, numbers) else set())
    for stage, names in STAGE_NAMES.items():
        if read.issubset(names):
            return stage
    odd = next(name for name in ("initiative", *OUTCOMES) if name in read)
    its_stage = STAGE_NAMES[Stage.INITIATIVE if odd == "initiative" else Stage.OUTCOME]
    others = listing(sorted(read.difference(its_stage))).replace(SAME_DIE, "dice")
    raise InputError("a rule that reads ", Mention(odd), f" cannot also read {others}; make two rules of it")


def _where_known(name: str) -> str:
    """Say which formulas can read a name, for the error of one that cannot."""
    if name == "die":
        return (
            "cannot be read; the formula for die has dice such as d100, and those from hits on can read roll and total"
        )
    if name in OUTCOMES:
        return "is known only when the attack is over, so only a rule that sets nothing but traits can read it"
    if name in ADDED:
        return "can be read only by the formulas for a critical's severity and type"
    if name == "initiative":
        return "can be read only by the formula for initiative"
    if name in WOUND:
        return f"is not known until a critical is rolled; the formulas for {listing(WOUND, 'and')} can read it"
    first = next(target for target, each in TARGETS.items() if name in STAGE_NAMES[each.stage])
    return (
        f"is not known at this stage; the formula for {first} can read it, and so can those for a critical after that"
    )
