"""The weapons of a rule set: what a name means, and which table it reads."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from rmlab.errors import InputError, hint, quote
from rmlab.names import key
from rmlab.rules.settings import Settings
from rmlab.tables.library import Tables, built_in_names
from rmlab.tables.model import Table


@dataclass(frozen=True)
class Arsenal:
    settings: Settings
    tables: Tables

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Each weapon's name, by the key of every name that it answers to."""
        return {key(alias): name for name in self.settings.weapons for alias in self._names(name)}

    def name(self, word: object) -> str:
        """The weapon that a word spells."""
        if (name := self.spellings.get(key(str(word)))) is None:
            raise InputError(f"weapon {quote(word)} is unknown; {hint(word, self.settings.weapons)}")
        return name

    def table(self, name: str) -> Table:
        table = self.tables.find(self._names(self._owner(name)))
        assert table is not None
        return table

    def new_weapons(self) -> list[str]:
        """The names of the user's tables that are no weapon yet."""
        return [table.name for name, table in self.tables.by_key.items() if name not in self.spellings]

    def sources(self, names: Iterable[str]) -> str:
        """Whose tables these weapons read, for a chart or a report to say."""
        tables = {name: self.table(name) for name in names}
        own = [name for name, table in tables.items() if table.source == "yours"]
        notes = list(dict.fromkeys(table.note for table in tables.values() if table.note))
        words = "your tables" if own else "our approximate tables"
        if 0 < len(own) < len(tables):
            words = f"your tables for {', '.join(own) if len(own) < 4 else f'{len(own)} weapons'}, otherwise our approximations"
        if notes:
            words += f" (stand-in: {'; '.join(notes)})" if len(notes) < 3 else f" ({len(notes)} are stand-ins)"
        return words

    def check_names(self) -> None:
        """Refuse a weapon that has no table, which is most often a slip in its name."""
        for name, weapon in self.settings.weapons.items():
            if weapon.table and key(weapon.table) not in self.spellings:
                raise InputError(
                    f"setting weapons.{name}.table is {quote(weapon.table)}, which is unknown; "
                    + hint(weapon.table, self.settings.weapons)
                )
        for name in self.settings.weapons:
            owner = self._owner(name)
            if key(owner) not in built_in_names() and not self._has_own_table(owner):
                others = [other for other in self.settings.weapons if other != owner]
                raise InputError(
                    f"weapon {quote(owner)} is unknown; {hint(owner, others).rstrip('.')} "
                    f'(A new weapon needs a table file of its own, or a setting such as table = "broadsword".)'
                )

    def check(self) -> None:
        """Also refuse a user's table that stops short, as a file cut off in copying does."""
        self.check_names()
        for file, table in self.tables.own:
            name = self.name(table.name)
            needed = self.highest_total(name)
            if key(name) in built_in_names() and table.highest < needed and table is self.table(name):
                raise InputError(
                    f"{file} ends at total {table.highest}, but {name} attacks read up to {needed}; add the rest"
                )

    def highest_total(self, name: str) -> int:
        """The cap on a weapon's total at its largest size or degree."""
        attack = self.settings.attack
        caps = {"animal": attack.sizes.huge, "martial arts": attack.degrees.IV, "ball": attack.ball_maximum}
        return caps.get(self.settings.weapons[name].kind, attack.maximum)

    def _names(self, name: str) -> tuple[str, ...]:
        return name, *self.settings.weapons[name].aliases

    def _has_own_table(self, name: str) -> bool:
        return any(key(alias) in self.tables.by_key for alias in self._names(name))

    def _owner(self, name: str) -> str:
        """The weapon whose table this one reads."""
        chain = [name]
        while (lender := self.settings.weapons[chain[-1]].table) and not self._has_own_table(chain[-1]):
            if (lender := self.spellings[key(lender)]) in chain:
                raise InputError(f"weapons borrow each other's tables in a cycle: {' → '.join([*chain, lender])}")
            chain.append(lender)
        return chain[-1]
