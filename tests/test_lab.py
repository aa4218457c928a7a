"""The main job, as a user meets it."""

import re
import shutil
import subprocess
import sys
import urllib.error
import urllib.request

import pytest

from rmlab.files import HOME, NOTEBOOKS
from rmlab.launch import WIDGET_TYPE, notebook_folder, with_defaults
from tests.browser import PAINTS, browser_page, make_live, repaints, server, slider

LOCAL = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def test_a_slider_repaints_the_chart_in_jupyterlab_with_no_outside_request(tmp_path):
    with browser_page(height=760) as page, server(["lab", tmp_path / "mine"], tmp_path) as url:
        page.goto(url)
        assert page.locator(".jp-OutputArea img").first.bounding_box()["y"] < 380
        make_live(page)
        assert repaints(page, lambda: slider(page, "OB").press("End"))
        assert "OB 150" in page.locator(".rmlab-chart").first.inner_text()
        assert repaints(page, lambda: page.get_by_label("Measure").first.select_option(label="Chance of a critical"))
        with page.expect_response(lambda response: response.request.method == "PUT" and "start.ipynb" in response.url):
            page.keyboard.press("ControlOrMeta+s")
        assert (page.outside, page.errors) == ([], [])
        with pytest.raises(urllib.error.HTTPError, match="403"):
            LOCAL.open(url.split("/lab")[0] + "/api/contents")
    saved = (tmp_path / "mine" / "start.ipynb").read_text("utf-8")
    assert "image/png" in saved
    assert WIDGET_TYPE not in saved


def test_copying_the_notebooks_replaces_no_file(tmp_path):
    (tmp_path / "start.ipynb").write_text("mine")
    notebook_folder(tmp_path)
    assert (tmp_path / "start.ipynb").read_text() == "mine"
    assert (tmp_path / "explore" / "range.ipynb").exists()


def test_in_the_checkout_the_lab_opens_its_own_notebooks(monkeypatch):
    monkeypatch.chdir(HOME)
    assert notebook_folder(None) == NOTEBOOKS


def test_the_users_options_replace_ours():
    defaults = {"ServerApp.ip": "127.0.0.1", "ServerApp.root_dir": "x"}
    assert with_defaults(["--ip", "::1"], defaults) == ["--ServerApp.root_dir=x", "--ip", "::1"]


def test_exit_status(tmp_path):
    (tmp_path / "file").touch()
    for arguments, status in ((["lab", "file"], 1), (["serve", "file"], 1), (["nonsense"], 2), (["--help"], 0)):
        done = subprocess.run([sys.executable, "-m", "rmlab", *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, "Traceback" in done.stderr) == (status, False)


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_install_runs_the_lab_from_another_folder(tmp_path, way):
    if not shutil.which("git") or not (HOME / ".git").exists():
        pytest.skip("this is not a git checkout")
    uv, source, site = [sys.executable, "-m", "uv", "--quiet"], tmp_path / "source", tmp_path / "site"
    subprocess.run(["git", "clone", "--quiet", HOME, source], check=True)
    package = f"git+{source.as_uri()}"
    if way == "wheel":
        subprocess.run([*uv, "build", "--wheel", source, "--out-dir", tmp_path], check=True)
        (package,) = tmp_path.glob("*.whl")
    subprocess.run(
        [*uv, "pip", "install", "--python", sys.executable, "--no-deps", "--target", site, package], check=True
    )
    code = (
        f"import sys; sys.path.insert(0, {str(site)!r}); import rmlab as rm, rmlab.cli, rmlab.files; "
        "assert not rmlab.files.IN_CHECKOUT; rm.panel(weapon='sling'); rmlab.cli.main()"
    )
    with server(["lab"], tmp_path, command=[sys.executable, "-c", code]) as url:
        assert b"Rolemaster" in LOCAL.open(url.replace("/lab/tree/", "/api/contents/")).read()

    def shipped(folder):
        return {
            path.relative_to(folder)
            for path in folder.rglob("*.*")
            if path.is_file() and "/." not in f"/{path.relative_to(folder).as_posix()}" and path.suffix != ".pyc"
        }

    assert shipped(site / "rmlab") == shipped(source / "rmlab") | {
        name / path for name in ("data", "notebooks") for path in shipped(source / name)
    }
    assert shipped(tmp_path / "rmlab-notebooks") == shipped(source / "notebooks")


def test_a_served_lesson_is_live_has_no_code_and_needs_its_token(tmp_path):
    lesson = NOTEBOOKS / "learn" / "01-the-open-ended-roll.ipynb"
    with browser_page() as page, server(["serve", lesson], tmp_path) as url:
        page.goto(url)
        page.wait_for_function(f"({PAINTS})(0) > 0")
        assert repaints(page, lambda: slider(page, "Open ended from").press("Home"))
        first = page.locator(".widget-html ol").inner_text()
        page.get_by_role("button", name="Roll again").click()
        page.wait_for_function("first => document.querySelector('.widget-html ol').innerText != first", arg=first)
        answer = page.locator("details p").first
        assert not answer.is_visible()
        page.locator("summary").first.click()
        assert answer.is_visible()
        assert not re.search(r"import rmlab|Make the controls live", page.inner_text("body"))
        assert page.outside == []
        assert "/login" in LOCAL.open(url.split("?")[0]).url
