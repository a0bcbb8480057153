"""Tit for tat and its kin: strategies that answer the opponent's latest moves."""

from playchain import C, Context, D, Me, behavior

DEADLOCK, RANDOMNESS = 3, 8


@behavior(history=1)
def tit_for_tat(me: Me, ctx: Context) -> None:
    """Cooperate first, then copy the opponent's previous move (Rapoport, in Axelrod 1980a)."""
    me.move = C if ctx.round == 0 else me.their_last


@behavior(history=1)
def win_stay_lose_shift(me: Me, ctx: Context) -> None:
    """Cooperate first, and then whenever both sides did the same (Nowak and Sigmund 1993)."""
    me.move = C if me.my_last == me.their_last else D


@behavior(history=1)
def suspicious_tit_for_tat(me: Me, ctx: Context) -> None:
    """Defect first, then copy the opponent's previous move (Hilbe et al. 2013)."""
    me.move = D if ctx.round == 0 else me.their_last


@behavior(history=1)
def anti_tit_for_tat(me: Me, ctx: Context) -> None:
    """Cooperate first, then do the opposite of the opponent's previous move (Hilbe et al. 2013)."""
    me.move = D if me.their_last == C else C


@behavior(history=1)
def bully(me: Me, ctx: Context) -> None:
    """Defect first, then do the opposite of the opponent's previous move (Nachbar 1992)."""
    me.move = C if me.their_last == D else D


@behavior(history=1)
def win_shift_lose_stay(me: Me, ctx: Context) -> None:
    """Defect first, and then whenever both sides did the same (Li et al. 2011)."""
    me.move = D if me.my_last == me.their_last else C


@behavior(history=2)
def tit_for_two_tats(me: Me, ctx: Context) -> None:
    """Defect only after two defections running (Axelrod 1984)."""
    me.move = D if ctx.round >= 2 and me.their_last == D and ctx.their_moves[-2] == D else C


@behavior(history=2)
def two_tits_for_tat(me: Me, ctx: Context) -> None:
    """Defect if the opponent did in either of the last two rounds (Axelrod 1984)."""
    me.move = D if me.their_last == D or (ctx.round >= 2 and ctx.their_moves[-2] == D) else C


@behavior(history=3)
def hard_tit_for_tat(me: Me, ctx: Context) -> None:
    """Defect if the opponent did in any of the last three rounds (folklore)."""
    me.move = C
    for move in ctx.their_moves:
        if move == D:
            me.move = D


@behavior(history=3)
def hard_tit_for_two_tats(me: Me, ctx: Context) -> None:
    """Defect if the last three rounds hold two defections running (Stewart and Plotkin 2012)."""
    theirs = ctx.their_moves
    twice = ctx.round >= 2 and theirs[-2] == D and (theirs[-1] == D or (ctx.round >= 3 and theirs[-3] == D))
    me.move = D if twice else C


@behavior(history=2)
def slow_tit_for_two_tats(me: Me, ctx: Context) -> None:
    """Cooperate twice, then change only to a move that the opponent has made twice running (PRISON 1998)."""
    if ctx.round < 2:
        me.move = C
    else:
        me.move = me.their_last if ctx.their_moves[-2] == me.their_last else me.my_last


@behavior(fields={"wronged": False}, history=2)
def spiteful_tit_for_tat(me: Me, ctx: Context) -> None:
    """Tit for tat until the opponent defects twice running, then always defect (PRISON 1998)."""
    if ctx.round >= 2 and me.their_last == D and ctx.their_moves[-2] == D:
        me.wronged = True
    me.move = D if me.wronged or me.their_last == D else C


@behavior(fields={"contrite": False}, history=1)
def contrite_tit_for_tat(me: Me, ctx: Context) -> None:
    """Tit for tat that accepts the answer to a defection that noise made for it (Wu and Axelrod 1995)."""
    if me.contrite and me.my_last == C:
        me.contrite = False
        me.move = C
        return
    if me.meant == C and me.my_last == D and me.their_last == C:
        me.contrite = True
    me.move = C if ctx.round == 0 else me.their_last


@behavior(fields={"world": 0.5}, history=1)
def adaptive_tit_for_tat(me: Me, ctx: Context) -> None:
    """Cooperate while a fading average of the opponent's cooperation is at least a half (Tzafestas 2000)."""
    if ctx.round > 0:
        me.world = (me.world + 1.0) / 2.0 if me.their_last == C else me.world / 2.0
    me.move = C if me.world >= 0.5 else D


@behavior(fields={"deadlock": 0, "randomness": 0}, history=2)
def omega_tit_for_tat(me: Me, ctx: Context) -> None:
    """Tit for tat that breaks deadlocks, and defects on an opponent that seems random (Slany and Kienreich 2007)."""
    me.move = C if ctx.round == 0 else me.their_last
    if ctx.round < 2:
        return
    if me.deadlock >= DEADLOCK:
        me.move = C
        me.deadlock = DEADLOCK + 1 if me.deadlock == DEADLOCK else 0
        return
    changed = ctx.their_moves[-2] != me.their_last
    if changed:
        me.randomness += 1
    elif me.their_last == C:
        me.randomness -= 1
    if me.my_last != me.their_last:
        me.randomness += 1
    if me.randomness >= RANDOMNESS:
        me.move = D
    else:
        me.deadlock = me.deadlock + 1 if changed else 0


@behavior(game="matrix", history=1)
def best_reply(me: Me, ctx: Context) -> None:
    """In any matrix game, play the first action, and then whichever pays best against the opponent's previous move."""
    me.move = 0
    if ctx.round > 0:
        for action in ctx.legal:
            if ctx.payoffs[action, me.their_last] > ctx.payoffs[me.move, me.their_last]:
                me.move = action
