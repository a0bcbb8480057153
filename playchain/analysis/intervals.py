"""95% confidence intervals."""

from typing import Any

import numpy as np

NORMAL_QUANTILE = 1.959963984540054


def student_margin(variance: Any, count: Any) -> Any:
    """Half the width of the interval of a mean, from the sample variance. NaN for fewer than two samples."""
    if np.all(np.asarray(count) < 2):
        return np.full(np.shape(variance), np.nan)
    from scipy.special import stdtrit

    samples = np.where(np.asarray(count) < 2, np.nan, count)
    return stdtrit(samples - 1, 0.975) * np.sqrt(variance / samples)


def wilson(successes: Any, trials: Any) -> tuple[Any, Any]:
    """The ends of the interval of a rate."""
    square, rate = NORMAL_QUANTILE**2, successes / trials
    centre = (rate + square / (2 * trials)) / (1 + square / trials)
    margin = np.sqrt(square * (rate * (1 - rate) / trials + square / (4 * trials**2))) / (1 + square / trials)
    return np.maximum(centre - margin, 0.0), np.minimum(centre + margin, 1.0)


class RunningMean:
    """Welford's method over arrays, one repetition at a time. NaN is a missing value."""

    def __init__(self, shape: Any) -> None:
        self.count, self._mean, self._squares = np.zeros(shape), np.zeros(shape), np.zeros(shape)

    def __getitem__(self, index: Any) -> "RunningMean":
        """A view of some of its cells, which follows what is added to the whole."""
        part = object.__new__(RunningMean)
        part.count, part._mean, part._squares = self.count[index], self._mean[index], self._squares[index]
        return part

    def add(self, sample: np.ndarray) -> None:
        present = ~np.isnan(sample)
        self.count += present
        step = np.where(present, sample - self._mean, 0.0)
        self._mean += step / np.maximum(self.count, 1)
        self._squares += step * np.where(present, sample - self._mean, 0.0)

    @property
    def mean(self) -> np.ndarray:
        return np.where(self.count > 0, self._mean, np.nan)

    @property
    def margin(self) -> np.ndarray:
        return np.asarray(student_margin(self._squares / np.maximum(self.count - 1, 1), self.count))
