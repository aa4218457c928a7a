"""Roll the pipeline. Start reading at `attacks.py`.

attacks.py    rolls any number of attacks, and their criticals
resolve.py    `rm.resolve`: one attack, with dice from `hand_dice.py`
trace.py      tells that attack step by step, for the `Blow` of `blow.py`
"""
