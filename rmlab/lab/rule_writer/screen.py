"""The panel in which a designer writes a house rule, with no code."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from html import escape

import ipywidgets as w

from rmlab.charts.asking import ask
from rmlab.charts.signals import differing
from rmlab.core.engine.sample.blow import Blow
from rmlab.core.engine.sample.resolve import resolve
from rmlab.core.house.formula_text import with_words, without_figures
from rmlab.core.house.rule import HouseRule
from rmlab.core.house.stages import Listings
from rmlab.core.rule_set import RulesLike
from rmlab.errors import InputError
from rmlab.lab.panel.forms import OPEN
from rmlab.lab.panel.panel import Panel
from rmlab.lab.panel.setup import PanelCall
from rmlab.lab.report.button import ReportBox
from rmlab.lab.rule_writer import draft
from rmlab.lab.rule_writer.at_work import attack_as_html, duel_as_html, seed_that_shows
from rmlab.lab.rule_writer.draft import FORMULA, NUMBER, TRAIT
from rmlab.lab.rule_writer.setup import WRITER
from rmlab.lab.rule_writer.sources import source_named
from rmlab.lab.rule_writer.trial_controls import attack, shows_duels
from rmlab.lab.rule_writer.words import flat_bonus_in, names_as_html, names_for, notes_on
from rmlab.lab.rule_writer.written_rule import cures, mistakes, stage_of
from rmlab.lab.widgets.controls import FormulaBox
from rmlab.lab.widgets.layout import button, folded, row
from rmlab.words import capitalized

_NAMES = "All the names that it can use"
_FLAT = (
    "<p>The rule changes nothing in this chart. Try another measure or another attack, or pick Duels under Show.</p>"
)
_OFF = "<p>This rule is switched off, so it changes nothing. Tick “This rule is on” to see it act.</p>"


def write_rule(start: str | None = None, *, rules: RulesLike = None) -> "RuleWriter":
    """Open a panel for writing a house rule as formulas, with the odds of an attack, or duels, to try it on.

    Parameters
    ----------
    start
        The rule to start from: one from the cookbook, such as "soak", or one that you have saved. None starts a new one.
    rules
        The rule set that it is laid on: a Rules, a name such as "ars-certo", or a list of names. None is base RMSS.

    Returns
    -------
    RuleWriter
        A widget, which shows when it is the last thing in a cell. Its `rules` is the rule set with the new rule in it.

    Examples
    --------
    >>> import rmlab as rm
    >>> writer = rm.write_rule("soak")
    >>> writer.controls["formula:hits"].value = "hits - 3"
    >>> writer.rules["house.my soak.hits"]
    'hits - 3'
    """
    first = ask("lines", rules, {})
    return RuleWriter(PanelCall(WRITER, first, starts={OPEN: None if start is None else source_named(start)}))


class RuleWriter(Panel):
    """The panel that `write_rule` makes. It is a panel, so it has `controls`, `rules`, `data`, `chart` and `code`.

    Parameters
    ----------
    call
        What the code asked for.

    Attributes
    ----------
    blow
        The traced attack, as `resolve` gives it; None while duels are shown, or the rule has a mistake.
    """

    _chart_height = 170

    def __init__(self, call: PanelCall) -> None:
        self.blow: Blow | None = None
        self._seeds: dict[Hashable, int] = {}
        self.trace, self.names = w.HTML().add_class("rmlab-trace"), w.HTML().add_class("rmlab-names")
        self.roll_again = button("Roll again", lambda: self._give("roll", self._roll + 1), repeats=True)
        self.report = ReportBox(lambda: self.now, self._give)
        super().__init__(call)
        self.add_class("rmlab-writer")

    @property
    def _roll(self) -> int:
        return int(str(self.now["roll"]))

    def _under_the_chart(self) -> list[w.Widget]:
        return [self.trace, row([self.roll_again])]

    def _at_the_foot(self) -> list[w.Widget]:
        return [self.report, folded(_NAMES, [self.names])]

    def _draw_the_rest(self) -> None:
        """Also remark on each formula, list the names, and show the rule at work."""
        super()._draw_the_rest()
        self.report.follow()
        self.blow, at_work = None, ""
        with suppress(InputError):  # The chart's message has said why.
            rule, listings = self.now.cached(draft.written), draft.listings(self.now)
            self._remark_on_formulas(rule, listings)
            self.names.value = self.now.call.cached(names_as_html, listings)
            if self._area.is_current:
                at_work = self._at_work(rule)
        self.trace.value, self.roll_again.disabled = at_work, not at_work

    def _remark_on_formulas(self, rule: HouseRule, listings: Listings) -> None:
        """Put under each box its mistake and the ways to mend it, or else any notes and the names that fit in it."""
        found = mistakes(rule, listings)
        stage = None if found else stage_of(rule, listings)
        for name, box in self._column.controls.items():
            if isinstance(box, FormulaBox):
                field = name.removeprefix(FORMULA)
                box.offer(self._offers(*cures(rule, field, listings)) if field in found else self._betters(rule, field))
                if field in found:
                    box.remark.refuse(capitalized(found[field]))
                else:
                    names = escape(", ".join(names_for(field, rule, listings)))
                    notes = escape(" ".join(notes_on(field, rule, stage)))
                    box.remark.value = (notes and f'<div class="rmlab-quiet">{notes}</div>') + (
                        f'<details class="rmlab-quiet"><summary>It can use {names}.</summary>'
                        f"“{_NAMES}”, under the chart, has the rest, and says what each means.</details>"
                    )

    def _offers(self, number: str | None, trait: str | None) -> dict[str, Callable[[], None]]:
        offers: dict[str, Callable[[], None]] = {}
        if number:
            offers[f"Make “{number}” a new number"] = partial(self._give, NUMBER + number, 1)
        if trait:
            offers[f"Make “{trait}” a trait"] = partial(self._give, TRAIT, trait)
        return offers

    def _betters(self, rule: HouseRule, field: str) -> dict[str, Callable[[], None]]:
        """Offer the total in place of the flat bonus."""
        text = rule.formulas.get(field, "")
        if flat := flat_bonus_in(field, text):
            return {f"Use {field} for {flat}": partial(self._give, FORMULA + field, with_words(text, {flat: field}))}
        return {}

    def _at_work(self, rule: HouseRule) -> str:
        """Write an attack or a part of a duel in which the rule acts, as HTML.

        An attack's dice stay the same while a slider moves. After any other change, a new roll is sought.
        """
        if not rule.enabled:
            return _OFF
        if shows_duels(self.now):
            return duel_as_html(rule.title, self.question, self._roll)
        columns, rules = attack(self.now), self.question.rules
        choices = [value for name, value in columns.items() if not self._column.controls[name].slides]
        situation = self._roll, *choices, *((field, without_figures(text)) for field, text in rule.formulas.items())
        if situation not in self._seeds:
            self._seeds[situation] = seed_that_shows(rule.title, rules, columns, self._roll)
        self.blow = resolve(rules, seed=self._seeds[situation], **columns)
        is_flat = not differing(self._current_picture().answer.rows)
        return (_FLAT if is_flat else "") + attack_as_html(rule.title, self.blow)

    def __repr__(self) -> str:
        return "Panel: write a rule"
