"""The line under a title: the rule set, the inputs that bear on the chart, and how sure its numbers are."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from rmlab.charts import parts
from rmlab.charts.question import Question
from rmlab.core.describing.idle import why_idle
from rmlab.core.describing.labels import setting_label, value_in_words
from rmlab.core.describing.provenance import provenance
from rmlab.core.engine.checks import one_scenario
from rmlab.core.engine.exact.odds import RESULTS
from rmlab.core.engine.grid import is_many
from rmlab.core.engine.pipeline.prepared import prepare
from rmlab.core.engine.pipeline.runner import pipeline_for
from rmlab.core.house.house import House
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.stages import columns_in
from rmlab.core.tables.fumbles import fumble_dice
from rmlab.errors import InputError
from rmlab.words import count

TOTALS = ("total_ob", "total_db")
EXACT = "Exact odds"
BETWEEN_CLAUSES = " · "
# These measures are settled before OB and DB come into it, by these columns.
_SETTLED_BY = {"range_modifier": ("weapon", "distance"), "p_fumble": ("weapon", "fumble")}


def caption(
    question: Question,
    scenarios: pl.DataFrame | None = None,
    *,
    sure: str = EXACT,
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
    only, totals = bearing_on(question, only, totals)
    values = {name: value for name, value in fixed_values(question).items() if is_given(name, value)}
    sums = []
    if scenarios is not None:
        sure = how_sure(question, scenarios, sure, criticals=criticals)
        if totals and not scenarios.is_empty():
            sums = _totals(question, scenarios, totals, values)
    inputs = {name: input_words(name, value, question) for name, value in values.items() if name in only}
    return joined(rules_of(question), inputs, sums, [*notes, sure])


class Total(NamedTuple):
    """A total OB or DB in words, and the inputs that those words account for."""

    words: str
    explains: tuple[str, ...]


def joined(rules: str, inputs: Mapping[str, str], totals: Sequence[Total], last: Sequence[str]) -> str:
    """A subtitle from its parts. An input that a total accounts for is not named again."""
    explained = [name for total in totals for name in total.explains]
    fixed = ", ".join([words for name, words in inputs.items() if name not in explained])
    sums = [f"{'total' if place else 'Total'} {total.words}" for place, total in enumerate(totals)]
    return BETWEEN_CLAUSES.join(filter(None, [rules, fixed, *sums, *last]))


def bearing_on(
    question: Question, only: Collection[str] = COLUMNS, totals: Sequence[str] = TOTALS
) -> tuple[Collection[str], Sequence[str]]:
    """The columns and the totals that bear on the chosen measure."""
    if _is_of_ob_alone(question):
        offense, defense = bonus_columns(question)
        of_the_target = (defense | {"at"}) - offense - {"weapon"}
        return set(only) - of_the_target, [total for total in totals if total == "total_ob"]
    measure = question.values.get("measure", "")
    return (_SETTLED_BY[measure], ()) if measure in _SETTLED_BY and not question.rules.own_rules() else (only, totals)


def _is_of_ob_alone(question: Question) -> bool:
    """A house rule may make an OB depend on anything."""
    return question.values.get("measure") == "total_ob" and not question.rules.own_rules()


def how_sure(question: Question, scenarios: pl.DataFrame, sure: str = EXACT, *, criticals: bool = False) -> str:
    if _is_of_ob_alone(question) and sure == EXACT:
        guessed = provenance(scenarios, question.rules, tables=False)
        return f"Exact, by {guessed}" if guessed else "Exact"
    measure = question.values.get("measure", "")
    criticals = criticals or (measure in RESULTS and RESULTS[measure].criticals)
    return f"{sure} on {provenance(scenarios, question.rules, criticals=criticals)}"


def rules_of(question: Question) -> str:
    along = [str(question.values.get("x")), *(name for name, value in question.values.items() if is_many(value))]
    return rules_words(question.rules, along)


def rules_words(rules: Rules, ignored: Collection[str] = ()) -> str:
    """A rule set as it describes itself, without the tuned settings that are ignored or have no effect."""
    clauses = str(rules) + ","
    for name, value in rules.tuned.items():
        if " = " in clauses and (name in ignored or why_idle(name, rules)):
            with suppress(InputError):
                clauses = clauses.replace(f", {setting_label(rules, name)} = {value_in_words(value)},", ",")
    return clauses.removesuffix(",")


def fixed_values(question: Question) -> dict[str, object]:
    """The scenario's single values, without those that are greyed, or replaced by the x axis."""
    return {
        name: question[name]
        for name, given in question.scenario.items()
        if not is_many(given) and name != question.values.get("x") and not why_idle(name, question.rules)
    }


def is_given(name: str, value: object) -> bool:
    """A switch that is off goes without saying, unless it is usually on."""
    return value is not None and (value is not False or name == "aware")


def input_words(name: str, value: object, question: Question) -> str:
    heading, said = parts.lower(parts.label(name, question)), parts.words(name, value)
    if name in ("weapon", "at", "armor_wear"):
        return said
    if name == "fumble" and isinstance(value, int):
        return f"fumbles on {fumble_dice(value)}" if value else "never fumbles"
    if name == "distance":
        return f"{said} feet"
    if name == "ranks" and isinstance(value, int):
        return count(value, "rank")
    if isinstance(value, bool):
        return heading if value else f"not {heading}"
    return f"{heading} {said}"


def _totals(
    question: Question, scenarios: pl.DataFrame, totals: Sequence[str], fixed: Mapping[str, object]
) -> list[Total]:
    found = scenarios if "total_ob" in scenarios.columns else prepare(scenarios, question.rules).frame
    first = {name: value for name, value in scenarios.row(0, named=True).items() if name in COLUMNS}
    said = []
    for total in totals:
        values, flat = found[total].drop_nulls().to_list() or [0], fixed.get(total.removeprefix("total_"), 0)
        low, high = min(values), max(values)
        may_be_a_sum = low == high != flat and question.frame is None
        terms = _terms_of_one(total, tuple(first.items()), without_house_rules(question)) if may_be_a_sum else {}
        said.append(total_words(total, low, high, flat, terms, first.get("ranks")))
    return said


def total_words(total: str, low: int, high: int, flat: object, terms: Mapping[str, float], ranks: int | None) -> Total:
    """A total that runs from `low` to `high`. `flat` is the plain OB or DB that was given, and `terms` are its parts."""
    name = total.removeprefix("total_")
    if low != high:
        return Total(f"{name.upper()} {parts.words('', low)} to {parts.words('', high)}", ())
    words = f"{name.upper()} {parts.words('', low)}"
    if low == flat:
        return Total(words, (name,))
    if as_a_sum := _as_a_sum({source: value for source, value in terms.items() if value}, low, ranks):
        return Total(f"{words} ({as_a_sum})", (name, "ranks") if " rank" in as_a_sum else (name,))
    return Total(words, ())


def _as_a_sum(terms: Mapping[str, float], amount: int, ranks: int | None) -> str:
    """Such as "65 from 15 ranks + 20". Empty if it is no sum, or a house rule has changed it."""
    if terms.keys() <= {"bonus"} or abs(sum(terms.values()) - amount) > 0.5:
        return ""
    text = ""
    for name in sorted(terms, key=lambda name: name == "bonus"):
        source = count(ranks, "rank") if name == "ranks" and ranks is not None else name
        text += f" {'−' if terms[name] < 0 else '+'} {round(abs(terms[name]), 2):g}"
        text += "" if name == "bonus" else f" from {source}"
    return "−" + text.removeprefix(" − ") if text.startswith(" − ") else text.removeprefix(" + ")


def without_house_rules(question: Question) -> Rules:
    return question.rules.with_house(House())


@lru_cache(maxsize=8)
def _terms_of_one(total: str, given: tuple[tuple[str, object], ...], rules: Rules) -> dict[str, float]:
    """Kept, since the slider of a house rule leaves them as they were."""
    return terms_of(total, one_scenario(dict(given), rules), rules).row(0, named=True)


def terms_of(total: str, scenarios: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """A column for each part of a total, and a row for each of these cleaned scenarios."""
    pipeline = pipeline_for(scenarios.columns, rules)
    sources = pipeline.offense if total == "total_ob" else pipeline.defense
    return scenarios.with_columns(part.alias(name) for name, part in sources.items()).select(list(sources))


def bonus_columns(question: Question) -> tuple[frozenset[str], frozenset[str]]:
    """The columns that the total OB is made from, and those of the total DB."""
    pipeline = pipeline_for(question.scenario, question.rules)
    return columns_in(*pipeline.offense.values()), columns_in(*pipeline.defense.values())


def ours(what: str, reconstructed: bool) -> str:
    """The end of a caption, for a chart that leans on a reconstruction."""
    return f" · our reconstruction of {what}" if reconstructed else ""


def start_in_words(distance: float) -> str:
    return f"starting {distance:g} feet apart" if distance else "starting in melee"
