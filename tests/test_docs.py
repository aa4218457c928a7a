import re

from rmlab.files import HOME
from tests.tools import write_reference


def test_the_reference_page_is_current():
    assert write_reference.PATH.read_text("utf-8") == write_reference.page(), write_reference.__doc__


def test_every_link_leads_somewhere():
    pages = [HOME / "README.md", *(HOME / "docs").glob("*.md")]
    links = [
        page.parent / link for page in pages for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
