"""Put a report together from its parts. Each is some words and a chart, or nothing where the rule changes nothing."""

from dataclasses import dataclass
from functools import cached_property

from IPython.display import display

from rmlab.charts.fight.duelists import SEED
from rmlab.charts.picks import as_side
from rmlab.core.engine.checks import clean_value
from rmlab.core.engine.grid import is_many
from rmlab.core.rule_set import Rules, RulesLike, given_rules
from rmlab.errors import InputError, listing
from rmlab.fight.progress import part_of, watcher_of, watching
from rmlab.fight.sides import SideLike
from rmlab.fighters.fighter import Fighter
from rmlab.files.home import SHEET_FILES
from rmlab.files.rules.reading import built_on
from rmlab.lab.panel.plain import on_the_tables_of
from rmlab.lab.report.attack_parts import AttackParts
from rmlab.lab.report.fight_parts import FightParts
from rmlab.lab.report.fights import meetings
from rmlab.lab.report.part import ReportPart
from rmlab.lab.report.the_rule import change_name, the_rule

# About this share of the work is done once the fights have been chosen.
_CHOOSING = 0.15
_HOW_SURE = (
    "The odds of an attack are exact. Fights are sampled. Both rule sets meet the same dice, so a change is surer than the "
    "figures on either side of it, and one whose 95% interval takes in 0 cannot be told from luck. Other fighters would "
    "give other figures. Nobody flees or helps a friend unless one of these rules says so."
)


def report(
    rules: RulesLike,
    *,
    baseline: RulesLike = None,
    party: SideLike | None = None,
    foes: SideLike | None = None,
    seed: int = 0,
) -> "RuleReport":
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
    RuleReport
        It shows its three findings, and each of its parts shows when it is the last thing in a cell.

    Examples
    --------
    >>> import rmlab as rm
    >>> rm.report("soak").rule
    The rule
    This report compares Soak with RMSS.
    Soak: Armor takes some hits off every blow.
    In an attack, if the armor type ≥ 5: take (the armor type × 0.25, rounded down) from the hits.
    """
    after = given_rules(rules)
    before = on_the_tables_of(built_on(rules) if baseline is None else given_rules(baseline), after)
    if before == after:
        raise InputError(f"{after} has the same rules as {before}, so there is nothing to report; change a rule first")
    sides = _side(party, "the party", before, after), _side(foes, "the foes", before, after)
    return RuleReport(before, after, *sides, int(str(clean_value(SEED, seed, after) or 0)))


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


@dataclass(frozen=True, repr=False)
class RuleReport:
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
    name
        What the change is called.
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

    @cached_property
    def _attack(self) -> AttackParts:
        return AttackParts(self.before, self.after)

    @cached_property
    def _fights(self) -> FightParts:
        tell = watcher_of("Playing the fights", is_long=True)
        tell(0)
        with watching(lambda _: None):
            about = self._attack.search.what_it_is_about(self._attack.touched)
            hard, easy = meetings(self.before, self.after, about, self._party, self._foes)
        tell(_CHOOSING)
        with watching(part_of(tell, _CHOOSING, 1)):
            return FightParts(self.before, self.after, hard, easy, self._seed)

    @property
    def name(self) -> str:
        """What the change is called."""
        return change_name(self.before, self.after)

    @property
    def findings(self) -> tuple[str, str, str]:
        """Three sentences: on a blow, a fight and a campaign."""
        fights = self._fights
        return self._attack.finding, fights.of_the_encounter, fights.of_the_campaign

    @property
    def opening(self) -> ReportPart:
        """The title, and the three findings."""
        return ReportPart(f"What does “{self.name}” do?", self.findings, opens=True)

    @property
    def rule(self) -> ReportPart:
        """The change in words, and its rule file."""
        return the_rule(self.before, self.after)

    @property
    def blow(self) -> ReportPart:
        """One attack on which the rule acts, with its odds; or else one fight in which it does."""
        part = self._attack.blow()
        return part if part.heading else self._fights.at_work()

    @property
    def armor(self) -> ReportPart:
        """That attack against every armor type."""
        return self._attack.along("Across armor", "at")

    @property
    def ranks(self) -> ReportPart:
        """That attack as the attacker's skill grows."""
        return self._attack.along("As skill grows", "ranks")

    @property
    def distance(self) -> ReportPart:
        """A shot at every distance."""
        return self._attack.along("At a distance", "distance")

    @property
    def duels(self) -> ReportPart:
        """Who gains when the built-in fighters duel each other."""
        return self._fights.duels()

    @property
    def encounter(self) -> ReportPart:
        """One hard fight, before and after."""
        return self._fights.encounter()

    @property
    def campaign(self) -> ReportPart:
        """Many fights in a row, before and after."""
        return self._fights.campaign()

    @property
    def closing(self) -> ReportPart:
        """What is left out, and how far to trust the rest."""
        charts = {"armor": self._attack.touched, "ranks": self._attack.touched, "distance": self._attack.shot}
        left_out = [*(name for name, touched in charts.items() if touched is None), *self._fights.unchanged]
        words = f"There is no chart of {listing(left_out)}, since the rule changed nothing that was tried there."
        if self._fights.unchanged:
            words += " It might matter with other fighters than these."
        return ReportPart("How far to trust this", [words, _HOW_SURE] if left_out else [_HOW_SURE])

    def _ipython_display_(self) -> None:
        display(self.opening)

    def __repr__(self) -> str:
        return repr(self.opening)
