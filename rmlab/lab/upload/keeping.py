"""The panel's state in a draft, so that an evening's corrections outlast a reload and a restart."""

import re
from contextlib import suppress
from dataclasses import replace

from pydantic import BaseModel

from rmlab.charts.workbench.checking import TABLE, VIEWS
from rmlab.errors import InputError
from rmlab.files.disk import write_bytes
from rmlab.files.drafts import PanelDraft, Shown
from rmlab.files.tables.corrections import Corrections
from rmlab.files.tables.review import Source, Uploaded, upload_name
from rmlab.lab.upload.state import UploadState, example

_UPLOADS = "uploads"


class _UploadDraft(BaseModel):
    """`files` has each file's digest, which is the name of its copy in the draft's folder. The example has none."""

    files: dict[str, str]
    corrections: list[tuple[Source, Corrections]]
    chosen: Source | None
    show: str
    fix: bool
    keep: bool


def keep(state: UploadState, draft: PanelDraft, shown: Shown) -> None:
    """A file is copied once, and its copy goes when the file is removed from the panel."""
    folder = draft.folder / _UPLOADS
    files = {} if state.is_example else state.files
    for file in files.values():
        if not (folder / file.digest).exists():
            write_bytes(folder / file.digest, file.data, overwrite=True)
    kept = _UploadDraft(
        files={name: file.digest for name, file in files.items()},
        corrections=list(state.corrections.items()),
        chosen=state.chosen,
        show=state.show,
        fix=state.fix,
        keep=state.keep,
    )
    draft.write(kept.model_dump(mode="json"), shown)
    wanted = set(kept.files.values())
    for copy in folder.glob("*"):
        if copy.name not in wanted:
            with suppress(OSError):
                copy.unlink()


def restored(draft: PanelDraft) -> tuple[UploadState | None, list[str]]:
    """What a draft holds, unless there is none or it is damaged, and the names of any files whose copies are gone."""
    try:
        kept = _UploadDraft.model_validate(draft.read())
    except ValueError:
        return None, []
    files = {}
    for name, digest in kept.files.items():
        if re.fullmatch(r"[0-9a-f]{64}", digest) and name == upload_name(name):
            with suppress(OSError):
                files[name] = Uploaded(name, (draft.folder / _UPLOADS / digest).read_bytes())
    lost = [name for name in kept.files if name not in files]
    if lost and not files:
        return None, lost
    state = UploadState(files) if files else example()
    state = replace(state, chosen=kept.chosen, show=kept.show if kept.show in VIEWS else TABLE)
    state = replace(state, fix=kept.fix, keep=kept.keep)
    for source, corrections in kept.corrections:
        if source.file in state.files:
            with suppress(InputError):  # An entry that can no longer be read.
                if table := state.draft_of(source):
                    corrections.over(table)
                state = state.correcting(source, corrections)
    return state, lost
