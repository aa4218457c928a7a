"""Sum the pipeline over the dice. Start reading at `odds.py`.

odds.py        `rm.odds`, and its result columns
summing.py     the sum: what each total does (`measures.py`) times its chance (`weights.py`), block by block
wound_odds.py  sums each critical over its own die
branches.py    splits an attack where a house rule has a `chance`
reached.py     lists each result instead of taking a mean, as for `rm.outcomes` in `outcomes.py`
"""
