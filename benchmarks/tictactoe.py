"""A Q-learner's training against random at tic-tac-toe, beside OpenSpiel's and beside a bare numba loop."""

import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec

import numba
import numpy as np
from measuring import Figure, beside_the_other_checkout, best_rates, best_seconds, compared, show

import playchain
from playchain.games.tictactoe import LINES

GAMES, PEER_GAMES = 1_000_000, 3_000


def figures() -> list[Figure]:
    playchain.run("tictactoe_q", episodes=10)
    if bare_training(GAMES) < 0.9:
        raise RuntimeError("the bare loop did not learn, so its speed would mean nothing")
    ours, bare, *peers = best_rates(
        (GAMES, lambda: playchain.run("tictactoe_q", episodes=GAMES)),
        (GAMES, lambda: bare_training(GAMES)),
        *([(PEER_GAMES, open_spiel_training)] if find_spec("pyspiel") else []),
    )
    found = [
        compared("Tic-tac-toe training", "games", ours, "OpenSpiel", peer, "must 300x, aim 1,500x") for peer in peers
    ]
    found.append(compared("Tic-tac-toe training", "games", ours, "a bare numba loop", bare, "aim 0.7x"))
    training = f"playchain.run('tictactoe_q', episodes={GAMES})"
    found += beside_the_other_checkout("Tic-tac-toe training", "games", GAMES, training, "must 1.7x")
    found += beside_the_other_checkout("The same, to the DataFrame", "games", GAMES, training + ".episodes", "")
    model = playchain.Simulation("tictactoe_q")
    model.run()
    proof = best_seconds(lambda: playchain.prove(model.agent("q_learner")))
    found.append(Figure("Proof of a trained learner", f"{proof:.2f} s"))
    whole = best_seconds(unbeatable_command, repeats=2, clock=time.perf_counter)
    return [*found, Figure("`playchain run tictactoe_unbeatable`, with proofs", f"{whole:.1f} s", target="must 10 s")]


def unbeatable_command() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "playchain", "run", "tictactoe_unbeatable"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)


def open_spiel_training() -> None:
    from open_spiel.python import rl_environment, rl_tools
    from open_spiel.python.algorithms import random_agent, tabular_qlearner

    game = rl_environment.Environment("tic_tac_toe")
    exploration = rl_tools.LinearSchedule(1.0, 0.0, PEER_GAMES)
    agents = [random_agent.RandomAgent(0, 9), tabular_qlearner.QLearner(1, 9, 0.1, exploration, 0.9)]
    for _ in range(PEER_GAMES):
        step = game.reset()
        while not step.last():
            step = game.step([agents[step.observations["current_player"]].step(step).action])
        for agent in agents:
            agent.step(step)


_WON = np.array([any(all(marks >> cell & 1 for cell in line) for line in LINES) for marks in range(512)])
_FREE = np.array([sorted(range(9), key=lambda cell: taken >> cell & 1) for taken in range(512)], dtype=np.int8)
_PLACE = 3 ** np.arange(8, -1, -1)


@numba.njit
def bare_training(games: int) -> float:
    """The same learning with no framework: bitboards, tables of free cells, no records. Returns its last win rate."""
    q, epsilon, wins = np.zeros((3**9, 9)), 1.0, 0
    np.random.seed(0)
    for game in range(games):
        crosses = noughts = state = 0
        last, action, reward = -1, 0, 0.5
        for left in range(9, 0, -2):
            cell = _FREE[crosses | noughts, int(np.random.random() * left)]
            crosses, state = crosses | 1 << cell, state + _PLACE[cell]
            if _WON[crosses] or left == 1:
                reward = -1.0 if _WON[crosses] else 0.5
                break
            free = _FREE[crosses | noughts]
            best = _best_cell(q[state], free, left - 1)
            if last >= 0:
                q[last, action] += 0.1 * (-0.01 + 0.9 * q[state, best] - q[last, action])
            last, action = state, free[int(np.random.random() * (left - 1))] if np.random.random() < epsilon else best
            noughts, state = noughts | 1 << action, state + 2 * _PLACE[action]
            if _WON[noughts]:
                reward = 1.0
                break
        q[last, action] += 0.1 * (reward - q[last, action])
        epsilon *= 1 - 0.00002
        wins += reward == 1.0 and game >= games - games // 10
    return wins / (games // 10)


@numba.njit(inline="always")
def _best_cell(values: np.ndarray, free: np.ndarray, count: int) -> int:
    best, ties = free[0], 1
    for place in range(1, count):
        if values[free[place]] > values[best]:
            best, ties = free[place], 1
        elif values[free[place]] == values[best]:
            ties += 1
            best = free[place] if np.random.random() * ties < 1 else best
    return best


if __name__ == "__main__":
    show(figures())
