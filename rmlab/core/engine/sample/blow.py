"""Hold one resolved attack, and show it as the steps that led to it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape

from rmlab.core.engine.pipeline.criticals import FIRST_LARGE_COLUMN
from rmlab.core.engine.sample.attacks import RolledWounds
from rmlab.core.tables.cells import CRITICALS, spell_out
from rmlab.core.tables.criticals import EFFECTS, LARGE_COLUMNS
from rmlab.errors import listing
from rmlab.words import count


@dataclass(frozen=True, repr=False)
class Story:
    """Numbered steps, of which the last is the outcome, and a few words on where the numbers come from."""

    steps: tuple[str, ...]
    source: str = ""

    def __repr__(self) -> str:
        lines = [f"{number}. {step}" for number, step in enumerate(self.steps, start=1)]
        return "\n".join([*lines, f"({self.source})"] if self.source else lines)

    def _repr_html_(self) -> str:
        *steps, last = (escape(step) for step in self.steps)
        items = "".join(f"<li>{step}</li>" for step in steps)
        return f"<ol>{items}<li><strong>{last}</strong></li></ol><p><small>{escape(self.source)}</small></p>"


@dataclass(frozen=True)
class Wound:
    """One critical and its effects. Its `die` is `ruled` after the rules, and `roll` once a punch has been pulled.

    On a large creature it has a `large_column`, which is a table's kind and a column, and its `die` is the sum of `dice`.
    """

    critical: str
    die: int
    ruled: int
    roll: int
    hits: int
    stun: int
    no_parry: int
    must_parry: int
    bleed: int
    penalty: int
    must_parry_penalty: int
    bonus: int
    out: int
    death: int
    large_column: tuple[str, str] | None = None
    dice: tuple[int, ...] = ()

    @classmethod
    def in_row(cls, wounds: RolledWounds, row: int, dice: tuple[int, ...] = ()) -> "Wound":
        die, ruled, roll = (int(each[row]) for each in (wounds.die, wounds.ruled, wounds.roll))
        effects = dict(zip(EFFECTS, wounds.sizes[row].tolist(), strict=True))
        place = wounds.column[row] - FIRST_LARGE_COLUMN
        large_column = LARGE_COLUMNS[place] if place >= 0 else None
        return cls(CRITICALS[wounds.code[row]], die, ruled, roll, **effects, large_column=large_column, dice=dice)

    def __str__(self) -> str:
        added = f"{' + '.join(f'{die:02}' for die in self.dice)} = " if len(self.dice) > 1 else ""
        rolled = f"The {spell_out(self.critical)} rolls {added}{self.die:02}"
        if self.large_column:
            kind, material = self.large_column
            size, _, spell = kind.partition(" ")
            rolled += f" on a {size} creature's table for a {material} {spell or 'weapon'}"
        if self.ruled != self.die:
            rolled += f", which reads {self.ruled:02}"
        if self.roll != self.ruled:
            rolled += f", pulled to {self.roll:02}"
        return f"{rolled}: {listing(self._effects(), 'and') or 'no effect'}."

    def _effects(self) -> Iterator[str]:
        """Put each effect into words. What no longer matters to one who is out, or dead, is left unsaid."""
        if self.hits:
            yield count(self.hits, "more hit")
        if self.stun and not self.out:
            no_parry = f" ({self.no_parry} with no parry)" if 0 < self.no_parry <= self.stun else ""
            yield f"stunned for {count(self.stun, 'round')}{no_parry}"
        if self.no_parry > self.stun and not self.out:
            yield f"cannot parry for {count(self.no_parry, 'round')}"
        if self.must_parry and not self.out:
            at_a_penalty = f" at −{self.must_parry_penalty}" if self.must_parry_penalty else ""
            yield f"must parry for {count(self.must_parry, 'round')}{at_a_penalty}"
        if self.bleed and not self.death:
            yield f"bleeds {self.bleed} a round"
        if self.penalty and not self.out:
            yield f"fights at −{self.penalty}"
        if self.bonus:
            yield f"the attacker gains +{self.bonus} on his next attack"
        if self.out:
            yield "a mortal wound" if self.death else "out of the fight"


@dataclass(frozen=True, repr=False)
class Blow(Story):
    """One attack that has been rolled, with its steps.

    `hits` and `criticals` are what reaches the target, and `wounds` what the criticals then do.

    `total` is None after a fumble or out of range. `roll_steps` are those of the `steps` that tell of the attack's dice.
    """

    dice: tuple[int, ...] = ()
    total: int | None = None
    hits: int = 0
    criticals: tuple[str, ...] = ()
    fumble: bool = False
    absorbed: bool = False
    armor_damage: int = 0
    armor_die: int | None = None
    in_range: bool = True
    wounds: tuple[Wound, ...] = ()
    roll_steps: tuple[str, ...] = ()

    def only_the_roll(self) -> "Blow":
        """Keep only the steps that tell of the blow's dice. One that is out of range has no dice, and keeps them all."""
        if not self.in_range:
            return self
        outcome = () if self.fumble else (f"The roll is {sum(self.dice)}.",)
        return replace(self, steps=self.roll_steps + outcome, source="")

    @property
    def total_hits(self) -> int:
        return self.hits + sum(wound.hits for wound in self.wounds)

    @property
    def stun(self) -> int:
        return sum(wound.stun for wound in self.wounds)

    @property
    def bleed(self) -> int:
        return sum(wound.bleed for wound in self.wounds)

    @property
    def out(self) -> bool:
        return any(wound.out for wound in self.wounds)
