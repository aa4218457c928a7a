"""Build a character level by level. Start reading at `build.py`.

A *plan* is an array of the ranks bought at each level in each skill, and its *totals* are those that he ends with. A
*style* is a tactic, and for a martial artist a degree. A *candidate* is a plan in a style. A search ranks candidates by
an estimate from exact odds, and duels against the *opposition* then choose among the best.
"""
