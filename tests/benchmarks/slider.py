"""Slider to paint in Chromium: a panel, against the same chart swapping in ready-made data."""

import statistics
import tempfile
from pathlib import Path

import nbformat

from tests.benchmarks.timing import report
from tests.browser import PAINTS, browser_page, server

ARMOR = 'weapon=["broadsword", "mace", "rapier", "two-handed sword"], ranks=15, ob=20, db=20'
PANEL = """
shown = live = rm.panel({}, controls=["{name}"], rules=["ars-certo", "aernth"])
control = live.controls["{name}"]
"""
BENCH = """
shown = rm.bench(["ars-certo", "aernth"])
live, control = shown.panel, shown.settings["armor.base"]
"""
PANELS = {
    "Damage across armor, moving DB": PANEL.format(ARMOR, name="db"),
    "Damage across armor, moving armor.base": PANEL.format(ARMOR, name="armor.base"),
    "Damage against distance, moving OB": PANEL.format(
        'x="distance", weapon=["long bow", "short bow", "heavy crossbow"], ob=90', name="ob"
    ),
    "One attack's hits, moving OB": PANEL.format('"hits", weapon="battle axe", at=4, ob=110', name="ob"),
    "The workbench, moving armor.base": BENCH,
}
CELLS = """
import ipywidgets, rmlab as rm
from rmlab.views.display import ChartWidget
{}
start, states = control.value, {{}}
for control.value in range(start + 32, start - 1, -1):
    states[control.value] = live.canvas.state
ready, knob = ChartWidget(spec=live.canvas.spec, state=live.canvas.state), ipywidgets.IntSlider(start, max=500)
knob.observe(lambda change: setattr(ready, "state", states[change.new]), "value")
control.widget.add_class("timed"), knob.add_class("timed")
display(shown, ipywidgets.VBox([knob, ready]))
"""
# From the key press to the frame after the chart's paint.
TIME_ONE = """index => new Promise(done => {
    const chart = document.querySelectorAll('.rmlab-chart')[index];
    const handle = document.querySelectorAll('.timed .noUi-handle')[index];
    const start = performance.now();
    new MutationObserver((_, watcher) => {
        watcher.disconnect();
        requestAnimationFrame(() => done(performance.now() - start));
    }).observe(chart, {attributeFilter: ['data-paints']});
    handle.dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowRight', bubbles: true}));
})"""


def measure(url, name):
    with browser_page(height=2200) as page:
        page.goto(url.replace("start.ipynb", name) + "&reset")
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Cell:visible").first.click()
        page.keyboard.press("Control+Enter")
        page.wait_for_function(f"({PAINTS})(1) > 0")
        times = [], []
        for move in range(60):
            page.wait_for_timeout(100 + move % 17)
            times[move % 2].append(page.evaluate(TIME_ONE, move % 2))
    return [statistics.median(each) for each in times]


def run():
    held = True
    with tempfile.TemporaryDirectory() as folder, server(["lab", folder], folder) as url:
        for index, (what, setup) in enumerate(PANELS.items()):
            notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELLS.format(setup))])
            notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
            nbformat.write(notebook, Path(folder) / f"slider{index}.ipynb")
            live, ready = measure(url, f"slider{index}.ipynb")
            print(f"{what}: {live:.0f} ms, and {ready:.0f} ms with ready-made data")
            held &= report("  times as long", live / ready, at_most=2)
    return held
