"""Self-play that teaches the network: searched games for its priors, and quick games for its chances of winning."""

from typing import NamedTuple

import numpy as np

from playchain.games.hex_game import Position
from playchain.native import kernel
from playchain.search.budget import Budget
from playchain.search.hex.analysis import OPEN, WON, new_analyst, start_from
from playchain.search.hex.grid import NO_POINT, new_grid, to_cell, to_point
from playchain.search.hex.growth import Grower, consult, new_grower, weigh_with_knowledge
from playchain.search.hex.mcts import Knowledge, Mcts
from playchain.search.hex.network import CONDUCTANCES, Network
from playchain.search.hex.patterns import shipped_patterns
from playchain.search.hex.simulation import Tuning

# A position is taught the chance that follows it: this much the later lesson, and the rest the next estimate.
LOOK_AHEAD = 0.85
# For so many moves a game follows the visits or priors at random. Searches meet bad moves, so games include some.
VARIED_MOVES, STRAY_MOVES = 10, 0.06


class Lessons(NamedTuple):
    """Positions of one size, as the player to move sees them."""

    signs: np.ndarray  # [position, cell, sign]
    conductances: np.ndarray
    visits: np.ndarray  # [position, cell]: all zero where nothing was searched.
    chance: np.ndarray


class Step(NamedTuple):
    signs: np.ndarray
    conductances: np.ndarray
    visits: np.ndarray
    estimate: float
    strayed: bool


@kernel(checked=False)
def _look(grower: Grower, grid: np.ndarray, player: int, line: np.ndarray, chance: np.ndarray) -> int:
    """Returns how many moves might win, which is none if the position is proved."""
    verdict, count = consult(grower, grid, player)
    chance[0] = weigh_with_knowledge(grower, player, line, count) if verdict == OPEN else float(verdict == WON)
    return count


class Teacher:
    """With no `simulations`, it plays by the network's priors alone. With no `tuning`, it searches without it."""

    def __init__(self, size: int, network: Network, simulations: int, tuning: Tuning | None, seed: int) -> None:
        self.size, self.budget, self.rng = size, Budget(simulations=simulations), np.random.default_rng(seed)
        analyst = new_analyst(new_grid(Position.of(size)))
        self.grower = new_grower(analyst, shipped_patterns(), network, True, True, 0.0, 0.0)
        self._look = _look.bind(self.grower)
        knowledge = Knowledge(solver=False, network=tuning is not None)
        self.engine = Mcts(size, knowledge=knowledge, tuning=tuning, network=network, seed=seed)

    def play(self, games: int) -> Lessons:
        rows = [row for _ in range(games) for row in self._game()]
        return Lessons(*map(np.array, zip(*rows, strict=True)))

    def _game(self) -> list[tuple]:
        position, steps = Position.of(self.size), []
        for cell in self.rng.choice(self.size**2, self.rng.integers(1, 4), replace=False):
            position = position.after(int(cell))
        while True:
            odds, estimate = self._judge(position)
            visits = np.zeros_like(odds)
            if odds.any() and self.budget.simulations:
                report = self.engine.search(position, self.budget)
                visits[list(report.visits)] = list(report.visits.values())
                odds, estimate = visits * (not report.proved), report.win_estimate
            if not odds.any():
                return _with_chances(steps, estimate)
            strayed = self.rng.random() < STRAY_MOVES
            odds = odds ** (0.3 if strayed else 2 if len(steps) < VARIED_MOVES else 8)
            move = int(self.rng.choice(len(odds), p=odds / odds.sum()))
            steps.append(Step(*self._seen(position, visits), estimate, strayed and move != odds.argmax()))
            position = position.after(move)

    def _judge(self, position: Position) -> tuple[np.ndarray, float]:
        grid, chance, odds = new_grid(position), np.zeros(1), np.zeros(self.size**2)
        line = np.array([NO_POINT, *(to_point(self.size, cell) for cell in position.recent)][-2:], np.int16)
        start_from(self.grower.analyst, grid)
        count = self._look(grid, position.player, line, chance)
        odds[to_cell(self.size, self.grower.moves[:count])] = self.grower.chances[:count]
        return odds, float(chance[0])

    def _seen(self, position: Position, visits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        activity = self.grower.activity
        turned = visits.reshape(self.size, self.size).T.reshape(-1) if position.player else visits
        conductances = activity.summary[CONDUCTANCES : CONDUCTANCES + 2]
        return activity.signs[: self.size**2].copy(), conductances.copy(), turned.astype(np.int16)


def _with_chances(steps: list[Step], result: float) -> list[tuple]:
    """`result` is for the player to move after the last step. What follows a stray move says nothing of before."""
    rows, ahead = [], result
    for step in reversed(steps):
        if step.strayed:
            ahead = step.estimate
        else:
            rows.append((step.signs, step.conductances, step.visits, 1 - ahead))
            ahead = LOOK_AHEAD * (1 - ahead) + (1 - LOOK_AHEAD) * step.estimate
    return rows
