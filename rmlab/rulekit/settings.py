"""How a setting is declared. Sliders, checks and the reference page all come from the declaration."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, NoReturn, TypeVar, Union, get_args, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.fields import FieldInfo

from rmlab import limits

T = TypeVar("T")
Travel = tuple[float, float, float]


class Section(BaseModel):
    """A group of settings."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class FrozenDict(dict[str, T]):
    """Named entries that cannot change once made."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("rules are frozen; tune() makes a changed copy")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


Named = Annotated[dict[str, T], AfterValidator(FrozenDict)]


def number(
    description: str, low: float, high: float, *, travel: Travel | None = None, label: str | None = None, **more: Any
) -> Any:
    """A number with its bounds. `travel` is a slider's (from, to, step), where the bounds are too wide for one."""
    return Field(title=label, description=description, ge=low, le=high, json_schema_extra={"travel": travel}, **more)  # type: ignore[dict-item]


def bonus(description: str, *, travel: Travel = (-50, 50, 1), label: str | None = None, **more: Any) -> Any:
    return number(description, -limits.BONUS, limits.BONUS, travel=travel, label=label, **more)


def about(description: str, *, label: str | None = None, **more: Any) -> Any:
    """A switch, a choice, a text or a section."""
    return Field(title=label, description=description, **more)


@dataclass(frozen=True)
class Setting:
    """One setting as declared, with its value in some rule set."""

    path: tuple[str, ...]
    value: Any
    field: FieldInfo

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def label(self) -> str:
        """Its name on a control. A declared label may name the section or entry that it is in as {of}."""
        words = (self.field.title or " ".join(self.path[1:])).replace("{of}", self.path[-2] if self.path[1:] else "")
        return words[:1].upper() + words[1:].replace("_", " ")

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
    def travel(self) -> Travel | None:
        """Where a slider for it runs, and its step; None if it is not a number."""
        if self.bounds is None or self.value is None:
            return None
        extra: Any = self.field.json_schema_extra
        low, high, step = extra["travel"] or (*self.bounds, 1 if self.kind is int else 0.05)
        return min(low, self.value), max(high, self.value), step

    @property
    def accepts(self) -> str:
        if self.bounds:
            return f"{'a whole number' if self.kind is int else 'a number'} from {self.bounds[0]:,g} to {self.bounds[1]:,g}"
        if self.choices:
            return "one of " + ", ".join(f'"{choice}"' for choice in self.choices)
        return {bool: "true or false", str: "text"}.get(self.kind, "a list")


def bare(annotation: Any) -> Any:
    """A type without its annotations, and without its `| None`."""
    while get_origin(annotation) in (Annotated, Union, UnionType):
        annotation = get_args(annotation)[0]
    return annotation


def choices(kind: Any) -> tuple[Any, ...]:
    return get_args(kind) if get_origin(kind) is Literal else ()


@cache
def fields(kind: Any) -> Mapping[str, FieldInfo]:
    """The members of a section; empty for any other type."""
    return kind.model_fields if isinstance(kind, type) and issubclass(kind, Section) else {}


@cache
def entry_kind(kind: Any) -> Any:
    """The type of the entries of a `Named`; None for any other type."""
    return bare(get_args(kind)[1]) if get_origin(kind) is dict else None


def walk(node: Section | Mapping[str, Section], path: tuple[str, ...] = ()) -> Iterator[Setting]:
    """Every setting in a section, in the order declared."""
    for name, value in dict(node).items():
        if isinstance(value, Section | dict):
            yield from walk(value, (*path, name))
        else:
            yield Setting((*path, name), value, fields(type(node))[name])
