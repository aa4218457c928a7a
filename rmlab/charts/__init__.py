"""Turn a question into rows and an Altair chart, with no widget."""
