"""Hex games in SGF, as HexGui, Little Golem and `playchain.games.hex_record` write it."""

import re
from pathlib import Path

from playchain.errors import InputError
from playchain.files import describe, read_text, write_atomically
from playchain.games.board import FIRST, SECOND
from playchain.games.hex import OPENING_RULES
from playchain.games.hex_game import PASS, SWAP_SIDES, HexGame, parse_cell
from playchain.games.hex_record import HEX, TAGS, write_sgf
from playchain.interop.sgf_syntax import Node, main_line

__all__ = ["load_sgf", "read_sgf", "save_sgf", "write_sgf"]


def load_sgf(path: Path | str) -> HexGame:
    return read_sgf(read_text(path), str(path))


def save_sgf(game: HexGame, path: Path | str) -> None:
    try:
        write_atomically(path, write_sgf(game))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot write it: {describe(error)}.") from None


def read_sgf(text: str, name: str = "the SGF text") -> HexGame:
    """The main line of the first game. Stones that are set up rather than played cannot be undone."""
    nodes = main_line(text, name)
    node = nodes[0]
    moves = [(tag, value) for each in nodes for tag in TAGS for value in each.properties.get(tag, ())]
    try:
        tags = _tags(node, moves)
        game = _new_game(node)
        stated_rule = game.opening_rule
        # Other programs do not say whether a swap was allowed.
        if stated_rule == "free":
            game.set_opening_rule("swap")
        for node in nodes:
            _set_up(game, node, tags)
            _play(game, node, tags, moves_twice=[tag for tag, _ in moves[1:3]] == [tags[SECOND]] * 2)
    except InputError as error:
        raise InputError(f"{name}:{node.line}: {error}") from None
    if not any(turn.move in (SWAP_SIDES, game.position.swap) for turn in game.history):
        game.set_opening_rule(stated_rule)
    return game


def _first(node: Node, key: str, default: str = "") -> str:
    return node.properties.get(key, [default])[0].strip()


def _tags(root: Node, moves: list[tuple[str, str]]) -> tuple[str, str]:
    """The tags of the first and the second player's moves. Little Golem has no GM, and tags the first mover W."""
    kind = _first(root, "GM")
    by_letters = bool(moves) and re.fullmatch(r"[a-z]{2}", moves[0][1].strip()) is not None
    if kind not in ("", HEX) or (not kind and by_letters and moves[0][0] == "B"):
        raise InputError(f"this is a record of another game than Hex, which has GM[{HEX}]")
    little_golem = by_letters and moves[0][0] == "W" and (not kind or "littlegolem" in _first(root, "SO"))
    return ("W", "B") if little_golem else TAGS


def _new_game(root: Node) -> HexGame:
    sides = re.fullmatch(r"([0-9]{1,4})(?::([0-9]{1,4}))?", _first(root, "SZ", "11").replace(" ", ""))
    if not sides:
        raise InputError(f"SZ[{_first(root, 'SZ')[:20]}] is not a board size")
    if sides[2] and int(sides[1]) != int(sides[2]):
        raise InputError(f"the board is {sides[1]} by {sides[2]}, and only boards with equal sides are played here")
    rule = _first(root, "RU") if _first(root, "RU") in OPENING_RULES else "free"
    game = HexGame(int(sides[1]), rule, first_colour="white" if _first(root, "FC") == "W" else "black")
    game.names = (_first(root, "PB"), _first(root, "PW"))
    return game


def _cell(size: int, value: str) -> int:
    if letters := re.fullmatch(r"([a-z])([a-z])", value.strip().lower()):
        value = f"{letters[1]}{ord(letters[2]) - ord('a') + 1}"
    return parse_cell(size, value)


def _cells(size: int, value: str) -> list[int]:
    """One cell, or every cell between two corners."""
    corners = [divmod(_cell(size, corner), size) for corner in value.split(":", 1)]
    rows, columns = (range(min(ends), max(ends) + 1) for ends in zip(*corners, strict=True))
    return [row * size + column for row in rows for column in columns]


def _set_up(game: HexGame, node: Node, tags: tuple[str, str]) -> None:
    stones: dict[int, int | None] = {}
    for key, owner in ((f"A{tags[FIRST]}", FIRST), (f"A{tags[SECOND]}", SECOND), ("AE", None)):
        for cell in (
            cell for value in node.properties.get(key, ()) if value.strip() for cell in _cells(game.size, value)
        ):
            if stones.setdefault(cell, owner) != owner:
                raise InputError(f"{game.name(cell)} is set up twice")
    turn = _first(node, "PL")[:1].upper()
    if turn and turn not in tags:
        raise InputError(f"PL must be B or W, not {turn!r}")
    to_move = tags.index(turn) if turn else game.to_move
    if stones or (to_move != game.to_move and not game.history):
        game.set_up(stones, to_move)
    elif to_move != game.to_move:
        game.play(PASS, game.to_move)


def _play(game: HexGame, node: Node, tags: tuple[str, str], moves_twice: bool) -> None:
    played = [(player, value) for player, tag in enumerate(tags) for value in node.properties.get(tag, ())]
    if len(played) > 1:
        raise InputError('a node has two moves: is a ";" missing?')
    for player, value in played:
        word = value.strip().lower() or "pass"
        if word in ("swap", "swap-pieces"):
            # If the second player moves again at once, the board stayed as it was, whatever the word.
            stays = moves_twice or (word == "swap" and tags == TAGS)
            game.play(SWAP_SIDES if stays else game.position.swap, player)
        else:
            game.play(word if word in ("swap-sides", "pass", "resign", "forfeit") else _cell(game.size, word), player)
