"""One resolved attack, which shows itself as the steps that led to it."""

from dataclasses import dataclass
from html import escape


@dataclass(frozen=True, repr=False)
class Blow:
    """`hits` and `criticals` are what reaches the target. `total` is None after a fumble or out of range."""

    steps: tuple[str, ...]
    dice: tuple[int, ...] = ()
    total: int | None = None
    hits: int = 0
    criticals: tuple[str, ...] = ()
    fumble: bool = False
    absorbed: bool = False
    armor_damage: int = 0
    armor_die: int | None = None
    in_range: bool = True
    source: str = ""

    def __repr__(self) -> str:
        return "\n".join(
            [*(f"{number}. {step}" for number, step in enumerate(self.steps, start=1)), f"({self.source})"]
        )

    def _repr_html_(self) -> str:
        *steps, last = (escape(step) for step in self.steps)
        items = "".join(f"<li>{step}</li>" for step in steps)
        return f"<ol>{items}<li><strong>{last}</strong></li></ol><p><small>{escape(self.source)}</small></p>"
