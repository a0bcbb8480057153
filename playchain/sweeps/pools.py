"""Where batches run: in this process, or in worker processes on this machine."""

import queue
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from playchain.base.processes import usable_cores
from playchain.errors import InputError
from playchain.sweeps.job import Answer as Answer
from playchain.sweeps.job import Task, order_of
from playchain.sweeps.job import job_of as job_of
from playchain.sweeps.orders import Order, packed
from playchain.sweeps.validation import Sweep
from playchain.sweeps.worker import Worker

MAX_WORKERS = 512


class Pool(Protocol):
    backlog_seconds: float = 0.0
    """The work to keep waiting for each batch that runs, where a backlog is what makes the pool grow."""

    def begin(self, sweep: Sweep, engine: str) -> None:
        self.take(order_of(sweep, engine))

    def take(self, order: Order) -> None: ...

    def width(self) -> int:
        """How many batches can run at once."""

    def submit(self, tasks: Sequence[Task]) -> "Future[Answer]":
        """The future raises WorkerLost if its worker died."""

    def close(self) -> None: ...


class ThisProcess(Pool):
    """For a debugger, and for behaviors that cannot be sent anywhere."""

    def take(self, order: Order) -> None:
        self._runner = order.job.runner(order.workspace, watched=True)

    def width(self) -> int:
        return 0

    def submit(self, tasks: Sequence[Task]) -> "Future[Answer]":
        future: Future[Answer] = Future()
        future.set_result((self._runner.run(tasks), []))
        return future

    def close(self) -> None:
        pass


class LocalProcesses(Pool):
    """They start at once, and so do their importing while the sweep is being validated."""

    def __init__(self, count: int) -> None:
        self._workers = [Worker() for _ in range(count)]
        self._threads = ThreadPoolExecutor(count)
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def take(self, order: Order) -> None:
        self._job, self._root = packed(order.job), order.workspace.root

    def width(self) -> int:
        return len(self._workers)

    def submit(self, tasks: Sequence[Task]) -> "Future[Answer]":
        return self._threads.submit(self._run, tasks)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()
        self._threads.shutdown()

    def _run(self, tasks: Sequence[Task]) -> Answer:
        worker = self._idle.get()
        try:
            return worker.run(self._job, self._root, {}, tasks)
        finally:
            self._idle.put(worker)


def worker_count(workers: int | None, runs: int) -> int:
    """By default one for each core that this process may use."""
    if workers is None:
        workers = min(usable_cores(), MAX_WORKERS)
    if not isinstance(workers, int) or not 0 <= workers <= MAX_WORKERS:
        raise InputError(f"workers must be a whole number from 0 to {MAX_WORKERS}, not {workers}.")
    return min(workers, runs)


def open_pool(workers: int | None, scheduler: str | None, runs: int) -> Pool:
    if scheduler is None:
        count = worker_count(workers, runs)
        return LocalProcesses(count) if count else ThisProcess()
    if workers is not None:
        raise InputError("give workers or a scheduler, not both: a cluster has its own workers.")
    from playchain.sweeps.cluster import Cluster

    return Cluster(scheduler)


def packed_job(sweep: Sweep, engine: str) -> bytes:
    return packed(job_of(sweep, engine))
