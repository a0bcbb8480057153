"""What a search may spend, and what it reports."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event

from playchain.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Budget:
    """A search ends at its simulations if those are given, which is reproducible, and otherwise at its seconds."""

    seconds: float = 1.0
    simulations: int = 0
    at_most: int = 0
    """If above 0, it also ends after this many simulations, however much else remains."""

    def __post_init__(self) -> None:
        if not self.seconds >= 0 or self.simulations < 0:
            raise InputError("a search's seconds and simulations cannot be negative")


@dataclass(frozen=True, kw_only=True)
class Report:
    """What a search has found, from the side of the player to move."""

    move: int
    win_estimate: float
    line: tuple[int, ...] = ()
    """The best line of play, starting with `move`."""
    visits: dict[int, int] = field(default_factory=dict)
    """How many simulations, or positions for alpha-beta, went into each move."""
    simulations: int = 0
    seconds: float = 0.0
    proved: bool = False
    """Whether `win_estimate` is an exact 1 or 0."""
    memory: int = 0
    """The most bytes that the search's trees and tables have held."""


Progress = Callable[[Report], None]


def certain_win(move: int) -> Report:
    """For a win that took no search to see."""
    return Report(move=move, win_estimate=1.0, line=(move,), visits={move: 1}, proved=True)


class Meter:
    """One search's account of its budget. Kernels run in slices of a few milliseconds, and ask this in between."""

    clock: Callable[[], float] = staticmethod(time.perf_counter)

    def __init__(self, budget: Budget, stop: Event | None = None) -> None:
        self.budget = budget
        self.stop = stop or Event()
        self.spent = 0
        self._started = self.clock()
        self._reported = 0.0

    @property
    def seconds(self) -> float:
        return self.clock() - self._started

    @property
    def used(self) -> float:
        """The share of the budget that is gone."""
        if self.budget.simulations:
            return self.spent / self.budget.simulations
        return self.seconds / self.budget.seconds if self.budget.seconds else math.inf

    def remains(self) -> bool:
        return self.used < 1 and not 0 < self.budget.at_most <= self.spent and not self.stop.is_set()

    def simulations_in_time_left(self) -> float:
        """At the pace so far. A budget of simulations has no end in time."""
        if self.budget.simulations or not self.spent or not (seconds := self.seconds):
            return math.inf
        return self.spent * (self.budget.seconds - seconds) / seconds

    def share(self, part: float) -> "Meter":
        """A meter for a part of what remains."""
        limits = self.budget.simulations, self.budget.at_most
        simulations, at_most = (limit and max(1, int((limit - self.spent) * part)) for limit in limits)
        seconds = max(0.0, self.budget.seconds - self.seconds) * part
        return Meter(Budget(seconds=seconds, simulations=simulations, at_most=at_most), self.stop)

    def next_slice(self, most: int) -> int:
        return min([most, *(limit - self.spent for limit in (self.budget.simulations, self.budget.at_most) if limit)])

    def report_is_due(self) -> bool:
        """True ten times a second."""
        if self.seconds < self._reported + 0.1:
            return False
        self._reported = self.seconds
        return True
