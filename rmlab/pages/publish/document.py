"""Turn a notebook that has been run into a list of blocks that either format can write."""

import base64
import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.filters.ansi import strip_ansi
from nbconvert.preprocessors import CoalesceStreamsPreprocessor, TagRemovePreprocessor

from rmlab.charts.picture import png
from rmlab.charts.question import PRIVATE_CELLS
from rmlab.files.notebooks import LAB_ONLY, WIDGET_TYPE
from rmlab.pages.publish import PAGE_TYPE
from rmlab.pages.publish.footer import other_lines, rules_line
from rmlab.pages.publish.packing import packed, unpacked
from rmlab.pages.publish.scrubber import Scrubber
from rmlab.pages.publish.states import CELLS_LEFT_OUT, warnings_about
from rmlab.pages.titles import first_heading, first_sentences

Block = dict[str, Any]


def _markdown(text: str, attachments: dict[str, Any], *, computed: bool) -> Block:
    return {"kind": "markdown", "text": text, "attachments": attachments, "computed": computed}


@dataclass
class Document:
    """A notebook's text and outputs as `blocks`, with nothing in them that should stay on the author's machine.

    `ledger` is what its kernel noted, and `code` is whether the code is shown. `warnings` gathers what is left out.
    """

    path: Path
    cells: list[Any]
    ledger: dict[str, Any]
    code: bool
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        """Drop the cells that are only for the lab, and make blocks of the rest."""
        known = [
            self.path.resolve().parent,
            self.path.absolute().parent,
            Path.cwd(),
            Path.home(),
            Path(tempfile.gettempdir()),
            *(Path(p).parent for p in self.ledger["paths"]),
        ]
        self._scrubber = Scrubber(known)
        notebook = nbformat.v4.new_notebook()
        notebook.cells = self.cells
        TagRemovePreprocessor(remove_cell_tags={LAB_ONLY}).preprocess(notebook, {})
        CoalesceStreamsPreprocessor().preprocess(notebook, {})
        self.blocks = [self._scrubbed(block) for cell in notebook.cells for block in self._of_cell(cell)]
        self._prose = [block["text"] for block in self.blocks if block["kind"] == "markdown"]
        # The words of the notebook's own top heading, or None if the page must add one.
        self.heading = first_heading(self._prose, deepest=1)
        self.title = self.heading or self.path.stem

    def _scrubbed(self, block: Block) -> Block:
        """Cut each path on the author's machine down to its last name, within a chart and its picture too."""
        encoded = ("data", "numbers", "spec", "image", "attachments")
        clean = {name: value if name in encoded else self._scrubber.json(value) for name, value in block.items()}
        if "data" in block:
            clean["data"] = packed(json.dumps(self._scrubber.json(unpacked(block["data"])), separators=(",", ":")))
        if "spec" in block:
            spec = json.loads(block["spec"])
            if (scrubbed := self._scrubber.json(spec)) != spec and isinstance(scrubbed, dict):
                clean["spec"], clean["image"] = json.dumps(scrubbed), base64.b64encode(png(scrubbed)).decode()
        return clean

    def _of_cell(self, cell: Any) -> Iterator[Block]:
        """Make the blocks of one cell: its text, or else its code and its outputs."""
        if not cell.source.strip():
            return
        if cell.cell_type == "markdown":
            yield _markdown(cell.source, cell.get("attachments", {}), computed=False)
        elif cell.cell_type == "code":
            if self.code:
                yield {"kind": "code", "text": cell.source}
            yield from filter(None, map(self._of_output, cell.outputs))

    def _of_output(self, output: Any) -> Block | None:
        """Make a block of the richest form of an output that a page can show. Return None to leave it out."""
        if PRIVATE_CELLS in json.dumps(output):
            self.warnings.append(f"an output {CELLS_LEFT_OUT}")
            return None
        if output.output_type == "stream":
            return {"kind": "text", "text": strip_ansi(output.text)} if output.name == "stdout" else None
        if output.output_type == "error":
            return {"kind": "text", "text": f"{output.ename}: {output.evalue}"}
        data = output.data
        kind = next((kind for kind in ("image/png", "image/jpeg", "image/svg+xml") if kind in data), None)
        image = {"image": data[kind], "type": kind} if kind else {}
        if (block := data.get(PAGE_TYPE)) and block["kind"] == "withheld":
            self.warnings.append(block["why"])
            return None
        if block:
            block = self.ledger.get("roomier", {}).get(block.get("key"), block)
            if "controls" in block:
                self.warnings += warnings_about(block)
            return dict(block) | image
        if "text/markdown" in data or "text/latex" in data:
            return _markdown(data.get("text/markdown") or data["text/latex"], {}, computed=True)
        if image:
            return {"kind": "image", "alt": data.get("text/plain", "A picture")} | image
        if "text/html" in data:
            return {"kind": "html", "html": data["text/html"], "text": data.get("text/plain", "")}
        if WIDGET_TYPE in data:
            self.warnings.append("a widget that is not one of rmlab's is left out, since it needs Python")
            return None
        return {"kind": "text", "text": data["text/plain"]} if "text/plain" in data else None

    @property
    def summary(self) -> str:
        """The first sentences of the first paragraph, as Markdown."""
        paragraphs = (
            re.sub(r"^#.*\n?", "", part, flags=re.MULTILINE).strip()
            for text in self._prose
            for part in text.split("\n\n")
        )
        first = next((part for part in paragraphs if part[:1].isalpha() or part.startswith("**")), "")
        return first_sentences(first)

    @property
    def footer(self) -> list[str]:
        """The lines at the page's foot. The first names the rules, and is empty if none were used."""
        lines = [rules_line(json.loads(self.ledger["rules"])), *other_lines(self.ledger)]
        return [self._scrubber.text(line) for line in lines]

    @property
    def fixed_rules(self) -> list[str]:
        """The rule sets that the footer names whatever a reader does with the panels."""
        return [self._scrubber.text(words) for words in self.ledger.get("fixed_rules", ())]
