"""Two firms that learn their prices, beside numba loops that a researcher would write for the same learning."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numba
import numpy as np
from measuring import Figure, best_rates, best_seconds, compared, show

import playchain
from playchain.workspace.plan import make_plan

ROUNDS = 2_000_000
STABLE_ROUNDS = 100_000


@numba.njit
def naive_firms(profits: np.ndarray, rounds: int, stable_rounds: int) -> tuple[int, np.ndarray]:
    """Calvano and others' baseline, with every setting a constant and nothing checked or recorded."""
    prices = len(profits)
    q = np.empty((2, prices * prices, prices))
    q[:] = profits.sum(axis=1) / prices / (1 - 0.95)
    greedy = np.zeros((2, prices * prices), dtype=np.int64) + np.argmax(q[0, 0])
    moves, state, quiet = np.zeros(2, dtype=np.int64), np.random.randint(prices * prices), 0
    for turn in range(rounds):
        epsilon = np.exp(-4e-6 * turn)
        for firm in range(2):
            moves[firm] = np.random.randint(prices) if np.random.random() < epsilon else np.argmax(q[firm, state])
        following = moves[0] * prices + moves[1]
        quiet += 1
        for firm in range(2):
            target = profits[moves[firm], moves[1 - firm]] + 0.95 * np.max(q[firm, following])
            q[firm, state, moves[firm]] += 0.15 * (target - q[firm, state, moves[firm]])
            if stable_rounds > 0:
                best = np.argmax(q[firm, state])
                if best != greedy[firm, state]:
                    greedy[firm, state], quiet = best, 0
        state = following
        if stable_rounds > 0 and quiet == stable_rounds:
            return turn + 1, q
    return rounds, q


@numba.njit(inline="always")
def _draw(stream: np.uint64) -> float:
    bits = (stream ^ stream >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return (bits >> np.uint64(11)) * 2.0**-53


@numba.njit
def tuned_firms(profits: np.ndarray, rounds: int, stable_rounds: int) -> tuple[int, np.ndarray]:
    """The same with a quick random stream. It keeps each state's best action, and scans only when that one falls."""
    prices = len(profits)
    q = np.empty((2, prices * prices, prices))
    q[:] = profits.sum(axis=1) / prices / (1 - 0.95)
    greedy = np.zeros((2, prices * prices), dtype=np.int64) + np.argmax(q[0, 0])
    moves, state, quiet, epsilon, stream = np.zeros(2, dtype=np.int64), 0, 0, 1.0, np.uint64(0)
    for turn in range(rounds):
        for firm in range(2):
            stream += np.uint64(0x9E3779B97F4A7C15)
            draw = _draw(stream)
            moves[firm] = int(draw / epsilon * prices) if draw < epsilon else greedy[firm, state]
        following = moves[0] * prices + moves[1]
        quiet += 1
        for firm in range(2):
            move, known = moves[firm], greedy[firm, state]
            target = profits[move, moves[1 - firm]] + 0.95 * q[firm, following, greedy[firm, following]]
            change = 0.15 * (target - q[firm, state, move])
            q[firm, state, move] += change
            best = move if q[firm, state, move] > q[firm, state, known] else known
            if move == known and change < 0:
                best = np.argmax(q[firm, state])
            if best != known:
                greedy[firm, state], quiet = best, 0
        state, epsilon = following, epsilon * (1 - 4e-6)
        if stable_rounds > 0 and quiet == stable_rounds:
            return turn + 1, q
    return rounds, q


def rates(what: str, stable_rounds: int, must: str) -> list[Figure]:
    """All play the same number of rounds: the count of stable ones is kept, but set out of reach."""
    profits = make_plan("collusion").game.payoffs[0]
    settings = {"repetitions": 4, "episode_length": ROUNDS, "stop_when_stable": stable_rounds}
    assert playchain.run("collusion", **settings).episodes["rounds"].min() == ROUNDS
    assert naive_firms(profits, ROUNDS, stable_rounds)[0] == tuned_firms(profits, ROUNDS, stable_rounds)[0] == ROUNDS
    ours, naive, tuned = best_rates(
        (4 * ROUNDS, lambda: playchain.run("collusion", **settings).episodes),
        (4 * ROUNDS, lambda: [naive_firms(profits, ROUNDS, stable_rounds) for _ in range(4)]),
        (4 * ROUNDS, lambda: [tuned_firms(profits, ROUNDS, stable_rounds) for _ in range(4)]),
    )
    return [
        compared(what, "rounds", ours, "naive numba", naive, must),
        compared(what, "rounds", ours, "numba that keeps the best actions", tuned, "aim 0.7x"),
    ]


def whole_study() -> Figure:
    """The command, from an empty compile cache to its plots."""
    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "playchain",
            "run",
            "collusion",
            "--set",
            "repetitions=1000",
            "--set",
            "threads=2",
        ]
        environment = {**os.environ, "PLAYCHAIN_CACHE": str(Path(folder, "cache"))}
        run = partial(subprocess.run, command, cwd=folder, env=environment, check=True, capture_output=True)
        seconds = best_seconds(run, 1, time.perf_counter)
    return Figure("1,000 repetitions on two threads, by the clock", f"{seconds:.0f} s", target="aim 120 s")


def figures() -> list[Figure]:
    return [
        *rates("Two firms, watched for stability", ROUNDS + 1, "must 1.5x"),
        *rates("Two firms, a set number of rounds", 0, "must 1x"),
        whole_study(),
    ]


if __name__ == "__main__":
    show(figures())
