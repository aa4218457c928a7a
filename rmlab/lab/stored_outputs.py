"""Extend Jupyter's server, so that a saved notebook keeps its pictures, and an opened one tells of its drafts.

Installing rmlab switches this on, through data/lab/jupyter/rmlab.json. It touches only notebooks whose code uses rmlab.
"""

import base64
import inspect
from collections.abc import Awaitable, Iterator
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any

from rmlab.files.drafts import PanelDraft, Shown, drafts_of_cell
from rmlab.files.notebooks import WIDGET_TYPE

# A file as the server's contents manager has it. A notebook is its "content".
Model = dict[str, Any]

WAITING = "Your changes are kept, as a draft behind this picture. Make the controls live, and they come back."
_NOTICE = {"rmlab": "a draft is waiting"}
_NOT_LIVE = "*Controls appear here once this cell is run.*"


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    """Hook into saving and opening. Jupyter has no hook for the second, so its `get` is wrapped."""
    manager, get = server.contents_manager, server.contents_manager.get
    manager.register_pre_save_hook(keep_pictures)

    async def once_read(model: Awaitable[Model]) -> Model:
        return tell_of_drafts(await model, manager)

    @wraps(get)
    def get_and_tell(*arguments: Any, **options: Any) -> Model | Awaitable[Model]:
        model = get(*arguments, **options)
        return once_read(model) if inspect.isawaitable(model) else tell_of_drafts(model, manager)

    manager.get = get_and_tell


def tell_of_drafts(model: Model, contents_manager: Any) -> Model:
    """As a notebook is opened, put a notice over each picture that has a draft behind it. Its file is not changed."""
    for cell, drafts in _cells_with_drafts(model, model["path"], contents_manager):
        pictures = [place for place, output in enumerate(cell["outputs"]) if "image/png" in output.get("data", {})]
        if pictures and any(draft.has_work() for draft in drafts):
            from nbformat.v4 import new_output  # It is slow to import, and the server has done so by now.

            words = {"text/plain": WAITING, "text/html": f'<div class="alert alert-info">{WAITING}</div>'}
            cell["outputs"].insert(pictures[0], new_output("display_data", words, metadata=dict(_NOTICE)))
    return model


def keep_pictures(model: Model, path: str = "", contents_manager: Any = None, **_: Any) -> None:
    """Before a notebook is saved, drop its notices, and each widget in favour of the picture or HTML that stands for it.

    A widget dies with its kernel, and JupyterLab would reopen it as "model not found" in place of the picture. The
    picture was made when the cell ran, so that of a panel that has been tuned since is made again.
    """
    for cell, drafts in _cells_with_drafts(model, path, contents_manager):
        tuned = {shown.model_id: shown for draft in drafts if (shown := draft.shown())}
        cell["outputs"] = [output for output in cell["outputs"] if output.get("metadata") != _NOTICE]
        for output in cell["outputs"]:
            if WIDGET_TYPE not in (data := output.get("data", {})):
                continue
            if data.keys() & {"image/png", "text/html"}:
                if shown := tuned.get(data.pop(WIDGET_TYPE).get("model_id")):
                    _redraw(output, shown)
            elif "widgets" not in model["content"].get("metadata", {}):  # Else the user has Jupyter save their state.
                del data[WIDGET_TYPE]
                data["text/markdown"] = _NOT_LIVE


def _cells_with_drafts(model: Model, path: str, contents_manager: Any) -> Iterator[tuple[Model, list[PanelDraft]]]:
    """Yield each cell of code with its drafts, if this is a notebook that uses rmlab."""
    if model.get("type") != "notebook" or not model.get("content"):
        return
    cells = [cell for cell in model["content"].get("cells", ()) if "outputs" in cell]
    if any("rmlab" in "".join(cell.get("source", "")) for cell in cells):
        root = getattr(contents_manager, "root_dir", None)
        for cell in cells:
            yield cell, drafts_of_cell(Path(root, path.lstrip("/")), cell.get("id")) if root else []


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
