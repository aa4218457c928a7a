"""A page whose scripts miss anywidget's limit of two seconds still copies, downloads, uploads and hears the news."""

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser import browser_page, server

pytestmark = pytest.mark.slow

# Every widget's module waits until the test lets it go on.
HELD_BACK = """
window.gate = new Promise((open) => (window.openGate = open));
window.Blob = class extends Blob {
    constructor(parts, options) {
        const isModule = typeof parts?.[0] === "string" && parts[0].includes("export default");
        super(isModule ? ["await window.gate;", ...parts] : parts, options);
    }
};
"""
PANEL = 'import rmlab as rm\nrm.panel(ob=83, controls=["ob"], rules="ars-certo")'
CHOOSER = """
import ipywidgets
from rmlab.lab.widgets.chooser import FileChooser

said = ipywidgets.Label("Nothing yet")
ipywidgets.VBox([FileChooser("Choose", [".csv"], lambda files: setattr(said, "value", repr(files))), said])
"""
CLIPBOARD = "navigator.clipboard.readText()"


def lesson(tmp_path, *cells):
    path = tmp_path / "mine" / "start.ipynb"
    path.parent.mkdir()
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=kernel), path)
    return path


def load_late(page):
    page.wait_for_timeout(2500)
    page.evaluate("openGate()")


def test_after_a_slow_load_i_can_copy_as_code_and_a_copy_that_fails_says_so(tmp_path):
    folder = lesson(tmp_path, PANEL).parent
    clipboard = {"permissions": ["clipboard-read", "clipboard-write"]}
    with browser_page(height=720, **clipboard) as page, server(["lab", folder], tmp_path) as url:
        page.add_init_script(HELD_BACK)
        page.goto(url)
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-InputPrompt:visible").first.click()
        page.keyboard.press("Control+Enter")
        copy, code = page.get_by_role("button", name="Copy as code"), page.locator(".rmlab-cell textarea")

        # A press that comes before the script is not lost, and until then nobody thinks that it has worked.
        page.evaluate("navigator.clipboard.writeText('old')")
        copy.click()
        page.get_by_text("Not copied yet").wait_for()
        load_late(page)
        page.get_by_text("Copied.").wait_for()
        assert "ob=83" in page.evaluate(CLIPBOARD)

        page.evaluate("navigator.clipboard.writeText('old')")
        copy.click()
        page.wait_for_function(f"{CLIPBOARD}.then((text) => (window.pasted = text)), window.pasted?.includes('ob=83')")

        page.context.clear_permissions()
        page.context.grant_permissions([])
        copy.click()
        refusal = page.get_by_role("alert").filter(has_text="did not let")
        refusal.wait_for()
        expect(refusal).to_be_in_viewport()
        expect(code).to_be_in_viewport()
        assert code.evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)") == code.input_value()

        # A save tells the screens in other tabs.
        page.evaluate("() => { new BroadcastChannel('rmlab').onmessage = () => (window.heard = true) }")
        page.get_by_role("button", name="Save rules").click()
        page.wait_for_function("window.heard")


def test_after_a_slow_load_a_pupil_can_download_and_upload(tmp_path):
    path = lesson(tmp_path, PANEL, CHOOSER)
    with browser_page() as page, server(["serve", path], tmp_path) as url:
        page.add_init_script(HELD_BACK)
        page.goto(url)
        page.get_by_text("Nothing yet").wait_for()
        save = page.get_by_role("button", name="Save rules")
        with page.expect_download() as early:
            save.click()
            load_late(page)
        with page.expect_download() as again:
            save.click()
        assert "ars-certo" in early.value.path().read_text() == again.value.path().read_text()

        with page.expect_file_chooser() as dialog:
            page.get_by_role("button", name="Choose").click()
        dialog.value.set_files({"name": "a.csv", "mimeType": "text/plain", "buffer": b"1,2"})
        page.get_by_text("{'a.csv': b'1,2'}").wait_for()
