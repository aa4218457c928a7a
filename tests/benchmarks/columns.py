"""A frame that uses dozens of scenario columns, against a plain one of the same length. It has no target."""

import polars as pl

import rmlab as rm
from tests.benchmarks.timing import report, seconds

WEAPONS = ["broadsword", "mace", "dagger", "bite", "strikes"]
CYCLES = {
    "modifier": [0, 5],
    "category_ranks": [5, 12],
    "distance": [None] * 6 + [10],
    "size": ["huge"],
    "degree": [4],
    "best_degree": [4],
    "lore": [40],
    "fumble": [3],
    "attacker_st": [3, 8],
    "attacker_ag": [0, 4, 6],
    "attacker_sd": [0, 3],
    "ball_centre": [False],
    "attacker_at": [1, 14],
    "ob": [40, 55],
    "speed": ["snap", "normal", "deliberate"],
    "attack_type": ["pressing"],
    "maneuver": ["backhand", "forehand", "overhand"],
    "activity": [80, 90, 100],
    "own_parry": ["half", None],
    "own_parry_points": [None, 5],
    "position": [None, None, None, "flank"],
    "surprised": [False] * 6 + [True],
    "target_state": [None] * 4 + ["stunned"],
    "aware": [True],
    "qu": [0, 5, 9],
    "ag": [2],
    "intuition": [8, 1],
    "dodge_ranks": [0, 12],
    "parry_ranks": [8, 3, 20],
    "shield_ranks": [0, 9],
    "cover": [None, "half soft"],
    "shield": ["normal", "wall", None],
    "parry_points": [20, None, None],
    "parry": [None, "half", "full"],
    "parry_speed": ["snap", "normal"],
    "parry_ob": [75],
    "parry_weapon": ["broadsword", "spear"],
    "parry_bonus": [5],
    "parry_material": [0, 10],
    "armor_quality": [0, 5],
    "magic_armor": [False],
    "armor_wear": [0.2],
    "creature": [None],
    "own_hits_lost": [0.0, 0.3],
    "own_penalty": [0, 10],
    "hit_points": [80],
    "round": [1, 7],
    "material": [None],
    "critical_code": [None],
    "ignores": [None],
    "two_weapon_ranks": [0, None],
    "attacker_qu": [0, 5],
    "own_exhaustion": [0.0, 0.3],
}


def run():
    both = rm.Rules.load("ars-certo", "aernth")
    for rows in (25_000, 1_000_000):
        plain = rm.grid(weapon=WEAPONS, at=range(1, 21), ranks=range(25), db=[n % 100 for n in range(rows // 2500)])
        busy = plain.with_columns(
            pl.lit(pl.Series(values)).gather(pl.int_range(rows) % len(values)).alias(name)
            for name, values in CYCLES.items()
        )
        times = [
            seconds(lambda run, frame=frame: rm.odds(frame, both.tune({"armor.base": run}))) for frame in (plain, busy)
        ]
        print(f"{rows:,} rows: {times[0] * 1000:.0f} ms plain, and {times[1] * 1000:.0f} ms with {busy.width} columns")
        report("  times as long", times[1] / times[0])
    return True
