"""What a chart does under the pointer, in the dark, and on a slow machine."""

import json
from functools import partial

import pytest

from rmlab.lab.widgets.chart import chart_script
from tests.browser import PAINTS, browser_page, repaints, server, slider
from tests.lab.test_charts import picture
from tests.publishing import notebook

# A slider that swaps ready-made states, as a published page's does. `view` is the chart's Vega view.
PAGE = """async ([spec, states]) => {
    document.body.innerHTML = '<input type="range" value="0"><div style="width: 640px"></div>';
    const embed = vegaEmbed, knob = document.querySelector('input'), chart = rmlabChart(document.querySelector('div'));
    window.vegaEmbed = async (...given) => { const made = await embed(...given); window.view = made.view; return made; };
    knob.max = states.length - 1;
    knob.oninput = () => chart.show(spec, states[knob.value]);
    await knob.oninput();
}"""
CORNER = "[...document.querySelector('.rmlab-chart canvas').getContext('2d').getImageData(0, 0, 1, 1).data].slice(0, 3)"


@pytest.fixture
def page():
    with browser_page() as opened:
        opened.set_content("<!doctype html><body>")
        opened.add_script_tag(content=chart_script())
        yield opened
        assert opened.errors == []


def show(page, pictures):
    page.evaluate(PAGE, [pictures[0].spec, [json.loads(each.state()) for each in pictures]])


def top(page):
    return page.evaluate("view.scale('y').domain()[1]")


@pytest.mark.slow
def test_axes_hold_while_i_drag_and_refit_when_i_let_go(page):
    middling, weak, strong = pictures = [picture(ob=ob) for ob in (80, 30, 150)]
    show(page, pictures)
    box = page.locator("input").bounding_box()

    def move_to(share):
        page.mouse.move(box["x"] + 4 + share * (box["width"] - 8), box["y"] + box["height"] / 2)

    move_to(0)
    page.mouse.down()
    assert repaints(page, lambda: move_to(0.5))
    assert top(page) == middling.signals["value_high"]
    assert repaints(page, lambda: move_to(1))
    grown = top(page)
    assert grown > 1.3 * strong.answer.rows["value"].max()
    assert repaints(page, lambda: move_to(0.5))
    assert top(page) == grown
    assert repaints(page, page.mouse.up)
    assert top(page) == weak.signals["value_high"]


@pytest.mark.slow
def test_a_key_press_paints_once_and_a_held_key_holds_the_axes(page):
    pictures = [picture(ob=ob) for ob in (150, 100, 60, 20)]
    show(page, pictures)
    page.locator("input").press("ArrowRight")
    page.wait_for_timeout(200)
    assert (page.evaluate(PAINTS, 0), top(page)) == (2, pictures[1].signals["value_high"])
    for _ in range(2):
        assert repaints(page, lambda: page.keyboard.down("ArrowRight"))
    assert top(page) == pictures[2].signals["value_high"]
    assert repaints(page, lambda: page.keyboard.up("ArrowRight"))
    assert top(page) == pictures[3].signals["value_high"]


@pytest.mark.slow
def test_a_line_has_a_tooltip_between_its_points(page):
    show(page, [picture(x="ob", ob=[0, 100], measure="total_ob", db=20)])
    box = page.locator("canvas").bounding_box()
    x, y = page.evaluate("[view.scale('x')(70), view.scale('y')(70)].map((at, n) => at + view.origin()[n] + 5)")
    page.mouse.move(box["x"] + x, box["y"] + y + 4)
    tooltip = page.locator("#vg-tooltip-element")
    assert tooltip.inner_text().split() == ["OB", "100", "Under", "RMSS", "Total", "OB", "100", "Total", "DB", "20"]
    page.mouse.move(box["x"] + x, box["y"] + y + 90)
    assert not tooltip.is_visible()


@pytest.mark.slow
def test_a_chart_follows_a_switch_of_theme(page):
    show(page, [picture(ob=80)])
    for is_light, paper, ink in (("false", 17, "rgb(232, 234, 237)"), ("true", 255, "rgb(34, 38, 43)")):
        assert repaints(page, partial(page.evaluate, "is => document.body.dataset.jpThemeLight = is", is_light))
        assert page.evaluate(CORNER) == [paper] * 3
        assert page.locator(".rmlab-chart-title").evaluate("title => getComputedStyle(title).color") == ink


# Each module that draws or loads a chart starts with a wait, which is over anywidget's limit of 2 seconds.
SLOW_MODULES = """
window.loads = 0;
window.Blob = class extends Blob {
    constructor(parts, options) {
        const isOurs = typeof parts?.[0] === "string" && parts[0].includes("rmlabChart");
        const isVega = isOurs && parts[0].length > 100000;
        window.loads += isVega;
        const fails = isVega && sessionStorage.fail ? "throw new Error('out of memory');" : "";
        super(isOurs ? ["await new Promise(done => setTimeout(done, 2500));" + fails, ...parts] : parts, options);
    }
};
"""
TWO_PANELS = 'import rmlab as rm\ndisplay(rm.panel(ob=80, controls=["ob"]), rm.panel("hits", ob=80))'


def follows_its_slider(page):
    page.get_by_text("Loading the chart…").first.wait_for()
    page.wait_for_function(f"({PAINTS})(0) > 0 && ({PAINTS})(1) > 0")
    assert page.evaluate("loads") == 1
    assert page.get_by_text("Loading the chart…").count() == 0
    for key in ("End", "Home"):
        assert repaints(page, partial(slider(page, "OB").press, key))


@pytest.mark.slow
def test_in_the_lab_a_chart_that_loads_slowly_follows_its_controls_and_one_that_cannot_says_so(tmp_path):
    path = notebook(tmp_path / "slow.ipynb", TWO_PANELS)
    content = json.loads(path.read_text())
    content["metadata"]["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
    path.write_text(json.dumps(content))
    with browser_page(height=1600) as page, server(["lab", tmp_path], tmp_path) as url:
        page.add_init_script(SLOW_MODULES)
        page.goto(url.replace("start.ipynb", path.name))

        def run_the_cell():
            page.get_by_text("| Idle").wait_for()
            page.locator(".jp-InputPrompt:visible").first.click()
            page.keyboard.press("Control+Enter")

        run_the_cell()
        follows_its_slider(page)
        # The kernel outlives a reload, and has already sent the script once.
        page.on("dialog", lambda dialog: dialog.accept())
        page.reload()
        run_the_cell()
        follows_its_slider(page)

        page.evaluate("sessionStorage.fail = 'yes'; rmlabScript = null")
        run_the_cell()
        page.get_by_text("The chart could not be loaded. Reload the page.").first.wait_for()


@pytest.mark.slow
def test_a_served_chart_that_loads_slowly_follows_its_controls_in_the_dark(tmp_path):
    path = notebook(tmp_path / "slow.ipynb", TWO_PANELS)
    with browser_page(height=1600) as page, server(["serve", path, "--theme=dark"], tmp_path) as url:
        page.add_init_script(SLOW_MODULES)
        page.goto(url)
        follows_its_slider(page)
        assert page.evaluate(CORNER) == [17] * 3


@pytest.mark.slow
def test_a_chart_and_its_labels_follow_the_width_of_their_panel(page):
    show(page, [picture(weapon=["mace", "two-handed sword"], ob=ob) for ob in (80, 90)])
    for width in (900, 360, 600):
        assert repaints(
            page, partial(page.evaluate, "px => document.querySelector('div').style.width = px", f"{width}px")
        )
        assert page.locator("canvas").bounding_box()["width"] == pytest.approx(width - 28, abs=2)
    assert repaints(page, lambda: page.locator("input").press("ArrowRight"))
    assert page.locator("canvas").bounding_box()["width"] == pytest.approx(600 - 28, abs=2)


@pytest.mark.slow
def test_when_i_pick_other_rules_the_legend_is_as_tidy_as_if_i_had_begun_with_them(page):
    before, after = (picture(weapon=["mace", "rapier"], ob=80, rules=rules) for rules in (None, "ars-certo"))
    drawn = "document.querySelector('canvas').toDataURL()"
    show(page, [after])
    fresh = page.evaluate(drawn)
    show(page, [before, after])
    assert repaints(page, lambda: page.locator("input").press("ArrowRight"))
    assert page.evaluate(drawn) == fresh
