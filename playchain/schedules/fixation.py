"""Fixation probabilities: how often a few invaders take over a population, for each ordered pair of types."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from playchain.base.tables import Labels
from playchain.errors import InputError
from playchain.games.draws import key_of, subkey, subkeys
from playchain.games.game import Game
from playchain.native import kernel
from playchain.schedules.births import deliver, plan_newborn
from playchain.schedules.certainties import certain_scores, ordered_pairs
from playchain.schedules.certainties import score_certain_matches as score_certain_matches
from playchain.schedules.evolving import Breeding
from playchain.schedules.gatherings import shuffle_front
from playchain.schedules.generations import generation, new_moran
from playchain.schedules.processes import MAX_POPULATION, PROCESS, check_process, remarks_on_process
from playchain.schedules.round_robin import TABLES
from playchain.schedules.schedule import MAX_STEPS
from playchain.schedules.selection import BIRTHS, FITNESS, check_types
from playchain.settings import Global
from playchain.spaces.space import Space
from playchain.spaces.structures import structure_in

OUTCOMES = ("lost", "fixed", "undecided")
_LOST, _FIXED, _UNDECIDED = range(3)
_TRIALS_IN_A_CALL = 256
_PLACING_KEY = -1
_SIZE = Global(10, "Agents in each invasion", min=2, max=MAX_POPULATION)


class Fixation(Breeding):
    """A step is a trial for each ordered pair of types: a Moran process from newborns, until one type is left."""

    reported_by = "fixation.FixationReport"
    globals = {
        "trials": Global(1000, "Invasions tried for each ordered pair of types", min=1, max=MAX_STEPS),
        "population_size": _SIZE,
        "invaders": Global(1, "Invaders at the start of each trial", min=1, max=MAX_POPULATION),
        "max_births": Global(100_000, "A trial that lasts longer is undecided", min=1, max=MAX_STEPS),
        **PROCESS,
        **FITNESS,
        **BIRTHS,
        "tables": TABLES,
    }
    steps_global = "trials"
    leaves_out = {
        "second_population": "an invasion is of one population; use moran or replicator",
        "mutation_matrix": "a trial has no mutation; moran gives the rare-mutation limit under a matrix",
    }

    @classmethod
    def check(cls, game: Game, counts: Mapping[str, int], settings: Mapping[str, Any]) -> None:
        check_types(counts)
        space = structure_in(settings, settings["population_size"])
        size = space.size if space else settings["population_size"]
        check_process(game, size, space, settings, "the space" if space else "population_size")
        if space and not space.is_connected:
            raise InputError("the space falls into parts with no link between them, so no invader can take it over.")
        if len(counts) < 2 or set(counts.values()) != {1}:
            raise InputError(
                "the schedule fixation takes two or more agents, each once: population_size and invaders count them."
            )
        if settings["invaders"] >= size:
            raise InputError(f"invaders must be fewer than population_size, which is {size:,}.")

    @classmethod
    def remarks_on(cls, settings: Mapping[str, Any]) -> list[tuple[str, str]]:
        space, remarks = settings["space"], remarks_on_process(settings)
        if isinstance(space, Space) and settings["population_size"] not in (space.size, _SIZE.default):
            remarks.append(("population_size", f"has no effect, because the space has {space.size:,} nodes"))
        return remarks

    @cached_property
    def space(self) -> Space | None:
        return structure_in(self.settings, self.settings["population_size"])

    def members(self) -> np.ndarray:
        size = self.space.size if self.space else self.settings["population_size"]
        return (np.arange(size) >= self.settings["invaders"]).astype(np.int64)

    @cached_property
    def pairs(self) -> np.ndarray:
        return ordered_pairs(len(self.world.names))

    @property
    def episodes_per_step(self) -> int:
        return len(self.pairs)

    def certain_scores(self) -> np.ndarray:
        return certain_scores(self)

    def run(self, steps: int) -> None:
        world, settings = self.world, self.settings
        trials, pairs = np.repeat(world.step + np.arange(steps), len(self.pairs)), np.tile(self.pairs, (steps, 1))
        # A trial's random numbers follow from its two names, whoever else is listed.
        names = np.array([key_of(name) for name in world.names])
        keys = subkeys(subkey(settings["seed"], world.repetition), trials)
        keys = subkeys(subkeys(keys, names[pairs[:, 0]]), names[pairs[:, 1]])
        endings, moran = np.zeros((len(pairs), 2), dtype=np.int64), new_moran(world, self.space)
        with self.workshop() as records:
            for start in range(0, len(pairs), _TRIALS_IN_A_CALL):
                part = slice(start, start + _TRIALS_IN_A_CALL)
                limits = settings["invaders"], settings["max_births"]
                world.arena.run(invasions, *records, moran, pairs[part], keys[part], *limits, endings[part])
        world.record(
            "trials",
            trial=trials,
            invader=world.labels(pairs[:, 0]),
            resident=world.labels(pairs[:, 1]),
            outcome=Labels(endings[:, 0].astype(np.int32), OUTCOMES),
            births=endings[:, 1].copy(),
        )
        world.step += steps


@kernel(checked=False, from_the_end=False, label="the invasions")
def invasions(
    arena: Any,
    meetings: Any,
    nursery: Any,
    moran: Any,
    pairs: np.ndarray,
    keys: np.ndarray,
    invaders: int,
    max_births: int,
    endings: np.ndarray,
) -> None:
    for trial in range(len(pairs)):
        nursery.key, arena.episode = keys[trial], 0
        for individual in range(moran.size):
            moran.members[individual] = individual
        shuffle_front(moran.members, moran.size, invaders if moran.on_graph else 0, subkey(keys[trial], _PLACING_KEY))
        for place in range(moran.size):
            plan_newborn(nursery, moran.members[place], pairs[trial, 0 if place < invaders else 1])
            deliver(arena, nursery, moran.members[place])
        births, decided = 0, False
        while births < max_births and not decided:
            decided = generation(arena, meetings, nursery, moran, births, subkey(keys[trial], births))
            births += 1
        endings[trial, 0] = _UNDECIDED if not decided else _FIXED if arena.types[0] == pairs[trial, 0] else _LOST
        endings[trial, 1] = births
