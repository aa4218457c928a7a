"""Word an equilibrium of tactics as advice to a player, which claims no more than the sampled fights can show."""

import re
from collections.abc import Sequence
from itertools import product

import numpy as np

from rmlab.core.engine.arrays import Bools, Floats
from rmlab.core.rounding import HAIR
from rmlab.errors import listing
from rmlab.fight.equilibrium import FOE, OWN, Equilibrium, Mix, Pairings
from rmlab.fight.intervals import Z95
from rmlab.words import capitalized, count

_MOST_NAMED = 3
# The worst of several replies will look bad by luck alone, so it must be this many standard errors worse to count.
_CLEARLY = 3
# A tactic that a mix uses in fewer fights than this is not worth telling a player about.
_LEAST_SHARE = 0.05


def advise(
    pairings: Pairings, solved: Equilibrium, tactics: tuple[Sequence[str], Sequence[str]], *, all_were_tried: bool
) -> tuple[str, ...]:
    """Write sentences on what each side should do, how that ends, and what the fights leave open."""
    own, foe = pairings.arena.fighters[0].name, pairings.arena.fighters[-1].name
    foe = f"the other {foe}" if foe == own else foe
    # The foe may pick among his best answers, so the advice is judged against all of them and not against one.
    plans = _plan(pairings, solved), _without_the_rare(solved.mixes[FOE])
    as_good = _as_good(pairings, solved, plans[OWN])
    fights = count(pairings.fights, "fight")
    wins, draws, losses = _results(pairings, plans)
    ending = f"wins {wins:.0%} of fights, draws {draws:.0%} and loses {losses:.0%}"
    if round(draws, 2) == 0:
        ending = f"wins {wins:.0%} of fights and loses {losses:.0%}"

    to_do = _in_words(plans[OWN], tactics[OWN])
    answer = listing(f"to {_deed(tactics[FOE][tactic])}" for tactic in plans[FOE])
    nothing_stands_out = as_good and len(as_good) + len(plans[OWN]) == len(tactics[OWN])
    if nothing_stands_out:
        sentences = [
            f"With {fights} for each pair of tactics, none of {own}'s can be told from the rest; more fights may show a best one.",
            f"If {own} chooses to {to_do}, and {foe} {answer}, {own} {ending}.",
        ]
    else:
        opening = capitalized(own) if all_were_tried else f"Of these tactics, {own}"
        sentences = [f"{opening} does best to {to_do}."]
        if len(tactics[FOE]) > 1:
            guessing = ", and not always the same" if len(plans[FOE]) > 1 else ""
            sentences.append(f"{capitalized(foe)} does best {answer}{guessing}.")
        sentences.append(f"Then {own} {ending}.")
        if as_good:
            others = _named([tactics[OWN][tactic] for tactic in as_good])
            sentences.append(f"These fights cannot tell {own}'s choice from {others}; more fights may.")
    if draws > 0.5:
        sentences.append(f"Most fights are draws: nobody has won after {count(pairings.arena.rounds, 'round')}.")
    return tuple(sentences)


def _plan(pairings: Pairings, solved: Equilibrium) -> Mix:
    """Choose what to advise: the first side's mix, or one tactic of it if no reply clearly punishes always using that one."""
    mix = solved.mixes[OWN]
    at_equilibrium = np.array(list(mix.values())) @ pairings.scores(OWN, list(mix), solved.mixes[FOE])
    for tactic in sorted(mix, key=lambda each: -mix[each]):
        replies = pairings.scores(FOE, solved.contenders[FOE], {tactic: 1.0})
        if not _is_behind(at_equilibrium - (1 - replies), _CLEARLY).any():
            return {tactic: 1.0}
    return _without_the_rare(mix)


def _without_the_rare(mix: Mix) -> Mix:
    kept = {tactic: share for tactic, share in mix.items() if share >= min(_LEAST_SHARE, max(mix.values()))}
    return {tactic: share / sum(kept.values()) for tactic, share in kept.items()}


def _as_good(pairings: Pairings, solved: Equilibrium, plan: Mix) -> list[int]:
    """List the first side's other tactics that do not clearly do worse than his plan, against the foe's equilibrium."""
    others, against = [each for each in solved.contenders[OWN] if each not in plan], solved.mixes[FOE]
    if not others:
        return []
    planned = np.array(list(plan.values())) @ pairings.scores(OWN, list(plan), against)
    is_behind = _is_behind(planned - pairings.scores(OWN, others, against), Z95)
    return [tactic for tactic, behind in zip(others, is_behind, strict=True) if not behind]


def _is_behind(gaps: Floats, standard_errors: float) -> Bools:
    """Say of each row of gaps, fight by fight, whether their mean is above 0 by more than luck would put it."""
    behind: Bools = gaps.mean(axis=1) > standard_errors * gaps.std(axis=1) / np.sqrt(gaps.shape[1]) + HAIR
    return behind


def _results(pairings: Pairings, plans: tuple[Mix, Mix]) -> list[float]:
    """Work out the first side's chances to win, to draw and to lose."""
    pairs = list(product(*plans))
    weights = [plans[OWN][own] * plans[FOE][foe] for own, foe in pairs]
    results = np.array([duels["result"].to_numpy() for duels in pairings.duels(pairs)])
    return [float(np.dot(weights, (results == result).mean(axis=1))) for result in (1, 0, -1)]


def _in_words(plan: Mix, tactics: Sequence[str]) -> str:
    if len(plan) == 1:
        return _deed(tactics[next(iter(plan))])
    deeds = [f"{_deed(tactics[tactic])} in {share:.0%} of fights" for tactic, share in plan.items()]
    return f"keep the foe guessing ({listing(deeds, 'and')})"


def _is_a_share(tactic: str) -> bool:
    return re.fullmatch(r"\d+%", tactic) is not None


def _deed(tactic: str) -> str:
    if not _is_a_share(tactic):
        return f"use “{tactic}”"
    return "attack with no parry" if tactic == "0%" else f"parry with {tactic} of OB"


def _named(tactics: Sequence[str]) -> str:
    if all(map(_is_a_share, tactics)):
        return f"parrying with {listing(tactics)}"
    names = [f"“{tactic}”" for tactic in tactics]
    if len(names) > _MOST_NAMED + 1:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} others"]
    return listing(names)
