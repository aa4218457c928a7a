"""Every blow of some fights as a frame, from their chronicle."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from rmlab.core.rules.rmss.encounter import POSITIONS
from rmlab.core.tables.cells import CRITICALS, spell_out
from rmlab.fight.chronicle import Entry, Struck
from rmlab.fight.roster import Roster
from rmlab.fight.state import CAUSES

_COLUMNS = {
    **dict.fromkeys(("fight", "round", "time"), pl.Int64),
    **dict.fromkeys(("attacker", "target", "weapon", "position"), pl.String),
    "feet": pl.Float64,
    **dict.fromkeys(("roll", "ob", "db", "range_modifier", "modifier", "total"), pl.Int64),
    **dict.fromkeys(("fumble", "absorbed"), pl.Boolean),
    "hits": pl.Int64,
    "criticals": pl.String,
    **dict.fromkeys(("armor_damage", "taken"), pl.Int64),
    "down": pl.String,
    "dead": pl.Boolean,
}


def list_blows(chronicle: Sequence[Entry], roster: Roster, names: Sequence[str]) -> pl.DataFrame:
    struck = [entry for entry in chronicle if isinstance(entry, Struck)]
    if not struck:
        return pl.DataFrame(schema=_COLUMNS)
    blows = pl.concat((each.blows for each in struck), how="vertical_relaxed").with_row_index("blow")
    firsts = np.cumsum([0, *(each.blows.height for each in struck[:-1])])
    wounds = {
        "blow": np.concatenate([first + each.wounds.attack for first, each in zip(firsts, struck, strict=True)]),
        "code": np.concatenate([each.wounds.code for each in struck]),
    }
    criticals = (
        pl.DataFrame(wounds)
        .group_by(pl.col("blow").cast(blows["blow"].dtype))
        .agg(criticals=_named("code", [spell_out(each) for each in CRITICALS]).str.join(", "))
    )
    in_melee = pl.lit(pl.Series(~roster.attacks.is_shot)).gather("attack")
    return (
        blows.join(criticals, on="blow", how="left")
        .sort("fight", "blow")
        .with_columns(
            attacker=_named("attacker", names),
            target=_named("target", names),
            weapon=_named("attack", [arm.weapon for arm in roster.attacks.arms]),
            position=pl.when(in_melee).then(_named("position", POSITIONS)),
            down=_named("down", [None, *CAUSES[1:]]),
        )
        .select(list(_COLUMNS))
    )


def _named(column: str, names: Sequence[str | None]) -> pl.Expr:
    return pl.col(column).replace_strict(dict(enumerate(names)), return_dtype=pl.String)
