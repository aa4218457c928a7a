"""Tuning a figure that is typed in a formula, and tuning to a change from the baseline."""

import pytest

import rmlab as rm
from rmlab.lab.widgets.controls import Slider

DENT = {"house.dent": {"when": "at >= 17", "hits": "hits - 2"}}
FIGURE = "house.dent.hits.figure_1"


@pytest.fixture
def dent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return rm.Rules.load(rm.Rules.load().tune(DENT).save("dent.toml"))


def test_tuning_a_saved_figure_rewrites_its_formula_and_nothing_else(dent):
    tuned = dent.tune({FIGURE: 3.5, "house.dent.when.figure_1": 13})
    assert dent.diff(tuned) == {
        "house.dent.when": ("at >= 17", "at >= 13"),
        "house.dent.hits": ("hits - 2", "hits - 3.5"),
    }
    assert (dent[FIGURE], rm.Rules.load(tuned.save("again.toml"))[FIGURE]) == (2, 3.5)


def test_a_figure_is_that_of_the_formula_that_is_given_with_it(dent):
    tuned = dent.tune({"house.dent.hits.figure_2": 7, "house.dent.hits": "max(hits - 1, 0)"})
    assert tuned["house.dent.hits"] == "max(hits - 1, 7)"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({FIGURE: -1}, "is -1; give a number from 0"),
        ({FIGURE: "hits"}, 'is "hits"; give a number from 0'),
        ({FIGURE: float("nan")}, "give a number from 0"),
        ({"house.dent.hits.figure_2": 1}, "its figures are when.figure_1 and hits.figure_1"),
    ],
)
def test_what_is_no_figure_is_refused(dent, change, message):
    with pytest.raises(rm.InputError, match=message):
        dent.tune(change)


@pytest.mark.slow
def test_the_workbench_has_a_slider_for_a_figure_that_writes_in_the_formula(dent):
    bench = rm.bench("dent")
    assert isinstance(bench.settings[FIGURE], Slider)
    bench.settings[FIGURE].value = 5
    assert bench.settings["house.dent.hits"].value == bench.rules["house.dent.hits"] == "hits - 5"
    bench.settings[FIGURE].value = -5
    assert "for a minus sign change the formula" in bench.message.value
    bench.settings["house.dent.hits"].value = "hits"
    assert FIGURE not in bench.settings
    assert not bench.message.value


@pytest.mark.slow
def test_a_fight_can_be_swept_along_a_figure(dent):
    swept = rm.sweep("knight", "ogre", dent, vary={FIGURE: [0, 20]}, fights=200)
    for row, text in zip(swept["p_win"], ("hits - 0", "hits - 20"), strict=True):
        assert row == rm.duel("knight", "ogre", dent.tune({"house.dent.hits": text}), fights=200).summary["p_win"][0]
    panel = rm.panel("sweep", a=["knight"], b=["ogre"], vary=FIGURE, values=[0, 20], rules=dent, fights=200)
    assert panel.data.filter(rules="These rules")["value"].to_list() == swept["p_win"].to_list()


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "values"), [("dent", range(21)), ("ars-certo", range(101))])
def test_twenty_percent_fewer_hits_against_plate_is_the_best_of_all_values(dent, rules, values):
    bench = rm.bench(rules)
    for name, value in {"show": "Tune to a target", "aim": "change", "armor": "plate"}.items():
        bench.controls[name].value = value
    assert bench.controls["target"].box.value == "−20%"
    setting, start = bench.controls["setting"].value, bench.rules
    assert setting in (FIGURE, "armor.base")
    swings = rm.grid(weapon=["broadsword", "mace"], at=[17, 18, 19, 20], ranks=10, ob=30, db=20)
    wanted = 0.8 * rm.odds(swings, bench.baseline)["mean_hits"].mean()

    def miss(tuned):
        return abs(rm.odds(swings, tuned)["mean_hits"].mean() - wanted)

    bench.run.click()
    assert "(20% less)" in bench.picture.answer.findings[0]
    bench.use.click()
    assert miss(bench.rules) == pytest.approx(min(miss(start.tune({setting: value})) for value in values))


@pytest.mark.slow
def test_a_target_in_hits_is_not_taken_for_a_change():
    bench = rm.bench("ars-certo")
    bench.controls["show"].value = "Tune to a target"
    bench.controls["target"].value = 9
    bench.controls["aim"].value = "change"
    assert bench.controls["target"].value == -0.2
    bench.controls["aim"].value = "figure"
    assert bench.controls["target"].value == 9
    assert "rmlab-findable" in bench.controls["setting"].widget._dom_classes


@pytest.mark.slow
@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"at": 13, "armor": "plate"}, "none of these attacks is against plate"),
        ({"aim": "change", "target": -2}, "target -2 is not allowed"),
        ({"aim": "change", "target": -0.2, "measure": "p_absorbed"}, "is 0 here, which has no percentage"),
    ],
)
def test_a_target_that_means_nothing_is_refused(values, message):
    with pytest.raises(rm.InputError, match=message):
        rm.chart("solve", rules="ars-certo", **values)
