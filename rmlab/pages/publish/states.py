"""Work out a panel's states ahead, as many as the page has room for, so that its controls work with no Python."""

import math
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from rmlab import limits
from rmlab.charts.question import Answer
from rmlab.lab.panel.panel import Panel
from rmlab.lab.panel.state import PanelState
from rmlab.pages.publish import pairing
from rmlab.pages.publish.plan import Plan, Planner
from rmlab.pages.publish.worker import Worker

CELLS_LEFT_OUT = "is left out, since it would show the cells of your tables"
# So many states are worked out however long they take.
_STATES_AT_ANY_PACE = 400
# More measures share much with the first, and may do with fewer digits. So they are tried even if they seem this much too large.
_ROOM_IN_A_GUESS = 3
# A panel is worked out again only for this many times its room.
_WORTH_A_SECOND_TRY = 1.2
BYTES = "bytes"
_ADVICE = {
    BYTES: "There is no room for more: give its controls fewer positions, or raise --budget",
    "seconds": "There was no time for more: give its controls fewer positions, or raise --timeout",
    "points": f"A panel may plot {limits.PAGE_ROWS:,} points in all: give its controls fewer positions",
    "fights": "A slow chart gets only a few states: give it fewer controls, or give them fewer positions",
}


class _PanelOnPage(NamedTuple):
    """A panel in the state that the notebook showed, and its block of the page."""

    panel: Panel
    state: PanelState
    block: dict[str, Any]


class Budget:
    """The `total` bytes that about so many `panels` of a page share. One panel may take so many `seconds`.

    They share equally at first, and then what is left over goes to those that want more.
    """

    def __init__(self, total: int, panels: int, seconds: float) -> None:
        self._total, self._share, self._seconds = total, total // max(panels, 1), seconds
        self._shown: list[_PanelOnPage] = []

    @property
    def panels(self) -> list[Panel]:
        return [each.panel for each in self._shown]

    def block_for(self, panel: Panel) -> dict[str, Any]:
        """Work out as many of a panel's states as fit its equal share."""
        block = precompute(panel, self._share, self._seconds) | {"key": str(len(self._shown))}
        self._shown.append(_PanelOnPage(panel, panel.state, block))
        return block

    def roomier(self) -> dict[str, dict[str, Any]]:
        """Work out again the panels that were short of bytes, in the room that the others have left.

        Return the better blocks, by the key of the one that each replaces.
        """
        wanting = [each for each in self._shown if _wants_room(each.block) and _is_as_it_was(each)]
        spare = self._total - sum(size_in_page(each.block) for each in self._shown)
        better = {}
        for place, (panel, _, block) in enumerate(wanting):
            room = size_in_page(block) + spare // (len(wanting) - place)
            if room > _WORTH_A_SECOND_TRY * self._share:
                again = precompute(panel, room, self._seconds / len(wanting))
                if _states_in(again) > _states_in(block):
                    better[block["key"]] = again
                    spare -= size_in_page(again) - size_in_page(block)
        return better


def _is_as_it_was(shown: _PanelOnPage) -> bool:
    """Tell whether a panel is surely unchanged. A later cell may move it, or change what a Python rule reads."""
    return shown.panel.state == shown.state and not any(rules.steps for _, rules in shown.panel.question.sides())


def _wants_room(block: dict[str, Any]) -> bool:
    return bool(block["short_of"] == BYTES and (block["shortened"] or block["frozen"] != block["never_moving"]))


def _states_in(block: dict[str, Any]) -> int:
    return math.prod(len(control["options"]) for control in block["controls"])


def precompute(panel: Panel, budget: int, seconds: float = 60) -> dict[str, Any]:
    """Make a panel's block: the controls that fit in `budget` bytes and about so many seconds, and their packed states.

    The others are `frozen`, and those that lack some positions are `shortened`. `short_of` says what ran out, and
    `unpaired` why an OB and a DB could not share their states.
    """
    deadline, unpaired = time.monotonic() + seconds, ""
    try:
        plan, packed, short_of = _largest_that_fits(planner := Planner(panel, pairs=True), budget, deadline)
    except pairing.CannotPair as refusal:
        unpaired = str(refusal)
        plan, packed, short_of = _largest_that_fits(planner := Planner(panel, pairs=False), budget, deadline)
    return {
        "kind": "panel",
        "title": panel.picture.title,
        "subtitle": panel.picture.answer.subtitle,
        "note": panel.picture.answer.note,
        "controls": planner.described(plan),
        "pair": pairing.described(plan) if planner.is_paired(plan) else None,
        "unpaired": unpaired,
        "frozen": planner.frozen(plan),
        "never_moving": planner.never_moving(plan),
        "shortened": planner.shortened(plan),
        "short_of": short_of,
        **packed,
    }


def size_in_page(block: Mapping[str, Any]) -> int:
    return len(block["data"]) + len(block["numbers"])


def warnings_about(block: Mapping[str, Any]) -> list[str]:
    """Say what a panel has lost in its page, and what the author can do about it."""
    never = block["never_moving"]
    lost = [*(f"{label} is frozen" for label in block["frozen"] if label not in never), *block["shortened"]]
    why = f" Each OB needs a state for each DB, since {block['unpaired']}." if block["unpaired"] else ""
    said = [f"{'; '.join(lost)}.{why} {_ADVICE[block['short_of']]}"] if lost else []
    said += [f"{label} is frozen, since a page cannot offer such a control" for label in never]
    return [f'in "{block["title"]}", {words}' for words in said]


class _Attempt(NamedTuple):
    """What came of working out one plan.

    `room` is how many times the plan fits. If it was given up for lack of time, nothing is `packed`.
    """

    packed: dict[str, str]
    room: float

    @property
    def short_of(self) -> str:
        return BYTES if self.packed else "seconds"


def _largest_that_fits(planner: Planner, budget: int, deadline: float) -> tuple[Plan, dict[str, str], str]:
    """Try smaller plans until one fits. Return it, its packed states, and what a larger one would need more of."""
    slow_answers: dict[str, Answer] = {}

    def attempted(plan: Plan) -> _Attempt:
        return _attempt(Worker(planner, plan, slow_answers), planner.count(plan), budget, deadline)

    most_states = limits.PAGE_ROWS // max(planner.panel.picture.answer.rows.height, 1)
    plan, short_of = planner.plan(most_states), "fights" if planner.panel.question.view.slow else "points"
    while (attempt := attempted(plan)).room < 1:
        short_of = attempt.short_of
        if not plan:
            break
        # Half the states take more than half the room, so this aims low.
        fewer = int(planner.count(plan) * min(0.9 * attempt.room, 0.7))
        plan = planner.plan(fewer if attempt.packed else max(fewer, _STATES_AT_ANY_PACE))
    for name in planner.extras(plan):
        wider = planner.widened(plan, name, most_states)
        if wider is None or short_of == "seconds":
            continue
        if planner.count(wider) > _ROOM_IN_A_GUESS * attempt.room * planner.count(plan):
            short_of = BYTES
        elif (widened := attempted(wider)).room < 1:
            short_of = widened.short_of
        else:
            plan, attempt = wider, widened
    return plan, attempt.packed, short_of


def _attempt(worker: Worker, count: int, budget: int, deadline: float) -> _Attempt:
    """Work out and pack the `count` states of a plan, giving up as soon as its pace would miss the deadline."""
    done, start = 0, time.monotonic()
    allowed = deadline - start
    for more in worker.work_out():
        done, taken = done + more, time.monotonic() - start
        needed = taken * count / done
        # The first few states take longest, so the pace is not judged by them.
        if count > _STATES_AT_ANY_PACE and done < count and taken > allowed / 10 and needed > allowed:
            return _Attempt({}, max(allowed - taken, 0) / needed)
    for precision in worker.packer.precisions(budget):
        packed = worker.packer.packed(precision)
        if (size := size_in_page(packed)) <= budget:
            break
    return _Attempt(packed, budget / size)
