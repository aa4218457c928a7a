"""Tell one fight in words, from its chronicle."""

from collections.abc import Iterator, Sequence

from rmlab.core.engine.pipeline.runner import LogEntry
from rmlab.core.engine.sample.blow import Wound
from rmlab.core.rules.rmss.encounter import FRONT, POSITIONS
from rmlab.core.rules.rule import Row
from rmlab.core.rules.stages import Stage
from rmlab.core.tables import fumbles
from rmlab.errors import listing
from rmlab.fight.arena import Arena
from rmlab.fight.fixed.attacks import BACK_LINE
from rmlab.fight.play.chronicle import Entry, Event, Fumbled, Happening, Ruled, Status, Struck
from rmlab.fight.play.course import Played
from rmlab.fight.play.state import CAUSES, FLED, STANDING
from rmlab.fight.replay_obs import ObTeller
from rmlab.fight.replay_rules import RuleTeller
from rmlab.fighters.arms import FISTS
from rmlab.words import added_words, count

_PLAIN = {
    Happening.LOADS: "{name} is loading.",
    Happening.DRAWS_BREATH: "{name} has no breath ready.",
    Happening.IS_STUNNED: "{name} is stunned.",
    Happening.IS_STUNNED_WITH_NO_PARRY: "{name} is stunned, and cannot parry.",
    Happening.CANNOT_PARRY: "{name} cannot parry.",
    Happening.HAS_NO_TIME: "{name} has too little of the round left to attack.",
    Happening.IS_CAUGHT_DRAWING: "{name} was still drawing, and will need part of a free round to be ready to strike.",
    Happening.HAS_PARRIED: "{name} has already parried, and so has no second choice.",
    Happening.MUST_PARRY: "{name} can only defend.",
    Happening.RECOVERS: "{name} is getting over the fumble.",
    Happening.HOLDS_BACK: "{name} only parries.",
    Happening.GETS_AWAY: "{name} gets away.",
    Happening.FINDS_NO_ROOM: "{name} can reach no foe.",
    Happening.SIDES_CLOSE: "the sides meet.",
    Happening.TIRES: "{name} is tiring, and fights at −{number} from now on.",
}
# These are told in one line for all to whom they happen at once.
_TOGETHER = {
    Happening.HESITATES: "{names} {are} too surprised to act.",
    Happening.IS_EXPOSED: "{names} {are} not sheltered by a front line.",
    Happening.IS_SHELTERED: "the front line now shelters {names}.",
    Happening.WAITS: "{names} {are} waiting, with no foe in reach.",
    Happening.FALLS_BEHIND: "{names} {are} left behind.",
    Happening.CATCHES_UP: "{names} {are} catching up.",
}
# What a creature does, where the name of its table would read badly.
_ANIMAL_ATTACKS = {
    "beak/pincher": "a beak or pincer",
    "brawling": "a brawling blow",
    "claw/talon": "a claw",
    "fall/crush": "a crush",
    "horn/tusk": "a horn",
    "knockdown": "a bash",
    "tiny": "a tiny attack",
    "trample/stomp": "a trample",
}
# How bleeding is told of one who lives through it, and of one who does not.
_BLEEDING = {
    Happening.BLEEDS: ("{name} bleeds {hits}.", "{name} bleeds out."),
    Happening.BLEEDS_IN_FLIGHT: (
        "once away, {name} bleeds {hits} while stanching the wounds.",
        "once away, {name} bleeds out.",
    ),
    Happening.BLEEDS_UNTIL_TENDED: ("{name} bleeds {hits}, and is tended.", "{name} bleeds out before help comes."),
    Happening.BLEEDS_UNTENDED: ("nobody tends {name}, who bleeds out.",) * 2,
}
_ENDINGS = {
    "the round limit": "at the round limit",
    "started down": "as a side started down",
    "fleeing": "as the last one flees",
}
_AFTERWARDS = (Happening.BLEEDS_UNTIL_TENDED, Happening.BLEEDS_UNTENDED)


class Replay:
    """The teller of one fight. It follows who has fallen and died so far, so as to say each once."""

    def __init__(self, arena: Arena, names: Sequence[str], played: Played) -> None:
        self._arena, self._names, self._played = arena, names, played
        starts_down = played.before.hits[0] >= arena.roster.hit_points[: len(names)]
        self._down, self._dead = starts_down.tolist(), played.before.dead[0].tolist()
        self._preparing = [False] * len(names)

    def steps(self, chronicle: Sequence[Entry]) -> tuple[str, ...]:
        """Write a line for each thing that happened, and one for how the fight ended."""
        steps = [f"{name} starts down." for name, down in zip(self._names, self._down, strict=True) if down]
        blows = self._blows([entry for entry in chronicle if isinstance(entry, Struck)])
        for entry in chronicle:
            if isinstance(entry, Struck):
                steps += next(blows)
            elif isinstance(entry, Fumbled):
                steps[-1] += f" {self._fumble(entry)}"
            elif isinstance(entry, Ruled):
                steps += self._ruled(entry)
            else:
                steps += self._events(entry)
        return (*steps, self._verdict())

    def _blows(self, blows: Sequence[Struck]) -> Iterator[list[str]]:
        """Tell each blow in turn. Before a fighter's first with a weapon comes what his tactic does to his OB."""
        roster, obs = self._arena.roster, ObTeller(self._arena.scenarios, [each.situations for each in blows])
        leads: set[str] = set()
        dice = [self._first_die(each) for each in blows]
        for number, struck in enumerate(blows):
            situation = {name: values.tolist()[0] for name, values in vars(struck.situations).items()}
            blow, lines = situation | struck.blows.row(0, named=True) | {"parry_db": obs.parried[number]}, []
            if (usual := obs.usual(number)) and (lead := f"{self._whose_ob(blow)} is {usual}.") not in leads:
                leads.add(lead)
                lines.append(lead)
            # A house rule's die that is rolled for every blow is told once.
            if dice[number] and (number == 0 or len(set(dice)) > 1):
                lines.append(dice[number])
            lines.append(f"{self._attack(blow)}, {self._outcome(blow, struck, obs.rolled(number, blow['ob']))}")
            when = (
                f"{blow['time'] * roster.rules.settings.clock.tick:g} s" if roster.clocked else f"Round {blow['round']}"
            )
            yield [f"{when}: {line}" for line in lines]

    def _first_die(self, struck: Struck) -> str:
        """Say what a house rule had rolled in place of a blow's first die, if anything."""
        scenarios = self._arena.scenarios
        if not scenarios.pipeline.dice:
            return ""
        _, cases, case = scenarios.prepared(struck.situations, None)
        return next(
            (die.words for die in scenarios.pipeline.dice[::-1] if cases.frame[case].select(die.applies).item()), ""
        )

    def _whose_ob(self, blow: Row) -> str:
        """Name an attacker's OB. Those who are alike in every way share one name for it."""
        fighter = self._arena.fighters[blow["attacker"]]
        who = f"each {fighter.name}" if self._arena.fighters.count(fighter) > 1 else self._names[blow["attacker"]]
        return f"{who}'s OB with {self._weapon(blow['attack'])}"

    def _outcome(self, blow: Row, struck: Struck, how: str) -> str:
        """Tell how a blow's total adds up, and what came of it. `how` tells its OB, if that is not his usual one."""
        settings, target = self._arena.rules.settings, blow["target"]
        self._preparing[blow["attacker"]] = False
        rules = self._rules(
            struck.log,
            blow["attacker"],
            target,
            weapon=self._arena.roster.attacks.arms[blow["attack"]].weapon,
            roll=blow["roll"],
        )
        if blow["fumble"]:
            return " ".join([f"rolls {blow['roll']:02} and fumbles.", *rules.of_the_attack()])
        terms = {
            f"OB ({how})" if how else "OB": blow["ob"],
            self._defense(blow): -blow["db"],
            "range": blow["range_modifier"],
        }
        penalties = {
            "for a second choice": -settings.fight.second_choice * blow["second_choice"],
            "for going round": -settings.encounter.going_round * blow["going_round"],
            "for shooting into a melee": -settings.fight.into_melee * blow["into_melee"],
        }
        terms |= penalties | {"from the last critical": blow["modifier"] - sum(penalties.values())}
        summed = blow["total"] == blow["roll"] + sum(terms.values())
        # An OB that has come to nothing is still told, with the reason.
        nothing = f" + 0 OB ({how})" if how and not blow["ob"] else ""
        # So is the DB of one who has a shield, to say whether it met the blow.
        no_db = f" − 0 {self._defense(blow)}" if not blow["db"] and self._arena.fighters[target].shield else ""
        roll = (
            f"{blow['roll']}{nothing}{added_words(terms)}{no_db} = {blow['total']}"
            if summed
            else f"an unmodified {blow['roll']}"
        )
        result = count(blow["hits"], "hit") if blow["hit"] else "a miss"
        if blow["hits"] and (multiplier := self._arena.roster.attacks.arms[blow["attack"]].hits_multiplier):
            result += f" with its ({multiplier}D)"
        armor_roll = f"on a roll of {blow['armor_die']:02} (it needs {blow['armor_needs']:02})"
        if blow["absorbed"]:
            result = f"the armor takes it {armor_roll}, and loses {count(blow['armor_damage'], 'point')}"
        elif blow["armor_die"]:
            result += f", as the armor fails {armor_roll}"
        wounds = [Wound.in_row(struck.wounds, row) for row in range(len(struck.wounds.attack))]
        sentences = [f"and rolls {roll.replace('-', '−')}: {result}.", *rules.of_the_attack()]
        sentences += [sentence for row, wound in enumerate(wounds) for sentence in rules.of_a_wound(wound, row)]
        if self._preparing[target] and not blow["down"] and any(wound.stun for wound in wounds):
            self._preparing[target] = False
            sentences.append("The stun undoes the spell that was being prepared.")
        if blow["hits"] or wounds:
            sentences.append(f"{self._names[target]} {self._harm(target, blow['taken'], blow['down'], blow['dead'])}.")
        return " ".join(sentences)

    def _attack(self, blow: Row) -> str:
        """Say who does what to whom."""
        attacks = self._arena.roster.attacks
        arm, attacker, target = attacks.arms[blow["attack"]], self._names[blow["attacker"]], self._names[blow["target"]]
        away = f" from {blow['feet']:g} feet" if blow["feet"] else ""
        side = "" if blow["position"] == FRONT else f" from the {POSITIONS[blow['position']]}"
        goes_round = " goes round," if blow["going_round"] else ""
        if attacks.is_ball[blow["attack"]] and not blow["at_the_centre"]:
            return f"{attacker} catches {target} too in the {arm.weapon}"
        if arm.innate == "breath":
            return f"{attacker}{goes_round} breathes {arm.weapon.removesuffix(' bolt')} at {target}{away}{side}"
        if arm.is_spell:
            return f"{attacker}{goes_round} casts the {arm.weapon} at {target}{away}{side}"
        if arm.thrown:
            return f"{attacker} throws the {arm.weapon} at {target}{away}"
        if arm.shoots:
            return f"{attacker} {'hurries a shot' if blow['busy'] else 'shoots'} at {target}{away}"
        state = "the stunned " if blow["stunned"] else ""
        return f"{attacker}{goes_round} attacks {state}{target}{side} with {self._weapon(blow['attack'])}"

    def _defense(self, blow: Row) -> str:
        """Name the DB, with what went into it that does not meet every blow."""
        parts = ["parrying"] if blow["parry_db"] else []
        if self._arena.fighters[blow["target"]].shield:
            parts.append("with shield" if blow["shield"] else "past the shield")
        return f"DB ({', '.join(parts)})" if parts else "DB"

    def _weapon(self, attack: int) -> str:
        arm = self._arena.roster.attacks.arms[attack]
        if arm.weapon == FISTS and not arm.is_main:
            return "bare fists"
        if arm.settings.kind == "animal":
            return _ANIMAL_ATTACKS.get(arm.weapon, f"a {arm.weapon}")
        return arm.weapon if arm.settings.kind == "martial arts" else f"the {arm.weapon}"

    def _harm(self, seat: int, hits: int, down: int, dead: bool) -> str:
        """Say what has become of him, without his name."""
        news = [f"has taken {hits} of {self._arena.fighters[seat].hit_points}"]
        if down not in (STANDING, FLED) and not self._down[seat]:
            news.append(f"is down from {CAUSES[down]}")
        if down == FLED and hits >= self._arena.roster.hit_points[seat] and not dead:
            news.append("then passes out")
        if dead and not self._dead[seat]:
            news.append("is dead or dying")
        self._down[seat], self._dead[seat] = down != STANDING, dead
        return listing(news, "and")

    def _fumble(self, fumbled: Fumbled) -> str:
        """Tell what a fumble cost."""
        effects, status = fumbled.effects[0].tolist(), fumbled.status
        words = {
            fumbles.LOST_ROUNDS: f"no attack for {count(effects[fumbles.LOST_ROUNDS], 'round')}",
            fumbles.STUN: f"stunned for {count(effects[fumbles.STUN], 'round')}",
            fumbles.NO_PARRY: f"no parry for {count(effects[fumbles.NO_PARRY], 'round')}",
            fumbles.HITS: f"{count(effects[fumbles.HITS], 'hit')} to himself",
            fumbles.SEVERITY: "a critical on himself",
            fumbles.OUT: "out of the fight",
        }
        costs = [cost for effect, cost in words.items() if effects[effect]]
        sentences = [f"The fumble rolls {fumbled.rolls[0]:02}: {listing(costs, 'and') or 'nothing more comes of it'}."]
        if fumbled.wounds:
            sentences += [str(Wound.in_row(fumbled.wounds, row)) for row in range(len(fumbled.wounds.attack))]
        if effects[fumbles.HITS] or effects[fumbles.SEVERITY] or status.down[0]:
            sentences.append(self._state_of(status, 0))
        return " ".join(sentences)

    def _rules(self, log: Sequence[LogEntry] | None, attacker: int, target: int, **more: object) -> RuleTeller:
        names = {"attacker": self._names[attacker], "target": self._names[target]}
        return RuleTeller(self._arena.scenarios.pipeline, log, names | more)

    def _ruled(self, ruled: Ruled) -> Iterator[str]:
        """Tell what house rules did to each fighter at the start of a round, or to his initiative."""
        seats, others = ruled.status.seat.tolist(), ruled.others.seat.tolist()
        lines: list[list[str]] = []
        # One whose hits several deeds have changed has his total told once, after the last of them.
        totals: dict[int, tuple[list[str], Status, int]] = {}
        for row, (seat, other) in enumerate(zip(seats, others, strict=True)):
            target = seat if ruled.stage is Stage.ROUND else other
            rules = self._rules(ruled.log, seat, target, patient=self._names[other])
            if sentences := rules.sentences([ruled.stage], row):
                lines.append(sentences)
                if self._preparing[seat] and rules.has_changed("action", row):
                    self._preparing[seat] = False
                    sentences.append("The spell that was being prepared is lost.")
                if self._has_fallen(ruled.status, row) or rules.has_changed("hits_taken", row):
                    totals[seat] = sentences, ruled.status, row
                if rules.has_changed("patient_hits_taken", row) or rules.has_changed("patient_stun", row):
                    totals[other] = sentences, ruled.others, row
        for sentences, status, row in totals.values():
            sentences.append(self._state_of(status, row))
        return (f"Round {ruled.round}: {' '.join(sentences)}" for sentences in lines)

    def _has_fallen(self, status: Status, row: int) -> bool:
        """Say whether one is down, and that has not been told yet."""
        return bool(status.down[row]) and not self._down[status.seat[row]]

    def _state_of(self, status: Status, row: int) -> str:
        """Say in a sentence what has become of one fighter."""
        seat = int(status.seat[row])
        harm = self._harm(seat, int(status.hits[row]), int(status.down[row]), bool(status.dead[row]))
        return f"{self._names[seat]} {harm}."

    def _events(self, event: Event) -> Iterator[str]:
        when = "After the fight" if event.happening in _AFTERWARDS else f"Round {event.round}"
        status = event.status
        if event.happening in _TOGETHER:
            names = [self._names[seat] for seat in status.seat]
            yield f"{when}: {_TOGETHER[event.happening].format(names=listing(names, 'and'), are=_is(names))}"
            return
        for row, (seat, number) in enumerate(zip(status.seat.tolist(), event.number.tolist(), strict=True)):
            if event.happening in _BLEEDING:
                if self._down[seat] and seat >= self._arena.allies and not status.dead[row]:
                    continue  # A fallen foe's bleeding matters only if it kills him.
                words = _BLEEDING[event.happening][bool(status.dead[row])]
                bleeding = words.format(name=self._names[seat], hits=count(number, "hit"))
                yield f"{when}: {bleeding} {self._state_of(status, row)}"
            else:
                yield f"{when}: {self._event(event.happening, seat, number)}"

    def _event(self, happening: Happening, seat: int, number: int) -> str:
        """Tell something other than a blow or bleeding that happened to one fighter."""
        name, roster = self._names[seat], self._arena.roster
        match happening:
            case Happening.CHANGES_WEAPONS:
                self._preparing[seat] = False
                held, wanted = roster.attacks.arms[roster.attacks.shot[seat]], roster.attacks.arms[number]
                if held.settings.kind == "missile" and wanted.settings.kind == "melee":
                    return f"{name} drops the {held.weapon}, and draws the {wanted.weapon}."
                return f"{name} changes to {self._weapon(number)}."
            case Happening.GROPES_FOR_A_WEAPON:
                self._preparing[seat] = False
                return f"{name} gets a hand on {self._weapon(number)}, and will need part of a free round to ready it."
            case Happening.HAS_NO_TIME if number:
                return f"{name} has too little of the round left to attack, after changing weapons."
            case Happening.RUNS_OUT:
                spent = "" if roster.throws[seat] else " has no spells left, and"
                return f"{name}{spent} changes to {self._weapon(number)}."
            case Happening.PREPARES:
                self._preparing[seat] = True
                return f"{name} prepares a spell ({number} of {count(int(roster.prepare[seat]), 'round')})."
            case Happening.IS_SURPRISED:
                allies = self._arena.allies
                side = self._names[:allies] if seat < allies else self._names[allies:]
                return f"{listing(side, 'and')} {_is(side)} taken by surprise."
            case Happening.GETS_AWAY if number:
                return f"{name} was already running when stunned, and staggers away."
            case Happening.GETS_UP:
                self._down[seat] = False
                return f"{name} comes round, and gets up."
            case Happening.CANNOT_FOLLOW:
                return f"{name}'s full attack cannot follow {self._names[number]}."
            case Happening.LOSES_HIS_FOE:
                return f"{self._names[number]} is down before {name} can attack."
            case Happening.CANNOT_PARRY if not roster.rules.settings.wounds.no_parry_attacks:
                return f"{name} can neither parry nor attack."
            case Happening.SIDES_PART:
                return f"those who still stand are {roster.ranges.apart[BACK_LINE + number]:g} feet apart."
            case Happening.SIDES_CLOSE if number:
                return f"the sides close to {roster.ranges.apart[BACK_LINE + number]:g} feet."
        return _PLAIN[happening].format(name=name, number=number)

    def _verdict(self) -> str:
        """Say who won, how, and who died."""
        end, allies = self._played.fights.row(0, named=True), self._arena.allies
        is_dead = dict(zip(self._names, self._played.after.dead[0].tolist(), strict=True))
        side = self._names[:allies] if end["result"] > 0 else self._names[allies:]
        fled = [name for name, has in zip(self._names, self._played.fled[0], strict=True) if has and not is_dead[name]]
        down = [
            name for name, fell in zip(self._names, self._played.down[0], strict=True) if fell and not is_dead[name]
        ]
        winners = [name for name in side if not is_dead[name] and name not in fled]
        winners = [name for name in winners if name not in down] or winners
        dead = [name for name in is_dead if is_dead[name]]
        how = f"after {count(end['rounds'], 'round')}, {_ENDINGS.get(end['ending'], 'by ' + end['ending'])}"
        if not end["result"]:
            verdict = f"It is a draw {how}"
        elif winners:
            verdict = f"{listing(winners, 'and')} {'wins' if len(winners) == 1 else 'win'} {how}"
        else:
            verdict = f"The fight is won {how}, but no winner lives"
        toll = f"{listing(dead, 'and')} {_is(dead)} dead or dying" if dead else "Nobody dies"
        sentences = [verdict, toll]
        # In a duel it goes without saying that the loser is down.
        if down and len(self._names) > 2:
            sentences.append(f"{listing(down, 'and')} {_is(down)} only down")
        if fled:
            sentences.append(f"{listing(fled, 'and')} fled")
        return ". ".join(sentences) + "."


def _is(names: Sequence[str]) -> str:
    return "is" if len(names) == 1 else "are"
