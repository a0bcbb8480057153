"""Tic-tac-toe written again as simply as possible, on strings, for tests to compare with."""

from fractions import Fraction
from functools import cache

EMPTY = "0" * 9
LINES = ("012", "345", "678", "036", "147", "258", "048", "246")


@cache
def winner(board):
    """The mark "1" or "2", "draw", or None while the game goes on."""
    for line in LINES:
        marks = {board[int(cell)] for cell in line}
        if len(marks) == 1 and marks != {"0"}:
            return marks.pop()
    return None if "0" in board else "draw"


def mover(board):
    return "1" if board.count("0") % 2 else "2"


def moves(board):
    return [cell for cell in range(9) if board[cell] == "0"]


def after(board, *cells):
    for cell in map(int, cells):
        board = board[:cell] + mover(board) + board[cell + 1 :]
    return board


@cache
def reachable(board=EMPTY):
    following = [] if winner(board) else [reachable(after(board, cell)) for cell in moves(board)]
    return frozenset({board}).union(*following)


@cache
def move_value(board, cell, depth=99):
    child = after(board, cell)
    if winner(child) or depth == 1:
        return 10 if winner(child) == mover(board) else 0
    value = -max(move_value(child, reply, depth - 1) for reply in moves(child))
    return value - (value > 0) + (value < 0)


def chances(policy, mark):
    """Of a win, a draw and a loss against random. `policy(board)` gives each move's chance."""

    @cache
    def at(board):
        if result := winner(board):
            return int(result == mark), int(result == "draw"), int(result not in (mark, "draw"))
        shares = policy(board) if mover(board) == mark else evenly(moves(board))
        return tuple(sum(share * at(after(board, cell))[i] for cell, share in shares.items()) for i in range(3))

    return at(EMPTY)


def evenly(cells):
    return dict.fromkeys(cells, Fraction(1, len(cells)))
