"""Declare a screen as a table of controls and a few functions, and read it at any state.

A `Setup` is the table, and is the same for every panel of its kind: plain.py has the one that the others start from.
A `PanelCall` is what one cell asked for. A `Snapshot` is that panel at one `PanelState`, and every function in a
setup is handed one, as `now`. None of them holds a widget, so a published page can read states that were never shown.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeVar, cast

from rmlab.charts.change import COMPARE_MENU
from rmlab.charts.picture import Picture
from rmlab.charts.question import BOTH, COMPARE, Question, View, is_setting
from rmlab.charts.wording import error_in_words
from rmlab.core.rule_set import Rules
from rmlab.core.rules.columns import InRow
from rmlab.errors import InputError
from rmlab.files import home
from rmlab.files.places import with_paths_from
from rmlab.lab.panel.declared import Span, column_control
from rmlab.lab.panel.following import Following
from rmlab.lab.panel.rule_sets import AS_GIVEN, RuleSets
from rmlab.lab.panel.state import PanelState, Place, frozen
from rmlab.lab.widgets.controls import Control
from rmlab.lab.widgets.saver import Saving

T = TypeVar("T")
# A widget outlives the state that it was made in, so it is given a function that returns the panel as it is by then.
Latest = Callable[[], "Snapshot"]
# The controls that a cell asks for. False leaves out one that the chart would have.
Spans = Mapping[str, Span | Literal[False]]

# The heading of a group that goes above the chart, and not beside it.
ABOVE = "above"
# The heading of the controls that stand beside the heading of a replay, and the name of its button.
BY_THE_STORY, REPLAY_BUTTON = "by the story", "replay"
# The controls that open a saved thing, and a pasted one, on the screens that have them.
OPEN, PASTE = "open", "paste"


@dataclass(frozen=True)
class ControlSpec:
    """All that a panel needs to know of one control. Each function is given `now` and the control's name.

    Attributes
    ----------
    widget
        Makes its widget. None is for a value that the screen sets in some other way.
    start
        Its value until the user gives it one.
    kept_under
        The subject that its value is kept under, such as a rule set. It has a value of its own for each subject.
    shown
        What it shows, given the value that is kept. A choice that is not on offer just now can give way to another.
    change
        The panel once the user has given it a value.
    variant
        Its widget is made anew when this changes.
    why_idle
        None while it can change something. Otherwise it is greyed, and this is the reason to give, or "" for none.
    when_empty
        What a box to type in shows while it is empty, if that follows the other controls.
    """

    widget: Callable[[Latest, str], Control] | None
    start: Callable[["Snapshot", str], object]
    kept_under: Callable[["Snapshot", str], str] = lambda now, name: ""
    shown: Callable[["Snapshot", str, object], object] = lambda now, name, value: value
    change: Callable[["Snapshot", str, object], "Snapshot"] = lambda now, name, value: now.keeping(name, value)
    variant: Callable[["Snapshot", str], Hashable] = lambda now, name: None
    why_idle: Callable[["Snapshot", str], str | None] = lambda now, name: None
    when_empty: Callable[["Snapshot", str], str] | None = None


# Every screen has this control, for its charts that have a baseline.
_READ_AS = ControlSpec(
    widget=lambda latest, name: column_control(
        COMPARE_MENU, latest()[name], latest().spans.get(name), lambda: latest().loaded
    ),
    start=lambda now, name: now.call.first[name] or BOTH,
)


@dataclass(frozen=True)
class Group:
    """Some controls under a heading."""

    heading: str
    names: tuple[str, ...]
    folded: bool = False


@dataclass(frozen=True)
class Setup:
    """A kind of screen: its controls, how they are laid out, the question that they put, and what it saves.

    Attributes
    ----------
    controls
        Each control by its name, or by a pattern such as "formula:*". The longest pattern that fits a name holds.
    groups
        The controls in view, under their headings.
    opening
        The question before any of its inputs has moved, which says what chart is shown.
    spans
        The chart's inputs and settings that have a control.
    check
        Raises an InputError if the controls cannot make a question.
    ask
        Makes the question from the values of some inputs.
    starts
        The values that the code's question gives to the screen's own controls, such as a party's picks.
    from_code
        Each value that the cell gave, as text, to tell whether the cell has been edited since a draft was written.
    save_label, save_name, saving
        The words on the first button under the chart, the name that it suggests, and what it would write under a name.
    after_saving
        The panel once that is saved.
    discard, unsaved
        The panel without its unsaved changes, for *Back to saved*; and those changes in words.
    exports, export
        The other buttons, each with its file's suffix; and what one would write to a file.
    """

    controls: Mapping[str, ControlSpec]
    groups: Callable[["Snapshot"], list[Group]]
    opening: Callable[["Snapshot"], Question]
    spans: Callable[["Snapshot"], Mapping[str, Span]]
    check: Callable[["Snapshot"], None]
    ask: Callable[["Snapshot", Mapping[str, object]], Question]
    from_code: Callable[["PanelCall"], dict[str, str]]
    save_label: str
    save_name: Callable[["Snapshot"], str]
    saving: Callable[["Snapshot", str], Saving]
    after_saving: Callable[["Snapshot", str], "Snapshot"]
    discard: Callable[["Snapshot"], "Snapshot"]
    unsaved: Callable[["Snapshot"], str]
    exports: Mapping[str, str]
    export: Callable[[Question, Picture, Path], Saving]
    starts: Callable[[Question], Mapping[str, object]] = lambda first: {}

    def control(self, name: str) -> ControlSpec:
        if name == COMPARE:
            return _READ_AS
        if name in self.controls:
            return self.controls[name]
        return self.controls[next(pattern for pattern in self._patterns if fnmatchcase(name, pattern))]

    @cached_property
    def _patterns(self) -> list[str]:
        return sorted((name for name in self.controls if "*" in name), key=len, reverse=True)


class PanelCall:
    """What the code of one panel asked for, and what has been read for it since.

    `first` is the question in the code, and `starts` has the values that it gave to the screen's own controls.
    `uploads` has the content of each file that the state refers to by name. `spelt` is a cache of the code's values
    as the controls spell them, which must outlast the saved weapons that they name. A panel that is `following`
    another has a new call each time that one changes.
    """

    def __init__(
        self,
        setup: Setup,
        first: Question,
        spans: Spans | None = None,
        title: str | None = None,
        starts: Mapping[str, object] | None = None,
        following: Following | None = None,
    ) -> None:
        self.first: Question = first
        self.setup, self.title, self.following = setup, title, following
        self.starts = starts or setup.starts(first)
        self.spans = {name: span for name, span in (spans or {}).items() if span is not False}
        self.without_control = [name for name, span in (spans or {}).items() if span is False]
        self.rule_sets = RuleSets(first.chosen)
        self.uploads: dict[str, bytes] = {}
        self.spelt: dict[tuple[str, object], object] = {}
        self._cache: dict[Hashable, object] = {}

    def after(self, leader: Question) -> "PanelCall":
        """Make the call that a follower's cell amounts to, now that its leader asks this."""
        assert self.following is not None
        call, first = copy(self), self.following.question_after(leader)
        call.first, call.starts = first, self.setup.starts(first)
        if first.chosen is not self.first.chosen:
            call.rule_sets = RuleSets(first.chosen)
        if self.title:  # The author's title is for the chart that he saw.
            call.first_title_and_measure = self.first_title_and_measure
        return call

    def cached(self, read: Callable[..., T], *arguments: Hashable) -> T:
        """Call a function once, and keep its result until the lab's files change."""
        if (read, arguments) not in self._cache:
            self._cache[read, arguments] = read(*arguments)
        return cast(T, self._cache[read, arguments])

    def look_again(self) -> None:
        """Forget what was read from the lab's files."""
        self.rule_sets.look_again()
        self._cache.clear()

    def is_tuned(self, name: str) -> bool:
        """Tell whether a control tunes the rules. A setting that is given several values has a line for each instead."""
        return is_setting(name) and not isinstance(self.first.values.get(name), tuple)

    @cached_property
    def first_title_and_measure(self) -> tuple[str, object]:
        return _title_and_measure(Snapshot(self, {}).question)


class Snapshot:
    """A panel at one state. `now[name]` is what a control shows, and `now.changed(name, value)` is the next snapshot.

    It works each answer out once, so make a new one when the lab's files have changed.
    """

    def __init__(self, call: PanelCall, state: PanelState) -> None:
        self.call: PanelCall = call
        self.setup, self.state = call.setup, state
        self._cache: dict[Hashable, object] = {}

    def cached(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """Call a function of this snapshot once, and keep its result."""
        if (work, arguments) not in self._cache:
            self._cache[work, arguments] = work(self, *arguments)
        return cast(T, self._cache[work, arguments])

    # What the controls hold.

    def __getitem__(self, name: str) -> object:
        return self.cached(Snapshot._value, name)

    def _value(self, name: str) -> object:
        place = self.place(name)
        kept = self.state[place] if place in self.state else self.start(name)
        return self.setup.control(name).shown(self, name, kept)

    def place(self, name: str) -> Place:
        return Place(self.setup.control(name).kept_under(self, name), name)

    def is_given(self, name: str) -> bool:
        return self.place(name) in self.state

    def start(self, name: str) -> object:
        return self.setup.control(name).start(self, name)

    def about(self, subject: str) -> dict[str, object]:
        """Collect the values that are kept under a subject, by name."""
        return {place.name: value for place, value in self.state.items() if place.subject == subject}

    @property
    def opened(self) -> set[tuple[str, object]]:
        """What the user has open, by the control that opened it: a saved rule set, and a fighter, a party or the like."""
        names = [name for name in (OPEN, PASTE) if name in self.setup.controls and self[name]]
        names += ["rules"] if self.call.rule_sets.is_saved(self.rule_set) else []
        return {(name, self[name]) for name in names}

    @property
    def has_unsaved_changes(self) -> bool:
        return self.setup.discard(self).state != self.state

    # Other states.

    def changed(self, name: str, value: object) -> "Snapshot":
        """Give a control a value as the user would, with all that follows from it."""
        return self.setup.control(name).change(self, name, value)

    def keeping(self, name: str, value: object) -> "Snapshot":
        """Keep a control's value, and do nothing else. A state holds only what differs from the start."""
        untouched = self.without(name)
        if value == untouched[name] or (value == "" and untouched[name] is None):
            return untouched
        return self.at({**self.state, self.place(name): frozen(value)})

    def without(self, *names: str) -> "Snapshot":
        """Put some controls back to their start."""
        places = set(map(self.place, names))
        return self.at({place: value for place, value in self.state.items() if place not in places})

    def forgetting(self, subject: str) -> "Snapshot":
        """Put back all that is kept under a subject."""
        return self.at({place: value for place, value in self.state.items() if place.subject != subject})

    def at(self, state: PanelState) -> "Snapshot":
        return Snapshot(self.call, state)

    # The rules, from the two menus that every panel has.

    @property
    def rule_set(self) -> str:
        return str(self["rules"])

    @property
    def tables(self) -> str:
        return str(self.state.get(Place("", "tables"), AS_GIVEN))

    @property
    def chosen(self) -> Rules:
        """The rule set in the menu, with no tuning."""
        return self.call.rule_sets.load(self.rule_set, self.tables)

    @cached_property
    def loaded(self) -> Rules:
        """The rule set that the controls go by: the chosen one, or the code's while that cannot be loaded."""
        with suppress(InputError):  # The chart says what is wrong.
            return self.chosen
        return self.call.first.chosen

    # The chart.

    @cached_property
    def opening(self) -> Question:
        return self.setup.opening(self)

    @property
    def view(self) -> View:
        return self.opening.view

    @cached_property
    def spans(self) -> Mapping[str, Span]:
        return self.setup.spans(self)

    @cached_property
    def question(self) -> Question:
        """The question that the controls put."""
        self.setup.check(self)
        question = self.asking(self.spans)
        if COMPARE in self.view.columns and self.is_given(COMPARE):  # The author's axis was for what he showed.
            return replace(question.but({COMPARE: self[COMPARE]}), axis=None)
        return question

    @property
    def offers_the_change(self) -> bool:
        """Whether *Read as* comes unasked: where the rules differ from the baseline, or while it is in use.

        A cell that leaves a control out, as a lesson does, has chosen its own.
        """
        if COMPARE not in self.view.columns or COMPARE in self.spans or self.call.without_control:
            return False
        return self[COMPARE] != BOTH or self.question.rules != self.question.base

    def asking(self, names: Iterable[str]) -> Question:
        """Make the question from only these inputs, and do not check them."""
        return self.setup.ask(self, {name: self[name] for name in names if not self.call.is_tuned(name)})

    def title(self, question: Question) -> str:
        """Give the chart's title. One that the author wrote holds only while the chart's own would be as at first."""
        if self.call.title and _title_and_measure(question) == self.call.first_title_and_measure:
            return self.call.title
        return question.view.title(question)

    def greyed(self, names: Iterable[str]) -> tuple[list[str], str]:
        """List those of these controls that can change nothing, with a note that says why."""
        reasons = {name: self.setup.control(name).why_idle(self, name) for name in names}
        said = " ".join(dict.fromkeys(filter(None, reasons.values())))
        greyed = [name for name, reason in reasons.items() if reason is not None]
        return greyed, said and f"Greyed controls do nothing in this rule set. {said}"

    def in_words(self, error: InputError) -> str:
        """Say what is wrong with this state, as a player would."""
        rules, error = self.call.first.chosen, with_paths_from(home.home().resolve(), error)
        with suppress(InputError):
            rules = self.question.chosen
            if self.question.frame is None:  # The user has seen no rows.
                error = InputError(*(part for part in error.parts if not isinstance(part, InRow)))
        return error_in_words(error, rules, self.view.columns)


def _title_and_measure(question: Question) -> tuple[str, object]:
    return question.view.title(question), question.values.get("measure")
