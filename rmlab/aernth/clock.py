"""Time actions on Aernth's half-second clock, one by one or for several actors."""

from collections.abc import Iterable, Mapping

import polars as pl

from rmlab.core.rule_set import RulesLike, given_rules
from rmlab.core.rules.aernth.clock import GUARDS
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import IntoExpr, Listed, Number
from rmlab.core.rules.rmss.modifiers import SPEEDS
from rmlab.errors import CodeName, InputError, quote
from rmlab.names import match

Plans = Mapping[str, tuple[float, Iterable[str]]]

_ACTION = Listed("action", "Action", "What an actor does.", source=lambda settings: [*settings.clock.actions, *GUARDS])


def action_seconds(action: IntoExpr, qu: IntoExpr = 0, *, speed: IntoExpr = None, rules: RulesLike = None) -> pl.Expr:
    """Work out how long an action takes on Aernth's clock, to the nearest half second. The times are our reconstruction.

    Parameters
    ----------
    action
        One of `clock.actions`, or "block", "half parry" or "full parry"; or a column of them.
    qu
        The actor's Quickness bonus.
    speed
        "snap", "normal" or "deliberate"; normal if not given.
    rules
        The rule set, or its name; RMSS if not given, which has every rule's usual numbers.

    Returns
    -------
    Expr
        Named `seconds`.

    Examples
    --------
    >>> swings = pl.DataFrame({"action": "melee attack", "qu": [-5, 0, 14]})
    >>> swings.select(action_seconds("action", "qu")).to_series().to_list()
    [9.5, 9.0, 8.0]
    """
    rules = given_rules(rules)
    clock = rules.settings.clock
    quickness = Number("qu", "Quickness", "", 1 - clock.scale - clock.roll, advice=", or the action would never end")
    checked = _ACTION.expr(action, rules), quickness.expr(qu, rules).fill_null(0), COLUMNS["speed"].expr(speed, rules)
    return clock.seconds(*checked, rules.settings.timed_parries.activity).alias("seconds")


def timeline(plans: Plans | pl.DataFrame, rules: RulesLike = None) -> pl.DataFrame:
    """List when each action starts and ends, in the order in which they take effect. The times are our reconstruction.

    Parameters
    ----------
    plans
        Each actor's Quickness bonus and actions, each with a speed in front if it is not normal. It may also be a frame
        of `actor`, `qu`, `action` and `speed`.
    rules
        The rule set, or its name; RMSS if not given, which has every rule's usual numbers.

    Returns
    -------
    DataFrame
        A row for each action, with its `seconds`, `start` and `end`. Of two that end together, the quicker actor's is first.

    Examples
    --------
    >>> plans = {"Gunther": (7, ["snap load composite bow", "snap missile attack"]), "Orc": (0, ["melee attack"])}
    >>> timeline(plans).select("actor", "start", "end").rows()
    [('Gunther', 0.0, 3.0), ('Gunther', 3.0, 7.0), ('Orc', 0.0, 9.0)]
    """
    rules = given_rules(rules)
    frame = plans if isinstance(plans, pl.DataFrame) else _as_frame(plans)
    if missing := {"actor", "qu", "action"} - set(frame.columns):
        raise InputError(f'the column "{min(missing)}" is missing; a timeline needs actor, qu and action')
    if frame["action"].has_nulls():
        row = f"row {frame['action'].is_null().arg_true()[0]}"
        raise InputError(CodeName("action"), f" in {row} is empty", place=row)
    seconds = action_seconds("action", "qu", speed="speed" if "speed" in frame.columns else None, rules=rules)
    end = pl.col("seconds").cum_sum().over("actor").round(9)
    timed = frame.with_columns(seconds).with_columns(start=end - pl.col("seconds"), end=end)
    return timed.sort("end", -COLUMNS["qu"].expr("qu", rules).fill_null(0), maintain_order=True)


def _as_frame(plans: Plans) -> pl.DataFrame:
    """Turn each actor's plan into a row for each action, with the speed split off."""
    rows = []
    try:
        for actor, (qu, actions) in plans.items():
            for text in [actions] if isinstance(actions, str) else actions:
                first, _, rest = text.strip().partition(" ")
                speed = match(first, SPEEDS)
                rows.append((str(actor), float(qu), rest if speed else text, speed or "normal"))
    except (AttributeError, TypeError, ValueError):
        raise InputError(
            f'plans is {quote(plans)}; give them like {{"Gunther": (7, ["snap melee attack"])}}', value=plans
        ) from None
    return pl.DataFrame(
        rows, {"actor": pl.String, "qu": pl.Float64, "action": pl.String, "speed": pl.String}, orient="row"
    )
