"""Attack tables: the model, the built-in curves, and the reader of users' own."""
