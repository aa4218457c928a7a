"""One attack: its tables, its rules, and the engine that works it out. It knows no lab, user's file, fight or screen."""
