"""The settings of an attack: dice, caps, ranks, range, breaking 150 and armor."""

from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from rmlab.rulekit.settings import Named, Section, about, bonus, number
from rmlab.tables.model import TOP


def _cap(of: str) -> Any:
    return number(f"The highest total that {of} can read.", 1, TOP, travel=(60, TOP, 1))


class Sizes(Section):
    small: int = _cap("a small attack")
    medium: int = _cap("a medium attack")
    large: int = _cap("a large attack")
    huge: int = _cap("a huge attack")


class Degrees(Section):
    I: int = _cap("martial arts of degree I")  # noqa: E741
    II: int = _cap("martial arts of degree II")
    III: int = _cap("martial arts of degree III")
    IV: int = _cap("martial arts of degree IV")


class Attack(Section):
    open_ended_from: int = number(
        "A die of this or more is rolled again and added; 101 turns that off.", 51, 101, travel=(81, 101, 1)
    )
    maximum: int = _cap("a weapon or a bolt")
    ball_maximum: int = _cap("a ball")
    bolt_lowest: int = number("A bolt's lowest row above the fumbles; lower totals read it.", 1, 50)
    ball_lowest: int = number("A ball's lowest row above the fumbles; lower totals read it.", 1, 50)
    sizes: Sizes
    degrees: Degrees


def _split(letter: str) -> Any:
    return about(f"The criticals that severity {letter} stands for, unless the table has its own split.")


class Criticals(Section):
    F: str = _split("F")
    G: str = _split("G")
    H: str = _split("H")
    I: str = _split("I")  # noqa: E741
    J: str = _split("J")

    @field_validator("*")
    @classmethod
    def _letters(cls, text: str) -> str:
        letters = text.upper().replace("+", "").replace(" ", "")
        if not 1 <= len(letters) <= 5 or set(letters) - set("ABCDE"):
            raise ValueError('it must be one to five letters from A to E, such as "EA"')
        return letters


def _gain(tier: str, ranks: str) -> Any:
    return number(
        f"The gain for each rank in {tier} ({ranks}).", 0, 100, travel=(0, 6, 0.5), label=f"{{of}}, ranks {ranks}"
    )


class Progression(Section):
    """Five numbers, which a rule file may also give as a list."""

    untrained: float = bonus("The bonus with no ranks.", travel=(-50, 0, 1))
    first: float = _gain("the first tier", "1–10")
    second: float = _gain("the second tier", "11–20")
    third: float = _gain("the third tier", "21–30")
    later: float = _gain("all later tiers", "31 on")


class Ranks(Section):
    tier: int = number("How many ranks make one tier of a progression.", 1, 100, travel=(5, 20, 1))
    category: Progression
    skill: Progression
    combined: Progression
    limited: Progression
    ball_per_rank: float = number(
        "A ball's OB for each rank in the spell's list.", 0, 100, travel=(0, 5, 0.5), label="Ball's OB per rank"
    )


class Rate(Section):
    points: float = number(
        "The points of penalty for each `feet` of distance.", 0, 100, travel=(0, 10, 0.5), label="{of}: points"
    )
    feet: float = number("The distance that costs `points`.", 0.1, 1000, travel=(1, 15, 0.5), label="{of}: feet")


class Range(Section):
    system: Literal["bands", "linear"] = about("RMSS range bands, or Aernth's linear penalties.", label="Range system")
    rounding: Literal["nearest", "down", "up"] = about("How a linear penalty is rounded; nearest takes halves up.")
    point_blank: bool = about("Whether a first band's bonus is kept under linear penalties.", label="Point-blank bonus")
    limited: bool = about("Whether the last band still ends the range under linear penalties.", label="Maximum range")
    rates: Named[Rate]


class Breaking(Section):
    enabled: bool = about("Whether a total over 150 is read twice or more.", label="Breaking 150")
    at: int = number("The total past which the rest is read too.", 50, 300, travel=(100, 200, 5), label="Breaks at")
    repeats: bool = about("Whether a rest that is over 150 breaks again.", label="Breaks again")


def _bypass(letter: str) -> Any:
    return number(
        f"The wear from which a critical of severity {letter} or worse always gets through.",
        0,
        1,
        label=f"{letter} passes from wear",
    )


class Bypass(Section):
    E: float = _bypass("E")
    D: float = _bypass("D")
    C: float = _bypass("C")
    B: float = _bypass("B")

    @model_validator(mode="after")
    def _worst_first(self) -> Self:
        if not self.E <= self.D <= self.C <= self.B:
            raise ValueError(
                f"E is {self.E:g}, D {self.D:g}, C {self.C:g} and B {self.B:g}, but a milder critical cannot get "
                "through sooner than a worse one; keep E ≤ D ≤ C ≤ B"
            )
        return self


class Armor(Section):
    absorbs: bool = about("Whether armor can take a blow in its wearer's place.", label="Armor absorbs")
    from_at: int = number("The lowest armor type that counts as armor.", 1, 20, label="Armor from AT")
    base: int = bonus("Added to the absorption roll.", travel=(0, 60, 1), label="Base chance")
    per_at: int = number("Added to that roll for each armor type.", -100, 100, travel=(0, 5, 1), label="Chance per AT")
    magic_base: int = bonus("Replaces `base` for magical armor.", travel=(0, 60, 1), label="Magic base")
    magic_per_at: int = number(
        "Replaces `per_at` for magical armor.", -100, 100, travel=(0, 5, 1), label="Magic per AT"
    )
    succeeds_on: int = number("The absorption roll succeeds on this or more.", 1, 1000, travel=(81, 121, 1))
    points_per_at: int = number(
        "A suit's armor points for each armor type.", 1, 10_000, travel=(10, 100, 5), label="Points per AT"
    )
    points_per_db: int = number(
        "Its armor points for each point of its own DB bonus.", 0, 10_000, travel=(0, 50, 1), label="Points per DB"
    )
    points_per_severity: int = number(
        "The armor points lost for each step of a critical's severity.", 0, 1000, travel=(0, 30, 1)
    )
    tiny_counts_as_a: bool = about(
        "Whether a Tiny critical counts as an A against armor, and not as its own letter.", label="Tiny counts as an A"
    )
    bypass: Bypass
