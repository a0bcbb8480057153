"""Strategies that answer the opponent's moves."""

from playchain import C, Context, D, Me, behavior


@behavior(history=1)
def tit_for_tat(me: Me, ctx: Context) -> None:
    """Cooperate first, then copy the opponent's previous move (Rapoport, in Axelrod 1980a)."""
    me.move = C if ctx.round == 0 else me.their_last


@behavior(history=2)
def tit_for_two_tats(me: Me, ctx: Context) -> None:
    """Defect only after two defections running (Axelrod 1984)."""
    me.move = D if ctx.round >= 2 and me.their_last == D and ctx.their_moves[-2] == D else C


@behavior(fields={"wronged": False}, history=1)
def grudger(me: Me, ctx: Context) -> None:
    """Cooperate until the opponent defects once, then always defect (Friedman, in Axelrod 1980a)."""
    if me.their_last == D:
        me.wronged = True
    me.move = D if me.wronged else C


@behavior(history=1)
def win_stay_lose_shift(me: Me, ctx: Context) -> None:
    """Cooperate first, and then whenever both sides did the same (Nowak and Sigmund 1993)."""
    me.move = C if me.my_last == me.their_last else D
