"""What the evolving schedules share that keep one agent on each node of a grid or graph."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from playchain.errors import InputError, suggest
from playchain.games.game import Game
from playchain.schedules.evolving import Evolving
from playchain.schedules.mutation import is_table
from playchain.schedules.neighbourhoods import nodes_that_cannot_host
from playchain.settings import Global, shown
from playchain.spaces.space import Graph, Space

_PLACEMENTS = Global("random", choices=("random", "centre"))


def _placement(value: Any) -> str | list[str]:
    if isinstance(value, list | tuple | np.ndarray) and all(isinstance(name, str) for name in value):
        return list(map(str, value))
    if not isinstance(value, str):
        raise ValueError(f"must be random, centre or a list of agents' names, not {shown(value)}")
    return str(_PLACEMENTS.check("centre" if value == "center" else value))


PLACEMENT = {
    "placement": Global(
        "random", "Who starts where: random, centre (the rarest), or a name for each node", parse=_placement
    )
}


def check_placement(space: Space, counts: Mapping[str, int], placement: Any) -> None:
    if isinstance(placement, list):
        if len(placement) != space.size:
            raise InputError(f"placement has {len(placement):,} names, and the space has {space.size:,} nodes.")
        for name in sorted(set(placement) - set(counts)):
            raise InputError(f'placement names "{name}", which is not among the agents.{suggest(name, counts)}')


def check_hosts(game: Game, space: Space) -> None:
    if game.seats != 2 and nodes_that_cannot_host(space, game.seats) == space.size:
        most = int(np.diff(space.adjacency[0]).max())
        raise InputError(
            f"each agent hosts {game.name} among {game.seats - 1} of its neighbours, and none has more than {most}."
        )


class Placed(Evolving):
    """In a space, the agents' counts are proportions, which are scaled to fill it. It records the table `grid`."""

    space: Space | None

    @classmethod
    def goes_by_order(cls, settings: Mapping[str, Any]) -> bool:
        return is_table(settings)

    @property
    def grid(self) -> np.ndarray:
        """The type at each cell as [x, y], or at each node of a graph."""
        if not self.space:
            raise AttributeError("a well-mixed population has no grid")
        return self.world.types.reshape(self.space.shape or -1).copy()

    def members(self) -> np.ndarray:
        """By largest remainder."""
        if not self.space:
            return super().members()
        counts = np.array([entrant.count for entrant in self.world.entrants])
        whole, remainders = np.divmod(counts * self.space.size, counts.sum())
        whole[np.argsort(-remainders, kind="stable")[: self.space.size - whole.sum()]] += 1
        return np.repeat(np.arange(len(counts)), whole)

    def start(self) -> None:
        if self.space:
            self.world.population.replace(np.arange(self.space.size), self._placed(self.space))
        super().start()
        if isinstance(self.space, Graph):
            # A run that is resumed from a checkpoint without this keeps the columns that it began with.
            self.state["labelled"] = np.array(True)
        self._record_grid()

    def finish(self) -> None:
        super().finish()
        self._record_grid()

    def _placed(self, space: Space) -> np.ndarray:
        placement, types = self.settings["placement"], self.members()
        if isinstance(placement, list):
            numbers = {name: number for number, name in enumerate(self.world.names)}
            return np.array([numbers[name] for name in placement])
        if placement == "random":
            return types[self.world.draws.permutation(len(types))]
        placed = np.empty_like(types)
        placed[_from_the_centre(space)] = types[np.argsort(np.bincount(types)[types], kind="stable")]
        return placed

    def _record_grid(self) -> None:
        """Only the first repetition's, at its start and its end."""
        world, space = self.world, self.space
        if space and world.repetition == 0:
            nodes = np.arange(space.size, dtype=np.int32)
            places = dict(zip("xy", np.divmod(nodes, space.shape[1]), strict=True)) if space.shape else {}
            own_ids = {"label": space.labels} if isinstance(space, Graph) and "labelled" in self.state else {}
            world.record("grid", step=world.step, node=nodes, **places, agent=world.labels(world.types), **own_ids)


def _from_the_centre(space: Space) -> np.ndarray:
    """The cells in growing squares, or a graph's nodes in their own order."""
    if not (shape := space.shape):
        return np.arange(space.size)
    across, up = (np.abs(np.arange(side) - (side - 1) / 2) for side in shape)
    return np.argsort(np.maximum.outer(across, up).ravel(), kind="stable")
