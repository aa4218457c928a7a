"""The notebooks as they are stored. nbval runs them."""

import nbformat
import pytest

from rmlab.files.notebooks import WIDGET_TYPE
from rmlab.shipped import NOTEBOOKS
from tests.tools.run_notebooks import ALL


@pytest.mark.parametrize("path", [path for path in ALL if path.stem != "glossary"], ids=lambda path: path.stem)
def test_a_notebook_shows_pictures_with_no_kernel(path):
    cells = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    shown = [output.get("data", {}) for cell in cells for output in cell.outputs]
    panels = [data for data in shown if data.get("text/plain", "").startswith(("Panel:", "Chart:"))]
    assert panels
    assert all("image/png" in data for data in panels)
    assert not any(WIDGET_TYPE in data for data in shown)


def test_the_start_notebook_links_to_every_other():
    text = (NOTEBOOKS / "start.ipynb").read_text("utf-8")
    assert [path.name for path in ALL if path.relative_to(NOTEBOOKS).as_posix() not in text] == ["start.ipynb"]
