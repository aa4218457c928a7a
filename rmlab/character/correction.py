"""Learn the errors of the estimate from some duels, and carry them over to builds that have not duelled.

The estimate errs alike for builds that are alike, and above all for like tactics. So its error is fitted as a smooth
function, by Gaussian process regression. All of this is in log odds, where 0.04 is a point of an even score.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rmlab.character.candidates import Candidate
from rmlab.character.duels import BuildDuels
from rmlab.character.styles import Styles
from rmlab.core.engine.arrays import Floats
from rmlab.core.rules.rmss.modifiers import SPEEDS

# How large an error is expected: for all builds together, from the tactic, from the traits, and of one build alone.
_SHARED, _BY_TACTIC, _BY_TRAITS, _OWN = 1.0, 0.15, 0.1, 0.02
# How far apart two shares of parry are, and the logarithms of two traits, when their errors have little in common.
_FAR_IN_PARRY, _FAR_IN_A_TRAIT = 0.25, 0.6


@dataclass
class Correction:
    """The errors of the estimate that have been seen so far, and how sure each is."""

    styles: Styles
    _duelled: list[Candidate] = field(default_factory=list)
    _errors: list[float] = field(default_factory=list)
    _noise: list[float] = field(default_factory=list)

    def learn(self, candidates: Sequence[Candidate], duelled: BuildDuels) -> None:
        """Note how far each of these candidates' scores in some duels was from his estimate."""
        duels = duelled.fights.height / len(candidates)
        scores = (duelled.scores.mean(axis=1) * duels + 0.5) / (duels + 1)
        self._duelled += candidates
        self._errors += (_log_odds(scores) - _log_odds(np.array([each.estimate for each in candidates]))).tolist()
        self._noise += (1 / (duels * scores * (1 - scores))).tolist()

    def best_first(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Sort by the corrected estimates. Those with the same estimate do the same, and stay in the order given."""
        estimates = np.array([each.estimate for each in candidates])
        among_them = self._covariance(self._duelled, self._duelled) + np.diag(self._noise)
        errors = self._covariance(candidates, self._duelled) @ np.linalg.solve(among_them, self._errors)
        corrected = _log_odds(estimates) + errors
        _, first, same = np.unique(estimates, return_index=True, return_inverse=True)
        return [candidates[place] for place in np.argsort(-corrected[first[same]], kind="stable").tolist()]

    def _covariance(self, some: Sequence[Candidate], others: Sequence[Candidate]) -> Floats:
        """Work out how far the errors of each pair of candidates are expected to go together."""
        tactics = _likeness(self._tactics(some), self._tactics(others))
        traits = _likeness(_traits(some), _traits(others))
        is_itself = np.equal.outer([each.estimate for each in some], [each.estimate for each in others])
        return np.asarray(_SHARED**2 + _BY_TACTIC**2 * tactics + _BY_TRAITS**2 * traits + _OWN**2 * is_itself)

    def _tactics(self, candidates: Sequence[Candidate]) -> Floats:
        """Describe each candidate's style as a row of numbers, in which a difference of 1 is a large one."""
        maneuvers = self.styles.rules.settings.maneuvers.list
        by_tactic = [
            [
                fighter.parry_share / _FAR_IN_PARRY,
                SPEEDS.index(maneuvers[fighter.attack].speed),
                2 * bool(fighter.parry),
                SPEEDS.index(fighter.parry_speed),
                2 * fighter.hurry,
                fighter.blocks,
            ]
            for fighter in self.styles.with_tactic
        ]
        styles = [each.style for each in candidates]
        return np.column_stack([np.array(by_tactic)[self.styles.tactic[styles]], self.styles.skill[styles]])


def _traits(candidates: Sequence[Candidate]) -> Floats:
    return np.log(np.array([each.traits for each in candidates]) + 1) / _FAR_IN_A_TRAIT


def _likeness(some: Floats, others: Floats) -> Floats:
    """Measure how alike each pair of rows is, from 1 for the same down to 0."""
    return np.asarray(np.exp(-((some[:, None] - others) ** 2).sum(axis=2) / 2))


def _log_odds(chances: Floats) -> Floats:
    chances = chances.clip(1e-12, 1 - 1e-12)
    return np.log(chances / (1 - chances))
