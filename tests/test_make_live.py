"""Making the controls live leaves the reader at the chart that they were looking at."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

from rmlab.shipped import NOTEBOOKS
from tests.browser import PAINTS, browser_page, make_live, server

TOP = "cell => cell.getBoundingClientRect().top"
# Cells are laid out as they come into view, which can move this one. So it is scrolled to until nothing has moved.
SCROLL_TO = """async cell => {
    const frame = cell.closest(".jp-WindowedPanel-outer");
    const layout = () => [cell.getBoundingClientRect().top, frame.scrollHeight].join();
    for (let before; before !== layout(); ) {
        before = layout();
        cell.scrollIntoView();
        for (const next of [requestAnimationFrame, requestAnimationFrame, requestIdleCallback]) await new Promise(next);
    }
}"""


def settle(page, charts=2):
    """Wait until the last chart is live, and the cells have their own heights again."""
    page.wait_for_function(f"({PAINTS})({charts - 1}) > 0")
    page.wait_for_function("![...document.querySelectorAll('.jp-Cell')].some(cell => cell.style.minHeight)")


@pytest.mark.slow
def test_i_stay_at_my_chart_whichever_button_i_press(tmp_path):
    content = nbformat.read(NOTEBOOKS / "start.ipynb", as_version=4)
    content.cells.append(nbformat.v4.new_markdown_cell("The end.\n\n" * 60))
    nbformat.write(content, tmp_path / "my notes #1.ipynb")
    with browser_page(1366, 680) as page, server(["lab", "my notes #1.ipynb"], tmp_path) as url:
        page.goto(url)
        page.get_by_text(re.compile(r"Python 3.*\| Idle")).wait_for()
        charts = page.locator(".jp-CodeCell", has_text="rm.panel(")
        # The cells come one by one, even after the kernel is idle. Until all are there, the last chart may be the first.
        expect(page.locator(".jp-RenderedMarkdown").last).to_contain_text("The end.", timeout=90_000)
        expect(charts).to_have_count(2, timeout=90_000)

        charts.last.evaluate(SCROLL_TO)
        top = charts.last.evaluate(TOP)
        page.get_by_role("button", name="Make live").click()
        settle(page)
        assert charts.last.evaluate(TOP) == pytest.approx(top, abs=2)

        page.locator(".jp-Cell").first.evaluate(SCROLL_TO)
        top = charts.first.evaluate(TOP)
        make_live(page)
        settle(page)
        assert charts.first.evaluate(TOP) == pytest.approx(top, abs=2)

        assert page.locator(".jp-Cell").count() == len(content.cells)
        assert page.locator(".jp-Cell.jp-mod-multiSelected").count() == 0
        assert (page.outside, page.errors) == ([], [])


@pytest.mark.slow
@pytest.mark.parametrize(("name", "code"), [("workbench", "rm.bench("), ("design-a-weapon", 'rm.panel("design"')])
def test_i_stay_at_my_chart_however_late_jupyterlab_jumps_and_can_still_scroll(tmp_path, name, code):
    with browser_page(1366, 680) as page, server(["lab", tmp_path / "mine"], tmp_path) as url:
        # The kernel is held back until the button has been pressed, so the cells run long after the command.
        held = []
        page.route(
            re.compile(r"/api/sessions"),
            lambda route: held.append(route) if route.request.method == "POST" else route.continue_(),
        )
        page.goto(url.replace("start.ipynb", f"explore/{name}.ipynb"))
        chart = page.locator(".jp-CodeCell", has_text=code).first
        chart.locator("img").wait_for(state="attached")
        chart.evaluate(SCROLL_TO)
        top = chart.evaluate(TOP)
        page.get_by_role("button", name="Make live").click()
        page.wait_for_timeout(2000)
        page.mouse.move(1300, 120)
        page.mouse.wheel(0, 40)
        page.wait_for_timeout(1000)
        held.pop().continue_()
        settle(page, charts=1)
        assert chart.evaluate(TOP) == pytest.approx(top - 40, abs=2)


@pytest.mark.slow
def test_each_notebook_on_fights_shows_one_rule_set_on_a_laptop_without_scrolling(tmp_path):
    with server(["lab", tmp_path / "mine"], tmp_path) as url:
        for name in ("duel", "encounter", "campaign", "how-much-to-parry", "build-a-character"):
            # A browser's own bars take the rest of a screen that is 768 high.
            with browser_page(1366, 650) as page:
                page.goto(url.replace("tree/start.ipynb", f"workspaces/{name}/tree/explore/{name}.ipynb"))
                make_live(page)
                menu = page.get_by_label("Rule set").first
                expect(menu).to_have_value("RMSS")
                for control in [menu, *page.locator(".rmlab-tick").all()]:
                    expect(control).to_be_in_viewport(ratio=1)
                ticked = page.locator(".rmlab-tick:has(:checked)").all_inner_texts()
                assert ticked == (["Morale", "First aid"] if name in ("encounter", "campaign") else [])
