"""Declare the controls of a sweep of fights: its two sides, what it varies, and over which values."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rmlab import limits
from rmlab.charts import naming
from rmlab.charts.naming import HEADINGS, SIDE_NAMES
from rmlab.charts.question import OpenInput, Question, SideNames
from rmlab.core.describing.idle import names_read, why_idle
from rmlab.core.describing.labels import rule_label, setting_label
from rmlab.core.rule_set import Rules, given_rules
from rmlab.core.rules.columns import Choice, Column, Number, WeaponName
from rmlab.core.settings import Setting, Travel, walk
from rmlab.core.tables.model import ARMOR_TYPES, GROUP_SIZE
from rmlab.errors import InputError, quote
from rmlab.fighters.attack_line import attack_line
from rmlab.fighters.fields import FIELDS, WEAPON_FIELDS, declared_field, in_a_form
from rmlab.fighters.parry_limit import most_parry
from rmlab.fighters.traits import trait_field
from rmlab.files.tables.saved import my_weapons
from rmlab.words import capitalized
from rmlab.workbench.varying import COUNT, SIDES, Matchup, Varied, owner_and_field

_DISTANCE = "distance"
# No fight reads these rules or fields, or else they have no values to list.
_RULES_LEFT_OUT = ("costs", "spell_lists", "channeling", "new_weapon")
_FIELDS_LEFT_OUT = ("attacks", "maneuvers")
_USUAL_COUNTS, _USUAL_FEET = (1, 2, 3, 4), (0, 50, 100, 200, 400)
_USUAL_WEAPONS = ("broadsword", "mace", "rapier", "dagger")
_MOST_USUAL = 6


def _rule_or_side_in_words(about: object) -> str:
    side, _, who = str(about).partition(".")
    if side in SIDES:
        return f"{SIDE_NAMES[side]}: {who}" if who else SIDE_NAMES[side]
    return "Where they start" if about == _DISTANCE else f"Rule: {naming.lower(rule_label(str(about)))}"


def _name_in_words(rules: Rules | None, name: object) -> str:
    """Word a name such as "a.ranks" for a menu, under the menu that has said whose it is."""
    side, _, rest = str(name).partition(".")
    if side not in SIDES:
        return "Feet apart" if name == _DISTANCE else setting_label(given_rules(rules), str(name))
    field = owner_and_field(rest)[1]
    return "How many" if field == COUNT else _field_label(field)


def _field_label(field: str) -> str:
    return in_a_form(column).label if (column := declared_field(field)) else capitalized(field)


def _of_each(side: str) -> Number:
    about = "How many there are of each fighter in the list."
    return Number(f"{side}_count", "Of each", about, 1, limits.SIDE, whole=True, travel=(1, 10, 1), usual=1)


ABOUT = OpenInput("about", "Vary", "The side or the rule to vary.", usual="b", say=_rule_or_side_in_words)
VARY = OpenInput("vary", "What", "What to vary.", usual="b.count", say=partial(_name_in_words, None))
VALUES = OpenInput("values", "Values", "The values to try, such as 1 to 6, or 0 to 400 by 100.", usual=_USUAL_COUNTS)
SIDE_INPUTS = (
    SideNames("a", SIDE_NAMES["a"], "Those whose wins are counted.", usual="guard"),
    _of_each("a"),
    SideNames("b", "Against", "Their foes.", usual="orc"),
    _of_each("b"),
)


def matchup_of(question: Question, rules: Rules) -> Matchup:
    """Make the fight that the controls set up, before anything is varied."""
    sides = []
    for side in SIDES:
        if not question[side]:
            raise InputError(f"nobody is listed under “{question.view.columns[side].label}”; add a fighter")
        fighters = question.many(side) * (question.single(f"{side}_count") or 1)
        if len(fighters) > limits.SIDE:
            raise InputError(
                f"{len(fighters)} fighters are listed under “{question.view.columns[side].label}”, and the limit is "
                f"{limits.SIDE}; use fewer of each"
            )
        sides.append(fighters)
    return Matchup.of(sides[0], sides[1], rules, question.single("distance") or 0)


def varied_in(question: Question, start: Matchup) -> Varied:
    """Find what is varied. A menu may still name a member who has left his side, or a house rule that this rule set lacks."""
    name = str(question.single("vary"))
    side, _, who = _about(name).partition(".")
    try:
        return start.varied(name)
    except InputError:
        if who and owner_and_field(name)[1] in (COUNT, *FIELDS, *map(trait_field, start.rules.settings.house.traits)):
            raise InputError(f"{quote(who)} is not on that side; choose something else to vary") from None
        if side == "house":
            label = setting_label(question.declaring(name), name)
            raise InputError(f"this rule set has no “{label}”; choose something else to vary") from None
        raise


def label_of(varied: Varied, start: Matchup) -> str:
    """Name the thing that is varied, for an axis."""
    if varied.kind == "distance":
        return "Feet apart at the start"
    if varied.kind == "setting":
        return setting_label(start.rules, varied.name)
    side = start.side(varied.side)
    names = {side[place].name for place in varied.members or range(len(side))}
    who = names.pop() if len(names) == 1 else SIDE_NAMES[varied.side]
    if varied.kind == "count":
        return f"Number of {who}" if varied.members else HEADINGS[f"{varied.side}.count"]
    return capitalized(f"{who}: {naming.lower(_field_label(varied.name))}")


def is_share(varied: Varied, start: Matchup) -> bool:
    if varied.kind == "setting":
        return start.rules.settings.find(varied.name).is_share
    column = declared_field(varied.name) if varied.kind == "field" else None
    return isinstance(column, Number) and column.is_share


def rules_and_sides_on_offer(question: Question) -> Column:
    """Fill the first menu: each side and its members, the distance, and the rules that these fights read."""
    start = matchup_of(question, question.rules)
    offered: list[object] = []
    for side in SIDES:
        names = dict.fromkeys(fighter.name for fighter in start.side(side))
        offered += [side, *(f"{side}.{name}" for name in names if len(names) > 1)]
    headings = dict.fromkeys(setting.path[0] for setting in _settings(start))
    usual = _about(str(question.values["vary"])) if "vary" in question.values else ABOUT.usual
    return replace(ABOUT, options=(*offered, _DISTANCE, *headings), usual=usual)


def names_on_offer(question: Question) -> Column:
    """Fill the second menu: the fields or the settings of what the first has chosen."""
    about = str(question.values.get("about"))
    if about.partition(".")[0] in SIDES:
        fields = [COUNT, *map(trait_field, question.rules.settings.house.traits), *FIELDS]
        if names_read(question.rules).isdisjoint(["attacker_level", "target_level"]):
            fields.remove("level")
        names = [f"{about}.{field}" for field in fields if field not in _FIELDS_LEFT_OUT]
        usual = names[0] if about == "b" else f"{about}.ob"
    elif about == _DISTANCE:
        names, usual = [_DISTANCE], _DISTANCE
    else:
        settings = [each for each in _settings(matchup_of(question, question.rules)) if each.path[0] == about]
        if not settings:
            raise InputError("this rule set has nothing there to vary")
        names, usual = [each.name for each in settings], next((e for e in settings if e.travel), settings[0]).name
    return replace(VARY, options=tuple(names), usual=usual, say=partial(_name_in_words, question.chosen))


def values_on_offer(question: Question) -> OpenInput:
    """Declare the control of the values to try.

    Until the user gives some, they are a few that span the slider of the thing that is varied, or its first few choices.
    """
    start = matchup_of(question, question.chosen)
    varied = varied_in(question, start)
    if varied.kind in ("count", "distance"):
        return replace(VALUES, usual=_USUAL_COUNTS if varied.kind == "count" else _USUAL_FEET)
    say = partial(naming.words, varied.name)
    if varied.kind == "setting":
        setting = start.rules.settings.find(varied.name)
        if setting.travel:
            return replace(VALUES, usual=_spread(setting.travel), percent=setting.is_share)
        options = setting.choices or (False, True)
        return replace(VALUES, options=options, usual=options[:_MOST_USUAL], say=say)
    column = declared_field(varied.name)
    if varied.name == "at":
        return replace(VALUES, options=tuple(ARMOR_TYPES), usual=tuple(ARMOR_TYPES[::GROUP_SIZE]), say=say)
    if isinstance(column, Number):
        most = _most_parry(varied, start) if varied.name == "parry_share" else math.inf
        usual = tuple(dict.fromkeys(min(value, most) for value in _spread(column.travel)))
        return replace(VALUES, usual=usual, percent=column.is_share)
    if isinstance(column, WeaponName):
        return replace(VALUES, options=tuple(sorted({*start.rules.weapons, *my_weapons()})), usual=_USUAL_WEAPONS)
    # Only code can vary a creature's line, which is no choice.
    options = column.choices(start.rules) if isinstance(column, Choice) else ()
    if isinstance(column, Choice) and column.usual is None:
        options = ("none", *options)
    return replace(VALUES, options=options, usual=options[:_MOST_USUAL], say=say)


def _most_parry(varied: Varied, start: Matchup) -> float:
    """Find the largest share of OB that any of those who are varied can parry any of his foes with."""
    side, foes = (start.a, start.b) if varied.side == "a" else (start.b, start.a)
    return max(most_parry(each, foes, start.rules) for each in {side[place] for place in varied.members} or set(side))


def _about(name: str) -> str:
    """Find the side, the member or the rule that a name belongs to."""
    first = name.partition(".")[0]
    return owner_and_field(name)[0] if first in SIDES else first


def _settings(start: Matchup) -> Iterator[Setting]:
    """Yield the numbers, switches and choices of the rules that are on, and of the weapons that are in this fight."""
    held = set()
    for fighter in (*start.a, *start.b):
        held |= {getattr(fighter, name) for name in WEAPON_FIELDS}
        if fighter.attacks:
            held |= {attack.weapon for attack in attack_line(fighter.attacks, fighter.weapon).attacks}
    for heading, section in start.rules.settings:
        if heading in _RULES_LEFT_OUT:
            continue
        own = {name: each for name, each in section.items() if name in held} if heading == "weapons" else section
        figures = start.rules.settings.house.figures() if heading == "house" else ()
        for setting in (*walk(own, (heading,)), *figures):
            has_values = setting.travel or setting.choices or setting.kind is bool
            if has_values and "reconstructed" not in setting.path[-1] and not why_idle(setting.name, start.rules):
                yield setting


def _spread(travel: Travel) -> tuple[float, ...]:
    """Pick a few of a slider's positions, at a round stride.

    >>> _spread((0, 30, 1)), _spread((0, 1, 0.1)), _spread((1, 3, 1))
    ((0, 10, 20, 30), (0, 0.2, 0.4, 0.6, 0.8, 1), (1, 2, 3))
    """
    low, high, step = travel
    strides = (digit * step * 10**power for power in range(12) for digit in (1, 2, 5))
    stride = next(each for each in strides if (high - low) / each < _MOST_USUAL)
    first, last = math.ceil(round(low / stride, 9)), math.floor(round(high / stride, 9))
    values = sorted({low, *(round(place * stride, 9) for place in range(first, last + 1))})
    return tuple(int(value) if value % 1 == 0 else value for value in values)
