"""Bows, throws, spells and two weapons in a fight. Each figure is worked out by hand from the rules."""

import pytest

import rmlab as rm
from tests.fight.scripted import POST, QUICK, SLOW, blows_of, scripted, without_fumbles
from tests.helpers import one

RULES = without_fumbles()
# The sides stay apart for many rounds.
CREEPING = RULES.tune({"fight.move": 5})
ARCHER = rm.Fighter(name="Archer", weapon="long bow", hit_points=50, ob=100)
MAGE = rm.Fighter(name="Mage", weapon="fire bolt", hit_points=50, ob=80)
LANCER = rm.Fighter(name="Lancer", weapon="spear", hit_points=50, ranks=10, st=5, ag=2, throws=True)
ROGUE = rm.Fighter(
    name="Rogue",
    weapon="rapier",
    off_hand="dagger",
    hit_points=50,
    ranks=12,
    two_weapon_ranks=8,
    ob=20,
    st=9,
    ag=3,
    qu=4,
    sd=1,
)


def own(fighter, *columns, rules=RULES, foe=POST, **options):
    return blows_of(fighter, foe, rules, **options).filter(attacker=fighter.name).select(columns).rows()


@pytest.mark.parametrize(("bow", "settles_at"), [("short bow", 90), ("composite bow", 80), ("long bow", 70)])
def test_a_hurried_archer_shoots_every_round(bow, settles_at):
    shots = own(ARCHER.tune(weapon=bow, hurry=True), "round", "ob", rules=CREEPING, distance=100, rounds=9)
    assert [each for each, _ in shots] == list(range(1, 10))
    assert (shots[0][1], shots[-1][1]) == (100, settles_at)


def test_an_archer_who_does_not_hurry_waits_for_his_full_60_percent():
    # Shooting and loading take 130%. He carries 30, then 60, into the next round, which leaves the third too little.
    assert own(ARCHER, "round", "ob", rules=CREEPING, distance=100, rounds=6) == [
        (1, 100),
        (2, 100),
        (4, 100),
        (5, 100),
    ]


def test_an_archer_who_is_caught_drops_his_bow_and_strikes_at_minus_20():
    archer = ARCHER.tune(sidearm="short sword", sidearm_ob=50)
    assert own(archer, "weapon", "ob", distance=100, rounds=3) == [
        ("long bow", 100),
        ("short sword", 30),
        ("short sword", 50),
    ]


def test_raising_his_fists_takes_no_time():
    assert own(ARCHER, "ob", distance=100, rounds=3) == [(100,), (-30,), (-30,)]


def test_a_caster_who_draws_his_sidearm_loses_the_rounds_attack():
    mage = MAGE.tune(prepare=0, sidearm="short sword", sidearm_ob=50)
    assert own(mage, "round", "weapon", distance=100, rounds=3) == [(1, "fire bolt"), (3, "short sword")]
    assert own(mage, "ob", rules=RULES.tune({"activity.change_weapons": 15}), distance=100, rounds=2) == [(80,), (35,)]


def test_he_throws_once_and_then_fights_with_his_sidearm():
    lancer = LANCER.tune(sidearm="short sword", sidearm_ranks=5)
    # The throw: ranks 50 and Ag + St + Ag 9. The sword: ranks 25 and St + Ag + St 12, first less the 10% still owed.
    assert own(lancer, "weapon", "feet", "ob", "range_modifier", distance=25, rounds=3) == [
        ("spear", 25, 59, -20),
        ("short sword", 0, 27, 0),
        ("short sword", 0, 37, 0),
    ]


def test_he_throws_from_the_end_of_his_reach_as_the_sides_close():
    assert own(LANCER, "round", "weapon", "feet", distance=400, rounds=3) == [
        (2, "spear", 50),
        (3, "martial arts strikes", 0),
    ]


def test_he_throws_only_if_his_tactic_says_so_and_never_when_engaged():
    assert own(LANCER.tune(throws=False), "round", "feet", distance=25, rounds=2) == [(2, 0)]
    assert own(LANCER, "weapon", "feet", rounds=2) == [("spear", 0)] * 2


def test_a_swordsman_throws_his_javelin_and_keeps_his_sword():
    swordsman = LANCER.tune(weapon="broadsword", sidearm="javelin", shield="normal")
    assert own(swordsman, "weapon", distance=100, rounds=3) == [("javelin",), ("broadsword",), ("broadsword",)]


@pytest.mark.parametrize("weapon", ["broadsword", "bite"])
def test_what_cannot_be_thrown_is_refused(weapon):
    with pytest.raises(rm.InputError, match=f"Lancer throws, but .*{weapon}"):
        rm.duel(LANCER.tune(weapon=weapon), POST)


@pytest.mark.parametrize(("prepare", "rounds"), [(None, [3, 6]), (1, [2, 4, 6]), (0, [1, 2, 3, 4, 5, 6])])
def test_a_caster_prepares_each_spell(prepare, rounds):
    assert own(MAGE.tune(prepare=prepare), "round", rounds=6) == [(each,) for each in rounds]


def test_a_stun_undoes_the_preparing(tmp_path):
    rules = scripted(tmp_path).tune({"house.once": {"when": "round == 2", "stun": "1"}})
    # He prepares in round 1, is stunned in 2, and prepares again in 3 and 4.
    assert own(MAGE, "round", rules=rules, foe=QUICK.tune(db=1000), rounds=5) == [(5,)]


def test_a_caster_who_runs_out_draws_his_dagger():
    mage = MAGE.tune(prepare=0, casts=2, sidearm="dagger", line="back")
    friend = POST.tune(name="Friend")
    sheltered = blows_of([friend, mage], POST, RULES, rounds=5).filter(attacker="Mage")
    assert sheltered.select("round", "weapon").rows() == [(1, "fire bolt"), (2, "fire bolt")]
    assert own(mage, "round", "weapon", distance=200, rounds=4) == [(1, "fire bolt"), (2, "fire bolt"), (4, "dagger")]
    assert own(MAGE.tune(casts=0), "weapon") == [("martial arts strikes",)]


def test_two_weapons_both_attack_with_the_two_weapon_skill():
    # Eight ranks of 5, Ag + Qu + SD 8, and the flat 20.
    assert own(ROGUE, "weapon", "ob") == [("rapier", 68), ("dagger", 68)]
    assert own(ROGUE.tune(two_weapon_ranks=None), "ob") == [(-2,), (-2,)]
    stats = {"attacker_st": 9, "attacker_ag": 3, "attacker_qu": 4, "attacker_sd": 1}
    assert one(weapon="rapier", ranks=12, two_weapon_ranks=8, ob=20, **stats)["total_ob"] == 68


def test_a_parry_lowers_both_weapons_and_adds_to_db_once():
    blows = blows_of(ROGUE.tune(parry_share=0.25), POST, RULES)
    assert blows.filter(attacker="Rogue")["ob"].to_list() == [51, 51]
    assert blows.filter(target="Rogue")["db"].to_list() == [12 + 17]


def test_the_second_weapon_is_lost_if_the_first_fells_the_foe(tmp_path):
    both_hands = QUICK.tune(off_hand="club")
    assert own(both_hands, "weapon", rules=scripted(tmp_path), foe=SLOW.tune(hit_points=1)) == [("mace",)]


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"shield": "normal"}, "the dagger is in his other hand"),
        ({"off_hand": "battle axe"}, "the battle axe is no one-handed melee weapon"),
        ({"weapon": "long bow"}, "the long bow is no one-handed melee weapon"),
    ],
)
def test_two_weapons_need_two_free_hands(changes, why):
    with pytest.raises(rm.InputError, match=why):
        rm.duel(ROGUE.tune(**changes), POST)


def test_nobody_has_more_two_weapon_ranks_than_ranks_in_his_weapon():
    with pytest.raises(rm.InputError, match="more ranks in the Two-Weapon skill"):
        one(ranks=5, two_weapon_ranks=6)


def test_lore_caps_a_martial_artists_rank_bonus_under_aernth(aernth):
    monk = rm.Fighter(name="Monk", weapon="strikes", hit_points=50, ranks=10, lore=12)
    assert [own(monk, "ob", rules=rules) for rules in (RULES, without_fumbles(aernth))] == [[(50,)], [(32,)]]


def test_a_weapons_material_can_be_kept_out_of_its_parry(ars):
    fencer = rm.Fighter(name="Fencer", weapon="broadsword", hit_points=50, ob=80, parry_material=10, parry="full")
    at_him = [
        blows_of(fencer, POST, ars.tune({"parry.material_counts": counts})).filter(target="Fencer")["db"][0]
        for counts in (True, False)
    ]
    assert at_him == [85, 75]


def test_on_the_clock_a_stun_makes_a_crossbowman_begin_loading_again():
    harmless = {"hits": "0", "severity": "1", "critical_roll": "1", "stun": "1 if round == 1 else 0"}
    rules = RULES.tune({"clock.enabled": True, "fight.move": 5, "house.harmless": harmless})
    crossbowman, foe = ARCHER.tune(weapon="light crossbow", qu=9), ARCHER.tune(name="Foe", db=1000, ob=300)
    # In half seconds he shoots at 10 and is stunned at 11, until 31. Loading then takes 27, and the shot 10.
    assert own(crossbowman, "time", rules=rules, foe=foe, distance=100, rounds=4) == [(10,), (68,)]


def test_a_caster_keeps_his_sidearm_for_when_his_spells_have_run_out():
    mage = MAGE.tune(prepare=0, sidearm="dagger")
    assert own(mage.tune(casts=1), "round", "weapon", rounds=3) == [(1, "fire bolt"), (3, "dagger")]
    assert own(mage, "weapon") == [("dagger",)]


def test_a_stun_after_his_loading_costs_a_crossbowman_the_next_round():
    harmless = {"hits": "0", "severity": "1", "critical_roll": "1", "stun": "1 if round == 3 else 0"}
    crossbowman = ARCHER.tune(weapon="heavy crossbow", attack="backhand")
    foe = ARCHER.tune(name="Foe", db=1000, ob=300, hurry=True)
    # Shooting and loading take 280%. He loads 80% in round 3, and would shoot in round 4.
    assert own(
        crossbowman, "round", rules=CREEPING.tune({"house.harmless": harmless}), foe=foe, distance=100, rounds=5
    ) == [(1,), (5,)]


def test_on_the_clock_a_quickness_that_would_never_act_is_refused():
    with pytest.raises(rm.InputError, match="Archer has qu -107; on the clock it must be at least -106"):
        rm.duel(ARCHER.tune(qu=-107), POST, RULES.tune({"clock.enabled": True}))
