"""Make sure that a name can be a file's on any system. A new weapon's is checked when it is designed, long before a save."""

import re

from rmlab import limits
from rmlab.errors import InputError, quote
from rmlab.names import key

_LONGEST_STEM = 100


def file_stem(name: str) -> str:
    """Turn a table's name into a file's, which stays in its folder on any system."""
    stem = " ".join(re.sub(r'[\\/:*?"<>|\x00-\x1f]', " ", name).split()).strip(". ~$")[:_LONGEST_STEM]
    stem = stem.encode(errors="replace")[: limits.SAVED_NAME].decode(errors="ignore")
    reserved = re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d|index", stem, re.IGNORECASE)
    return f"{stem}_" if reserved else stem or "unnamed"


def check_file_stem(name: object) -> None:
    """Refuse a name that a user has typed for a file, if some system could not hold a file of that name."""
    if not isinstance(name, str) or not key(name):
        advice = "give one with a letter or a digit in it"
    elif len(name) > _LONGEST_STEM:
        advice = f"give one of up to {_LONGEST_STEM} characters"
    elif len(name.encode(errors="replace")) > limits.SAVED_NAME:
        advice = f"give a shorter one, of up to {limits.SAVED_NAME} bytes (a letter outside English takes 2 to 4)"
    elif file_stem(name) == f"{name}_":
        advice = "it is reserved, so give another"
    elif file_stem(name) != name:
        advice = 'leave out / \\ : * ? " < > | and double spaces, and any dot, ~ or $ at either end'
    else:
        return
    raise InputError(f"the name {quote(name)} will not do for a file; {advice}")
