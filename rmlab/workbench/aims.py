"""Which of a rule set's balance aims hold."""

from collections.abc import Callable, Mapping
from itertools import combinations_with_replacement

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.engine.arrays import Floats
from rmlab.engine.grid import grid, grid_height
from rmlab.engine.odds import one_result
from rmlab.engine.scenarios import slip_for
from rmlab.errors import InputError, hint, named, quote
from rmlab.fight.duel import ROUNDS
from rmlab.fight.fighter import Fighter, built_in_fighters, built_in_roster
from rmlab.fight.simulate import SUMMARY, Arena
from rmlab.names import match
from rmlab.rulekit.rounding import HAIR
from rmlab.rules.book import COLUMNS
from rmlab.ruleset.aims import Aim
from rmlab.ruleset.value import Rules, given_rules
from rmlab.workbench.compare import METRICS

_SAMPLED = ("mean_rounds", "p_win", "p_loss", "p_draw", "p_death", "p_subdue")


def check_aims(rules: Rules | None, *, sampled: bool = True) -> pl.DataFrame:
    """Which of a rule set's aims hold.

    An aim is an `[[aims]]` entry of a rule file, which says what the rules are meant to do.

    Parameters
    ----------
    rules
        The rule set whose aims are checked. None is base RMSS.
    sampled
        Whether to run the aims about duels, which take longer. Without it their `holds` and `sure` are null.

    Returns
    -------
    DataFrame
        A row for each `aim`: whether it `holds`, whether that is `sure`, and what was `found`. An aim about duels
        is judged by its estimate, and is not sure if its 95% interval takes in a bound.

    Examples
    --------
    >>> import rmlab as rm
    >>> import tempfile
    >>> from pathlib import Path
    >>> aim = '''
    ... [[aims]]
    ... name = "A mace seldom fumbles"
    ... measure = "p_fumble"
    ... scenarios = { weapon = "mace", at = 1 }
    ... at_most = 0.05
    ... '''
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "mine.toml").write_text(aim)
    ...     rm.check_aims(rm.Rules.load(Path(folder, "mine.toml"))).select("aim", "holds").rows()
    [('A mace seldom fumbles', True)]
    """
    rules, rows = given_rules(rules), []
    _check_size([aim for aim in rules.aims if not aim.sampled], _scenario_count, limits.AIM_SCENARIOS, "scenarios")
    if sampled:
        duels = [aim for aim in rules.aims if aim.sampled]
        _check_size(duels, lambda aim: aim.fights * len(_pairings(aim, rules)), limits.AIM_FIGHTS, "fights")
    for aim in rules.aims:
        try:
            _check_bounds(aim)
            found = (
                _exact(aim, rules) if not aim.sampled else _sampled(aim, rules) if sampled else (None, None, "not run")
            )
        except InputError as error:
            raise InputError(f"aim {quote(aim.name)}: {error}") from None
        rows.append((aim.name, *found))
    return pl.DataFrame(
        rows, {"aim": pl.String, "holds": pl.Boolean, "sure": pl.Boolean, "found": pl.String}, orient="row"
    )


def _check_size(aims: list[Aim], size: Callable[[Aim], int], most: int, what: str) -> None:
    if (total := sum(map(size, aims))) > most:
        largest = max(aims, key=size)
        raise InputError(
            f"the aims ask for {total:,} {what}, and the limit is {most:,}; "
            f"aim {quote(largest.name)} is the largest, with {size(largest):,}"
        )


def _scenario_count(aim: Aim) -> int:
    given = dict(aim.scenarios or {})
    return grid_height(given) + (grid_height(given | aim.no_more_than) if aim.no_more_than else 0)


def _pairings(aim: Aim, rules: Rules) -> list[tuple[int, int]]:
    """The duels of an aim, as places among its own two fighters or else among the built-in ones."""
    if aim.duel:
        return [(0, 1)]
    levels = [Fighter.load(name, rules).level for name in built_in_fighters()]
    return list(combinations_with_replacement([i for i, level in enumerate(levels) if level == aim.level], 2))


def _check_bounds(aim: Aim) -> None:
    """An aim that a chance stay under 40 could never fail."""
    is_chance = (match(aim.measure, [*METRICS, *_SAMPLED]) or "").startswith("p_")
    for bound in (aim.at_least, aim.at_most):
        if is_chance and bound is not None and bound > 1:
            raise InputError(f"{aim.measure} is a chance from 0 to 1, so {bound:g} is no bound for it; 40% is 0.4")


def _within(aim: Aim, low: float, high: float) -> bool:
    return (aim.at_least is None or low >= aim.at_least - HAIR) and (aim.at_most is None or high <= aim.at_most + HAIR)


def _exact(aim: Aim, rules: Rules) -> tuple[bool, bool, str]:
    measure, given, rivals = (
        named("measure", aim.measure, METRICS),
        dict(aim.scenarios or {}),
        dict(aim.no_more_than or {}),
    )
    if unknown := [name for name in (*given, *rivals) if name not in COLUMNS]:
        raise InputError(
            f"the column {quote(unknown[0])} is unknown; {hint(slip_for(unknown[0]) or unknown[0], COLUMNS)}"
        )
    shared = {name: values for name, values in given.items() if name not in rivals}

    def measured(varied: Mapping[str, object]) -> Floats:
        """A row for each situation that the two sides share."""
        values = one_result(grid(**{**shared, **varied}), rules, measure)
        if values.is_empty() or values.has_nulls():
            raise InputError(f"it needs scenarios that each have a {measure}")
        table = values.to_numpy().reshape(grid_height(shared), -1)
        return np.asarray(table.mean(keepdims=True)) if aim.over == "mean" else table

    own = measured({name: given[name] for name in rivals if name in given})
    low, high = float(own.min()), float(own.max())
    holds, found = _within(aim, low, high), f"{measure} is {low:.4g}"
    if low != high:
        found += f" to {high:.4g}"
    if rivals:
        other = measured(rivals)
        worst = int(np.argmax(own.max(axis=1) - other.min(axis=1)))
        holds = holds and bool(own[worst].max() <= other[worst].min() + HAIR)
        where = (
            ", ".join(f"{name} {quote(value)}" for name, value in grid(**shared).row(worst, named=True).items())
            if shared and aim.over == "each"
            else ""
        )
        found = f"{measure} is {own[worst].max():.4g} against {other[worst].min():.4g}"
        if where:
            found += f" at worst, with {where}"
    return holds, True, f"{found} (exact)"


def _sampled(aim: Aim, rules: Rules) -> tuple[bool, bool, str]:
    measure = named("measure", aim.measure, _SAMPLED)
    fighters = [Fighter.load(name, rules) for name in aim.duel] if aim.duel else built_in_roster(rules)
    lineups = _pairings(aim, rules)
    if not lineups:
        raise InputError(f"no built-in fighter has level {aim.level}; they have {sorted({f.level for f in fighters})}")
    row = (
        Arena.checked(fighters, lineups, 1, rules, aim.seed, 0, ROUNDS, shared_dice=False)
        .run(aim.fights)
        .select(SUMMARY)
        .row(0, named=True)
    )
    value, low, high = row[measure], row[f"{measure}_low"], row[f"{measure}_high"]
    sure = not any(bound is not None and low < bound < high for bound in (aim.at_least, aim.at_most))
    return _within(aim, value, value), sure, f"{measure} is {value:.4g} (sampled; {low:.4g} to {high:.4g})"
