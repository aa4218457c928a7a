"""Dodge, Parry and Shield, of which the best replaces the DB from Quickness (Ars Certo)."""

from collections.abc import Callable, Iterator
from typing import ClassVar

import polars as pl

from rmlab.core.rules.columns import Column, rank_count, stat_bonus
from rmlab.core.rules.rmss.defense import Defense, blocks, can_evade
from rmlab.core.rules.rmss.progression import Progression
from rmlab.core.rules.rule import Switch, ValueOf, Values
from rmlab.core.rules.scenario import Scenario
from rmlab.core.settings import about, number
from rmlab.errors import listing
from rmlab.words import count, figure, signed, sum_words

# Each skill, and the column of its own stat.
SKILLS = {"dodge": "qu", "parry": "intuition", "shield": "ag"}
_STAT_NAMES = {"qu": "Quickness", "intuition": "Intuition", "ag": "Agility"}


class DefenseSkills(Defense):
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
    columns: ClassVar[tuple[Column, ...]] = (
        stat_bonus("ag", "Agility", "The defender's Agility bonus."),
        stat_bonus("intuition", "Intuition", "The defender's Intuition bonus."),
        *(
            rank_count(
                f"{skill}_ranks", f"{skill.title()} ranks", f"The defender's ranks in Ars Certo's {skill.title()}."
            )
            for skill in SKILLS
        ),
    )

    def evasion(self, scenario: Scenario) -> Values:
        if not self._count_in(scenario):
            return super().evasion(scenario)
        return {"best skill": pl.max_horizontal(self.applying(scenario).values())}

    def skill_bonus(self, skill: str, column: Callable[[str], pl.Expr], tier: int) -> pl.Expr:
        """A skill's rank bonus, twice Quickness, and its own stat. `column` gives a scenario's column as a number."""
        progression: Progression = getattr(self, skill)
        stats = self.skill_qu * column("qu") + column("qu" if self.qu_only else SKILLS[skill])
        penalty = self.qu_penalty(column("at")) if self.armor_hinders_skills else 0
        return progression.bonus_for(column(f"{skill}_ranks"), tier) + self.after_penalty(stats, penalty)

    def _count_in(self, scenario: Scenario) -> bool:
        return self.skills and scenario.has(*SKILLS.values(), *(f"{skill}_ranks" for skill in SKILLS))

    def applying(self, scenario: Scenario) -> Values:
        """Each skill's bonus, or null where it does not apply. In our reading they count only when Quickness does."""
        applies = {"dodge": can_evade(scenario)}
        if scenario.has("parry", "parry_points"):
            applies["parry"] = scenario.settings.parry.meets(scenario)
        if scenario.has("shield"):
            applies["shield"] = blocks(scenario) & can_evade(scenario)
        tier = scenario.settings.ranks.tier
        return {
            skill: pl.when(test).then(self.skill_bonus(skill, scenario.number, tier)) for skill, test in applies.items()
        }

    def how_evasion_adds_up(self, scenario: Scenario, value_of: ValueOf) -> Iterator[str]:
        if not self._count_in(scenario):
            yield from super().how_evasion_adds_up(scenario, value_of)
            return
        values = {skill: value_of(each) for skill, each in self.applying(scenario).items()}
        skills = {skill.title(): value for skill, value in values.items() if value is not None}
        for skill, value in skills.items():
            if terms := self._terms(skill.lower(), value, scenario, value_of):
                yield f"The {skill} skill is {sum_words(terms)} = {figure(value)}."
        each = listing((f"{skill} {signed(value)}" for skill, value in skills.items()), "and")
        if len(skills) > 1:
            yield f"{each} apply, and only the best counts: {max(skills, key=skills.__getitem__)}."
        elif skills:
            yield f"Of the defense skills only {each} applies."

    def _terms(self, skill: str, bonus: float, scenario: Scenario, value_of: ValueOf) -> list[tuple[float, str]]:
        """The parts of a skill's bonus that are not 0, each with its words."""
        progression: Progression = getattr(self, skill)
        ranks, stat = scenario.number(f"{skill}_ranks"), "qu" if self.qu_only else SKILLS[skill]
        from_ranks = value_of(progression.bonus_for(ranks, scenario.settings.ranks.tier))
        qu, own = value_of(scenario.number("qu")), value_of(scenario.number(stat))
        if stat == "qu":
            times = self.skill_qu + 1
            stats = [(times * qu, f"for Quickness ({figure(times)} × {figure(qu)})")]
        else:
            stats = [
                (self.skill_qu * qu, f"for Quickness ({figure(self.skill_qu)} × {figure(qu)})"),
                (own, f"for {_STAT_NAMES[stat]}"),
            ]
        from_stats = sum(value for value, _ in stats)
        lost = round(bonus - from_ranks - from_stats, 6)
        terms = [
            (from_ranks, f"for {count(int(value_of(ranks)), 'rank')}"),
            *stats,
            (lost, "for the armor" if lost < 0 else "as stats count for no less than 0"),
        ]
        return [(value, words) for value, words in terms if value]
