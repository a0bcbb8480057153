"""The place where episodes are played, one at a time: the seats, their buffers and a game's loop."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from playchain.chain.records import SEAT
from playchain.episodes.batches import Played, play_batch
from playchain.episodes.board import BOARD
from playchain.episodes.failures import explained, name_culprit
from playchain.episodes.matrix import GROUP, MATRIX
from playchain.episodes.passes import ARENA, PLAY_ARGUMENTS, episode_player
from playchain.episodes.population import Population
from playchain.episodes.rows import counts_outcomes
from playchain.errors import PlaychainError
from playchain.games.board import REWARDS, BoardGame
from playchain.games.game import Game
from playchain.games.matrix import MAX_ROUNDS, MatrixGame
from playchain.games.native_payoffs import NativePayoffs
from playchain.games.native_rules import NativeRules
from playchain.games.stage import StageGame
from playchain.native import Callback, Kernel
from playchain.native.arrays import as_plain
from playchain.native.attempts import Journal
from playchain.native.stopping import Stopped
from playchain.native.structs import WORD

MAX_MOVES_HELD = 2 * MAX_ROUNDS
"""Of one match, over all seats."""
FAMILIES = {StageGame.family: MATRIX, BoardGame.family: BOARD}
_PLAYERS = {
    family: Kernel(episode_player(family, seats), checked=False, from_the_end=False, label="the episode loop")
    for family, seats in ((MATRIX, 2), (GROUP, 0), (BOARD, 2))
}
_CLOCK = Callback(time.perf_counter_ns, ())
# The smallest number that a stream draws is 2 ** -53, so no drawn length is longer than this many times the mean.
_LONGEST_IN_MEANS = 53 * math.log(2)
_PAGE = 4096
_BYTES_NEARBY = 8192


class Arena:
    """`record` is the arena as a schedule's own kernels take it."""

    def __init__(self, game: Game, population: Population, *, compiled: bool, rules: NativeRules | None = None) -> None:
        self.game, self.population, self.compiled, self.rules = game, population, compiled, rules
        self.family = _family_of(game.family, game.seats)
        self._used = ARENA.size + game.seats * SEAT.size
        self._memory = _own_pages(self._used + _BYTES_NEARBY)
        self.record: Any = ARENA.at(self._memory.ctypes.data)
        record, first_seat = self.record, self.record._address + ARENA.size
        self.seats: tuple[Any, ...] = tuple(SEAT.at(first_seat + side * SEAT.size) for side in range(game.seats))
        vars(record).update(_seats=self.seats, _memory=self._memory)
        record.seats, record.first_seat, record.symmetric, record.tallies = game.seats, first_seat, game.symmetric, True
        record.second_seat = first_seat + SEAT.size
        self._payoffs = NativePayoffs(game.seats, None, None, compiled=False)
        self.watch: Any = None
        """What `record.watch` calls after each round of a stage game."""
        guarded = compiled and not all(blueprint.kind.is_bundled for blueprint in population.blueprints)
        self._journal = Journal() if guarded else None
        if isinstance(game, StageGame):
            self._set_up_stage(game)
        elif isinstance(game, BoardGame) and rules:
            self._set_up_board(game, rules)
        record.room = min(record.longest, rounds_held(game))
        moves = self._payoffs.handle.moves
        record._put("last_moves", self._nearby(moves) if game.seats == 2 else moves)
        self.histories = np.zeros((game.seats, record.room), dtype=np.int64)
        for side, seat in enumerate(self.seats):
            seat.side, seat.players = side, game.seats
            seat.actions, seat._journal = max(map(len, game.actions)), self._journal.address if self._journal else 0
            seat._put("last_moves", record.last_moves)
            seat._put("_mine", self.histories[side])
            seat._put("_theirs", self.histories[-1 - side])
            seat._put("_legal", self._nearby(np.arange(len(game.actions[side]))))
        for name in ("addresses", "strides", "types", "keys", "totals"):
            self.record._put(name, getattr(population, name))
        self.open_with(())
        player = _PLAYERS[self.family]
        self._player = player.compile_for(PLAY_ARGUMENTS) if compiled else Callback(player.py_func, PLAY_ARGUMENTS)
        self.record.play = self._player.address

    def open_with(self, moves: Sequence[int]) -> None:
        """Begin each board game from now on with these moves."""
        self.record._put("opening", np.array(moves, dtype=np.int64))

    def time_moves(self) -> None:
        self.record.clock = _CLOCK.address

    def history(self, side: int) -> np.ndarray:
        """One side's moves in the latest episode. Of a very long match, only the last ones."""
        return self.histories[side, : self.seats[side].round - self.seats[side]._dropped]

    def blank(self, pairs: np.ndarray, repetitions: Any, steps: Any, *, keep_moves: bool = False) -> Played:
        game: Any = self.game
        count, seats, is_stage = len(pairs), game.seats, isinstance(game, StageGame)
        outcomes = game.counts if counts_outcomes(game) else (0, 0)
        rates = max(len(blueprint.kind.rates) for blueprint in self.population.blueprints)
        return Played(
            pairs=np.ascontiguousarray(pairs, dtype=np.int64),
            repetitions=np.full(count, repetitions, dtype=np.int64),
            steps=np.full(count, steps, dtype=np.int64),
            scores=np.empty((count, seats)),
            rounds=np.empty((count, seats), dtype=np.int64),
            results=np.empty((count, seats), dtype=np.int8),
            seconds=np.empty((count, seats)),
            counts=np.empty((count, *outcomes), dtype=np.int64),
            rates=np.full((count, seats, rates), np.nan),
            moves=np.zeros((count, seats, self.record.room if keep_moves else 0), dtype=np.int16),
            first_actions=np.empty((count, seats * (seats != 2 and game.two_actions)), dtype=np.int64),
            action_sums=np.empty((count, seats * (is_stage and game.numbered))),
        )

    def play(self, played: Played, episodes: np.ndarray, run_key: int) -> int:
        """Play those of the batch's episodes that are listed, in order. Returns how many that was."""
        try:
            return int(self.run(play_batch, self.record, played, episodes, run_key, played.rates.ctypes.data))
        finally:
            for seat in self.seats:
                seat._rates_out = 0

    def run(self, kernel: Kernel, *args: Any) -> Any:
        """Run a kernel on this arena's engine."""
        function = kernel.compile(*args) if self.compiled else kernel.py_func
        with self.explaining():
            return function(*args if self.compiled else map(as_plain, args))

    def bind(self, kernel: Kernel, *args: Any) -> Callable[..., Any]:
        """A kernel on this arena's engine, with its first arguments given, to be called many times."""
        return kernel.bind(*args) if self.compiled else partial(kernel.py_func, *map(as_plain, args))

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn a failure within an episode into an error that says whose it is."""
        try:
            yield
        except Exception as error:
            failure = explained(error, self.game, self.population, self.record, self.seats)
            if failure is None or (isinstance(error, PlaychainError) and not any(seat._running for seat in self.seats)):
                raise
            for seat in self.seats:
                seat._running = 0
            raise failure from error
        except (KeyboardInterrupt, Stopped) as interrupt:
            name_culprit(interrupt, self.game, self.population, self.record, self.seats)
            raise

    def holds(self, address: int) -> bool:
        """Does it lie in the arena's own memory, and so at the same distance in any arena for this game?"""
        return bool(0 <= address - self.record._address < self._used)

    def _nearby(self, array: np.ndarray) -> np.ndarray:
        """A copy that follows the seats, if there is room. The second tier can then take its place for a constant."""
        if self._used + array.nbytes > len(self._memory):
            return array
        copy = self._memory[self._used : self._used + array.nbytes].view(array.dtype).reshape(array.shape)
        copy[...], self._used = array, self._used + -(-array.nbytes // WORD) * WORD
        return copy

    def _set_up_stage(self, game: StageGame) -> None:
        record, ending = self.record, game.settings["end_probability"]
        record.noise, record.longest = game.settings["noise"], longest_match(game)
        record.log_of_going_on = -math.inf if ending == 1 else math.log1p(-ending)
        if game.numbered:
            record._put("values", np.array([np.resize(values, max(game.counts)) for values in game.values]))
        if game.seats != 2:
            self._payoffs = NativePayoffs(game.seats, game.table, game.function, compiled=self.compiled)
        record.payoffs = self._payoffs.handle._address
        for side, seat in enumerate(self.seats):
            seat.noise, seat.by_total, seat._legal_count = record.noise, game.by_total, game.counts[side]
            seat._payoffs = record.payoffs
            seat._put("_paid", self._payoffs.handle.paid)
            if isinstance(game, MatrixGame):
                seat._put("payoffs", self._nearby(game.payoffs[side]))
                seat._put("their_payoffs", game.payoffs[1 - side])

    def _set_up_board(self, game: BoardGame, rules: NativeRules) -> None:
        self.record.longest = game.rules.max_turns
        self.record._put("start", self._nearby(game.rules.new_board()))
        for name in REWARDS:
            self.record._put(name, game.settings[name])
        board = self._nearby(game.rules.new_board())
        for seat in self.seats:
            seat._put("board", board)
            seat._rules = rules.handle._address


def _own_pages(size: int) -> np.ndarray:
    """A write that straddles two pages is slow, and threads that write to one cache line would take turns."""
    memory = np.zeros(size + 2 * _PAGE, dtype=np.uint8)
    return memory[-memory.ctypes.data % _PAGE :][:size]


def longest_match(game: StageGame) -> int:
    ending = game.settings["end_probability"]
    return int(min(1 + _LONGEST_IN_MEANS / ending, MAX_ROUNDS) if ending else game.settings["episode_length"])


def rounds_held(game: Game) -> int:
    """The most rounds of a match that an arena holds at once."""
    return min(MAX_MOVES_HELD // game.seats, MAX_ROUNDS)


def player_for(family: str, seats: int) -> Kernel:
    return _PLAYERS[_family_of(family, seats)]


def _family_of(name: str, seats: int) -> Any:
    return FAMILIES[name] if seats == 2 else GROUP
