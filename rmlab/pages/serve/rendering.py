"""Run a notebook for one pupil, and give its page piece by piece."""

import posixpath
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import AsyncExitStack
from typing import Any

from jinja2 import FileSystemBytecodeCache
from voila.exporter import VoilaMarkdownRenderer
from voila.notebook_renderer import NotebookRenderer

from rmlab.pages.serve.course import describe, has_code
from rmlab.pages.serve.seats import Seat

# Otherwise every pupil's kernel would open the teacher's own history of commands, and print its notices to the teacher.
_FOR_A_PYTHON_KERNEL = ["--HistoryManager.enabled=False", "--IPKernelApp.log_level=ERROR"]


class MarkdownWithLinkedPictures(VoilaMarkdownRenderer):  # type: ignore[misc]
    """A renderer of Markdown that leaves each picture as a link.

    Voila's own puts into the page any file that an image names, and looks for it in the top folder only.
    """

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return str(super(VoilaMarkdownRenderer, self).image(text, url, title))


class LessonPage(NotebookRenderer):  # type: ignore[misc]
    """One visit to a notebook. A page with no code, such as the glossary, needs no seat and gets no kernel."""

    def __init__(self, server: Any, address: str, page_config: dict[str, Any]) -> None:
        super().__init__(
            voila_configuration=server.voila_configuration,
            traitlet_config=server.config,
            notebook_path=address,
            template_paths=server.template_paths,
            contents_manager=server.contents_manager,
            kernel_spec_manager=server.kernel_spec_manager,
            base_url=server.base_url,
            page_config=page_config,
        )
        self._server = server
        self._when_done = AsyncExitStack()
        self.seat: Seat | None = None
        self.executor: Any = None

    async def read(self) -> None:
        """Read the notebook afresh for this visit, so that a teacher can mend a lesson while the class sits."""
        await self.initialize()
        self.resources["title"] = describe(self.notebook, self.resources["metadata"]["name"]).title
        self.resources["has_index"] = self._server.course.has_index
        # Compiling the templates afresh for each pupil would hold up all the others.
        self.exporter.environment.bytecode_cache = FileSystemBytecodeCache(self._server.connection_dir)
        if not has_code(self.notebook):
            self.page_config["federated_extensions"] = []  # Those that show widgets would look for a kernel.

    async def pieces(self) -> AsyncGenerator[str, None]:
        """Run the notebook, and yield its HTML until it ends or the pupil leaves."""
        async with self._when_done:
            async for html, _ in self.generate_content_generator():
                if self.seat and self.seat.is_left:
                    raise ConnectionAbortedError
                yield html
        if self.seat:
            self.seat.is_loading, self.seat.last_seen = False, time.monotonic()

    async def _jinja_kernel_start(self, nb: Any, kernel_id: str | None, kernel_future: None) -> str:
        """Wait for a turn, and start the pupil's kernel.

        The template calls this once the top of the page has been sent, so a pupil sees that he is waiting.

        Pupils take turns. If a whole class started together, all would be ready as late as the last.
        """
        if not self.seat:
            return ""
        await self._when_done.enter_async_context(self._server.turns)
        self._when_done.callback(self._hang_up)
        kernel_id = await self._server.seats.start_kernel(
            self.seat,
            kernel_name=nb.metadata.kernelspec.name,
            path=posixpath.dirname(self.notebook_path),
            extra_arguments=_FOR_A_PYTHON_KERNEL if nb.metadata.kernelspec.language == "python" else [],
        )
        if not kernel_id:
            raise ConnectionAbortedError
        await super()._jinja_kernel_start(nb, kernel_id, self._server.kernel_manager.get_kernel(kernel_id))
        return str(kernel_id)

    async def _jinja_cell_generator(self, nb: Any, kernel_id: str) -> AsyncIterator[Any]:
        if self.seat:
            async for cell in super()._jinja_cell_generator(nb, kernel_id):
                yield cell
        else:
            for cell in nb.cells:
                if cell.cell_type != "code":
                    yield cell

    def _hang_up(self) -> None:
        """Close Voila's line to the kernel, which it does itself only if it reaches the end of the notebook."""
        if self.executor and self.executor.kc:
            self.executor.kc.stop_channels()
