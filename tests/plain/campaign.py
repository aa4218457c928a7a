"""One fight, and fights in a row."""

from tests import oracle
from tests.plain.clock import FightOnTheClock
from tests.plain.person import Person
from tests.plain.rounds import FightInRounds


def play(game, people, random, distance, rounds, surprised):
    kind = FightOnTheClock if game.on_the_clock else FightInRounds
    return kind(game, people, random, distance, surprised).play(rounds)


def skirmish(game, side, foes, random, distance=0, rounds=100, surprised=None):
    """The fight when it is over, and its people in the order in which they were given."""
    people = [Person(fighter, 0, game) for fighter in side] + [Person(fighter, 1, game) for fighter in foes]
    return play(game, people, random, distance, rounds, surprised), people


def rested(person, heal, mend):
    """The same character at the start of his next encounter."""
    again = Person(person.fighter, person.side, person.game, down=person.dead, dead=person.dead)
    again.old_hits = min(oracle.nearest(person.hits * (1 - oracle.exact(heal))), person.fighter.hit_points - 1)
    again.penalty = oracle.nearest(person.penalty * (1 - oracle.exact(heal)))
    again.armor_lost = oracle.nearest(min(person.armor_lost, person.armor_points) * (1 - oracle.exact(mend)))
    again.traits |= {name: value for name, value in person.traits.items() if person.game.lasts[name] == "campaign"}
    return again


def campaign(
    game, party, encounters, random, heal=1, mend=1, replace=False, spared=0, distance=0, rounds=100, surprised=None
):
    """After each encounter: whether it was won, the wins and the deaths so far, and whether each first character is alive."""
    people = [Person(fighter, 0, game) for fighter in party]
    alive, wins, deaths, story = [True] * len(party), 0, 0, []
    for foes in encounters:
        living = [person for person in people if not person.dead]
        fight = play(game, living + [Person(foe, 1, game) for foe in foes], random, distance, rounds, surprised)
        if fight.result == -1:
            for person in living:
                person.dead = person.dead or (not person.fled and random.random() >= spared)
        wins += fight.result == 1
        deaths += sum(person.dead for person in living)
        alive = [was and not person.dead for was, person in zip(alive, people, strict=True)]
        story.append({"won": fight.result == 1, "wins": wins, "deaths": deaths, "alive": alive})
        people = [
            Person(person.fighter, 0, game) if person.dead and replace else rested(person, heal, mend)
            for person in people
        ]
    return story
