"""Perfect play in any board game that is small enough, and a fixed look ahead in the others."""

from collections.abc import Callable, Mapping
from typing import Any

from playchain import Context, Field, Global, Me, behavior
from playchain.games.board import MAX_TURNS
from playchain.search.minimax import MAX_POSITIONS, Memory, memory_shapes, search

MINIMAX_GLOBALS = {
    "minimax_depth": Global(0, "Moves that minimax looks ahead; 0 is to the end of the game", min=0, max=MAX_TURNS),
    "minimax_ties": Global("first", "Which of several equal moves minimax plays", choices=("first", "random")),
    "minimax_positions": Global(MAX_POSITIONS, "Minimax gives up past this many positions for one move", min=1),
}


def _lasting(name: str, dimensions: int) -> Field:
    def length(axis: int) -> Callable[[Mapping[str, Any], Any], int]:
        return lambda settings, game: memory_shapes(game.rules, settings["minimax_depth"])[name][axis]

    return Field(0, lifetime="agent", shape=tuple(map(length, range(dimensions))))


@behavior(
    game="board",
    history=0,
    globals=MINIMAX_GLOBALS,
    fields={
        "minimax_table": _lasting("table", 2),
        "minimax_stack": _lasting("stack", 2),
        "minimax_boards": _lasting("boards", 1),
        "minimax_values": _lasting("values", 1),
    },
)
def minimax(me: Me, ctx: Context) -> None:
    """Play the move that is best against the best reply, winning sooner and losing later, in any board game."""
    memory = Memory(me.minimax_table, me.minimax_stack, me.minimax_boards, me.minimax_values)
    best = search(ctx.rules, memory, ctx.board, ctx.side, me.minimax_depth, me.minimax_positions, False)
    ties = 0
    for place in range(len(ctx.legal)):
        ties += 1 if memory.values[place] == best else 0
    to_skip = me.pick(ties) if me.minimax_ties == "random" else 0
    for place in range(len(ctx.legal)):
        if memory.values[place] == best:
            if to_skip == 0:
                me.move = ctx.legal[place]
            to_skip -= 1
