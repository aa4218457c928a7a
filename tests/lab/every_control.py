"""nbval passes a dead slider, so conftest.py ends each notebook with a cell that moves every control of every panel."""

import gc
from unittest.mock import patch

import altair as alt
import ipywidgets as w
from ipykernel.comm.comm import BaseComm

from rmlab.charts.fight.fighter import FIGHTER, made
from rmlab.charts.picks import Pick
from rmlab.lab.encounter.side_picker import SidePicker
from rmlab.lab.panel.panel import Panel
from rmlab.lab.upload.screen import Upload
from rmlab.lab.widgets import controls


def controls_of(panel):
    """Those of the chart itself. The tests of the workbench and of the panel for writing a rule move their others."""
    return dict(panel.main_controls if isinstance(panel, Panel) else panel.controls)


def other_values(control):
    if isinstance(control, controls.Several):
        return [control.value[:-1], *((option,) for option in control.options()[:2])]
    if isinstance(control, SidePicker):
        return [(*control.value, Pick("recruit"))]
    if isinstance(control, controls.Typed):
        return [control.value[1:] or control.widget.placeholder.removeprefix("such as ")]
    others = [value for value in control.positions if value != control.value]
    return list(dict.fromkeys([others[0], others[-1], others[len(others) // 2], *others[1:4]]))


def waits_for_run(panel):
    return isinstance(panel, Panel) and panel.question.view.slow


def state(panel):
    """What a user would see change: the chart and its replay, or for a form the fighter that it would save."""
    if waits_for_run(panel):
        panel.run.click()
    if panel.message.value:
        return None
    form = isinstance(panel, Panel) and panel.question.view is FIGHTER
    story = isinstance(panel, Panel) and panel.picture.answer.story
    return panel.data.rows(), story, form and made(panel.question, "x")


def moves_the_data(panel, control, before):
    start = control.value
    for value in other_values(control):
        control.value = value
        after = state(panel)
        control.value = start
        if before and after and before != after:
            return True
    return False


def moves_it_with_help(panel, control):
    """Some controls act only once another is set, as the magic numbers do with magical armor."""
    for helper in controls_of(panel).values():
        start = helper.value
        for value in other_values(helper)[:3] if helper is not control else []:
            helper.value = value
            moved = moves_the_data(panel, control, state(panel))
            helper.value = start
            if moved:
                return True
    return False


def check_panel(panel):
    panel.picture.altair().to_dict()
    # The dice are seeded, so the fewest fights show a change as well as the most.
    for name in panel.controls.keys() & {"fights", "runs"}:
        panel.controls[name].value = min(panel.controls[name].positions)
    # The notebooks on fights start on RMSS, in which there is no armor to mend.
    if "mend" in panel.controls:
        panel.controls["rules"].value = "Ars Certo"
    before = None
    for name, control in controls_of(panel).items():
        assert not control.disabled, name
        # A panel that waits for Run is not run again for this. The others are already up to date.
        before = before if before and waits_for_run(panel) else state(panel)
        assert moves_the_data(panel, control, before) or moves_it_with_help(panel, control), (
            f"{panel!r}: {name} is dead"
        )


def check_plain_widgets(view):
    """A notebook with no panel has one chart, and menus and sliders of its own."""
    plain = [each for each in gc.get_objects() if type(each) in (w.Dropdown, w.IntSlider)]
    assert plain
    for control in plain:
        before = view.chart.data
        control.value = control.options[-1] if isinstance(control, w.Dropdown) else control.max
        assert not view.chart.data.equals(before), f"{control.description} is dead"


def check_every_control():
    """Run in a notebook's kernel, after its last cell."""
    panels = sorted((each for each in gc.get_objects() if issubclass(type(each), Panel | Upload)), key=repr)
    views = [each for each in gc.get_objects() if issubclass(type(each), alt.JupyterChart)]
    assert panels or views
    # nbval reads no message until a cell ends, and a kernel drops those that pile up. So the widgets send none.
    with patch.object(BaseComm, "publish_msg", lambda *_, **__: None):
        for panel in panels:
            check_panel(panel)
        for view in views:
            check_plain_widgets(view)
