"""Make one kind of chart out of several, among which a menu called Show chooses."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from rmlab.charts.figures import Figure
from rmlab.charts.question import Answer, Drawing, Figures, Labelled, Question, figures_for


@dataclass(frozen=True)
class Subchart:
    """One choice of the menu: its label there, and the parts of a View. With no `title`, the label is the title too."""

    label: str
    answer: Callable[[Question], Answer]
    draw: Callable[[Question], Drawing]
    figures: Figures
    title: Callable[[Question], str] | None = None


class ChartMenu:
    """Some subcharts, by the value that chooses each. `column` is the menu, and the methods are the parts of a View."""

    def __init__(self, name: str, description: str, charts: Mapping[str, Subchart]) -> None:
        labels = {value: chart.label for value, chart in charts.items()}
        self.column = Labelled(name, "Show", description, tuple(charts), usual=next(iter(charts)), labels=labels)
        self._charts = charts

    def answer(self, question: Question) -> Answer:
        return self._chosen(question).answer(question)

    def draw(self, question: Question) -> Drawing:
        return self._chosen(question).draw(question)

    def figures(self, question: Question) -> Sequence[Figure]:
        return figures_for(question, self._chosen(question).figures)

    def title(self, question: Question) -> str:
        chart = self._chosen(question)
        return chart.title(question) if chart.title else chart.label

    def _chosen(self, question: Question) -> Subchart:
        return self._charts[question.single(self.column.name)]
