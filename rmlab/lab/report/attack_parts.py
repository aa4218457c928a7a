"""Make the parts of a report that are about one attack. Each sentence is made from the rows of its chart."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from html import escape
from itertools import groupby
from typing import Any, NamedTuple

import polars as pl
from IPython.display import HTML

from rmlab.charts import naming
from rmlab.charts.asking import ask
from rmlab.charts.attack.sweep_odds import swept_values
from rmlab.charts.captions import caption
from rmlab.charts.question import BASE, THESE
from rmlab.charts.table import ShownTable, show
from rmlab.core.describing.idle import names_read
from rmlab.core.engine.checks import scenario_column
from rmlab.core.engine.exact.odds import odds
from rmlab.core.engine.grid import grid
from rmlab.core.engine.sample.blow import Blow
from rmlab.core.rounding import HAIR
from rmlab.core.rule_set import Rules
from rmlab.core.settings import Setting, Travel, walk
from rmlab.core.tables.known import armor_name
from rmlab.errors import listing
from rmlab.lab.report.attacks import BY_RANKS, SWING, USUAL, AttackSearch, Touched, under
from rmlab.lab.report.part import ReportPart, figures, moves
from rmlab.lab.report.rule_words import IN_AN_ATTACK
from rmlab.lab.screens import panel
from rmlab.shipped import shipped_data
from rmlab.words import capitalized, figure
from rmlab.workbench.measures import amount, is_chance, measure_label

# What every attack is judged by, whatever else the rule moves.
_ALWAYS = ("mean_hits", "p_out")
# A page works out every combination of its controls, so each has few positions.
_MOST_SLIDERS, _STOPS, _MOST_MEASURES, _MOST_WEAPONS = 2, 5, 3, 4
_MOST_NAMED, _MOST_RUNS = 12, 3
# A change of this share of the greatest looks the same as it in a chart.
_ABOUT_AS_GREAT = 0.95
_SITUATIONS = shipped_data("report.toml")["names"]["situation"]
# How a place along each chart is said.
_PLACES = {"at": "against AT {}", "ranks": "with {} ranks", "distance": "at {} feet"}


class AttackParts:
    """What a change of rules does to one attack. `touched` is that attack, and None if no odds move."""

    def __init__(self, before: Rules, after: Rules) -> None:
        self._before, self._after, self.search = before, after, AttackSearch(before, after)
        self.touched = self.search.any_attack()
        self.shot = self.touched and self.search.a_shot(self.touched)

    @cached_property
    def _results(self) -> list[pl.DataFrame]:
        """The odds of the attack under each rule set, the baseline first."""
        assert self.touched is not None
        return [odds(grid(**under(rules, self.touched.attack)), rules) for rules in (self._before, self._after)]

    @cached_property
    def _odds(self) -> dict[str, tuple[float, float]]:
        """The measures of the attack, before and after: the most telling, those that are always told, and others that move."""
        assert self.touched is not None
        measures, (old, new) = self.touched.measures, self._results
        pairs = {name: (old[name][0] or 0, new[name][0] or 0) for name in (measures[0], *_ALWAYS, *measures)}
        return {name: pair for name, pair in pairs.items() if name in _ALWAYS or abs(pair[1] - pair[0]) > HAIR}

    @property
    def finding(self) -> str:
        if self.touched is None:
            return "The rule leaves the odds of a single blow as they are, in every attack that was tried."
        told = dict.fromkeys([self.touched.measures[0], *_ALWAYS])
        clauses = [moves(_named(each), *self._odds[each], is_chance=is_chance(each)) for each in told]
        # A trait that the attack does not give has its start, and a fight may spend it.
        traits = {
            name
            for name in names_read(self._after, in_rounds=False)
            if name in self._after.settings.house.trait_columns
        }
        opening = "As a fight begins, for" if traits - self.touched.attack.keys() else "For"
        changes = self.touched.changes
        backfires = any(change * changes[self.touched.attack["at"]] < 0 for change in changes.values())
        ending = "; against some other armor it has the opposite effect" * backfires
        return f"{opening} {self._in_words}, the rule {listing(clauses, 'and')}{ending}."

    @cached_property
    def _in_words(self) -> str:
        assert self.touched is not None
        before = self._results[0]
        return attack_in_words(self.touched.attack, before["total_ob"][0], before["total_db"][0])

    def blow(self) -> ReportPart:
        """Show a roll on which the rule acts, and the odds of that attack."""
        rolled = self.search.a_roll(self.touched.attack if self.touched else SWING)
        shown = [HTML(_roll_as_html(*rolled))] if rolled else []
        if self.touched:
            return ReportPart("One attack", [_of_the_weapons(self.touched)], [*shown, self._table(self.touched)])
        return ReportPart("One attack", [], shown) if shown else ReportPart()

    def _table(self, touched: Touched) -> ShownTable:
        rows = []
        for measure, (old, new) in self._odds.items():
            first, last = figures(old, new, is_chance=is_chance(measure))
            rows.append({"Result": measure_label(measure), "Before": first, "After": last, "Change": _share(old, new)})
        question = ask("lines", self._after, touched.attack | {"measure": "p_out"}, self._before)
        note = caption(question, question.attack(self._after)).note
        return show(pl.DataFrame(rows), capitalized(self._in_words), note=note)

    def along(self, heading: str, x: str) -> ReportPart:
        """Chart the attack along one column, with controls for it and for the rule, and say what the chart opens on."""
        touched = self.shot if x == "distance" else self.touched
        if touched is None:
            return ReportPart()
        attack = touched.attack | (BY_RANKS if x == "ranks" else {})
        measures = list(dict.fromkeys([touched.measures[0], *_ALWAYS, *touched.measures]))[:_MOST_MEASURES]
        controls: dict[str, object] = {"rules": False, "measure": measures, "compare": None, **self._sliders()}
        if "ranks" not in attack:
            controls["ob"] = tuple(USUAL["ob_slider"])
        if x != "at":
            controls["at"] = sorted({*USUAL["armor_menu"], attack["at"]})
        elif (weapons := self._of_the_same_kind(touched))[1:]:
            controls["weapon"] = weapons[:_MOST_WEAPONS]
        values = {name: value for name, value in attack.items() if name != x}
        shown = panel(x=x, measure=measures[0], **values, controls=controls, rules=self._after, baseline=self._before)
        against = "" if x == "at" else f", against {armor_name(attack['at'])}"
        said = _of_a_line(shown.picture.answer.rows, measures[0], x, swept_values(shown.question)[x])
        return ReportPart(heading, [f"The chart opens on the {attack['weapon']}{against}. {' '.join(said)}"], [shown])

    def _of_the_same_kind(self, touched: Touched) -> list[str]:
        kinds = {name: self._after.settings.weapons[name].kind for name in touched.weapons}
        return [name for name, kind in kinds.items() if kind == kinds[touched.attack["weapon"]]]

    def _sliders(self) -> dict[str, Travel]:
        """Give a slider to each of the first numbers that the rule set changes or brings."""
        differing = self._before.diff(self._after)
        numbers = [each for each in walk(self._after.settings) if each.travel and each.name in differing]
        # A figure differs if its formula does.
        numbers += [
            each
            for each in self._after.settings.house.figures()
            if ".".join(each.path[:-1]) in differing and each.value
        ]
        numbers.sort(key=lambda each: each.path[-2] == "when")
        return {each.name: _few_stops(each) for each in numbers[:_MOST_SLIDERS]}


def _few_stops(setting: Setting) -> Travel:
    """Give a setting a few stops around its value and within its slider, each about half of that value from the next."""
    assert setting.travel is not None
    value, (low, high, step) = setting.value, setting.travel
    low, high = min(low, value), max(high, value)
    widest = (high - low) / (_STOPS - 1)
    stride = step * max(round(min(abs(value) / 2 or widest, widest) / step), 1)
    room_below, room_above = (int(room / stride + HAIR) for room in (value - low, high - value))
    below = min(room_below, max(_STOPS // 2, _STOPS - 1 - room_above))
    above = min(room_above, _STOPS - 1 - below)
    if not below and not above:
        return setting.travel
    return round(value - below * stride, 9), round(value + above * stride, 9), round(stride, 9)


def attack_in_words(attack: Mapping[str, Any], total_ob: int, total_db: int) -> str:
    """Describe an attack, which has these totals.

    >>> attack_in_words({"weapon": "mace", "at": 20, "ob": 80, "db": 20, "shield": "full", "aware": True}, 80, 45)
    'the mace with OB 80 against AT 20 full plate and DB 45 (the target has a full shield; the target is aware; DB 20 otherwise)'
    """
    others = []
    for name, value in attack.items():
        if name not in (*SWING, "distance") and (column := scenario_column(name)):
            words = _SITUATIONS.get(name, f"{naming.lower(column.label)}: {{}}").format(naming.words(name, value))
            others.append(IN_AN_ATTACK[name] if value is True else words)
    far = f" at {figure(attack['distance'])} feet" if attack.get("distance") else ""
    others += [f"DB {attack['db']} otherwise"] * (total_db != attack["db"])
    said = f"the {attack['weapon']} with OB {figure(total_ob)} against {armor_name(attack['at'])} and DB {figure(total_db)}"
    return said + far + (f" ({'; '.join(others)})" if others else "")


def _named(measure: str) -> str:
    """Name a measure in a sentence. More hits end a fight sooner too, so that of ending it says how."""
    return f"the {naming.lower(measure_label(measure))}" + (" with a critical" if measure == "p_out" else "")


def _share(before: float, after: float) -> str:
    """Word a change as a share of what there was.

    >>> _share(8, 6), _share(8, 8.02), _share(8, 8), _share(0, 1)
    ('25% less', '0.25% more', 'none', 'from nothing')
    """
    if abs(after - before) <= HAIR:
        return "none"
    if not before:
        return "from nothing"
    return f"{amount('p_win', abs(after / before - 1))} {'more' if after > before else 'less'}"


def _of_the_weapons(touched: Touched) -> str:
    """Say how many of the weapons the rule touches."""
    kinds = f"{len(touched.tried)} kinds of {'shot' if touched.attack.get('distance') else 'attack'}"
    spared = [name for name in touched.tried if name not in touched.weapons]
    if not spared:
        which = "all"
    elif len(touched.weapons) <= _MOST_NAMED:
        which = f"only the {listing(touched.weapons, 'and')}"
    elif len(spared) <= _MOST_NAMED:
        which = f"all but the {listing(spared, 'and')}"
    else:
        which = f"{len(touched.weapons)}, such as the {listing(touched.weapons[:3], 'and')}"
    return f"{kinds} were tried like this against every armor. The rule changes the odds of {which}."


def _roll_as_html(before: Blow, after: Blow) -> str:
    """Write a roll's steps, with a mark on each that the rule has changed, and what the same dice give without it."""
    steps = (escape(step) if step in before.steps else f"<mark>{escape(step)}</mark>" for step in after.steps)
    otherwise = escape(" ".join(step for step in before.steps if step not in after.steps))
    return f"<p>Here is one roll on which it acts.</p><ol><li>{'</li><li>'.join(steps)}</li></ol>" + (
        f"<p><b>Without it, on the same dice:</b> {otherwise}</p>" if otherwise else ""
    )


class _Point(NamedTuple):
    """A place along a chart, and its measure there."""

    place: float
    before: float
    after: float

    @property
    def change(self) -> float:
        return round(self.after - self.before, 9)


def _of_a_line(rows: pl.DataFrame, measure: str, x: str, places: Sequence[float]) -> Iterator[str]:
    """Say where along a chart the rule does most, and where it does least or nothing. `places` has each point's `x`."""
    before, after = (rows.filter(rules=side)["value"].fill_null(0).to_list() for side in (BASE, THESE))
    # Out of range there is nothing on either side.
    points = [point for point in map(_Point, places, before, after) if point.before or point.after]

    def where(some: Sequence[_Point]) -> str:
        """Say where some points are, as runs of neighbours. Give nothing if they are scattered."""
        runs = [list(run) for is_among, run in groupby(points, some.__contains__) if is_among]
        ends = [" to ".join(dict.fromkeys(figure(end.place) for end in (run[0], run[-1]))) for run in runs]
        return _PLACES[x].format(listing(ends, "or")) if 0 < len(runs) <= _MOST_RUNS else ""

    def at(point: _Point, among: Sequence[_Point]) -> str:
        """Say where a point is, with any that are just like it, and what changes there."""
        alike = [
            each for each in among if (round(each.before, 9), each.change) == (round(point.before, 9), point.change)
        ]
        place = f"against {armor_name(int(point.place))}" if x == "at" else where(alike) or where([point])
        first, last = figures(point.before, point.after, is_chance=is_chance(measure))
        return f"{place.replace('with 1 ranks', 'with 1 rank')} (from {first} to {last})"

    ways = {
        "fall": [point for point in points if point.change < 0],
        "rise": [point for point in points if point.change > 0],
    }
    verbs = [verb for verb, moved in zip(("lowers", "raises"), ways.values(), strict=True) if moved]
    if not verbs:
        yield f"The rule leaves {_named(measure)} as it is all along this chart."
        return
    yield f"The rule {verbs[0]} {_named(measure)}{' in some places, and has the opposite effect in others' * len(verbs[1:])}."
    for way, moved in ways.items():
        if not moved:
            continue
        least, most = (end(moved, key=lambda point: abs(point.change)) for end in (min, max))
        greatest = [point for point in moved if abs(point.change) >= _ABOUT_AS_GREAT * abs(most.change)]
        if greatest == moved != [most]:
            yield f"The {way} is about the same wherever there is one, as {at(most, moved)}."
            continue
        yield f"The {way} is {'greatest' if moved[1:] else 'only'} {at(most, moved)}."
        if sum(point.before != most.before for point in greatest) > _MOST_RUNS and where(greatest):
            yield f"It is about as great {where(greatest)}."
        if moved == points != greatest:
            yield f"It is least {at(least, moved)}."
    if unmoved := where([point for point in points if not point.change]):
        yield f"There is no change {unmoved}."
