"""Elo ratings from all games at once: the Bradley-Terry model, fitted by Newton's method."""

import math

import numpy as np

from playchain.analysis.intervals import NORMAL_QUANTILE

POINTS = 400 / math.log(10)
"""Elo points in one unit of log odds."""
_MOST_STEPS, _CLOSE_ENOUGH = 200, 1e-10


def elo_ratings(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ratings that average 0, and their 95% margins. `points[i, j]` is i's wins over j, plus half their draws.

    Each player gets one more game, drawn and spread over its opponents, so that a perfect record has a finite rating.
    """
    count = len(points)
    points = (points + 0.5 / (count - 1)) * (1 - np.eye(count))
    games, strengths = points + points.T, np.zeros(count)
    for _ in range(_MOST_STEPS):
        expected = 1 / (1 + np.exp(strengths[None, :] - strengths[:, None]))
        weights = games * expected * expected.T
        # Only differences are known. Adding 1 / count pins the mean, and taking it away leaves the pseudo-inverse.
        covariance = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / count) - 1 / count
        step = covariance @ (points - games * expected).sum(axis=1)
        strengths += step / max(np.abs(step).max(), 1.0)
        if np.abs(step).max() < _CLOSE_ENOUGH:
            break
    return POINTS * strengths, POINTS * NORMAL_QUANTILE * np.sqrt(np.diag(covariance))
