"""What holds for the whole suite, the notebooks and the docs included."""

import os
import sys
import tempfile
from pathlib import Path

import nbformat
import nbval.kernel
import pytest
from nbval.plugin import IPyNbCell, IPyNbFile

# Each core already has a worker, and BLAS's spare threads would spin on the others.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Where Python may not keep bytecode beside the source, as in many containers, each kernel and command would compile
# every library afresh, which takes seconds. So the bytecode goes in pytest's cache.
if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
    sys.dont_write_bytecode = False
    sys.pycache_prefix = os.environ["PYTHONPYCACHEPREFIX"] = str(Path(__file__).parent / ".pytest_cache" / "bytecode")

# nbval pretty-prints each message, a megabyte of Vega included, for a debugging log that is off.
nbval.kernel.pformat = lambda message: message

EVERY_CONTROL = """\
import sys
sys.path.append({root!r})
from tests.lab.every_control import check_every_control
check_every_control()
"""
NO_PICTURES = "import vl_convert; vl_convert.vegalite_to_png = lambda *_, **__: bytes(24)"


def pytest_configure(config):
    """Leave out the slow tests, unless the command line has a path or a `-m` of its own."""
    if config.args_source is not pytest.Config.ArgsSource.ARGS and not config.option.markexpr:
        config.option.markexpr = "not slow"

    # Notebooks and examples see none of the tables that the developer has imported.
    home = tempfile.TemporaryDirectory()
    config.add_cleanup(home.cleanup)
    os.environ["XDG_DATA_HOME"] = home.name


class EveryControl(IPyNbCell):
    """One more cell at the end of a notebook, which moves its panels' controls in the kernel that nbval started."""

    cells_above = ()

    def runtest(self):
        """`-m slow` leaves out the notebook's own cells, but they make its panels."""
        for cell in self.cells_above:
            if cell not in self.session.items:
                cell.runtest()
        super().runtest()


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """Give each notebook that has panels its cell for every control. That is slow, and so is the whole of a post."""
    report = yield
    if isinstance(collector, IPyNbFile) and report.passed and collector.path.stem != "glossary":
        last = EveryControl.from_parent(
            collector,
            name="every control",
            cell_num=len(report.result),
            cell=nbformat.v4.new_code_cell(EVERY_CONTROL.format(root=str(collector.config.rootpath))),
            options={"skip": False, "check": False, "check_exception": False},
        )
        last.cells_above = tuple(report.result)
        report.result.append(last)
        (collector if collector.path.parent.name == "posts" else last).add_marker("slow")
    return report


def pytest_runtest_call(item):
    """nbval compares no picture, and they take a second a notebook. So only a run with the slow tests draws them."""
    if isinstance(item, IPyNbCell) and item.cell_num == 0 and item.config.option.markexpr == "not slow":
        item.parent.kernel.execute_cell_input(NO_PICTURES)
