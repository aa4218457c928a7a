"""The game's rules, in a folder for each author, and what a rule is made from. `book.py` lists them all."""
