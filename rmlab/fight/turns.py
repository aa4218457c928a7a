"""Who acts when: in rounds, by phase and initiative, or on Aernth's clock."""

import numpy as np
import polars as pl

from rmlab.fight.batch import CAUSES, Batch
from rmlab.fight.luck import branch, chance, die
from rmlab.fight.roster import SHOT

_EVERYONE = slice(None)
_INITIATIVE, _TIE, _NEVER = 500, 502, 2**40
ENDINGS = pl.Enum([*CAUSES[1:], "the round limit"])


def fight_out(batch: Batch, limit: int) -> pl.DataFrame:
    """Play every fight to its end, or to the round limit. There is a row for each, in order."""
    ended = []
    fell_in = np.zeros_like(batch.down)
    for played in range(limit + 1):
        first_up, second_up = batch.standing()
        over = ~(first_up & second_up) | (played == limit)
        if over.any():
            # A fight ends as the last of the losers falls.
            losers = np.where(np.arange(batch.size) < batch.allies, ~first_up[:, None], ~second_up[:, None])[over]
            last = np.where(losers, batch.by_fight(fell_in)[over], -1).argmax(axis=1)
            last_fall = np.where(
                losers.any(axis=1), batch.by_fight(batch.down)[over][np.arange(len(last)), last], len(CAUSES)
            )
            dead = batch.by_fight(batch.dead)[over]
            columns = {
                "fight": batch.by_fight(batch.number)[over, 0],
                "result": first_up[over].astype(np.int8) - second_up[over],
            }
            columns |= {"rounds": np.full(len(last), played, dtype=np.int32), "ending": last_fall - 1}
            ended.append(
                pl.DataFrame(
                    columns
                    | {
                        "dead": dead[:, : batch.allies].sum(axis=1, dtype=np.int8),
                        "foes_dead": dead[:, batch.allies :].sum(axis=1, dtype=np.int8),
                    }
                )
            )
            fell_in = fell_in[np.repeat(~over, batch.size)]
            batch.keep(~over)
        if not len(batch.who):
            break
        (_on_the_clock if batch.roster.clocked else _in_rounds)(batch, played)
        fell_in += batch.down == 0
    endings = pl.lit(pl.Series(ENDINGS.categories, dtype=ENDINGS)).gather("ending")
    return pl.concat(ended).sort("fight").with_columns(ending=endings)


def _in_rounds(batch: Batch, now: int) -> None:
    roster = batch.roster
    batch.face_foes()
    batch.declare(_EVERYONE)
    keys, hand = branch(batch.keys, now), batch.hand(_EVERYONE)
    shoots = hand % 2 == SHOT
    initiative = (
        die(keys, _INITIATIVE, 10) + die(keys, _INITIATIVE + 1, 10) + roster.qu[batch.who] + chance(keys, _TIE) / 1000
    )
    order = np.argsort(batch.by_fight(roster.speed[hand] * 1e4 - initiative), axis=1)
    # An archer shoots only with the full activity for it, and spends the rest of each round loading.
    shot = roster.rules.settings.activity.missile_most
    ready = np.where(shoots, batch.loading <= 100 - shot, (batch.gap == 0) & ~roster.holds_back[batch.who])
    for seat in order.T:
        actor = np.arange(len(order)) * batch.size + seat
        actor = actor[batch.able(actor, now)]
        fires = ready[actor] & (batch.down[batch.facing[actor]] == 0)
        loads = shoots[actor] * (100 - fires * (shot + roster.reload[batch.who[actor]]))
        batch.loading[actor] = np.maximum(batch.loading[actor] - loads, 0)
        batch.acted[actor[fires]] = True
        batch.strike(actor[fires], np.full(fires.sum(), now), keys[actor[fires]])
    batch.end_round(now, ~shoots)


def _on_the_clock(batch: Batch, played: int) -> None:
    """One round's worth of ticks. An action that a wound breaks off starts afresh once the fighter can act again."""
    roster = batch.roster
    start, end = played * roster.round, (played + 1) * roster.round
    hand = batch.hand(_EVERYONE)
    waiting = (hand % 2 != SHOT) & (batch.gap > 0)
    # `loading` holds the hand whose action is under way, plus 1, or 0 for none.
    begins = (batch.loading != hand + 1) & ~waiting
    free_at = np.maximum(np.maximum(batch.stun_until, batch.must_parry_until), start)
    batch.due = np.where(waiting, _NEVER, np.where(begins, free_at + roster.attack_ticks[hand], batch.due))
    batch.loading = (hand + 1) * ~waiting
    batch.declare(np.flatnonzero(begins | waiting | (free_at > start)))
    while True:
        due = np.where(batch.down == 0, batch.due, _NEVER)
        keys = branch(batch.keys, batch.actions)
        seat = batch.by_fight(due * 1e4 - roster.qu[batch.who] - chance(keys, _TIE) / 1000).argmin(axis=1)
        actor = np.arange(len(seat)) * batch.size + seat
        actor = actor[(due[actor] <= end) & np.logical_and(*batch.standing())]
        if not len(actor):
            break
        batch.face_foes()
        now, shoots = due[actor], hand[actor] % 2 == SHOT
        held_until = np.maximum(batch.stun_until, batch.must_parry_until)
        attacks = shoots | ~roster.holds_back[batch.who[actor]]
        batch.strike(actor[attacks], now[attacks], keys[actor[attacks]])
        batch.actions[actor] += 1
        batch.declare(actor)
        reloading = roster.load_ticks[batch.who[actor]] * shoots
        free_at = np.maximum(batch.stun_until, batch.must_parry_until)
        batch.due = np.where((free_at > held_until) & ~waiting, free_at + roster.attack_ticks[hand], batch.due)
        batch.due[actor] = np.maximum(now, free_at[actor]) + reloading + roster.attack_ticks[hand[actor]]
    batch.end_round(end, hand % 2 != SHOT)
