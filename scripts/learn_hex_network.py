"""Learn the network of hex_mcts from its own play. Every step is seeded and counts simulations, not seconds.

    python scripts/learn_hex_network.py WORK_FOLDER

Each generation plays with the last one's network, which then learns on from those games. The first searches with the
patterns alone. What is already in the folder is not made again. It needs PyTorch.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from hex_lessons import Lessons, Teacher
from hex_training import random_network, train

from playchain.files import replacing
from playchain.search.hex.network import FILE, load_network
from playchain.search.hex.simulation import Tuning
from playchain.search.hex.weight_files import save_arrays


class Generation(NamedTuple):
    searched_sets: int
    quick_sets: int
    rate: float
    tuning: Tuning | None = None


GENERATIONS = (
    Generation(4, 0, 0.006),
    Generation(0, 8, 0.005),
)
# Games in a set, and simulations a move in a searched one.
SEARCHED_GAMES, QUICK_GAMES, SIMULATIONS = 80, 800, 600
# Sets take their sizes from here in turn, so that the network serves other boards too.
SIZES = (11, 11, 11, 11, 9, 11, 14, 11)
# How often a generation's fitting sees its own searched sets, those of the one before, and its quick sets.
SEARCHED_TIMES, EARLIER_TIMES, QUICK_TIMES = 4, 2, 1


def play_set(folder: Path, generation: int, number: int) -> None:
    plan, path = GENERATIONS[generation], folder / f"games{generation}-{number}.npz"
    if not path.exists():
        games, simulations = (SEARCHED_GAMES, SIMULATIONS) if number < plan.searched_sets else (QUICK_GAMES, 0)
        network = load_network(folder / f"network{generation}.npz")
        teacher = Teacher(SIZES[number % len(SIZES)], network, simulations, plan.tuning, 1000 * generation + number)
        with replacing(path) as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, *teacher.play(games))


def diet(folder: Path, generation: int) -> list[tuple[Lessons, float]]:
    plan = GENERATIONS[generation]
    times = {(generation, number): QUICK_TIMES for number in range(plan.searched_sets + plan.quick_sets)}
    for age, seen in enumerate((SEARCHED_TIMES, EARLIER_TIMES)[: generation + 1]):
        times |= {(generation - age, number): seen for number in range(GENERATIONS[generation - age].searched_sets)}
    return [(Lessons(*np.load(folder / f"games{a}-{b}.npz").values()), seen) for (a, b), seen in times.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--generations", type=int, default=len(GENERATIONS))
    parser.add_argument("--processes", type=int)
    parser.add_argument("--out", type=Path, default=FILE)
    options = parser.parse_args()
    folder = options.folder
    folder.mkdir(parents=True, exist_ok=True)
    save_arrays(folder / "network0.npz", random_network(0)._asdict())
    for generation, plan in enumerate(GENERATIONS[: options.generations]):
        sets, learned = plan.searched_sets + plan.quick_sets, folder / f"network{generation + 1}.npz"
        if not learned.exists():
            with ProcessPoolExecutor(options.processes) as pool:
                list(pool.map(play_set, [folder] * sets, [generation] * sets, range(sets)))
            network = load_network(folder / f"network{generation}.npz")
            save_arrays(learned, train(network, diet(folder, generation), plan.rate, generation)._asdict())
        print(f"generation {generation} is learned", flush=True)
    save_arrays(options.out, load_network(learned)._asdict())


if __name__ == "__main__":
    main()
