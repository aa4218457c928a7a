"""Look up the weapons of a rule set: which one a name means, and which table it reads."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from rmlab.core.settings import FrozenDict, setting_name
from rmlab.core.tables import known
from rmlab.core.tables.built_in import has_built_in
from rmlab.core.tables.library import Tables
from rmlab.core.tables.model import Table
from rmlab.core.tables.weapon_settings import Weapon
from rmlab.errors import CodeName, InputError, hint, quote
from rmlab.names import key, match


@dataclass(frozen=True)
class Arsenal:
    """A rule set's weapons together with its tables, and an index of the names that they answer to."""

    weapons: FrozenDict[Weapon]
    tables: Tables

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Index each weapon by the key of every name that it answers to. A nickname of ours yields to the user's."""
        aliases = {key(alias): name for name, weapon in self.weapons.items() for alias in weapon.aliases}
        return aliases | self._firm_spellings

    @cached_property
    def _firm_spellings(self) -> dict[str, str]:
        return {key(alias): name for name in self.weapons for alias in self._names(name)}

    def name(self, word: object) -> str:
        """Find the weapon that a word spells, or refuse the word."""
        if (name := self.spellings.get(key(str(word)))) is None:
            raise InputError(CodeName("weapon"), f" {quote(word)} {self.why_lacking(word, self.weapons)}", value=word)
        return name

    def why_lacking(self, word: object, weapons: Iterable[str]) -> str:
        """End a message about a word that is none of these `weapons`, with a guess among them and the saved ones."""
        saved = self.tables.saved_weapons
        if name := match(str(word), saved):
            advice = f"add it with rm.Rules.load(..., tables={quote(name)})"
            return f"is one of your saved weapons, but these rules lack it; {advice}"
        return f"is unknown; {hint(word, dict.fromkeys([*weapons, *saved]))}"

    def has(self, word: str) -> bool:
        """Tell whether a word is a weapon's own name, and not just a nickname that would yield to the user's."""
        return key(word) in self._firm_spellings

    def table(self, name: str) -> Table:
        table = self.tables.find(self._names(self._owner(name)))
        assert table is not None
        return table

    def has_table(self, name: str) -> bool:
        owner = self._owner(name)
        return has_built_in(owner) or self._has_own_table(owner)

    def new_weapons(self) -> list[str]:
        """Name the user's tables that are no weapon yet."""
        return [table.name for name, table in self.tables.by_key.items() if name not in self._firm_spellings]

    def sources(self, names: Iterable[str]) -> str:
        """Say whose tables these weapons read, for a chart or a report."""
        tables = {name: self.table(name) for name in names}
        own = [name for name, table in tables.items() if table.source == "yours"]
        notes = list(dict.fromkeys(table.note for table in tables.values() if table.note))
        words = "your tables" if own else "our approximate tables"
        if 0 < len(own) < len(tables):
            words = f"your tables for {', '.join(own) if len(own) < 4 else f'{len(own)} weapons'}, otherwise our approximations"
        if notes:
            words += f" (stand-in: {'; '.join(notes)})" if len(notes) < 3 else f" ({len(notes)} are stand-ins)"
        return words

    def check(self) -> None:
        """Refuse a weapon that has no table, which is most often a slip in its name."""
        for name, weapon in self.weapons.items():
            if weapon.table and key(weapon.table) not in self.spellings:
                raise InputError(
                    setting_name("weapons", name, "table"),
                    f" is {quote(weapon.table)}, which is unknown; {hint(weapon.table, self.weapons)}",
                    value=weapon.table,
                )
        for name in self.weapons:
            if not self.has_table(name):
                owner = self._owner(name)
                if meant := known.nicknames().get(key(owner)):
                    advice = f"to change the weapon that also goes by that name, write {quote(meant)}."
                else:
                    advice = hint(owner, [other for other in self.weapons if other != owner]).rstrip(".")
                raise InputError(
                    f"weapon {quote(owner)} is unknown; {advice} "
                    f'(A new weapon needs a table file of its own, or a setting such as table = "broadsword".)',
                    value=owner,
                )

    def _names(self, name: str) -> list[str]:
        return known.firm_names(name, self.weapons[name].aliases)

    def _has_own_table(self, name: str) -> bool:
        return any(key(alias) in self.tables.by_key for alias in self._names(name))

    @cached_property
    def _owners(self) -> dict[str, str]:
        """Cache what `_owner` has found, so that a long chain of borrowing is followed once."""
        return {}

    def _owner(self, name: str) -> str:
        """Follow a chain of borrowed tables to the weapon whose table this one reads."""
        chain: list[str] = []
        while name not in self._owners:
            if name in chain:
                raise InputError(f"weapons borrow each other's tables in a cycle: {' → '.join([*chain, name])}")
            chain.append(name)
            if (lender := self.weapons[name].table) and not self._has_own_table(name):
                name = self.spellings[key(lender)]
            else:
                self._owners[name] = name
        self._owners.update(dict.fromkeys(chain, self._owners[name]))
        return self._owners[name]
