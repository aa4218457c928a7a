"""From one attack to a whole fight."""
