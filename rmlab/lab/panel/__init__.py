"""The panel: a chart with controls, on which most screens are built."""
