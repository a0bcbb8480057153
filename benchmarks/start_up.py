"""Whole commands from start to exit, and the memory of a long run, beside the time to import Mesa."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from measuring import Figure, best_seconds, show


def figures() -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:

        def start(*words: str) -> psutil.Popen:
            environment = {**os.environ, "PLAYCHAIN_CACHE": str(Path(folder, "cache"))}
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            return psutil.Popen([sys.executable, *words], cwd=folder, env=environment, **quiet)

        def seconds(*words: str, repeats: int = 3) -> float:
            def run() -> None:
                if start(*words).wait():
                    raise RuntimeError(f"{words} failed")

            return best_seconds(run, repeats, time.perf_counter)

        mesa = seconds("-c", "import mesa")
        timed = [
            ("playchain --help", seconds("-m", "playchain", "--help"), "must 0.3 s"),
            ("playchain run, the first time", seconds("-m", "playchain", "run", repeats=1), "must 10 s"),
            ("playchain run, after that", seconds("-m", "playchain", "run"), "must 4 s"),
        ]
        peak = peak_memory(start("-m", "playchain", "run", "--set", "episodes=10000000"))
    rows = [
        Figure(what, f"{took:.2f} s", f"import mesa: {mesa:.2f} s", f"{took / mesa:.2f}x", target)
        for what, took, target in timed
    ]
    return [*rows, Figure("Memory at 10 million episodes", f"{peak / 1e6:.0f} MB", target="must 500 MB")]


def peak_memory(process: psutil.Popen) -> int:
    peak = 0
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    if process.returncode:
        raise RuntimeError("the long run failed")
    return peak


if __name__ == "__main__":
    show(figures())
