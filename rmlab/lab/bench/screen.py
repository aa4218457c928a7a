"""The designer's workbench: every setting as a control, over any of the charts of a change."""

from contextlib import suppress

import ipywidgets as w

from rmlab.charts.asking import ask
from rmlab.charts.question import is_setting
from rmlab.core.engine.checks import scenario_column
from rmlab.core.layers.aims import Aim
from rmlab.core.rule_set import Rules, RulesLike
from rmlab.core.rules.headings import heading_key
from rmlab.errors import InputError
from rmlab.files.drafts import PanelDraft
from rmlab.files.home import SHEET_FILES
from rmlab.files.scenarios import ScenarioSheet
from rmlab.files.sheets.totals import TOTALS
from rmlab.lab.bench.aim_form import AimForm
from rmlab.lab.bench.setup import AIMS, BENCH, aims_as_kept, sheet_in_use, with_upload
from rmlab.lab.panel.panel import Panel
from rmlab.lab.panel.setup import PanelCall
from rmlab.lab.report.button import ReportBox
from rmlab.lab.widgets.chooser import FileChooser
from rmlab.lab.widgets.controls import Control
from rmlab.lab.widgets.layout import Message, button, folded, row, set_visible


def bench(rules: RulesLike = None) -> "Workbench":
    """Open the workbench, in a notebook: every setting as a control, and charts of what the change does.

    Parameters
    ----------
    rules
        The rule set to start from: a Rules, a name such as "ars-certo", a rule file, or a list of names and files.
        None is base RMSS. One of yours is compared with its parent, and a built-in one with itself before tuning.

    Returns
    -------
    Workbench
        A widget, which shows when it is the last thing in a cell. Its `rules` is the rule set as tuned.

    Examples
    --------
    >>> import rmlab as rm
    >>> bench = rm.bench("ars-certo")
    >>> bench.settings["armor.base"].value = 10
    >>> bench.rules
    Rules(Ars Certo, armor.base = 10)
    """
    return Workbench(PanelCall(BENCH, ask("lines", rules, {})))


class Workbench(Panel):
    """Every setting as a control, as `bench` makes it. It is a panel, so it has `controls`, `data`, `chart` and `code`.

    Parameters
    ----------
    call
        What the code asked for.

    Attributes
    ----------
    rules
        The rule set as tuned.
    baseline
        The rule set under *Compare with*.
    settings
        The controls of the part in view, by the names of their settings.
    panel
        The panel with the chart, which is the workbench itself.
    """

    def __init__(self, call: PanelCall) -> None:
        self.chooser = FileChooser("Your scenarios", SHEET_FILES, self._uploaded)
        self.reading, self.refusal = Message(), Message()
        self.dismiss = button("Dismiss", self._draw_the_rest)
        self.aim_form = AimForm(self._aims_edited)
        self.report = ReportBox(lambda: self.now, self._give)
        super().__init__(call)

    @property
    def baseline(self) -> Rules:
        """The rule set under *Compare with*."""
        return self.question.base

    @property
    def settings(self) -> dict[str, Control]:
        """The controls of the part in view, by the names of their settings."""
        return {name: control for name, control in self.controls.items() if is_setting(name)}

    @property
    def panel(self) -> Panel:
        """The panel with the chart."""
        return self

    def take(self, name: str, data: bytes) -> None:
        """Use a spreadsheet of scenarios, as if it had been uploaded.

        Parameters
        ----------
        name
            The file's name, whose suffix says what kind it is.
        data
            Its content.

        Examples
        --------
        >>> import rmlab as rm
        >>> bench = rm.bench()
        >>> bench.take("mine.csv", b"Weapon,AT,OB\\nMace,13,60")
        >>> bench.panel.data["name"].to_list()
        ['1. mace against AT 13']
        """
        try:
            state = with_upload(self.now, name, data).state
        except InputError as error:
            self.refusal.refuse(f"{name} was not taken. {self.now.in_words(error)}")
            set_visible(self.dismiss, True)
            return
        self._go_to(state)
        if self._draft:
            with suppress(InputError):  # The draft itself could not be written either, and has said so.
                for file, content in self.now.call.uploads.items():
                    self._draft.add_upload(file, content)

    def _uploaded(self, files: dict[str, bytes]) -> None:
        for name, data in files.items():
            self.take(name, data)

    def _aims_edited(self, aims: tuple[Aim, ...]) -> None:
        self._give(AIMS, aims_as_kept(self.now, aims))

    def _draw_the_rest(self) -> None:
        """Also follow the aims, and say how the user's scenarios were read."""
        super()._draw_the_rest()
        self.report.follow()
        self.refusal.clear()
        self.reading.clear()
        set_visible(self.dismiss, False)
        with suppress(InputError):  # The chart's message has said why.
            self.aim_form.follow(self.question.rules)
            if sheet := sheet_in_use(self.now):
                self.reading.tell(_how_read(str(self.now["scenarios"]), sheet), quiet=True)

    def _under_the_chart(self) -> list[w.Widget]:
        return [self.reading]

    def _at_the_foot(self) -> list[w.Widget]:
        return [self.report, row([self.chooser, self.refusal, self.dismiss]), folded("Aims", [self.aim_form])]

    def _take_up(self, draft: PanelDraft) -> None:
        """Read the draft's spreadsheets before the state that names one."""
        self.now.call.uploads |= draft.uploads()
        super()._take_up(draft)
        self._column.lay_out()

    def __repr__(self) -> str:
        return f"Panel: the workbench, on {self.now.rule_set}"


def _how_read(name: str, sheet: ScenarioSheet) -> str:
    """Say which columns of an upload were used, and what was passed over."""
    labels = {name: each.label for name in sheet.used.values() if (each := TOTALS.get(name) or scenario_column(name))}
    used = [
        title if heading_key(title) == heading_key(labels[column]) else f"{title} (as {labels[column]})"
        for title, column in sheet.used.items()
    ]
    names, *others = sheet.other_columns or [""]
    used += [f"{names} (as each one's name)"] if names else []
    passed = [*others, *(f"sheet {other}" for other in sheet.other_sheets)]
    count = f"{sheet.frame.height:,} scenario" + ("" if sheet.frame.height == 1 else "s")
    return f"{name} has {count}. Used: {', '.join(used)}. Passed over: {', '.join(passed) or 'nothing'}. {sheet.note}".strip()
