"""Take the README's screenshot: python -m tests.tools.screenshot"""

import os
import tempfile

from rmlab.shipped import HOME
from tests.browser import browser_page, make_live, server

if __name__ == "__main__":
    os.environ["XDG_DATA_HOME"] = (no_imported_tables := tempfile.TemporaryDirectory()).name
    with (
        tempfile.TemporaryDirectory() as folder,
        server(["lab", folder], folder) as url,
        browser_page(1366, 3600, device_scale_factor=1.5) as page,
    ):
        page.goto(url.replace("start.ipynb", "explore/armor-absorbs.ipynb"))
        make_live(page)
        page.wait_for_timeout(8000)
        page.locator(".rmlab-columns").first.screenshot(path=HOME / "docs" / "panel.png")
