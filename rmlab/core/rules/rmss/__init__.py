"""The rules of base RMSS, and ours where the book leaves a thing to the GM."""
