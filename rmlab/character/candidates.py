"""Keep the builds that have been looked at, each with its estimated score."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from operator import attrgetter

import numpy as np

from rmlab.character.contenders import Contenders, FighterFrames
from rmlab.character.estimate import Estimate, estimate
from rmlab.character.opposition import Opposition
from rmlab.character.styles import Styles
from rmlab.core.engine.arrays import Floats, Ints

# Only builds in so many of the best styles are taken further, and in the best with each way to parry.
_STYLES = 30
# A skill is dropped altogether if it adds no more than this to the log odds, which is a tenth of a point of an even score.
_NEXT_TO_NOTHING = 0.004


@dataclass(eq=False)
class Candidate:
    """A legal plan, the ranks that it ends with, and a style that they allow. `traits` are those of an `Estimate`."""

    plan: Ints
    totals: Ints
    style: int
    estimate: float
    traits: Floats

    @cached_property
    def merit(self) -> tuple[float, int, int, list[int]]:
        return self.estimate, -sum(self.totals.tolist()), -self.style, self.totals.tolist()


class CandidatePool:
    """Every candidate that has been estimated for one character against one opposition, each once."""

    def __init__(self, styles: Styles, opposition: Opposition) -> None:
        self.styles, self.opposition, self.buying = styles, opposition, styles.character.buying
        self._frames = FighterFrames(styles.with_tactic, opposition.rules)
        self._found: dict[tuple[int, bytes], Candidate] = {}

    def estimates(self, styles: Ints, totals: Ints) -> Estimate:
        """Estimate each row of ranks in its style, as a mean over the foes."""
        foes = len(self.opposition.foes)
        each = np.repeat(np.arange(len(styles)), foes)
        own = Contenders(self._frames, self.styles.tactic[styles][each], self.styles.trained(styles, totals)[each])
        found = estimate(
            own, Contenders(self.opposition.frames, np.tile(np.arange(foes), len(styles))), self.opposition.distance
        )
        return Estimate(
            found.score.reshape(-1, foes).mean(axis=1), found.traits.reshape(len(styles), foes, -1).mean(axis=1)
        )

    def add(self, plans: Ints, styles: Ints, most: int | None = None) -> list[Candidate]:
        """Estimate up to `most` of these that are new. Return those whose styles are open and that are now in the pool.

        One who is there already takes the new way to his ranks, which may leave room for a change that the old did not.
        """
        totals = self.buying.totals(plans)
        is_open = self.styles.are_open(styles, totals)
        plans, totals, styles = plans[is_open], totals[is_open], styles[is_open]
        names = [(style, ranks.tobytes()) for style, ranks in zip(styles.tolist(), totals, strict=True)]
        new: dict[tuple[int, bytes], int] = {}
        for row, name in enumerate(names):
            if name in self._found:
                self._found[name].plan = plans[row]
            elif len(new) != most:
                new[name] = row
        if rows := list(new.values()):
            found = self.estimates(styles[rows], totals[rows])
            # To ten digits, so that builds which do the same have the very same estimate.
            scores = [float(f"{score:.10g}") for score in found.score.tolist()]
            for (name, row), score, traits in zip(new.items(), scores, found.traits, strict=True):
                self._found[name] = Candidate(plans[row], totals[row], name[0], score, traits)
        return [self._found[name] for name in names if name in self._found]

    def add_in_every_style(self, plans: Ints) -> None:
        self.add(np.repeat(plans, len(self.styles), axis=0), np.tile(np.arange(len(self.styles)), len(plans)))

    def best_first(self) -> list[Candidate]:
        """Rank those in the best legal styles. Of two that do as well, fewer ranks or a plainer style come first."""
        candidates = sorted(self._found.values(), key=attrgetter("merit"), reverse=True)
        styles = dict.fromkeys(each.style for each in candidates)
        kept = set(islice(filter(self.styles.is_legal, styles), _STYLES))
        for guard in {self.styles.guard_of(style) for style in styles}:
            with_it = (style for style in styles if self.styles.guard_of(style) == guard)
            kept.update(islice(filter(self.styles.is_legal, with_it), 1))
        return [each for each in candidates if each.style in kept]

    def trimmed(self, candidates: list[Candidate]) -> list[Candidate]:
        """Take from each build the ranks that add nothing, such as those in a skill that another always beats."""
        first = len(self.buying.settled)
        for skill in reversed(range(len(self.buying.skills))):
            plans, owners = [], []
            for owner, candidate in enumerate(candidates):
                so_far = candidate.plan[first:, skill].cumsum()
                for kept in range(candidate.plan[first:, skill].sum()):
                    plans.append(candidate.plan.copy())
                    plans[-1][first:, skill] = np.diff(np.minimum(so_far, kept), prepend=0)
                    owners.append(owner)
            if not plans:
                continue
            fewer, whose = np.array(plans), np.array(owners)
            styles = np.array([each.style for each in candidates])[whose]
            usable = self.buying.is_legal(fewer) & self.styles.are_open(styles, self.buying.totals(fewer))
            before, candidates = candidates, list(candidates)
            # Going backwards leaves each with the fewest ranks that do as well.
            for owner, each in reversed(list(zip(whose[usable], self.add(fewer[usable], styles[usable]), strict=True))):
                was = before[owner].estimate
                is_dropped = not each.plan[first:, skill].any()
                if each.estimate >= (was - _NEXT_TO_NOTHING * was * (1 - was) if is_dropped else was):
                    candidates[owner] = each
        return candidates
