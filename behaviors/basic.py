"""Strategies that pay no heed to the opponent."""

from playchain import C, Context, D, Me, behavior


@behavior(history=0)
def cooperator(me: Me, ctx: Context) -> None:
    """Always cooperate (Axelrod 1984)."""
    me.move = C


@behavior(history=0)
def defector(me: Me, ctx: Context) -> None:
    """Always defect (Axelrod 1984)."""
    me.move = D


@behavior(history=0)
def random(me: Me, ctx: Context) -> None:
    """Any legal move, each as likely, in any game (Axelrod 1980a)."""
    me.move = ctx.legal[me.pick(len(ctx.legal))]


@behavior(history=1)
def alternator(me: Me, ctx: Context) -> None:
    """Cooperate first, then do the opposite of its own previous move (Axelrod 1984)."""
    me.move = D if me.my_last == C else C
