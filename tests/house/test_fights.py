import pytest

import rmlab as rm
from tests.fight.cases import AXE, BOTH, BOW, FIST, KNIFE, SWORD, WOLF
from tests.fight.scripted import QUICK, SLOW, every_fumble_costs, scripted
from tests.plain.agreement import Case, batch_fights, differences, plain_fights

# Each case's rules move its figures by many standard errors, and so would leaving any one of them out.
CASES = {
    "fatigue and desperation": (
        (),
        [SWORD],
        [KNIFE],
        0,
        {
            "house.fatigue": {"when": "weapon == 'broadsword'", "total_ob": "total_ob - 25 * (round - 1)"},
            "house.desperation": {"when": "weapon == 'dagger'", "total_ob": "total_ob - 20 + 250 * own_hits_lost"},
        },
    ),
    "the heavy weapon strikes first": (
        (),
        [AXE.tune(parry_share=0, ob=90)],
        [WOLF],
        0,
        {"house.reach": {"when": "grip == 'two hands'", "initiative": "initiative + 10 * at"}},
    ),
    "other dice and a lucky escape": (
        BOTH,
        [SWORD],
        [WOLF],
        0,
        {
            "house.skill": {"die": "max(d100, d100) if ranks >= 10 else d50 + d50"},
            "house.luck": {"chance": "at / 15", "hits": "hits / 2", "severity": "0"},
        },
    ),
    "deep wounds in a skirmish": (
        ("aernth",),
        [FIST, BOW],
        [KNIFE, WOLF],
        150,
        {
            "house.shrug": {"when": "armor == 'soft leather'", "stun": "stun - 2", "penalty": "0", "must_parry": "0"},
            "house.gash": {"when": "kind == 'martial arts'", "bleed": "bleed + 3 * severity"},
            "house.mercy": {"critical_roll": "critical_roll - 40 + total // 10"},
        },
    ),
    "a printed OB in heavy armor": (
        (),
        [SWORD.tune(attacks="110We", ranks=None, ob=0, at=17)],
        [KNIFE],
        0,
        {"house.heavy": {"when": "attacker_at >= 17", "total_ob": "total_ob - 15 * attacker_st"}},
    ),
    "on the clock": (
        BOTH,
        [SWORD.tune(ob=90)],
        [KNIFE],
        0,
        {"house.fatigue": {"when": "ranks < 20", "fumble": "fumble + 15 * round", "hits": "hits * round"}},
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_fights_under_house_rules_agree_with_one_fight_at_a_time(name, tmp_path):
    layers, side, foes, distance, house = CASES[name]
    changes = house | {"clock.enabled": name == "on the clock"}
    case = Case(side, foes, layers, changes, distance=distance, rounds=12, fights=500)
    rules, game = case.set_up(tmp_path)
    assert differences(plain_fights(case, game), batch_fights(case, rules)) == []


def blows(tmp_path, rule, rounds, fighters=(QUICK, SLOW), fights=1, **effects):
    """Quick strikes first and Slow second, each for 1 hit and a critical with no effects but these."""
    rules = scripted(tmp_path, **effects).tune({"house.mine": rule})
    return rm.duel(*fighters, rules, fights=fights, rounds=rounds).blows()


def test_fatigue_costs_ten_in_the_twelfth_round_of_a_fight(tmp_path):
    fought = blows(tmp_path, {"total_ob": "total_ob - 5 * (round // 6)"}, 12)
    assert fought.filter(attacker="Slow")["ob"].to_list() == [300] * 5 + [295] * 6 + [290]


def test_a_formula_reads_the_hits_that_the_attacker_has_just_lost(tmp_path):
    fought = blows(tmp_path, {"total_db": "100 * own_hits_lost"}, 3)
    assert fought["db"].to_list() == [0, 1, 1, 2, 2, 3]


def test_a_penalty_from_a_rule_lowers_ob_and_can_be_read(tmp_path):
    fought = blows(tmp_path, {"total_db": "own_penalty", "penalty": "10 * (weapon == 'mace')"}, 3)
    assert fought.filter(attacker="Slow").select("ob", "db").rows() == [(290, 10), (280, 20), (270, 30)]


def test_stun_from_a_rule_costs_the_round_and_can_be_read(tmp_path):
    fought = blows(tmp_path, {"hits": "5 if target_state == 'stunned' else 1", "stun": "stun + 2"}, 3)
    assert fought.select("attacker", "hits").rows() == [("Quick", 1), ("Quick", 5), ("Quick", 5)]


def test_a_fighter_whose_stun_is_shrugged_off_fights_on_and_parries(tmp_path):
    fighters = QUICK, SLOW.tune(parry_share=0.1)
    fought = blows(tmp_path, {"stun": "0"}, 2, fighters, A={"stun": 3, "no_parry": 3})
    assert fought.select("attacker", "db").rows() == [("Quick", 30), ("Slow", 0)] * 2


def test_a_rule_can_take_a_fighters_parry_without_stunning_him(tmp_path):
    fighters = QUICK, SLOW.tune(parry_share=0.1)
    rule = {"when": "round == 1 and weapon == 'mace'", "stun": "0", "no_parry": "2"}
    fought = blows(tmp_path, rule, 3, fighters, A={"stun": 1})
    assert fought.filter(attacker="Quick")["db"].to_list() == [30, 0, 30]


def test_no_rule_touches_the_round_that_a_fumble_costs(tmp_path, monkeypatch):
    every_fumble_costs(monkeypatch, lost_rounds=1)
    rule = {"fumble": "100 * (weapon == 'mace' and round == 1)", "must_parry": "0"}
    assert blows(tmp_path, rule, 3).filter(attacker="Quick").select("time", "fumble").rows() == [(0, True), (2, False)]


def test_a_chance_is_rolled_afresh_for_each_blow(tmp_path):
    fought = blows(tmp_path, {"chance": "0.5", "hits": "0"}, 2, fights=1000)
    patterns = fought.group_by("fight", maintain_order=True).agg("hits")["hits"].to_list()
    assert len(set(map(tuple, patterns))) == 16


def test_initiative_can_change_from_round_to_round(tmp_path):
    rule = {"when": "weapon == 'club'", "initiative": "initiative + (20 if round % 2 == 1 else -20)"}
    fought = blows(tmp_path, rule, 3, (QUICK.tune(attack="forehand"), SLOW), fights=20)
    assert fought["attacker"].to_list() == ["Slow", "Quick", "Quick", "Slow", "Slow", "Quick"] * 20


def test_initiative_has_quickness_in_it_and_reads_the_foes_armor(tmp_path):
    quick = QUICK.tune(attack="forehand", qu=30)
    assert (
        blows(tmp_path, {"initiative": "-initiative"}, 1, (quick, SLOW), 20)["attacker"].to_list()
        == ["Slow", "Quick"] * 20
    )
    fought = blows(tmp_path, {"initiative": "at"}, 1, (quick.tune(at=2), SLOW), 20)
    assert fought["attacker"].to_list() == ["Slow", "Quick"] * 20


def test_no_initiative_beats_a_faster_phase(tmp_path):
    fought = blows(tmp_path, {"initiative": "initiative + 50000 * (weapon == 'club')"}, 1, fights=20)
    assert fought["attacker"].to_list() == ["Quick", "Slow"] * 20
