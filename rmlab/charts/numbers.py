"""Save a chart's numbers, under the headings that its figures declare."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from rmlab.charts.change import as_a_share
from rmlab.charts.figures import Figure
from rmlab.charts.naming import ENDS, HEADINGS, MOMENTS, WORTHS, holds_chances
from rmlab.charts.picture import Picture, relabelled
from rmlab.charts.question import BASE, COMPARE, PERCENT, Question
from rmlab.core.engine.checks import REQUIRED
from rmlab.core.engine.exact.odds import RESULTS
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Number
from rmlab.errors import quote
from rmlab.files.sheets.writing import write_sheet

_COMPARED = [f"{name}_{moment}" for name in RESULTS for moment in MOMENTS]
_SHARES = {name for name, column in COLUMNS.items() if isinstance(column, Number) and column.is_share}
# A CSV has no place for a caption but in its rows, so it has these two last columns.
_CAPTION_HEADINGS = ("Rules and inputs", "How sure")


@dataclass(frozen=True)
class Numbers:
    """A frame under a player's headings. What tells its rows apart comes first, then the chart's results, then the rest.

    `percentages` are the columns to show as such. `leading` says how many columns come before the rest, if there is any.
    """

    frame: pl.DataFrame
    percentages: list[str]
    leading: int | None = None


def write_numbers(picture: Picture, question: Question, path: Path, *, overwrite: bool) -> None:
    """Write a chart's numbers as .csv or .xlsx, with its title and caption."""
    found = numbers(picture, question)
    about = [picture.title, picture.answer.subtitle, *picture.answer.findings, picture.answer.note]
    if found.leading:
        about.append(f"The first {found.leading} columns are printed. The rest of the results are to their right.")
    frame = found.frame.with_columns(
        pl.col(pl.Boolean).replace_strict({True: "yes", False: "no"}, default=None, return_dtype=pl.String)
    )
    if path.suffix == ".csv":
        words = zip(_CAPTION_HEADINGS, picture.answer.caption, strict=True)
        frame = frame.with_columns(pl.lit(text).alias(heading) for heading, text in words)
    write_sheet(
        frame,
        path,
        "\n".join(filter(None, about)),
        overwrite=overwrite,
        percentages=found.percentages,
        printed=found.leading,
    )


def numbers(picture: Picture, question: Question) -> Numbers:
    """Lay out the numbers to save: the plotted rows, unless the answer has a `whole` frame for that."""
    whole = picture.answer.whole
    if whole is None:
        return _as_declared(picture, question)
    if set(_COMPARED) <= set(whole.columns):
        return _before_and_after(whole, question)
    return Numbers(whole, [name for name in whole.columns if holds_chances(name)])


def _as_declared(picture: Picture, question: Question) -> Numbers:
    """Lay out the plotted rows with the headings, the order and the percentages of their figures."""
    # A file has no caption beside it, so it says which rule set the baseline is.
    base_name = BASE if question.baseline is None else f"{question.base_name} ({question.baseline})"
    rows = relabelled(picture.answer.rows, base_name)
    if "bar" in rows.columns:
        rows = rows.with_columns(pl.col("bar").str.replace("|", ": ", literal=True))
    headings, percentages = headings_of(question.figures, rows.columns)
    return Numbers(rows.select(rows[field].alias(heading) for field, heading in headings.items()), percentages)


def headings_of(figures: Sequence[Figure], columns: Collection[str]) -> tuple[dict[str, str], list[str]]:
    """Find the heading of each column that these figures declare, and list the headings that are over percentages."""
    headings: dict[str, str] = {}
    percentages = []
    for figure in figures:
        ends = {column: f"{figure.label}, {ENDS[end]}" for end, column in figure.ends.items()}
        for column, heading in {figure.field: figure.label, **ends}.items():
            if column not in columns:
                raise ValueError(f"this chart declares the figure {quote(column)}, but its rows have no such column")
            if heading not in headings.values():  # A sweep may run along the very thing that it measures.
                headings[column] = heading
                percentages += [heading] if figure.is_percentage else []
    return headings, percentages


def _before_and_after(compared: pl.DataFrame, question: Question) -> Numbers:
    """Lay out scenarios with all that `compare` says of them. They can be read in again as scenarios."""
    measure, known = question.single("measure"), question.known_columns
    shares = {f"{name}_share": f"{result.label}, change as a percentage" for name, result in RESULTS.items()}
    moments = [*MOMENTS, "share"] if question.single(COMPARE) == PERCENT else MOMENTS
    if "share" in moments:
        share = as_a_share(pl.col(f"{measure}_change"), pl.col(f"{measure}_before"))
        compared = compared.with_columns(share.alias(f"{measure}_share"))
    results = [*(f"{measure}_{moment}" for moment in moments), *WORTHS]
    headings = {name: column.label for name, column in known.items()} | HEADINGS | shares
    ours = {name: headings[name] for name in compared.columns if name in (*known, *_COMPARED, *WORTHS, *shares)}
    ours["ob_equivalent"] += ", by hits"
    # A sheet that was saved from here and read in again brings its old results and its caption along.
    old = {*ours.values(), *shares.values(), *_CAPTION_HEADINGS}
    own = [name for name in compared.columns if name not in ours and name not in old]
    scenario = [name for name in ours if name in known]
    telling = [name for name in scenario if name in REQUIRED or compared[name].n_unique() > 1]
    leading = [*own, *telling, *results]
    in_order = compared.select(compared[name] for name in dict.fromkeys([*leading, *scenario, *ours]))
    percentages = [heading for name, heading in ours.items() if holds_chances(name) or name in {*_SHARES, *shares}]
    return Numbers(in_order.rename(ours), percentages, len(leading))
