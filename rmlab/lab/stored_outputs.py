"""Keep each widget's picture in its place when JupyterLab saves a notebook."""

import base64
from functools import lru_cache
from pathlib import Path
from typing import Any

from rmlab.files.drafts import Shown, drafts_of_cell
from rmlab.files.notebooks import WIDGET_TYPE


def keep_pictures(model: dict[str, Any], path: str = "", contents_manager: Any = None, **_: Any) -> None:
    """Before a notebook is saved, drop each widget that has a picture or HTML to stand in for it.

    A widget dies with its kernel, and JupyterLab would reopen it as "model not found" in place of the picture. The
    picture was made when the cell ran, so that of a panel that has been tuned since is made again.
    """
    if model["type"] != "notebook":
        return
    folder = contents_manager and Path(contents_manager.root_dir, path.lstrip("/")).parent
    for cell in model["content"]["cells"]:
        drafts = drafts_of_cell(folder, cell.get("id")) if folder else ()
        tuned = {shown.model_id: shown for draft in drafts if (shown := draft.shown())}
        for output in cell.get("outputs", []):
            if output.get("data", {}).keys() & {"image/png", "text/html"}:
                widget = output["data"].pop(WIDGET_TYPE, {})
                if shown := tuned.get(widget.get("model_id")):
                    _redraw(output, shown)


def _redraw(output: dict[str, Any], shown: Shown) -> None:
    """Put the picture and the label of a panel as it now stands in its stored output."""
    picture, width = _png(shown.spec, shown.state)
    output["data"] |= {"text/plain": shown.label, "image/png": base64.b64encode(picture).decode()}
    output.setdefault("metadata", {})["image/png"] = {"width": width}


@lru_cache(maxsize=64)
def _png(spec: str, state: str) -> tuple[bytes, int]:
    """Draw a chart, and give its width. It is cached, since JupyterLab saves every few minutes."""
    # Altair is slow to import, and the lab should start at once.
    from rmlab.charts.picture import bundle_picture, standing_alone

    data, metadata = bundle_picture("", standing_alone(spec, state))
    return data["image/png"], metadata["image/png"]["width"]
