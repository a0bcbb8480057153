"""What the reports on tournaments share: a ranking, a table of pairs, and curves where there are many steps."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from playchain.analysis.curves import Curves, Measure
from playchain.analysis.reports.episodes import MAX_CURVES
from playchain.analysis.reports.report import FrameOf, Frames, Report, with_margin, with_range
from playchain.analysis.standings import pairs_as_rows
from playchain.base.tables import Table, to_frame

MAX_ROWS = 100
"""In a summary. The tables have all."""


class TournamentReport(Report):
    ranking: Table
    """A row for each entrant, best first."""
    by_pair: Table
    """Each column as [agent, opponent]."""
    matrix_column: str
    step_name = "Round of the tournament"

    @property
    def order(self) -> list[int]:
        """The entrants' numbers, best first."""
        numbers = {name: number for number, name in enumerate(self.names)}
        return [numbers[name] for name in self.ranking["agent"]]

    @property
    def on_links(self) -> bool:
        return bool(self.settings.get("space") not in (None, "none"))

    @property
    def played(self) -> str:
        return str(self.info["game"]["name"] + ", along a graph's links" * self.on_links)

    @property
    def learners(self) -> list[str]:
        return [agent["name"] for agent in self.info["agents"] if agent["rates"]]

    def frames(self) -> Frames:
        matrix = self._matrix_with_a_repeated_name if "agent" in self.names else FrameOf(self._matrix)
        return {"ranking": FrameOf(lambda: self.ranking), "pairwise": FrameOf(self._pairwise), "matrix": matrix}

    def by_agent(self, *columns: str) -> dict[str, float]:
        """Columns of the ranking as metrics named COLUMN.AGENT."""
        return {
            f"{column}.{self.names[agent]}": float(self.ranking[column][place])
            for column in columns
            if column in self.ranking
            for place, agent in sorted(enumerate(self.order), key=lambda item: item[1])
        }

    def ranked_matrix(self, column: str) -> np.ndarray:
        return np.asarray(self.by_pair[column][np.ix_(self.order, self.order)])

    def pairs_plot(self, column: str, title: str, scale: str, *, share: bool = False) -> Any:
        from playchain.analysis.tournament_plots import heat_map

        return heat_map(self.ranked_matrix(column), self.ranking["agent"], title, scale, share=share)

    def learning_plot(
        self, measure: Measure, columns: Sequence[str], title: str, axis: str, *, share: bool = False
    ) -> Any:
        """The learners first, then the best of the rest."""
        from playchain.analysis import figures

        curves = Curves(self.curve_rows(columns), self.names, self.steps, {"y": measure})
        axes = figures.curves_axes(curves, int(curves.overall["y"].count.max()), title, self.step_name, axis)
        learners = set(self.learners)
        shown = sorted(self.order, key=lambda agent: self.names[agent] not in learners)[:MAX_CURVES]
        for place, agent in enumerate(shown):
            figures.draw_curve(axes, curves, "y", agent, self.names[agent], place, share=share)
            self.draw_limit(axes, self.names[agent], figures.colour(place))
        return figures.finished(axes)

    def draw_limit(self, axes: Any, name: str, shade: str) -> None:
        """Draw the best that this entrant could do, where it is known."""

    def curve_rows(self, columns: Sequence[str]) -> Iterator[Table]:
        """The episodes, self-play apart."""
        wanted = ("repetition", "episode", "agent", "opponent", *columns)
        for rows in self.results.batches("episodes", wanted):
            kept = rows["agent"].codes_in(self.names) != rows["opponent"].codes_in(self.names)
            yield {name: rows[name][kept] for name in wanted}

    def _pairwise(self) -> Table:
        return pairs_as_rows(self.by_pair, self.names, ~np.isnan(self.by_pair[self.matrix_column]))

    def _matrix(self) -> Table:
        return {"agent": self.ranking["agent"], **self._by_opponent()}

    def _by_opponent(self) -> Table:
        return dict(zip(self.ranking["agent"], self.ranked_matrix(self.matrix_column).T, strict=True))

    def _matrix_with_a_repeated_name(self) -> Any:
        frame = to_frame(self._by_opponent())
        frame.insert(0, "agent", self.ranking["agent"], allow_duplicates=True)
        return frame


def margins(table: Table, column: str, digits: int) -> list[str]:
    """A column with its interval, as text."""
    means = table[column]
    return [with_margin(mean, high - mean, digits) for mean, high in zip(means, table[f"{column}_high"], strict=True)]


def text_rows(columns: Mapping[str, Sequence[str]], whole: str) -> list[Sequence[str]]:
    """Cut short, with a pointer to the table that has all."""
    rows: list[Sequence[str]] = list(zip(*columns.values(), strict=True))
    if len(rows) > MAX_ROWS:
        more = f'and {len(rows) - MAX_ROWS:,} more, in the table "{whole}"'
        rows[MAX_ROWS:] = [[more if name == "agent" else "" for name in columns]]
    return rows


def percentages(table: Table, column: str) -> list[str]:
    return ranges(table, column, ".1%")


def ranges(table: Table, column: str, style: str) -> list[str]:
    """A column whose interval is not symmetric, as text."""
    rows = zip(table[column], table[f"{column}_low"], table[f"{column}_high"], strict=True)
    return [with_range(*row, style) for row in rows]
