"""A panel's state, and how each kind of panel turns it into a question and a list of controls."""
