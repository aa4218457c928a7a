"""The upload button, in a real browser."""

import hashlib
import random

import nbformat
import pytest

from tests.browser import browser_page, server

CELL = """
import hashlib, ipywidgets
from rmlab.lab.widgets.chooser import FileChooser

def take(files):
    said.value += "".join(f"<p>Got {name} {hashlib.sha256(data).hexdigest()}</p>" for name, data in files.items())

said = ipywidgets.HTML()
ipywidgets.VBox([FileChooser("Choose tables", [".csv", ".xlsx"], take, multiple=True), said])
"""
NOTE_ITS_WORDS = """button => {
    window.words = [];
    new MutationObserver(() => words.push(button.textContent)).observe(button, { childList: true });
}"""


def open_in_the_lab(page):
    page.get_by_text("| Idle").wait_for()
    page.locator(".jp-CodeCell .cm-content").first.press("Shift+Enter")


@pytest.mark.slow
@pytest.mark.parametrize("command", ["lab", "serve"])
def test_a_large_workbook_arrives_whole_and_what_is_too_large_is_refused(command, tmp_path):
    folder = tmp_path / "mine"
    folder.mkdir()
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    content = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)], metadata=kernel)
    nbformat.write(content, folder / "start.ipynb")
    files = {
        "big.xlsx": random.Random(1).randbytes(12_000_000),
        "<b>long.csv": bytes(2_000_001),
        "small.csv": b"1,2",
        "empty.csv": b"",
        "scan.pdf": b"%PDF",
    }

    def choose(*names):
        with page.expect_file_chooser() as dialog:
            page.get_by_role("button", name="Choose tables").click()
        dialog.value.set_files([{"name": name, "mimeType": "text/plain", "buffer": files[name]} for name in names])

    def arrived(name):
        return page.get_by_text(f"Got {name} {hashlib.sha256(files[name]).hexdigest()}")

    target = folder if command == "lab" else folder / "start.ipynb"
    with browser_page() as page, server([command, target], tmp_path) as url:
        page.goto(url)
        if command == "lab":
            open_in_the_lab(page)
        page.get_by_role("button", name="Choose tables").evaluate(NOTE_ITS_WORDS)
        choose(*files)
        for name in ("big.xlsx", "small.csv", "empty.csv"):
            arrived(name).wait_for()
        assert "Sending… 50%" in page.evaluate("words")
        refusal = page.get_by_role("alert").filter(has_text="too large")
        assert "<b>long.csv is too large: it has 2,000,001 bytes" in refusal.inner_text()
        assert "scan.pdf is not a kind of file that is read here; save it as .csv or .xlsx" in refusal.inner_text()
        page.get_by_role("button", name="Dismiss").click()
        refusal.wait_for(state="hidden")
        for times in (1, 2):
            choose("small.csv")
            arrived("small.csv").nth(times).wait_for()
        assert page.errors == []
