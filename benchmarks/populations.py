"""Tournaments, the Moran process and lattices, beside Axelrod and Mesa's own example. It needs the extra `axelrod`."""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import islice
from statistics import median

from measuring import Figure, Work, beside_the_other_checkout, best_rates, best_seconds, compared, rates_in_turn, show

import playchain

FIELD = {
    "cooperator": "Cooperator",
    "defector": "Defector",
    "tit_for_tat": "TitForTat",
    "grudger": "Grudger",
    "win_stay_lose_shift": "WinStayLoseShift",
    "generous_tit_for_tat": "GTFT",
    "random": "Random",
    "tit_for_two_tats": "TitFor2Tats",
    "suspicious_tit_for_tat": "SuspiciousTitForTat",
    "alternator": "Alternator",
}
ROUNDS, NOISE, SHORT, LONG = 200, 0.05, 1000, 10_000
PAIRS = len(FIELD) * (len(FIELD) + 1) // 2
"""Axelrod's players always meet themselves too."""
MILLION_CELLS = """
import playchain
playchain.run("ipd_spatial", grid_width=1000, grid_height=1000, steps=10, out="run").summary()
"""
PEAK_MEMORY = """
with open("/proc/self/status") as status:
    print(next(line.split()[1] for line in status if line.startswith("VmHWM")))
"""


def tournament(repetitions: int, threads: int = 1) -> object:
    settings = {"rounds": ROUNDS, "noise": NOISE, "self_play": True, "threads": threads}
    return playchain.tournament(list(FIELD), repetitions=repetitions, **settings).ranking


def axelrod_players() -> list[object]:
    import axelrod

    return [getattr(axelrod, name)() for name in FIELD.values()]


def tournaments() -> list[Figure]:
    import axelrod

    theirs = axelrod.Tournament(axelrod_players(), turns=ROUNDS, noise=NOISE, repetitions=10, seed=0)
    peer, *rates = best_rates(
        (10 * PAIRS * ROUNDS, partial(theirs.play, progress_bar=False)),
        *((repetitions * PAIRS * ROUNDS, partial(tournament, repetitions)) for repetitions in (SHORT, LONG)),
        repeats=4,
    )
    settings = f"repetitions={LONG}, rounds={ROUNDS}, noise={NOISE}, self_play=True"
    line = f"playchain.tournament({list(FIELD)}, {settings}).ranking"
    released = beside_the_other_checkout("The longer one", "rounds", LONG * PAIRS * ROUNDS, line, "must 1.3x", 7)
    return [
        compared(
            f"Noisy round robin of 10, {repetitions:,} repetitions, to the ranking",
            "rounds",
            ours,
            "Axelrod",
            peer,
            "must 300x, aim 2,000x",
        )
        for repetitions, ours in zip((SHORT, LONG), rates, strict=True)
    ] + released


def two_threads() -> Figure:
    """Medians, not bests: on a shared host, one core has a lucky run far more often than two at once."""
    works = [(LONG * PAIRS * ROUNDS, partial(tournament, LONG, threads)) for threads in (2, 1)]
    two, one = map(median, rates_in_turn(*works, repeats=15, clock=time.perf_counter))
    return compared("The same on two threads, by the clock", "rounds", two, "one thread", one, "must 1.7x")


def moran() -> Figure:
    """Noise makes both sides play every match."""
    import axelrod

    process = axelrod.MoranProcess(
        axelrod_players() + axelrod_players(), turns=ROUNDS, noise=NOISE, mutation_rate=0.01, seed=0
    )
    settings = {"agents": dict.fromkeys(FIELD, 2), "episode_length": ROUNDS, "noise": NOISE, "mutation": 0.01}
    peer, ours = best_rates(
        (3, lambda: list(islice(iter(process), 3))),
        (500, lambda: playchain.run("ipd_moran", steps=500, **settings).ranking),
        repeats=3,
    )
    return compared("Moran process of 20, every match played", "births", ours, "Axelrod", peer, "must 100x")


def lattices() -> list[Figure]:
    from mesa.examples.advanced.pd_grid.model import PdGrid

    cells, theirs = 200 * 200, PdGrid(200, 200, "Simultaneous")

    def work(steps: int, **settings: object) -> Work:
        ours = playchain.Simulation("ipd_spatial", **settings)
        ours.run(20)
        return steps * cells, partial(ours.run, steps)

    peer, reused, played = best_rates((cells, theirs.step), work(60), work(10, reuse_matches=False), repeats=5)
    return [
        compared("200x200 grid", "agent steps", reused, "Mesa's pd_grid", peer, "must 10x, aim 100x"),
        compared("The same, every match played", "agent steps", played, "Mesa's pd_grid", peer),
    ]


def in_a_new_process(*arguments: str, **environment: str) -> tuple[float, str]:
    """The time by the clock, and what it printed."""
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, check=True)
        return time.perf_counter() - began, done.stdout.decode()


def million_cells() -> list[Figure]:
    if sys.platform != "linux":
        return []
    kilobytes = int(in_a_new_process("-c", MILLION_CELLS + PEAK_MEMORY)[1])
    return [Figure("1000x1000 grid with its plots, peak memory", f"{kilobytes / 1024:,.0f} MB", target="must 2 GB")]


def growth(what: str, work: Callable[[int], object]) -> Figure:
    """From 100 to 1,000, which is ten times the matches."""
    seconds, peaks = [], []
    for size in (100, 1000):
        seconds.append(best_seconds(partial(work, size)))
        tracemalloc.start()
        work(size)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    found = f"time {seconds[1] / seconds[0]:.1f}x, memory {peaks[1] / peaks[0]:.1f}x"
    return Figure(f"From 100 to 1,000 {what}", found, target="must 10x or less")


def population(size: int) -> object:
    agents = {"q_learner": size // 5, "tit_for_tat": size * 2 // 5, "defector": size * 2 // 5}
    return playchain.run("ipd_population", agents=agents, steps=100).ranking


def figures() -> list[Figure]:
    return [
        *tournaments(),
        two_threads(),
        moran(),
        *lattices(),
        *million_cells(),
        growth("repetitions of a round robin", tournament),
        growth("agents paired at random", population),
    ]


if __name__ == "__main__":
    show(figures())
