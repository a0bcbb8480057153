"""Stand-ins for `ctx` and its histories, which tell `Reads` of all that a behavior looks at."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from playchain.chain.records import CONTEXT, NO_MOVE, START, TURN, UNLIMITED
from playchain.exact.ceiling.reads import OTHER, OWN, NoCeiling, Past, Reads
from playchain.exact.chances import Refusal
from playchain.games.matrix import MatrixGame
from playchain.games.stage import StageGame
from playchain.native import PlainArray

SEE_THROUGH_STAND_INS = {"type", "isinstance", "bytes", "bytearray", "memoryview", "frombuffer", "hasattr"}
"""A behavior that uses one of these names gets true arrays, and counts as reading all of each."""
_ORDER_FREE_METHODS = ("sum", "mean", "any", "all", "min", "max")
_ORDER_FREE = (np.sum, np.mean, np.any, np.all, np.min, np.max, np.amin, np.amax, np.count_nonzero, np.bincount)
_MOVE_BY_MOVE = {
    *(np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal),
    *(np.add, np.subtract, np.multiply, np.negative, np.absolute, np.minimum, np.maximum),
    *(np.invert, np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.logical_not, np.logical_and, np.logical_or),
}
"""No move can make these fail, so applying one tells a behavior nothing yet."""
_NUMBERS = (int, float, np.integer, np.floating, np.bool_)


def _reading_all(name: str) -> Callable[..., Any]:
    return lambda moves, *args: getattr(moves._in_order(), name)(*_seen(args))


class WatchedMoves(NDArrayOperatorsMixin):
    """It is no subclass of ndarray, so that NumPy cannot reach the moves unseen.

    It understands an item, a slice, arithmetic with a number, and a bare count. Any other use reads all that it holds.
    """

    ndim = 1
    __bool__, __int__, __float__, __pow__ = map(_reading_all, ("__bool__", "__int__", "__float__", "__pow__"))
    __repr__, __str__, __format__ = map(_reading_all, ("__repr__", "__str__", "__format__"))
    __setitem__, __copy__, __deepcopy__ = map(_reading_all, ("__setitem__", "__copy__", "__deepcopy__"))
    __reduce_ex__ = _reading_all("__reduce_ex__")

    def __init__(self, reads: Reads, side: int, moves: str, places: range, recent: bool) -> None:
        """`recent` says that `places` move along with the match."""
        self._reads, self._side, self._moves = reads, side, moves
        self._places, self._recent, self._whole = places, recent, not recent
        self._made: Any = None
        """The array that was made from the moves, as by `moves == D`. A behavior may write to it."""

    @property
    def size(self) -> int:
        return len(self)

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    def __len__(self) -> int:
        if not (self._recent and self._places.start):
            self._reads.note_length()
        return len(self._places)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            recent = self._recent or (index.start or 0) < 0
            # An opening such as [:3] is the whole history only for a while, and is not worth counting for ever.
            whole = self._whole and index == slice(None)
            made = None if self._made is None else self._made[index]
            return self._with(_places=self._places[index], _recent=recent, _whole=whole, _made=made)
        if type(index) is not int and not isinstance(index, np.integer):
            return self._in_order()[_seen(index)]
        place = self._places[index]
        if self._recent or (index < 0 and self._places.stop == len(self._moves)):
            self._reads.note_recent(self._side, len(self._moves) - place)
        else:
            self._reads.note_place(self._side, place, len(self._moves))
        return ord(self._moves[place]) if self._made is None else self._made[index]

    def __iter__(self) -> Iterator[Any]:
        self._note_each()
        return map(ord, map(self._moves.__getitem__, self._places)) if self._made is None else iter(self._made)

    def __contains__(self, item: Any) -> bool:
        return _seen(item) in (self._in_any_order() if isinstance(item, _NUMBERS) else self._in_order())

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if not callable(getattr(PlainArray, name, None)):
            return getattr(self._in_order(), name)

        def method(*args: Any, **kwargs: Any) -> Any:
            is_count = name in _ORDER_FREE_METHODS and not args and not kwargs
            return _called(getattr(self._in_any_order() if is_count else self._in_order(), name), args, kwargs)

        return method

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        values: np.ndarray = self._in_order()
        return values.astype(values.dtype if dtype is None else dtype, copy=bool(copy))

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function in _ORDER_FREE and len(args) == 1 and args[0] is self and not kwargs:
            return function(self._in_any_order())
        return _called(function, args, kwargs)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        with_numbers = all(item is self or isinstance(item, _NUMBERS) for item in inputs)
        if method != "__call__" or kwargs or ufunc not in _MOVE_BY_MOVE or not with_numbers:
            return _called(getattr(ufunc, method), inputs, kwargs)
        return self._with(_made=ufunc(*(self._values() if item is self else item for item in inputs)))

    def _with(self, **changes: Any) -> "WatchedMoves":
        changed = object.__new__(WatchedMoves)
        vars(changed).update(vars(self), **changes)
        return changed

    def _in_any_order(self) -> Any:
        # The order in which floats are added shows in the last digit, and a mean adds even whole numbers as floats.
        made = self._made
        if not self._whole or (made is not None and (made.dtype.kind == "f" or (abs(made * 1.0) > 2**32).any())):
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
        if self._made is not None:
            return self._made
        places = self._places
        if places.step != 1:
            return _fixed(np.array([ord(self._moves[place]) for place in places], dtype=np.int64))
        codes = self._moves[places.start : places.stop].encode("utf-32-le")
        return _fixed(np.frombuffer(codes, dtype="<u4").astype(np.int64))


def _called(function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    return function(*_seen(args), **{name: _seen(value) for name, value in kwargs.items()})


def _seen(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_seen, value))
    return value._in_order() if isinstance(value, WatchedMoves) else value


def _history(side: int) -> Callable[[Any], Any]:
    def shown(ctx: "WatchedContext") -> Any:
        played, depth = ctx._past.theirs if side == OTHER else ctx._past.mine, ctx._depth
        rounds = len(played)
        places = range(rounds - depth if rounds > depth else 0, rounds)
        moves = WatchedMoves(ctx._reads, side, played, places, depth < UNLIMITED)
        return moves._in_order() if ctx._true_arrays else moves

    return shown


class WatchedContext:
    """It is also the seat that a kind's step writes to."""

    my_moves, their_moves = property(_history(OWN)), property(_history(OTHER))
    ending = terminal = traced = _true_arrays = False
    result = 0

    def __init__(self, game: StageGame, side: int, reads: Reads, *, endless: bool = False) -> None:
        self.side, self.noise, self.actions = side, game.settings["noise"], max(map(len, game.actions))
        self.length = UNLIMITED if endless or game.settings["end_probability"] else game.settings["episode_length"]
        if isinstance(game, MatrixGame):
            self.payoffs, self.their_payoffs = _fixed(game.payoffs[side]), _fixed(game.payoffs[1 - side])
        self.legal = _fixed(np.arange(len(game.actions[side])))
        self.players, self.by_total, self._game = game.seats, game.by_total, game
        self.round: Any = 0
        self._past, self._reads = Past(), reads
        self._others: list[tuple[int, ...]] = []
        self._codes: dict[tuple[int, ...], int] = {}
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
    def last_moves(self) -> np.ndarray:
        return _fixed(self._round_with(self._last(OWN)))

    @property
    def payoff(self) -> float:
        return self.payoff_if(self._last(OWN)) if self._past.mine else 0.0

    def payoff_if(self, action: int) -> float:
        if not (self._past.mine and 0 <= action < len(self.legal)):
            raise ValueError("ctx.payoff_if needs a previous round, and one of this seat's actions")
        if self.players == 2:
            return float(self.payoffs[action, self._last(OTHER)])
        return float(self._game.payoffs_at(self._round_with(action))[self.side])

    def _round_with(self, own: int) -> np.ndarray:
        last = self._last(OTHER)
        others = self._others[last] if self.players != 2 and self._past.mine else (last,) * (self.players - 1)
        return np.array([*others[: self.side], own, *others[self.side :]])

    def _code_of(self, others: tuple[int, ...]) -> int:
        if self.players == 2:
            return others[0]
        if others not in self._codes:
            if len(self._others) > sys.maxunicode:
                raise NoCeiling("can reach too many states")
            self._codes[others] = len(self._others)
            self._others.append(others)
        return self._codes[others]

    def _last(self, side: int, _me: Any = None) -> int:
        """It is also the getter of `me.my_last` and `me.their_last`."""
        past, reads = self._past, self._reads
        if not past.mine:
            return NO_MOVE
        if not reads.depths[side]:
            reads.note_recent(side, 1)
        return ord((past.theirs if side == OTHER else past.mine)[-1])

    @property
    def episode(self) -> int:
        raise Refusal("reads ctx.episode, so its play can change from one match to the next")

    def __getattr__(self, name: str) -> Any:
        if name in CONTEXT.members or name == "rules":
            raise Refusal(f"reads ctx.{name}, which is not followed in a matrix game")
        raise AttributeError(CONTEXT.no_such(name))


def _fixed(array: np.ndarray) -> np.ndarray:
    view = array.view(PlainArray)
    view.flags.writeable = False
    return view
