"""Take the README's screenshots: python -m tests.tools.screenshot"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from rmlab.shipped import HOME
from tests.browser import browser_page, make_live, server
from tests.publishing import visit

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

        # The report is on the README's own rule.
        rule, report = Path(folder, "Plate.toml"), Path(folder, "report.html")
        rule.write_text(re.search(r"```toml\n(.*?)```", (HOME / "README.md").read_text("utf-8"), re.DOTALL)[1])
        subprocess.run([sys.executable, "-m", "rmlab", "report", rule, "-o", report], cwd=folder, check=True)
        visit(page, report)
        whole, last = page.locator("main").bounding_box(), page.locator(".result").first.bounding_box()
        top = {"x": whole["x"] - 24, "y": 0, "width": whole["width"] + 48, "height": last["y"] + last["height"] + 24}
        page.screenshot(path=HOME / "docs" / "report.png", clip=top)
