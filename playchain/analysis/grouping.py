"""Sums over a table of any length, for each repetition and group, in memory bounded by one batch."""

from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from playchain.analysis.intervals import student_margin
from playchain.tables import Table, row_count

Sums = dict[str, np.ndarray]
"""For each measure, [repetition, group]. The measure "rows" counts the rows."""


def sums_by_repetition(
    batches: Iterable[Table], groups: int, describe: Callable[[Table], tuple[np.ndarray, Mapping[str, np.ndarray]]]
) -> Iterator[Sums]:
    """Blocks of whole repetitions, in order. `describe` gives each row's group and its measures."""
    held: Sums = {}
    held_repetition = -1
    for batch in filter(row_count, batches):
        repetitions, (group, measures) = batch["repetition"], describe(batch)
        first, last = int(repetitions[0]), int(repetitions[-1])
        cells, size = (repetitions - first) * groups + group, (last - first + 1) * groups
        sums = {
            name: np.bincount(cells, weights, size).astype(float, copy=False).reshape(-1, groups)
            for name, weights in {"rows": None, **measures}.items()
        }
        if held_repetition == first:
            for name, block in sums.items():
                block[:1] += held[name]
        elif held:
            yield held
        if last > first:
            yield {name: block[:-1] for name, block in sums.items()}
        held, held_repetition = {name: block[-1:] for name, block in sums.items()}, last
    if held:
        yield held


def joined(blocks: Iterable[Sums]) -> Sums:
    parts = list(blocks)
    return {name: np.concatenate([part[name] for part in parts]) for name in (parts[0] if parts else ())}


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.full(np.broadcast(top, bottom).shape, np.nan), where=bottom != 0)


class Moments:
    """The mean over repetitions and its 95% margin, taken a block of repetitions at a time. NaN is a missing value."""

    def __init__(self, groups: int) -> None:
        self.count, self._sum, self._squares = np.zeros(groups), np.zeros(groups), np.zeros(groups)
        self._origin = np.full(groups, np.nan)

    def add(self, block: np.ndarray) -> "Moments":
        # Measured from one of the samples, equal samples have exactly their value and no spread.
        self._origin = np.where(np.isnan(self._origin), np.fmax.reduce(block, axis=0), self._origin)
        present = ~np.isnan(block)
        offsets = np.where(present, block - self._origin, 0.0)
        self.count += present.sum(axis=0)
        self._sum += offsets.sum(axis=0)
        self._squares += (offsets * offsets).sum(axis=0)
        return self

    @property
    def mean(self) -> np.ndarray:
        return np.asarray(self._origin + self._sum / np.maximum(self.count, 1))

    @property
    def margin(self) -> np.ndarray:
        spread = np.maximum(self._squares - self._sum**2 / np.maximum(self.count, 1), 0.0)
        return np.asarray(student_margin(spread / np.maximum(self.count - 1, 1), self.count))


def with_interval(name: str, samples: np.ndarray, centre: np.ndarray | None = None) -> Table:
    """The columns NAME, NAME_low and NAME_high, from samples as [repetition, group]."""
    moments = Moments(samples.shape[1]).add(samples)
    centre, margin = moments.mean if centre is None else centre, moments.margin
    return {name: centre, f"{name}_low": centre - margin, f"{name}_high": centre + margin}


def best_first(values: np.ndarray, names: list[str]) -> np.ndarray:
    """Values that differ only by rounding are a tie, and ties go by name."""
    known = np.nan_to_num(values, nan=0.0)
    rounded = np.where(np.isnan(values), -np.inf, np.round(known / (np.abs(known).max() or 1.0), 11)).tolist()
    return np.array(sorted(range(len(names)), key=lambda agent: (-rounded[agent], names[agent])))
