"""Choose which positions of a panel's controls a page offers."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from rmlab.charts.question import COMPARE, OpenInput, is_number
from rmlab.files.fighters.saved import my_fighters
from rmlab.files.tables.saved import my_weapons
from rmlab.lab.panel.panel import Panel
from rmlab.lab.panel.plain import PLAIN
from rmlab.lab.panel.rule_sets import BUILT_IN
from rmlab.lab.panel.setup import Snapshot
from rmlab.lab.widgets.controls import Checkbox
from rmlab.pages.publish import pairing

# The positions of each control that moves. A page has a state for each of their combinations.
Plan = dict[str, list[object]]

_MAIN_MEASURES = ("mean_hits", "p_crit", "p_out")
# A slider that is short of room keeps every second stop, or every third, and so on, down to about five stops.
_STRIDES = (1, 2, 3, 4, 5, 10, 15, 20, 25, 30, 40, 50)
_FEWEST_STOPS = 5


@dataclass(frozen=True)
class Offer:
    """What a page can offer of one control. `choices` are lists of positions, from the shortest to the whole.

    A control keeps a value of its own for each position of its `owners`, as a setting does for each rule set.
    """

    choices: list[list[object]]
    owners: tuple[str, ...]


def size_of(plan: Plan) -> int:
    return math.prod(map(len, plan.values()))


class Planner:
    """A maker of plans for one panel. `offers` has each control that could move in a page, in the panel's order.

    Unless it `pairs`, each OB has a state of its own against each DB.
    """

    def __init__(self, panel: Panel, *, pairs: bool) -> None:
        self.panel, self._view = panel, panel.question.view
        self._pairs = pairs and panel.now.setup is PLAIN
        # The author's tables are not published, so neither is their menu.
        self.controls = {name: control for name, control in panel.main_controls.items() if name != "tables"}
        # What the author did not ask for gets only the room that is left, and is never missed.
        self._unasked = [COMPARE] if COMPARE in panel.controls and COMPARE not in self.controls else []
        self.controls |= {name: panel.controls[name] for name in self._unasked}
        whole = {name: positions for name in self.controls if len(positions := self._positions(name)) > 1}
        self.offers = {name: self._offer(name, whole) for name in whole}

    def plan(self, most_states: int) -> Plan:
        """Choose as many controls as fit in so many states, and then as many of their positions as there is room for.

        The measure comes first, so that criticals stay one click away; then the author's controls; then the rule set.
        The measure has only its main choices.
        """
        plan: Plan = {}
        asked = [name for name in self.offers if name not in self._unasked]
        for name in sorted(asked, key=lambda name: (name != "measure", name == "rules")):
            if self._fits(wanted := plan | {name: self.offers[name].choices[0]}, most_states):
                plan = wanted
        while finer := next((each for each in self._finer(plan) if self._fits(each, most_states)), None):
            plan = finer
        return plan

    def is_paired(self, plan: Plan) -> bool:
        """Tell whether a plan's sliders for OB and DB share their states."""
        may_pair = self._pairs and pairing.may_pair(self.panel.question, plan)
        return may_pair and all(self.controls[name].slides for name in pairing.PAIR)

    def stored(self, plan: Plan) -> Plan:
        """Give the positions at which a plan's states are worked out. A pair's are its differences, against a DB of 0."""
        return plan | {"ob": pairing.differences(plan), "db": [0]} if self.is_paired(plan) else plan

    def count(self, plan: Plan) -> int:
        return size_of(self.stored(plan))

    def extras(self, plan: Plan) -> list[str]:
        """List the controls to which any room that a plan leaves may go, in turn."""
        is_whole = self.frozen(plan) == self.never_moving(plan)
        has_every_stop = not self.shortened({name: each for name, each in plan.items() if name != "measure"})
        return [*(self._unasked if is_whole and has_every_stop else ()), *({"measure"} & plan.keys())]

    def widened(self, plan: Plan, name: str, most_states: int) -> Plan | None:
        """Give a control all its positions. Return None if that adds nothing or does not fit."""
        wanted = plan | {name: self.offers[name].choices[-1]}
        return wanted if wanted != plan and self._fits(wanted, most_states) else None

    def described(self, plan: Plan) -> list[dict[str, object]]:
        """Describe the controls for panel.js. `starts` has a position for each combination of a control's owners."""
        listed: list[dict[str, object]] = []
        for name, positions in plan.items():
            control, owners = self.controls[name], [owner for owner in self.offers[name].owners if owner in plan]
            starts = self._starts(name, {owner: plan[owner] for owner in owners})
            listed.append(
                {
                    "name": name,
                    "label": control.label,
                    "kind": "slider" if control.slides else "switch" if isinstance(control, Checkbox) else "menu",
                    "options": [control.say(position) for position in positions],
                    "owners": [list(plan).index(owner) for owner in owners],
                    "starts": [positions.index(start) for start in starts],
                }
            )
        return listed

    def frozen(self, plan: Plan) -> list[str]:
        """List the labels of the controls that stand still. A menu with one choice loses nothing by that."""
        return [
            control.label
            for name, control in self.controls.items()
            if name not in (*plan, *self._unasked) and (control.positions is None or len(control.positions) > 1)
        ]

    def never_moving(self, plan: Plan) -> list[str]:
        """List those of the frozen controls that no page can move, however much room it has."""
        with_an_offer = {self.controls[name].label for name in self.offers}
        return [label for label in self.frozen(plan) if label not in with_an_offer]

    def shortened(self, plan: Plan) -> list[str]:
        """Say of each control that moves, but not to every position, how many it has."""
        whole = {name: len(self.offers[name].choices[-1]) for name in plan}
        return [
            f"{self.controls[name].label} has {len(positions):,} of its {whole[name]:,} positions"
            for name, positions in plan.items()
            if len(positions) < whole[name]
        ]

    def state_with(self, chosen: Mapping[str, object]) -> Snapshot:
        """Make the panel's state once a user has moved these controls. An owner moves before what it owns."""
        return self._after(sorted(chosen.items(), key=lambda move: len(self.offers[move[0]].owners)))

    def _after(self, moves: Iterable[tuple[str, object]]) -> Snapshot:
        """Make the panel's state once each of these controls has gone to its position, in this order."""
        now = self.panel.now
        for name, position in moves:
            now = now.changed(name, position)
        return now

    def _fits(self, plan: Plan, most_states: int) -> bool:
        worked_out = size_of({name: positions for name, positions in plan.items() if name not in self._view.quick})
        return self.count(plan) <= most_states and (worked_out <= self._view.slow_states or not self._view.slow)

    def _finer(self, plan: Plan) -> Iterator[Plan]:
        """Yield the plan with more stops for one slider, the coarsest first."""
        for name in sorted(plan.keys() - {"measure"}, key=lambda name: (len(plan[name]), list(plan).index(name))):
            if longer := [choice for choice in self.offers[name].choices if len(choice) > len(plan[name])]:
                yield plan | {name: longer[0]}

    def _positions(self, name: str) -> list[object]:
        """List the positions of a control that a page may offer.

        What happens to be saved in the author's lab is not the reader's business, unless the notebook names it.
        """
        control, call = self.controls[name], self.panel.now.call
        # Such a control's choices follow the others, and a page's cannot.
        if isinstance(self._view.columns.get(name), OpenInput):
            return []
        positions = list(control.positions or ())
        if name == "rules":
            positions = [
                each for each in positions if each in BUILT_IN or each in (control.value, call.rule_sets.first)
            ]
        elif not self._is_listed(name):
            private = {*my_weapons(), *my_fighters(self.panel.now.loaded)} - set(call.first.chosen.weapons)
            positions = [each for each in positions if each not in private or each == control.value]
        return positions if control.value in positions else []

    def _is_listed(self, name: str) -> bool:
        """Tell whether the author has written out this control's choices."""
        return isinstance(self.panel.now.spans.get(name), list)

    def _offer(self, name: str, whole: Plan) -> Offer:
        """Find a control's owners, and its lists of positions. Each list has every position at which it can start."""
        control, positions = self.controls[name], whole[name]
        owners = tuple(other for other in whole if other != name and self._owns(other, whole[other], name))
        starts = self._starts(name, {owner: whole[owner] for owner in owners})
        choices = [positions]
        if control.slides:
            choices = _thinned(positions, control.value)
        elif name == "measure" and name not in self._view.quick and not self._is_listed(name):
            choices.insert(0, [each for each in positions if each in _MAIN_MEASURES or each == control.value])
        choices = [list(dict.fromkeys([*choice, *starts])) for choice in choices]
        if control.slides:
            choices = [sorted(choice, key=lambda each: each if is_number(each) else -math.inf) for choice in choices]
        return Offer([choice for choice in choices if len(choice) > 1], owners)

    def _owns(self, owner: str, positions: list[object], name: str) -> bool:
        """Tell whether a control keeps a value of its own for each position of another."""
        another = next(each for each in positions if each != self.controls[owner].value)
        return self._after([(owner, another)]).place(name) != self.panel.now.place(name)

    def _starts(self, name: str, owners: Plan) -> list[object]:
        """Find what the notebook's control shows once its owners have been moved, for each combination of theirs."""
        states = (self._after(zip(owners, positions, strict=True)) for positions in product(*owners.values()))
        return [state[name] for state in states]


def _thinned(positions: Sequence[object], start: object) -> list[list[object]]:
    """List a slider's stops at each stride that leaves enough, the fewest first, always with the start and both ends."""
    coarsest = math.ceil((len(positions) - 1) / (_FEWEST_STOPS - 1))
    coarsest = next((stride for stride in _STRIDES if stride >= coarsest), coarsest)
    strides = [coarsest, *(stride for stride in reversed(_STRIDES) if stride < coarsest)]
    return [[positions[0], *positions[positions.index(start) % stride :: stride], positions[-1]] for stride in strides]
