"""The game and nothing else, with one file for each rule. `book.py` lists them."""
