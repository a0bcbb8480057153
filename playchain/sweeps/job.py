"""What a worker is told once, and how it turns a batch of settings into metrics."""

import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from playchain.analysis.results import Results
from playchain.base.files import short_path
from playchain.base.tables import Table, concatenated
from playchain.chain.declarations import Behavior
from playchain.driver import Driver
from playchain.errors import PlaychainError
from playchain.learning.cooling import cooling_notes
from playchain.schedules import Duel
from playchain.storage import repetitions
from playchain.sweeps.curves import curves_of
from playchain.sweeps.orders import Brief, Loose, Order, code_of
from playchain.sweeps.planner import ORIGIN, Planner
from playchain.sweeps.validation import Sweep
from playchain.workspace.plan import Source
from playchain.workspace.workspace import Workspace

MAX_BATCH_SECONDS = 1.0
MAX_ERROR_LENGTH = 1000

Task = tuple[Mapping[str, Any], int]
"""A run's varied settings and its seed."""


class Outcome(NamedTuple):
    metrics: Mapping[str, float]
    error: str | None = None
    curves: Table | None = None


class Reply(NamedTuple):
    outcomes: list[Outcome]
    """Of the first tasks of a batch: all of them, unless they proved slow."""
    seconds: float


Answer = tuple[Reply, list[str]]
"""With the notes that were logged."""


@dataclass(frozen=True)
class Job(Brief):
    simulation: Source
    fixed: Mapping[str, Any]
    engine: str
    curves: bool
    texts: Mapping[str, str]
    given: Sequence[Behavior]
    loose: Loose = field(default_factory=dict)

    def runner(self, workspace: Workspace, *, watched: bool = False) -> "Runner":
        return Runner(self, workspace, watched=watched)


class Runner:
    def __init__(self, job: Job, workspace: Workspace, *, watched: bool = False) -> None:
        """`watched` says that Ctrl-C comes to this very process, so its slices must be short."""
        self.job, self.workspace, self._watched = job, workspace, watched
        self._planner = Planner(workspace, job.simulation, job.fixed)
        self._last: tuple[Mapping[str, Any], Driver] | None = None
        self._notes: set[str] = set()

    def run(self, tasks: Sequence[Task]) -> Reply:
        began, outcomes = time.perf_counter(), []
        for settings, seed in tasks:
            outcomes.append(self._outcome(settings, seed))
            if time.perf_counter() - began > MAX_BATCH_SECONDS:
                break
        return Reply(outcomes, time.perf_counter() - began)

    def _outcome(self, settings: Mapping[str, Any], seed: int) -> Outcome:
        try:
            results = _played(self._driver(settings, seed))
            metrics = {name: float(value) for name, value in results.metrics.items()}
            return Outcome(metrics, curves=curves_of(results) if self.job.curves else None)
        except (Exception, SystemExit) as error:
            self._last = None
            return Outcome({}, self._worded(error))

    def _driver(self, settings: Mapping[str, Any], seed: int) -> Driver:
        """A duel is restarted for its next repetition. Other schedules may have built something from the seed."""
        earlier = self._last[1] if self._last and self._last[0] == settings else None
        self._last = None
        plan = earlier.plan if earlier else self._planner.plan(settings)
        plan = replace(plan, settings={**plan.settings, "seed": seed})
        driver = earlier or Driver(plan, self.job.engine)
        for note in set(cooling_notes(plan.entrants)) - self._notes:
            self._notes.add(note)
            logging.getLogger("playchain").warning(note)
        if earlier:
            driver.plan, driver.world.settings = plan, plan.settings
            driver.restart(0)
        if plan.schedule is Duel:
            self._last = settings, driver
        if not self._watched:
            driver.take_long_slices()
        return driver

    def _worded(self, error: BaseException) -> str:
        """With paths from the workspace, so that it reads the same from any machine."""
        text = str(error) if isinstance(error, PlaychainError) else f"{type(error).__name__}: {error}"
        for root in (str(self.workspace.root), short_path(self.workspace.root)):
            text = text if root in (".", "/") else text.replace(f"{root}/", "").replace(f"{root}\\", "")
        return text.replace(f"{ORIGIN}: ", "")[:MAX_ERROR_LENGTH].encode(errors="replace").decode()


def _played(driver: Driver) -> Results:
    """Each table is joined whole, so that the last digit of a sum does not depend on how the run was sliced."""
    parts: dict[str, list[Table]] = {}
    with closing(driver), closing(repetitions.slices(driver)) as slices:
        q_tables = {}
        for paused in slices:
            if paused.finished and paused.world.repetition == 0:
                q_tables = paused.q_tables()
            for name, table in paused.world.drain().items():
                parts.setdefault(name, []).append(table)
        return Results(driver.plan, {name: [concatenated(parts.pop(name))] for name in list(parts)}, q_tables)


def job_of(sweep: Sweep, engine: str) -> Job:
    definition = sweep.definition
    code = code_of(definition.workspace, sweep.facts.behaviors)
    return Job(definition.simulation, definition.fixed, engine, definition.spec.curves, *code)


def order_of(sweep: Sweep, engine: str) -> Order:
    return Order(job_of(sweep, engine), sweep.definition.workspace, sweep.facts.inputs)
