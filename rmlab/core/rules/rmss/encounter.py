"""Say who can reach whom when groups fight. The book gives the places around a man, and the rest is ours."""

import numpy as np
from numpy.typing import NDArray

from rmlab import limits
from rmlab.core.rules.rule import Rule
from rmlab.core.settings import number

POSITIONS = ("front", "flank", "rear")
FRONT, FLANK, REAR = range(len(POSITIONS))


class Encounter(Rule):
    """The numbers of a fight between groups: its lines, and how many can reach one foe."""

    in_front: int = number(
        "The places in front of a fighter, which his attackers fill first.",
        1,
        limits.SIDE,
        travel=(1, 6, 1),
        label="Places in front",
    )
    on_the_flanks: int = number(
        "The places on his flanks. Any others who reach him are at his rear.",
        0,
        limits.SIDE,
        travel=(0, 4, 1),
        label="Places on the flanks",
    )
    reach: int = number(
        "How many can attack one foe in melee. The number is ours.",
        1,
        limits.SIDE,
        travel=(1, 6, 1),
        label="Most on one foe",
    )
    going_round: int = number(
        "The penalty on the first attack of one who has gone round to a flank or the rear. The number is ours.",
        0,
        1000,
        travel=(0, 60, 5),
        label="Going round costs",
    )
    foes_held: float = number(
        "How many foes each fighter in the front line keeps from the back line. The number is ours.",
        0,
        limits.SIDE,
        travel=(0, 4, 0.5),
        label="Foes held by each",
    )
    back_line_feet: float = number(
        "The distance from which the back line shoots once the sides have met. The number is ours.",
        1,
        1000,
        travel=(10, 100, 5),
        label="Back line's distance",
    )
    ball_catches: int = number(
        "How many foes who are not in melee a ball catches, besides its target. The number is ours.",
        0,
        limits.SIDE - 1,
        travel=(0, 5, 1),
        label="A ball also catches",
    )

    bears_on_an_attack = False

    def front_holds(self, front_line: NDArray[np.int64], foes: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Tell whether so many standing in a front line keep so many foes from those behind them."""
        return front_line * self.foes_held >= foes

    def position(self, place: NDArray[np.int64]) -> NDArray[np.int64]:
        """Say where each place around a fighter is. They are counted from 0, and from the front backwards."""
        return np.digitize(place, [self.in_front, self.in_front + self.on_the_flanks])
