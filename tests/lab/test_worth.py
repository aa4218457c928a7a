import polars as pl
import pytest

import rmlab as rm


def no_e(results):
    return results.with_columns(pl.col("critical").str.replace("^E", "D"))


@pytest.fixture
def milder():
    return rm.Rules.load().with_step(no_e)


def test_the_worth_chart_shows_a_change_that_leaves_the_hits_alone(milder):
    panel = rm.panel("worth", rules=milder, baseline="rmss", ob=80)
    assert panel.data["value"].to_list() == [0] * 20
    for at, worth, after in panel.data.select("at", "worth_p_out", "p_out_after").rows():
        lower, higher = rm.odds(rm.grid(weapon="broadsword", at=at, ob=[80 + worth // 1, 81 + worth // 1]))["p_out"]
        assert lower <= after <= higher
        assert panel.picture.signals["worth_p_out_low"] <= worth < 0
    assert "our model of criticals" in panel.picture.answer.note
    assert panel._repr_mimebundle_()[0]["image/png"].startswith(b"\x89PNG")


@pytest.mark.parametrize(("button", "suffix"), [("CSV", "csv"), ("Workbook", "xlsx")])
def test_exported_scenarios_have_both_worths_and_can_be_read_again(milder, tmp_path, monkeypatch, button, suffix):
    monkeypatch.chdir(tmp_path)
    swings = rm.grid(weapon="mace", at=[1, 13], ranks=12)
    panel = rm.panel("scenarios", scenarios=swings, rules=milder, baseline="rmss")
    assert "our model of criticals" in panel.picture.answer.note
    assert panel.data["worth"].to_list() == [0, 0]
    assert panel.data["worth_p_out"].max() < -1
    panel.saver.name.value = "out"
    panel.saver.buttons[button].click()
    again = rm.read_scenarios(f"out.{suffix}")
    assert again.select(swings.columns).rows() == swings.rows()
    assert again["Worth in OB, by hits"].cast(pl.Float64).to_list() == [0, 0]
    assert again["Worth in OB, by ending the fight"].cast(pl.Float64).to_list() == pytest.approx(
        panel.data["worth_p_out"].to_list()
    )
