"""The main job, as a user meets it."""

import shutil
import subprocess
import sys
import urllib.error
import urllib.request

import pytest

from rmlab.cli import main
from rmlab.files.notebooks import WIDGET_TYPE, notebook_folder
from rmlab.lab.launch import with_defaults
from rmlab.shipped import HOME, NOTEBOOKS
from tests.browser import browser_page, make_live, repaints, server, slider
from tests.publishing import files_in, notebook
from tests.test_layout import loaded_by
from tests.test_make_live import settle

LOCAL = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def double_click_asks_and_only_replace_replaces(page, rule_file):
    rule_file.write_text("# precious")
    save, replace = (page.get_by_role("button", name=name, exact=True).first for name in ("Save rules", "Replace"))
    save.scroll_into_view_if_needed()
    place = save.bounding_box()
    save.dblclick()
    replace.wait_for()
    # However slow the second click is, it lands on the same button.
    assert save.bounding_box() == place
    page.mouse.down()
    page.mouse.up()
    assert repaints(page, lambda: slider(page, "OB").press("Home"))  # By now the kernel has seen every click.
    assert rule_file.read_text() == "# precious"
    replace.click()
    page.get_by_text("Saved my rules.toml").wait_for()
    assert 'name = "my rules"' in rule_file.read_text()


@pytest.mark.slow
def test_in_jupyterlab_a_slider_repaints_and_saving_asks_with_no_outside_request(tmp_path):
    with browser_page(height=760) as page, server(["lab", tmp_path / "mine"], tmp_path) as url:
        page.goto(url)
        assert page.locator(".jp-OutputArea img").first.bounding_box()["y"] < 380
        make_live(page)
        settle(page)
        assert repaints(page, lambda: slider(page, "OB").press("End"))
        assert "OB 150" in page.locator(".rmlab-chart").first.inner_text()
        assert repaints(page, lambda: page.get_by_label("Measure").first.select_option(label="Chance of a critical"))
        double_click_asks_and_only_replace_replaces(page, tmp_path / "mine" / "my rules.toml")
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


LONG = "x" * 300


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["lab", "file"], 1, "file cannot be opened as a folder"),
        (["serve", "file"], 1, "file is not a Jupyter notebook"),
        (["nonsense"], 2, "nonsense"),
        (["--help"], 0, ""),
        (["lab", LONG], 1, f"{LONG} cannot be"),
        (["serve", LONG], 1, f"{LONG} cannot be"),
        (["new", "post", LONG], 1, f"{LONG}.ipynb cannot be"),
        (["publish", LONG], 1, f"{LONG} cannot be"),
        (["publish", "a.ipynb", "-o", LONG], 1, f"{LONG} cannot be"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_exit_status(tmp_path, monkeypatch, capsys, arguments, status, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    notebook(tmp_path / "a.ipynb", "# A")
    monkeypatch.setattr(sys, "argv", ["rmlab", *arguments])
    with pytest.raises(SystemExit) as stopped:
        main()
    assert (stopped.value.code, said in capsys.readouterr().err) == (status, True)
    assert files_in(tmp_path).keys() == {"file", "a.ipynb"}


def test_the_lab_refuses_a_folder_that_it_cannot_read(tmp_path, monkeypatch):
    def refusing(folder):
        raise PermissionError(13, "Permission denied", str(folder))

    with monkeypatch.context() as patch, pytest.raises(ValueError, match="as a folder: Permission denied"):
        patch.setattr("os.listdir", refusing)
        notebook_folder(tmp_path)
    assert files_in(tmp_path) == {}


def shipped(folder):
    return {
        name: data for name, data in files_in(folder).items() if "/." not in f"/{name}" and not name.endswith(".pyc")
    }


@pytest.mark.slow
def test_an_install_from_a_wheel_or_from_git_runs_the_lab_from_another_folder(tmp_path):
    if not shutil.which("git") or not (HOME / ".git").exists():
        pytest.skip("this is not a git checkout")
    uv, source = [sys.executable, "-m", "uv", "--quiet"], tmp_path / "source"
    subprocess.run(["git", "clone", "--quiet", HOME, source], check=True)
    subprocess.run([*uv, "build", "--wheel", source, "--out-dir", tmp_path], check=True)
    expected = shipped(source / "rmlab") | {
        f"{folder}/{name}": data for folder in ("data", "notebooks") for name, data in shipped(source / folder).items()
    }
    for way, package in (("git", f"git+{source.as_uri()}"), ("wheel", *tmp_path.glob("*.whl"))):
        install = [*uv, "pip", "install", "--python", sys.executable, "--no-deps", "--target", tmp_path / way]
        subprocess.run([*install, package], check=True)
        assert shipped(tmp_path / way / "rmlab") == expected
    # The two are the same to the byte, so one stands for both.
    code = (
        f"import sys; sys.path.insert(0, {str(tmp_path / 'wheel')!r}); import rmlab as rm, rmlab.cli, rmlab.shipped; "
        "assert not rmlab.shipped.IN_CHECKOUT; rm.panel(weapon='sling'); rmlab.cli.main()"
    )
    with server(["lab"], tmp_path, command=[sys.executable, "-c", code]) as url:
        assert b"Rolemaster" in LOCAL.open(url.replace("/lab/tree/", "/api/contents/")).read()
    assert shipped(tmp_path / "rmlab-notebooks") == shipped(source / "notebooks")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "unwanted"),
    [("rmlab.cli", set()), ("rmlab.lab.stored_outputs", {"polars"}), ("rmlab.pages.serve.server", {"polars"})],
)
def test_the_command_and_the_servers_start_without_the_libraries_that_draw(module, unwanted):
    assert not {"altair", "ipywidgets", *unwanted} & set(loaded_by(f"import {module}"))
