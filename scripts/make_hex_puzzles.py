"""Make the bundled Hex puzzles: positions from weak play in which the solver proves that few moves win.

    python scripts/make_hex_puzzles.py [--each 21] [--seed 0] [--out FILE]

A puzzle's tier is how much search without knowledge it takes to find a winning move.
"""

import argparse
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np

from playchain.files import write_atomically
from playchain.games.hex_game import Position
from playchain.interop.puzzles import BUNDLED, TIERS, Puzzle, write_puzzles
from playchain.search.budget import Budget
from playchain.search.hex.explanation import winning_connection
from playchain.search.hex.mcts import NO_KNOWLEDGE, Mcts
from playchain.search.hex.solver import Solver

SIZES = {"easy": (4, 5, 6), "hard": (6, 7), "very_hard": (7, 8, 9)}
# Search without knowledge misses a puzzle with fewer simulations than its tier's. Easy ones it finds with these.
SIMULATIONS = {"easy": 500, "hard": 1000, "very_hard": 15_000}
MOST_WINNING_MOVES = 2
PROOF = Budget(simulations=4000)


def positions(size: int, rng: np.random.Generator) -> list[Position]:
    """The middle of a weakly played game, latest first, up to where the winner's connection is plain."""
    position = Position.of(size).after(int(rng.integers(size * size)))
    game = []
    while winning_connection(position) is None or len(game) < 2:
        game.append(position)
        position = position.after(plain_search(size).search(position, Budget(simulations=60)).move)
        if position.winner() is not None:
            return []
    return [position, *game[:-4:-1]] if len(game) >= size - 1 else []


def as_puzzle(position: Position, tier: str) -> Puzzle | None:
    if position.winning_cells(0) or position.winning_cells(1):
        return None
    solution = solver(position.size).solve(position, PROOF)
    if solution.unknown_moves or not 1 <= len(solution.winning_moves) <= MOST_WINNING_MOVES:
        return None

    def found(simulations: int) -> bool:
        engine = Mcts(position.size, knowledge=NO_KNOWLEDGE, memory_mb=32)
        return engine.search(position, Budget(simulations=simulations)).move in solution.winning_moves

    fits = found(SIMULATIONS[tier]) == (tier == "easy") and (tier != "hard" or found(SIMULATIONS["very_hard"]))
    return Puzzle(position, frozenset(solution.winning_moves), tier) if fits else None


@cache
def plain_search(size: int) -> Mcts:
    return Mcts(size, knowledge=NO_KNOWLEDGE, memory_mb=32)


@cache
def solver(size: int) -> Solver:
    return Solver(size, 32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--each", type=int, default=21)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=BUNDLED)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    puzzles: list[Puzzle] = []
    for tier in TIERS:
        for number in range(options.each):
            size = SIZES[tier][number * len(SIZES[tier]) // options.each]
            candidates = (as_puzzle(position, tier) for _ in count() for position in positions(size, rng))
            puzzles.append(next(puzzle for puzzle in candidates if puzzle and puzzle not in puzzles))
        print(f"{tier}: {options.each} puzzles", flush=True)
    write_atomically(options.out, write_puzzles(puzzles))


if __name__ == "__main__":
    main()
