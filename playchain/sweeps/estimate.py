"""How long a sweep will take, from a short trial of a few of its points."""

import time
from contextlib import closing

from playchain.driver import Driver
from playchain.sweeps.job import Runner
from playchain.sweeps.pools import job_of
from playchain.sweeps.validation import Sweep
from playchain.workspace.plan import Plan

TRIED_POINTS = 6
TRIAL_SECONDS = 0.3
START_UP_SECONDS = 1.5
_GOLDEN = 0.6180339887498949


def estimated_seconds(sweep: Sweep, engine: str, workers: int) -> float:
    points = sweep.checked_points
    # Not evenly spaced: an even stride through a grid can meet one value of an axis every time.
    spread = (int(number * _GOLDEN % 1 * len(points)) for number in range(1, TRIED_POINTS + 1))
    tried = range(len(points)) if len(points) <= TRIED_POINTS else spread
    runner = Runner(job_of(sweep, engine), sweep.definition.workspace)
    seconds = []
    for settings in (sweep.space.settings(points[index]) for index in tried):
        playing = _playing_seconds(sweep.planner.plan(settings), engine)
        # A short run is timed whole, and twice, because the first imports its report.
        whole = (runner.run([(settings, sweep.seed)]).seconds for _ in range(2))
        seconds.append(playing if playing > TRIAL_SECONDS else min(whole))
    return START_UP_SECONDS + sum(seconds) / len(seconds) * sweep.definition.runs / max(workers, 1)


def _playing_seconds(plan: Plan, engine: str) -> float:
    """The first slice may compile, so it counts only if there is no other."""
    with closing(Driver(plan, engine)) as driver:
        marks = [(time.perf_counter(), 0.0)]
        for _ in driver.slices():
            driver.world.drain()
            marks.append((time.perf_counter(), driver.share_done))
            if marks[-1][0] - marks[1][0] > TRIAL_SECONDS:
                break
    (began, share_then), (ended, share_now) = marks[1 if len(marks) > 2 else 0], marks[-1]
    return (ended - began) / max(share_now - share_then, 1e-15)
