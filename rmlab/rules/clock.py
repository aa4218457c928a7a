"""Aernth's second-by-second initiative, in our reconstruction."""

import polars as pl

from rmlab.rulekit.columns import IntoExpr, Listed, Number
from rmlab.rulekit.rounding import halves_up
from rmlab.rulekit.scenario import pick
from rmlab.rules.book import COLUMNS
from rmlab.ruleset.value import Rules, given_rules

GUARDS = {"block": "block", "half parry": "half", "full parry": "full"}
ACTION = Listed(
    "action", "Action", "What an actor does.", usual="melee attack", source=lambda s: [*s.clock.actions, *GUARDS]
)


def action_seconds(
    action: IntoExpr, qu: IntoExpr = 0, *, speed: IntoExpr = None, rules: Rules | None = None
) -> pl.Expr:
    """How long an action takes, to the nearest half second. A block or a parry takes its share of ten seconds.

    >>> swings = pl.DataFrame({"action": "melee attack", "qu": [-5, 0, 14]})
    >>> swings.select(action_seconds("action", "qu")).to_series().to_list()
    [9.5, 9.0, 8.0]
    """
    rules = given_rules(rules)
    clock, actions = rules.settings.clock, ACTION.expr(action, rules)
    slowest = 1 - clock.scale - clock.roll
    quickness = (
        Number("qu", "Quickness", "", slowest, advice=", or the action would never end").expr(qu, rules).fill_null(0)
    )
    base = pick(actions, [*(entry.seconds for entry in clock.actions.values()), *[None] * len(GUARDS)])
    pace = pick(COLUMNS["speed"].expr(speed, rules), dict(clock.speed).values()).fill_null(clock.speed.normal)
    ticks = halves_up(base * pace * clock.scale / (clock.scale + clock.roll + quickness) / clock.tick).clip(1)
    shares = [getattr(rules.settings.parry.activity, guard) / 100 for guard in GUARDS.values()]
    guard_ticks = halves_up(pick(actions, [*[None] * len(clock.actions), *shares]) * clock.round / clock.tick)
    return (pl.coalesce(ticks, guard_ticks) * clock.tick).round(9).alias("seconds")
