"""Take the folders of the author's machine out of text, and leave the prose around them alone."""

import re
from collections.abc import Iterable
from pathlib import PurePath

_SLASH = r"[\\/]+"
# An apostrophe within a word is part of a name, as in O'Brien. Elsewhere it ends a quoted path.
_WORD = r"""(?:[^\\/\s"'<>|*?:`]|(?<=\w)'(?=\w))+"""
# A word that ends like a file's name or a sentence ends the path too. An initial, as in "Jane Q. Doe", does not.
_INNER_WORD = rf"(?![^\s\\/]*(?:\.\w{{2,5}}[,)]*|[^\W_]{{3}}\.|;) ){_WORD} "
_FILE_OR_FOLDER = rf"""(?:{_WORD} ){{0,3}}?{_WORD}(?:[\\/"`]|'(?!\w)|\.\w)"""

# "Old games/" is a folder if more of the path follows; in "tables holds hit/miss odds" the path has ended.
_FOLDER = "|".join(
    [
        rf"{_WORD}{_SLASH}",
        rf"(?:{_INNER_WORD}(?![a-z])){{1,5}}{_WORD}{_SLASH}",
        rf"(?:{_INNER_WORD}){{1,5}}{_WORD}{_SLASH}(?={_FILE_OR_FOLDER})",
    ]
)
# A user's name goes even where it ends the path. Then it is a word, and any capitalized words after it.
_NAME = r"[\w@-]+(?:['.][\w@-]+)*"
_LAST_NAME = rf"{_NAME}(?: (?=[^\W\d_a-z]){_NAME})*"
_DRIVE = rf"[A-Za-z]:{_SLASH}"
_WINDOWS_START = rf"{_DRIVE}|/(?:mnt/|cygdrive/)?[a-z]/|\\{{2,}}[\w.-]+\\+(?:[\w$]+\\+)?"
_USUAL_STARTS = [
    rf"(?:(?:{_WINDOWS_START})(?i:Users)|/Users){_SLASH}(?:(?:{_INNER_WORD}){{0,3}}{_WORD}{_SLASH}|{_LAST_NAME})",
    rf"/home/(?:{_FOLDER}|{_LAST_NAME})",
    r"/(?:root|tmp|private|var/folders|mnt|media|run/media|Volumes)/(?=[\w.])",
    rf"{_DRIVE}(?=\w)(?:{_FOLDER})",
]
# A path does not start within a word, a web address or a relative path. It may follow a line break that a repr shows.
_BOUNDARY = r"(?:(?<![^\W_])(?<![./\\~}+…])|(?<=\\[nt]))(?:file:/{0,3}?)?"


class Scrubber:
    r"""A filter that cuts a path down to its last name.

    It acts on a path under one of the `known` folders, or where any system keeps its users' files.

    >>> Scrubber([]).text(r"See C:\Users\Jane Doe\tables\mace.csv and the /home table.")
    'See …/mace.csv and the /home table.'
    """

    def __init__(self, known: Iterable[PurePath]) -> None:
        folders = sorted({folder for folder in known if len(folder.parts) > 1}, key=lambda folder: -len(str(folder)))
        starts = "|".join([*map(_spelled_any_way, folders), *_USUAL_STARTS])
        self._paths = re.compile(rf"{_BOUNDARY}(?:{starts})(?:(?<=[\\/])(?:{_FOLDER}))*")

    def text(self, text: str) -> str:
        return self._paths.sub("…/", text) if "/" in text or "\\" in text else text

    def json(self, value: object) -> object:
        """Scrub every text in a value of the kinds that JSON has."""
        if isinstance(value, dict):
            return {self.text(name): self.json(item) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.json(item) for item in value]
        return self.text(value) if isinstance(value, str) else value


def _spelled_any_way(folder: PurePath) -> str:
    """Make a pattern for a folder with either kind of slash.

    One at the very top, such as /tmp, is prose unless more follows.
    """
    start = re.escape(folder.drive) + _SLASH if folder.drive else "/"
    names = _SLASH.join(map(re.escape, folder.parts[1:]))
    end = rf"{_SLASH}(?=[\w.])" if len(folder.parts) == 2 else rf"(?:{_SLASH}|(?![\w-]|\.\w| [A-Z]\w*[\\/]))"
    return f"(?i:{start}{names}){end}"
