"""Locate the data and the notebooks that come with rmlab, in a checkout or in an installed package, and read the data."""

import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = not (_PACKAGE / "data").is_dir()
HOME = _PACKAGE.parent if IN_CHECKOUT else _PACKAGE
DATA = HOME / "data"
NOTEBOOKS = HOME / "notebooks"

PathLike = str | os.PathLike[str]


@cache
def shipped_data(file: PathLike) -> dict[str, Any]:
    """Parse a TOML file in `DATA`, once. All callers share the result, so none may change it."""
    return tomllib.loads((DATA / file).read_text("utf-8"))
