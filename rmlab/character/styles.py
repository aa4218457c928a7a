"""List the ways in which a character can fight, and make the fighter that one of them and some ranks give."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.character.character import TACTIC, Character
from rmlab.character.skills import CATEGORY, DEGREES, TWO_WEAPON, WEAPON, title
from rmlab.character.tactics import Tactic, maneuvers_in_order, needed_maneuvers, tactic_in_words
from rmlab.core.engine.arrays import Bools, Ints
from rmlab.core.rules.ars_certo.defense_skills import SKILLS as DEFENSES
from rmlab.errors import CodeName, InputError, listing
from rmlab.fighters.fighter import Fighter
from rmlab.fighters.legality import tactic_problems
from rmlab.words import count, with_minus


class Styles:
    """A character's styles, each known by its index. A style is a tactic, and for a martial artist a degree.

    `with_tactic` has the character with each tactic, its maneuvers and his profession's bonus, but with no ranks yet.
    By style, `tactic` is a place in that list, and `skill` is the place of the skill that gives him his `ranks`.
    """

    def __init__(self, character: Character, tactics: Sequence[Tactic]) -> None:
        self.character, self.rules = character, character.rules
        self.with_tactic = [self._given_the_tactic(tactic) for tactic in self._with_what_is_given(tactics)]
        skills, degree = [WEAPON], character.untrained.degree
        if character.kind == "martial arts":
            skills = [DEGREES[degree - 1]] if degree else list(DEGREES)
        self.tactic: Ints = np.tile(np.arange(len(self.with_tactic)), len(skills))
        self.skill: Ints = np.repeat([character.buying.place[name] for name in skills], len(self.with_tactic))
        self._maneuvers_needed = np.array([len(fighter.maneuvers) for fighter in self.with_tactic])[self.tactic]
        self._is_legal_tactic = cache(lambda tactic: not tactic_problems(self.with_tactic[tactic], self.rules))

    def __len__(self) -> int:
        return len(self.tactic)

    def _with_what_is_given(self, tactics: Sequence[Tactic]) -> list[Tactic]:
        """Lay what the user has given of a tactic over each, so that only the rest is chosen."""
        given = self.character.given & set(TACTIC)
        if given & {"parry", "parry_share"}:
            given |= {"parry", "parry_share"}
        kept = {name: getattr(self.character.untrained, name) for name in given}
        return list({frozenset((each | kept).items()): each | kept for each in tactics}.values())

    def _given_the_tactic(self, tactic: Tactic) -> Fighter:
        """Make the character with one tactic, the maneuvers that it needs and his profession's bonus."""
        who, profession, maneuvers = self.character.untrained, self.character.profession, self.rules.settings.maneuvers
        bonus = profession.two_weapon_bonus if who.off_hand else profession.weapon_bonus
        if self.character.kind == "martial arts":
            bonus = profession.martial_arts_bonus
        fighter = replace(who, **tactic, ob=who.ob + bonus, ranks=0, rules=self.rules)
        if not maneuvers.learned:
            return fighter
        at_first = who.maneuvers if "maneuvers" in self.character.given else who.maneuvers[: maneuvers.start]
        return replace(fighter, maneuvers=needed_maneuvers(fighter, self.rules, at_first), rules=self.rules)

    def in_words(self, style: int, foes: Sequence[Fighter]) -> str:
        """Word a style, such as "Lunge, 20% parry, in Degree III"."""
        words = tactic_in_words(self.with_tactic[self.tactic[style]], foes, self.rules)
        return f"{words}, in {title(DEGREES[self.skill[style]])}" if self.character.kind == "martial arts" else words

    def guard_of(self, style: int) -> tuple[float, str | None]:
        """Say how he parries: with what share of his OB, which is 0 for a half parry, and at what speed if at all."""
        fighter = self.with_tactic[self.tactic[style]]
        return fighter.parry_share, fighter.parry_speed if fighter.declared_parry else None

    def is_legal(self, style: int) -> bool:
        """Tell whether the rules let him declare it. This is slow, so it is asked only of those that look good."""
        return self._is_legal_tactic(int(self.tactic[style]))

    def allowance(self, totals: Ints) -> Ints:
        """Count the maneuvers that he may know."""
        return self._allowances[self.character.ranks_in(CATEGORY, totals)]

    @cached_property
    def _allowances(self) -> Ints:
        return pl.select(self.rules.settings.maneuvers.allowance(pl.int_range(limits.RANKS + 1))).to_series().to_numpy()

    def are_open(self, styles: Ints, totals: Ints) -> Bools:
        """Tell whether each row of ranks lets him fight in its style."""
        is_open = self.knows_the_degree(styles, totals)
        if self.rules.settings.maneuvers.learned:
            is_open &= self._maneuvers_needed[styles] <= self.allowance(totals)
        return np.asarray(is_open & (self.character.hit_points(totals) > 0))

    def knows_the_degree(self, styles: Ints, totals: Ints) -> Bools:
        """Tell whether he has ranks in each style's skill. Anyone can use a weapon, or Degree I, untrained."""
        return np.asarray((totals[np.arange(len(totals)), self.skill[styles]] > 0) | (self.skill[styles] == 0))

    def open_to(self, totals: Ints) -> Ints:
        """List all the styles that one row of ranks lets him fight in."""
        return np.flatnonzero(self.are_open(np.arange(len(self)), np.tile(totals, (len(self), 1))))

    def trained(self, styles: Ints, totals: Ints) -> pl.DataFrame:
        """Work out the fields that each row of ranks gives him, in its style."""
        character, skill = self.character, self.skill[styles]
        fields: dict[str, Any] = {
            "hit_points": character.hit_points(totals),
            "ranks": totals[np.arange(len(totals)), skill],
            "category_ranks": character.ranks_in(CATEGORY, totals),
            **{f"{name}_ranks": character.ranks_in(name, totals) for name in DEFENSES},
        }
        if character.untrained.off_hand:
            fields["two_weapon_ranks"] = character.ranks_in(TWO_WEAPON, totals)
        if character.kind == "martial arts":
            held = [np.where(character.ranks_in(name, totals), degree, 1) for degree, name in enumerate(DEGREES, 1)]
            fields["degree"] = 1 + skill
            fields["best_degree"] = np.max(held, axis=0)
        return pl.DataFrame(fields)

    def fighters(self, styles: Ints, totals: Ints) -> list[Fighter]:
        """Make a fighter in each style, from its row of ranks or one for all. Each knows all the maneuvers he may."""
        totals = np.broadcast_to(totals, (len(styles), totals.shape[-1]))
        made = []
        rows = zip(self.tactic[styles], self.trained(styles, totals).to_dicts(), self.allowance(totals), strict=True)
        for tactic, fields, allowance in rows:
            if self.rules.settings.maneuvers.learned:
                fields["maneuvers"] = maneuvers_in_order(self.with_tactic[tactic], self.rules)[:allowance]
            elif "maneuvers" not in self.character.given:
                # Nothing needs learning here. But if he knows his attack, he can fight under Ars Certo too.
                known = tuple(dict.fromkeys([*self.with_tactic[tactic].maneuvers, self.with_tactic[tactic].attack]))
                fields["maneuvers"] = known[-max(allowance, 1) :]
            made.append(replace(self.with_tactic[tactic], **fields, rules=self.rules))
        return made


def why_he_cannot_fight(styles: Styles, plan: Ints | None) -> InputError:
    """Make the error for when no style is open: to the ranks in a plan, or with None to any that he can afford."""
    character, buying = styles.character, styles.character.buying
    at_his_level = f"at level {buying.levels}"
    totals = _most_in_each(styles) if plan is None else buying.totals(plan)
    has = "can have at most" if plan is None else "has"
    if (hit_points := int(character.hit_points(totals))) < 1:
        return InputError(
            f"{at_his_level} he {has} {with_minus(hit_points)} hit points; he needs more Body Development or better stats"
        )
    degree = character.untrained.degree
    if (
        character.kind == "martial arts"
        and degree
        and degree > 1
        and not character.ranks_in(DEGREES[degree - 1], totals)
    ):
        untrained = f"{at_his_level} he {has} 0 ranks in {title(DEGREES[degree - 1])}"
        return InputError(CodeName("degree"), f" is {degree}, but {untrained}", value=degree)
    legal = [fighter for fighter in styles.with_tactic if not tactic_problems(fighter, styles.rules)]
    if not legal:
        problems = " ".join(tactic_problems(styles.with_tactic[0], styles.rules))
        return InputError(
            f"his tactic ({styles.with_tactic[0].tactic}) is not legal under {styles.rules.name}. {problems}"
        )
    needed, allowed = min((fighter.maneuvers for fighter in legal), key=len), int(styles.allowance(totals))
    if styles.rules.settings.maneuvers.learned and len(needed) > allowed:
        return InputError(
            f"{at_his_level} he {has} {count(int(character.ranks_in(CATEGORY, totals)), 'rank')} in {title(CATEGORY)}, "
            f"and so {count(allowed, 'maneuver')}; but he needs {listing(map(str.title, needed), 'and')}"
        )
    return InputError(
        f"{at_his_level} his points cannot buy both the hit points and the skills that he needs; give him more"
    )


def _most_in_each(styles: Styles) -> Ints:
    """Find, for each skill, the ranks that he would have if he always bought it first."""
    buying = styles.character.buying
    skills = len(buying.skills)
    wishes = buying.after_what_is_settled(np.tile(buying.most_in_a_level, (skills, buying.levels, 1)))
    each_first = np.array([np.roll(np.arange(skills), -place) for place in range(skills)])
    plans = buying.within_the_points(buying.within_the_limits(wishes), each_first)
    return np.diagonal(buying.totals(plans))
