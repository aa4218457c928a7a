import re
import subprocess
import sys

import nbformat
import pytest

from rmlab.files import NOTEBOOKS
from tests.browser import PAINTS, browser_page, repaints
from tests.helpers import table_text

EVIL = "</script><script>window.hacked=1</script><img src=x onerror=window.hacked=1>"
PAGES = sorted(
    path.relative_to(NOTEBOOKS).with_suffix(".html")
    for folder in ("posts", "learn")
    for path in (NOTEBOOKS / folder).glob("*.ipynb")
)


def rmlab(*arguments, cwd=None):
    return subprocess.run(
        [sys.executable, "-m", "rmlab", *map(str, arguments)], capture_output=True, text=True, cwd=cwd
    )


def notebook(path, *cells):
    """A cell that starts with # is Markdown."""
    made = [
        (nbformat.v4.new_markdown_cell if cell.startswith("#") else nbformat.v4.new_code_cell)(cell) for cell in cells
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=made), path)
    return path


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


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    done = rmlab("publish", NOTEBOOKS / "posts", NOTEBOOKS / "learn", "-o", folder)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.mark.parametrize("name", PAGES, ids=lambda name: name.stem)
def test_every_post_and_lesson_works_offline_on_a_phone(site, name):
    assert (site / name).stat().st_size < 2_000_000
    with browser_page(width=390, height=800, offline=True) as page:
        asked = visit(page, site / name)
        panels = page.locator("figure.panel")
        assert panels.count() or name.stem == "glossary"
        for index, panel in enumerate(panels.all()):
            moved = []
            for control in panel.locator("input, select").all():
                key = "Home" if control.input_value() != "0" else "End"
                moved.append(repaints(page, lambda control=control, key=key: control.press(key), index))
            assert any(moved)
        text = page.inner_text("body")
        assert not re.search(r"import rmlab|Make the controls live|cannot be drawn|\$\$", text)
        assert "Made with rmlab" in text
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert (asked, page.errors) == ([], [])


def test_a_site_has_an_index_and_its_links_lead_somewhere(site):
    for path in site.rglob("*.html"):
        links = re.findall(r'<a [^>]*href="([^"#]+)', path.read_text("utf-8").split("<script>")[0])
        assert links
        assert [link for link in links if not (path.parent / link).exists()] == []
    assert (site / "index.html").read_text("utf-8").count("<li>") == len(PAGES)


def test_a_lesson_rolls_again_and_prints_its_answers_apart(site):
    with browser_page() as page:
        visit(page, site / "learn" / "01-the-open-ended-roll.html")
        first = page.inner_text(".rolls")
        page.get_by_role("button", name="Roll again").click()
        assert page.inner_text(".rolls") != first
        assert not page.locator(".answers").is_visible()
        page.emulate_media(media="print")
        assert (page.locator(".answers li").count(), page.locator("details").first.is_visible()) == (3, False)
        assert page.locator(".answers").evaluate("each => getComputedStyle(each).breakBefore") == "page"


def test_users_text_stays_text_and_their_tables_and_paths_stay_home(tmp_path):
    (tmp_path / "secret").mkdir()
    (tmp_path / "secret" / "mace.csv").write_text(table_text({"1-149": "7", "150": "4321EK"}))
    source = notebook(
        tmp_path / "post.ipynb",
        f"# A {EVIL} title\n\nMath: $x^2$, for $5 or $6. ![far](https://example.invalid/a.png)",
        f"import altair as alt, polars as pl, rmlab as rm\nfrom IPython.display import Markdown\nevil = {EVIL!r}",
        f"rules = rm.Rules.load('aernth', tables={str(tmp_path / 'secret')!r})",
        "rules = rules.tune({'armor.base': 7, 'weapons': {evil: {'table': 'club'}}})",
        "rm.panel(weapon=[evil, 'mace'], ob=50, controls=['ob'], rules=rules, title=evil)",
        "rm.panel('table', weapon='mace', total=150, rules=rules)",
        "alt.Chart(pl.DataFrame({'a': [evil]}), title=evil).mark_point().encode(x='a')",
        "pl.DataFrame({evil: [evil]})",
        "Markdown(f'Hello {evil}')",
        "rm.duel(rm.Fighter.load('orc').tune(name=evil), 'orc', fights=5, seed=77).replay()",
        "print(evil, rules.tables.paths)",
    )
    done = rmlab("publish", source, "-o", tmp_path / "post.html", "--code")
    html = (tmp_path / "post.html").read_text("utf-8")
    assert "cells of your tables" in done.stdout
    assert "example.invalid/a.png is left out" in done.stdout
    assert str(tmp_path) not in html
    assert "4321E" not in html
    with browser_page() as page:
        asked = visit(page, tmp_path / "post.html")
        assert (asked, page.errors, page.evaluate("window.hacked")) == ([], [], None)
        assert page.inner_text(".rmlab-chart").startswith(EVIL)
        assert page.inner_text("table").count(EVIL) == 2
        assert f"Hello {EVIL}" in page.inner_text("main")
        assert (page.locator("math").count(), "for $5 or $6" in page.inner_text("main")) == (1, True)
        footer = page.inner_text("footer")
        assert all(
            words in footer
            for words in ("Aernth", "armor.base = 7", "the author's own for mace", "Seed: 77", "rmlab 0.")
        )


def test_a_control_that_does_not_fit_is_frozen_and_the_command_says_so(tmp_path):
    source = notebook(
        tmp_path / "a.ipynb", "import rmlab as rm\nrm.panel(ob=60, controls=['ob', 'db'], rules='ars-certo')"
    )
    done = rmlab("publish", source, "--budget", "12")
    assert "DB is frozen" in done.stdout
    with browser_page() as page:
        visit(page, tmp_path / "a.html")
        assert page.locator(".controls span").all_inner_texts() == ["Measure", "OB"]
        page.locator("input").press("End")
        page.get_by_text("OB 135").wait_for()


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ("1 / 0", "cell 2, failed with ZeroDivisionError"),
        ("while True: pass", "cell 2, did not finish in 2 seconds"),
        ("import os; os._exit(1)", "killed the kernel"),
    ],
)
def test_a_failing_or_hanging_cell_leaves_the_earlier_page(tmp_path, cell, said):
    (tmp_path / "a.html").write_text("earlier")
    done = rmlab("publish", notebook(tmp_path / "a.ipynb", "# A", cell), "--timeout", "2")
    assert (done.returncode, said in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert (tmp_path / "a.html").read_text() == "earlier"


def test_it_replaces_its_own_page_and_no_other_file(tmp_path):
    source = notebook(tmp_path / "a.ipynb", "print(6 * 7)")
    (tmp_path / "a.html").write_text("mine")
    assert (rmlab("publish", source).returncode, (tmp_path / "a.html").read_text()) == (1, "mine")
    assert rmlab("publish", source, "--overwrite").returncode == 0
    assert rmlab("publish", notebook(source, "print(7 * 7)")).returncode == 0
    assert "<pre>49" in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize("kind", ["post", "lesson"])
def test_a_new_notebook_publishes_as_markdown_with_pictures(tmp_path, kind):
    assert [rmlab("new", kind, "my-idea", cwd=tmp_path).returncode for _ in range(2)] == [0, 1]
    assert rmlab("publish", "my-idea.ipynb", "--format", "markdown", cwd=tmp_path).returncode == 0
    text = (tmp_path / "my-idea.md").read_text("utf-8")
    (picture,) = re.findall(r"!\[.+\]\((.+)\)", text)
    assert text.startswith("# My idea\n")
    assert (tmp_path / picture).read_bytes().startswith(b"\x89PNG")
    assert ("## Answers" in text, "import rmlab" in text) == (kind == "lesson", False)
