"""Define a kind of chart (`View`), a `Question` put to it, and its `Answer`."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeGuard

import altair as alt
import polars as pl

from rmlab.charts.behaviours import BEHAVIOURS, with_behaviours
from rmlab.charts.figures import Figure
from rmlab.core.engine.checks import clean, one_row, scenario_column, slip_for
from rmlab.core.engine.grid import as_series, is_many
from rmlab.core.house.editing import may_be_a_trait, trait_name
from rmlab.core.my_weapons import with_my_weapons
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Choice, Column, Listed, Number, WeaponName
from rmlab.core.settings import FrozenDict
from rmlab.errors import CodeName, InputError, hint, quote
from rmlab.fighters.fields import WEAPON_FIELDS
from rmlab.fighters.fighter import Fighter, as_fighter
from rmlab.fighters.traits import cleaned_traits, trait_column, trait_field, trait_headed, trait_of
from rmlab.files import home
from rmlab.files.fighters.saved import ALL_OF, as_fighters, built_in_fighters, my_fighters

THESE, BASE, BASELINE = "These rules", "Base RMSS", "The baseline"
# The column that marks rows as the cells of a user's own table. It goes wherever they go, so no page can show them.
PRIVATE_CELLS = "PrivateCells"
ANSWER = "answer"
# The input that chooses between the rule set beside its baseline, the change from it, and that as a percentage.
COMPARE, BOTH, CHANGE, PERCENT = "compare", "both", "change", "percent"
PLOTTED = ("x", "hits", "value")
# An Altair chart, or the layers of one.
Drawing = alt.Chart | alt.LayerChart | alt.FacetChart | list[alt.Chart]
# A chart's figures, or a function that gives them if they depend on the question.
Figures = Sequence[Figure] | Callable[["Question"], Sequence[Figure]]


def is_number(value: object) -> TypeGuard[float]:
    """Say whether a value is a finite number. True and False are none."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < math.inf


def is_setting(name: str) -> bool:
    """Tell a setting from a column: its name has its rule's heading in front, as `armor.base` does."""
    return "." in name and trait_of(name) is None


@dataclass(frozen=True, eq=False)
class FighterName(Listed):
    """An input that takes a `Fighter`, or the name of one that is built in or saved in the lab, or a list of them."""

    def fighters(self, given: object, rules: Rules) -> tuple[Fighter, ...]:
        """Find the fighters whom one of its values stands for."""
        return (as_fighter(given, rules),)

    def choices(self, rules: Rules) -> tuple[str, ...]:
        return (*built_in_fighters(), *my_fighters(rules))


@dataclass(frozen=True, eq=False)
class SideNames(FighterName):
    """An input that takes a list of fighters, in which "all of Heroes" stands for the members of that saved party."""

    def choices(self, rules: Rules) -> tuple[str, ...]:
        return (*super().choices(rules), *(ALL_OF + party for party in home.sheets_in(home.PARTIES)))

    def fighters(self, given: object, rules: Rules) -> tuple[Fighter, ...]:
        return as_fighters(given, rules)


@dataclass(frozen=True, eq=False)
class Labelled(Choice):
    """A choice among names in code, which a menu shows by their labels."""

    labels: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class OpenInput(Column):
    """An input that its chart checks, since what it may be depends on the other inputs.

    Its control is a menu of `options`, which `say` puts into words. With none, it is a box for a list of numbers.
    """

    options: tuple[object, ...] = ()
    usual: object = None
    say: Callable[[object], str] = field(default=str, repr=False)
    percent: bool = False


@dataclass(frozen=True, eq=False)
class Counted(Number):
    """An input for a whole number, which goes up by one at each press of a button."""

    button: str = ""


class Caption(NamedTuple):
    """A chart's small print.

    The `subtitle` is one line: the rule set, and the inputs that bear on the chart. The `note` stands at the foot, and
    says how sure the figures are.
    """

    subtitle: str
    note: str = ""


@dataclass(frozen=True)
class Answer:
    """The rows to plot, and their caption.

    `whole` is what to export, if that is more than the rows. `findings` are sentences to be read with the chart.
    `found` has the settings that the chart has worked out, for the user to keep. `story` is a heading and some
    numbered steps, to be read under the chart.
    """

    rows: pl.DataFrame
    caption: Caption
    whole: pl.DataFrame | None = None
    findings: tuple[str, ...] = ()
    found: Mapping[str, object] = field(default_factory=dict)
    story: tuple[str, ...] = ()

    @property
    def subtitle(self) -> str:
        return self.caption.subtitle

    @property
    def note(self) -> str:
        return self.caption.note


@dataclass(frozen=True)
class Answers:
    """The answers for every combination of some columns' values, the first column changing slowest.

    `sides` has the rule set's rows and the baseline's, one answer after another. Their column `ANSWER` says which.
    """

    sides: Sequence[pl.DataFrame]
    captions: Sequence[Caption]
    findings: Sequence[tuple[str, ...]]

    @property
    def subtitles(self) -> list[str]:
        return [each.subtitle for each in self.captions]

    @property
    def notes(self) -> list[str]:
        return [each.note for each in self.captions]


# Some scenario columns, each with the checked values that it takes in turn.
Varied = Mapping[str, tuple[Any, ...]]


@dataclass(frozen=True)
class View:
    """A kind of chart.

    `answer` works out the rows, `figures` declares their columns, and `draw` plots them. The last two may depend on any
    list of values and on the single values in `shape`; any other change only swaps the rows. `defaults` has the values
    that it starts with, and `inputs` declares those that are no scenario column. A panel always has the `controls`.

    The columns in `held` keep their axes still, through the signals NAME_low and NAME_high.
    The flags say whether it takes the scenario columns, differs between the built-in rule sets, reads attack tables,
    is too slow to follow a slider, takes the user's own scenarios, and makes a fighter who may have traits.

    An input in `redeclared` has a control that depends on the rest of the question. One in `kept_for_each` has a value
    of its own for each value of another input, as a target does for each measure. One in `quick` only looks at
    the same fights in another way, so a slow chart follows it at once.

    `answer_many` does the work of many calls of `answer` in one frame, for a published page. The baseline is drawn
    where it differs from the rule set in a column that is `plotted`. One that goes `by_the_net` has OB and DB reach its
    rows and findings only through the odds, apart from the columns `total_ob` and `total_db`.
    """

    about: str
    answer: Callable[["Question"], Answer]
    draw: Callable[["Question"], Drawing]
    title: Callable[["Question"], str]
    defaults: Mapping[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    figures: Figures
    inputs: tuple[Column, ...] = ()
    controls: tuple[str, ...] = ()
    shape: tuple[str, ...] = ()
    held: tuple[str, ...] = ("value",)
    scenario: bool = True
    compares: bool = True
    tables: bool = True
    slow: bool = False
    # If it is slow, how many of its states a published page may work out.
    slow_states: int = 12
    takes_frame: bool = False
    takes_traits: bool = False
    quick: tuple[str, ...] = ()
    redeclared: Mapping[str, Callable[["Question"], Column]] = field(default_factory=dict)
    kept_for_each: Mapping[str, str] = field(default_factory=dict)
    answer_many: Callable[["Question", Varied], Answers] | None = None
    plotted: tuple[str, ...] = PLOTTED
    by_the_net: bool = False

    @cached_property
    def columns(self) -> dict[str, Column]:
        """What can be given a value or a control, besides the settings."""
        return (COLUMNS if self.scenario else {}) | {column.name: column for column in self.inputs}

    def column(self, name: str) -> Column | None:
        """Find one of its `columns`, or that of any trait."""
        if self.takes_traits and (trait := trait_of(name)):
            return trait_column(trait)
        return self.columns.get(name) or (scenario_column(name) if self.scenario and may_be_a_trait(name) else None)

    def name_of(self, given: object, rules: Rules, baseline: Rules | None = None) -> str:
        """Find the column, option or setting that a name means. A trait's column may be only the baseline's."""
        name, known = str(given), dict.fromkeys([*self.defaults, *self.columns])
        for each in filter(None, (rules, baseline)) if self.scenario else ():
            known |= dict.fromkeys(each.settings.house.trait_columns)
        if name in known:
            return name
        if self.takes_traits and (trait := trait_headed(name)):
            return trait_field(trait_name(name, trait))
        if is_setting(name):
            return rules.settings.find(name).name
        advice = hint(slip_for(name) or name, known)
        raise InputError(f"{quote(name)} is not a column or a setting of this chart; {advice}", value=name)


@dataclass(frozen=True)
class Question:
    """A question put to a chart: which view, with what values, under which rules.

    `values` holds a value, or a tuple of them, for columns, for the view's options and for settings.

    `baseline` replaces base RMSS, and `frame` has the user's own scenarios. `made_with` is the rule set that a panel
    began with, once its menu has chosen another. `tuning` has the settings that its controls have changed.
    `as_loaded` is `chosen` before the saved weapons that the chart shows were brought into it. `axis` has the
    ends that the author gave the axis of values. `blanks` names the columns whose values its caption leaves for a page to
    fill in.
    """

    view: View
    values: Mapping[str, Any]
    chosen: Rules
    baseline: Rules | None = None
    frame: pl.DataFrame | None = None
    made_with: Rules | None = None
    tuning: Mapping[str, object] = field(default_factory=dict)
    as_loaded: Rules | None = None
    axis: tuple[float, float] | None = None
    blanks: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Any:
        """Get a value, checked if it belongs to a column."""
        value, column = self.values.get(name), self.view.column(name)
        if column is None or value is None or isinstance(column, OpenInput):
            return value
        if isinstance(column, FighterName):
            listed = value if is_many(value) else [value]
            fighters = tuple(fighter for each in listed for fighter in column.fighters(each, self.chosen))
            return fighters if is_many(value) or len(fighters) > 1 else fighters[0]
        return _checked(column, value, type(value).__name__, self.chosen)

    def many(self, name: str) -> tuple[Any, ...]:
        """Get a value that may be a list, as a tuple of at least one."""
        value = self[name]
        if value == ():
            raise InputError("there is no ", CodeName(name), " to show; choose at least one")
        return value if isinstance(value, tuple) else (value,)

    def single(self, name: str) -> Any:
        """Get a value, and refuse a list."""
        if is_many(value := self[name]):
            raise InputError(CodeName(name), " has several values, but this chart takes one", value=value)
        return value

    @cached_property
    def shows_change(self) -> bool:
        """Whether it asks for the change from the baseline, and not for both rule sets."""
        return COMPARE in self.view.columns and self.single(COMPARE) in (CHANGE, PERCENT)

    @property
    def held(self) -> tuple[str, ...]:
        """The columns that keep their axes still."""
        return ("value",) if self.shows_change else self.view.held

    @cached_property
    def figures(self) -> Sequence[Figure]:
        """The figures that its chart declares."""
        figures = figures_for(self, self.view.figures)
        if not figures:
            raise ValueError("this chart declares no figures; give its View a Figure for each column to show and save")
        return figures

    def figure(self, column: str) -> Figure:
        """Find the figure that its chart declares for a column of the rows."""
        if found := next((each for each in self.figures if each.field == column), None):
            return found
        raise ValueError(f"this chart is drawn from the column {quote(column)}; give its View a Figure for that")

    def but(self, values: Mapping[str, Any]) -> "Question":
        """Make the same question with some other values."""
        return replace(self, values={**self.values, **values})

    @property
    def fighters(self) -> list[str]:
        """The inputs that name a fighter."""
        return [name for name in self.values if isinstance(self.view.columns.get(name), FighterName)]

    def with_my_weapons(self) -> "Question":
        """Bring into the rules each saved weapon that the question names, or that one of its fighters holds."""
        named = [value for name, value in self.values.items() if isinstance(self.view.columns.get(name), WeaponName)]
        weapons = [each for value in named for each in (value if isinstance(value, tuple) else [value]) if each]
        for side in filter(None, (self[name] for name in self.fighters)):
            for fighter in side if isinstance(side, tuple) else [side]:
                weapons += filter(None, (getattr(fighter, name) for name in WEAPON_FIELDS))
        if self.frame is not None and "weapon" in self.frame.columns:
            weapons += self.frame["weapon"].drop_nulls().unique(maintain_order=True).to_list()
        chosen = with_my_weapons(self.chosen, weapons)
        baseline = self.baseline
        if baseline is not None and chosen.settings.weapons.keys() - baseline.settings.weapons.keys():
            baseline = baseline.with_entries_of(chosen)
        return replace(self, chosen=chosen, baseline=baseline, as_loaded=self.as_loaded or self.chosen)

    def without_my_weapons(self) -> "Question":
        """Take those weapons out again. What is saved must not come to depend on a weapon that was only looked at."""
        return replace(self, chosen=self.as_loaded or self.chosen)

    def has_setting(self, name: str) -> bool:
        """Say whether the chosen rules have a setting. A panel's house rule is not in each rule set that its menu offers.

        Nor is the column of a trait, so this takes those too.
        """
        if name not in self.view.columns and may_be_a_trait(name):
            return name in self.known_columns
        return not name.startswith("house.") or self.untuned.settings.house.has(name.removeprefix("house."))

    @cached_property
    def untuned(self) -> Rules:
        """The chosen rules, with any behaviours that the question plays on top of them."""
        return with_behaviours(self.chosen, self.values.get(BEHAVIOURS))

    @cached_property
    def known_columns(self) -> Mapping[str, Column]:
        """The scenario columns that the chosen rules or the baseline have."""
        return {**self.chosen.settings.scenario_columns(), **(self.baseline or self.chosen).settings.scenario_columns()}

    def declaring(self, name: str) -> Rules:
        """Find the rule set that says what a name means: the chosen one, unless it lacks that house rule."""
        return self.untuned if self.made_with is None or self.has_setting(name) else self.made_with

    @cached_property
    def rules(self) -> Rules:
        """The chosen rules and behaviours, tuned by every setting that has one value."""
        given = {name: value for name, value in self.values.items() if is_setting(name) and not is_many(value)}
        changes = {name: value for name, value in (given | dict(self.tuning)).items() if self.has_setting(name)}
        if not all(isinstance(value, str | int | float) for value in changes.values()):
            return self.untuned.tune(changes)
        # The tuned rules are cached, since a slider on a column leaves them as they were.
        return self.untuned.derived(_tuned, **changes) if changes else self.untuned

    @property
    def base(self) -> Rules:
        """The baseline. Base RMSS on the same tables is cached, since no slider changes it."""
        return self.chosen.derived(Rules.under) if self.baseline is None else self.baseline

    @property
    def base_name(self) -> str:
        return BASE if self.baseline is None else BASELINE

    def sides(self) -> Iterator[tuple[str, Rules]]:
        """Yield the rule set and its baseline, each after the mark that its rows have in the column `rules`.

        The baseline's mark is `BASE` whatever it is. Whatever shows or exports the rows relabels them.
        """
        yield THESE, self.rules
        yield BASE, self.base

    @property
    def scenario(self) -> dict[str, Any]:
        """The values that belong to scenario columns."""
        return {name: value for name, value in self.values.items() if name in COLUMNS or may_be_a_trait(name)}

    def attack(self, rules: Rules) -> pl.DataFrame:
        """Make its scenario a checked frame of one row. A trait that these rules lack is left out."""
        return clean(one_row(self.scenario), rules, None)

    @property
    def traits(self) -> FrozenDict[int]:
        """The traits that it gives to the fighter whom it makes."""
        given = {trait: self.single(name) for name in self.values if (trait := trait_of(name))}
        return cleaned_traits(given, self.chosen)

    @property
    def shape(self) -> tuple[Any, ...]:
        """The values that the drawing may depend on. While they stay the same, only its rows are swapped."""
        return tuple((name, value) for name, value in self.values.items() if name in self.view.shape or is_many(value))


def figures_for(question: Question, declared: Figures) -> Sequence[Figure]:
    return declared(question) if callable(declared) else declared


def _tuned(rules: Rules, /, **changes: object) -> Rules:
    return rules.tune(changes)


@lru_cache(maxsize=256)
def _checked(column: Column, value: Any, _kind: str, rules: Rules) -> Any:
    """Check a value. It is cached, since a slider leaves the other values as they were; `_kind` tells True from 1."""
    cleaned = column.clean(as_series(column.name, value if is_many(value) else [value]), rules, None).to_list()
    return tuple(dict.fromkeys(cleaned)) if is_many(value) else cleaned[0]
