"""What kills a party, and who: in a frame and in a sentence."""

import polars as pl
import pytest

import rmlab as rm
from rmlab.fight.deaths import what_kills
from tests.fight.scripted import POST, QUICK, SLOW, every_fumble_costs, scripted, without_fumbles

WEAKLING = SLOW.tune(name="Weakling", hit_points=1, constitution=10, ob=-1000)


def causes(deaths):
    return deaths.select(pl.exclude("^.*_(low|high)$")).rows()


@pytest.mark.parametrize(("effects", "cause"), [({"hits": 11}, "blows"), ({"bleed": 1}, "bleeding")])
def test_a_death_is_put_down_to_what_took_him_past_the_limit(tmp_path, effects, cause):
    rules = scripted(tmp_path, A=effects)
    assert causes(rm.duel(WEAKLING, QUICK, rules, fights=3).deaths) == [(1, cause, "Quick", 1, 1)]
    assert causes(rm.duel(QUICK, WEAKLING, rules, fights=3).deaths) == [(2, cause, "Quick", 1, 1)]


def test_a_critical_that_kills_is_the_cause_whatever_its_hits(tmp_path):
    scripted(tmp_path)
    rows = "".join(f"{severity},1,100,500,yes,yes\n" for severity in "ABCDE")
    (tmp_path / "krush.csv").write_text(f"severity,roll_from,roll_to,hits,out,death\n{rows}")
    fights = rm.duel(WEAKLING, QUICK, without_fumbles(rm.Rules.load(tables=tmp_path)), fights=1)
    assert "Weakling's only death in 1 fight came from a critical, dealt by Quick." in repr(fights)


def test_his_own_fumble_is_not_blamed_on_a_foe_of_his_name(monkeypatch):
    every_fumble_costs(monkeypatch, hits=50)
    rules = without_fumbles().tune({"house.clumsy": {"fumble": "100 * (weapon == 'club')"}})
    fights = rm.duel(WEAKLING, POST.tune(name="Weakling"), rules, fights=3)
    assert causes(fights.deaths) == [(1, "fumbles", None, 1, 1)]


def test_namesakes_are_one_killer(tmp_path):
    fights = rm.skirmish(
        [WEAKLING] * 3, [QUICK, QUICK, QUICK.tune(name="Chief")], scripted(tmp_path, A={"hits": 11}), fights=20
    )
    assert causes(fights.deaths) == [(1, "blows", "Quick", 2, 2 / 3), (1, "blows", "Chief", 1, 1 / 3)]


def test_with_no_deaths_the_frame_is_empty(tmp_path):
    fights, found = (
        rm.duel(POST, POST, without_fumbles(), fights=2, rounds=1),
        rm.campaign(POST, [POST], runs=2, rounds=0),
    )
    assert fights.deaths.columns == ["side", *found.deaths.columns]
    assert found.deaths.columns == ["cause", "by", "mean_deaths", "mean_deaths_low", "mean_deaths_high", "share"]
    assert (fights.deaths.height, found.deaths.height) == (0, 0)
    assert "Post had no deaths in 2 campaigns." in repr(found)


def test_a_campaign_adds_up_its_killers_and_its_defeats(tmp_path):
    # Quick's mace kills, and Slow's club only fells. The dead are replaced, or the second fight would cost nothing.
    rules = scripted(tmp_path, A={"hits": 11})
    found = rm.campaign(WEAKLING, [QUICK, SLOW, QUICK, QUICK], rules, runs=3, replace=True)
    assert causes(found.deaths) == [("blows", "Quick", 3, 0.75), ("defeat", None, 1, 0.25)]
    assert causes(rm.campaign(WEAKLING, [QUICK, QUICK], rules, runs=3).deaths) == [("blows", "Quick", 1, 1)]


def test_the_interval_is_that_of_whole_campaigns_however_they_are_batched(tmp_path, monkeypatch):
    # He is lost once or never, so the variance is that of a chance.
    monkeypatch.setattr("rmlab.fight.campaign._RUNS_AT_ONCE", 70)
    found = rm.campaign(WEAKLING, [SLOW] * 2, scripted(tmp_path), runs=200, spared=0.7)
    mean, high = found.deaths.select("mean_deaths", "mean_deaths_high").row(0)
    assert mean == pytest.approx(1 - found.survival["p_alive"][-1])
    assert high == pytest.approx(mean + 1.959964 * (mean * (1 - mean) / 199) ** 0.5)


@pytest.mark.slow
def test_every_death_has_one_cause(monkeypatch):
    monkeypatch.setattr("rmlab.fight.arena._FIGHTS_AT_ONCE", 300)
    party, foes = ["knight", "guard", "archer"], ["ogre", "orc", "orc"]
    fights, found = rm.skirmish(party, foes, fights=1000), rm.campaign(party, [foes] * 3, runs=300, spared=0.5)
    by_side = [fights.deaths.filter(side=side)["mean_deaths"].sum() for side in (1, 2)]
    assert by_side == pytest.approx([fights.fights[dead].mean() for dead in ("dead", "foes_dead")])
    assert set(fights.deaths.filter(side=1)["by"].drop_nulls()) == {"Ogre", "Orc"}
    assert found.deaths["mean_deaths"].sum() == pytest.approx(found.summary["mean_deaths"].item())


@pytest.mark.parametrize(
    ("deaths", "sentence"),
    [
        ([], "The party had no deaths in 2,000 fights."),
        ([("fumbles", None, 1)], "The party's only death in 2,000 fights came from a fumble."),
        (
            [("criticals", "Ogre", 2), ("blows", "Orc", 1)],
            "The party had only 3 deaths in 2,000 fights, too few to be sure of the causes: "
            "2 came from criticals and 1 from a blow; Ogre dealt 2 of them and Orc dealt 1.",
        ),
        (
            [("bleeding", "Orc", 40)],
            "Of the party's 40 deaths in 2,000 fights, all came from bleeding; Orc dealt all of them.",
        ),
        (
            [("criticals", "Orc", 700), ("defeat", None, 299), ("fumbles", None, 1)],
            "Of the party's 1,000 deaths in 2,000 fights, 70% came from criticals, "
            "30% from being lost after a defeat and under 1% from fumbles; Orc dealt 70% of them.",
        ),
        (
            [("blows", "Troll", 80), ("bleeding", "Ogre", 20), ("blows", "Orc", 15)]
            + [("blows", f"Rat {number}", 5) for number in range(17)],
            "Of the party's 200 deaths in 2,000 fights, 90% came from blows and 10% from bleeding; "
            "Troll dealt 40% of them, Ogre dealt 10%, Orc dealt 8% and 17 other kinds of foe dealt 42%.",
        ),
    ],
)
def test_one_sentence_says_what_kills_my_party(deaths, sentence):
    rows = [(cause, killer, number / 2000) for cause, killer, number in deaths]
    frame = pl.DataFrame(rows, {"cause": pl.String, "by": pl.String, "mean_deaths": pl.Float64}, orient="row")
    assert what_kills(frame, ["Asa", "Bo"], 2000, "fight") == sentence
