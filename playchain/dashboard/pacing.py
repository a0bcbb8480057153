"""Running a Driver in slices short enough for a click to get in between."""

import time

from playchain.dashboard.page import SLICE_SECONDS
from playchain.driver import Driver

_GROWTH = 4


class Pacer:
    def __init__(self) -> None:
        self._steps = 1

    def run(self, driver: Driver, most: int | None = None) -> int:
        """Play as many of the steps left, up to `most`, as take about SLICE_SECONDS. Returns how many that was."""
        steps = min(self._steps, driver.steps_left, most or self._steps)
        before, began = driver.world.step, time.perf_counter()
        driver.run(steps)
        affordable = int(steps * SLICE_SECONDS / max(time.perf_counter() - began, 1e-6))
        self._steps = max(min(affordable, steps * _GROWTH), 1)
        return driver.world.step - before
