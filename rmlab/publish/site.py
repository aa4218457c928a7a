"""Publish one notebook as a page, or several as a site. Nothing is written until every one has run."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import quote

from rmlab import limits
from rmlab.errors import InputError
from rmlab.files import relative, write_bytes
from rmlab.publish import forum, page
from rmlab.publish.document import Document
from rmlab.publish.run import run


def publish(
    sources: Sequence[Path],
    output: Path | None,
    *,
    markdown: bool,
    code: bool,
    budget: int,
    timeout: int,
    overwrite: bool,
    tell: Callable[[str], None],
) -> list[Path]:
    """The pages that were written, the index last. `tell` hears of progress, and of whatever is frozen or left out."""
    notebooks, suffix = _notebooks(sources), ".md" if markdown else ".html"
    site = len(notebooks) > 1 or any(source.is_dir() for source in sources)
    output = output or (Path("site") if site else notebooks[0].with_suffix(suffix))
    if site and (output.is_file() or output.suffix in (".html", ".md")):
        raise InputError(f"several notebooks make a site, so {output} must be a folder")
    if output.suffix.lower() == ".ipynb":
        raise InputError(f"{output} is a notebook; name the page to write, such as {output.with_suffix(suffix)}")
    root = Path(os.path.commonpath([path.resolve().parent for path in notebooks]))
    into = site or output.is_dir()
    targets = {
        path.resolve(): output / path.resolve().relative_to(root).with_suffix(suffix) if into else output
        for path in notebooks
    }
    index = output / f"index{suffix}" if site else None
    if index in targets.values():
        raise InputError("a site's index is made for it, so no notebook at its top can be called index")

    files: dict[Path, bytes] = {}
    entries = {}
    for path in notebooks:
        tell(f"Running {path}")
        document, target = (
            Document(path, *run(path, budget=budget, timeout=timeout, live=not markdown), code),
            targets[path.resolve()],
        )
        pages = {other: quote(relative(written.resolve(), target.parent)) for other, written in targets.items()}
        home = quote(relative(index.resolve(), target.parent)) if index else None
        files |= (
            forum.markdown(document, target, pages) if markdown else {target: page.page(document, pages, home).encode()}
        )
        entries[quote(relative(target.resolve(), output))] = document
        for warning in dict.fromkeys(document.warnings):
            tell(f"  {warning}")
    if index:
        files[index] = (
            (forum if markdown else page).index(root.name.replace("-", " ").capitalize() or "Pages", entries).encode()
        )
    if not overwrite and (taken := [path for path, data in files.items() if not _may_replace(path, data)]):
        raise InputError(
            f"{taken[0]} already exists, and is not a page that rmlab made; choose another name, or use --overwrite"
        )
    for path, data in files.items():
        write_bytes(path, data, overwrite=True)
    return [*targets.values(), *filter(None, [index])]


def _notebooks(sources: Sequence[Path]) -> list[Path]:
    found = []
    for source in sources:
        inside = (
            path
            for path in source.rglob("*.ipynb")
            if not any(part.startswith(".") for part in path.relative_to(source).parts)
        )
        if not (listed := sorted(inside) if source.is_dir() else [source]):
            raise InputError(f"{source} holds no notebook")
        found += listed
    if len(found) > limits.PAGES:
        raise InputError(f"that is {len(found):,} notebooks; the limit for a site is {limits.PAGES:,}")
    return list({path.resolve(): path for path in found}.values())


def _may_replace(path: Path, data: bytes) -> bool:
    try:
        old = path.read_bytes()
    except OSError:
        return not os.path.lexists(path)
    return old == data or page.MARK.encode() in old[:300] or old.rstrip().endswith(forum.MARK.encode())
