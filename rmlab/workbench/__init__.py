"""A designer's tools."""
