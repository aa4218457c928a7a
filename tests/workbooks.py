"""Workbooks of either format, with the kinds of cell that spreadsheets save."""

import zipfile
from dataclasses import dataclass
from html import escape

import xlsxwriter

SUFFIXES = (".xlsx", ".ods")


@dataclass
class Formula:
    """`value` is what the spreadsheet stored, if anything."""

    value: object = None


@dataclass
class Percent:
    value: float


@dataclass
class Merged:
    """The cells that it covers are None in the lines."""

    value: object
    rows: int = 1
    columns: int = 1


def workbook(path, sheets, hidden=()):
    (_ods if path.suffix == ".ods" else _xlsx)(path, sheets, hidden)
    return path


def _xlsx(path, sheets, hidden):
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
        percent = book.add_format({"num_format": "0.0%"})
        for name, lines in sheets.items():
            sheet = book.add_worksheet(name)
            if name in hidden:
                sheet.hide()
            else:
                sheet.activate()
            for row, line in enumerate(lines):
                for column, cell in enumerate(line):
                    if isinstance(cell, Formula):
                        sheet.write_formula(row, column, "=Z1+Z2", None, cell.value or 0)
                    elif isinstance(cell, Percent):
                        sheet.write(row, column, cell.value, percent)
                    elif isinstance(cell, Merged):
                        sheet.merge_range(row, column, row + cell.rows - 1, column + cell.columns - 1, cell.value)
                    elif cell is not None:
                        sheet.write(row, column, cell)


def _ods_cell(cell, more=""):
    if isinstance(cell, Merged):
        spans = f'table:number-rows-spanned="{cell.rows}" table:number-columns-spanned="{cell.columns}"'
        return _ods_cell(cell.value, spans)
    if isinstance(cell, Formula):
        return _ods_cell(cell.value, 'table:formula="of:=Z1+Z2"')
    if cell is None:
        return f"<table:table-cell {more}/>"
    if isinstance(cell, Percent):
        kind, cell = f'"percentage" office:value="{cell.value}"', f"{cell.value:.0%}"
    elif isinstance(cell, str):
        # LibreOffice gives an error an empty value, and has its name only as the text to show.
        kind = '"string" office:string-value=""' if more and cell.startswith("#") else '"string"'
    else:
        kind = f'"float" office:value="{cell}"'
    return f"<table:table-cell {more} office:value-type={kind}><text:p>{escape(str(cell))}</text:p></table:table-cell>"


def _ods(path, sheets, hidden):
    tables = ""
    for name, lines in sheets.items():
        rows = "".join(
            f"<table:table-row>{''.join(map(_ods_cell, line or [None]))}</table:table-row>" for line in lines
        )
        style = "hidden" if name in hidden else "shown"
        tables += f'<table:table table:name="{name}" table:style-name="{style}">{rows}</table:table>'
    styles = "".join(
        f'<style:style style:name="{name}" style:family="table"><style:table-properties table:display="{display}"/></style:style>'
        for name, display in (("shown", "true"), ("hidden", "false"))
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest xmlns:manifest='m'/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>"
            f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>",
        )
