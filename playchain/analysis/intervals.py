"""95% confidence intervals."""

from typing import Any

import numpy as np

NORMAL_QUANTILE = 1.959963984540054
_STUDENT_SERIES = (NORMAL_QUANTILE, 2.372271, 2.822499, 2.555850, 1.589534)
"""Student's quantile in powers of 1 over the degrees of freedom (Abramowitz and Stegun 26.7.5)."""
_ROUNDING = 1e-12
_CERTAIN = 2.0**200
"""So many trials that an interval is a point."""


def student_margin(variance: Any, count: Any, *, to_print: bool = False) -> Any:
    """Half the width of the interval of a mean, from the sample variance. NaN for fewer than two samples.

    `to_print` asks for only five digits, which spares a default run the loading of SciPy.
    """
    if np.all(np.asarray(count) < 2):
        return np.full(np.shape(variance), np.nan)
    samples = np.where(np.asarray(count) < 2, np.nan, count)
    if to_print and np.all(samples >= 10):
        quantile = sum(term / (samples - 1) ** power for power, term in enumerate(_STUDENT_SERIES))
    else:
        from scipy.special import stdtrit

        quantile = stdtrit(samples - 1, 0.975)
    return quantile * np.sqrt(variance / samples)


def wilson(successes: Any, trials: Any) -> tuple[Any, Any]:
    """The ends of the interval of a rate."""
    square, rate = NORMAL_QUANTILE**2, successes / trials
    centre = (rate + square / (2 * trials)) / (1 + square / trials)
    margin = np.sqrt(square * (rate * (1 - rate) / trials + square / (4 * trials**2))) / (1 + square / trials)
    return np.maximum(centre - margin, 0.0), np.minimum(centre + margin, 1.0)


def interval(mean: Any, margin: Any, count: Any, *, share: bool = False, trials: Any = None) -> tuple[Any, Any]:
    """The ends for a mean of `count` samples with Student's `margin`.

    A share has Wilson's interval instead, for the number of independent trials that would give that margin (Korn and
    Graubard 1998). At 0 and 1 the spread tells nothing, and that number is `trials`, by default one for each sample.
    """
    if not share:
        return mean - margin, mean + margin
    mean = np.clip(mean, 0.0, 1.0)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        # No sample from 0 to 1 varies more than one trial does, so each is worth at least one.
        worth = np.clip(mean * (1 - mean) * (NORMAL_QUANTILE / margin) ** 2, count, _CERTAIN)
        worth = np.where(mean * (1 - mean) < _ROUNDING, count if trials is None else trials, worth)
        low, high = wilson(mean * worth, np.where(np.isnan(margin), np.nan, worth))
    return np.minimum(low, mean), np.maximum(high, mean)


class RunningMean:
    """The mean of samples that are arrays, in bounded memory (Welford; Chan and others). NaN is a missing value."""

    def __init__(self, shape: Any) -> None:
        self.count, self._mean, self._squares = np.zeros(shape), np.zeros(shape), np.zeros(shape)

    @classmethod
    def of(cls, samples: np.ndarray) -> "RunningMean":
        return cls(samples.shape[1:]).add_all(samples)

    def __getitem__(self, index: Any) -> "RunningMean":
        """A view of some of its cells, which follows what is added to the whole."""
        part = object.__new__(RunningMean)
        part.count, part._mean, part._squares = self.count[index], self._mean[index], self._squares[index]
        return part

    def add(self, sample: np.ndarray) -> None:
        self._merge(~np.isnan(sample), sample, 1)

    def add_all(self, samples: np.ndarray) -> "RunningMean":
        # Measured from one of the samples, equal samples have exactly their value and no spread.
        origin, present = np.fmax.reduce(samples, axis=0, initial=np.nan), ~np.isnan(samples)
        offsets, count = np.where(present, samples - origin, 0.0), present.sum(axis=0)
        total, divisor = offsets.sum(axis=0), np.maximum(count, 1)
        self._squares += np.maximum((offsets * offsets).sum(axis=0) - total**2 / divisor, 0.0)
        self._merge(count > 0, origin + total / divisor, divisor)
        return self

    def _merge(self, present: np.ndarray, mean: np.ndarray, count: Any) -> None:
        np.add(self.count, count, out=self.count, where=present)
        gap = np.where(present, mean - self._mean, 0.0)
        self._mean += gap / np.maximum(self.count / count, 1)
        self._squares += gap * count * np.where(present, mean - self._mean, 0.0)

    @property
    def mean(self) -> np.ndarray:
        return np.where(self.count > 0, self._mean, np.nan)

    @property
    def variance(self) -> np.ndarray:
        return np.asarray(self._squares / np.maximum(self.count - 1, 1))

    @property
    def margin(self) -> np.ndarray:
        return np.asarray(student_margin(self.variance, self.count))

    def interval(self, *, share: bool = False, trials: Any = None) -> tuple[np.ndarray, np.ndarray]:
        return interval(self.mean, self.margin, self.count, share=share, trials=trials)
