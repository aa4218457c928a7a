"""Fields that are each allowed, but that no fighter can have together."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rmlab.errors import InputError, listing, quote
from rmlab.fighters.attack_line import attack_line
from rmlab.fighters.fields import FIELDS

if TYPE_CHECKING:
    from rmlab.fighters.fighter import Fighter


def check_together(fighter: Fighter) -> None:
    if fighter.hit_points is None:
        raise InputError(f"hit_points is missing; it must be {FIELDS['hit_points'].accepts}")
    if not fighter.weapon and not fighter.attacks:
        raise InputError('weapon is missing; it must be a name, or else give a creature\'s attacks, such as "65LBi100"')
    if fighter.attacks:
        _check_attacks(fighter)
    if fighter.parry and fighter.parry_share:
        raise InputError(
            "parry and parry_share are both given; a fighter parries either by points or by a half or full parry"
        )
    if fighter.degree and fighter.best_degree and fighter.degree > fighter.best_degree:
        raise InputError(
            f"degree is {fighter.degree}, above best_degree; a martial artist can attack only in a degree that he knows"
        )
    if fighter.two_weapon_ranks and fighter.ranks is not None and fighter.two_weapon_ranks > fighter.ranks:
        raise InputError(
            f"two_weapon_ranks is {fighter.two_weapon_ranks}, above `ranks`; "
            f"it can be at most the {fighter.ranks} that he has in his weapon"
        )
    if fighter.sidearm_ob is not None and fighter.sidearm_ranks:
        raise InputError(
            "sidearm_ob and sidearm_ranks are both given; the OB is the whole of it, with his ranks in it, "
            "so leave one of them out"
        )
    if fighter.parry_material > max(fighter.ob, 0):
        raise InputError(
            f"parry_material is {fighter.parry_material}, above the {quote(fighter.ob)} of `ob`; "
            "it is a part of that bonus, so count it there too"
        )


def _check_attacks(fighter: Fighter) -> None:
    if fighter.off_hand:
        raise InputError(
            "off_hand and attacks are both given; leave one out, and for a creature with two weapons write 60We(2x)"
        )
    line = attack_line(fighter.attacks, fighter.weapon)
    if line.routines:
        return
    if attack_line(fighter.attacks, "broadsword").routines:
        advice = "give it a weapon to use in melee, or name one in the line, as in 60 broadsword"
    elif attack_line(fighter.attacks, "short bow").routines:
        advice = "give it a weapon to shoot, or name one in the line, as in 60 short bow"
    elif line.never_chosen:
        advice = f"give {listing(line.never_chosen)} a percentage of the rounds above 0"
    else:
        advice = "add one such as 65LBi, since spells, poison and breath are not played"
    raise InputError(f"attacks {quote(fighter.attacks)} has no attack that a fight can play; {advice}")
