"""Every .py file in this folder is read on each run, and compiled where it can be."""

from playchain import C, Context, D, Global, Me, behavior


@behavior(
    # A field is something the agent remembers. This one starts each match at 0.
    fields={"defections": 0},
    # A global is a setting: globals.yaml, --set and the dashboard can all change it.
    globals={"patience": Global(2, "Defections that it lets pass", min=0, max=100)},
)
def my_strategy(me: Me, ctx: Context) -> None:
    """Cooperate until its patience runs out, then copy the opponent."""
    if ctx.round > 0 and me.their_last == D:
        me.defections += 1
    me.move = me.their_last if me.defections > me.patience else C
