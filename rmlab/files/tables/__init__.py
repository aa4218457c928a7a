"""Read, check, correct, store and export users' tables."""
