"""Slider to paint in Chromium: a panel, against the same chart swapping in ready-made data."""

import statistics
import tempfile
from pathlib import Path

import nbformat

from tests.benchmarks.formulas import MORE_HITS
from tests.benchmarks.timing import report
from tests.browser import PAINTS, browser_page, server

ARMOR = 'weapon=["broadsword", "mace", "rapier", "two-handed sword"], ranks=15, ob=20, db=20'
SOAK = {
    "house.soak": {
        "numbers": {"per_at": {"value": 0.25, "from": 0, "to": 1, "step": 0.05}},
        "hits": "hits - floor(at * per_at)",
    }
}
BENCH = """
shown = rm.bench(["ars-certo", "aernth"])
live, control = shown, shown.settings["armor.base"]
"""
# How many times each of the two sliders moves one position to the right.
MOVES = 30
# How many times as long as ready-made data a slider may take.
TARGET = 2.2


def panel(arguments, moving, *, span=None, house_rule=None):
    """The code that makes a panel. `span` gives a short slider room for all its moves."""
    rules = 'rm.Rules.load("ars-certo", "aernth")'
    if house_rule:
        rules += f".tune({house_rule!r})"
    return (
        f"shown = live = rm.panel({arguments}, controls={ {moving: span}!r}, rules={rules})\n"
        f"control = live.controls[{moving!r}]"
    )


# Each panel's code, and its target. A setting along the axis has none.
PANELS = {
    "Damage across armor, moving DB": (panel(ARMOR, "db"), TARGET),
    "Damage across armor, moving armor.base": (panel(ARMOR, "armor.base"), TARGET),
    "Damage against distance, moving OB": (
        panel('x="distance", weapon=["long bow", "short bow", "heavy crossbow"], ob=90', "ob"),
        TARGET,
    ),
    "One attack's hits, moving OB": (panel('"hits", weapon="battle axe", at=4, ob=110', "ob"), TARGET),
    "The workbench, moving armor.base": (BENCH, TARGET),
    "Damage across armor, moving house.soak.per_at": (
        panel(ARMOR, "house.soak.per_at", span=(0, 2, 0.05), house_rule=SOAK),
        TARGET,
    ),
    "Damage across armor, moving house.x.per": (
        panel(ARMOR, "house.x.per", span=(1, 40, 1), house_rule=MORE_HITS),
        TARGET,
    ),
    "Damage against armor.base, moving OB": (panel(f'x="armor.base", at=13, {ARMOR}', "ob"), None),
    "The same, moving armor.per_at": (panel(f'x="armor.base", at=13, {ARMOR}', "armor.per_at", span=(0, 40, 1)), None),
    "Damage against breaking.at, moving OB": (panel(f'x="breaking.at", at=13, {ARMOR}', "ob"), None),
    "Damage against armor.points_per_severity, moving OB": (
        panel(f'x="armor.points_per_severity", at=13, {ARMOR}', "ob"),
        None,
    ),
    "Damage against house.soak.per_at, moving OB": (
        panel(f'x="house.soak.per_at", at=13, {ARMOR}', "ob", house_rule=SOAK),
        None,
    ),
}
CELLS = """
import ipywidgets, rmlab as rm
from rmlab.lab.widgets.chart import ChartWidget
{setup}
start, states = control.positions.index(control.value), {{}}
for move in range({moves}, -1, -1):
    control.value = control.positions[start + move]
    states[move] = live.canvas.state
ready, knob = ChartWidget(spec=live.canvas.spec, state=live.canvas.state), ipywidgets.IntSlider(0, max={moves})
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
        for move in range(2 * MOVES):
            page.wait_for_timeout(100 + move % 17)
            times[move % 2].append(page.evaluate(TIME_ONE, move % 2))
    return [statistics.median(each) for each in times]


def run():
    held = True
    with tempfile.TemporaryDirectory() as folder, server(["lab", folder], folder) as url:
        for index, (what, (setup, at_most)) in enumerate(PANELS.items()):
            cell = nbformat.v4.new_code_cell(CELLS.format(setup=setup, moves=MOVES))
            notebook = nbformat.v4.new_notebook(cells=[cell])
            notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
            nbformat.write(notebook, Path(folder) / f"slider{index}.ipynb")
            live, ready = measure(url, f"slider{index}.ipynb")
            print(f"{what}: {live:.0f} ms, and {ready:.0f} ms with ready-made data")
            held &= report("  times as long", live / ready, at_most=at_most)
    return held
