"""Run the rules on attacks, stage by stage. The exact odds and the sampler both go through here.

runner.py     applies the rules in force at a stage, and knows which columns they read
prepared.py   the stages before the die, from a scenario to its net bonus
dice.py       the open-ended roll
cases.py      reads a total in the attack tables, which it lays out as arrays
results.py    the stages after the table, from its cells to hits, criticals and armor
criticals.py  an attack's criticals, and the tables of what they do
"""
