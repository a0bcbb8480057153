"""What the benchmarks share. Each figure is a ratio to a peer measured in the same run."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

Work = tuple[float, Callable[[], object]]
"""An amount, and the function that does it."""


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


def best_seconds(work: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.process_time) -> float:
    """The quickest of a few runs. Processor time is the default, because other programs disturb it least."""
    times = []
    for _ in range(repeats):
        began = clock()
        work()
        times.append(clock() - began)
    return min(times)


def rates_in_turn(*works: Work, repeats: int, clock: Callable[[], float]) -> list[tuple[float, ...]]:
    """Each work's amount over each of its times. They take turns, so that a slow spell of the machine falls on all."""
    rounds = [[amount / best_seconds(work, 1, clock) for amount, work in works] for _ in range(repeats)]
    return list(zip(*rounds, strict=True))


def best_rates(*works: Work, repeats: int = 7) -> list[float]:
    return [max(rates) for rates in rates_in_turn(*works, repeats=repeats, clock=time.process_time)]


def compared(what: str, unit: str, ours: float, peer_name: str, peer: float, target: str = "") -> Figure:
    """Two rates, in `unit` a second."""
    ratio = ours / peer
    times = f"{ratio:,.0f}x" if ratio >= 20 else f"{ratio:.2f}x"
    return Figure(what, f"{ours:,.0f} {unit}/s", f"{peer_name}: {peer:,.0f}", times, target)


def show(figures: list[Figure]) -> None:
    """As a Markdown table."""
    for row in (("What", "playchain", "Beside", "Ratio", "Target"), ("---",) * 5, *figures):
        print("| " + " | ".join(row) + " |", flush=True)
