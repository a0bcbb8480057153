"""Minimax for any board game, with alpha-beta pruning and a transposition table. Neither changes a value.

A move that wins at once is worth `win_value`, and each further move before the end takes one off a win or a loss.
The search keeps its own stack in arrays, so that it compiles and can live in an agent's fields.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from playchain.errors import InputError
from playchain.games.board import DRAW, ONGOING, Board, Rules
from playchain.games.native_rules import NEVER_ENDS, NO_MOVES, NativeRules
from playchain.native import kernel, mix, wrapping_add

WIN = 10
MAX_POSITIONS = 5_000_000
TOO_LARGE = (
    "this game is too large for minimax to search so far: one move took more than minimax_positions positions. "
    "Limit the moves that it looks ahead, as with --set minimax_depth=4, or raise minimax_positions"
)
HOPELESS = TOO_LARGE.replace("took more", "would take far more")

# The work is forecast from its progress between these two counts of positions.
_FIRST_LOOK, _SECOND_LOOK, _MARGIN = 5_000, 100_000, 1000
_BEYOND = 1 << 40
_SMALLEST_TABLE, _LARGEST_TABLE = 1 << 15, 1 << 20
# A row of the table: a key, and the bounds between which that position's value is known to lie.
_KEY, _LOW, _HIGH, TABLE_WIDTH = range(4)
# A row of the stack holds these after its key, and then the position's legal moves.
_ALPHA, _BETA, _BEST, _COUNT, _NEXT, _MOVES = range(1, 7)
_CELLS_IN_A_WORD, _BITS_IN_A_CELL = 9, 7


class Memory(NamedTuple):
    table: np.ndarray
    stack: np.ndarray
    boards: np.ndarray
    """Words, whose bytes hold a board for each row of the stack."""
    values: np.ndarray
    """What the search found for each legal move, in order."""


def memory_shapes(rules: Rules, depth: int) -> dict[str, tuple[int, ...]]:
    plies = min(depth or rules.max_turns, rules.max_turns) + 1
    positions = min(rules.marks ** min(rules.cells, 20), _LARGEST_TABLE)
    return {
        "table": (max(1 << (positions - 1).bit_length(), _SMALLEST_TABLE), TABLE_WIDTH),
        "stack": (plies, _MOVES + rules.moves),
        "boards": (plies * len(rules.start) // 8 + 1,),
        "values": (rules.moves,),
    }


def win_value(rules: Any) -> int:
    """More than 10 where games last longer than that, so that the slowest win still beats a draw."""
    return max(WIN, int(rules.max_turns))


@kernel(label="minimax")
def search(rules: Any, memory: Memory, board: Board, player: int, depth: int, budget: int, every_move: bool) -> int:
    """Fill `memory.values`, and return the best. A position `depth` moves ahead counts as a draw; 0 is no limit.

    Unless `every_move` is asked for, a move that is worse than the best may get only an upper bound.
    """
    stack, boards, size = memory.stack, memory.boards.view(np.int8), len(board)
    for place in range(size):
        boards[place] = board[place]
    _open(rules, stack[0], boards[:size], player, -_BEYOND, _BEYOND)
    ply, positions, undecided = 0, 0, 0
    while ply > 0 or stack[0, _NEXT] < stack[0, _COUNT]:
        frame = stack[ply]
        if frame[_NEXT] == frame[_COUNT] or frame[_BEST] >= frame[_BETA]:
            _remember(memory.table, frame, ply)
            ply -= 1
            _back_up(memory, ply, -frame[_BEST])
            continue
        positions += 1
        if positions == _FIRST_LOOK:
            undecided = _undecided(stack, ply)
        if positions == _SECOND_LOOK and _is_hopeless(rules, undecided, stack, ply, budget):
            raise ValueError(HOPELESS)
        if positions > budget:
            raise ValueError(TOO_LARGE)
        # One below the best so far, at the root, tells equal moves from worse ones.
        floor = max(frame[_ALPHA], frame[_BEST]) if ply else -_BEYOND if every_move else frame[_BEST] - 1
        value = _try_next_move(rules, memory, boards, size, ply, (player + ply) % 2, depth, floor)
        if value == _BEYOND:
            ply += 1
        else:
            _back_up(memory, ply, value)
    return int(stack[0, _BEST])


def _undecided(stack: np.ndarray, ply: int) -> int:
    """How many plies from the root still wait for the value of their first move."""
    plies = 0
    while plies < ply and stack[plies, _NEXT] == 0:
        plies += 1
    return plies


def _is_hopeless(rules: Any, earlier: int, stack: np.ndarray, ply: int, budget: int) -> bool:
    """Would the work, growing by the ply as it did since the first look, end far beyond the budget?

    A game with few boards only seems to grow so: the table soon knows them all.
    """
    undecided = _undecided(stack, ply)
    if undecided > earlier:
        return False
    growth = math.log(_SECOND_LOOK / _FIRST_LOOK) / (earlier - undecided + 1)
    work, boards = math.log(_SECOND_LOOK) + growth * undecided, rules.cells * math.log(rules.marks)
    return min(work, boards) > math.log(budget) + math.log(_MARGIN)


def _try_next_move(
    rules: Any, memory: Memory, boards: Board, size: int, ply: int, player: int, depth: int, floor: int
) -> int:
    """The move's value if that is known without looking further. Otherwise _BEYOND, with the next frame opened."""
    frame, board = memory.stack[ply], boards[(ply + 1) * size : (ply + 2) * size]
    for place in range(size):
        board[place] = boards[ply * size + place]
    outcome = rules.play(board, player, frame[_MOVES + frame[_NEXT]])
    if outcome != ONGOING:
        return 0 if outcome == DRAW else win_value(rules) - ply if outcome == player else ply - win_value(rules)
    if ply + 1 == depth:
        return 0
    if ply + 1 == rules.max_turns:
        raise ValueError(NEVER_ENDS)
    key = _key(board, 1 - player, depth - ply if depth else 0)
    low, high = _recall(memory.table, key, ply + 1, win_value(rules))
    if low == high or -low <= floor:
        return -low
    if -high >= frame[_BETA]:
        return -high
    _open(rules, memory.stack[ply + 1], board, 1 - player, -frame[_BETA], -floor)
    memory.stack[ply + 1, _KEY] = key
    # Nothing better is to be had than the upper bound, so reaching it ends the search there.
    memory.stack[ply + 1, _BETA] = min(-floor, high)
    return _BEYOND


def _open(rules: Any, frame: np.ndarray, board: Board, player: int, alpha: int, beta: int) -> None:
    frame[_ALPHA], frame[_BETA], frame[_BEST], frame[_NEXT] = alpha, beta, -_BEYOND, 0
    frame[_COUNT] = rules.legal_moves(board, player, frame[_MOVES:])
    if frame[_COUNT] == 0:
        raise ValueError(NO_MOVES)


def _back_up(memory: Memory, ply: int, value: int) -> None:
    frame = memory.stack[ply]
    if ply == 0:
        memory.values[frame[_NEXT]] = value
    frame[_BEST] = max(frame[_BEST], value)
    frame[_NEXT] += 1


def _key(board: Board, player: int, horizon: int) -> int:
    """The horizon is part of it: a value found by looking further would make play depend on earlier searches."""
    key, word = mix(2 * horizon + player + 1), 0
    for place in range(len(board)):
        word |= int(board[place]) << _BITS_IN_A_CELL * (place % _CELLS_IN_A_WORD)
        if place % _CELLS_IN_A_WORD == _CELLS_IN_A_WORD - 1 or place == len(board) - 1:
            key, word = mix(wrapping_add(key, word)), 0
    return key


def _recall(table: np.ndarray, key: int, ply: int, win: int) -> tuple[int, int]:
    row = table[key & len(table) - 1]
    if row[_KEY] != key:
        return ply - win, win - ply
    return max(_sooner(row[_LOW], -ply), ply - win), min(_sooner(row[_HIGH], -ply), win - ply)


def _remember(table: np.ndarray, frame: np.ndarray, ply: int) -> None:
    row, value = table[frame[_KEY] & len(table) - 1], _sooner(frame[_BEST], ply)
    if row[_KEY] != frame[_KEY]:
        row[_KEY], row[_LOW], row[_HIGH] = frame[_KEY], -_BEYOND, _BEYOND
    if frame[_BEST] > frame[_ALPHA]:
        row[_LOW] = max(row[_LOW], value)
    if frame[_BEST] < frame[_BETA]:
        row[_HIGH] = min(row[_HIGH], value)


def _sooner(value: int, plies: int) -> int:
    """The table counts a win or loss from its own position, and the search from the root."""
    return max(value + plies, 1) if value > 0 else min(value - plies, -1) if value < 0 else 0


class Minimax:
    """The search, for use from Python. It keeps its table between calls, and is for one thread at a time."""

    def __init__(self, rules: Rules, depth: int = 0, positions: int = MAX_POSITIONS) -> None:
        self._rules, self._native, self._limits = rules, NativeRules(rules), (depth, positions)
        shapes = memory_shapes(rules, depth)
        self._memory = Memory(**{name: np.zeros(shape, dtype=np.int64) for name, shape in shapes.items()})

    def values(self, board: Any, player: int) -> dict[int, int]:
        """The value to `player` of each legal move, in a game that is not over."""
        board = np.array(board, dtype=np.int8)
        if board.shape != (len(self._rules.start),):
            raise InputError(f"a board of this game has {len(self._rules.start)} entries, not {board.size}.")
        try:
            search(self._native.handle, self._memory, board, player, *self._limits, True)
        except ValueError as error:
            raise InputError(f"{error}.") from error
        root = self._memory.stack[0]
        return dict(zip(root[_MOVES : _MOVES + root[_COUNT]].tolist(), self._memory.values.tolist(), strict=False))
