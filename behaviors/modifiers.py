"""Behaviors that go at the end of any chain, and change the move that it has set."""

from _families import moves

from playchain import C, Context, D, Global, Me, behavior


@behavior(
    game="matrix",
    globals={"tremble": Global(0.05, "Chance that trembling_hand changes a move", min=0, max=1)},
    history=0,
)
def trembling_hand(me: Me, ctx: Context) -> None:
    """Now and then play another action than the one chosen."""
    count = len(ctx.legal)
    if 0 <= me.move < count and me.chance(me.tremble):
        me.move = (me.move + 1 + me.pick(count - 1)) % count


@behavior(globals={"forgive": Global(0.1, "Chance that forgiveness turns a d into a c", min=0, max=1)}, history=0)
def forgiveness(me: Me, ctx: Context) -> None:
    """Now and then cooperate in place of defecting."""
    if me.move == D and me.chance(me.forgive):
        me.move = C


@behavior(
    game="two_actions", globals={"opening_moves": Global("c", "fixed_opening's first moves", parse=moves)}, history=0
)
def fixed_opening(me: Me, ctx: Context) -> None:
    """Begin each match with given moves."""
    if ctx.round < len(me.opening_moves):
        me.move = me.opening_moves[ctx.round]


@behavior(globals={"final_rounds": Global(1, "How many last rounds final_defection defects in", min=0)}, history=0)
def final_defection(me: Me, ctx: Context) -> None:
    """Defect in the last rounds of a match whose length is known."""
    if ctx.length - ctx.round <= me.final_rounds:
        me.move = D
