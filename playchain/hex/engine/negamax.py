"""The inner loop of `hex_alphabeta`: negamax with alpha-beta pruning, a transposition table and move ordering."""

from typing import NamedTuple

import numpy as np

from playchain.hex.engine.evaluation import DECIDED, WIN, Evaluator, evaluate
from playchain.hex.engine.grid import POINTS, Grid, Ints, Points, copy_grid, has_won, list_empty, place, stone_hash
from playchain.native import kernel, shift_right

# An entry of the table, and the meanings of BOUND.
HASH, DEPTH, VALUE, BOUND, MOVE, ENTRY = 0, 1, 2, 3, 4, 5
EXACT, AT_LEAST, AT_MOST = 0, 1, 2
PLIES = 19 * 19 + 2
# A frame of the search, which keeps its own stack so that it can pause anywhere.
F_HASH, F_DEPTH, F_ALPHA, F_BETA, F_FLOOR, F_BEST, F_MOVE, F_NEXT, F_COUNT, FRAME = range(10)
UNOPENED = -1


class Negamax(NamedTuple):
    evaluator: Evaluator
    width: int  # Only this many of the best-looking moves are searched.
    table: Ints
    grids: Grid  # This and the next two have a row for each ply.
    moves: Points
    frames: Ints
    visits: Ints  # Positions opened below each move of the root; at point 0, all positions.
    narrowed: Ints  # Set once a move has been left out for width, so that a result is no proof.


@kernel(checked=False, from_the_end=False, label="hex_alphabeta")
def advance(search: Negamax, player: int, ply: int, positions: int) -> int:
    """Go on from the frame at `ply`. Returns the ply to go on from next time, or -1 when the root has its value."""
    frames = search.frames
    while ply >= 0 and positions > 0:
        frame, mover = frames[ply], player ^ ply & 1
        if frame[F_NEXT] == UNOPENED:
            _open(search, ply, mover)
            positions -= 1
            search.visits[0] += 1
            search.visits[search.moves[0, frames[0, F_NEXT]]] += 1
        elif frame[F_NEXT] < frame[F_COUNT] and frame[F_ALPHA] < frame[F_BETA]:
            _descend(search, ply, mover)
            ply += 1
        else:
            if frame[F_COUNT]:
                _store(search.table, frame, ply)
            ply -= 1
            if ply >= 0:
                _take_value(frames[ply], -frame[F_BEST], search.moves[ply, frames[ply, F_NEXT]])
    return ply


def _open(search: Negamax, ply: int, player: int) -> None:
    """Give the frame its value at once if it is final, known or at the horizon, and otherwise its moves."""
    frame, grid = search.frames[ply], search.grids[ply]
    frame[F_NEXT], frame[F_COUNT], frame[F_MOVE], frame[F_FLOOR] = 0, 0, 0, frame[F_ALPHA]
    if has_won(grid, 1 - player):
        frame[F_BEST] = ply - WIN
        return
    entry = search.table[slot_of(search.table, frame[F_HASH])]
    known = entry[HASH] == frame[F_HASH]
    if known and entry[DEPTH] >= frame[F_DEPTH]:
        value = frame[F_BEST] = _further(entry[VALUE], ply)
        if entry[BOUND] == EXACT or (value >= frame[F_BETA] if entry[BOUND] == AT_LEAST else value <= frame[F_ALPHA]):
            return
    frame[F_BEST] = _further(evaluate(search.evaluator, grid, player, frame[F_DEPTH] > 0), ply)
    if frame[F_DEPTH] > 0 and abs(frame[F_BEST]) < DECIDED:
        if known:
            search.evaluator.interest[entry[MOVE]] = 1e6
        frame[F_COUNT], frame[F_BEST] = _order(search, grid, search.moves[ply]), -WIN


def _further(value: int, plies: int) -> int:
    """The same win or loss, counted from so many moves earlier."""
    return value - plies if value > DECIDED else value + plies if value < -DECIDED else value


def _descend(search: Negamax, ply: int, player: int) -> None:
    frame, child = search.frames[ply], search.frames[ply + 1]
    move = search.moves[ply, frame[F_NEXT]]
    copy_grid(search.grids[ply], search.grids[ply + 1])
    place(search.grids[ply + 1], move, player)
    child[F_HASH], child[F_DEPTH] = ~frame[F_HASH] ^ stone_hash(move, player), frame[F_DEPTH] - 1
    child[F_ALPHA], child[F_BETA], child[F_NEXT] = -frame[F_BETA], -frame[F_ALPHA], UNOPENED


def _take_value(frame: Ints, value: int, move: int) -> None:
    if value > frame[F_BEST]:
        frame[F_BEST], frame[F_MOVE] = value, move
    frame[F_ALPHA] = max(frame[F_ALPHA], value)
    frame[F_NEXT] += 1


def slot_of(table: Ints, key: int) -> int:
    return shift_right(key, 33) * len(table) >> 31


def _store(table: Ints, frame: Ints, ply: int) -> None:
    entry, value = table[slot_of(table, frame[F_HASH])], frame[F_BEST]
    entry[HASH], entry[DEPTH], entry[VALUE], entry[MOVE] = (
        frame[F_HASH],
        frame[F_DEPTH],
        _further(value, -ply),
        frame[F_MOVE],
    )
    entry[BOUND] = AT_LEAST if value >= frame[F_BETA] else AT_MOST if value <= frame[F_FLOOR] else EXACT


def _order(search: Negamax, grid: Grid, moves: Points) -> int:
    """List the most interesting moves first. Those of negative interest are known to lose."""
    count, interest = list_empty(grid, moves), search.evaluator.interest
    for rank in range(count):
        for index in range(rank + 1, count):
            if interest[moves[index]] > interest[moves[rank]]:
                moves[rank], moves[index] = moves[index], moves[rank]
        if rank and interest[moves[rank]] < 0:
            return rank
        if rank == search.width:
            search.narrowed[0] = 1
            return rank
    return count


def new_negamax(evaluator: Evaluator, width: int, table_bytes: int) -> Negamax:
    return Negamax(
        evaluator=evaluator,
        width=width,
        table=np.zeros((max(table_bytes // (8 * ENTRY), 64), ENTRY), np.int64),
        grids=np.zeros((PLIES, POINTS), np.int16),
        moves=np.zeros((PLIES, POINTS), np.int16),
        frames=np.zeros((PLIES, FRAME), np.int64),
        visits=np.zeros(POINTS, np.int64),
        narrowed=np.zeros(1, np.int64),
    )
