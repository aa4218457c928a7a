"""Turn a notebook into a page that opens offline. Start reading at `site.py`."""

# What the notebook's kernel adds to an output for the page to be built from.
PAGE_TYPE = "application/vnd.rmlab.page+json"
