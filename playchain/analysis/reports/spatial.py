"""The report on a spatial simulation: the shares, and who lives where."""

from functools import cached_property
from typing import Any

import numpy as np

from playchain.analysis.reports.evolution import EvolutionReport
from playchain.analysis.reports.report import Plots, counted
from playchain.schedules.space_reading import read_space, space_in
from playchain.schedules.spaces import Space

MAX_DRAWN_NODES = 499
"""A layout by forces takes seconds past this."""
_GREY = "#DDDDDD"


class SpatialReport(EvolutionReport):
    @cached_property
    def space(self) -> Space:
        return space_in({**self.settings, "space": read_space(self.settings["space"])})

    def heading(self) -> str:
        space, settings = self.space, self.settings
        place = "a grid of {:,} by {:,}".format(*space.shape) if space.shape else f"a graph of {space.size:,} nodes"
        rule = "the best neighbour" if settings["imitation"] == "best" else "a neighbour by the Fermi rule"
        heading = (
            f"{self.info['game']['name']} on {place}: {counted(int(self.shares.lengths.max()), 'generation')} "
            f"of copying {rule}, {'all at once' if settings['synchronous'] else 'one at a time'}."
        )
        alone = 0 if space.shape else int((np.diff(space.adjacency[0]) == 0).sum())
        return heading + f" {counted(alone, 'node')} had no neighbour to play or to copy." * bool(alone)

    def plots(self) -> Plots:
        return {"grid": self.plot_grid} | super().plots()

    def plot_grid(self) -> Any:
        from matplotlib.colors import to_rgb
        from matplotlib.patches import Patch

        from playchain.analysis import figures

        table, size = self.results.columns("grid"), self.space.size
        shades = np.array([to_rgb(self.colours.get(agent, _GREY)) for agent in range(len(self.names))])
        pictures = table["agent"].codes_in(self.names).reshape(-1, size)
        shown = sorted({0, len(pictures) - 1})
        figure = figures.new_figure(4.6 * len(shown), 5.2)
        for place, picture in enumerate(shown, start=1):
            step = int(table["step"][picture * size])
            title = f"After {counted(step, 'generation')}" if step else "At the start"
            axes = figures.new_axes(figure, title, "", "", 1, len(shown), place)
            axes.grid(visible=False)
            (self._draw_cells if self.space.shape else self._draw_nodes)(axes, shades, pictures[picture])
        keys = [Patch(color=shade, label=figures.literal(self.names[agent])) for agent, shade in self.colours.items()]
        keys += [Patch(color=_GREY, label="others")] * (len(self.names) > len(self.colours))
        figure.legend(handles=keys, loc="outside lower center", ncols=min(len(keys), 4), frameon=False)
        return figure

    def _draw_cells(self, axes: Any, shades: np.ndarray, types: np.ndarray) -> None:
        pixels = (255 * shades).astype(np.uint8)[types.reshape(self.space.shape or -1).T]
        narrow = max(pixels.shape[:2]) > 20 * min(pixels.shape[:2])
        axes.imshow(pixels, origin="lower", interpolation="nearest", aspect="auto" if narrow else "equal")

    def _draw_nodes(self, axes: Any, shades: np.ndarray, types: np.ndarray) -> None:
        from matplotlib.collections import LineCollection

        nodes, points, segments = self._layout
        axes.add_collection(LineCollection(segments, color="#CCCCCC", linewidth=0.5, zorder=1))
        axes.scatter(*points.T, c=shades[types[nodes]], s=min(6000 / len(nodes), 150), linewidths=0, zorder=2)
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
        if len(nodes) < self.space.size:
            axes.set_xlabel(f"{len(nodes):,} of {self.space.size:,} nodes, around the best connected")

    @cached_property
    def _layout(self) -> tuple[list[int], np.ndarray, list[np.ndarray]]:
        """The nodes that are drawn, their points and their links."""
        import networkx as nx

        starts, neighbours = self.space.adjacency
        nodes = list(range(self.space.size)) if self.space.size <= MAX_DRAWN_NODES else self._around_the_hub()
        graph = nx.empty_graph(nodes)
        graph.add_edges_from(
            (node, other)
            for node in nodes
            for other in neighbours[starts[node] : starts[node + 1]].tolist()
            if other in graph
        )
        points = nx.kamada_kawai_layout(graph) if nx.is_connected(graph) else nx.spring_layout(graph, seed=0)
        return (
            nodes,
            np.array([points[node] for node in nodes]),
            [np.array([points[a], points[b]]) for a, b in graph.edges],
        )

    def _around_the_hub(self) -> list[int]:
        starts, neighbours = self.space.adjacency
        nodes = [int(np.diff(starts).argmax())]
        for node in nodes:
            fresh = set(neighbours[starts[node] : starts[node + 1]].tolist()) - set(nodes)
            nodes += sorted(fresh)[: MAX_DRAWN_NODES - len(nodes)]
        return nodes
