"""What a sweep costs beyond its rounds, beside one long run and beside `mesa.batch_run`; and its memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import psutil
from measuring import Figure, show

import playchain
from playchain.driver import Driver
from playchain.workspace.plan import make_plan

RUNS, EPISODES, WORKERS = 1000, 1000, 2
MANY_RUNS = 100_000
RATES = {"learning_rate": {"linspace": [0.05, 0.5], "samples": 100}}
TINY_RUNS = {
    "globals": {"episodes": 2, "episode_length": 1},
    "vary": {"learning_rate": {"linspace": [0, 1], "samples": MANY_RUNS}},
}


def timed(work: Callable[[], object], repeats: int = 2) -> tuple[float, float]:
    """The least time by the clock, and the least on a processor, that of the workers included."""
    samples = []
    for _ in range(repeats):
        began, used = time.perf_counter(), sum(os.times()[:4])
        work()
        samples.append((time.perf_counter() - began, sum(os.times()[:4]) - used))
    return min(wall for wall, _ in samples), min(processor for _, processor in samples)


def one_long_run() -> None:
    """Only the rounds and their rows: no report is made of it."""
    with closing(Driver(make_plan("ipd_q", {"episodes": RUNS * EPISODES}))) as driver:
        for _ in driver.slices():
            driver.world.drain()


def swept(runs: int) -> None:
    vary = RATES if runs == RUNS else {"learning_rate": [0.1]}
    repetitions = runs // 100 if runs == RUNS else runs
    summary = playchain.sweep("ipd_q", vary, repetitions=repetitions, workers=WORKERS, progress=False).summary
    assert len(summary) == runs and summary.error.isna().all()


def batch_run_rate(runs: int = 1) -> float:
    """Runs a second in one process, times the workers: the most that a pool could give it."""
    import mesa

    parameters = {"engine": "python", "seed": range(runs)}
    seconds, _ = timed(lambda: mesa.batch_run(playchain.Simulation, parameters, display_progress=False), 1)
    return WORKERS * runs / seconds


def peak_megabytes() -> float:
    """Of the command's own process. The runs are tiny, because its memory depends only on their number."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "many.yaml").write_text(json.dumps(TINY_RUNS))
        command = [sys.executable, "-m", "playchain", "sweep", "many.yaml", "--workers", str(WORKERS)]
        parent, peak = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL), 0
        while parent.poll() is None:
            peak = max(peak, parent.memory_info().rss)
            time.sleep(0.02)
    assert parent.returncode == 0
    return peak / 1e6


def speed_figures() -> list[Figure]:
    swept(WORKERS)
    (start_up, start_up_work), (whole, whole_work) = timed(lambda: swept(WORKERS)), timed(lambda: swept(RUNS))
    long, long_work = timed(one_long_run)
    work, peer = (whole_work - start_up_work) / WORKERS, batch_run_rate()
    return [
        Figure(
            f"{RUNS:,} default `ipd_q` runs on {WORKERS} workers",
            f"{whole:.2f} s, of which {start_up:.2f} s is start-up",
            f"their rounds in one run on one core: {long:.2f} s",
            f"{(whole - start_up) / long:.2f}x the time",
            "at most 1.5x; aim 0.6x",
        ),
        Figure(
            "The same in processor time, without start-up",
            f"{work:.2f} s a core",
            f"one run: {long_work:.2f} s",
            f"{work / long_work:.2f}x the time",
        ),
        Figure(
            "The same, start-up included",
            f"{RUNS / whole:,.0f} runs/s",
            f"`mesa.batch_run`, Python engine: {peer:.2f}",
            f"{RUNS / whole / peer:,.0f}x",
        ),
    ]


def memory_figures() -> list[Figure]:
    return [
        Figure(f"The parent of {MANY_RUNS:,} runs", f"{peak_megabytes():.0f} MB at its peak", target="under 500 MB")
    ]


def figures() -> list[Figure]:
    return speed_figures() + memory_figures()


if __name__ == "__main__":
    show({"speed": speed_figures, "memory": memory_figures}.get("".join(sys.argv[1:]), figures)())
