"""Ask with two buttons whether a sheet's OB or DB is the total."""

from collections.abc import Callable
from functools import partial

import ipywidgets as w

from rmlab.files.fighters.totals import Answers, WhichTotal
from rmlab.lab.widgets.layout import Message, button, row


def heading_for(flat: str, *, is_total: bool) -> str:
    """The heading that an answer about "ob" or "db" stands for."""
    return f"{'Total' if is_total else 'Other'} {flat.upper()}"


class TotalQuestions(w.VBox):  # type: ignore[misc]
    """All the questions stay in place until the last has its answer, so a double click cannot answer two."""

    def __init__(self, asked: WhichTotal, answered: Callable[[Answers], None]) -> None:
        self._questions, self._answered = asked.questions, answered
        self._answers: dict[str, bool] = {}
        self.buttons: dict[str, w.Button] = {}
        self.note = Message()
        self.note.tell(f"{asked.path.name} needs an answer before it can be read. {asked.about_rm2}".strip())
        lines: list[w.Widget] = [self.note]
        for flat, question in asked.questions.items():
            words = Message()
            words.tell(question)
            pair = {
                (label := heading_for(flat, is_total=is_total)): button(label, partial(self._take, flat, is_total))
                for is_total in (True, False)
            }
            self.buttons |= pair
            lines += [words, row(pair.values())]
        super().__init__(lines)

    def _take(self, flat: str, is_total: bool) -> None:
        if self._answers.keys() == self._questions.keys():
            return
        self._answers[flat] = is_total
        self.buttons[heading_for(flat, is_total=is_total)].button_style = "primary"
        self.buttons[heading_for(flat, is_total=not is_total)].button_style = ""
        if self._answers.keys() == self._questions.keys():
            self._answered(self._answers)
