"""Where the file of a fighter is: among ours, or among those that a user has saved."""

from pathlib import Path

from rmlab import home
from rmlab.errors import InputError, hint, quote
from rmlab.files import DATA, PathLike, as_path
from rmlab.names import match

_ROSTER = DATA / "fighters"
_ENCOUNTERS = _ROSTER / "encounters"
_OURS = "built-in "
_SPREADSHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


def roster_names() -> list[str]:
    """The fighters by whose duels a rule is judged. Their names always mean them."""
    return _names_in(_ROSTER)


def built_in_fighters() -> list[str]:
    """The roster and those for encounters, each by a name that `Fighter.load` takes."""
    taken = home.fighter_spellings()
    return [*roster_names(), *(_OURS + name if match(name, taken) else name for name in _names_in(_ENCOUNTERS))]


def file_of(source: PathLike) -> Path:
    """Many a GM has a wolf of his own, so those for encounters give way to a saved fighter of the same name."""
    path = as_path(source, "a fighter")
    if path.suffix.lower() in _SPREADSHEETS:
        raise InputError(
            f"{quote(path.name)} is a spreadsheet, and not one fighter; "
            f"rm.Fighter.read(…) gives a list of the fighters in its rows"
        )
    if not isinstance(source, str) or path.is_file():
        return path
    if name := match(source, roster_names()):
        return _ROSTER / f"{name}.toml"
    if saved := home.find("fighter", source):
        return saved
    for name in _names_in(_ENCOUNTERS):
        if match(source, [name, _OURS + name]):
            return _ENCOUNTERS / f"{name}.toml"
    if path.suffix.lower() == ".toml":
        return path
    raise InputError(
        f"fighter {quote(source)} is unknown; {hint(source, [*built_in_fighters(), *home.fighter_files()])}"
    )


def _names_in(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("*.toml"))
