"""Set how many base lists a caster has (Aernth)."""

from rmlab.core.rules.rule import Rule
from rmlab.core.settings import number


class SpellLists(Rule):
    """The limits on a character's spell lists."""

    own: int = number("How many base lists come from the profession.", 0, 20)
    chosen: int = number("How many the caster chooses.", 0, 20)
    non_user_level: int = number("The highest level to which a non-user learns an open list.", 0, 50)

    bears_on_an_attack = False
