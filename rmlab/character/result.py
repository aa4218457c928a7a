"""Present a built character, as `build` gives him: in frames, and in sentences."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.character import growth
from rmlab.character.buying import ENOUGH_POINTS, RankBuying
from rmlab.character.candidates import CandidatePool
from rmlab.character.contest import Contest
from rmlab.character.duels import with_interval
from rmlab.character.gains import gains
from rmlab.character.skills import title
from rmlab.character.tactics import tactic_in_words
from rmlab.core.engine.arrays import Ints
from rmlab.core.engine.checks import whole_number
from rmlab.errors import listing
from rmlab.fight.arena import fight_source
from rmlab.fight.intervals import summaries
from rmlab.fight.progress import watcher_of
from rmlab.fighters.fighter import Fighter
from rmlab.fighters.usual_numbers import tactic_on_ob
from rmlab.words import InSentences, count, with_minus

# So many of the builds that are as good are spelt out.
_MOST_TOLD = 3


@dataclass(frozen=True, repr=False, eq=False)
class Build(InSentences):
    """A character, his ranks level by level, and how he fares against his foes.

    Attributes
    ----------
    fighter
        The character at his level, with his maneuvers and his tactic. Any fight takes him, and `save` keeps him.
    tactic
        How he fights, in words.
    ranks
        The bill: a row for each `level` and `skill`, with the `ranks` that are bought then and their `cost`.
    cost
        The points that he has spent in all.
    levels
        A row for each `level`: its `cost`; his `ob`, `db`, `db_parrying` and `hit_points`; the ranks that he then has in
        each skill; the maneuvers that he `learns`; and for a martial artist the `degree` that he would fight in.
        `ob` is before his tactic. `db` is against a broadsword, with his shield, and `db_parrying` has his parry too.
    score, score_low, score_high
        His chance to win a duel plus half his chance to draw, averaged over the foes, and its 95% interval.
    foes, distance
        The foes, each with the tactic that he used, and how many feet apart the duels started.
    duels
        A row for each `foe`, with his `foe_tactic`, the `score` against him and a duel's summary.
    rivals
        A row for this build and then each other finalist: its `tactic` and ranks, and how far `behind` this one it
        scored in the final, with the interval. `as_good` is true where those duels cannot tell the two apart.
    not_played
        A sentence for each thing that the duels leave out, and for each house rule that changed nothing in any of them.
    findings
        All this in sentences.
    source
        The rules, the number of duels, and whose tables they read.
    """

    _contest: Contest
    _plan: Ints
    _was_searched: bool
    score: float
    score_low: float
    score_high: float

    @cached_property
    def fighter(self) -> Fighter:
        """The character at his level. A fighter has no field for some of his ranks, so his `about` lists them all."""
        arena, pool = self._contest.confirmed.arena, self._contest.pool
        ranks = _ranks_in_words(self._contest.finalists[0].totals, pool.buying)
        about = f"Built under {arena.rules.name} for {count(self.cost, 'point')}, with {ranks}."
        return replace(arena.fighters[0], about=arena.fighters[0].about or about, rules=arena.rules)

    @property
    def tactic(self) -> str:
        return self._contest.pool.styles.in_words(self._contest.finalists[0].style, self.foes)

    @property
    def distance(self) -> float:
        return self._contest.pool.opposition.distance

    @property
    def foes(self) -> list[Fighter]:
        return list(self._contest.pool.opposition.foes)

    @cached_property
    def ranks(self) -> pl.DataFrame:
        return growth.bill(self._plan, self._contest.pool.buying)

    @property
    def cost(self) -> int:
        return int(self.ranks["cost"].sum())

    @cached_property
    def levels(self) -> pl.DataFrame:
        return growth.by_level(self._plan, self._contest.finalists[0], self.fighter, self._contest.pool)

    @cached_property
    def duels(self) -> pl.DataFrame:
        confirmed = self._contest.confirmed
        return summaries(confirmed.fights, confirmed.each).select(
            pl.Series("foe", [foe.name for foe in self.foes]),
            pl.Series("foe_tactic", [tactic_in_words(foe, [self.fighter], confirmed.arena.rules) for foe in self.foes]),
            (pl.col("p_win") + pl.col("p_draw") / 2).alias("score"),
            pl.all(),
        )

    @cached_property
    def rivals(self) -> pl.DataFrame:
        contest, styles = self._contest, self._contest.pool.styles
        totals = np.array([each.totals for each in contest.finalists])
        behind, low, high = with_interval(contest.in_the_final[0] - contest.in_the_final, -1, 1)
        low[0] = high[0] = 0
        return pl.DataFrame(
            {
                "tactic": [styles.in_words(each.style, self.foes) for each in contest.finalists],
                **{skill.name: ranks for skill, ranks in zip(contest.pool.buying.skills, totals.T, strict=True)},
                "behind": behind,
                "behind_low": low,
                "behind_high": high,
                "as_good": low <= 0,
            }
        )

    def next_points(self, points: int = 10) -> pl.DataFrame:
        """What some more points would gain him in each skill, against the same foes.

        Parameters
        ----------
        points
            How many. They buy whole ranks at the price of a level's first rank, so they stand for the levels to come.
            Those for Two-Weapon also pay for the ranks that it needs in each weapon.

        Returns
        -------
        DataFrame
            A row for each `skill` that he can still buy, the best first: the `ranks` that the points buy, their `cost`,
            the `gain` in his score with its 95% interval, and the `tactic` that he would then use.
        """
        points = whole_number("points", points, 1, limits.POINTS)
        return gains(self._contest, self._plan, points, watcher_of("Fighting", is_long=True))

    @property
    def not_played(self) -> tuple[str, ...]:
        return *self._contest.confirmed.arena.left_out_of_the_fighters, *self._contest.idle_rules

    @cached_property
    def findings(self) -> tuple[str, ...]:
        """What he is, how he fares, which builds are as good, and whatever else a player should know."""
        pool = self._contest.pool
        said = [_what_he_is(self, pool), _how_he_fares(self)]
        if self._was_searched:
            said.append(_as_good(self, pool))
        return *said, *_besides(self, pool, was_searched=self._was_searched), *self.not_played

    @property
    def source(self) -> str:
        confirmed, opposition = self._contest.confirmed, self._contest.pool.opposition
        sampled = f"sampled from {confirmed.each:,} duels against each foe"
        sampled += f", from {opposition.distance:g} feet" if opposition.distance else ", in melee"
        ours = "; our field of foes" if opposition.is_ours else ""
        return f"{confirmed.arena.rules}; {sampled}; {fight_source(confirmed.arena)}{ours}"

    def __repr__(self) -> str:
        return "\n".join([*self.findings, f"({self.source})"])


def _ranks_in_words(totals: Ints, buying: RankBuying) -> str:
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
    has = _ranks_in_words(np.array([last[skill.name] for skill in pool.buying.skills]), pool.buying)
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
    if not others:
        return "No other build differs from it in a duel."
    if not alike:
        return f"It beat the other {count(len(others), 'finalist')}."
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
        yield f"Adolescence gave him {_ranks_in_words(pool.buying.adolescence, pool.buying)}, at no cost."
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
