"""Each agent's figures along a run, from a table of any length, in bounded memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise

import numpy as np

from playchain.analysis.intervals import RunningMean
from playchain.tables import Table, row_count

MAX_POINTS = 2000
FINAL_SHARE = 20
"""The final figures are over the last twentieth of the steps."""

Measure = Callable[[Table], np.ndarray]


class Curves:
    """For each measure: `along[agent, point]`, and `overall` and `final` by agent, each a mean over repetitions."""

    def __init__(
        self, batches: Iterable[Table], agents: Sequence[str], steps: int, measures: Mapping[str, Measure]
    ) -> None:
        self.agents, self.steps, self._measures = list(agents), max(steps, 1), measures
        self.width = -(-self.steps // MAX_POINTS)
        """Steps in one point."""
        self.final_steps = -(-self.steps // FINAL_SHARE)
        self._points = -(-self.steps // self.width)
        self.x = np.minimum(np.arange(self._points) * self.width + (self.width - 1) / 2, self.steps - 1)
        self.along = {name: RunningMean((len(agents), self._points)) for name in measures}
        self.overall = {name: RunningMean(len(agents)) for name in measures}
        self.final = {name: RunningMean(len(agents)) for name in measures}
        self.totals = {name: np.zeros(len(agents)) for name in ("episodes", *measures)}
        for _, parts in groupby(by_repetition(batches), key=lambda part: int(part["repetition"][0])):
            self._add_repetition(parts)

    def _add_repetition(self, parts: Iterable[Table]) -> None:
        shape = (len(self.agents), self._points, 2)
        sums = {name: np.zeros(shape) for name in self.totals}
        for part in parts:
            is_final = part["episode"] >= self.steps - self.final_steps
            cells = (part["agent"].codes_in(self.agents) * self._points + part["episode"] // self.width) * 2 + is_final
            for name, total in sums.items():
                weights = None if name == "episodes" else self._measures[name](part)
                total += np.bincount(cells, weights, minlength=total.size).reshape(shape)
        counts = sums["episodes"]
        for name, total in sums.items():
            self.totals[name] += total.sum(axis=(1, 2))
        with np.errstate(invalid="ignore"):
            for name in self._measures:
                self.along[name].add(sums[name].sum(axis=2) / counts.sum(axis=2))
                self.overall[name].add(sums[name].sum(axis=(1, 2)) / counts.sum(axis=(1, 2)))
                self.final[name].add(sums[name][:, :, 1].sum(axis=1) / counts[:, :, 1].sum(axis=1))


def by_repetition(batches: Iterable[Table]) -> Iterator[Table]:
    """The batches, cut so that no part spans two repetitions."""
    for batch in batches:
        if row_count(batch):
            cuts = [0, *(np.flatnonzero(np.diff(batch["repetition"])) + 1).tolist(), row_count(batch)]
            for start, stop in pairwise(cuts):
                yield {name: column[start:stop] for name, column in batch.items()}


def rolling_mean(values: np.ndarray, window: int) -> np.ndarray:
    """Of each value and those before it. NaN is a missing value."""
    present = ~np.isnan(values)
    sums, counts = (np.convolve(series, np.ones(window))[: len(values)] for series in (np.nan_to_num(values), present))
    with np.errstate(invalid="ignore"):
        return np.asarray(sums / counts)
