"""A small population's many episodes, kept in less memory than their rows until those are read."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from playchain.base.tables import Deferred, Table
from playchain.episodes.batches import Played
from playchain.episodes.population import Population
from playchain.episodes.rows import Members, episode_rows
from playchain.games.game import Game

_COUNTED = ("pairs", "repetitions", "steps", "rounds", "counts")
"""The columns of a batch that hold whole numbers from 0."""


class _Batch(NamedTuple):
    played: Played
    """With no times, and only the shape of its rates."""
    rates: dict[tuple[int, ...], np.ndarray]
    """By the side and the rate."""


@dataclass(frozen=True)
class _Batches:
    batches: tuple[_Batch, ...]
    game: Game
    members: Members
    names: list[str]

    def __call__(self) -> Table:
        columns: dict[str, Any] = {}
        for name, *parts in zip(Played._fields, *(batch.played for batch in self.batches), strict=True):
            if name == "rates":
                columns[name] = np.empty((len(columns["pairs"]), *parts[0].shape[1:]))
            else:
                columns[name] = np.concatenate(parts, dtype=np.int64 if name in _COUNTED else None, casting="unsafe")
        played, start = Played(**columns), 0
        for batch in self.batches:
            rates, start = played.rates[start : start + len(batch.played.pairs)], start + len(batch.played.pairs)
            for (side, rate), values in batch.rates.items():
                rates[:, side, rate] = values
        return episode_rows(played, self.game, self.members, self.names)

    def followed_by(self, other: object) -> "_Batches | None":
        if not isinstance(other, _Batches) or other.game is not self.game or other.names != self.names:
            return None
        columns = zip(self.batches[0].played, other.batches[0].played, strict=True)
        if any(first.shape[1:] != second.shape[1:] for first, second in columns):
            return None
        ours, theirs = self.members, other.members
        is_same = ours.blueprints == theirs.blueprints and all(map(np.array_equal, ours[:2], theirs[:2]))
        return replace(self, batches=self.batches + other.batches) if is_same else None


def rows_when_read(played: Played, game: Game, population: Population, names: list[str]) -> Deferred:
    """The next batch reuses most of this one's memory. A sixth of a quick game's time would go to getting more."""
    members = Members(population.types.copy(), population.blueprint_numbers.copy(), list(population.blueprints))
    counted = {name: _narrowed(getattr(played, name)) for name in _COUNTED}
    rates = {place: _shortened(played.rates[:, *place]) for place in np.ndindex(played.rates.shape[1:])}
    kept = played._replace(seconds=np.empty(0), rates=played.rates[:0].copy(), **counted)
    return Deferred(_Batches((_Batch(kept, rates),), game, members, names))


def _narrowed(counts: np.ndarray) -> np.ndarray:
    return counts.astype(np.min_scalar_type(counts.max(initial=0)))


def _shortened(values: np.ndarray) -> np.ndarray:
    """One value stands for all, if they have the same bits."""
    bits = values.view(np.int64)
    return (values[:1] if bits[:1].tobytes() == bits[-1:].tobytes() and (bits == bits[:1]).all() else values).copy()
