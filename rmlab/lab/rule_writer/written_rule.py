"""Check a house rule while it is being written, rename its traits, and lay it on a rule set.

Here a `HouseRule` is as it stands in the boxes, and may still have mistakes.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from rmlab.core.house.editing import FIELDS, may_be_a_trait, trait_name
from rmlab.core.house.fields import EACH_ROUND, is_a_start, start_field, trait_set_by
from rmlab.core.house.formula_text import with_words, words_in
from rmlab.core.house.formulas.formula import is_reserved
from rmlab.core.house.house import House
from rmlab.core.house.own_names import SIDES
from rmlab.core.house.parsing import last_stage, parse_formula, readable_by
from rmlab.core.house.rule import HouseRule
from rmlab.core.house.stages import NOT_BY_CHANCE, Listings
from rmlab.core.rule_set import Rules
from rmlab.core.rules.stages import Stage
from rmlab.core.settings import FrozenDict
from rmlab.errors import InputError
from rmlab.lab.rule_writer.words import in_the_forms_words, label_of
from rmlab.names import key

# Its mistakes, and ways to mend them.


def listings_with(rule: HouseRule, rules: Rules) -> Listings:
    """List what the rule can name in a rule set, its own traits among that."""
    return replace(rules.listings, traits=tuple({**rule.traits, **rules.settings.house.traits}))


def mistakes(rule: HouseRule, listings: Listings) -> dict[str, str]:
    """Say what is wrong with each formula that has something wrong."""
    found = {}
    for field, text in rule.formulas.items():
        try:
            if (trait := trait_set_by(field)) and trait not in listings.traits:
                raise InputError(f"no rule in this rule set has the trait “{trait}”")
            if not text.strip():
                raise InputError("type a formula here")
            parse_formula(field, text, rule.formulas, rule.numbers, listings)
        except InputError as error:
            found[field] = in_the_forms_words(error)
    if "chance" in rule.formulas and (other := next((each for each in NOT_BY_CHANCE if each in rule.formulas), None)):
        found["chance"] = f"a rule that changes “{label_of(other)}” cannot have a chance; leave this empty"
    if "chance" in rule.formulas and not found:
        try:
            rule.check_formulas(listings)
        except InputError as error:
            found["chance"] = in_the_forms_words(error)
    return found


def stage_of(rule: HouseRule, listings: Listings) -> Stage | None:
    """Find the stage at which a rule sets traits in an attack, unless its formulas do not go together."""
    with suppress(InputError):  # The chart says why.
        return last_stage(rule.parsed(listings), rule.numbers)
    return None


def cures(rule: HouseRule, field: str, listings: Listings) -> tuple[str | None, str | None]:
    """Find the new number, and the new trait, that a formula's first unknown word could be.

    There is none unless such words are all that is wrong with it.
    """
    if (lacking := trait_set_by(field)) and lacking not in listings.traits:
        return None, lacking
    can_read, text = readable_by(field, rule.formulas, listings), rule.formulas.get(field, "")
    known = {*can_read.own, *can_read.facts, *can_read.elsewhere, *FIELDS, *rule.numbers}
    words = [word for word in words_in(text) if word not in known and not is_reserved(word)]
    number = trait = None
    with suppress(InputError, IndexError):
        parse_formula(field, text, rule.formulas, [*rule.numbers, *words], listings)
        number = None if may_be_a_trait(words[0]) else words[0]
        trait = None if is_a_start(field) else trait_name("", number or words[0].partition("_")[2])
    return number, trait


# Its traits.


def _spellings(trait: str) -> list[str]:
    """List the words that read a trait, and the fields that start it and set it."""
    return [trait, *(f"{side}_{trait}" for side in SIDES), EACH_ROUND + trait, start_field(trait)]


def _with(rule: HouseRule, formulas: Mapping[str, str], traits: Mapping[str, str]) -> HouseRule:
    return rule.model_copy(update={"formulas": FrozenDict(formulas), "traits": FrozenDict(traits)})


def with_trait_renamed(rule: HouseRule, old: str, new: str) -> HouseRule:
    """Give a trait another name, wherever the rule has it."""
    names = dict(zip(_spellings(old), _spellings(new), strict=True))
    formulas = {names.get(field, field): with_words(text, names) for field, text in rule.formulas.items()}
    return _with(rule, formulas, {new if trait == old else trait: lasts for trait, lasts in rule.traits.items()})


def without_trait(rule: HouseRule, trait: str) -> HouseRule:
    """Take away a trait, and the formulas that set it."""
    formulas = {field: text for field, text in rule.formulas.items() if field not in _spellings(trait)}
    return _with(rule, formulas, {each: lasts for each, lasts in rule.traits.items() if each != trait})


def apart_from(rule: HouseRule, taken: Collection[str]) -> HouseRule:
    """Rename those of a rule's traits that other rules give, which would otherwise start and spend theirs."""
    for trait in [each for each in rule.traits if each in taken]:
        free = trait
        while free in taken or free in rule.traits:
            free = f"my_{free}"
        rule = with_trait_renamed(rule, trait, free)
    return rule


# Its place in a rule set.


def without(rules: Rules, gone: HouseRule | None) -> Rules:
    """Take a house rule out of a rule set, and give the rest a name that says so.

    One whose traits the others need stays, switched off.
    """
    if gone is None:
        return rules
    rest = rules.with_house(_in_place_of(gone, rules))
    if _first_broken(rest.settings.house, rest.listings):
        rest = rules.with_house(_in_place_of(gone, rules, gone.model_copy(update={"enabled": False})))
    return rest.named(
        f"{rules.name} without {gone.title}" if rest.own_settings() else Rules.load(*rules.built_ins).name
    )


def laid_on(rule: HouseRule, rules: Rules, old: HouseRule | None, settings: Mapping[str, object]) -> Rules:
    """Add a rule to a rule set, in place of the `old` one if there is one, with some settings that go with it."""
    rest = rules.with_house(_in_place_of(old, rules))
    if "." in rule.name or not key(rule.name):
        raise InputError("give the rule a name, with no dot in it")
    if rest.settings.house.get(rule.name):
        raise InputError(
            f"this rule set has a “{rule.name}” already; type another name, or pick it under Start from to change it"
        )
    if old and (broken := _first_broken(rest.settings.house, listings_with(rule, rest))):
        lost = " or ".join(f"“{trait}”" for trait in old.traits if trait not in rule.traits)
        raise InputError(
            f"the rule “{broken.title}” needs the trait {lost}; press Undo, or add it again under Traits. "
            "To be rid of it, first take it out of that rule"
        )
    written = House(rules=(rule,)).written_over(House())
    try:
        tuned = rest.tune({"house": {".".join(path[1:]): value for path, value in written.items()}})
    except InputError as error:
        raise InputError(in_the_forms_words(error)) from None
    if old:
        tuned = rules.with_house(_in_place_of(old, rules, tuned.settings.house.rules[-1]))
    return tuned.tune(settings) if settings else tuned


def _in_place_of(old: HouseRule | None, rules: Rules, *new: HouseRule) -> House:
    return House(rules=tuple(each for rule in rules.settings.house.rules for each in (new if rule is old else [rule])))


def _first_broken(house: House, listings: Listings) -> HouseRule | None:
    """Find a rule that names a trait which is not listed."""
    for rule in house.rules:
        try:
            rule.parsed(listings)
        except InputError:
            return rule
    return None
