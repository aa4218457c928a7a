"""Sort the weapons into categories (Ars Certo, in our reconstruction)."""

from typing import TYPE_CHECKING, Literal

from rmlab.core.rules.rule import Rule
from rmlab.core.settings import Named, Section, about, ours
from rmlab.names import key

if TYPE_CHECKING:
    from rmlab.core.rule_set import Rules


class Category(Section):
    """One category of weapons."""

    style: Literal["standard", "simple", "finesse"] = about("Which progressions it uses.", default="standard")
    weapons: tuple[str, ...] = about("The weapons in it.")


class Categories(Rule):
    """The weapon categories, which share their ranks and their maneuvers."""

    reconstructed: bool = ours("the categories and their progressions are")
    groups: Named[Category]


def categories_of(rules: "Rules") -> dict[str, str | None]:
    """Find each weapon's category. One that borrows another's table, and is in none, shares that one's category."""
    held = {key(weapon): name for name, group in rules.settings.categories.groups.items() for weapon in group.weapons}
    return {name: held.get(key(name)) or held.get(key(weapon.table)) for name, weapon in rules.settings.weapons.items()}
