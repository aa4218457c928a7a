"""Charts, panels and tables for notebooks. Importing this makes every Altair chart draw with no network."""

from rmlab.views import display, theme

theme.install()
display.install()
