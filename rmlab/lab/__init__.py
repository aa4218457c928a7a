"""The panel and its controls, and a folder for each screen."""
