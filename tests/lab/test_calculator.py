"""The calculator: one attack against every armor type."""

import pytest

import rmlab as rm


def test_the_calculator_has_each_armor_types_hits_criticals_and_chance_to_end_the_fight(ars):
    panel = rm.panel("calculator", weapon="mace", ob=80, db=20, rules=ars)
    for side, rules in [("These rules", ars), ("Base RMSS", None)]:
        rows = panel.data.filter(rules=side)
        assert rows["x"].to_list()[::19] == ["AT 1 skin", "AT 20 full plate"]
        for at, row in enumerate(rows.rows(named=True), start=1):
            alone = rm.odds(rm.grid(weapon="mace", ob=80, db=20, at=at), rules).row(0, named=True)
            assert [row[name] for name in ("mean_hits", "p_crit", "p_out")] == pytest.approx(
                [alone[name] for name in ("mean_hits", "p_crit", "p_out")]
            )
    assert "our model of criticals" in panel.picture.answer.note


def test_the_calculator_says_when_it_takes_a_claw_to_be_a_huge_one():
    assert "huge" in rm.panel("calculator", weapon="claw").picture.answer.findings[0]
    assert rm.panel("calculator", weapon="claw", size="small").picture.answer.findings == ()


def test_the_calculator_takes_one_attack_at_a_time():
    with pytest.raises(rm.InputError, match="weapon has several values, but this chart takes one"):
        rm.panel("calculator", weapon=["mace", "club"])
