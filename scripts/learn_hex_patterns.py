"""Learn the patterns of hex_mcts from its own play. Every step is seeded and counts simulations, not seconds.

    python scripts/learn_hex_patterns.py WORK_FOLDER

Each generation plays games with the last one's patterns, fits new priors to the moves that the searches preferred,
and trains the playouts from the positions that arose. The first plays with none.
A generation whose files are in the folder is not played again.
"""

import argparse
from pathlib import Path

import numpy as np
from hex_fitting import Examples, fit_priors
from hex_reinforcing import reinforce, start_from_bridges

from playchain.games.hex_game import HexGame
from playchain.search.budget import Budget
from playchain.search.hex.mcts import Knowledge, Mcts
from playchain.search.hex.patterns import FILE, Weights, blank_weights, load_weights, prepare, save_weights
from playchain.search.hex.simulation import Tuning

SIZE = 11
# Games, simulations a move, and how many generations' games to fit.
GENERATIONS = ((400, 1500, 1), (500, 600, 2), (700, 700, 2))
FIRST_TUNING = Tuning(
    prior_weight=0.0, rave_limit=1500.0, expand_after=4, analyse_after=200, flow_weight=0.0, fill_playouts=False
)
LATER_TUNING = Tuning(
    prior_weight=1.5, rave_limit=150.0, expand_after=3, analyse_after=120, flow_weight=0.6, fill_playouts=True
)
# For so many moves a game follows the visits at random, and after that the search's choice.
VARIED_MOVES = 10


def play(weights: Weights | None, games: int, simulations: int, seed: int) -> Examples:
    knowledge = Knowledge(priors=weights is not None, playouts=weights is not None, solver=False, network=False)
    tuning = FIRST_TUNING if weights is None else LATER_TUNING
    engine = Mcts(SIZE, knowledge=knowledge, tuning=tuning, seed=seed, patterns=prepare(weights or blank_weights()))
    rng = np.random.default_rng(seed)
    rows = []
    for _ in range(games):
        game, searched = HexGame(SIZE, "free"), []
        for cell in rng.choice(SIZE * SIZE, rng.integers(1, 4), replace=False):
            game.play(int(cell))
        while not (report := engine.search(game.position, Budget(simulations=simulations))).proved:
            visits = np.zeros(SIZE * SIZE)
            visits[list(report.visits)] = list(report.visits.values())
            searched.append((game.position, visits / visits.sum(), report.win_estimate))
            varied = rng.choice(SIZE * SIZE, p=visits**2 / (visits**2).sum())
            game.play(int(varied) if len(game.history) < VARIED_MOVES else report.move)
        winner = game.to_move if report.win_estimate else 1 - game.to_move
        rows += [Examples.row(*search, winner) for search in searched]
    return Examples(*map(np.array, zip(*rows, strict=True)))


def improve(weights: Weights | None, examples: Examples, seed: int) -> Weights:
    """The priors are fitted afresh; the playouts go on from where they were."""
    if weights is None:
        start_from_bridges(weights := blank_weights())
    fit_priors(weights, examples, seed)
    reinforce(weights, examples, seed)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--generations", type=int, default=len(GENERATIONS))
    parser.add_argument("--out", type=Path, default=FILE)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    weights, played = None, []
    for number, (games, simulations, recent) in enumerate(GENERATIONS[: options.generations]):
        games_file, weights_file = options.folder / f"games{number}.npz", options.folder / f"patterns{number}.npz"
        if not games_file.exists():
            np.savez_compressed(games_file, *play(weights, games, simulations, seed=number))
        played.append(Examples(*np.load(games_file).values()))
        if not weights_file.exists():
            examples = Examples(*map(np.concatenate, zip(*played[-recent:], strict=True)))
            save_weights(improve(weights, examples, seed=number), weights_file)
        weights = load_weights(weights_file)
        print(f"generation {number}: {len(played[-1].stones)} positions", flush=True)
    save_weights(weights, options.out)


if __name__ == "__main__":
    main()
