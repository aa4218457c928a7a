"""Aernth's house rules."""
