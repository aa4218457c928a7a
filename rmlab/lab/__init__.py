"""Charts, panels and tables for notebooks. Importing this makes every Altair chart draw with no network."""

from rmlab.charts import theme
from rmlab.lab import display

theme.install()
display.install()
