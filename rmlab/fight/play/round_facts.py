"""Gather what the house rules for each round read of the fighters."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
import polars as pl

from rmlab.core.engine.arrays import Bools, Ints
from rmlab.core.house.changes import TENDS
from rmlab.core.house.own_names import ACTIONS, PATIENT
from rmlab.fight.play.batch import Batch
from rmlab.fight.play.facing import foes_on
from rmlab.fight.play.house_rules import hits_lost, rounds_left
from rmlab.fight.play.patients import rounds_left_to_live
from rmlab.fight.play.state import ALREADY, STANDING

Column = np.ndarray | pl.Series
_ACTIONS = pl.Series(ACTIONS, dtype=pl.Enum(ACTIONS))


class RoundFacts:
    """How everyone stands as a round starts. `engaged` says who is in melee, or is to take a foe in it.

    Nobody is `tended` until it has been settled who tends whom.
    """

    def __init__(self, batch: Batch, now: int, engaged: Bools) -> None:
        self._batch, state, roster = batch, batch.state, batch.roster
        self.tended = np.zeros_like(engaged)
        self._readers: dict[str, Callable[[Ints], Column]] = {
            "hits_taken": lambda at: state.hits[at],
            "stun": lambda at: rounds_left(batch, state.stun_until[at], now),
            "must_parry": lambda at: rounds_left(batch, state.must_parry_until[at], now),
            "no_parry": lambda at: rounds_left(batch, state.no_parry_until[at], now),
            "recovering": lambda at: rounds_left(batch, state.recovered_at[at], now),
            "ob": lambda at: roster.attacks.own_ob[roster.attacks.melee[state.who[at]]],
            "bleed": lambda at: state.later_bleed[at],
            "penalty": lambda at: state.penalty[at],
            "disarmed": lambda at: state.who[at] // roster.armed_count,
            "action": lambda at: _ACTIONS.gather(state.action[at]),
            "parry_share": lambda at: roster.parries.own_share[state.who[at]],
            TENDS: lambda at: np.zeros(len(at), dtype=np.int32),
            "round": lambda at: np.full(len(at), batch.round),
            "hit_points": lambda at: roster.hit_points[state.who[at]],
            "target_in_party": lambda at: state.in_party[at],
            "engaged": lambda at: engaged[at],
            "tended": lambda at: self.tended[at],
            "surprised": lambda at: state.surprised[at],
            "foes_on_him": lambda at: self.foes_on[at],
            "friends_out": lambda at: batch.to_sides(*self._shares_out())[at],
            "foes_out": lambda at: batch.to_sides(*self._shares_out()[::-1])[at],
            "foe_stun": lambda at: rounds_left(batch, state.stun_until[batch.foe_of(at)], now) * batch.foe_stands(at),
            "foe_weapon": self._foe_weapon,
            "foe_hits_lost": lambda at: hits_lost(batch, batch.foe_of(at)) * batch.foe_stands(at),
            # These three are read only of a patient.
            "down": lambda at: state.down[at] != STANDING,
            "out": lambda at: state.is_out[at],
            "rounds_left": lambda at: rounds_left_to_live(batch, at),
        }

    def columns(self, names: Iterable[str], at: Ints, patients: Ints) -> dict[str, Column]:
        """Gather some of the pipeline's columns for these fighters, who have these patients."""
        return {
            name: self.read(name.removeprefix(PATIENT), patients if name.startswith(PATIENT) else at) for name in names
        }

    def read(self, name: str, at: Ints) -> Column:
        state, roster = self._batch.state, self._batch.roster
        if name in self._readers:
            return self._readers[name](at)
        if name in roster.guards.columns:
            return roster.guards[name].gather(state.who[at])
        return np.asarray(state.traits[at, roster.traits.place_of(name)])

    @cached_property
    def foes_on(self) -> Ints:
        return foes_on(self._batch)

    def _shares_out(self) -> np.ndarray:
        """Give the share of each side that has fallen or fled, of those who have stood in the fight."""
        began = np.maximum(self._batch.count_by_side(self._batch.state.down != ALREADY), 1)
        return np.asarray((began - self._batch.standing()) / began)

    def _foe_weapon(self, at: Ints) -> pl.Series:
        batch = self._batch
        weapons = batch.roster.guards["parry_weapon"].gather(batch.state.who[batch.foe_of(at)])
        return pl.select(pl.when(pl.Series(batch.foe_stands(at))).then(weapons)).to_series()
