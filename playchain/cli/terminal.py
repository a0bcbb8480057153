"""Progress, notes and Ctrl-C at a terminal. All but the result itself goes to stderr."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache

from playchain.sweeps.progress import now_and_then

_GRACE_SECONDS = 3.0


class _ToStderr(logging.Handler):
    """It looks stderr up each time, because a progress bar stands in for it while it shows."""

    def emit(self, record: logging.LogRecord) -> None:
        print(f"note: {record.getMessage()}", file=sys.stderr)


def prepare_terminal() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    logger = logging.getLogger("playchain")
    logger.handlers, logger.propagate = [_ToStderr()], False


def try_compiler_ahead(engine: str = "auto") -> None:
    """A command calls this before its imports, which then hide the time of the compiler's first test."""
    if engine != "python":
        from playchain.native import toolchain

        toolchain.start_trial()


def compiling_shown() -> AbstractContextManager[None]:
    from playchain.native import report_compiling

    say_once = cache(lambda: print("compiling (the code is kept for later runs)", file=sys.stderr))
    return report_compiling(lambda _: say_once())


@contextmanager
def progress_shown(label: str) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with the share done. Compiling shows as such."""
    from playchain.native import report_compiling

    if not sys.stderr.isatty():
        show = now_and_then()
        with compiling_shown():
            yield lambda share: show(f"{label}: {share:.0%}", share >= 1)
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        with report_compiling(lambda what: bar.update(task, description=f"compiling {what}")):
            yield lambda share: bar.update(task, description=label, total=1.0, completed=share)


@contextmanager
def stoppable() -> Iterator[None]:
    """Python cannot act on Ctrl-C during one of our own long searches, so a thread watches for a second one."""
    import socket

    heard, told = socket.socketpair()
    told.setblocking(False)

    def watch() -> None:
        interrupts = 0
        with heard:
            while interrupts < 2 and (number := heard.recv(1)):
                interrupts += number[0] == signal.SIGINT
        if interrupts == 2:
            time.sleep(_GRACE_SECONDS)
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    earlier = signal.set_wakeup_fd(told.fileno())
    try:
        yield
    except KeyboardInterrupt as interrupt:
        print("Stopped.", *interrupt.args, file=sys.stderr)
        sys.exit(1)
    finally:
        signal.set_wakeup_fd(earlier)
        told.close()
