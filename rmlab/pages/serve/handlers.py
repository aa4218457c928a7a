"""Answer a pupil's browser with the index, a lesson, a picture, or a polite refusal."""

import time
from contextlib import aclosing

from jupyter_server.base.handlers import APIHandler, AuthenticatedFileHandler, JupyterHandler
from tornado import web
from tornado.ioloop import IOLoop
from voila.utils import get_page_config

from rmlab.pages.serve.course import has_code
from rmlab.pages.serve.rendering import LessonPage
from rmlab.pages.serve.seats import Seat

_RETRY_SECONDS = 20
# The browser may ask only this server, whatever a lesson names. Not every browser counts a websocket as 'self'.
_NO_NETWORK = "default-src 'self' data: blob: ws: wss: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'self'"


class _PageHandler(JupyterHandler):
    """A handler that answers with one of our page templates."""

    def finish_with(self, template: str, **values: object) -> None:
        self.finish(self.render_template(template, **values))  # type: ignore[no-untyped-call]


class IndexHandler(_PageHandler):
    """The page that lists the course's lessons."""

    @web.authenticated
    def get(self) -> None:
        self.finish_with("contents.html")


class LessonHandler(_PageHandler):
    """The handler of one lesson's address."""

    content_security_policy = _NO_NETWORK

    def initialize(self, address: str) -> None:
        self._address, self._server = address, self.settings["voila"]
        self._seat: Seat | None = None
        self._has_gone = False

    @web.authenticated
    async def get(self) -> None:
        """Seat the pupil if the lesson has code, and send it; or say that the class is full."""
        # Reading this sets the cookie without which Jupyter refuses the page's word that the pupil is leaving.
        self.xsrf_token  # noqa: B018
        self.set_header("Cache-Control", "no-store")
        server = self._server
        page = LessonPage(
            server, self._address, get_page_config(self.base_url, self.settings, self.log, server.voila_configuration)
        )
        await page.read()
        if has_code(page.notebook):
            page.seat = self._seat = await server.seats.take(self.current_user.username)
            if not self._seat:
                self._turn_away()
                return
            if self._has_gone:  # He did not wait for it.
                await server.seats.leave(self._seat)
                return
        await self._send(page)

    def _turn_away(self) -> None:
        self.set_status(503)
        self.set_header("Retry-After", _RETRY_SECONDS)
        self.finish_with("full.html", seats=self._server.seats.most, seconds=_RETRY_SECONDS)

    async def _send(self, page: LessonPage) -> None:
        """Send a page piece by piece as its cells run. If that fails, give up the seat and say so."""
        try:
            async with aclosing(page.pieces()) as pieces:
                async for html in pieces:
                    self.write(html)
                    self.flush()  # Not waited for, or a browser that has vanished would keep its turn and its seat.
        except Exception:  # A kernel that is ended while it starts or works fails in many ways.
            if not (self._seat and self._seat.is_left):
                self.log.exception("%s could not be shown.", self._address)
            self._leave()
            self.finish_with("interrupted.html")

    def _leave(self) -> None:
        if self._seat:
            IOLoop.current().add_callback(self._server.seats.leave, self._seat)

    def on_connection_close(self) -> None:
        """Give up the seat of a pupil who has left while the page was still loading."""
        self._has_gone = True
        self._leave()


class PresenceHandler(APIHandler):
    """The handler that tells a page whether it still has its seat.

    Asking also keeps the seat while the page's scripts load on a slow network.
    """

    @web.authenticated
    def get(self, kernel_id: str) -> None:
        if seat := self.settings["voila"].seats.with_kernel(kernel_id):
            seat.last_seen = time.monotonic()
        self.finish({"seated": seat is not None})


class LeavingHandler(APIHandler):
    """The handler of a page's word that it is closing.

    It may say so twice, or after its seat has gone to the pupil's next page.
    """

    @web.authenticated
    async def post(self, kernel_id: str) -> None:
        seats = self.settings["voila"].seats
        if seat := seats.with_kernel(kernel_id):
            await seats.leave(seat)
        self.set_status(204)
        self.finish()


class PictureHandler(AuthenticatedFileHandler):
    """The handler of every other address, which serves only the course's pictures.

    The answer never says whether a file exists.
    """

    def check_xsrf_cookie(self) -> None:
        """Check nothing. Jupyter would refuse a typed address before we could say politely that it is not served."""

    def parse_url_path(self, url_path: str) -> str:
        if not self.settings["voila"].course.has_picture(url_path):
            raise web.HTTPError(404)
        return super().parse_url_path(url_path)
