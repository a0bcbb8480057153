"""Any board game's rules behind three addresses, so that a search or an episode loop compiles once for all games."""

from collections.abc import Callable
from typing import Any

import numpy as np

from playchain.draws import advanced, fraction
from playchain.games.board import ONGOING, Board, Rules
from playchain.native import ArrayOf, Callback, CannotCompile, Kernel, Layout, PlainArray, call, unchecked

_BOARD, _MOVES = ArrayOf("int8"), ArrayOf("int64")
NEVER_ENDS = "the game went on past its max_turns"
NO_MOVES = "the game is not over, but there is no legal move"


def legal_moves(handle: Any, board: Board, player: int, out: np.ndarray) -> int:
    """Write the legal moves to `out`, in order, and return how many there are."""
    return call(handle._legal_moves, board, player, out[: handle.moves])


def play(handle: Any, board: Board, player: int, move: int) -> int:
    """Make a move on the board, and return the outcome."""
    return call(handle._play, board, player, move)


def playout(handle: Any, board: Board, player: int, seed: int) -> int:
    """The outcome of random play from an unfinished position. It may change the board."""
    if handle._playout:
        return call(handle._playout, board, player, seed)
    moves = handle._moves
    for _ in range(handle.max_turns):
        count = legal_moves(handle, board, player, moves)
        if count == 0:
            raise ValueError(NO_MOVES)
        seed = advanced(seed)
        outcome = play(handle, board, player, moves[int(fraction(seed) * count)])
        if outcome != ONGOING:
            return outcome
        player = 1 - player
    raise ValueError(NEVER_ENDS)


_SIZES = ("moves", "cells", "marks", "max_turns")
RULES = Layout(
    "rules",
    {**dict.fromkeys((*_SIZES, "_legal_moves", "_play", "_playout"), int), "_moves": _MOVES},
    methods={"legal_moves": legal_moves, "play": play, "playout": playout},
)


class NativeRules:
    """`handle` is for one thread at a time. Rules that do not compile are called in Python; `refusal` says why."""

    def __init__(self, rules: Rules, *, compiled: bool = True) -> None:
        self.refusal: CannotCompile | None = None
        self._callbacks: list[Callback] = []
        sizes = {name: getattr(rules, name) for name in _SIZES}
        self.handle = RULES.new(**sizes, _moves=np.zeros(rules.moves, dtype=np.int64))
        for name, (function, last) in _entry_points(rules).items():
            self.handle._put(name, self._address(function, (_BOARD, int, last), compiled))

    def _address(self, function: Callable[..., int], specs: tuple[Any, ...], compiled: bool) -> int:
        if compiled:
            try:
                return Kernel(function, label="the game's rules").compile_for(specs).address
            except CannotCompile as refusal:
                self.refusal = refusal
        self._callbacks.append(Callback(lambda board, *rest: function(board.view(PlainArray), *rest), specs))
        return self._callbacks[-1].address


def _entry_points(rules: Rules) -> dict[str, tuple[Callable[..., int], Any]]:
    legal, apply, outcome, quick_playout = rules.legal, rules.apply, rules.outcome, rules.playout

    @unchecked
    def list_moves(board: Board, player: int, out: np.ndarray) -> int:
        count = 0
        for move in range(len(out)):
            # Writing first and counting after spares a branch that could not be predicted.
            out[count] = move
            count += 1 if legal(board, player, move) else 0
        return count

    def make_move(board: Board, player: int, move: int) -> int:
        apply(board, player, move)
        result = outcome(board, player, move)
        if not 0 <= result <= ONGOING:
            raise ValueError("outcome() must return FIRST, SECOND, DRAW or ONGOING")
        return int(result)

    entries: dict[str, tuple[Callable[..., int], Any]] = {
        "_legal_moves": (list_moves, _MOVES),
        "_play": (make_move, int),
    }
    if quick_playout is not None:
        entries["_playout"] = (lambda board, player, seed: int(quick_playout(board, player, seed)), int)
    return entries
