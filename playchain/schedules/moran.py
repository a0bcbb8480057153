"""The Moran process and its kin: a population of fixed size, in which the fitter have more children."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from playchain.episodes.batches import step_key
from playchain.errors import InputError
from playchain.games.game import Game
from playchain.native import kernel
from playchain.schedules.evolving import is_recorded, take_census
from playchain.schedules.generations import generation, new_moran
from playchain.schedules.genes import has_genes
from playchain.schedules.mutation import (
    SECOND_POPULATION,
    check_mutation,
    check_populations,
    mutates,
    sides_of,
)
from playchain.schedules.placing import PLACEMENT, Placed, check_placement
from playchain.schedules.processes import MAX_POPULATION as MAX_POPULATION
from playchain.schedules.processes import ORDER, PROCESS, check_process, remarks_on_process
from playchain.schedules.round_robin import TABLES
from playchain.schedules.schedule import MAX_STEPS
from playchain.schedules.selection import BIRTHS, FITNESS, MUTATION, check_types
from playchain.settings import Global
from playchain.spaces.space import Space
from playchain.spaces.structures import NONE, structure_in


class Moran(Placed):
    """In a step all play all, or their neighbours, and then one individual or all are replaced by children."""

    reported_by = "moran.ProcessReport"
    globals = {
        "steps": Global(10_000, "The most births, generations or comparisons", min=1, max=MAX_STEPS),
        **PROCESS,
        **PLACEMENT,
        **SECOND_POPULATION,
        **FITNESS,
        **MUTATION,
        **BIRTHS,
        "stop_at_fixation": Global(True, "Without mutation, stop once one type is left"),
        "tables": TABLES,
    }
    live = (*ORDER, "scoring", *FITNESS, *MUTATION, *BIRTHS)

    @classmethod
    def check(cls, game: Game, counts: Mapping[str, int], settings: Mapping[str, Any]) -> None:
        check_types(counts)
        space = structure_in(settings, sum(counts.values()))
        check_process(game, space.size if space else sum(counts.values()), space, settings, "the population")
        check_populations(game, counts, settings)
        check_mutation(counts, settings)
        if space and settings["second_population"]:
            raise InputError("two populations are each well mixed: give space or second_population, not both.")
        if space:
            check_placement(space, counts, settings["placement"])

    @classmethod
    def remarks_on(cls, settings: Mapping[str, Any]) -> list[tuple[str, str]]:
        unplaced = settings["space"] == NONE and settings["placement"] != "random"
        return remarks_on_process(settings) + [("placement", "has no effect without a space")] * unplaced

    @cached_property
    def space(self) -> Space | None:  # type: ignore[override]
        return structure_in(self.settings, sum(entrant.count for entrant in self.world.entrants))

    @property
    def sizes(self) -> np.ndarray:
        sides = sides_of(self.world.names, self.settings)
        return np.bincount(sides[self.world.types])[sides]

    def members(self) -> np.ndarray:
        """The first population, and then the second."""
        types = super().members()
        return types[np.argsort(sides_of(self.world.names, self.settings)[types], kind="stable")]

    def start(self) -> None:
        super().start()
        self.over = self._stops and self._fixed

    def advance(self, steps: int, census: np.ndarray) -> int:
        world, moran = self.world, new_moran(self.world, self.space)
        with self.workshop() as (arena, meetings, nursery):
            meetings.sides = 1 if moran.populations == 2 else meetings.sides
            span = self.settings["seed"], world.repetition, world.step, steps
            done: int = world.arena.run(moran_steps, arena, meetings, nursery, moran, *span, self._stops, census)
        self.over = self._stops and self._fixed
        return done

    @property
    def _stops(self) -> bool:
        return bool(self.settings["stop_at_fixation"] and not (mutates(self.settings) or has_genes(self.world)))

    @property
    def _fixed(self) -> bool:
        return bool(np.isin(self.shares, (0, 1)).all())


@kernel(checked=False, from_the_end=False, label="the Moran process")
def moran_steps(
    arena: Any,
    meetings: Any,
    nursery: Any,
    moran: Any,
    seed: int,
    repetition: int,
    first_step: int,
    steps: int,
    stops: bool,
    census: np.ndarray,
) -> int:
    row = 0
    for step in range(first_step, first_step + steps):
        fixed = generation(arena, meetings, nursery, moran, step, step_key(seed, repetition, step))
        if is_recorded(step + 1):
            take_census(arena, meetings, moran.size, census, row)
            row += 1
        if fixed and stops:
            return step + 1 - first_step
    return steps
