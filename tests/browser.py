"""A real JupyterLab and a real Chromium, for tests, benchmarks and screenshots."""

import asyncio
import atexit
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

PAINTS = "index => Number(document.querySelectorAll('.rmlab-chart')[index]?.dataset.paints ?? 0)"


def chromium_path():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not path:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("there is no Chromium on PATH")
    return path


@cache
def start_browser():
    """The one Chromium of this process, and the event loop that Playwright drives it with."""
    path = chromium_path()
    playwright = sync_playwright().start()
    loop = asyncio.get_running_loop()

    @atexit.register
    def stop():
        asyncio._set_running_loop(loop)
        playwright.stop()

    return playwright.chromium.launch(executable_path=path, args=["--disable-quic"]), loop


@contextmanager
def shared_browser():
    """Playwright leaves its loop marked as running, which would stop other tests from running theirs. So we unmark it."""
    outer_loop = asyncio._get_running_loop()
    try:
        browser, loop = start_browser()
        asyncio._set_running_loop(loop)
        yield browser
    finally:
        asyncio._set_running_loop(outer_loop)


@contextmanager
def browser_page(width=1280, height=900, **options):
    """A page with cookies and storage of its own, that can reach only this machine. `page.outside` lists what it tried besides."""
    with (
        shared_browser() as browser,
        browser.new_context(viewport={"width": width, "height": height}, **options) as context,
    ):
        page = context.new_page()
        page.set_default_timeout(90_000)
        page.outside, page.errors = [], []

        def refuse(route):
            page.outside.append(route.request.url)
            route.abort()

        page.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), refuse)
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        yield page


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def server(arguments, home, command=(sys.executable, "-m", "rmlab"), cwd=None):
    """Run one of rmlab's servers with settings of its own, and give the address that it prints, token and all."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    home = Path(home)
    folders = {f"JUPYTER_{name}_DIR": str(home / name.lower()) for name in ("CONFIG", "DATA", "RUNTIME")}
    log = home / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, *map(str, arguments), "--no-browser", f"--port={port}"],
            stdin=subprocess.DEVNULL, stdout=output, stderr=output, cwd=cwd or home, env=os.environ | folders,
        )  # fmt: skip
    try:
        deadline = time.monotonic() + 90
        while not ((found := re.search(rf"http://127\.0\.0\.1:{port}\S*token=\w+", log.read_text())) and listens(port)):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield found[0]
    finally:
        process.terminate()
        process.wait(30)


def make_live(page):
    """Press the notebook's own button, and wait for the first chart."""
    page.get_by_text(re.compile(r"Python 3.*\| Idle")).wait_for()
    page.get_by_role("button", name="Make the controls live").locator("visible=true").click()
    page.get_by_role("button", name="Run Once").click()
    page.wait_for_function(f"({PAINTS})(0) > 0")


def slider(page, label):
    return page.locator(".widget-slider", has=page.get_by_text(label, exact=True)).first.locator(".noUi-handle")


def repaints(page, action, index=0):
    """Do something, wait for a chart to repaint, and say whether its picture changed."""
    picture = "index => document.querySelectorAll('.rmlab-chart')[index].querySelector('canvas').toDataURL()"
    before, paints = page.evaluate(picture, index), page.evaluate(PAINTS, index)
    action()
    page.wait_for_function(f"({PAINTS})({index}) > {paints}")
    return page.evaluate(picture, index) != before
