import pytest

from rmlab.core.engine.exact.odds import RESULTS
from rmlab.errors import InputError
from rmlab.workbench.measures import ATTACK_MEASURES, DUEL_MEASURES, amount, measure_label, measure_named


@pytest.mark.parametrize(
    ("measure", "value", "said"),
    [
        ("mean_hits", 3.28, "3.3 hits"),
        ("mean_hits", 1, "1 hit"),
        ("mean_hits", 120, "120 hits"),
        ("mean_hits", 0, "0 hits"),
        ("mean_hits", 0.0123, "0.012 hits"),
        ("mean_crits", 0.6, "0.6 criticals"),
        ("mean_rounds", 8.24, "8.2 rounds"),
        ("mean_bleed", 0.25, "0.25 hits a round"),
        ("total_ob", 85, "OB 85"),
        ("net", -20, "net bonus −20"),
        ("p_crit", 0.41, "41%"),
        ("p_crit", 0.034, "3.4%"),
        ("p_crit", 0.0000052, "0.00052%"),
        ("p_crit", 1e-18, "0%"),
        ("p_hit", 0.97, "97%"),
        ("p_hit", 0.9996, "99.96%"),
        ("p_hit", 1, "100%"),
        ("in_range", False, "out of range"),
    ],
)
def test_an_amount_is_said_as_a_player_says_it(measure, value, said):
    assert amount(measure, value) == said


@pytest.mark.parametrize("measure", [*RESULTS, *DUEL_MEASURES])
def test_every_measure_has_words(measure):
    assert "_" not in measure_label(measure) + amount(measure, 0.5)


def test_a_misspelt_measure_gets_a_guess():
    with pytest.raises(InputError, match='did you mean "Expected hits"'):
        measure_named("Expectd hits", ATTACK_MEASURES)
