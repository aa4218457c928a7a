import random
import statistics
from functools import cache

import pytest

import rmlab as rm
from tests import oracle
from tests.fight.cases import CASES
from tests.plain_fight import Fight


def remembering(bonus):
    """Fractions are slow, and the same few states come up in every fight. Wear changes no OB or DB."""
    of_items = cache(lambda items, layers: bonus(dict(items), layers))
    return lambda scenario, layers: of_items(tuple((scenario | {"armor_wear": None}).items()), layers)


@pytest.mark.parametrize("case", CASES)
def test_the_batch_agrees_with_one_fight_at_a_time(case, monkeypatch):
    monkeypatch.setattr(oracle, "offense", remembering(oracle.offense))
    monkeypatch.setattr(oracle, "defense", remembering(oracle.defense))
    layers, side, foes, distance = CASES[case]
    rules = rm.Rules.load(*layers).tune({"clock.enabled": case.startswith("clock")})
    batch = rm.skirmish(side, foes, rules, fights=30_000, distance=distance, rounds=20).fights
    rng, columns = random.Random(case), {}
    plain = [Fight(side, foes, rules, layers, rng, distance, columns).play(20) for _ in range(1200)]
    fast = batch["result"], batch["rounds"], batch["dead"] + batch["foes_dead"] > 0
    for slow, ours in zip(zip(*plain, strict=True), fast, strict=True):
        # There are some forty comparisons, so each gets 3.3 standard errors.
        assert statistics.mean(slow) == pytest.approx(
            ours.mean(), abs=3.3 * ours.cast(float).std() * (1 / 1200 + 1 / 30_000) ** 0.5
        )
