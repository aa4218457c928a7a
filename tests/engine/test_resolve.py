import pytest

import rmlab as rm
from tests.helpers import with_table

GUNTHER = {"dice": [98, 76], "weapon": "battle axe", "ob": 132, "db": 10, "at": 4}
GRYPHON = {"dice": [63], "weapon": "composite bow", "ob": 112, "db": 30, "at": 7, "distance": 320}


def test_gunther_breaks_150_on_the_books_tables(book):
    blow = rm.resolve(rm.Rules.load("aernth", "ars-certo", tables=book), **GUNTHER, armor_die=50)
    assert (blow.total, blow.hits, blow.criticals, blow.absorbed) == (296, 74, ("ES", "ES"), False)


def test_gunther_shoots_the_gryphon_on_the_books_tables(book):
    blow = rm.resolve(rm.Rules.load("aernth", tables=book), **GRYPHON)
    assert (blow.total, blow.hits, blow.criticals) == (81, 6, ("AP",))


def test_gunthers_second_shot_fumbles(aernth):
    blow = rm.resolve(aernth, **GRYPHON | {"dice": [2], "distance": 25, "modifier": -20})
    assert (blow.fumble, blow.hits, blow.total) == (True, 0, None)
    assert "−5" in blow.steps[1]


def test_a_small_claw_needs_247_for_two_b_slashes(book):
    rules = rm.Rules.load("aernth", tables=book)

    def criticals(total):
        return rm.resolve(rules, dice=[50], weapon="claw", size="small", at=5, ob=total - 50).criticals

    assert criticals(217) == ("BS", "AT")
    assert next(total for total in range(217, 300) if criticals(total) == ("BS", "BS")) == 247


def test_the_steps_are_in_a_players_words(tmp_path):
    rules = with_table(tmp_path, "battle axe", {"1-149": "36ES", "150": "38ES"}, "aernth")
    steps = rm.resolve(rules, **GUNTHER, critical_dice=[5, 100]).steps
    assert [step[:22] for step in steps[-3:-1]] == ["The E Slash rolls 05: ", "The E Slash rolls 100:"]
    assert steps[:-3] == (
        "Battle axe against AT 4 heavy hide, with OB 132 against DB 10.",
        "The die shows 98, which is open-ended, so roll again and add: 98 + 76 = 174.",
        "The total is 174 + 132 OB − 10 DB = 296.",
        "It breaks 150. Read the table at 150: 38 hits and an E Slash critical.",
        "That leaves 296 − 150 = 146.",
        "The table at 146 gives 36 hits and an E Slash critical.",
        "Together that is 38 + 36 = 74 hits.",
    )


def test_a_seed_repeats_and_its_dice_replay(both):
    swing = {"weapon": "mace", "at": 13, "ob": 90}
    blows = [rm.resolve(both, seed=seed, **swing) for seed in range(20)]
    assert blows == [rm.resolve(both, seed=seed, **swing) for seed in range(20)]
    for blow in blows:
        again = rm.resolve(both, dice=blow.dice, armor_die=blow.armor_die, **swing)
        assert (again.total, again.hits, again.criticals) == (blow.total, blow.hits, blow.criticals)
        assert again == rm.resolve(both, dice=blow.dice, armor_die=blow.armor_die, **swing)
    assert len({blow.total for blow in blows}) > 10


def test_out_of_range_there_is_no_attack():
    blow = rm.resolve(**GRYPHON)
    assert (blow.in_range, blow.hits, blow.dice) == (False, 0, ())


def test_a_weapons_name_stays_text_in_a_page():
    rules = rm.Rules.load().tune({"weapons": {"<script>": {"table": "mace"}}})
    assert "<script>" not in rm.resolve(rules, dice=[50], weapon="<script>", at=1)._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dice": [98]}, r"dice \[98\] are too few: 98 is open-ended"),
        ({"dice": []}, "too few"),
        ({"dice": [90]}, "too few dice.*armor_die"),
        ({"dice": [101]}, "die 1 of dice is 101; it must be a whole number from 1 to 100"),
        ({"dice": [96, 4.5]}, "die 2 of dice is 4.5"),
        ({"dice": [100] * 5000}, "over 1,000 dice"),
        ({"dice": [90], "armor_die": 0}, "armor_die is 0"),
        ({"seed": -1}, "seed is -1"),
        ({"at": 21}, "at 21 is not allowed"),
        ({"at": [1, 2]}, "one attack takes one value"),
        ({"distnace": 5}, 'did you mean "distance"'),
    ],
)
def test_bad_input(ars, arguments, message):
    with pytest.raises(rm.InputError, match=message):
        rm.resolve(ars, **{"weapon": "mace", "at": 10, "ob": 50} | arguments)
