"""Many episodes in one crossing into compiled code."""

from typing import Any, NamedTuple

import numpy as np

from playchain.episodes.passes import ARENA, seat_at
from playchain.games.draws import subkey
from playchain.native import ArrayOf, call, kernel, quicker_in_python
from playchain.native.calls import TupleOf
from playchain.native.structs import WORD

_MOST_PASSES = 4


class Played(NamedTuple):
    """Episodes to play, and then what came of them. The second axis is the side."""

    pairs: np.ndarray
    """The individual in each seat, however many the game has."""
    repetitions: np.ndarray
    steps: np.ndarray
    scores: np.ndarray
    rounds: np.ndarray
    results: np.ndarray
    """In a board game: 1, 0 or -1."""
    seconds: np.ndarray
    counts: np.ndarray
    """In a small matrix game: [episode, first side's move, second side's move]."""
    rates: np.ndarray
    """[episode, side, rate], as they stood when the episode began."""
    moves: np.ndarray
    """[episode, side, round], if they are kept."""
    first_actions: np.ndarray = np.empty((0, 0), dtype=np.int64)
    """In a group's game with two actions: how often each side played the first."""
    action_sums: np.ndarray = np.empty((0, 0))
    """Where actions are numbers: the sum of those that each side played."""


_COLUMNS = (
    *(("int64", 2), ("int64", 1), ("int64", 1), ("float64", 2), ("int64", 2), ("int8", 2), ("float64", 2)),
    *(("int64", 3), ("float64", 3), ("int16", 3), ("int64", 2), ("float64", 2)),
)
BATCH_ARGUMENTS = (ARENA, TupleOf(Played, tuple(ArrayOf(*column) for column in _COLUMNS)), ArrayOf("int64"), int, int)
"""Those of `play_batch`, so that it can be compiled before there is a batch."""


def step_key(run_key: int, repetition: int, step: int) -> int:
    return subkey(subkey(run_key, repetition), step)


@kernel(checked=False, from_the_end=False, label="the episode loop")
def play_batch(arena: Any, played: Played, episodes: np.ndarray, run_key: int, rates_address: int) -> int:
    """Returns how many were played: all, unless the learners became stable."""
    seats, row_size = arena.seats, WORD * played.rates.shape[2]
    for place in range(len(episodes)):
        index = episodes[place]
        for side in range(seats):
            seat = seat_at(arena, side)
            seat._individual = played.pairs[index, side]
            seat._rates_out = rates_address + (seats * index + side) * row_size
        arena.episode = played.steps[index]
        key = step_key(run_key, played.repetitions[index], arena.episode)
        call(arena.play, arena, played.pairs[index, 0], played.pairs[index, seats - 1], key)
        collect_seats(arena, played, index)
        if arena.stable:
            return place + 1
    return len(episodes)


def collect(first_seat: Any, second_seat: Any, played: Played, index: int) -> None:
    """For a pair, without the sums of its actions."""
    collect_side(first_seat, played, index, 0)
    collect_side(second_seat, played, index, 1)
    if played.counts.shape[1]:
        count_outcomes(first_seat, played.counts, index)


def collect_side(seat: Any, played: Played, index: int, side: int) -> None:
    played.scores[index, side] = seat.score
    played.rounds[index, side] = seat.round
    played.results[index, side] = seat.result
    played.seconds[index, side] = seat._seconds
    for turn in range(min(seat.round - seat._dropped, played.moves.shape[2])):
        played.moves[index, side, turn] = seat._mine[turn]


def collect_seats(arena: Any, played: Played, index: int) -> None:
    for side in range(arena.seats):
        seat = seat_at(arena, side)
        collect_side(seat, played, index, side)
        moves, rounds = seat._mine, seat.round - seat._dropped
        if played.first_actions.shape[1]:
            played.first_actions[index, side] = count_rounds(moves, moves, rounds, 0, 0)
        if played.action_sums.shape[1]:
            total = 0.0
            for turn in range(rounds):
                total += arena.values[side, moves[turn]]
            played.action_sums[index, side] = total
    if played.counts.shape[1]:
        count_outcomes(seat_at(arena, 0), played.counts, index)


def count_outcomes(seat: Any, counts: np.ndarray, index: int) -> None:
    firsts, seconds, rounds = seat._mine, seat._theirs, seat.round - seat._dropped
    # A pass over the history for each of a few outcomes vectorises, where one counter for each would stall.
    few = counts.shape[1] * counts.shape[2] <= _MOST_PASSES
    for first_move in range(counts.shape[1]):
        for second_move in range(counts.shape[2]):
            counted = count_rounds(firsts, seconds, rounds, first_move, second_move) if few else 0
            counts[index, first_move, second_move] = counted
    for turn in range(0 if few else rounds):
        counts[index, firsts[turn], seconds[turn]] += 1


def _count_with_numpy(firsts: np.ndarray, seconds: np.ndarray, rounds: int, first_move: int, second_move: int) -> int:
    firsts, seconds = np.asarray(firsts)[:rounds], np.asarray(seconds)[:rounds]
    return int(np.count_nonzero((firsts == first_move) & (seconds == second_move)))


@quicker_in_python(_count_with_numpy)
def count_rounds(firsts: np.ndarray, seconds: np.ndarray, rounds: int, first_move: int, second_move: int) -> int:
    count = 0
    for turn in range(rounds):
        count += (firsts[turn] == first_move) & (seconds[turn] == second_move)
    return count
