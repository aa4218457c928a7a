"""What a notebook keeps of its widgets when it is saved."""

from typing import Any

from rmlab.launch import WIDGET_TYPE


def keep_pictures(model: dict[str, Any], **_: Any) -> None:
    """Before a notebook is saved, drop each widget that has a picture or HTML to stand in for it.

    A widget dies with its kernel, and JupyterLab would reopen it as "model not found" in place of the picture.
    """
    if model["type"] == "notebook":
        for cell in model["content"]["cells"]:
            for output in cell.get("outputs", []):
                if output.get("data", {}).keys() & {"image/png", "text/html"}:
                    output["data"].pop(WIDGET_TYPE, None)
