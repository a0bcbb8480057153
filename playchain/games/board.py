"""The interface of a turn-taking game for two players."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Board = NDArray[np.int8]

# Players, and with DRAW and ONGOING the outcomes of a move.
FIRST, SECOND = 0, 1
DRAW, ONGOING = 2, 3


@dataclass(frozen=True, kw_only=True)
class Rules:
    """A board game. Players take turns, FIRST first. All that the rules need to know is on the board.

    The functions are plain Python, and are compiled as behaviors are.
    """

    start: Sequence[int]
    """The board before the first move: whole numbers from 0 to 127."""
    moves: int
    """Moves are numbered from 0 to `moves - 1`."""
    legal: Callable[[Board, int, int], bool]
    """`legal(board, player, move)`: may the player make this move now?"""
    apply: Callable[[Board, int, int], None]
    """`apply(board, player, move)` changes the board in place."""
    outcome: Callable[[Board, int, int], int]
    """`outcome(board, player, move)`, just after that move: FIRST or SECOND for a winner, DRAW or ONGOING."""
    cells: int = 0
    """How many leading entries of the board make a learner's state. By default all."""
    marks: int = 3
    """Those entries run from 0 to `marks - 1`."""
    max_turns: int = 0
    """No game takes more moves than this. By default `moves`."""
    playout: Callable[[Board, int, int], int] | None = None
    """`playout(board, player, seed)`: a quicker way to the outcome of random play, `player` moving first."""
    players: tuple[str, str] = ("first", "second")
    move_names: Sequence[str] = ()
    """What a person types for each move. By default its number."""
    show: Callable[[Board], str] | None = None
    """The board as text."""
    why_illegal: Callable[[Board, int, int], str] | None = None
    """`why_illegal(board, player, move)`: the reason to give a person whose move is refused."""

    def __post_init__(self) -> None:
        defaults = {
            "cells": len(self.start),
            "max_turns": self.moves,
            "move_names": tuple(str(move) for move in range(self.moves)),
        }
        for name, default in defaults.items():
            if not getattr(self, name):
                object.__setattr__(self, name, default)

    def new_board(self) -> Board:
        return np.array(self.start, dtype=np.int8)
