"""What the screens share that make a thing, such as a fighter or a weapon, to save and open again."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from rmlab.charts.question import Question
from rmlab.core.rule_set import Rules
from rmlab.errors import InputError
from rmlab.lab.panel.plain import INPUT, NEVER_IDLE, PLAIN, rules_group
from rmlab.lab.panel.setup import ABOVE, ControlSpec, Group, Setup, Snapshot
from rmlab.lab.panel.setup import OPEN as OPEN
from rmlab.lab.widgets.controls import Labels, Menu
from rmlab.names import match


def opened(now: Snapshot) -> str:
    """Name the saved thing that is open, or give "" for a new one."""
    return str(now[OPEN] or "")


@dataclass(frozen=True)
class Form:
    """A kind of thing that a form makes. It gives the parts of that form's setup.

    Each thing that is opened has a draft of its own, and so has the new one.

    Attributes
    ----------
    thing
        What one is called.
    sections
        Its fields, under their headings. Those that the code gave no control are folded away.
    saved_names
        Lists those that can be opened.
    read
        Reads the fields that make a saved one under some rules.
    left_out
        The value of a field that the code did not mention.
    labels
        Labels those that can be opened, if they are to be searched for.
    """

    thing: str
    sections: Mapping[str, tuple[str, ...]]
    saved_names: Callable[[], list[str]]
    read: Callable[[str, Rules], Mapping[str, object]]
    left_out: Callable[[str], object] = lambda name: None
    labels: Labels | None = None

    @cached_property
    def fields(self) -> list[str]:
        return [name for names in self.sections.values() for name in names]

    def saved(self, now: Snapshot) -> Mapping[str, object]:
        """Read the fields of the thing that is open, as it is saved."""
        return now.call.cached(self.read, opened(now), now.loaded)

    # Its controls.

    @cached_property
    def open(self) -> ControlSpec:
        """The menu of saved things."""
        options, say = lambda: [None, *self.saved_names()], lambda each: str(each or f"A new {self.thing}")
        return ControlSpec(
            lambda latest, name: Menu("Open", options, latest()[name], say=say, labels=self.labels),
            start=lambda *_: None,
        )

    @cached_property
    def field(self) -> ControlSpec:
        """The control of any field."""
        return replace(NEVER_IDLE, start=self._field_start, kept_under=lambda now, _: f"open {opened(now)}")

    def _field_start(self, now: Snapshot, name: str) -> object:
        if opened(now):
            with suppress(InputError):  # The chart says what is wrong.
                return self.saved(now)[name]
        return INPUT.start(now, name) if _is_in_the_code(now, name) else self.left_out(name)

    # Its screen.

    @cached_property
    def setup(self) -> Setup:
        """A setup that lacks only the form's table of controls, the name to save as, and what is then written."""
        return replace(
            PLAIN,
            groups=self._groups,
            spans=lambda now: now.call.spans | {name: now.call.spans.get(name) for name in self.fields},
            check=self._check,
            ask=self._ask,
            save_label=f"Save {self.thing}",
            after_saving=self._after_saving,
            discard=self._discard,
            unsaved=lambda now: f"This {self.thing} has changes that are not saved." if now.has_unsaved_changes else "",
        )

    def _groups(self, now: Snapshot) -> list[Group]:
        more = Group("More", tuple(name for name in self.fields if name not in now.call.spans), folded=True)
        return [*self.unfolded(now, (OPEN,), now.call.spans), more]

    def unfolded(self, now: Snapshot, menus: tuple[str, ...], fields: Collection[str]) -> list[Group]:
        """Lay out the controls that say which thing is shown, those of some fields, and the chart's own."""
        others = (name for name in now.call.spans if name not in (*self.fields, "measure") and "." not in name)
        return [
            Group(ABOVE, ("measure",) if "measure" in now.call.spans else ()),
            Group("", menus),
            *(Group(heading, tuple(n for n in names if n in fields)) for heading, names in self.sections.items()),
            Group("Compare", tuple(others)),
            rules_group(now),
        ]

    def _check(self, now: Snapshot) -> None:
        if opened(now):
            self.saved(now)
        PLAIN.check(now)

    def _ask(self, now: Snapshot, inputs: Mapping[str, object]) -> Question:
        """Leave out of the question each field that neither the code nor the user has given."""
        question = PLAIN.ask(now, inputs)
        unused = [name for name in self.fields if not _is_in_the_code(now, name) and now[name] == self.left_out(name)]
        return replace(question, values={name: value for name, value in question.values.items() if name not in unused})

    # Its way of saving.

    def _discard(self, now: Snapshot) -> Snapshot:
        return now.forgetting(now.place(self.fields[0]).subject)

    def _after_saving(self, now: Snapshot, name: str) -> Snapshot:
        """Go on with what was saved, and drop both its old draft and the one that it was made in."""
        return self._discard(self._discard(now).changed(OPEN, match(name, self.saved_names()) or name))


def _is_in_the_code(now: Snapshot, name: str) -> bool:
    return name in now.call.spans or name in now.call.first.values
