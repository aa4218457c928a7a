"""Work out an attack: check its scenario, then run the one pipeline of rules, exactly or with dice.

    checks.py    checks a frame of scenarios, which `grid.py` makes and `frames.py` hands over in batches
    pipeline/    what the rules make of a scenario and a total: bonuses, table, criticals, armor
    exact/       sums the pipeline over the dice, for `odds` and `outcomes`
    sample/      rolls it, for `resolve` and every blow of a fight

`arrays.py` has the NumPy helpers that they share, and `expressions.py` offers single rules as Polars expressions.
"""
