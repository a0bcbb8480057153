"""Running a Driver in slices short enough for a click to get in between."""

import time

from playchain.dashboard.page import SLICE_SECONDS
from playchain.driver import Driver

_GROWTH = 4
_SHORTEST_WAIT = 0.03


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

    def run_at(self, driver: Driver, speed: str) -> float:
        """Play one slice at "max" or at that many steps a second. Returns the seconds to wait before the next."""
        if speed == "max":
            self.run(driver)
            return 0.0
        rate, began = int(speed), time.perf_counter()
        played = self.run(driver, max(round(rate * _SHORTEST_WAIT), 1))
        return played / rate - (time.perf_counter() - began)
