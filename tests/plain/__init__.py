"""One fight at a time, with Python's dice and the oracle's rules: the slow, obvious twin of the package's fights.

It is written from docs/fight-rules.md and docs/traits.md, to be read beside them. From the package it takes only the
tables and a fighter's fields. It knows the oracle's weapons, and of the maneuvers only the nine attacks of a broadsword
and the three parries.

game.py      the rules in force, and their tables      bonuses.py   the attacker's side of an attack
lines.py     a creature's line                         guard.py     the shield and the parry that meet it
arms.py      a fighter's weapons                       blow.py      its roll
person.py    what has happened to him                  wounds.py    criticals and fumbles
facing.py    who faces whom                            fight.py     what begins and ends each round, and the fight
rounds.py    taking turns in rounds                    campaign.py  one fight, and fights in a row
clock.py     taking turns on the clock                 each_round.py house rules as a round starts
patients.py  whom a fighter tends                      agreement.py holding the package against all this
"""
