"""What the tests of publishing share."""

import nbformat

from rmlab.publish import site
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
