"""Set up a fight before it is played, and change the things in it that a sweep can vary."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Literal

from rmlab import limits
from rmlab.core.engine.checks import clean_value, whole_number
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.errors import InputError, hint, listing, quote
from rmlab.fight.duel import skirmish
from rmlab.fight.fights import Fights
from rmlab.fight.progress import watching
from rmlab.fight.sides import SideLike, side_of
from rmlab.fighters.fields import FIELDS, declared_field, field_named
from rmlab.fighters.fighter import Fighter, with_weapons_of
from rmlab.fighters.traits import trait_field, trait_headed, trait_of
from rmlab.names import key, match

Side = tuple[Fighter, ...]
SIDES = ("a", "b")
COUNT = "count"
_OTHER_WORDS_FOR_COUNT = ("number", "n", "how many", "copies", "fighters")
_NUMBER_OF_FOES = ("foes", "number of foes", "foes.count", "foe count")
_WHAT_CAN_VARY = (
    'give a fighter\'s field such as "a.ranks", the number on a side such as "b.count", a setting such as "armor.base", '
    'or "distance"'
)


@dataclass(frozen=True)
class Varied:
    """One thing to vary. `name` is the proper name of the field or the setting.

    A field or a count belongs to a `side`, and to its `members` at these places in the list, or to all if there are none.
    """

    kind: Literal["field", "count", "setting", "distance"]
    name: str
    side: str = ""
    members: tuple[int, ...] = ()


@dataclass(frozen=True)
class Matchup:
    """Two sides, their rules, how far apart they start, and which of them is surprised."""

    a: Side
    b: Side
    rules: Rules
    distance: float
    surprised: str | None = None

    @classmethod
    def of(cls, a: SideLike, b: SideLike, rules: Rules, distance: float) -> "Matchup":
        first, second = (tuple(side_of(each if isinstance(each, list | tuple) else [each], rules)) for each in (a, b))
        return cls(first, second, with_weapons_of([*first, *second], rules), distance)

    def side(self, name: str) -> Side:
        return self.a if name == "a" else self.b

    def varied(self, name: object) -> Varied:
        """Find what a name such as "a.ranks" means in this fight."""
        if not isinstance(name, str):
            raise InputError(f"{quote(name)} is not the name of something to vary; {_WHAT_CAN_VARY}")
        if key(name) == "distance":
            return Varied("distance", "distance")
        if match(name, _NUMBER_OF_FOES):
            return Varied("count", COUNT, "b")
        side, dot, rest = name.partition(".")
        if dot and key(side) in SIDES:
            return self._of_a_side(key(side), rest, name)
        if dot and trait_headed(name) is None:
            return Varied("setting", self._setting(name))
        if field := _field_or_count(name):
            raise InputError(f'{quote(name)} does not say which side; use "a.{field}" or "b.{field}"')
        raise InputError(f"{quote(name)} cannot be varied; {_WHAT_CAN_VARY}")

    def but(self, values: Mapping[Varied, object]) -> "Matchup":
        """Make the same fight with these values, each of them checked."""
        settings = {varied.name: value for varied, value in values.items() if varied.kind == "setting"}
        rules = self.rules.tune(settings) if settings else self.rules
        distance = values.get(Varied("distance", "distance"), self.distance)
        a, b = (
            _changed_side(self.side(side), {each: values[each] for each in values if each.side == side}, rules)
            for side in SIDES
        )
        return Matchup(a, b, rules, clean_value(COLUMNS["distance"], distance, rules) or 0, self.surprised)

    def check(self) -> None:
        """Refuse fighters whom the rules do not allow. A fight of no rounds has every check, and no blow."""
        with watching(lambda done: None):
            self.play(fights=1, seed=0, rounds=0)

    def play(self, *, fights: int, seed: int, rounds: int) -> Fights:
        return skirmish(
            self.a,
            self.b,
            self.rules,
            fights=fights,
            seed=seed,
            distance=self.distance,
            rounds=rounds,
            surprised=self.surprised,
        )

    def _setting(self, name: str) -> str:
        try:
            return self.rules.settings.find(name).name
        except InputError:
            owner, word = owner_and_field(name)
            if field := _field_or_count(word):
                for side in SIDES:
                    if who := match(owner, [fighter.name for fighter in self.side(side)]):
                        raise InputError(f'{quote(name)} does not say which side; use "{side}.{who}.{field}"') from None
            raise

    def _of_a_side(self, side: str, rest: str, whole_name: str) -> Varied:
        who, word = owner_and_field(rest)
        field, traits = _field_or_count(word), self.rules.settings.house.traits
        if field is None:
            known = [COUNT, *FIELDS, *map(trait_field, traits)]
            raise InputError(f"the field {quote(word)} in {quote(whole_name)} is unknown; {hint(word, known)}")
        if (trait := trait_of(field)) and trait not in traits:
            advice = hint(trait, traits) if traits else "choose a rule set that has it"
            raise InputError(
                f"no house rule has the trait {quote(trait)}, so varying it would change nothing; {advice}"
            )
        members = _members(self.side(side), who, whole_name) if who else ()
        return Varied("count" if field == COUNT else "field", field, side, members)


def _field_or_count(word: str) -> str | None:
    if match(word, [COUNT, *_OTHER_WORDS_FOR_COUNT]):
        return COUNT
    field = field_named(word)
    return field if field and declared_field(field) else None


def owner_and_field(name: str) -> tuple[str, str]:
    """Cut a name into whose it is and which field.

    >>> owner_and_field("a.Orc.ranks"), owner_and_field("a.Orc.traits.fate")
    (('a.Orc', 'ranks'), ('a.Orc', 'traits.fate'))
    """
    parts = name.split(".")
    cut = -2 if parts[1:] and key(parts[-2]) in ("trait", "traits") else -1
    return ".".join(parts[:cut]), ".".join(parts[cut:])


def _members(side: Side, who: str, whole_name: str) -> tuple[int, ...]:
    """Find the places of everyone of this name, or of the one at this place, counted from 1."""
    if namesakes := tuple(place for place, fighter in enumerate(side) if key(fighter.name) == key(who)):
        return namesakes
    places = [str(place) for place in range(1, len(side) + 1)]
    if who.strip() in places:
        return (places.index(who.strip()),)
    names = listing(map(quote, dict.fromkeys(fighter.name for fighter in side)))
    raise InputError(
        f"{quote(who)} in {quote(whole_name)} is not on that side; use {names}, or a place from 1 to {len(side)}"
    )


def _changed_side(side: Side, values: Mapping[Varied, object], rules: Rules) -> Side:
    """Change the fields of a side's fighters, and how many there are of them."""
    # What is said of some members comes last, so that it overrides what is said of more of them.
    widest_first = sorted(values, key=lambda varied: -len(varied.members or range(len(side) + 1)))
    fighters: list[Fighter] = []
    for place, fighter in enumerate(side):
        own = [varied for varied in widest_first if place in varied.members or not varied.members]
        changes = {varied.name: values[varied] for varied in own if varied.kind == "field"}
        copies = 1
        for varied in own:
            if varied.kind == "count" and varied.members:
                wanted = whole_number(f"the number of {fighter.name}", values[varied], 0, limits.SIDE)
                copies = wanted if place == varied.members[0] else 0
        fighters += [_changed_fighter(fighter, changes, rules)] * copies
    if not 1 <= len(fighters) <= limits.SIDE:
        raise InputError(f"a side would have {len(fighters)} fighters; it must have 1 to {limits.SIDE}")
    for varied, value in values.items():
        if varied.kind == "count" and not varied.members:
            fighters = list(islice(cycle(fighters), whole_number("the number on a side", value, 1, limits.SIDE)))
    return tuple(fighters)


def _changed_fighter(fighter: Fighter, changes: dict[str, object], rules: Rules) -> Fighter:
    """Change a fighter's fields. He parries in one way only, so the way that is varied takes the place of his own."""
    if "parry_share" in changes:
        changes = {"parry": None} | changes
    elif changes.get("parry"):
        changes = {"parry_share": 0} | changes
    return fighter.tune(rules, **changes) if changes else fighter
