"""Where the agents of a spatial simulation live: a lattice or a graph, held as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

MOORE, VON_NEUMANN = "moore", "von_neumann"
Adjacency = tuple[np.ndarray, np.ndarray]
"""Where each node's neighbours start, and all the neighbours, each node's in rising order."""


class Space:
    """Nodes are numbered from 0. On a grid, the node at (x, y) is x * height + y, as Mesa orders its cells."""

    size: int
    shape: tuple[int, int] | None
    adjacency: Adjacency
    given: Any
    """The user's own Mesa space, if it came from one."""

    @property
    def written(self) -> dict[str, Any]:
        """As JSON, from which it can be made again."""
        raise NotImplementedError

    def positions(self) -> Sequence[Any]:
        raise NotImplementedError

    def as_mesa(self, random: Any) -> Any:
        raise NotImplementedError

    def settle(self, agents: Sequence[Any], random: Any) -> Any:
        """A Mesa space with each Mesa agent in its cell. It is the user's own, if one was given."""
        space = self.as_mesa(random) if self.given is None else self.given
        for agent, cell in zip(agents, space.all_cells, strict=True):
            for earlier in [other for other in cell.agents if isinstance(other, type(agent))]:
                cell.remove_agent(earlier)
            cell.add_agent(agent)
            vars(agent)["cell"] = cell
        return space

    def links(self) -> np.ndarray:
        """Each once, as a pair of nodes."""
        starts, neighbours = self.adjacency
        pairs = np.column_stack([np.repeat(np.arange(self.size), np.diff(starts)), neighbours])
        return pairs[pairs[:, 0] < pairs[:, 1]]


@dataclass(frozen=True)
class Lattice(Space):
    width: int
    height: int
    neighbourhood: str
    torus: bool
    given: Any = field(default=None, compare=False)

    @property
    def size(self) -> int:  # type: ignore[override]
        return self.width * self.height

    @property
    def shape(self) -> tuple[int, int]:  # type: ignore[override]
        return self.width, self.height

    @property
    def written(self) -> dict[str, Any]:
        return {"grid": [self.width, self.height], "neighbourhood": self.neighbourhood, "torus": self.torus}

    @cached_property
    def adjacency(self) -> Adjacency:  # type: ignore[override]
        nodes = np.arange(self.size, dtype=np.int32).reshape(self.shape)
        framed = np.pad(nodes, 1, "wrap") if self.torus else np.pad(nodes, 1, constant_values=-1)
        shifts = [(x, y) for x, y in product(range(3), repeat=2) if self.neighbourhood == MOORE or 1 in (x, y)]
        around = np.stack([framed[x : x + self.width, y : y + self.height].ravel() for x, y in shifts], axis=1)
        around.sort(axis=1)
        # On a narrow torus, two directions can lead to one cell.
        kept = (around >= 0) & (around != nodes.reshape(-1, 1))
        kept[:, 1:] &= around[:, 1:] != around[:, :-1]
        return np.concatenate([[0], kept.sum(axis=1).cumsum()]), around[kept]

    def positions(self) -> Sequence[Any]:
        return list(product(range(self.width), range(self.height)))

    def as_mesa(self, random: Any) -> Any:
        from mesa.discrete_space import OrthogonalMooreGrid, OrthogonalVonNeumannGrid

        grid = OrthogonalMooreGrid if self.neighbourhood == MOORE else OrthogonalVonNeumannGrid
        return grid(self.shape, torus=self.torus, random=random)


class Graph(Space):
    def __init__(self, nodes: Sequence[Any], links: np.ndarray, shape: Any = None, given: Any = None) -> None:
        """A link counts once however often it is listed, and one from a node to itself is left out."""
        self.nodes, self.size, self.shape, self.given = nodes, len(nodes), shape, given
        links = links[links[:, 0] != links[:, 1]]
        ends, others = np.divmod(np.unique(np.concatenate([links, links[:, ::-1]]) @ [self.size, 1]), self.size)
        self.adjacency = np.searchsorted(ends, np.arange(self.size + 1)), others.astype(np.int32)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Graph)
            and list(self.nodes) == list(other.nodes)
            and all(map(np.array_equal, self.adjacency, other.adjacency))
        )

    @property
    def written(self) -> dict[str, Any]:
        """Every link is spelled out, because another release of networkx may draw another random graph."""
        numbered = list(self.nodes) == list(range(self.size))
        return {
            "nodes": self.size if numbered else _as_json(self.nodes),
            "links": " ".join(map(str, self.links().ravel().tolist())),
            **({"shape": list(self.shape)} if self.shape else {}),
        }

    def positions(self) -> Sequence[Any]:
        return self.nodes

    def as_mesa(self, random: Any) -> Any:
        import networkx as nx
        from mesa.discrete_space import Network

        graph = nx.empty_graph(self.nodes)
        graph.add_edges_from((self.nodes[first], self.nodes[second]) for first, second in self.links().tolist())
        return Network(graph, random=random)


def _as_json(nodes: Sequence[Any]) -> list[Any]:
    """A node may be any object. Those that JSON cannot hold go by their text, or by number if that is not unique."""

    def label(node: Any) -> Any:
        node = node.item() if isinstance(node, np.generic) else node
        if isinstance(node, tuple):
            return tuple(map(label, node))
        return node if isinstance(node, str | int) else str(node)

    labels = list(map(label, nodes))
    return labels if len(set(labels)) == len(labels) else list(range(len(labels)))
