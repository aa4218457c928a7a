"""A chart's numbers, as they are saved."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from rmlab.charts.column_headings import ENDS, HEADINGS, MOMENTS, WORTHS, holds_chances
from rmlab.charts.picture import RULES_LABEL, Picture, relabelled
from rmlab.charts.question import BASE, Question
from rmlab.core.engine.checks import REQUIRED
from rmlab.core.engine.exact.odds import RESULTS
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Number
from rmlab.files.scenarios.sheets import write_sheet

_COMPARED = [f"{name}_{moment}" for name in RESULTS for moment in MOMENTS]
_SHARES = {name for name, column in COLUMNS.items() if isinstance(column, Number) and column.is_share}


@dataclass(frozen=True)
class Numbers:
    """A frame under a player's headings. What tells its rows apart comes first, then the chart's results, then the rest.

    `percentages` are the columns to show as such. `leading` says how many columns come before the rest, if there is any.
    """

    frame: pl.DataFrame
    percentages: list[str]
    leading: int | None = None


def write_numbers(picture: Picture, question: Question, path: Path, *, overwrite: bool) -> None:
    """Write them as .csv or .xlsx."""
    found = numbers(picture, question)
    about = [picture.title, picture.answer.subtitle, *picture.answer.findings]
    if found.leading:
        about.append(f"The first {found.leading} columns are printed. The rest of the results are to their right.")
    frame = found.frame.with_columns(
        pl.col(pl.Boolean).replace_strict({True: "yes", False: "no"}, default=None, return_dtype=pl.String)
    )
    write_sheet(
        frame, path, "\n".join(about), overwrite=overwrite, percentages=found.percentages, printed=found.leading
    )


def numbers(picture: Picture, question: Question) -> Numbers:
    whole = picture.answer.whole
    if whole is None:
        return _as_in_the_tooltips(picture, question)
    if set(_COMPARED) <= set(whole.columns):
        return _before_and_after(whole, question.single("measure"))
    return Numbers(whole, [name for name in whole.columns if holds_chances(name)])


def _as_in_the_tooltips(picture: Picture, question: Question) -> Numbers:
    """The rows that are plotted, with the headings, the order and the percentages that the tooltips give them."""
    # A file has no caption beside it, so it says which rule set the baseline is.
    base_name = BASE if question.baseline is None else f"{question.base_name} ({question.baseline})"
    rows = relabelled(picture.answer.rows, base_name)
    if "bar" in rows.columns:
        rows = rows.with_columns(pl.col("bar").str.replace("|", ": ", literal=True))
    headings, percentages = headings_of(picture.spec, rows.columns)
    return Numbers(rows.select(rows[field].alias(heading) for field, heading in headings.items()), percentages)


def headings_of(spec: str, columns: Collection[str]) -> tuple[dict[str, str], list[str]]:
    """The heading of each column that a chart's tooltips show, and those of the headings that are over percentages."""
    headings = {"bar": "Bar"} if "bar" in columns else {}  # The axis says whose bar it is, so no tooltip does.
    percentages, estimate = [], ""
    for tip in _tooltips(json.loads(spec)):
        field, heading = "rules" if tip["field"] == RULES_LABEL else tip["field"], tip["title"]
        end = field.rpartition("_")[2]
        if end in ENDS and heading in ("From", "To"):  # In a tooltip these stand under the figure that they are about.
            heading = f"{estimate}, {ENDS[end]}"
        else:
            estimate = heading
        if field in columns and field not in headings and heading not in headings.values():
            headings[field] = heading
            if tip.get("format", "").endswith("%"):
                percentages.append(heading)
    return headings, percentages


def _tooltips(spec: dict[str, Any]) -> Iterator[dict[str, str]]:
    yield from spec.get("encoding", {}).get("tooltip", ())
    for layer in spec.get("layer", ()):
        yield from _tooltips(layer)


def _before_and_after(compared: pl.DataFrame, measure: str) -> Numbers:
    """Scenarios with all that `compare` says of them. They can be read in again as scenarios."""
    results = [*(f"{measure}_{moment}" for moment in MOMENTS), *WORTHS]
    ours = {name: HEADINGS[name] for name in compared.columns if name in (*COLUMNS, *_COMPARED, *WORTHS)}
    ours["ob_equivalent"] += ", by hits"
    # A sheet that was saved from here and read in again brings its old results along.
    own = [name for name in compared.columns if name not in ours and name not in ours.values()]
    scenario = [name for name in ours if name in COLUMNS]
    telling = [name for name in scenario if name in REQUIRED or compared[name].n_unique() > 1]
    leading = [*own, *telling, *results]
    in_order = compared.select(compared[name] for name in dict.fromkeys([*leading, *scenario, *ours]))
    percentages = [heading for name, heading in ours.items() if holds_chances(name) or name in _SHARES]
    return Numbers(in_order.rename(ours), percentages, len(leading))
