"""Hold all that the user has given the upload screen as one value, and turn it into a draft and back."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

from pydantic import BaseModel

from rmlab import limits
from rmlab.charts.workbench.checking import TABLE, VIEWS
from rmlab.core.tables.built_in import built_in
from rmlab.core.tables.model import ARMOR_TYPES
from rmlab.errors import InputError
from rmlab.files.drafts import PanelDraft
from rmlab.files.tables.corrections import Corrections
from rmlab.files.tables.draft import AnyDraft
from rmlab.files.tables.review import Source, Uploaded
from rmlab.files.tables.writers import typed_rows
from rmlab.files.uploads import upload_name


@dataclass(frozen=True)
class UploadState:
    """The uploaded files, their corrections and the screen's switches. The whole screen is drawn from it.

    `chosen` is the table on show. An example cannot be stored, and gives way to the first upload.
    """

    files: Mapping[str, Uploaded] = field(default_factory=dict)
    corrections: Mapping[Source, Corrections] = field(default_factory=dict)
    chosen: Source | None = None
    show: str = TABLE
    fix: bool = False
    keep: bool = False
    is_example: bool = False

    def adding(self, files: Mapping[str, bytes]) -> Self:
        """Add some files. One replaces an earlier file of its name, and keeps the corrections that still fit it."""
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
        after = replace(before, files=together)
        # In a workbook whose sheets have changed, a table's number may have passed to another.
        corrections = {
            source: each
            for source, each in before.corrections.items()
            if before._name_at(source) == after._name_at(source)
            or together[source.file].refusal
            or before.files[source.file].refusal
        }
        return replace(after, corrections=corrections)

    def removing(self, name: str) -> "UploadState":
        files = {other: file for other, file in self.files.items() if other != name}
        corrections = {source: each for source, each in self.corrections.items() if source.file != name}
        return replace(self, files=files, corrections=corrections, chosen=None) if files else example()

    def correcting(self, source: Source, corrections: Corrections) -> Self:
        return replace(self, corrections={**self.corrections, source: corrections})

    def has_the_tables_of(self, other: Self) -> bool:
        """Tell whether two states differ at most in which table is on show, and how."""
        return replace(self, chosen=other.chosen, show=other.show) == other

    def corrections_of(self, source: Source) -> Corrections:
        return self.corrections.get(source, Corrections())

    def table_at(self, source: Source) -> AnyDraft | None:
        """Find a table as its file has it, before any correction. Return None if the file has no such table."""
        drafts = self.files[source.file].drafts
        return drafts[source.number] if source.number < len(drafts) else None

    def _name_at(self, source: Source) -> str | None:
        table = self.table_at(source)
        return table.name if table else None


def example() -> UploadState:
    """Make the first state: our own broadsword, with three slips of the kinds that real copies have."""
    table = built_in("broadsword")
    assert table is not None
    rows = {row.label: row.cells for row in typed_rows(table)}
    rows["120"][14], rows["140"][3], rows["100"][8] = f"1{rows['120'][14]}", f"{rows['140'][3]}7", "X"
    lines = [["roll", *map(str, ARMOR_TYPES)], *([label, *cells] for label, cells in rows.items())]
    text = "\n".join(map(",".join, lines))
    return replace(UploadState().adding({"broadsword.csv": text.encode()}), is_example=True)


class _UploadDraft(BaseModel):
    """A state as a draft holds it. `files` has each file's digest, which names its copy. The example has none."""

    files: dict[str, str]
    corrections: list[tuple[Source, Corrections]]
    chosen: Source | None
    show: str
    fix: bool
    keep: bool


def as_draft(state: UploadState) -> tuple[dict[str, object], dict[str, bytes]]:
    """Turn a state into what a draft keeps: some JSON, and the content of each file by its digest."""
    files = {} if state.is_example else state.files
    kept = _UploadDraft(
        files={name: file.digest for name, file in files.items()},
        corrections=list(state.corrections.items()),
        chosen=state.chosen,
        show=state.show,
        fix=state.fix,
        keep=state.keep,
    )
    return kept.model_dump(mode="json"), {file.digest: file.data for file in files.values()}


def from_draft(draft: PanelDraft) -> tuple[UploadState | None, list[str]]:
    """Read the state in a draft, or None if it has no sound one. Also name each file whose copy is gone."""
    try:
        kept = _UploadDraft.model_validate(draft.read())
    except ValueError:
        return None, []
    copies = draft.uploads()
    files = {
        name: Uploaded(name, copies[digest])
        for name, digest in kept.files.items()
        if digest in copies and name == upload_name(name)
    }
    lost = [name for name in kept.files if name not in files]
    if lost and not files:
        return None, lost
    state = UploadState(files) if files else example()
    show = kept.show if kept.show in VIEWS else TABLE
    state = replace(state, chosen=kept.chosen, show=show, fix=kept.fix, keep=kept.keep)
    for source, corrections in kept.corrections:
        if source.file in state.files:
            with suppress(InputError):  # An entry that can no longer be read.
                if table := state.table_at(source):
                    corrections.over(table)
                state = state.correcting(source, corrections)
    return state, lost
