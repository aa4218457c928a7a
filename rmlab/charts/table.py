"""Show a frame as a table for people to read."""

import math
from dataclasses import dataclass
from typing import Any

import polars as pl
from great_tables import GT

from rmlab.charts import theme
from rmlab.charts.naming import heading, holds_chances, words
from rmlab.core.rounding import HAIR
from rmlab.core.rules.book import COLUMNS
from rmlab.errors import InputError

MOST_ROWS = 500
# Great Tables paints dark words on white. These take the colours of the page instead, in a light theme or a dark one.
_PAGE_COLOURS = """
#rmlab-table table.gt_table, #rmlab-table .gt_table :is(tr, th, td) {
  color: inherit; background: none; border-color: rgb(128 128 128 / 40%);
}
"""


def show(frame: pl.DataFrame, title: str | None = None, *, note: str | None = None, decimals: int = 2) -> "ShownTable":
    """Show a frame as a table for people, with plain headings, armor by name, and chances as percentages.

    Parameters
    ----------
    frame
        A Polars frame of at most 500 rows.
    title
        A heading above the table.
    note
        A line under it.
    decimals
        How many decimals a result has. A percentage has one fewer.

    Returns
    -------
    ShownTable
        A table that shows as HTML in a notebook, and as plain text elsewhere.

    Examples
    --------
    >>> import rmlab as rm
    >>> rm.show(pl.DataFrame({"at": [13], "p_crit": [0.4321]}))
    Armor type | Chance of a critical
    AT 13 chain shirt | 43.2%
    """
    if not isinstance(frame, pl.DataFrame) or frame.height > MOST_ROWS:
        raise InputError(f"show takes a Polars frame of at most {MOST_ROWS} rows; filter it, or use .head()")
    headings = {name: heading(name) for name in frame.columns}
    text = pl.DataFrame(
        [pl.Series(c.name, [_cell(c.name, value, decimals) for value in c.to_list()], pl.String) for c in frame]
    )
    numbers = [
        column.name
        for column in frame
        if column.name != "at" and (column.dtype.is_numeric() or text[column.name].str.contains(r"^[\d.−]+%$").all())
    ]
    return ShownTable(text, headings, numbers, title, note)


def _cell(name: str, value: Any, decimals: int) -> str:
    """Write one value of a column as the table shows it."""
    if value is None:
        return "–"
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "–"
    if isinstance(value, float) and (holds_chances(name) or name not in COLUMNS):
        value += math.copysign(HAIR, value) / 1000  # A half goes away from zero, even if its float falls short.
        text = f"{value:z.{max(decimals - 1, 0)}%}" if holds_chances(name) else f"{value:z,.{decimals}f}"
        return text.replace("-", "−")
    return words(name if name != "at" or value in range(1, 21) else "", value)


@dataclass(frozen=True, repr=False)
class ShownTable:
    """A table for people, as `show` makes it.

    Attributes
    ----------
    text
        The cells as they are shown, under the frame's own column names.
    headings
        Each column's heading.
    numbers
        The columns that are aligned to the right.
    title, note
        The words above and under the table, if any.
    """

    text: pl.DataFrame
    headings: dict[str, str]
    numbers: list[str]
    title: str | None
    note: str | None

    def __repr__(self) -> str:
        lines = [" | ".join(row) for row in [tuple(self.headings.values()), *self.text.rows()]]
        return "\n".join(filter(None, [self.title, *lines, self.note]))

    def _repr_html_(self) -> str:
        """Lay the table out with Great Tables, in the colours of the page."""
        table = (
            GT(self.text, id="rmlab-table")
            .cols_label(dict(self.headings))
            .cols_align("left")
            .cols_align("right", self.numbers)
        )
        table = table.tab_header(self.title) if self.title else table
        table = table.tab_source_note(self.note) if self.note else table
        return (
            table.opt_css(_PAGE_COLOURS)
            .tab_options(
                table_font_size="13px",
                table_font_names=theme.FONT.split(", "),
                table_margin_left="0",
                data_row_padding="4px",
                data_row_padding_horizontal="10px",
                column_labels_padding_horizontal="10px",
                column_labels_font_weight="bold",
                heading_align="left",
                heading_title_font_size="15px",
                heading_title_font_weight="bold",
                table_border_top_style="hidden",
            )
            .as_raw_html()
        )
