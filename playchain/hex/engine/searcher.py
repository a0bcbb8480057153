"""One tree of `hex_mcts` with its workspace. A search has one of these for each thread."""

from dataclasses import dataclass

import numpy as np

from playchain.hex.engine.advice import Adviser, new_adviser
from playchain.hex.engine.analysis import new_analyst, start_from
from playchain.hex.engine.grid import NO_POINT, new_grid, to_cell, to_point
from playchain.hex.engine.network import Network
from playchain.hex.engine.patterns import Patterns
from playchain.hex.engine.simulation import HEADROOM, OPENING, Tuning, new_walk, open_or_simulate
from playchain.hex.engine.tree import (
    LOSES,
    NODE_BYTES,
    ROOT,
    WINS,
    child_with,
    clear,
    keep_subtree,
    new_tree,
)
from playchain.hex.game import Position

# Moving this many nodes to the start of the tree takes a few milliseconds.
MOST_NODES_KEPT = 200_000
_NO_POINTS = np.zeros(0, np.int16)


@dataclass(frozen=True, kw_only=True)
class Knowledge:
    """The parts of `hex_mcts` beyond RAVE and bridge-saving playouts. Each has a switch, to measure it."""

    connections: bool = True
    templates: bool = True
    inferior: bool = True
    priors: bool = True
    playouts: bool = False
    """Off, because matches favour playouts that only save bridges."""
    solver: bool = True
    network: bool = True
    """It reads the connections and gives priors, so it needs both."""

    @property
    def has_network(self) -> bool:
        return self.network and self.connections and self.priors


class Searcher:
    def __init__(
        self,
        size: int,
        memory: int,
        knowledge: Knowledge,
        tuning: Tuning,
        patterns: Patterns,
        network: Network,
        seed: int,
    ) -> None:
        self.size, self.tuning = size, tuning
        self.position: Position | None = None
        nodes = max(memory // NODE_BYTES, 12 * HEADROOM)
        kept = min(nodes // 4, MOST_NODES_KEPT)
        self.tree, self._spare = new_tree(nodes - kept), new_tree(kept)
        self._grid = new_grid(Position.of(size))
        analyst = new_analyst(self._grid, knowledge.connections, knowledge.inferior, knowledge.templates)
        self._adviser = new_adviser(
            analyst, patterns, network, knowledge.priors, knowledge.has_network, tuning.least_prior, tuning.flow_weight
        )
        self._walk = new_walk(seed)
        self._player = self._most_nodes = 0
        self._keep_subtree = keep_subtree.bind(self.tree, self._spare)
        self._use(self._adviser)
        keep_subtree.compile(self.tree, self._spare, ROOT)
        open_or_simulate.compile(self.tree, self._adviser, self._walk, tuning, self._grid, 0, _NO_POINTS, 0)

    @property
    def memory(self) -> int:
        return (self._most_nodes + min(self._most_nodes, len(self._spare.move))) * NODE_BYTES

    def restart(self, seed: int) -> None:
        self.position, self._walk = None, new_walk(seed)
        self._use(self._adviser)

    def _use(self, adviser: Adviser) -> None:
        self._active, self._work = adviser, open_or_simulate.bind(self.tree, adviser, self._walk, self.tuning)

    def start(self, position: Position, only: list[int], proofs: bool | None = None) -> int | None:
        """Move the root to the position, keeping what is known below it. Returns a winning move if it sees one.

        Giving `proofs` starts a tree for this search alone, with or without connections and inferior cells.
        """
        top = self._find(position) if proofs is None else None
        if top is None:
            clear(self.tree)
        else:
            self._keep_subtree(top)
        self.position = position if proofs is None else None
        self._grid, self._player = new_grid(position), position.player
        adviser = self._adviser
        if proofs is not None:
            adviser = adviser._replace(analyst=adviser.analyst._replace(connections=proofs, inferior=proofs))
        if adviser is not self._active:
            self._use(adviser)
        start_from(adviser.analyst, self._grid)
        self._walk.line[:2] = [NO_POINT, NO_POINT, *(to_point(self.size, cell) for cell in position.recent)][-2:]
        points = np.array([to_point(self.size, cell) for cell in only], np.int16)
        winning = self._work(self._grid, self._player, points, OPENING)
        return to_cell(self.size, winning) if winning else None

    def run(self, simulations: int) -> int:
        tree = self.tree
        if tree.used[0] + HEADROOM > len(tree.move):
            self._keep_subtree(ROOT)
        done = int(self._work(self._grid, self._player, _NO_POINTS, simulations))
        self._most_nodes = max(self._most_nodes, int(tree.used[0]))
        return done

    def children(self, node: int = ROOT) -> slice:
        first = int(self.tree.first[node])
        return slice(first, first + int(self.tree.children[node]))

    def cell(self, node: int) -> int:
        return to_cell(self.size, int(self.tree.move[node]))

    def mark(self, cell: int, wins: bool) -> None:
        """Record that a move from the root is proved."""
        if child := child_with(self.tree, ROOT, to_point(self.size, cell)):
            self.tree.proved[child] = WINS if wins else LOSES

    def line_after(self, cell: int) -> tuple[int, ...]:
        line, node = [cell], child_with(self.tree, ROOT, to_point(self.size, cell))
        while node != ROOT and self.tree.visits[below := self.children(node)].any():
            ranks = self.tree.visits[below] + self.tree.proved[below].astype(np.int64) * 2**32
            node = below.start + int(ranks.argmax())
            line.append(self.cell(node))
        return tuple(line)

    def _find(self, position: Position) -> int | None:
        """The node for a position that is up to two moves on from the root."""
        old = self.position
        if old is None:
            return None
        changed = np.flatnonzero(old.board()[: old.swap] != position.board()[: old.swap]).tolist()
        if len(changed) > 2 or position.player != old.player ^ len(changed) & 1:
            return None
        node = ROOT
        for turn, cell in enumerate(sorted(changed, key=lambda cell: position.cells[cell] != old.player + 1)):
            node = child_with(self.tree, node, to_point(self.size, cell))
            if node == ROOT or old.cells[cell] or position.cells[cell] != (old.player ^ turn) + 1:
                return None
        return node
