"""Roll the pipeline. Start reading at `attacks.py`.

attacks.py       rolls any number of attacks, and their criticals
result_table.py  keeps the result of each total, for the cases that a fight rolls again and again
resolve.py       `rm.resolve`: one attack, with dice from `hand_dice.py`
trace.py         tells that attack step by step, for the `Blow` of `blow.py`
"""
