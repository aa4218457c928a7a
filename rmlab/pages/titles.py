"""Find what to call a notebook, a course or a site, and how to sum a notebook up in an index."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token


def first_heading(texts: Iterable[str], *, deepest: int = 6) -> str | None:
    """Find the first heading that has words in some cells of Markdown, down to the `deepest` level.

    Return its plain words. They are empty if no heading has any, and None if there is no heading.

    >>> first_heading(["Hello.", "## Is *plate* [good](a.ipynb)?"]), first_heading(["## Plate"], deepest=1)
    ('Is plate good?', None)
    >>> first_heading(["# <b>Can</b> <Asa> win?"])
    'Can <Asa> win?'
    """
    headings = [
        words for opening, words in _blocks(texts) if opening.type == "heading_open" and int(opening.tag[1]) <= deepest
    ]
    return next(filter(None, headings), "") if headings else None


def first_paragraph(texts: Iterable[str]) -> str:
    """Find the plain words of the first paragraph that is not in a list or a quotation."""
    paragraphs = (words for opening, words in _blocks(texts) if opening.type == "paragraph_open" and not opening.level)
    return next(filter(None, paragraphs), "")


def first_sentences(paragraph: str) -> str:
    return " ".join(re.split(r"(?<=[.?!]) ", paragraph)[:2])


def title_of_folder(folder: Path, otherwise: str) -> str:
    """Call a course or a site after its folder, unless that is the user's home, which has the user's name."""
    return otherwise if Path.home().resolve().is_relative_to(folder) else folder.name.replace("-", " ").capitalize()


def _blocks(texts: Iterable[str]) -> Iterator[tuple[Token, str]]:
    """Parse some Markdown. Yield the token that opens each block of text, and that text with no markup."""
    parser = MarkdownIt("commonmark").enable("table")
    for text in texts:
        for opening, inside in pairwise(parser.parse(text)):
            if inside.type == "inline":
                yield opening, "".join(map(_plain, inside.children or ())).strip()


def _plain(part: Token) -> str:
    """Take the markup out of a part of a line. What only looks like a tag, such as <Asa>, is the author's text."""
    if part.type == "html_inline":
        tag = re.match(r"</?([\w-]+)", part.content)
        return part.content if tag and tag[1].lower() not in nh3.ALLOWED_TAGS else ""
    if part.type in ("softbreak", "hardbreak"):
        return " "
    if part.type == "text":  # Jupyter takes a backslash that is left before a dollar sign to mark a price.
        return part.content.replace(r"\$", "$")
    return part.content if part.type == "code_inline" else ""
