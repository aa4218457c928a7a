"""Questions about a character or a round, as against one attack."""
