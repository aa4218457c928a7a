"""Our model of the fumble table."""

import polars as pl
import pytest

from rmlab.core.tables.fumbles import KINDS, LOST_ROUNDS, NO_PARRY, OUT, SEVERITY, STUN, fumble_results
from rmlab.shipped import DATA
from tests.tools import fit_fumbles


@pytest.mark.parametrize("kind", KINDS)
def test_a_low_fumble_costs_nothing_more_and_the_highest_is_bad(kind):
    results = fumble_results()[KINDS.index(kind)]
    assert results.shape == (100, 6)
    assert not results[:25].any()
    assert results[-1, [STUN, SEVERITY, OUT]].any()
    assert 1 <= (results[:, SEVERITY] > 0).sum() + results[:, OUT].sum() <= 2 or kind == "pole arm"
    assert (results[:, NO_PARRY] <= results[:, [LOST_ROUNDS, STUN]].max(axis=1)).all()


@pytest.mark.usefixtures("reference_folder")
def test_a_one_handed_fumble_costs_what_the_reference_says():
    # By hand: 5 rolls lose one round and 34 lose two; 5 stun for two rounds and 9 for three; 5 + 2 × 5 + 3 × 4 bar a parry.
    totals = fumble_results()[KINDS.index("one hand")].sum(axis=0)
    assert totals[[LOST_ROUNDS, STUN, NO_PARRY]].tolist() == [5 + 2 * 34, 2 * 5 + 3 * 9, 27]


@pytest.mark.usefixtures("reference_folder")
def test_the_fumbles_are_our_fit_and_as_close_as_the_docs_say():
    assert (DATA / "fumbles.toml").read_text("utf-8").endswith("\n".join(map(fit_fumbles.as_toml, KINDS)))
    worst = fit_fumbles.errors().select(pl.col("chance", "mean", "in_order").max().round(3)).row(0)
    assert worst == pytest.approx((0.01, 0.005, 0.48))
