"""Refit our model of criticals to the reference, and print its error: python -m tests.tools.fit_criticals"""

from functools import cache

import numpy as np
import polars as pl

from rmlab.files import DATA
from rmlab.tables.cells import TYPES
from rmlab.tables.criticals import EFFECTS, SIZED, modelled
from rmlab.tables.fit_criticals import fit_effect, fit_threshold
from tests import reference
from tests.tools.fit_tables import inline

# The reference records deaths for five types. Each other borrows the nearest's, so many severities lower.
BORROWED = {"cold": ("heat", 0), "electricity": ("heat", 0), "sweeps": ("grapple", 0), "tiny": ("slash", 2)}
BORROWED |= dict.fromkeys(["unbalance", "brawling", "strikes", "impact"], ("krush", 0))
SIZES = {
    "hits": pl.col("hits"),
    "stun": pl.max_horizontal("stun_rounds", "no_parry_rounds"),
    "no_parry": pl.col("no_parry_rounds"),
    "must_parry": pl.col("must_parry_rounds"),
    "bleed": pl.col("bleed"),
    "penalty": pl.col("penalty").abs() * pl.col("penalty_rounds").is_null(),
    "out": pl.col("out_rounds").is_not_null() | pl.col("death_in_rounds").is_not_null(),
    "death": pl.col("death_in_rounds").is_not_null(),
}


@cache
def rows():
    return pl.read_csv(reference.FOLDER / "critical-effects.csv", infer_schema_length=None)


def observed(kind, letter, effect):
    """The chance and the mean of an effect at each roll. Alternatives, such as with and without a helmet, share it."""
    source = "foundry" if effect in SIZED else "labcabrera"
    entries = rows().filter(pl.col("source").str.starts_with(source), critical=kind, severity=letter)
    entries = entries.with_columns(
        size=SIZES[effect].cast(float).fill_null(0), plain=pl.col("condition").fill_null("note") == "note"
    )
    chance, mean = np.zeros(100), np.zeros(100)
    for (low, high, _), group in entries.group_by("roll_from", "roll_to", "plain"):
        chance[low - 1 : high] += (group["size"] > 0).mean()
        mean[low - 1 : high] += group["size"].mean()
    return chance.clip(0, 1), mean if effect in SIZED else mean.clip(0, 1)


def as_toml(kind):
    lender, lower = BORROWED.get(kind, (kind, 0))
    lines = ["# Fitted by rmlab.tables.fit_criticals. Each pair is a value at the rolls 1 and 100. See docs/fights.md."]
    lines += [f'deaths_of = "{lender}"'] * (lender != kind)
    for step, letter in enumerate("ABCDE"):
        lines += [
            "",
            f"[{letter}]",
            *(f"{effect} = {inline(fit_effect(*observed(kind, letter, effect)))}" for effect in SIZED),
        ]
        lines += [
            f"{e}_from = {fit_threshold(observed(lender, 'ABCDE'[max(step - lower, 0)], e)[0])}"
            for e in ("out", "death")
        ]
    return "\n".join(lines) + "\n"


def errors():
    """For each type, severity and effect: the error in its chance, in its mean, and in its mean at a single roll."""
    found = []
    for kind in TYPES.values():
        for step, letter in enumerate("ABCDE"):
            for index, effect in enumerate(EFFECTS):
                if effect in SIZED or kind not in BORROWED:
                    chance, mean = observed(kind, letter, effect)
                    ours, size = modelled(kind).chance[step, :, index], modelled(kind).size[step, :, index]
                    gaps = (
                        abs(ours.mean() - chance.mean()),
                        abs((ours * size).mean() - mean.mean()),
                        abs(ours * size - mean).mean(),
                    )
                    found.append((effect, mean.mean(), *gaps))
    return pl.DataFrame(found, ["effect", "typical", "chance", "mean", "at_a_roll"], orient="row")


if __name__ == "__main__":
    for kind in TYPES.values():
        (DATA / "criticals" / f"{kind}.toml").write_text(as_toml(kind), "utf-8")
    print(
        errors()
        .group_by("effect", maintain_order=True)
        .agg(pl.all().mean().round(4), worst_mean=pl.col("mean").max().round(3))
    )
