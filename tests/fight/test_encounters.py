"""Who faces whom, and what creatures do with their attacks."""

from collections import Counter

import polars as pl
import pytest

import rmlab as rm
from tests.fight.scripted import POST, QUICK, SLOW, blows_of, scripted, without_fumbles
from tests.helpers import table_text

RULES = without_fumbles()
ORC = POST.tune(name="Orc", ob=100)
HERO = POST.tune(name="Hero", db=900)
ARCHER = rm.Fighter(name="Archer", weapon="short bow", hit_points=50, db=1000, hurry=True, line="back")
MAGE = rm.Fighter(name="Mage", weapon="fire ball", hit_points=50, db=1000, ranks=10, prepare=0, line="back")


def test_the_second_has_the_flank_the_third_the_rear_the_fourth_the_other_flank_and_no_more_reach():
    blows = blows_of(HERO, [ORC] * 6, RULES).filter(target="Hero")
    assert sorted(blows.select("ob", "position").rows()) == [
        (100, "front"),
        (115, "flank"),
        (115, "flank"),
        (135, "rear"),
    ]


def test_his_shield_and_his_parry_meet_the_foe_in_front():
    blows = blows_of(HERO.tune(shield="normal", ob=100, parry_share=0.3), [ORC] * 3, RULES, fights=20)
    assert set(blows.filter(target="Hero").select("position", "db").rows()) == {
        ("front", 950),
        ("flank", 900),
        ("rear", 900),
    }
    own, front = blows.filter(attacker="Hero"), blows.filter(target="Hero", position="front")
    assert own["target"].to_list() == front["attacker"].to_list()


def test_under_ars_certo_no_block_is_wasted_on_the_flank(ars):
    blows = blows_of(HERO.tune(shield="normal"), [ORC] * 2, without_fumbles(ars), fights=20).filter(target="Hero")
    assert set(blows.select("position", "db").rows()) == {("front", 920), ("flank", 900)}


def test_attackers_spread_evenly_and_keep_their_foes():
    blows = blows_of([HERO] * 4, [ORC] * 6, RULES, fights=30, rounds=3).filter(
        pl.col("attacker").str.starts_with("Orc")
    )
    pairs = blows.select("fight", "attacker", "target").unique()
    assert pairs.height == 30 * 6
    for _, fight in pairs.group_by("fight"):
        assert sorted(Counter(fight["target"]).values()) == [1, 1, 2, 2]


def test_who_faces_whom_is_drawn_anew_for_each_fight():
    blows = blows_of([HERO, POST], [ORC, ORC.tune(name="Troll")], RULES, fights=1000).filter(attacker="Hero")
    assert (blows["target"] == "Troll").mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(("target", "chosen"), [("weakest", "Hurt"), ("strongest", "Small")])
def test_weakest_and_strongest_go_by_the_hits_left(target, chosen):
    foes = [
        HERO.tune(name="Hurt", hit_points=200, hits_taken=150),
        HERO.tune(name="Small", hit_points=60),
        HERO.tune(hit_points=55),
    ]
    blows = blows_of([ORC.tune(target=target)] * 3, foes, RULES, fights=10)
    assert set(blows.filter(pl.col("attacker").str.starts_with("Orc"))["target"]) == {chosen}


@pytest.mark.parametrize(("orcs", "weapon", "attacked"), [(2, "short bow", False), (3, "martial arts strikes", True)])
def test_one_in_front_shelters_the_back_line_from_two_foes(orcs, weapon, attacked):
    blows = blows_of([HERO, ARCHER], [ORC] * orcs, RULES, fights=10)
    assert set(blows.filter(attacker="Archer")["weapon"]) == {weapon}
    assert ("Archer" in blows["target"]) == attacked


def test_shots_reach_the_back_line_but_the_nearest_foe_is_in_front():
    def targets(target):
        return set(
            blows_of([HERO, ARCHER], [ORC, ARCHER.tune(name="Sniper", target=target)], RULES, fights=10)
            .filter(attacker="Sniper")
            .select("target", "feet")
            .rows()
        )

    assert (targets("nearest"), targets("weakest")) == ({("Hero", 20)}, {("Archer", 20)})


def test_a_sheltered_swordsman_reaches_nobody():
    assert "Reserve" not in blows_of([HERO, HERO.tune(name="Reserve", line="back")], ORC, RULES)["attacker"]


def test_a_ball_catches_its_target_at_the_centre_and_two_more_on_one_roll():
    blows = blows_of(MAGE, [ORC] * 5, RULES, distance=50).filter(attacker="Mage")
    assert (blows["ob"].to_list(), blows["target"].n_unique(), blows["roll"].n_unique()) == ([30, 10, 10], 3, 1)


def test_a_ball_catches_nobody_else_who_is_in_melee():
    blows = blows_of([HERO, HERO, MAGE], [ORC, ORC, ARCHER], RULES, fights=10).filter(attacker="Mage")
    caught = blows.group_by("fight").agg(pl.col("target").str.head(3))["target"].to_list()
    assert caught == [["Orc", "Arc"]] * 10


def test_one_whose_foe_has_fallen_strikes_another_at_minus_40_unless_he_parries(tmp_path):
    rules, foes = scripted(tmp_path), [POST.tune(name="Frail", hit_points=1, db=0), POST.tune(db=0)]
    quick, slow = QUICK.tune(target="weakest"), SLOW.tune(target="weakest")
    blows = blows_of([quick, slow], foes, rules)
    assert blows.select("attacker", "target", "modifier").row(-1) == ("Slow", "Post", -40)
    assert "Slow" not in blows_of([quick, slow.tune(parry_share=0.1)], foes, rules)["attacker"]


def creature(tmp_path, attacks, rounds=1, fights=1, **cells):
    """Its blows at a foe who cannot fall, with these cells at every total and criticals that do nothing."""
    scripted(tmp_path)
    (tmp_path / "tiny.csv").write_text((tmp_path / "krush.csv").read_text())
    for table in ("horn tusk", "knockdown", "trample stomp"):
        (tmp_path / f"{table}.csv").write_text(table_text({"1-150": cells.get(table.split()[0], "1AK")}))
    beast = rm.Fighter(name="Beast", hit_points=100, attacks=attacks, st=10, ranks=10)
    rules = without_fumbles(rm.Rules.load(tables=tmp_path))
    return blows_of(beast, POST.tune(db=0), rules, rounds=rounds, fights=fights).filter(attacker="Beast")


def test_a_critical_brings_on_the_next_attack_in_this_round_or_in_the_next(tmp_path):
    blows = creature(tmp_path, "40MHo100/60LBa«/50LTs√", rounds=3)
    horn, bash, trample = ("horn/tusk", 40), ("knockdown", 60), ("trample/stomp", 50)
    assert blows.select("round", "weapon", "ob").rows() == [
        (1, *horn),
        (1, *bash),
        (2, *trample),
        (3, *horn),
        (3, *bash),
    ]


@pytest.mark.parametrize("cell", ["1", "1ET"])
def test_plain_hits_and_tiny_criticals_bring_on_nothing(tmp_path, cell):
    assert creature(tmp_path, "40MHo100/60LBa«", rounds=2, horn=cell)["weapon"].to_list() == ["horn/tusk"] * 2


def test_a_creature_picks_its_attacks_by_their_percentages(tmp_path):
    turns = creature(tmp_path, "40MHo40/60LBa(2x)20/Both20/Spells20", fights=1000).group_by("fight").agg("ob")["ob"]
    shares = {turn: count / 1000 for turn, count in Counter(map(tuple, turns)).items()}
    assert shares == pytest.approx({(40,): 0.5, (60, 60): 0.25, (40, 60, 60): 0.25}, abs=0.05)


def test_a_line_plays_as_the_same_attack_given_by_its_fields():
    by_line = rm.Fighter(name="Wolf", hit_points=110, at=3, db=30, attacks="65LBi100")
    by_fields = by_line.tune(attacks=None, weapon="bite", size="large", ob=65)
    assert rm.duel(by_line, "guard", fights=500).fights.equals(rm.duel(by_fields, "guard", fights=500).fights)


def test_a_creature_shoots_its_bow_from_afar_and_bites_in_melee():
    goblin = rm.Fighter(name="Goblin", hit_points=40, at=6, weapon="short bow", attacks="50We60/30SBi40")
    blows = blows_of(goblin, POST, RULES, distance=100, rounds=3).filter(attacker="Goblin")
    assert blows.select("weapon", "ob").rows() == [("short bow", 50), ("bite", 30), ("bite", 30)]


def test_what_is_not_played_is_named_in_the_result():
    drake = rm.Fighter(name="Drake", hit_points=200, attacks="90LBi/70LCl/Spells", weapon="mace")
    fights = rm.skirmish(["knight"], [drake] * 2, fights=10)
    assert fights.not_played == (
        "Not played for Drake: Spells.",
        "Drake never uses 70LCl, for want of a percentage of the rounds.",
        "Drake never uses the mace, since its attacks have no We.",
    )
    for shown in (
        fights,
        fights.replay(),
        rm.campaign(["knight"], [drake], runs=10),
        rm.tactics("knight", drake, fights=10),
    ):
        assert "Not played for Drake: Spells." in repr(shown)


def test_a_dragon_falls_to_a_critical_far_less_often_than_a_man():
    def by_a_critical(size):
        foe = rm.Fighter(name="Foe", hit_points=150, at=4, attacks="10SBi", creature=size)
        return (rm.duel("knight", foe, fights=2000).fights["ending"] == "a critical").mean()

    assert by_a_critical("super-large") < by_a_critical(None) / 5


def test_a_criticals_bonus_counts_for_all_whom_the_next_ball_catches(tmp_path):
    scripted(tmp_path, A={"bonus": 5})
    (tmp_path / "heat.csv").write_text((tmp_path / "krush.csv").read_text())
    rules = without_fumbles(rm.Rules.load(tables=tmp_path)).tune({"house.mild": {"severity": "1"}, "fight.move": 5})
    blows = blows_of(MAGE.tune(ob=300), [POST.tune(db=0)] * 3, rules, distance=50, rounds=2)
    assert blows["modifier"].to_list() == [0, 0, 0, 15, 15, 15]


def test_an_archer_turns_from_a_foe_who_is_sheltered_again(tmp_path):
    # Three foes break the line in round 1, and the first blow fells one of them.
    own = [QUICK.tune(target="weakest", db=1000), ARCHER.tune(name="Ward", hit_points=2000)]
    foes = [POST, POST.tune(name="Frail", hit_points=1, db=0), ARCHER.tune(name="Sniper")]
    shots = blows_of(own, foes, scripted(tmp_path), fights=20, rounds=2).filter(attacker="Sniper")
    assert set(shots.filter(round=1)["target"]) == {"Quick", "Ward"}
    assert set(shots.filter(round=2)["target"]) == {"Quick"}


def test_archers_whom_nobody_has_caught_go_on_shooting():
    blows = blows_of([HERO, *[ARCHER] * 6], [ORC] * 3, RULES, fights=10)
    for _, fight in blows.group_by("fight"):
        caught = set(fight.filter(pl.col("attacker").str.starts_with("Orc"))["target"])
        assert len(set(fight.filter(weapon="short bow")["attacker"]) | caught | {"Hero"}) == 7
        assert not caught & set(fight.filter(weapon="short bow")["attacker"])


def test_archers_who_find_no_room_at_the_foe_shoot():
    blows = blows_of([ARCHER.tune(line="front")] * 10, ORC, RULES).filter(target="Orc")
    assert Counter(blows["weapon"]) == {"martial arts strikes": 4, "short bow": 6}


def test_one_who_is_surrounded_strikes_one_of_those_around_him():
    side = [ORC.tune(hit_points=100 + each) for each in range(6)]
    blows = blows_of(HERO.tune(target="weakest"), side, RULES, fights=30, rounds=2).filter(round=2)
    for _, fight in blows.group_by("fight"):
        assert fight.filter(attacker="Hero")["target"][0] in fight["attacker"]


@pytest.mark.parametrize(
    ("foe", "feet"),
    [(ORC, [240, 140, 40]), (ARCHER.tune(name="Foe"), [240, 140, 40]), ([ORC, ARCHER.tune(name="Foe")], [240, 40, 20])],
)
def test_a_side_that_shoots_holds_its_ground_unless_it_is_shot_at(foe, feet):
    assert (
        blows_of([HERO, ARCHER], foe, RULES, distance=240, rounds=3).filter(attacker="Archer")["feet"].to_list() == feet
    )


def test_under_linear_penalties_archers_close_until_their_shots_are_worth_making(aernth):
    archer = ARCHER.tune(line="front")
    blows = blows_of(archer, archer.tune(name="Foe"), without_fumbles(aernth), distance=900, rounds=5)
    assert blows.filter(attacker="Archer")["range_modifier"].to_list() == [-225, -175, -125, -75, -75]


def test_attacks_that_multiply_without_end_are_refused():
    with pytest.raises(rm.InputError, match="110 attacks in a round; the limit is 50"):
        rm.Fighter(hit_points=9, attacks="100MBi(10x)/100MBi(10x)«")


def test_on_the_clock_a_bow_that_is_taken_up_again_loads_in_the_clocks_time(tmp_path):
    # Three foes catch the archer, and one of them falls in the first ten seconds.
    own = [QUICK.tune(target="weakest", db=1000), ARCHER.tune(weapon="long bow", hurry=False, hit_points=2000)]
    foes = [POST.tune(name="Frail", hit_points=1, db=0), POST, POST]
    blows = blows_of(own, foes, scripted(tmp_path).tune({"clock.enabled": True}), rounds=3)
    # In half seconds from 20: changing takes 10, loading 13 and the shot 11.
    assert blows.filter(weapon="long bow")["time"].to_list() == [54]
