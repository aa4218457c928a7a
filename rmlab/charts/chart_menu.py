"""Make one kind of chart out of several, among which a menu called Show chooses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from rmlab.charts.question import Answer, Drawing, Figures, Labelled, Question, View, figures_for


@dataclass(frozen=True)
class Subchart:
    """One choice of the menu: its label there, and the parts of a View. With no `title`, the label is the title too."""

    label: str
    answer: Callable[[Question], Answer]
    draw: Callable[[Question], Drawing]
    figures: Figures
    title: Callable[[Question], str] | None = None


class ChartMenu:
    """Some subcharts, by the value that chooses each. `column` is the menu."""

    def __init__(self, name: str, description: str, charts: Mapping[str, Subchart]) -> None:
        labels = {value: chart.label for value, chart in charts.items()}
        self.column = Labelled(name, "Show", description, tuple(charts), usual=next(iter(charts)), labels=labels)
        self._charts = charts

    def chosen(self, question: Question) -> Subchart:
        return self._charts[question.single(self.column.name)]

    def view(self, about: str, defaults: Mapping[str, Any], **parts: Any) -> View:
        """Make a slow View, with no scenario, that shows the chosen subchart. `parts` are its other fields."""

        def title(question: Question) -> str:
            chart = self.chosen(question)
            return chart.title(question) if chart.title else chart.label

        view = View(
            about,
            lambda question: self.chosen(question).answer(question),
            lambda question: self.chosen(question).draw(question),
            title,
            defaults,
            figures=lambda question: figures_for(question, self.chosen(question).figures),
        )
        return replace(view, shape=(self.column.name,), scenario=False, slow=True, **parts)
