"""Find the best buy at each level, or the bill for the ranks that a user gives."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.character.buying import ENOUGH_POINTS
from rmlab.character.candidates import CandidatePool
from rmlab.character.character import Character
from rmlab.character.contest import hold_contest
from rmlab.character.duels import with_interval
from rmlab.character.given_ranks import by_level, points_by_level, ranks_by_skill
from rmlab.character.opposition import KEEP_TACTICS, Opposition, opposition_for
from rmlab.character.result import Build
from rmlab.character.schedule import plan_for, tidied
from rmlab.character.search import search
from rmlab.character.styles import Styles, why_he_cannot_fight
from rmlab.core.engine.arrays import Ints
from rmlab.core.engine.checks import clean_value, whole_number
from rmlab.core.engine.expressions import range_modifier
from rmlab.core.rule_set import RulesLike, given_rules
from rmlab.core.rules.book import COLUMNS
from rmlab.errors import CodeName, InputError, quote
from rmlab.fight.progress import part_of, watcher_of
from rmlab.fight.sides import SideLike, side_of
from rmlab.fighters.fighter import Fighter, with_weapons_of
from rmlab.names import key

BySkill = Mapping[str, int]
ByLevel = pl.DataFrame | Sequence[BySkill]
# The share of a build's time that goes on the search, for its progress.
_SEARCHING = 0.3


def build(
    profession: str,
    level: int = 1,
    points: int | Sequence[int] | None = None,
    rules: RulesLike = None,
    *,
    race: str | None = None,
    ranks: BySkill | ByLevel | str | None = None,
    so_far: ByLevel | None = None,
    adolescence: BySkill | None = None,
    choice: int = 1,
    leave: bool = False,
    foes: SideLike | None = None,
    keep_tactics: bool = False,
    distance: float | None = None,
    fights: int | None = None,
    seed: int = 0,
    **fields: Any,
) -> Build:
    """Find the best way to spend a character's development points, or the bill for the ranks that you give.

    The search runs on exact odds, and duels then choose among its best builds. A build is judged at its final level.

    Parameters
    ----------
    profession
        Such as "Fighter", "Rogue" or "Warrior Monk".
    level
        His level. He has bought ranks so many times.
    points
        The development points that go on combat at each level, or a list with those of each. None carry over. With
        `ranks` they may be left out, and are then no limit.
    rules
        The rule set, or its name. None is base RMSS.
    race
        Common man, high man, wood elf, dwarf, halfling or common orc. None is a common man.
    ranks
        Ranks of your own, in place of a search. Give those that he has in the end, as `{"weapon skill": 10, "body
        development": 5}`; or what each level buys, as a list of those or a frame like a build's `ranks`; or "even",
        for the same points in each skill. The skills are weapon skill, weapon category, body development, off-hand
        skill, two-weapon, dodge, parry, shield, and degree I to IV. Those that he has in the end include any from
        adolescence.
    so_far
        What his first levels bought, as a list or a frame. The search keeps those, and chooses the rest.
    adolescence
        The ranks in each skill that he has before level 1, which cost nothing.
    choice
        Which of his profession's costs his weapon has, from 1 for the cheapest.
    leave
        Whether a semi spell user has the GM's leave to learn Degree III, under Aernth.
    foes
        One fighter or a list of up to 20, whom he duels one at a time. None is three Fighters of his level, in AT 1, 13
        and 20, who spread the same points evenly.
    keep_tactics
        Whether those foes fight just as they are. If not, one who has the default, a Forehand and no parry, is given a
        sensible tactic.
    distance
        How many feet apart a duel starts. None is melee, or 100 feet if his weapon is a missile weapon.
    fights
        How many duels against each foe give his score; the finalists have two thirds as many. None is 1,000 to 5,000
        for three foes: the shorter the fights, the more.
    seed
        The seed of the dice. The same seed gives the same build.
    **fields
        His stats and gear, as `Fighter` takes them: `st`, `co`, `weapon`, `off_hand`, `at`, `shield`, `name` and so on.
        Stats are bonuses, and `ob` is what his items add. Left alone, he has no armor, and a broadsword or a monk's fists.
        With an `off_hand` he always fights with two weapons, so build him without it too, and compare the scores.
        His `maneuvers` and any part of a tactic are kept: `attack`, `parry_share`, `parry`, `parry_speed` or `degree`.

    Returns
    -------
    Build
        The `fighter`, his `ranks` and `levels`, his `score`, and the `rivals` that came near it.

    Notes
    -----
    His tactic is an attack, with a parry of 0, 10, 20, 40, 60 or 80% of his OB, or under Ars Certo a half parry. There
    each parry is tried at the speeds at which his foes attack, and at any that he starts out knowing. A two-handed weapon
    or a pole arm tries no more than it can parry his foes with, which against the usual three is 50%.

    A foe takes the tactic that is safest against the middle one of the usual three. He parries with 60% at most, since
    more plays for a draw, and never deliberately, since most attacks get past that.

    The estimate that guides the search is good at weighing ranks, and less good at tactics, so duels correct it. It
    cannot see `wounds.no_parry_attacks`, or a formula for a wound's penalty, for the rounds without a parry or for the
    length of a stun. Those count only in the duels. Ranks that add next to nothing to the exact odds are bought only if
    the final shows that they help, so points may be left over.

    The finalists duel on the same dice, and the winner again on others. `rm.duel(built.fighter, foe, rules, fights=...)`
    with the same seed fights those last duels.

    Examples
    --------
    >>> import rmlab as rm
    >>> rogue = rm.build("rogue", level=2, points=12, weapon="mace", at=9)
    >>> rogue.ranks.filter(level=1).rows()
    [(1, 'weapon skill', 2, 7), (1, 'weapon category', 1, 2), (1, 'body development', 1, 3)]
    >>> rm.build("thief", race="high man", co=-3, sd=1, ranks={"body development": 1}).fighter.hit_points
    17
    """
    rules, level = given_rules(rules), whole_number("level", level, 1, limits.LEVEL)
    seed = whole_number("seed", seed, 0, 2**63 - 1)
    named_foes = () if foes is None else tuple(side_of(foes, rules))
    if fights is not None:
        fights = whole_number("fights", fights, 1, limits.BUILD_FIGHTS // (len(named_foes) or 3))
    if points is None and (ranks is None or isinstance(ranks, str)):
        raise InputError(
            CodeName("points"), " is missing; give the development points that go on combat at each level, such as 25"
        )
    if ranks is not None and so_far is not None:
        raise InputError(
            "ranks and so_far are both given; ranks leaves nothing to search for, so leave one of them out"
        )
    budget = np.full(level, ENOUGH_POINTS) if points is None else points_by_level(points, level)
    character = Character.checked(
        profession,
        budget,
        with_weapons_of(named_foes, rules),
        fields,
        race=race,
        adolescence=adolescence,
        choice=choice,
        leave=leave,
    )
    if so_far is not None:
        character = _having_bought(so_far, character)
    plan = None if ranks is None else _given_plan(ranks, character)
    if plan is not None and points is None:
        # His foes then have what he has spent.
        budget = np.full(level, min(math.ceil(character.buying.costs(plan).sum() / level), limits.POINTS))

    tell = watcher_of("Building", is_long=plan is None)
    opposition = _opposition(
        character, budget, named_foes, distance, keep_tactics=bool(clean_value(KEEP_TACTICS, keep_tactics, rules))
    )
    pool = CandidatePool(Styles(character, opposition.tactics_against(character)), opposition)
    if plan is None:
        search(pool, part_of(tell, 0, _SEARCHING))
    else:
        pool.add_in_every_style(plan[None])
    if not pool.best_first():
        raise why_he_cannot_fight(pool.styles, plan)
    contest = hold_contest(pool, fights, seed, part_of(tell, _SEARCHING, 1), may_change_ranks=plan is None)
    bought = tidied(contest.finalists[0].plan, character.buying) if plan is None else plan
    score, low, high = (float(each[0]) for each in with_interval(contest.confirmed.scores, 0, 1))
    return Build(contest, bought, _was_searched=plan is None, score=score, score_low=low, score_high=high)


def _opposition(
    character: Character, points: Ints, foes: tuple[Fighter, ...], distance: object, *, keep_tactics: bool
) -> Opposition:
    """Check the distance at which the duels start, and choose the foes and their tactics."""
    rules = character.rules
    bow = character.untrained.weapon if character.kind == "missile" else None
    feet = clean_value(COLUMNS["distance"], distance, rules)
    if feet is None:
        feet = rules.settings.character.field.shooting_feet if bow else 0
    if bow and not feet:
        raise InputError(
            CodeName("distance"),
            f" is 0, but nobody shoots in melee; give the {bow} a distance, or leave it out",
            value=feet,
        )
    if bow and pl.select(range_modifier(bow, feet, rules=rules)).item() is None:
        raise InputError(
            CodeName("distance"), f" {feet:g} is out of range for the {bow}; start him where he can shoot", value=feet
        )
    return opposition_for(tuple(points.tolist()), bow, foes, feet, rules, keep_tactics=keep_tactics)


def _given_plan(ranks: object, character: Character) -> Ints:
    """Turn the user's `ranks` into a legal plan, whether they are "even", totals, or what each level buys."""
    buying = character.buying
    if isinstance(ranks, str):
        if key(ranks) != "even":
            raise InputError(
                f'ranks is {quote(ranks)}; give "even", or ranks by skill such as {{"weapon skill": 10}}', value=ranks
            )
        return buying.even_spread()
    listed = by_level("ranks", ranks)
    if listed is None:
        totals = ranks_by_skill("ranks", ranks, buying.skills, character.untrained, buying.adolescence)
        return plan_for(totals, buying)
    if isinstance(ranks, pl.DataFrame):
        listed += [{}] * (buying.levels - len(listed))
    if len(listed) != buying.levels:
        raise InputError(
            f"ranks has what {len(listed)} levels buy, but his level is {buying.levels}; "
            "give that level, or give them as so_far to have the rest searched for"
        )
    return _checked_plan("ranks", listed, character)


def _having_bought(so_far: object, character: Character) -> Character:
    """Settle a character's first levels as `so_far` has them, so that the search leaves them alone."""
    listed, level = by_level("so_far", so_far), character.buying.levels
    if listed is None:
        raise InputError(
            f"so_far is {quote(so_far)}; give what each level bought, as a list or as a build's ranks", value=so_far
        )
    if len(listed) > level:
        raise InputError(f"so_far has what {len(listed)} levels buy, but his level is {level}; give a higher level")
    settled = _checked_plan("so_far", listed, character)
    return replace(character, buying=replace(character.buying, settled=settled))


def _checked_plan(what: str, listed: Sequence[object], character: Character) -> Ints:
    """Make a plan of what each level buys, and refuse it if it breaks a limit. Messages call it `what`."""
    skills = character.buying.skills
    plan = np.zeros((len(listed), len(skills)), dtype=np.int64)
    for level, bought in enumerate(listed, start=1):
        plan[level - 1] = ranks_by_skill(f"level {level} of {what}", bought, skills, character.untrained)
    character.buying.check(plan)
    return plan
