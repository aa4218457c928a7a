"""Turn Markdown, math and a notebook's own HTML into HTML that runs no script and asks for nothing."""

import base64
import re
from collections.abc import Callable, Mapping
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import nh3
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from nbconvert.filters.strings import add_anchor

from rmlab import limits
from rmlab.files.notebooks import PICTURE_TYPES
from rmlab.pages.publish.maths import math_plugin

_MATH = (
    "math mi mn mo ms mrow mfrac msqrt mroot msub msup msubsup munder mover munderover "
    "mtable mtr mtd mtext mspace mstyle mpadded mphantom"
)
_MATH_ATTRIBUTES = {
    "display",
    "mathvariant",
    "stretchy",
    "fence",
    "form",
    "accent",
    "linethickness",
    "width",
    "columnalign",
    "displaystyle",
}
_TAGS = nh3.ALLOWED_TAGS | {*_MATH.split()}
_ATTRIBUTES = (
    nh3.ALLOWED_ATTRIBUTES | dict.fromkeys(_MATH.split(), _MATH_ATTRIBUTES) | {f"h{n}": {"id"} for n in range(1, 7)}
)
_ATTRIBUTES = _ATTRIBUTES | {cell: _ATTRIBUTES[cell] | {"style"} for cell in ("td", "th")} | {"span": {"id"}}
_HEADING = re.compile(r'^<(h[1-6]) id="([^"]*)">.*?</\1>$', re.MULTILINE)
_TAG = re.compile(r"</?([A-Za-z][\w-]*)")


def markdown_parser(*, html: bool) -> MarkdownIt:
    """Make a parser of Markdown as Jupyter shows it: with tables, anchors and math. `html` lets tags through."""
    parser = MarkdownIt("commonmark", {"html": html}).enable(["table", "strikethrough"])
    return parser.use(anchors_plugin, max_level=6).use(math_plugin)


def _anchored(heading: re.Match[str]) -> str:
    """Give a heading Jupyter's anchor, as in #The-rule, and the one that forums give it, as in #the-rule."""
    if "<math" in heading[0]:  # nbconvert would write it out again as XML, which a browser does not take for math.
        return heading[0]
    return f'<span id="{heading[2]}"></span>{add_anchor(heading[0])}'


class Prose:
    """A converter of one notebook's text, which knows where its links and pictures lead.

    `pages` maps the other notebooks of its site to their addresses, and `warn` hears of what is left out.
    """

    def __init__(self, folder: Path, pages: Mapping[Path, str], warn: Callable[[str], None]) -> None:
        self._folder, self._pages, self._warn = folder, pages, warn

    def markdown(self, text: str, attachments: Mapping[str, Any] | None = None, *, computed: bool = False) -> str:
        """Convert Markdown. Text that a cell has `computed` may hold users' names, so any HTML in it stays text."""
        html = _HEADING.sub(_anchored, markdown_parser(html=not computed).render(text))
        shown = _TAG.sub(lambda tag: tag[0] if tag[1].lower() in _TAGS else escape(tag[0]), html)
        return self.html(shown, attachments)

    def html(self, html: str, attachments: Mapping[str, Any] | None = None) -> str:
        """Clean some HTML: keep only harmless tags, mend its links, and put its pictures inline."""

        def address(tag: str, attribute: str, value: str) -> str | None:
            if (tag, attribute) == ("img", "src"):
                return self.image(value, attachments or {})
            return self.link(value) if attribute == "href" else value

        schemes = {"http", "https", "mailto", "data", "attachment"}
        return nh3.clean(
            html,
            tags=_TAGS,
            attributes=_ATTRIBUTES,
            attribute_filter=address,
            allowed_classes={"a": {"anchor-link"}},
            url_schemes=schemes,
            filter_style_properties={"text-align"},
        )

    def link(self, address: str) -> str | None:
        """Find a link's address in the page, or None. A link to a file is kept only if that is a page of the site."""
        try:
            parts = urlsplit(address)
            if parts.scheme in ("http", "https", "mailto") or address.startswith("#"):
                return address
            page = None if parts.scheme else self._pages.get((self._folder / unquote(parts.path)).resolve())
        except ValueError:
            page = None
        if not page:
            self._warn(
                f"the link to {unquote(address)} is left out, since that is not a page of this site; its words stay"
            )
        return f"{page}#{parts.fragment}" if page and parts.fragment else page

    def image(self, address: str, attachments: Mapping[str, Any]) -> str | None:
        """Put an image into the page as a data address. One on the network is left out, as the page makes no request."""
        if address.startswith("data:image/"):
            return address
        for kind, data in attachments.get(unquote(address.removeprefix("attachment:")), {}).items():
            return f"data:{kind};base64,{data}"
        try:
            parts = urlsplit(address)
            file = self._folder / unquote(parts.path)
            kind = PICTURE_TYPES.get(file.suffix.lower(), "")
            if kind and not parts.scheme and not parts.netloc and file.stat().st_size <= limits.IMAGE_BYTES:
                return f"data:{kind};base64,{base64.b64encode(file.read_bytes()).decode()}"
        except (OSError, ValueError):
            pass
        self._warn(
            f"the image {unquote(address)} is left out: there is no picture of up to {limits.IMAGE_BYTES:,} bytes "
            "at that path from the notebook's folder"
        )
        return None
