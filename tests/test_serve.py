"""`rmlab serve`, as a teacher and a class meet it."""

import asyncio
import http.cookiejar
import io
import json
import os
import re
import runpy
import socket
import sys
import time
import urllib.error
import urllib.request
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace
from uuid import uuid4

import nbformat
import psutil
import pytest
from tornado.websocket import websocket_connect

from rmlab import limits
from rmlab.files.notebooks import find_to_show, notebook_folder
from rmlab.pages.serve.course import Lesson, read_course
from rmlab.pages.serve.seats import Seats
from rmlab.pages.serve.server import LessonServer, seats_in_words
from rmlab.shipped import NOTEBOOKS
from tests.browser import PAINTS, browser_page, repaints, server, slider
from tests.command import rmlab
from tests.helpers import table_text
from tests.publishing import files_in, notebook

STRANGER = urllib.request.build_opener(urllib.request.ProxyHandler({}))
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
PAGES_OF_TEXT = "## Reading\n\n" + "A paragraph to read.\n\n" * 80
BUTTON = """import ipywidgets
button = ipywidgets.Button(description="Press")
button.on_click(lambda _: setattr(button, "description", "Pressed"))
button"""


@contextmanager
def serving(source, *options, first=""):
    """A server that runs the code `first` before it starts. `kernels()` gives the ids of its kernels' processes."""
    home, before = source.parent, psutil.Process().children()
    command = [sys.executable, "-c", f"import rmlab.cli\n{first}\nrmlab.cli.main()"]
    with server(["serve", source, *options], home, command) as url:
        (process,) = (each for each in psutil.Process().children() if each not in before and "-c" in each.cmdline())
        yield SimpleNamespace(
            url=url,
            address=url.split("?")[0],
            process=process,
            said=(home / "server.log").read_text,
            kernels=lambda: {kernel.pid for kernel in process.children()},
        )


def soon(is_so, seconds=20):
    deadline = time.monotonic() + seconds
    while not is_so() and time.monotonic() < deadline:
        time.sleep(0.05)
    return is_so()


def fetch(url, browser=STRANGER):
    """The status and the text of a page, for a browser that runs no script."""
    try:
        with browser.open(url) as answer:
            return answer.status, answer.read().decode()
    except urllib.error.HTTPError as refusal:
        with refusal:
            return refusal.code, refusal.read().decode()


def with_the_token(url):
    cookies = urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), cookies)
    assert fetch(url, browser)[0] == 200
    return browser


def presses(page):
    page.get_by_role("button", name="Press", exact=True).click()
    page.get_by_role("button", name="Pressed").wait_for()


# The command.


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ("lern", 1, "there is no folder or notebook lern here or in the lab; did you mean learn?"),
        ("some/where", 1, "where cannot be read: No such file"),
        ("empty", 1, "empty holds no notebook"),
        ("damaged", 1, "b.ipynb is not a Jupyter notebook"),
        ("course --pupils 0", 2, "--pupils"),
        ("course --pupils many", 2, "--pupils"),
        ("course --pupils 100000", 2, "--pupils"),
        ("course empty", 1, "empty is one too many"),
        ("course --port=70000", 1, "there is no port 70000"),
    ],
)
def test_a_mistake_is_a_clear_error(tmp_path, monkeypatch, arguments, status, said):
    monkeypatch.chdir(tmp_path)
    for path in ("course/a", "damaged/a", "empty/.ipynb_checkpoints/a"):
        notebook(tmp_path / f"{path}.ipynb", "# A")
    (tmp_path / "damaged" / "b.ipynb").write_text("{")
    done = rmlab("serve", *arguments.split())
    LessonServer.clear_instance()
    assert (done.status, said in done.err) == (status, True), done.err


def test_learn_is_the_labs_folder_and_before_there_is_a_lab_it_is_ours(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert find_to_show("learn") == NOTEBOOKS / "learn"
    lab = notebook_folder(None)
    assert find_to_show("learn") == lab / "learn"


def test_a_lesson_is_listed_by_its_first_heading_and_its_first_two_sentences(tmp_path):
    notebook(
        tmp_path / "2.ipynb",
        "# 2. Is *plate* `good`?\n\n| a |\n|-|\n\nSee [this](a.ipynb).\nIt is **short**! Not this.",
    )
    notebook(tmp_path / "1 bare.ipynb", "1 + 1")
    assert list(read_course(tmp_path).lessons.items()) == [
        ("1 bare.ipynb", Lesson("1 bare", "")),
        ("2.ipynb", Lesson("2. Is plate good?", "See this. It is short!")),
    ]


def test_a_class_of_thirty_fits_a_laptop_of_8_gb_and_a_smaller_one_is_warned():
    assert limits.USUAL_PUPILS > 30
    assert "too much" not in " ".join(seats_in_words(limits.USUAL_PUPILS, 8 * 2**30))
    assert "too much for this computer" in " ".join(seats_in_words(limits.USUAL_PUPILS, 4 * 2**30))


@pytest.mark.parametrize(("platform", "most"), [("win32", 35), ("darwin", 100), ("linux", 100)])
def test_windows_seats_no_more_pupils_than_it_has_sockets_for(monkeypatch, platform, most):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        there = runpy.run_path(limits.__file__)
    assert there["USUAL_PUPILS"] <= there["PUPILS"] == most


def test_a_room_is_given_the_computers_address_on_its_network(tmp_path, monkeypatch):
    addresses = [SimpleNamespace(family=socket.AF_INET, address=each) for each in ("127.0.0.1", "192.0.2.7")]
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: {"wifi": addresses})
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def only_welcome(self):
        self.identity_provider = SimpleNamespace(token=self.token)
        print(self.welcome())

    monkeypatch.setattr(LessonServer, "start", only_welcome)
    done = rmlab("serve", notebook(tmp_path / "a.ipynb", "# A"), "--room", "--token=red-dragon")
    LessonServer.clear_instance()
    assert re.findall(r"http\S+", done.out) == ["http://192.0.2.7:8866/?token=red-dragon"]


# Seats, with kernels that are only counted.


class Kernels(set):
    started = most = 0

    async def start_kernel(self):
        self.started += 1
        kernel_id = str(self.started)
        self.add(kernel_id)
        self.most = max(self.most, len(self))
        await asyncio.sleep(0.01)
        return kernel_id

    async def shutdown_kernel(self, kernel_id, now):
        await asyncio.sleep(0.02)
        self.remove(kernel_id)


async def opens(seats, pupil):
    if seat := await seats.take(pupil):
        await seats.start_kernel(seat)
    return seat


@pytest.mark.parametrize("says_so_first", [True, False])
def test_when_a_full_class_presses_next_each_keeps_his_seat_and_none_has_two_kernels(says_so_first):
    async def lesson():
        kernels = Kernels()
        seats = Seats(30, kernels)
        first = await asyncio.gather(*(opens(seats, f"pupil {number}") for number in range(40)))
        assert [seat is not None for seat in first] == [True] * 30 + [False] * 10
        leaving = [seats.leave(seat) for seat in first[:30]]
        arriving = [opens(seats, "stranger"), *(opens(seats, seat.pupil) for seat in first[:30])]
        if says_so_first:
            stranger, *second = (await asyncio.gather(*leaving, *arriving))[30:]
        else:
            stranger, *second = (await asyncio.gather(*arriving, *leaving))[:31]
        assert (stranger, kernels.most) == (None, 30)
        assert kernels == {seat.kernel_id for seat in second} == set(map(str, range(31, 61)))

    asyncio.run(lesson())


def test_a_second_tab_has_a_seat_only_until_another_pupil_needs_it():
    async def lesson():
        kernels = Kernels()
        seats = Seats(2, kernels)
        older, newer = await opens(seats, "Ann"), await opens(seats, "Ann")
        assert len(kernels) == 2
        bob = await opens(seats, "Bob")
        assert (older.is_left, kernels, kernels.most) == (True, {newer.kernel_id, bob.kernel_id}, 2)
        assert await opens(seats, "Cat") is None

    asyncio.run(lesson())


def test_a_pupil_who_reloads_again_and_again_has_one_kernel():
    async def lesson():
        kernels = Kernels()
        seats = Seats(1, kernels)
        await opens(seats, "Ann")
        *_, last = await asyncio.gather(*(opens(seats, "Ann") for _ in range(5)))
        assert (kernels, kernels.most) == ({last.kernel_id}, 1)

    asyncio.run(lesson())


# A course whose lessons are quick to start.


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    """Two seats, and seconds in place of minutes."""
    folder = tmp_path_factory.mktemp("school") / "first-steps"
    links = "[Next](<2 för %232.ipynb>) [Far](2%20f%C3%B6r%20%232.ipynb#the-end) "
    links += "[Term](more/glossary.ipynb#Last-word) [Post](../posts/a.ipynb)"
    notebook(folder / "1.ipynb", f"# One & <only\n\nIt begins.\n\n{links}", BUTTON)
    notebook(folder / "2 för #2.ipynb", "# Two", BUTTON, PAGES_OF_TEXT, "## The end", PAGES_OF_TEXT)
    notebook(folder / "3.ipynb", "# Broken", "import os; open(os.path.abspath('a secret'))")
    notebook(folder / "4.ipynb", "# Slow", "import time; open('begun', 'w').close(); time.sleep(300)")
    pictures = "![beside](map.svg) ![above](../map.svg) ![rules](../rules.toml) $x^2$"
    notebook(
        folder / "more" / "glossary.ipynb", f"# Glossary\n{pictures}", PAGES_OF_TEXT, "## Last word", PAGES_OF_TEXT
    )
    notebook(folder / ".ipynb_checkpoints" / "1-checkpoint.ipynb", "# precious")
    notebook(folder.parent / "posts" / "a.ipynb", "# precious")
    for path in ("rules.toml", "mace.csv", ".hidden.svg", ".ipynb_checkpoints/map.svg", "../outside.svg"):
        (folder / path).write_text("precious")
    (folder / "map.svg").write_text(PICTURE)
    (folder / "more" / "map.svg").write_text(PICTURE.replace('"9"', '"7"'))
    (folder / "out.svg").symlink_to(folder.parent / "outside.svg")
    (folder / "rules.svg").symlink_to(folder / "rules.toml")
    quick = "from rmlab import limits; limits.SILENT_SECONDS, limits.ABSENT_SECONDS, limits.SEAT_KEPT_SECONDS = 3, 6, 1"
    if sys.platform == "linux":
        quick += "; import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (256, 1024))"  # As on a Mac.
    with serving(folder, "--pupils", "2", first=quick) as served:
        served.folder = folder
        yield served


@pytest.fixture
def course(school):
    assert soon(lambda: not school.kernels())
    return school


def opens_lesson_one(course):
    """The id of the kernel that a browser which runs no script is given."""
    return re.search(r'"kernelId": "(.*?)"', fetch(course.url.replace("?", "1.ipynb?"))[1])[1]


@pytest.mark.slow
def test_the_teacher_is_told_the_seats_and_their_memory(course):
    assert re.search(r"Serving 5 notebooks.\nIt seats 2 pupils at once, which takes about 0\.\d GB", course.said())


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells another process's limits")
def test_the_server_may_open_enough_connections_for_its_seats(course):
    assert course.process.rlimit(psutil.RLIMIT_NOFILE)[0] > 256


@pytest.mark.slow
def test_a_pupil_goes_from_the_link_through_the_course_and_leaves_no_kernel_behind(course):
    def is_at_the_top(heading):
        page.wait_for_function(
            "each => each.offsetHeight && Math.abs(each.getBoundingClientRect().top) < 60",
            arg=page.locator("h2", has_text=heading).element_handle(),
        )

    with browser_page() as page:
        page.goto(course.url)
        assert page.title() == "First steps"
        assert page.locator("li a").all_inner_texts() == ["One & <only", "Two", "Broken", "Slow", "Glossary"]
        assert (page.locator("li p").first.inner_text(), course.kernels()) == ("It begins.", set())
        page.get_by_role("link", name="One").click()
        presses(page)
        assert page.title() == "One & <only"
        for move in (page.get_by_role("link", name="Next").click, page.reload, page.go_back):
            before = course.kernels()
            move()
            presses(page)
            assert len(course.kernels()) == 1
            assert course.kernels() != before
        page.get_by_role("link", name="Far").click()
        is_at_the_top("The end")
        page.go_back()
        page.get_by_role("link", name="Term").click()
        is_at_the_top("Last word")
        assert soon(lambda: not course.kernels(), seconds=4)
        widths = [
            page.get_by_alt_text(name).evaluate("each => each.naturalWidth") for name in ("beside", "above", "rules")
        ]
        assert widths == [7, 9, 0]
        page.locator("mjx-container").wait_for()
        page.get_by_role("link", name="All lessons").click()
        page.get_by_role("link", name="One").click()
        presses(page)
        page.get_by_role("link", name="Post").click()
        page.get_by_role("link", name="See all the lessons").wait_for()
        assert (page.outside, page.errors) == ([], [])


@pytest.mark.slow
def test_a_pupil_who_only_reads_keeps_his_kernel_until_he_closes_the_tab(course):
    with browser_page() as page:
        page.goto(course.url.replace("?", "1.ipynb?"))
        page.get_by_role("button", name="Press").wait_for()
        page.route("**/api/seat/*", lambda route: None)  # A browser may stop the timers of a tab that is out of view.
        page.wait_for_timeout(11_000)  # Longer than a silence and an absence together.
        presses(page)
        page.close(run_before_unload=True)
        assert soon(lambda: not course.kernels(), seconds=4)


@pytest.mark.slow
def test_a_page_whose_kernel_has_died_says_so(course):
    with browser_page() as page:
        page.goto(course.url.replace("?", "1.ipynb?"))
        presses(page)
        psutil.Process(*course.kernels()).kill()
        page.get_by_role("link", name="Load the lesson again").click()
        presses(page)


@pytest.mark.slow
def test_a_kernel_ends_when_its_browser_falls_silent(course):
    address, token = course.url.split("/?")
    kernel = opens_lesson_one(course)
    host = address.removeprefix("http://")
    with socket.create_connection(("127.0.0.1", int(host.split(":")[1]))) as line:
        line.sendall(
            f"GET /api/kernels/{kernel}/channels?{token} HTTP/1.1\r\nHost: {host}\r\nConnection: Upgrade\r\n"
            "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
        )
        assert b"101 Switching" in line.recv(100)
        assert soon(lambda: not course.kernels(), seconds=30)


@pytest.mark.slow
def test_a_kernel_ends_when_its_pupil_leaves_while_the_lesson_is_loading(course):
    said = course.said()
    for has_got_so_far in (course.kernels, (course.folder / "begun").exists):
        with STRANGER.open(course.url.replace("?", "4.ipynb?")):
            assert soon(has_got_so_far, seconds=60)
        assert soon(lambda: not course.kernels(), seconds=4)
    time.sleep(2)  # Jupyter takes a second to see that a kernel has gone.
    assert course.said() == said


@pytest.mark.slow
def test_of_five_who_arrive_together_two_are_seated_until_they_turn_out_never_to_connect(course):
    lesson = course.url.replace("?", "1.ipynb?")
    with ThreadPoolExecutor(5) as pupils:
        answers = sorted(pupils.map(fetch, [lesson] * 5))
    assert [status for status, _ in answers] == [200, 200, 503, 503, 503]
    assert all(words in answers[-1][1] for words in ("The class is full", "try again", "rmlab publish"))
    assert fetch(course.url.replace("?", "more/glossary.ipynb?"))[0] == 200
    assert soon(lambda: not course.kernels())
    assert fetch(lesson)[0] == 200


async def line_to_the_kernel(course, kernel):
    """A websocket such as a page has, over which the kernel has answered."""
    line = await websocket_connect(
        course.url.replace("http", "ws", 1).replace("?", f"api/kernels/{kernel}/channels?session_id=page&")
    )
    header = {"msg_id": uuid4().hex, "msg_type": "kernel_info_request", "session": "page", "version": "5.3"}
    question = {"channel": "shell", "header": header, "parent_header": {}, "metadata": {}, "content": {}}
    await line.write_message(json.dumps(question))
    async with asyncio.timeout(60):
        while json.loads(await line.read_message())["msg_type"] != "kernel_info_reply":
            pass
    return line


@pytest.mark.slow
def test_a_pupil_whose_connection_drops_comes_back_to_the_same_kernel(course):
    async def drops_twice(kernel):
        for _ in range(2):
            (await line_to_the_kernel(course, kernel)).close()
            await asyncio.sleep(0.3)

    asyncio.run(drops_twice(opens_lesson_one(course)))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no descriptors to count")
def test_pupils_who_come_and_go_leave_no_connection_open(course):
    """A page that closes says so, and its websocket ends before its kernel does, or meanwhile, or afterwards."""

    async def closes(kernel, seconds_later):
        line = await line_to_the_kernel(course, kernel)
        goodbye = urllib.request.Request(course.url.replace("?", f"voila/api/shutdown/{kernel}?"), data=b"")
        asyncio.get_running_loop().call_later(0.02 + seconds_later, line.close)
        await asyncio.sleep(0.02)
        assert (await asyncio.to_thread(fetch, goodbye))[0] == 204
        await asyncio.sleep(0.2)

    asyncio.run(closes(opens_lesson_one(course), 0.15))  # The first visit opens what the server keeps for good.
    before = course.process.num_fds()
    for seconds_later in (-0.02, 0, 0.005, 0.01, 0.02, 0.04, 0.08, 0.15):
        asyncio.run(closes(opens_lesson_one(course), seconds_later))
    assert soon(lambda: course.process.num_fds() <= before, seconds=10), (before, course.process.num_fds())


@pytest.mark.slow
def test_a_lesson_that_fails_shows_no_traceback_and_no_path(course):
    status, page = fetch(course.url.replace("?", "3.ipynb?"))
    assert (status, "Please tell your teacher" in page) == (200, True)
    for secret in ("a secret", "Traceback", str(course.folder), sys.prefix):
        assert secret not in page
    assert "a secret" in course.said()


@pytest.mark.slow
def test_nothing_is_reached_without_the_token(course):
    for path in ("", "1.ipynb", "more/glossary.ipynb", "map.svg", "voila/files/map.svg", "nothing", "?token=wrong"):
        assert "You need your teacher's link" in fetch(course.address + path)[1]
    assert not course.kernels()


@pytest.mark.slow
def test_a_pupil_may_type_the_token_and_is_taken_where_he_was_going(course):
    with browser_page() as page:
        page.goto(f"{course.address}more/glossary.ipynb")
        for token, then in (("wrong", "That is not the token"), (course.url.split("=")[1], "Last word")):
            page.get_by_label("Token").fill(token)
            page.get_by_role("button", name="Come in").click()
            page.get_by_text(then).wait_for()


@pytest.mark.slow
def test_with_the_token_only_lessons_and_pictures_are_reached(course):
    pupil = with_the_token(course.url)
    assert fetch(f"{course.address}map.svg", pupil) == (200, PICTURE)
    for path in (
        *("rules.toml", "mace.csv", "rules.svg", "out.svg", "../outside.svg", "%2E%2E/outside.svg", ".hidden.svg"),
        *(
            ".ipynb_checkpoints/1-checkpoint.ipynb",
            ".ipynb_checkpoints/map.svg",
            "../posts/a.ipynb",
            "more/",
            "a%00.svg",
        ),
        *("./1.ipynb", "voila/files/1.ipynb", "voila/api/contents/1.ipynb", "voila/render/1.ipynb", "voila/tree"),
    ):
        status, page = fetch(course.address + path, pupil)
        assert (status, "not part of this class" in page) == (404, True), path
    assert "precious" not in fetch(f"{course.address}more/glossary.ipynb", pupil)[1]


# One notebook, with rmlab's own charts.


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    """A pupil's page, served from a machine with Windows' worst registry."""
    folder = tmp_path_factory.mktemp("served") / "teacher"
    path = notebook(
        folder / "lesson.ipynb",
        "# How hard is a mace?\n[Next](other.ipynb)",
        "import rmlab as rm; rm.panel(weapon='mace', ob=80, controls=['ob'])",
        "rm.reroll(weapon='mace', at=1, ob=80)",
        "rm.exercise('Is it hard?', 'Very hard.')",
        PAGES_OF_TEXT,
        "display(rm.panel('design'), rm.upload())",
    )
    content = nbformat.read(path, as_version=4)
    content.cells.insert(0, nbformat.v4.new_markdown_cell("# Make the controls live", metadata={"tags": ["lab-only"]}))
    nbformat.write(content, path)
    notebook(folder / "other.ipynb", "# Other")
    (folder / "my rules.toml").write_text("# the teacher's")
    first = (
        f"import mimetypes, os; os.environ['XDG_DATA_HOME'] = {str(folder / 'user data')!r}\n"
        "for suffix in ('.js', '.css', '.svg'): mimetypes.add_type('text/plain', suffix)"
    )
    with browser_page() as page, serving(path, first=first) as served:
        kinds = {}
        page.on("response", lambda response: kinds.update({response.url: response.headers.get("content-type")}))
        page.goto(served.url)
        page.wait_for_function(f"({PAINTS})(0) > 0")
        yield SimpleNamespace(page=page, address=served.address, folder=folder, kinds=kinds)


@pytest.mark.slow
def test_a_served_lesson_is_live_and_has_its_own_title_and_no_code(lesson):
    page = lesson.page
    assert page.title() == "How hard is a mace?"
    assert repaints(page, lambda: slider(page, "OB").press("Home"))
    first = page.locator(".widget-html ol").first.inner_text()
    page.get_by_role("button", name="Roll again").click()
    page.wait_for_function("first => document.querySelector('.widget-html ol').innerText != first", arg=first)
    page.get_by_role("button", name="Back to the example").click()
    page.wait_for_function("first => document.querySelector('.widget-html ol').innerText == first", arg=first)
    answer = page.locator(".rmlab-exercise details p")
    assert not answer.is_visible()
    page.locator(".rmlab-exercise summary").click()
    assert answer.is_visible()
    assert not re.search(r"import rmlab|Make the controls live|Copy as code|All lessons", page.inner_text("body"))
    assert "iVBORw0KGgo" not in "".join(page.locator("script[type$='cell-output+json']").all_text_contents())  # A PNG.
    assert page.outside == []


@pytest.mark.slow
def test_a_pupil_whose_browser_is_too_old_is_told_so(lesson):
    assert not lesson.page.get_by_text("This browser is too old").count()
    with lesson.page.context.new_page() as old:
        old.add_init_script("delete window.structuredClone")
        old.goto(lesson.address)
        assert old.get_by_text("This browser is too old").is_visible()


@pytest.mark.slow
def test_a_link_from_a_lone_lesson_leads_to_a_polite_page(lesson):
    answer = lesson.page.request.get(f"{lesson.address}other.ipynb")
    assert (answer.status, "Go back to the lesson" in answer.text()) == (404, True)


@pytest.mark.slow
def test_a_lesson_prints_whole_with_its_charts_within_the_paper_and_its_answers_last(lesson):
    page, size = lesson.page, lesson.page.viewport_size
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) >= 5
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 600, "height": 900})
    try:
        printed = page.inner_text("body")
        assert printed.count("Very hard.") == 1
        assert printed.split()[-3:] == ["Answers", "Very", "hard."]
        assert not re.search(r"Roll again|Save rules|Reset", printed)
        # The chart is drawn afresh for the new width, and has no canvas meanwhile.
        page.wait_for_function(
            """() => {
                const chart = document.querySelector("canvas")?.getBoundingClientRect();
                return chart && chart.width > 400 && chart.right <= 600;
            }""",
            timeout=10_000,
        )
    finally:
        page.emulate_media(media="screen")
        page.set_viewport_size(size)


@pytest.mark.slow
def test_scripts_are_served_as_scripts_whatever_the_windows_registry_says(lesson):
    assert {kind for url, kind in lesson.kinds.items() if url.split("?")[0].endswith(".js")} == {"text/javascript"}


@pytest.mark.slow
def test_a_pupils_buttons_download_and_write_nothing(lesson):
    page, before = lesson.page, files_in(lesson.folder)

    def downloaded(label):
        with page.expect_download() as download:
            page.get_by_role("button", name=label, exact=True).first.click()
        return download.value.suggested_filename, download.value.path().read_bytes()

    name, data = downloaded("Save rules")
    assert (name, b'name = "my rules"' in data) == ("my rules.toml", True)
    assert downloaded("PNG")[1].startswith(b"\x89PNG")
    name, data = downloaded("Save weapon")
    assert name == "my weapon.zip"
    assert set(zipfile.ZipFile(io.BytesIO(data)).namelist()) >= {"my weapon.toml", "my-tables/my weapon.csv"}
    page.get_by_text("Or paste a table").click()
    page.get_by_placeholder("paste a table").fill(table_text({"1-150": "7"}))
    page.get_by_placeholder("its weapon").fill("club")
    page.get_by_role("button", name="Read it").click()
    assert downloaded("Download the checked tables")[0] == "club.csv"
    assert files_in(lesson.folder) == before
