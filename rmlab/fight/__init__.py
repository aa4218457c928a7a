"""Play whole fights.

`duel.py` and `campaign.py` turn a user's arguments into an `Arena`. That lays out what is `fixed/` about the fighters, has
`play/` fight batch after batch, and hands the results to `fights.py`. `tactics.py` searches over many such duels.
`attacks_to_defeat.py` and `armor_life.py` are exact, and sample nothing.
"""
