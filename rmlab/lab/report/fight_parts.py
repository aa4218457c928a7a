"""Make the parts of a report that are about fights. Each sentence is made from the figures of its chart."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from IPython.display import HTML

from rmlab.charts.asking import ask
from rmlab.charts.captions import start_in_words
from rmlab.charts.fight.before_and_after import (
    DEATHS,
    LUCK,
    OF_THE_PARTY,
    SOMEONE_DIES,
    WINS,
    FightsCompared,
    SampledChange,
    campaign_compared,
    duels_compared,
    encounter_compared,
    encounters_played,
)
from rmlab.charts.question import Question
from rmlab.core.rule_set import Rules
from rmlab.errors import listing
from rmlab.fight.progress import in_turn
from rmlab.fight.sides import side_words
from rmlab.fighters.fighter import built_in_roster
from rmlab.lab.report.fights import FIGHTS, SAMPLES, Meeting
from rmlab.lab.report.part import ReportPart, figures, moves
from rmlab.lab.report.the_rule import changed_house_rules
from rmlab.lab.rule_writer.at_work import fight_as_html
from rmlab.lab.screens import panel

_DUELS, _ENCOUNTER, _CAMPAIGN = "duels change", "encounter change", "campaign change"
_NO_CHANGE = "every fight goes just as it does without the rule"


class FightParts:
    """What a change of rules does to duels, a `hard` fight, and a row of `easy` ones. Making this plays them all."""

    def __init__(self, before: Rules, after: Rules, hard: Meeting, easy: Meeting, seed: int) -> None:
        self._before, self._after, self._hard, self._easy = before, after, hard, easy
        guests = [each for each in hard.guests if each not in built_in_roster(after)]
        repeats = FIGHTS["fights_in_the_campaign"]
        self._inputs: dict[str, dict[str, Any]] = {
            _DUELS: {"guests": guests, "fights": SAMPLES["duels_for_each_pair"], "seed": seed},
            _ENCOUNTER: hard.inputs | {"fights": hard.how_many("encounters", after), "seed": seed},
            _CAMPAIGN: easy.inputs | {"runs": easy.how_many("campaigns", after), "repeats": repeats, "seed": seed},
        }
        steps = {_DUELS: duels_compared, _ENCOUNTER: encounter_compared, _CAMPAIGN: campaign_compared}
        found = in_turn([partial(compare, self._question(chart)) for chart, compare in steps.items()])
        self._found: dict[str, FightsCompared] = dict(zip(steps, found, strict=True))

    def _question(self, chart: str) -> Question:
        return ask(chart, self._after, self._inputs[chart], self._before).with_my_weapons()

    @property
    def unchanged(self) -> list[str]:
        """Those of the three in which every fight went as it did before."""
        names = {_DUELS: "the duels", _ENCOUNTER: "the encounter", _CAMPAIGN: "the campaign"}
        return [name for chart, name in names.items() if not self._found[chart].changed]

    @property
    def of_the_encounter(self) -> str:
        found, (party, foes) = self._found[_ENCOUNTER], self._hard.fighters(self._after)
        chances = {"the chance that one of the party dies": SOMEONE_DIES, "the chance that the party wins": WINS}
        meets = (
            f"When {'our sample' if self._hard.is_our_party else 'the'} party of {len(party)} meets {side_words(foes)}"
        )
        return self._sentence(meets, found, {name: found.chances[each] for name, each in chances.items()})

    @property
    def of_the_campaign(self) -> str:
        found, (_, foes) = self._found[_CAMPAIGN], self._easy.fighters(self._after)
        again = f"Over {FIGHTS['fights_in_the_campaign']} fights against {side_words(foes)}"
        told = {"the chance that someone dies": found.chances[SOMEONE_DIES], DEATHS: found.means[DEATHS]}
        return self._sentence(again, found, told)

    def _sentence(self, opening: str, found: FightsCompared, told: Mapping[str, SampledChange]) -> str:
        """Say what the rule does to some figures, and which of them cannot be told from luck."""
        sure, unsure = [], []
        for name, change in told.items():
            is_chance = name != DEATHS
            if change.is_sure:
                sure.append(moves(name, change.before, change.after, is_chance=is_chance))
            else:
                unsure.append(f"{name} ({figures(change.before, change.before, is_chance=is_chance)[0]})")
        clauses = [sure and f"the rule {listing(sure, 'and')}", unsure and f"any change in {listing(unsure)} {LUCK}"]
        ending = "; ".join(map(str, filter(None, clauses)))
        return f"{', '.join(filter(None, [opening, self._start]))}, {ending if found.changed else _NO_CHANGE}."

    @property
    def _start(self) -> str:
        return start_in_words(self._hard.start.get("distance", 0), self._hard.start.get("surprised"))

    def at_work(self) -> ReportPart:
        """Tell what a house rule does in one of the encounter's fights."""
        played = encounters_played(self._question(_ENCOUNTER))
        told = (fight_as_html(rule.title, *played) for rule in changed_house_rules(self._before, self._after))
        words = ["This is from one of the fights of the encounter below. Its last line is how that fight ends."]
        return next((ReportPart("The rule at work", words, [HTML(each)]) for each in told if each), ReportPart())

    def duels(self) -> ReportPart:
        scores = dict(self._found[_DUELS].chances)
        of_the_party = scores.pop(OF_THE_PARTY, None)
        said = [f"Each of {len(scores)} fighters duels all the others."]
        said += [
            f"{guest.name} is a guest among them, for the rule's sake." for guest in self._inputs[_DUELS]["guests"]
        ]
        said += _who_gains(scores)
        if of_the_party and of_the_party.is_sure:
            first, last = figures(of_the_party.before, of_the_party.after, is_chance=True)
            said.append(
                "But the rule tells the party from its foes, and each fighter is of the party in only half of his duels. "
                f"Whoever is of the party wins {last} in place of {first}."
            )
        return self._part("Who gains in duels", [" ".join(said)], _DUELS)

    def encounter(self) -> ReportPart:
        hard = self._hard
        said = [f"The party is {side_words(hard.fighters(self._after)[0])}."]
        if hard.are_our_foes:
            said.append("Its foes were picked to make a hard fight, as the rules were before.")
        for guest in hard.guests:
            said.append(
                f"{guest.name} is there so that the rule can act. With no such fighter it does little or nothing."
            )
        if hard.start:
            said.append(f"The fight is played {self._start}, since the rule seldom comes into play otherwise.")
        return self._part("An encounter", [" ".join(said), self.of_the_encounter], _ENCOUNTER)

    def campaign(self) -> ReportPart:
        said = "The same party meets " + ("fewer foes" if self._easy.foes != self._hard.foes else "the same foes")
        said += (
            " again and again. Between fights it heals, and mends its armor. The dead are not replaced, "
            "and the fallen of a beaten party count as dead."
        )
        return self._part("A campaign", [said, self.of_the_campaign], _CAMPAIGN)

    def _part(self, heading: str, words: Sequence[str], chart: str) -> ReportPart:
        if not self._found[chart].changed:
            return ReportPart()
        shown = panel(chart, **self._inputs[chart], controls={"rules": False}, rules=self._after, baseline=self._before)
        return ReportPart(heading, words, [shown])


def _who_gains(scores: Mapping[str, SampledChange]) -> list[str]:
    """Say who gains and who loses most, of those whose change can be told from luck."""
    sure = {name: score for name, score in scores.items() if score.is_sure}
    if not sure:
        return [f"Any gain or loss {LUCK}."]
    said = []
    for verb, sign in (("gains", 1), ("loses", -1)):
        moved = {name: sign * score.change for name, score in sure.items() if sign * score.change > 0}
        if moved:
            name = max(moved, key=moved.__getitem__)
            first, last = figures(sure[name].before, sure[name].after, is_chance=True)
            said.append(f"{name} {verb}{' most' if len(moved) > 1 else ''}, and wins {last} in place of {first}.")
    if unsure := len(scores) - len(sure):
        said.append(f"For the {unsure} in grey there is no change, or one that {LUCK}.")
    return said
