"""One fight at a time, with Python's dice and the oracle's rules: the slow, obvious twin of the package's fights.

It is written from docs/fight-rules.md, to be read beside it. From the package it takes only the tables and a fighter's
fields. It knows the oracle's weapons, and of the maneuvers only Backhand, Forehand and Overhand.

game.py      the rules in force, and their tables      blow.py      the bonuses and the roll of an attack
lines.py     a creature's line                         wounds.py    criticals and fumbles
arms.py      a fighter's weapons                       fight.py     what begins and ends each round, and the fight
person.py    what has happened to him                  rounds.py    taking turns in rounds
facing.py    who faces whom                            clock.py     taking turns on the clock
campaign.py  one fight, and fights in a row            agreement.py holding the package against all this
"""
