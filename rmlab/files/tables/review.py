"""Check uploaded files, with their owner's corrections laid over them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rmlab.errors import InputError
from rmlab.files.places import without_the_folder
from rmlab.files.tables.checks import check
from rmlab.files.tables.checks.together import check_together
from rmlab.files.tables.corrections import Corrections
from rmlab.files.tables.draft import AnyDraft
from rmlab.files.tables.findings import Checked, Finding
from rmlab.files.tables.readers import read_file
from rmlab.files.uploads import temporary_file


class Source(NamedTuple):
    """One of a file's tables, counted from 0. A file that cannot be read counts as having one."""

    file: str
    number: int = 0


@dataclass
class Uploaded:
    """A file in memory. It is read once, and each of its tables is checked again only when it has to be."""

    name: str
    data: bytes = field(repr=False)
    _last: dict[int, tuple[object, Checked]] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def digest(self) -> str:
        """The name of its copy in a draft. It is cached, since a draft is written after every correction."""
        return hashlib.sha256(self.data).hexdigest()

    @cached_property
    def _read(self) -> list[AnyDraft] | str:
        """Read its tables, or say why it cannot be read. Neither tells of the folder that the readers were shown it in."""
        try:
            with temporary_file(self.name, self.data) as path:
                return [replace(draft, file=Path(self.name)) for draft in read_file(path)]
        except InputError as error:
            return str(without_the_folder(error, path))
        except OSError as error:
            return f"{self.name} cannot be read: {error.strerror}"

    @property
    def drafts(self) -> list[AnyDraft]:
        return [] if isinstance(self._read, str) else self._read

    @property
    def refusal(self) -> str:
        return self._read if isinstance(self._read, str) else ""

    def checked(self, number: int, corrections: Corrections, *, fix: bool, keep: bool) -> Checked:
        """Check one of its tables with some corrections. The last result is cached, and the caller gets a copy."""
        if self.refusal:
            error = Finding("error", Path(self.name), self.name, self.refusal)
            return Checked(error.file, error.table, findings=[error], errors=[error])
        asked = corrections, fix, keep
        if number not in self._last or self._last[number][0] != asked:
            self._last[number] = asked, check(corrections.over(self.drafts[number]), fix=fix, keep=keep)
        return self._last[number][1].copy()


@dataclass(frozen=True)
class Review:
    """The checked tables of all the uploads.

    `tables` has each table as it was read, and `to_store` one for each name.
    That one also lists what was found in the others of its name, so `owners` says whose each finding is.
    """

    tables: dict[Source, Checked]
    to_store: list[Checked]
    owners: dict[Finding, Source]


def review(
    files: Sequence[Uploaded],
    corrections: Mapping[Source, Corrections],
    stored: Sequence[Checked] = (),
    *,
    fix: bool = False,
    keep: bool = False,
) -> Review:
    """Check every table, by itself, against the others, and against those that are `stored`."""
    tables, readable = {}, []
    for file in files:
        for number in range(len(file.drafts) or 1):
            source = Source(file.name, number)
            tables[source] = file.checked(number, corrections.get(source, Corrections()), fix=fix, keep=keep)
            if not file.refusal:
                readable.append(tables[source])
    chosen = check_together(readable, [old.copy() for old in stored])
    owners: dict[Finding, Source] = {}
    for source, checked in sorted(tables.items(), key=lambda pair: any(pair[1] is each for each in chosen)):
        for finding in checked.findings:
            owners.setdefault(finding, source)
    return Review(tables, chosen, owners)
