"""How the tree of `hex_mcts` grows: cheaply at first, and with knowledge once a node has earned it."""

from playchain.hex.engine.advice import Adviser, consult, weigh_by_patterns, weigh_with_knowledge
from playchain.hex.engine.analysis import LOST, MOVE, OPEN, WON
from playchain.hex.engine.connections import connect
from playchain.hex.engine.grid import Grid, Points, has_won, list_empty
from playchain.hex.engine.links import KEY
from playchain.hex.engine.priors import sense_board
from playchain.hex.engine.tree import (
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


def expand(tree: Tree, adviser: Adviser, node: int, grid: Grid, player: int, line: Points) -> None:
    if has_won(grid, 1 - player):
        tree.proved[node] = WINS
        return
    count = list_empty(grid, adviser.moves)
    weigh_by_patterns(adviser, grid[0], player, line, count)
    tree.stage[node], tree.first[node] = EXPANDED, tree.used[0]
    for index in range(count):
        if adviser.chances[index] >= adviser.least_prior or not adviser.priors:
            add_node(tree, adviser.moves[index], adviser.chances[index])
    tree.children[node] = tree.used[0] - tree.first[node]


def analyse(tree: Tree, adviser: Adviser, node: int, grid: Grid, player: int, line: Points) -> float:
    """Prove the node, or else give it just the moves that might win. Returns the player's chance of winning."""
    verdict, count = consult(adviser, grid, player)
    if verdict != OPEN:
        tree.proved[node] = LOSES if verdict == WON else WINS
        return 1.0 if verdict == WON else 0.0
    chance = weigh_with_knowledge(adviser, player, line, count)
    _set_children(tree, adviser, node, count)
    return chance


def open_root(tree: Tree, adviser: Adviser, grid: Grid, player: int, line: Points, only: Points) -> int:
    """Give the root its children, which are the moves in `only` if it has any. Returns a move known to win, or 0."""
    for side in range(2):
        sense_board(adviser.patterns, grid, side, adviser.root_sums[side])
    # Without fill-in, the smallest connection is the shortest way to finish.
    links = adviser.analyst.mine
    if adviser.analyst.connections and len(only) == 0 and connect(links, grid, player, True) and links.state[KEY]:
        return int(links.state[KEY])
    verdict, count = (OPEN, len(only)) if len(only) else consult(adviser, grid, player)
    if verdict == WON and adviser.analyst.found[MOVE]:
        return int(adviser.analyst.found[MOVE])
    for index in range(len(only)):
        adviser.moves[index] = only[index]
    count = count if verdict == OPEN else list_empty(grid, adviser.moves)
    if verdict == OPEN and len(only) == 0:
        tree.opinion_sum[ROOT] += 1 - weigh_with_knowledge(adviser, player, line, count)
        tree.opinions[ROOT] += 1
    else:
        weigh_by_patterns(adviser, grid[0], player, line, count)
    _set_children(tree, adviser, ROOT, count)
    tree.proved[ROOT] = WINS if verdict == LOST else UNPROVED
    for child in range(tree.first[ROOT], tree.used[0]):
        tree.proved[ROOT] = LOSES if tree.proved[child] == WINS else tree.proved[ROOT]
    return 0


def _set_children(tree: Tree, adviser: Adviser, node: int, count: int) -> None:
    """Replace the node's children. Those that stay keep their results."""
    first = tree.used[0]
    for index in range(count):
        old, new = child_with(tree, node, adviser.moves[index]), add_node(tree, adviser.moves[index], 0.0)
        if old != ROOT:
            copy_node(tree, old, tree, new)
        tree.prior[new] = adviser.chances[index]
    tree.stage[node], tree.first[node], tree.children[node] = ANALYSED, first, count
