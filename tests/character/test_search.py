"""The best build: that it is legal, that it is the best, and that what is said of it holds."""

import subprocess
import sys
from functools import cache

import numpy as np
import pytest

import rmlab as rm
from rmlab.character.character import Character
from rmlab.character.duels import with_interval
from rmlab.character.search import changed, drawn
from rmlab.fight.progress import watching
from tests.character.brute_force import Case, scores, totals_of

ARS_CERTO = rm.Rules.load("ars-certo")
SWORD = {"weapon": "broadsword", "at": 13}
TWO_WEAPONS = Case("fighter", 4, 13, gear=SWORD | {"off_hand": "dagger"})
MONK = Case("warrior monk", 5, 9, ("aernth",), {"weapon": "martial arts strikes"})
SOLDIER = Case("fighter", 5, 25, ("ars-certo",), SWORD | {"shield": "normal"})


@cache
def soldier():
    return SOLDIER.build()


def plan_of(built):
    return [dict(bought.select("skill", "ranks").rows()) for bought in built.ranks.partition_by("level")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "attacks"),
    [
        (Case("rogue", 3, 9, gear={"weapon": "battle axe", "at": 9, "st": 5}), ["slash", "lunge"]),
        (Case("fighter", 2, 5, ("ars-certo", "aernth"), SWORD | {"shield": "normal"}), ["forehand", "lunge"]),
        (
            Case("fighter", 2, 6, ("soak",), SWORD, {"house.tough": {"stun": "0", "hits": "hits * 2"}}),
            ["slash", "lunge"],
        ),
        (Case("monk", 2, 6, ("aernth",), {"weapon": "martial arts strikes", "qu": 5}), ["lunge"]),
    ],
    ids=["RMSS", "both house rules", "formulas", "martial arts"],
)
def test_brute_force_finds_no_better_build_beyond_the_interval(case, attacks):
    built = case.build()
    assert case.problem(plan_of(built)) is None
    tactics = [{"attack": attack, "parry_share": share} for attack in attacks for share in (0, 0.2, 0.6)]
    best = case.best_by_brute_force(built.foes, tactics, heats=[(100, 40), (600, 6), (4000, 1)])
    theirs, ours = scores([best.tune(name=built.fighter.name), built.fighter], built.foes, case.rules, 8000, seed=5)
    assert theirs - ours <= built.score_high - built.score


@pytest.mark.slow
def test_the_best_beats_an_even_spread_and_all_in_one_skill():
    best = soldier()
    assert SOLDIER.problem(plan_of(best)) is None
    for ranks in [
        "even",
        *({skill: 10} for skill in ("weapon skill", "weapon category", "body development", "shield")),
    ]:
        other = SOLDIER.build(ranks=ranks, fights=500)
        assert other.foes == best.foes
        assert other.score_high < best.score_low, ranks


@pytest.mark.slow
def test_with_points_to_spare_one_who_parries_also_buys_dodge_for_when_he_cannot():
    built = rm.build("fighter", 6, 60, ARS_CERTO, at=13, parry_share=0.8, fights=300)
    assert (built.fighter.parry_ranks, built.fighter.dodge_ranks) == (12, 12)


@pytest.mark.slow
def test_ranks_whose_use_only_duels_can_show_are_bought_with_spare_points():
    rules = rm.Rules.load().tune({"house.maim": {"penalty": "penalty + 20 * category_ranks"}})
    foe = rm.Fighter(hit_points=150, weapon="mace", ob=70, ignores="stun", parry_share=0.1)
    assert rm.build("fighter", 3, 45, rules, off_hand="dagger", foes=foe, fights=1500).fighter.category_ranks > 0


def test_the_usual_field_spreads_the_same_points_evenly():
    built = rm.build("magician", 3, 9, ranks={}, fights=10)
    # As in the test of an even spread: 4 ranks in each skill.
    expected = [(at, 3, 4, 4, 44, 20, "broadsword", "normal") for at in (1, 13, 20)]
    fields = ("at", "level", "ranks", "category_ranks", "hit_points", "ob", "weapon", "shield")
    assert [tuple(getattr(foe, name) for name in fields) for foe in built.foes] == expected


@pytest.mark.slow
def test_his_score_is_that_of_his_duels():
    built = soldier()
    each = built.duels["fights"][0]
    summaries = [rm.duel(built.fighter, foe, ARS_CERTO, fights=each).summary.row(0, named=True) for foe in built.foes]
    assert built.duels["score"].to_list() == pytest.approx([one["p_win"] + one["p_draw"] / 2 for one in summaries])
    assert built.score == pytest.approx(built.duels["score"].mean())
    assert built.score_low < built.score < built.score_high < built.score + 0.02


def test_the_interval_of_a_score_holds_it_19_times_in_20():
    rolls = np.random.default_rng(0).random((4000, 500)) < 0.3
    _, low, high = with_interval(rolls.astype(float), 0, 1)
    assert ((low <= 0.3) & (high >= 0.3)).mean() == pytest.approx(0.95, abs=0.012)
    assert with_interval(np.ones((1, 100)), 0, 1)[1][0] < 0.99


@pytest.mark.slow
def test_rivals_are_as_good_only_where_the_duels_cannot_tell():
    built = soldier()
    best, *others = built.rivals.to_dicts()
    assert best["tactic"] == built.tactic
    assert others
    for other in others:
        assert other["behind_high"] >= 0
        assert other["as_good"] == (other["behind_low"] <= 0)
    assert "cannot tell" in str(rm.build("fighter", 3, 10, fights=20))


@pytest.mark.parametrize("case", [TWO_WEAPONS, MONK, SOLDIER], ids=["two weapons", "degrees", "defenses"])
def test_every_plan_that_the_search_tries_is_legal(case):
    buying = Character.checked(case.profession, np.full(case.level, case.points), case.rules, case.gear).buying
    dice, names = np.random.default_rng(3), [skill.name for skill in buying.skills]
    plans = drawn(buying, 300, dice)
    for plan in [*plans, *changed(plans, buying, dice)]:
        assert case.problem([dict(zip(names, bought, strict=True)) for bought in plan.tolist()]) is None


@pytest.mark.slow
def test_a_second_weapon_gets_its_skill_and_no_ranks_that_do_nothing():
    built = TWO_WEAPONS.build(fights=300)
    assert TWO_WEAPONS.problem(plan_of(built)) is None
    skill, category, off_hand, two_weapon, _ = totals_of(plan_of(built))
    assert (skill, off_hand, category) == (two_weapon, two_weapon, 0)
    assert built.fighter.two_weapon_ranks == two_weapon >= 4


@pytest.mark.slow
def test_a_martial_artist_climbs_only_as_fast_and_as_far_as_he_may():
    # Only the degree counts here, so he wants the highest.
    tuning = {"attack.degrees": {"I": 20, "II": 30, "III": 120, "IV": 150}, "breaking.enabled": False}
    rules = rm.Rules.load("aernth").tune(tuning)
    levels = rm.build("fighter", 8, 20, rules, weapon="martial arts strikes", fights=100).levels
    assert [levels[f"degree {each}"].to_list() for each in ("III", "IV")] == [[0, 0, 0, 0, 2, 4, 6, 8], [0] * 8]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("house", "skill", "ranks"),
    [
        ({"total_db": "total_db + 25 * dodge_ranks"}, "dodge", 3),
        ({"total_ob": "total_ob - 20 * category_ranks", "when": "category_ranks > 1"}, "weapon category", 1),
    ],
)
def test_a_formula_changes_what_he_buys(house, skill, ranks):
    options = {"level": 3, "points": 9, "shield": "normal", "foes": "orc", "fights": 200}
    assert rm.build("fighter", rules=ARS_CERTO, **options).levels[skill][-1] != ranks
    assert rm.build("fighter", rules=ARS_CERTO.tune({"house.mine": house}), **options).levels[skill][-1] == ranks


@pytest.mark.slow
def test_a_formula_for_initiative_is_seen_by_the_search():
    # With two weapons his category adds nothing to his OB, so only the formula gives it a use.
    rules = rm.Rules.load().tune({"house.drill": {"initiative": "initiative + 5 * category_ranks"}})
    foe = rm.Fighter(hit_points=50, weapon="rapier", ob=60, qu=9, parry_share=0.1)
    options = {"off_hand": "dagger", "attack": "forehand", "foes": foe, "fights": 100}
    assert rm.build("fighter", 3, 30, rules, **options).fighter.category_ranks >= 3


@pytest.mark.slow
def test_quickness_makes_dodge_the_defense_to_buy_and_a_shield_makes_it_shield():
    options = {"rules": ARS_CERTO.tune({"costs.defenses": "1/1"}), "parry_share": 0, "fights": 100}
    skills = ("dodge", "parry", "shield")
    assert rm.build("fighter", 3, 25, shield="normal", **options).levels.select(skills).row(-1) == (0, 0, 6)
    assert rm.build("fighter", 3, 25, shield="normal", qu=12, **options).levels.select(skills).row(-1) == (6, 0, 0)


@pytest.mark.slow
def test_a_named_foe_keeps_his_tactic_or_is_given_one():
    built = rm.build("fighter", 3, 12, foes=["duelist", "wolf"], fights=100)
    assert built.foes[0] == rm.Fighter.load("duelist")
    assert built.foes[1].attack != "forehand"
    assert built.duels["foe"].to_list() == ["Duelist", "Wolf"]
    assert rm.build("fighter", 1, 4, foes="wolf", keep_tactics=True, fights=10).foes == [rm.Fighter.load("wolf")]


@pytest.mark.slow
def test_against_a_snap_attack_he_learns_to_deflect():
    foe = rm.Fighter(hit_points=60, weapon="mace", ob=110, attack="backhand", maneuvers=["backhand"])
    built = rm.build("fighter", 6, 25, ARS_CERTO, foes=foe, parry_share=0.4, fights=300)
    assert built.tactic.endswith("40% snap parry")
    assert "deflect" in built.fighter.maneuvers


@pytest.mark.slow
def test_he_declares_a_half_parry_where_that_is_best():
    # A half parry that takes nothing from his attack's OB gives more DB than a share that costs him as little.
    rules = ARS_CERTO.tune({"parry.attack_after_half": 1})
    assert rm.build("fighter", 5, 25, rules, at=13, fights=300).fighter.parry == "half"


@pytest.mark.slow
def test_where_nobody_starts_with_a_maneuver_he_buys_the_ranks_for_one():
    built = rm.build("fighter", 1, 8, ARS_CERTO.tune({"maneuvers.start": 0}), fights=20)
    assert (built.fighter.category_ranks, built.fighter.maneuvers) == (2, (built.fighter.attack,))


@pytest.mark.slow
@pytest.mark.parametrize("foes", [None, "orc"])
def test_an_archer_buys_his_bow(foes):
    built = rm.build("ranger", 3, 14, weapon="long bow", foes=foes, fights=100)
    assert built.distance == 100
    assert built.fighter.ranks + built.fighter.category_ranks >= 6


@pytest.mark.slow
def test_the_search_goes_on_from_what_he_has_bought():
    so_far = [{"body": 2}, {"dodge": 1}]
    built = rm.build("fighter", 4, 9, ARS_CERTO, so_far=so_far, maneuvers=["jab", "block"], fights=100)
    assert built.ranks.filter(built.ranks["level"] <= 2, built.ranks["ranks"] > 0).rows() == [
        (1, "body development", 2, 7),
        (2, "dodge", 1, 3),
    ]
    assert built.fighter.ranks >= 2
    assert "leaves" not in str(rm.build("fighter", 2, 12, so_far=[{"weapon": 1}, {}], fights=10))
    assert built.fighter.maneuvers[:2] == ("jab", "block")


def test_a_profession_that_can_afford_no_rank_is_told_so():
    assert "His cheapest rank costs 9 points" in str(rm.build("magician", 2, 8, fights=20))


@pytest.mark.slow
def test_outside_ars_certo_a_tactic_is_a_speed_and_a_type():
    options = {"points": 9, "ranks": "even", "parry_share": 0, "fights": 10}
    assert rm.build("fighter", attack="lunge", **options).tactic == "Deliberate full attack, no parry"
    assert (
        rm.build("fighter", attack="backhand", weapon="sling", hurry=False, **options).tactic == "Snap shots, no parry"
    )


def test_with_no_points_he_is_untrained():
    built = rm.build("fighter", 2, 0, fights=50)
    assert (built.cost, built.levels["ob"].to_list(), built.fighter.hit_points) == (0, [-10, -10], 20)


@pytest.mark.slow
def test_the_next_ten_points_gain_what_duels_with_those_ranks_do():
    built = soldier()
    gains = {row["skill"]: row for row in built.next_points().to_dicts()}
    assert {skill: (row["ranks"], row["cost"]) for skill, row in gains.items()} == {
        "weapon skill": (10, 10),
        "weapon category": (10, 10),
        "body development": (5, 10),
        **dict.fromkeys(("dodge", "parry", "shield"), (3, 9)),
    }
    assert gains["shield"]["tactic"] == built.tactic
    better = built.fighter.tune(shield_ranks=built.fighter.shield_ranks + 3)
    after = scores([better], built.foes, ARS_CERTO, built.duels["fights"][0], seed=0)[0]
    assert gains["shield"]["gain"] == pytest.approx(after - built.score)


@cache
def rogue():
    """With these stats a rank in Dodge or in Shield adds the same to his DB."""
    return rm.build("rogue", 4, 16, ARS_CERTO, weapon="mace", at=9, shield="normal", st=5, qu=4)


@pytest.mark.slow
def test_more_ranks_never_make_him_worse():
    assert rogue().next_points()["gain_high"].min() >= 0


@pytest.mark.slow
def test_a_build_with_the_very_same_odds_is_named_as_good():
    # Four ranks give Dodge 4 + 3 × Qu, and Shield 8 + 2 × Qu: 16 either way.
    as_good = rogue().rivals.filter("as_good").select("dodge", "shield").rows()
    assert {(4, 0), (0, 4)} <= set(as_good)


@pytest.mark.slow
def test_a_seed_gives_one_build_and_he_can_be_saved_and_fight_under_any_rules(tmp_path):
    first, again = (rm.build("rogue", 3, 12, fights=200, seed=4) for _ in range(2))
    assert (first.fighter, first.score) == (again.fighter, again.score)
    assert first.ranks.equals(again.ranks)
    assert rm.Fighter.load(first.fighter.save(tmp_path / "rogue.toml")) == first.fighter
    assert rm.duel(first.fighter, "recruit", ARS_CERTO, fights=200).summary["p_win"][0] > 0
    assert rm.build("rogue", 3, 12, ranks=first.ranks, fights=10).ranks.equals(first.ranks)


@pytest.mark.slow
def test_a_search_shows_its_progress():
    told = []
    with watching(told.append):
        rm.build("fighter", 2, 8, fights=50)
    assert told == sorted(told)
    assert len(told) > 5
    assert told.count(1) == 1
    code = "import rmlab; rmlab.build('fighter', 2, 8, fights=50)"
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert said.stdout == ""
    assert said.stderr.endswith("Building: 100%\n")
