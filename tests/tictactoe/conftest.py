import pytest

NIM = """
from playchain import ONGOING, Rules, board_game

def legal(board, player, move):
    return move < board[0]

def apply(board, player, move):
    board[0] -= move + 1

def outcome(board, player, move):
    return ONGOING if board[0] else 1 - player

@board_game(globals={"stones": 21})
def nim(stones):
    return Rules(start=[stones], moves=3, legal=legal, apply=apply, outcome=outcome,
                 marks=stones + 1, max_turns=stones, move_names=("1", "2", "3"))
"""


@pytest.fixture
def nim(write):
    """Take one to three stones, and whoever takes the last loses. Call it to change some of the file's text."""

    def nim(old="", new=""):
        assert old in NIM
        write("games/nim.py", NIM.replace(old, new))

    nim()
    return nim
