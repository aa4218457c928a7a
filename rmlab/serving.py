"""Voila as `rmlab serve` runs it: with no request to the network, and with its pictures behind the token."""

from typing import Any

from jupyter_server.base.handlers import AuthenticatedFileHandler
from voila.app import Voila
from voila.static_file_handler import AllowListFileHandler

from rmlab.files import DATA


class PictureHandler(AllowListFileHandler, AuthenticatedFileHandler):  # type: ignore[misc]
    """Voila's own handler hands out each file on its list to anyone who asks."""


class LessonServer(Voila):  # type: ignore[misc]
    def setup_template_dirs(self) -> None:
        super().setup_template_dirs()
        self.template_paths.insert(0, str(DATA / "lab"))

    def init_handlers(self) -> list[tuple[Any, ...]]:
        return [
            (address, PictureHandler if handler is AllowListFileHandler else handler, *options)
            for address, handler, *options in super().init_handlers()
        ]
