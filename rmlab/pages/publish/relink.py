"""Change the links and pictures of some Markdown, where the parser finds them, and keep every other character."""

import re
from collections.abc import Callable, Iterator
from html import escape
from html.parser import HTMLParser
from itertools import accumulate
from typing import NamedTuple

from markdown_it import rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from rmlab.pages.publish.prose import markdown_parser

# From an address to its new one, or to None if it is to be left out.
Readdress = Callable[[str], str | None]
_InlineRule = Callable[[StateInline, bool], bool]


class _Edit(NamedTuple):
    """The text to put in place of a stretch of the source."""

    start: int
    end: int
    text: str


def relinked(source: str, link: Readdress, picture: Readdress) -> str:
    """Give each link and picture in some Markdown its new address. One that is left out keeps its words.

    References are written out in place, since two cells may use one label.

    >>> print(relinked("`a[0](b)` ![c][d] [e](f)\\n\\n[d]: g.png 'h'", lambda _: None, str.upper).strip())
    `a[0](b)` ![c](G.PNG "h") e
    """
    source = _normalized(source)
    edits = []
    for token, start, end, places in _blocks(source, html=True):
        if token.type == "definition":
            edits.append(_Edit(source.index("[", start), start + len(source[start:end].rstrip()), ""))
        elif token.type == "html_block":
            edits += (_placed(edit, places) for edit in _html_edits(token.content, 0, link, picture))
        elif token.type == "inline":
            edits += (_placed(edit, places) for edit in _inline_edits(token, link, picture))
    return _applied(source, edits)


def html_as_text(source: str) -> str:
    """Escape some Markdown so that no < can start a tag. Code shows its own as they are.

    >>> html_as_text("<b> and `a < b`")
    '&lt;b> and `a < b`'
    """
    source = _normalized(source)
    tags = {found.start() for found in re.finditer("<", source)}
    for token, start, end, places in _blocks(source, html=False):
        if token.type in ("fence", "code_block"):
            tags -= set(range(start, end))
        for child in token.children or ():
            if child.type == "code_inline":
                tags -= set(places[child.meta["start"] : child.meta["end"]])
    return _applied(source, [_Edit(place, place + 1, "&lt;") for place in tags])


def _normalized(source: str) -> str:
    """Change line ends and null characters as the parser does."""
    return re.sub(r"\r\n?", "\n", source).replace("\0", "\N{REPLACEMENT CHARACTER}")


def _noting_its_span(rule: _InlineRule) -> _InlineRule:
    """Make a rule of the parser note where its link or tag stands. The parser gives only the lines of a block."""

    def noted(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        found = rule(state, silent)
        token = next((token for token in state.tokens[count:] if token.type != "text"), None)
        if token:
            token.meta.update(start=start, end=state.pos)
            if token.type in ("link_open", "image"):
                token.meta["bracket"] = state.md.helpers.parseLinkLabel(state, state.src.index("[", start))
        return found

    return noted


def _blocks(source: str, *, html: bool) -> Iterator[tuple[Token, int, int, list[int]]]:
    """Parse Markdown. Yield each block, where its lines start and end, and where each character of its content is.

    The content is the source less the marks of quotes, lists and tables, and less some white space.
    """
    parser = markdown_parser(html=html)
    parser.options["inline_definitions"] = True
    for name, rule in (
        ("link", rules_inline.link),
        ("image", rules_inline.image),
        ("html_inline", rules_inline.html_inline),
        ("backticks", rules_inline.backtick),
    ):
        parser.inline.ruler.at(name, _noting_its_span(rule))
    lines = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
    reached = 0
    for token in parser.parse(source):
        if token.map:
            start, end = lines[token.map[0]], lines[token.map[1]]
            reached, places = max(reached, start), []  # The cells of a table's row share a line.
            if token.type in ("inline", "html_block"):
                for character in token.content:
                    if not character.isspace():
                        reached = source.index(character, reached) + 1
                    places.append(reached - 1)
            yield token, start, end, places


def _placed(edit: _Edit, places: list[int]) -> _Edit:
    """Move an edit from its place in a block's content to its place in the source."""
    return _Edit(places[edit.start], places[edit.end - 1] + 1, edit.text)


def _applied(source: str, edits: list[_Edit]) -> str:
    for start, end, text in sorted(edits, reverse=True):
        source = source[:start] + text + source[end:]
    return source


def _inline_edits(inline: Token, link: Readdress, picture: Readdress) -> Iterator[_Edit]:
    """Find the edits to the links, pictures, tags and prices in one run of text."""
    for token in inline.children or ():
        if token.type == "html_inline":
            yield from _html_edits(token.content, token.meta["start"], link, picture)
        elif token.type == "price":  # Only Jupyter needs a second backslash, and a forum would show it.
            yield _Edit(token.meta["start"], token.meta["end"], r"\$")
        elif "bracket" in token.meta:
            start, bracket, end = token.meta["start"], token.meta["bracket"], token.meta["end"]
            old = str(token.attrs.get("src", token.attrs.get("href")))
            new = picture(old) if token.type == "image" else link(old)
            if not new:
                yield _Edit(start, inline.content.index("[", start) + 1, "")
                yield _Edit(bracket, end, "")
            elif new != old or inline.content[end - 1] == "]":
                title = re.sub(r'(["\\|&])', r"\\\1", " ".join(str(token.attrs.get("title", "")).split()))
                address = re.sub(r"([()])", r"\\\1", new)
                yield _Edit(bracket, end, f']({address} "{title}")' if title else f"]({address})")


def _html_edits(html: str, offset: int, link: Readdress, picture: Readdress) -> list[_Edit]:
    """Find the edits to the links, pictures and comments in some HTML, which starts at `offset` in its block."""
    lines = [offset, *(offset + found.end() for found in re.finditer("\n", html))]
    edits = []

    class Tags(HTMLParser):
        def place(self) -> int:
            line, column = self.getpos()
            return lines[line - 1] + column

        def handle_comment(self, data: str) -> None:
            """Drop an author's notes to himself, as a page does."""
            start = self.place()
            if html.startswith(comment := f"<!--{data}-->", start - offset):
                edits.append(_Edit(start, start + len(comment), ""))

        def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
            """Write a link or a picture again, if its address changes."""
            attributes = {name: value or "" for name, value in attrs}
            name, readdress = ("src", picture) if tag == "img" else ("href", link)
            if tag not in ("a", "img") or name not in attributes:
                return
            if (new := readdress(attributes[name])) == attributes[name]:
                return
            if new:
                attributes[name] = new
            else:
                del attributes[name]
            written = "".join(f' {each}="{escape(value)}"' for each, value in attributes.items())
            text = f"<{tag}{written}>" if new or tag == "a" else escape(attributes.get("alt", ""))
            start = self.place()
            edits.append(_Edit(start, start + len(self.get_starttag_text() or ""), text.replace("|", "&#124;")))

    # To a browser <![ starts a comment, but this parser may fail on it.
    Tags().feed(html.replace("<![", "<!_"))
    return edits
