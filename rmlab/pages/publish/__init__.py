"""From a notebook to a page that opens offline."""

# What the notebook's kernel adds to an output for the page to be built from.
PAGE_TYPE = "application/vnd.rmlab.page+json"
