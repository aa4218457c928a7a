"""Give a designer his tools: compare rules, tune a setting, sweep fights, check aims and design a weapon."""
