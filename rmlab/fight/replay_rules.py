"""Say in a replay when a house rule or a creature's toughness has acted, and how."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from rmlab.core.engine.pipeline.runner import LogEntry, Pipeline
from rmlab.core.engine.sample.blow import Wound
from rmlab.core.engine.sample.explaining import Explainer
from rmlab.core.rules.rule import Row
from rmlab.core.rules.stages import WOUND, Stage
from rmlab.words import capitalized

_BEFORE_THE_DIE = (Stage.HOUSE_BONUSES, Stage.READY)
_ON_THE_ATTACK = (Stage.ATTACK, Stage.CRITICAL, Stage.OUTCOME)


class RuleTeller:
    """The teller of what house rules did to one blow, or to one fighter in a round.

    `facts` has the names of the `attacker` and the `target`, and for a blow its `weapon` and the `roll`.
    """

    def __init__(self, pipeline: Pipeline, log: Sequence[LogEntry] | None, facts: Row) -> None:
        self._log, self._explainer = log or (), Explainer(pipeline.rules, facts)
        self._own_log = [entry for entry in self._log if any(entry.rule is rule for rule in pipeline.house_rules)]

    def sentences(self, stages: Collection[Stage], row: int | None = None) -> list[str]:
        """Give a sentence for each house rule that acted at some stages."""
        return list(self._by_rule(self._own_log, stages, row))

    def has_changed(self, column: str, row: int) -> bool:
        first, last = self._log[0].before, self._log[-1].after
        return column in first.columns and first[column][row] != last[column][row]

    def of_the_attack(self) -> list[str]:
        """Tell what they did to the bonuses, the hits and the severities, and what they made of how it ended.

        Then tell what a tough creature made of the criticals.
        """
        return [*self.sentences([*_BEFORE_THE_DIE, *_ON_THE_ATTACK]), *self._by_rule(self._log, [Stage.CREATURE], None)]

    def of_a_wound(self, wound: Wound, row: int) -> list[str]:
        """Tell a wound. One that a rule has changed is told as the table has it, and then comes each change."""
        of_the_roll = list(self._by_rule(self._log, [Stage.CRITICAL_ROLL], row))
        if not (changes := list(self._by_rule(self._log, [Stage.WOUND], row))):
            return [*of_the_roll, str(wound)]
        as_read = next(entry for entry in self._log if entry.stage is Stage.WOUND).before.row(row, named=True)
        effects = {"hits" if name == "extra_hits" else name: int(as_read[name]) for name in WOUND}
        return [*of_the_roll, str(replace(wound, **effects)), *changes]  # type: ignore[arg-type]

    def _by_rule(self, log: Sequence[LogEntry], stages: Collection[Stage], row: int | None) -> Iterator[str]:
        """Let the rules explain, with all that one of them says in a row under one mention of its name."""
        for _, said in groupby(self._explainer.lines(log, stages, row), lambda each: id(each[0])):
            (rule, first), *more = said
            title = f"{getattr(rule, 'title', '')}: "
            yield " ".join([first, *(capitalized(line.removeprefix(title)) for _, line in more)])
