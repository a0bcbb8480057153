"""What the benchmarks share. Each figure is a ratio to a peer measured in the same run."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

CHECKOUT = Path(__file__).resolve().parent.parent
Work = tuple[float, Callable[[], object]]
"""An amount, and the function that does it."""
_TIER = "PLAYCHAIN_SECOND_TIER"
_SERVE = """
import sys, time, playchain
clock = getattr(time, sys.argv[1])
for line in sys.stdin:
    began = clock()
    exec(line)
    print(clock() - began, flush=True)
"""


class Figure(NamedTuple):
    what: str
    ours: str
    peer: str = ""
    ratio: str = ""
    target: str = ""


def beside() -> Path | None:
    """The other checkout that `--beside DIR` names."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--beside", type=Path)
    folder: Path | None = parser.parse_known_args()[0].beside
    if folder and not (folder / "playchain" / "__init__.py").is_file():
        parser.error(f"{folder} is not a checkout of playchain")
    return folder and folder.resolve()


@contextmanager
def checkout(folder: Path, clock: str) -> Iterator[Callable[[str], float]]:
    """A function that runs a line of Python with that folder's playchain, and gives its time by that clock."""
    with tempfile.TemporaryDirectory() as scratch:
        environment = {**os.environ, "PYTHONPATH": str(folder)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", _SERVE, clock], cwd=scratch, env=environment, **pipes) as process:

            def seconds(line: str) -> float:
                print(line, file=process.stdin, flush=True)
                return float(process.stdout.readline())

            yield seconds


def times_in_turn(
    other: Path, line: str, repeats: int, set_up: str = "", clock: str = "process_time"
) -> list[tuple[float, float]]:
    """Ours and theirs, for each turn. A first turn warms both caches, the second tier's included."""
    with checkout(CHECKOUT, clock) as ours, checkout(other, clock) as theirs:
        ours(f"import os; os.environ[{_TIER!r}] = 'always'")
        for side in (ours, theirs):
            side(set_up)
            side(line)
        ours(f"del os.environ[{_TIER!r}]")
        return [(ours(line), theirs(line)) for _ in range(repeats)]


def beside_the_other_checkout(
    what: str, unit: str, amount: float, line: str, target: str, repeats: int = 25
) -> list[Figure]:
    """If --beside is given: the turn with the median ratio, which a slow spell of the machine moves least."""
    if not (other := beside()):
        return []
    usual = sorted(times_in_turn(other, line, repeats), key=lambda turn: turn[0] / turn[1])[repeats // 2]
    return [compared(what, unit, amount / usual[0], other.name, amount / usual[1], target)]


def best_seconds(work: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.process_time) -> float:
    """The quickest of a few runs. Processor time is the default, because other programs disturb it least."""
    times = []
    for _ in range(repeats):
        began = clock()
        work()
        times.append(clock() - began)
    return min(times)


def rates_in_turn(*works: Work, repeats: int, clock: Callable[[], float]) -> list[tuple[float, ...]]:
    """Each work's amount over each of its times. They take turns, so that a slow spell of the machine falls on all.

    A first turn, which is not timed, waits for the second tier and so leaves it in the cache.
    """
    with patch.dict(os.environ, {_TIER: "always"}):
        for _, work in works:
            work()
    rounds = [[amount / best_seconds(work, 1, clock) for amount, work in works] for _ in range(repeats)]
    return list(zip(*rounds, strict=True))


def best_rates(*works: Work, repeats: int = 7) -> list[float]:
    return [max(rates) for rates in rates_in_turn(*works, repeats=repeats, clock=time.process_time)]


def compared(what: str, unit: str, ours: float, peer_name: str, peer: float, target: str = "") -> Figure:
    """Two rates, in `unit` a second."""
    ratio = ours / peer
    times = f"{ratio:,.0f}x" if ratio >= 20 else f"{ratio:.2f}x"
    return Figure(what, f"{ours:,.0f} {unit}/s", f"{peer_name}: {peer:,.0f}", times, target)


def show(figures: Iterable[Figure]) -> None:
    """As a Markdown table."""
    for row in chain([("What", "playchain", "Beside", "Ratio", "Target"), ("---",) * 5], figures):
        print("| " + " | ".join(row) + " |", flush=True)
