"""Put a build into sentences."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from rmlab.character.buying import ENOUGH_POINTS, RankBuying
from rmlab.character.candidates import CandidatePool
from rmlab.character.skills import title
from rmlab.core.engine.arrays import Ints
from rmlab.errors import listing
from rmlab.fighters.usual_numbers import tactic_on_ob
from rmlab.words import count, with_minus

if TYPE_CHECKING:
    from rmlab.character.result import Build

# So many of the builds that are as good are spelt out.
_MOST_TOLD = 3


def findings(built: Build, pool: CandidatePool, *, was_searched: bool) -> tuple[str, ...]:
    """Say what he is, how he fares, which builds are as good, and whatever else a player should know."""
    said = [_what_he_is(built, pool), _how_he_fares(built)]
    if was_searched:
        said.append(_as_good(built, pool))
    return (*said, *_besides(built, pool, was_searched=was_searched))


def ranks_in_words(totals: Ints, buying: RankBuying) -> str:
    held = [(skill.name, ranks) for skill, ranks in zip(buying.skills, totals.tolist(), strict=True) if ranks]
    if not held:
        return "no ranks"
    (first, ranks), *others = held
    return listing(
        [f"{count(ranks, 'rank')} in {title(first)}", *(f"{ranks} in {title(name)}" for name, ranks in others)], "and"
    )


def _what_he_is(built: Build, pool: CandidatePool) -> str:
    """Say what he has bought, what that gives him, and how he fights."""
    last = built.levels.row(-1, named=True)
    has = ranks_in_words(np.array([last[skill.name] for skill in pool.buying.skills]), pool.buying)
    db = with_minus(last["db"])
    if last["db_parrying"] != last["db"]:
        db += f" ({with_minus(last['db_parrying'])} with his parry)"
    said = (
        f"For {count(built.cost, 'point')} in all, he has {has}. That gives OB {with_minus(last['ob'])}, DB {db} and "
        f"{count(last['hit_points'], 'hit point')}. His tactic: {built.tactic}."
    )
    return " ".join([said, *tactic_on_ob(built.fighter, pool.styles.rules, built.foes)])


def _how_he_fares(built: Build) -> str:
    score = f"He scores {built.score:.1%} ({built.score_low:.1%} to {built.score_high:.1%})"
    against = [f"{row['score']:.0%} against {row['foe']}" for row in built.duels.to_dicts()]
    said = f"{score}: {listing(against, 'and')}." if len(against) > 1 else f"{score} against {built.foes[0].name}."
    draws = built.duels["p_draw"].to_numpy().mean()
    return f"{said} {draws:.0%} of the duels are draws, which count as half." if draws >= 0.02 else said


def _as_good(built: Build, pool: CandidatePool) -> str:
    """Say which finalists the duels cannot tell from the winner."""
    best, *others = built.rivals.to_dicts()
    alike = [_differences(each, best, pool) for each in others if each["as_good"]]
    if not alike:
        return (
            f"It beat the other {count(len(others), 'finalist')}."
            if others
            else "No other build differs from it in a duel."
        )
    if len(alike) > _MOST_TOLD:
        alike[_MOST_TOLD:] = [f"other changes, in {count(len(alike) - _MOST_TOLD, 'more finalist')}"]
    return f"The duels cannot tell this build from the same with {'; or with '.join(alike)}."


def _differences(other: Mapping[str, Any], best: Mapping[str, Any], pool: CandidatePool) -> str:
    names = (skill.name for skill in pool.buying.skills)
    parts = [f"{other[name]} in {title(name)}" for name in names if other[name] != best[name]]
    if other["tactic"] != best["tactic"]:
        parts.append(f"the tactic “{other['tactic']}”")
    return listing(parts, "and")


def _besides(built: Build, pool: CandidatePool, *, was_searched: bool) -> Iterator[str]:
    """Say each thing that bears on this build alone, such as points left over or what we assume."""
    character, fighter, points = pool.styles.character, built.fighter, pool.buying.points
    settled, cheapest = len(pool.buying.settled), pool.buying.price_list[:, 1].min()
    spare = int((points - built.levels["cost"].to_numpy())[settled:].sum())
    if pool.buying.adolescence.any():
        yield f"Adolescence gave him {ranks_in_words(pool.buying.adolescence, pool.buying)}, at no cost."
    if character.kind == "missile" and pool.opposition.is_ours:
        yield f"His foes have the {fighter.weapon} too, and nobody closes. To be charged, name foes of your own."
    if points.max() < cheapest:
        yield f"His cheapest rank costs {count(cheapest, 'point')}, which is more than any of his levels has."
    elif was_searched and spare >= max(len(points) - settled, 1):
        yield f"That leaves {count(spare, 'point')} for other things: no level has room for another rank that would help."
    if points[0] == ENOUGH_POINTS and pool.opposition.is_ours:
        yield (
            f"With no points given, his foes have about what he has spent, which is {pool.opposition.points[0]} a level. "
            "Give points to compare him with another build."
        )
    if character.kind == "martial arts" and character.rules.settings.martial_arts.enabled:
        if fighter.degree != fighter.best_degree:
            yield "He fights below his highest degree, and so fumbles less."
        needs = "a teacher" if fighter.lore is not None else "a teacher, and enough General Lore for these ranks"
        yield f"We assume that he has {needs}."
    if character.profession.monk and not fighter.db:
        yield "He has no Adrenal Defense, which we do not cover; Other DB can stand in for it."
    if built.cost and (built.score_low > 0.99 or built.score_high < 0.01):
        yield "Against these foes his build hardly matters; name some who are nearer to his match."
