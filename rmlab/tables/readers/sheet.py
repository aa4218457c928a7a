"""A plain spreadsheet with one record in each row, as for fighters and scenarios."""

from collections.abc import Callable
from pathlib import Path

from rmlab.errors import InputError, listing, quote
from rmlab.files import read_text
from rmlab.tables.readers.text import SEPARATORS, split
from rmlab.tables.readers.workbook import sheets


def read_records(
    path: Path, meaning: Callable[[str], str | None], needed: set[str], most: int
) -> list[tuple[str, dict[str, str]]]:
    """Each row's place and cells. The heading is the first line whose cells mean all the `needed` columns."""
    if path.suffix.lower() in (".xlsx", ".ods"):
        candidates = {f"sheet {name}, line": lines for name, lines in sheets(path).items()}.items()
    else:
        text = read_text(path)
        candidates = (("line", list(split(text, separator))) for separator in SEPARATORS)  # type: ignore[assignment]
    for noun, lines in candidates:
        start = next((index for index, (_, cells) in enumerate(lines) if needed <= set(map(meaning, cells))), None)
        if start is None:
            continue
        typed = lines[start][1]
        heading = [meaning(cell) or cell for cell in typed]
        if twice := [name for name in heading if name and heading.count(name) > 1]:
            raise InputError(f"{path} has two columns for {quote(twice[0])}; keep one")
        if len(lines) - start - 1 > most:
            raise InputError(f"{path} has {len(lines) - start - 1:,} rows; the limit is {most:,}")
        records = []
        for number, cells in lines[start + 1 :]:
            if any(cell and not name for name, cell in zip(heading + [""] * len(cells), cells, strict=False)) and any(
                cells[len(heading) :]
            ):
                raise InputError(
                    f"{path}, {noun} {number} has more cells than the heading; put text with commas in quotes"
                )
            record = {name: cell for name, cell in zip(heading, cells + [""] * len(heading), strict=False) if name}
            # A repeated heading, or a remark under the table, is no record.
            if cells != typed and (sum(map(bool, cells)) > 1 or len(cells[0]) < 25):
                records.append((f"{noun} {number}", record))
        if not records:
            raise InputError(f"{path} has a heading, but no rows under it")
        return records
    raise InputError(f"{path} needs a heading with the columns {listing(sorted(needed), 'and')}")
