"""Repetitions of a tournament, in which a match that cannot vary is played once and its result is copied."""

from typing import Any

import numpy as np

from playchain.episodes.batches import Played
from playchain.episodes.passes import sit
from playchain.episodes.world import World
from playchain.native import call
from playchain.schedules.meetings import drew

ROUNDS_WORTH_A_TRIAL = 20_000
"""Of one match, over all repetitions. Finding out whether it can vary costs as much as playing a few thousand."""


class Replays:
    """For agents that remember nothing. A match varies only by noise, by its length, or by an agent's own draws."""

    def __init__(self, world: World) -> None:
        self._world, self._tried_with, self._varies = world, list[Any](), np.empty(0, dtype=bool)

    def play(self, pairs: np.ndarray, steps: np.ndarray, repetitions: np.ndarray) -> Played:
        """Each repetition has a match for each of the pairs, at the step beside it."""
        varies = self._which_vary(pairs, steps)
        is_played = np.tile(varies, (len(repetitions), 1))
        is_played[0] = True
        row, match = np.nonzero(is_played)
        played = self._world.play(pairs[match], steps=steps[match], repetitions=repetitions[row])
        if varies.all():
            return played
        source = np.where(is_played, is_played.cumsum().reshape(is_played.shape) - 1, np.arange(len(pairs))).ravel()
        copied = Played(*(column.take(source, axis=0) for column in played))
        return copied._replace(repetitions=repetitions.repeat(len(pairs)))

    def _which_vary(self, pairs: np.ndarray, steps: np.ndarray) -> np.ndarray:
        world, record = self._world, self._world.arena.record
        is_short = world.settings["repetitions"] * record.longest < ROUNDS_WORTH_A_TRIAL
        if is_short or record.noise or record.log_of_going_on or world.population.customised:
            return np.ones(len(pairs), dtype=bool)
        now = [world.arena, *world.entrants, pairs.tobytes(), steps.tobytes()]
        if now != self._tried_with:
            matches = np.column_stack([pairs, steps]).tolist()
            self._tried_with, self._varies = now, np.array([self._draws(*match) for match in matches], bool)
        return self._varies

    def _draws(self, first: int, second: int, step: int) -> bool:
        arena, key = self._world.arena, self._world.key
        arena.record.episode = step
        with arena.explaining():
            call(arena.record.play, arena.record, first, second, key)
        for seat in arena.seats:
            sit(seat, seat._agent)  # Python keeps its own view of the agent
        return any(drew(arena.record, arena.seats[side], arena.seats[1 - side], key) for side in range(2))
