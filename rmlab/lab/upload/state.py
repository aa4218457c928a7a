"""All that the user has given the panel. Everything on the screen is drawn from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Self

from rmlab import limits
from rmlab.charts.workbench.checking import TABLE
from rmlab.core.tables.built_in import built_in
from rmlab.core.tables.model import ARMOR_TYPES
from rmlab.errors import InputError
from rmlab.files.tables.corrections import AnyDraft, Corrections
from rmlab.files.tables.review import Source, Uploaded, upload_name
from rmlab.files.tables.writers import typed_rows


@dataclass(frozen=True)
class UploadState:
    """`chosen` is the table on show. An example cannot be stored, and gives way to the first upload."""

    files: Mapping[str, Uploaded] = field(default_factory=dict)
    corrections: Mapping[Source, Corrections] = field(default_factory=dict)
    chosen: Source | None = None
    show: str = TABLE
    fix: bool = False
    keep: bool = False
    is_example: bool = False

    def adding(self, files: Mapping[str, bytes]) -> Self:
        """A file replaces an earlier one of its name, and keeps the corrections that still fit it."""
        # Foundry keeps a list of its tables beside them.
        new = [Uploaded(upload_name(name), data) for name, data in files.items() if name != "index.json"]
        if not new:
            raise InputError("there is no table among these files")
        # What was tried on the example says nothing about the user's own tables.
        before = replace(self, files={}, corrections={}, is_example=False) if self.is_example else self
        together = {**before.files, **{file.name: file for file in new}}
        size = sum(len(file.data) for file in together.values())
        if len(together) > limits.TABLE_FILES or size > limits.WORKBOOK_BYTES:
            raise InputError(
                f"the panel holds up to {limits.TABLE_FILES:,} files, of {limits.WORKBOOK_BYTES:,} bytes in all; "
                "store those that are here, and start again"
            )
        # In a workbook whose sheets have changed, a table's number may have passed to another.
        corrections = {
            source: each
            for source, each in before.corrections.items()
            if _name_in(before.files, source) == _name_in(together, source)
            or together[source.file].refusal
            or before.files[source.file].refusal
        }
        return replace(before, files=together, corrections=corrections)

    def removing(self, name: str) -> "UploadState":
        files = {other: file for other, file in self.files.items() if other != name}
        corrections = {source: each for source, each in self.corrections.items() if source.file != name}
        return replace(self, files=files, corrections=corrections, chosen=None) if files else example()

    def correcting(self, source: Source, corrections: Corrections) -> Self:
        return replace(self, corrections={**self.corrections, source: corrections})

    def corrections_of(self, source: Source) -> Corrections:
        return self.corrections.get(source, Corrections())

    def draft_of(self, source: Source) -> AnyDraft | None:
        return _draft_in(self.files, source)


def _draft_in(files: Mapping[str, Uploaded], source: Source) -> AnyDraft | None:
    drafts = files[source.file].drafts
    return drafts[source.number] if source.number < len(drafts) else None


def _name_in(files: Mapping[str, Uploaded], source: Source) -> str | None:
    draft = _draft_in(files, source)
    return draft.name if draft else None


@cache
def example() -> UploadState:
    """Our own broadsword, with three slips of the kinds that real copies have."""
    table = built_in("broadsword")
    assert table is not None
    rows = {row.label: row.cells for row in typed_rows(table)}
    rows["120"][14], rows["140"][3], rows["100"][8] = f"1{rows['120'][14]}", f"{rows['140'][3]}7", "X"
    lines = [["roll", *map(str, ARMOR_TYPES)], *([label, *cells] for label, cells in rows.items())]
    text = "\n".join(map(",".join, lines))
    return replace(UploadState().adding({"broadsword.csv": text.encode()}), is_example=True)
