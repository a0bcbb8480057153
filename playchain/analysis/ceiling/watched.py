"""Stand-ins for `ctx` and its histories, which tell `Reads` of all that a behavior looks at."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from playchain.analysis.ceiling.reads import OTHER, OWN, NoCeiling, Past, Reads
from playchain.chain.records import CONTEXT, START, TURN, UNLIMITED
from playchain.games.matrix import MatrixGame
from playchain.native import PlainArray

_ORDER_FREE = ("sum", "mean", "any", "all", "min", "max", "count_nonzero", "bincount")


class WatchedMoves(NDArrayOperatorsMixin):
    """It is no subclass of ndarray, so that NumPy cannot reach the moves unseen."""

    ndim = 1

    def __init__(self, reads: Reads, side: int, moves: bytes, places: range, recent: bool) -> None:
        """`recent` says that `places` move along with the match."""
        self._reads, self._side, self._moves = reads, side, moves
        self._places, self._recent, self._whole = places, recent, not recent
        self._through: Any = None
        """What has been applied to each move, as in `moves == D`."""

    @property
    def size(self) -> int:
        return len(self._places)

    @property
    def shape(self) -> tuple[int]:
        return (len(self._places),)

    def __len__(self) -> int:
        return len(self._places)

    def __bool__(self) -> bool:
        return bool(self._in_order())

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            recent = self._recent or (index.start or 0) < 0
            # An opening such as [:3] is the whole history only for a while, and is not worth counting for ever.
            whole = self._whole and index == slice(None)
            return self._with(_places=self._places[index], _recent=recent, _whole=whole)
        if not isinstance(index, int | np.integer):
            return self._in_order()[_seen(index)]
        place = self._places[index]
        if self._recent or (index < 0 and self._places.stop == len(self._moves)):
            self._reads.note_recent(self._side, len(self._moves) - place)
        else:
            self._reads.note_place(self._side, place, len(self._moves))
        return self._values()[index] if self._through else self._moves[place]

    def __iter__(self) -> Iterator[Any]:
        if self._through:
            return iter(self._in_order())
        self._note_each()
        return map(self._moves.__getitem__, self._places)

    def __contains__(self, item: Any) -> bool:
        return item in self._in_any_order()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._in_any_order() if name in _ORDER_FREE else self._in_order(), name)

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.asarray(self._in_order(), dtype=dtype)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function.__name__ in _ORDER_FREE and len(args) == 1 and args[0] is self and not kwargs:
            return function(self._in_any_order())
        return function(*_seen(args), **{name: _seen(value) for name, value in kwargs.items()})

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        with_numbers = all(item is self or np.isscalar(item) for item in inputs)
        if method != "__call__" or kwargs or ufunc.nout > 1 or not with_numbers:
            return getattr(ufunc, method)(*_seen(inputs), **{name: _seen(value) for name, value in kwargs.items()})

        def through(moves: np.ndarray) -> Any:
            before = self._through(moves) if self._through else moves
            return ufunc(*(before if item is self else item for item in inputs))

        return self._with(_through=through)

    def _with(self, **changes: Any) -> "WatchedMoves":
        changed = object.__new__(WatchedMoves)
        vars(changed).update(vars(self), **changes)
        return changed

    def _in_any_order(self) -> Any:
        if not self._whole:
            return self._in_order()
        self._reads.note_counts(self._side)
        return self._values()

    def _in_order(self) -> Any:
        self._note_each()
        return self._values()

    def _note_each(self) -> None:
        places, rounds = self._places, len(self._moves)
        if places and self._recent:
            self._reads.note_recent(self._side, rounds - min(places[0], places[-1]))
        else:
            for place in places:
                self._reads.note_place(self._side, place, rounds)

    def _values(self) -> Any:
        moves = np.array([self._moves[place] for place in self._places], dtype=np.int64).view(PlainArray)
        return self._through(moves) if self._through else moves


def _seen(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_seen, value))
    return value._in_order() if isinstance(value, WatchedMoves) else value


def _history(side: int) -> Callable[[Any], WatchedMoves]:
    def shown(ctx: "WatchedContext") -> WatchedMoves:
        places = range(max(ctx.round - ctx._depth, 0), ctx.round)
        return WatchedMoves(ctx._reads, side, ctx._past.moves(side), places, ctx._depth < UNLIMITED)

    return shown


class WatchedContext:
    """It is also the seat that a kind's step writes to."""

    my_moves, their_moves = property(_history(OWN)), property(_history(OTHER))
    ending = terminal = False
    result = 0

    def __init__(self, game: MatrixGame, side: int, reads: Reads) -> None:
        self.side, self.noise, self.actions = side, game.settings["noise"], max(map(len, game.actions))
        self.length = UNLIMITED if game.settings["end_probability"] else game.settings["episode_length"]
        self.payoffs, self.their_payoffs = _fixed(game.payoffs[side]), _fixed(game.payoffs[1 - side])
        self.legal = _fixed(np.arange(len(game.actions[side])))
        self.round, self._past, self._reads = 0, Past(), reads
        self._phase, self._depth, self._running = TURN, UNLIMITED, 0
        vars(self)[CONTEXT] = self  # type: ignore[index]

    @property
    def starting(self) -> bool:
        return self._phase == START

    @property
    def score(self) -> float:
        self._reads.note("score")
        return self._past.score

    @property
    def their_score(self) -> float:
        self._reads.note("their_score")
        return self._past.their_score

    @property
    def episode(self) -> int:
        raise NoCeiling("reads ctx.episode, so its play can change from one match to the next")


def _fixed(array: np.ndarray) -> np.ndarray:
    view = array.view(PlainArray)
    view.flags.writeable = False
    return view
