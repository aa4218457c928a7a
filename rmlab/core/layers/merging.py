"""Lay changes over a section of settings, and say what is wrong with a bad one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from pydantic import ValidationError

from rmlab import limits
from rmlab.core.settings import (
    OpenSection,
    Section,
    Setting,
    bare,
    choices,
    entry_kind,
    fields,
    leaf_names,
    setting_name,
)
from rmlab.errors import (
    CodeName,
    InputError,
    Mention,
    Wording,
    accepted_shares,
    backticked,
    hint,
    listing,
    listing_in_parts,
    nearest,
    quote,
    refused_share,
)
from rmlab.names import key, match

Path = tuple[str, ...]


def merge(current: Any, changes: Any, kind: Any, path: Path = ()) -> Any:
    """Lay `changes` over `current`, a section of this `kind`. What no change touches stays as it is, already checked."""
    members, entries = fields(kind), entry_kind(kind)
    if not members and not entries:
        return _plain(changes, kind, path)
    may_be_listed = bool(members) and kind.may_be_listed
    if may_be_listed and isinstance(changes, list | tuple) and len(changes) == len(members):
        changes = dict(zip(members, changes, strict=True))
    merged = dict(current or {})
    if not isinstance(changes, Mapping):
        wanted = "five numbers, or " if may_be_listed else ""
        advice = f"give {wanted}any of {listing(members or merged)}"
        raise InputError(_named(path), f" is {quote(changes)}; {advice}", value=changes)
    names = Names(members or merged, entries)
    # An open section takes all its changes at once, since one may make no sense without another.
    for_open_sections: dict[str, list[object]] = defaultdict(list)
    for given, change in changes.items():
        name, rest = names.split(str(given))
        if members and name not in members:
            raise unknown_setting((*path, str(given)), kind, path)
        if isinstance(merged.get(name), OpenSection):
            for_open_sections[name].append({rest: change} if rest else change)
            continue
        inner = bare(members[name].annotation) if members else entries
        merged[name] = merge(merged.get(name), {rest: change} if rest else change, inner, (*path, name))
        if entries:
            names.add(name)
        if len(merged) > limits.NAMED_ENTRIES:
            raise InputError(_named(path), f" has too many entries; the limit is {limits.NAMED_ENTRIES:,}")
        if entries and current and name not in current and not entries.is_completed_later:
            needed = [member for member, field in fields(entries).items() if field.is_required()]
            if not merged[name].keys() >= set(needed):
                advice = f"{hint(name, current)} (A new one needs {listing(needed, 'and')}.)"
                raise InputError(f"{quote(name)} is not in ", _named(path), f"; {advice}", value=name)
    return merged | {name: merged[name].changed(*each) for name, each in for_open_sections.items()}


class Names:
    """An index of the names of a section's members or entries, however they are spelt."""

    def __init__(self, known: Mapping[str, Any], entries: type[Section] | None) -> None:
        self._known, self._entries = known, entries
        self._by_key: dict[str, str] = {}
        for name in known:
            self.add(name)

    def add(self, name: str) -> None:
        self._by_key[key(name)] = name
        if self._entries:
            for alias in self._entries.names_of(name, dict(self._known[name])):
                self._by_key.setdefault(key(alias), name)

    def split(self, dotted: str) -> tuple[str, str]:
        """Split off the first name of a dotted path. A weapon's name may itself hold dots."""
        if dotted in self._known:
            return dotted, ""
        parts = dotted.split(".", 20)
        for count in range(len(parts), 0, -1):
            if name := self._by_key.get(key(".".join(parts[:count]))):
                return name, ".".join(parts[count:])
        count = next((i for i in range(1, len(parts)) if match(parts[i], fields(self._entries))), len(parts))
        return " ".join(".".join(parts[:count]).replace("_", " ").split()), ".".join(parts[count:])


def _plain(value: object, kind: object, path: Path) -> object:
    """Tidy a single value: NumPy's types become Python's, and a choice takes its declared spelling."""
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    if isinstance(value, bool) and kind in (int, float):
        raise InputError(setting_name(*path), f" is {str(value).lower()}; it must be a number", value=value)
    if isinstance(value, str) and choices(kind):
        return match(value, choices(kind)) or value
    return value


def unknown_setting(given: Path, kind: object, path: Path) -> InputError:
    """Make the error for a name that the section at `path` lacks, with a guess at what was meant."""
    name = _dotted(given)
    siblings = {member: _dotted((*path, member)) for member in fields(kind)}
    leaves = list(leaf_names(kind, path))
    last = name.rpartition(".")[2]
    guesses = (
        [leaf for leaf in leaves if key(leaf.rpartition(".")[2]) == key(last)][:3]
        or [siblings[guess] for guess in nearest(last, siblings) if path]
        or nearest(name, [*leaves, *siblings.values()])
    )
    advice = ("did you mean ", _listed(guesses, '"'), "?") if guesses else ("use ", _listed(siblings.values()))
    return InputError(f"setting {quote(name)} is unknown; ", advice, value=name)


def explain(failure: ValidationError, kind: Any, noun: str) -> InputError:
    """Put Pydantic's first complaint about a section into our words. `noun` goes before the name of the setting."""
    error = failure.errors()[0]
    path: Path = ()
    setting = None
    for part in map(str, error["loc"]):
        if part in fields(kind):
            setting = Setting((*path, part), None, fields(kind)[part])
        elif not entry_kind(kind):
            break
        path, kind = (*path, part), entry_kind(kind) or bare(fields(kind)[part].annotation)
    name = _named(path, f"{noun} {_dotted(path)}")
    if error["type"] == "value_error":
        reason = error["ctx"]["error"]
        if not path:
            return InputError(reason)
        if fields(kind):
            return InputError(name, ": ", reason)
        return InputError(name, f" is {quote(error['input'])}: ", reason, value=error["input"])
    assert setting is not None
    advice: Wording = f"it must be {setting.accepts}"
    if setting.accepts == "a list":
        advice = "it must be a list. ", backticked(setting.description)
    if error["type"] == "missing" and len(error["loc"]) == len(path):
        return InputError(name, " is missing; ", advice)
    if setting.choices and nearest(error["input"], map(str, setting.choices)):
        advice = hint(error["input"], map(str, setting.choices))
    if setting.is_share:
        accepts = accepted_shares(setting.accepts, 0, 1)
        return InputError(name, " is ", refused_share(error["input"]), "; it must be ", accepts, value=error["input"])
    return InputError(name, f" is {quote(error['input'])}; ", advice, value=error["input"])


def _named(path: Path, written: str = "") -> CodeName | str:
    """Name a setting in a message. A single word, such as the heading `attack`, is text: it is not the column so called."""
    return CodeName(_dotted(path), written) if path[1:] else written or _dotted(path)


def _listed(names: Iterable[str], around: str = "") -> Wording:
    """List settings as `listing` does, in parts, each with `around` on both sides."""
    return listing_in_parts((around, Mention(name) if "." in name else name, around) for name in names)


def _dotted(path: Path) -> str:
    return ".".join(path)
