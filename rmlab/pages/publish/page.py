"""Write a document as one HTML file, and the index of a site."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

from nbconvert.filters.highlight import Highlight2HTML
from pygments.formatters import HtmlFormatter

from rmlab.lab.lesson import AGAIN, BACK
from rmlab.lab.widgets.chart import chart_script
from rmlab.pages.publish.document import Block, Document
from rmlab.pages.publish.packing import packed
from rmlab.pages.publish.prose import Prose
from rmlab.pages.titles import first_paragraph

MARK = '<meta name="generator" content="rmlab">'
# The page's style shows each `.cannot-draw` unless this has hidden it, so a browser that runs no script shows it too.
# It is apart from the main script, and in the oldest JavaScript, so that it runs where that one cannot even be read.
_GUARD = (
    'document.documentElement.className = "scripted";'
    'window.onload = function () { if (!window.rmlabRuns) document.documentElement.className = ""; };'
)
_NEEDS = (
    "needs JavaScript, and a browser from the middle of 2023 or later. Open this page in a newer browser. "
    "If you are reading it inside Jupyter, press Trust HTML."
)


def _file(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _data(value: object) -> str:
    """Embed data for the page's script. With every < escaped, no text in it can end the element."""
    return '<script type="application/json">' + json.dumps(value).replace("<", "\\u003c") + "</script>"


def _frame(title: str, summary: str, body: str, script: str = "", style: str = "") -> str:
    """Wrap a body in a whole page, with its style, its script and its content security policy.

    The policy lets the browser run our scripts and fetch nothing. Vega compiles its expressions, so needs eval.
    """
    digests = (base64.b64encode(hashlib.sha256(each.encode()).digest()).decode() for each in (script, _GUARD))
    ours = " ".join(f"'sha256-{digest}'" for digest in digests)
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src {ours} 'unsafe-eval'"
    head = [
        '<meta charset="utf-8">',
        MARK,
        f"""<meta http-equiv="Content-Security-Policy" content="{policy}; base-uri 'none'; form-action 'none'">""",
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title>",
        f'<meta name="description" content="{escape(first_paragraph([summary]))}">',
        '<link rel="icon" href="data:,">',
        f"<style>\n{_file('page.css')}{style}</style>",
        *([f'<script id="guard">{_GUARD}</script>'] if script else []),
    ]
    parts = ["<!doctype html>", '<html lang="en">', "<head>", *head, "</head>", "<body>", body]
    if script:
        parts.append(f"<script>{script}</script>")
    return "\n".join([*parts, "</body>", "</html>", ""])


def page(document: Document, pages: Mapping[Path, str], index: str | None) -> str:
    """Write a document as HTML, with only the scripts that its blocks need.

    `pages` has the address of each notebook of the site, and `index` that of its index, as seen from this page.
    """
    prose = Prose(document.path.resolve().parent, pages, document.warnings.append)
    exercises = [block for block in document.blocks if block["kind"] == "exercise"]
    parts = [f"<h1>{escape(document.title)}</h1>"] if document.heading is None else []
    parts += [_block(block, prose, exercises) for block in document.blocks]
    if exercises:
        answers = "".join(f"<li>{escape(block['answer'])}</li>" for block in exercises)
        parts.append(f'<section class="answers"><h2>Answers</h2><ol>{answers}</ol></section>')
    footer = "".join(f"<p>{escape(line)}</p>" for line in document.footer) + _data(document.fixed_rules)
    way_back = f'<nav><a href="{escape(index)}">← All pages</a></nav>\n' if index else ""
    body = "\n".join([f"{way_back}<main>", *parts, "</main>", f"<footer>{footer}</footer>"])
    kinds = {block["kind"] for block in document.blocks}
    script = chart_script() if kinds & {"panel", "chart"} else ""
    of_panels = ["downloads.js", "pair.js", "panel.js"] if "panel" in kinds else []
    script += "".join(map(_file, ["unpack.js", *of_panels, "page.js"]))
    script = script.replace("</script", "<\\/script").replace("<!--", "\\x3C!--").replace("\r", "")
    style = HtmlFormatter().get_style_defs(".highlight") if document.code else ""
    return _frame(document.title, document.summary, body, script, style)


def _block(block: Block, prose: Prose, exercises: list[Block]) -> str:
    """Write one block as HTML. An exercise is numbered by its place among the `exercises`."""
    match block["kind"]:
        case "markdown":
            return prose.markdown(block["text"], block["attachments"], computed=block["computed"])
        case "code":
            return str(Highlight2HTML()(block["text"]))
        case "html":
            return f'<div class="result">{prose.html(block["html"])}</div>'
        case "image":
            image = base64.b64encode(block["image"].encode()).decode() if "svg" in block["type"] else block["image"]
            return f'<p><img src="data:{block["type"]};base64,{escape(image)}" alt="{escape(block["alt"])}"></p>'
        case "file":
            address = f"data:application/octet-stream;base64,{base64.b64encode(block['text'].encode()).decode()}"
            return f'<p><a class="file" download="{escape(block["name"])}" href="{address}">{escape(block["label"])}</a></p>'
        case "table":
            return _table(block)
        case "exercise":
            number = next(place for place, other in enumerate(exercises, start=1) if other is block)
            check = f"<details><summary>Check</summary><p>{escape(block['answer'])}</p></details>"
            return f'<div class="exercise"><p><strong>{number}. Predict.</strong> {escape(block["question"])}</p>{check}</div>'
        case "rolls":
            first, rolls = prose.html(block["first"]), packed(json.dumps([prose.html(roll) for roll in block["rolls"]]))
            buttons = f'<button type="button">{AGAIN}</button> <button type="button" disabled>{BACK}</button>'
            without = f'<p class="cannot-draw">Rolling again {_NEEDS}</p>'
            trace = f'<div aria-live="polite">{first}</div>'
            return f'<div class="rolls result">{buttons}{without}{trace}{_data(rolls)}</div>'
        case "panel":
            words = escape(chart_words(block))
            data = _data({name: block[name] for name in ("controls", "pair", "data", "numbers")})
            return f'<figure class="panel" aria-label="{words}">{_in_place_of(block)}{data}</figure>'
        case "chart":
            words = escape(chart_words(block))
            return f'<figure class="chart" aria-label="{words}">{_in_place_of(block)}{_data(block["spec"])}</figure>'
    return f"<pre>{escape(block['text'])}</pre>"


def _in_place_of(chart: Block) -> str:
    """Write what a reader sees if his browser cannot draw a chart."""
    return f'<p class="cannot-draw"><b>This browser cannot draw the chart.</b> It {_NEEDS}<br>{escape(chart_words(chart))}</p>'


def chart_words(block: Block) -> str:
    """Find alt text for a chart: a panel's title and caption, or the description or title of a user's own."""
    if block["kind"] == "panel":
        return f"{block['title']} {block['subtitle']}. {block['note']}".strip()
    spec = json.loads(block["spec"])
    title = spec.get("title", "A chart")
    of_title = [title.get("text"), title.get("subtitle")] if isinstance(title, dict) else title
    words = spec.get("description") or of_title
    parts = [words] if isinstance(words, str) else words
    return " ".join(" ".join(part) if isinstance(part, list) else str(part) for part in parts if part)


def _table(block: Block) -> str:
    """Write a table with its title and its note, and its numbers set to the right."""

    def row(cells: Sequence[str], tag: str) -> str:
        sides = (' class="right"' if right else "" for right in block["right"])
        tagged = (f"<{tag}{side}>{escape(cell)}</{tag}>" for cell, side in zip(cells, sides, strict=True))
        return f"<tr>{''.join(tagged)}</tr>"

    caption = f"<caption>{escape(block['title'])}</caption>" if block["title"] else ""
    body = "".join(row(cells, "td") for cells in block["rows"])
    table = f"<table>{caption}<thead>{row(block['headings'], 'th')}</thead><tbody>{body}</tbody></table>"
    note = f"<figcaption>{escape(block['note'])}</figcaption>" if block["note"] else ""
    return f'<figure class="table">{table}{note}</figure>'


def index(title: str, entries: Mapping[str, Document]) -> str:
    """Write the index of a site. `entries` has each document by its address."""
    prose = Prose(Path(), {}, lambda _: None)
    items = "".join(
        f'<li><a href="{escape(address)}">{escape(document.title)}</a>{prose.markdown(document.summary, computed=True)}</li>'
        for address, document in entries.items()
    )
    return _frame(title, "", f'<main><h1>{escape(title)}</h1><ul class="index">{items}</ul></main>')
