"""Lead from a fighter's own OB to the one that he rolls with, in the words of a replay."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace

import numpy as np
import polars as pl

from rmlab.core.engine.pipeline.runner import pipeline_for
from rmlab.core.house.stages import read_name
from rmlab.core.rounding import HAIR
from rmlab.core.rules.rmss.encounter import POSITIONS
from rmlab.core.rules.rmss.modifiers import SPEEDS
from rmlab.fight.fixed.parries import BY_TACTIC
from rmlab.fight.fixed.scenarios import BlowScenarios, Situations
from rmlab.fighters.usual_numbers import TACTIC_COLUMNS
from rmlab.words import added_words, with_minus

# The parts of an OB, by the names that the rules give them.
Parts = Mapping[str, float]
# All that a fight can add to an attack or take from it, besides his tactic.
_CIRCUMSTANCES = (
    *("position", "at_the_centre", "stunned", "busy", "second_choice", "surprised", "own_parry"),
    *("own_hits_taken", "own_wounds", "own_exhaustion", "own_penalty"),
)


class ObTeller:
    """The teller of the OBs of one fight's blows, which it knows by their numbers.

    A fighter's *own* OB becomes his *usual* one by his tactic, and that becomes a blow's by how things then stand.
    """

    def __init__(self, scenarios: BlowScenarios, blows: Sequence[Situations]) -> None:
        self._roster = roster = scenarios.roster
        joined = {
            part.name: np.concatenate([getattr(each, part.name) for each in blows]) for part in fields(Situations)
        }
        self._blows = Situations(**joined)
        calm = {name: np.zeros_like(joined[name]) for name in _CIRCUMSTANCES}
        usual = replace(self._blows, **calm, parrying=roster.is_lowered_by_parry[self._blows.attack])
        self._own = self._parts(roster.attacks.frame[self._blows.attack].drop(TACTIC_COLUMNS, strict=False))
        rolled = scenarios.whole(self._blows)
        self._usual, self._rolled = self._parts(scenarios.whole(usual)), self._parts(rolled)
        parry_db = read_name("parry_db", pipeline_for(rolled.columns, roster.rules).scenario)
        # For each blow, the OB that its target has moved to his DB.
        self.parried: list[int] = rolled.with_columns(parried=parry_db)["parried"].to_list()
        # For each attack, the first blow that was made with it. A parry can be larger against one foe than another.
        self._first: dict[int, int] = {}
        for blow, attack in enumerate(self._blows.attack.tolist()):
            self._first.setdefault(attack, blow)

    def usual(self, blow: int) -> str:
        """Tell how the attacker's tactic changes his own OB, or nothing if it does not. A second choice has no tactic."""
        if self._blows.second_choice[blow]:
            return ""
        first = self._first[self._blows.attack[blow]]
        own, usual = self._own[first], self._usual[first]
        terms = _terms(own, usual, self._words(first, busy=False))
        return f"{with_minus(_total(own))}{added_words(terms)} = {with_minus(_total(usual))}" if terms else ""

    def rolled(self, blow: int, ob: int) -> str:
        """Tell how a blow comes to have this OB, or nothing if it is his usual one."""
        attack, parts = self._blows.attack[blow], self._rolled[blow]
        words = self._words(blow, busy=bool(self._blows.busy[blow]))
        if self._blows.second_choice[blow]:
            start = self._own[blow]
            words["speed"] = "for a deliberate action"
        else:
            start = self._usual[self._first[attack]]
            is_larger = parts["parrying"] < start["parrying"]
            words["parrying"] = (
                "for a larger parry"
                if is_larger
                else "for a smaller parry"
                if parts["parrying"]
                else "for not parrying"
            )
            lacking = "for hurrying" if self._roster.attacks.is_shot[attack] else "for drawing"
            words["activity"] = (
                lacking if self._blows.busy[blow] else f"for {'more' if is_larger else 'less'} time spent parrying"
            )
        terms = _terms(start, parts, words) | {"for house rules": ob - _total(parts)}
        return f"{with_minus(_total(start))}{added_words(terms)}" if any(terms.values()) else ""

    def _parts(self, scenarios: pl.DataFrame) -> Sequence[Parts]:
        """Work out the parts of the OB in each row, before any house rule."""
        parts = pipeline_for(scenarios.columns, self._roster.rules).offense
        return scenarios.with_columns(**parts).select(list(parts)).fill_null(0).to_dicts()

    def _words(self, blow: int, *, busy: bool) -> dict[str, str]:
        """Word the parts of a blow's OB, where their own names would not do."""
        roster, attack = self._roster, int(self._blows.attack[blow])
        fighter, maneuver = roster.attacks.owner[attack], roster.attacks.frame["maneuver"][attack]
        takes_time = {
            "blocking": roster.timed and roster.blocks[fighter],
            "parrying": roster.timed and roster.parries.has_one[fighter, BY_TACTIC],
            "drawing": busy,
        }
        return {
            "speed": f"for a {SPEEDS[roster.attacks.speed[attack]]} action",
            "attack type": f"for a {roster.rules.settings.maneuvers.list[maneuver].kind} attack",
            "maneuver": f"for {maneuver.title()}",
            "activity": f"for the time spent {' and '.join(name for name, takes in takes_time.items() if takes)}",
            "parrying": "kept to parry",
            "own armor": "for armor",
            "position": f"for the {POSITIONS[self._blows.position[blow]]}",
            "target's state": "for a stunned foe",
            "static target": "for a surprised foe",
            "at the centre": "for the centre",
        }


def _total(parts: Parts) -> int:
    return math.floor(sum(parts.values()) + 0.5 + HAIR)


def _terms(before: Parts, after: Parts, words: Mapping[str, str]) -> dict[str, int]:
    """List what each part that changes does to the rounded total, by its words. So the terms always add up."""
    terms, so_far = {}, dict(before)
    for name in dict.fromkeys([*after, *before]):
        total = _total(so_far)
        so_far[name] = after.get(name, 0)
        if change := _total(so_far) - total:
            terms[words.get(name, f"for {name}")] = change
    return terms
