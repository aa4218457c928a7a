"""Lay a frame out as a workbook that is ready to read and to print."""

import io
import math
import textwrap
from collections.abc import Collection
from functools import cache

import polars as pl
import xlsxwriter
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

# Widths are in characters, and heights in points.
_HEADING_WIDTH, _WIDEST, _MARGINS = 14, 60, 3
_UPRIGHT_PAGE, _ABOUT_WIDTH = 90, 65
_LINE = 15
_MOST_DECIMALS = 8
_HEADING = {"bold": True, "text_wrap": True, "valign": "top", "bg_color": "#E8ECF0", "bottom": 1}


def results_workbook(frame: pl.DataFrame, about: str, percentages: Collection[str], printed: int | None) -> bytes:
    """Put the frame under its headings on a first sheet, and each line of `about` on a second. See `write_sheet`."""
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        _write_results(book, frame, percentages, printed or frame.width, about.partition("\n")[0])
        _write_about(book, about.splitlines())
    return data.getvalue()


def _write_results(
    book: xlsxwriter.Workbook, frame: pl.DataFrame, percentages: Collection[str], printed: int, title: str
) -> None:
    """Write the sheet of results, with each column as wide as its values and with as many decimals as they need."""

    @cache  # Making a format for each cell would more than double the time.
    def number_style(decimals: int, sign: str) -> Format:
        return book.add_format({"num_format": f"{0:.{decimals}f}{sign}", "valign": "top"})

    sheet = book.add_worksheet("Results")
    text_style = book.add_format({"text_wrap": True, "valign": "top"})
    widths, heading_lines = [], 1
    for place, column in enumerate(frame):
        if column.dtype.is_numeric():
            scale, sign = (100, "%") if column.name in percentages else (1, "")
            decimals, longest = _usual_decimals(column.cast(pl.Float64) * scale, is_percentage=bool(sign)), 0
            for row, value in enumerate(column.cast(pl.Float64), start=1):
                if value is not None:
                    shown = _enough_decimals(value * scale, decimals)
                    sheet.write_number(row, place, value + 0.0, number_style(shown, sign))  # Adding 0 turns -0 into 0.
                    longest = max(longest, len(f"{value * scale:.{shown}f}{sign}"))
        else:
            texts = [None if value is None else str(value) for value in column.to_list()]
            for row, text in enumerate(texts, start=1):
                if text is not None:
                    sheet.write_string(row, place, text, text_style)
            longest = max((len(text) + 1 for text in texts if text), default=0)
        heading = textwrap.wrap(column.name, max(_HEADING_WIDTH, min(longest, _WIDEST)), break_long_words=False)
        widths.append(min(max(longest, *map(len, heading), 1), _WIDEST) + _MARGINS)
        heading_lines = max(heading_lines, len(heading))
        side = "right" if column.dtype.is_numeric() else "left"
        sheet.write_string(0, place, column.name, book.add_format(_HEADING | {"align": side}))
        sheet.set_column(place, place, widths[-1])
    sheet.set_row(0, (heading_lines + 1) * _LINE)  # The last line is for the filter's buttons.
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, frame.height, frame.width - 1)
    sheet.print_area(0, 0, frame.height, printed - 1)
    sheet.repeat_rows(0)
    _fit_to_the_page(sheet, sum(widths[:printed]), title)


def _usual_decimals(values: pl.Series, *, is_percentage: bool) -> int:
    """Choose enough decimals for three digits of a column's largest value, and none for a column of whole numbers."""
    finite = values.filter(values.is_finite()).abs().round(_MOST_DECIMALS)
    if (finite == finite.round()).all():
        return 0
    largest = max(finite)
    return max(2 - math.floor(math.log10(largest)), 1 if is_percentage or largest >= 100 else 2)


def _enough_decimals(value: float, usual: int) -> int:
    """Give a small value more decimals than its column, so that it does not look like nothing."""
    if round(value, usual) != 0 or round(value, _MOST_DECIMALS) == 0:
        return usual
    return -math.floor(math.log10(abs(value)))


def _write_about(book: xlsxwriter.Workbook, lines: list[str]) -> None:
    sheet = book.add_worksheet("About")
    sheet.set_column(0, 0, _ABOUT_WIDTH)
    for row, line in enumerate(lines):
        style = book.add_format({"text_wrap": True, "valign": "top", "bold": row == 0})
        sheet.write_string(row, 0, line, style)
        sheet.set_row(row, len(textwrap.wrap(line, _ABOUT_WIDTH)) * _LINE + 8)
    sheet.hide_gridlines(2)
    sheet.fit_to_pages(1, 0)


def _fit_to_the_page(sheet: Worksheet, width: int, title: str) -> None:
    if width > _UPRIGHT_PAGE:
        sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.hide_gridlines(0)
    # In a page's header "&" starts a code, and there is room for 255 characters.
    sheet.set_header("&L" + title[:120].replace("&", "&&"))
    sheet.set_footer("&RPage &P of &N")
