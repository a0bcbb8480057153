"""Running in slices short enough for a click to get in between. The Driver finds how many steps that is."""

import time
from typing import TYPE_CHECKING

from playchain.dashboard.page import SLICE_SECONDS
from playchain.driver import Driver

if TYPE_CHECKING:
    from playchain.model import Simulation

_SHORTEST_WAIT = 0.03
_LONGEST_CROWDED_SLICE = 0.1

working_tabs: set[object] = set()
"""Those with a job. All tabs share one interpreter."""


def crowding() -> int:
    """How many times less often each working tab should draw a frame or play a slice, to leave time for clicks."""
    return max(len(working_tabs), 1)


class Pacer:
    def run(self, driver: "Simulation | Driver", most: int | None = None, seconds: float = SLICE_SECONDS) -> int:
        """Play as many of the steps left, up to `most`, as take about that long. Returns how many that was."""
        played, driver = driver, driver if isinstance(driver, Driver) else driver.driver
        driver.slice_seconds, before = seconds, driver.world.step
        played.run(driver.slice_length(min(driver.steps_left, most or driver.steps_left)))
        return driver.world.step - before

    def run_at(self, driver: "Simulation | Driver", speed: str, most: int | None = None) -> float:
        """Play one slice at "max" or at that many steps a second. Returns the seconds to wait before the next."""
        if speed == "max":
            self.run(driver, most)
            return 0.0
        rate, began = int(speed), time.perf_counter()
        wanted = max(round(rate * _SHORTEST_WAIT * crowding()), 1)
        # In a crowd a slice mostly waits its turn, and cutting it short for that would only make more slices.
        steps = self.run(driver, min(wanted, most or wanted), min(SLICE_SECONDS * crowding(), _LONGEST_CROWDED_SLICE))
        return steps / rate - (time.perf_counter() - began)
