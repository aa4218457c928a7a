"""Describe a rule set to a player: its labels, how it differs from another, its idle controls and how sure it is."""
