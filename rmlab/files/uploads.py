"""Turn an upload, which is a name and some bytes, into a file that the readers can open."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rmlab.core.tables.file_stems import file_stem

_LONGEST_SUFFIX = 9


def upload_name(name: str) -> str:
    """Turn the name that a browser gives a file into one that is safe on any system."""
    return file_stem(Path(name).stem) + Path(name).suffix[:_LONGEST_SUFFIX]


@contextmanager
def temporary_file(name: str, data: bytes) -> Iterator[Path]:
    """Put some bytes in a file of this name for as long as a reader needs it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(data)
        yield path
