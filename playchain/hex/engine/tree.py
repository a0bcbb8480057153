"""The tree of `hex_mcts`: one array for each property of a node, and each node's children side by side."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playchain.hex.engine.grid import Floats, Ints, Points
from playchain.native import kernel

Counts = NDArray[np.int32]

ROOT = 0
# A node is a LEAF, then EXPANDED with its likely moves, then ANALYSED with every move that might win.
LEAF, EXPANDED, ANALYSED = 0, 1, 2
# What is proved of the move into a node.
UNPROVED, WINS, LOSES = 0, 1, -1
NODE_BYTES = 42


class Tree(NamedTuple):
    move: Points
    prior: Floats
    visits: Counts
    wins: Counts  # For the player who made the move.
    rave_visits: Counts  # Playouts from the parent in which that player took the cell at any time.
    rave_wins: Counts
    opinions: Counts  # How many positions from here down the network has judged...
    opinion_sum: NDArray[np.float64]  # ...and its chances for the player who made the move, added up.
    proved: NDArray[np.int8]
    stage: NDArray[np.int8]
    first: Counts
    children: Points
    used: Ints


def new_tree(nodes: int) -> Tree:
    kinds = (np.int16, np.float32, *[np.int32] * 5, np.float64, np.int8, np.int8, np.int32, np.int16)
    return Tree(*(np.zeros(nodes, kind) for kind in kinds), np.ones(1, np.int64))  # type: ignore[call-arg]


def clear(tree: Tree) -> None:
    tree.used[0] = ROOT
    add_node(tree, 0, 1.0)


def add_node(tree: Tree, move: int, prior: float) -> int:
    node = tree.used[0]
    tree.used[0] += 1
    tree.move[node], tree.prior[node] = move, prior
    tree.visits[node] = tree.wins[node] = tree.rave_visits[node] = tree.rave_wins[node] = 0
    tree.opinions[node], tree.opinion_sum[node] = 0, 0.0
    tree.proved[node], tree.stage[node], tree.first[node], tree.children[node] = UNPROVED, LEAF, 0, 0
    return int(node)


def copy_node(source: Tree, old: int, target: Tree, new: int) -> None:
    target.move[new], target.prior[new] = source.move[old], source.prior[old]
    target.visits[new], target.wins[new] = source.visits[old], source.wins[old]
    target.rave_visits[new], target.rave_wins[new] = source.rave_visits[old], source.rave_wins[old]
    target.opinions[new], target.opinion_sum[new] = source.opinions[old], source.opinion_sum[old]
    target.proved[new], target.stage[new] = source.proved[old], source.stage[old]
    target.first[new], target.children[new] = source.first[old], source.children[old]


def child_with(tree: Tree, node: int, move: int) -> int:
    """The node's child for this move, or ROOT if it has none."""
    for child in range(tree.first[node], tree.first[node] + tree.children[node]):
        if tree.move[child] == move:
            return child
    return ROOT


@kernel(checked=False, from_the_end=False, label="hex_mcts")
def keep_subtree(tree: Tree, spare: Tree, top: int) -> None:
    """Make `top` the root and free all else. Only as much as fits `spare` stays, so this takes milliseconds."""
    least_visits = tree.visits[top] * 64 // len(spare.move)
    copy_node(tree, top, spare, ROOT)
    node, used = ROOT, 1
    while node < used:
        first, count = spare.first[node], spare.children[node]
        if used + count > len(spare.move) or spare.visits[node] < least_visits:
            spare.stage[node], spare.children[node], count = LEAF, 0, 0
        spare.first[node] = used
        for index in range(count):
            copy_node(tree, first + index, spare, used + index)
        node, used = node + 1, used + count
    for node in range(used):
        copy_node(spare, node, tree, node)
    tree.used[0] = used
