"""nbval passes a dead slider, so this moves every control of every panel in every notebook."""

import shutil

import nbformat
import pytest

from rmlab.files import NOTEBOOKS
from rmlab.launch import WIDGET_TYPE
from rmlab.views import controls
from rmlab.views.charts.fights import FIGHTER, made
from rmlab.views.panel import Panel
from rmlab.views.upload import Upload
from tests.tools.run_notebooks import ALL

each_notebook = pytest.mark.parametrize(
    "path", [path for path in ALL if path.stem != "glossary"], ids=lambda path: path.stem
)


def panels_of(path, monkeypatch):
    panels = []
    for kind in (Panel, Upload):
        monkeypatch.setattr(
            kind,
            "__init__",
            lambda self, *args, build=kind.__init__, **more: (build(self, *args, **more), panels.append(self))[0],
        )
    namespace = {}
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "code":
            exec(cell.source, namespace)
    return panels


def other_values(control):
    if isinstance(control, controls.Several):
        return [control.value[1:], *((option,) for option in control.slots[0].positions[1:3])]
    if isinstance(control, controls.Typed):
        return [control.value[1:]]
    others = [value for value in control.positions if value != control.value]
    return list(dict.fromkeys([others[0], others[-1], others[len(others) // 2], *others[1:4]]))


def state(panel):
    """What a user would see change: the chart, or for a form the fighter that it would save."""
    if isinstance(panel, Panel) and panel.question.view.slow:
        panel.run.click()
    if panel.message.value:
        return None
    form = isinstance(panel, Panel) and panel.question.view is FIGHTER
    return panel.data.rows(), form and made(panel.question, "x")


def moves_the_data(panel, control):
    before, start = state(panel), control.value
    for value in other_values(control):
        control.value = value
        after = state(panel)
        control.value = start
        if before and after and before != after:
            return True
    return False


def moves_it_with_help(panel, control):
    """Some controls act only once another is set, as the magic numbers do with magical armor."""
    for helper in panel.controls.values():
        start = helper.value
        for value in other_values(helper)[:3] if helper is not control else []:
            helper.value = value
            moved = moves_the_data(panel, control)
            helper.value = start
            if moved:
                return True
    return False


@each_notebook
def test_every_control_changes_the_data(path, tmp_path, monkeypatch):
    for rule_file in path.parent.glob("*.toml"):
        shutil.copy(rule_file, tmp_path)
    monkeypatch.chdir(tmp_path)
    panels = panels_of(path, monkeypatch)
    assert panels
    for panel in panels:
        panel.picture.altair().to_dict()
        for name, control in panel.controls.items():
            assert not getattr(control.widget, "disabled", False), name
            assert moves_the_data(panel, control) or moves_it_with_help(panel, control), f"{panel!r}: {name} is dead"


@each_notebook
def test_a_notebook_shows_pictures_with_no_kernel(path):
    cells = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    shown = [output.get("data", {}) for cell in cells for output in cell.outputs]
    panels = [data for data in shown if data.get("text/plain", "").startswith("Panel:")]
    assert panels
    assert all("image/png" in data for data in panels)
    assert not any(WIDGET_TYPE in data for data in shown)


def test_the_start_notebook_links_to_every_other():
    text = (NOTEBOOKS / "start.ipynb").read_text("utf-8")
    assert [path.name for path in ALL if path.relative_to(NOTEBOOKS).as_posix() not in text] == ["start.ipynb"]
