"""Random tables and scenarios, for holding the package against the oracle."""

import random

from hypothesis import strategies as st

from tests import oracle
from tests.helpers import table_text


def table(weapon, seed):
    """A table with no order in it, as a file's text and as the oracle's twenty columns."""
    rng = random.Random(seed)
    kind = oracle.WEAPONS[weapon].kind
    top = 95 if kind == "ball" else 150

    def cells():
        criticals = ["", "", rng.choice("ABCDE") + "T", rng.choice("ABCDEFGHIJ") + rng.choice(["", "S", "K", "G", "I"])]
        return [(rng.choice([0, rng.randrange(60)]), rng.choice(criticals)) for _ in range(20)]

    starts = sorted({rng.choice([1, 1, 5, 40]), *rng.sample(range(41, top + 1), rng.randrange(12))})
    rows = {(low, high - 1): cells() for low, high in zip(starts, [*starts[1:], top + 1], strict=True)}
    spans = {"bolt": [(100, 100)], "ball": [(96, 97), (98, 99), (100, 100)]}.get(kind) or rng.choice(
        [[], [], [(66, 66)]]
    )
    unmodified = {span: cells() for span in spans}

    def spread(source, at):
        return {total: row[at] for (low, high), row in source.items() for total in range(low, high + 1)}

    labelled = {f"{low}-{high}": row for (low, high), row in rows.items()}
    labelled |= {f"UM {low}-{high}": row for (low, high), row in unmodified.items()}
    text = table_text({label: [f"{hits}{critical}" for hits, critical in row] for label, row in labelled.items()})
    return text, {at + 1: oracle.Column(spread(rows, at), spread(unmodified, at)) for at in range(20)}


def write_tables(folder, seed):
    """A random table for each of the oracle's weapons, and their columns by weapon and AT."""
    columns = {}
    for weapon in oracle.WEAPONS:
        text, columns[weapon] = table(weapon, f"{weapon} {seed}")
        (folder / f"{weapon}.csv").write_text(text, "utf-8")
    return columns


def maybe(strategy):
    return st.none() | strategy


halves = st.integers(-100, 500).map(lambda n: n / 2)
scenarios = st.fixed_dictionaries(
    {
        "weapon": st.sampled_from(list(oracle.WEAPONS)),
        "at": st.integers(1, 20),
        "ob": maybe(halves | st.sampled_from([-2000.0, 700.0, 3000.0])),
        "db": maybe(halves),
        "modifier": maybe(st.integers(-60, 60)),
        "ranks": maybe(st.integers(0, 45)),
        "category_ranks": maybe(st.integers(0, 45)),
        "distance": st.sampled_from([None] * 8 + [0.0, 10.0, 10.5, 24.5, 50.0, 87.5, 400.0, 401.0]),
        "size": maybe(st.sampled_from(["small", "medium", "large", "huge"])),
        "degree": maybe(st.integers(1, 4)),
        "fumble": st.sampled_from([None] * 6 + [0, 8, 70, 97]),
        "magic_armor": maybe(st.booleans()),
        "armor_wear": maybe(st.integers(0, 10).map(lambda n: n / 10)),
    }
)
