"""The index from a state to its row, in a table that holds only the states met.

It is one array in the agent's record, with a line for each row: the first row of one chain of equal hashes, the row
after this one in its own chain, and the key of the row's state. All zeros is an empty index.
"""

from typing import Any

import numpy as np

from playchain.games.draws import subkey, subkeys
from playchain.native import seldom, shift_right

ROW_INDEX = "row_index"
HEAD, NEXT, KEY = 0, 1, 2
"""The columns. A key may take several."""
BLANK = 0
"""This row keeps the first values. In the index its NEXT counts the rows given out, and its KEY the misses."""
_ROUNDS_KEPT_APART = 4
FIRST_ROW = 1 + 2 * _ROUNDS_KEPT_APART
"""The rows before it are spares, which stand in for the states that find no room."""


def spare_row(ctx: Any) -> int:
    """An update looks a few rounds back, and a learner may play itself, so these must not share a spare."""
    return int(1 + ctx.round % _ROUNDS_KEPT_APART * 2 + ctx.side % 2)


def row_of(me: Any, ctx: Any, state: int) -> int:
    """The row of `q` for a state's number. A new state gets a new row."""
    return _row_of_number(me, ctx, state) if len(me.row_index) else state


@seldom
def _row_of_number(me: Any, ctx: Any, state: int) -> int:
    spare = spare_row(ctx)
    me.row_index[spare, KEY] = state
    return _row_for_key_in(me, spare)


def row_of_board(me: Any, ctx: Any) -> int:
    """The row of `q` for `ctx.board`, whose number may be too long for one word."""
    return _row_of_cells(me, ctx) if len(me.row_index) else _number_of(ctx, 0, ctx.rules.cells)


@seldom
def _row_of_cells(me: Any, ctx: Any) -> int:
    index, rules = me.row_index, ctx.rules
    spare, words = spare_row(ctx), index.shape[1] - KEY
    digits = (rules.cells + words - 1) // words
    for word in range(words):
        index[spare, KEY + word] = _number_of(ctx, word * digits, min((word + 1) * digits, rules.cells))
    return _row_for_key_in(me, spare)


def _number_of(ctx: Any, start: int, stop: int) -> int:
    board, marks, number = ctx.board, ctx.rules.marks, 0
    for cell in range(start, stop):
        mark = board[cell]
        if not 0 <= mark < marks:
            raise ValueError("a cell holds a number past the game's `marks`")
        number = number * marks + mark
    return number


def _row_for_key_in(me: Any, spare: int) -> int:
    index, hashed = me.row_index, 0
    for column in range(KEY, index.shape[1]):
        hashed = subkey(hashed, index[spare, column])
    chain = shift_right(hashed, 33) * len(index) >> 31
    row = index[chain, HEAD]
    while row and not _same_key(index, row, spare):
        row = index[row, NEXT]
    if row:
        return int(row)
    row = FIRST_ROW + index[BLANK, NEXT]
    if row == len(index):
        index[BLANK, KEY] += 1
        for action in range(me.q.shape[1]):
            me.q[spare, action] = me.q[BLANK, action]
        return spare
    for column in range(KEY, index.shape[1]):
        index[row, column] = index[spare, column]
    index[row, NEXT] = index[chain, HEAD]
    index[chain, HEAD] = row
    index[BLANK, NEXT] += 1
    return int(row)


def _same_key(index: Any, first: int, second: int) -> bool:
    differences = 0
    for column in range(KEY, index.shape[1]):
        differences |= index[first, column] ^ index[second, column]
    return differences == 0


def rows_used(index: np.ndarray) -> slice:
    return slice(FIRST_ROW, FIRST_ROW + int(index[BLANK, NEXT]))


def misses(index: np.ndarray) -> int:
    """How often a new state has found the table full."""
    return int(index[BLANK, KEY]) if len(index) else 0


def index_of(keys: np.ndarray, rows: int) -> np.ndarray:
    """The index that these states would leave, met in this order."""
    index, hashed = np.zeros((rows, KEY + keys.shape[1]), dtype=np.int64), np.zeros(len(keys), dtype=np.int64)
    index[BLANK, NEXT] = len(keys)
    index[rows_used(index), KEY:] = keys
    for word in keys.T:
        hashed = subkeys(hashed, word)
    chains = (hashed.view(np.uint64) >> np.uint64(33)).astype(np.int64) * rows >> 31
    order = np.argsort(chains, kind="stable")
    chains, members = chains[order], FIRST_ROW + order
    is_latest = np.diff(chains, append=-1) != 0
    index[chains[is_latest], HEAD] = members[is_latest]
    index[members[1:], NEXT] = np.where(is_latest[:-1], 0, members[:-1])
    return index
