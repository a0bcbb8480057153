"""The work of the first release's benchmarks, in turns with another checkout. No row may take over 3% more.

    python benchmarks/no_loss.py --beside DIR [WORD...]

Words choose the rows that have them. start_up.py and the two benchmarks of latency compare themselves.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from measuring import CHECKOUT, Figure, beside, show, times_in_turn
from populations import FIELD, MILLION_CELLS, NOISE, ROUNDS
from start_up import peak_memory, start
from sweep_speed import MANY_RUNS, RATES, TINY_RUNS

TARGET = "must 1.03x or less"


class Work(NamedTuple):
    """Lines of Python, with the paths of modules that the first release had."""

    what: str
    line: str
    set_up: str = ""
    repeats: int = 25
    clock: str = "process_time"


def _command(*words: str) -> str:
    with_python = f"[sys.executable, '-m', 'playchain', *{words}]"
    return f"import subprocess; subprocess.run({with_python}, check=True, capture_output=True)"


_COPY = (
    "from pathlib import Path; from playchain.workspace.workspace import BUNDLED_ROOT; Path('behaviors').mkdir(); "
    "source = (BUNDLED_ROOT / 'behaviors/matrix_learner.py').read_text('utf-8'); "
    "Path('behaviors/mine.py').write_text(source.replace('def strategy_q', 'def mine'), 'utf-8')"
)
_NOISY = f"{list(FIELD)}, rounds={ROUNDS}, noise={NOISE}, self_play=True"
_MORAN = f"agents={dict.fromkeys(FIELD, 2)}, episode_length={ROUNDS}, noise={NOISE}, mutation=0.01"
_CROWD = "agents={'q_learner': 200, 'tit_for_tat': 400, 'defector': 400}"
_GRID = "model = playchain.Simulation('ipd_spatial', reuse_matches={}); model.run(20)"
_CEILINGS = (
    "from playchain.analysis.ceiling import ceiling_against; from playchain.workspace.plan import make_plan; "
    "plan = make_plan('ipd_tournament')"
)
_HEX = (
    "from playchain.games.hex import hex_rules; from playchain.games.hex_game import Position; "
    "from playchain.search.budget import Budget; from playchain.search.hex.mcts import Mcts; "
    "from playchain.search.uct import Uct; empty = Position.of({})"
)
_UCT = "Uct(hex_rules(empty.size, 'no_centre')).search(empty.board(), empty.player, Budget(simulations=200_000))"
_MCTS = "Mcts(empty.size).search(empty, Budget(simulations=10_000))"
_BY_THE_CLOCK = {"clock": "perf_counter", "repeats": 7}

TIMED = (
    Work("The learner", "playchain.run(episodes=100_000).episodes"),
    Work("A user's copy", "playchain.run(episodes=100_000, agents=[{'chain': ['reward', 'mine']}]).episodes", _COPY),
    Work("The Python engine", "playchain.run(episodes=1000, engine='python').episodes", repeats=17),
    Work("Tic-tac-toe training", "playchain.run('tictactoe_q', episodes=300_000)"),
    Work(
        "Proof of a trained learner",
        "playchain.prove(model.agent('q_learner'))",
        "model = playchain.Simulation('tictactoe_q'); model.run()",
    ),
    Work("`playchain run tictactoe_unbeatable`", _command("run", "tictactoe_unbeatable"), **_BY_THE_CLOCK),
    Work("Round robin of 10", f"playchain.tournament({_NOISY}, repetitions=1000).ranking"),
    Work(
        "Round robin on two threads",
        f"playchain.tournament({_NOISY}, repetitions=10_000, threads=2).ranking",
        **_BY_THE_CLOCK,
    ),
    Work("Moran process", f"playchain.run('ipd_moran', steps=300, {_MORAN}).ranking"),
    Work("200x200 grid", "model.run(60)", _GRID.format(True)),
    Work("The grid, every match played", "model.run(10)", _GRID.format(False)),
    Work("1,000 agents paired at random", f"playchain.run('ipd_population', {_CROWD}, steps=100).ranking"),
    Work("Ceilings of all 56", "[ceiling_against(each, plan.game) for each in plan.entrants]", _CEILINGS, 5),
    *(
        Work(f"{engine}, {size}x{size}", line, _HEX.format(size), 11)
        for size in (11, 14)
        for engine, line in (("hex_uct", _UCT), ("hex_mcts", _MCTS))
    ),
    Work(
        "A sweep of 1,000 runs",
        f"playchain.sweep('ipd_q', {RATES}, repetitions=10, workers=2, progress=False).summary",
        **_BY_THE_CLOCK,
    ),
    Work("`playchain --help`", _command("--help"), clock="perf_counter"),
)
WEIGHED = {
    "Memory of 10 million episodes": ("-m", "playchain", "run", "--set", "episodes=10000000"),
    "Memory of a 1000x1000 grid": ("-c", MILLION_CELLS.replace('"run"', '"run", overwrite=True')),
    f"Memory of the parent of {MANY_RUNS:,} runs": ("-m", "playchain", "sweep", "many.yaml", "--workers", "2"),
}


def timed(work: Work, other: Path) -> Figure:
    """The ratio is the median of each turn's own, which a slow spell of the machine moves least."""
    turns = times_in_turn(other, work.line, work.repeats, work.set_up, work.clock)
    ours, theirs = (median(times) for times in zip(*turns, strict=True))
    ratio = median(first / second for first, second in turns)
    return Figure(work.what, f"{ours:.3f} s", f"{other.name}: {theirs:.3f} s", f"{ratio:.2f}x", TARGET)


def megabytes(checkout: Path, words: tuple[str, ...]) -> float:
    """With a warm cache."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "many.yaml").write_text(json.dumps(TINY_RUNS))
        return [peak_memory(start(checkout, folder, *words)) for _ in range(2)][1] / 1e6


def figures(other: Path, words: list[str]) -> Iterator[Figure]:
    def is_chosen(what: str) -> bool:
        return not words or any(word in what for word in words)

    yield from (timed(work, other) for work in TIMED if is_chosen(work.what))
    for what in filter(is_chosen, WEIGHED):
        ours, theirs = (megabytes(checkout, WEIGHED[what]) for checkout in (CHECKOUT, other))
        yield Figure(what, f"{ours:.0f} MB", f"{other.name}: {theirs:.0f} MB", f"{ours / theirs:.2f}x", TARGET)


if __name__ == "__main__":
    if other := beside():
        show(figures(other, sys.argv[sys.argv.index("--beside") + 2 :]))
    else:
        print("These figures need --beside DIR.")
