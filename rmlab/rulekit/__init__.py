"""What a rule is made from: settings, columns, a scenario as expressions, and the base class."""
