"""The prisoner's dilemma learner, beside Axelrod's and beside a bare numba loop that does the same learning."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numba
import numpy as np
from measuring import Figure, beside_the_other_checkout, best_rates, compared, show

import playchain
from playchain.workspace.workspace import BUNDLED_ROOT

ROUNDS = 100
EPISODES, SLOW_EPISODES = 300_000, 1000


@numba.njit
def bare_learner(episodes: int, rounds: int) -> np.ndarray:
    """The default learner against tit-for-tat, with every setting a constant and nothing checked."""
    payoffs, q, rewards = np.array([3.0, 0.0, 5.0, 1.0]), np.zeros((16, 2)), np.zeros(episodes)
    epsilon, stream = 1.0, np.uint64(0)
    for episode in range(episodes):
        state = their_move = 0
        for turn in range(rounds):
            stream += np.uint64(0x9E3779B97F4A7C15)
            bits = (stream ^ stream >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
            bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
            explores = turn < 2 or q[state, 0] == q[state, 1] or (bits >> np.uint64(11)) * 2.0**-53 < epsilon
            move = np.int64(bits >> np.uint64(10)) & 1 if explores else np.int64(q[state, 1] > q[state, 0])
            outcome = 2 * move + their_move
            following = (4 * state + outcome) & 15
            if turn >= 2:
                q[state, move] += 0.1 * (
                    payoffs[outcome] + 0.95 * max(q[following, 0], q[following, 1]) - q[state, move]
                )
            rewards[episode] += payoffs[outcome]
            state, their_move = following, move
        epsilon = epsilon * 0.995 if epsilon > 1e-300 else 0.0
    return rewards


def learning(episodes: int, **options: object) -> tuple[int, Callable[[], object]]:
    """Through `playchain.run`, up to the DataFrame of episodes."""
    assert len(playchain.run(episodes=1, **options).episodes)
    return episodes * ROUNDS, lambda: playchain.run(episodes=episodes, **options).episodes


def learning_in_axelrod() -> None:
    import axelrod

    match = axelrod.Match((axelrod.RiskyQLearner(), axelrod.TitForTat()), turns=ROUNDS, seed=0)
    for _ in range(SLOW_EPISODES):
        match.play()
        match.final_score()


def with_a_copy_in(folder: str) -> dict[str, object]:
    source = (BUNDLED_ROOT / "behaviors" / "matrix_learner.py").read_text(encoding="utf-8")
    Path(folder, "behaviors").mkdir()
    Path(folder, "behaviors", "mine.py").write_text(source.replace("def strategy_q", "def mine"), encoding="utf-8")
    return {"workspace": folder, "agents": [{"chain": ["reward", "mine"]}]}


def figures() -> list[Figure]:
    assert bare_learner(1000, ROUNDS)[-50:].mean() > 0.97 * 302
    with tempfile.TemporaryDirectory() as folder:
        ours, copied, bare, in_python, peer = best_rates(
            learning(EPISODES),
            learning(EPISODES, **with_a_copy_in(folder)),
            (EPISODES * ROUNDS, lambda: bare_learner(EPISODES, ROUNDS)),
            learning(SLOW_EPISODES, engine="python"),
            (SLOW_EPISODES * ROUNDS, learning_in_axelrod),
        )
    return [
        compared("Learner v tit_for_tat", "rounds", ours, "Axelrod", peer, "must 300x, aim 2,000x"),
        compared("The same, beside the limit", "rounds", ours, "bare numba", bare, "aim 0.7x"),
        *beside_the_other_checkout(
            "The same", "rounds", EPISODES * ROUNDS, f"playchain.run(episodes={EPISODES}).episodes", "must 2x"
        ),
        compared("A user's copy of strategy_q", "rounds", copied, "bundled", ours, "must equal"),
        compared("The Python engine", "rounds", in_python, "Axelrod", peer, "must 1x"),
    ]


if __name__ == "__main__":
    show(figures())
