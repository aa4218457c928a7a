"""Set the numbers of a fight's course: surprise, closing, fumbles, a foe who falls too soon, and tending the wounded."""

from rmlab.core.rules.columns import Choice, Number, share, stat_bonus, yes_or_no
from rmlab.core.rules.rmss.defense import SHIELDS
from rmlab.core.rules.rule import Rule, Values
from rmlab.core.rules.scenario import Scenario
from rmlab.core.settings import about, number

_FOR_A_RULE = ", for a house rule to read."


def _level(name: str, label: str) -> Number:
    return Number(name, label, f"His level{_FOR_A_RULE}", 0, 1000, whole=True, travel=(1, 20, 1), usual=5)


def _rounds(name: str, label: str, which: str) -> Number:
    description = f"The rounds {which} that the target has left, this one included{_FOR_A_RULE}"
    return Number(name, label, description, 0, 1_000_000, whole=True, travel=(0, 6, 1), usual=1)


def _shield(side: str, or_else: str = "") -> Choice:
    description = f"The shield that he carries, whether or not it meets the attack{_FOR_A_RULE}{or_else}"
    return Choice(f"{side}_shield", f"Shield that the {side} carries", description, SHIELDS)


class Fight(Rule):
    """The numbers that a fight reads between its attacks, and what it tells house rules of the two fighters."""

    move: float = number("The feet that a side closes in a round. The number is ours.", 5, 10_000, travel=(25, 200, 25))
    longest_shot: int = number(
        "With a range penalty above this, a shooter wants to come closer. The number is ours.",
        0,
        10_000,
        travel=(0, 150, 5),
        label="Closes past a penalty of",
    )
    fumble_rounds: float = number(
        "What the rounds that a fumble costs are multiplied by.", 0, 100, travel=(0, 3, 0.5), label="Fumble rounds ×"
    )
    second_choice: int = number(
        "The penalty for striking another, when the foe of his full or pressing attack falls first.",
        0,
        1000,
        travel=(0, 80, 5),
        label="Second choice penalty",
    )
    breath_every: int = number(
        "A creature whose breath has no percentage breathes in one round of so many, by chance. This is our reading.",
        1,
        1000,
        travel=(1, 12, 1),
        label="Breathes one round in",
    )
    tended_after: int = number(
        "The rounds after a fight for which those who are tended go on bleeding. The number is ours.",
        0,
        1000,
        travel=(0, 12, 1),
        label="Rounds until tended",
    )
    tends_in_danger: bool = about(
        "Whether one who is under attack, or about to fall from bleeding, can tend a friend. If not, he is his own patient.",
        label="Tends others when in danger",
    )
    slight_bleeding: int = number(
        "A patient who bleeds no more hits a round than this waits for others, unless he is badly hurt or near death.",
        0,
        1000,
        travel=(0, 10, 1),
        label="Bleeding that can wait",
    )
    badly_hurt: float = number(
        "The share of his hits that a patient must have lost, to come before slight bleeding.",
        0,
        1,
        travel=(0, 1, 0.05),
        label="Badly hurt from",
    )
    near_death: int = number(
        "Slight bleeding cannot wait if the patient would bleed out within so many rounds.",
        0,
        1000,
        travel=(0, 30, 1),
        label="Near death within",
    )
    into_melee: int = number(
        "The penalty for a shot or a spell from afar at a foe who is in melee. The book has none.",
        0,
        1000,
        travel=(0, 60, 5),
        label="Shooting into a melee costs",
    )
    surprised_lose_round: float = number(
        "The chance that each of a surprised side loses his first round. This is our reading of the orientation roll.",
        0,
        1,
        travel=(0, 1, 0.05),
        label="Surprise costs the round",
    )
    surprised_parry: bool = about(
        "Whether a surprised side can parry in the first round. In our reading it cannot.", label="The surprised parry"
    )
    roll_open_ended_from: int = number(
        "In a house rule for each round, `roll` goes on upwards from this die, and downwards from as many at the bottom.",
        52,
        101,
        travel=(91, 101, 1),
        label="Roll open-ended from",
    )

    bears_on_an_attack = False
    columns = (
        _level("attacker_level", "Attacker's level"),
        _level("target_level", "Target's level"),
        stat_bonus("attacker_co", "Attacker's Constitution", f"The attacker's Constitution bonus{_FOR_A_RULE}"),
        stat_bonus("target_co", "Target's Constitution", f"The target's Constitution bonus{_FOR_A_RULE}"),
        stat_bonus("target_st", "Target's Strength", f"The target's Strength bonus{_FOR_A_RULE}"),
        stat_bonus("target_sd", "Target's Self Discipline", f"The target's Self Discipline bonus{_FOR_A_RULE}"),
        share(
            "target_hits_lost",
            "Target's hits lost",
            f"The share of his hit points that the target has lost before this blow{_FOR_A_RULE}",
            step=0.05,
        ),
        _rounds("target_no_parry", "Target's rounds with no parry", "with no parry"),
        _rounds("target_recovering", "Target's rounds of a fumble", "of getting over a fumble"),
        _shield("attacker"),
        _shield("target", " It is `shield` if not given."),
        yes_or_no(
            "two_weapons", "Has two weapons", f"Whether the attacker fights with a weapon in each hand{_FOR_A_RULE}"
        ),
        yes_or_no("with_off_hand", "With the off hand", f"Whether it is the attack of his second weapon{_FOR_A_RULE}"),
        yes_or_no(
            "attacker_in_party", "Attacker is in the party", f"Whether he is on a fight's first side{_FOR_A_RULE}"
        ),
        yes_or_no("target_in_party", "Target is in the party", f"Whether he is on a fight's first side{_FOR_A_RULE}"),
    )

    def defaults(self, scenario: Scenario) -> Values:
        return {"target_shield": scenario("target_shield").fill_null(scenario("shield"))}
