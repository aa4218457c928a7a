"""Run notebooks and store their outputs: python -m tests.tools.run_notebooks [NOTEBOOK...]

Widgets are left out, so that every viewer shows each panel's picture.
"""

import base64
import struct
import sys
import zlib
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from rmlab.lab.stored_outputs import keep_pictures
from rmlab.shipped import NOTEBOOKS

ALL = sorted([*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("[!.]*/*.ipynb")])


def run(path):
    notebook = nbformat.read(path, as_version=4)
    metadata = dict(notebook.metadata)
    NotebookClient(notebook, timeout=300, record_timing=False, store_widget_state=False).execute(cwd=str(path.parent))
    notebook.metadata = metadata
    keep_pictures({"type": "notebook", "content": notebook})
    pack_pictures(notebook)
    nbformat.write(notebook, path)


def pack_pictures(notebook):
    """The renderer compresses for speed. The same pixels fit in a third of the room."""
    for data in (output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())):
        if "image/png" in data:
            data["image/png"] = base64.b64encode(packed(base64.b64decode(data["image/png"]))).decode()


def packed(png):
    kept, pixels, place = png[:8], b"", 8
    while place < len(png):
        length, kind = struct.unpack_from(">I4s", png, place)
        if kind == b"IDAT":
            pixels += png[place + 8 : place + 8 + length]
        elif kind != b"IEND":
            kept += png[place : place + 12 + length]
        place += 12 + length
    for kind, body in ((b"IDAT", zlib.compress(zlib.decompress(pixels), 9)), (b"IEND", b"")):
        kept += struct.pack(">I4s", len(body), kind) + body + struct.pack(">I", zlib.crc32(kind + body))
    return kept


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or ALL):
        try:
            run(path)
        except CellExecutionError as error:
            sys.exit(f"{path}: {error.ename}: {error.evalue}")
