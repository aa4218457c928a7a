"""Play one attack, and say each step in a player's words."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import polars as pl

from rmlab import limits
from rmlab.engine.blow import Blow
from rmlab.engine.bonuses import prepare
from rmlab.engine.dice import SIDES
from rmlab.engine.results import Lookup
from rmlab.engine.rolling import Cup, whole_number
from rmlab.engine.scenarios import one_scenario
from rmlab.engine.wounding import count, roll_wounds
from rmlab.errors import listing
from rmlab.rulekit.scenario import Given
from rmlab.rules import armor, defense, spells
from rmlab.rules.criticals import criticals_of
from rmlab.rules.offense import offense
from rmlab.ruleset.provenance import provenance
from rmlab.ruleset.value import Rules, given_rules
from rmlab.tables.cells import SEVERITIES, spell_out


def resolve(
    rules: Rules | None = None,
    *,
    dice: Iterable[int] | int | None = None,
    seed: int | None = None,
    armor_die: int | None = None,
    critical_dice: Iterable[int] | int | None = None,
    pull: int = 0,
    **scenario: Any,
) -> Blow:
    """One attack with the given dice, or with dice rolled from `seed`. The other arguments are scenario columns.

    Each critical is rolled too, with `critical_dice` if they are given. A roll that would kill is lowered by up to `pull`.

    >>> resolve(dice=[97, 2], weapon="mace", at=20, ob=75, db=20, critical_dice=[100])
    1. Mace against AT 20 full plate, with OB 75 against DB 20.
    2. The die shows 97, which is open-ended, so roll again and add: 97 + 02 = 99.
    3. The total is 99 + 75 OB − 20 DB = 154.
    4. That is over this attack's maximum, so read the table at 150: 12 hits and an E Krush critical.
    5. The E Krush rolls 100: ... a mortal wound.
    6. The target takes 12 hits and an E Krush critical.
    (RMSS; our approximate tables; our model of criticals)
    """
    rules = given_rules(rules)
    cleaned = one_scenario(scenario, rules)
    cup = Cup(dice, armor_die, seed, critical_dice)
    trace = _Trace(cleaned, rules)
    blow = trace.play(cup, whole_number("pull", pull, 0, limits.BONUS))
    source = f"{rules}; {provenance(cleaned, rules, criticals=bool(blow.wounds))}"
    return replace(blow, steps=tuple(trace.steps), dice=tuple(cup.rolled), source=source)


class _Trace:
    def __init__(self, scenario: pl.DataFrame, rules: Rules) -> None:
        self.scenario, self.rules = scenario, rules
        self.given = Given(frozenset(scenario.columns), rules)
        self.prepared = prepare(scenario, rules)
        self.case = self.prepared.row(0, named=True)
        self.lookup = Lookup(self.prepared, rules)
        self.table = self.lookup.tables[self.case["weapon"]]
        self.steps: list[str] = []
        self.say = self.steps.append

    def play(self, cup: Cup, pull: int) -> Blow:
        case = self.case
        self._set_the_scene()
        if not case["in_range"]:
            return Blow((), in_range=False)
        first = cup.attack_die()
        if first <= case["fumble"]:
            span = "01" if case["fumble"] == 1 else f"01–{case['fumble']:02}"
            self.say(f"The die shows {first:02}{cup.spare}, within the fumble range of {span}.")
            self.say("It is a fumble, and does no damage.")
            return Blow((), fumble=True)
        unmodified = self.table.unmodified_row(first)
        if unmodified:
            total = first
            self.say(f"The die shows {first:02}{cup.spare}, which has a row of its own: no modifiers, no more dice.")
        else:
            total = self._roll_on(cup) + case["net"]
            self._add_up(sum(cup.rolled), total)
        attack = self.lookup.locate(self.prepared).with_columns(total=total, unmodified=pl.lit(unmodified, pl.Int32))
        result = self.lookup.results(attack.lazy()).collect().row(0, named=True)
        self._read_the_table(result)
        criticals = self.lookup.criticals(result["top_set"], result["laps"], result["set"])
        if result.get("changed") or result.get("table_hits", result["hits"]) != result["hits"]:
            names = listing((step.name for step in self.rules.steps), "and")
            self.say(f"Your own rule ({names}) makes that {damage_words(result['hits'], criticals)}.")
        if case["ignores"] and result["hit"]:
            self.say(f"So large a creature ignores criticals up to {SEVERITIES[case['ignores'] - 2]}.")
        die = self._try_the_armor(result, cup)
        if die is not None and die > SIDES - case["faces"]:
            self.say(
                f"The armor takes the blow and loses {count(result['armor_damage'], 'point')}; the target is unhurt."
            )
            return Blow((), total=total, absorbed=True, armor_damage=result["armor_damage"], armor_die=die)
        sets = [self.lookup.critical_sets[number] for number in [result["top_set"]] * result["laps"] + [result["set"]]]
        wounds = roll_wounds(sets, cup, pull, self.rules)
        self.steps.extend(map(str, wounds))
        taken = damage_words(result["hits"], criticals)
        self.say(
            f"The target takes {taken}."
            if result["hits"] or criticals
            else "The target is unhurt."
            if result["hit"]
            else "The attack misses."
        )
        return Blow((), total=total, hits=result["hits"], criticals=criticals, armor_die=die, wounds=wounds)

    def _value(self, expression: pl.Expr) -> Any:
        return self.scenario.select(expression).item()

    def _bonus(self, name: str, total: int, parts: dict[str, pl.Expr]) -> str:
        values = {label: value for label, part in parts.items() if (value := self._value(part))}
        if set(values) <= {"bonus"} and sum(values.values()) == total:
            return f"{name} {_minus(total)}"
        rounded = "" if sum(values.values()) == total else ", rounded"
        return f"{name} {_minus(total)} ({', '.join(f'{label} {_signed(value)}' for label, value in values.items())}{rounded})"

    def _set_the_scene(self) -> None:
        case, weapon = self.case, self.case["weapon"]
        ob = self._bonus("OB", case["total_ob"], offense(self.given))
        db = self._bonus("DB", case["total_db"], defense.defense(self.given))
        self.say(f"{weapon[0].upper()}{weapon[1:]} against {armor.armor_name(case['at'])}, with {ob} against {db}.")
        self._explain_the_defense()
        if (feet := self._value(self.given("distance"))) is None or self._value(self.given.melee):
            return
        if case["in_range"]:
            system = "the range band gives" if self.rules.settings.range.system == "bands" else "the range modifier is"
            self.say(f"At {feet:,g} feet {system} {_signed(case['range_modifier'])}.")
        else:
            self.say(f"A target {feet:,g} feet away is out of this weapon's range, so there is no attack.")

    def _explain_the_defense(self) -> None:
        """Say why a shield or a parry does not count, and which skill does."""
        given, value = self.given, self._value
        if value(given("aware")) is False:
            foiled = "the defender is unaware of it"
        elif self.rules.settings.parry.timed:
            foiled = "it comes from the flank, the rear or by surprise"
        else:
            foiled = "it comes from the rear"
        if value(spells.at_static_target(given)):
            self.say("The target is static: prone or surprised, with no cover. His Quickness does not help him.")
        if value(given("shield")) and not value(defense.blocks(given)):
            self.say(
                f"The shield cannot meet this attack: {foiled if value(defense.foiled(given)) else 'it is a ball'}."
            )
        if value(defense.tries_to_parry(given) & ~defense.parries(given)):
            why = (
                "it is not a melee attack"
                if not value(given.melee)
                else "it is faster than the parry"
                if value(defense.too_slow(given))
                else foiled
            )
            self.say(f"The parry cannot meet this attack: {why}.")
        if "best skill" in defense.defense(given):
            skills = {
                name.title(): bonus
                for name, skill in defense.applying_skills(given).items()
                if (bonus := value(skill)) is not None
            }
            if skills:
                each = listing((f"{name} {_signed(bonus)}" for name, bonus in skills.items()), "and")
                best = max(skills, key=skills.__getitem__)
                self.say(
                    f"{each} apply, and only the best counts: {best}."
                    if len(skills) > 1
                    else f"Of the defense skills only {each} applies."
                )

    def _roll_on(self, cup: Cup) -> int:
        while cup.rolled[-1] >= self.rules.settings.attack.open_ended_from:
            cup.attack_die()
        roll, shown = sum(cup.rolled), " + ".join(f"{die:02}" for die in cup.rolled)
        again = f", which is open-ended, so roll again and add: {shown} = {roll}" if len(cup.rolled) > 1 else ""
        self.say(f"The die shows {cup.rolled[0]:02}{again}{cup.spare}.")
        return roll

    def _add_up(self, roll: int, total: int) -> None:
        case = self.case
        terms = {
            "OB": case["total_ob"],
            "DB": -case["total_db"],
            "range": case["range_modifier"],
            "modifier": case["modifier"],
        }
        added = added_words(terms)
        self.say(f"The total is {roll}{added} = {_minus(total)}." if added else f"The total is {total}.")

    def _cell(self, row: int) -> str:
        cell = self.table.cell(self.case["at"], row)
        return damage_words(cell.hits, criticals_of(cell.critical, self.case["weapon"], self.rules))

    def _read_the_table(self, result: dict[str, Any]) -> None:
        laps, row, at = result["laps"], result["row"], self.rules.settings.breaking.at
        if result["unmodified"]:
            self.say(f"That row gives {self._cell(row)}.")
            return
        rest = result["total"] - laps * at
        if laps:
            row_read = f"{result['top_row']}" + ", this attack's maximum" * (result["top_row"] < at)
            times, each = (f" {laps} times", ", each time") if laps > 1 else ("", "")
            self.say(f"It breaks {at}{times}. Read the table at {row_read}{each}: {self._cell(result['top_row'])}.")
            self.say(f"That leaves {result['total']} − {laps * at} = {rest}.")
        if row < rest:
            self.say(f"That is over this attack's maximum, so read the table at {row}: {self._cell(row)}.")
        elif row > max(rest, 0):
            self.say(f"That is below the table, so read its lowest ordinary row: {self._cell(row)}.")
        else:
            self.say(f"The table at {_minus(rest)} gives {self._cell(row)}.")

    def _try_the_armor(self, result: dict[str, Any], cup: Cup) -> int | None:
        """The armor's die, if it gets one."""
        if not result["hit"] or not self.case["faces"]:
            return None
        if not result["absorb"]:
            stops = self.case["stops"]
            worn = f"too worn to stop a critical worse than {SEVERITIES[stops - 1]}"
            self.say(f"The armor is {worn if stops > 0 else 'destroyed, and absorbs nothing'}.")
            return None
        die = cup.armor_die()
        bonus = self._value(armor.absorption_bonus(pl.col("at"), self.given("magic_armor"), self.rules))
        needed = self.rules.settings.armor.succeeds_on
        verdict = "enough" if die + bonus >= needed else "not enough"
        self.say(f"The armor rolls {die:02} + {_minus(bonus)} = {_minus(die + bonus)} and needs {needed}: {verdict}.")
        return die


def damage_words(hits: int, criticals: Iterable[str]) -> str:
    """
    >>> damage_words(74, ["ES", "ES"]), damage_words(1, ["BS", "AT"]), damage_words(0, [])
    ('74 hits and 2 E Slash criticals', '1 hit, a B Slash critical and an A Tiny critical', 'a miss')
    """
    words = [count(hits, "hit")] if hits else []
    for critical, times in Counter(criticals).items():
        article = "an" if critical[0] in "AE" else "a"
        words.append(
            f"{times} {spell_out(critical)} criticals" if times > 1 else f"{article} {spell_out(critical)} critical"
        )
    return listing(words, "and") or "a miss"


def added_words(terms: dict[str, int]) -> str:
    """What is added to a roll.

    >>> added_words({"OB": -2, "DB": -29, "range": 0, "modifier": 5})
    ' − 2 OB − 29 DB + 5 modifier'
    """
    return "".join(f" {'+' if value > 0 else '−'} {abs(value)} {name}" for name, value in terms.items() if value)


def _signed(value: float) -> str:
    return f"{value:+g}".replace("-", "−")


def _minus(value: int) -> str:
    return str(value).replace("-", "−")
