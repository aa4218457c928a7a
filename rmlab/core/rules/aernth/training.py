"""Say when each degree of martial arts opens, and how far a profession can go (Aernth)."""

import polars as pl

from rmlab.core.rules.rule import Rule
from rmlab.core.settings import Section, number


class Waits(Section):
    """The levels between one degree and the next, for each kind of profession."""

    monk: int = number(
        "The levels that a Monk or Warrior Monk holds a degree before the next opens.",
        1,
        20,
        travel=(1, 5, 1),
        label="Monks wait",
    )
    arms: int = number("The same for other arms users.", 1, 20, travel=(1, 5, 1), label="Arms users wait")
    semi: int = number("The same for semi spell users.", 1, 20, travel=(1, 5, 1), label="Semi users wait")
    other: int = number("The same for hybrid and pure spell users.", 1, 20, travel=(1, 5, 1), label="Spell users wait")


class HighestDegrees(Section):
    """The highest degree for each kind of profession."""

    monk: int = number("The highest degree for a Monk or Warrior Monk.", 1, 4)
    arms: int = number("The same for other arms users.", 1, 4)
    semi: int = number("The same for semi spell users.", 1, 4)
    other: int = number("The same for hybrid and pure spell users.", 1, 4)


class Training(Rule):
    """The rule of learning martial arts."""

    wait: Waits
    highest: HighestDegrees
    highest_with_leave: int = number("The highest degree for a semi spell user with the GM's leave.", 1, 4)
    teacher_ahead: int = number(
        "By how many ranks a teacher must be ahead, until the student has Degree IV.", 0, 100, travel=(0, 5, 1)
    )

    def opening_level(self, degree: pl.Expr, spell_user: str, *, monk: bool, leave: bool) -> pl.Expr:
        """Give the level at which a degree opens for one who trains from level 1; null if it never does."""
        kind = "monk" if monk else {"none": "arms", "semi": "semi"}.get(spell_user, "other")
        highest = self.highest_with_leave if kind == "semi" and leave else getattr(self.highest, kind)
        return pl.when(degree <= highest).then(1 + (degree - 1) * getattr(self.wait, kind))
