"""Parse a creature's attacks as a bestiary prints them, such as 40MHo100/60LBa«/50LTs√."""

from dataclasses import dataclass
from functools import lru_cache

from rmlab.core.house.formulas.tokens import Mistake
from rmlab.errors import CodeName, InputError, quote
from rmlab.fighters.attack_parts import Mark, Part, parts_of
from rmlab.fighters.attack_words import Meaning, meaning_of

LONGEST_LINE = 300
MOST_TIMES = 10
MOST_IN_A_ROUND = 50


@dataclass(frozen=True)
class LineAttack:
    """An attack that a fight can play."""

    text: str
    ob: int
    # A table's name, or for We the fighter's weapon.
    weapon: str
    size: str | None
    # The attack that follows this one's critical, as a place in the line's `attacks`.
    same_round: int | None
    next_round: int | None
    times: int


@dataclass(frozen=True)
class Routine:
    """What a creature does in a share of its rounds: one attack, or two for Both, as places in the line's `attacks`."""

    share: float
    attacks: tuple[int, ...]


@dataclass(frozen=True)
class AttackLine:
    """A whole line. The shares of its routines add up to 1, and it has none if nothing in it can be played."""

    attacks: tuple[LineAttack, ...]
    routines: tuple[Routine, ...]
    # As printed: spells, poison, breath, or the one of Melee and Missile that its weapon is not for.
    not_played: tuple[str, ...]
    # Playable, but with no percentage and no mark that ever brings it up.
    never_chosen: tuple[str, ...]
    # The weapons that we chose for want of one, each in words such as "a broadsword for 60We".
    assumed: tuple[str, ...]


@lru_cache(maxsize=1024)
def attack_line(text: str, weapon: str) -> AttackLine:
    """Read a line. `weapon` is what We stands for, or "" if the creature has none.

    It is cached, since reading one creature from a sheet asks for its line several times.

    >>> line = attack_line("60MCl60/40MBi40/Poison«", "")
    >>> [(attack.ob, attack.size, attack.weapon) for attack in line.attacks]
    [(60, 'medium', 'claw/talon'), (40, 'medium', 'bite')]
    >>> [routine.share for routine in line.routines], line.not_played
    ([0.6, 0.4], ('Poison«',))
    """
    if len(text) > LONGEST_LINE:
        raise InputError(CodeName("attacks"), f" has {len(text):,} characters; a line can have at most {LONGEST_LINE}")
    try:
        return _line(parts_of(text), weapon)
    except Mistake as mistake:
        raise Mistake((CodeName("attacks"), ": ", mistake.problem), mistake.place).shown_in(text) from None


def _line(parts: list[Part], weapon: str) -> AttackLine:
    """Work out from a line's parts which attacks are played, how often, and which follows which."""
    if parts and parts[0].mark:
        raise Mistake(
            "the first attack has none before it to follow; put the mark on the one that follows", parts[0].place
        )
    meanings = {index: meaning for index, part in enumerate(parts) if (meaning := _meaning(part, weapon))}
    _check_the_times(parts)
    # Where each part that is played stands among the attacks.
    places = {index: place for place, index in enumerate(meanings)}

    def follower(index: int, mark: Mark) -> int | None:
        return places[index + 1] if index + 1 in places and parts[index + 1].mark == mark else None

    attacks = tuple(
        LineAttack(
            text=parts[index].text,
            ob=parts[index].ob or 0,
            weapon=meaning.weapon,
            size=meaning.size,
            same_round=follower(index, "same round"),
            next_round=follower(index, "next round"),
            times=parts[index].times or 1,
        )
        for index, meaning in meanings.items()
    )
    routines = _routines(parts, places)
    _check_the_chains(attacks, [parts[index] for index in meanings])
    not_played = []
    for index, part in enumerate(parts):
        if index in places:
            not_played += [f"the {extra} of {part.text}" for extra in part.extras]
        elif not _is_both(part):
            not_played.append(part.text)
    assumed = (f"a {each.weapon} for {parts[index].text}" for index, each in meanings.items() if each.is_assumed)
    return AttackLine(attacks, routines, tuple(not_played), _never_chosen(attacks, routines), tuple(assumed))


def _check_the_times(parts: list[Part]) -> None:
    """Refuse too many repeats. This comes after the words are read, since the x of 80LBx100 is a slip in the word."""
    for part in parts:
        if part.times is not None and not 1 <= part.times <= MOST_TIMES:
            raise Mistake(f"an attack can be made from 1 to {MOST_TIMES} times a round, as in (2x)", part.times_place)


def _check_the_chains(attacks: tuple[LineAttack, ...], parts: list[Part]) -> None:
    """Refuse too many attacks in a round. Those that are repeated and follow one another multiply."""
    made = [0] * len(attacks)
    for place, attack in reversed(list(enumerate(attacks))):
        made[place] = attack.times * (1 + (0 if attack.same_round is None else made[attack.same_round]))
        if made[place] > MOST_IN_A_ROUND:
            problem = f"with those that follow it, this could be {made[place]} attacks in a round"
            raise Mistake(f"{problem}; the limit is {MOST_IN_A_ROUND}", parts[place].place)


def _is_both(part: Part) -> bool:
    return part.word.casefold() == "both"


def _meaning(part: Part, weapon: str) -> Meaning | None:
    if _is_both(part):
        return None
    meaning = meaning_of(part.word, part.word_place, weapon)
    if meaning and part.ob is None:
        raise Mistake(f"{quote(part.word)} needs its OB before it, as in 60{part.word}", part.word_place)
    return meaning


def _routines(parts: list[Part], places: dict[int, int]) -> tuple[Routine, ...]:
    """Share the rounds out, with the percentages of what is played scaled to 100. With none, it uses its first attack."""
    chosen = []
    for index, part in enumerate(parts):
        made = _both(parts, index) if _is_both(part) else [index]
        if part.percent and (played := tuple(places[each] for each in made if each in places)):
            chosen.append((part.percent, played))
    if chosen:
        total = sum(percent for percent, _ in chosen)
        return tuple(Routine(percent / total, played) for percent, played in chosen)
    openers = [place for index, place in places.items() if not parts[index].mark and parts[index].percent is None]
    return (Routine(1.0, (openers[0],)),) if openers else ()


def _both(parts: list[Part], index: int) -> list[int]:
    """Find the two parts that a Both stands for."""
    both = parts[index]
    if index < 2 or _is_both(parts[index - 1]) or _is_both(parts[index - 2]):
        raise Mistake("Both needs two attacks before it, as in 60MCl40/40MBi40/Both20", both.place)
    if both.percent is None or both.ob is not None or both.times or both.mark or both.extras:
        raise Mistake("Both takes its percentage of the rounds and nothing else, as in Both20", both.place)
    return [index - 2, index - 1]


def _never_chosen(attacks: tuple[LineAttack, ...], routines: tuple[Routine, ...]) -> tuple[str, ...]:
    """List the attacks that no routine has and no critical brings on."""
    made: set[int | None] = {place for routine in routines for place in routine.attacks}
    # An attack follows only the one before it, so one pass finds them all.
    for place, attack in enumerate(attacks):
        if place in made:
            made |= {attack.same_round, attack.next_round}
    return tuple(attack.text for place, attack in enumerate(attacks) if place not in made)
