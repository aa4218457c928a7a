"""Publishing with a real kernel and a real browser. What needs neither is in the files beside this one."""

import asyncio
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from typer.testing import CliRunner

import rmlab as rm
from rmlab.cli import app
from rmlab.files.notebooks import LAB_ONLY, new_notebook
from rmlab.pages.publish import PAGE_TYPE
from rmlab.pages.publish.states import precompute
from rmlab.shipped import NOTEBOOKS
from tests.browser import browser_page, repaints
from tests.helpers import table_text
from tests.publishing import NOTHING_USED, files_in, notebook, panels_in, publish, states_in, visit

EVIL = "</script><script>window.hacked=1</script><img src=x onerror=window.hacked=1>"
SOURCES = [NOTEBOOKS / "posts", NOTEBOOKS / "learn", NOTEBOOKS / "explore" / "calculator.ipynb"]
PAGES = sorted(
    path.relative_to(NOTEBOOKS).with_suffix(".html")
    for source in SOURCES
    for path in (source.glob("*.ipynb") if source.is_dir() else [source])
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    told = publish(*SOURCES, output=folder)
    (folder / "told.txt").write_text(told)
    return folder


@pytest.mark.slow
def test_no_page_of_ours_loses_a_control_a_position_or_a_link(site):
    assert [line for line in (site / "told.txt").read_text().splitlines() if not line.startswith("Running ")] == []


CHARTS_PLACE = "panel => [...document.querySelectorAll('.rmlab-chart')].findIndex(each => panel.contains(each))"


@pytest.mark.slow
@pytest.mark.parametrize("name", PAGES, ids=lambda name: name.stem)
def test_every_post_and_lesson_works_offline_on_a_phone(site, name):
    assert (site / name).stat().st_size < 2_000_000
    with browser_page(width=390, height=800, offline=True) as page:
        asked = visit(page, site / name)
        panels = page.locator("figure.panel")
        assert panels.count() or name.stem == "glossary"
        for panel in panels.all():
            # A chart with no controls may come before it.
            index, moved = panel.evaluate(CHARTS_PLACE), []
            for control in panel.locator("input:not([type=number]), select").all():
                if control.is_disabled():
                    continue
                key = "Home" if control.input_value() != "0" else "End"
                key = "Space" if control.get_attribute("type") == "checkbox" else key
                moved.append(repaints(page, lambda control=control, key=key: control.press(key), index))
            assert any(moved)
        text = page.inner_text("body")
        assert not re.search(r"import rmlab|Make the controls live|cannot be drawn|\$\$", text)
        assert "Made with rmlab" in text
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert (asked, page.errors) == ([], [])


@pytest.mark.slow
def test_a_site_has_an_index_and_its_links_lead_somewhere(site):
    for path in site.rglob("*.html"):
        links = re.findall(r'<a [^>]*href="([^"#]+)', path.read_text("utf-8").split("<script>")[0])
        assert links
        assert [link for link in links if not (path.parent / link).exists()] == []
    assert (site / "index.html").read_text("utf-8").count("<li>") == len(PAGES)


@pytest.mark.slow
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


def own_mace(folder):
    """A folder with the user's own table, whose top cell nothing else would print."""
    (folder / "secret").mkdir()
    (folder / "secret" / "mace.csv").write_text(table_text({"1-149": "7", "150": "4321EK"}))
    return str(folder / "secret")


SHOWING_MY_CELLS = [
    "mine = rm.panel('table', weapon='mace', total=150, rules=rules); mine",
    "rm.chart('table', weapon='mace', total=150, rules=rules)",
    "mine.chart",
    "mine.chart + alt.Chart(pl.DataFrame({'y': [9]})).mark_rule().encode(y='y')",
    "alt.Chart(mine.data).mark_text().encode(text='cell') | alt.Chart(mine.data).mark_tick()",
    "mine.data.tail(3)",
    "rm.show(mine.data.tail(3))",
    "print(mine.data)",
    "with alt.renderers.enable('svg'): display(mine.chart)",
    "rm.chart('totals', weapon='mace', rules='aernth', baseline=rules)",
    "rm.chart('table', weapon='maul', rules=rm.design('maul', 'mace', rules=rules).rules)",
    "checker = rm.upload(); checker.take({'mace.csv': open('secret/mace.csv', 'rb').read()}); checker.data.tail(9)",
]


@pytest.fixture(scope="module")
def post(tmp_path_factory):
    """A page with much to give away, and what the command said of it."""
    folder = tmp_path_factory.mktemp("post")
    source = notebook(
        folder / "post.ipynb",
        f"# A {EVIL} title\n\nMath: $x^2$, for $5 or $6. ![far](https://example.invalid/a.png)",
        f"import altair as alt, polars as pl, rmlab as rm\nfrom IPython.display import Markdown\nevil = {EVIL!r}",
        f"rules = rm.Rules.load('aernth', tables={own_mace(folder)!r})",
        "rules = rules.tune({'armor.base': 7, 'weapons': {evil: {'table': 'club'}}})",
        "rm.panel(weapon=[evil, 'mace'], ob=50, controls={'ob': [50, 60]}, rules=rules, title=evil)",
        "rm.panel('table', weapon='club', controls={'weapon': ['club', 'mace']}, rules=rules, title='C:/Users/Jane Doe/a.csv')",
        *SHOWING_MY_CELLS,
        "checker",
        "alt.Chart(pl.DataFrame({'a': [evil, r'C:\\Users\\Jane Doe\\b.csv']}), title=evil).mark_point().encode(x='a')",
        "pl.DataFrame({evil: [evil]})",
        "Markdown(f'Hello {evil}')",
        "rm.duel(rm.Fighter.load('orc').tune(name=evil), 'orc', fights=5, seed=77).replay()",
        "print(evil, rules.tables.paths)",
    )
    return source.with_suffix(".html"), publish(source, code=True)


@pytest.mark.slow
def test_the_cells_of_my_tables_and_my_paths_stay_home(post):
    path, told = post
    html = path.read_text("utf-8").split("<script>")[0]
    panels = [states_in(panel) for panel in panels_in(html)]
    everything = html + json.dumps(panels)
    assert "cells of your tables" in told
    assert (html.count('<figure class="panel"'), html.count('<figure class="chart"'), len(panels)) == (2, 1, 2)
    assert [word for word in ("4321E", "Jane", str(path.parent)) if word in everything] == []
    assert (html.count("<table"), html.count("data:image"), html.count("shape: (")) == (1, 0, 0)
    assert ["error" in state for state in panels[1]] == [False, True]


@pytest.mark.slow
def test_users_text_stays_text_and_the_page_asks_for_nothing(post):
    path, told = post
    assert "example.invalid/a.png is left out" in told
    with browser_page() as page:
        asked = visit(page, path)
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


@pytest.fixture(scope="module")
def forum_post(tmp_path_factory):
    """A folder with a post in Markdown, whose only rule sets are given to charts by name."""
    folder = tmp_path_factory.mktemp("forum")
    source = notebook(
        folder / "post.ipynb",
        "import rmlab as rm",
        "rm.chart(rules='aernth', title='…/a.csv', **{'armor.base': 3})",
        "rm.chart(rules='aernth', title='C:/Users/Jane Doe/a.csv', **{'armor.base': 3})",
        "_ = rm.chart('duel', rules='ars-certo', fights=100, seed=5)",
        f"rules = rm.Rules.load('ars-certo', tables={own_mace(folder)!r})",
        *SHOWING_MY_CELLS[:3],
    )
    publish(source, markdown=True)
    return folder


@pytest.mark.slow
def test_the_footer_names_the_rules_and_the_seed_that_the_charts_used(forum_post):
    text = (forum_post / "post.md").read_text("utf-8")
    assert "\nRules: Aernth with armor.base = 3; Ars Certo.\n" in text
    assert "\nSeed: 5.\n" in text


@pytest.mark.slow
def test_the_footer_does_not_give_away_what_a_checking_cell_tried(tmp_path):
    attack = "_ = rm.resolve(rm.Rules.load({!r}), weapon='mace', at=1, seed={})"
    cells = ["import rmlab as rm", attack.format("ars-certo", 9), attack.format("aernth", 6)]
    written = nbformat.read(notebook(tmp_path / "a.ipynb", *cells), as_version=4)
    written.cells[1].metadata.tags = ["check"]
    nbformat.write(written, tmp_path / "a.ipynb")
    publish(tmp_path / "a.ipynb", markdown=True)
    text = (tmp_path / "a.md").read_text("utf-8")
    assert "\nRules: Aernth.\n" in text
    assert "\nSeed: 6.\n" in text


@pytest.mark.slow
def test_no_picture_of_a_forum_post_shows_my_cells_or_my_path(forum_post):
    text = (forum_post / "post.md").read_text("utf-8")
    (picture,) = (forum_post / "post_files").iterdir()
    assert (text.count(picture.name), "4321" in text, "Jane" in text) == (2, False, False)


@pytest.mark.slow
def test_a_control_that_does_not_fit_is_frozen_and_the_command_says_so(tmp_path, monkeypatch):
    def run(path, *, budget, **_):
        block = precompute(rm.panel(ob=60, controls={"ob": None, "db": (0, 40, 10)}, rules="ars-certo"), budget)
        output = nbformat.v4.new_output("display_data", {PAGE_TYPE: block})
        return [nbformat.v4.new_code_cell("panel", outputs=[output])], NOTHING_USED

    monkeypatch.setattr("rmlab.pages.publish.site.run", run)
    told = CliRunner().invoke(app, ["publish", str(tmp_path / "a.ipynb"), "--budget", "8"]).stdout
    assert "DB is frozen" in told
    assert re.search(r"OB has \d+ of its 151 positions", told)
    with browser_page() as page:
        visit(page, tmp_path / "a.html")
        assert page.locator(".controls span").all_inner_texts() == ["Measure", "OB"]
        page.locator("input").press("End")
        page.get_by_text(f"OB {page.inner_text('output')}").wait_for()


@pytest.fixture
def as_on_windows(monkeypatch):
    """There the usual event loop cannot watch a socket, and no loop can watch a signal."""

    def unsupported(*_):
        raise NotImplementedError

    class Proactor(asyncio.SelectorEventLoop):
        add_reader = unsupported

    for module in (asyncio, asyncio.events):
        monkeypatch.setattr(module, "new_event_loop", Proactor)
    monkeypatch.setattr(asyncio.SelectorEventLoop, "add_signal_handler", unsupported)


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ("1 / 0", "cell 2, failed with ZeroDivisionError"),
        ("while True: pass", "cell 2, did not finish in 1 seconds"),
        ("class Odd:\n  def _repr_html_(self): return 1 / 0\nOdd()", "cell 2, failed with ZeroDivisionError"),
        ("import os; os._exit(1)", "killed the kernel"),
    ],
)
@pytest.mark.slow
def test_a_failing_or_hanging_cell_leaves_the_earlier_page(tmp_path, monkeypatch, cell, said):
    # These cells show nothing of rmlab's, and importing it is most of what a kernel costs.
    monkeypatch.setattr("rmlab.pages.publish.run._KERNEL", "__import__('unittest.mock').mock.Mock()")
    (tmp_path / "a.html").write_text("earlier")
    with pytest.raises(rm.InputError, match=said):
        publish(notebook(tmp_path / "a.ipynb", "# A", cell), timeout=1 if "while" in cell else 120, overwrite=True)
    assert (tmp_path / "a.html").read_text() == "earlier"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="a test cannot send Ctrl-C on Windows")
def test_ctrl_c_stops_the_kernel_and_writes_nothing(tmp_path):
    note = tmp_path / "kernel"
    cell = f"import os, pathlib, time; pathlib.Path({str(note)!r}).write_text(str(os.getpid())); time.sleep(100)"
    folder = notebook(tmp_path / "posts" / "a.ipynb", cell).parent
    before = files_in(folder)
    with subprocess.Popen(
        [sys.executable, "-m", "rmlab", "publish", "a.ipynb"],
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell's background jobs ignore Ctrl-C.
    ) as command:
        while not (note.exists() and note.read_text()):
            assert command.poll() is None
            time.sleep(0.05)
        command.send_signal(signal.SIGINT)
        said = command.communicate()[1]
    assert (command.returncode, "Traceback" in said, "killed" in said, files_in(folder)) == (130, False, False, before)
    with pytest.raises(ProcessLookupError):
        os.kill(int(note.read_text()), 0)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["post", "lesson"])
def test_a_new_notebook_publishes_as_markdown_with_pictures_on_windows_too(tmp_path, monkeypatch, as_on_windows, kind):
    monkeypatch.chdir(tmp_path)
    new_notebook(kind, "my-idea")
    with pytest.raises(rm.InputError, match="already exists"):
        new_notebook(kind, "my-idea")
    assert CliRunner().invoke(app, ["publish", "my-idea.ipynb", "--format", "markdown"]).exit_code == 0
    text = Path("my-idea.md").read_text("utf-8")
    (picture,) = re.findall(r"!\[.+\]\((.+)\)", text)
    assert text.startswith("# My idea\n")
    assert Path(picture).read_bytes().startswith(b"\x89PNG")
    assert ("## Answers" in text, "import rmlab" in text) == (kind == "lesson", False)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in PAGES if name.parts[0] == "learn"], ids=lambda name: name.stem)
def test_a_lesson_runs_without_the_cells_that_a_pupil_is_not_served(name):
    lesson = nbformat.read(NOTEBOOKS / name.with_suffix(".ipynb"), as_version=4)
    served = [
        cell for cell in lesson.cells if cell.cell_type == "code" and LAB_ONLY not in cell.metadata.get("tags", ())
    ]
    defined = {}
    for cell in served:
        exec(cell.source, defined)
    assert "rm" in defined or name.stem == "glossary"
