"""`hex_uct`: textbook Monte Carlo tree search. It knows only the rules, so it plays any board game."""

import time
from threading import Event

import numpy as np

from playchain.errors import InputError
from playchain.games.board import Board, Rules
from playchain.games.native_rules import NativeRules
from playchain.native import mix
from playchain.search.budget import Budget, Meter, Progress, Report, certain_win
from playchain.search.uct_tree import (
    FIRST_CHILD,
    HALF_POINTS,
    MOVE,
    NODE_BYTES,
    ROOT,
    ROW,
    TRIED,
    VISITS,
    UctTree,
    count_winning_replies,
    run,
)

SLICE_SECONDS = 0.002
# Half points are counted in 32 bits.
MOST_VISITS = 2**30 - 2**24


class Uct:
    def __init__(self, rules: Rules, *, exploration: float = 2.5, memory_mb: float = 256, seed: int = 0) -> None:
        if not 0 <= exploration <= 100:
            raise InputError(f"exploration must be from 0 to 100, not {exploration}")
        self.rules, self.exploration = rules, float(exploration)
        self.memory = 0
        """The most bytes that its tree has held."""
        self._native = NativeRules(rules)
        self.restart(seed)
        # A little is kept back for the workspace, and for memory that comes in whole pages.
        nodes = min(max(int(0.95 * memory_mb * 2**20) // NODE_BYTES, 2 * rules.moves + 2), 2**31 - 1)
        self._tree = UctTree(
            nodes=np.zeros((nodes, ROW), np.int32),
            mean=np.zeros(nodes, np.float32),
            doubt=np.zeros(nodes, np.float32),
            used=np.ones(1, np.int64),
            path=np.zeros(rules.max_turns + 1, np.int64),
            moves=np.zeros(rules.moves, np.int64),
            board=rules.new_board(),
        )
        tree, handle = self._tree, self._native.handle
        run.compile(tree, handle, tree.board, 0, tree.moves, self.exploration, 0, 0)
        count_winning_replies.compile(tree, handle, tree.board, 0, tree.moves, tree.moves, tree.board)

    def restart(self, seed: int) -> None:
        """Begin a new game, whose searches follow from this seed alone."""
        self._seed = mix(seed)

    def search(
        self, board: Board, player: int, budget: Budget, stop: Event | None = None, progress: Progress | None = None
    ) -> Report:
        """Choose a move in an unfinished game. Setting `stop`, from any thread, ends the search."""
        meter, tree, board = Meter(budget, stop), self._tree, np.array(board, np.int8)
        allowed, wins_at_once = self._safest_moves(board, player)
        if wins_at_once:
            return certain_win(int(allowed[0]))
        self._seed = mix(self._seed + 1)
        tree.nodes[ROOT], tree.used[0] = 0, 1
        count = 1
        while meter.spent == 0 or (meter.remains() and meter.spent < MOST_VISITS):
            count, started = meter.next_slice(count), time.perf_counter()
            run(tree, self._native.handle, board, player, allowed, self.exploration, self._seed, count)
            meter.spent += count
            # Rules differ in speed by thousands of times, so the slice follows the clock. The result does not.
            count = max(1, min(8 * count, int(count * SLICE_SECONDS / (time.perf_counter() - started + 1e-7))))
            if progress and meter.report_is_due():
                progress(self._report(meter))
        return self._report(meter)

    def _safest_moves(self, board: Board, player: int) -> tuple[np.ndarray, bool]:
        """The moves that win at once, or else those that leave the opponent fewest ways to."""
        tree, handle = self._tree, self._native.handle
        moves = tree.moves[: handle.legal_moves(board, player, tree.moves)].copy()
        if not len(moves):
            raise InputError("there is no legal move")
        replies = np.zeros_like(moves)
        count_winning_replies(tree, handle, board, player, moves, replies, board.copy())
        return moves[replies == replies.min()], bool(replies.min() < 0)

    def _report(self, meter: Meter) -> Report:
        self.memory = max(self.memory, int(self._tree.used[0]) * NODE_BYTES)
        line = [self._tree.nodes[ROOT]]
        while line[-1][TRIED]:
            children = self._children(line[-1])
            line.append(children[np.lexsort((children[:, HALF_POINTS], children[:, VISITS]))[-1]])
        return Report(
            move=int(line[1][MOVE]),
            win_estimate=float(line[1][HALF_POINTS] / 2 / line[1][VISITS]),
            line=tuple(int(node[MOVE]) for node in line[1:]),
            visits=dict(sorted(self._children(line[0])[:, [MOVE, VISITS]].tolist())),
            simulations=meter.spent,
            seconds=meter.seconds,
            memory=self.memory,
        )

    def _children(self, node: np.ndarray) -> np.ndarray:
        return self._tree.nodes[node[FIRST_CHILD] : node[FIRST_CHILD] + node[TRIED]]
