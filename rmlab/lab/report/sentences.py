"""Word a report's findings. Each sentence is made from the rows of the chart that it stands beside."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import polars as pl

from rmlab.charts import naming
from rmlab.charts.fight.before_and_after import LUCK, Change, Comparison
from rmlab.charts.question import BASE, THESE
from rmlab.core.engine.checks import scenario_column
from rmlab.core.tables.known import armor_name
from rmlab.errors import listing
from rmlab.lab.report.attacks import NOISE, SWING, Touched
from rmlab.words import capitalized, count, figure, from_and_to
from rmlab.workbench.measures import amount, is_chance, measure_label

_MOST_NAMED = 6
# How a chart says one value of its x, and a run of them.
_PLACES = {"at": "against AT {}", "ranks": "with {} ranks", "distance": "at {} feet"}


def attack_in_words(attack: Mapping[str, Any], without: str = "") -> str:
    """Describe an attack, `without` the column that a chart runs along.

    >>> attack_in_words({"weapon": "mace", "at": 20, "ob": 80, "db": 20, "position": "flank"})
    'the mace with OB 80 against AT 20 full plate and DB 20 (position: flank)'
    """
    attack = {name: value for name, value in attack.items() if name != without}
    skill = f"OB {figure(attack['ob'])}"
    if "ranks" in attack or without == "ranks":
        skill = (
            f"{count(attack['ranks'], 'rank') if 'ranks' in attack else 'the ranks shown'} and {attack['ob']} more OB"
        )
    target = " and ".join([*([armor_name(attack["at"])] if "at" in attack else []), f"DB {figure(attack['db'])}"])
    far = f" at {figure(attack['distance'])} feet" if attack.get("distance") else ""
    others = [
        f"{naming.lower(column.label)}: {naming.words(name, value)}"
        for name, value in attack.items()
        if name not in (*SWING, "ranks", "distance") and (column := scenario_column(name))
    ]
    return f"the {attack['weapon']} with {skill} against {target}{far}" + (f" ({'; '.join(others)})" if others else "")


def _named(measure: str) -> str:
    return f"the {naming.lower(measure_label(measure))}"


def _moves(name: str, before: float, after: float, **style: Any) -> str:
    first, last = from_and_to(before, after, **style)
    if abs(after - before) <= NOISE:
        return f"leaves {name} at {first}"
    return f"{'raises' if after > before else 'lowers'} {name} from {first} to {last}"


def as_a_share(before: float, after: float) -> str:
    """Word a change as a share of what there was.

    >>> as_a_share(8, 6), as_a_share(8, 8.02), as_a_share(0, 1)
    ('25% less', '0.25% more', 'from nothing')
    """
    if not before:
        return "from nothing"
    return f"{amount('p_win', abs(after / before - 1))} {'more' if after > before else 'less'}"


def style_of(measure: str, value: float) -> dict[str, Any]:
    """Choose how `from_and_to` writes a measure of about this value."""
    return {"is_chance": is_chance(measure), "decimals": 1 if is_chance(measure) or value >= 1 else 2}


def of_a_blow(touched: Touched | None, odds: Mapping[str, tuple[float, float]]) -> str:
    """Say what the rule does to one attack: by its most telling measure, and always by hits and by ending the fight."""
    if touched is None:
        return "The rule changes neither the hits nor the chance of a critical, of stun or of death in any attack that was tried."
    measures = dict.fromkeys([touched.measures[0], "mean_hits", "p_out"])
    clauses = [_moves(_named(each), *odds[each], **style_of(each, max(odds[each]))) for each in measures]
    return f"For {attack_in_words(touched.attack)}, the rule {listing(clauses, 'and')}."


def of_the_weapons(touched: Touched) -> str:
    """Say how many of the weapons the rule touches."""
    number, kinds = (
        len(touched.weapons),
        f"{touched.tried} kinds of {'shot' if touched.attack.get('distance') else 'attack'}",
    )
    if number == touched.tried:
        return f"The rule can change the odds of all {kinds}."
    if number <= _MOST_NAMED:
        return f"Of {kinds}, the rule changes the odds of only the {listing(touched.weapons, 'and')}."
    return f"The rule changes the odds of {number} of the {kinds}."


def of_a_line(rows: pl.DataFrame, measure: str, x: str, places: Sequence[float]) -> str:
    """Say where along a chart's `x` the rule does most, and where it does nothing. `places` has each point's x."""
    before, after = (rows.filter(rules=side)["value"].fill_null(0).to_list() for side in (BASE, THESE))
    points = [(new - old, place, old, new) for place, old, new in zip(places, before, after, strict=True) if old or new]

    def at(point: tuple[float, float, float, float]) -> str:
        _, place, old, new = point
        first, last = from_and_to(old, new, **style_of(measure, max(old, new)))
        where = f"against {armor_name(int(place))}" if x == "at" else _PLACES[x].format(figure(place))
        return f"{where} (from {first} to {last})"

    said = []
    for verb, sign in (("lowers", -1), ("raises", 1)):
        if moved := [point for point in points if sign * point[0] > NOISE]:
            least, most = (end(moved, key=lambda point: round(abs(point[0]), 9)) for end in (min, max))
            if len(moved) == 1:
                where = f"only {at(most)}"
            elif least == most:
                where = f"by the same amount wherever it acts, such as {at(most)}"
            else:
                where = f"most {at(most)}" + (f", and least {at(least)}" if moved == points else "")
            said.append(f"The rule {verb} {_named(measure)} {where}.")
    if not said:
        return f"The rule leaves {_named(measure)} unchanged all along it."
    runs = [list(run) for is_same, run in groupby(points, lambda point: abs(point[0]) <= NOISE) if is_same]
    if 0 < len(runs) <= 3:
        ends = (" to ".join(dict.fromkeys(figure(point[1]) for point in (run[0], run[-1]))) for run in runs)
        said.append(f"It makes no difference {_PLACES[x].format(listing(ends, 'or'))}.")
    return " ".join(said)


def of_fights(figures: Mapping[str, tuple[Change, bool]], *, changed: bool) -> str:
    """Say what the rule does to some sampled figures, as the end of a sentence. Each has whether it is a chance."""
    if not changed:
        return "every fight goes just as it does without the rule."
    sure, unsure = [], []
    for name, (change, is_a_chance) in figures.items():
        style: dict[str, Any] = {"is_chance": is_a_chance, "decimals": 1 if is_a_chance else 2}
        if change.is_sure:
            sure.append(_moves(name, change.before, change.after, **style))
        else:
            unsure.append(f"{name} ({from_and_to(change.before, change.after, **style)[0]})")
    clauses = [f"the rule {listing(sure, 'and')}"] * bool(sure)
    clauses += [f"any change in {listing(unsure, 'or')} {LUCK}"] * bool(unsure)
    return f"{'; '.join(clauses)}."


def of_the_duels(duels: Comparison) -> str:
    """Say who gains and who loses most, of those whose change can be told from luck."""
    sure = {name: change for name, change in duels.chances.items() if change.is_sure}
    said = []
    for verb, sign in (("gains", 1), ("loses", -1)):
        moved = sorted(
            (name for name in sure if sign * sure[name].change > 0), key=lambda name: -sign * sure[name].change
        )
        if moved:
            first, last = from_and_to(*sure[moved[0]][:2], is_chance=True)
            said.append(
                f"{moved[0]} {verb}{' most' if moved[1:] else ''}: he wins {last} of his duels in place of {first}."
            )
    if not sure:
        return capitalized(f"any gain or loss {LUCK}.")
    if unsure := len(duels.chances) - len(sure):
        said.append(f"For {unsure} of the {len(duels.chances)}, any change {LUCK}.")
    return " ".join(said)
