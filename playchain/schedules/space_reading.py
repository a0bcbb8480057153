"""The global `space`: a Mesa grid or network, a networkx graph, or a description of one. Faults raise ValueError."""

import sys
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from playchain.episodes.population import MAX_INDIVIDUALS
from playchain.errors import suggest
from playchain.schedules.spaces import MOORE, VON_NEUMANN, Graph, Lattice, Space
from playchain.settings import Global, shown

MAX_NODES, MAX_LINKS = 300_000, 2_000_000
"""Of a graph, so that a run's folder can spell it out."""

LATTICE_GLOBALS = {
    "grid_width": Global(50, "Cells across the grid", min=1, max=MAX_INDIVIDUALS),
    "grid_height": Global(50, "Cells up the grid", min=1, max=MAX_INDIVIDUALS),
    "neighbourhood": Global(MOORE, "A cell's eight neighbours, or four", choices=(MOORE, VON_NEUMANN)),
    "torus": Global(True, "The grid wraps around at its edges"),
}
_PARTS = {
    **LATTICE_GLOBALS,
    "nodes": Global(2, min=2, max=MAX_NODES),
    "degree": Global(4, min=1, max=MAX_NODES),
    "rewiring": Global(0.1, min=0, max=1),
    "seed": Global(0, min=0),
}
# For each kind of graph, what it takes besides `nodes`, and how networkx makes it.
_GRAPHS: dict[str, tuple[tuple[str, ...], Any]] = {
    "complete": ((), lambda nx, nodes: nx.complete_graph(nodes)),
    "star": ((), lambda nx, nodes: nx.star_graph(nodes - 1)),
    "ring": (("degree",), lambda nx, nodes, degree: nx.circulant_graph(nodes, range(1, degree // 2 + 1))),
    "regular": (("degree", "seed"), lambda nx, nodes, degree, seed: nx.random_regular_graph(degree, nodes, seed)),
    "random": (("degree", "seed"), lambda nx, n, degree, seed: nx.gnm_random_graph(n, n * degree // 2, seed)),
    "small_world": (("degree", "rewiring", "seed"), lambda nx, *values: nx.watts_strogatz_graph(*values)),
    "scale_free": (("degree", "seed"), lambda nx, n, degree, seed: nx.barabasi_albert_graph(n, degree // 2, seed)),
}
_EVEN_DEGREE = ("ring", "small_world", "scale_free")


def read_space(value: Any) -> Space | None:
    """None stands for the grid that the other globals describe."""
    if value is None or (isinstance(value, str) and value.strip().lower() in ("", "grid")):
        return None
    if isinstance(value, Mapping):
        return _described(value)
    # An object of a library that nobody has imported cannot be here, so neither is imported to ask.
    if (networkx := sys.modules.get("networkx")) and isinstance(value, networkx.Graph):
        return _from_networkx(value)
    if (spaces := sys.modules.get("mesa.discrete_space")) and isinstance(value, spaces.DiscreteSpace):
        return _from_mesa(value)
    raise ValueError(
        "must be a space of mesa.discrete_space, a networkx graph, or a mapping such as "
        f"{{graph: ring, nodes: 100}}, not {shown(value)}"
    )


def space_in(settings: Mapping[str, Any]) -> Space:
    space: Space = settings["space"] or Lattice(*(settings[name] for name in LATTICE_GLOBALS))
    return space


def _described(description: Mapping[str, Any]) -> Space:
    if "grid" in description:
        _check_keys(description, "grid", "neighbourhood", "torus")
        if not isinstance(sides := description["grid"], list | tuple) or len(sides) != 2:
            raise ValueError(f"needs grid: [WIDTH, HEIGHT], not {shown(sides)}")
        parts = {**description, "grid_width": sides[0], "grid_height": sides[1]}
        return Lattice(*(_part(parts, name) for name in LATTICE_GLOBALS))
    if "graph" in description:
        kind = description["graph"]
        if not isinstance(kind, str) or kind not in _GRAPHS:
            raise ValueError(f"has no graph {shown(kind)}. The kinds are {', '.join(_GRAPHS)}")
        names = ("nodes", *_GRAPHS[kind][0])
        _check_keys(description, "graph", *names)
        if "nodes" not in description:
            raise ValueError('needs "nodes", the size of the graph')
        return _generated(kind, *(_part(description, name) for name in names))
    if "links" in description:
        return _spelled_out(description)
    _check_keys(description, "edges", "nodes")
    edges = description.get("edges")
    if not isinstance(edges, list | tuple) or not all(
        isinstance(edge, list | tuple) and len(edge) == 2 for edge in edges
    ):
        raise ValueError('needs "grid", "graph", or "edges" as a list of pairs such as [[a, b], [b, c]]')
    return _from_edges(_nodes(description.get("nodes", [])), [tuple(map(_hashable, edge)) for edge in edges])


def _check_keys(description: Mapping[str, Any], *known: str) -> None:
    for key in description:
        if key not in known:
            others = known if "edges" not in known else (*known, "grid", "graph")
            raise ValueError(f'has an unknown key "{key}".{suggest(str(key), others)}')


def _part(description: Mapping[str, Any], name: str) -> Any:
    try:
        return _PARTS[name].check(description.get(name, _PARTS[name].default))
    except ValueError as error:
        raise ValueError(f"has {name}, which {error}") from None


@lru_cache(maxsize=2)
def _generated(kind: str, nodes: int, *values: Any) -> Graph:
    import networkx as nx

    degree = values[0] if values else nodes - 1 if kind == "complete" else 1
    _check_size(nodes, nodes * degree // 2)
    if degree >= nodes:
        raise ValueError(f"needs a degree below its {nodes:,} nodes, not {degree:,}")
    if degree % 2 and (kind in _EVEN_DEGREE or (kind == "regular" and nodes % 2)):
        raise ValueError(f"needs an even degree for this {kind} graph, not {degree:,}")
    return _from_edges(range(nodes), _GRAPHS[kind][1](nx, nodes, *values).edges())


def _spelled_out(description: Mapping[str, Any]) -> Graph:
    """The form that a run's folder keeps."""
    _check_keys(description, "nodes", "links", "shape")
    nodes, words, shape = (
        _nodes(description.get("nodes", [])),
        str(description["links"]).split(),
        description.get("shape"),
    )
    _check_size(len(nodes), len(words) // 2)
    if len(words) % 2 or not all(word.isdecimal() and int(word) < len(nodes) for word in words):
        raise ValueError(f"needs links as pairs of numbers below {len(nodes):,}")
    if shape is not None and (np.shape(shape) != (2,) or np.prod(shape) != len(nodes) or min(shape) < 1):
        raise ValueError(f"has a shape that does not hold its {len(nodes):,} nodes")
    return Graph(nodes, np.array(words, dtype=np.int64).reshape(-1, 2), shape and tuple(map(int, shape)))


def _nodes(given: Any) -> Sequence[Any]:
    if isinstance(given, list | tuple):
        return list(dict.fromkeys(map(_hashable, given)))
    return range(_part({"nodes": given}, "nodes"))


def _hashable(node: Any) -> Any:
    if node is None or isinstance(node, Mapping):
        raise ValueError(f"has the node {shown(node)}. A node is a name or a number")
    return tuple(map(_hashable, node)) if isinstance(node, list | tuple) else node


def _from_edges(nodes: Sequence[Any], edges: Any, shape: Any = None, given: Any = None) -> Graph:
    numbers = {node: number for number, node in enumerate(nodes)}
    ends = [numbers.setdefault(node, len(numbers)) for edge in edges for node in edge]
    if len(numbers) < 2:
        raise ValueError("needs at least 2 nodes")
    return Graph(list(numbers), np.array(ends, dtype=np.int64).reshape(-1, 2), shape, given)


def _from_networkx(graph: Any) -> Graph:
    if graph.is_directed():
        raise ValueError("must be undirected, because a match has two players: pass graph.to_undirected()")
    _check_size(len(graph), graph.number_of_edges())
    return _from_edges(list(graph), graph.edges())


def _from_mesa(space: Any) -> Space:
    """Its cells' own connections count, so a hexagonal grid, or one with walls, is taken as it is."""
    cells, sides = list(space.all_cells), tuple(getattr(space, "dimensions", ()))
    shape = sides if len(sides) == 2 and sides[0] * sides[1] == len(cells) else None
    edges = ((cell, other) for cell in cells for other in cell.connections.values())
    graph = _from_edges(cells, edges, shape, space)
    graph.nodes = [_position(cell) for cell in graph.nodes]
    for neighbourhood in (MOORE, VON_NEUMANN) if shape else ():
        lattice = Lattice(sides[0], sides[1], neighbourhood, space.torus, space)
        if all(map(np.array_equal, lattice.adjacency, graph.adjacency)):
            return lattice
    _check_size(graph.size, len(graph.adjacency[1]) // 2)
    return graph


def _position(cell: Any) -> Any:
    return tuple(cell.coordinate) if isinstance(cell.coordinate, list | np.ndarray) else cell.coordinate


def _check_size(nodes: int, links: int) -> None:
    if nodes > MAX_NODES or links > MAX_LINKS:
        raise ValueError(
            f"has {nodes:,} nodes and {links:,} links. A graph may have {MAX_NODES:,} and {MAX_LINKS:,}; "
            "a plain grid may be larger"
        )
