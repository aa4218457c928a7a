"""A notebook keeps its pictures, and tells of its drafts, in any JupyterLab where rmlab is installed."""

import json
import re
import sys
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from playwright.sync_api import expect

from rmlab.files.drafts import FOLDER, PanelDraft
from rmlab.files.notebooks import WIDGET_TYPE, notebook_folder
from rmlab.lab.stored_outputs import WAITING, keep_pictures, tell_of_drafts
from tests.browser import PAINTS, browser_page, make_live, repaints, server, slider

PLAIN = (sys.executable, "-m", "jupyterlab", "--allow-root", "--ip=127.0.0.1", "--LabApp.news_url=")
WIDGET = {WIDGET_TYPE: {"model_id": "m"}, "text/plain": "Panel"}


def model_of(source, data):
    cell = new_code_cell(source, id="c1", outputs=[new_output("display_data", data)])
    return {"type": "notebook", "path": "mine.ipynb", "content": new_notebook(cells=[cell])}


def shown_by(model):
    return [output["data"] for output in model["content"]["cells"][0]["outputs"]]


@pytest.mark.parametrize(
    ("notebook", "content", "is_told"),
    [
        ("mine.ipynb", {"given": [["", "ob", 95]]}, True),
        ("mine.ipynb", {"files": {"mace.csv": "digest"}}, True),
        ("mine.ipynb", {"given": []}, False),
        ("copy.ipynb", {"given": [["", "ob", 95]]}, False),
    ],
)
def test_only_my_own_draft_is_told_of_and_the_notice_is_never_saved(tmp_path, notebook, content, is_told):
    (tmp_path / notebook).touch()
    PanelDraft(tmp_path / FOLDER / notebook / "c1" / "1").write(content, None)
    manager, picture = SimpleNamespace(root_dir=tmp_path), {"image/png": "AAAA", "text/plain": "Panel"}
    model = tell_of_drafts(model_of("import rmlab", picture), manager)
    assert [data["text/plain"] for data in shown_by(model)] == [WAITING] * is_told + ["Panel"]
    keep_pictures(model, "mine.ipynb", manager)
    assert shown_by(model) == [picture]


def test_a_notebook_that_does_not_use_rmlab_is_left_alone():
    model = model_of("import ipympl", WIDGET | {"image/png": "AAAA"})
    keep_pictures(model)
    assert shown_by(model) == [WIDGET | {"image/png": "AAAA"}]


@pytest.mark.parametrize("saves_widgets", [False, True])
def test_my_own_sliders_reopen_as_a_sentence_unless_jupyter_saves_them(saves_widgets):
    model = model_of("import rmlab", WIDGET)
    model["content"]["metadata"] |= {"widgets": {}} if saves_widgets else {}
    keep_pictures(model)
    assert shown_by(model)[0].keys() == {"text/plain", WIDGET_TYPE if saves_widgets else "text/markdown"}


@pytest.mark.slow
def test_in_plain_jupyterlab_i_save_restart_and_find_my_picture_and_my_draft(tmp_path):
    lab = notebook_folder(tmp_path / "mine")
    file = lab / "explore" / "one-attack.ipynb"

    def pictures():
        outputs = (output for cell in nbformat.read(file, 4).cells for output in cell.get("outputs", ()))
        return [output.data["image/png"] for output in outputs if "image/png" in output.get("data", {})]

    def opened(page, url):
        page.goto(url.replace("/lab?", "/lab/tree/explore/one-attack.ipynb?"))

    def save(page):
        with page.expect_response(lambda response: response.request.method == "PUT" and file.name in response.url):
            page.keyboard.press("ControlOrMeta+s")

    with browser_page() as page, server([], tmp_path, PLAIN, cwd=lab) as url:
        opened(page, url)
        make_live(page)
        page.wait_for_function(f"({PAINTS})(2) > 0")
        save(page)
        before = pictures()
        assert repaints(page, lambda: slider(page, "OB").press("End"))
        # The last panel follows the first, though it is far out of view.
        expect(page.locator(".rmlab-chart").last).to_contain_text("OB 200", timeout=90_000)
        save(page)
    assert [old != new for old, new in zip(before, pictures(), strict=True)] == [True] * 3
    assert WIDGET_TYPE not in json.dumps(nbformat.read(file, 4).cells)

    with browser_page() as page, server([], tmp_path, PLAIN, cwd=lab) as url:
        opened(page, url)
        expect(page.locator(".jp-OutputArea img")).to_have_count(3, timeout=90_000)
        expect(page.get_by_text(WAITING)).to_have_count(1)
        expect(page.get_by_text(re.compile("model not found"))).to_have_count(0)
        make_live(page)
        expect(page.locator(".rmlab-chart").first).to_contain_text("OB 200")
        expect(page.get_by_text(WAITING)).to_have_count(0)
