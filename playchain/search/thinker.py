"""A search as the resource of a behavior."""

from collections.abc import Callable, Hashable
from threading import Event
from typing import Any, NamedTuple

from playchain.search.budget import Budget, Progress, Report


class Usage(NamedTuple):
    simulations: int = 0
    search_seconds: float = 0.0
    peak_bytes: int = 0


class Thinker:
    """Holds an agent's engine. Whoever runs the agent may set `stop` and `progress`, and read `report`."""

    def __init__(self, game: Any) -> None:
        self.game = game
        self.engine: Any = None
        self.stop = Event()
        self.progress: Progress | None = None
        self.report: Report | None = None
        self._settings: Hashable = None
        self._usage = Usage()

    def prepare(self, settings: Hashable, make: Callable[[], Any]) -> Any:
        """The engine for these settings, made anew only if they have changed."""
        if self.engine is None or settings != self._settings:
            self.close()
            self.engine, self._settings = make(), settings
        return self.engine

    def think(self, *position: Any, budget: Budget) -> int:
        report = self.report = self.engine.search(*position, budget, self.stop, self.progress)
        simulations, seconds, peak = self._usage
        self._usage = Usage(simulations + report.simulations, seconds + report.seconds, max(peak, report.memory))
        return int(report.move)

    def take_usage(self) -> Usage:
        """What the searches have used since this was last called."""
        usage, self._usage = self._usage, Usage()
        return usage

    def close(self) -> None:
        if close := getattr(self.engine, "close", None):
            close()
        self.engine = None
