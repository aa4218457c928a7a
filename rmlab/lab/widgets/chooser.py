"""Take files from the user's browser. They come in pieces, since a message of over 10 MiB would drop the connection."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any

import traitlets

from rmlab import limits
from rmlab.errors import InputError, listing
from rmlab.lab.widgets.scripted import Scripted

_PIECE_BYTES = 1_000_000
_WORKBOOKS = ".xlsx", ".ods"
_MOST_REFUSALS_SHOWN = 5


@dataclass
class _Transfer:
    """Files on their way, which come end to end. `offer` is the browser's number for this choice of files."""

    offer: float
    sizes: dict[str, int]
    received: BytesIO = field(default_factory=BytesIO)

    def files(self) -> dict[str, bytes]:
        self.received.seek(0)
        return {name: self.received.read(size) for name, size in self.sizes.items()}


class FileChooser(Scripted):
    """A button that hands the chosen files to `take`, each under its name.

    A file of another kind, or one that is too large, is refused before it is sent, and the others are still taken.
    `refusal` says why, until it is dismissed or other files are chosen. An InputError from `take` is shown there too.
    """

    _esm = Path(__file__).with_suffix(".js").read_text("utf-8")
    label = traitlets.Unicode().tag(sync=True)
    suffixes = traitlets.List(traitlets.Unicode()).tag(sync=True)
    multiple = traitlets.Bool().tag(sync=True)
    progress = traitlets.Unicode().tag(sync=True)
    refusal = traitlets.Unicode().tag(sync=True)

    def __init__(
        self, label: str, suffixes: Sequence[str], take: Callable[[dict[str, bytes]], None], *, multiple: bool = False
    ) -> None:
        super().__init__(label=label, suffixes=list(suffixes), multiple=multiple)
        self._take = take
        self._transfer: _Transfer | None = None
        self.on_msg(self._hear)

    def _hear(self, _: object, message: dict[str, Any], buffers: Sequence[bytes]) -> None:
        """Act on a message from chooser.js: an "offer" of files, a "piece" of them, "unreadable" or "dismiss".

        One about an earlier choice of files is dropped.
        """
        if message["kind"] == "dismiss":
            self.refusal = ""
        elif message["kind"] == "offer":
            self._begin(message["offer"], {file["name"]: file["size"] for file in message["files"]})
        elif self._transfer and self._transfer.offer == message["offer"]:
            if message["kind"] == "piece" and len(buffers[0]):
                self._transfer.received.write(buffers[0])
                self._go_on(self._transfer)
            else:
                self._transfer, self.progress = None, ""
                self.refusal = "A file was moved or changed while it was being sent; choose it again."

    def _begin(self, offer: float, sizes: dict[str, int]) -> None:
        """Refuse those of the offered files that cannot be taken, and ask for the rest."""
        self._transfer, self.progress = None, ""
        refusals = {name: why for name, size in sizes.items() if (why := self._why_refused(name, size))}
        wanted = {name: size for name, size in sizes.items() if name not in refusals}
        if why := _why_too_much(wanted):
            self.refusal = why
            return
        lines = list(refusals.values())[:_MOST_REFUSALS_SHOWN]
        if len(refusals) > len(lines):
            lines.append(f"In all, {len(refusals):,} files were left out.")
        self.refusal = "\n".join(lines)
        if wanted:
            self._transfer = _Transfer(offer, wanted)
            self._go_on(self._transfer)

    def _why_refused(self, name: str, size: int) -> str | None:
        suffix = Path(name).suffix.lower()
        if suffix not in self.suffixes:
            return f"{name} is not a kind of file that is read here; save it as {listing(self.suffixes)}."
        kind, limit = ("workbook", limits.WORKBOOK_BYTES) if suffix in _WORKBOOKS else ("text file", limits.FILE_BYTES)
        if size > limit:
            return f"{name} is too large: it has {size:,} bytes, and the limit for a {kind} is {limit:,}."
        return None

    def _go_on(self, transfer: _Transfer) -> None:
        """Ask for the next piece, or hand over the files if that was the last."""
        done, whole = transfer.received.tell(), sum(transfer.sizes.values())
        if done < whole:
            if whole > _PIECE_BYTES:
                self.progress = f"Sending… {done / whole:.0%}"
            names = list(transfer.sizes)
            self.send({"offer": transfer.offer, "names": names, "start": done, "end": done + _PIECE_BYTES})
            return
        self._transfer, self.progress = None, "Reading…"
        try:
            self._take(transfer.files())
        except InputError as error:
            self.refusal = f"{self.refusal}\n{error}".strip()
        finally:
            self.progress = ""


def _why_too_much(sizes: dict[str, int]) -> str | None:
    if len(sizes) > limits.TABLE_FILES:
        return f"These are {len(sizes):,} files, and the limit is {limits.TABLE_FILES:,}; choose fewer."
    if (whole := sum(sizes.values())) > limits.WORKBOOK_BYTES:
        return f"These files have {whole:,} bytes in all, and the limit is {limits.WORKBOOK_BYTES:,}; choose fewer."
    return None
