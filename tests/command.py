"""Run the rmlab command in this process."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

import pytest

from rmlab.cli import main


class Done(NamedTuple):
    status: int
    out: str
    err: str


def rmlab(*arguments, encoding="utf-8"):
    """Its streams are as Python makes them when they are redirected to files."""
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding, errors) for errors in ("strict", "backslashreplace"))
    with (
        patch.multiple(sys, argv=["rmlab", *map(str, arguments)], excepthook=sys.excepthook),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        main()
    for stream in (out, err):
        stream.seek(0)
    return Done(stop.value.code, out.read(), err.read())
