"""Ars Certo's house rules."""
