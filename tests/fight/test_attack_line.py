"""A creature's attacks. Every line here is made up."""

import random
from contextlib import suppress

import pytest

import rmlab as rm
from rmlab.fighters.attack_line import attack_line


def played(text, weapon=""):
    return [(each.ob, each.size, each.weapon) for each in attack_line(text, weapon).attacks]


def routines(text, weapon=""):
    return [(pytest.approx(each.share), each.attacks) for each in attack_line(text, weapon).routines]


def whole(text):
    attacks = [(each.same_round, each.next_round, each.times) for each in attack_line(text, "").attacks]
    return played(text), attacks, [(each.share, each.attacks) for each in attack_line(text, "").routines]


@pytest.mark.parametrize(
    "text",
    [
        "40MHo100/60LBa«/50LTs√",
        "40mho100/60lba<</50lts>>",
        " 40 M Ho 100 / 60 LBa « / 50 LTs ✓ ",
        "40MHo100/«60LBa/√50LTs",
        "40MHo100«60LBa»50LTs",
        "40MHo100 << 60LBa >> 50LTs",
        "40MHo100 60LBa« 50LTs✔",
        "+40MHo (100%), 60LBa«*; 50LTs√†",
        "40 medium horn 100%/\n60 large bash«/50 large trample√",
    ],
)
def test_a_gore_then_a_bash_at_once_then_a_trample_next_round(text):
    assert whole(text) == (
        [(40, "medium", "horn/tusk"), (60, "large", "knockdown"), (50, "large", "trample/stomp")],
        [(1, None, 1), (None, 2, 1), (None, None, 1)],
        [(1, (0,))],
    )


@pytest.mark.parametrize("text", ["60MCl(2x)50", "60MCl50(2X)", "60MCl2x 50", "60MCl50 ×2", "60MClx2 50%", "2x60MCl50"])
def test_two_claws_a_round(text):
    assert whole(f"{text}/40SBi50")[1:] == ([(None, None, 2), (None, None, 1)], [(0.5, (0,)), (0.5, (1,))])


def test_every_type_and_size():
    assert played("0TTi/-10SPi/20MSt/30LGr/40HCr/50TBi/60Cl/5Ti") == [
        (0, "small", "tiny"),
        (-10, "small", "beak/pincher"),
        (20, "medium", "stinger"),
        (30, "large", "grapple"),
        (40, "huge", "fall/crush"),
        (50, "small", "bite"),
        (60, "medium", "claw/talon"),
        (5, "small", "tiny"),
    ]


def test_weapons_and_martial_arts():
    assert [weapon for _, _, weapon in played("60We/50bs/40 Two-Handed Sword/30MASt/20MSw", "mace")] == [
        "mace",
        "broadsword",
        "two-handed sword",
        "martial arts strikes",
        "martial arts sweeps",
    ]
    assert played("75Melee/50Missile", "spear") == [(75, None, "spear")]
    assert played("75Melee/50Missile", "short bow") == [(50, None, "short bow")]


def test_both_is_the_two_before_it():
    assert routines("10SSt10/60MCl40/40MBi30/Both20") == [(0.1, (0,)), (0.4, (1,)), (0.3, (2,)), (0.2, (1, 2))]


def test_percentages_are_scaled_over_what_is_played():
    assert routines("60MCl30/40MBi10") == routines("60MCl30/90FBr60/40MBi10") == [(0.75, (0,)), (0.25, (1,))]


def test_with_no_percentage_it_uses_its_first_attack_and_we_say_so():
    line = attack_line("Spells/60MCl/40MBi/20MGr√", "")
    assert (routines("Spells/60MCl/40MBi/20MGr√"), line.never_chosen) == ([(1, (0,))], ("40MBi", "20MGr√"))


def test_what_is_not_played_is_named_as_printed():
    line = attack_line("30SSt(2D)/Poison«/20SBi«/90FBr/Br/Special/60We/50FBolt", "")
    assert line.not_played == ("the (2D) of 30SSt(2D)", "Poison«", "90FBr", "Br", "Special", "50FBolt")
    assert line.assumed == ("a broadsword for 60We",)
    assert (line.attacks[0].same_round, line.never_chosen) == (None, ("20SBi«", "60We"))


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ("60MCl/40", "MBu", "is not an attack"),
        ("60", "XCl", "is not an attack"),
        ("6", "OMCl", "is not an attack"),
        ("60MCl/", "Speels", 'did you mean "Spells"'),
        ("65", "lb100", 'write "long bow" in full'),
        ("60MCl/", "MBi", "needs its OB"),
        ("60MCl40", "MBi", "put a /"),
        ("60MCl", "6040MBi", "at most 100"),
        ("", "650LBi", "at most 500"),
        ("60MCl/40", "", "such as 65LBi"),
        ("", "60MCl«/40MBi", "none before it"),
        ("60MCl/40MBi«", "√", "only one mark"),
        ("60MCl50/", "Both50", "two attacks before it"),
        ("60MCl/40MBi/", "Both", "its percentage"),
        ("60MCl(", "0x)", "from 1 to 10 times"),
        ("60MCl2", ".5", "cannot be read"),
        ("1Bi/" * 12, "1Bi", "at most 12 attacks"),
    ],
)
def test_a_slip_is_pointed_at(before, after, message):
    with pytest.raises(rm.InputError, match=message) as error:
        attack_line(before + after, "")
    assert str(error.value).split("\n")[1:] == [f"  {before}{after}", f"  {' ' * len(before)}^"]


def test_a_line_far_too_long_is_refused():
    with pytest.raises(rm.InputError, match="at most 300"):
        attack_line("6" * 1_000_000, "")


def test_any_jumble_is_read_or_refused():
    pieces = ["60", "5", "M", "Cl", "LBi", "We", "Both", "Spells", "/", "/", " ", "«", "√", "(2x)", "x", "%", "-", "²"]
    dice = random.Random(0)
    for _ in range(3000):
        with suppress(rm.InputError):
            line = attack_line("60MCl" + "".join(dice.choices(pieces, k=dice.randint(1, 6))), "mace")
            assert not line.routines or sum(each.share for each in line.routines) == pytest.approx(1)
