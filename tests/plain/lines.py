"""A creature's line, in its simplest spelling: `60MBi50/40We20/Both30`, `70LBi(2x)/90HBi«/50SBi√`."""

import re
from dataclasses import dataclass

SIZES = {"S": "small", "M": "medium", "L": "large", "H": "huge"}
ATTACK = re.compile(r"(?P<ob>\d+)(?:(?P<size>[SMLH])Bi|We)(?P<percent>\d*)(?P<twice>\(2x\))?(?P<mark>[«√]?)")


@dataclass(eq=False)
class Printed:
    """One attack of a line. `size` is None for a weapon."""

    ob: int
    size: str | None
    times: int
    same_round: "Printed | None" = None
    next_round: "Printed | None" = None


def read_line(line):
    """Its attacks, and each thing that it may do in a round as (percentage, attacks)."""
    attacks, routines = [], []
    for part in line.split("/"):
        if part.startswith("Both"):
            routines.append((int(part.removeprefix("Both")), attacks[-2:]))
            continue
        found = ATTACK.fullmatch(part)
        attack = Printed(int(found["ob"]), SIZES.get(found["size"]), 2 if found["twice"] else 1)
        if found["mark"] == "«":
            attacks[-1].same_round = attack
        if found["mark"] == "√":
            attacks[-1].next_round = attack
        if found["percent"]:
            routines.append((int(found["percent"]), [attack]))
        attacks.append(attack)
    return attacks, routines
