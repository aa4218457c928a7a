"""Work out the states of a plan, and pack each."""

import json
import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import product

import numpy as np
import polars as pl

from rmlab.charts.numbers import headings_of
from rmlab.charts.picture import draw
from rmlab.charts.question import ANSWER, BASE, PRIVATE_CELLS, Answer, Question, View
from rmlab.charts.signals import fit, fit_each
from rmlab.core.engine.arrays import Ints
from rmlab.core.halving import in_halves
from rmlab.core.rule_set import Rules
from rmlab.errors import InputError
from rmlab.files.rules.saving import text_to_share
from rmlab.files.tables.saved import my_weapons
from rmlab.lab.panel.plain import PLAIN
from rmlab.lab.panel.setup import Snapshot
from rmlab.lab.panel.story import story_html
from rmlab.pages.publish import pairing
from rmlab.pages.publish.footer import rules_in_full
from rmlab.pages.publish.packing import Packer
from rmlab.pages.publish.plan import Plan, Planner, size_of

# The rows of one frame. More would be no quicker, and take more memory.
_ROWS_AT_ONCE = 200_000


class Worker:
    """One pass over a plan's states, which fills its `packer`.

    States that differ only in columns are asked for together, where the chart can do that. `slow_answers` caches what a
    slow chart has worked out, since a smaller plan may follow.
    """

    def __init__(self, planner: Planner, plan: Plan, slow_answers: dict[str, Answer]) -> None:
        self._is_paired, plan = planner.is_paired(plan), planner.stored(plan)
        self.packer = Packer(size_of(plan))
        self._planner, self._plan, self._slow_answers = planner, plan, slow_answers
        self._panel = planner.panel
        self._places = {name: {each: place for place, each in enumerate(plan[name])} for name in plan}
        # A cache of specs by kind of chart and shape. A view cannot be hashed, so it goes by its place in the list.
        self._views: list[View] = []
        self._drawings: dict[object, tuple[str, dict[str, str]]] = {}
        # Most states share their rules, and writing them again for each would add a fifth to the time.
        self._rule_files = lru_cache(maxsize=1)(_rule_file)
        self._in_full = lru_cache(maxsize=2)(lambda rules, _name: rules_in_full(rules))

    def work_out(self) -> Iterator[int]:
        """Put every state in the packer, and after each step yield how many more are done."""
        plan = self._plan
        together = [name for name in plan if self._goes_in_a_frame(name, plan[name])]
        # A slider's neighbours are the most alike, so it changes fastest. The measure is looked up in the same odds.
        together.sort(key=lambda name: self._planner.controls[name].slides)
        measures = [{"measure": each} for each in plan["measure"]] if "measure" in plan else [{}]
        apart = {name: positions for name, positions in plan.items() if name not in (*together, "measure")}
        most = max(_ROWS_AT_ONCE // max(self._panel.picture.answer.rows.height, 1), 1)
        for positions in product(*apart.values()):
            for block in _blocks({name: plan[name] for name in together}, most):
                for measure in measures:
                    chosen = dict(zip(apart, positions, strict=True)) | measure
                    yield from self._put(chosen, block)

    def _goes_in_a_frame(self, name: str, positions: list[object]) -> bool:
        """Tell whether a control only sets a scenario column, so that all its positions can be asked for at once.

        A saved weapon changes the rules, and a panel of another kind may make anything of a control.
        """
        question = self._panel.question
        is_plain = self._panel.now.setup is PLAIN and question.view.answer_many is not None
        gives_the_shape = name in question.view.shape or name == question.values.get("x")
        return is_plain and name in question.scenario and not gives_the_shape and not set(positions) & set(my_weapons())

    def _put(self, chosen: Mapping[str, object], block: Plan) -> Iterator[int]:
        """Put a block's states in the packer, and for each impossible one its error. Yield how many more are done."""
        for part, outcome in in_halves(lambda part: self._put_all(chosen, part), block, _halves, InputError):
            if isinstance(outcome, InputError):
                if self._is_paired:
                    pairing.check_error(outcome)
                states, now = self._states(chosen, part)
                self.packer.put("error", states, now.in_words(outcome))
            yield size_of(part)

    def _put_all(self, chosen: Mapping[str, object], block: Plan) -> None:
        """Put every state of a block in the packer. It raises if any is impossible."""
        states, now = self._states(chosen, block)
        question = pairing.for_any_pair(now.question) if self._is_paired else now.question
        greyed, why = now.greyed(self._plan)
        self.packer.put("greyed", states, {"names": greyed, "why": why})
        if len(states) == 1:
            self._put_one(states, question, repr(now.state))
        else:
            self._put_many(states, question, block)

    def _states(self, chosen: Mapping[str, object], block: Plan) -> tuple[Ints, Snapshot]:
        """Number a block's states, and make the first. A page counts through the plan with its last control fastest."""
        numbers, names = np.zeros(1, dtype=np.int64), list(self._plan)
        whole = {name: [position] for name, position in chosen.items()} | block
        for name, positions in whole.items():
            step = size_of({later: self._plan[later] for later in names[names.index(name) + 1 :]})
            numbers = np.add.outer(numbers, [step * self._places[name][each] for each in positions]).ravel()
        return numbers, self._planner.state_with({name: positions[0] for name, positions in whole.items()})

    def _put_one(self, states: Ints, question: Question, key: str) -> None:
        """Answer one state and pack it. `key` is its place in the cache of slow answers."""
        answer = self._slow_answers.get(key) or question.view.answer(question)
        if question.view.slow:
            self._slow_answers[key] = answer
        rows = answer.rows
        if PRIVATE_CELLS in rows.columns:
            self.packer.put("error", states, "This would show the author's own table, which is not published.")
            return
        self._put_what_is_shared(states, question, rows.columns)
        # The baseline's rows are kept apart, since they are the same whatever is done to the rules.
        first_of_base = (rows["rules"].index_of(BASE) if rows.schema.get("rules") == pl.String else None) or rows.height
        for side, its_rows in enumerate([rows[:first_of_base], rows[first_of_base:]]):
            self.packer.put_rows(side, states, its_rows, [its_rows.height])
        self.packer.put_subtitles(states, [answer.subtitle])
        self.packer.put("note", states, answer.note)
        self.packer.put("findings", states, answer.findings)
        self.packer.put("story", states, story_html(answer.story))
        self.packer.put("signals", states, fit(question, [rows]))

    def _put_many(self, states: Ints, question: Question, block: Plan) -> None:
        """Answer all the states of a block as one frame, and pack them."""
        assert question.view.answer_many is not None
        varied = {name: tuple(question.but({name: each})[name] for each in block[name]) for name in block}
        answers = question.view.answer_many(question, varied)
        self._put_what_is_shared(states, question, answers.sides[0].columns)
        for side, rows in enumerate(answers.sides):
            self.packer.put_rows(side, states, rows.drop(ANSWER), rows[ANSWER].unique_counts().to_list())
        self.packer.put_subtitles(states, answers.subtitles)
        self.packer.put_each("note", states, map(json.dumps, answers.notes))
        self.packer.put_each("findings", states, map(json.dumps, answers.findings))
        self.packer.put_each("signals", states, fit_each(question, answers))

    def _put_what_is_shared(self, states: Ints, question: Question, columns: list[str]) -> None:
        """Pack what some states have in common: the chart's spec, headings and title, and its rules."""
        if question.view not in self._views:
            self._views.append(question.view)
        shape = self._views.index(question.view), question.shape
        if shape not in self._drawings or question.view.slow:  # As in a notebook, a slow chart is always drawn anew.
            self._drawings[shape] = draw(question), headings_of(question.figures, columns)[0]
            self.packer.note_figures(question.figures)
        spec, headings = self._drawings[shape]
        self.packer.put("spec", states, spec)
        self.packer.put("headings", states, headings)
        self.packer.put("title", states, self._panel.now.title(question))
        self.packer.put("rules", states, self._rule_files(question.without_my_weapons().rules, question.rules.name))
        in_view = filter(None, (question.rules, question.baseline))
        self.packer.put("footer", states, [self._in_full(rules, rules.name) for rules in in_view])


def _rule_file(rules: Rules, name: str) -> dict[str, str] | None:
    """Write the rule file that a reader can download. A lab refuses one with a built-in's name, so that is changed."""
    if name == Rules.load(*rules.built_ins).name:
        name = f"Shared {name}"
    try:
        text = text_to_share(rules, name)
    except InputError:  # Rules that no file can hold are not offered.
        return None
    return {"name": name, "text": text} if text else None


def _blocks(block: Plan, most: int) -> Iterator[Plan]:
    """Split a block into the same combinations in the same order, at most so many at a time."""
    if size_of(block) <= most:
        yield block
    else:
        for half in _halves(block):
            yield from _blocks(half, most)


def _halves(block: Plan) -> list[Plan]:
    """Split a block at the middle of its first control that has several positions. One state has no halves."""
    if size_of(block) == 1:
        return []
    name, positions = next((name, positions) for name, positions in block.items() if len(positions) > 1)
    middle = math.ceil(len(positions) / 2)
    return [block | {name: positions[:middle]}, block | {name: positions[middle:]}]
