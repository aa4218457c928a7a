"""Treat each figure that is typed in a formula as a setting, such as `house.dent.hits.figure_1` for the 2 in `hits - 2`.

Only the formula holds it. So tuning one rewrites the formula, and that is what is saved and what two rule sets differ in.
"""

import re
from functools import lru_cache

from pydantic.fields import FieldInfo

from rmlab import limits
from rmlab.core.house.fields import as_in_a_formula
from rmlab.core.house.formula_text import (
    as_typed,
    figure_label,
    figures_in,
    in_its_place,
    is_a_divisor,
    travel_for,
    with_figure,
)
from rmlab.core.house.rule import HouseRule
from rmlab.core.layers.merging import Path
from rmlab.core.settings import Setting, number
from rmlab.errors import CodeName, InputError, listing, quote

FIGURE = "figure_"


def figure_name(place: int) -> str:
    """Name the figure at a place in its formula, counted from 0."""
    return f"{FIGURE}{place + 1}"


def is_a_figure(path: Path) -> bool:
    """Tell whether a path below a rule's name leads to a figure. A number of the rule's may have such a name too."""
    is_in_a_formula = len(path) > 1 and path[0] != "numbers" and path[-2] not in ("each_round", "traits")
    return is_in_a_formula and bool(re.fullmatch(rf"{FIGURE}\d+", as_in_a_formula(path[-1])))


@lru_cache(maxsize=limits.HOUSE_RULES)
def figures_of(rule: HouseRule) -> dict[str, Setting]:
    """Declare the figures in a rule's formulas, by their names below the rule's own."""
    found = {}
    for field, text in rule.formulas.items():
        for place, figure in enumerate(figures_in(text)):
            travel = travel_for(figure, is_a_chance=field == "chance", divides=is_a_divisor(text, place))
            label = in_its_place(text, place) or figure_label(
                text, place, field.removeprefix("traits.").replace(".", " ")
            )
            declared = number(
                f"The {as_typed(figure)} in {text}", *travel[:2], travel=travel, label=f"{rule.title}: {label}"
            )
            path = ("house", rule.name, *field.split("."), figure_name(place))
            found[".".join(path[2:])] = Setting(
                path, float(figure), FieldInfo.from_annotated_attribute(float, declared)
            )
    return found


def with_figure_set(rule: HouseRule, path: Path, value: object) -> HouseRule:
    """Write a value in place of the figure at a path below the rule's name."""
    name, figures = as_in_a_formula(".".join(path)), figures_of(rule)
    if name not in figures:
        has = f"its figures are {listing(figures, 'and')}" if figures else "its formulas have none"
        raise InputError(f"the house rule {quote(rule.name)} has no figure {quote(name)}; {has}", value=name)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= limits.FORMULA_NUMBER:
        advice = f"give a number from 0 to {limits.FORMULA_NUMBER:,}; for a minus sign change the formula itself"
        raise InputError(CodeName(rule.own(name)), f" is {quote(value)}; {advice}", value=value)
    field, _, figure = name.rpartition(".")
    place = int(figure.removeprefix(FIGURE)) - 1
    return rule.with_formula(field, with_figure(rule.formulas[field], place, as_typed(value)))
