from itertools import pairwise
from math import isclose

import polars as pl
import pytest

import rmlab as rm
from rmlab.workbench import worth
from rmlab.workbench.compare import METRICS
from tests.helpers import with_table

SWEEP = rm.grid(weapon=["broadsword", "fire bolt"], at=[1, 9, 20], ob=[-160, -30, 60, 140, 330])
TRIED = range(-900, 1500)


def no_e(results):
    return results.with_columns(pl.col("critical").str.replace("^E", "D"))


def by_trying_every_ob(by_ob, ob, target):
    """The crossing nearest to `ob` of the straight lines between whole points."""
    if isclose(by_ob[ob], target, rel_tol=1e-11, abs_tol=1e-14):
        return 0
    crossings = []
    for (low, a), (_, b) in pairwise(by_ob.items()):
        if isclose(a, target, rel_tol=1e-11, abs_tol=1e-14):
            # Far below an attack, a 0 only means that the open-ended roll was not followed any further.
            if target > 1e-14 or low > ob:
                crossings.append(low - ob)
        elif min(a, b) < target < max(a, b):
            crossings.append(low - ob + (target - a) / (b - a))
    return min(crossings, key=abs, default=None)


def check_against_every_ob(scenarios, before, after, metric):
    found = rm.compare(scenarios, before, after, metric=metric)
    others = [name for name in scenarios.columns if name != "ob"]
    for values, rows in found.group_by(others):
        every = rm.odds(rm.grid(**dict(zip(others, values, strict=True)), ob=TRIED), before)
        by_ob = dict(every.select("ob", metric).rows())
        for ob, target, answer in rows.select("ob", f"{metric}_after", "ob_equivalent").rows():
            expected = by_trying_every_ob(by_ob, ob, target)
            if expected is None:
                assert answer is None or round(ob + answer) not in TRIED, (values, ob)
            else:
                assert answer == pytest.approx(expected, abs=1e-4), (values, ob)


@pytest.mark.parametrize("metric", METRICS)
def test_the_worth_is_the_nearest_that_trying_every_ob_gives(metric, both):
    check_against_every_ob(SWEEP, None, both, metric)
    check_against_every_ob(SWEEP, both, None, metric)


@pytest.mark.parametrize("metric", ["mean_hits", "sd_hits", "p_out", "p_stun", "p_absorbed"])
def test_a_table_that_rises_and_falls_and_worn_armor_hide_no_nearer_answer(metric, tmp_path):
    odd = with_table(tmp_path, "mace", {"1-150": "10"}, "ars-certo")

    def in_bands(results):
        band = pl.col("total").fill_null(0).clip(0, 150) // 12
        critical = pl.when(band % 5 == 0).then(pl.lit("E")).when(band < 9).then(pl.lit("A"))
        return results.with_columns(hits=(band * 7) % 11, critical=critical)

    odd = odd.with_step(in_bands)
    swings = rm.grid(weapon="mace", at=[5, 13], armor_wear=0.6, ob=range(-90, 170, 37))
    check_against_every_ob(swings, odd, odd.tune({"armor.base": 23}), metric)


def test_milder_criticals_are_worth_nothing_in_hits_and_a_penalty_in_ending_the_fight():
    swings, milder = rm.grid(weapon="broadsword", at=[1, 13], ob=[40, 90]), rm.Rules.load().with_step(no_e)
    assert rm.compare(swings, None, milder)["ob_equivalent"].to_list() == [0] * 4
    assert rm.compare(swings, None, milder, metric="p_out")["ob_equivalent"].max() < -1
    for metric in ("p_out", "p_d", "p_e"):
        check_against_every_ob(swings, None, milder, metric)


def test_no_ob_stands_for_more_fumbles_or_more_db():
    swings = rm.grid(weapon=["mace", "dagger"], at=1, ob=50)
    clumsy = rm.Rules.load().tune({"weapons.mace.fumble": 9})
    assert rm.compare(swings, None, clumsy, metric="p_fumble")["ob_equivalent"].to_list() == [None, 0]
    swings = rm.grid(weapon="mace", at=1, ob=50, qu=[0, 5])
    nimble = rm.Rules.load().tune({"defense.per_qu": 5})
    assert rm.compare(swings, None, nimble, metric="total_db")["ob_equivalent"].to_list() == [0, None]
    assert rm.compare(swings, None, nimble, metric="net")["ob_equivalent"].to_list() == [0, -10]


def test_out_of_range_only_the_total_ob_has_a_worth(aernth):
    far = rm.grid(weapon="short bow", at=1, ob=90, distance=300, speed="normal")
    keen = aernth.tune({"modifiers.speed.normal": 7})
    found = [rm.compare(far, None, keen, metric=name)["ob_equivalent"][0] for name in ("total_ob", "net", "p_out")]
    assert found == [7, None, None]
    assert rm.compare(far, None, None, metric="net")["ob_equivalent"][0] == 0


def test_a_penalty_can_stop_every_hit_only_if_the_roll_is_not_open_ended():
    def harmless(results):
        return results.with_columns(hits=0)

    swing, base = rm.grid(weapon="mace", at=1, ob=50), rm.Rules.load()
    assert rm.compare(swing, base, base.with_step(harmless))["ob_equivalent"][0] is None
    closed = base.tune({"attack.open_ended_from": 101})
    missing = rm.odds(rm.grid(weapon="mace", at=1, ob=range(-150, 50)), closed).filter(mean_hits=0)
    assert rm.compare(swing, closed, closed.with_step(harmless))["ob_equivalent"][0] == missing["ob"].max() - 50


def test_a_worth_of_thousands_is_found_under_breaking_150(aernth):
    def forty_times(results):
        return results.with_columns(hits=pl.col("hits") * 40)

    found = rm.compare(rm.grid(weapon="mace", at=1, ob=90), aernth, aernth.with_step(forty_times)).row(0, named=True)
    by_ob = dict(rm.odds(rm.grid(weapon="mace", at=1, ob=range(9000)), aernth).select("ob", "mean_hits").rows())
    assert found["ob_equivalent"] == pytest.approx(by_trying_every_ob(by_ob, 90, found["mean_hits_after"]))
    assert found["ob_equivalent"] > 1000


def test_attacks_that_share_a_curve_or_fill_several_groups_keep_their_own_answers(monkeypatch, ars):
    swings = rm.grid(weapon=["mace", "long bow"], at=[5, 20], ob=[20, 110], db=[0, 35]).sample(
        fraction=1, shuffle=True, seed=1
    )
    monkeypatch.setattr(worth, "_POINTS", 1000)
    check_against_every_ob(swings, None, ars, "p_b")


def test_an_unknown_metric_is_refused():
    with pytest.raises(rm.InputError, match='metric "p_outt" is unknown; did you mean "p_out"'):
        rm.compare(SWEEP, None, None, metric="p_outt")


@pytest.mark.parametrize("bonus", ["total_ob", "total_db"])
def test_an_attack_s_worth_does_not_depend_on_its_neighbours_when_a_formula_reads_a_bonus(bonus):
    before, after = (rm.Rules.load().tune({"house.skill.hits": f"hits + {bonus} / {each}"}) for each in (10, 8))
    check_against_every_ob(rm.grid(weapon="mace", at=5, ob=[50, 80], db=[0, 30]), before, after, "mean_hits")
