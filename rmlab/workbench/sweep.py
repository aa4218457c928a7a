"""Sweep a fight's result against anything: a fighter's field, the number of foes, a setting or the distance."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import accumulate, islice, pairwise, product

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.core.engine.checks import whole_number
from rmlab.core.engine.grid import grid, is_many
from rmlab.core.rule_set import RulesLike, given_rules
from rmlab.errors import InputError, listing, quote
from rmlab.fight.arena import ROUNDS
from rmlab.fight.fights import Fights
from rmlab.fight.progress import part_of, watcher_for, watching
from rmlab.fight.sides import SideLike
from rmlab.workbench.varying import Matchup, Varied

MOST_COMBINATIONS = 1_000


def sweep(
    a: SideLike,
    b: SideLike,
    rules: RulesLike = None,
    *,
    vary: Mapping[str, object],
    fights: int = 20_000,
    seed: int = 0,
    distance: float = 0,
    rounds: int = ROUNDS,
) -> pl.DataFrame:
    """Sum up a fight for each combination of some values, sampled on the same dice.

    Every name and value is checked before a fight is played. The limits are 1,000 combinations and 20,000,000 fights in
    all.

    Parameters
    ----------
    a, b
        The two sides. Each is a fighter or a list of them: a Fighter, the name of a built-in or saved one, or a .toml
        file. Wins and losses are those of `a`.
    rules
        The rule set, or its name. None is base RMSS.
    vary
        The values of each thing to vary, by its name:

        - "a.ranks": a field of everyone on a side. "a.Galion.ranks" is that of those with this name, and "a.2.ranks"
          that of the second in the list.
        - "b.count": the number on a side, whose list is cut short or repeated to fit. "b.Orc.count" is the number of
          orcs, and leaves the others as they are.
        - "armor.base", "weapons.broadsword.fumble" or "house.soak.per_at": a setting, or a formula's number.
        - "distance".
    fights
        How many fights to play for each combination. Four times as many halve the intervals.
    seed
        The seed of the dice. Each row is what `duel` or `skirmish` gives with this seed.
    distance
        How many feet apart the two sides start, unless that is varied.
    rounds
        A fight that lasts this many rounds is a draw.

    Returns
    -------
    DataFrame
        A row for each combination, with a column for each name in `vary`, of which the first changes slowest. Then come
        `p_win`, `p_loss`, `p_draw`, `mean_rounds`, `p_death` (that anyone dies, on either side), `p_subdue` and
        `fights`. Each figure X has its 95% interval, from X_low to X_high. If the fights of any row left something out,
        such as a house rule that never acted, a last column `not_played` says what.

    Examples
    --------
    >>> import rmlab as rm
    >>> found = rm.sweep("knight", "orc", vary={"b.count": [1, 4]}, fights=200)
    >>> found["b.count"].to_list(), found["p_win"][0] > found["p_win"][1]
    ([1, 4], True)
    """
    start = Matchup.of(a, b, given_rules(rules), distance)
    values = _listed(vary)
    names = _meanings(start, list(values))
    combinations = _combinations(values)
    _check_the_size(len(combinations), fights)
    whole_number("seed", seed, 0, 2**63 - 1)
    whole_number("rounds", rounds, 0, limits.ROUNDS)

    matchups = []
    for combination in combinations:
        with _about(values, combination):
            matchups.append(start.but(dict(zip(names, combination, strict=True))))
    for combination, matchup in zip(combinations, matchups, strict=True):
        with _about(values, combination):
            matchup.check()
    rows = pl.concat(
        each.summary.with_columns(not_played=pl.lit(" ".join(each.not_played) or None, pl.String))
        for each in play_all(matchups, fights=fights, seed=seed, rounds=rounds)
    )
    return grid(**values).hstack(rows if rows["not_played"].count() else rows.drop("not_played"))


def play_all(matchups: Sequence[Matchup], *, fights: int, seed: int, rounds: int = ROUNDS) -> Iterator[Fights]:
    """Play each in turn, with one progress for them all."""
    _check_the_size(len(matchups), fights)
    sizes = [len(matchup.a) + len(matchup.b) for matchup in matchups]
    tell = watcher_for(fights * sum(sizes))
    ends = [seats / sum(sizes) for seats in accumulate(sizes, initial=0)]
    for matchup, (start, end) in zip(matchups, pairwise(ends), strict=True):
        with watching(part_of(tell, start, end)):
            found = matchup.play(fights=fights, seed=seed, rounds=rounds)
        yield found


def _listed(vary: object) -> dict[str, list[object]]:
    """Check `vary`, and list each name's values."""
    if not isinstance(vary, Mapping) or not vary:
        raise InputError(
            f'vary is {quote(vary)}; it must give the values of each name, like {{"a.ranks": [5, 10, 15]}}'
        )
    listed = {}
    for name, values in vary.items():
        given = islice(values, MOST_COMBINATIONS + 1) if is_many(values) else [values]
        listed[name] = [value.item() if isinstance(value, np.generic) else value for value in given]
        if not listed[name]:
            raise InputError(f"{quote(name)} has no values; give at least one")
        if len(listed[name]) > MOST_COMBINATIONS:
            raise InputError(f"{quote(name)} has over {MOST_COMBINATIONS:,} values, the limit for a sweep; use fewer")
    return listed


def _meanings(start: Matchup, names: list[str]) -> list[Varied]:
    """Find what each name varies, and refuse two names for one thing."""
    spelt: dict[Varied, str] = {}
    for name in names:
        if (first := spelt.setdefault(start.varied(name), name)) != name:
            raise InputError(f"{quote(first)} and {quote(name)} are the same thing; vary it once")
    return list(spelt)


def _combinations(values: Mapping[str, list[object]]) -> list[tuple[object, ...]]:
    if (total := math.prod(map(len, values.values()))) > MOST_COMBINATIONS:
        factors = " × ".join(f"{len(each):,} of {name}" for name, each in values.items())
        raise InputError(
            f"this sweep has {total:,} combinations ({factors}); the limit is {MOST_COMBINATIONS:,}. Use fewer values"
        )
    return list(product(*values.values()))


def _check_the_size(combinations: int, fights: int) -> None:
    if (total := combinations * whole_number("fights", fights, 1, limits.FIGHTS)) > limits.FIGHTS:
        raise InputError(
            f"this sweep has {total:,} fights in all, and the limit is {limits.FIGHTS:,}; use fewer values, or at most "
            f"{limits.FIGHTS // combinations:,} fights for each"
        )


@contextmanager
def _about(names: Iterable[str], combination: tuple[object, ...]) -> Iterator[None]:
    """Have an error say which combination it is about."""
    try:
        yield
    except InputError as error:
        values = listing((f"{name} = {quote(value)}" for name, value in zip(names, combination, strict=True)), "and")
        raise error.within(f"with {values}") from None
