"""Time each action for second-by-second initiative (Aernth, in our reconstruction)."""

from typing import Any

import polars as pl

from rmlab.core.rounding import halves_up
from rmlab.core.rules.rule import Rule
from rmlab.core.rules.scenario import by_choice, pick
from rmlab.core.settings import Named, Section, about, number, ours

# The time of each of these is its share of a round, which is a setting of timed parries.
GUARDS = {"block": "block", "half parry": "half", "full parry": "full"}


def _factor(speed: str) -> Any:
    return number(
        f"How long a {speed} action takes, against its base.", 0.1, 10, travel=(0.5, 1.5, 0.05), label=f"{speed} takes"
    )


class Paces(Section):
    """How long an action takes at each speed, against its base time."""

    snap: float = _factor("snap")
    normal: float = _factor("normal")
    deliberate: float = _factor("deliberate")


class TimedAction(Section):
    """One action on the clock."""

    seconds: float = number("Its base time.", 0.1, 1000, travel=(1, 25, 0.5), label="{of}")


class Clock(Rule):
    """The rule that a fight runs in seconds, and not in rounds."""

    enabled: bool = about("Whether fights run on the clock, and not in rounds.", label="Second by second")
    reconstructed: bool = ours("the clock's numbers are")
    scale: float = number(
        "The larger it is, the less Quickness matters.", 10, 10_000, travel=(50, 200, 5), label="Scale"
    )
    roll: float = number("The initiative roll that every action is taken to have.", 0, 100, travel=(2, 20, 1))
    tick: float = number("Times round to a multiple of this many seconds.", 0.1, 10, travel=(0.5, 2, 0.5))
    round: float = number(
        "The seconds in a round of stun or bleeding, and in 100% activity.", 1, 100, travel=(5, 15, 1)
    )
    speed: Paces
    actions: Named[TimedAction]

    bears_on_an_attack = False

    def seconds(self, action: pl.Expr, qu: pl.Expr, speed: pl.Expr, guard_activity: Section) -> pl.Expr:
        """Work out how long an action takes, to the nearest tick. `action` counts through `actions`, then `GUARDS`."""
        base = pick(action, [*(entry.seconds for entry in self.actions.values()), *(None for _ in GUARDS)])
        pace = by_choice(speed, self.speed).fill_null(self.speed.normal)
        ticks = halves_up(base * pace * self.scale / (self.scale + self.roll + qu) / self.tick).clip(1)
        shares = [*(None for _ in self.actions), *(getattr(guard_activity, guard) / 100 for guard in GUARDS.values())]
        guard_ticks = halves_up(pick(action, shares) * self.round / self.tick)
        return (pl.coalesce(ticks, guard_ticks) * self.tick).round(9)
