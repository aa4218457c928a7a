"""Traits and rules for each round save, load, layer and diff like any formula, and their mistakes are named."""

import pytest

import rmlab as rm
from rmlab.fighters.usual_numbers import tactic_on_ob, usual_db
from tests.helpers import one

DAZED = {
    "numbers": {"fades": 10},
    "traits": {"dazed": 0, "luck": {"start": "level + 1", "lasts": "campaign"}},
    "total_ob": "total_ob - attacker_dazed + attacker_luck",
    "target_dazed": "target_dazed + 5",
    "each_round": {"when": "dazed > 0", "dazed": "dazed - fades"},
}


def zeal(rule):
    return rm.Rules.load().tune({"house.zeal": rule})


def test_a_rule_with_a_memory_survives_saving(tmp_path):
    assert rm.Rules.load(zeal(DAZED).save(tmp_path / "mine.toml")) == zeal(DAZED)


def test_a_later_layer_changes_only_what_it_names():
    later = zeal(DAZED).tune({"house.zeal.traits.luck.lasts": "Fight", "house.zeal.each_round.when": ""})
    assert zeal(DAZED).diff(later) == {
        "house.zeal.traits.luck.lasts": ("campaign", "fight"),
        "house.zeal.each_round.when": ("dazed > 0", None),
    }
    assert later["house.zeal.traits.luck.start"] == "level + 1"


def test_a_child_file_keeps_what_it_takes_from_its_parent(tmp_path):
    zeal(DAZED).save(tmp_path / "parent.toml")
    child = tmp_path / "child.toml"
    child.write_text('format = 1\nextends = ["parent.toml"]\n')
    tuned = rm.Rules.load(child).tune({"house.zeal": {"traits": {"luck": ""}, "total_ob": "total_ob - attacker_dazed"}})
    assert rm.Rules.load(tuned.save(child, overwrite=True)) == tuned
    assert list(tuned.settings.house.traits) == ["dazed"]


def test_a_trait_that_is_not_given_has_its_start():
    swings = rm.grid(weapon="mace", at=1, ob=50, attacker_level=4, attacker_luck=[None, 0, -3])
    assert rm.odds(swings, zeal(DAZED))["total_ob"].to_list() == [55, 50, 47]


def test_one_rule_reads_the_trait_that_another_gives_even_while_that_is_off():
    rules = zeal({"traits": {"grit": 7}, "enabled": False}).tune({"house.anvil": {"total_db": "target_grit"}})
    assert one(rules)["total_db"] == 7


def test_half_a_trait_is_refused():
    with pytest.raises(rm.InputError, match=r"attacker_luck 1\.5 in row 0 .* a whole number"):
        rm.odds(rm.grid(weapon="mace", at=1, attacker_luck=1.5), zeal(DAZED))


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        ({"traits": {"level": 1}}, "level means something else in a rule; give the trait another name"),
        ({"traits": {"at": 1}}, "at means something else"),
        ({"traits": {"state": 1}}, "state means something else"),
        ({"traits": {"2nd": 1}}, "a trait's name is a word"),
        ({"traits": {"fate": {"lasts": "day"}}}, '"fight", "round" or "campaign"'),
        ({"traits": {"fate": "round"}}, "cannot be read by a trait's start"),
        ({"traits": {"fate": "d6"}}, "cannot be rolled here"),
        ({"traits": {"fate": 1}, "numbers": {"fate": 2}}, "is both a number of the rule and a trait"),
        ({"traits": {"fate": 1}, "hits": "hits + fate"}, "write attacker_fate or target_fate"),
        (
            {"traits": {"fate": 1}, "fate": "0"},
            "set attacker_fate or target_fate in an attack, or fate under each_round",
        ),
        ({"traits": {"fate": 1}, "target_fat": "0"}, 'did you mean "target_fate"'),
        ({"target_fate": "0"}, "a new trait goes in traits = { fate = 0 }"),
        ({"traits": {"fate": 1}, "each_round": {"fate": "target_fate"}}, "cannot be read by a formula for each round"),
        ({"traits": {"fate": 1}, "hits": "0", "target_fate": "stun"}, "is not known when the trait is set"),
        ({"traits": {"fate": 1}, "target_fate": "stun + initiative"}, "make two rules of it"),
        (
            {"each_round": {"total_ob": "0"}},
            "each_round can set hits_taken, stun, must_parry, bleed, penalty, disarmed, action, parry_share, patient_",
        ),
        ({"each_round": {"when": "stun > 0"}, "hits": "0"}, "has nothing to act on"),
        ({"each_round": {"stun": "0"}, "when": "at > 4"}, "each_round has a when of its own"),
        ({"each_round": {"stun": "0", "when": "hits_lost > 50"}}, "for 50% write 0.5"),
        ({"hits": "hits * hits_lost"}, "write own_hits_lost or target_hits_lost"),
    ],
    ids=str,
)
def test_a_mistake_says_what_would_do(rule, advice):
    with pytest.raises(rm.InputError) as refusal:
        zeal(rule)
    assert advice in str(refusal.value)


@pytest.mark.parametrize(
    ("rule", "fits", "does_not"),
    [
        (
            {"numbers": {"extra": 1}, "traits": {"fate": 1}, "stun": "xyzzy"},
            "extra death bleed total target_fate armor",
            "initiative",
        ),
        ({"total_ob": "xyzzy"}, "total_db fumble weapon", "stun"),
        (
            {"traits": {"fate": 1}, "each_round": {"stun": "xyzzy"}},
            "fate hits_taken roll foe_stun in_party",
            "total_ob",
        ),
    ],
    ids=str,
)
def test_an_unknown_word_is_answered_with_the_names_that_fit(rule, fits, does_not):
    with pytest.raises(rm.InputError) as refusal:
        zeal(rule)
    advice = str(refusal.value).partition("is unknown")[2]
    assert all(name in advice for name in fits.split())
    assert does_not not in advice
    assert "more" not in advice


def test_a_trait_formula_with_no_quotes_is_shown_how_to_have_them(tmp_path):
    (tmp_path / "mine.toml").write_text(
        "format = 1\n[house.fate]\ntraits = { fate = 2 }\ntarget_fate = target_fate - 1\n"
    )
    with pytest.raises(rm.InputError, match='write target_fate = "target_fate - 1"'):
        rm.Rules.load(tmp_path / "mine.toml")


def test_a_rule_given_line_by_line_can_have_a_name_like_another():
    lines = {"house.My fate.about": "Mine.", "house.My fate.numbers.more": 2, "house.My fate.hits": "hits + more"}
    assert rm.Rules.load("fate-points").tune(lines).settings.house.names == ["fate", "My fate"]


def test_a_fighters_own_numbers_are_those_against_a_foe_of_his_level():
    rules = zeal(
        {"total_ob": "total_ob * attacker_level / target_level", "total_db": "total_db + target_level - attacker_level"}
    )
    asa = rm.Fighter(hit_points=60, weapon="mace", ob=70, db=10, level=5, parry_share=0.2)
    assert usual_db(asa, rules) == 10
    assert tactic_on_ob(asa, rules) == ["He attacks with 70 − 14 for parrying = OB 56."]
