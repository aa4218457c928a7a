"""One resolved attack, which shows itself as the steps that led to it."""

from dataclasses import dataclass
from html import escape

from rmlab.engine.wounding import Wound


def paragraphs(text: str) -> str:
    """Lines of text as HTML, with the last, which says where the numbers come from, in small type."""
    *lines, source = map(escape, text.splitlines())
    return "".join(f"<p>{line}</p>" for line in lines) + f"<p><small>{source[1:-1]}</small></p>"


@dataclass(frozen=True, repr=False)
class Story:
    """Numbered steps, of which the last is the outcome, and a few words on where the numbers come from."""

    steps: tuple[str, ...]
    source: str = ""

    def __repr__(self) -> str:
        return "\n".join(
            [*(f"{number}. {step}" for number, step in enumerate(self.steps, start=1)), f"({self.source})"]
        )

    def _repr_html_(self) -> str:
        *steps, last = (escape(step) for step in self.steps)
        items = "".join(f"<li>{step}</li>" for step in steps)
        return f"<ol>{items}<li><strong>{last}</strong></li></ol><p><small>{escape(self.source)}</small></p>"


@dataclass(frozen=True, repr=False)
class Blow(Story):
    """`hits` and `criticals` are what reaches the target, and `wounds` what the criticals then do.

    `total` is None after a fumble or out of range.
    """

    dice: tuple[int, ...] = ()
    total: int | None = None
    hits: int = 0
    criticals: tuple[str, ...] = ()
    fumble: bool = False
    absorbed: bool = False
    armor_damage: int = 0
    armor_die: int | None = None
    in_range: bool = True
    wounds: tuple[Wound, ...] = ()

    @property
    def total_hits(self) -> int:
        return self.hits + sum(wound.hits for wound in self.wounds)

    @property
    def stun(self) -> int:
        return sum(wound.stun for wound in self.wounds)

    @property
    def bleed(self) -> int:
        return sum(wound.bleed for wound in self.wounds)

    @property
    def out(self) -> bool:
        return any(wound.out for wound in self.wounds)
