"""What a replay says of a fighter's OB, of the fallen and of the winners."""

import re

import pytest

import rmlab as rm
from tests.fight.scripted import POST, QUICK, SLOW, scripted, without_fumbles

HERO = POST.tune(name="Hero", ob=70, shield="normal", parry_share=0.2)


def told(side, foes, rules=None, **options):
    return rm.skirmish(side, foes, rules or without_fumbles(), **{"fights": 1, "rounds": 1} | options).replay().steps


def test_what_my_tactic_takes_from_my_ob_is_told_once():
    steps = told(HERO, POST, without_fumbles(rm.Rules.load("ars-certo")), rounds=3)
    lead = (
        "Round 1: Hero's OB with the mace is 70 − 14 kept to parry − 20 for the time spent blocking and parrying = 36."
    )
    assert [step for step in steps if "'s OB" in step] == [lead]
    assert sum("+ 36 OB −" in step for step in steps) == 3


def test_it_is_told_once_for_a_whole_band_of_the_same_kind():
    leads = [step for step in told(POST, [HERO.tune(attack="smash")] * 3) if "'s OB" in step]
    assert leads == ["Round 1: each Hero's OB with the mace is 70 + 10 for a full attack − 14 kept to parry = 66."]


def test_a_blow_says_why_its_ob_is_not_the_usual_one():
    # Over half his hits are gone, so he has 50, and parries with 10 of that.
    said = " ".join(told(HERO.tune(hits_taken=1100), POST))
    assert "+ 40 OB (56 − 20 for wounds + 4 for a smaller parry)" in said


def test_a_house_rule_is_a_term_of_its_own():
    rules = without_fumbles().tune({"house.keen": {"total_ob": "total_ob + 7"}})
    assert "+ 63 OB (56 + 7 for house rules)" in " ".join(told(HERO, POST, rules))


def test_a_second_choice_is_told_from_his_own_ob(tmp_path):
    weak, strong = POST.tune(name="Weak", hit_points=1, db=0, weapon="dagger"), POST.tune(weapon="dagger")
    side = [QUICK.tune(target="weakest"), SLOW.tune(target="weakest", attack="smash")]
    slow = [
        step for step in told(side, [weak, strong], scripted(tmp_path)) if "attacks Slow" not in step and "Slow" in step
    ]
    assert slow[0] == "Round 1: Weak is down before Slow can attack."
    assert "+ 310 OB (300 + 10 for a deliberate action) − 1000 DB − 40 for a second choice" in slow[1]
    assert len(slow) == 2


@pytest.mark.slow
@pytest.mark.parametrize("layers", [(), ("ars-certo", "aernth")])
def test_every_sum_in_a_replay_adds_up(layers):
    def added(text):
        return sum(int(term.replace("−", "-").replace(" ", "")) for term in re.findall(r"(?:^−?|[+−] )\d+", text))

    party = [
        rm.Fighter.load("galion").tune(parry="half"),
        "bronwyn",
        rm.Fighter.load("archer").tune(hurry=True),
        "mage",
    ]
    foes = [rm.Fighter.load("wolf").tune(circles=True)] * 2 + ["orc", "goblin"]
    fights = rm.skirmish(party, foes, rm.Rules.load(*layers), fights=4, distance=150)
    text = "\n".join(step for number in range(4) for step in fights.replay(number).steps)
    obs = re.findall(r"([+−] \d+) OB \((.*?)\)", text)
    totals = re.findall(r"(?:and rolls|'s OB with .*? is) (.*?) = (−?\d+)", re.sub(r" \(.*?\)", "", text))
    assert obs and totals
    assert [pair for pair in [*obs, *totals] if added(pair[0]) != added(pair[1])] == []


def test_the_bleeding_of_a_fallen_foe_is_told_only_when_it_kills_him(tmp_path):
    rules, frail, wall = scripted(tmp_path, A={"bleed": 2}), SLOW.tune(hit_points=1), POST.tune(weapon="dagger")
    quick = QUICK.tune(target="weakest")
    friend, foe = told([frail, wall], quick, rules, rounds=2), told(quick, [frail, wall], rules, rounds=2)
    assert ["Round 2: Slow bleeds 2 hits." in " ".join(steps) for steps in (friend, foe)] == [True, False]
    assert told(quick, frail, rules)[-2].startswith("After the fight: nobody tends Slow, who bleeds out.")


def test_one_with_nothing_to_do_is_said_to_wait_and_one_who_closes_is_not():
    waits = "Round 1: Hero is waiting, with no foe in reach."
    assert waits in told([POST, HERO.tune(line="back")], POST)
    assert waits not in told(HERO, POST, distance=300)


def test_a_draw_that_a_stun_breaks_off_is_told(tmp_path):
    archer = SLOW.tune(weapon="short bow", sidearm="dagger", sidearm_ob=0, ob=-500)
    steps = told(archer, QUICK, scripted(tmp_path, A={"stun": 1}), distance=50, rounds=2)
    assert steps[-2] == "Round 2: Slow was still drawing, and will need part of a free round to be ready to strike."


def test_a_stun_that_is_served_in_a_round_lost_to_surprise_is_told(tmp_path):
    rules = scripted(tmp_path, A={"stun": 1}).tune({"fight.surprised_lose_round": 1})
    assert told(SLOW, QUICK, rules, surprised="party")[-2] == "Round 1: Slow is stunned."


def test_a_parry_is_named_only_if_it_is_worth_something():
    assert ["parrying" in " ".join(told(HERO.tune(ob=ob), POST)) for ob in (70, 0)] == [True, False]


def test_a_free_archer_who_is_caught_by_a_second_choice_has_no_sword_to_parry_with(tmp_path):
    archer = SLOW.tune(
        name="Archer", weapon="short bow", sidearm="dagger", sidearm_ob=100, parry_share=0.5, line="back"
    )
    frail = POST.tune(name="Frail", hit_points=1, db=0)
    foes = [QUICK.tune(target="weakest"), SLOW.tune(target="weakest"), SLOW.tune(target="weakest", hit_points=1999)]
    fights = rm.skirmish([frail, archer.tune(target="weakest")], foes, scripted(tmp_path), fights=1, rounds=1)
    assert fights.blows().filter(target="Archer")["db"].to_list() == [archer.db] * 2


def test_nobody_goes_on_preparing_once_the_fight_is_won(tmp_path):
    side = [QUICK, SLOW.tune(weapon="fire bolt")]
    assert "prepares" not in " ".join(told(side, POST.tune(hit_points=1, db=0), scripted(tmp_path)))


def test_a_wound_that_a_creature_ignores_is_told_with_the_reason(tmp_path):
    said = " ".join(told(QUICK, POST.tune(db=0, ignores="stun"), scripted(tmp_path, A={"stun": 2})))
    assert re.search(r"stunned for 2 rounds\. [^.]*ignores", said)


def stunned_in_round_1(level, rounds):
    daze = {"when": f"round == 1 and level == {level}", "stun": str(rounds)}
    return without_fumbles().tune({"house.daze.each_round": daze})


def test_the_sides_are_not_said_to_meet_while_only_stragglers_are_coming():
    # The one in front falls in the second round, as the other sets out.
    rules = stunned_in_round_1(2, 1).tune(
        {"house.fall.each_round": {"when": "round == 2 and level == 3", "hits_taken": "9999"}}
    )
    bow, foes = POST.tune(weapon="long bow", level=1), [POST.tune(level=2), POST.tune(level=3)]
    moves = [step for step in told(bow, foes, rules, distance=150, rounds=3) if "the sides" in step or "apart" in step]
    assert moves == ["Round 1: the sides close to 50 feet.", "Round 3: the sides meet."]


def test_one_who_was_left_behind_shoots_from_where_he_is():
    bow = POST.tune(weapon="long bow", level=1)
    foes = [bow.tune(name="Straggler", level=2), POST.tune(level=3)]
    rules = stunned_in_round_1(2, 1).tune({"fight.longest_shot": 0})
    blows = rm.skirmish(bow, foes, rules, fights=1, distance=350, rounds=2).blows().filter(attacker="Straggler")
    # The foe has come 100 feet towards him. His friend's 100 do not count.
    assert blows["feet"].to_list() == [250]


def test_no_ball_catches_one_who_was_left_behind():
    caster, foes = (
        POST.tune(weapon="fire ball", prepare=0, level=1),
        [POST.tune(name="Straggler", level=2), POST.tune(level=3)],
    )
    blows = rm.skirmish(caster, foes, stunned_in_round_1(2, 1), fights=1, distance=150, rounds=2).blows()
    assert blows.filter(target="Straggler")["round"].to_list() == [1]


def test_one_who_is_down_is_not_named_as_a_winner(tmp_path):
    verdict = told([QUICK, SLOW.tune(hits_taken=2000)], POST.tune(hit_points=1, db=0), scripted(tmp_path))[-1]
    assert verdict.startswith("Quick wins after 1 round")


def test_a_creatures_code_says_what_it_does_to_a_critical(tmp_path):
    said = " ".join(told(QUICK, POST.tune(db=0, critical_code="I"), scripted(tmp_path)))
    assert "Code I would take this critical below A, so its roll is at −25. The A " in said


def test_armor_that_takes_a_blow_shows_a_roll_that_is_enough():
    # Armor of AT 20 adds 20 + 2 × 20, and needs 101.
    said = " ".join(
        told(HERO.tune(ob=200), POST.tune(at=20, db=0), without_fumbles(rm.Rules.load("ars-certo")), rounds=6)
    )
    rolls = re.findall(r"the armor takes it on a roll of (\d+) \(it needs 41\)", said)
    assert rolls and all(41 <= int(roll) <= 100 for roll in rolls)


def test_the_dead_are_not_among_the_winners(tmp_path):
    # Slow's blow leaves his foe bleeding 50 a round, which kills him before he is tended.
    rules, slow = scripted(tmp_path, B={"bleed": 50}), SLOW.tune(hit_points=2, target="weakest")
    verdict = told(QUICK, slow, rules, rounds=2)[-1]
    assert verdict == "The fight is won after 2 rounds, by hits, but no winner lives. Quick is dead or dying."
    verdict = told([QUICK, POST.tune(weapon="dagger")], slow, rules, rounds=2)[-1]
    assert verdict == "Post wins after 2 rounds, by hits. Quick is dead or dying. Slow is only down."
