"""Replace the DB from Quickness with the best of Dodge, Parry and Shield (Ars Certo)."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import polars as pl

from rmlab.core.rules.amendments import amends
from rmlab.core.rules.columns import rank_count, stat_bonus
from rmlab.core.rules.rmss.costs import Cost
from rmlab.core.rules.rmss.defense import Defense, blocks, can_evade
from rmlab.core.rules.rmss.progression import Progression
from rmlab.core.rules.rule import Rule, Switch, ValueOf, Values
from rmlab.core.rules.scenario import Scenario
from rmlab.core.rules.sums import Sum, either, term
from rmlab.core.settings import about, number
from rmlab.errors import listing
from rmlab.words import count, figure, signed

if TYPE_CHECKING:
    from rmlab.core.rules.book import Book

# Each skill, and the column of its own stat.
SKILLS = {"dodge": "qu", "parry": "intuition", "shield": "ag"}
_STAT_NAMES = {"intuition": "Intuition", "ag": "Agility"}


class DefenseSkills(Rule):
    """The rule of the three defense skills, each with its progression and its own stat."""

    skills: bool = about(
        "Whether the best of Dodge, Parry and Shield replaces the DB from Quickness.",
        label="Defense skills",
        default=False,
    )
    skill_qu: float = number(
        "How many times Quickness counts in each, besides its own stat.", 0, 20, travel=(0, 4, 0.5)
    )
    qu_only: bool = about("Whether all three have Quickness as their own stat.", label="Quickness only")
    armor_hinders_skills: bool = about("Whether the armor's Quickness penalty comes off their stats.")
    dodge: Progression
    parry: Progression
    shield: Progression

    switch = Switch(
        "skills",
        "Dodge, Parry and Shield are Ars Certo’s.",
        replaces=("per_qu",),
        while_on="Defense skills replace the DB from Quickness.",
    )
    trained_parts = ("best skill",)
    columns = (
        stat_bonus("ag", "Agility", "The defender's Agility bonus."),
        stat_bonus("intuition", "Intuition", "The defender's Intuition bonus."),
        *(
            rank_count(
                f"{skill}_ranks", f"{skill.title()} ranks", f"The defender's ranks in Ars Certo's {skill.title()}."
            )
            for skill in SKILLS
        ),
    )

    @amends(Defense.evasion)
    def _best_skill(self, usual: Values, scenario: Scenario) -> Values:
        if not _count_in(scenario):
            return usual
        return {"best skill": pl.max_horizontal(each.value for each in self.applying(scenario).values())}

    def applying(self, scenario: Scenario) -> dict[str, Sum]:
        """Give each skill's bonus, or null where it does not apply. In our reading they count only when Quickness does."""
        applies = {"dodge": can_evade(scenario)}
        if scenario.has("parry", "parry_points"):
            applies["parry"] = scenario.settings.parry.meets(scenario)
        if scenario.has("shield"):
            applies["shield"] = blocks(scenario) & can_evade(scenario)
        return {
            skill: either(test, self.skill_bonus(skill, scenario.number, scenario.settings))
            for skill, test in applies.items()
        }

    def skill_bonus(self, skill: str, column: Callable[[str], pl.Expr], settings: "Book") -> Sum:
        """Add up a skill's rank bonus, twice Quickness, and its own stat. `column` reads a scenario's column as a number."""
        progression: Progression = getattr(self, skill)
        ranks, stat, defense = column(f"{skill}_ranks"), "qu" if self.qu_only else SKILLS[skill], settings.defense
        trained = term(
            progression.bonus_for(ranks, settings.ranks.tier), lambda value_of: f"for {count(value_of(ranks), 'rank')}"
        )
        if stat == "qu":
            stats = _quickness(self.skill_qu + 1, column("qu"))
        else:
            stats = _quickness(self.skill_qu, column("qu")) + term(column(stat), f"for {_STAT_NAMES[stat]}")
        left = defense.after_penalty(stats.value, defense.qu_penalty(column("at")) if self.armor_hinders_skills else 0)
        return trained + stats.changed_to(left, if_less="for the armor", if_more="as stats count for no less than 0")

    def remarks(self, scenario: Scenario, value_of: ValueOf) -> Iterator[str]:
        """Say how each skill that applies adds up, and which of them counts."""
        if not _count_in(scenario):
            return
        bonuses: dict[str, float] = {}
        for skill, each in self.applying(scenario).items():
            if (bonus := value_of(each.value)) is not None:
                bonuses[skill.title()] = bonus
            if told := each.told(value_of, fewest=1):
                yield f"The {skill.title()} skill is {told}."
        listed = listing((f"{skill} {signed(bonus)}" for skill, bonus in bonuses.items()), "and")
        if len(bonuses) > 1:
            yield f"{listed} apply, and only the best counts: {max(bonuses, key=bonuses.__getitem__)}."
        elif bonuses:
            yield f"Of the defense skills only {listed} applies."


class DefenseCosts(Rule):
    """What a rank in a defense skill costs."""

    defenses: Cost = about("The cost of Dodge, Parry and Shield, for everyone.")

    bears_on_an_attack = False


def _count_in(scenario: Scenario) -> bool:
    """Tell whether the scenario has any stat or ranks that a defense skill is made of."""
    return scenario.has(*SKILLS.values(), *(f"{skill}_ranks" for skill in SKILLS))


def _quickness(times: float, qu: pl.Expr) -> Sum:
    return term(times * qu, lambda value_of: f"for Quickness ({figure(times)} × {figure(value_of(qu))})")
