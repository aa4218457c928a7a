"""Present a built character, as `build` gives him."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.character import growth
from rmlab.character.contest import Contest
from rmlab.character.duels import with_interval
from rmlab.character.findings import findings, ranks_in_words
from rmlab.character.gains import gains
from rmlab.character.tactics import tactic_in_words
from rmlab.core.engine.arrays import Ints
from rmlab.core.engine.checks import whole_number
from rmlab.fight.arena import fight_source
from rmlab.fight.intervals import summaries
from rmlab.fight.progress import watcher_of
from rmlab.fighters.fighter import Fighter
from rmlab.words import InSentences, count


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

    @cached_property
    def fighter(self) -> Fighter:
        """The character at his level. A fighter has no field for some of his ranks, so his `about` lists them all."""
        arena, pool = self._contest.confirmed.arena, self._contest.pool
        ranks = ranks_in_words(self._contest.finalists[0].totals, pool.buying)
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
    def _scored(self) -> list[float]:
        return [float(each[0]) for each in with_interval(self._contest.confirmed.scores, 0, 1)]

    @property
    def score(self) -> float:
        return self._scored[0]

    @property
    def score_low(self) -> float:
        return self._scored[1]

    @property
    def score_high(self) -> float:
        return self._scored[2]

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
        return *findings(self, self._contest.pool, was_searched=self._was_searched), *self.not_played

    @property
    def source(self) -> str:
        confirmed, opposition = self._contest.confirmed, self._contest.pool.opposition
        sampled = f"sampled from {confirmed.each:,} duels against each foe"
        sampled += f", from {opposition.distance:g} feet" if opposition.distance else ", in melee"
        ours = "; our field of foes" if opposition.is_ours else ""
        return f"{confirmed.arena.rules}; {sampled}; {fight_source(confirmed.arena)}{ours}"

    def __repr__(self) -> str:
        return "\n".join([*self.findings, f"({self.source})"])
