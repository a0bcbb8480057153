"""Agents that stay in their places, play their neighbours and imitate them."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from playchain.base.files import short_path
from playchain.episodes.population import MAX_INDIVIDUALS
from playchain.errors import InputError
from playchain.games.game import Game
from playchain.schedules.imitation import PLACES, spatial_steps
from playchain.schedules.meetings import MEASURES
from playchain.schedules.mutation import check_mutation
from playchain.schedules.neighbourhoods import neighbourhood_scorer
from playchain.schedules.placing import PLACEMENT, Placed, check_hosts, check_placement
from playchain.schedules.round_robin import TABLES
from playchain.schedules.schedule import MAX_STEPS
from playchain.schedules.selection import BIRTHS, MUTATION, SELECTION_STRENGTH, check_types
from playchain.settings import FileOrValue, Global
from playchain.spaces.reading import LATTICE_GLOBALS, load_graph, read_space, space_in
from playchain.spaces.space import GraphFile, Space

_RULES = {
    "imitation": Global(
        "best", "Copy the best neighbour, or a random one by the Fermi rule", choices=("best", "fermi")
    ),
    "synchronous": Global(True, "All update at once, rather than one after another at random"),
    "self_play": Global(False, "Each agent also plays a copy of itself"),
    "scoring": Global("total", "An agent's matches are added up, or averaged", choices=("total", "mean")),
    "weights": Global(False, "A match's payoff is multiplied by the weight of its link in the graph"),
    **SELECTION_STRENGTH,
    **MUTATION,
    **BIRTHS,
}


def _check_groups(game: Game, space: Space, settings: Mapping[str, Any]) -> None:
    for name in (name for name in ("self_play", "weights") if settings[name]):
        raise InputError(f"{name} is for matches of two, and {game.name} has {game.seats} seats. Set it to false.")
    check_hosts(game, space)


class Spatial(Placed):
    """A step is one generation."""

    reported_by = "spatial.SpatialReport"
    globals = {
        "steps": Global(200, "Generations", min=1, max=MAX_STEPS),
        **LATTICE_GLOBALS,
        "space": FileOrValue(
            "grid", "A graph, its file or a Mesa space to use in place of the grid", parse=read_space, load=load_graph
        ),
        **PLACEMENT,
        **_RULES,
        "tables": TABLES,
    }
    live = tuple(_RULES)
    fewest_agents, replaces_at_start = 1, True

    @classmethod
    def check(cls, game: Game, counts: Mapping[str, int], settings: Mapping[str, Any]) -> None:
        check_types(counts)
        check_mutation(counts, settings)
        space = space_in(settings)
        size = space.size
        if settings["weights"] and space.weights_fault:
            cause = f"the weights cannot be used: {space.weights_fault}."
            raise InputError(f"{short_path(space.path)}: {cause}" if isinstance(space, GraphFile) else cause)
        if not 2 <= size <= MAX_INDIVIDUALS:
            raise InputError(f"a grid has from 2 to {MAX_INDIVIDUALS:,} cells, not {size:,}.")
        if game.seats != 2:
            _check_groups(game, space, settings)
        check_placement(space, counts, settings["placement"])

    @classmethod
    def remarks_on(cls, settings: Mapping[str, Any]) -> list[tuple[str, str]]:
        space = space_in(settings)
        remarks = [("space", remark) for remark in space.remarks] if isinstance(space, GraphFile) else []
        if space.is_weighted and not settings["weights"]:
            remarks.append(("space", "has weights on its links, which were ignored. To use them, set weights: true"))
        elif settings["weights"] and not space.is_weighted:
            remarks.append(("weights", "has no effect, because no link of this space has a weight other than 1"))
        return remarks

    @cached_property
    def space(self) -> Space:  # type: ignore[override]
        return space_in(self.settings)

    def advance(self, steps: int, census: np.ndarray) -> int:
        world, settings = self.world, self.settings
        # Playing every pair of types first pays only where they are far fewer than the links.
        kinds = len(world.names) if len(world.names) ** 2 < self.space.size else 0
        weights = self.space.weights if settings["weights"] else None
        places = PLACES.new(
            size=self.space.size,
            self_play=settings["self_play"],
            fermi=settings["imitation"] == "fermi",
            synchronous=settings["synchronous"],
            averaged=settings["scoring"] == "mean",
            strength=settings["selection_strength"],
            starts=self.space.adjacency[0],
            neighbours=self.space.adjacency[1],
            weighted=weights is not None,
            weights=np.empty(0) if weights is None else weights,
            scores=np.empty(self.space.size),
            examples=np.empty(kinds, dtype=np.int64),
            table=np.zeros((2 * kinds * kinds, MEASURES)),
            **{name: np.empty(self.space.size, dtype=np.int64) for name in ("changed", "models", "tied")},
        )
        if world.game.seats != 2:
            neighbourhood_scorer(world, places).serve(places)
        with self.workshop() as records:
            span = settings["seed"], world.repetition, world.step, steps
            world.arena.run(spatial_steps, *records, places, *span, census)
        return steps
