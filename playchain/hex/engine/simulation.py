"""The inner loop of `hex_mcts`: select, expand, simulate, back up."""

import math
from typing import NamedTuple

import numpy as np

from playchain.hex.engine.advice import Adviser
from playchain.hex.engine.grid import POINTS, Floats, Grid, Ints, Points, copy_grid, place
from playchain.hex.engine.growth import analyse, expand, open_root
from playchain.hex.engine.inferior import fill_in
from playchain.hex.engine.playouts import play_by_patterns, play_saving_bridges
from playchain.hex.engine.tree import ANALYSED, EXPANDED, LEAF, LOSES, ROOT, UNPROVED, WINS, Counts, Tree
from playchain.native import kernel, mix, window

# A slice counts an analysis as this many simulations, and a descent may need this many new nodes.
ANALYSIS_COST, HEADROOM = 50, 4 * POINTS
OPENING = -1


class Tuning(NamedTuple):
    """The defaults were chosen by matches. In them, any exploration beyond the priors' did harm."""

    exploration: float = 0.0
    prior_weight: float = 2.5
    rave_limit: float = 150.0
    """However many RAVE samples a move has, they count for no more visits than this."""
    rave_rate: float = 1.0
    expand_after: int = 3
    analyse_after: int = 120
    least_prior: float = 0.004
    flow_weight: float = 0.8
    """At an analysed node, priors are multiplied by this power of the current through the cell."""
    fill_playouts: bool = True
    """Fill dead and captured cells before each playout."""
    solver_share: float = 0.04
    """Positions for the solver for each simulation, once no more than `solver_cells` are empty."""
    solver_cells: int = 52
    pattern_playouts: bool = False
    opinion_weight: float = 0.0
    """How much the network's opinions of a move count beside its playouts."""
    opinion_doubt: float = 0.5
    """A move starts with this many opinions, equal to the mean at its parent."""


class Walk(NamedTuple):
    """What one simulation writes on."""

    grid: Grid
    path: Counts
    line: Points  # The two moves before the root, then the moves of the path.
    values: Floats
    empty: Points
    index_of: Points
    seed: Ints


def new_walk(seed: int) -> Walk:
    grid, line, empty, index_of = np.zeros((4, POINTS), np.int16)
    path, values = np.zeros(POINTS, np.int32), np.zeros(POINTS, np.float32)
    return Walk(grid, path, line, values, empty, index_of, np.array([mix(seed)], np.int64))


@kernel(checked=False, from_the_end=False, label="hex_mcts")
def open_or_simulate(
    tree: Tree, adviser: Adviser, walk: Walk, tuning: Tuning, root: Grid, player: int, only: Points, most: int
) -> int:
    """`open_root` if `most` is OPENING, or else `simulate`. As one kernel, the knowledge in both is compiled once."""
    if most == OPENING:
        return open_root(tree, adviser, root, player, window(walk.line, 0, 2), only)
    return simulate(tree, adviser, walk, tuning, root, player, most)


def simulate(tree: Tree, adviser: Adviser, walk: Walk, tuning: Tuning, root: Grid, player: int, most: int) -> int:
    """Run up to `most` simulations, fewer if they are slow, the tree fills or the root is proved. Returns how many."""
    adviser.analyses[0] = 0
    for done in range(most):
        full = tree.used[0] + HEADROOM > len(tree.move)
        if tree.proved[ROOT] or full or adviser.analyses[0] * ANALYSIS_COST > most:
            return done
        copy_grid(root, walk.grid)
        depth = _descend(tree, adviser, walk, tuning, player)
        mover, proved = player ^ depth & 1, tree.proved[walk.path[depth]]
        if proved:
            _back_up(tree, walk, depth, player, mover if proved == LOSES else 1 - mover, False)
        else:
            _back_up(tree, walk, depth, player, _play_out(adviser, walk, tuning, mover, walk.line[depth + 1]), True)
    return most


def _descend(tree: Tree, adviser: Adviser, walk: Walk, tuning: Tuning, player: int) -> int:
    """Follow the best children to a leaf or a proved node, growing the tree on the way. Returns the depth."""
    node, depth = ROOT, 0
    while tree.proved[node] == UNPROVED:
        mover = player ^ depth & 1
        room = tree.used[0] + POINTS <= len(tree.move)
        if tree.stage[node] == LEAF:
            if tree.visits[node] < tuning.expand_after or not room:
                break
            expand(tree, adviser, node, walk.grid, mover, window(walk.line, 0, depth + 2))
            continue
        child = _select(tree, tuning, node, walk.values)
        if tree.stage[node] == EXPANDED and room and (child == ROOT or tree.visits[node] >= tuning.analyse_after):
            _add_opinion(
                tree, walk, depth, analyse(tree, adviser, node, walk.grid, mover, window(walk.line, 0, depth + 2))
            )
        elif child == ROOT:
            tree.proved[node] = WINS if tree.stage[node] == ANALYSED else UNPROVED
            break
        else:
            node, depth = child, depth + 1
            walk.path[depth], walk.line[depth + 1] = node, tree.move[node]
            place(walk.grid, tree.move[node], mover)
    return depth


def _select(tree: Tree, tuning: Tuning, node: int, values: Floats) -> int:
    """The child with the best blend of its own results, RAVE and its prior; ROOT if all are proved to lose."""
    first, count = max(tree.first[node], 0), tree.children[node]
    one, half, even = np.float32(1), np.float32(0.5), np.float32(4)
    prior_weight, rave_rate = np.float32(tuning.prior_weight), np.float32(tuning.rave_rate)
    rave_fade = np.float32(tuning.rave_rate / tuning.rave_limit)
    exploration = np.float32(tuning.exploration * math.sqrt(math.log(tree.visits[node] + 1)))
    for index in range(count):
        child = first + index
        visits, samples = np.float32(tree.visits[child]), np.float32(tree.rave_visits[child]) + even
        worth = rave_rate / (one + samples * rave_fade)
        wins = np.float32(tree.wins[child]) + worth * (np.float32(tree.rave_wins[child]) + even * half)
        bonus = (prior_weight * tree.prior[child] + exploration) / np.sqrt(visits + one)
        values[index] = wins / (visits + worth * samples) + bonus + np.float32(tree.proved[child]) * np.float32(100)
    if tuning.opinion_weight and tree.opinions[node] > 1:
        usual = tuning.opinion_doubt * (1 - tree.opinion_sum[node] / tree.opinions[node])
        for index in range(count):
            mean = (tree.opinion_sum[first + index] + usual) / (tree.opinions[first + index] + tuning.opinion_doubt)
            values[index] += tuning.opinion_weight * mean
    best, highest = ROOT, np.float32(-50)
    for index in range(count):
        if values[index] > highest:
            best, highest = first + index, values[index]
    return best


def _add_opinion(tree: Tree, walk: Walk, depth: int, chance: float) -> None:
    """`chance` is for the player to move at the end of the path."""
    for level in range(depth, -1, -1):
        chance = 1 - chance
        tree.opinions[walk.path[level]] += 1
        tree.opinion_sum[walk.path[level]] += chance


def _play_out(adviser: Adviser, walk: Walk, tuning: Tuning, mover: int, last: int) -> int:
    walk.seed[0] += POINTS
    if tuning.fill_playouts:
        fill_in(walk.grid, 1 - mover, walk.empty)
    if tuning.pattern_playouts:
        return play_by_patterns(adviser.patterns, walk.grid, mover, last, walk.seed[0], walk.empty, walk.index_of)
    return play_saving_bridges(walk.grid, mover, last, walk.seed[0], walk.empty, walk.index_of)


def _back_up(tree: Tree, walk: Walk, depth: int, player: int, winner: int, filled: bool) -> None:
    for level in range(depth, -1, -1):
        node, mover = walk.path[level], player ^ level & 1
        tree.visits[node] += 1
        tree.wins[node] += winner != mover
        if level and tree.proved[node] == WINS:
            tree.proved[walk.path[level - 1]] = LOSES
        first, won = max(tree.first[node], 0), int(winner == mover)
        for child in range(first, first + (tree.children[node] if filled else 0)):
            taken = int(walk.grid[max(tree.move[child], 0)] >> 12 == mover + 1)
            tree.rave_visits[child] += taken
            tree.rave_wins[child] += taken & won
