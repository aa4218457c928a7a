import re

import pytest

from rmlab.shipped import HOME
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


def anchors_in(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_to_a_heading_finds_it():
    pages = [*HOME.glob("*.md"), *(HOME / "docs").glob("*.md")]
    links = [
        (page.parent / file if file else page, anchor)
        for page in pages
        for file, anchor in re.findall(r"\]\(([\w/.-]+\.md)?#([^)]+)\)", page.read_text("utf-8"))
    ]
    assert links
    assert [(target.name, anchor) for target, anchor in links if anchor not in anchors_in(target)] == []


@pytest.mark.parametrize("page", ["architecture.md", "internals.md", "testing.md"])
def test_every_file_that_a_tour_of_the_code_names_is_there(page):
    paths = set(re.findall(r"`(\w[\w/]*(?:/|\.py|\.js))`", (HOME / "docs" / page).read_text("utf-8")))
    written_by_a_recipe = {"core/rules/rmss/helmets.py", "charts/attack/streak.py"}
    tops = HOME, HOME / "rmlab"
    assert paths
    assert [path for path in paths - written_by_a_recipe if not any((top / path).exists() for top in tops)] == []
