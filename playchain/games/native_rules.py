"""Any board game's rules behind three addresses, so that a search or an episode loop compiles once for all games."""

from collections.abc import Callable
from typing import Any

import numpy as np

from playchain.games.board import ONGOING, Board, Rules
from playchain.games.draws import advanced, fraction
from playchain.games.symmetry import as_arrays
from playchain.native import ArrayOf, Callback, CannotCompile, Kernel, Layout, PlainArray, call, unchecked, window
from playchain.native.attempts import Journal, attempt, risk, undo
from playchain.native.constants import Constants
from playchain.native.fingerprint import Survey, is_ours
from playchain.native.stopping import may_be_stopped

_BOARD, _MOVES = ArrayOf("int8"), ArrayOf("int64")
_FEW_MOVES = 9
NEVER_ENDS = "the game went on past its max_turns"
NO_MOVES = "the game is not over, but there is no legal move"


def legal_moves(handle: Any, board: Board, player: int, out: np.ndarray) -> int:
    """Write the legal moves to `out`, in order, and return how many there are."""
    return call(handle._legal_moves, handle, board, player, out[: handle.moves])


def play(handle: Any, board: Board, player: int, move: int) -> int:
    """Make a move on the board, and return the outcome."""
    return call(handle._play, handle, board, player, move)


def playout(handle: Any, board: Board, player: int, seed: int) -> int:
    """The outcome of random play from an unfinished position. It may change the board."""
    if handle._playout:
        return call(handle._playout, handle, board, player, seed)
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
    {
        **dict.fromkeys((*_SIZES, "_legal_moves", "_play", "_playout", "_journal", "_again"), int),
        **dict.fromkeys(("_moves", "_kept_legal"), _MOVES),
        **dict.fromkeys(("_entries_from", "_moves_from"), ArrayOf("int64", 2)),
        "_kept_board": _BOARD,
    },
    methods={"legal_moves": legal_moves, "play": play, "playout": playout},
)


class NativeRules:
    """`handle` is for one thread at a time. Rules that do not compile are called in Python; `refusal` says why.

    With `risks`, rules that cannot be compiled to Python's result are compiled as numba would; `doubt` says why.
    """

    def __init__(self, rules: Rules, *, compiled: bool = True, risks: bool = False) -> None:
        self.refusal: CannotCompile | None = None
        self.doubt: CannotCompile | None = None
        self.constants: Constants | None = None
        self._entries = list(_entry_points(rules).items())
        self._callbacks: list[Callback] = []
        sizes = {name: getattr(rules, name) for name in _SIZES}
        scratch = {name: np.zeros(rules.moves, dtype=np.int64) for name in ("_moves", "_kept_legal")}
        self.handle = RULES.new(**sizes, **scratch, **as_arrays(rules.symmetries), _kept_board=rules.new_board())
        written = [function for function in (rules.legal, rules.apply, rules.outcome, rules.playout) if function]
        guards: list[Any] = [None] if compiled else []
        if not all(map(is_ours, Survey(*written).functions)):
            for function in written:
                may_be_stopped(function)
            if compiled:
                guards, self.constants, self._journal = [attempt, *[risk] * risks], Constants(*written), Journal()
                self.handle._journal = self._journal.address
                self.handle._again = self._callback(self._run_again, (RULES, _BOARD, int, _MOVES, int, int, int))
        for number, (name, (function, last)) in enumerate(self._entries):
            self.handle._put(name, self._address(function, number, (RULES, _BOARD, int, last), guards))

    def _address(self, function: Callable[..., int], number: int, specs: tuple[Any, ...], guards: list[Any]) -> int:
        refusal = None
        for guard in guards:
            try:
                entry = _guarded(function, guard, number, specs[-1]) if guard else _direct(function)
                address = Kernel(entry, label="the game's rules").compile_for(specs).address
            except CannotCompile as error:
                refusal = refusal or error
            else:
                self.doubt = refusal or self.doubt
                return address
        self.refusal = refusal or self.refusal
        return self._callback(lambda _, board, *rest: function(board.view(PlainArray), *rest), specs)

    def _callback(self, function: Callable[..., int], specs: tuple[Any, ...]) -> int:
        self._callbacks.append(callback := Callback(function, specs))
        return callback.address

    def _run_again(self, handle: Any, board: Board, player: int, out: Any, last: int, number: int, cause: int) -> int:
        undo(handle._journal, cause)
        function, kind = self._entries[number][1]
        return function(board, player, out if kind == _MOVES else last)


def _direct(function: Callable[..., int]) -> Callable[..., int]:
    return lambda handle, board, player, last: function(board, player, last)


def _guarded(function: Callable[..., int], guard: Any, number: int, kind: Any) -> Callable[..., int]:
    """A user's rules, which Python runs again if compiled code stops short."""

    def with_moves(handle: Any, board: Board, player: int, out: np.ndarray) -> int:
        cause, result = guard(handle._journal, function, window(board, 0, len(board)), player, out)
        return call(handle._again, handle, board, player, out, 0, number, cause) if cause else result

    def with_number(handle: Any, board: Board, player: int, last: int) -> int:
        cause, result = guard(handle._journal, function, window(board, 0, len(board)), player, last)
        return call(handle._again, handle, board, player, handle._moves, last, number, cause) if cause else result

    return with_moves if kind == _MOVES else with_number


def _entry_points(rules: Rules) -> dict[str, tuple[Callable[..., int], Any]]:
    legal, apply, outcome, quick_playout = rules.legal, rules.apply, rules.outcome, rules.playout
    moves = rules.moves

    @unchecked
    def list_moves(board: Board, player: int, out: np.ndarray) -> int:
        count = 0
        for move in range(len(out)):
            # Writing first and counting after spares a branch that could not be predicted.
            out[count] = move
            count += 1 if legal(board, player, move) else 0
        return count

    @unchecked
    def list_few_moves(board: Board, player: int, out: np.ndarray) -> int:
        """Each read of the board would wait for the write before it, so all moves are tried before any is written."""
        if len(out) < moves:
            return list_moves(board, player, out)
        count = allowed = 0
        for move in range(moves):
            allowed |= (1 if legal(board, player, move) else 0) << move
        for move in range(moves):
            out[count] = move
            count += allowed >> move & 1
        return count

    def make_move(board: Board, player: int, move: int) -> int:
        apply(board, player, move)
        result = outcome(board, player, move)
        if not 0 <= result <= ONGOING:
            raise ValueError("outcome() must return FIRST, SECOND, DRAW or ONGOING")
        return int(result)

    entries: dict[str, tuple[Callable[..., int], Any]] = {
        "_legal_moves": (list_few_moves if moves <= _FEW_MOVES else list_moves, _MOVES),
        "_play": (make_move, int),
    }
    if quick_playout is not None:
        entries["_playout"] = (lambda board, player, seed: int(quick_playout(board, player, seed)), int)
    return entries
