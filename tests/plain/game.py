"""The rules in force, and their tables."""

import rmlab as rm
from tests import oracle
from tests.house.oracle import givers, read_rules


class Game:
    """`changes` is what `Rules.tune` would be given, and `tables` a folder of one's own tables."""

    def __init__(self, layers=(), changes=None, tables=None):
        changes = changes or {}
        self.layers = layers
        self.ars_certo, self.aernth = "ars-certo" in layers, "aernth" in layers
        self.on_the_clock = changes.get("clock.enabled", False)
        self.parries_by_points = changes.get("parry.by_points", True)
        self.material_parries = changes.get("parry.material_counts", True)
        self.fumble_rounds = changes.get("fight.fumble_rounds", 1)
        self.no_parry_attacks = changes.get("wounds.no_parry_attacks", False)
        self.breath_every = changes.get("fight.breath_every", 6)
        self.into_melee = changes.get("fight.into_melee", 0)
        self.tends_in_danger = changes.get("fight.tends_in_danger", True)
        self.slight_bleeding = changes.get("fight.slight_bleeding", 0)
        self.surprised_lose_round = changes.get("fight.surprised_lose_round", 0.5)
        self.surprised_parry = changes.get("fight.surprised_parry", False)
        self.reach = changes.get("encounter.reach", 6)
        in_front, on_the_flanks = changes.get("encounter.in_front", 3), changes.get("encounter.on_the_flanks", 2)
        # The places around a fighter, from the front backwards. None is the front.
        self.places = ([None] * in_front + ["flank"] * on_the_flanks + ["rear"] * self.reach)[: self.reach]
        self.house = read_rules({name: rule for name, rule in changes.items() if name.startswith("house.")})
        self.lasts = {name: rule.lasts[name] for name, rule in givers(self.house).items()}
        # Stun and the like are counted in ticks: half seconds on the clock, and otherwise whole rounds.
        self.ticks_a_round = 20 if self.on_the_clock else 1
        self._tables, self._columns = rm.Rules.load(tables=tables), {}

    def column(self, weapon, at):
        if (weapon, at) not in self._columns:
            table = self._tables.arsenal.table(weapon)
            cells = {total: table.cell(at, total) for total in range(table.lowest, 151)}
            unmodified = {die: table.cell(at, row) for die in range(1, 101) if (row := table.unmodified_row(die))}
            self._columns[weapon, at] = oracle.Column(cells, unmodified)
        return self._columns[weapon, at]

    def critical_table(self, kind):
        return self._tables.tables.critical(kind)
