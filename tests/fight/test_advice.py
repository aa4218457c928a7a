"""A parry equilibrium, as advice."""

from types import SimpleNamespace

import numpy as np
import polars as pl

import rmlab as rm
from rmlab.fight.advice import advise
from rmlab.fight.equilibrium import Pairings, find_equilibrium


def advice_on(chances, fights):
    """The advice for a made-up game, from Asa's chance to win with each tactic against each of Bo's."""
    random, size = np.random.default_rng(1), len(chances)
    wins = np.ravel(chances)

    def run(each, lineups):
        return pl.DataFrame(
            {"result": np.where(random.random(each * len(lineups)) < wins[lineups].repeat(each), 1, -1)}
        )

    arena = SimpleNamespace(run=run, rounds=100, fighters=[SimpleNamespace(name="Asa"), SimpleNamespace(name="Bo")])
    pairings, names = Pairings(arena, (size, size), fights), ["0%", "50%", "100%"][:size]
    solved = find_equilibrium(pairings)
    return " ".join(advise(pairings, solved, (names, names), all_were_tried=True)), solved


def test_a_tactic_that_always_wins_is_advised():
    advice, _ = advice_on([[0, 0], [1, 1]], 100)
    assert advice.startswith("Asa does best to parry with 50% of OB. Bo does best to ")
    assert advice.endswith("Then Asa wins 100% of fights and loses 0%.")


def test_when_each_tactic_has_its_answer_i_keep_the_foe_guessing():
    advice, _ = advice_on([[1, 0], [0, 1]], 100)
    assert "guessing (attack with no parry in 50% of fights and parry with 50% of OB in 50% of fights)" in advice
    assert "Asa wins 50% of fights and loses 50%" in advice


def test_luck_is_not_passed_off_as_a_mix():
    # Luck alone gives this game a mixed equilibrium.
    advice, solved = advice_on([[0.5] * 3] * 3, 200)
    assert len(solved.mixes[0]) > 1
    assert "guessing" not in advice
    assert "more fights may" in advice


def test_tactics_that_are_the_same_cannot_be_told_apart():
    game = rm.tactics("orc", "guard", options=[{"level": 1}, {"level": 2}], fights=100)
    assert "none of Orc's can be told from the rest; more fights may" in game.advice
    assert "Orc does best" not in game.advice


def test_i_am_told_when_most_fights_are_draws():
    game = rm.tactics("knight", "knight", options=[{"parry_share": 0.8}, {"parry_share": 1}], fights=100, rounds=2)
    assert game.findings[-1] == "Most fights are draws: nobody has won after 2 rounds."
