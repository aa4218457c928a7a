"""Give each thing of one kind a name that means nothing else, and find it again by any of its names."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import count, zip_longest
from typing import Generic, TypeVar

from rmlab.errors import InputError, listing, quote
from rmlab.names import key

Thing = TypeVar("Thing", bound=Hashable)
# Some things, each with the names that it could go by. The best name is first, and the last says where it is from.
Shelf = Mapping[Thing, Sequence[str]]


class Catalogue(Generic[Thing]):
    """All the things of one kind. Menus and calls both read this, so a name means the same in each.

    A name belongs to the first shelf that has it. Things on one shelf that share a name go by their next ones.

    >>> fighters = Catalogue("fighter", {1: ["Troll", "Troll (Beasts)"]}, {2: ["troll", "built-in troll"]})
    >>> fighters.names, fighters.find("TROLL"), fighters.find("troll (beasts)")
    ({1: 'Troll', 2: 'built-in troll'}, 1, 1)
    """

    def __init__(self, what: str, *shelves: Shelf[Thing]) -> None:
        self.what, self._shelves = what, shelves
        self.names: dict[Thing, str] = {}
        self._meanings: dict[str, list[Thing]] = {}
        for shelf in shelves:
            self._name_each(shelf)
            claims: dict[str, list[Thing]] = {}
            for thing, names in shelf.items():
                for name in set(map(key, names)) - {""}:
                    claims.setdefault(name, []).append(thing)
            self._meanings = claims | self._meanings

    def meanings(self, word: str) -> list[Thing]:
        """List all the things that a word could mean."""
        return self._meanings.get(key(word), [])

    def find(self, word: str) -> Thing | None:
        """Find the thing that a word means, if any. A word that could mean several is an error."""
        found = self.meanings(word)
        if len(found) > 1:
            names = listing(quote(self.names[thing]) for thing in found)
            raise InputError(f"more than one {self.what} is saved as {quote(word)}; use {names}")
        return found[0] if found else None

    def shelf(self, place: int) -> dict[str, Thing]:
        """List the things on one shelf, each by its name in menus."""
        return {self.names[thing]: thing for thing in self._shelves[place]}

    def _name_each(self, shelf: Shelf[Thing]) -> None:
        """Give each thing its best name that no other wants as much. Failing that, number its last one."""
        for choices in zip_longest(*shelf.values(), fillvalue=""):
            wanted = {thing: name for thing, name in zip(shelf, choices, strict=True) if thing not in self.names}
            rivals = Counter(map(key, wanted.values()))
            for thing, name in wanted.items():
                if key(name) and rivals[key(name)] == 1 and key(name) not in self._meanings:
                    self._give(thing, name)
        for thing in [thing for thing in shelf if thing not in self.names]:
            last = shelf[thing][-1]
            numbered = (last if number == 1 else f"{last.removesuffix(')')}, {number})" for number in count(1))
            self._give(thing, next(name for name in numbered if key(name) not in self._meanings))

    def _give(self, thing: Thing, name: str) -> None:
        self.names[thing], self._meanings[key(name)] = name, [thing]
