"""The inner loop of textbook UCT (Kocsis and Szepesvari 2006), for any board game."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playchain.games.board import DRAW, ONGOING, Board
from playchain.games.native_rules import NEVER_ENDS, NO_MOVES
from playchain.native import kernel, mix, shift_right, window

ROOT = 0
# A node's row. Its children lie side by side from FIRST_CHILD, and one is added each time a new move is TRIED.
MOVE, VISITS, HALF_POINTS, FIRST_CHILD, TRIED, LEGAL, ROW = 0, 1, 2, 3, 4, 5, 6
NODE_BYTES = 4 * ROW + 8
TIE_BREAK = 1e-5
# Stepping by a prime larger than any count of moves visits each move once, in a scattered order.
PRIMES = (1_000_003, 15_485_863, 32_452_843, 49_979_687, 67_867_967, 86_028_121, 104_395_301, 122_949_823)


class UctTree(NamedTuple):
    nodes: NDArray[np.int32]
    mean: NDArray[np.float32]  # For the player who made the move, plus the tie-break.
    doubt: NDArray[np.float32]  # 1 / sqrt(visits)
    used: NDArray[np.int64]
    path: NDArray[np.int64]
    moves: NDArray[np.int64]
    board: Board


@kernel(checked=False, label="the UCT search")
def run(
    tree: UctTree,
    rules: Any,
    root: Board,
    player: int,
    allowed: NDArray[np.int64],
    exploration: float,
    seed: int,
    count: int,
) -> None:
    """Add `count` simulations from the root, where only the `allowed` moves are open."""
    for _ in range(count):
        draw = mix(seed + tree.nodes[ROOT, VISITS])
        _copy(root, tree.board)
        node, depth, outcome, trail = ROOT, 0, ONGOING, seed
        # Select, among nodes that have tried every move.
        while outcome == ONGOING and 0 < tree.nodes[node, LEGAL] == tree.nodes[node, TRIED]:
            node = _select(tree, node, exploration)
            outcome, depth = _step(tree, rules, node, player, depth)
            trail = mix(trail + tree.nodes[node, MOVE] + 1)
        # Expand, while memory lasts.
        if outcome == ONGOING:
            moves = allowed if node == ROOT else _legal(tree, rules, player ^ depth & 1)
            child = _expand(tree, node, moves, trail)
            if child != ROOT:
                outcome, depth = _step(tree, rules, child, player, depth)
        # Simulate.
        if outcome == ONGOING:
            outcome = rules.playout(tree.board, player ^ depth & 1, draw)
        _back_up(tree, depth, player, outcome, draw)


def _copy(source: Board, target: Board) -> None:
    for index in range(len(source)):
        target[index] = source[index]


def _legal(tree: UctTree, rules: Any, player: int) -> NDArray[np.int64]:
    count = rules.legal_moves(tree.board, player, tree.moves)
    if count == 0:
        raise ValueError(NO_MOVES)
    return window(tree.moves, 0, count)


def _step(tree: UctTree, rules: Any, node: int, player: int, depth: int) -> tuple[int, int]:
    if depth + 1 == len(tree.path):
        raise ValueError(NEVER_ENDS)
    tree.path[depth + 1] = node
    return rules.play(tree.board, player ^ depth & 1, tree.nodes[node, MOVE] + 0), depth + 1


def _select(tree: UctTree, node: int, exploration: float) -> int:
    first, count = tree.nodes[node, FIRST_CHILD] + 0, tree.nodes[node, TRIED]
    mean, doubt = window(tree.mean, first, first + count), window(tree.doubt, first, first + count)
    weight = np.float32(exploration * math.sqrt(math.log(tree.nodes[node, VISITS])))
    # A maximum of whole numbers, each a value with its index below it, compiles to vector code.
    best = 0
    for index in range(len(mean)):
        value = int(np.int32((mean[index] + weight * doubt[index]) * np.float32(1 << 22)))
        best = max(best, value << 24 | index)
    return int(first + (best & 0xFFFFFF))


def _expand(tree: UctTree, node: int, moves: NDArray[np.int64], trail: int) -> int:
    """Add a child for an untried move, or return ROOT if there is no room."""
    nodes = tree.nodes
    tried = nodes[node, TRIED]
    # At 0, 1, 4, 16... children, they move to a block four times as large.
    if tried & (tried - 1) == 0 and tried & 0x2AAAAAAA == 0:
        first, room = tree.used[0], min(max(4 * tried, 1), len(moves))
        if first + room > len(nodes):
            return ROOT
        for index in range(tried):
            old = nodes[node, FIRST_CHILD] + index
            tree.mean[first + index], tree.doubt[first + index] = tree.mean[old], tree.doubt[old]
            for word in range(ROW):
                nodes[first + index, word] = nodes[old, word]
        nodes[node, FIRST_CHILD], tree.used[0] = first, first + room
    child = nodes[node, FIRST_CHILD] + tried
    nodes[node, TRIED], nodes[node, LEGAL] = tried + 1, len(moves)
    for word in range(ROW):
        nodes[child, word] = 0
    nodes[child, MOVE] = moves[(shift_right(trail, 32) + tried * PRIMES[trail & 7]) % len(moves)]
    return int(child)


def _back_up(tree: UctTree, depth: int, player: int, outcome: int, draw: int) -> None:
    tie_break = np.float32((draw & 0xFFFF) * (TIE_BREAK / 0xFFFF))
    for level in range(depth + 1):
        node, maker = tree.path[level], 1 - (player ^ level & 1)
        tree.nodes[node, VISITS] += 1
        tree.nodes[node, HALF_POINTS] += 2 * (outcome == maker) + (outcome == DRAW)
        each = np.float32(1) / np.float32(tree.nodes[node, VISITS])
        tree.mean[node] = np.float32(tree.nodes[node, HALF_POINTS]) * np.float32(0.5) * each + tie_break
        tree.doubt[node] = np.sqrt(each)


def _winning_replies(tree: UctTree, rules: Any, root: Board, player: int, move: int, after: Board) -> int:
    """How many replies to the move win at once: -1 if the move wins itself, and more than any if it loses itself."""
    _copy(root, after)
    outcome = rules.play(after, player, move)
    if outcome != ONGOING:
        return -1 if outcome == player else 0 if outcome == DRAW else len(tree.moves) + 1
    winning = 0
    for index in range(rules.legal_moves(after, 1 - player, tree.moves)):
        _copy(after, tree.board)
        winning += rules.play(tree.board, 1 - player, tree.moves[index]) == 1 - player
    return winning


@kernel(checked=False, label="the UCT search")
def count_winning_replies(
    tree: UctTree,
    rules: Any,
    root: Board,
    player: int,
    moves: NDArray[np.int64],
    ratings: NDArray[np.int64],
    after: Board,
) -> None:
    for index in range(len(moves)):
        ratings[index] = _winning_replies(tree, rules, root, player, moves[index], after)
