"""How the tree of `hex_mcts` grows: cheaply at first, and with knowledge once a node has earned it."""

import math
from typing import NamedTuple

import numpy as np

from playchain.native import kernel, window
from playchain.search.hex.analysis import LOST, MOVE, OPEN, WON, Analyst, judge, list_moves, simplify
from playchain.search.hex.connections import connect
from playchain.search.hex.grid import POINTS, Floats, Grid, Ints, Points, board_size, copy_grid, has_won, list_empty
from playchain.search.hex.links import KEY
from playchain.search.hex.network import CONDUCTANCES, Activity, Network, new_activity, run_network
from playchain.search.hex.patterns import FEATURES, LAST_MOVE, MOVE_BEFORE, OTHER, OWN, Patterns
from playchain.search.hex.priors import score_moves, sense, sense_board, to_chances
from playchain.search.hex.resistance import Circuit, conductance, new_circuit
from playchain.search.hex.signs import MINE, THEIRS, read_board, read_links, seen_at
from playchain.search.hex.tree import (
    ANALYSED,
    EXPANDED,
    LOSES,
    ROOT,
    UNPROVED,
    WINS,
    Tree,
    add_node,
    child_with,
    copy_node,
)


class Grower(NamedTuple):
    analyst: Analyst
    patterns: Patterns
    network: Network
    priors: bool
    by_network: bool
    least_prior: float  # Until a node is analysed, less likely moves are left out.
    flow_weight: float
    circuit: Circuit
    activity: Activity
    root_sums: Points  # What the detectors see at the root, for each player.
    sums: Points
    grid: Grid
    moves: Points
    chances: Floats
    flow: Floats
    analyses: Ints


def new_grower(
    analyst: Analyst,
    patterns: Patterns,
    network: Network,
    priors: bool,
    by_network: bool,
    least_prior: float,
    flow_weight: float,
) -> Grower:
    sums = np.zeros((3, POINTS * FEATURES), np.int16)
    grid, moves = np.zeros((2, POINTS), np.int16)
    chances, analyses = np.zeros(POINTS, np.float32), np.zeros(1, np.int64)
    return Grower(
        analyst,
        patterns,
        network,
        priors,
        by_network,
        least_prior,
        flow_weight,
        new_circuit(),
        new_activity(),
        sums[:2],
        sums[2],
        grid,
        moves,
        chances,
        chances.copy(),
        analyses,
    )


def expand(tree: Tree, grower: Grower, node: int, grid: Grid, player: int, line: Points) -> None:
    if has_won(grid, 1 - player):
        tree.proved[node] = WINS
        return
    count = list_empty(grid, grower.moves)
    _weigh_moves(grower, grid[0], player, line, count)
    tree.stage[node], tree.first[node] = EXPANDED, tree.used[0]
    for index in range(count):
        if grower.chances[index] >= grower.least_prior or not grower.priors:
            add_node(tree, grower.moves[index], grower.chances[index])
    tree.children[node] = tree.used[0] - tree.first[node]


def analyse(tree: Tree, grower: Grower, node: int, grid: Grid, player: int, line: Points) -> float:
    """Prove the node, or else give it just the moves that might win. Returns the player's chance of winning."""
    verdict, count = consult(grower, grid, player)
    if verdict != OPEN:
        tree.proved[node] = LOSES if verdict == WON else WINS
        return 1.0 if verdict == WON else 0.0
    chance = weigh_with_knowledge(grower, player, line, count)
    _set_children(tree, grower, node, count)
    return chance


@kernel(checked=False)
def open_root(tree: Tree, grower: Grower, grid: Grid, player: int, line: Points, only: Points) -> int:
    """Give the root its children, which are the moves in `only` if it has any. Returns a move known to win, or 0."""
    for side in range(2):
        sense_board(grower.patterns, grid, side, grower.root_sums[side])
    # Without fill-in, the smallest connection is the shortest way to finish.
    links = grower.analyst.mine
    if grower.analyst.connections and len(only) == 0 and connect(links, grid, player, True) and links.state[KEY]:
        return int(links.state[KEY])
    verdict, count = (OPEN, len(only)) if len(only) else consult(grower, grid, player)
    if verdict == WON and grower.analyst.found[MOVE]:
        return int(grower.analyst.found[MOVE])
    for index in range(len(only)):
        grower.moves[index] = only[index]
    count = count if verdict == OPEN else list_empty(grid, grower.moves)
    if verdict == OPEN and len(only) == 0:
        tree.opinion_sum[ROOT] += 1 - weigh_with_knowledge(grower, player, line, count)
        tree.opinions[ROOT] += 1
    else:
        _weigh_moves(grower, grid[0], player, line, count)
    _set_children(tree, grower, ROOT, count)
    tree.proved[ROOT] = WINS if verdict == LOST else UNPROVED
    for child in range(tree.first[ROOT], tree.used[0]):
        tree.proved[ROOT] = LOSES if tree.proved[child] == WINS else tree.proved[ROOT]
    return 0


def consult(grower: Grower, grid: Grid, player: int) -> tuple[int, int]:
    grower.analyses[0] += grower.analyst.connections
    copy_grid(grid, grower.grid)
    simplify(grower.analyst, grower.grid, player)
    verdict = judge(grower.analyst, grower.grid, player)
    count = list_moves(grower.analyst, grower.grid, player, grower.moves) if verdict == OPEN else 0
    return LOST if verdict == OPEN and count == 0 else verdict, count


def _set_children(tree: Tree, grower: Grower, node: int, count: int) -> None:
    """Replace the node's children. Those that stay keep their results."""
    first = tree.used[0]
    for index in range(count):
        old, new = child_with(tree, node, grower.moves[index]), add_node(tree, grower.moves[index], 0.0)
        if old != ROOT:
            copy_node(tree, old, tree, new)
        tree.prior[new] = grower.chances[index]
    tree.stage[node], tree.first[node], tree.children[node] = ANALYSED, first, count


def _weigh_moves(grower: Grower, size: int, player: int, line: Points, count: int) -> None:
    chances = window(grower.chances, 0, count)
    if not grower.priors:
        for index in range(count):
            chances[index] = 1 / count
        return
    at_root, sums = grower.root_sums[player], grower.sums
    for index in range(size * size * FEATURES):
        sums[index] = at_root[index]
    for index in range(2, len(line)):
        sense(grower.patterns, size, player, OTHER if (len(line) - index) & 1 else OWN, line[index], sums)
    for kind, point in ((LAST_MOVE, line[len(line) - 1]), (MOVE_BEFORE, line[len(line) - 2])):
        if point:
            sense(grower.patterns, size, player, kind, point, sums)
    score_moves(grower.patterns, size, sums, window(grower.moves, 0, count), chances)
    to_chances(chances)


def weigh_with_knowledge(grower: Grower, player: int, line: Points, count: int) -> float:
    """Weigh the moves that `consult` has listed. Returns the player's chance of winning, or a half with no network."""
    size, analyst, activity = board_size(grower.grid), grower.analyst, grower.activity
    if not (grower.by_network and analyst.connections):
        _weigh_moves(grower, size, player, line, count)
        _weigh_by_current(grower, count)
        return 0.5
    read_board(grower.grid, player, line, window(grower.moves, 0, count), activity.signs)
    mine = read_links(analyst.mine, grower.circuit, grower.grid, player, MINE, activity.signs)
    theirs = read_links(analyst.theirs, grower.circuit, grower.grid, player, THEIRS, activity.signs)
    activity.summary[CONDUCTANCES], activity.summary[CONDUCTANCES + 1] = mine, theirs
    chance = run_network(grower.network, activity, size)
    for index in range(count):
        grower.chances[index] = activity.odds[seen_at(size, player, grower.moves[index])]
    to_chances(window(grower.chances, 0, count))
    return chance


def _weigh_by_current(grower: Grower, count: int) -> None:
    """Patterns see only what is near. The current through a cell, over both players' connections, sees the whole."""
    if grower.flow_weight == 0 or not grower.analyst.connections:
        return
    chances, current, flow = window(grower.chances, 0, count), grower.circuit.current, grower.flow
    conductance(grower.circuit, grower.analyst.mine, grower.grid, True)
    for index in range(count):
        flow[index] = current[grower.moves[index]]
    conductance(grower.circuit, grower.analyst.theirs, grower.grid, True)
    for index in range(count):
        through = flow[index] + current[grower.moves[index]] + 0.01
        chances[index] = math.log(chances[index] + 1e-9) + grower.flow_weight * math.log(through)
    to_chances(chances)
