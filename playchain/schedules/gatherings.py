"""Matches of a game whose seats are not two, played from within a schedule's kernel.

The Moran and spatial kernels call one function by address to score their agents, so that a two-player run compiles
none of this.
"""

from typing import Any

import numpy as np

from playchain.episodes.passes import ARENA, seat_at
from playchain.episodes.world import World
from playchain.games.draws import fraction, subkey
from playchain.native import ArrayOf, Callback, Kernel, Layout, call
from playchain.schedules.meetings import COOPERATIONS, MATCHES, MEASURES, MEETINGS, REWARD, ROUNDS, SCORE, drew

EVERYONE = -1
SCORER_ARGUMENTS = (ARENA, MEETINGS, int, int, int)
"""Then the address of the scorer's own record, an individual or EVERYONE, and a key."""

GATHERING = Layout("gathering", {"seated": ArrayOf("int64"), "outcomes": ArrayOf("float64", 2)})
"""The individual in each seat, and `outcomes` as [seat, measure]."""


def new_gathering(seats: int) -> Any:
    return GATHERING.new(seated=np.zeros(seats, dtype=np.int64), outcomes=np.zeros((seats, MEASURES)))


class Scorer:
    """What a kernel needs to call it. It is good for as long as this object is kept."""

    def __init__(self, world: World, kernel: Kernel, layout: Layout, **members: Any) -> None:
        self._gathering = new_gathering(world.game.seats)
        self._record = layout.new(gathering=self._gathering._address, **members)
        self._function = (
            kernel.compile_for(SCORER_ARGUMENTS) if world.arena.compiled else Callback(kernel.py_func, SCORER_ARGUMENTS)
        )

    def serve(self, record: Any) -> None:
        record.scorer, record.scorers_record = self._function.address, self._record._address
        vars(record)["_scorer"] = self


def play_seated(arena: Any, meetings: Any, gathering: Any, key: int) -> bool:
    """Returns whether these types in these seats must play the same match again."""
    seated, outcomes, steady = gathering.seated, gathering.outcomes, True
    for side in range(len(seated)):
        seat_at(arena, side)._individual = seated[side]
    call(arena.play, arena, seated[0], seated[len(seated) - 1], key)
    for side in range(len(seated)):
        seat = seat_at(arena, side)
        moves, cooperations = seat._mine, 0
        for turn in range(seat.round):
            cooperations += moves[turn] == 0
        outcomes[side, REWARD], outcomes[side, SCORE] = seat.score, seat.score / seat.round
        outcomes[side, ROUNDS], outcomes[side, COOPERATIONS], outcomes[side, MATCHES] = seat.round, cooperations, 1.0
        opposite = seat_at(arena, len(seated) - 1 - side)
        steady = steady and bool(meetings.steady[arena.types[seated[side]]]) and not drew(arena, seat, opposite, key)
    return steady


def enter_seat(meetings: Any, gathering: Any, side: int) -> None:
    ledger, outcomes, individual = meetings.ledger, gathering.outcomes, gathering.seated[side]
    for measure in range(MEASURES):
        ledger[individual, measure] += outcomes[side, measure]


def shuffle_front(items: np.ndarray, count: int, front: int, key: int) -> None:
    """Of the first `count` items, put so many in front, drawn at random and in random order."""
    for place in range(min(front, count - 1)):
        other = place + int(fraction(subkey(key, place)) * (count - place))
        items[place], items[other] = items[other], items[place]
