"""Entries to Axelrod's first tournament. Those of Joss and Grofman are memory-one vectors, in agents/."""

import math

from playchain import C, Context, D, Me, behavior

CHI_SQUARED_AT_5_PERCENT = 3.841459
NYDEGGER_DEFECTS = (1, 6, 7, 17, 22, 23, 26, 29, 30, 31, 33, 38, 39, 45, 49, 54, 55, 58, 61)


@behavior(fields={"wronged": False}, history=1)
def first_by_davis(me: Me, ctx: Context) -> None:
    """Cooperate for ten rounds, then defect if the opponent ever has (Davis, in Axelrod 1980a)."""
    if me.their_last == D:
        me.wronged = True
    me.move = D if me.wronged and ctx.round >= 10 else C


@behavior(fields={"block_left": 0, "blocks": 0}, history=1)
def first_by_shubik(me: Me, ctx: Context) -> None:
    """Each time it is exploited, defect for one round longer than the last time (Shubik, in Axelrod 1980a)."""
    if me.block_left == 0 and me.my_last == C and me.their_last == D:
        me.blocks += 1
        me.block_left = me.blocks
    retaliate(me)


def retaliate(me: Me) -> None:
    me.move = D if me.block_left > 0 else C
    me.block_left = max(me.block_left - 1, 0)


@behavior(history=3)
def first_by_nydegger(me: Me, ctx: Context) -> None:
    """Open much as tit for tat does, then look up the last three outcomes (Nydegger, in Axelrod 1980a)."""
    mine, theirs = ctx.my_moves, ctx.their_moves
    if ctx.round < 3:
        me.move = D if me.their_last == D or (ctx.round == 2 and theirs[-2] == D) else C
        return
    outcomes = 0
    for back in range(1, 4):
        outcomes = 4 * outcomes + mine[-back] + 2 * theirs[-back]
    me.move = D if outcomes in NYDEGGER_DEFECTS else C


@behavior(fields={"own_cooperations": 0, "cooperations_after_c": 0, "cooperations_after_d": 0}, history=2)
def first_by_downing(me: Me, ctx: Context) -> None:
    """Estimate how the opponent answers each move, and make the one that pays more (Downing, in Axelrod 1980a)."""
    if me.my_last == C:
        me.own_cooperations += 1
    if me.their_last == C:
        if ctx.round == 1 or ctx.my_moves[-2] == C:
            me.cooperations_after_c += 1
        else:
            me.cooperations_after_d += 1
    after_c = me.cooperations_after_c / (me.own_cooperations + 1)
    after_d = me.cooperations_after_d / max(ctx.round - me.own_cooperations, 2)
    # Rounding settles some ties, so the order of these operations is part of the rule.
    by_cooperating = after_c * ctx.payoffs[C, C] + (1 - after_c) * ctx.payoffs[C, D]
    by_defecting = after_d * ctx.payoffs[D, C] + (1 - after_d) * ctx.payoffs[D, D]
    if ctx.round < 2 or by_cooperating < by_defecting:
        me.move = D
    else:
        me.move = C if by_cooperating > by_defecting or me.my_last == D else D


@behavior(fields={"defections": 0, "seems_random": False}, history=1)
def first_by_stein_and_rapoport(me: Me, ctx: Context) -> None:
    """Tit for tat that defects on a random opponent, and at the end (Stein and Rapoport, in Axelrod 1980a)."""
    if me.their_last == D:
        me.defections += 1
    if (ctx.round + 1) % 15 == 0:
        me.seems_random = passes_for_a_coin(me.defections, ctx.round)
    if me.seems_random or ctx.round >= ctx.length - 2:
        me.move = D
    else:
        me.move = C if ctx.round < 4 else me.their_last


def passes_for_a_coin(defections: int, rounds: int) -> bool:
    excess = rounds - 2 * defections
    return excess * excess / rounds <= CHI_SQUARED_AT_5_PERCENT


@behavior(fields={"block_left": 0, "blocks": 0, "recent_defections": 0, "restart_wait": 0}, history=1)
def first_by_tideman_and_chieruzzi(me: Me, ctx: Context) -> None:
    """Punish ever longer, but start afresh when well ahead (Tideman and Chieruzzi, in Axelrod 1980a)."""
    if me.their_last == D:
        me.recent_defections += 1
    me.restart_wait = max(me.restart_wait - 1, 0)
    if ctx.round >= ctx.length - 2:
        me.move = D
    elif me.restart_wait == 19:
        me.move = C
    elif me.restart_wait == 0 and deserves_a_fresh_start(me, ctx):
        me.block_left = me.blocks = me.recent_defections = 0
        me.restart_wait = 20
        me.move = C
    else:
        if me.block_left == 0 and me.their_last == D:
            me.blocks += 1
            me.block_left = me.blocks
        retaliate(me)


def deserves_a_fresh_start(me: Me, ctx: Context) -> bool:
    return bool(
        me.their_last == C
        and ctx.length - ctx.round > 10
        and abs(me.recent_defections - ctx.round / 2) >= 1.5 * math.sqrt(ctx.round)
        and ctx.score - ctx.their_score >= 10
    )


@behavior(history=1)
def first_by_feld(me: Me, ctx: Context) -> None:
    """Tit for tat whose chance of returning cooperation falls to a half by round 200 (Feld, in Axelrod 1980a)."""
    me.move = C if me.their_last != D and me.chance(max(1 - ctx.round / 400, 0.5)) else D


@behavior(history=10)
def first_by_tullock(me: Me, ctx: Context) -> None:
    """Cooperate for 11 rounds, then 10 points less often than the opponent of late (Tullock, in Axelrod 1980a)."""
    me.move = C
    if ctx.round >= 11:
        cooperations = 0
        for move in ctx.their_moves:
            cooperations += 1 if move == C else 0
        me.move = C if me.chance(cooperations / 10 - 0.1) else D


@behavior(fields={"defections": 0, "seems_random": False, "copies": True, "twin": True, "next_probe": 0}, history=2)
def first_by_graaskamp(me: Me, ctx: Context) -> None:
    """Probe in round 51, then class the opponent as random, reciprocal or exploitable (Graaskamp, in Axelrod 1980a)."""
    if me.their_last == D:
        me.defections += 1
    me.twin = me.twin and me.their_last == me.my_last
    me.copies = me.copies and (ctx.round < 2 or me.their_last == ctx.my_moves[-2])
    if ctx.round < 56:
        me.move = D if ctx.round == 50 or me.their_last == D else C
    elif me.seems_random or passes_for_a_coin(me.defections, ctx.round):
        me.seems_random = True
        me.move = D
    elif me.copies or me.twin:
        me.move = me.their_last
    else:
        me.move = D if ctx.round == me.next_probe else C
        if me.next_probe == 0 or me.move == D:
            me.next_probe = ctx.round + 5 + me.pick(10)
