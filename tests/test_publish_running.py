"""What the author is told while his notebook runs, and when it fails."""

import nbformat
import pytest
from bs4 import BeautifulSoup

import rmlab as rm
from rmlab.lab.widgets.download import OfferedFile
from rmlab.pages.publish import kernel
from rmlab.pages.publish.run import run
from tests.browser import browser_page
from tests.publishing import notebook, page_of, publish, use_stored_outputs, visit


@pytest.fixture
def bare_kernel(monkeypatch):
    """These cells show nothing of rmlab's, and importing it is most of what a kernel costs."""
    mock = "__import__('unittest.mock').mock.Mock(ledger=lambda: {kind!r})"
    monkeypatch.setattr("rmlab.pages.publish.run._KERNEL", mock.format(kind={kernel.PAGE_TYPE: {}}))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (
            ["hits = 12", "\n\nassert hits > 1\nassert round(hits) == 41\nassert hits"],
            "cell 3, has a check that failed, so what the text claims no longer holds.\n"
            "It stopped at line 4:\n    assert round(hits) == 41\nCorrect the text",
        ),
        (
            ["def holds(x):\n    assert x in [\n        1,\n    ], 'plate is best'", "", "holds(1)\nholds(2)"],
            "cell 4, has a check that failed (plate is best), so what the text claims no longer holds.\n"
            "It stopped at line 2 of cell 2:\n    assert x in [\n        1,\n    ], 'plate is best'\n",
        ),
        (
            ["%env A=1\nimport json\njson.loads('')"],
            "cell 2, failed with JSONDecodeError: Expecting value: line 1 column 1 (char 0)\n"
            "It stopped at line 3:\n    json.loads('')",
        ),
    ],
)
def test_a_failed_check_quotes_its_line_and_says_that_the_claim_no_longer_holds(tmp_path, bare_kernel, cells, said):
    with pytest.raises(rm.InputError) as refusal:
        publish(notebook(tmp_path / "a.ipynb", "# A", *cells))
    assert said in str(refusal.value)


@pytest.mark.slow
def test_a_notebook_with_no_file_runs_in_a_folder_and_tells_how_far_it_has_come(tmp_path, bare_kernel):
    source = "import os, sys\nprint('noise\\n\\rFighting:  40%\\rFighting: 100%', file=sys.stderr)\nprint(os.getcwd())"
    given, told = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), []
    (cell,), _ = run(tmp_path / "none.ipynb", budget=0, timeout=60, live=False, notebook=given, progress=told.append)
    assert str(tmp_path.resolve()) in "".join(output.text for output in cell.outputs)
    assert told == [
        "Making the page:  33%",
        "Fighting:  40%",
        "Fighting: 100%",
        "Making the page:  67%",
        "Making the page: 100%",
    ]
    assert given.cells[0].outputs == []


@pytest.mark.slow
def test_a_file_that_a_cell_offers_downloads_from_the_page(tmp_path, monkeypatch):
    block = kernel._describe(OfferedFile("Get <it>", "Åsa's rule.toml", 'name = "Åsa"\n'), None)
    with browser_page() as page:
        visit(page, page_of(block, tmp_path, monkeypatch))
        with page.expect_download() as started:
            page.get_by_role("link", name="Get <it>").click()
        assert started.value.path().read_text("utf-8") == 'name = "Åsa"\n'
    publish(tmp_path / "page.ipynb", markdown=True)
    assert """**Åsa's rule.toml**\n\n```\nname = "Åsa"\n```""" in (tmp_path / "page.md").read_text("utf-8")


def test_a_pages_title_and_description_have_no_markup(tmp_path, monkeypatch):
    use_stored_outputs(monkeypatch)
    publish(notebook(tmp_path / "a.ipynb", "# Is 2\\*hits \\[fair\\]?\n\n**It** does 2\\*hits. <mark>So</mark>. More."))
    page = BeautifulSoup((tmp_path / "a.html").read_text("utf-8"), "html.parser")
    assert (page.title.text, page.mark.text) == ("Is 2*hits [fair]?", "So")
    assert page.find("meta", {"name": "description"})["content"] == "It does 2*hits. So."
