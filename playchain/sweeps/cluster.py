"""Batches on a Dask cluster.

Each thread of a Dask worker hands its batches to a process of its own, which starts in a copy of the workspace.
So runs do not share the interpreter's lock, one that crashes spares the cluster, and no user's code stays loaded there.
All is sent as bytes, which Dask passes on without looking for tasks inside.
"""

import logging
import shutil
import tempfile
import threading
import time
import uuid
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import cloudpickle

from playchain.base.files import MEGABYTE, short_path, write_files
from playchain.errors import InputError, PlaychainError
from playchain.sweeps.worker import Worker, WorkerLost
from playchain.version import __version__

if TYPE_CHECKING:
    from playchain.sweeps.job import Answer, Task
    from playchain.sweeps.orders import Order
    from playchain.sweeps.validation import Sweep

MAX_PARCEL_BYTES = 200 * MEGABYTE
CONNECT_SECONDS = 10
IDLE_SECONDS = 10.0
"""A process with nothing to do for so long ends, as it must if the sweep's parent was killed."""
_SECTIONS = ("behaviors", "agents", "games", "schedules")
_RECOUNT_SECONDS = 2.0

logger = logging.getLogger("playchain")


class Parcel(NamedTuple):
    version: str
    job: bytes
    files: Mapping[str, bytes]
    stand_ins: Mapping[str, str]


class Cluster:
    # An adaptive cluster asks for a thread for every 5 seconds of work that waits, so this lets it keep doubling.
    backlog_seconds = 12.0

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("a scheduler needs Dask: pip install distributed") from None
        self._address, self._name = address, uuid.uuid4().hex
        self._width, self._counted_at = 1, -_RECOUNT_SECONDS
        where: dict[str, Any] = {"scheduler_file" if Path(address).is_file() else "address": address}
        if not address.strip():  # Dask would start a cluster of its own
            raise InputError("the scheduler's address is empty. Write it as in tcp://127.0.0.1:8786.")
        try:
            self._client = Client(**where, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, KeyError, RuntimeError) as error:
            raise InputError(f"{address}: no Dask scheduler answers there ({error}).") from None

    def begin(self, sweep: "Sweep", engine: str) -> None:
        self._send(parcel_of(sweep, engine))

    def take(self, order: "Order") -> None:
        self._send(_parcel_for(order))

    def _send(self, parcel: Parcel) -> None:
        # As a task and not scattered, so that the scheduler can make it again if the workers that hold it die.
        self._parcel = self._client.submit(bytes, cloudpickle.dumps(parcel), pure=False)

    def width(self) -> int:
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            try:
                threads = sum(self._client.nthreads().values())
            except Exception as error:
                raise self._lost(error) from None
            if not threads and self._counted_at < 0:
                logger.warning(f"{self._address} has no workers yet. The work waits for them.")
            self._width, self._counted_at = max(threads, 1), time.monotonic()
        return self._width

    def submit(self, tasks: "Sequence[Task]") -> "Future[Answer]":
        from distributed import KilledWorker

        answer: Future[Answer] = Future()

        def settle(done: Any) -> None:
            try:
                answer.set_result(done.result())
            except KilledWorker:
                answer.set_exception(WorkerLost("the Dask worker died."))
            except (WorkerLost, PlaychainError) as error:
                answer.set_exception(error)
            except BaseException as error:
                answer.set_exception(self._lost(error))

        try:
            future = self._client.submit(run_batch, self._name, self._parcel, cloudpickle.dumps(tasks), pure=False)
        except Exception as error:
            raise self._lost(error) from None
        future.add_done_callback(settle)
        return answer

    def close(self) -> None:
        with suppress(Exception):
            if self._client.status == "running":
                self._client.run(end_sweep, self._name, on_error="ignore")
        # Closing while it tries to reconnect logs a traceback, and `_lost` has already said why.
        dask_logger = logging.getLogger("distributed.client")
        was_disabled, dask_logger.disabled = dask_logger.disabled, True
        with suppress(Exception):
            self._client.close(timeout=CONNECT_SECONDS)
        dask_logger.disabled = was_disabled

    def _lost(self, error: BaseException) -> PlaychainError:
        cause = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
        return PlaychainError(
            f"{self._address}: the cluster failed ({cause}). "
            "Check that it is up and that each machine has playchain, and then add --resume."
        )


def parcel_of(sweep: "Sweep", engine: str) -> Parcel:
    from playchain.sweeps.job import order_of

    return _parcel_for(order_of(sweep, engine))


def _parcel_for(order: "Order") -> Parcel:
    """The files that were read, whatever lies beside the behaviors, and the files that globals name."""
    from playchain.sweeps.orders import packed

    root = order.workspace.root
    beside = [path for section in _SECTIONS for path in (root / section).rglob("*") if path.is_file()]
    paths = {path.relative_to(root).as_posix(): path for path in beside if "__pycache__" not in path.parts}
    stand_ins = {}
    for number, (written, path) in enumerate(order.inputs.items()):
        stand_ins[written] = f".inputs/{number}/{path.name}"
        paths[stand_ins[written]] = path
    sizes = {path: path.stat().st_size for path in paths.values()}
    if sum(sizes.values()) > MAX_PARCEL_BYTES:
        raise InputError(
            f"the workspace is larger than the limit of {MAX_PARCEL_BYTES // MEGABYTE} MB for a cluster. "
            f"Its largest file is {short_path(max(sizes, key=sizes.__getitem__))}."
        )
    files = {name: path.read_bytes() for name, path in paths.items()}
    files |= {name: text.encode() for name, text in order.job.texts.items()}
    return Parcel(__version__, packed(order.job), files, stand_ins)


class _Outpost:
    """One sweep's copy of the workspace on one Dask worker, and its processes there."""

    def __init__(self, name: str, parcel: Parcel) -> None:
        if parcel.version != __version__:
            raise PlaychainError(f"a worker has playchain {__version__}, and this machine has {parcel.version}.")
        self.name, self.job, self.root = name, parcel.job, Path(tempfile.mkdtemp(prefix="playchain-")).resolve()
        write_files(self.root, parcel.files)
        self.stand_ins = {written: str(self.root / file) for written, file in parcel.stand_ins.items()}
        self.idle: list[Worker] = []
        self.busy: list[Worker] = []
        self.used_at = time.monotonic()
        threading.Thread(target=self._end_when_idle, daemon=True).start()

    def close(self) -> None:
        for worker in (*self.idle, *self.busy):
            worker.close()
        shutil.rmtree(self.root, ignore_errors=True)

    def _end_when_idle(self) -> None:
        while _outposts.get(self.name, self) is self and self.root.exists():
            time.sleep(1)
            with _lock:
                if (
                    _outposts.get(self.name) is self
                    and not self.busy
                    and time.monotonic() - self.used_at > IDLE_SECONDS
                ):
                    _outposts.pop(self.name).close()


_outposts: dict[str, _Outpost] = {}
_ended: set[str] = set()
_lock = threading.Lock()


def run_batch(name: str, parcel: bytes, tasks: bytes) -> "Answer | None":
    """On a Dask worker."""
    with _lock:
        if name in _ended:
            return None
        if name not in _outposts:
            _outposts[name] = _Outpost(name, cloudpickle.loads(parcel))
        outpost = _outposts[name]
        worker = outpost.idle.pop() if outpost.idle else Worker(outpost.root)
        outpost.busy.append(worker)
    try:
        return worker.run(outpost.job, outpost.root, outpost.stand_ins, cloudpickle.loads(tasks))
    finally:
        with _lock:
            outpost.busy.remove(worker)
            outpost.idle.append(worker)
            outpost.used_at = time.monotonic()


def end_sweep(name: str) -> None:
    """On a Dask worker."""
    with _lock:
        _ended.add(name)
        if name in _outposts:
            _outposts.pop(name).close()
