"""Build the settings of a rule set from layers, such as RMSS, then Ars Certo, then a user's rule file.

`layer` and `aims` are what a layer holds, and `all_settings` is what the layers make. `building` applies them in order,
with `merging` to lay one's changes over the last.
"""
