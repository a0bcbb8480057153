"""Strategies that keep count of the opponent's defections."""

from playchain import C, Context, D, Me, behavior

CALM_ROUNDS = 2


@behavior(fields={"wronged": False}, history=1)
def grudger(me: Me, ctx: Context) -> None:
    """Cooperate until the opponent defects once, then always defect (Friedman, in Axelrod 1980a)."""
    if me.their_last == D:
        me.wronged = True
    me.move = D if me.wronged else C


@behavior(fields={"wronged": False}, history=1)
def easy_go(me: Me, ctx: Context) -> None:
    """Defect until the opponent defects once, then always cooperate (Li et al. 2011)."""
    if me.their_last == D:
        me.wronged = True
    me.move = C if me.wronged else D


@behavior(fields={"block_left": 0}, history=1)
def soft_grudger(me: Me, ctx: Context) -> None:
    """Answer a defection with four, and then cooperate twice (Li et al. 2011)."""
    if me.block_left == 0 and me.their_last == D:
        me.block_left = 4 + CALM_ROUNDS
    punish_then_calm(me)


@behavior(fields={"block_left": 0, "defections": 0}, history=1)
def gradual(me: Me, ctx: Context) -> None:
    """Answer a defection with as many as the opponent has made, and then cooperate twice (Beaufils et al. 1997)."""
    if me.their_last == D:
        me.defections += 1
        if me.block_left == 0:
            me.block_left = me.defections + CALM_ROUNDS
    punish_then_calm(me)


@behavior(fields={"block_left": 0, "blocks": 0}, history=1)
def original_gradual(me: Me, ctx: Context) -> None:
    """Answer a defection with one more than the last time, and then cooperate twice (Beaufils et al. 1997)."""
    if me.block_left == 0 and me.their_last == D:
        me.blocks += 1
        me.block_left = me.blocks + CALM_ROUNDS
    punish_then_calm(me)


def punish_then_calm(me: Me) -> None:
    me.move = D if me.block_left > CALM_ROUNDS else C
    me.block_left = max(me.block_left - 1, 0)


@behavior(fields={"defections": 0}, history=1)
def go_by_majority(me: Me, ctx: Context) -> None:
    """Play the opponent's more frequent move, and cooperate on a tie (Axelrod 1984)."""
    if me.their_last == D:
        me.defections += 1
    me.move = D if 2 * me.defections > ctx.round else C


@behavior(fields={"defections": 0}, history=1)
def hard_go_by_majority(me: Me, ctx: Context) -> None:
    """Play the opponent's more frequent move, and defect on a tie (Mittal and Deb 2009)."""
    if me.their_last == D:
        me.defections += 1
    me.move = D if 2 * me.defections >= ctx.round else C
