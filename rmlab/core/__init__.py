"""Work out one attack. The core knows no lab, user's file, fight or screen.

`settings` is how a setting is declared, `rules` declares the game's, and `house` and `tables` hold a user's formulas and
the tables. `layers` gives the settings their values, and `rule_set` holds all of it as the frozen `Rules` that `engine`
runs. `my_weapons` adds saved weapons to that value as a call begins, and `describing` puts it into a player's words.
"""
