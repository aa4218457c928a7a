"""Let several rules keep their settings under one heading of the rule files, as `parry.half` and `parry.timed` are.

The book gives the heading to one rule, and puts the others `Under` it. That rule's section is then widened with their
settings, so that files, `tune` and menus see one plain section. Code asks each rule by its own name in the book:
`settings.parry.half`, but `settings.timed_parries.timed`.
"""

from collections.abc import Iterator
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import create_model, model_validator

from rmlab.core.rules.rule import Rule
from rmlab.core.settings import Section, bare, fields, leaf_names

R = TypeVar("R", bound=Rule)
B = TypeVar("B", bound=Section)


class Under(Generic[R]):
    """A line of the book for a rule that has no heading of its own. Reading that line's attribute gives the rule.

    Its settings are listed, checked and saved after those that the heading already has. It may declare one of their groups
    again, as a subclass with more members.
    """

    section: type[Section]

    def __init__(self, heading: str, rule: type[R]) -> None:
        self.heading, self.rule = heading, rule
        # The section keeps the rule beside its settings. Pydantic passes over a name that starts with an underscore.
        self._kept_as = f"_{rule.__name__}"

    def __get__(self, book: Section | None, _: object = None) -> R:
        found: R = self if book is None else getattr(getattr(book, self.heading), self._kept_as)  # type: ignore[assignment]
        return found

    def add_settings_to(self, section: type[Section]) -> type[Section]:
        """Widen a kind of section with this rule's settings, but none of its methods. Checking one makes the rule too."""
        own, taken = fields(self.rule), fields(section)
        for name in own.keys() & taken.keys():
            if not fields(bare(taken[name].annotation)):
                raise TypeError(f"{self.rule.__name__} declares {self.heading}.{name}, which is another rule's setting")

        def make_the_rule(settings: Section) -> Section:
            if self._kept_as not in vars(settings):  # It is there already in a section that `tune` has not touched.
                vars(settings)[self._kept_as] = self.rule(**{name: getattr(settings, name) for name in own})
            return settings

        validators: dict[str, Any] = {f"make{self._kept_as}": model_validator(mode="after")(make_the_rule)}
        added: dict[str, Any] = {name: (field.annotation, field) for name, field in own.items()}
        self.section = create_model(section.__name__, __base__=section, __validators__=validators, **added)
        return self.section


def with_shared_headings(book: type[B]) -> type[B]:
    """Decorate the book, so that each heading has the settings of the rules that are `Under` it."""
    sections: dict[str, type[Section]] = {}
    for name, line in vars(book).items():
        if isinstance(line, Under):
            section = line.add_settings_to(sections.get(line.heading, bare(fields(book)[line.heading].annotation)))
            # This is where pickle will look for the class.
            section.__module__, section.__qualname__ = book.__module__, f"{book.__name__}.{name}.section"
            sections[line.heading] = section
    widened: dict[str, Any] = {heading: (section, ...) for heading, section in sections.items()}
    return create_model(book.__name__, __base__=book, __module__=book.__module__, __doc__=book.__doc__, **widened)


class BookLine(NamedTuple):
    """One rule of the book: the attribute that gives it, its heading, its class as written, and its settings' names."""

    name: str
    heading: str
    rule: type[Rule]
    settings: tuple[str, ...]

    def declares(self, setting: str) -> bool:
        """Tell whether a dotted name under its heading is one of its own settings, or lies within one."""
        return any(f"{setting}.".startswith(f"{own}.") for own in self.settings)


def lines_of(book: type[Section]) -> Iterator[BookLine]:
    """List the rules of a book `with_shared_headings`, heading by heading. A setting belongs to the first that has it."""
    (as_written,) = book.__bases__
    guests = {name: line for name, line in vars(as_written).items() if isinstance(line, Under)}
    for heading, field in fields(as_written).items():
        if not (isinstance(field.annotation, type) and issubclass(field.annotation, Rule)):
            continue
        rules = {heading: field.annotation} | {
            name: line.rule for name, line in guests.items() if line.heading == heading
        }
        taken: set[str] = set()
        for name, rule in rules.items():
            yield BookLine(name, heading, rule, tuple(each for each in leaf_names(rule) if each not in taken))
            taken.update(leaf_names(rule))
