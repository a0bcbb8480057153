"""Speed and limits of the Hex searches on one core: simulations a second beside OpenSpiel, overruns, stopping, memory.

python benchmarks/hex_speed.py [--minute]
"""

import argparse
import statistics
import threading
import time
from collections.abc import Callable

import psutil
import pyspiel

from playchain.games.hex import hex_rules
from playchain.games.hex_game import HexGame, Position
from playchain.search.budget import Budget, Report
from playchain.search.hex.alphabeta import AlphaBeta
from playchain.search.hex.evaluation import EVALUATIONS
from playchain.search.hex.mcts import Mcts
from playchain.search.uct import Uct

Search = Callable[..., Report]


def uct(size: int, **options: float) -> Search:
    engine = Uct(hex_rules(size, "no_centre"), **options)
    return lambda position, *rest: engine.search(position.board(), position.player, *rest)


def rate(run: Callable[[], object], simulations: int) -> float:
    started = time.process_time()
    run()
    return simulations / (time.process_time() - started)


def speeds(size: int) -> None:
    game, position, ours, strong = (
        pyspiel.load_game("hex", {"board_size": size}),
        Position.of(size),
        uct(size),
        Mcts(size),
    )
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 0), 2.5, 8000, 1000, False, 0, False)
    runs = [
        (
            rate(lambda: bot.step(game.new_initial_state()), 8000),
            rate(lambda: ours(position, Budget(simulations=400_000)), 400_000),
            rate(lambda: strong.search(position, Budget(simulations=20_000)), 20_000),
        )
        for _ in range(3)
    ]
    peer, textbook, informed = map(statistics.median, zip(*runs, strict=True))
    print(
        f"{size}x{size} simulations/s: OpenSpiel {peer:,.0f}, hex_uct {textbook:,.0f} ({textbook / peer:.0f}x), hex_mcts {informed:,.0f}"
    )


def limits(name: str, search: Search) -> None:
    """The worst overrun of a 20 ms budget through a game on 19x19, and the wait after a stop."""
    game, overrun = HexGame(19), 0.0
    while game.winner is None and len(game.history) < 120:
        started = time.perf_counter()
        move = search(game.position, Budget(seconds=0.02)).move
        overrun = max(overrun, time.perf_counter() - started - 0.02)
        game.play(move)
    stop, stopped = threading.Event(), []
    threading.Timer(0.5, lambda: (stopped.append(time.perf_counter()), stop.set())).start()
    search(HexGame(19).position, Budget(seconds=60), stop)
    print(
        f"{name}, 19x19: worst overrun {overrun * 1000:.0f} ms, stops in {(time.perf_counter() - stopped[0]) * 1000:.0f} ms"
    )


def minute(name: str, make: Callable[[], Search]) -> None:
    make()  # Loads the code, which is no part of the cap.
    before, search = psutil.Process().memory_info().rss, make()
    report = search(Position.of(11), Budget(seconds=60))
    grown = (psutil.Process().memory_info().rss - before) / 2**20
    print(
        f"{name}, one minute, cap 64 MB: process grew {grown:.0f} MB, {report.simulations:,} simulations in {report.seconds:.3f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minute", action="store_true", help="only run the one-minute searches under a memory cap")
    if parser.parse_args().minute:
        minute("hex_uct", lambda: uct(11, memory_mb=64))
        minute("hex_mcts", lambda: Mcts(11, memory_mb=64).search)
        return
    speeds(11)
    speeds(14)
    limits("hex_uct", uct(19))
    limits("hex_mcts", Mcts(19).search)
    for evaluation in EVALUATIONS:
        limits(f"hex_alphabeta by {evaluation}", AlphaBeta(19, evaluation=evaluation).search)


if __name__ == "__main__":
    main()
