"""A change of rules against its baseline: what it is worth, where it comes from, how to tune it, and who gains."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import altair as alt
import polars as pl

from rmlab.charts import parts, theme
from rmlab.charts.attack.swept import MEASURE
from rmlab.charts.captions import caption, rules_words
from rmlab.charts.fight.duelists import FIGHTS, SEED
from rmlab.charts.question import Answer, Drawing, Question, View
from rmlab.core.describing.differences import ORDER
from rmlab.core.describing.labels import setting_label
from rmlab.core.engine.checks import clean
from rmlab.core.engine.exact.odds import RESULTS
from rmlab.core.engine.grid import grid
from rmlab.core.house.steps import Step
from rmlab.core.layers.finding import find
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.rmss.armor import armor_groups, armor_name
from rmlab.core.tables.model import ARMOR_TYPES, GROUP_SIZE
from rmlab.errors import InputError, quote
from rmlab.fight.arena import fight_source
from rmlab.workbench.compare import compare_by
from rmlab.workbench.impact import impact
from rmlab.workbench.measures import is_chance
from rmlab.workbench.split import split
from rmlab.workbench.tuning import sensitivity

_MOST_BARS, _MOST_ROWS = 12, 60
# The two worths of a change: each one's column in an export, and the metric that it goes by.
_WORTHS = {"ob_equivalent": "mean_hits", "ob_equivalent_p_out": "p_out"}
# The changes that `split` makes as a whole, which are no one setting.
_WHOLES = {
    "tables": "The tables",
    "armor.bypass": "Armor: the wear that lets criticals through",
    "categories.groups": "Weapon categories",
    ORDER: "The order of the house rules",
}
_BY_HITS, _BY_ENDING = "Worth in OB, by hits", "Worth in OB, by ending the fight"
# The worth chart's two plots share one x scale, on which the second starts this many armor types after the first.
_SECOND_PLOT = len(ARMOR_TYPES) + 1.5


def scenarios_of(question: Question) -> pl.DataFrame:
    return grid(**question.scenario) if question.frame is None else question.frame


def caption_for_scenarios(question: Question, *notes: str, criticals: bool = False) -> str:
    shown = (
        question
        if question.frame is None
        else replace(question, values={n: v for n, v in question.values.items() if n not in COLUMNS})
    )
    counted = [] if question.frame is None else [f"your {question.frame.height:,} scenarios"]
    return caption(shown, clean(scenarios_of(question), question.rules), notes=[*notes, *counted], criticals=criticals)


def _against(question: Question) -> str:
    return f"against {rules_words(question.base)}"


def _signed_bars(
    rows: alt.Chart, name: str, title: str, style: str, tooltip: list[alt.Tooltip], scale: alt.Scale
) -> tuple[alt.Chart, alt.Chart]:
    base = rows.encode(
        alt.Y(f"{name}:N", title=None, sort=None, axis=parts.names_down()),
        alt.X("value:Q", title=title, scale=scale, axis=alt.Axis(format=style, tickCount=parts.FEW_TICKS)),
    )
    return base, base.mark_bar(
        color=alt.ExprRef(f"datum.value < 0 ? '{theme.SERIES[1]}' : '{theme.SERIES[0]}'")
    ).encode(tooltip=tooltip)


def _worth(question: Question) -> Answer:
    scenarios = grid(**question.scenario | {"weapon": question.many("weapon"), "at": ARMOR_TYPES})
    found = compare_by(scenarios, question.base, question.rules, _WORTHS)
    rows = found.select(
        "mean_hits_before",
        "mean_hits_after",
        "p_crit_change",
        x=pl.Series(map(armor_name, found["at"])),
        series="weapon",
        value="ob_equivalent",
        worth_p_out="ob_equivalent_p_out",
        p_out_before="p_out_before",
        p_out_after="p_out_after",
        at="at",
        total_ob="total_ob_after",
        total_db="total_db_after",
    )
    notes = [_against(question)]
    if rows["value"].has_nulls() or rows["worth_p_out"].has_nulls():
        notes.append("a gap is a change that no OB could make")
    cleaned = clean(scenarios, question.rules)
    return Answer(rows, caption(question.but({"at": ()}), cleaned, notes=notes, criticals=True))


def _draw_worth(question: Question) -> Drawing:
    """Two plots side by side. They are layers of one chart, since only that can follow the width of its panel."""
    numbers = {
        "value": _BY_HITS,
        "worth_p_out": _BY_ENDING,
        "mean_hits_before": "Hits before",
        "mean_hits_after": "Hits after",
    }
    tips = [
        *parts.tips(series="Weapon", x="Armor"),
        *(alt.Tooltip(f"{field}:Q", title=title, format=".3~f") for field, title in numbers.items()),
        *parts.chance_tips(
            p_crit_change="Change in criticals",
            p_out_before="Chance to end the fight before",
            p_out_after="Chance to end the fight after",
        ),
        *parts.total_tips(),
    ]
    colour = parts.series_colour("weapon", question.many("weapon"))
    dot_size = alt.ExprRef(f"{theme.NARROW} ? 10 : 22")
    layers = []
    for column, heading, offset in (("value", "In hits", 0), ("worth_p_out", "In ending the fight", _SECOND_PLOT)):
        base = (
            parts.rows()
            .transform_calculate(place=f"datum.at + {offset}")
            .encode(_across_both_plots(), _worth_axis(column), colour)
        )
        layers += [
            *_worth_backdrop(heading, offset),
            base.mark_line(strokeWidth=2).encode(tooltip=tips),
            base.mark_circle(size=dot_size, opacity=1, aria=False),
        ]
    return alt.layer(*layers)


def _across_both_plots() -> alt.X:
    """The armor types by number, twice over. Where they do not all fit, each group's first is shown."""
    places = [at + offset for offset in (0, _SECOND_PLOT) for at in ARMOR_TYPES]
    at = f"(datum.value % {_SECOND_PLOT})"
    axis = alt.Axis(
        values=places,
        labelExpr=f"room >= 600 || {at} % {GROUP_SIZE} == 1 ? {at} : ''",
        labelFontSize=10,
        labelOverlap=False,
        labelFlush=False,
        labelPadding=4,
        grid=False,
        ticks=False,
        domain=False,
    )
    scale = alt.Scale(domain=[places[0] - 0.5, places[-1] + 0.5], nice=False, zero=False)
    return alt.X("place:Q", title="Target's armor type", axis=axis, scale=scale)


def _worth_axis(column: str) -> alt.Y:
    """One scale of OB that holds both worths, with room at the top for the names of the armor groups."""
    low, high = "min(value_low, worth_p_out_low, 0)", "max(value_high, worth_p_out_high, 0)"
    scale = alt.Scale(domain=[alt.ExprRef(low), alt.ExprRef(f"{high} + 0.15 * ({high} - {low})")])
    return alt.Y(f"{column}:Q", title="Worth this much OB", scale=scale)


def _worth_backdrop(heading: str, offset: float) -> list[alt.Chart]:
    """What lies behind one plot's lines: the armor groups, its heading, and the line of no change."""
    left = offset + 0.5
    groups = [
        {"place": left + index * GROUP_SIZE, "end": left + (index + 1) * GROUP_SIZE, "tint": tint, "group": name}
        for index, (name, tint) in enumerate(zip(armor_groups(), theme.ARMOR_GROUPS, strict=True))
    ]
    bands = alt.Chart(alt.InlineData(groups)).encode(_across_both_plots(), alt.Fill("tint:N", scale=None))
    whole = alt.Chart(alt.InlineData([{"place": left, "end": left + len(ARMOR_TYPES), "zero": 0}]))
    whole = whole.encode(_across_both_plots())
    # A group's name takes two lines. In a narrow plot it has only its first word.
    name = f"{theme.NARROW} ? split(datum.group, ' ')[0] : split(replace(datum.group, regexp(' (?=[^ ]*$)'), '|'), '|')"
    size = alt.ExprRef(f"{theme.NARROW} ? 8.5 : 10")
    return [
        bands.mark_rect(opacity=0.09, aria=False).encode(x2="end:Q"),
        bands.mark_text(text=alt.ExprRef(name), align="left", baseline="top", y=3, dx=2, fontSize=size, aria=False),
        whole.mark_text(style=theme.ABOVE_THE_PLOT, text=heading, align="left", y=-10, fontSize=13, fontWeight="bold"),
        whole.mark_rule(color=theme.INK, strokeDash=[4, 3]).encode(_worth_axis("zero"), x2="end:Q"),
    ]


def _style(question: Question) -> str:
    return "+.3~%" if is_chance(question.single("measure")) else "+.4~r"


def _change_title(question: Question) -> str:
    return f"Change in {parts.lower(RESULTS[question.single('measure')].label)}"


def _name_of_change(name: str, question: Question) -> str:
    """A setting, or a whole rule, that either side may lack."""
    if name in _WHOLES:
        return _WHOLES[name]
    for rules in (question.rules, question.base):
        if name in rules.own_rules():
            return _title_of_own_rule(rules, name)
        with suppress(InputError):
            return setting_label(rules, name)
    return name.replace(".", ": ").replace("_", " ").capitalize()


def _title_of_own_rule(rules: Rules, name: str) -> str:
    rule = rules.own_rules()[name]
    return rule.name if isinstance(rule, Step) else rule.title


def _from_and_to(before: str, after: str) -> str:
    """The two values of a change, as `split` writes them."""
    if before == "as before":
        return ""
    switch = {"false": "off", "true": "on"}
    return f", {switch.get(before, before)} → {switch.get(after, after)}"


def _split(question: Question) -> Answer:
    found = split(scenarios_of(question), question.base, question.rules, metric=question.single("measure"))
    found = found.filter(pl.col("part") != 0)
    names = [
        f"{_name_of_change(name, question)}{_from_and_to(before, after)}" for name, before, after, _ in found.rows()
    ]
    rows = found.select(name=pl.Series(names, dtype=pl.String), value="part")
    whole = pl.DataFrame({"name": ["All together"], "value": [float(found["part"].sum())]})
    return Answer(pl.concat([rows, whole]), caption_for_scenarios(question, _against(question)))


def _sensitivity(question: Question) -> Answer:
    found = (
        sensitivity(scenarios_of(question), question.rules, metric=question.single("measure"))
        .filter(pl.col("change").abs() > 1e-12)
        .head(_MOST_BARS)
    )
    names = []
    for name, value, step, _ in found.rows():
        kind = bool if find(question.rules.settings, name).kind is bool else float
        before, after = parts.words(name, kind(value)), parts.words(name, kind(value + step))
        names.append(f"{setting_label(question.rules, name)}, {before} → {after}")
    return Answer(found.select(name=pl.Series(names, dtype=pl.String), value="change"), caption_for_scenarios(question))


def _draw_parts(question: Question) -> Drawing:
    tips = [*parts.tips(name="Setting"), alt.Tooltip("value:Q", title=_change_title(question), format=_style(question))]
    base, bars = _signed_bars(
        parts.rows(),
        "name",
        _change_title(question),
        "~%" if "%" in _style(question) else "~f",
        tips,
        parts.held(zero=True),
    )
    numbers = base.transform_calculate(end="max(datum.value, 0)").mark_text(
        align="left", dx=4, color=theme.INK, fontSize=11
    )
    return alt.layer(
        bars,
        numbers.encode(
            alt.X("end:Q", title=_change_title(question)),
            alt.Text("value:Q", format=_style(question).replace(".4", ".2").replace(".3", ".1")),
        ),
    ).properties(height=alt.Step(22))


def _impact(question: Question) -> Answer:
    report = impact(question.base, question.rules, fights=question.single("fights"), seed=question.single("seed"))
    fights = f"{question.single('fights'):,} duels for each pair"
    sure = f"Sampled from {fights}, with 95% intervals, on {fight_source(report.new)}"
    subtitle = caption(question, sure=sure, notes=[_against(question)])
    return Answer(report.fighters.rename({"change": "value"}), subtitle, findings=report.findings)


def _draw_impact(question: Question) -> Drawing:
    title = "Change in duels won, a draw counting half"
    tips = [
        *parts.tips(fighter="Fighter"),
        *parts.chance_tips(before="Before", after="After", value="Change", change_low="From", change_high="To"),
    ]
    scale = alt.Scale(
        domain=[alt.ExprRef("min(change_low_low, 0)"), alt.ExprRef("max(change_high_high, 0)")], nice=False
    )
    base, bars = _signed_bars(parts.rows(), "fighter", title, "+~%", tips, scale)
    intervals = base.mark_rule(strokeWidth=2).encode(alt.X("change_low:Q", title=title), alt.X2("change_high:Q"))
    return alt.layer(bars, intervals).properties(height=alt.Step(14))


def _listed(question: Question) -> Answer:
    scenarios, measure = scenarios_of(question), question.single("measure")
    if scenarios.is_empty():
        raise InputError(f"there are no scenarios to show {quote(measure)} for")
    found = compare_by(scenarios, question.base, question.rules, _WORTHS)
    own = next((name for name in scenarios.columns if name not in COLUMNS), None)
    said = pl.col(own).cast(pl.String) if own else pl.format("{} against AT {}", "weapon", "at")
    rows = found.select(
        name=pl.format("{}. {}", pl.int_range(1, pl.len() + 1), said.fill_null("")),
        before=f"{measure}_before",
        value=f"{measure}_after",
        worth="ob_equivalent",
        worth_p_out="ob_equivalent_p_out",
        total_ob="total_ob_after",
        total_db="total_db_after",
    )
    differs = ((rows["before"] - rows["value"]).abs() > 1e-9).any()
    notes = [f"hollow marks are {rules_words(question.base)}"] if differs else []
    if rows.height > _MOST_ROWS:
        notes.append(f"the first {_MOST_ROWS} are shown, and all are exported")
    return Answer(
        rows.head(_MOST_ROWS).with_columns(far=pl.max_horizontal("before", "value")),
        caption_for_scenarios(question, *notes, criticals=True),
        found,
    )


def _draw_listed(question: Question) -> Drawing:
    measure = question.single("measure")
    title, style = RESULTS[measure].label, ".3~%" if is_chance(measure) else ".4~f"
    tips = [
        *parts.tips(name="Scenario"),
        *(alt.Tooltip(f"{f}:Q", title=t, format=style) for f, t in (("before", "Before"), ("value", "After"))),
        alt.Tooltip("worth:Q", title=_BY_HITS, format="+.1f"),
        alt.Tooltip("worth_p_out:Q", title=_BY_ENDING, format="+.1f"),
        *parts.total_tips(),
    ]
    base = parts.rows().encode(alt.Y("name:N", title=None, sort=None, axis=parts.names_down()), tooltip=tips)
    scale = alt.Scale(
        domain=[alt.ExprRef("min(before_low, value_low)"), alt.ExprRef("far_high")], zero=False, nice=False
    )
    now = alt.X("value:Q", title=title, scale=scale, axis=alt.Axis(format="~%" if "%" in style else "~f"))
    marks = (
        base.transform_filter("abs(datum.before - datum.value) > 1e-9")
        .mark_point(color=theme.INK, fill=theme.PAPER, opacity=1, size=50)
        .encode(alt.X("before:Q", title=title)),
        base.mark_circle(color=theme.SERIES[0], opacity=1, size=70).encode(now),
    )
    return alt.layer(base.mark_rule(color=theme.BASELINE).encode(now, alt.X2("before:Q")), *marks).properties(
        height=alt.Step(18)
    )


SWEEP = {"weapon": "broadsword", "at": tuple(ARMOR_TYPES), "measure": "mean_hits"}
_MEASURED: dict[str, Any] = {"inputs": (MEASURE,), "controls": ("measure",), "shape": ("measure",)}
WORTH = View(
    "The change as equivalent OB, by armor type.",
    _worth,
    _draw_worth,
    lambda _: "What is the change worth in OB?",
    {"weapon": "broadsword"},
    shape=("weapon",),
    held=("value", "worth_p_out"),
)
SPLIT = View(
    "The change shared among the settings that differ.",
    _split,
    _draw_parts,
    lambda _: "Which setting makes the difference?",
    SWEEP,
    slow=True,
    takes_frame=True,
    **_MEASURED,
)
SENSITIVITY = View(
    "The settings for which one step matters most.",
    _sensitivity,
    _draw_parts,
    lambda _: "Which settings matter most?",
    SWEEP,
    slow=True,
    takes_frame=True,
    **_MEASURED,
)
IMPACT = View(
    "Who gains from a change.",
    _impact,
    _draw_impact,
    lambda _: "Who gains from the change?",
    {"fights": 300, "seed": 0},
    inputs=(FIGHTS, SEED),
    held=("change_low", "change_high"),
    scenario=False,
    slow=True,
)
SCENARIOS = View(
    "Each scenario before and after.",
    _listed,
    _draw_listed,
    lambda _: "What happens to each scenario?",
    SWEEP | {"at": (1, 5, 9, 13, 17)},
    held=("before", "value", "far"),
    takes_frame=True,
    **_MEASURED,
)
