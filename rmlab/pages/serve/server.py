"""Run the server of a course: Voila's kernels and scripts, with our pages in place of its own."""

import asyncio
import logging
import mimetypes
import os
import re
import socket
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import jinja2
import psutil
from jupyter_server.utils import url_path_join
from nbclient.exceptions import DeadKernelError
from tornado.httputil import HTTPServerRequest
from tornado.ioloop import IOLoop, PeriodicCallback
from tornado.routing import Matcher
from voila.app import Voila
from voila.shutdown_kernel_handler import VoilaShutdownKernelHandler
from voila.static_file_handler import AllowListFileHandler

from rmlab import limits
from rmlab.errors import InputError
from rmlab.files.home import SERVED
from rmlab.files.notebooks import LAB_ONLY, PICTURE_TYPES
from rmlab.lab.launch import with_defaults
from rmlab.pages.serve.course import Course, read_course
from rmlab.pages.serve.handlers import IndexHandler, LeavingHandler, LessonHandler, PictureHandler, PresenceHandler
from rmlab.pages.serve.seats import Seats
from rmlab.shipped import DATA

_TEMPLATES = DATA / "lab" / "served"
_EVERY_ADDRESS = ("", "0.0.0.0")
_FILES_FOR_THE_SERVER = 256
_FILES_FOR_A_PUPIL = 32


def serve(source: Path, options: list[str], *, pupils: int = limits.USUAL_PUPILS, room: bool = False) -> None:
    """Run Voila on a folder or a notebook until it is stopped: with no code in view, and with a token.

    It listens on 127.0.0.1, unless a `room` is to be let in.
    """
    course = read_course(source)
    # Windows' registry may call a script plain text, and then the browser refuses to run it.
    for suffix, kind in ({".js": "text/javascript", ".css": "text/css"} | PICTURE_TYPES).items():
        mimetypes.add_type(kind, suffix)
    defaults = {
        "Voila.ip": "0.0.0.0" if room else "127.0.0.1",
        "Voila.auto_token": "True",
        "Voila.log_level": "ERROR",
        "TagRemovePreprocessor.remove_cell_tags": LAB_ONLY,
        "VoilaConfiguration.allow_template_override": "NO",
        "VoilaExporter.markdown_renderer_class": "rmlab.pages.serve.rendering.MarkdownWithLinkedPictures",
        "VoilaExecutor.cell_error_instruction": "The lesson stops here. Please tell your teacher.",
        "MappingKernelManager.allow_tracebacks": "False",
        # To buffer, Jupyter keeps a closed page's four sockets, and never lets them go if its kernel is already ending.
        "MappingKernelManager.buffer_offline_messages": "False",
        # A kernel that started afresh would have none of the page's controls.
        "KernelManager.autorestart": "False",
    }
    server = LessonServer.instance(course=course, pupils=pupils)
    server.initialize(with_defaults(options, defaults))
    # Each pupil's kernel inherits these. A class keeps every core busy, and BLAS's spare threads would spin on them.
    os.environ[SERVED] = "1"
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    server.start()


class _Exactly(Matcher):
    """A matcher of one address, however the browser has escaped its letters."""

    def __init__(self, address: str) -> None:
        self._address = address

    def match(self, request: HTTPServerRequest) -> dict[str, Any] | None:
        return {} if unquote(request.path) == self._address else None


class LessonServer(Voila):  # type: ignore[misc]
    """Voila, serving one course to so many pupils at once. `turns` limits how many lessons start together."""

    def __init__(self, course: Course, pupils: int, **options: Any) -> None:
        super().__init__(**options)
        self.course, self.pupils = course, pupils
        self.turns = asyncio.Semaphore(2 * (os.cpu_count() or 1))

    def parse_command_line(self, argv: list[str]) -> None:
        super().parse_command_line(argv)
        if self.extra_args:
            raise InputError(f"{self.extra_args[0]} is one too many; serve one folder or one notebook")
        if not 0 < self.port < 2**16:
            raise InputError(f"there is no port {self.port}; give one from 1 to 65535, such as 8866")
        self.root_dir = str(self.course.folder)

    def setup_template_dirs(self) -> None:
        super().setup_template_dirs()
        self.template_paths.insert(0, str(_TEMPLATES))

    def init_settings(self) -> dict[str, Any]:
        """Set up the seats, quieten the log, and put our pages in place of Jupyter's."""
        settings: dict[str, Any] = super().init_settings()
        _allow_open_files(_FILES_FOR_THE_SERVER + self.pupils * _FILES_FOR_A_PUPIL)
        self.seats = Seats(self.pupils, self.kernel_manager)
        roll_call = PeriodicCallback(self.seats.call_the_roll, 1000)
        IOLoop.current().add_callback(roll_call.start)
        self.log.addFilter(_is_worth_telling)
        if self.log_level >= logging.ERROR:  # Tornado would report each pupil who is turned away as an error.
            logging.getLogger("tornado.access").setLevel(logging.CRITICAL)
            logging.getLogger("tornado.general").setLevel(logging.ERROR)
        return settings | {
            # Jupyter's own pages for the token and for errors speak to a programmer.
            "jinja2_env": jinja2.Environment(loader=jinja2.FileSystemLoader(_TEMPLATES), autoescape=True),
            "jinja_template_vars": {"course": self.course},
            # A browser answers these pings by itself, so a pupil who only reads stays connected.
            "ws_ping_interval": 1000 * limits.SILENT_SECONDS / 3,
            "ws_ping_timeout": 1000 * limits.SILENT_SECONDS,
        }

    def init_handlers(self) -> list[tuple[Any, ...]]:
        """Route Voila's kernels and scripts to Voila, and every other address to our handlers."""
        handlers: list[tuple[Any, ...]] = []
        for address, handler, *options in super().init_handlers():
            if handler is AllowListFileHandler:
                break  # From here on Voila's handlers list the folder, and hand out its files with no token.
            handlers.append((address, LeavingHandler if handler is VoilaShutdownKernelHandler else handler, *options))
        top = url_path_join(self.server_url, "/")
        handlers.append((f"{re.escape(top)}voila/api/seat/(.*)", PresenceHandler))
        if self.course.has_index:
            handlers.append((_Exactly(top), IndexHandler))
        else:
            handlers.append((_Exactly(top), LessonHandler, {"address": next(iter(self.course.lessons))}))
        handlers += [(_Exactly(top + address), LessonHandler, {"address": address}) for address in self.course.lessons]
        return [*handlers, (f"{re.escape(top)}(.*)", PictureHandler, {"path": self.root_dir})]

    def listen(self) -> None:
        IOLoop.current().add_callback(lambda: print(self.welcome(), flush=True))  # By then the port is known.
        super().listen()

    def launch_browser(self) -> None:
        """Open the course in the teacher's browser. Voila's own method would leave out the token."""
        address = self._link("127.0.0.1" if self.ip in _EVERY_ADDRESS else self.ip)
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    def _link(self, host: str) -> str:
        token = self.identity_provider.token
        return str(self._url(f"[{host}]" if ":" in host else host)) + (f"?token={quote(token)}" if token else "")

    def welcome(self) -> str:
        """Word what the teacher reads when the server has started."""
        lessons = list(self.course.lessons.values())
        what = f"{len(lessons)} notebooks" if len(lessons) > 1 else f'"{lessons[0].title}"'
        lines = [f"Serving {what}.", *seats_in_words(self.pupils, psutil.virtual_memory().total)]
        if self.ip in _EVERY_ADDRESS:
            lines += ["Give your pupils this link (if there are several, the one that works on their network):"]
            lines += [f"    {self._link(host)}" for host in _addresses_on_the_network()]
        elif self.ip in ("127.0.0.1", "localhost", "::1"):
            lines += ["This link works only on this computer. To let a class in, start again with --room."]
            lines += [f"    {self._link(self.ip)}"]
        else:
            lines += ["Give your pupils this link:", f"    {self._link(self.ip)}"]
        return "\n".join([*lines, "Press Ctrl-C to stop."])


def seats_in_words(pupils: int, memory: int) -> list[str]:
    """Say how much memory the seats take, and whether they fit. `memory` is all the bytes that the computer has."""
    needed = limits.SERVER_BYTES + pupils * limits.PUPIL_BYTES
    lines = [
        f"It seats {pupils} {'pupil' if pupils == 1 else 'pupils'} at once, which takes about {needed / 2**30:.1f} GB "
        f"of this computer's {memory / 2**30:.0f} GB of memory. --pupils changes that."
    ]
    fitting = max(memory - limits.SYSTEM_BYTES - limits.SERVER_BYTES, 0) // limits.PUPIL_BYTES
    if pupils > fitting:
        lines.append(f"That is too much for this computer, which has room for about {fitting}.")
    return [*lines, "For a larger class, rmlab publish makes a site that any number can read."]


def _allow_open_files(needed: int) -> None:
    """Raise the limit on open files. Each connection counts as one, and a Mac allows only 256 unless it is asked."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if allowed != resource.RLIM_INFINITY and allowed < needed:
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (needed if most == resource.RLIM_INFINITY else min(needed, most), most)
            )


def _addresses_on_the_network() -> list[str]:
    found = [
        each.address
        for addresses in psutil.net_if_addrs().values()
        for each in addresses
        if each.family == socket.AF_INET and not each.address.startswith(("127.", "169.254."))
    ]
    return found or [socket.gethostname()]


def _is_worth_telling(record: logging.LogRecord) -> bool:
    """Filter the log. A kernel that we end, because its pupil left while it was starting or working, is no error."""
    has_died = record.exc_info and isinstance(record.exc_info[1], DeadKernelError)
    return not has_died and "Kernel died" not in record.getMessage()
