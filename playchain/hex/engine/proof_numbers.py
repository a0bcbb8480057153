"""Depth-first proof-number search (Nagai), on a few of the likeliest moves at a time.

A position's proof number estimates the work to show that its mover wins, its disproof number the work to show that it
loses. Each refuted move leaves a proof, and no move outside that proof can do better, so most are never tried.
"""

from typing import NamedTuple

import numpy as np

from playchain.hex.engine.analysis import (
    CAPTURED,
    LOST,
    MOVE,
    PROOF,
    REGION,
    WON,
    Analyst,
    judge,
    list_moves,
    simplify,
)
from playchain.hex.engine.grid import POINTS, Floats, Grid, Ints, Points, copy_grid, grid_hash, place, stone_hash
from playchain.hex.engine.links import holds
from playchain.hex.engine.resistance import Circuit, conductance, new_circuit
from playchain.native import kernel, mix, shift_right

INFINITE = 1 << 40
# An entry of the table. CELLS is the proof, or for an open position the part of it that is known.
HASH, TO_WIN, TO_LOSE, WORK, CELLS, MUST, BEST, ORDER, ENTRY = 0, 1, 2, 3, 4, 6, 8, 9, 12
ORDERED = 7 * (ENTRY - ORDER)  # The likeliest moves, nine bits each.
WAYS = 4
SECOND_TO_MOVE = mix(-1)
DEPTH = 19 * 19 + 2


class Prover(NamedTuple):
    analyst: Analyst
    circuit: Circuit
    table: Ints
    grids: Grid  # This and the next three have a row for each depth.
    entries: Ints
    moves: Points
    numbers: Ints  # Each move's proof and disproof number, from the opponent's side.
    scores: Floats
    left: Ints  # How many more positions this slice may judge.


def new_prover(analyst: Analyst, table_bytes: int) -> Prover:
    return Prover(
        analyst=analyst,
        circuit=new_circuit(),
        table=np.zeros((max(table_bytes // (8 * ENTRY * WAYS), 16) * WAYS, ENTRY), np.int64),
        grids=np.zeros((DEPTH, POINTS), np.int16),
        entries=np.zeros((DEPTH, ENTRY), np.int64),
        moves=np.zeros((DEPTH, POINTS), np.int16),
        numbers=np.zeros((DEPTH, DEPTH, 2), np.int64),
        scores=np.zeros(POINTS, np.float32),
        left=np.zeros(1, np.int64),
    )


@kernel(checked=False, from_the_end=False, label="the Hex solver")
def prove(prover: Prover, grid: Grid, player: int, salt: int, positions: int) -> int:
    """Work on the grid for so many new positions, and return how many it took. `entries[0]` has the result."""
    prover.left[0] = positions
    copy_grid(grid, prover.grids[0])
    _search(prover, 0, player, salt, _hash(grid, player, salt), INFINITE, INFINITE)
    return positions - int(prover.left[0])


def _hash(grid: Grid, player: int, salt: int) -> int:
    return grid_hash(grid) ^ salt ^ SECOND_TO_MOVE * player


def _search(prover: Prover, depth: int, player: int, salt: int, key: int, most_win: int, most_lose: int) -> None:
    """Search `grids[depth]` until one of its numbers reaches its limit."""
    grid, entry, moves, numbers = prover.grids[depth], prover.entries[depth], prover.moves[depth], prover.numbers[depth]
    left = prover.left[0]
    count = _open(prover, grid, entry, moves, player, key)
    if count == 0:
        return
    captured = _captured(prover.analyst, player), _captured(prover.analyst, 1 - player)
    base = _hash(grid, 1 - player, salt)
    for index in range(count):
        numbers[index, 0] = numbers[index, 1] = 1
    for index in range(count):
        known = _find(prover.table, base ^ stone_hash(moves[index], player))
        if known >= 0 and entry[TO_WIN] and numbers[index, 0]:
            _learn(prover.analyst, entry, moves[:count], numbers, index, prover.table[known])
    while entry[TO_WIN]:
        best, runner_up = _choose(entry, numbers, count)
        if best < 0 or entry[TO_WIN] >= most_win or entry[TO_LOSE] >= most_lose or prover.left[0] <= 0:
            break
        copy_grid(grid, prover.grids[depth + 1])
        place(prover.grids[depth + 1], moves[best], player)
        # Overshooting the runner-up by a margin saves switching back and forth (Pawlewicz and Lew).
        limits = most_lose - entry[TO_LOSE] + numbers[best, 0], min(most_win, runner_up + runner_up // 4 + 1)
        _search(prover, depth + 1, 1 - player, salt, base ^ stone_hash(moves[best], player), limits[0], limits[1])
        _learn(prover.analyst, entry, moves[:count], numbers, best, prover.entries[depth + 1])
    if entry[TO_WIN] == 0 or entry[TO_LOSE] == 0:
        _close(entry, entry[TO_WIN] == 0, captured[0] if entry[TO_WIN] == 0 else captured[1])
    entry[WORK] += left - prover.left[0]
    _store(prover.table, entry)


def _open(prover: Prover, grid: Grid, entry: Ints, moves: Points, player: int, key: int) -> int:
    """Load or make the position's entry, and list its moves, likeliest first. A settled position has none."""
    analyst, found = prover.analyst, prover.analyst.found
    known = _find(prover.table, key)
    for word in range(ENTRY):
        entry[word] = prover.table[known, word] if known >= 0 else 0
    if known >= 0 and (entry[TO_WIN] == 0 or entry[TO_LOSE] == 0):
        return 0
    simplify(analyst, grid, player)
    if known >= 0:
        found[REGION], found[REGION + 1] = entry[MUST], entry[MUST + 1]
        return _restore_order(entry, moves, list_moves(analyst, grid, player, moves))
    prover.left[0] -= 1
    verdict = judge(analyst, grid, player)
    count = 0 if verdict in (WON, LOST) else list_moves(analyst, grid, player, moves)
    entry[HASH], entry[TO_WIN], entry[TO_LOSE], entry[BEST] = key, 1, 1, found[MOVE]
    for word in range(2):
        entry[CELLS + word], entry[MUST + word] = found[PROOF + word], found[REGION + word]
    if count == 0:
        _close(entry, verdict == WON, _captured(analyst, player if verdict == WON else 1 - player))
        _store(prover.table, entry)
        return 0
    _order(prover, grid, entry, moves, count)
    return count


def _captured(analyst: Analyst, player: int) -> tuple[int, int]:
    return analyst.found[CAPTURED + 2 * player], analyst.found[CAPTURED + 2 * player + 1]


def _close(entry: Ints, won: bool, captured: tuple[int, int]) -> None:
    entry[TO_WIN], entry[TO_LOSE] = (0, INFINITE) if won else (INFINITE, 0)
    entry[CELLS] |= captured[0]
    entry[CELLS + 1] |= captured[1]


def _order(prover: Prover, grid: Grid, entry: Ints, moves: Points, count: int) -> None:
    """Put first the cells that carry most current for the two players together."""
    scores, current = prover.scores, prover.circuit.current
    if count > 1:
        conductance(prover.circuit, prover.analyst.mine, grid, True)
        for index in range(count):
            scores[moves[index]] = current[moves[index]]
        conductance(prover.circuit, prover.analyst.theirs, grid, True)
        for index in range(count):
            scores[moves[index]] += current[moves[index]]
    for rank in range(min(count, ORDERED)):
        for index in range(rank + 1, count):
            if scores[moves[index]] > scores[moves[rank]]:
                moves[rank], moves[index] = moves[index], moves[rank]
        entry[ORDER + rank // 7] |= int(moves[rank]) << 9 * (rank % 7)


def _restore_order(entry: Ints, moves: Points, count: int) -> int:
    for rank in range(min(count, ORDERED)):
        move = entry[ORDER + rank // 7] >> 9 * (rank % 7) & 511
        for index in range(rank + 1, count):
            if moves[index] == move:
                moves[rank], moves[index] = moves[index], moves[rank]
    return count


def _learn(analyst: Analyst, entry: Ints, moves: Points, numbers: Ints, index: int, child: Ints) -> None:
    """Take in what is known of the position after one move."""
    numbers[index, 0], numbers[index, 1] = child[TO_WIN], child[TO_LOSE]
    if child[TO_LOSE] == 0:
        entry[TO_WIN], entry[BEST] = 0, moves[index]
        for word in range(2):
            entry[CELLS + word] = child[CELLS + word] | analyst.mine.bit[moves[index], word]
    elif child[TO_WIN] == 0:
        entry[CELLS] |= child[CELLS]
        entry[CELLS + 1] |= child[CELLS + 1]
        for other in range(len(moves)):
            if not holds(analyst.mine, child[CELLS], child[CELLS + 1], moves[other]):
                numbers[other, 0] = 0


def _choose(entry: Ints, numbers: Ints, count: int) -> tuple[int, int]:
    """Update the position's numbers. Returns the move to try (-1 if all lose) and the runner-up's disproof number."""
    alive = 0
    for index in range(count):
        alive += numbers[index, 0] > 0
    focus = 1 + (alive + 3) // 4
    best, least, runner_up, total = -1, INFINITE, INFINITE, 0
    for index in range(count):
        if numbers[index, 0] > 0 and focus:
            focus -= 1
            total += numbers[index, 0]
            runner_up = min(runner_up, max(least, numbers[index, 1]))
            if numbers[index, 1] < least:
                best, least = index, numbers[index, 1]
    entry[TO_WIN], entry[TO_LOSE] = least, min(total, INFINITE - 1)
    return best, runner_up


def _find(table: Ints, key: int) -> int:
    start = _bucket(table, key)
    for slot in range(start, start + WAYS):
        if table[slot, HASH] == key:
            return slot
    return -1


def _bucket(table: Ints, key: int) -> int:
    return (shift_right(key, 33) * (len(table) // WAYS) >> 31) * WAYS


def _store(table: Ints, entry: Ints) -> None:
    """Keep the entry in place of its old self, or else of the neighbour that took least work."""
    entry[WORK] = max(entry[WORK], 1)
    slot = _find(table, entry[HASH])
    if slot < 0:
        slot = start = _bucket(table, entry[HASH])
        for other in range(start + 1, start + WAYS):
            slot = other if table[other, WORK] < table[slot, WORK] else slot
    for word in range(ENTRY):
        table[slot, word] = entry[word]
