"""Remember the states that a screen has been in, so that a change can be taken back."""

from collections import deque
from typing import Generic, TypeVar

_MOST_STEPS = 200
State = TypeVar("State")


class History(Generic[State]):
    """A screen's state, `now`, with those before and after it. `past` and `future` each have the nearest one last."""

    def __init__(self, start: State) -> None:
        self.now = start
        self.past: deque[State] = deque(maxlen=_MOST_STEPS)
        self.future: list[State] = []
        self._gesture: str | None = None

    def go_to(self, state: State, gesture: str | None = None) -> None:
        """Take one step. Changes in a row that name the same `gesture`, such as the drag of a slider, count as one.

        A change that changes nothing is no step, so the second half of a double click costs nothing.
        """
        if state == self.now:
            return
        if gesture is None or gesture != self._gesture:
            self.past.append(self.now)
        self.now, self.future, self._gesture = state, [], gesture

    def undo(self) -> None:
        if self.past:
            self.future.append(self.now)
            self.now, self._gesture = self.past.pop(), None

    def redo(self) -> None:
        if self.future:
            self.past.append(self.now)
            self.now, self._gesture = self.future.pop(), None
