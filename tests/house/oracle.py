"""House rules played slowly, one roll at a time. Formulas are worked in fractions, and chances are summed in floats."""

from collections import Counter, defaultdict
from functools import cache, reduce
from itertools import product
from math import inf, prod

from tests import oracle
from tests.house.arithmetic import Formula, on_paper

EFFECTS = ("extra_hits", "stun", "no_parry", "must_parry", "bleed", "penalty")
WOUND = (*EFFECTS, "out", "death")
STAGES = {
    "bonuses": ("total_ob", "total_db", "range_modifier", "fumble"),
    "die": ("die",),
    "attack": ("hits",),
    "critical": ("severity", "critical", "added_severity", "added_critical"),
    "roll": ("critical_roll",),
    "effects": WOUND,
    "turn": ("initiative",),
    "outcome": (),
}
# What is first known at each stage after the bonuses.
KNOWN_FROM = {
    "outcome": {"roll", "fumbled", "missed"},
    "attack": {"total", "hits"},
    "critical": {"severity", "critical"},
    "roll": {"critical_roll"},
    "effects": set(WOUND),
    "turn": {"initiative"},
}
# The columns in which a trait's start finds each fact about a fighter. None has the attacker's last three.
FACTS = ("level", "co", "sd", "in_party", "ag", "qu", "at", "hit_points", "creature", "ignores")
FACT_COLUMNS = {
    "attacker": {name: f"attacker_{name}" for name in FACTS[:-3]},
    "target": {name: f"target_{name}" for name in FACTS[:4]} | {name: name for name in FACTS[4:]},
}
BOUNDS = {"fumble": (0, 100), "die": (1, 100), "severity": (0, 5), "critical_roll": (1, inf)}
BOUNDS |= dict.fromkeys(("hits", *EFFECTS), (0, inf)) | {"added_severity": (0, 5)}
ARMORS = ["none", "soft leather", "rigid leather", "chain", "plate"]
GRIPS = {2: "two hands", "pole": "pole arm"}
TYPES = oracle.TYPES
LETTERS = {name: letter for letter, name in TYPES.items()}
NUMBER_COLUMNS = (
    *("ob", "db", "modifier", "ranks", "distance", "lore", "attacker_st", "attacker_ag", "attacker_sd", "attacker_at"),
    *("own_hits_lost", "own_penalty", "own_parry_points", "hit_points", "qu", "ag", "intuition", "dodge_ranks"),
    *("parry_ranks", "shield_ranks", "parry_points", "parry_ob", "armor_quality", "armor_wear", "attacker_qu"),
    *("attacker_level", "target_level", "attacker_co", "target_co", "target_sd", "target_hits_lost"),
)
CHOICE_COLUMNS = ("attack_type", "own_parry", "position", "target_state", "creature", "cover", "shield", "parry")
NOT_GIVEN = {
    **dict.fromkeys(NUMBER_COLUMNS, 0),
    **dict.fromkeys(CHOICE_COLUMNS),
    **dict.fromkeys(("surprised", "ball_centre", "magic_armor", "ob_is_whole"), False),
    **dict.fromkeys(("attacker_in_party", "target_in_party"), False),
    "critical_code": None,
    "ignores": None,
    "material": "normal",
    "speed": "normal",
    "parry_speed": "normal",
    "parry_weapon": None,
    "aware": True,
    "round": 1,
    "hits_multiplier": 1,
    "activity": 100,
}
COUNTED = ("extra_hits", "out", "death", "stun", "bleed")
D100 = Formula("d100")
LATER_THAN_HITS = {"critical_roll", *WOUND}
LATER_THAN_TOTAL = {"hits", *STAGES["critical"], *LATER_THAN_HITS}
NO_DAMAGE, FUMBLE = (0, (), False, False, 0), (0, (), True, False, 0)


def kept(name, value):
    if isinstance(value, str):
        return value
    if name in ("out", "death"):
        return bool(value)
    if name == "parry_share":
        return oracle.F(min(max(oracle.nearest(100 * value), 0), 100), 100)
    low, high = BOUNDS.get(name, (-inf, inf))
    return min(max(value if type(value) is int else oracle.nearest(value), low), high)


def readable(s):
    """What every formula can read of a scenario."""
    values = NOT_GIVEN | {name: on_paper(value) for name, value in s.items() if value is not None}
    kind = oracle.WEAPONS[s["weapon"]].kind
    values.setdefault("category_ranks", values["ranks"])
    values.setdefault("size", "huge" if kind == "animal" else None)
    values.setdefault("degree", values.get("best_degree", 4) if kind == "martial" else 0)
    values.setdefault("best_degree", values["degree"] if kind == "martial" else 0)
    values.setdefault("parry_bonus", 5 if values["parry_weapon"] in (None, *oracle.GRIPS) else 0)
    return values | {
        "armor": ARMORS[(s["at"] - 1) // 4],
        "kind": "martial arts" if kind == "martial" else kind,
        "grip": GRIPS.get(oracle.GRIPS.get(s["weapon"]), "one hand"),
    }


class Rule:
    def __init__(self, written):
        numbers = {name: n["value"] if isinstance(n, dict) else n for name, n in written.get("numbers", {}).items()}

        def formulas(texts):
            return {name: Formula(str(text), numbers) for name, text in texts.items()}

        self.enabled = written.get("enabled", True)
        self.when, self.chance = (Formula(written.get(name, "1"), numbers) for name in ("when", "chance"))
        self.sets = {
            stage: formulas({name: written[name] for name in names if name in written})
            for stage, names in STAGES.items()
        }
        self.sets_traits = formulas({n: text for n, text in written.items() if n.startswith(("attacker_", "target_"))})
        given = {name: t if isinstance(t, dict) else {"start": t} for name, t in written.get("traits", {}).items()}
        self.starts = formulas({name: trait.get("start", 0) for name, trait in given.items()})
        self.lasts = {name: trait.get("lasts", "fight") for name, trait in given.items()}
        self.each_round = formulas(written.get("each_round", {}))
        self.round_when = self.each_round.pop("when", Formula("1"))

        stages = [stage for stage, sets in self.sets.items() if sets]
        if not stages:
            reads = {name for formula in (self.when, *self.sets_traits.values()) for name in formula.reads}
            stages = ["bonuses", *(stage for stage, names in KNOWN_FROM.items() if names & reads)][-1:]
        self.first, self.last = stages[0], stages[-1]

    def formulas(self, stages):
        return [formula for stage in stages for formula in self.sets[stage].values()] + (
            [self.when] if self.first in stages else []
        )


def read_rules(house):
    """Rules as `tune` takes them, in order. One that is off still gives its traits."""
    return tuple(map(Rule, house.values()))


def givers(rules):
    """For each trait, the rule that says how it starts and lasts: the last that gives it, of those that are on."""
    return {name: rule for rule in sorted(rules, key=lambda rule: rule.enabled) for name in rule.starts}


def starts(rules, facts):
    return {name: kept(name, rule.starts[name](facts)) for name, rule in givers(rules).items()}


def with_traits(values, rules):
    """A trait that is not given has its start."""
    for whose, columns in FACT_COLUMNS.items():
        facts = {"hit_points": 0, "creature": None, "ignores": None} | {n: values[c] for n, c in columns.items()}
        values = {f"{whose}_{name}": start for name, start in starts(rules, facts).items()} | values
    return values


def play_stage(stage, values, rules, changes=None, random=None, *, in_range=True):
    """The values after a stage, and the rules that are still in play: those whose `when` has not been false.

    What the rules change in traits is added to `changes`, if that is given. `random` rolls the dice of initiative.
    """
    in_play = []
    for rule in rules:
        if rule.first == stage and not rule.when(values):
            continue
        in_play.append(rule)
        if changes is not None and rule.last == stage:
            for name, formula in rule.sets_traits.items():
                changes[name] += kept(name, formula(values)) - values[name]
        if rule.sets[stage] and stage != "die":
            sets = rule.sets[stage]
            after = values | {name: kept(name, formula.rolled(values, random)) for name, formula in sets.items()}
            values = whole_wound(values, after, sets) if stage == "effects" else after
            if stage == "roll":
                values["critical_roll"] = min(values["critical_roll"], oracle.last_row(values))
            values = values if in_range else values | {"range_modifier": 0}
            if values.get("severity") == 0:
                # What was added to a dropped critical still meets the rules that have yet to act on one.
                later = rules[rules.index(rule) + 1 :]
                return values, (*in_play, *(each for each in later if each.first != stage))
    return values, tuple(in_play)


def whole_wound(before, after, sets):
    """What follows from a change to a wound, which these formulas made."""
    if after["stun"] < before["stun"] and "no_parry" not in sets:
        after = after | {"no_parry": min(after["no_parry"], after["stun"])}
    made_false = "out" in sets and not after["out"] and (before["out"] or "out" not in sets["out"].reads)
    return after | ({"death": False} if made_false else {"out": after["out"] or after["death"]})


class Critical:
    """One critical after the rules on its severity, and its target's code, which takes `less` off its roll."""

    def __init__(self, name, less, values, rules):
        self.name, self.less, self.rules = name, less, rules
        self.values = values | {"severity": "ABCDE".index(name[0]) + 1}
        self.column = oracle.column_read(name, values)

    def rolled(self, die, changes=None):
        values, rules = play_stage("roll", self.values | {"critical_roll": die}, self.rules, changes)
        row = min(max(values["critical_roll"] - self.less, 1), oracle.last_row(values))
        return values | {"critical_roll": row}, rules

    def roll(self, die):
        return self.rolled(die)[0]["critical_roll"]

    def effects(self, die, fell, changes=None):
        """What the rules, and then the target, make of the wound that the table gave, after this die."""
        return self.effects_after(*self.rolled(die, changes), fell, changes)

    def effects_after(self, values, rules, fell, changes=None):
        wound, _ = play_stage("effects", values | {"out": False, "death": False} | fell, rules, changes)
        wound = whole_wound(wound, wound | {name: 0 for name in fell if oracle.is_immune(values, name)}, {})
        return {name: wound[name] for name in fell}


class Attack:
    """One scenario under some house rules. `shown` has columns that formulas read in place of the scenario's.

    Every chance has come up, but those of the `unlucky` rules. `changes` has what the bonuses and the die did to
    traits, and the later stages add to it if they are handed it.
    """

    def __init__(self, s, column, layers, rules, shown=None, unlucky=()):
        self.s, self.column, self.layers, self.all_rules, self.shown = s, column, layers, rules, shown
        self.bonuses, self.changes = oracle.bonuses(s, layers), Counter()
        self.given = with_traits(readable(s | (shown or {})), rules)
        values = self.given | self.bonuses | {"fumble": oracle.fumble_range(s, layers)}
        values["range_modifier"], in_range = values["range_modifier"] or 0, values["in_range"]
        rules = [rule for rule in rules if rule.enabled and rule not in unlucky]
        values, rules = play_stage("bonuses", values, rules, self.changes, in_range=in_range)
        self.values, self.rules = play_stage("die", values, rules, self.changes)
        self.bonuses |= {name: values[name] for name in ("total_ob", "total_db")}
        if in_range:
            net = values["total_ob"] - values["total_db"] + values["range_modifier"] + values["modifier"]
            self.bonuses |= {"range_modifier": values["range_modifier"], "net": net}
        self.net, self.fumble = self.bonuses["net"], self.values["fumble"]
        dice = [rule.sets["die"]["die"] for rule in self.rules if rule.sets["die"]]
        self.die = dice[-1] if dice else D100

    def first_die(self, faces):
        """Its value when the formula's dice show these faces."""
        return kept("die", self.die(self.values | dict(enumerate(faces))))

    def chances(self):
        return {rule: min(max(rule.chance(self.given), 0), 1) for rule in self.all_rules if rule.enabled}

    def without(self, unlucky):
        """The attack when these rules' chances have not come up."""
        return Attack(self.s, self.column, self.layers, self.all_rules, self.shown, unlucky) if unlucky else self

    def ways(self):
        """Each way that the rules' chances can fall: (the attack, its chance)."""
        ways = [((), 1)]
        for rule, chance in self.chances().items():
            ways = [way for rules, p in ways for way in ((rules, p * chance), ((*rules, rule), p * (1 - chance)))]
        return [(self.without(unlucky), float(p)) for unlucky, p in ways if p]

    def initiative(self, rolled, random, changes):
        """No blow has been struck yet, so a `when` that would wait for one is judged now."""
        rules = [rule for rule in self.rules if rule.last == "turn"]
        rules = [rule for rule in rules if rule.first in ("bonuses", "die", "turn") or rule.when(self.values)]
        return play_stage("turn", self.values | {"initiative": rolled}, rules, changes, random)[0]["initiative"]

    def read(self, first, more):
        """The total and the cells that it reads. `more` is the sum of the later dice."""
        if first in self.column.unmodified:
            return first, (self.column.unmodified[first],)
        total = first + more + self.net
        return total, tuple(oracle.look_up(self.s, self.column, total, self.layers))

    def roll(self, first, more):
        return first if first in self.column.unmodified else first + more

    def end(self, roll, *, fumbled=False, missed=False):
        """Add to `changes` what the rules make of how the attack has ended."""
        ending = {"roll": roll, "fumbled": fumbled, "missed": missed}
        play_stage("outcome", self.values | ending, self.rules, self.changes)

    def damage(self, roll, total, cells, rules, changes=None):
        """The hits, and for each cell its criticals, before armor."""
        if not oracle.is_hit(cells):
            return 0, [[] for _ in cells]
        values = self.values | {"roll": roll, "total": total, "hits": oracle.table_hits(self.s, cells)}
        values, rules = play_stage("attack", values, rules, changes)

        def changed(cell):
            for letter, kind in oracle.split(cell, self.s):
                own = values | {"severity": "ABCDE".index(letter) + 1, "critical": TYPES[kind]}
                own |= {"added_severity": 0, "added_critical": TYPES[kind]}
                own, in_play = play_stage("critical", own, rules, changes)
                for which in ("", "added_"):
                    severity, name = own[f"{which}severity"], own[f"{which}critical"]
                    if severity and (felt := oracle.on_the_target(" ABCDE"[severity] + LETTERS[name], self.s)):
                        yield Critical(*felt, own | {"critical": name}, in_play)

        # A cell that is read again does the same again, so it is played again only to count its changes to traits.
        by_cell = {cell: list(changed(cell)) for cell in (set(cells) if changes is None else cells)}
        return values["hits"], [by_cell[cell] for cell in cells]

    def endings(self, cells, hits, criticals):
        """The result and its chance if the blow gets through, and if the armor takes it."""
        names = [critical.name for of_cell in criticals for critical in of_cell]
        return oracle.against_armor(self.s, hits, names, oracle.is_hit(cells), self.layers)

    def blows(self, table):
        """Each way that the attack can go: its chance, its result, whether it hit, and what each cell's criticals do.

        `table(kind, column, row)` gives the wounds of a roll, each as (its chance, its effects).
        """
        if not self.bonuses["in_range"]:
            yield 1.0, NO_DAMAGE, False, []
            return
        for attack, p_way in self.ways():
            (p_fumble, readings), wounds = attack.readings(), Wounds(attack, table)
            yield p_way * p_fumble, FUMBLE, False, []
            for roll, total, cells, p in readings:
                hits, criticals = attack.damage(roll, total, cells, attack.rules)
                (through, p_through), (absorbed, p_absorbed) = attack.endings(cells, hits, criticals)
                of_cells = [wounds.of_cell(each) for each in criticals]
                yield p_way * p * float(p_through), through, oracle.is_hit(cells), of_cells
                yield p_way * p * float(p_absorbed), absorbed, True, []

    def odds(self, table):
        """Every result column, with `variance` for the square of `sd_hits`, and the chance of each outcome."""
        results, sums = defaultdict(float), defaultdict(float)
        for p, result, is_hit, of_cells in self.blows(table):
            results[result] += p
            sums["p_hit"] += p * is_hit
            for measure, name in (("p_stun", "stun"), ("p_out", "out"), ("p_kill", "death")):
                sums[measure] += p * (1 - prod(each.chance_of_none(name) for each in of_cells))
            for measure, name in (("mean_bleed", "bleed"), ("mean_stun", "stun"), ("mean_total_hits", "extra_hits")):
                sums[measure] += p * sum(each.mean(name) for each in of_cells)
            sums["mean_total_hits"] += p * result[0]
        results = {result: p for result, p in results.items() if p}
        return self.bonuses | oracle.summary(results) | sums, results

    def harm(self, table):
        """The chance of each number of hits, with the criticals'. One that fells the target counts as all of his."""
        most = self.values["hit_points"]
        blows = mixed(
            (p, {(hits, *of_cells) if hits < most else (most,): 1}) for p, (hits, *_), _, of_cells in self.blows(table)
        )
        return mixed(
            (p, added([{hits: 1}, *(each.harm(most) for each in of_cells)], most))
            for (hits, *of_cells), p in blows.items()
        )

    def readings(self):
        """The chance of a fumble, and each (roll, total, cells, chance). One total stands for all that act alike."""
        faces = Counter(map(self.first_die, product(*(range(1, sides + 1) for sides in self.die.dice))))
        first = {die: ways / faces.total() for die, ways in faces.items()}
        rolls = defaultdict(float)
        for die, p in first.items():
            if die > self.fumble and die >= 96 and die not in self.column.unmodified:
                for more, chance in open_roll().items():
                    rolls[0, die + more] += p * chance
            elif die > self.fumble:
                rolls[die, 0] += p
        likeness = Likeness(self.rules, ("attack", "critical", "roll", "effects"), {"roll", "total"}, LATER_THAN_TOTAL)
        alike = {}
        for dice, p in rolls.items():
            roll, (total, cells) = self.roll(*dice), self.read(*dice)
            seen = likeness.of(self.values | {"roll": roll, "total": total})
            alike.setdefault((cells, seen), [roll, total, cells, 0.0])[-1] += p
        return sum(p for die, p in first.items() if die <= self.fumble), list(alike.values())


@cache
def open_roll():
    return {roll: float(p) for roll, p in oracle.open_roll().items()}


class Likeness:
    """All that some stages can tell of the names in `reading`. It only saves playing the same rolls over again."""

    def __init__(self, rules, stages, reading, unknown):
        formulas = [formula for rule in rules for formula in rule.formulas(stages)]
        self.pieces = [piece for formula in formulas for piece in formula.pieces(reading, unknown)]

    def of(self, values):
        try:
            return tuple(piece(values) for piece in self.pieces)
        except ZeroDivisionError:  # The piece is on a side that may not be taken, so these values stand alone.
            return object()


def mixed(ways):
    """The chance of each result, from (the chance of a way, the chance of each result that way)."""
    found = Counter()
    for p, results in ways:
        for result, chance in results.items():
            found[result] += p * chance
    return found


def added(parts, most):
    """The chance of each sum of independent parts, which stops at `most`."""

    def add(sums, part):
        found = Counter()
        for (a, p), (b, q) in product(sums.items(), part.items()):
            found[min(a + b, most)] += p * q
        return found

    return reduce(add, parts, {0: 1})


class Wounds:
    """What criticals do, over all their dice."""

    def __init__(self, attack, table):
        self.table, self.share_a_die = table, oracle.share_a_roll(attack.s)
        self.rolls = oracle.critical_rolls(attack.s.get("creature"))
        self.likeness = Likeness(attack.rules, ("roll", "effects"), {"roll", "total", "hits"}, LATER_THAN_HITS)
        self.by_die, self.by_cell = {}, {}

    def of_cell(self, criticals):
        keys = tuple((each.name, each.less, each.rules, self.likeness.of(each.values)) for each in criticals)
        if keys not in self.by_cell:
            for key, critical in zip(keys, criticals, strict=True):
                if key not in self.by_die:
                    self.by_die[key] = list(self.of_dice(critical))
            self.by_cell[keys] = self.together([self.by_die[key] for key in keys])
        return self.by_cell[keys]

    def of_dice(self, critical):
        """For each die, the chance of each wound, of which only what the odds count is kept."""
        by_row = {}
        for die in self.rolls:
            values, rules = critical.rolled(die)
            if (key := (values["critical_roll"], rules)) not in by_row:
                by_row[key] = mixed(
                    (p, {tuple(map(critical.effects_after(values, rules, wound).get, COUNTED)): 1})
                    for p, wound in self.table(*critical.column, values["critical_roll"])
                )
            yield by_row[key]

    def together(self, criticals):
        if self.share_a_die and len(criticals) > 1:
            return Cell(list(zip(self.rolls.values(), zip(*criticals, strict=True), strict=True)))
        return Cell([(1, [mixed(zip(self.rolls.values(), dice, strict=True)) for dice in criticals])])


class Cell:
    """The criticals of one cell. `ways` has (a chance, the wounds of each critical), and in a way they are independent."""

    def __init__(self, ways):
        self.ways = ways
        self.mean, self.chance_of_none, self.harm = cache(self._mean), cache(self._chance_of_none), cache(self._harm)

    def _mean(self, name):
        place = COUNTED.index(name)
        return sum(p * q * wound[place] for p, each in self.ways for wounds in each for wound, q in wounds.items())

    def _chance_of_none(self, name):
        def spared(wounds):
            return sum(q for wound, q in wounds.items() if not wound[COUNTED.index(name)])

        return sum(p * prod(map(spared, each)) for p, each in self.ways)

    def _harm(self, most):
        def hits(wounds):
            return mixed((q, {most if out else extra_hits: 1}) for (extra_hits, out, *_), q in wounds.items())

        return mixed((p, added(map(hits, each), most)) for p, each in self.ways)


def with_dice(criticals, critical_dice, share_a_die):
    """Each critical with its roll, in the order in which they are read."""
    dice = iter(critical_dice)
    for of_cell in criticals:
        for place, critical in enumerate(of_cell):
            if not (place and share_a_die):
                roll = die = next(dice)
                while critical.values["creature"] and die >= 96:
                    die = next(dice)
                    roll += die
            yield critical, roll
