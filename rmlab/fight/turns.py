"""Who acts when: in rounds, by phase and initiative, or on Aernth's clock."""

import numpy as np
import polars as pl

from rmlab.engine.arrays import Bools, Ints
from rmlab.fight.batch import EVERYONE, Batch
from rmlab.fight.random import INITIATIVE_DICE, TIE, branch, die, draw
from rmlab.fight.roster import is_shot
from rmlab.fight.state import CAUSES, NO_ATTACK, STANDING

ENDINGS = pl.Enum([*CAUSES[1:], "the round limit"])

_NEVER = 2**40
# Fighters are ordered by one number. A phase or a tick outweighs any initiative, and any initiative outweighs a tie's draw.
_PHASE, _TIE = 1e6, 1e-3


def fight_out(batch: Batch, limit: int) -> pl.DataFrame:
    """Play every fight to its end, or to the round limit. There is a row for each, in order."""
    ended = []
    rounds_stood = np.zeros_like(batch.state.down)
    for played in range(limit + 1):
        over = ~np.logical_and(*batch.standing()) | (played == limit)
        if over.any():
            ended.append(_endings(batch, over, rounds_stood, played))
            rounds_stood = rounds_stood[np.repeat(~over, batch.size)]
            batch.keep(~over)
        if over.all():
            break
        (_on_the_clock if batch.roster.clocked else _in_rounds)(batch, played)
        rounds_stood += batch.state.down == STANDING
    endings = pl.lit(pl.Series(ENDINGS.categories, dtype=ENDINGS)).gather("ending")
    return pl.concat(ended).sort("fight").with_columns(ending=endings)


def _endings(batch: Batch, over: Bools, rounds_stood: Ints, played: int) -> pl.DataFrame:
    """A row for each fight that is over. It ends as the last of the losers falls."""
    first_up, second_up = (side[over] for side in batch.standing())
    losers = np.where(np.arange(batch.size) < batch.allies, ~first_up[:, None], ~second_up[:, None])
    last = np.where(losers, batch.by_fight(rounds_stood)[over], -1).argmax(axis=1)
    cause = batch.by_fight(batch.state.down)[over][np.arange(len(last)), last]
    dead = batch.by_fight(batch.state.dead)[over]
    columns = {
        "fight": batch.by_fight(batch.state.fight)[over, 0],
        "result": first_up.astype(np.int8) - second_up,
        "rounds": np.full(len(last), played, dtype=np.int32),
        # A place in `ENDINGS`.
        "ending": np.where(losers.any(axis=1), cause, len(CAUSES)) - 1,
        "dead": dead[:, : batch.allies].sum(axis=1, dtype=np.int8),
        "foes_dead": dead[:, batch.allies :].sum(axis=1, dtype=np.int8),
    }
    return pl.DataFrame(columns)


def _in_rounds(batch: Batch, now: int) -> None:
    roster, state = batch.roster, batch.state
    batch.face_foes()
    batch.declare(EVERYONE)
    keys, attack = branch(state.keys, now), batch.attack_of(EVERYONE)
    shoots = is_shot(attack)
    initiative = batch.ruled_initiative(
        sum(die(keys, each, 10) for each in INITIATIVE_DICE) + roster.qu[state.who], now
    )
    order = np.argsort(batch.by_fight(roster.speed[attack] * _PHASE - (initiative + draw(keys, TIE) * _TIE)), axis=1)
    # An archer shoots only with the full activity for it, and spends the rest of each round loading.
    shot = roster.rules.settings.activity.missile_most
    ready = np.where(shoots, state.loading <= 100 - shot, (state.gap == 0) & ~roster.holds_back[state.who])
    for seat in order.T:
        actor = np.arange(len(order)) * batch.size + seat
        actor = actor[batch.able(actor, now)]
        attacks = ready[actor] & (state.down[state.facing[actor]] == STANDING)
        archer, fires = actor[shoots[actor]], attacks[shoots[actor]]
        to_do = state.loading[archer] + np.where(fires, shot + roster.reload[state.who[archer]], 0)
        state.loading[archer] = np.maximum(to_do - 100, 0)
        attacker = actor[attacks]
        state.acted[attacker] = True
        batch.strike(attacker, np.full(len(attacker), now), keys[attacker])
    batch.end_round(now, ~shoots)


def _on_the_clock(batch: Batch, played: int) -> None:
    """One round's worth of ticks. An action that a wound breaks off starts afresh once the fighter can act again."""
    roster, state = batch.roster, batch.state
    start, end = played * roster.round, (played + 1) * roster.round
    attack = batch.attack_of(EVERYONE)
    shoots, takes = is_shot(attack), roster.attack_ticks[attack]
    waiting = ~shoots & (state.gap > 0)
    begins = (state.under_way != attack) & ~waiting
    free_at = np.maximum(np.maximum(state.stun_until, state.must_parry_until), start)
    state.due = np.where(waiting, _NEVER, np.where(begins, free_at + takes, state.due))
    state.under_way = np.where(waiting, NO_ATTACK, attack)
    batch.declare(np.flatnonzero(begins | waiting | (free_at > start)))
    while True:
        due = np.where(state.down == STANDING, state.due, _NEVER)
        keys = branch(state.keys, state.actions)
        seat = batch.by_fight((due - start) * _PHASE - roster.qu[state.who] - draw(keys, TIE) * _TIE).argmin(axis=1)
        actor = np.arange(len(seat)) * batch.size + seat
        actor = actor[(due[actor] <= end) & np.logical_and(*batch.standing())]
        if not len(actor):
            break
        batch.face_foes()
        now, held_until = due[actor], np.maximum(state.stun_until, state.must_parry_until)
        attacks = shoots[actor] | ~roster.holds_back[state.who[actor]]
        batch.strike(actor[attacks], now[attacks], keys[actor[attacks]])
        state.actions[actor] += 1
        batch.declare(actor)
        reloading = np.where(shoots[actor], roster.load_ticks[state.who[actor]], 0)
        free_at = np.maximum(state.stun_until, state.must_parry_until)
        state.due = np.where((free_at > held_until) & ~waiting, free_at + takes, state.due)
        state.due[actor] = np.maximum(now, free_at[actor]) + reloading + takes[actor]
    batch.end_round(end, ~shoots)
