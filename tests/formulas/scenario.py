"""One attack for formulas to read."""

import polars as pl

from rmlab.core.house.formulas.formula import parse
from rmlab.core.house.formulas.vocabulary import Name

ARMORS = ["none", "soft leather", "chain", "plate"]
WEAPONS = {"broadsword": "broadsword", "sword": "broadsword", "mace": "mace", "none": None}
NAMES = {
    **dict.fromkeys(["hits", "at", "ranks", "round", "zero", "épée"], Name("number")),
    "attacker_st": Name("number"),
    "wear": Name("number", is_share=True),
    "surprised": Name("switch"),
    "armor": Name("choice", {armor.replace(" ", ""): armor for armor in ARMORS}),
    "weapon": Name("choice", WEAPONS),
    "parry_weapon": Name("choice", WEAPONS),
    "shield": Name("choice", {"wall": "wall", "none": None}),
}
ELSEWHERE = {"total": "is not known until the attack is rolled"}
ATTACK = pl.select(
    hits=pl.lit(14, dtype=pl.UInt8),
    at=13,
    ranks=12,
    round=12,
    zero=0.0,
    attacker_st=3,
    wear=0.5,
    épée=2,
    surprised=True,
    armor=pl.lit("chain", dtype=pl.Enum(ARMORS)),
    weapon=pl.lit("broadsword", dtype=pl.Enum(["mace", "broadsword"])),
    parry_weapon=pl.lit("broadsword", dtype=pl.Enum(["broadsword"])),
    shield=pl.lit(None, dtype=pl.String),
)


def formula(text, wants="number", dice=False):
    return parse(text, NAMES, wants=wants, dice=dice, elsewhere=ELSEWHERE)
