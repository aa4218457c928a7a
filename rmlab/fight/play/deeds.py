"""Play what takes a fighter out of a round or a fight, or brings him back: surprise, flight, and getting up."""

import numpy as np

from rmlab.fight.fixed.parries import NO_PARRY
from rmlab.fight.play.batch import Batch
from rmlab.fight.play.chronicle import Happening
from rmlab.fight.play.dice import ORIENTATION, draw
from rmlab.fight.play.harm import bleed_until_tended
from rmlab.fight.play.state import FIGHTS, FLED, FLEES, HESITATES, STANDING


def note_the_surprise(batch: Batch) -> None:
    """Record which side is surprised, by its first seat."""
    first_seats = np.flatnonzero(np.isin(np.arange(len(batch.state.who)) % batch.size, [0, batch.allies]))
    batch.note(Happening.IS_SURPRISED, first_seats[batch.state.surprised[first_seats]])


def take_by_surprise(batch: Batch) -> None:
    """Take their parries from the surprised, and by chance their whole round."""
    state, fight = batch.state, batch.roster.rules.settings.fight
    at = np.flatnonzero(state.surprised & (state.down == STANDING) & (state.action == FIGHTS))
    if not fight.surprised_parry:
        state.parry[at] = NO_PARRY
    at = at[draw(state.keys[at], ORIENTATION) < fight.surprised_lose_round]
    state.action[at] = HESITATES
    batch.note(Happening.HESITATES, at)


def get_away(batch: Batch) -> None:
    """Take those who flee, and still stand as the round ends, out of the fight. They then stop their own bleeding."""
    state = batch.state
    at = np.flatnonzero((state.action == FLEES) & (state.down == STANDING))
    if not len(at):
        return
    at = at[batch.going_on()[at // batch.size]]
    state.down[at], state.fell_at[at], state.is_out[at] = FLED, batch.step(), True
    state.fell_with[at] = batch.roster.hit_points[state.who[at]]
    batch.note(
        Happening.GETS_AWAY, at, (state.stun_until[at] > (batch.round - 1) * batch.roster.round).astype(np.int64)
    )
    bleed_until_tended(batch, at[state.bleed[at] > 0], Happening.BLEEDS_IN_FLIGHT)


def get_up(batch: Batch) -> None:
    """Stand up those whom only their hits kept down, and who are now healed below their hit points. They hold no shot."""
    state = batch.state
    at = np.flatnonzero((state.down != STANDING) & ~state.is_out & ~state.dead)
    at = at[state.hits[at] < batch.roster.hit_points[state.who[at]]]
    state.down[at], state.busy[at], state.rounds_prepared[at], state.holds_shot[at] = STANDING, 0, 0, False
    batch.note(Happening.GETS_UP, at)
