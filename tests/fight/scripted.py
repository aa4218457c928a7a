"""Fights with nothing left to chance, so that each blow can be worked out by hand."""

import numpy as np

import rmlab as rm
from rmlab.core.tables import fumbles
from tests.helpers import with_table

# Under `scripted` rules Quick strikes first in every round, and Slow second.
QUICK = rm.Fighter(name="Quick", weapon="mace", hit_points=100, ob=300, attack="backhand")
SLOW = rm.Fighter(name="Slow", weapon="club", hit_points=100, ob=300)
# It can neither hurt nor be hurt, so every blow of a fight has the same bonuses.
POST = rm.Fighter(name="Post", weapon="mace", hit_points=2000, ob=-1000, db=1000)
_EFFECTS = ("hits", "stun", "no_parry", "must_parry", "must_parry_penalty", "bonus", "bleed", "penalty")


def scripted(tmp_path, *layers, **by_severity):
    """Rules under which a mace's every blow is 1 hit and an A, and a club's 1 hit and a B, with these effects."""
    rows = "".join(
        f"{s},1,100,{','.join(str(by_severity.get(s, {}).get(e, 0)) for e in _EFFECTS)},no\n" for s in "ABCDE"
    )
    (tmp_path / "krush.csv").write_text(f"severity,roll_from,roll_to,{','.join(_EFFECTS)},out\n{rows}")
    with_table(tmp_path, "mace", {"1-150": "1A"}), with_table(tmp_path, "club", {"1-150": "1B"})
    return without_fumbles(rm.Rules.load(*layers, tables=tmp_path))


def without_fumbles(rules=None):
    rules = rules or rm.Rules.load()
    changes = {f"weapons.{name}.fumble": 0 for name in rules.settings.weapons}
    return rules.tune(changes | {"martial_arts.fumble": 0} if rules["martial_arts.enabled"] else changes)


def every_fumble_costs(monkeypatch, **effects):
    results = np.tile([effects.get(name, 0) for name in fumbles.EFFECTS], (len(fumbles.KINDS), 100, 1))
    monkeypatch.setattr(fumbles, "fumble_results", lambda: results)


def blows_of(side, foes, rules=None, **options):
    """Every blow of one fight, of one round unless told."""
    side, foes = (each if isinstance(each, list) else [each] for each in (side, foes))
    return rm.skirmish(side, foes, rules, **{"fights": 1, "rounds": 1} | options).blows()
