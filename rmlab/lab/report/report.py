"""Put a report together: each of its parts is some words and a chart, or nothing where the rule cannot act."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from html import escape
from typing import Any

import polars as pl
from IPython.display import HTML, Markdown, display

from rmlab.charts.asking import ask
from rmlab.charts.attack.sweep_odds import swept_values
from rmlab.charts.captions import caption, rules_words, start_in_words
from rmlab.charts.fight import before_and_after as fights
from rmlab.charts.fight.encounter import ENCOUNTER
from rmlab.charts.picks import as_side
from rmlab.charts.question import Question
from rmlab.charts.table import show
from rmlab.charts.wording import changes_in_words
from rmlab.core.engine.exact.odds import odds
from rmlab.core.engine.grid import grid, is_many
from rmlab.core.rule_set import Rules, RulesLike, given_rules
from rmlab.core.settings import Setting, walk
from rmlab.core.tables.file_stems import file_stem
from rmlab.core.tables.library import Tables
from rmlab.errors import InputError, listing
from rmlab.fight.progress import in_turn, watcher_of, watching
from rmlab.fight.sides import SideLike, side_words
from rmlab.fighters.fighter import Fighter, built_in_roster
from rmlab.files.home import SHEET_FILES
from rmlab.files.rules.reading import RULE_SETS, built_on
from rmlab.files.rules.saving import text_to_share
from rmlab.lab.panel.plain import on_the_tables_of
from rmlab.lab.report import sentences
from rmlab.lab.report.attacks import BY_RANKS, NOISE, SWING, Search, Touched, changed_house_rules, under
from rmlab.lab.report.fights import FIGHTS, SAMPLES, Meeting, meetings
from rmlab.lab.report.rule_words import rule_in_words
from rmlab.lab.rule_writer.at_work import fight_as_html
from rmlab.lab.screens import panel
from rmlab.lab.widgets.download import OfferedFile
from rmlab.words import capitalized, from_and_to
from rmlab.workbench.measures import measure_label

_MOST_CHANGES, _MOST_SLIDERS, _MOST_MEASURES, _MOST_WEAPONS = 15, 2, 3, 4
_STOPS = 5
_OBS = (20, 140, 20)


def report(
    rules: RulesLike,
    *,
    baseline: RulesLike = None,
    party: SideLike | None = None,
    foes: SideLike | None = None,
    seed: int = 0,
) -> "Report":
    """Find what a rule set does to a blow, a fight and a campaign, in parts that a notebook can show.

    Parameters
    ----------
    rules
        The rule set: a Rules, a name such as "soak", a rule file, or a list of names and files.
    baseline
        The rule set to compare with, given in the same way. None is the one that `rules` is built on.
    party
        The party of the encounter and the campaign: a saved one's name, or a list of fighters. None is ours.
    foes
        Their foes, given in the same way. None picks some that suit the party.
    seed
        The seed of the dice. The same seed gives the same fights.

    Returns
    -------
    Report
        It shows its three findings, and each of its parts shows when it is the last thing in a cell.

    Examples
    --------
    >>> import rmlab as rm
    >>> rm.report("soak").rule
    The rule
    Soak. Armor takes some hits off every blow.
    In an attack, if the armor type ≥ 5: change the hits to the hits − (the armor type × 0.25, rounded down).
    """
    after = given_rules(rules)
    before = on_the_tables_of(built_on(rules) if baseline is None else given_rules(baseline), after)
    if before == after:
        raise InputError(f"{after} has the same rules as {before}, so there is nothing to report; change a rule first")
    sides = _side(party, "the party", before, after), _side(foes, "the foes", before, after)
    return Report(before, after, *sides, ask("encounter", None, {"seed": seed})["seed"])


@dataclass(frozen=True, repr=False)
class Part:
    """A part of a report: its `heading` and `words`, and what is `shown` under them. One that is left out has none."""

    heading: str = ""
    words: Sequence[str] = ()
    shown: Sequence[object] = ()
    # How its heading and each of its paragraphs start, in Markdown.
    marks: tuple[str, str] = ("##", "")

    def _ipython_display_(self) -> None:
        if self.heading:
            top, each = self.marks
            paragraphs = [f"{top} {_as_text(self.heading)}", *(each + _as_text(words) for words in self.words)]
            display(Markdown("\n\n".join(paragraphs)), *self.shown)

    def __repr__(self) -> str:
        return "\n".join([self.heading, *self.words])


@dataclass(frozen=True, repr=False)
class Report:
    """What a rule set does, as `report` finds it. Each part is worked out when it is first asked for.

    Attributes
    ----------
    findings
        Three sentences: on a blow, a fight and a campaign.
    opening
        The title, and those findings.
    rule
        The changes in words, and the rule file.
    blow
        One attack on which the rule acts, or else one fight.
    armor, ranks, distance
        That attack's odds along each, with sliders.
    duels, encounter, campaign
        Fights before and after, on the same dice.
    closing
        What is left out, and how far to trust the rest.
    before, after
        The two rule sets.

    Examples
    --------
    >>> import rmlab as rm
    >>> rm.report("soak").before
    Rules(RMSS)
    """

    before: Rules
    after: Rules
    _party: tuple[object, ...] | None
    _foes: tuple[object, ...] | None
    _seed: int

    # What is tried.

    @cached_property
    def _search(self) -> Search:
        return Search(self.before, self.after)

    @cached_property
    def _touched(self) -> Touched | None:
        return self._search.any_attack()

    @cached_property
    def _shot(self) -> Touched | None:
        return self._touched and self._search.a_shot(self._touched)

    @cached_property
    def _odds(self) -> dict[str, tuple[float, float]]:
        """Each measure of the attack that is shown, before and after."""
        attack = self._touched.attack if self._touched else SWING
        old, new = (odds(grid(**under(rules, attack)), rules).row(0, named=True) for rules in (self.before, self.after))
        return {name: (old[name] or 0, new[name] or 0) for name in new if name in old}

    @cached_property
    def _meetings(self) -> tuple[Meeting, Meeting]:
        party = self._party or ENCOUNTER.defaults["party"]
        return meetings(self.before, self.after, self._touched, party, self._foes, is_our_party=not self._party)

    @cached_property
    def _fight_inputs(self) -> dict[str, dict[str, Any]]:
        """The inputs of each chart of fights, by its name."""
        encounter, campaign = self._meetings
        roster = built_in_roster(self.after)
        guests = [each for each in {*encounter.party_guests, *encounter.foe_guests} if each not in roster]
        return {
            "duels change": {"guests": guests, "fights": SAMPLES["duels_for_each_pair"]},
            "encounter change": encounter.inputs | {"fights": encounter.how_many("encounters", self.after)},
            "campaign change": campaign.inputs
            | {"runs": campaign.how_many("campaigns", self.after), "repeats": FIGHTS["fights_in_the_campaign"]},
        }

    def _question(self, chart: str) -> Question:
        return ask(chart, self.after, self._fight_inputs[chart] | {"seed": self._seed}, self.before).with_my_weapons()

    @cached_property
    def _compared(self) -> tuple[fights.Comparison, ...]:
        """Play the duels, the encounter and the campaign, and tell how far that has come."""
        tell = watcher_of("Playing the fights", is_long=True)
        tell(0)
        with watching(lambda _: None):
            duels, encounter, campaign = map(self._question, self._fight_inputs)
        steps = [
            partial(fights.duels_compared, duels),
            partial(fights.encounter_compared, encounter),
            partial(fights.campaign_compared, campaign),
        ]
        return tuple(in_turn(steps, tell))

    # The parts.

    @cached_property
    def findings(self) -> tuple[str, str, str]:
        """Three sentences: on a blow, a fight and a campaign."""
        _, encounter, campaign = self._compared
        in_a_fight = {
            "the chance that one of the party dies": (encounter.chances[fights.SOMEONE_DIES], True),
            "the chance that the party wins": (encounter.chances[fights.WINS], True),
        }
        in_a_campaign = {
            "the chance that someone dies": (campaign.chances[fights.SOMEONE_DIES], True),
            fights.DEATHS: (campaign.means[fights.DEATHS], False),
        }
        (party, foes), (_, later_foes) = (meeting.fighters(self.after) for meeting in self._meetings)
        start = self._meetings[0].start
        how = start_in_words(start.get("distance", 0), start.get("surprised"))
        meets = f"When {'your' if self._party else 'a'} party of {len(party)} meets {side_words(foes)}"
        again = f"Over {FIGHTS['fights_in_the_campaign']} fights against {side_words(later_foes)}"
        return (
            sentences.of_a_blow(self._touched, self._odds),
            ", ".join(filter(None, [meets, how, sentences.of_fights(in_a_fight, changed=encounter.changed)])),
            ", ".join(filter(None, [again, how, sentences.of_fights(in_a_campaign, changed=campaign.changed)])),
        )

    @property
    def name(self) -> str:
        """What the change is called: the house rules that it adds, or else its rule set."""
        return change_name(self.before, self.after)

    @property
    def opening(self) -> Part:
        """The title, and the three findings."""
        compared = Markdown(f"All of this sets it beside {_as_text(rules_words(self.before))}.")
        return Part(f"What does “{self.name}” do?", self.findings, [compared], marks=("#", "1. "))

    @property
    def rule(self) -> Part:
        """The changes in words, and the rule file."""
        words, old_rules = [], self.before.settings.house
        for rule in changed_house_rules(self.before, self.after):
            if self.after.settings.house.get(rule.name) == rule:
                words += [f"{rule.title}. {rule.about}".strip(), *rule_in_words(rule, self.after.listings)]
        new = [
            f"adds the house rule “{rule.title}”"
            for rule in self.after.settings.house.rules
            if not old_rules.get(rule.name)
        ]
        changes = [
            each for each in changes_in_words(self.before, self.after) if each not in new and " the aim “" not in each
        ]
        changes += [
            f"adds the rule “{step.name}”, which is code" for step in self.after.steps if step not in self.before.steps
        ]
        if len(changes) > _MOST_CHANGES:
            changes[_MOST_CHANGES:] = [f"and {len(changes) - _MOST_CHANGES} more"]
        if changes:
            words.append(f"What differs from {rules_words(self.before)}: {'; '.join(changes)}.")
        return Part("The rule", words, self._file())

    def _file(self) -> list[OfferedFile]:
        """Offer the rule file, on our tables, unless the rules cannot do without the author's tables or code."""
        # A lab would refuse a file with the name of one of rmlab's own.
        name = f"Shared {self.name}" if RULE_SETS.is_reserved(self.name) else self.name
        with suppress(InputError):
            if text := text_to_share(self.after.on(Tables()), name):
                return [OfferedFile("Download the rule file", f"{file_stem(name)}.toml", text)]
        return []

    @property
    def blow(self) -> Part:
        """One attack on which the rule acts, with its odds; or else one fight in which it does."""
        attack = self._touched.attack if self._touched else SWING
        shown: list[object] = []
        if rolled := self._search.a_roll(attack):
            shown.append(HTML(_blow_as_html(*rolled)))
        if self._touched:
            return Part("One attack", [sentences.of_the_weapons(self._touched)], [*shown, self._table(self._touched)])
        if shown:
            return Part("One attack", [], shown)
        played = fights.encounters_played(self._question("encounter change"))
        told = (fight_as_html(rule.title, *played) for rule in changed_house_rules(self.before, self.after))
        return next((Part("The rule at work", [], [HTML(each)]) for each in told if each), Part())

    def _table(self, touched: Touched) -> object:
        """Tabulate the odds of the attack: hits, the chance to end the fight, and whatever else moves."""
        rows = []
        for measure in dict.fromkeys([touched.measures[0], "mean_hits", "p_out", *touched.measures]):
            old, new = self._odds[measure]
            first, last = from_and_to(old, new, **sentences.style_of(measure, max(old, new)))
            change = "none" if abs(new - old) <= NOISE else sentences.as_a_share(old, new)
            rows.append({"Result": measure_label(measure), "Before": first, "After": last, "Change": change})
        question = ask("lines", self.after, touched.attack | {"measure": "p_out"}, self.before)
        note = caption(question, question.attack(self.after)).note
        return show(pl.DataFrame(rows), capitalized(sentences.attack_in_words(touched.attack)), note=note)

    @property
    def armor(self) -> Part:
        """The attack against every armor type."""
        return self._along("Across armor", "at", self._touched)

    @property
    def ranks(self) -> Part:
        """The attack as the attacker's skill grows."""
        return self._along("As skill grows", "ranks", self._touched)

    @property
    def distance(self) -> Part:
        """A shot at every distance."""
        return self._along("At a distance", "distance", self._shot)

    def _along(self, heading: str, x: str, touched: Touched | None) -> Part:
        """Chart an attack along one column, with sliders for it and for the rule, and say what the chart opens on."""
        if touched is None:
            return Part()
        attack = touched.attack | (BY_RANKS if x == "ranks" else {})
        values = {name: value for name, value in attack.items() if name != x}
        measures = list(dict.fromkeys([*touched.measures[: _MOST_MEASURES - 1], "mean_hits", "p_out"]))[:_MOST_MEASURES]
        controls: dict[str, object] = {"rules": False, "measure": measures, "compare": None, **self._sliders()}
        if x != "ranks" and "ranks" not in attack:
            controls["ob"] = _OBS
        if x != "at":
            controls["at"] = sorted({1, 5, 9, 13, 17, 20, attack["at"]})
        elif touched.weapons[1:]:
            controls["weapon"] = touched.weapons[:_MOST_WEAPONS]
        shown = panel(x=x, measure=measures[0], **values, controls=controls, rules=self.after, baseline=self.before)
        places = swept_values(shown.question)[x]
        said = sentences.of_a_line(shown.picture.answer.rows, measures[0], x, places)
        return Part(heading, [f"The chart opens on {sentences.attack_in_words(attack, x)}. {said}"], [shown])

    def _sliders(self) -> dict[str, object]:
        """Give a slider with a few stops to each of the first numbers that the rule set changes or brings."""
        differing = self.before.diff(self.after)
        numbers = [each for each in walk(self.after.settings) if each.travel and each.name in differing]
        return {each.name: _few_stops(each) for each in numbers[:_MOST_SLIDERS]}

    @property
    def duels(self) -> Part:
        """Who gains when the built-in fighters duel each other."""
        duels = self._compared[0]
        words = [f"Each of {len(duels.chances)} fighters duels all the others. {sentences.of_the_duels(duels)}"]
        return self._fights("Who gains in duels", words, "duels change", duels)

    @property
    def encounter(self) -> Part:
        """One hard fight, before and after."""
        return self._fights(
            "An encounter", [self._who(self._meetings[0]), self.findings[1]], "encounter change", self._compared[1]
        )

    @property
    def campaign(self) -> Part:
        """Many fights in a row, before and after."""
        rest = "Between fights the party heals and mends its armor. The dead stay dead, and so do the fallen of a beaten party."
        return self._fights("A campaign", [rest, self.findings[2]], "campaign change", self._compared[2])

    def _who(self, meeting: Meeting) -> str:
        said = [f"The party is {side_words(meeting.fighters(self.after)[0])}."]
        if self._foes is None:
            said.append("Its foes were picked to make a hard fight without the rule.")
        if guests := dict.fromkeys(each.name for each in (*meeting.party_guests, *meeting.foe_guests)):
            said.append(
                f"{listing(guests, 'and')} is there so that the rule can act, and it may matter less at a table with no such fighter."
            )
        if meeting.start:
            said.append("The rule does little in a fight that starts in plain melee, so this one does not.")
        return " ".join(said)

    def _fights(self, heading: str, words: Sequence[str], chart: str, found: fights.Comparison) -> Part:
        if not found.changed:
            return Part()
        inputs: dict[str, Any] = self._fight_inputs[chart] | {"seed": self._seed}
        return Part(
            heading, words, [panel(chart, **inputs, controls={"rules": False}, rules=self.after, baseline=self.before)]
        )

    @property
    def closing(self) -> Part:
        """What is left out, and how far to trust the rest."""
        duels, encounter, campaign = self._compared
        shown = {
            "armor and ranks": self._touched,
            "distance": self._shot,
            "the duels": duels.changed,
            "the encounter": encounter.changed,
            "the campaign": campaign.changed,
        }
        words = [
            "The odds of an attack are exact. Fights are sampled, and both rule sets meet the same dice, so a change is "
            "surer than the figures on either side of it. Other fighters would give other figures. Nobody flees or helps "
            "a friend unless a rule says so."
        ]
        if left_out := [name for name, is_shown in shown.items() if not is_shown]:
            words.insert(0, f"There is no chart of {listing(left_out, 'or')}, since the rule changed nothing there.")
        return Part("How far to trust this", words)

    def _ipython_display_(self) -> None:
        display(self.opening)

    def __repr__(self) -> str:
        return repr(self.opening)


def change_name(before: Rules, after: Rules) -> str:
    """Name a change of rules: by what its rule set adds to the other's name, or else by its settings.

    >>> import rmlab as rm
    >>> ars = rm.Rules.load("ars-certo")
    >>> change_name(ars, rm.Rules.load("ars-certo", "soak")), change_name(ars, ars.tune({"armor.base": 10}))
    ('Soak', 'Ars Certo, Armor: base chance = 10')
    """
    return rules_words(after) if after.title == before.title else after.title.removeprefix(f"{before.title} + ")


def _side(given: SideLike | None, called: str, before: Rules, after: Rules) -> tuple[object, ...] | None:
    """Check a side under both rule sets. A spreadsheet among its names stands for everyone in it."""
    if given is None:
        return None
    side: list[object] = []
    for each in given if is_many(given) else [given]:
        side += Fighter.read(str(each), after) if str(each).lower().endswith(SHEET_FILES) else [each]
    for rules in (before, after):
        as_side(side, rules, called)
    return tuple(side)


def _few_stops(setting: Setting) -> tuple[float, float, float]:
    """Give a setting's slider a few stops on each side of its value, within its ends."""
    assert setting.travel is not None
    low, high, step = setting.travel
    value = setting.value
    stride = step * max(round(min(abs(value) / 2 or high / _STOPS, (high - low) / (_STOPS - 1)) / step), 1)
    below = min(int((value - low) / stride + NOISE), _STOPS // 2)
    above = min(int((high - value) / stride + NOISE), _STOPS - 1 - below)
    return round(value - below * stride, 9), round(value + above * stride, 9), round(stride, 9)


def _blow_as_html(before: Any, after: Any) -> str:
    """Write an attack's steps, with a mark on each that the rule has changed, and how it would have ended otherwise."""
    steps = "".join(
        f"<li>{escape(step) if step in before.steps else f'<mark>{escape(step)}</mark>'}</li>" for step in after.steps
    )
    otherwise = " ".join(step for step in before.steps[1:] if step not in after.steps)
    return f"<p>Here is one roll on which it acts.</p><ol>{steps}</ol><p><b>Without it, on the same dice:</b> {escape(otherwise)}</p>"


def _as_text(words: str) -> str:
    """Escape all that Markdown would take for a mark, since a user's names and notes are in these words."""
    return re.sub(r"([\\`*_\[\]<>&#|~$!]|^[-+]|(?<=^\d)[.)]|(?<=^\d\d)[.)])", r"\\\1", " ".join(words.split()))
