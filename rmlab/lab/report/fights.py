"""Choose the fights of a report: foes who suit the party, and a start and a guest with which the rule can act."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import polars as pl

from rmlab import limits
from rmlab.charts.fight.encounter import ENCOUNTER
from rmlab.charts.picks import as_side
from rmlab.core.house.rule import HouseRule
from rmlab.core.rule_set import Rules
from rmlab.errors import InputError
from rmlab.fight.duel import skirmish
from rmlab.fighters.fields import WEAPON_FIELDS
from rmlab.fighters.fighter import Fighter
from rmlab.files.fighters.saved import built_in_fighters
from rmlab.lab.report.attacks import USUAL
from rmlab.lab.report.the_rule import changed_house_rules
from rmlab.shipped import shipped_data

FIGHTS, SAMPLES = (shipped_data("report.toml")[part] for part in ("fights", "samples"))
# The trials have dice of their own, so that the choice of fights does not lean on the report's.
_TRIAL_SEED = 2**31

Side = tuple[object, ...]


@dataclass(frozen=True)
class Meeting:
    """Two sides, as a chart takes them, and how their fights `start`. A guest is on a side only for the rule's sake."""

    party: Side
    foes: Side
    is_our_party: bool
    are_our_foes: bool
    start: Mapping[str, Any] = field(default_factory=dict)
    party_guests: tuple[Fighter, ...] = ()
    foe_guests: tuple[Fighter, ...] = ()

    @property
    def inputs(self) -> dict[str, Any]:
        return {"party": (*self.party, *self.party_guests), "foes": (*self.foes, *self.foe_guests), **self.start}

    @property
    def guests(self) -> list[Fighter]:
        return list(dict.fromkeys([*self.party_guests, *self.foe_guests]))

    def fighters(self, rules: Rules) -> tuple[Sequence[Fighter], Sequence[Fighter]]:
        party, foes = (as_side(self.inputs[side], rules, f"the {side}").fighters for side in ("party", "foes"))
        return party, foes

    def tried(self, rules: Rules) -> pl.DataFrame:
        """Play a few fights."""
        return skirmish(*self.fighters(rules), rules, fights=SAMPLES["trial"], seed=_TRIAL_SEED, **self.start).fights

    def risk(self, rules: Rules) -> float:
        """Estimate the chance that one of the party dies, or that it does not win."""
        return float(self.tried(rules).select(((pl.col("dead") > 0) | (pl.col("result") <= 0)).mean()).item())

    def how_many(self, sample: str, rules: Rules) -> int:
        """Say how many of a sample to play. Large sides take more blows and more rounds, so they get fewer."""
        size = sum(map(len, self.fighters(rules)))
        return int(max(round(SAMPLES[sample] * min(SAMPLES["usual_size"] / size, 1) ** 1.5, -2), 100))


def meetings(
    before: Rules, after: Rules, about: Mapping[str, Any], party: Side | None, foes: Side | None
) -> tuple[Meeting, Meeting]:
    """Set up the encounter, and the fight of the campaign. `about` is an attack that the rule is about."""
    plain = Meeting(party or ENCOUNTER.defaults["party"], foes or (), party is None, foes is None)
    if foes is None:
        kind = _kind_of_foe(plain, before)
        plain = _against(plain, kind, FIGHTS["risk_in_the_encounter"], before)
    chosen = _where_it_acts(
        _variations(plain, _guest(changed_house_rules(before, after), about, after), after), before, after
    )
    if foes is not None:
        return chosen, chosen
    hard = chosen if chosen == plain else _against(chosen, kind, FIGHTS["risk_in_the_encounter"], before)
    return hard, _against(chosen, kind, FIGHTS["risk_in_each_fight_of_the_campaign"], before)


def _party_size(meeting: Meeting, rules: Rules) -> int:
    return len(as_side(meeting.inputs["party"], rules, "the party").fighters)


def _kind_of_foe(meeting: Meeting, rules: Rules) -> str:
    """Find the strongest kind of foe of which the party can take one each, or else the weakest of all."""
    *stronger, weakest = FIGHTS["foes"]
    for kind in stronger:
        if replace(meeting, foes=(kind,) * _party_size(meeting, rules)).risk(rules) <= FIGHTS["risk_in_the_encounter"]:
            return _ours(kind)
    return _ours(weakest)


def _against(meeting: Meeting, kind: str, risk: float, rules: Rules) -> Meeting:
    """Give the party as many foes of a kind as keep its risk so low. It has one foe at the least, and three each at most."""
    guests = len(meeting.foe_guests)
    fewest, most = 0 if guests else 1, min(limits.SIDE, 3 * _party_size(meeting, rules)) - guests
    while fewest < most:
        middle = (fewest + most + 1) // 2
        if replace(meeting, foes=(kind,) * middle).risk(rules) <= risk:
            fewest = middle
        else:
            most = middle - 1
    return replace(meeting, foes=(kind,) * fewest)


def _variations(plain: Meeting, guest: Fighter | None, rules: Rules) -> Iterator[Meeting]:
    """List the meetings to try, the plainest first. A side that the user has chosen gets no guest."""
    with_the_party = (guest,) if guest and plain.is_our_party else ()
    with_the_foes = (guest,) if guest and plain.are_our_foes else ()
    with_room = replace(plain, foes=plain.foes[: limits.SIDE - 1]) if plain.are_our_foes else plain
    for ours, theirs in dict.fromkeys(product([(), with_the_party], [(), with_the_foes])):
        for start in FIGHTS["starts"]:
            yield replace(with_room if theirs else plain, start=start, party_guests=ours, foe_guests=theirs)
    for who, fields in FIGHTS["odd_foes"].items() if plain.are_our_foes else ():
        yield replace(with_room, foe_guests=(Fighter.load(_ours(who), rules).tune(rules, **fields),))


def _where_it_acts(options: Iterable[Meeting], before: Rules, after: Rules) -> Meeting:
    """Pick the plain meeting, which is the first, unless the rule hardly acts in it and clearly does in another."""
    shares: list[tuple[float, Meeting]] = []
    for meeting in options:
        old, new = meeting.tried(before), meeting.tried(after)
        share = new.select(pl.any_horizontal(pl.col(each.name) != each for each in old).mean()).item()
        if share >= FIGHTS["share_changed_in_another" if shares else "share_changed_in_the_plain_one"]:
            return meeting
        shares.append((share, meeting))
    share, plain = shares[0]
    return plain if share else max(shares, key=lambda each: each[0])[1]


def _guest(changed: Sequence[HouseRule], about: Mapping[str, Any], rules: Rules) -> Fighter | None:
    """Find a fighter whom the rule is about: one of ours who has its trait or its arms, or else a stand-in with them."""
    traits = [trait for rule in changed for trait in rule.traits]
    given = [trait for trait in traits if {f"attacker_{trait}", f"target_{trait}"} & about.keys()]
    weapon, at = (about.get(name, USUAL[name]) for name in ("weapon", "at"))
    ours = [Fighter.load(name, rules) for name in built_in_fighters()]
    has_a_trait = [each for each in ours if any(map(each.traits.get, traits))]
    has_the_weapon = [each for each in ours if weapon in (getattr(each, name) for name in WEAPON_FIELDS)]
    if has_a_trait:
        return has_a_trait[0]
    if has_the_weapon and weapon != USUAL["weapon"] and at == USUAL["at"] and not given:
        return has_the_weapon[0]
    stand_in = Fighter.load(FIGHTS["stand_in"], rules)
    changes: dict[str, Any] = {"at": at, "traits": dict.fromkeys(given, USUAL["trait"])}
    arms = [f"{trait.replace('_', ' ')} {USUAL['trait']}" for trait in given] + [f"AT {at}"] * (at != stand_in.at)
    if weapon not in (USUAL["weapon"], stand_in.weapon):
        changes["weapon"] = weapon
        changes |= {} if rules.settings.weapons[weapon].allows_shield else {"shield": None, "shield_ranks": 0}
        arms.insert(0, weapon)
    with suppress(InputError):  # No man can be armed so.
        return stand_in.tune(rules, name=f"{stand_in.name} ({', '.join(arms)})", **changes) if arms else stand_in
    return None


def _ours(name: str) -> str:
    """Name one of our fighters, though the user may have saved one of the same name."""
    return next(each for each in built_in_fighters() if each in (name, f"built-in {name}"))
