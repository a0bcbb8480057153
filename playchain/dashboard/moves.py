"""A match of a matrix game, as `<pc-moves>` draws it."""

from collections.abc import Sequence
from typing import Any

from playchain.episodes.stepping import Episode
from playchain.games.game import Game

MAX_ROUNDS_SHOWN = 200


def strip(
    game: Game, names: Sequence[str], histories: Sequence[Any], scores: Sequence[float], length: int = 0
) -> dict[str, Any]:
    """All by side. Of a long match it holds the last rounds. `length` leaves room for those still to come."""
    played = len(histories[0])
    first = max(played - MAX_ROUNDS_SHOWN, 0)
    sides = [
        {"name": names[side], "score": scores[side], "actions": game.actions[side], "moves": list(moves[first:])}
        for side, moves in enumerate(histories)
    ]
    return {"sides": sides, "first": first, "played": played, "slots": min(max(length, played), MAX_ROUNDS_SHOWN)}


def strip_of(episode: Episode) -> dict[str, Any]:
    settings = episode.game.settings
    length = 0 if settings["end_probability"] else settings["episode_length"]
    return strip(episode.game, episode.names, [episode.history(side) for side in range(2)], episode.scores, length)
