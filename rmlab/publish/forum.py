"""A document as Markdown with PNG charts, for forums and blog engines."""

import base64
import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from rmlab.publish.document import Block, Document
from rmlab.publish.page import chart_words
from rmlab.publish.prose import Prose

MARK = "<!-- Made with rmlab. -->"
_LINK = re.compile(r"(!?)\[([^\]]*)\]\(([^)\s]+)\)")


def text(words: str) -> str:
    """Users' text, with nothing in it that Markdown or HTML would act on."""
    return (
        re.sub(r"([\\`*_\[\]|$])", r"\\\1", " ".join(words.split()))
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
    )


def markdown(document: Document, target: Path, pages: Mapping[Path, str]) -> dict[Path, bytes]:
    """The files to write. A picture is named after its content, so that none replaces a different one."""
    files: dict[Path, bytes] = {}
    prose = Prose(document.path.resolve().parent, pages, document.warnings.append)

    def picture(data: bytes, kind: str, alt: str) -> str:
        name = Path(
            f"{target.stem}_files",
            f"{hashlib.sha256(data).hexdigest()[:12]}.{kind.partition('/')[2].partition('+')[0]}",
        )
        files[target.parent / name] = data
        return f"![{alt}]({quote(name.as_posix())})"

    def relinked(block: Block) -> str:
        def link(found: re.Match[str]) -> str:
            address = (
                prose.image(found[3], block["attachments"])
                if found[1] and "//" not in found[3]
                else prose.link(found[3])
            )
            if address and (inline := re.fullmatch(r"data:(image/[\w+]+);base64,(.*)", address, re.DOTALL)):
                return picture(base64.b64decode(inline[2]), inline[1], found[2])
            return f"{found[1]}[{found[2]}]({address})" if address else found[2]

        return _LINK.sub(link, block["text"].replace("<", "&lt;") if block["computed"] else block["text"])

    parts = [f"# {text(document.title)}"] * (document.heading is None)
    answers: list[str] = []
    for block in document.blocks:
        if "image" in block:
            alt = (
                f"{block['title']} {block['subtitle']}"
                if block["kind"] == "panel"
                else block.get("alt") or chart_words(block)
            )
            parts.append(
                picture(
                    block["image"].encode() if "svg" in block["type"] else base64.b64decode(block["image"]),
                    block["type"],
                    text(alt),
                )
            )
        elif block["kind"] == "markdown":
            parts.append(relinked(block))
        elif block["kind"] == "exercise":
            answers.append(f"{len(answers) + 1}. {text(block['answer'])}")
            parts.append(f"**Predict ({len(answers)}).** {text(block['question'])}")
        elif block["kind"] == "table":
            rows = [
                map(text, block["headings"]),
                ["--:" if right else ":--" for right in block["right"]],
                *(map(text, row) for row in block["rows"]),
            ]
            table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
            parts += filter(
                None,
                [block["title"] and f"**{text(block['title'])}**", table, block["note"] and f"*{text(block['note'])}*"],
            )
        elif block["kind"] in ("html", "rolls"):
            parts.append("\n\n".join(map(text, block["text"].splitlines())))
        else:
            fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", block["text"])))
            parts.append(f"{fence}{'python' * (block['kind'] == 'code')}\n{block['text'].rstrip()}\n{fence}")
    parts += ["## Answers", "\n".join(answers)] * bool(answers) + ["---", *map(text, document.footer), MARK]
    return files | {target: ("\n\n".join(parts) + "\n").encode()}


def index(title: str, entries: Mapping[str, Document]) -> str:
    return (
        f"# {text(title)}\n\n"
        + "".join(f"- [{text(document.title)}]({address})\n" for address, document in entries.items())
        + f"\n{MARK}\n"
    )
