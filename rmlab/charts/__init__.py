"""Turn a question into rows and an Altair chart, with no widget. Importing this gives every Altair chart our theme."""

from rmlab.charts import theme

theme.install()
