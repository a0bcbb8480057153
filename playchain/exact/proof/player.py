"""An agent's own behaviors, run in Python on a copy of the agent, to learn all that it might do in a position."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, partial
from itertools import islice
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from playchain.base.files import short_path
from playchain.chain import order
from playchain.chain.blueprint import Entrant
from playchain.chain.records import END, NO_MOVE, PAST_MOVES, RESIGN, START, TURN, UNLIMITED
from playchain.errors import BehaviorError
from playchain.exact.chances import Dice, Refusal, Unlistable, every_way, settled
from playchain.exact.proof.tree import NotProvable, Position
from playchain.games.board import DRAW, BoardGame
from playchain.games.native_rules import NativeRules
from playchain.games.symmetry import standard_symmetry
from playchain.learning.q_table import VALUES, is_indexed
from playchain.learning.rows import row_of_board
from playchain.native import PlainArray

_BEYOND_THE_BOARD = ("my_moves", "their_moves", "episode", "score", "their_score")
_WAYS_CHECKED_AGAIN = 8
_CHAIN = "_chain"

Memory = tuple[Any, ...]
"""The chain, and then each field that lasts for the episode. An array is its bytes."""


_unpacked = lru_cache(order.unpacked)


class _Way(NamedTuple):
    move: int
    written: tuple[tuple[int, Any], ...]
    """Places in the memory, with their new values."""


class _Known(NamedTuple):
    memory: Memory
    read: set[int]
    """Any other memory that agrees in these places gives the same ways."""
    ways: dict[_Way, Fraction]
    first_ways: list[tuple[_Way, Fraction]]


class Player:
    def __init__(self, entrant: Entrant, game: BoardGame, side: int, lasting: Mapping[str, Any]) -> None:
        """`lasting` holds its globals, and a copy of each field that outlives an episode."""
        self.entrant, self.kind, self.game, self.side = entrant, entrant.kind, game, side
        self.brief = [_CHAIN, *(name for name in self.kind.fields if name not in self.kind.lasting_fields)]
        self.places = {name: place for place, name in enumerate(self.brief)}
        self.arrays = {name: lasting[name] for name in self.brief if name in entrant.shapes}
        self.fresh: Memory = (self.kind.packed_chain, *(_frozen(lasting[name]) for name in self.brief[1:]))
        self.lasting = {name: value for name, value in lasting.items() if name not in self.places}
        self.spare_ways = UNLIMITED
        """How many more may be listed, besides one for each position."""
        readers = [item for item in self.kind.behaviors if "legal" in item.names_used]
        self._best_first = self.kind.is_bundled and is_indexed(entrant) and all(VALUES in it.fields for it in readers)
        """The order of the legal moves changes none of their chances, and this one spares draws among lesser moves."""
        self._native = NativeRules(game.rules)
        self._known: dict[tuple[int, int], tuple[Position, list[_Known]]] = {}
        self._turned: dict[tuple[bytes, int], Position] = {}

    def ways(self, phase: int, position: Position, memory: Memory) -> dict[tuple[int, Memory], Fraction]:
        """The chance of each move that one pass can end in, together with the memory that it leaves."""
        if not (self.entrant.turned and phase == TURN):
            return self._ways(phase, position, memory)
        board, rules = np.frombuffer(position.board, dtype=np.int8), self.game.rules
        symmetry = standard_symmetry(rules.symmetries, board, rules.cells)
        real = {symmetry.moves[move]: move for move in position.after}
        seen = position._replace(board=symmetry.turned(board).tobytes(), after=dict.fromkeys(sorted(real), 0))
        ways = self._ways(phase, self._turned.setdefault((seen.board, seen.turn), seen), memory)
        return {(real.get(move, move), after): chance for (move, after), chance in ways.items()}

    def _ways(self, phase: int, position: Position, memory: Memory) -> dict[tuple[int, Memory], Fraction]:
        known = self._known.setdefault((phase, id(position)), (position, []))[1]
        found = next((item for item in known if all(item.memory[at] == memory[at] for at in item.read)), None)
        if found is None:
            read: set[int] = set()
            listed = list(islice(self._every_way(phase, position, memory, read), self.spare_ways + 2))
            self.spare_ways -= len(listed) - 1
            if self.spare_ways < 0:
                raise NotProvable(
                    f'the game is large, and "{self.entrant.name}" leaves too many moves to chance for its games to be '
                    "walked, as a learner does in positions that it has not met."
                )
            summed: dict[_Way, Fraction] = {}
            for way, chance in listed:
                summed[way] = summed[way] + chance if way in summed else chance
            known.append(found := _Known(memory, read, summed, listed[:_WAYS_CHECKED_AGAIN]))
        ways: dict[tuple[int, Memory], Fraction] = {}
        for way, chance in found.ways.items():
            after = list(memory)
            for place, value in way.written:
                after[place] = value
            key = way.move, tuple(after)
            ways[key] = ways[key] + chance if key in ways else chance
        return ways

    def check_steady(self) -> None:
        """Ask everything again, now that the agent has seen every game."""
        for (phase, _), (position, known) in self._known.items():
            for item in known if phase != END else ():
                again = islice(self._every_way(phase, position, item.memory, set()), _WAYS_CHECKED_AGAIN)
                if list(again) != item.first_ways:
                    raise self._refused(
                        "it chose differently when it met a position again, so it learns as it plays "
                        "or has random numbers that are not me's"
                    )

    def close(self) -> None:
        for name in self.kind.resources:
            if callable(close := getattr(self.lasting.get(name), "close", None)):
                close()

    def _every_way(
        self, phase: int, position: Position, memory: Memory, read: set[int]
    ) -> Iterator[tuple[_Way, Fraction]]:
        ctx = _Context(self.game, self._native.handle, self.side, phase, position)
        if self._best_first and phase == TURN:
            values = self.lasting[VALUES][row_of_board(SimpleNamespace(**self.lasting), ctx)].tolist()
            ctx.legal = np.array(sorted(position.after, key=lambda move: -values[move])).view(PlainArray)
        try:
            yield from every_way(partial(self._run_pass, ctx, memory, read))
        except Unlistable:
            raise self._refused("its random numbers can fall in too many ways to list") from None
        except Refusal as refusal:
            raise self._refused(str(refusal)) from None

    def _run_pass(self, ctx: "_Context", memory: Memory, read: set[int], dice: Dice) -> _Way:
        me = _Me(self, memory, read, dice)
        for code in _unpacked(me._chain):
            behavior = self.kind.behaviors[code - 1]
            if behavior.passes & ctx.phase:
                try:
                    behavior.function(me, ctx)
                except Exception as error:
                    dice.refuse_if_at_fault(error)
                    raise self._failure(behavior, ctx, f"{type(error).__name__}: {error}") from error
        if ctx.phase == TURN and me.move != RESIGN and me.move not in ctx.position.after:
            cause = "no move was set" if me.move == NO_MOVE else f"{me.move} is not a legal move"
            raise self._failure(behavior, ctx, cause)
        own = vars(me)
        written = tuple([(place, _frozen(own[name])) for name, place in self.places.items() if name in own])
        return _Way(int(me.move) if ctx.phase == TURN else NO_MOVE, written)

    def _refused(self, reason: str) -> NotProvable:
        return NotProvable(f'the choice of "{self.entrant.name}" cannot be worked out from the board alone: {reason}.')

    def _failure(self, behavior: Any, ctx: "_Context", cause: str) -> BehaviorError:
        return BehaviorError(
            f'{short_path(behavior.file)}:{behavior.line}: "{behavior.name}" failed for agent "{self.entrant.name}" '
            f"on the board {list(ctx.position.board)}: {cause.rstrip('.')}."
        )


class _Me:
    """`me` for one pass. It notes which parts of the memory are read before they are written."""

    _chain: int

    def __init__(self, player: Player, memory: Memory, read: set[int], dice: Dice) -> None:
        own = vars(self)
        own.update(player.lasting, _player=player, _memory=memory, _read=read, move=NO_MOVE)
        own.update(random=dice.random, chance=dice.chance, pick=dice.pick)

    def __getattr__(self, name: str) -> Any:
        player = self._player
        if name in player.places:
            self._read.add(player.places[name])
            value, like = self._memory[player.places[name]], player.arrays.get(name)
            if like is not None:
                value = np.frombuffer(value, like.dtype).reshape(like.shape).copy().view(PlainArray)
        elif name in player.kind.resources:
            value = player.lasting[name] = player.kind.resources[name](self, player.game)
        elif name in PAST_MOVES:
            raise Refusal(f"it reads me.{name}")
        else:
            raise AttributeError(player.kind.layout.no_such(name))
        vars(self)[name] = value
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        player, value = self._player, settled(value)
        if name != "move" and name not in player.places:
            if name not in player.kind.lasting_fields and name not in player.kind.rates:
                raise AttributeError(player.kind.layout.not_writable(name))
            if value != player.lasting[name]:
                raise Refusal(f"it changes {name}, which lasts from game to game")
        vars(self)[name] = value

    def attach(self, name: str, before: str | None = None, after: str | None = None) -> None:
        codes = self._player.kind.codes
        self._chain = order.inserted(self._chain, *(codes[word] if word else 0 for word in (name, before, after)))

    def detach(self, name: str) -> None:
        self._chain = order.without(self._chain, self._player.kind.codes[name])

    def attached(self, name: str) -> bool:
        return order.place_of(self._chain, self._player.kind.codes[name]) >= 0


class _Context:
    """`ctx`, with only what follows from the position."""

    def __init__(self, game: BoardGame, handle: Any, side: int, phase: int, position: Position) -> None:
        self.phase, self.position, self.side, self.rules = phase, position, side, handle
        self.board = np.frombuffer(position.board, dtype=np.int8).view(PlainArray)
        self.legal = np.array(list(position.after) if position.turn % 2 == side else [], np.int64).view(PlainArray)
        self.round, self.length = (position.turn + 1 - side) // 2, (game.rules.max_turns + 1) // 2
        self.actions, self.noise = game.rules.moves, 0.0
        self.starting, self.ending, self.terminal = phase == START, phase == END, phase == END
        self.result = 0 if not self.terminal or position.outcome == DRAW else 1 if position.outcome == side else -1

    def __getattr__(self, name: str) -> Any:
        if name in _BEYOND_THE_BOARD:
            raise Refusal(f"it reads ctx.{name}")
        raise AttributeError(f'ctx has no "{name}" in a board game')


def _frozen(value: Any) -> Any:
    return value.tobytes() if isinstance(value, np.ndarray) else value
