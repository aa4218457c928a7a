"""A build level by level, as frames: what he buys, and what he then has."""

import numpy as np
import polars as pl

from rmlab.character.forms import Contenders, Forms
from rmlab.character.pool import Candidate, Pool
from rmlab.character.schooling import Schooling
from rmlab.character.styles import Styles
from rmlab.core.engine.arrays import Ints
from rmlab.fighters.fighter import Fighter
from rmlab.fighters.usual_numbers import usual_dbs, usual_obs


def bill(plan: Ints, schooling: Schooling) -> pl.DataFrame:
    """A row for each level and skill."""
    levels, skills = plan.shape
    return pl.DataFrame(
        {
            "level": np.repeat(np.arange(1, levels + 1), skills),
            "skill": [skill.name for skill in schooling.skills] * levels,
            "ranks": plan.ravel(),
            "cost": schooling.costs(plan).ravel(),
        }
    )


def by_level(plan: Ints, built: Candidate, fighter: Fighter, pool: Pool) -> pl.DataFrame:
    """A row for each level. `fighter` is what the plan makes in the end."""
    styles, schooling = pool.styles, pool.schooling
    held, cost = schooling.held(plan), schooling.costs(plan).sum(axis=1)
    known = styles.allowance(held).tolist() if styles.rules.settings.maneuvers.learned else [0] * len(held)
    learns = [list(fighter.maneuvers[before:after]) for before, after in zip([0, *known], known, strict=False)]
    on_the_way = _styles_on_the_way(built.style, held, pool)
    return pl.DataFrame(
        {
            "level": np.arange(1, len(plan) + 1),
            "cost": cost,
            **_bonuses(on_the_way, held, styles),
            "hit_points": styles.character.hit_points(held),
            **{skill.name: ranks for skill, ranks in zip(schooling.skills, held.T, strict=True)},
            "learns": pl.Series(learns, dtype=pl.List(pl.String)),
            **({"degree": 1 + styles.skill[on_the_way]} if fighter.degree else {}),
        }
    )


def _styles_on_the_way(style: int, held: Ints, pool: Pool) -> Ints:
    """For each level, his tactic in the degree that then suits him best. In the end that is his own style."""
    options = np.flatnonzero(pool.styles.form == pool.styles.form[style])
    if len(options) == 1:
        return np.full(len(held), style)
    each, totals = np.tile(options, len(held)), np.repeat(held, len(options), axis=0)
    scores = np.where(pool.styles.knows_the_degree(each, totals), pool.estimates(each, totals).score, -1)
    return np.append(options[scores.reshape(len(held), -1).argmax(axis=1)][:-1], style)


def _bonuses(style: Ints, held: Ints, styles: Styles) -> dict[str, pl.Series]:
    """His OB before his tactic; and his DB against the field's usual weapon, without his tactic's parry and with it."""
    rules, form = styles.rules, styles.forms[styles.form[style[0]]]
    side = Contenders(Forms([form], rules), np.zeros(len(held), dtype=np.int64), styles.trained(style, held))
    main = np.full(len(held), side.forms.notes["is_main"].arg_true()[0])
    ob = side.ob.clip(0)
    parrying = side.guards.with_columns(parry_ob=ob, parry_points=np.floor(ob * form.parry_share))
    return {
        "ob": usual_obs(side.attacks(np.arange(len(held)), main), rules),
        "db": usual_dbs(side.guards.drop("parry"), rules),
        "db_parrying": usual_dbs(parrying, rules),
    }
