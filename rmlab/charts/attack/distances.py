"""Fit a chart along distance to its weapons, and say why a line of it stops."""

import math
from collections.abc import Iterator, Mapping

import polars as pl

from rmlab.charts.question import BASE, THESE, Question
from rmlab.charts.signals import names_of_sides
from rmlab.core.house.formula_text import figures_in, set_against
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Number
from rmlab.errors import listing
from rmlab.words import capitalized

_MOST_STEPS = 100
_STEPS = (1, 2, 5)


def fitted_distances(question: Question) -> tuple[float, ...]:
    """List the distances at which to try these weapons.

    They run half as far again as the longest range, for rules that set no limit. Only a band takes them past the
    slider's end. The last foot of each band and the first after it are among them, so that a step in a line stands where it is.
    So are those around each distance that a house rule tests.
    """
    column = COLUMNS["distance"]
    assert isinstance(column, Number)
    ends = {
        feet
        for _, rules in question.sides()
        for weapon in question.many("weapon")
        if weapon in rules.settings.weapons
        for feet, _ in rules.settings.weapons[weapon].bands
    }
    edges = {0, *filter(math.isfinite, ends)}
    far = int(max(min(1.5 * max(ends, default=math.inf), column.travel[1]), *edges))
    step = min(each * 10**power for each in _STEPS for power in range(9) if each * 10**power * _MOST_STEPS >= far)
    feet = {*range(0, far + 1, step), *edges, *(edge + 1 for edge in edges if edge < column.high)}
    limits = (limit + more for _, rules in question.sides() for limit in _limits_in(rules) for more in (-1, 0, 1))
    feet |= {each for each in limits if 0 <= each <= far}
    return tuple(int(each) if each == int(each) else each for each in sorted(feet))


def _limits_in(rules: Rules) -> Iterator[float]:
    """List the figures and the numbers that the house rules compare the distance with."""
    for rule in rules.settings.house.rules:
        for word in (word for text in rule.formulas.values() for word in set_against(text, "distance")):
            yield from [rule.numbers[word].value] if word in rule.numbers else figures_in(word)


def why_lines_stop(question: Question, attacks: Mapping[str, pl.DataFrame], charts: int) -> list[tuple[str, ...]]:
    """Say, for each chart, which of its weapons go out of range, where and why.

    `attacks` has the odds under each rule set, one chart's after another. What holds under both is said once.
    """
    stops: list[dict[str, dict[str, float]]] = [{THESE: {}, BASE: {}} for _ in range(charts)]
    for side, found in attacks.items():
        weapons = COLUMNS["weapon"].clean(found["weapon"], question.rules)
        tried = found.select("distance", "in_range", weapon=weapons, chart=pl.int_range(pl.len()) * charts // pl.len())
        firsts = (
            tried.filter(~pl.col("in_range")).group_by("chart", "weapon", maintain_order=True).agg(pl.min("distance"))
        )
        for chart, weapon, feet in firsts.iter_rows():
            stops[chart][side][weapon] = feet
    sides, names = dict(question.sides()), dict(zip((THESE, BASE), names_of_sides(question), strict=True))
    findings = []
    for each in stops:
        ours, base = ({name: _reach(name, feet, sides[side]) for name, feet in each[side].items()} for side in each)
        both = {weapon: reach for weapon, reach in ours.items() if base.get(weapon) == reach}
        said = [capitalized(words) for words in _in_words(both)]
        for side, reaches in ((THESE, ours), (BASE, base)):
            its_own = {weapon: reach for weapon, reach in reaches.items() if weapon not in both}
            said += [f"Under {names[side]}, {words}" for words in _in_words(its_own)]
        findings.append(tuple(said))
    return findings


def _reach(weapon: str, out_at: float, rules: Rules) -> float:
    """Find where the last band ends of a weapon that is out of range at some distance, or 0 if that is not why."""
    bands = rules.settings.weapons[weapon].bands
    return bands[-1][0] if bands and bands[-1][0] < out_at else 0


def _in_words(reaches: Mapping[str, float]) -> Iterator[str]:
    def weapons(feet: float) -> str:
        return "the " + listing((name for name, reach in reaches.items() if reach == feet), "and")

    if ends := [f"{feet:,g} feet for {weapons(feet)}" for feet in sorted(set(reaches.values()) - {0})]:
        yield f"there is no attack past the last range band: {'; '.join(ends)}."
    if 0 in reaches.values():
        yield f"{weapons(0)} cannot be used at a distance."
