import subprocess
import sys

import altair as alt
import polars as pl
import pytest

import rmlab as rm
from rmlab.files.notebooks import WIDGET_TYPE
from tests.helpers import one, with_table


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def armor():
    controls = ["weapon", "ob", "armor.base", "armor.bypass.E"]
    return rm.panel(weapon=["mace", "Rapier"], ob=80, controls=controls, rules="ars-certo")


def plotted(panel, rules="These rules", **where):
    return panel.data.filter(rules=rules, **where)["value"].to_list()


def test_importing_rmlab_loads_neither_altair_nor_jupyter():
    code = "import sys, rmlab; print([m for m in ('altair', 'IPython', 'ipywidgets', 'scipy') if m in sys.modules])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_the_chart_shows_the_odds_beside_base_rmss(armor, ars):
    armor.controls["ob"].value = 95
    armor.controls["armor.base"].value = 5
    sweep = rm.grid(weapon="rapier", at=range(1, 21), ob=95)
    assert plotted(armor, series="rapier") == pytest.approx(
        rm.odds(sweep, ars.tune({"armor.base": 5}))["mean_hits"].to_list()
    )
    assert plotted(armor, "Base RMSS", series="rapier") == pytest.approx(rm.odds(sweep)["mean_hits"].to_list())
    assert armor.picture.answer.subtitle.startswith("Ars Certo, Armor: base chance = 5 · ")
    assert armor.picture.answer.note == "Exact odds on our approximate tables."


def test_a_setting_can_be_an_axis_or_a_series(ars):
    expected = one(ars.tune({"armor.base": 30}), at=9, ob=70)["mean_hits"]
    along = rm.panel(x="armor.base", at=[5, 9], ob=70, rules=ars)
    series = rm.panel(**{"armor.base": [0, 30]}, ob=70, rules=ars)
    assert plotted(along, x=30, series="AT 9 leather breastplate") == pytest.approx([expected])
    assert plotted(series, x="AT 9 leather breastplate", series="30") == pytest.approx([expected])


def test_the_gain_is_from_one_more():
    assert plotted(rm.panel("gain", measure="total_ob", ranks=[0, 5, 10])) == [35, 5, 3]


def test_the_distribution_is_that_of_the_outcomes(both):
    swing = {"weapon": "claw", "at": 7, "ob": 140}
    listed = rm.outcomes(rm.grid(**swing), both)
    for hits, value, at_least in (
        rm.panel("hits", rules=both, **swing)
        .data.filter(rules="These rules")
        .select("hits", "value", "at_least")
        .rows()
    ):
        assert (value, at_least) == pytest.approx(
            [listed.filter(test)["p"].sum() for test in (pl.col("hits") == hits, pl.col("hits") >= hits)]
        )
    row = one(both, **swing)
    assert plotted(rm.panel("criticals", rules=both, **swing))[1:7] == pytest.approx(
        [row[f"p_{name}"] for name in ("tiny", *"abcde")]
    )


def test_a_slider_only_swaps_the_rows_and_the_axis_fits_them(armor):
    spec = armor.canvas.spec
    for armor.controls["ob"].value in (0, 150, 40):
        assert armor.canvas.spec == spec
        assert 0.7 < armor.data["value"].max() / armor.picture.signals["value_high"] <= 1


def test_a_bad_value_shows_a_message_until_it_is_mended(armor):
    armor.controls["armor.bypass.E"].value = 0.9
    assert "keep E ≤ D ≤ C ≤ B" in armor.message.value
    armor.controls["armor.bypass.E"].value = 0.1
    assert not armor.message.value
    armor.controls["weapon"].value = []
    assert "choose at least one" in armor.message.value
    typed = rm.panel(ob=[10, 20], controls=["ob"])
    typed.controls["ob"].widget.value = "10, <b>"
    assert "&lt;b&gt;" in typed.message.value


def test_tuned_rules_are_saved_and_join_the_picker(armor, ars, tmp_path):
    armor.controls["armor.base"].value = 7
    armor.saver.buttons["Save rules"].click()
    assert rm.Rules.load(tmp_path / "my rules.toml") == ars.tune({"armor.base": 7})
    armor.controls["rules"].value = "Aernth"
    assert (armor.controls["armor.base"].value, armor.controls["armor.base"].disabled) == (20, True)
    armor.controls["rules"].value = "my rules"
    assert armor.controls["armor.base"].value == 7
    armor.reset.click()
    assert armor.rules == ars


def test_saving_asks_before_it_replaces_and_stays_in_the_folder(armor, tmp_path):
    (tmp_path / "my rules.toml").write_text("precious")
    for _ in range(3):
        armor.saver.buttons["Save rules"].click()
    assert (tmp_path / "my rules.toml").read_text() == "precious"
    armor.saver.replace.click()
    assert rm.Rules.load(tmp_path / "my rules.toml") == armor.rules
    armor.saver.name.value = "../out"
    armor.saver.buttons["Save rules"].click()
    assert "will not do" in armor.saver.note.value


def test_a_broken_rule_file_in_the_picker_is_a_message(tmp_path):
    (tmp_path / "bad.toml").write_text("armor.bsae = 1")
    panel = rm.panel()
    panel.controls["rules"].value = "bad"
    assert "bad.toml" in panel.message.value
    assert "base chance" in panel.message.value
    panel.controls["rules"].value = "Aernth"
    assert not panel.message.value


def test_your_tables_stay_when_the_rule_set_changes(tmp_path):
    panel = rm.panel(weapon="zap", controls=["weapon"], rules=with_table(tmp_path, "zap", {"1-150": "10"}))
    panel.controls["rules"].value = "Ars Certo"
    assert plotted(panel)[0] == pytest.approx(9.6)
    assert panel.picture.answer.note.endswith("on your tables.")


@pytest.mark.slow
def test_a_panel_and_a_users_own_chart_draw_with_no_network(armor):
    own = alt.Chart(rm.odds(rm.grid(weapon="mace", at=range(1, 21), ob=range(300)))).mark_tick().encode(x="mean_hits")
    for shown in (armor, own, rm.chart("heatmap", ob=50)):
        data, _ = shown._repr_mimebundle_()
        assert WIDGET_TYPE in data
        assert data["image/png"].startswith(b"\x89PNG")


def test_text_in_a_table_stays_text():
    assert "<b>x" not in rm.show(pl.DataFrame({"<b>x": ["<b>x"]}), "<b>x", note="<b>x")._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"view": "lnies"}, 'did you mean "lines"'),
        ({"controls": ["distnace"]}, 'did you mean "distance"'),
        ({"controls": ["armor.bsae"]}, 'did you mean "armor.base"'),
        ({"controls": {"ob": (5, 1)}}, "give .from, to."),
        ({"measure": "mean_hit"}, 'did you mean "mean_hits"'),
        ({"ob": [1, 2], "db": [1, 2]}, "can compare one"),
        ({"x": "ob", "at": range(1, 21)}, "heatmap"),
        ({"x": "ob", "ob": range(10**9)}, "the limit"),
        ({"view": "hits", "ob": [1, 2]}, "one value"),
    ],
)
def test_a_bad_panel_is_refused(arguments, message):
    with pytest.raises(rm.InputError, match=message):
        rm.panel(**arguments)


def test_a_table_rounds_halves_away_from_zero():
    shown = repr(rm.show(pl.DataFrame({"gain": [15.95, -14.25, 0.04]}), decimals=1))
    assert shown.splitlines()[1:4] == ["16.0", "−14.3", "0.0"]


def test_a_given_setting_returns_with_its_rule_set():
    panel = rm.panel(**{"armor.base": 41}, controls=["armor.base"], rules="ars-certo")
    panel.controls["rules"].value = "RMSS"
    assert panel.rules["armor.base"] == 20
    panel.controls["rules"].value = "Ars Certo"
    assert panel.rules["armor.base"] == 41


def test_a_lesson_can_leave_out_the_menus_that_it_has_not_taught():
    panel = rm.panel(measure="p_crit", controls={"ob": None, "rules": False, "measure": False}, rules="ars-certo")
    assert list(panel.controls) == ["ob"]
    assert (panel.rules.name, panel.question["measure"]) == ("Ars Certo", "p_crit")
    assert "controls={'ob': None, 'measure': False, 'rules': False}" in panel.code


def test_a_heatmap_is_copied_as_a_heatmap():
    assert "    'heatmap',\n" in rm.panel("heatmap", weapon=["mace", "club"]).code


def test_an_axis_that_i_give_stays_still_until_the_data_or_the_measure_leaves_it():
    def ends():
        return panel.picture.signals["value_low"], panel.picture.signals["value_high"]

    panel = rm.panel(weapon="mace", ob=20, axis=(0, 15), controls=["ob"])
    assert ends() == (0, 15)
    assert "axis=(0, 15)" in panel.code
    panel.controls["ob"].value = 150
    assert ends()[0] == 0
    assert ends()[1] >= panel.data["value"].max() > 15
    panel.controls["measure"].value = "p_crit"
    assert ends()[1] <= 1


@pytest.mark.parametrize("axis", [20, (5, 5), ("0", 1), (0, 1, 2), (0, float("nan"))])
def test_an_axis_needs_a_from_and_a_to(axis):
    with pytest.raises(rm.InputError, match=r"give \(from, to\)"):
        rm.chart(axis=axis)
