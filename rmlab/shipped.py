"""Locate the data and the notebooks that come with rmlab, in a checkout or in an installed package."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = not (_PACKAGE / "data").is_dir()
HOME = _PACKAGE.parent if IN_CHECKOUT else _PACKAGE
DATA = HOME / "data"
NOTEBOOKS = HOME / "notebooks"

PathLike = str | os.PathLike[str]
