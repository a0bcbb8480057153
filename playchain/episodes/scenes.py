"""Where an arena's episode stands, as plain values with no address in them, so that an arena can be copied."""

import copyreg
from typing import Any, NamedTuple

import numpy as np

from playchain.episodes.arena import Arena
from playchain.episodes.population import Population
from playchain.games.board import BoardGame
from playchain.games.game import Game
from playchain.games.native_rules import NativeRules
from playchain.native import ArrayOf, Struct

_ADDRESSES: tuple[str, ...] = (
    "first_seat",
    "second_seat",
    "play",
    "clock",
    "payoffs",
    "watch",
    "watched",
    "specialised",
)
_ADDRESSES += ("_step", "_rules", "_payoffs", "_rates_out", "_journal", "_agent", "_habitat", "_role")


class Scene(NamedTuple):
    numbers: list[dict[str, Any]]
    """Of the arena's record, and then of each seat."""
    histories: list[np.ndarray]
    legal: list[np.ndarray]
    board: np.ndarray | None
    last_moves: np.ndarray
    paid: np.ndarray


def scene_of(arena: Arena) -> Scene:
    return Scene(
        numbers=[numbers_of(record) for record in (arena.record, *arena.seats)],
        histories=[np.array(arena.history(side)) for side in range(len(arena.seats))],
        legal=[np.array(seat._legal) for seat in arena.seats],
        board=np.array(arena.seats[0].board) if arena.rules else None,
        last_moves=np.array(arena.record.last_moves),
        paid=np.array(arena.seats[0]._paid),
    )


def set_scene(arena: Arena, scene: Scene) -> None:
    for record, numbers in zip((arena.record, *arena.seats), scene.numbers, strict=True):
        for name, value in numbers.items():
            record._put(name, value)
    for seat, history, legal in zip(arena.seats, scene.histories, scene.legal, strict=True):
        seat._mine[: len(history)], seat._legal[:] = history, legal
        seat._step = arena.population.blueprint(seat._individual).record.step
    arena.record.last_moves[:], arena.seats[0]._paid[:] = scene.last_moves, scene.paid
    if scene.board is not None:
        arena.seats[0].board[:] = scene.board


def numbers_of(record: Struct) -> dict[str, Any]:
    return {
        name: getattr(record, name)
        for name, member in record._layout.members.items()
        if not isinstance(member.type, ArrayOf) and name not in _ADDRESSES
    }


def _arena_at(scene: Scene, game: Game, population: Population, compiled: bool, risks: bool) -> Arena:
    rules = NativeRules(game.rules, compiled=compiled, risks=risks) if isinstance(game, BoardGame) else None
    arena = Arena(game, population, compiled=compiled, rules=rules)
    set_scene(arena, scene)
    return arena


def _reduced(arena: Arena) -> Any:
    risks = bool(arena.rules and arena.rules.doubt)
    return _arena_at, (scene_of(arena), arena.game, arena.population, arena.compiled, risks)


copyreg.pickle(Arena, _reduced)
