"""A fight's result against anything. Each row is held against the fight that a user would have set up by hand."""

import numpy as np
import pytest

import rmlab as rm
from rmlab.fight.progress import watching

FEW = {"fights": 40, "seed": 3, "rounds": 8}
GUARD, ORC, OGRE = map(rm.Fighter.load, ["guard", "orc", "ogre"])


def summaries(found):
    return found.select(found.columns[found.columns.index("p_win") :]).rows()


def by_hand(a, b, rules=None, **more):
    return rm.skirmish(a, b, rules, **FEW, **more).summary.row(0)


def test_each_combination_is_the_duel_with_that_seed():
    ars = rm.Rules.load("ars-certo")
    found = rm.sweep("guard", "orc", ars, vary={"a.ranks": np.array([5, 20]), "armor.base": [0, 60]}, **FEW)
    assert found.select("a.ranks", "armor.base").rows() == [(5, 0), (5, 60), (20, 0), (20, 60)]
    assert summaries(found) == [
        rm.duel(GUARD.tune(ranks=ranks), ORC, ars.tune({"armor.base": base}), **FEW).summary.row(0)
        for ranks in (5, 20)
        for base in (0, 60)
    ]


@pytest.mark.parametrize(
    ("vary", "foes"),
    [
        ({"b.count": 3}, [ORC, OGRE, ORC]),
        ({"Number of foes": 1}, [ORC]),
        ({"b.orc.count": 3}, [ORC, ORC, ORC, OGRE]),
        ({"b.Orc.number": 0}, [OGRE]),
        ({"B.Hit points": 9}, [ORC.tune(hit_points=9), OGRE.tune(hit_points=9)]),
        ({"b.2.ob": -50}, [ORC, OGRE.tune(ob=-50)]),
        ({"b.Ogre.ob": -50, "b.ob": 60}, [ORC.tune(ob=60), OGRE.tune(ob=-50)]),
    ],
)
def test_i_can_vary_a_whole_side_or_one_of_its_members(vary, foes):
    assert summaries(rm.sweep("knight", ["orc", OGRE], vary=vary, **FEW)) == [by_hand(["knight"], foes)]


@pytest.mark.parametrize(("name", "value"), [("house.soak.per_at", 1), ("weapons.mace.fumble", 30)])
def test_i_can_vary_a_formulas_number_or_a_weapons(name, value):
    soak = rm.Rules.load("soak")
    found = summaries(rm.sweep("guard", "orc", soak, vary={name: [value]}, **FEW))
    assert found == [by_hand([GUARD], [ORC], soak.tune({name: value}))] != [by_hand([GUARD], [ORC], soak)]


def test_i_can_vary_the_distance():
    found = rm.sweep("archer", "orc", vary={"distance": [0, 150]}, **FEW)
    assert summaries(found) == [by_hand(["archer"], [ORC], distance=feet) for feet in (0, 150)]


def test_a_share_to_parry_with_takes_the_place_of_a_declared_parry():
    found = rm.sweep(GUARD.tune(parry_share=0, parry="half"), ORC, vary={"a.parry_share": [0.5]}, **FEW)
    assert summaries(found) == [by_hand([GUARD.tune(parry_share=0.5)], [ORC])]


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({"a.rnaks": [1]}, 'did you mean "ranks"'),
        ({"ranks": [1]}, 'use "a.ranks" or "b.ranks"'),
        ({"orc.ranks": [1]}, 'use "b.Orc.ranks"'),
        ({"a.Asa.ranks": [1]}, 'is not on that side; use "Guard"'),
        ({"armor.bsae": [1]}, "armor.base"),
        ({"luck": [1]}, "cannot be varied"),
        ({3: [1]}, "not the name of something"),
        ({"a.hp": [50], "a.hit_points": [60]}, "the same thing"),
        ({"a.at": [1, 21]}, "with a.at = 21: Guard: at 21"),
        ({"b.count": [1, 0]}, "with b.count = 0: .* from 1 to"),
        ({"b.orc.count": [0]}, "would have 0 fighters"),
        ({"distance": [0, -5]}, "with distance = -5"),
        ({"armor.base": [10, "lots"]}, 'with armor.base = "lots"'),
        ({"a.weapon": ["mace", "two-handed sword"]}, "allows no shield"),
        ({"a.ranks": []}, "has no values"),
        ({"a.ranks": range(10**12)}, "over 1,000 values"),
        ({"a.ranks": range(40), "b.ranks": range(40)}, "1,600 combinations"),
        ({"a.ranks": range(30)}, "30,000,000 fights in all"),
        (["a.ranks"], "must give the values of each name"),
    ],
)
def test_a_mistake_is_refused_before_any_fight_is_played(vary, message):
    progress = []
    with watching(progress.append), pytest.raises(rm.InputError, match=message):
        rm.sweep("guard", "orc", vary=vary, fights=1_000_000)
    assert progress == []


def test_a_sweep_has_one_progress():
    progress = []
    with watching(progress.append):
        rm.sweep("guard", "orc", vary={"a.ranks": [5, 10, 15]}, **FEW)
    assert progress == pytest.approx([1 / 3, 2 / 3, 1])
