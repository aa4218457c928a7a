"""What the screen for writing a rule calls each formula, and what it says of the names that one can read."""

from collections.abc import Iterable, Iterator
from html import escape

from rmlab.charts.wording import description_in_words
from rmlab.core.house.fields import EACH_ROUND, FORMULAS, ROUND_WHEN, is_a_start, trait_set_by
from rmlab.core.house.formula_text import words_in
from rmlab.core.house.formulas.vocabulary import Name
from rmlab.core.house.own_names import ROUND_FACTS, ROUND_TARGETS, UNCHANGING
from rmlab.core.house.parsing import COMMONEST_NAMES, readable_by
from rmlab.core.house.rule import HouseRule
from rmlab.core.house.stages import TARGETS, TYPE_NAMES, Listings
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.stages import FATES, Stage
from rmlab.errors import CodeName, InputError
from rmlab.words import capitalized

# The formulas that say whether a rule acts, each with its label and what its empty box shows.
CONDITIONS = {
    "when": ("Only when", "always, or such as: armor == 'plate'"),
    "chance": ("Only with a chance of", "always, or such as: 0.25"),
    ROUND_WHEN: ("In a round, only when", "always, or such as: d100 <= 25"),
}
_TARGETS = TARGETS | {EACH_ROUND + name: target for name, target in ROUND_TARGETS.items()}
# The names that no column and no target declares.
_MEANINGS = {
    "total": "The roll with every bonus: what is looked up in the table.",
    "roll": "The attack's dice alone, with any open-ended ones added.",
    "same_d100": "One d100, which is the same wherever this rule reads it in one attack.",
    "fumbled": "Whether the attack was a fumble. Only a rule that sets nothing but traits can read it.",
    "missed": "Whether it was no fumble, and the table gave nothing. The same holds.",
    "armor": "The group of the target's armor.",
    "parry_db": "All that the target's parry has added to his DB, after its limits.",
    "kind": "The kind of attack.",
    "grip": "How the weapon is held.",
}
_LANGUAGE = (
    "A formula can have + - * / and brackets; // divides and rounds down. It can use min, max, abs, floor, ceil and round, "
    "and choose, as in: hits * 2 if surprised else hits. A test uses == != < <= > >= and in, joined by and, or and not, "
    "or is just true or false. The result is rounded, with halves up."
)
_MOST_CHOICES = 14
# When the formula for a trait runs, by the last stage of its rule.
_RUNS = {
    **dict.fromkeys((Stage.HOUSE_BONUSES, Stage.READY, Stage.OUTCOME), "once for each attack: hit, miss or fumble"),
    Stage.ATTACK: "once for each attack that hits",
    Stage.CRITICAL: "once for each critical, before armor or size can stop it",
    **dict.fromkeys((Stage.CRITICAL_ROLL, Stage.WOUND), "once for each critical that reaches the target"),
    Stage.INITIATIVE: "once a round, with initiative",
}


def label_of(field: str) -> str:
    """Name a formula as the screen does.

    >>> [label_of(field) for field in ("death", "target_fate", "each_round.herbs", "traits.fate_points.start")]
    ['Whether it kills', "Target's fate", 'His herbs', 'Fate points starts at']
    """
    if field in FORMULAS:
        return CONDITIONS[field][0] if field in CONDITIONS else _TARGETS[field].label
    if is_a_start(field):
        return f"{trait_title(field.split('.')[1])} starts at"
    whose = "His" if field.startswith(EACH_ROUND) else f"{field.partition('_')[0].capitalize()}'s"
    return f"{whose} {trait_set_by(field)}".replace("_", " ")


def trait_title(trait: str) -> str:
    return capitalized(trait.replace("_", " "))


def first_text(field: str) -> str:
    """Give the formula that a new box starts with."""
    if field in FORMULAS:
        return "" if field in CONDITIONS else _TARGETS[field].example
    return "0" if is_a_start(field) else f"{field.removeprefix(EACH_ROUND)} + 1"


def in_the_forms_words(error: InputError) -> str:
    """Word an error about the rule with a box's label in place of its name in a file."""

    def label(part: CodeName) -> str:
        if part.name in FORMULAS:
            return f"“{label_of(part.name)}”"
        if not part.name.startswith("house."):
            return part.name
        _, _, *setting = part.name.split(".")
        field = ".".join(setting)
        return f"“{label_of(field) if field in FORMULAS else setting[-1]}”" if setting else "this rule"

    return error.worded(label)


def flat_bonus_in(field: str, text: str) -> str | None:
    """Find `ob` or `db` in a formula that leaves out the total which it sets, and so most likely means that total."""
    flat, words = field.removeprefix("total_"), set(words_in(text))
    return flat if flat != field and flat in words and field not in words else None


def notes_on(field: str, rule: HouseRule, stage: Stage | None) -> Iterator[str]:
    """Say what may surprise the writer of a sound formula. `stage` is the rule's last in an attack, if that is known."""
    itself, text = field.removeprefix(EACH_ROUND), rule.formulas.get(field, "0")
    usually_builds_on_it = itself in words_in(first_text(field)) and field not in (
        *FATES,
        *TYPE_NAMES,
        "each_round.disarmed",
    )
    if flat := flat_bonus_in(field, text):
        yield f"Take care: {flat} is only the flat bonus, with no ranks, stats, shield or parry. The whole is {field}."
    elif usually_builds_on_it and itself not in words_in(text) and text.strip() != "0":
        yield f"This takes the old value's place. To change it instead, start from {itself}, as in {first_text(field)}."
    if "shield" in words_in(text) and "." not in field:
        yield "Here shield is the target's, if it meets the attack. The attacker's own is attacker_shield."
    if stage and trait_set_by(field) and "." not in field:
        yield f"It runs {_RUNS[stage]}."


def names_for(field: str, rule: HouseRule, listings: Listings) -> list[str]:
    """List the names that fit in a box, the likeliest first. Of the facts about an attack it has the commonest."""
    can_read = readable_by(field, rule.formulas, listings)
    itself = [name for name in can_read.own if name == field.removeprefix(EACH_ROUND)]
    traits = [name for name in can_read.own if listings.traits and name.endswith(listings.traits)]
    dice = ["d100", "d10"] if can_read.has_dice else []
    facts = COMMONEST_NAMES if can_read.facts else ()
    return list(dict.fromkeys([*itself, *traits, *dice, *can_read.own, *facts]))


def names_as_html(listings: Listings) -> str:
    """Write the help on formulas, with the meaning of each name that a rule can read in an attack and in a round."""
    in_an_attack: dict[str, Name] = {}
    for field in ("severity", "when"):  # In a rule that sets nothing else, these two can read all that any can.
        can_read = readable_by(field, (), listings)
        in_an_attack |= {**can_read.own, **{name: can_read.facts[name] for name in COMMONEST_NAMES}, **can_read.facts}
    in_a_round = readable_by(ROUND_WHEN, (), listings).own
    return "".join(
        [
            f"<p>{escape(_LANGUAGE)}</p><b>In an attack</b>",
            _table((name, kind, _meaning_in_an_attack(name)) for name, kind in in_an_attack.items()),
            "<b>In each round. A trait's start can read those that never change</b>",
            _table((name, kind, _meaning_in_a_round(name)) for name, kind in in_a_round.items()),
        ]
    )


def _meaning_in_an_attack(name: str) -> str:
    if name in TARGETS:
        return f"{TARGETS[name].label}, as it stands before this rule. {TARGETS[name].description}"
    if name in COLUMNS:
        return f"{COLUMNS[name].label}. {description_in_words(COLUMNS[name].description)}"
    return _MEANINGS.get(name) or f"{label_of(name)}, as it was before this attack."


def _meaning_in_a_round(name: str) -> str:
    if name in UNCHANGING:
        return f"His own, as {UNCHANGING[name]['target']} has it for the target of an attack. It never changes."
    if name in ROUND_TARGETS:
        return ROUND_TARGETS[name].description
    return ROUND_FACTS[name][1] if name in ROUND_FACTS else f"{label_of(EACH_ROUND + name)}, which is a trait."


def _table(names: Iterable[tuple[str, Name, str]]) -> str:
    rows = []
    for name, kind, said in names:
        choices = [f"'{each}'" for each in dict.fromkeys(kind.choices.values()) if each]
        if len(choices) > _MOST_CHOICES:
            said += f" In quotes, such as {choices[0]}."
        elif choices:
            said += f" One of {', '.join(choices)}."
        rows.append(f"<tr><td><code>{escape(name)}</code></td><td>{escape(said)}</td></tr>")
    return f"<table>{''.join(rows)}</table>"
