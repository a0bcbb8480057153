"""A worker process, and its parent's end of it. They talk over pipes, so nothing listens on any port.

It is a plain subprocess: `multiprocessing` would run the user's script again, and would outlive a killed parent.
"""

import gc
import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from playchain.errors import PlaychainError

if TYPE_CHECKING:
    from playchain.sweeps.job import Reply, Task

MAX_FAILED_STARTS = 3
# One thread each: the workers themselves fill the cores.
_ENVIRONMENT = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_LAST_WORDS_SECONDS = 0.3


class WorkerLost(Exception):
    """It died in the midst of a batch."""


class Worker:
    """One thread at a time may call `run`, and any thread `close`."""

    def __init__(self, cwd: Path | None = None) -> None:
        self._cwd, self._closed, self._lock = cwd, False, threading.Lock()
        self._has_job = self._playing = False
        self._start()

    def run(
        self, job: bytes, root: Path, stand_ins: Mapping[str, str], tasks: "Sequence[Task]"
    ) -> "tuple[Reply, list[str]]":
        """The reply, and what was logged meanwhile."""
        failed_starts = 0
        while not self._has_job:
            try:
                if refusal := self._ask((job, root, stand_ins)):
                    raise PlaychainError(f"a worker could not begin: {refusal}")
                self._has_job = True
            except WorkerLost as lost:
                if (failed_starts := failed_starts + 1) >= MAX_FAILED_STARTS:
                    raise PlaychainError(f"a worker could not begin: {lost}") from None
        self._playing = True
        try:
            return self._ask(tasks)
        finally:
            self._playing = False

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._playing and os.name == "posix":  # so that it can name a behavior that it is stuck in
                self._process.send_signal(signal.SIGINT)
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(_LAST_WORDS_SECONDS)
            self._stop()

    def _start(self) -> None:
        search_path = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)  # noqa: PTH100
        # In a group of its own, so that Ctrl-C reaches the parent alone.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self._cwd,
            env={**_ENVIRONMENT, **os.environ, "PYTHONPATH": search_path},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def _stop(self) -> int:
        self._process.kill()
        status = self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError, ValueError):
                pipe and pipe.close()
        return status

    def _ask(self, question: Any) -> Any:
        import cloudpickle

        message, process = cloudpickle.dumps(question), self._process
        assert process.stdin and process.stdout
        try:
            _send(message, process.stdin)
            return pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            with self._lock:
                status, self._has_job = self._stop(), False
                if not self._closed:
                    self._start()
            how = f"signal {-status}" if status < 0 else f"exit status {status}"
            raise WorkerLost(f"the worker process died ({how}).") from None


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.texts: dict[str, None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        self.texts[record.getMessage()] = None


def _listen(pipe: IO[bytes], inbox: "queue.SimpleQueue[bytes]") -> None:
    """The pipe ends when the parent does, however it ends, and even in the midst of a run."""
    try:
        while True:
            inbox.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _serve() -> None:
    # A behavior may print or read, so the pipes move out of its way.
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(questions, inbox), daemon=True).start()
    notes, logger = _Notes(), logging.getLogger("playchain")
    logger.handlers, logger.propagate = [notes], False

    import playchain.sweeps.job  # noqa: F401 - imported while the parent is still checking the work
    from playchain.native.ahead import second_process

    second_process.do_without()  # the other cores have workers of their own
    try:
        pickled, root, stand_ins = pickle.loads(inbox.get())
        job = pickle.loads(pickled)
        runner = job.runner(job.workspace(root, stand_ins))
        runner.workspace.declared  # noqa: B018 - runs the behaviors' files, whose failure here is no one run's
    except Exception as error:
        return _send(str(error) if isinstance(error, PlaychainError) else f"{type(error).__name__}: {error}.", answers)
    gc.freeze()  # what was imported stays, so the collector need not keep looking at it
    _send(None, answers)
    while True:
        _send((runner.run(pickle.loads(inbox.get())), list(notes.texts)), answers)
        notes.texts.clear()


if __name__ == "__main__":
    try:
        _serve()
    except KeyboardInterrupt as interrupt:
        if interrupt.args:
            print("note:", *interrupt.args, file=sys.stderr, flush=True)
    except BrokenPipeError:
        pass
    os._exit(0)
