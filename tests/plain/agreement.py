"""Playing a case both ways, and saying where the package and the plain simulator differ by more than chance."""

import os
import random
import statistics
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from unittest.mock import patch

import rmlab as rm
from tests import oracle
from tests.plain.campaign import campaign, skirmish
from tests.plain.game import Game

# RMLAB_FIGHTS=20 plays twenty times as many fights, to find small differences.
TIMES = float(os.environ.get("RMLAB_FIGHTS", "1"))
BATCH_TIMES = 20
# Some thousands of the comparisons have luck in them, and chance alone puts one in 16,000 further out than this.
STANDARD_ERRORS = 4
MORE_WEAPONS = {
    "short bow": oracle.Weapon("missile", 4, "P", [(10, 10), (100, 0), (180, -40), (240, -70)], oracle.F(1, 4)),
    "light crossbow": oracle.Weapon(
        "missile", 5, "P", [(10, 15), (100, 0), (200, -35), (300, -50), (360, -75)], oracle.F(1, 4)
    ),
    "tiny": oracle.Weapon("animal", 2, "T"),
    "ice bolt": oracle.Weapon("bolt", 2, "I", oracle.SPELL_BANDS, oracle.F(1, 6)),
    "shuriken": oracle.Weapon("missile", 5, "P", [(25, 0), (50, -20), (100, -30)], oracle.F(1, 2)),
}


@dataclass
class Case:
    """`foes` is a side, or for a campaign a list of them. `tables` has the text of one's own tables, by name."""

    side: list
    foes: list
    layers: tuple = ()
    changes: dict = field(default_factory=dict)
    tables: dict = field(default_factory=dict)
    distance: float = 0
    rounds: int = 20
    fights: int = 300
    surprised: str | None = None

    @property
    def options(self):
        """What the package and the plain simulator are both given."""
        return {"distance": self.distance, "rounds": self.rounds, "surprised": self.surprised}

    @property
    def plain_fights(self):
        return round(self.fights * TIMES)

    @property
    def batch_fights(self):
        return self.plain_fights * BATCH_TIMES

    def set_up(self, folder):
        """The package's rules and the plain simulator's."""
        for name, text in self.tables.items():
            (folder / f"{name}.csv").write_text(text, "utf-8")
        tables = folder if self.tables else None
        return rm.Rules.load(*self.layers, tables=tables).tune(self.changes), Game(self.layers, self.changes, tables)


@contextmanager
def quicker_oracle():
    """Fractions are slow, and the same few states come up in every fight. Wear changes no OB or DB."""

    def remembering(bonus):
        of_items = cache(lambda items, layers: bonus(dict(items), layers))
        return lambda s, layers: of_items(tuple((s | {"armor_wear": None, "modifier": None}).items()), layers)

    with (
        patch.multiple(oracle, offense=remembering(oracle.offense), defense=remembering(oracle.defense)),
        patch.dict(oracle.WEAPONS, MORE_WEAPONS),
    ):
        yield


def plain_fights(case, game):
    """Each figure's value in each fight."""
    dice, figures = random.Random(0), []
    with quicker_oracle():
        for _ in range(case.plain_fights):
            fight, people = skirmish(game, case.side, case.foes, dice, **case.options)
            found = {"p_win": fight.result > 0, "p_loss": fight.result < 0, "mean_rounds": fight.rounds}
            for place, person in enumerate(people):
                own = {"p_down": person.down and not person.fled, "p_dead": person.dead, "p_fled": person.fled}
                own["mean_hits_taken"] = person.hits_counted
                found |= {f"{name} of {place} {person.fighter.name}": value for name, value in own.items()}
            found |= dict.fromkeys(possible_deaths(case), 0)
            for person in people:
                if person.died_of:
                    by = None if person.killer in (person, None) else person.killer.fighter.name
                    found[death_name(person.side + 1, person.died_of, by)] += 1
            figures.append(found)
    return figures


def death_name(side, cause, by):
    return f"deaths on side {side} from {cause} by {by}"


def possible_deaths(case):
    for side, foes in ((1, case.foes), (2, case.side)):
        yield from (death_name(side, cause, None) for cause in ("fumbles", "bleeding", "house rules"))
        yield from (death_name(side, cause, foe.name) for cause in ("blows", "criticals", "bleeding") for foe in foes)


def batch_fights(case, rules):
    """Each figure's mean and standard error."""
    fights = rm.skirmish(case.side, case.foes, rules, fights=case.batch_fights, **case.options)
    found = estimates(fights.summary.row(0, named=True), ["p_win", "p_loss", "mean_rounds"])
    rows = zip(case.side + case.foes, fights.fighters.iter_rows(named=True), strict=True)
    for place, (fighter, row) in enumerate(rows):
        found |= estimates(row, ["p_down", "p_dead", "p_fled", "mean_hits_taken"], f" of {place} {fighter.name}")
    # A kind of death that was never seen has no row, and may still come once or twice in so many fights.
    found |= dict.fromkeys(possible_deaths(case), (0, 1 / case.batch_fights))
    for row in fights.deaths.iter_rows(named=True):
        found[death_name(row["side"], row["cause"], row["by"])] = estimates(row, ["mean_deaths"])["mean_deaths"]
    return found


def plain_campaigns(case, game, **rest):
    dice, figures = random.Random(0), []
    with quicker_oracle():
        for _ in range(case.plain_fights):
            story = campaign(game, case.side, case.foes, dice, **case.options, **rest)
            found = {}
            for number, after in enumerate(story, 1):
                own = {"p_win": after["won"], "mean_deaths": after["deaths"], "p_any_death": after["deaths"] > 0}
                own["mean_wins"] = after["wins"]
                for fighter, alive in zip(case.side, after["alive"], strict=True):
                    own[f"p_alive of {fighter.name}"] = alive
                found |= {f"{name} after {number}": value for name, value in own.items()}
            figures.append(found)
    return figures


def batch_campaigns(case, rules, **rest):
    played = rm.campaign(case.side, case.foes, rules, runs=case.batch_fights, **case.options, **rest)
    found = {}
    for row in played.encounters.iter_rows(named=True):
        found |= estimates(row, ["p_win", "mean_wins", "mean_deaths", "p_any_death"], f" after {row['encounter']}")
    for row in played.survival.iter_rows(named=True):
        found |= estimates(row, ["p_alive"], f" of {row['name']} after {row['encounter']}")
    return found


def estimates(row, names, whose=""):
    return {name + whose: (row[name], (row[f"{name}_high"] - row[f"{name}_low"]) / 2 / 1.96) for name in names}


def differences(plain, batch):
    """A line for each figure on which the two differ by more than chance."""
    assert set(plain[0]) == set(batch)
    lines = []
    for name, (mean, error) in batch.items():
        values = [float(figures[name]) for figures in plain]
        plain_mean = statistics.fmean(values)
        # A rare event may not show in the few plain fights, so the batch's spread stands in where it is wider.
        plain_error = max(statistics.stdev(values) / len(values) ** 0.5, error * BATCH_TIMES**0.5)
        allowed = STANDARD_ERRORS * (plain_error**2 + error**2) ** 0.5
        if abs(plain_mean - mean) > allowed + 1e-9:
            lines.append(f"{name}: plain {plain_mean:.3f}, package {mean:.3f}, allowed {allowed:.3f}")
    return lines
