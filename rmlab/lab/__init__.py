"""The panel and its controls, and a folder for each screen. screens.py chooses among them for `rm.panel`."""
