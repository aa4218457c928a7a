"""Share a page's bytes among its panels: equally at first, and then what is left over among those that want more."""

import math
from typing import Any, NamedTuple

from rmlab.lab.panel.panel import Panel
from rmlab.lab.panel.state import PanelState
from rmlab.pages.publish.states import BYTES, precompute, size_in_page

# A panel is worked out again only for this many times its room.
_WORTH_A_SECOND_TRY = 1.2


class _PanelOnPage(NamedTuple):
    panel: Panel
    state: PanelState
    block: dict[str, Any]


class Budget:
    """The `total` bytes that about so many `panels` of a page share. One panel may take so many `seconds`."""

    def __init__(self, total: int, panels: int, seconds: float) -> None:
        self._total, self._share, self._seconds = total, total // max(panels, 1), seconds
        self._shown: list[_PanelOnPage] = []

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
