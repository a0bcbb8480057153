"""What the Hex engines share: immediate wins and blocks, and the opening rules."""

from abc import ABC, abstractmethod
from dataclasses import replace
from threading import Event

from playchain.errors import InputError
from playchain.games import hex as rules
from playchain.games.hex_game import Position
from playchain.search.budget import Budget, Meter, Progress, Report


class Engine(ABC):
    """A search for boards of one size. Making one compiles all that it needs, so that no move pays for that."""

    def __init__(self, size: int) -> None:
        self.size = size

    def search(
        self, position: Position, budget: Budget, stop: Event | None = None, progress: Progress | None = None
    ) -> Report:
        """Choose a legal move. Setting `stop`, from any thread, ends the search; `progress` hears from it as it goes."""
        meter = Meter(budget, stop)
        if position.size != self.size:
            raise InputError(f"this engine plays on {self.size}x{self.size}, not {position.size}x{position.size}")
        if position.winner() is not None:
            raise InputError("the game is over")
        report = self._choose(position, meter, progress)
        return replace(report, seconds=meter.seconds, simulations=meter.spent, memory=self.memory)

    @property
    @abstractmethod
    def memory(self) -> int:
        """The most bytes that its trees and tables have held."""

    @abstractmethod
    def restart(self, seed: int) -> None:
        """Forget earlier searches, so that those to come follow from this seed alone."""

    @abstractmethod
    def _search(self, position: Position, only: list[int], meter: Meter, progress: Progress | None) -> Report:
        """Search an open position as if the opening were free, among the moves in `only` if there are any."""

    def _choose(self, position: Position, meter: Meter, progress: Progress | None) -> Report:
        if wins := position.winning_cells(position.player):
            return Report(move=wins[0], win_estimate=1.0, line=(wins[0],), visits={wins[0]: 1}, proved=True)
        opening, rule = position.cells[rules.TURNS], position.cells[rules.RULE]
        if opening == 0 and rule == rules.SWAP_RULE:
            return self._fairest_opening(position, meter)
        may_swap = opening == 1 and rule == rules.SWAP_RULE and not position.stones(position.player)
        barred = opening == 0 and rule == rules.NO_CENTRE
        only = position.legal_moves() if barred else position.winning_cells(1 - position.player)
        report = self._search(position, only, meter, progress)
        if may_swap and report.win_estimate < 0.5:
            # The position after the swap is this one with the sides changed.
            line = (position.swap, *(rules.mirror(self.size, move) for move in report.line))
            return replace(report, move=position.swap, win_estimate=1 - report.win_estimate, line=line)
        return report

    def _fairest_opening(self, position: Position, meter: Meter) -> Report:
        """The opponent will take the better side, so look among the cells near the edge for the most even game."""
        size = self.size
        cells = sorted({min(row, size - 1) * size + min(column, size - 1) for row, column in _EDGE_OPENINGS})
        replies = {}
        for left, cell in zip(range(len(cells), 0, -1), cells, strict=True):
            share = meter.share(1 / left)
            replies[cell] = self._search(position.after(cell), [], share, None)
            meter.spent += share.spent
            if not meter.remains():
                break
        best = min(replies, key=lambda cell: abs(replies[cell].win_estimate - 0.5))
        estimate = min(replies[best].win_estimate, 1 - replies[best].win_estimate)
        visits = {cell: sum(reply.visits.values()) for cell, reply in replies.items()}
        return Report(move=best, win_estimate=estimate, line=(best,), visits=visits)


# As (row, column): a2, b2, c2, a3 and a4.
_EDGE_OPENINGS = ((1, 0), (1, 1), (1, 2), (2, 0), (3, 0))
