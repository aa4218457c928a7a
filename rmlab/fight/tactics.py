"""Answer "How much should I parry?": win chances over both sides' tactics, best replies, and the equilibrium."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.core.engine.checks import whole_number
from rmlab.core.rule_set import RulesLike, given_rules
from rmlab.errors import named
from rmlab.fight.advice import advise
from rmlab.fight.arena import ROUNDS, Arena, fight_source, not_played_in
from rmlab.fight.equilibrium import FOE, OWN, Equilibrium, Pairings, find_equilibrium
from rmlab.fight.intervals import Z95, margin, summaries
from rmlab.fight.sides import FighterLike
from rmlab.fighters.fighter import as_fighter, with_weapons_named, with_weapons_of
from rmlab.fighters.parry_limit import limit_in_words
from rmlab.fighters.variants import Options, tries_all, variants, weapons_in
from rmlab.words import InSentences


def tactics(
    a: FighterLike,
    b: FighterLike,
    rules: RulesLike = None,
    *,
    options: Options = None,
    foe_options: Options = None,
    fights: int = 4000,
    seed: int = 0,
    distance: float = 0,
    rounds: int = ROUNDS,
) -> "Tactics":
    """How much should I parry? Find the best tactics for two fighters, sampled from duels on the same dice.

    Parameters
    ----------
    a, b
        The fighters. Each is a Fighter, a built-in fighter's name or a .toml file. Scores and advice are for `a`.
    rules
        The rule set, or its name. None is base RMSS.
    options
        Which tactics `a` tries. "all", the default under Ars Certo, is every legal attack with every way to parry
        and block. "shares", the default otherwise, is his own attack with a parry of 0 to 100% of his OB,
        at his own `parry_speed`. "declared" is each attack and half or full parry that he knows. It may also be
        a list of changes to the fighter, such as `[{"parry_share": 0.3}]`. A share is cut to what his weapon can parry
        with against the foe's.
    foe_options
        The same for `b`. None is the same as `options`.
    fights
        How many duels are fought for a pair of tactics.
    seed
        The seed of the dice. The same seed gives the same fights.
    distance
        How many feet apart the two sides start. At 0 they are in melee, and nobody shoots.
    rounds
        A fight that lasts this many rounds is a draw.

    Returns
    -------
    Tactics
        The `advice` in words, the `equilibrium`, the `table` of scores, and the `best_reply` to any tactic.

    Examples
    --------
    >>> import rmlab as rm
    >>> found = rm.tactics("guard", "orc", options=[{"parry_share": 0}, {"parry_share": 1}], fights=200)
    >>> found.own
    ['Forehand, no parry', 'Forehand, 100% parry']
    """
    rules = given_rules(rules)
    fights = whole_number("fights", fights, 1, limits.FIGHTS)
    first, second = as_fighter(a, rules), as_fighter(b, rules)
    rules = with_weapons_named(weapons_in(options) + weapons_in(foe_options), with_weapons_of([first, second], rules))
    own, foes = variants(first, second, options, rules), variants(second, first, foe_options or options, rules)
    lineups = list(product(range(len(own)), range(len(own), len(own) + len(foes))))
    arena = Arena.checked([*own.values(), *foes.values()], lineups, 1, rules, seed, distance, rounds)
    pairings = Pairings(arena, (len(own), len(foes)), fights)
    all_are_tried = tries_all(options, rules), tries_all(foe_options or options, rules)
    return Tactics(arena, list(own), list(foes), pairings, find_equilibrium(pairings), all_are_tried)


@dataclass(frozen=True, repr=False)
class Tactics(InSentences):
    """Two fighters' tactics tried against each other, as `tactics` gives them.

    A tactic is kept for the whole fight. Its score is its chance to win, plus half its chance to draw.

    Attributes
    ----------
    own, foes
        The names of the tactics that each side tried.
    advice
        What the first fighter should do, what the foe should, how that ends, and what these fights cannot tell.
    findings
        The same, as separate sentences.
    equilibrium
        For each `side` and `fighter`, the `share` of duels in which to use each `tactic`.
    value
        The first side's score when both play the equilibrium.
    table
        A row for each `tactic` and `foe_tactic`, with its `score` and a duel's summary.
    not_played
        What the duels left out, such as a house rule that never acted.
    arena
        The fighters, rules and seed that the duels were played with.

    Examples
    --------
    >>> import rmlab as rm
    >>> found = rm.tactics("guard", "orc", options=[{"parry_share": 0}, {"parry_share": 1}], fights=200)
    >>> found.table.height, 0 < found.value < 1
    (4, True)
    """

    arena: Arena
    own: list[str]
    foes: list[str]
    _pairings: Pairings
    _solved: Equilibrium
    _tries_all: tuple[bool, bool]

    @property
    def not_played(self) -> tuple[str, ...]:
        """What the duels left out, in sentences."""
        return not_played_in(self.arena)

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row for each pair of tactics, with a duel's summary. Of "all" tactics, the clearly beaten are left out."""
        own, foes = (
            self._solved.contenders[side] if self._tries_all[side] else range(self._pairings.counts[side])
            for side in (OWN, FOE)
        )
        summed = summaries(pl.concat(self._pairings.duels(product(own, foes))), self._pairings.fights)
        names = [(self.own[i], self.foes[j]) for i, j in product(own, foes)]
        pairs = pl.DataFrame(names, ["tactic", "foe_tactic"], orient="row")
        return pairs.with_columns(score=self._pairings.mean_scores(own, foes).ravel()).hstack(summed)

    def best_reply(self, foe_tactic: str | None = None) -> pl.DataFrame:
        """Rank the first fighter's tactics against one of the foe's.

        Parameters
        ----------
        foe_tactic
            One of the names in `foes`. None is the foe's equilibrium mix.

        Returns
        -------
        DataFrame
            A row for each `tactic`, the best first, with its `score` and the 95% interval from `score_low` to
            `score_high`. `as_good` is true for those that these fights cannot tell apart from the best, fight by fight.

        Examples
        --------
        >>> import rmlab as rm
        >>> found = rm.tactics("guard", "orc", options=[{"parry_share": 0}, {"parry_share": 1}], fights=200)
        >>> found.best_reply("Forehand, no parry")["tactic"][0]
        'Forehand, no parry'
        """
        mix = self._solved.mixes[FOE]
        if foe_tactic is not None:
            mix = {self.foes.index(named("the foe's tactic", foe_tactic, self.foes)): 1.0}
        scores = self._pairings.scores(OWN, range(len(self.own)), mix)
        means, root = scores.mean(axis=1), np.sqrt(scores.shape[1])
        behind, spread = scores[means.argmax()] - scores, margin(scores.std(axis=1), scores.shape[1])
        close = behind.mean(axis=1) <= Z95 * behind.std(axis=1) / root + 1e-12
        columns = {
            "tactic": self.own,
            "score": means,
            "score_low": (means - spread).clip(0),
            "score_high": (means + spread).clip(max=1),
            "as_good": close,
        }
        return pl.DataFrame(columns).sort("score", descending=True, maintain_order=True)

    @property
    def equilibrium(self) -> pl.DataFrame:
        """For each side, the `share` of duels in which to use each tactic so that the other gains nothing by knowing it.

        It holds for these sampled fights, so it may move between tactics that cannot be told apart.
        """
        names = self.arena.fighters[0].name, self.arena.fighters[-1].name
        sides = zip((1, 2), names, (self.own, self.foes), self._solved.mixes, strict=True)
        rows = [
            (side, name, listed[tactic], share) for side, name, listed, mix in sides for tactic, share in mix.items()
        ]
        return pl.DataFrame(rows, ["side", "fighter", "tactic", "share"], orient="row")

    @property
    def value(self) -> float:
        """The first side's score when both play the equilibrium."""
        return self._solved.value

    @cached_property
    def findings(self) -> tuple[str, ...]:
        """The advice, as separate sentences."""
        advice = advise(self._pairings, self._solved, (self.own, self.foes), all_were_tried=all(self._tries_all))
        a, b, rules = self.arena.fighters[0], self.arena.fighters[-1], self.arena.rules
        limits = [*limit_in_words(a, [b], rules, share=1), *limit_in_words(b, [a], rules, share=1)]
        return *advice, *(words for words in limits if words not in self.not_played)

    @property
    def advice(self) -> str:
        """What each fighter should do, how that ends, and which tactics these fights cannot tell apart."""
        return " ".join(self.findings)

    def __repr__(self) -> str:
        tried = f"{len(self.own)} tactics tried against {len(self.foes)}"
        if not all(self._tries_all):
            tried += ', where options="all" tries every attack and parry'
        sampled = f"sampled from {self._pairings.fights:,} fights a pair"
        source = f"({self.arena.rules}; {tried}; {sampled}; {fight_source(self.arena)})"
        return "\n".join([self.advice, *self.not_played, source])
