"""Tic-tac-toe. Cells are numbered 0 to 8 in reading order, and hold 0 for empty, 1 for X and 2 for O."""

from playchain.games.board import DRAW, ONGOING, Board, Rules, board_game

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


def legal(board: Board, player: int, cell: int) -> bool:
    return bool(board[cell] == 0)


def apply(board: Board, player: int, cell: int) -> None:
    board[cell] = player + 1


def outcome(board: Board, player: int, cell: int) -> int:
    # The marks 1 and 2 share no bit, so only three of a kind leave one. That takes no branch to mispredict.
    won = empty = 0
    for first, second, third in LINES:
        won |= board[first] & board[second] & board[third]
    for place in range(9):
        empty |= board[place] == 0
    return player if won else ONGOING if empty else DRAW


def show(board: Board) -> str:
    marks = [f" {'?XO'[mark] if mark else cell} " for cell, mark in enumerate(board)]
    return "\n---+---+---\n".join("|".join(marks[row : row + 3]) for row in (0, 3, 6))


def why_illegal(board: Board, player: int, cell: int) -> str:
    return f"cell {cell} is taken"


@board_game
def tictactoe() -> Rules:
    """Three in a row on a 3 by 3 board."""
    return Rules(
        start=[0] * 9,
        moves=9,
        legal=legal,
        apply=apply,
        outcome=outcome,
        players=("X", "O"),
        show=show,
        why_illegal=why_illegal,
    )
