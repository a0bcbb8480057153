"""A name at each whole number of an axis."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from matplotlib.artist import Artist

_is_only_drawn: ContextVar[bool] = ContextVar("is_only_drawn", default=False)


@contextmanager
def only_drawn() -> Iterator[None]:
    """For figures that go straight to a file, so that nobody can restyle their ticks."""
    token = _is_only_drawn.set(True)
    try:
        yield
    finally:
        _is_only_drawn.reset(token)


def set_many_names(axis: Any, labels: Sequence[str], widest: int, **style: Any) -> None:
    """Making and placing a tick for each takes longer than drawing them, so where it can, one tick does for all.

    That is the `widest`, since the axis sets its own label beside it.
    """
    if _is_only_drawn.get():
        axis.set_ticks([widest], [labels[widest]], **style)
        others = {place: label for place, label in enumerate(labels) if place != widest}
        axis.axes.add_artist(_MovingTick(axis, others))
    else:
        axis.set_ticks(range(len(labels)), labels, **style)


class _MovingTick(Artist):
    def __init__(self, axis: Any, labels: dict[int, str]) -> None:
        super().__init__()
        self._axis, self._labels, self.zorder = axis, labels, axis.zorder

    def draw(self, renderer: Any) -> None:
        tick = self._axis.get_major_ticks()[0]
        for place, label in self._labels.items():
            tick.update_position(place)
            tick.label1.set_text(label)
            tick.draw(renderer)
