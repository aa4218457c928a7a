"""How much should I parry? Win chances over both sides' tactics, best replies, and the equilibrium."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.attack.blow import paragraphs
from rmlab.attack.dice import Floats
from rmlab.errors import InputError, listing, named
from rmlab.fight.duel import ROUNDS, FighterLike, fight_source
from rmlab.fight.fighter import Fighter, as_fighter
from rmlab.fight.roster import tactic_problems
from rmlab.fight.simulate import SUMMARY, Z95, Arena
from rmlab.rules.columns import SPEEDS
from rmlab.rules.value import Rules, given_rules

SHARES = (0, 0.2, 0.4, 0.6, 0.8, 1)
Options = Sequence[Mapping[str, Any]] | str | None


def tactics(
    a: FighterLike,
    b: FighterLike,
    rules: Rules | None = None,
    *,
    options: Options = None,
    foe_options: Options = None,
    fights: int = 4000,
    seed: int = 0,
    distance: float = 0,
    rounds: int = ROUNDS,
) -> "Tactics":
    """So many duels for each pair of tactics, all on the same dice.

    `options` is "shares" of OB from 0 to 100%; or "declared", for each attack and half or full parry that the fighter
    knows, which is the default under Ars Certo; or a list of changes such as `{"parry_share": 0.3}`. `foe_options` is
    the same for `b`, and like `options` if not given.
    """
    rules = given_rules(rules)
    own, foes = (
        _variants(as_fighter(a, rules), options, rules),
        _variants(as_fighter(b, rules), foe_options or options, rules),
    )
    lineups = list(product(range(len(own)), range(len(own), len(own) + len(foes))))
    arena = Arena.checked([*own.values(), *foes.values()], lineups, 1, rules, seed, distance, rounds)
    return Tactics(arena, list(own), list(foes), arena.run(fights))


def _variants(fighter: Fighter, options: Options, rules: Rules) -> dict[str, Fighter]:
    plain: dict[str, Any] = {"parry": None, "parry_share": 0}
    if options is not None and not isinstance(options, str):
        if not 1 <= len(options) <= limits.TACTICS or not all(isinstance(option, Mapping) for option in options):
            raise InputError(
                f'options must be a list of 1 to {limits.TACTICS} changes to a fighter, such as {{"parry_share": 0.3}}'
            )
        made = [fighter.tune(rules, **plain | dict(option)) for option in options]
        distinct = len({each.tactic for each in made}) == len(made)
        return {
            each.tactic if distinct else ", ".join(f"{k} {v}" for k, v in option.items()): each
            for each, option in zip(made, options, strict=True)
        }
    if (
        named("options", options or ("declared" if rules.settings.parry.timed else "shares"), ("shares", "declared"))
        == "shares"
    ):
        tried = {f"{share:.0%}": plain | {"parry_share": share} for share in SHARES}
    else:
        attacks = [name for name in fighter.maneuvers if rules.settings.maneuvers.list[name].kind != "parry"] or [
            fighter.attack
        ]
        guards = {"no parry": plain} | {
            f"half {speed}": plain | {"parry": "half", "parry_speed": speed} for speed in SPEEDS
        }
        tried = {
            f"{attack.title()}, {name}": guard | {"attack": attack}
            for attack in attacks
            for name, guard in guards.items()
        }
        tried |= {f"Full {speed}": plain | {"parry": "full", "parry_speed": speed} for speed in SPEEDS}
    variants = {name: fighter.tune(rules, **change) for name, change in tried.items()}
    legal = {
        name: each
        for name, each in variants.items()
        if not tactic_problems(each, each.sidearm or each.weapon, each.attack, rules)
    }
    return dict(list(legal.items())[: limits.TACTICS]) or {fighter.tactic: fighter}


@dataclass(frozen=True, repr=False)
class Tactics:
    """A tactic's `score` is its chance to win, plus half its chance to draw."""

    arena: Arena
    own: list[str]
    foes: list[str]
    _fights: pl.DataFrame

    @cached_property
    def _scores(self) -> Floats:
        """By own tactic, foe's tactic and fight."""
        return np.asarray((self._fights["result"].to_numpy().reshape(len(self.own), len(self.foes), -1) + 1) / 2)

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row for each pair of tactics, with a duel's summary."""
        cells = self._fights.group_by(cell=pl.int_range(pl.len()) // self._scores.shape[2], maintain_order=True).agg(
            SUMMARY
        )
        pairs = pl.DataFrame(list(product(self.own, self.foes)), ["tactic", "foe_tactic"], orient="row")
        return pairs.with_columns(score=self._scores.mean(axis=2).ravel()).hstack(cells.drop("cell"))

    def best_reply(self, foe_tactic: str | None = None) -> pl.DataFrame:
        """Each own tactic against one of the foe's, or against his equilibrium mix; the best first.

        `as_good` is true for those that these fights cannot tell apart from the best, at 95%, fight by fight.
        """
        mix = (
            self._mixes[1]
            if foe_tactic is None
            else np.eye(len(self.foes))[self.foes.index(named("the foe's tactic", foe_tactic, self.foes))]
        )
        scores = np.einsum("ofn,f->on", self._scores, mix)
        means, root = scores.mean(axis=1), np.sqrt(scores.shape[1])
        behind, spread = scores[means.argmax()] - scores, Z95 * scores.std(axis=1) / root
        close = behind.mean(axis=1) <= Z95 * behind.std(axis=1) / root + 1e-12
        columns = {
            "tactic": self.own,
            "score": means,
            "score_low": (means - spread).clip(0),
            "score_high": (means + spread).clip(max=1),
            "as_good": close,
        }
        return pl.DataFrame(columns).sort("score", descending=True, maintain_order=True)

    @cached_property
    def _mixes(self) -> tuple[Floats, Floats]:
        payoff = self._scores.mean(axis=2)
        return safest_mix(payoff), safest_mix(1 - payoff.T)

    @property
    def equilibrium(self) -> pl.DataFrame:
        """For each side, the `share` of duels in which to use each tactic so that the other gains nothing by knowing it.

        It is exact for the sampled table, so it may move between tactics that cannot be told apart.
        """
        names = self.arena.fighters[0].name, self.arena.fighters[-1].name
        sides = zip((1, 2), names, (self.own, self.foes), self._mixes, strict=True)
        rows = [
            (side, name, tactic, share)
            for side, name, listed, mix in sides
            for tactic, share in zip(listed, mix.tolist(), strict=True)
        ]
        return pl.DataFrame(rows, ["side", "fighter", "tactic", "share"], orient="row").filter(pl.col("share") > 1e-9)

    @property
    def value(self) -> float:
        """The first side's score when both play the equilibrium."""
        return float(self._mixes[0] @ self._scores.mean(axis=2) @ self._mixes[1])

    @property
    def advice(self) -> str:
        mix = self.equilibrium.filter(side=1)
        used = [
            tactic + f" ({share:.0%} of the time)" * (mix.height > 1)
            for tactic, share in mix.select("tactic", "share").rows()
        ]
        others = [tactic for tactic in self.best_reply().filter("as_good")["tactic"] if tactic not in mix["tactic"]]
        doubt = f" These fights cannot tell that apart from {listing(others)}." * bool(others)
        return f"{mix['fighter'][0]} does best with {listing(used, 'and')}, for a score of {self.value:.0%}.{doubt}"

    def __repr__(self) -> str:
        return f"{self.advice}\n({self.arena.rules}; sampled from {self._scores.shape[2]:,} fights a cell; {fight_source(self.arena)})"

    def _repr_html_(self) -> str:
        return paragraphs(repr(self))


def safest_mix(payoff: Floats) -> Floats:
    """The mix of rows whose worst column is best.

    >>> safest_mix(np.array([[1.0, 0.0], [0.0, 0.5]])).round(3).tolist()
    [0.333, 0.667]
    """
    from scipy.optimize import linprog

    rows, columns = payoff.shape
    floor = np.hstack([-payoff.T, np.ones((columns, 1))])
    solved = linprog(
        [*[0] * rows, -1],
        A_ub=floor,
        b_ub=np.zeros(columns),
        A_eq=[[*[1] * rows, 0]],
        b_eq=[1],
        bounds=[*[(0, 1)] * rows, (None, None)],
    )
    mix: Floats = solved.x[:rows].clip(0)
    return mix
