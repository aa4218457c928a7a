"""The control for one side of a fight."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial

import ipywidgets as w

from rmlab import home, limits
from rmlab.errors import InputError
from rmlab.fight.creature_line import pasted_fields
from rmlab.fight.fighter import FIELDS, built_in_fighters
from rmlab.rulekit.columns import Choice
from rmlab.ruleset.value import Rules
from rmlab.views.parties import SHEET_FILES, saved_parties, saved_party, uploaded_sheet
from rmlab.views.picks import Pick, held_picks, pick_of
from rmlab.views.widgets.chooser import FileChooser
from rmlab.views.widgets.controls import Control, Menu
from rmlab.views.widgets.layout import Message, button, row, set_visible
from rmlab.views.wording import in_game_words
from rmlab.words import capitalized


def _options(field: str) -> tuple[object, ...]:
    column = FIELDS[field]
    assert isinstance(column, Choice)
    return column.options


# The menus in a fighter's row, by the part of a pick that each sets.
_MENUS = {
    "how_many": ("How many", range(1, limits.SIDE + 1)),
    "line": ("Line", _options("line")),
    "target": ("Target", _options("target")),
}


class _Row(w.Box):  # type: ignore[misc]
    """One pick. `change` is called with the part that the user set and its value."""

    def __init__(self, change: Callable[[str, object], None], remove: Callable[[], None]) -> None:
        self.name, self.remove = w.Label(), button("✕", remove)
        self.menus = {part: Menu(label, options, options[0]) for part, (label, options) in _MENUS.items()}
        for part, menu in self.menus.items():
            menu.watch(partial(change, part))
        super().__init__([self.name, *(menu.widget for menu in self.menus.values()), self.remove])
        self.add_class("rmlab-pick")

    def show(self, pick: Pick, about: str) -> None:
        name = capitalized(pick.name)
        self.name.value, self.name.tooltip, self.remove.tooltip = name, about, f"Take {name} out"
        for part, menu in self.menus.items():
            menu.show(getattr(pick, part))
            menu.widget.description = f"{name}: {menu.label.lower()}"


class SidePicker(Control):
    """A row for each pick, and the ways to add one. Its value is the picks; an upload is passed on as a `Sheet`.

    `rules` gives the rule set that is chosen at the time, and `uploaded` the fighters of the uploaded sheets by label.
    """

    def __init__(
        self,
        label: str,
        value: object,
        rules: Callable[[], Rules],
        uploaded: Callable[[], Mapping[str, Pick]],
        *,
        is_the_party: bool,
    ) -> None:
        self._rules, self._uploaded, self._is_the_party = rules, uploaded, is_the_party
        self.rows: list[_Row] = []
        self._headings = w.Box([w.Label(), *(w.Label(heading) for heading, _ in _MENUS.values())])
        self._headings.add_class("rmlab-pick").add_class("rmlab-quiet")
        self._table, self.note = w.VBox(), Message()
        self.add = Menu(f"{label}: add", self._on_offer, None, say=lambda each: capitalized(str(each or "Add…")))
        self.open = Menu(
            "Open a saved party", lambda: [None, *saved_parties()], None, say=lambda each: str(each or "Open a party…")
        )
        self.paste = w.Text(
            description=f"{label}: paste",
            placeholder="Paste a creature's line, and press Enter",
            continuous_update=False,
        )
        self.chooser = FileChooser("Upload", SHEET_FILES, self._take)
        self.clear = button("Clear", lambda: self._give(()), tooltip="Take everyone out")
        self.add.watch(self._added)
        self.open.watch(self._opened)
        self.paste.observe(lambda _: self._pasted(), "value")
        ways = [
            row([self.add.widget, self.open.widget, self.chooser, self.clear]),
            self.paste.add_class("rmlab-control"),
        ]
        super().__init__(label, w.VBox([self._table, *ways, self.note]).add_class("rmlab-picker"))
        self.show(value)
        self.relist()

    def relist(self) -> None:
        self.add.relist()
        self.open.relist()
        set_visible(self.open.widget, self._is_the_party and len(self.open.positions) > 1)

    def _on_offer(self) -> list[object]:
        return [None, *home.fighter_files(), *built_in_fighters(), *self._uploaded()]

    def _display(self, value: object) -> None:
        picks = held_picks(value)
        while len(self.rows) < len(picks):
            place = len(self.rows)
            self.rows.append(_Row(partial(self._changed, place), partial(self._removed, place)))
        for each, pick in zip(self.rows, picks, strict=False):
            each.show(pick, self._about(pick))
        self._table.children = [self._headings, *self.rows[: len(picks)]] if picks else []
        set_visible(self.clear, bool(picks))
        self.note.clear()

    def _about(self, pick: Pick) -> str:
        with suppress(InputError):  # The chart says what is wrong.
            return repr(pick.fighter(self._rules())).removeprefix("Fighter(").removesuffix(")")
        return ""

    # What the user does.

    def _give(self, picks: tuple[Pick, ...]) -> None:
        self.value = picks

    def _changed(self, place: int, part: str, value: object) -> None:
        picks = list(held_picks(self.value))
        picks[place] = picks[place]._replace(**{part: value})  # type: ignore[arg-type]
        self._give(tuple(picks))

    def _removed(self, place: int) -> None:
        self._give(tuple(pick for each, pick in enumerate(held_picks(self.value)) if each != place))

    def _added(self, label: object) -> None:
        self.add.show(None)
        with self._saying_what_is_wrong():
            pick = self._uploaded().get(str(label)) or pick_of(label, self._rules())
            self._give((*held_picks(self.value), pick))

    def _opened(self, name: object) -> None:
        self.open.show(None)
        with self._saying_what_is_wrong():
            self._give(saved_party(str(name), self._rules()))

    def _pasted(self) -> None:
        """A line that cannot be read stays in the box, to be mended."""
        self.note.clear()
        if line := self.paste.value.strip():
            with self._saying_what_is_wrong():
                rules = self._rules()
                fields = {"name": "Creature"} | pasted_fields(line)
                pick = pick_of(Pick(tuple(fields.items())).fighter(rules), rules)
                self.paste.value = ""
                self._give((*held_picks(self.value), pick))
                self.note.tell(f"Added {self._about(pick)}.", quiet=True)

    def _take(self, files: dict[str, bytes]) -> None:
        for name, data in files.items():
            with self._saying_what_is_wrong():
                sheet = uploaded_sheet(name, data, self._rules())
                self._pass_on(sheet)
                self.note.tell(f"Read {len(sheet.picks):,} from {sheet.name}. Each is under “Add…”.", quiet=True)

    @contextmanager
    def _saying_what_is_wrong(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.note.refuse(in_game_words(str(error)))
