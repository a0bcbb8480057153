"""An episode advanced a round at a time, with moves from outside if wanted."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from playchain.chain.records import NO_MOVE, START, TURN, payoff
from playchain.episodes.arena import Arena
from playchain.episodes.batches import Played, collect_seats
from playchain.episodes.board import offer_moves
from playchain.episodes.passes import agent_in, end_episode, ends, run_all, run_pass, sit, take_seats
from playchain.episodes.scenes import scene_of, set_scene
from playchain.errors import InputError, suggest
from playchain.games.board import BoardGame
from playchain.native import call
from playchain.search.thinker import Thinker


@dataclass(frozen=True)
class Turn:
    """What one side did in one pass."""

    chain: tuple[str, ...]
    """As it ran. Empty if a board game's move was supplied."""
    fields: dict[str, Any]
    """The agent's numbers after the pass."""
    move: str | None = None
    meant: str | None = None
    payoff: float = 0.0


@dataclass(frozen=True)
class Round:
    number: int
    turns: tuple[Turn | None, ...]
    """By side. In a board game only one side has a turn."""


class Episode:
    """It runs the pieces of the same loop as any other episode, and so gives the same result."""

    played: Played
    """Where a scheduled episode's result goes."""

    def __init__(self, arena: Arena, pair: tuple[int, ...], key: int, *, scheduled: bool) -> None:
        """`pair` has the individual in each seat, however many the game has."""
        self._sides = range(len(pair))
        self._arena, self._group, self._key, self.scheduled = arena, pair, key, scheduled
        self.driver: Any = None
        """The Driver that began it."""
        self.listeners: dict[str, Callable[[], None]] = {}
        """Called, in order, once it is over."""
        self.game, self._population = arena.game, arena.population
        self.entrants = tuple(self._population.blueprint(individual).entrant for individual in pair)
        self.names = tuple(entrant.name for entrant in self.entrants)
        self.rounds: list[Round] = []
        self.ending: Round | None = None
        """The end pass, in which the last reward is learned from."""
        self.abandoned = self.finishing = self._was_set_up = False
        with arena.explaining():
            self._take_seats()
            run_all(arena.record, len(pair), START)

    def __getstate__(self) -> dict[str, Any]:
        searching = [] if self.over or self.abandoned else [side for side in self._sides if self._searches(side)]
        if searching and self._was_set_up:
            raise InputError("a search cannot be copied in a game that began from a set-up position.")
        return vars(self) | {"searching": searching}

    def __setstate__(self, state: dict[str, Any]) -> None:
        searching = state.pop("searching")
        vars(self).update(state)
        if searching:
            self._search_again(searching)
        for side, seat in enumerate(self._arena.seats if not (self.over or self.abandoned) else ()):
            sit(seat, self.me(side)._address)

    @property
    def over(self) -> bool:
        return bool(self._arena.record.over)

    @property
    def scores(self) -> tuple[float, ...]:
        return tuple(seat.score for seat in self._arena.seats)

    @property
    def moves(self) -> tuple[str, ...]:
        return tuple(self.game.moves_as_text(self._arena.history(side).tolist(), side) for side in self._sides)

    @property
    def to_move(self) -> int | None:
        """In a board game, the side whose turn it is."""
        return self._arena.record.turn % 2 if isinstance(self.game, BoardGame) and not self.over else None

    @property
    def board(self) -> np.ndarray:
        return np.array(self._arena.seats[0].board)

    @property
    def winner(self) -> int | None:
        """The side that has won a board game."""
        return next((side for side, seat in enumerate(self._arena.seats) if seat.result > 0), None)

    @property
    def rounds_played(self) -> int:
        return len(self.rounds)

    def history(self, side: int) -> np.ndarray:
        """A side's moves so far, by number."""
        return self._arena.history(side)

    def legal(self, side: int) -> list[int]:
        seat = self._arena.seats[side]
        return list(seat._legal[: seat._legal_count])

    def chain(self, side: int) -> tuple[str, ...]:
        """The chain as it stands: the one that the next pass will run."""
        return tuple(self._population.blueprint(self._group[side]).kind.names(self.me(side)._chain))

    def me(self, side: int) -> Any:
        """A side's record, with its fields as attributes."""
        return self._population.me(self._group[side], int(self._population.types[self._group[-1 - side]]))

    def advance(self, move: int | str | tuple[Any, ...] | None = None, *, side: int | None = None) -> Round:
        """Play one round. A `move`, by name or number, is made for a side in place of what its chain would choose.

        That side is by default the one to move, or else a person's, or else the first. A tuple has a move, or None,
        for each side.
        """
        self._get_ready()
        playing = self._sides if self.to_move is None else (self.to_move,)
        people = [each for each in playing if self._group[each] == self._population.outsider]
        side = (people or playing)[0] if side is None else side
        if side not in self._sides or (isinstance(move, tuple) and len(move) > len(self._sides)):
            raise InputError(f"{self.game.name} has the sides 0 to {self._sides[-1]}.")
        supplied = [NO_MOVE for _ in self._sides]
        for each, given in enumerate(move) if isinstance(move, tuple) else [(side, move)]:
            if given is not None:
                supplied[each] = self.move_number(given, each)
        if any(supplied[each] == NO_MOVE for each in people):
            raise InputError("it is a person's turn: supply the move.")
        on_board = self.to_move is not None
        chains = [() if on_board and supplied[each] != NO_MOVE else self.chain(each) for each in self._sides]
        with self._arena.explaining():
            self._play_round(supplied)
        turns = tuple(self._turn(each, chains[each]) if each in playing else None for each in self._sides)
        self.rounds.append(Round(self._round_number(), turns))
        if self.over:
            self._end()
        return self.rounds[-1]

    def set_up(self, board: np.ndarray, to_move: int, recent: tuple[int, ...] = ()) -> None:
        """Go on from any unfinished position of a board game. Of past moves, the mover sees only the `recent` two."""
        seats, self._was_set_up = self._arena.seats, True
        seats[0].board[:] = board
        self._arena.record.turn = to_move
        for seat in seats:
            seat.round = seat._seen = 0
        mover = agent_in(seats[to_move])
        mover.my_last, mover.their_last = (NO_MOVE, NO_MOVE, *recent)[-2:]
        self._arena.record.last_moves[[to_move, 1 - to_move]] = mover.my_last, mover.their_last
        offer_moves(seats[to_move], seats[1 - to_move])

    def follow_steps(self) -> None:
        """Go on with the agents' code as it is now compiled."""
        for seat in self._arena.seats:
            seat._step = self._population.blueprint(seat._individual).record.step

    def finish(self) -> None:
        while not self.over:
            self.advance()

    def collect(self) -> None:
        collect_seats(self._arena.record, self.played, 0)

    def move_number(self, move: int | str, side: int) -> int:
        """Raises InputError with the reason, unless the side may make this move now."""
        if self.to_move not in (None, side):
            raise InputError("it is not that side's turn.")
        names = [name.lower() for name in self.game.actions[side]]
        typed = move.strip().lower() if isinstance(move, str) else None
        number = names.index(typed) if typed in names else move
        if not isinstance(number, int | np.integer) or not 0 <= number < len(names):
            raise InputError(f'"{move}" is not a move.{suggest(move, names) if len(names) <= 12 else ""}')
        if number not in self.legal(side):
            explain = self.game.rules.why_illegal if isinstance(self.game, BoardGame) else None
            reason = explain(self.board, side, int(number)) if explain else f"{names[number]} is not legal now"
            raise InputError(reason.rstrip(".") + ".")
        return int(number)

    def _get_ready(self) -> None:
        if self.over or self.abandoned:
            raise InputError("this episode is over." if self.over else "the model has moved on from this episode.")
        if self.driver:
            self.driver.get_ready()

    def _round_number(self) -> int:
        return len(self.rounds)

    def _take_seats(self) -> None:
        arena = self._arena
        for seat, individual in zip(arena.seats, self._group, strict=True):
            seat._individual = individual
        take_seats(arena.record, len(arena.seats), self._key)
        for seat in arena.seats:
            seat.traced = True
        arena.family.prepare(arena.record, arena.seats[0], arena.seats[-1], self._key)

    def _play_round(self, supplied: list[int]) -> None:
        for seat, move in zip(self._arena.seats, supplied, strict=True):
            seat._supplied = move
        record = self._arena.record
        self._arena.family.advance(record, *ends(record, len(supplied)), supplied[0], supplied[-1])

    def _searches(self, side: int) -> bool:
        owned = self._population.resources(self._group[side])
        return any(isinstance(item, Thinker) for resources in owned for item in resources.values())

    def _search_again(self, sides: list[int]) -> None:
        """A search's tree is not copied. It follows from the seed and the positions, so it is grown again."""
        arena = self._arena
        scene, memory = scene_of(arena), self._population.memory.copy()
        self._take_seats()
        for side in sides:
            run_pass(agent_in(arena.seats[side]), arena.seats[side], START)
        for past in self.rounds:
            sides_turns = zip(self.game.actions, past.turns, strict=True)
            moves = [names.index(str(turn.move)) if turn else NO_MOVE for names, turn in sides_turns]
            for side in sides:
                if (turn := past.turns[side]) and turn.chain:
                    call(arena.seats[side]._step, agent_in(arena.seats[side]), arena.seats[side], TURN)
            self._play_round(moves)
        self._population.memory[:] = memory
        set_scene(arena, scene)

    def _numbers(self, side: int) -> dict[str, Any]:
        me = self.me(side)
        values = {name: getattr(me, name) for name in me._layout.members if not name.startswith("_")}
        return {name: value for name, value in values.items() if not isinstance(value, np.ndarray)}

    def _turn(self, side: int, chain: tuple[str, ...]) -> Turn:
        seat, names = self._arena.seats[side], self.game.actions[side]
        agent = agent_in(seat)
        if agent.move < 0:
            return Turn(chain, self._numbers(side), "resign", "resign")
        paid = 0.0 if isinstance(self.game, BoardGame) else payoff(seat)
        return Turn(chain, self._numbers(side), names[agent.my_last], names[agent.meant], paid)

    def _end(self) -> None:
        chains = list(map(self.chain, self._sides))
        with self._arena.explaining():
            end_episode(self._arena.record, len(chains))
        self.ending = Round(self.rounds_played, tuple(Turn(chains[side], self._numbers(side)) for side in self._sides))
        for listener in self.listeners.values():
            listener()
