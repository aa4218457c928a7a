"""The charts of one attack, which are exact."""
