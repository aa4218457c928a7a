"""Why a character's ranks make no legal fighter."""

import numpy as np

from rmlab.character.skills import CATEGORY, DEGREES, title
from rmlab.character.styles import Styles
from rmlab.core.engine.arrays import Ints
from rmlab.errors import listing
from rmlab.fighters.legality import tactic_problems
from rmlab.words import count, with_minus


def why_he_cannot_fight(styles: Styles, plan: Ints | None) -> str:
    """For the ranks in a plan, or with None for any that he can afford."""
    character, schooling = styles.character, styles.character.schooling
    at_his_level = f"at level {schooling.levels}"
    totals = _most_in_each(styles) if plan is None else schooling.totals(plan)
    has = "can have at most" if plan is None else "has"
    if (hit_points := int(character.hit_points(totals))) < 1:
        return f"{at_his_level} he {has} {with_minus(hit_points)} hit points; he needs more Body Development or better stats"
    degree = character.untrained.degree
    if (
        character.kind == "martial arts"
        and degree
        and degree > 1
        and not character.ranks_in(DEGREES[degree - 1], totals)
    ):
        return f"degree is {degree}, but {at_his_level} he {has} 0 ranks in {title(DEGREES[degree - 1])}"
    legal = [form for form in styles.forms if not tactic_problems(form, styles.rules)]
    if not legal:
        problems = " ".join(tactic_problems(styles.forms[0], styles.rules))
        return f"his tactic ({styles.forms[0].tactic}) is not legal under {styles.rules.name}. {problems}"
    needed, allowed = min((form.maneuvers for form in legal), key=len), int(styles.allowance(totals))
    if styles.rules.settings.maneuvers.learned and len(needed) > allowed:
        return (
            f"{at_his_level} he {has} {count(int(character.ranks_in(CATEGORY, totals)), 'rank')} in {title(CATEGORY)}, "
            f"and so {count(allowed, 'maneuver')}; but he needs {listing(map(str.title, needed), 'and')}"
        )
    return f"{at_his_level} his points cannot buy both the hit points and the skills that he needs; give him more"


def _most_in_each(styles: Styles) -> Ints:
    """For each skill, the ranks that he would have if he always bought it first."""
    schooling = styles.character.schooling
    skills = len(schooling.skills)
    wishes = schooling.after_what_is_settled(np.tile(schooling.most_in_a_level, (skills, schooling.levels, 1)))
    each_first = np.array([np.roll(np.arange(skills), -place) for place in range(skills)])
    plans = schooling.within_the_points(schooling.within_the_limits(wishes), each_first)
    return np.diagonal(schooling.totals(plans))
