"""Write a chart's caption: a subtitle with the rule set and the inputs, and a note of how sure its figures are."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from rmlab.charts import naming
from rmlab.charts.question import Caption, Question, Varied
from rmlab.core.describing.idle import why_idle
from rmlab.core.describing.labels import setting_in_words, setting_label
from rmlab.core.describing.provenance import TELLING_COLUMNS, provenance
from rmlab.core.engine.checks import clean
from rmlab.core.engine.exact.odds import RESULTS
from rmlab.core.engine.grid import is_many
from rmlab.core.engine.pipeline.prepared import prepare
from rmlab.core.engine.pipeline.runner import pipeline_for
from rmlab.core.house.house import House
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.stages import Stage, columns_in
from rmlab.core.tables.fumbles import fumble_dice
from rmlab.errors import InputError
from rmlab.words import capitalized, count

TOTALS = ("total_ob", "total_db")
EXACT = "Exact odds"
BETWEEN_CLAUSES = " · "
_MAIN_INPUTS, _MOST_OTHER_INPUTS = {"weapon", "at", "ob", "db"}, 3
# These measures are settled before OB and DB come into it, by these columns.
_SETTLED_BY = {"range_modifier": ("weapon", "distance"), "p_fumble": ("weapon", "fumble")}


class Total(NamedTuple):
    """A total OB or DB in words, and the inputs that those words account for."""

    words: str
    explains: tuple[str, ...]


def caption(question: Question, scenarios: pl.DataFrame | None = None, **options: Any) -> Caption:
    """Write one chart's caption. `scenarios` and the options are as in `captions`."""
    return captions(question, {}, scenarios, **options)[0]


def captions(
    question: Question,
    varied: Varied,
    scenarios: pl.DataFrame | None = None,
    *,
    sure: str = EXACT,
    clauses: Sequence[str] = (),
    asides: Sequence[str] = (),
    criticals: bool = False,
    only: Collection[str] | None = None,
    totals: Sequence[str] = TOTALS,
) -> list[Caption]:
    """Write a caption for each combination of the varied values. Each part is worked out once for all that share it.

    Parameters
    ----------
    scenarios
        The attacks that are plotted, cleaned or with their odds: one chart's after another, and as many for each.
        They give the tables' name and the `totals`.
    sure
        How the numbers were reached, which starts the note.
    clauses
        More for the subtitle, such as the chart's own inputs.
    asides
        More sentences for the note, such as what is left out.
    criticals
        Whether to say whose criticals they are, even if the chosen measure does not lean on them.
    only
        The scenario columns that this chart reads, if it does not read them all.
    """
    only, totals = _bearing_on(question, question.scenario if only is None else only, totals)
    fixed = {name: (value,) for name, value in _fixed_values(question).items()}
    # A greyed column is varied all the same, but is not named.
    said = {name: values if name in fixed else (None,) * len(values) for name, values in varied.items()}
    said |= {name: values for name, values in fixed.items() if name not in varied}
    charts = [dict(zip(said, values, strict=True)) for values in product(*said.values())]
    words = {
        name: {value: _input_words(name, value, question) for value in said[name] if _is_given(name, value)}
        for name in fixed
        if name in only
    }
    each_total, how_sure = [], [sure] * len(charts)
    if scenarios is not None:
        how_sure = _how_sure_of_each(question, varied, scenarios, sure, criticals)
        if totals and not scenarios.is_empty():
            found = scenarios if "total_ob" in scenarios.columns else prepare(scenarios, question.rules).frame
            each_total = [_total_of_each(question, found[total], scenarios, charts) for total in totals]
    rules, written = _rules_of(question), []
    notes = {each: note_of(each, *asides) for each in set(how_sure)}
    for chart, its_sureness, *sums in zip(charts, how_sure, *each_total, strict=True):
        inputs = {name: words[name][chart[name]] for name in words if chart[name] in words[name]}
        written.append(_joined(rules, inputs, sums, clauses, notes[its_sureness]))
    return written


def note_of(*sentences: str) -> str:
    """Join some sentences into a note, each with its capital and its full stop. An empty one is left out."""
    return " ".join(f"{capitalized(each)}." for each in sentences if each)


def _joined(
    rules: str, inputs: Mapping[str, str], totals: Sequence[Total], clauses: Sequence[str], note: str
) -> Caption:
    """Join the parts of a caption. An input that a total accounts for is not named again.

    A subtitle has room for few besides the main inputs, so if there are more, those end the note.
    """
    explained = [name for total in totals for name in total.explains]
    named = {name: words for name, words in inputs.items() if name not in explained}
    if len(named.keys() - _MAIN_INPUTS) > _MOST_OTHER_INPUTS:
        note += f" Also given: {', '.join(named.pop(name) for name in list(named) if name not in _MAIN_INPUTS)}."
    sums = [f"{'total' if place else 'Total'} {total.words}" for place, total in enumerate(totals)]
    return Caption(BETWEEN_CLAUSES.join(filter(None, [rules, ", ".join(named.values()), *sums, *clauses])), note)


def _bearing_on(
    question: Question, only: Collection[str], totals: Sequence[str]
) -> tuple[Collection[str], Sequence[str]]:
    """Narrow the columns and the totals to those that bear on the chosen measure."""
    if _is_of_ob_alone(question):
        offense, defense = bonus_columns(question)
        of_the_target = (defense | {"at"}) - offense - {"weapon"}
        return set(only) - of_the_target, [total for total in totals if total == "total_ob"]
    measure = question.values.get("measure", "")
    return (_SETTLED_BY[measure], ()) if measure in _SETTLED_BY and not question.rules.own_rules() else (only, totals)


def _is_of_ob_alone(question: Question) -> bool:
    """Say whether the chart plots OB, and no house rule can make that depend on the target."""
    return question.values.get("measure") == "total_ob" and not question.rules.own_rules()


def _how_sure_of_each(
    question: Question, varied: Varied, attacks: pl.DataFrame, sure: str, criticals: bool
) -> list[str]:
    """Word how sure each chart is, once for all that lean on the same tables.

    Those are the charts that are alike in the telling columns, and in which other columns are given.
    """
    telling = (
        values if name in TELLING_COLUMNS else [each is None for each in values] for name, values in varied.items()
    )
    kinds, said = list(product(*telling)), {}
    size = attacks.height // len(kinds)
    for number, kind in enumerate(kinds):
        if kind not in said:
            said[kind] = _how_sure(question, attacks.slice(number * size, size), sure, criticals=criticals)
    return [said[kind] for kind in kinds]


def _how_sure(question: Question, scenarios: pl.DataFrame, sure: str, *, criticals: bool) -> str:
    """Word how sure the odds of these attacks are, and which tables they lean on."""
    if _is_of_ob_alone(question) and sure == EXACT:
        guessed = provenance(scenarios, question.rules, tables=False)
        return f"Exact, by {guessed}" if guessed else "Exact"
    measure = question.values.get("measure", "")
    criticals = criticals or (measure in RESULTS and RESULTS[measure].criticals)
    started = pipeline_for(question.scenario, question.rules).sets(Stage.TRAITS).difference(scenarios.columns)
    traits = "; traits at their starts, though a fight may change them" if started else ""
    return f"{sure} on {provenance(scenarios, question.rules, criticals=criticals)}{traits}"


def _rules_of(question: Question) -> str:
    """Describe the rule set, without the settings that the chart runs along."""
    along = [str(question.values.get("x")), *(name for name, value in question.values.items() if is_many(value))]
    return rules_words(question.rules, along)


def rules_words(rules: Rules, ignored: Collection[str] = ()) -> str:
    """Describe a rule set as it does itself, without the tuned settings that are ignored or have no effect."""
    clauses = str(rules) + ","
    for name, value in rules.tuned.items():
        if " = " in clauses and (name in ignored or why_idle(name, rules)):
            with suppress(InputError):
                clauses = clauses.replace(
                    f", {setting_label(rules, name)} = {setting_in_words(rules, name, value)},", ","
                )
    return clauses.removesuffix(",")


def _fixed_values(question: Question) -> dict[str, object]:
    """Pick the scenario's single values, without those that are greyed, or replaced by the x axis."""
    return {
        name: question[name]
        for name, given in question.scenario.items()
        if not is_many(given) and name != question.values.get("x") and not why_idle(name, question.rules)
    }


def _is_given(name: str, value: object) -> bool:
    """Say whether a value is worth naming. A switch that is off goes without saying, unless it is usually on."""
    return value is not None and (value is not False or name == "aware")


def blank(name: str, more: float = 0, *, as_a_term: bool = False) -> str:
    """Leave room for a column's value, and so much more. A page writes a term as " + 20" or " − 5", and leaves out one of 0."""
    return f"\ue000{name} {'term' if as_a_term else int(more)}\ue001"


def _input_words(name: str, value: object, question: Question) -> str:
    """Word one input, such as "15 ranks" or "not aware"."""
    heading, said = (
        naming.lower(naming.label(name, question)),
        blank(name) if name in question.blanks else naming.words(name, value),
    )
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


def _total_of_each(
    question: Question, totals: pl.Series, scenarios: pl.DataFrame, charts: Sequence[Mapping[str, Any]]
) -> list[Total]:
    """Word each chart's total OB or DB. Where it has one value, its terms are those of the chart's first attack."""
    total, by_chart = totals.name, totals.to_numpy().reshape(len(charts), -1)
    # An attack that is out of range has no total, which NumPy has as NaN.
    lows, highs = (np.nan_to_num(end.reduce(by_chart, axis=1)).tolist() for end in (np.fmin, np.fmax))
    flats = [chart.get(total.removeprefix("total_")) or 0 for chart in charts]
    terms, ranks = pl.DataFrame(), [None] * len(charts)
    may_be_a_sum = any(low == high != flat for low, high, flat in zip(lows, highs, flats, strict=True))
    if may_be_a_sum and question.frame is None:
        firsts = scenarios[:: by_chart.shape[1], [name for name in scenarios.columns if name in COLUMNS]]
        rules = question.rules.with_house(House())
        terms = terms_of(total, clean(firsts, rules, None), rules)
        ranks = firsts["ranks"].to_list() if "ranks" in firsts.columns else ranks

    @cache
    def in_words(low: int, high: int, flat: int, amounts: tuple[float, ...], ranks: int | None) -> Total:
        return _total_words(
            total, low, high, flat, dict(zip(terms.columns, amounts, strict=True)), ranks, question.blanks
        )

    return list(map(in_words, lows, highs, flats, terms.rows() or [()] * len(charts), ranks))


def _total_words(
    total: str, low: int, high: int, flat: int, terms: Mapping[str, float], ranks: int | None, blanks: Collection[str]
) -> Total:
    """Word a total that runs from `low` to `high`. `flat` is the plain OB or DB that was given, and `terms` are its parts."""
    name = total.removeprefix("total_")
    least, most = (blank(name, end - flat) if name in blanks else naming.words("", end) for end in (low, high))
    words = f"{name.upper()} {least}"
    if low != high:
        return Total(f"{words} to {most}", ())
    if low == flat:
        return Total(words, (name,))
    parts = {source: value for source, value in terms.items() if value}
    if name in blanks:
        parts.pop("bonus", None)
        others = _as_a_sum(parts, low - flat, ranks)
        as_a_sum = others and others + blank(name, as_a_term=True)
    else:
        as_a_sum = _as_a_sum(parts, low, ranks)
    if as_a_sum:
        return Total(f"{words} ({as_a_sum})", (name, "ranks") if " rank" in as_a_sum else (name,))
    return Total(words, ())


def _as_a_sum(terms: Mapping[str, float], amount: int, ranks: int | None) -> str:
    """Write a total as a sum, such as "65 from 15 ranks + 20", unless it has one term or a house rule has changed it."""
    if terms.keys() <= {"bonus"} or abs(sum(terms.values()) - amount) > 0.5:
        return ""
    text = ""
    for name in sorted(terms, key=lambda name: name == "bonus"):
        source = count(ranks, "rank") if name == "ranks" and ranks is not None else name
        text += f" {'−' if terms[name] < 0 else '+'} {round(abs(terms[name]), 2):g}"
        text += "" if name == "bonus" else f" from {source}"
    return "−" + text.removeprefix(" − ") if text.startswith(" − ") else text.removeprefix(" + ")


def terms_of(total: str, scenarios: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """Work out the terms of a total: a column for each, and a row for each of these cleaned scenarios."""
    pipeline = pipeline_for(scenarios.columns, rules)
    sources = pipeline.offense if total == "total_ob" else pipeline.defense
    return scenarios.with_columns(part.alias(name) for name, part in sources.items()).select(list(sources))


def bonus_columns(question: Question) -> tuple[frozenset[str], frozenset[str]]:
    """Find the columns that the total OB is made from, and those of the total DB."""
    pipeline = pipeline_for(question.scenario, question.rules)
    return columns_in(*pipeline.offense.values()), columns_in(*pipeline.defense.values())


def without_its_rules(source: str, question: Question) -> str:
    """Take the rule set off the front of a result's `source`, since the subtitle names it."""
    return source.removeprefix(f"{question.rules}; ")


def ours(what: str, reconstructed: bool) -> str:
    """Word an aside for a chart that leans on a reconstruction."""
    return f"It leans on our reconstruction of {what}" if reconstructed else ""


def start_in_words(distance: float, surprised: str | None = None) -> str:
    """Say how a fight starts. One in melee with nobody surprised goes without saying."""
    said = [distance and f"starting {distance:g} feet apart", surprised and f"with the {surprised} surprised"]
    return ", ".join(each for each in said if each)
