"""Refit our model of fumbles to the reference, and print its error: python -m tests.tools.fit_fumbles"""

import numpy as np
import polars as pl

from rmlab.core.tables.cells import severity
from rmlab.core.tables.fumbles import EFFECTS, KINDS, LOST_ROUNDS, NO_PARRY, STUN, fumble_results
from rmlab.shipped import DATA
from tests import reference
from tests.tools.fit_tables import inline

HEADER = """\
# Our model of fumbles, fitted by tests/tools/fit_fumbles.py. See docs/tables.md.
# Each class of result has some `rolls` of the d100, from mild to bad, and the mean size of each effect over those rolls.
# All the rounds start together. `severity` is that of a critical on the fumbler himself, where 1 is an A.
"""
CLASSES = (
    "nothing more", "hurt", "loses rounds", "loses rounds with no parry", "stunned", "stunned and slow to recover",
    "stunned with no parry", "wounds himself", "out",
)  # fmt: skip


def observed(kind):
    """The size of each effect at each roll of the reference. One who cannot parry cannot for the rounds that he loses."""
    rolls = []
    for row in pl.read_csv(reference.FOLDER / "fumbles.csv").filter(kind=kind).iter_rows(named=True):
        no_parry = row["no_parry"] if row["can_parry"] else max(row["no_parry"], row["lost_rounds"])
        own = severity(row["own_critical"] or "")
        sizes = row["lost_rounds"], row["stun"], no_parry, row["mean_hits"], own, row["out"]
        rolls += [sizes] * (row["roll_to"] - row["roll_from"] + 1)
    return np.array(rolls)


def class_of(lost_rounds, stun, no_parry, hits, own_critical, out):
    if out:
        return "out"
    if own_critical:
        return "wounds himself"
    if stun and no_parry:
        return "stunned with no parry"
    if stun:
        return "stunned and slow to recover" if lost_rounds > stun else "stunned"
    if lost_rounds:
        return "loses rounds with no parry" if no_parry else "loses rounds"
    return "hurt" if hits else "nothing more"


def as_toml(kind):
    lines = [f'["{kind}"]']
    for name in CLASSES:
        if rolls := [sizes for sizes in observed(kind) if class_of(*sizes) == name]:
            means = {
                effect: round(mean, 2) for effect, mean in zip(EFFECTS, np.mean(rolls, axis=0), strict=True) if mean
            }
            lines.append(f'"{name}" = {inline({"rolls": len(rolls), **means})}')
    return "\n".join(lines) + "\n"


def errors():
    """For each kind and effect: the error in its chance, in its mean, and in its size with both laid out in order."""
    found = []
    for kind, ours in zip(KINDS, fumble_results(), strict=True):
        pairs = dict(zip(EFFECTS, zip(observed(kind).T, ours.T, strict=True), strict=True))
        pairs["no_attack"] = [rolls[:, [LOST_ROUNDS, STUN, NO_PARRY]].max(axis=1) for rolls in (observed(kind), ours)]
        for effect, (theirs, model) in pairs.items():
            gaps = (
                abs((model > 0).mean() - (theirs > 0).mean()),
                abs(model.mean() - theirs.mean()),
                abs(np.sort(model) - np.sort(theirs)).mean(),
            )
            found.append((kind, effect, theirs.mean(), *gaps))
    return pl.DataFrame(found, ["kind", "effect", "typical", "chance", "mean", "in_order"], orient="row")


if __name__ == "__main__":
    (DATA / "fumbles.toml").write_text("\n".join([HEADER, *map(as_toml, KINDS)]), "utf-8")
    worst = pl.col("chance", "mean", "in_order").max()
    print(errors().group_by("effect", maintain_order=True).agg(pl.col("typical").mean(), worst))
