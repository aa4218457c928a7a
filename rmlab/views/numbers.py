"""A chart's numbers, as they are saved."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from rmlab.views.picture import RULES_LABEL, Picture, relabelled
from rmlab.views.question import BASE, Question
from rmlab.workbench.sheets import write_sheet


def numbers(picture: Picture, question: Question) -> pl.DataFrame:
    """The chart's numbers, under the headings that its tooltips give them."""
    if picture.answer.whole is not None:
        return picture.answer.whole
    # A file has no caption beside it, so it says which rule set the baseline is.
    base_name = BASE if question.baseline is None else f"{question.base_name} ({question.baseline})"
    rows = relabelled(picture.answer.rows, base_name)
    headings = {}
    if "bar" in rows.columns:  # The axis says whose bar it is, so no tooltip does.
        rows, headings["bar"] = rows.with_columns(pl.col("bar").str.replace("|", ": ", literal=True)), "Bar"
    for tip in _tooltips(json.loads(picture.spec)):
        field = "rules" if tip["field"] == RULES_LABEL else tip["field"]
        if field in rows.columns:
            headings[field] = tip["title"]
    return rows.select(pl.col(field).alias(title) for title, field in {t: f for f, t in headings.items()}.items())


def _tooltips(spec: dict[str, Any]) -> Iterator[dict[str, str]]:
    yield from spec.get("encoding", {}).get("tooltip", ())
    for layer in spec.get("layer", ()):
        yield from _tooltips(layer)


def write_numbers(picture: Picture, question: Question, path: Path, *, overwrite: bool) -> None:
    """Write them as .csv or .xlsx."""
    write_sheet(numbers(picture, question), path, f"{picture.title} {picture.answer.subtitle}", overwrite=overwrite)
