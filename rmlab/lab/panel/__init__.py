"""The panel: a chart with controls, on which most screens are built. Start reading at setup.py, then plain.py."""
