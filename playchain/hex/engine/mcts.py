"""`hex_mcts`: Monte Carlo tree search with RAVE and Hex knowledge."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from playchain.hex.engine.engine import Engine
from playchain.hex.engine.foresight import chores
from playchain.hex.engine.grid import WIDTH
from playchain.hex.engine.network import Network, shipped_network
from playchain.hex.engine.patterns import Patterns, shipped_patterns
from playchain.hex.engine.searcher import Knowledge, Searcher
from playchain.hex.engine.simulation import Tuning
from playchain.hex.engine.solver import Solver
from playchain.hex.engine.tree import ROOT, WINS
from playchain.hex.game import Position
from playchain.native.ahead import second_process
from playchain.search.budget import Meter, Progress, Report, certain_win

# Simulations in a slice of a few milliseconds, times the cells of the board.
SLICE = 48_000
# Visits are counted in 32 bits.
MOST_VISITS = 2**30
# A lost game gets this many more simulations, without proofs, to find the move that asks the hardest question.
RESISTING = 10_000
CONFIDENT = 0.95
# A lead kept from the last move gets this share of the time to be refuted. Without it, ladders are pushed blindly.
LEAST_SHARE = 0.15
# The workspaces beside the trees and the table, which count toward the cap.
THREAD_MB, SOLVER_MB = 10, 13
NO_KNOWLEDGE = Knowledge(connections=False, templates=False, inferior=False, priors=False, solver=False)
WITH_NETWORK = Tuning(prior_weight=4.0, analyse_after=60, opinion_weight=1.0, opinion_doubt=0.3)
WITH_PRIORS = Tuning()
WITHOUT_PRIORS = Tuning(prior_weight=0.0, rave_limit=1500.0, expand_after=4)


class Mcts(Engine):
    """Threads grow a tree each and pool their results, so a budget of simulations is reproducible with them too."""

    def __init__(
        self,
        size: int,
        *,
        knowledge: Knowledge = Knowledge(),  # noqa: B008 (frozen)
        threads: int = 1,
        memory_mb: float = 256,
        seed: int = 0,
        tuning: Tuning | None = None,
        patterns: Patterns | None = None,
        network: Network | None = None,
    ) -> None:
        super().__init__(size)
        second_process.foresee(chores)
        usual = WITH_NETWORK if knowledge.has_network else WITH_PRIORS if knowledge.priors else WITHOUT_PRIORS
        usual = usual._replace(fill_playouts=knowledge.inferior)
        tuning = (tuning or usual)._replace(pattern_playouts=knowledge.playouts)
        memory_mb = max(memory_mb - THREAD_MB * threads - SOLVER_MB, memory_mb / 2)
        table_mb = memory_mb / 8 if knowledge.solver else 0
        self._solver = Solver(size, table_mb, templates=knowledge.templates) if knowledge.solver else None
        each = int((memory_mb - table_mb) * 2**20) // threads
        patterns, network = patterns or shipped_patterns(), network or shipped_network()
        self._searchers = [Searcher(size, each, knowledge, tuning, patterns, network, seed + n) for n in range(threads)]
        self._tuning, self._knowledge = tuning, knowledge

    @property
    def memory(self) -> int:
        return sum(searcher.memory for searcher in self._searchers) + (self._solver.memory if self._solver else 0)

    def restart(self, seed: int) -> None:
        for number, searcher in enumerate(self._searchers):
            searcher.restart(seed + number)
        if self._solver:
            self._solver.forget()

    def _search(self, position: Position, only: list[int], meter: Meter, progress: Progress | None) -> Report:
        for searcher in self._searchers:
            if (winning := searcher.start(position, only)) is not None:
                return certain_win(winning)
        if self._solver:
            self._solver.start_from(position)
        self._grow(position, meter, progress, solve=True)
        report = self._report()
        if report.win_estimate > CONFIDENT and not self._knowledge.connections:
            # When playouts win after any move, they cannot tell which one gets on with it.
            winning = self._searchers[0].start(position, only, proofs=True)
            return report if winning is None else replace(certain_win(winning), visits=report.visits)
        if report.proved and report.win_estimate == 0 and meter.remains():
            for searcher in self._searchers:
                searcher.start(position, only, proofs=False)
            self._grow(position, meter, progress, solve=False, most=meter.spent + RESISTING)
            return replace(self._report(), win_estimate=0.0, proved=True)
        return report

    def _grow(
        self, position: Position, meter: Meter, progress: Progress | None, solve: bool, most: int = MOST_VISITS
    ) -> None:
        main, *helpers = self._searchers
        choices = main.tree.children[ROOT]
        solving, count = 0.0, SLICE // max(self.size, 11) ** 2
        with ThreadPoolExecutor(max(len(helpers), 1)) as pool:
            while meter.remains() and meter.spent < most and not self._is_settled():
                each, extra = divmod(meter.next_slice(count * len(self._searchers)), len(self._searchers))
                others = [pool.submit(helper.run, each) for helper in helpers]
                done = main.run(each + extra)
                meter.spent += done + sum(other.result() for other in others)
                if choices == 1 or self._favourite_is_safe(meter):
                    break
                solving += done * self._solver_share(position) if solve else 0
                if solving >= 8 and meter.remains():
                    self._solve_best(position, int(solving))
                    solving = 0.0
                if progress and meter.report_is_due():
                    progress(replace(self._report(), simulations=meter.spent, seconds=meter.seconds))

    def _is_settled(self) -> bool:
        trees = [searcher.tree for searcher in self._searchers]
        return any(tree.proved[ROOT] or tree.visits[ROOT] >= MOST_VISITS for tree in trees)

    def _favourite_is_safe(self, meter: Meter) -> bool:
        """Whether no other move could catch up in visits."""
        if meter.used < LEAST_SHARE:
            return False
        _, visits, _, proved, _ = self._totals()
        second, first = np.sort(visits * (proved >= 0))[-2:]
        return bool(first - second > meter.simulations_in_time_left())

    def _solver_share(self, position: Position) -> float:
        """Positions for the solver for each simulation."""
        if self._solver is None:
            return 0.0
        return self._tuning.solver_share * (position.cells[: position.swap].count(0) <= self._tuning.solver_cells)

    def _solve_best(self, position: Position, positions: int) -> None:
        """Try to prove the favourite move. If it loses, so does every move outside the refutation."""
        assert self._solver
        main = self._searchers[0]
        move = self._best(self._totals())
        proof = self._solver.advance(position.after(move), positions)
        if proof is None:
            return
        if proof.winner == position.player:
            main.mark(move, wins=True)
            return
        for searcher in self._searchers:
            for cell in set(range(self.size**2)) - proof.cells:
                searcher.mark(cell, wins=False)

    def _totals(self) -> np.ndarray:
        """Rows over the cells: whether it is a move, its visits, wins, proof and prior."""
        totals = np.zeros((5, self.size**2))
        for searcher in self._searchers:
            tree, below = searcher.tree, searcher.children()
            rows, columns = np.divmod(tree.move[below], WIDTH)
            cells = (rows - 1) * self.size + columns - 1
            totals[0, cells] = 1
            totals[1:, cells] += tree.visits[below], tree.wins[below], tree.proved[below], tree.prior[below]
        return totals

    @staticmethod
    def _best(totals: np.ndarray) -> int:
        is_move, visits, wins, proved, prior = totals
        # Proofs come first and visits next. The rest only breaks ties.
        rank = np.sign(proved) * 2.0**40 + visits + wins / (visits + 1) + prior / 2
        return int(np.where(is_move, rank, -np.inf).argmax())

    def _report(self) -> Report:
        totals = self._totals()
        _, visits, wins, proved, _ = totals
        move = self._best(totals)
        lost = proved[move] < 0 or any(searcher.tree.proved[ROOT] == WINS for searcher in self._searchers)
        estimate = 1.0 if proved[move] > 0 else 0.0 if lost else (wins[move] + 0.5) / (visits[move] + 1)
        return Report(
            move=move,
            win_estimate=float(estimate),
            line=self._searchers[0].line_after(move),
            visits={int(cell): int(visits[cell]) for cell in np.flatnonzero(visits)},
            proved=bool(lost or proved[move] > 0),
        )
