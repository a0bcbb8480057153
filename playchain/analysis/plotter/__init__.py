"""A second process that loads matplotlib while a command plays, and then draws its plots.

It only saves time. It writes no file, and if it fails, the command draws the plots itself.
"""

import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from playchain.base.processes import python_command, usable_cores

logger = logging.getLogger("playchain")

_PROGRAM = "from playchain.analysis.plotter.process import serve; serve()"


class Plotter:
    """It takes one order."""

    def __init__(self) -> None:
        # In a group of its own, it does not hear Ctrl-C, after which the results so far are still drawn.
        self.process = subprocess.Popen(
            python_command(_PROGRAM),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def order(self, pickled_plots: bytes) -> None:
        """The pickle is of a dict from each name to a function that returns its figure."""
        assert self.process.stdin
        with suppress(OSError):  # `images` tells of it
            pickle.dump(pickled_plots, self.process.stdin)
            self.process.stdin.flush()

    def images(self) -> dict[str, bytes] | None:
        """The PNG of each plot, packed here while the next is drawn. None if any could not be drawn."""
        from playchain.analysis.png import packed

        images = {}
        while not isinstance(answer := self._answer(), str):
            name, picture = answer
            images[name] = packed(picture)
        if answer:
            logger.warning("the process that draws the plots failed (%s), so this one draws them.", answer)
        return None if answer else images

    def _answer(self) -> Any:
        assert self.process.stdout
        try:
            return pickle.load(self.process.stdout)
        except (EOFError, pickle.UnpicklingError):
            return f"it ended with status {self.close()}"

    def close(self) -> int:
        self.process.kill()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()
        return self.process.wait()


_waiting: ContextVar[Plotter | None] = ContextVar("plotter", default=None)


@contextmanager
def standing_by() -> Iterator[None]:
    """Start a plotter for `hand_over`, if it would be of use and can be had."""
    plotter = None
    if _is_of_use() and usable_cores() > 1:
        with suppress(OSError):
            plotter = Plotter()
    _waiting.set(plotter)
    try:
        yield
    finally:
        _waiting.set(None)
        if plotter:
            plotter.close()


def hand_over(work: Callable[[], bytes]) -> Plotter | None:
    """Give the plotter that stands by, if there is one, the order that `work` returns."""
    if not (plotter := _waiting.get()) or not _is_of_use():
        return None
    _waiting.set(None)
    plotter.order(work())
    return plotter


def _is_of_use() -> bool:
    """A user's file that imported matplotlib may also have set its style, which the plotter would not see."""
    return "matplotlib" not in sys.modules
