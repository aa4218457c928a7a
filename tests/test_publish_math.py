"""Prices and math on a page, against what JupyterLab makes of the same text."""

import re

import nbformat
import pytest
from bs4 import BeautifulSoup

from rmlab.pages.publish.prose import markdown_parser
from rmlab.pages.publish.relink import relinked
from rmlab.pages.titles import first_heading
from tests.browser import browser_page, server
from tests.publishing import notebook, publish, use_stored_outputs, visit

ALIGN = "\\begin{align}\nh &= a_1 * b_1 \\\\\n+ x &= c_2 * d \\label{x}\n\\end{align}"
# Each text, with the letters and signs that a reader sees, and how many formulas.
SEEN = {
    r"A mace is \\$10 and a club \\$2.": ("Amaceis$10andaclub$2.", 0),
    r"From \\\$1 to *\\$2*, or $x$.": ("From$1to$2,orx.", 1),
    r"Only \$10.": ("Only$10.", 0),
    r"`\\$1` and `\begin{align}a\end{align}`": (r"\\$1and\begin{align}a\end{align}", 0),
    r"So \\(a_1\\) and \\[b_2\\]": ("Soa1andb2", 2),
    f"Thus\n{ALIGN}\nholds.": ("Thush=a1*b1+x=c2*dholds.", 1),
    r"It is \begin{cases}1&a\\2&b\end{cases} here.": ("Itis{1a2bhere.", 1),
    r"$$\begin{aligned}a&=b\\c&=d\end{aligned}$$": ("a=bc=d", 1),
    r"\begin{equation}a=b\end{equation}": ("a=b", 1),
    r"\begin{gather}a=b\\c\end{gather}": ("a=bc", 1),
    r"\begin{eqnarray}a&=&b\\c&=&d\end{eqnarray}": ("a=bc=d", 1),
    r"\begin{alignat}{2}a&=b&c&=d\end{alignat}": ("a=bc=d", 1),
}


def letters(text):
    return re.sub(r"\s|¶", "", text).replace("\N{ASTERISK OPERATOR}", "*")


@pytest.mark.parametrize("text", SEEN)
def test_a_page_shows_prices_as_prices_and_math_as_math(text):
    shown = BeautifulSoup(markdown_parser(html=True).render(text), "html.parser")
    assert (letters(shown.text), len(shown.find_all("math"))) == SEEN[text]


@pytest.mark.slow
def test_jupyterlab_shows_the_same(tmp_path):
    nbformat.write(nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_markdown_cell, SEEN)]), tmp_path / "a.ipynb")
    # MathJax keeps the MathML of each formula beside its drawing, for screen readers.
    read = """cell => {
        const copy = cell.cloneNode(true);
        copy.querySelectorAll('mjx-math').forEach(drawing => drawing.remove());
        return [copy.textContent, copy.querySelectorAll('math').length];
    }"""
    with server(["lab", tmp_path / "a.ipynb"], tmp_path) as address, browser_page(height=2000) as page:
        page.goto(address)
        page.wait_for_function(f"document.querySelectorAll('math').length >= {sum(n for _, n in SEEN.values())}")
        cells = [cell.evaluate(read) for cell in page.locator(".jp-RenderedMarkdown").all()]
    assert [(letters(text), count) for text, count in cells] == list(SEEN.values())


def test_a_price_has_no_backslash_in_a_title_and_one_for_a_forum():
    assert first_heading([r"# Worth \\$10?"]) == "Worth $10?"
    assert relinked(r"> \\$1, `\\$2` and $a\\$", str, str) == r"> \$1, `\\$2` and $a\\$"


@pytest.mark.slow
def test_aligned_lines_meet_at_their_signs(tmp_path, monkeypatch):
    use_stored_outputs(monkeypatch)
    publish(notebook(tmp_path / "a.ipynb", "# A\n\\begin{align}hits + more &= 1 \\\\ a &= 200 + 300\\end{align}"))
    with browser_page() as page:
        visit(page, tmp_path / "a.html")
        first, second = (each.bounding_box() for each in page.locator("mo", has_text="=").all())
        short = page.locator("mi", has_text="a").bounding_box()
    assert first["x"] == pytest.approx(second["x"], abs=1)
    assert first["y"] < second["y"]
    assert second["x"] - short["x"] < 30
