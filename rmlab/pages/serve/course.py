"""What a server hands out: its notebooks, each with a title and a summary, and the pictures beside them."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from rmlab import limits
from rmlab.errors import InputError
from rmlab.files.notebooks import LAB_ONLY, PICTURE_TYPES, notebooks_in, read_notebook


@dataclass(frozen=True)
class Lesson:
    title: str
    summary: str


@dataclass(frozen=True)
class Course:
    """`lessons` are in order, each by its path from the folder, which is also its address on the server."""

    folder: Path
    lessons: dict[str, Lesson]
    has_index: bool

    @property
    def title(self) -> str:
        return title_of(self.folder, "Lessons")

    def has_picture(self, address: str) -> bool:
        """A link in the folder counts only if it leads to a picture that is in the folder too."""
        try:
            file = (self.folder / address).resolve()
            paths = (Path(address), file.relative_to(self.folder))
            is_hidden = any(part.startswith(".") for path in paths for part in path.parts)
            return file.suffix.lower() in PICTURE_TYPES and not is_hidden and file.is_file()
        except (OSError, ValueError, RuntimeError):  # It is outside the folder, or it is no path at all.
            return False


def read_course(source: Path) -> Course:
    """The notebooks in a folder and below it, or one notebook alone."""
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


def title_of(folder: Path, otherwise: str) -> str:
    """A course or a site is called after its folder, unless that is the user's home, which has the user's name."""
    return otherwise if Path.home().resolve().is_relative_to(folder) else folder.name.replace("-", " ").capitalize()


def describe(notebook: Any, name: str) -> Lesson:
    """The title is the first heading, or else the file's name. The summary is how the first paragraph begins."""
    parser = MarkdownIt("commonmark").enable("table")
    tokens = [token for cell in _shown(notebook, "markdown") for token in parser.parse(cell.source)]
    headings, paragraphs = [], []
    for opening, inside in pairwise(tokens):
        if opening.type == "heading_open":
            headings.append(_plain_words(inside))
        elif opening.type == "paragraph_open" and opening.level == 0:
            paragraphs.append(_plain_words(inside))
    sentences = re.split(r"(?<=[.?!]) ", next(filter(None, paragraphs), ""))
    return Lesson(next(filter(None, headings), name), " ".join(sentences[:2]))


def has_code(notebook: Any) -> bool:
    return any(cell.source.strip() for cell in _shown(notebook, "code"))


def _shown(notebook: Any, kind: str) -> list[Any]:
    return [cell for cell in notebook.cells if cell.cell_type == kind and LAB_ONLY not in cell.metadata.get("tags", ())]


def _plain_words(line: Token) -> str:
    words = []
    for part in line.children or ():
        if part.type in ("text", "code_inline"):
            words.append(part.content)
        elif part.type in ("softbreak", "hardbreak"):
            words.append(" ")
    return "".join(words).strip()
