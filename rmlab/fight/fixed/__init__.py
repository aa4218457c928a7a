"""Lay out all that is fixed before the first round: the fighters, their attacks, and their blows as scenarios."""
