"""Set how long a caster prepares a spell in a fight (RMSS)."""

from rmlab.core.rules.rule import Rule
from rmlab.core.settings import number


class Casting(Rule):
    """The rounds for which a spell is prepared."""

    prepare: int = number(
        "The rounds for which a caster prepares each spell, unless he has a number of his own.",
        0,
        100,
        travel=(0, 3, 1),
        label="Rounds of preparing",
    )

    bears_on_an_attack = False
