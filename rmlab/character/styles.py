"""The ways in which a character can fight, and the fighter that one of them and some ranks make."""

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
from rmlab.fighters.fighter import Fighter
from rmlab.fighters.legality import tactic_problems


class Styles:
    """A *style* is a tactic, and for a martial artist the degree that he fights in. It is an index into the arrays.

    `form` says which of `forms` it is. That is the character with the tactic, its maneuvers and his profession's bonus,
    but with no ranks yet. `skill` is the place of the skill that gives him his `ranks`.
    """

    def __init__(self, character: Character, tactics: Sequence[Tactic]) -> None:
        self.character, self.rules = character, character.rules
        self.forms = [self._form(tactic) for tactic in self._with_what_is_given(tactics)]
        skills, degree = [WEAPON], character.untrained.degree
        if character.kind == "martial arts":
            skills = [DEGREES[degree - 1]] if degree else list(DEGREES)
        self.form: Ints = np.tile(np.arange(len(self.forms)), len(skills))
        self.skill: Ints = np.repeat([character.schooling.place[name] for name in skills], len(self.forms))
        self._maneuvers_needed = np.array([len(form.maneuvers) for form in self.forms])[self.form]
        self._is_legal_form = cache(lambda form: not tactic_problems(self.forms[form], self.rules))

    def __len__(self) -> int:
        return len(self.form)

    def _with_what_is_given(self, tactics: Sequence[Tactic]) -> list[Tactic]:
        """What the user has given of a tactic stays, and only the rest is chosen."""
        given = self.character.given & set(TACTIC)
        if given & {"parry", "parry_share"}:
            given |= {"parry", "parry_share"}
        kept = {name: getattr(self.character.untrained, name) for name in given}
        return list({frozenset((each | kept).items()): each | kept for each in tactics}.values())

    def _form(self, tactic: Tactic) -> Fighter:
        who, profession, maneuvers = self.character.untrained, self.character.profession, self.rules.settings.maneuvers
        bonus = profession.two_weapon_bonus if who.off_hand else profession.weapon_bonus
        if self.character.kind == "martial arts":
            bonus = profession.martial_arts_bonus
        form = replace(who, **tactic, ob=who.ob + bonus, ranks=0, rules=self.rules)
        if not maneuvers.learned:
            return form
        at_first = who.maneuvers if "maneuvers" in self.character.given else who.maneuvers[: maneuvers.start]
        return replace(form, maneuvers=needed_maneuvers(form, self.rules, at_first), rules=self.rules)

    def in_words(self, style: int, foes: Sequence[Fighter]) -> str:
        """Such as "Lunge, 20% parry, in Degree III"."""
        words = tactic_in_words(self.forms[self.form[style]], foes, self.rules)
        return f"{words}, in {title(DEGREES[self.skill[style]])}" if self.character.kind == "martial arts" else words

    def guard_of(self, style: int) -> tuple[float, str | None]:
        """How he parries: with what share of his OB, or with a half parry of what speed."""
        form = self.forms[self.form[style]]
        return form.parry_share, form.parry_speed if form.parry else None

    def is_legal(self, style: int) -> bool:
        """Whether the rules let him declare it. This is slow, so it is asked only of those that look good."""
        return self._is_legal_form(int(self.form[style]))

    def allowance(self, totals: Ints) -> Ints:
        """How many maneuvers he may know."""
        return self._allowances[self.character.ranks_in(CATEGORY, totals)]

    @cached_property
    def _allowances(self) -> Ints:
        return pl.select(self.rules.settings.maneuvers.allowance(pl.int_range(limits.RANKS + 1))).to_series().to_numpy()

    def are_open(self, styles: Ints, totals: Ints) -> Bools:
        """Whether each row of ranks lets him fight in its style."""
        is_open = self.knows_the_degree(styles, totals)
        if self.rules.settings.maneuvers.learned:
            is_open &= self._maneuvers_needed[styles] <= self.allowance(totals)
        return np.asarray(is_open & (self.character.hit_points(totals) > 0))

    def knows_the_degree(self, styles: Ints, totals: Ints) -> Bools:
        """Anyone can use the first of his skills untrained: a weapon, or Degree I."""
        return np.asarray((totals[np.arange(len(totals)), self.skill[styles]] > 0) | (self.skill[styles] == 0))

    def open_to(self, totals: Ints) -> Ints:
        """All the styles that one row of ranks lets him fight in."""
        return np.flatnonzero(self.are_open(np.arange(len(self)), np.tile(totals, (len(self), 1))))

    def trained(self, styles: Ints, totals: Ints) -> pl.DataFrame:
        """The fields that each row of ranks gives him, in its style."""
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
        """One for each style, with its row of ranks, or all with the same. Each knows as many maneuvers as he may."""
        totals = np.broadcast_to(totals, (len(styles), totals.shape[-1]))
        made = []
        rows = zip(self.form[styles], self.trained(styles, totals).to_dicts(), self.allowance(totals), strict=True)
        for form, fields, allowance in rows:
            if self.rules.settings.maneuvers.learned:
                fields["maneuvers"] = maneuvers_in_order(self.forms[form], self.rules)[:allowance]
            elif "maneuvers" not in self.character.given:
                # Nothing needs learning here. But if he knows his attack, he can fight under Ars Certo too.
                known = tuple(dict.fromkeys([*self.forms[form].maneuvers, self.forms[form].attack]))
                fields["maneuvers"] = known[-max(allowance, 1) :]
            made.append(replace(self.forms[form], **fields, rules=self.rules))
        return made
