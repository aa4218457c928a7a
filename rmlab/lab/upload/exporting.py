"""Write a table of criticals, ours or a stored one, as a sheet to edit."""

from functools import partial
from pathlib import Path

import ipywidgets as w

from rmlab.core.tables.criticals import KINDS, CriticalTable, modelled
from rmlab.files.disk import write_bytes
from rmlab.files.tables.writers.critical import encode_sheet
from rmlab.lab.upload.storing import stored_tables
from rmlab.lab.widgets.controls import Menu
from rmlab.lab.widgets.layout import folded
from rmlab.lab.widgets.saver import Saver, Saving

_FORMATS = {"Workbook": ".xlsx", "CSV": ".csv"}


class Exporting(w.VBox):  # type: ignore[misc]
    """A fold with a menu of the tables of criticals, and a saver. The stored tables are read only while it is open."""

    def __init__(self) -> None:
        self._stored: list[CriticalTable] = []
        self.table = Menu(
            "Criticals", lambda: [*self._stored, *map(modelled, KINDS)], modelled(KINDS[0]), say=_in_words
        )
        self.saver = Saver({label: partial(self._saving, suffix) for label, suffix in _FORMATS.items()})
        self.fold = folded("Get a table of criticals as a sheet to edit", [self.table.widget, self.saver])
        self.fold.observe(lambda _: self.look_again(), "selected_index")
        self.table.watch(lambda _: self._suggest_a_name())
        super().__init__([self.fold])
        self._suggest_a_name()

    @property
    def _chosen(self) -> CriticalTable:
        assert isinstance(self.table.value, CriticalTable)
        return self.table.value

    def look_again(self) -> None:
        """List the tables that are stored now. If the chosen one was replaced, its successor is chosen."""
        if self.fold.selected_index is None:
            return
        stored = [each.criticals for each in stored_tables() if each.criticals and not each.errors]
        if stored != self._stored:
            self._stored, chosen = stored, self._chosen
            if chosen.source == "yours":
                self.table.show(next((each for each in stored if each.kind == chosen.kind), modelled(chosen.kind)))
            self.table.relist()

    def _suggest_a_name(self) -> None:
        self.saver.forget()
        self.saver.suggest(self._chosen.name)

    def _saving(self, suffix: str, name: str) -> Saving:
        self.look_again()
        return Saving(Path.cwd() / (name + suffix), partial(write_bytes, data=encode_sheet(self._chosen, suffix)))


def _in_words(table: object) -> str:
    assert isinstance(table, CriticalTable)
    return f"{table.kind} ({'yours' if table.source == 'yours' else 'our model'})"
