"""Getting a recipe's code once it has earned it: from the cache, or from a process that compiles in the background."""

import json
import logging
import signal
import subprocess
import threading
import zlib
from typing import ClassVar

from playchain.base.processes import python_command
from playchain.native import cache, kernels
from playchain.native.tier.recipe import Recipe, kernels_in, symbol_of

SECONDS_BEFORE_COMPILING = 0.25
SECONDS_THAT_REPAY = 2.0
_MOST_ORDERS = 256
_SERVE = "from playchain.native.tier.building import serve; serve()"


class Order:
    """There is one for each recipe in a process, so that the many short runs of a sweep earn it together."""

    _placed: ClassVar[dict[str, "Order"]] = {}
    _worker: ClassVar[threading.Thread | None] = None
    """One order is compiled at a time."""
    _not_repaid: ClassVar[set[str]] = set()
    """Each doubles the wait, or a sweep whose runs all differ would compile all the time for nothing."""

    def __init__(self, recipe: Recipe, symbol: str) -> None:
        self._recipe, self._symbol, self._code = recipe, symbol, cache.read(symbol)
        self._address, self._seconds, self._has_failed = 0, 0.0, False

    @classmethod
    def of(cls, recipe: Recipe) -> "Order":
        symbol = symbol_of(recipe)
        known = cls._placed.pop(symbol, None)
        order = cls._placed[symbol] = known or cls(recipe, symbol)
        for oldest in list(cls._placed)[:-_MOST_ORDERS] if len(cls._placed) > _MOST_ORDERS else ():
            cls._placed.pop(oldest, None)
        return order

    def earn(self, seconds: float) -> None:
        """Count time that has been played, in either tier."""
        self._seconds += seconds
        if self._address and self._seconds >= SECONDS_THAT_REPAY:
            Order._not_repaid.discard(self._symbol)
        is_due = self._seconds >= SECONDS_BEFORE_COMPILING * 2 ** len(Order._not_repaid)
        if is_due and not (self._code or self._has_failed or (Order._worker and Order._worker.is_alive())):
            Order._not_repaid.add(self._symbol)
            Order._worker = threading.Thread(target=self._compile, name="playchain-tier", daemon=True)
            Order._worker.start()

    def address(self, *, wait: bool) -> int:
        """Of the code, or 0 while there is none."""
        if wait and not (self._code or self._has_failed):
            self._compile()
        if self._code and not self._address:
            self._address, self._seconds = kernels.link(self._code, wait=wait), 0.0
        return self._address

    def _compile(self) -> None:
        try:
            self._code = cache.read(self._symbol) or self._compiled_elsewhere()
        except OSError as error:
            self._give_up(str(error))
        except subprocess.CalledProcessError as error:
            said = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            if error.returncode != -signal.SIGINT and said != "KeyboardInterrupt":
                self._give_up(said or f"status {error.returncode}")

    def _compiled_elsewhere(self) -> cache.ObjectCode:
        codes = [kernels.code_of(symbol) for symbol in set(kernels_in(self._recipe))]
        texts = {code.symbol: zlib.decompress(code.ir).decode() for code in codes}
        order = {"recipe": self._recipe, "texts": texts, "portable": all(code.portable for code in codes)}
        done = subprocess.run(python_command(_SERVE), input=json.dumps(order).encode(), capture_output=True, check=True)
        imports, _, data = done.stdout.partition(b"\n")
        return cache.ObjectCode(self._symbol, "int", json.loads(imports), data)

    def _give_up(self, cause: str) -> None:
        self._has_failed = True
        note = "this run keeps its first speed, because compiling it again for its settings failed (%s)."
        logging.getLogger("playchain").warning(note, cause)
