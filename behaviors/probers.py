"""Strategies that open with a test, and go by the opponent's answer to it."""

from playchain import C, Context, D, Me, behavior


@behavior(fields={"exploiting": False}, history=2)
def prober(me: Me, ctx: Context) -> None:
    """Open d, c, c. Always defect if the second and third answers were c, or else copy (Li et al. 2011)."""
    if ctx.round == 3:
        me.exploiting = ctx.their_moves[-2] == C and me.their_last == C
    if ctx.round < 3:
        me.move = D if ctx.round == 0 else C
    else:
        me.move = D if me.exploiting else me.their_last


@behavior(fields={"trusting": False}, history=2)
def prober2(me: Me, ctx: Context) -> None:
    """Open d, c, c. Always cooperate if the second and third answers were d, c, or else copy (PRISON 1998)."""
    if ctx.round == 3:
        me.trusting = ctx.their_moves[-2] == D and me.their_last == C
    if ctx.round < 3:
        me.move = D if ctx.round == 0 else C
    else:
        me.move = C if me.trusting else me.their_last


@behavior(fields={"exploiting": False}, history=1)
def prober3(me: Me, ctx: Context) -> None:
    """Open d, c. Always defect if the second answer was c, or else copy (PRISON 1998)."""
    if ctx.round == 2:
        me.exploiting = me.their_last == C
    if ctx.round < 2:
        me.move = D if ctx.round == 0 else C
    else:
        me.move = D if me.exploiting else me.their_last


@behavior(fields={"exploiting": False}, history=2)
def hard_prober(me: Me, ctx: Context) -> None:
    """Open d, d, c, c. Always defect if the second and third answers were c, or else copy (PRISON 1998)."""
    if ctx.round == 3:
        me.exploiting = ctx.their_moves[-2] == C and me.their_last == C
    if ctx.round < 4:
        me.move = D if ctx.round < 2 else C
    else:
        me.move = D if me.exploiting else me.their_last


@behavior(fields={"answered": False}, history=1)
def detective(me: Me, ctx: Context) -> None:
    """Open c, d, c, c. Always defect if all four answers were c, or else copy (Case 2017)."""
    if ctx.round <= 4 and me.their_last == D:
        me.answered = True
    if ctx.round < 4:
        me.move = D if ctx.round == 1 else C
    else:
        me.move = me.their_last if me.answered else D


@behavior(fields={"kin": False}, history=2)
def handshake(me: Me, ctx: Context) -> None:
    """Open c, d. Always cooperate with an opponent that did the same, and always defect on others (Robson 1990)."""
    if ctx.round == 2:
        me.kin = ctx.their_moves[-2] == C and me.their_last == D
    me.move = C if ctx.round == 0 or me.kin else D


@behavior(fields={"kin": False}, history=2)
def collective_strategy(me: Me, ctx: Context) -> None:
    """Open c, d. Cooperate with an opponent that did the same, until it defects again (Li and Kendall 2009)."""
    if ctx.round == 2:
        me.kin = ctx.their_moves[-2] == C and me.their_last == D
    elif me.their_last == D:
        me.kin = False
    me.move = C if ctx.round == 0 or me.kin else D
