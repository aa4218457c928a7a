"""The game's rules, in a folder for each author, and what a rule is made from.

Start at rule.py, which says what a rule is, and book.py, which lists them all.
"""
