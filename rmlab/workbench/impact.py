"""Report on a change of rules: who gains, what stops being worth taking, and whether anyone would notice."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.core.describing.idle import FOR_HOUSE_RULES
from rmlab.core.engine.arrays import Bools, Floats
from rmlab.core.engine.exact.odds import odds
from rmlab.core.engine.grid import grid
from rmlab.core.house.fields import set_in_a_round
from rmlab.core.rule_set import Rules, RulesLike, given_rules
from rmlab.core.tables.known import armor_name
from rmlab.core.tables.model import ARMOR_TYPES
from rmlab.errors import InputError, listing
from rmlab.fight.arena import Arena, fight_source, idle_rules_in
from rmlab.fight.intervals import Z95, interval_words, paired
from rmlab.fight.progress import in_turn
from rmlab.fight.sides import FighterLike
from rmlab.fighters.fighter import as_fighter, built_in_roster, with_weapons_of
from rmlab.words import InSentences, count

RANKS, DISTANCES, OB, DB = (2, 5, 10, 20, 30), (25, 75, 150, 250), 20, 30
_Z80 = 0.8416212335729143
_MEASURES = ["mean_hits", "p_crit"]


def impact(
    before: RulesLike,
    after: RulesLike,
    roster: Sequence[FighterLike] | None = None,
    *,
    fights: int = 1000,
    seed: int = 0,
) -> "Impact":
    """Find who gains from a change of rules, what stops being worth taking, and whether anyone would notice.

    Everyone on a roster duels everyone else, before and after, on the same dice. The rest comes from the standard
    sweep: every melee and missile weapon against every AT at 2 to 30 ranks, with 20 more OB, against DB 30.
    Missiles shoot from 25 to 250 feet.

    Parameters
    ----------
    before, after
        The two rule sets, or their names. None is base RMSS.
    roster
        A list of 2 to 40 fighters, each a Fighter, a built-in fighter's name or a file. None is every built-in one.
    fights
        How many duels each pair fights under each rule set.
    seed
        The seed of the dice. The same seed gives the same fights.

    Returns
    -------
    Impact
        A report that shows as a few sentences, and has the numbers as frames.

    Examples
    --------
    >>> import rmlab as rm
    >>> report = rm.impact(None, rm.Rules.load("ars-certo"), ["knight", "recruit"], fights=50)
    >>> report.fights["measure"].to_list()
    ['mean_rounds', 'p_death', 'p_draw']
    """
    old, new = given_rules(before), given_rules(after)
    if roster is None:
        rosters = built_in_roster(old), built_in_roster(new)
    elif isinstance(roster, list | tuple) and 2 <= len(roster) <= limits.ROSTER:
        fighters = [as_fighter(each, new) for each in roster]
        rosters = fighters, fighters
    else:
        raise InputError(f"a roster is a list of 2 to {limits.ROSTER} fighters")
    pairs = list(combinations(range(len(rosters[0])), 2))
    arenas = [
        Arena.checked(each, pairs, 1, with_weapons_of(each, rules), seed, shared_dice=False, either_is_party=True)
        for each, rules in zip(rosters, (old, new), strict=True)
    ]
    return Impact(arenas[0], arenas[1], *in_turn([partial(arena.run, fights) for arena in arenas]))


@dataclass(frozen=True, repr=False)
class Impact(InSentences):
    """What a change of rules does, as `impact` reports it.

    `fighters` and `fights` are sampled, with the 95% interval of each change. The other frames are exact.

    Attributes
    ----------
    findings
        The report, as sentences.
    fighters
        Each `fighter`'s score `before` and `after`, and its `change`, from `change_low` to `change_high`.
    party
        The same figures, as a dict, for whichever of two is of the party. Each is in half of his duels.
    fights
        The same columns for each `measure` of the duels: their length, and the chances that anyone dies and of a draw.
    weapons, armor
        The expected hits that each `weapon` deals and each `at` takes: `hits_before`, `hits_after`, and the
        `change` as a share.
    standings
        By `name`, what is "always best" or "never worth taking", `before` or `after`.
    noticed
        For each attack of the sweep, the `attacks` that it takes to tell the change from the hits.
    sweep
        The odds of the standard sweep under both rule sets.
    not_played
        The house rules that changed nothing in any of the duels.
    changes_a_duel
        Whether any of the duels went otherwise.
    old, new
        The fighters, rules and seed of the duels before and after.

    Examples
    --------
    >>> import rmlab as rm
    >>> report = rm.impact(None, None, ["orc", "guard"], fights=50)
    >>> report.fighters.select("fighter", "change").rows()
    [('Orc', 0.0), ('Guard', 0.0)]
    """

    old: Arena
    new: Arena
    _before: pl.DataFrame
    _after: pl.DataFrame

    @property
    def not_played(self) -> tuple[str, ...]:
        """A sentence for each house rule that changed nothing in any of the duels."""
        return idle_rules_in(self.new)

    @property
    def changes_a_duel(self) -> bool:
        """Whether any duel went otherwise."""
        return not self._before.equals(self._after)

    def _sides(self, value: pl.Expr) -> tuple[Floats, Floats]:
        """Lay out a value of each fight by pairing, before and after."""
        before, after = (
            run.select(value.cast(pl.Float64)).to_numpy().reshape(len(self.old.lineups), -1)
            for run in (self._before, self._after)
        )
        return before, after

    def _paired(self, before: Floats, after: Floats, among: int = 1) -> dict[str, float]:
        """Average a value before and after, with the 95% interval of its change."""
        found = paired(before, after, among=among)
        # Under equal rules no other dice could show a change either.
        return found | dict.fromkeys(("change_low", "change_high"), 0.0) if self.old.rules == self.new.rules else found

    @cached_property
    def fighters(self) -> pl.DataFrame:
        """Each fighter's score against the rest, which is his wins and half his draws; who gains most first.

        The intervals hold for all the fighters together, so that whoever heads the list is not there by luck.
        """
        results, rows = self._sides(pl.col("result")), []
        for index, fighter in enumerate(self.old.fighters):
            sign = (self.old.lineups == index) @ np.array([1, -1])
            before, after = ((1 + result[sign != 0] * sign[sign != 0, None]) / 2 for result in results)
            rows.append({"fighter": fighter.name} | self._paired(before, after, len(self.old.fighters)))
        return pl.DataFrame(rows).sort("change", descending=True, maintain_order=True)

    @cached_property
    def party(self) -> dict[str, float]:
        """The same figures for whichever of two is of the party, as each is in every other duel."""
        before, after = self._sides(pl.col("result") * pl.when(pl.col("fight") % 2 == 0).then(1).otherwise(-1))
        return self._paired((1 + before) / 2, (1 + after) / 2)

    @cached_property
    def fights(self) -> pl.DataFrame:
        """The mean rounds, and the chances that anyone dies and of a draw."""
        measures = {
            "mean_rounds": pl.col("rounds"),
            "p_death": pl.col("dead") + pl.col("foes_dead") > 0,
            "p_draw": pl.col("result") == 0,
        }
        return pl.DataFrame([{"measure": name} | self._paired(*self._sides(value)) for name, value in measures.items()])

    @cached_property
    def sweep(self) -> pl.DataFrame:
        """The standard sweep's odds, with `rules` "before" or "after", and each weapon's `peers`."""
        weapons = {
            name: w for name, w in self.old.rules.settings.weapons.items() if name in self.new.rules.settings.weapons
        }
        peers = {
            name: "missile" if w.kind == "missile" else "one-handed" if w.allows_shield else "two-handed"
            for name, w in weapons.items()
            if w.kind in ("melee", "missile")
        }
        attacks = pl.concat(
            grid(
                weapon=name,
                peers=group,
                at=ARMOR_TYPES,
                ranks=RANKS,
                distance=DISTANCES if group == "missile" else None,
                ob=OB,
                db=DB,
            ).cast({"distance": pl.Int64})
            for name, group in peers.items()
        )
        sides = {"before": self.old.rules, "after": self.new.rules}
        return pl.concat(odds(attacks, rules).with_columns(rules=pl.lit(side)) for side, rules in sides.items())

    def _by(self, column: str) -> pl.DataFrame:
        before, after = (pl.col("mean_hits").filter(rules=side).mean() for side in ("before", "after"))
        means = self.sweep.group_by(column, maintain_order=True).agg(hits_before=before, hits_after=after)
        return means.with_columns(change=pl.col("hits_after") / pl.col("hits_before") - 1).sort(
            pl.col("change").round(12), descending=True, maintain_order=True
        )

    @cached_property
    def weapons(self) -> pl.DataFrame:
        """Each weapon's expected hits over the sweep, and the `change` as a share."""
        return self._by("weapon")

    @cached_property
    def armor(self) -> pl.DataFrame:
        """The same for the hits that each armor type takes."""
        return self._by("at")

    @cached_property
    def standings(self) -> pl.DataFrame:
        """The weapons and armor types that are always best or never worth taking, before or after.

        One beats another if it is at least as good, and somewhere better, in both hits and criticals in every situation.
        A weapon's rivals are its peers. An armor type is beaten only by one with no greater penalties.
        """
        found: dict[str, dict[str, str]] = {}
        for side, arena in (("before", self.old), ("after", self.new)):
            for name, standing in _standings_in(self.sweep.filter(rules=side), arena.rules):
                found.setdefault(name, {})[side] = standing
        rows = [(name, each.get("before"), each.get("after")) for name, each in found.items()]
        return pl.DataFrame(rows, dict.fromkeys(("name", "before", "after"), pl.String), orient="row")

    @cached_property
    def noticed(self) -> pl.DataFrame:
        """For each attack of the sweep, how many it takes to tell the change from its hits, four times in five at 95%."""
        before, after = (self.sweep.filter(rules=side) for side in ("before", "after"))
        gap = (after["mean_hits"] - before["mean_hits"]).round(12)
        attacks = (((Z95 * before["sd_hits"] + _Z80 * after["sd_hits"]) / gap) ** 2).ceil().fill_nan(np.inf).clip(1)
        return before.select("weapon", "at", "ranks", "distance", attacks=attacks).sort("attacks", maintain_order=True)

    @cached_property
    def findings(self) -> tuple[str, ...]:
        """The report, a sentence for each thing found."""

        def moved(row: dict[str, float], style: str) -> str:
            interval = interval_words(row["change_low"], row["change_high"], f"+{style}")
            return f"from {row['before']:{style}} to {row['after']:{style}} (a change of {interval})"

        lines = []
        for verb, place, sign in (("gains", 0, 1), ("loses", -1, -1)):
            row = self.fighters.row(place, named=True)
            if min(sign * row["change_low"], sign * row["change_high"]) > 0:
                lines.append(f"{row['fighter']} {verb} most: duels won go {moved(row, '.1%')}.")
            else:
                lines.append(f"Nobody clearly {verb}.")
        rounds, deaths, _ = self.fights.to_dicts()
        lines.append(
            f"A duel's rounds go {moved(rounds, '.1f')}, and the chance that anyone dies {moved(deaths, '.1%')}."
        )
        lines += self.not_played
        if unseen := [f"“{title}”" for title in _changed_in_fights(self.old.rules, self.new.rules)]:
            lines.append(
                f"Only the duels show all of {listing(unseen, 'and')}. What follows is of single attacks, "
                "and leaves out who is fighting and how the fight has gone."
            )
        (best, *_, most), (worst, *_, least) = self.weapons.row(0), self.weapons.row(-1)
        if round(most, 2) == round(least, 2):
            lines.append(f"All the weapons fare alike ({most:+z.0%} hits).")
        else:
            lines.append(
                f"Of the weapons, the {best} fares best ({most:+z.0%} hits) and the {worst} worst ({least:+z.0%})."
            )
        shifted = self.standings.filter(pl.col("before").ne_missing(pl.col("after")))
        for standing in ("always best", "never worth taking"):
            for word, column in (("Now", "after"), ("No longer", "before")):
                if names := shifted.filter(pl.col(column) == standing)["name"].to_list():
                    lines.append(f"{word} {standing}: {'; '.join(names)}.")
        if shifted.is_empty():
            lines.append("No weapon or armor becomes always best, or never worth taking.")
        attacks = self.noticed["attacks"].to_numpy()
        soonest, typical = (
            count(int(n), "attack") if np.isfinite(n) else None for n in (attacks[0], attacks[len(attacks) // 2])
        )
        usually = f"after {typical} in a typical case" if typical else "in most cases never"
        lines.append(
            f"From the hits alone, players could tell after {soonest} at the soonest, and {usually}."
            if soonest
            else "No attack's hits change."
        )
        return tuple(re.sub(r"(?<=[( ])-(?=\d)", "−", line) for line in lines)

    def __repr__(self) -> str:
        sure = f"fights sampled from {self._after.height:,} duels a side, with 95% intervals and a draw as half a win"
        source = f"({self.old.rules} → {self.new.rules}; {sure}; the rest exact; {fight_source(self.new)})"
        return "\n".join([*self.findings, source])


def _changed_in_fights(old: Rules, new: Rules) -> list[str]:
    """Name the house rules that differ, and that do more in a fight than the standard sweep can show."""
    titles = []
    for rules, other in ((new, old), (old, new)):
        of_fights = {*FOR_HOUSE_RULES, *rules.settings.house.trait_columns, "initiative"}
        for rule in rules.settings.house.rules:
            formulas = rule.parsed(rules.listings)
            names = {*formulas, *(name for formula in formulas.values() for name in formula.names)}
            is_of_fights = rule.traits or set_in_a_round(formulas) or names & of_fights
            if rule.enabled and is_of_fights and rule != other.settings.house.get(rule.name):
                titles.append(rule.title)
    return list(dict.fromkeys(titles))


def _standings_in(sweep: pl.DataFrame, rules: Rules) -> Iterator[tuple[str, str]]:
    """Find the standings of the weapons among their peers, and then of the armor types, under one rule set."""
    for _, group in sweep.group_by("peers", maintain_order=True):
        yield from _standings(group["weapon"].unique(maintain_order=True).to_list(), group.select(_MEASURES).to_numpy())
    taken = sweep.group_by("at", "peers", "ranks").agg(pl.col(_MEASURES).mean()).sort("at", "peers", "ranks")
    costs = np.array([(each.missile_penalty, each.qu_penalty) for each in rules.settings.defense.armor_types.values()])
    no_heavier = (costs[:, None] <= costs[None]).all(axis=2)
    yield from _standings(list(map(armor_name, ARMOR_TYPES)), -taken.select(_MEASURES).to_numpy(), no_heavier)


def _standings(names: list[str], values: Floats, may_beat: Bools | np.bool_ | bool = True) -> list[tuple[str, str]]:
    """Find who beats all the others, and who is beaten by one that `may_beat` him. `values` come name by name."""
    goodness = values.reshape(len(names), -1)
    lead = goodness[:, None] - goodness[None]
    beats = np.all(lead >= -1e-9, axis=2) & np.any(lead > 1e-9, axis=2)
    best = [(name, "always best") for name, row in zip(names, beats, strict=True) if row.sum() == len(names) - 1]
    return best + [
        (name, "never worth taking") for name, column in zip(names, (beats & may_beat).T, strict=True) if column.any()
    ]
