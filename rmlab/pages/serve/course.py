"""Read what a server hands out: its notebooks, each with a title and a summary, and the pictures beside them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rmlab import limits
from rmlab.errors import InputError
from rmlab.files.notebooks import LAB_ONLY, PICTURE_TYPES, notebooks_in, read_notebook
from rmlab.pages.titles import first_heading, first_paragraph, first_sentences, title_of_folder


@dataclass(frozen=True)
class Lesson:
    """A notebook as the index lists it."""

    title: str
    summary: str


@dataclass(frozen=True)
class Course:
    """The notebooks that are served.

    `lessons` are in order, each by its path from the folder, which is also its address on the server.
    """

    folder: Path
    lessons: dict[str, Lesson]
    has_index: bool

    @property
    def title(self) -> str:
        return title_of_folder(self.folder, "Lessons")

    def has_picture(self, address: str) -> bool:
        """Tell whether an address is a picture in the folder. A link counts only if its picture is in the folder too."""
        try:
            file = (self.folder / address).resolve()
            paths = (Path(address), file.relative_to(self.folder))
            is_hidden = any(part.startswith(".") for path in paths for part in path.parts)
            return file.suffix.lower() in PICTURE_TYPES and not is_hidden and file.is_file()
        except (OSError, ValueError, RuntimeError):  # It is outside the folder, or it is no path at all.
            return False


def read_course(source: Path) -> Course:
    """Read the notebooks in a folder and below it, or one notebook alone."""
    if not source.is_dir():
        lesson, file = describe(read_notebook(source), source.stem), source.resolve()
        if file.suffix != ".ipynb":
            raise InputError(f"{source} can be served only under a name that ends in .ipynb; rename it")
        return Course(file.parent, {file.name: lesson}, has_index=False)
    try:
        files = sorted(notebooks_in(source))
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}") from None
    if not files:
        raise InputError(f"{source} holds no notebook; give a folder of .ipynb files, such as learn")
    if len(files) > limits.PAGES:
        raise InputError(f"{source} holds {len(files):,} notebooks; the limit for a course is {limits.PAGES:,}")
    lessons = {file.relative_to(source).as_posix(): describe(read_notebook(file), file.stem) for file in files}
    return Course(source.resolve(), lessons, has_index=True)


def describe(notebook: Any, name: str) -> Lesson:
    """Title a lesson after its first heading, or else its file's `name`, and sum it up by how its text begins."""
    texts = [cell.source for cell in _shown(notebook, "markdown")]
    return Lesson(first_heading(texts) or name, first_sentences(first_paragraph(texts)))


def has_code(notebook: Any) -> bool:
    return any(cell.source.strip() for cell in _shown(notebook, "code"))


def _shown(notebook: Any, kind: str) -> list[Any]:
    return [cell for cell in notebook.cells if cell.cell_type == kind and LAB_ONLY not in cell.metadata.get("tags", ())]
