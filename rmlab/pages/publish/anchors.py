"""Find the links of a site that lead to a heading that is not there."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup

# page.js gives these to the panels.
_OF_A_CHART = re.compile(r"chart-\d+")


def dead_links(pages: Mapping[Path, str]) -> Iterator[tuple[Path, str]]:
    """Each such link's page and address. `pages` has the HTML of each page, by its absolute path."""
    parsed = {path: BeautifulSoup(html, "html.parser") for path, html in pages.items()}
    anchors = {path: {unquote(str(tag["id"])) for tag in page.find_all(id=True)} for path, page in parsed.items()}
    for path, page in parsed.items():
        for address in dict.fromkeys(str(link["href"]) for link in page.find_all("a", href=True)):
            parts = urlsplit(address)
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            anchor = unquote(parts.fragment)
            if (
                anchor
                and not parts.scheme
                and target in anchors
                and anchor not in anchors[target]
                and not _OF_A_CHART.fullmatch(anchor)
            ):
                yield path, unquote(address)
