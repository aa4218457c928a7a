"""Have a panel follow an earlier one, its leader: what its own cell leaves unsaid, it takes from the leader's question."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from rmlab.charts.behaviours import BEHAVIOURS
from rmlab.charts.question import Question, View, is_setting


@dataclass(frozen=True)
class Following:
    """What a follower's cell has said for itself: its question, and the names that it gave, such as "ob" or "rules"."""

    asked: Question
    own: Collection[str]

    def question_after(self, leader: Question) -> Question:
        """Fill in the cell's question with the leader's rules as tuned, its baseline, and the inputs that both have."""
        asked, leader = self.asked, leader.without_my_weapons()
        shared = {name for name in leader.values if _is_shared(name, leader.view, asked.view)}
        # What runs along the bottom of only one of the charts is a list there, and a single value in the other.
        along = {asked.values.get("x")} ^ {leader.values.get("x")}
        taken = shared - along - {*self.own}
        question = asked.but({name: value for name, value in leader.values.items() if name in taken})
        if "baseline" not in self.own:
            question = replace(question, baseline=leader.baseline)
        if "rules" not in self.own:
            question = self._under_the_rules_of(leader, question)
        checked = question.with_my_weapons()
        for name in taken:
            checked[name]  # No control can start from a bad value, so this raises now.
        return question

    def _under_the_rules_of(self, leader: Question, question: Question) -> Question:
        values = question.values
        if (
            BEHAVIOURS in leader.values and BEHAVIOURS in values
        ):  # They stay apart from the rules, so that their boxes can still be ticked.
            added = {BEHAVIOURS, *leader.chosen.diff(leader.untuned)}
            numbers = {name: value for name, value in leader.values.items() if name in added and is_setting(name)}
            values = values if BEHAVIOURS in self.own else {**numbers, **values}
            leader = replace(leader, values={name: value for name, value in leader.values.items() if name not in added})
        return replace(question, values=values, chosen=leader.rules, made_with=question.chosen)


def _is_shared(name: str, leader: View, follower: View) -> bool:
    """Tell whether two charts have an input in common, and not just its name. Each has a *Show* of its own."""
    if is_setting(name) or name == "x":
        return False
    column = follower.column(name)
    if name not in follower.columns:  # A trait's column is declared anew each time.
        return column is not None and leader.column(name) is not None
    return column is leader.columns.get(name)
