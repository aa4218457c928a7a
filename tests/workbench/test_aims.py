import json

import pytest

import rmlab as rm
from rmlab.core.layers.aims import Aim
from rmlab.shipped import NOTEBOOKS
from tests.command import rmlab

EXAMPLE = NOTEBOOKS / "explore" / "balanced.toml"
ABSORBED = 'measure = "p_absorbed"\nscenarios = { weapon = "mace", ob = 200, fumble = 0, at = [5, 10] }\n'


def aimed(tmp_path, text):
    (tmp_path / "aims.toml").write_text(f'extends = ["ars-certo"]\n[[aims]]\nname = "Mine"\n{text}')
    return tmp_path / "aims.toml"


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("at_least = 0.3\nat_most = 0.4", True),
        ("at_least = 0.31", False),
        ('at_least = 0.35\nover = "mean"', True),
        ("no_more_than = { at = [10, 20] }", True),
        ("no_more_than = { at = [9, 20] }", False),
    ],
)
def test_an_exact_aim(tmp_path, text, holds):
    assert rm.check_aims(rm.Rules.load(aimed(tmp_path, ABSORBED + text))).select("holds", "sure").row(0) == (
        holds,
        True,
    )


def test_an_aim_about_a_duel_says_when_it_is_too_close(tmp_path):
    rm.Fighter.load("orc").save(tmp_path / "mine.toml")
    rules = rm.Rules.load(
        aimed(tmp_path, 'measure = "p_win"\nduel = ["mine.toml", "orc"]\nat_least = 0.5\nfights = 500')
    )
    assert rm.check_aims(rules)["sure"].to_list() == [False]
    assert rm.check_aims(rules, sampled=False)["holds"].to_list() == [None]
    assert rm.Rules.load(rules.save(tmp_path / "again.toml")).aims == rules.aims


@pytest.mark.slow
def test_check_exits_1_if_an_aim_fails(tmp_path):
    worse = rm.Rules.load(EXAMPLE).tune({"armor.base": 0}).save(tmp_path / "worse.toml")
    for path, status, said in (
        (EXAMPLE, 0, "4 of 4 aims hold"),
        (worse, 1, "FAILS: Chain stops"),
        (tmp_path / "gone.toml", 1, "no rule file"),
        (tmp_path / "katana.xlsx", 1, "use rmlab import"),
    ):
        done = rmlab("check", path)
        assert (done.status, said in done.out + done.err) == (status, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ABSORBED, "give at_least"),
        (f'{ABSORBED}at_most = 0\n[[aims]]\nname = "Mine"\n{ABSORBED}at_most = 1', '1 and 2 are both named "Mine"'),
        (f'{ABSORBED}at_most = 0\n[[Aims]]\nname = "Other"\n{ABSORBED}at_most = 1', 'both "aims" and "Aims"'),
        (ABSORBED + "at_most = 0\nAt-most = 1", 'both "aims.at_most" and "aims.At-most"'),
        (ABSORBED + "at_lest = 1", 'did you mean "at_least"'),
        (ABSORBED + 'at_most = "__import__(1)"', "at_most is"),
        (ABSORBED.replace("p_absorbed", "__import__('os')") + "at_most = 1", "is unknown"),
        (ABSORBED.replace("ob =", "obb =") + "at_most = 1", '"obb" is unknown'),
        (ABSORBED.replace("200", "{ a = 1 }") + "at_most = 1", "scenarios"),
        (ABSORBED.replace("[5, 10]", "21") + "at_most = 1", "Armor type 21 is not"),
        (ABSORBED + 'at_most = "140%"', "runs from 0% to 100%, so 140% is no bound"),
        (ABSORBED.replace("p_absorbed", "Expected hits") + 'at_most = "40%"', "give a number of hits"),
        (ABSORBED.replace("p_absorbed", "mean_hist") + "at_most = 1", 'did you mean "Expected hits"'),
        (ABSORBED.replace("ob =", '"Armor type" = 1, ob =') + "at_most = 1", "gives Armor type twice"),
        (ABSORBED.replace("ob =", "Sheild =") + "at_most = 1", 'did you mean "Shield"'),
        (ABSORBED.replace('weapon = "mace", ', "") + "at_most = 1", "needs at least one weapon"),
        ('measure = "p_win"\nlevel = 99\nat_most = 1', "no built-in fighter has level 99"),
        ('measure = "p_win"\nat_most = 1', "one of scenarios, duel and level"),
    ],
)
def test_a_bad_aim_is_named_and_never_run(tmp_path, text, message):
    with pytest.raises(rm.InputError, match=f"aim.*{message}"):
        rm.check_aims(rm.Rules.load(aimed(tmp_path, text)))


def test_a_chance_of_at_most_40_is_refused_since_it_could_never_fail(tmp_path):
    with pytest.raises(rm.InputError, match='write "40%"'):
        rm.check_aims(rm.Rules.load(aimed(tmp_path, f"{ABSORBED}at_most = 40")))


# A mace fumbles on 01 and 02, and a broadsword on 01 to 03.
@pytest.mark.parametrize(
    ("text", "holds", "found"),
    [
        ('Weapon = "mace" }\nat_most = "2%"', True, "2%"),
        ('Weapon = ["mace", "broadsword"] }\nat_most = "2,5 %"', False, "2% to 3%, but the aim is at most 2.5%"),
        ('Weapon = ["mace", "broadsword"] }\nat_most = 0.025\nover = "mean"', True, "2.5% on average"),
        ('Weapon = "mace" }\nno_more_than = { weapon = "broadsword" }', True, "2% against 3%"),
        (
            'Weapon = "broadsword", OB = [90, 90] }\nno_more_than = { Weapon = "mace" }',
            False,
            "3% against 2% at worst, at OB 90",
        ),
        (
            'Weapon = "mace", "Fumbles on" = [12, 13, 15] }\nat_most = "13%"\nover = "mean"',
            False,
            "13.3% on average, but the aim is at most 13%",
        ),
    ],
)
def test_an_aim_is_written_and_reported_in_a_players_words(tmp_path, text, holds, found):
    rules = rm.Rules.load(aimed(tmp_path, f'measure = "chance of a fumble"\nscenarios = {{ "Armor type" = 1, {text}'))
    assert rm.check_aims(rules).select("holds", "found").row(0) == (holds, found)
    assert rm.Rules.load(rules.save(tmp_path / "again.toml")).aims == rules.aims


@pytest.mark.slow
def test_check_speaks_of_hits_and_rounds():
    said = rmlab("check", EXAMPLE).out
    assert ("hits against" in said, "rounds (sampled;" in said, "_" in said) == (True, True, False)


def test_an_aim_is_the_same_after_a_draft_has_held_it_as_json():
    for aim in rm.Rules.load(EXAMPLE).aims:
        again = Aim.model_validate(json.loads(json.dumps(aim.model_dump(mode="json"))))
        assert Aim.model_validate_json(aim.model_dump_json()).model_dump_json() == aim.model_dump_json()
        assert (again, repr(again), hash(again)) == (aim, repr(aim), hash(aim))
