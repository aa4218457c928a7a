"""A panel's every state, worked out ahead so that its controls work in a page with no Python."""

import base64
import gzip
import json
import math
from itertools import product

import polars as pl

from rmlab.errors import InputError
from rmlab.fight.saved_sheets import my_fighters
from rmlab.ruleset.my_weapons import my_weapons
from rmlab.views.panel import Panel
from rmlab.views.picture import draw, fit
from rmlab.views.question import PRIVATE_CELLS, Answer, OpenInput, Question
from rmlab.views.setups.rule_sets import BUILT_IN
from rmlab.views.story import story_html
from rmlab.views.widgets.controls import Control
from rmlab.views.wording import in_game_words

MOST_STATES = 400
CELLS_LEFT_OUT = "is left out, since it would show the cells of your tables"
_STOPS = (11, 7, 5)
Plan = dict[str, list[object]]


def precompute(panel: Panel, budget: int) -> dict[str, object]:
    """The controls that fit in `budget` bytes and in the most states, with the packed states. The rest are `frozen`."""
    controls = {name: control for name, control in panel.main_controls.items() if name != "tables"}
    plan = _plan(panel, controls)
    answers: dict[tuple[object, ...], tuple[Question, Answer] | str] = {}
    while True:
        states = []
        for values in product(*plan.values()):
            chosen = {name: control.value for name, control in controls.items()} | dict(zip(plan, values, strict=True))
            if (place := tuple(chosen.values())) not in answers:
                answers[place] = _answer(panel, chosen)
            states.append(answers[place])
        data = _pack(panel, states)
        if len(data) <= budget or not plan:
            break
        plan.popitem()
    listed = [
        {
            "label": controls[name].label,
            "slides": controls[name].slides,
            "start": values.index(controls[name].value),
            "options": [controls[name].say(v) for v in values],
        }
        for name, values in plan.items()
    ]
    frozen = [control.label for name, control in controls.items() if name not in plan]
    return {
        "kind": "panel",
        "title": panel.picture.title,
        "subtitle": panel.picture.answer.subtitle,
        "controls": listed,
        "frozen": frozen,
        "data": data,
    }


def _plan(panel: Panel, controls: dict[str, Control]) -> Plan:
    """The measure comes first, so that criticals stay one click away; then the author's controls; then the rule set.

    As many as can be kept are, and then sliders get as many stops as there is room for.
    """
    view = panel.question.view
    plan: Plan = {}

    def fits(wanted: Plan) -> bool:
        worked_out = math.prod(len(options) for name, options in wanted.items() if name not in view.quick)
        return math.prod(map(len, wanted.values())) <= MOST_STATES and (worked_out <= view.slow_states or not view.slow)

    for name in sorted(controls, key=lambda name: (name != "measure", name == "rules")):
        options = _options(panel, name, _STOPS[-1])
        if options and fits(plan | {name: options}):
            plan[name] = options
    for stops, name in product(_STOPS[-2::-1], list(plan)):
        finer = plan | {name: _options(panel, name, stops)}
        plan = finer if fits(finer) else plan
    return plan


def _options(panel: Panel, name: str, stops: int) -> list[object]:
    """What happens to be saved in the author's lab is not the reader's business, unless the notebook names it."""
    control = panel.main_controls[name]
    view = panel.question.view
    if isinstance(view.columns.get(name), OpenInput):  # Its choices follow other controls, and a page's cannot.
        return []
    positions = list(control.positions or ())
    if not isinstance(panel.setup.spans(panel.state).get(name), list):
        private = {*my_weapons(), *my_fighters()} - set(panel.setup.first.chosen.weapons)
        positions = [value for value in positions if value not in private or value == control.value]
    if name in ("measure", "rules") and name not in view.quick:
        wanted = ("mean_hits", "p_crit") if name == "measure" else BUILT_IN
        positions = [value for value in positions if value in wanted or value == control.value]
    if control.slides and len(positions) > stops:
        least = math.ceil((len(positions) - 1) / (stops - 1))
        stride = next((even for even in (2, 3, 4, 5, 10, 15, 20, 25, 30, 40, 50) if even >= least), least)
        positions = positions[positions.index(control.value) % stride :: stride] if control.value in positions else []
    return positions if len(positions) > 1 and control.value in positions else []


def _answer(panel: Panel, chosen: dict[str, object]) -> tuple[Question, Answer] | str:
    try:
        state = panel.state
        # The rule set comes first, since a setting is tuned in whichever is chosen.
        for name in sorted(chosen, key=lambda name: name not in ("rules", "measure")):
            state = panel.setup.changed(state, name, chosen[name])
        question = panel.setup.question(state)
        answer = question.view.answer(question)
    except InputError as error:
        return in_game_words(str(error), panel.rules, panel.question.view.columns)
    if PRIVATE_CELLS in answer.rows.columns:
        return "This would show the author's own table, which is not published."
    return question, answer


def _pack(panel: Panel, states: list[tuple[Question, Answer] | str]) -> str:
    """Gzipped JSON in base 64. Each distinct column, text and chart is stored once, and states point into that pool."""
    pool: dict[str, int] = {}

    def pooled(text: str) -> int:
        return pool.setdefault(text, len(pool))

    drawn: dict[object, int] = {}
    listed: list[dict[str, object]] = []
    for state in states:
        if isinstance(state, str):
            listed.append({"error": state})
            continue
        question, answer = state
        rows = answer.rows.with_columns(pl.col(pl.Float64).fill_nan(None).round_sig_figs(6))
        columns = {column.name: pooled(json.dumps(column.to_list(), separators=(",", ":"))) for column in rows}
        if question.shape not in drawn:
            drawn[question.shape] = pooled(json.dumps(draw(question)))
        words = {
            "title": panel.setup.title(question),
            "subtitle": answer.subtitle,
            "findings": answer.findings,
            "story": story_html(answer.story),
            "signals": fit(question, [answer.rows]),
        }
        listed.append(
            {"spec": drawn[question.shape], "columns": columns}
            | {name: pooled(json.dumps(each)) for name, each in words.items()}
        )
    text = f'{{"pool":[{",".join(pool)}],"states":{json.dumps(listed, separators=(",", ":"))}}}'
    return packed(text)


def packed(text: str) -> str:
    return base64.b64encode(gzip.compress(text.encode(), mtime=0)).decode()


def unpacked(data: str) -> object:
    return json.loads(gzip.decompress(base64.b64decode(data)))
