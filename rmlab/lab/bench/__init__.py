"""The workbench's screen."""
