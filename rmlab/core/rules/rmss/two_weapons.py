"""Let a fighter attack with two weapons (RMSS): one skill gives the OB of both."""

from collections.abc import Iterator

import polars as pl

from rmlab.core.rules.amendments import amends
from rmlab.core.rules.columns import rank_count, stat_bonus
from rmlab.core.rules.rmss.ranks import Ranks, stat_terms
from rmlab.core.rules.rule import Check, Rule
from rmlab.core.rules.scenario import Scenario
from rmlab.core.rules.sums import Sum, either, term


def _fights_with_two(scenario: Scenario) -> pl.Expr:
    in_one_hand = scenario.weapon_fact(lambda each: each.kind == "melee" and each.grip == "one hand")
    return scenario("two_weapon_ranks").is_not_null() & in_one_hand & scenario.melee


class TwoWeapons(Rule):
    """The rule of the Two-Weapon skill, which follows the combined progression and cancels the penalty of the off hand."""

    columns = (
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

    @amends(Ranks.ranks_and_stats)
    def _with_two(self, usual: dict[str, Sum], scenario: Scenario) -> dict[str, Sum]:
        if not scenario.has("two_weapon_ranks"):
            return usual
        ranks, has_two = scenario.settings.ranks, _fights_with_two(scenario)
        skill = term(ranks.combined.bonus_for(scenario("two_weapon_ranks"), ranks.tier), "for the Two-Weapon skill")
        stats = stat_terms(scenario, "attacker_ag", "attacker_qu", "attacker_sd")
        return {
            "ranks": either(has_two, skill, usual.get("ranks")),
            "stats": either(has_two, stats, usual.get("stats")),
        }
