"""What one does whose foe falls before he can strike. Each figure is worked out by hand from the rules."""

import pytest

from tests.fight.cases import EVERY
from tests.fight.scripted import POST, QUICK, blows_of, scripted

# Quick fells Frail with the first snap action, and Post strikes with the last deliberate one.
FIRST = QUICK.tune(target="weakest", qu=90, hit_points=2000, maneuvers=EVERY)
LATE = POST.tune(name="Late", ob=100, db=900, qu=0, hit_points=500, target="weakest", maneuvers=EVERY)
FRAIL = POST.tune(name="Frail", hit_points=1, db=0, qu=-90, target="weakest", maneuvers=EVERY)
LAST = POST.tune(attack="overhand", qu=-90, target="weakest", maneuvers=EVERY)


def rolls_with(blows):
    """Late's OB and modifiers, in each of his attacks on Post."""
    own = blows.filter(attacker="Late", target="Post")
    return (own["ob"] + own["modifier"]).to_list()


@pytest.mark.parametrize(("attack", "ob"), [("jab", 70), ("counter", 90), ("ambush", 100)])
def test_a_react_attack_strikes_another_at_its_usual_minus_10(tmp_path, attack, ob):
    assert rolls_with(blows_of([FIRST, LATE.tune(attack=attack)], [FRAIL, LAST], scripted(tmp_path))) == [ob]


@pytest.mark.parametrize("attack", ["flurry", "slash", "lunge", "backhand", "forehand", "overhand"])
def test_a_second_choice_is_at_minus_30_in_all_whatever_his_attack(tmp_path, attack):
    assert rolls_with(blows_of([FIRST, LATE.tune(attack=attack)], [FRAIL, LAST], scripted(tmp_path))) == [70]


@pytest.mark.parametrize(
    ("attack", "foes_qu", "order"),
    [("counter", 60, ["Late", "Post"]), ("slash", 60, ["Post", "Late"]), ("slash", -90, ["Late", "Post"])],
)
def test_a_react_keeps_his_turn_and_a_second_choice_waits_among_the_deliberate(tmp_path, attack, foes_qu, order):
    blows = blows_of([FIRST, LATE.tune(attack=attack)], [FRAIL, LAST.tune(qu=foes_qu)], scripted(tmp_path))
    assert blows["attacker"].to_list() == ["Quick", *order]


@pytest.mark.parametrize(("layers", "ob"), [((), 70), (("ars-certo",), 70 - 15)])
def test_he_gives_up_an_unused_parry_and_strikes_with_all_his_ob(tmp_path, layers, ob):
    blows = blows_of([FIRST, LATE.tune(parry_share=0.5)], [FRAIL, LAST], scripted(tmp_path, *layers))
    assert rolls_with(blows) == [ob]
    assert blows.filter(target="Late")["db"].to_list() == [900]


@pytest.mark.parametrize(("attack", "strikes"), [("forehand", []), ("counter", [100 - 50 - 10])])
def test_a_parry_that_has_met_an_attack_leaves_no_second_choice_and_meets_no_other_foe(tmp_path, attack, strikes):
    own = [FIRST.tune(attack="forehand"), LATE.tune(attack=attack, parry_share=0.5)]
    blows = blows_of(own, [FRAIL.tune(attack="backhand"), LAST], scripted(tmp_path))
    assert blows.filter(target="Late").select("attacker", "db").rows() == [("Frail", 950), ("Post", 900)]
    assert rolls_with(blows) == strikes


def test_on_the_clock_he_takes_another_at_no_penalty(tmp_path):
    assert rolls_with(blows_of([FIRST, LATE], [FRAIL, LAST], scripted(tmp_path).tune({"clock.enabled": True}))) == [100]
