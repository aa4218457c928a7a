"""Our simple stand-ins for movement and for the fumble tables, which only fights use."""

from rmlab.rulekit.rule import Rule
from rmlab.rulekit.settings import number


class Fight(Rule):
    move: float = number("The feet that a side closes in a round. The number is ours.", 5, 10_000, travel=(25, 200, 25))
    fumble_rounds: int = number(
        "The rounds for which a fighter who fumbles can only parry. The rule is ours.", 0, 100, travel=(0, 3, 1)
    )

    bears_on_an_attack = False
