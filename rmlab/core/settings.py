"""Declare settings, and read the declarations back. Sliders, checks and the reference page all come from them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import UnionType
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Literal,
    NoReturn,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
)

from pydantic import BaseModel, ConfigDict, Field, ValidatorFunctionWrapHandler, WrapValidator
from pydantic.fields import FieldInfo

from rmlab import limits
from rmlab.errors import CodeName
from rmlab.words import capitalized

T = TypeVar("T")
Travel = tuple[float, float, float]


class Section(BaseModel):
    """A group of settings."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    # Whether a rule file may give its members as a list, in their order.
    may_be_listed: ClassVar[bool] = False
    # Whether a new entry of this kind may leave out settings, which are filled in afterwards.
    is_completed_later: ClassVar[bool] = False

    @classmethod
    def names_of(cls, name: str, entry: Mapping[str, object]) -> list[str]:
        """List the names that an entry of this kind answers to."""
        return [name]

    def each_setting(self, path: tuple[str, ...]) -> Iterator["Setting"]:
        """Yield its settings, in the order declared. `path` is where it stands in a rule file."""
        for name, value in self:
            if isinstance(value, Section | dict):
                yield from walk(value, (*path, name))
            else:
                yield Setting((*path, name), value, fields(type(self))[name])


class OpenSection(Section):
    """A section whose settings the user names, so that it takes changes and finds a setting in its own way."""

    def changed(self, *changes: object) -> "OpenSection":
        raise NotImplementedError

    def setting(self, name: str) -> "Setting":
        raise NotImplementedError


class FrozenDict(dict[str, T]):
    """Named entries that cannot change once made."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("rules are frozen; tune() makes a changed copy")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[object, ...]:
        return FrozenDict, (dict(self),)


def _frozen(entries: object, check: ValidatorFunctionWrapHandler) -> object:
    """Check and freeze entries. Frozen ones have been checked before, so `tune` shares what it does not touch."""
    return entries if isinstance(entries, FrozenDict) else FrozenDict(check(entries))


# Entries by name. Pydantic checks them as a plain dict, and they are then frozen.
if TYPE_CHECKING:
    Named = FrozenDict
else:
    Named = Annotated[dict[str, T], WrapValidator(_frozen)]


def number(
    description: str, low: float, high: float, *, travel: Travel | None = None, label: str | None = None, **more: Any
) -> Any:
    """Declare a number with its bounds. `travel` is a slider's (from, to, step), where the bounds are too wide."""
    return Field(title=label, description=description, ge=low, le=high, json_schema_extra={"travel": travel}, **more)  # type: ignore[dict-item]


def bonus(description: str, *, travel: Travel = (-50, 50, 1), label: str | None = None, **more: Any) -> Any:
    return number(description, -limits.BONUS, limits.BONUS, travel=travel, label=label, **more)


def percent(description: str, *, label: str | None = None) -> Any:
    return number(description, 0, 100, label=label)


def ours(what: str) -> Any:
    """Declare the switch that marks some numbers as our reconstruction."""
    return about(f"Whether {what} our reconstruction. Turn it off once you have put in the original.")


def about(description: str, *, label: str | None = None, **more: Any) -> Any:
    """Declare a switch, a choice, a text or a section."""
    return Field(title=label, description=description, **more)


@dataclass(frozen=True)
class Setting:
    """One setting as declared, with its value in some rule set. A house rule says which of its numbers is `a_share`."""

    path: tuple[str, ...]
    value: Any
    field: FieldInfo
    a_share: bool = False

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def label(self) -> str:
        """Name it for a control. A declared label may name the section or entry that it is in as {of}."""
        words = (self.field.title or " ".join(self.path[1:])).replace("{of}", self.path[-2] if self.path[1:] else "")
        return capitalized(words.replace("_", " "))

    @property
    def description(self) -> str:
        return self.field.description or ""

    @property
    def kind(self) -> Any:
        return bare(self.field.annotation)

    @property
    def choices(self) -> tuple[Any, ...]:
        return choices(self.kind)

    @property
    def bounds(self) -> tuple[float, float] | None:
        ends = [getattr(rule, end) for end in ("ge", "le") for rule in self.field.metadata if hasattr(rule, end)]
        return (ends[0], ends[1]) if ends else None

    @property
    def is_share(self) -> bool:
        """Whether it is a share or a chance, which people read as a percentage."""
        return self.a_share or (self.kind is float and self.bounds == (0, 1) and self.path[0] != "house")

    @property
    def travel(self) -> Travel | None:
        """Give the ends and the step of a slider for it; None if it is not a number."""
        if self.bounds is None or self.value is None:
            return None
        declared = cast("dict[str, Travel | None]", self.field.json_schema_extra)["travel"]
        low, high, step = declared or (*self.bounds, 1 if self.kind is int else 0.05)
        return min(low, self.value), max(high, self.value), step

    @property
    def accepts(self) -> str:
        if self.bounds:
            return f"{'a whole number' if self.kind is int else 'a number'} from {self.bounds[0]:,g} to {self.bounds[1]:,g}"
        if self.choices:
            return "one of " + ", ".join(f'"{choice}"' for choice in self.choices)
        return {bool: "true or false", str: "text"}.get(self.kind, "a list")


def setting_name(*path: str) -> CodeName:
    """Name a setting in a message, so that a screen can show its label instead.

    >>> print(setting_name("armor", "base"))
    setting armor.base
    """
    name = ".".join(path)
    return CodeName(name, f"setting {name}")


def bare(annotation: Any) -> Any:
    """Strip a type of its annotations, and of its `| None`."""
    while get_origin(annotation) in (Annotated, Union, UnionType):
        annotation = get_args(annotation)[0]
    return annotation


def choices(kind: Any) -> tuple[Any, ...]:
    """Get the values of a `Literal`; none for any other type."""
    return get_args(kind) if get_origin(kind) is Literal else ()


def fields(kind: Any) -> Mapping[str, FieldInfo]:
    """Get the members of a section; none for any other type."""
    is_section = isinstance(kind, type) and issubclass(kind, Section) and not issubclass(kind, OpenSection)
    return kind.model_fields if is_section else {}


def entry_kind(kind: Any) -> Any:
    """Get the type of the entries of a `Named`; None for any other type."""
    return bare(get_args(kind)[1]) if get_origin(kind) is dict else None


def walk(node: Section | Mapping[str, Section], path: tuple[str, ...] = ()) -> Iterator[Setting]:
    """Yield every setting in a section, or in each of some named entries."""
    if isinstance(node, Section):
        yield from node.each_setting(path)
    else:
        for name, entry in node.items():
            yield from entry.each_setting((*path, name))


def leaf_names(kind: object, path: tuple[str, ...] = ()) -> Iterator[str]:
    """Yield the dotted names that a kind of section declares. A list of named entries counts as one."""
    for name, field in fields(kind).items():
        inner = bare(field.annotation)
        if fields(inner):
            yield from leaf_names(inner, (*path, name))
        else:
            yield ".".join((*path, name))
