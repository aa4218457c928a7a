"""Say whether something is allowed, and why not."""

from dataclasses import dataclass
from html import escape


@dataclass(frozen=True, repr=False)
class Verdict:
    """The answer to whether something is allowed, which is true if it is.

    `problems` has a sentence for each rule that is broken, and `notes` what else to know.
    """

    problems: tuple[str, ...]
    notes: tuple[str, ...] = ()

    @property
    def legal(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.legal

    @property
    def _heading(self) -> str:
        return "Legal." if self.legal else "Not legal."

    def __repr__(self) -> str:
        return "\n".join([self._heading, *(f"- {line}" for line in (*self.problems, *self.notes))])

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{escape(line)}</li>" for line in (*self.problems, *self.notes))
        return f"<p><strong>{self._heading}</strong></p><ul>{items}</ul>"
