"""The interface of a report, and plain text for its summary."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from playchain.analysis.recorded import Recorded
from playchain.base.tables import Table, to_frame
from playchain.learning.exploration import exploration_rates

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from playchain.workspace.plan import Plan

Plots = dict[str, Callable[[], "Figure"]]
Animations = dict[str, Callable[[Path], None]]
"""Each writes a GIF."""
Frames = dict[str, Callable[[], "pd.DataFrame"]]


@dataclass(frozen=True)
class FrameOf:
    """One of the `Frames` that is plain columns first, so that its CSV needs no pandas."""

    columns: Callable[[], Table]

    def __call__(self) -> "pd.DataFrame":
        return to_frame(self.columns())


@dataclass(frozen=True)
class TextTable:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: int = 1
    """This many columns hold text, and are set to the left. The rest hold numbers."""

    def __str__(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]

        def line(cells: Sequence[str]) -> str:
            padded = [
                cell.ljust(width) if place < self.left else cell.rjust(width)
                for place, (cell, width) in enumerate(zip(cells, widths, strict=True))
            ]
            return ("  " + "  ".join(padded)).rstrip()

        return "\n".join([self.title] * bool(self.title) + [line(self.header), *map(line, self.rows)])


class Report:
    """Only `find` may use the plan and the agents. All else works from the tables, `info` and `findings`."""

    reads: tuple[str, ...] = ("episodes",)
    """A table that it cannot do without, and then any columns of it that `record_episodes` does not write."""

    def __init__(self, results: Recorded) -> None:
        self.results = results
        self.info, self.settings, self.names = results.info, results.settings, results.agent_names

    @property
    def steps(self) -> int:
        """Fewer than planned if the run was stopped in its first repetition."""
        return int(self.info.get("steps_done") or self.info["steps"])

    @property
    def two_actions(self) -> bool:
        return all(len(names) == 2 for names in self.info["game"]["actions"])

    @property
    def _first_move(self) -> str:
        return str(self.info["game"]["actions"][0][0])

    @property
    def exploration(self) -> list[list[str]]:
        """For each agent, those of its rates by which it explores."""
        return [exploration_rates(agent["rates"], agent.get("explores_by", ())) for agent in self.info["agents"]]

    def find(self, plan: "Plan") -> dict[str, Any]:
        """Facts about the agents, as JSON. They are kept in `run.json`."""
        return {}

    def metrics(self) -> dict[str, float]:
        """The run in a few numbers. A sweep keeps these, so they must be quick and must not need `findings`."""
        return {}

    def sections(self) -> list[str | TextTable]:
        return []

    def frames(self) -> Frames:
        """Tables worked out from the recorded ones. A run's folder has each as CSV."""
        return {}

    def plots(self) -> Plots:
        """The main one first."""
        return {}

    def animations(self) -> Animations:
        """By the name of the plot that each sets in motion."""
        return {}

    def ranking_plot(self, table: Table, column: str, axis: str, **options: Any) -> Any:
        """Agents with a behavior of the user's stand out, unless all have one."""
        from playchain.analysis.tournament_plots import ranking_plot

        own = [agent["name"] for agent in self.info["agents"] if agent.get("own")]
        return ranking_plot(table, column, axis, own=own if len(own) < len(self.names) else (), **options)

    def write_extras(self, folder: Any) -> None:
        """Write whatever else belongs in a run's folder."""


def with_margin(mean: float, margin: float, digits: int = 1) -> str:
    if math.isnan(mean):
        return "-"
    return f"{mean:,.{digits}f}" + ("" if math.isnan(margin) else f" ± {margin:,.{digits}f}")


def with_range(value: float, low: float, high: float, style: str) -> str:
    """For an interval that need not be symmetric."""
    if math.isnan(value):
        return "-"
    return f"{value:{style}}" + ("" if math.isnan(low) else f" ({low:{style}} to {high:{style}})")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
