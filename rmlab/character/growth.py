"""Tabulate a build level by level: what he buys, and what he then has."""

import numpy as np
import polars as pl

from rmlab.character.buying import RankBuying
from rmlab.character.candidates import Candidate, CandidatePool
from rmlab.character.contenders import Contenders, FighterFrames
from rmlab.character.styles import Styles
from rmlab.core.engine.arrays import Ints
from rmlab.fighters.fighter import Fighter
from rmlab.fighters.usual_numbers import usual_dbs, usual_obs


def bill(plan: Ints, buying: RankBuying) -> pl.DataFrame:
    """List the ranks that a plan buys and their cost, with a row for each level and skill."""
    levels, skills = plan.shape
    return pl.DataFrame(
        {
            "level": np.repeat(np.arange(1, levels + 1), skills),
            "skill": [skill.name for skill in buying.skills] * levels,
            "ranks": plan.ravel(),
            "cost": buying.costs(plan).ravel(),
        }
    )


def by_level(plan: Ints, built: Candidate, fighter: Fighter, pool: CandidatePool) -> pl.DataFrame:
    """List his numbers, ranks and new maneuvers, with a row for each level. `fighter` is what he is in the end."""
    styles, buying = pool.styles, pool.buying
    held, cost = buying.held(plan), buying.costs(plan).sum(axis=1)
    known = styles.allowance(held).tolist() if styles.rules.settings.maneuvers.learned else [0] * len(held)
    learns = [list(fighter.maneuvers[before:after]) for before, after in zip([0, *known], known, strict=False)]
    on_the_way = _styles_on_the_way(built.style, held, pool)
    return pl.DataFrame(
        {
            "level": np.arange(1, len(plan) + 1),
            "cost": cost,
            **_bonuses(on_the_way, held, styles),
            "hit_points": styles.character.hit_points(held),
            **{skill.name: ranks for skill, ranks in zip(buying.skills, held.T, strict=True)},
            "learns": pl.Series(learns, dtype=pl.List(pl.String)),
            **({"degree": 1 + styles.skill[on_the_way]} if fighter.degree else {}),
        }
    )


def _styles_on_the_way(style: int, held: Ints, pool: CandidatePool) -> Ints:
    """Choose for each level his tactic in the degree that then suits him best. In the end that is his own style."""
    options = np.flatnonzero(pool.styles.tactic == pool.styles.tactic[style])
    if len(options) == 1:
        return np.full(len(held), style)
    each, totals = np.tile(options, len(held)), np.repeat(held, len(options), axis=0)
    scores = np.where(pool.styles.knows_the_degree(each, totals), pool.estimates(each, totals).score, -1)
    return np.append(options[scores.reshape(len(held), -1).argmax(axis=1)][:-1], style)


def _bonuses(style: Ints, held: Ints, styles: Styles) -> dict[str, pl.Series]:
    """Work out his OB before his tactic, and his DB against the field's usual weapon without his parry and with it."""
    rules, fighter = styles.rules, styles.with_tactic[styles.tactic[style[0]]]
    side = Contenders(FighterFrames([fighter], rules), np.zeros(len(held), dtype=np.int64), styles.trained(style, held))
    main = np.full(len(held), side.frames.notes["is_main"].arg_true()[0])
    ob = side.ob.clip(0)
    parrying = side.guards.with_columns(parry_ob=ob, parry_points=np.floor(ob * fighter.parry_share))
    return {
        "ob": usual_obs(side.attacks(np.arange(len(held)), main), rules),
        "db": usual_dbs(side.guards.drop("parry"), rules),
        "db_parrying": usual_dbs(parrying, rules),
    }
