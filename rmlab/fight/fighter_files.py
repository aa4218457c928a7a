"""Where the file of a fighter is: among ours, or among those that a user has saved."""

from pathlib import Path

from rmlab import home
from rmlab.errors import InputError, hint, quote
from rmlab.files import DATA, PathLike, as_path
from rmlab.names import match


def built_in_fighters() -> list[str]:
    return sorted(path.stem for path in (DATA / "fighters").glob("*.toml"))


def file_of(source: PathLike) -> Path:
    path = as_path(source, "a fighter")
    if not isinstance(source, str) or path.is_file():
        return path
    if name := match(source, built_in_fighters()):
        return DATA / "fighters" / f"{name}.toml"
    if saved := home.find("fighter", source):
        return saved
    if path.suffix.lower() == ".toml":
        return path
    raise InputError(
        f"fighter {quote(source)} is unknown; {hint(source, [*built_in_fighters(), *home.fighter_files()])}"
    )
