"""A Hex game as SGF text. `playchain.interop.sgf` reads it back.

In a file, B is the player who joins top and bottom. RU gives the opening rule, and FC[W] says that this player is
shown as White, so that a game comes back as it was and other programs still read it.
"""

import re

from playchain.games.board import FIRST, SECOND
from playchain.games.hex_game import FORFEIT, RESIGN, HexGame
from playchain.version import __version__

HEX = "11"
TAGS = ("B", "W")
MOVES_IN_A_LINE = 12


def write_sgf(game: HexGame) -> str:
    names = ["swap-pieces" if turn.move == game.position.swap else game.name(turn.move) for turn in game.history]
    moves = [f";{TAGS[turn.player]}[{name}]" for turn, name in zip(game.history, names, strict=True)]
    lines = ["".join(moves[at : at + MOVES_IN_A_LINE]) for at in range(0, len(moves), MOVES_IN_A_LINE)]
    return "\n".join([f"(;{_root(game)}", *lines]) + ")\n"


def _root(game: HexGame) -> str:
    start = game.history[0].before if game.history else game.position
    root = f"FF[4]GM[{HEX}]CA[UTF-8]AP[playchain:{__version__}]SZ[{game.size}]RU[{game.opening_rule}]"
    root += "FC[W]" if game.colours[FIRST] == "white" else ""
    root += "".join(f"P{tag}[{_escaped(name)}]" for tag, name in zip(TAGS, game.names, strict=True) if name)
    if (winner := game.winner) is not None:
        how = {RESIGN: "R", FORFEIT: "F"}[game.history[-1].move] if game.conceded else ""
        root += f"RE[{TAGS[winner]}+{how}]"
    for player, tag in enumerate(TAGS):
        if stones := start.stones(player):
            root += f"A{tag}" + "".join(f"[{game.name(cell)}]" for cell in stones)
    return root + ("PL[W]" if start.player == SECOND else "")


def _escaped(text: str) -> str:
    return re.sub(r"([\\\]])", r"\\\1", text)
