"""One batch on several threads, with the results of one."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Empty, SimpleQueue

import numpy as np

from playchain.episodes.arena import Arena
from playchain.episodes.batches import Played
from playchain.episodes.passes import EPISODES, LAST_SCORE, ROUNDS, SCORE
from playchain.native.stopping import Stopped, helpers_name, stop_when_stuck

# Below this, starting threads costs more than it saves; past that, copying the population does.
MIN_ROUNDS = 100_000
MAX_COPIED_BYTES = 64_000_000
_SMALLEST_SHARE = 100
"""One part in this many of a thread's work."""


def play_on_threads(main: Arena, others: Sequence[Arena], played: Played, run_key: int) -> None:
    """Episodes of agents that remember nothing go to any thread, each on its own copy. The rest keep their order."""
    population = main.population
    forgetful = np.array([item.compiled and not item.kind.remembers for item in population.blueprints])
    by_side = forgetful[population.blueprint_numbers][played.pairs]
    free = np.logical_and.reduce(list(by_side.T))
    given_up = threading.Event()
    shares: SimpleQueue[np.ndarray] = SimpleQueue()
    for share in _dwindling(np.flatnonzero(free), len(others) + 1):
        shares.put(share)

    def take_shares(arena: Arena) -> None:
        while not given_up.is_set():
            try:
                share = shares.get_nowait()
            except Empty:
                return
            arena.play(played, share, run_key)

    copies = [population.memory.copy() for _ in others]
    for arena, copy in zip(others, copies, strict=True):
        arena.record._put("addresses", population.addresses + (copy.ctypes.data - population.memory.ctypes.data))
        arena.record.tallies, arena.record.specialised = False, main.record.specialised
    main.record.tallies = False
    try:
        with ThreadPoolExecutor(len(others), helpers_name(threading.current_thread())) as pool:
            working = [pool.submit(take_shares, arena) for arena in others]
            try:
                main.play(played, np.flatnonzero(~free), run_key)
                take_shares(main)
                for work in working:
                    work.result()
            except BaseException as error:
                given_up.set()
                wait_for_stopped(working, error)
                raise
    finally:
        main.record.tallies = True
    _tally_in_order(population.totals, played)


def wait_for_stopped(working: list[Future[None]], error: BaseException) -> None:
    """A thread that is stuck in a behavior is stopped. Its account of that serves an interrupt that has none."""
    stop_when_stuck(threading.current_thread(), Stopped, lambda: not all(work.done() for work in working))
    for work in working:
        if isinstance(stopped := work.exception(), Stopped | KeyboardInterrupt) and not error.args:
            error.args = stopped.args


def _dwindling(episodes: np.ndarray, threads: int) -> Iterator[np.ndarray]:
    """Large shares first, for few crossings into compiled code; small ones last, so that no thread waits long."""
    smallest = max(len(episodes) // (_SMALLEST_SHARE * threads), 1)
    while len(episodes):
        size = max(len(episodes) * 3 // (4 * threads), smallest)
        yield episodes[:size]
        episodes = episodes[size:]


def _tally_in_order(totals: np.ndarray, played: Played) -> None:
    individuals = played.pairs.ravel()
    for column, amounts in ((SCORE, played.scores.ravel()), (ROUNDS, played.rounds.ravel() * 1.0), (EPISODES, 1.0)):
        sums = totals[:, column].copy()
        np.add.at(sums, individuals, amounts)
        totals[:, column] = sums
    totals[individuals, LAST_SCORE] = played.scores.ravel()
