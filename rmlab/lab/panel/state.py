"""Hold all that a user has given a panel as one frozen value, and turn that into a draft and back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Place(NamedTuple):
    """Where a control's value is kept. `subject` is what it is about, where that matters.

    The subject of a setting is its rule set, so a look at another rule set leaves it as it was.
    """

    subject: str
    name: str


@dataclass(frozen=True)
class PanelState:
    """The values that a user has given, by their places. It holds only what differs, so `PanelState()` is the start."""

    given: Mapping[Place, object] = field(default_factory=dict)

    def giving(self, place: Place, value: object) -> "PanelState":
        return PanelState({**self.given, place: value})

    def without(self, *places: Place) -> "PanelState":
        return PanelState({place: value for place, value in self.given.items() if place not in places})

    def about(self, subject: str) -> dict[str, object]:
        return {place.name: value for place, value in self.given.items() if place.subject == subject}

    def forgetting(self, subject: str) -> "PanelState":
        return PanelState({place: value for place, value in self.given.items() if place.subject != subject})


def as_draft(state: PanelState, from_code: Mapping[str, str]) -> dict[str, object]:
    """Write a state as JSON. `from_code` describes each value that the panel's cell gave it."""
    given = [[*place, value] for place, value in state.given.items() if _is_plain(value)]
    return {"given": given, "from_code": dict(from_code)}


def from_draft(draft: Mapping[str, object], from_code: Mapping[str, str]) -> PanelState:
    """Read the state in a draft. Where the cell has been edited since to give another value, the cell wins."""
    given, before = draft.get("given"), draft.get("from_code")
    if not isinstance(given, list) or not isinstance(before, dict):
        return PanelState()
    kept = {}
    for entry in given:
        match entry:
            case [str(subject), str(name), value] if _is_plain(value) and before.get(name) == from_code.get(name):
                kept[Place(subject, name)] = frozen(value)
    return PanelState(kept)


def frozen(value: object) -> object:
    """Put tuples in place of a value's lists."""
    return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value


def _is_plain(value: object) -> bool:
    """Tell whether JSON can hold a value."""
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, str | int | float)
