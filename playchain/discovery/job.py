"""A search's work as a pool's workers do it, and the parent's way of asking for it."""

import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from playchain.chain.declarations import Behavior
from playchain.discovery.judge import Judge
from playchain.discovery.problem import HELD_OUT, TRAINING, VARIATIONS, Problem
from playchain.discovery.request import Request
from playchain.episodes.engines import Engine
from playchain.errors import InputError, PlaychainError
from playchain.exact.ceiling import ceiling_against
from playchain.games.draws import subkeys
from playchain.sweeps.batching import Dispatcher
from playchain.sweeps.job import MAX_BATCH_SECONDS, Reply
from playchain.sweeps.orders import Brief, Loose, Order, code_of
from playchain.sweeps.pools import Pool
from playchain.workspace.workspace import Workspace


class Trial(NamedTuple):
    """Candidates against some of a field, once for each of so many seeds. Without genomes, the unevolved agent."""

    genomes: np.ndarray | None
    field: str
    opponents: np.ndarray
    key: int
    seeds: int


class Bound(NamedTuple):
    """The ceiling against one opponent."""

    field: str
    opponent: int


class Verdict(NamedTuple):
    value: Any
    error: str | None = None


class Referee:
    def __init__(self, problem: Problem, engine: str) -> None:
        self.problem, self.workspace, self._engine = problem, problem.workspace, Engine(engine)
        self._judges: dict[str, Judge] = {}

    def run(self, tasks: Sequence[Trial | Bound]) -> Reply:
        began, verdicts = time.perf_counter(), []
        for task in tasks:
            try:
                verdicts.append(Verdict(self.scores(task) if isinstance(task, Trial) else self._ceiling(task)))
            except InputError as error:
                verdicts.append(Verdict(None, str(error)))
            if time.perf_counter() - began > MAX_BATCH_SECONDS:
                break
        return Reply(verdicts, time.perf_counter() - began)  # type: ignore[arg-type]

    def scores(self, trial: Trial) -> np.ndarray:
        """As [candidate, opponent]."""
        problem = self.problem
        matches = trial.opponents, subkeys(trial.key, np.arange(trial.seeds)), problem.episodes
        if trial.genomes is None:
            return self._alone({}, trial.field, matches) / problem.rounds
        candidates = [problem.family.stored(genome) for genome in trial.genomes]
        if problem.shapes_the_record:
            return np.vstack([self._alone(values, trial.field, matches) for values in candidates]) / problem.rounds
        if trial.field not in self._judges:
            self._judges[trial.field] = self._judge(candidates[0], trial.field)
        return self._judges[trial.field].totals(candidates, *matches) / problem.rounds

    def prepare(self, genome: np.ndarray) -> None:
        """Compile all that the search will play. Workers then find it in the cache, and do not each compile it."""
        for field in filter(self.problem.field, (TRAINING, HELD_OUT, *[VARIATIONS] * bool(self.problem.caution))):
            self.scores(Trial(genome[None], field, np.arange(0), 0, 1))

    def close(self) -> None:
        for judge in self._judges.values():
            judge.close()

    def _judge(self, values: dict[str, Any], field: str) -> Judge:
        return Judge(self.problem.plan, self.problem.candidate(values), self.problem.field(field), self._engine)

    def _alone(self, values: dict[str, Any], field: str, matches: tuple[Any, Any, int]) -> np.ndarray:
        with closing(self._judge(values, field)) as judge:
            return judge.totals([{}], *matches)

    def _ceiling(self, bound: Bound) -> float:
        """As a score, and the mean over the sides. NaN if there is none."""
        game, opponent = self.problem.game, self.problem.field(bound.field)[bound.opponent]
        values = [ceiling_against(opponent, game, side).value for side in range(2 - game.symmetric)]
        return float(np.array(values, dtype=float).mean() / self.problem.rounds)


@dataclass(frozen=True)
class SearchJob(Brief):
    request: Request
    engine: str
    texts: Mapping[str, str]
    given: Sequence[Behavior]
    loose: Loose

    def runner(self, workspace: Workspace, *, watched: bool = False) -> Referee:
        return Referee(Problem(self.request, workspace), self.engine)


class Panel:
    """Spreads trials over a pool. No result depends on how."""

    def __init__(self, referee: Referee, pool: Pool, engine: str) -> None:
        problem = referee.problem
        self._referee, self._pool, self._tasks = referee, pool, list[Trial | Bound]()
        if pool.width():
            job = SearchJob(problem.request, engine, *code_of(problem.workspace, problem.behaviors))
            pool.take(Order(job, problem.workspace, problem.inputs))
        self._dispatchers = {sort: Dispatcher(pool, self._tasks.__getitem__) for sort in (Trial, Bound)}

    def scores(self, genomes: np.ndarray | None, *asked: tuple[str, np.ndarray, int, int]) -> list[np.ndarray]:
        """For each (field, opponents, key, seeds), the scores as [candidate, opponent]."""
        width = max(self._pool.width(), 1)
        parts = [None] if genomes is None else np.array_split(genomes, min(width, len(genomes)))
        found = self._ask([Trial(part, *each) for each in asked for part in parts])
        return [np.vstack(found[start : start + len(parts)]) for start in range(0, len(found), len(parts))]

    def ceilings(self, field: str) -> np.ndarray:
        return np.array(self._ask([Bound(field, at) for at in range(len(self._referee.problem.field(field)))]))

    def _ask(self, tasks: Sequence[Trial | Bound]) -> list[Any]:
        self._tasks[:] = tasks
        if self._pool.width():
            batches = self._dispatchers[type(tasks[0])].outcomes(range(len(tasks)), len(tasks))
        else:
            batches = ([(at, self._referee.run([task]).outcomes[0])] for at, task in enumerate(tasks))
        values: list[Any] = [None] * len(tasks)
        for batch in batches:
            for at, verdict in batch:
                if verdict.error:
                    raise (InputError if isinstance(verdict, Verdict) else PlaychainError)(verdict.error)
                values[at] = verdict[0]
        return values
