"""Hold all that a user has given a panel as one value, keep its history, and turn it into a draft and back."""

from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

_MOST_STEPS = 200


class Place(NamedTuple):
    """Where a control's value is kept. `subject` is what it is about, where that matters.

    The subject of a setting is its rule set, so a look at another rule set leaves it as it was.
    """

    subject: str
    name: str


# The values that a user has given, by their places. It holds only what differs, so `{}` is the start.
# It is never changed in place.
PanelState = Mapping[Place, object]


class History:
    """A panel's state, `now`, with those before and after it. `past` and `future` each have the nearest one last."""

    def __init__(self, start: PanelState) -> None:
        self.now = start
        self.past: deque[PanelState] = deque(maxlen=_MOST_STEPS)
        self.future: list[PanelState] = []
        self._gesture: str | None = None

    def go_to(self, state: PanelState, gesture: str | None = None) -> None:
        """Take one step. Changes in a row that name the same `gesture`, such as the drag of a slider, count as one.

        A change that changes nothing is no step, so the second half of a double click costs nothing.
        """
        if state == self.now:
            return
        if gesture is None or gesture != self._gesture:
            self.past.append(self.now)
        self.now, self.future, self._gesture = state, [], gesture

    def amend(self, state: PanelState) -> None:
        """Change the state without the user's doing, so with no step to undo."""
        self.now, self._gesture = state, None

    def undo(self) -> None:
        if self.past:
            self.future.append(self.now)
            self.now, self._gesture = self.past.pop(), None

    def redo(self) -> None:
        if self.future:
            self.past.append(self.now)
            self.now, self._gesture = self.future.pop(), None


def as_draft(state: PanelState, from_code: Mapping[str, str]) -> dict[str, object]:
    """Write a state as JSON. `from_code` describes each value that the panel's cell gave it."""
    given = [[*place, value] for place, value in state.items() if _is_plain(value)]
    return {"given": given, "from_code": dict(from_code)}


def from_draft(draft: Mapping[str, object], from_code: Mapping[str, str]) -> PanelState:
    """Read the state in a draft. Where the cell has been edited since to give another value, the cell wins."""
    given, before = draft.get("given"), draft.get("from_code")
    if not isinstance(given, list) or not isinstance(before, dict):
        return {}
    kept = {}
    for entry in given:
        match entry:
            case [str(subject), str(name), value] if _is_plain(value) and before.get(name) == from_code.get(name):
                kept[Place(subject, name)] = frozen(value)
    return kept


def frozen(value: object) -> object:
    """Put tuples in place of a value's lists."""
    return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value


def _is_plain(value: object) -> bool:
    """Tell whether JSON can hold a value."""
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, str | int | float)
