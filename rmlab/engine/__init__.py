"""One attack: its scenario, its exact odds, its outcomes, and a traced roll."""
