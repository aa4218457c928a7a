"""nbval passes a dead slider, so conftest.py ends each notebook with a cell that moves every control of every panel."""

import gc
from unittest.mock import patch

from ipykernel.comm.comm import BaseComm

from rmlab.views import controls
from rmlab.views.charts.fights import FIGHTER, made
from rmlab.views.panel import Panel
from rmlab.views.upload import Upload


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


def check_every_control():
    """Run in a notebook's kernel, after its last cell."""
    panels = sorted((each for each in gc.get_objects() if issubclass(type(each), Panel | Upload)), key=repr)
    assert panels
    # nbval reads no message until a cell ends, and a kernel drops those that pile up. So the widgets send none.
    with patch.object(BaseComm, "publish_msg", lambda *_, **__: None):
        for panel in panels:
            panel.picture.altair().to_dict()
            for name, control in panel.controls.items():
                assert not getattr(control.widget, "disabled", False), name
                alive = moves_the_data(panel, control) or moves_it_with_help(panel, control)
                assert alive, f"{panel!r}: {name} is dead"
