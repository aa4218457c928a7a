"""Choose the fights of a report: foes who suit the party, and a start and a guest with which the rule can act."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from rmlab import limits
from rmlab.charts.picks import as_side
from rmlab.core.house.rule import HouseRule
from rmlab.core.rule_set import Rules
from rmlab.errors import InputError
from rmlab.fight.duel import skirmish
from rmlab.fighters.fighter import Fighter
from rmlab.files.fighters.saved import built_in_fighters
from rmlab.lab.report.attacks import USUAL, Touched, changed_house_rules
from rmlab.shipped import shipped_data

FIGHTS, SAMPLES = (shipped_data("report.toml")[part] for part in ("fights", "samples"))

Side = tuple[object, ...]


@dataclass(frozen=True)
class Meeting:
    """Two sides, as a chart takes them, and how their fights `start`. A guest is on a side only for the rule's sake."""

    party: Side
    foes: Side
    start: Mapping[str, Any]
    party_guests: tuple[Fighter, ...] = ()
    foe_guests: tuple[Fighter, ...] = ()

    @property
    def inputs(self) -> dict[str, Any]:
        return {"party": (*self.party, *self.party_guests), "foes": (*self.foes, *self.foe_guests), **self.start}

    def fighters(self, rules: Rules) -> tuple[Sequence[Fighter], Sequence[Fighter]]:
        party, foes = (as_side(self.inputs[side], rules, f"the {side}").fighters for side in ("party", "foes"))
        return party, foes

    def tried(self, rules: Rules) -> pl.DataFrame:
        """Play a few fights. They have dice of their own, so that the choice of fights does not lean on the report's."""
        return skirmish(*self.fighters(rules), rules, fights=SAMPLES["trial"], seed=_TRIAL_SEED, **self.start).fights

    def how_many(self, sample: str, rules: Rules) -> int:
        """Say how many of a sample to play. Large sides get fewer, so that they take about as long."""
        size = sum(map(len, self.fighters(rules)))
        return int(max(round(SAMPLES[sample] * min(SAMPLES["usual_size"] / size, 1) ** 1.5, -2), 100))


_TRIAL_SEED = 2**31


def meetings(
    before: Rules, after: Rules, touched: Touched | None, party: Side, foes: Side | None, *, is_our_party: bool
) -> tuple[Meeting, Meeting]:
    """Set up the encounter, and the fight of the campaign. A side that the user has chosen gets no guest."""
    first = Meeting(party, foes or (), {})
    kind = None if foes else _kind_of_foe(first, before)
    if kind:
        first = _against(first, kind, FIGHTS["risk_in_the_encounter"], before)
    guests = tuple(_guest(changed_house_rules(before, after), touched, after))
    on_each_side = [
        ((), ()),
        (guests * is_our_party, ()),
        ((), guests * (not foes)),
        (guests * is_our_party, guests * (not foes)),
    ]
    options = [
        replace(first, start=start, party_guests=with_the_party, foe_guests=with_the_foes)
        for with_the_party, with_the_foes in dict.fromkeys(on_each_side)
        for start in FIGHTS["starts"]
    ]
    chosen = _where_it_acts(options, before, after)
    if not kind:
        return chosen, chosen
    risks = FIGHTS["risk_in_the_encounter"], FIGHTS["risk_in_each_fight_of_the_campaign"]
    encounter, campaign = (_against(chosen, kind, risk, before) for risk in risks)
    return encounter, campaign


def _risk(meeting: Meeting, rules: Rules) -> float:
    """Estimate the chance that one of the party dies."""
    return float(meeting.tried(rules).select((pl.col("dead") > 0).mean()).item())


def _kind_of_foe(meeting: Meeting, rules: Rules) -> str:
    """Find the strongest kind of foe of which the party can take one each, or else the weakest of all."""
    size = len(as_side(meeting.party, rules, "the party").fighters)
    *stronger, weakest = FIGHTS["foes"]
    is_fair = lambda kind: _risk(replace(meeting, foes=(kind,) * size), rules) <= FIGHTS["risk_in_the_encounter"]  # noqa: E731
    return str(next(filter(is_fair, stronger), weakest))


def _against(meeting: Meeting, kind: str, risk: float, rules: Rules) -> Meeting:
    """Give the party as many foes of a kind as keep its risk so low, and at least one."""
    fewest, most = (
        1,
        min(limits.SIDE - len(meeting.foe_guests), 3 * len(as_side(meeting.party, rules, "the party").fighters)),
    )
    while fewest < most:
        middle = (fewest + most + 1) // 2
        if _risk(replace(meeting, foes=(kind,) * middle), rules) <= risk:
            fewest = middle
        else:
            most = middle - 1
    return replace(meeting, foes=(kind,) * fewest)


def _where_it_acts(options: Sequence[Meeting], before: Rules, after: Rules) -> Meeting:
    """Pick the first meeting in which enough fights go otherwise, or else the one in which most do."""
    shares = []
    for meeting in options:
        old, new = meeting.tried(before), meeting.tried(after)
        shares.append(new.select(pl.any_horizontal(pl.col(each.name) != each for each in old).mean()).item())
        if shares[-1] >= FIGHTS["share_changed"]:
            return meeting
    return options[shares.index(max(shares))]


def _guest(changed: Sequence[HouseRule], touched: Touched | None, rules: Rules) -> Iterator[Fighter]:
    """Find a fighter whom the rule is about: one of ours who has its trait or its weapon, or else a stand-in with them."""
    ours = []
    for name in built_in_fighters():
        with suppress(InputError):  # These rules have no table for his weapon.
            ours.append(Fighter.load(name, rules))
    traits = [trait for rule in changed for trait in rule.traits]
    if with_a_trait := [each for each in ours if any(map(each.traits.get, traits))]:
        yield with_a_trait[0]
        return
    attack = touched.attack if touched else {}
    given = [trait for trait in traits if {f"attacker_{trait}", f"target_{trait}"} & attack.keys()]
    weapon, at = attack.get("weapon", USUAL["weapon"]), attack.get("at", USUAL["at"])
    stand_in, changes, arms = Fighter.load(FIGHTS["stand_in"], rules), dict[str, Any](), []
    if weapon not in (USUAL["weapon"], stand_in.weapon):
        changes |= {"weapon": weapon, "shield": None, "shield_ranks": 0, "maneuvers": None}
        arms.append(weapon)
    if at != stand_in.at:
        changes["at"] = at
        arms.append(f"AT {at}")
    if given:
        changes["traits"] = dict.fromkeys(given, USUAL["trait"])
        arms += [f"{trait.replace('_', ' ')} {USUAL['trait']}" for trait in given]
    with suppress(InputError):  # No man can be armed so, as with a spell or a bite.
        yield stand_in.tune(rules, name=f"{stand_in.name} ({', '.join(arms)})", **changes) if arms else stand_in
        return
    yield from [each for each in ours if each.weapon == weapon][:1]
