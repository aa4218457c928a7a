"""Weapon categories, and the progressions of simple and finesse weapons (Ars Certo, in our reconstruction)."""

from typing import TYPE_CHECKING, Literal

import polars as pl

from rmlab.core.rules.rmss.progression import Progression
from rmlab.core.rules.rule import Rule, Switch
from rmlab.core.rules.scenario import Scenario, pick
from rmlab.core.settings import Named, Section, about, ours
from rmlab.names import key

if TYPE_CHECKING:
    from rmlab.core.rule_set import Rules


class Style(Section):
    category: Progression
    skill: Progression


class Category(Section):
    style: Literal["standard", "simple", "finesse"] = about("Which progressions it uses.", default="standard")
    weapons: tuple[str, ...] = about("The weapons in it.")


class Categories(Rule):
    reconstructed: bool = ours("the categories and their progressions are")
    groups: Named[Category]


class StyleProgressions(Categories):
    progressions: bool = about(
        "Whether simple and finesse weapons use their own progressions.", label="Own progressions"
    )
    simple: Style
    finesse: Style

    switch = Switch("progressions", "Simple and finesse weapons need their own progressions on.")

    def rank_bonus(self, scenario: Scenario, progression: Literal["skill", "category"], ranks: pl.Expr) -> pl.Expr:
        """The bonus from skill or category ranks, by the progression of the weapon's style where those are on."""
        tier = scenario.settings.ranks.tier
        standard: Progression = getattr(scenario.settings.ranks, progression)
        found = standard.bonus_for(ranks, tier)
        if not self.progressions:
            return found
        styles = [self.groups[name].style if name else "standard" for name in categories_of(scenario.rules).values()]
        for name, style in (("simple", self.simple), ("finesse", self.finesse)):
            has_style = pick(pl.col("weapon"), (own == name for own in styles), pl.Boolean)
            found = pl.when(has_style).then(getattr(style, progression).bonus_for(ranks, tier)).otherwise(found)
        return found


def categories_of(rules: "Rules") -> dict[str, str | None]:
    """Each weapon's category. One that borrows another's table, and is in none, shares that one's category."""
    held = {key(weapon): name for name, group in rules.settings.categories.groups.items() for weapon in group.weapons}
    return {name: held.get(key(name)) or held.get(key(weapon.table)) for name, weapon in rules.settings.weapons.items()}
