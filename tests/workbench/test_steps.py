"""Rules that are written in Polars, with `with_step`."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import rmlab as rm
from tests.helpers import one, with_table
from tests.oracle import open_roll

SWEEP = rm.grid(weapon=["broadsword", "fire bolt"], at=[1, 9, 20], ob=[-30, 60, 140])
# With no fumbles, every such swing reads the mace's table.
SWING = {"weapon": "mace", "at": 1, "ob": 50, "fumble": 0}


@pytest.fixture(scope="module")
def ten_hits(tmp_path_factory):
    """A mace does 10 hits at any total."""
    return with_table(tmp_path_factory.mktemp("tables"), "mace", {"1-150": "10"})


def double(results):
    return results.with_columns(hits=pl.col("hits") * 2)


def add_three(results):
    return results.with_columns(hits=pl.col("hits") + 3)


def one_more(results):
    return results.with_columns(hits=pl.col("hits") + (pl.col("total") - 150).clip(0) // 5)


def test_one_more_hit_for_each_5_over_150(tmp_path):
    plain = with_table(tmp_path, "mace", {"1-150": "10"})
    mine = plain.with_step(one_more)
    blow = rm.resolve(mine, dice=[98, 76], weapon="mace", at=1, ob=122)
    assert (blow.hits, blow.steps[-2]) == (39, "Your own rule (one more) makes that 39 hits.")
    exact = 10 + sum(p * (max(roll + 100 - 150, 0) // 5) for roll, p in open_roll().items())
    assert one(mine, weapon="mace", ob=100, fumble=0)["mean_hits"] == pytest.approx(float(exact), abs=1e-9)
    listed = rm.outcomes(rm.grid(weapon="mace", at=1, ob=100, fumble=0), mine)
    assert (listed["hits"] * listed["p"]).sum() == pytest.approx(float(exact), abs=1e-9)
    hero = rm.Fighter(weapon="mace", hit_points=500, ob=200)
    blows = rm.duel(hero, hero, mine, fights=20).blows().filter(~pl.col("fumble"))
    assert blows["hits"].to_list() == (10 + (blows["total"] - 150).clip(0) // 5).to_list()


def test_a_step_that_changes_nothing_changes_nothing(both):
    assert_frame_equal(
        rm.odds(SWEEP, both.with_step(lambda results: results)), rm.odds(SWEEP, both), abs_tol=1e-9, rel_tol=0
    )


def test_a_step_can_change_the_critical_and_armor_then_meets_it(ars):
    mine = ars.with_step(lambda results: results.with_columns(critical=pl.when(pl.col("hits") > 0).then(pl.lit("B"))))
    row = one(mine, weapon="mace", at=5, ob=60)
    assert row["p_b"] == row["p_crit"] == pytest.approx(row["p_hit"] * 0.7)
    with pytest.raises(rm.InputError, match="never holds"):
        mine.save("lost.toml")


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda r: r.head(3), "same rows"),
        (lambda r: None, "same rows"),
        (lambda r: r.with_columns(hits=pl.col("hits") / 7), "whole number"),
        (lambda r: r.with_columns(hits=-1), "gives hits -1"),
        (lambda r: r.with_columns(critical=pl.lit("Z")), 'gives critical "Z"'),
        (lambda r: r.with_columns(hits=pl.col("hist")), "fails on the columns"),
    ],
)
def test_a_bad_step_is_named(step, message):
    with pytest.raises(rm.InputError, match=f'the rule "mine" .*{message}'):
        one(rm.Rules.load().with_step(step, "mine"))


def test_odds_panels_and_aims_follow_a_variable_that_my_step_reads(tmp_path):
    extra = {"hits": 1}
    aim = 'name = "Mild"\nmeasure = "mean_hits"\nat_most = 12\nscenarios = { weapon = "mace", at = 1, fumble = 0 }'
    (tmp_path / "mild.toml").write_text(f"[[aims]]\n{aim}")
    rules = with_table(tmp_path, "mace", {"1-150": "10"}, tmp_path / "mild.toml").with_step(
        lambda results: results.with_columns(hits=pl.col("hits") + extra["hits"])
    )
    panel = rm.panel(x="at", weapon="mace", ob=50, fumble=0, rules=rules, controls=["ob"])
    for extra["hits"], holds in ((1, True), (5, False), (2, True)):
        panel.controls["ob"].value = 60
        panel.controls["ob"].value = 50
        assert one(rules, **SWING)["mean_hits"] == pytest.approx(10 + extra["hits"])
        assert panel.data.filter(rules="These rules")["value"].to_list() == pytest.approx([10 + extra["hits"]] * 20)
        assert rm.check_aims(rules)["holds"].to_list() == [holds]
        assert ("Holds" in panel.aims.list.value) == holds


@pytest.mark.parametrize(
    ("before", "after", "parts"),
    [
        ([(double, "a"), (add_three, "b")], [(add_three, "b"), (double, "a")], {"order of rules": 26 - 23}),
        ([(double, "a"), (add_three, "b")], [(add_three, "b")], {"steps.a": 13 - 23}),
        ([(double, "mine")], [(add_three, "mine")], {"steps.mine": 13 - 20}),
        ([], [(double, "mine"), (add_three, "mine")], {"steps.mine": 10, "steps.mine 2": 3}),
    ],
    ids=["reordered", "removed", "rewritten under its name", "two of one name"],
)
def test_a_split_adds_up_whatever_happens_to_my_steps(ten_hits, before, after, parts):
    sides = []
    for steps in (before, after):
        sides.append(ten_hits)
        for step, name in steps:
            sides[-1] = sides[-1].with_step(step, name)
    assert dict(rm.split(rm.grid(**SWING), *sides).select("setting", "part").rows()) == pytest.approx(parts)


def test_a_step_reaches_the_criticals_of_breaking_150(tmp_path):
    def no_e(results):
        return results.with_columns(pl.col("critical").str.replace("^E", "D"))

    aernth = with_table(tmp_path, "mace", {"1-149": "5A", "150": "20E"}, "aernth")
    past_150 = SWING | {"ob": 200}
    assert one(aernth, **past_150)["p_e"] == pytest.approx(1)
    row = one(aernth.with_step(no_e), **past_150)
    assert (row["p_e"], row["p_d"]) == pytest.approx((0, 1))


def test_a_column_that_my_step_adds_is_refused_and_not_ignored():
    with pytest.raises(rm.InputError, match=r'"mine" adds the column "stun".*write a formula'):
        one(rm.Rules.load().with_step(lambda results: results.with_columns(stun=0), "mine"))


def test_a_step_acts_after_the_formulas_for_hits_whichever_came_first(ten_hits):
    soak = {"house.soak.hits": "hits - 4"}
    for rules in (ten_hits.tune(soak).with_step(double), ten_hits.with_step(double).tune(soak)):
        assert one(rules, **SWING)["mean_hits"] == pytest.approx(12)
        assert rm.resolve(rules, dice=[50], **SWING).hits == 12


def test_a_formula_for_criticals_sees_the_critical_that_my_step_gave(ten_hits):
    rules = ten_hits.with_step(lambda results: results.with_columns(critical=pl.lit("C")))
    assert one(rules.tune({"house.mild.severity": "severity - 1"}), **SWING)["p_b"] == pytest.approx(1)
