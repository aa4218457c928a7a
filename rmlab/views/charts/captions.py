"""The line under a title: the rule set, the inputs that bear on the chart, and how sure its numbers are."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache

import polars as pl

from rmlab.engine.grid import is_many
from rmlab.engine.odds import RESULTS
from rmlab.engine.pipeline import pipeline_for
from rmlab.engine.prepared import prepare
from rmlab.engine.scenarios import one_scenario
from rmlab.errors import InputError
from rmlab.rulekit.stages import columns_in
from rmlab.rules.book import COLUMNS
from rmlab.ruleset.house import House
from rmlab.ruleset.idle import why_idle
from rmlab.ruleset.labels import setting_label, value_in_words
from rmlab.ruleset.provenance import provenance
from rmlab.ruleset.value import Rules
from rmlab.views.charts import parts
from rmlab.views.question import Question
from rmlab.words import count

TOTALS = ("total_ob", "total_db")
# These measures are settled before OB and DB come into it, by these columns.
_SETTLED_BY = {"range_modifier": ("weapon", "distance"), "p_fumble": ("weapon", "fumble")}


def caption(
    question: Question,
    scenarios: pl.DataFrame | None = None,
    *,
    sure: str = "Exact odds",
    notes: Sequence[str] = (),
    criticals: bool = False,
    only: Collection[str] = COLUMNS,
    totals: Sequence[str] = TOTALS,
) -> str:
    """A chart's subtitle.

    Parameters
    ----------
    scenarios
        The attacks that are plotted, cleaned or with their odds. They give the tables' name and the `totals`.
    criticals
        Whether to say whose criticals they are, even if the chosen measure does not lean on them.
    only
        The scenario columns that this chart reads.
    """
    measure = question.values.get("measure", "")
    if measure in _SETTLED_BY and not question.rules.own_rules():
        only, totals = _SETTLED_BY[measure], ()
    values = _fixed_values(question)
    inputs = {name: value for name, value in values.items() if name in only}
    sums: list[str] = []
    if scenarios is not None:
        criticals = criticals or (measure in RESULTS and RESULTS[measure].criticals)
        sure = f"{sure} on {provenance(scenarios, question.rules, criticals=criticals)}"
        if totals and not scenarios.is_empty():
            sums, explained = _totals(question, scenarios, totals, values)
            inputs = {name: value for name, value in inputs.items() if name not in explained}
    fixed = ", ".join(_input_words(name, value, question) for name, value in inputs.items())
    along = [str(question.values.get("x")), *(name for name, value in question.values.items() if is_many(value))]
    return " · ".join(filter(None, [rules_words(question.rules, along), fixed, *sums, *notes, sure]))


def rules_words(rules: Rules, ignored: Collection[str] = ()) -> str:
    """A rule set as it describes itself, without the tuned settings that are ignored or have no effect."""
    clauses = str(rules) + ","
    for name, value in rules.tuned.items():
        if " = " in clauses and (name in ignored or why_idle(name, rules)):
            with suppress(InputError):
                clauses = clauses.replace(f", {setting_label(rules, name)} = {value_in_words(value)},", ",")
    return clauses.removesuffix(",")


def _fixed_values(question: Question) -> dict[str, object]:
    """The scenario's single values, without those that are unset, greyed, or replaced by the x axis."""
    values = {
        name: question[name]
        for name, given in question.scenario.items()
        if not is_many(given) and name != question.values.get("x") and not why_idle(name, question.rules)
    }
    return {
        name: value for name, value in values.items() if value is not None and (value is not False or name == "aware")
    }


def _input_words(name: str, value: object, question: Question) -> str:
    heading, said = parts.lower(parts.label(name, question)), parts.words(name, value)
    if name in ("weapon", "at", "armor_wear"):
        return said
    if name == "distance":
        return f"{said} feet"
    if name == "ranks" and isinstance(value, int):
        return count(value, "rank")
    if isinstance(value, bool):
        return heading if value else f"not {heading}"
    return f"{heading} {said}"


def _totals(
    question: Question, scenarios: pl.DataFrame, totals: Sequence[str], fixed: dict[str, object]
) -> tuple[list[str], set[str]]:
    """The total OB and DB in words, and the inputs that those words account for."""
    found = scenarios if "total_ob" in scenarios.columns else prepare(scenarios, question.rules).frame
    said: list[str] = []
    explained: set[str] = set()
    for total in totals:
        flat, values = total.removeprefix("total_"), found[total].drop_nulls().to_list() or [0]
        low, high = min(values), max(values)
        words = parts.words("", low) if low == high else f"{parts.words('', low)} to {parts.words('', high)}"
        if low == high == fixed.get(flat, 0):
            explained.add(flat)
        elif low == high and question.frame is None and (terms := _terms(question, scenarios, total, low)):
            words += f" ({terms})"
            explained |= {flat, "ranks"} if " rank" in terms else {flat}
        said.append(f"{'total' if said else 'Total'} {flat.upper()} {words}")
    return said, explained


def _terms(question: Question, scenarios: pl.DataFrame, total: str, amount: int) -> str:
    """A total as a sum, such as "65 from 15 ranks + 20". Empty if it is no sum, or a house rule has changed it."""
    given = {name: value for name, value in scenarios.row(0, named=True).items() if name in COLUMNS}
    terms = _parts_of(total, tuple(given.items()), question.rules.with_house(House()))
    if terms.keys() <= {"bonus"} or abs(sum(terms.values()) - amount) > 0.5:
        return ""
    text = ""
    for name in sorted(terms, key=lambda name: name == "bonus"):
        source = count(given["ranks"], "rank") if name == "ranks" and given.get("ranks") is not None else name
        text += f" {'−' if terms[name] < 0 else '+'} {round(abs(terms[name]), 2):g}"
        text += "" if name == "bonus" else f" from {source}"
    return "−" + text.removeprefix(" − ") if text.startswith(" − ") else text.removeprefix(" + ")


@lru_cache(maxsize=8)
def _parts_of(total: str, given: tuple[tuple[str, object], ...], rules: Rules) -> dict[str, float]:
    """Kept, since the slider of a house rule leaves them as they were."""
    scenario = one_scenario(dict(given), rules)
    pipeline = pipeline_for(scenario.columns, rules)
    sources = pipeline.offense if total == "total_ob" else pipeline.defense
    found = scenario.select(part.alias(name) for name, part in sources.items()).row(0, named=True)
    return {name: value for name, value in found.items() if value}


def bonus_columns(scenario: pl.DataFrame, rules: Rules) -> tuple[frozenset[str], frozenset[str]]:
    """The columns that the total OB is made from, and those of the total DB."""
    pipeline = pipeline_for(scenario.columns, rules)
    return columns_in(*pipeline.offense.values()), columns_in(*pipeline.defense.values())


def ours(what: str, reconstructed: bool) -> str:
    """The end of a caption, for a chart that leans on a reconstruction."""
    return f" · our reconstruction of {what}" if reconstructed else ""


def start_in_words(distance: float) -> str:
    return f"starting {distance:g} feet apart" if distance else "starting in melee"
