"""What the tests of publishing share."""

import base64
import gzip
import json
import re
from itertools import accumulate

import nbformat
import pytest

from rmlab.pages.publish import PAGE_TYPE, site
from rmlab.pages.publish.packing import unpacked
from tests.browser import PAINTS

NOTHING_USED = {"rules": "[]", "seeds": [], "paths": []}


def publish(*sources, output=None, markdown=False, code=False, budget=1_000_000, timeout=120, overwrite=False):
    """Publish in this process, and give what the command would say."""
    told = []
    options = {"markdown": markdown, "code": code, "budget": budget, "timeout": timeout, "overwrite": overwrite}
    site.publish(sources, output, tell=told.append, **options)
    return "\n".join(told)


def notebook(path, *cells):
    """A cell that starts with # is Markdown."""
    made = [
        (nbformat.v4.new_markdown_cell if cell.startswith("#") else nbformat.v4.new_code_cell)(cell) for cell in cells
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=made), path)
    return path


def use_stored_outputs(monkeypatch):
    """Publish notebooks as they are saved, with no kernel."""
    monkeypatch.setattr(site, "run", lambda path, **_: (nbformat.read(path, as_version=4).cells, NOTHING_USED))


def page_of(block, folder, monkeypatch):
    """Publish what `precompute` gave, with no kernel."""
    output = nbformat.v4.new_output("display_data", {PAGE_TYPE: block})
    cells = [nbformat.v4.new_code_cell("panel", outputs=[output])]
    monkeypatch.setattr(site, "run", lambda *_, **__: (cells, NOTHING_USED))
    publish(notebook(folder / "page.ipynb"))
    return folder / "page.html"


def panels_in(html):
    return [
        json.loads(found) for found in re.findall(r'<script type="application/json">({"controls".*?)</script>', html)
    ]


def states_in(block):
    """The slow twin of unpack.js: every state of a published panel, in order."""
    data, content = unpacked(block["data"]), gzip.decompress(base64.b64decode(block["numbers"]))

    def grid(start, rows, columns, width):
        size = rows * columns
        unsigned = [int.from_bytes(content[start + cell :: size][:width], "little") for cell in range(size)]
        steps = [-(each + 1) // 2 if each % 2 else each // 2 for each in unsigned]
        return list(zip(*(accumulate(steps[first : first + rows]) for first in range(0, size, rows)), strict=True))

    places = {part: grid(**text["places"]) for part, text in data["texts"].items()}
    states = [{"sides": ({}, {})} for _ in next(iter(places.values()))]
    for part, text in data["texts"].items():
        for state, (place,) in zip(states, places[part], strict=True):
            if place:
                state[part] = text["pool"][place - 1]
    for column in data["columns"]:
        pool = column.get("words") or [json.loads(bytes(row).rstrip(b"\0")) for row in grid(**column["spelt"])]
        runs = [[pool[number - 1] for number in run if number] for run in grid(**column["runs"])]
        for side, where in enumerate(column["sides"]):
            for state, (place,) in zip(states, grid(**where), strict=True):
                if place:
                    state["sides"][side][column["name"]] = runs[place - 1]
    for state in states:
        sides = state.pop("sides")
        state["rows"] = [
            dict(zip(side, row, strict=True)) for side in sides for row in zip(*side.values(), strict=True)
        ]
        state["subtitle"] = " · ".join(state.pop(part) for part in list(state) if part.startswith("clause "))
    return states


def to_six_digits(value):
    return pytest.approx(value, rel=5.1e-6, abs=1e-12) if isinstance(value, float) else value


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def visit(page, path):
    """Open a page, and give the list of whatever else it asks for."""
    asked = []
    page.on(
        "request",
        lambda request: (
            request.url == path.as_uri() or request.url.startswith(("data:", "blob:")) or asked.append(request.url)
        ),
    )
    page.goto(path.as_uri())
    for index in range(page.locator("figure.panel, figure.chart").count()):
        page.wait_for_function(f"({PAINTS})({index}) > 0")
    return asked


def paired_state(block, states, chosen):
    """The slow twin of pair.js: the state in view when each control has these words, and OB and DB these numbers."""
    number = 0
    for control in block["controls"]:
        if control["name"] == "ob":
            differences = block["pair"]["differences"]
            number = number * len(differences) + differences.index(chosen["ob"] - chosen["db"])
        elif control["name"] != "db":
            number = number * len(control["options"]) + control["options"].index(chosen[control["name"]])

    def filled(blank):
        value = chosen[blank[1]]
        if blank[2] == "term":
            return f" + {value}" if value > 0 else f" − {-value}" if value else ""
        return str(value + int(blank[2])).replace("-", "−")

    state = states[number]
    totals = ("total_ob", "total_db")
    return state | {
        "subtitle": re.sub("\ue000(ob|db) (.+?)\ue001", filled, state["subtitle"]),
        "rows": [row | {name: row[name] + chosen["db"] for name in totals if name in row} for row in state["rows"]],
    }
