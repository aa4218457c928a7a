"""Fighting with two weapons (RMSS): one skill gives the OB of both."""

from collections.abc import Iterator
from typing import ClassVar

import polars as pl

from rmlab.core.rules.columns import Column, rank_count, stat_bonus
from rmlab.core.rules.rmss.ranks import Ranks
from rmlab.core.rules.rule import Check, ValueOf, Values
from rmlab.core.rules.scenario import Scenario, of_weapon


def _fights_with_two(scenario: Scenario) -> pl.Expr:
    in_one_hand = of_weapon(
        pl.col("weapon"), lambda each: each.kind == "melee" and each.grip == "one hand", pl.Boolean, scenario.rules
    )
    return scenario("two_weapon_ranks").is_not_null() & in_one_hand & scenario.melee


class TwoWeapons(Ranks):
    """The skill follows the combined progression, and cancels the penalty of the off hand."""

    columns: ClassVar[tuple[Column, ...]] = (
        rank_count(
            "two_weapon_ranks",
            "Two-Weapon ranks",
            "Ranks in the Two-Weapon skill, for an attacker with a weapon in each hand. Its bonus and its stats replace "
            "the weapon's own. It is ignored unless the attack is in melee with a one-handed weapon.",
        ),
        stat_bonus("attacker_qu", "Attacker's Quickness", "The attacker's Quickness bonus, for the Two-Weapon skill."),
    )

    def checks(self, scenario: Scenario) -> Iterator[Check]:
        if scenario.has("two_weapon_ranks") and scenario.has("ranks"):
            yield Check(
                _fights_with_two(scenario) & (scenario("two_weapon_ranks") > scenario("ranks")),
                ("two_weapon_ranks", "ranks"),
                "nobody has more ranks in the Two-Weapon skill than in either weapon",
            )

    def ranks_and_stats(self, scenario: Scenario) -> Values:
        with_one = super().ranks_and_stats(scenario)
        if not scenario.has("two_weapon_ranks"):
            return with_one
        with_two = {
            "ranks": self.combined.bonus_for(scenario("two_weapon_ranks"), self.tier),
            "stats": scenario.number("attacker_ag") + scenario.number("attacker_qu") + scenario.number("attacker_sd"),
        }
        return {
            name: pl.when(_fights_with_two(scenario)).then(part).otherwise(with_one.get(name))
            for name, part in with_two.items()
        }

    def rank_terms(self, scenario: Scenario, value_of: ValueOf) -> list[tuple[float, str]]:
        if value_of(_fights_with_two(scenario)):
            return [(value_of(self.ranks_and_stats(scenario)["ranks"]), "for the Two-Weapon skill")]
        return super().rank_terms(scenario, value_of)

    def stats(self, scenario: Scenario, value_of: ValueOf) -> tuple[str, str, str]:
        if value_of(_fights_with_two(scenario)):
            return "attacker_ag", "attacker_qu", "attacker_sd"
        return super().stats(scenario, value_of)
