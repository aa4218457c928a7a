"""A question too large for a laptop is refused before its answer is worked out."""

import polars as pl
import pytest

import rmlab as rm


def swings(rows, **scenario):
    """So many equal scenarios, which take no memory until they are read."""
    scenario = {"weapon": "mace", "at": 10, "hit_points": 50} | scenario
    return pl.select(pl.repeat(value, rows).alias(name) for name, value in scenario.items())


@pytest.mark.parametrize(
    ("ask", "most"),
    [
        (rm.odds, 12_000_000),
        (rm.outcomes, 100_000),
        (rm.armor_life, 1_000_000),
        (rm.attacks_to_defeat, 12_000_000),
        (lambda frame: rm.attacks_to_defeat(frame, upto=1000), 250_000),
        (lambda frame: rm.compare(frame, None, None), 4_000_000),
        (lambda frame: rm.split(frame, None, None), 1_000_000),
        (lambda frame: rm.solve(frame, setting="armor.base", target=1), 1_000_000),
        (rm.sensitivity, 1_000_000),
    ],
)
def test_too_many_scenarios_are_refused(ask, most):
    with pytest.raises(rm.InputError, match=f"takes at most {most:,} scenarios"):
        ask(swings(most + 1))


def test_a_lazy_frame_of_a_billion_rows_is_refused_without_being_made():
    billion = (
        rm.grid(weapon="mace", at=1, ob=range(10_000))
        .lazy()
        .join(swings(100_000).lazy().select("hit_points"), how="cross")
    )
    with pytest.raises(rm.InputError, match="outcomes takes at most 100,000 scenarios"):
        rm.outcomes(billion).collect()
    with pytest.raises(rm.InputError, match="sensitivity takes at most 1,000,000 scenarios"):
        rm.sensitivity(billion)


def test_a_grid_that_is_both_long_and_wide_is_refused():
    with pytest.raises(rm.InputError, match="20,000,000 rows of 8 columns"):
        rm.grid(ob=range(5000), db=range(4000), **dict.fromkeys("abcdef", "word"))


def test_outcomes_with_sixty_criticals_in_each_are_refused_by_their_criticals(aernth):
    with pytest.raises(rm.InputError, match="list over 50,000,000 criticals"):
        rm.outcomes(swings(20_000, ob=9000), aernth)
    assert rm.outcomes(swings(1, ob=9000, fumble=0), aernth)["criticals"].list.len().min() == 60


def test_thousands_of_different_attacks_on_giants_are_refused(ars):
    frame = rm.grid(weapon="mace", at=20, ob=range(10_000), db=[0, 10_000], hit_points=2000)
    with pytest.raises(rm.InputError, match="40,000,000 hit points in all"):
        rm.attacks_to_defeat(frame)
    with pytest.raises(rm.InputError, match="20,000,000 armor points in all"):
        rm.armor_life(frame, ars)


def test_a_split_among_many_settings_takes_fewer_scenarios(ars, monkeypatch):
    monkeypatch.setattr("rmlab.limits.SPLIT_ATTACKS", 20)
    with pytest.raises(rm.InputError, match="among 2 settings takes at most 5 scenarios, not 6"):
        rm.split(swings(6), ars, ars.tune({"armor.base": 0, "armor.per_at": 1}))


@pytest.mark.parametrize(
    ("aim", "said"),
    [
        (
            f'measure = "p_hit"\nscenarios = {{ weapon = "mace", at = 1, ob = {[*range(1000)]}, db = {[*range(500)]} }}\n'
            "no_more_than = { at = [2] }",
            "21,000,000 scenarios",
        ),
        ('measure = "p_win"\nduel = ["orc", "orc"]\nfights = 1_000_000\nat_least = 0', "21,000,000 fights"),
    ],
    ids=["scenarios", "fights"],
)
def test_aims_that_together_ask_for_too_much_are_refused(tmp_path, aim, said):
    (tmp_path / "aims.toml").write_text("".join(f'[[aims]]\nname = "Aim {n}"\n{aim}\n' for n in range(21)))
    with pytest.raises(rm.InputError, match=f'{said}.* aim "Aim 0" is the largest, with 1,000,000'):
        rm.check_aims(rm.Rules.load(tmp_path / "aims.toml"))
