"""Write a document as Markdown with PNG charts, for forums and blog engines."""

import base64
import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rmlab.pages.publish.document import Block, Document
from rmlab.pages.publish.page import chart_words
from rmlab.pages.publish.prose import Prose
from rmlab.pages.publish.relink import html_as_text, relinked

MARK = "<!-- Made with rmlab. -->"


def text(words: str) -> str:
    """Escape a user's text, so that neither Markdown nor HTML acts on anything in it."""
    return escape(re.sub(r"([\\`*_\[\]|$])", r"\\\1", " ".join(words.split())), quote=False)


def markdown(document: Document, target: Path, pages: Mapping[Path, str]) -> dict[Path, bytes]:
    """Make the Markdown file of a document and its pictures, and return each by its path.

    A picture is named after its content, so that none replaces a different one.
    """
    files: dict[Path, bytes] = {}
    prose = Prose(document.path.resolve().parent, pages, document.warnings.append)

    def stored(data: bytes, kind: str) -> str:
        """Add a picture to the files, and return its address."""
        suffix = kind.partition("/")[2].partition("+")[0]
        name = Path(f"{target.stem}_files", f"{hashlib.sha256(data).hexdigest()[:12]}.{suffix}")
        files[target.parent / name] = data
        return quote(name.as_posix())

    def with_our_addresses(source: str, attachments: Mapping[str, Any]) -> str:
        """Point the links of some Markdown at the site's pages, and its pictures at stored copies."""

        def picture(address: str) -> str | None:
            if address.lower().startswith(("http://", "https://")):
                return address
            found = prose.image(address, attachments)
            if found and (inline := re.fullmatch(r"data:(image/[\w+]+);base64,(.*)", found, re.DOTALL)):
                with suppress(ValueError):  # A picture whose data is damaged stays as its author wrote it.
                    return stored(base64.b64decode(inline[2]), inline[1])
            return found

        return relinked(source, prose.link, picture)

    parts = [f"# {text(document.title)}"] if document.heading is None else []
    answers: list[str] = []
    for block in document.blocks:
        if "image" in block:
            alt = block.get("alt") or chart_words(block)
            data = block["image"].encode() if "svg" in block["type"] else base64.b64decode(block["image"])
            parts.append(f"![{text(alt)}]({stored(data, block['type'])})")
        elif block["kind"] == "markdown":
            source = html_as_text(block["text"]) if block["computed"] else block["text"]
            parts.append(with_our_addresses(source, block["attachments"]))
        elif block["kind"] == "html" and "<img" in block["html"].lower():
            # Its text would have no picture. On one line, no part of it can be taken for Markdown.
            parts.append(with_our_addresses(f"<div>{' '.join(prose.html(block['html']).split())}</div>", {}))
        elif block["kind"] == "exercise":
            answers.append(f"{len(answers) + 1}. {text(block['answer'])}")
            parts.append(f"**Predict ({len(answers)}).** {text(block['question'])}")
        elif block["kind"] == "table":
            parts += _table(block)
        elif block["kind"] in ("html", "rolls"):
            parts.append("\n\n".join(map(text, block["text"].splitlines())))
        else:
            fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", block["text"])))
            language = "python" if block["kind"] == "code" else ""
            parts += [f"**{text(block['name'])}**"] if block["kind"] == "file" else []
            parts.append(f"{fence}{language}\n{block['text'].rstrip()}\n{fence}")
    if answers:
        parts += ["## Answers", "\n".join(answers)]
    parts += ["---", *map(text, filter(None, document.footer)), MARK]
    return files | {target: ("\n\n".join(parts) + "\n").encode()}


def _table(block: Block) -> list[str]:
    """Write a table's title, its rows and its note, each as a paragraph."""
    sides = ["--:" if right else ":--" for right in block["right"]]
    rows = [map(text, block["headings"]), sides, *(map(text, row) for row in block["rows"])]
    title = [f"**{text(block['title'])}**"] if block["title"] else []
    note = [f"*{text(block['note'])}*"] if block["note"] else []
    return [*title, "\n".join(f"| {' | '.join(row)} |" for row in rows), *note]


def index(title: str, entries: Mapping[str, Document]) -> str:
    """Write the index of a site. `entries` has each document by its address."""
    links = "".join(f"- [{text(document.title)}]({address})\n" for address, document in entries.items())
    return f"# {text(title)}\n\n{links}\n{MARK}\n"
