"""The report on a spatial simulation: the shares, and who lives where."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from playchain.analysis.recorded import Recorded
from playchain.analysis.reports.evolution import EvolutionReport
from playchain.analysis.reports.report import Plots, counted
from playchain.schedules.neighbourhoods import nodes_that_cannot_host
from playchain.spaces.reading import load_graph, read_space, space_in
from playchain.spaces.space import Space

MAX_DRAWN_NODES, MAX_DRAWN_LINKS = 499, 5000
"""More would hide one another."""
_GREY = "#DDDDDD"


def settings_with_space(results: Recorded, read: Callable[[Any], Any]) -> Mapping[str, Any]:
    if plan := vars(results).get("plan"):  # of a run just made, whose graph is read already
        return dict(plan.settings)
    space = read(results.settings.get("space"))
    if isinstance(space, Path):
        space = load_graph(Path(getattr(results, "folder", None) or "", "workspace", space))
    return {**results.settings, "space": space}


def place_in_words(space: Space) -> str:
    return "a grid of {:,} by {:,}".format(*space.shape) if space.shape else f"a graph of {space.size:,} nodes"


class SpatialReport(EvolutionReport):
    @cached_property
    def space(self) -> Space:
        return space_in(settings_with_space(self.results, read_space))

    def heading(self) -> str:
        space, settings = self.space, self.settings
        rule = "the best neighbour" if settings["imitation"] == "best" else "a neighbour by the Fermi rule"
        heading = (
            f"{self.played} on {place_in_words(space)}: {counted(int(self.shares.lengths.max()), 'generation')} "
            f"of copying {rule}, {'all at once' if settings['synchronous'] else 'one at a time'}."
        )
        if space.is_weighted:
            used = settings.get("weights")
            heading += " Each payoff was multiplied by its link's weight." if used else " Links' weights were ignored."
        seats = len(self.info["game"]["actions"])
        if seats > 2 and (short := nodes_that_cannot_host(space, seats)):
            heading += f" {counted(short, 'node')} had fewer than {seats - 1} neighbours, and so hosted no game."
        alone = 0 if space.shape else int((np.diff(space.adjacency[0]) == 0).sum())
        return heading + f" {counted(alone, 'node')} had no neighbour to play or to copy." * bool(alone)

    def plots(self) -> Plots:
        return {"grid": self.plot_grid} | super().plots()

    def plot_grid(self) -> Any:
        from matplotlib.colors import to_rgb
        from matplotlib.patches import Patch

        from playchain.analysis import figures

        table, size = self.results.columns("grid", ["step", "agent"]), self.space.size
        shades = np.array([to_rgb(self.colours.get(agent, _GREY)) for agent in range(len(self.names))])
        pictures = table["agent"].codes_in(self.names).reshape(-1, size)
        shown = sorted({0, len(pictures) - 1})
        figure = figures.new_figure(4.6 * len(shown), 5.2)
        for place, picture in enumerate(shown, start=1):
            step = int(table["step"][picture * size])
            title = f"After {counted(step, self.unit)}" if step else "At the start"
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

        nodes, points, links = self._layout
        segments = points[links[:: len(links) // (MAX_DRAWN_LINKS + 1) + 1]]
        axes.add_collection(LineCollection(list(segments), color="#CCCCCC", linewidth=0.5, zorder=1))
        axes.scatter(*points.T, c=shades[types[nodes]], s=min(6000 / len(nodes), 150), linewidths=0, zorder=2)
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
        left_out = [f"{len(nodes):,} of {self.space.size:,} nodes, around the best connected"] * (
            len(nodes) < self.space.size
        ) + [f"{len(segments):,} of their {len(links):,} links"] * (len(segments) < len(links))
        axes.set_xlabel("\n".join(left_out))

    @cached_property
    def _layout(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        from playchain.analysis.graph_layout import laid_out

        return laid_out(self.space.adjacency, MAX_DRAWN_NODES)
