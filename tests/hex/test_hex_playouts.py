from pathlib import Path

import numpy as np
import pytest

from playchain.games.board import FIRST, SECOND
from playchain.hex.engine.grid import POINTS, copy_grid, new_grid, to_point
from playchain.hex.engine.patterns import blank_weights, prepare
from playchain.hex.engine.playouts import play_by_patterns
from playchain.hex.game import Position
from playchain.native import kernel

pytestmark = pytest.mark.slow

# The first player is far ahead, if it saves its bridges. Its opponent has just played i5.
LAST = 44
POSITION = Position.of(9, ["f3", "e5", "d7"], ["a5", "b2"], SECOND).after(LAST)


@kernel(checked=False)
def share_won(patterns, start, grid, empty, index_of):
    wins = 0
    for number in range(4000):
        copy_grid(start, grid)
        wins += play_by_patterns(patterns, grid, FIRST, to_point(9, LAST), number * POINTS, empty, index_of) == FIRST
    return wins / 4000


@pytest.mark.parametrize(("saves_bridges", "target"), [(True, 0.6), (False, 1.0)])
def test_balancing_brings_the_playouts_to_the_result_of_the_games(monkeypatch, saves_bridges, target):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")
    from hex_balancing import balance, start_from_bridges
    from hex_examples import Examples

    monkeypatch.setattr("hex_balancing.POSITIONS", 500)

    def error():
        return abs(share_won(prepare(weights), new_grid(POSITION), *np.zeros((3, POINTS), np.int16)) - target)

    rows = [Examples.row(POSITION, np.zeros(81), target, winner=int(game >= 10 * target)) for game in range(10)]
    weights = blank_weights()
    if saves_bridges:
        start_from_bridges(weights)
    assert error() > 0.15
    balance(weights, Examples(*map(np.array, zip(*rows, strict=True))), seed=0, steps=40)
    assert error() < 0.05
