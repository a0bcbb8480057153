"""A second process that compiles on another core. It begins with the toolchain's trial, and then runs chores.

A chore names a function of playchain and plain data, so no user's code runs there. Its only result is an entry in
the cache: if it fails, this process finds none and compiles as usual. The process ends when its input closes.
"""

import atexit
import io
import json
import os
import queue
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from importlib import import_module
from pkgutil import resolve_name
from typing import Any, NamedTuple

from playchain.base.processes import python_command, usable_cores
from playchain.native import cache
from playchain.native.calls import CannotCompile

IDLE_SECONDS = 5.0
"""How long the process waits for another chore."""
_SECONDS_TO_END = 0.2
_DONE = "done"
BACKEND = "playchain.native.backend.linker"
MARK = "playchain_done_"
"""Begins the symbol of a chore that leaves only a mark that it was run."""
_MAIN = (
    "import gc; gc.set_threshold(1_000_000); "
    "from playchain.native import ahead, toolchain; ahead.serve(toolchain.try_here)"
)


class Chore(NamedTuple):
    symbol: str
    """What it leaves in the cache."""
    function: str
    """As "module:function"."""
    args: tuple[Any, ...] = ()
    here: Callable[[], object] | None = None
    """Does the same in this process."""


Chores = Callable[[], Iterable[Chore]]
"""What one simulation or engine needs, the most urgent first."""


class Trial:
    def __init__(self) -> None:
        self.verdict: Future[str | None] = Future()
        """Why the toolchain does not work, or None."""
        self.survived_import: Future[bool] = Future()


class SecondProcess:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._foreseen: deque[Chores] = deque(maxlen=8)
        self._waiting: dict[str, Chore] = {}
        self._siblings: dict[str, list[Chore]] = {}
        self._in_hand: Chore | None = None
        self._trial: Trial | None = None
        """While there is a process."""
        self._process: subprocess.Popen[bytes] | None = None
        self._is_useful = True

    def foresee(self, chores: Chores) -> None:
        """This costs nothing while the cache has all that is asked of it."""
        self._foreseen.append(chores)

    def trial(self) -> Trial:
        """Start the process if need be."""
        with self._changed:
            if self._trial is None:
                self._trial = Trial()
                threading.Thread(target=self._attend, args=(self._trial,), name="playchain-ahead", daemon=True).start()
            return self._trial

    def hand_out(self, needed: str = "") -> None:
        """Set the process to work on what is foreseen and not in the cache. None is started for the `needed` alone."""
        with suppress(IndexError):
            while self._is_useful and _has_a_spare_core():
                chores = [chore for chore in self._foreseen.popleft()() if not cache.has(chore.symbol)]
                with self._changed:
                    self._waiting |= {chore.symbol: chore for chore in chores if not self._is_at(chore.symbol)}
                    self._siblings |= {chore.symbol: chores for chore in chores}
                    if self._waiting.keys() - {needed}:
                        self.trial()
                    self._changed.notify_all()

    def take_back(self, symbol: str) -> None:
        """Leave the symbol to the caller, unless the process is at it. Then do its siblings until it has finished."""
        while True:
            with self._changed:
                self._waiting.pop(symbol, None)
                siblings = self._siblings.get(symbol, [])
                work = next((chore for chore in siblings if chore.here and chore.symbol in self._waiting), None)
                if not (work and work.here and self._is_at(symbol)):
                    self._changed.wait_for(lambda: not self._is_at(symbol))
                    self._siblings.pop(symbol, None)
                    return
                del self._waiting[work.symbol]
            with suppress(CannotCompile):  # whoever needs it will hear of that
                work.here()

    def do_without(self) -> None:
        """From now on this process compiles all by itself."""
        with self._changed:
            self._is_useful, self._in_hand, self._waiting = False, None, {}
            self._changed.notify_all()

    def stop(self) -> None:
        if process := self._process:
            process.stdin.close()  # type: ignore[union-attr]
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_END)
            process.kill()
            process.wait()

    def forget(self) -> None:
        """In a forked child, which has neither the thread nor the process."""
        if self._process:
            self._process.stdin.close()  # type: ignore[union-attr]
        SecondProcess.__init__(self)

    def _is_at(self, symbol: str) -> bool:
        return self._in_hand is not None and self._in_hand.symbol == symbol

    def _attend(self, trial: Trial) -> None:
        try:
            pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}  # its other threads would spin as they start
            process = subprocess.Popen(python_command(_MAIN), bufsize=0, env=environment, **pipes)
        except (OSError, TypeError) as error:  # an embedded Python has no executable
            self.do_without()
            trial.survived_import.set_result(False)
            trial.verdict.set_result(f"its test could not be started ({error})")
            return
        with process:
            # Its input stays unbuffered, so that a forked child can close it without a lock.
            self._process, process.stdout = process, io.BufferedReader(process.stdout)  # type: ignore[type-var]
            trial.survived_import.set_result((failure := _failure_of(process)) is None)
            failure = failure or _failure_of(process)
            if failure and ("KeyboardInterrupt" in failure or process.returncode == -signal.SIGINT):
                self._trial = None  # Ctrl-C says nothing of the toolchain
                trial.verdict.set_exception(InterruptedError())
                return
            trial.verdict.set_result(failure)
            while not failure and (chore := self._next_chore()):
                failure = _carry_out(process, chore)
            if failure:
                self.do_without()

    def _next_chore(self) -> Chore | None:
        with self._changed:
            self._in_hand = None
            self._changed.notify_all()
            if self._changed.wait_for(lambda: self._waiting, IDLE_SECONDS):
                self._in_hand = self._waiting.pop(next(iter(self._waiting)))
            else:
                self._trial, self._process, self._siblings = None, None, {}
            return self._in_hand


second_process = SecondProcess()
atexit.register(second_process.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=second_process.forget)


def _has_a_spare_core() -> bool:
    """A worker among others has none."""
    workers = sys.modules.get("multiprocessing")
    return usable_cores() > 1 and not (workers and workers.parent_process())


def _carry_out(process: Any, chore: Chore) -> str | None:
    with suppress(OSError, ValueError):  # it has ended, or is being stopped
        process.stdin.write(json.dumps([str(cache.cache_folder().absolute()), *chore[:3]]).encode() + b"\n")
    return _failure_of(process)


def _failure_of(process: Any) -> str | None:
    """Waits for the work in hand."""
    said = ""
    for line in process.stdout:
        if (text := line.decode(errors="replace").strip()) == _DONE:
            return None
        said = text or said
    return f"its test ended with status {process.wait()}" + (f" ({said.rstrip('.')})" if said else "")


def serve(trial: Callable[[], None]) -> None:
    """All that the second process does."""
    second_process.do_without()
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        with open(0, "rb", closefd=False) as chores:  # Python aborts if it exits while `sys.stdin` is being read
            for line in chores:
                lines.put(line)
        with cache.writing:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    import_module(BACKEND)
    _say_done()
    trial()
    while True:
        _say_done()
        os.environ["PLAYCHAIN_CACHE"], symbol, function, args = json.loads(lines.get())
        resolve_name(function)(*args)
        if symbol.startswith(MARK):
            cache.write(cache.ObjectCode(symbol, "None", [], b""))
        if not cache.has(symbol):  # the cache cannot be written, or the first process has changed what the code reads
            return


def _say_done() -> None:
    print(f"\n{_DONE}", flush=True)
