"""Publish one notebook as a page, or several as a site. Nothing is written until every one has run."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup

from rmlab import limits
from rmlab.errors import InputError
from rmlab.files.notebooks import notebooks_in
from rmlab.pages.publish import forum, page
from rmlab.pages.publish.document import Document
from rmlab.pages.publish.run import run
from rmlab.pages.publish.writing import write_pages
from rmlab.pages.titles import title_of_folder

# page.js gives these anchors to the panels.
_OF_A_CHART = re.compile(r"chart-\d+")


def publish(
    sources: Sequence[Path],
    output: Path | None,
    *,
    markdown: bool,
    code: bool,
    budget: int,
    timeout: int,
    overwrite: bool,
    tell: Callable[[str], None],
) -> list[Path]:
    """Run some notebooks and write their pages. Return the pages that were written, the index last.

    `tell` hears of progress, and of whatever is frozen, left out or removed.
    """
    suffix = ".md" if markdown else ".html"
    with _naming_the_file():
        notebooks = _notebooks(sources)
        root = Path(os.path.commonpath([path.resolve().parent for path in notebooks]))
        site = len(notebooks) > 1 or any(source.is_dir() for source in sources)
        output = output or (Path("site") if site else notebooks[0].with_suffix(suffix))
        _check_output(output, site, suffix)
        into = site or output.is_dir()
        # Links among the pages and their record go by real folders. A page that is itself a link keeps its own name.
        folder = output.resolve() if into else output.parent.resolve()
        names = {
            path.resolve(): path.resolve().relative_to(root).with_suffix(suffix) if into else Path(output.name)
            for path in notebooks
        }
    targets = {path: folder / name for path, name in names.items()}
    index = folder / f"index{suffix}" if site else None
    if index in targets.values():
        raise InputError("a site's index is made for it, so no notebook at its top can be called index")

    pages: dict[Path, dict[Path, bytes]] = {}
    entries = {}
    for path in notebooks:
        tell(f"Running {path}")
        document = Document(path, *run(path, budget=budget, timeout=timeout, live=not markdown), code)
        target = targets[path.resolve()]
        addresses = {other: _address(written, target) for other, written in targets.items()}
        if markdown:
            pages[target] = forum.markdown(document, target, addresses)
        else:
            home = _address(index, target) if index else None
            pages[target] = {target: page.page(document, addresses, home).encode()}
        entries[_address(target, index or target)] = document
        for warning in dict.fromkeys(document.warnings):
            tell(f"  {warning}")
    if not markdown:
        for target, address in _dead_links({target: files[target].decode() for target, files in pages.items()}):
            tell(f"In {target.relative_to(folder)}, the link to {address} leads nowhere: that page has no such heading")
    if index:
        pages[index] = {index: (forum if markdown else page).index(title_of_folder(root, "Pages"), entries).encode()}
    with _naming_the_file():
        write_pages(pages, index, overwrite=overwrite, tell=tell)
    return [(output if into else output.parent) / target.relative_to(folder) for target in pages]


@contextmanager
def _naming_the_file() -> Iterator[None]:
    """Turn a failure of the disk into bad input that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename} cannot be used: {error.strerror}") from None


def _check_output(output: Path, site: bool, suffix: str) -> None:
    if site and (output.is_file() or output.suffix in (".html", ".md")):
        raise InputError(f"several notebooks make a site, so {output} must be a folder")
    if output.suffix.lower() == ".ipynb":
        raise InputError(f"{output} is a notebook; name the page to write, such as {output.with_suffix(suffix)}")


def _address(target: Path, seen_from: Path) -> str:
    """Write the link from one page to another."""
    return quote(Path(os.path.relpath(target, seen_from.parent)).as_posix())


def _notebooks(sources: Sequence[Path]) -> list[Path]:
    """List the notebooks that some files and folders stand for, each once."""
    found = []
    for source in sources:
        if not (listed := sorted(notebooks_in(source)) if source.is_dir() else [source]):
            raise InputError(f"{source} holds no notebook")
        found += listed
    if len(found) > limits.PAGES:
        raise InputError(f"that is {len(found):,} notebooks; the limit for a site is {limits.PAGES:,}")
    return list({path.resolve(): path for path in found}.values())


def _dead_links(pages: Mapping[Path, str]) -> Iterator[tuple[Path, str]]:
    """Find the links that lead to a heading that is not there, and yield the page and the address of each.

    `pages` has the HTML of each page, by its absolute path.
    """
    parsed = {path: BeautifulSoup(html, "html.parser") for path, html in pages.items()}
    anchors = {path: {unquote(str(tag["id"])) for tag in soup.find_all(id=True)} for path, soup in parsed.items()}
    for path, soup in parsed.items():
        for address in dict.fromkeys(str(link["href"]) for link in soup.find_all("a", href=True)):
            parts = urlsplit(address)
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            anchor = unquote(parts.fragment)
            leads_to_a_heading = anchor and not parts.scheme and target in anchors and not _OF_A_CHART.fullmatch(anchor)
            if leads_to_a_heading and anchor not in anchors[target]:
                yield path, unquote(address)
