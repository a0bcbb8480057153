"""Whole commands from start to exit, with an empty compile cache and then a warm one, and the memory of a long run.

With --beside DIR, each command takes turns with the same one from that checkout.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil
from measuring import CHECKOUT, Figure, beside, show

REPEATS = 3


class Command(NamedTuple):
    what: str
    words: tuple[str, ...]
    targets: tuple[str, str]
    """With an empty cache, and warm."""
    typed: str = ""


COMMANDS = (
    Command("playchain run", ("run",), ("must 0.7x, aim 0.4x",) * 2),
    Command("All 56 strategies", ("run", "ipd_tournament"), ("must 0.6x, aim 0.3x",) * 2),
    Command("The Hex engine's first move", ("htp",), ("must 0.5x, aim 0.15x", ""), "boardsize 11\ngenmove b\nquit\n"),
)


def start(checkout: Path, folder: str, *words: str) -> psutil.Popen:
    path = os.pathsep.join([str(checkout), *filter(None, [os.environ.get("PYTHONPATH")])])
    environment = {**os.environ, "PYTHONPATH": path, "PLAYCHAIN_CACHE": str(Path(folder, "cache"))}
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return psutil.Popen([sys.executable, *words], cwd=folder, env=environment, text=True, **streams)


def seconds(checkout: Path, folder: str, *words: str, typed: str = "") -> float:
    began = time.perf_counter()
    process = start(checkout, folder, *words)
    process.communicate(typed)
    if process.returncode:
        raise RuntimeError(f"{words} failed in {checkout}")
    return time.perf_counter() - began


def cold_and_warm(checkout: Path, command: Command) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        return [seconds(checkout, folder, "-m", "playchain", *command.words, typed=command.typed) for _ in range(2)]


def rows(command: Command, other: Path | None, repeats: int = REPEATS) -> Iterator[Figure]:
    """The quickest of a few turns each."""
    checkouts = [CHECKOUT, *filter(None, [other])]
    turns = [[cold_and_warm(checkout, command) for checkout in checkouts] for _ in range(repeats)]
    for place, state in enumerate(("empty cache", "warm")):
        ours, *theirs = (min(turn[side][place] for turn in turns) for side in range(len(checkouts)))
        figure = Figure(f"{command.what}, {state}", f"{ours:.2f} s")
        if other:
            peer, ratio = f"{other.name}: {theirs[0]:.2f} s", f"{ours / theirs[0]:.2f}x"
            figure = figure._replace(peer=peer, ratio=ratio, target=command.targets[place])
        yield figure


def figures() -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        mesa, usage = (
            min(seconds(CHECKOUT, folder, *words) for _ in range(REPEATS))
            for words in (("-c", "import mesa"), ("-m", "playchain", "--help"))
        )
        seconds(CHECKOUT, folder, "-m", "playchain", "run")
        peak = peak_memory(start(CHECKOUT, folder, "-m", "playchain", "run", "--set", "episodes=10000000"))
    return [
        Figure(
            "playchain --help", f"{usage:.2f} s", f"import mesa: {mesa:.2f} s", f"{usage / mesa:.2f}x", "must 0.3 s"
        ),
        *(figure for command in COMMANDS for figure in rows(command, beside())),
        Figure("Memory at 10 million episodes", f"{peak / 1e6:.0f} MB", target="must 500 MB"),
    ]


def peak_memory(process: psutil.Popen) -> int:
    peak = 0
    with process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    if process.returncode:
        raise RuntimeError("the long run failed")
    return peak


if __name__ == "__main__":
    show(figures())
