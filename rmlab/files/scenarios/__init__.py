"""Read sheets of scenarios, and write their results."""
