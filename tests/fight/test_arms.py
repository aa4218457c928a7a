"""What a fighter holds, and what the rules let him do with it. Each OB and DB is worked out by hand."""

import pytest

import rmlab as rm
from tests.fight.scripted import POST, QUICK, SLOW, scripted, without_fumbles

GUARD, ARCHER, RECRUIT = map(rm.Fighter.load, ("guard", "archer", "recruit"))


def own_and_foes(fighter, foe=POST, rules=None, **options):
    """The blows that a fighter strikes in one short fight, and those struck at him."""
    blows = rm.duel(fighter, foe, rules, **{"fights": 1, "rounds": 1} | options).blows()
    return blows.filter(attacker=fighter.name), blows.filter(target=fighter.name)


@pytest.mark.parametrize(
    ("fighter", "weapon"),
    [
        (GUARD.tune(weapon="two-handed sword"), "two-handed sword"),
        (GUARD.tune(weapon="glaive", sidearm="dagger"), "glaive"),
        (ARCHER.tune(shield="full", sidearm="battle axe"), "battle axe"),
        (ARCHER.tune(shield="full", sidearm=None), "long bow"),
    ],
)
def test_a_shield_that_he_has_no_hand_for_is_refused(fighter, weapon):
    for ask in (rm.duel, rm.tactics):
        with pytest.raises(rm.InputError, match=f"has a full shield, but the {weapon} takes both hands"):
            ask(fighter, "orc")


def test_the_fighters_form_refuses_it_too_and_saves_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    form = rm.panel("fighter", shield="full", controls=["weapon"])
    form.controls["weapon"].value = "two-handed sword"
    form.saver.buttons["Save fighter"].click()
    assert "allows no shield" in form.message.value
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("layers", "dodge"), [((), 15), (("ars-certo",), 23)])
def test_an_archers_shield_counts_only_with_his_sidearm(layers, dodge):
    archer, foe = ARCHER.tune(shield="normal", parry_share=0), POST.tune(sidearm="long bow")
    at_him = [own_and_foes(archer, foe, rm.Rules.load(*layers), distance=feet)[1]["db"][0] for feet in (90, 0)]
    assert at_him == [dodge, dodge + 20]


def test_an_engaged_archer_with_no_sidearm_has_only_his_untrained_fists():
    archer = ARCHER.tune(sidearm=None)
    # Untrained -30, St + Ag + St 13, and his other OB 15.
    assert own_and_foes(archer)[0].select("ob", "range_modifier").rows() == [(-2, 0)]
    boxer = archer.tune(weapon="strikes", ranks=0, degree=1)
    assert rm.duel(archer, GUARD, fights=500).fights.equals(rm.duel(boxer, GUARD, fights=500).fights)


def test_an_ob_that_is_all_archery_does_not_help_his_sidearm_or_his_fists():
    archer = rm.Fighter(weapon="long bow", ob=90, hit_points=50, sidearm="short sword", sidearm_ranks=5)
    assert own_and_foes(archer)[0]["ob"].to_list() == [25]
    assert own_and_foes(rm.Fighter(weapon="sling", ob=90, hit_points=50))[0]["ob"].to_list() == [-30]


def test_a_caster_in_melee_has_no_range_bonus_and_no_parry():
    caster = rm.Fighter(weapon="fire bolt", hit_points=50, ranks=10, ag=4, sd=3, st=9, parry_share=0.5, prepare=0)
    own, foes = own_and_foes(caster)
    assert (own["ob"][0], own["range_modifier"][0], foes["db"][0]) == (61, 0, 0)
    assert own_and_foes(caster, distance=10)[0]["range_modifier"][0] == 35


def test_a_swordsman_with_a_bow_as_sidearm_shoots_from_afar_and_parries_in_melee():
    swordsman = GUARD.tune(parry_share=0.4)
    with_bow = swordsman.tune(sidearm="long bow", sidearm_ranks=2)
    assert rm.duel(with_bow, "orc", fights=500).fights.equals(rm.duel(swordsman, "orc", fights=500).fights)
    # Two ranks 10, Ag + St + Ag 11, and his other OB 15.
    assert own_and_foes(with_bow, distance=90)[0].select("ob", "feet").rows() == [(36, 90)]


def test_two_weapons_that_shoot_are_refused():
    with pytest.raises(rm.InputError, match="give a hand weapon as the sidearm"):
        rm.duel(ARCHER.tune(sidearm="sling"), "orc")


@pytest.mark.parametrize(
    ("weapon", "foes_weapon", "ob", "db"),
    [("two-handed sword", "mace", 50, 50), ("two-handed sword", "battle axe", 20, 80), ("spear", "battle axe", 50, 50)],
)
def test_an_80_percent_parry_costs_only_what_the_weapon_can_parry_with(weapon, foes_weapon, ob, db):
    fighter = rm.Fighter(weapon=weapon, ob=100, hit_points=50, parry_share=0.8)
    own, foes = own_and_foes(fighter, POST.tune(weapon=foes_weapon))
    assert (own["ob"][0], foes["db"][0]) == (ob, db)


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"maneuvers": ["backhand", "forehand", "overhand", "parry"]}, "cannot have paid"),
        ({"maneuvers": ["feint", "parry"], "attack": "feint"}, "Feint is a special"),
        ({"maneuvers": ["backhand", "forehand", "overhand", "parry"], "weapon": "strikes"}, "cannot have paid"),
    ],
)
def test_maneuvers_that_he_cannot_have_learned_are_refused(ars, changes, why):
    with pytest.raises(rm.InputError, match=f"Recruit's maneuvers are not legal under Ars Certo. .*{why}"):
        rm.duel(RECRUIT.tune(**changes), "orc", ars)
    assert rm.duel(RECRUIT.tune(**changes), "orc", fights=3).fights.height == 3


def test_with_no_parrying_by_points_a_fighter_who_can_only_parry_declares_one(tmp_path):
    def db_after(effect):
        scripted(tmp_path, A={effect: 1})
        rules = rm.Rules.load("ars-certo", tables=tmp_path).tune({"parry.by_points": False, "weapons.mace.fumble": 0})
        pair = QUICK.tune(attack="overhand", maneuvers=["overhand"]), SLOW.tune(ob=301)
        return own_and_foes(*pair, rules, rounds=2)[0]["db"][1]

    # His OB and the club's 5, in full or halved. By points a stunned man would have had 150.5 + 5.
    assert [db_after("must_parry"), db_after("stun")] == [306, 153]
    with pytest.raises(rm.InputError, match="forbid parrying by points"):
        rm.duel("bronwyn", "orc", rm.Rules.load("ars-certo").tune({"parry.by_points": False}))


def test_on_the_clock_a_bow_of_ones_own_takes_time_to_load():
    rules = without_fumbles(rm.design("Elf bow", "long bow").rules).tune({"clock.enabled": True, "fight.move": 5})
    archer = rm.Fighter(weapon="elf bow", hit_points=50, rules=rules)
    # In half seconds: a shot takes 6 × 100 ÷ 111, or 11, and loading 7 × 100 ÷ 111, or 13.
    assert own_and_foes(archer, POST, rules, distance=300, rounds=3)[0]["time"].to_list() == [11, 35, 59]


@pytest.mark.parametrize(
    ("fighter", "advice"),
    [
        (ARCHER.tune(sidearm_ranks=0), "fill in Sidearm OB or Sidearm ranks."),
        (ARCHER.tune(sidearm=None, sidearm_ranks=0, sidearm_ob=50), "fill in Sidearm."),
        (GUARD.tune(shield=None, off_hand="dagger"), "fill in Two-Weapon ranks."),
        (GUARD.tune(shield=None, off_hand="dagger", two_weapon_ranks=0), None),
        (GUARD.tune(sidearm="dagger"), None),
        (ARCHER, None),
    ],
)
def test_the_result_says_when_he_uses_a_weapon_that_he_is_given_no_skill_in(fighter, advice):
    said = rm.duel(fighter, POST, fights=1, rounds=1).not_played
    assert [sentence.partition("; ")[2] for sentence in said] == ([advice] if advice else [])
