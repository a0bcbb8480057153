"""A match that is played a part at a time, in memory that does not grow with its length."""

import time
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from playchain.chain.blueprint import Entrant, assign
from playchain.chain.records import NO_MOVE, UNLIMITED
from playchain.episodes import windows
from playchain.episodes.arena import Arena, longest_match, rounds_held
from playchain.episodes.batches import collect_seats
from playchain.episodes.passes import GO_ON, seat_at
from playchain.episodes.rows import counts_outcomes
from playchain.episodes.scenes import numbers_of
from playchain.episodes.stepping import Episode
from playchain.episodes.world import World
from playchain.errors import InputError
from playchain.games.game import Game
from playchain.games.matrix import MAX_ROUNDS
from playchain.games.stage import StageGame
from playchain.native import call, kernel, window

FEWEST_ROUNDS_KEPT = 1000
MOVES_IN_A_PART = 1 << 17
_FIRST_PART, _PART_SECONDS = 16, 0.05
_HISTORIES = {"my_moves", "their_moves"}


def rounds_read(entrants: Iterable[Entrant]) -> tuple[int, str]:
    """How far back anyone looks, and which behavior that is."""
    behaviors = (item for entrant in entrants for item in entrant.kind.behaviors)
    # A resource may be handed `ctx`, and what it reads cannot be seen.
    readers = (item for item in behaviors if _HISTORIES & item.names_used or item.resources)
    return max([(0, ""), *((UNLIMITED if item.history is None else item.history, item.name) for item in readers)])


def check_length(game: Game, entrants: Iterable[Entrant], *, streams: bool) -> None:
    if not isinstance(game, StageGame) or (longest := longest_match(game)) <= (held := rounds_held(game)):
        return
    setting = "end_probability allows" if game.settings["end_probability"] else "episode_length is"
    too_long = f"{setting} {longest:,} rounds, and the limit with {game.seats} players is {held:,}"
    if not streams:
        raise InputError(f"{too_long}. Only a run of the schedule duel or group plays longer matches.")
    depth, reader = rounds_read(entrants)
    if 2 * depth > held:
        raise InputError(f'{too_long}, because "{reader}" may read the whole match. Give it a shorter history=.')


@kernel(checked=False, from_the_end=False, label="the episode loop")
def play_until(arena: Any, key: int, until: int) -> None:
    for side in range(arena.seats):
        seat = seat_at(arena, side)
        seat.traced, seat._supplied = False, NO_MOVE
    arena.until = until
    call(arena.play, arena, GO_ON, GO_ON, key)
    arena.until, arena.over = arena.length, arena.stable or seat_at(arena, 0).round == arena.length
    for side in range(arena.seats):
        seat_at(arena, side).traced = True


@kernel(checked=False, from_the_end=False, label="the episode loop")
def count_latest(arena: Any, actions: np.ndarray, outcomes: np.ndarray, rounds: int) -> None:
    """Add the latest rounds to the counts of each seat's actions and, if it has any, of each outcome."""
    for side in range(arena.seats):
        seat = seat_at(arena, side)
        held = seat.round - seat._dropped
        for move in window(seat._mine, held - rounds, held):
            actions[side, move] += 1
        for turn in range(held - rounds, held if side == 0 and outcomes.size else 0):
            outcomes[seat._mine[turn], seat._theirs[turn]] += 1


class LongEpisode(Episode):
    """`run` plays it at full speed. Only the latest moves are kept, and sums over the rest."""

    def __init__(self, arena: Arena, group: tuple[int, ...], key: int, *, world: World, **options: Any) -> None:
        super().__init__(arena, group, key, **options)
        game: Any = self.game
        self._world, self._part, length = world, _FIRST_PART, arena.record.length
        may_stop = bool(world.settings.get("stop_when_stable"))
        self._edges = windows.growing_edges(length) if may_stop else windows.even_edges(length)
        self._has_windows = world.step == 0 and world.settings.get("episodes") == 1
        # Such a match once had to fit in memory. Its windows keep the rounding and the order that they had then.
        self._as_if_whole = self._has_windows and not (may_stop or game.function) and length <= MAX_ROUNDS
        width = length // windows.WINDOWS + 1 if self._as_if_whole else 0
        self._kept = max(FEWEST_ROUNDS_KEPT, rounds_read(self.entrants)[0], width)
        self._sums: dict[str, np.ndarray] = {
            "actions": np.zeros((game.seats, max(game.counts)), dtype=np.int64),
            "outcomes": np.zeros(game.counts if counts_outcomes(game) else (0, 0), dtype=np.int64),
            "actions_before": np.zeros((game.seats, max(game.counts)), dtype=np.int64),
            "scores_before": np.zeros(game.seats),
            "windows": np.zeros((len(self._edges) - 1, game.seats, len(windows.MEASURES))),
            "closed": np.zeros((), dtype=np.int64),
            "recorded": np.zeros((), dtype=np.int64),
        }
        self._values = np.array([np.resize(values, max(game.counts)) for values in game.values])

    def __getstate__(self) -> dict[str, Any]:
        return {name: item for name, item in super().__getstate__().items() if name != "_kernels"}

    @property
    def rounds_played(self) -> int:
        return int(self._arena.seats[0].round)

    @property
    def share_done(self) -> float:
        return float(self.rounds_played / self._arena.record.length)

    def run(self, seconds: float = np.inf, rounds: int = UNLIMITED) -> None:
        """Play on for about this long, or this many rounds, or to the end. Those rounds are not traced."""
        self._get_ready()
        last, deadline = self.rounds_played + rounds, time.perf_counter() + seconds
        while not self.over and self.rounds_played < last:
            began = time.perf_counter()
            self._play_part(min(self._part, last - self.rounds_played))
            now = time.perf_counter()
            self._part = min(self._part * 4, MOVES_IN_A_PART) if now - began < _PART_SECONDS / 4 else self._part
            self._part = max(self._part // 2, 1) if now - began > _PART_SECONDS else self._part
            if now > deadline:
                break
        self._record_windows()
        if self.over:
            self._end()

    def finish(self) -> None:
        if not self.over:
            self.run()

    def collect(self) -> None:
        played, actions, nothing = self.played, self._sums["actions"], np.empty((1, 0, 0))
        uncounted = played._replace(counts=nothing, first_actions=nothing, action_sums=nothing)
        collect_seats(self._arena.record, uncounted, 0)
        played.counts[0] = self._sums["outcomes"]
        played.first_actions[0] = actions[: played.first_actions.shape[1], 0]
        played.action_sums[0] = (actions * self._values).sum(axis=1)[: played.action_sums.shape[1]]

    def state(self) -> dict[str, np.ndarray]:
        """What a checkpoint needs besides the agents' lasting fields, by name."""
        arena, state = self._arena, {f"sums.{name}": value.copy() for name, value in self._sums.items()}
        state |= {key: np.array(getattr(record, name)) for key, record, name in self._members()}
        state["rates"] = self.played.rates.copy()
        return state | {"histories": arena.histories[:, : len(arena.history(0))][:, -self._kept :].copy()}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        for name, value in self._sums.items():
            value[...] = state[f"sums.{name}"]
        for key, record, name in self._members():
            if key in state:  # one that is newer than the checkpoint stays as a match begins with it
                assign(record, name, state[key] if state[key].ndim else state[key].item())
        rounds, self.played.rates[:] = state["histories"].shape[1], state["rates"]
        self._arena.histories[:, :rounds] = state["histories"]
        for seat in self._arena.seats:
            seat._dropped = seat.round - rounds

    def _members(self) -> Iterator[tuple[str, Any, str]]:
        yield "last_moves", self._arena.record, "last_moves"
        yield "paid", self._arena.seats[0], "_paid"
        if self._world.habitat:
            yield "shown", self._world.habitat.record, "shown"
        for side, seat in enumerate(self._arena.seats):
            yield from ((f"seat{side}.{name}", seat, name) for name in numbers_of(seat))
            me, fields = self.me(side), self.entrants[side].kind.fields
            brief = [name for name, declared in fields.items() if declared.lifetime == "episode"]
            for name in ("move", "meant", "my_last", "their_last", "_stream", "_chain", *brief):
                yield f"agent{side}.{name}", me, name

    def _round_number(self) -> int:
        return self.rounds_played - 1

    def _play_round(self, supplied: list[int]) -> None:
        self._make_room()
        super()._play_round(supplied)
        self._take_in(1)
        self._record_windows()

    def _play_part(self, most: int) -> None:
        arena, played = self._arena, self.rounds_played
        until = min(played + min(most, self._make_room()), int(self._edges[self._sums["closed"] + 1]))
        with arena.explaining():
            self._kernels[0](self._key, until)
        self._take_in(self.rounds_played - played)

    @cached_property
    def _kernels(self) -> tuple[Any, Any]:
        arena, sums = self._arena, self._sums
        return arena.bind(play_until, arena.record), arena.bind(
            count_latest, arena.record, sums["actions"], sums["outcomes"]
        )

    def _make_room(self) -> int:
        """Drop the oldest moves if it is time to. Returns how many rounds can now be played."""
        arena, held = self._arena, len(self._arena.history(0))
        room = min(arena.record.room, 2 * self._kept + MOVES_IN_A_PART // len(arena.seats))
        if held >= room:
            kept = min(self._kept, room - 1)
            arena.histories[:, :kept] = arena.histories[:, held - kept : held]
            for seat in arena.seats:
                seat._dropped += held - kept
        return int(room - len(arena.history(0)))

    def _latest(self, rounds: int) -> np.ndarray:
        held = len(self._arena.history(0))
        return self._arena.histories[:, held - rounds : held]

    def _take_in(self, rounds: int) -> None:
        self._kernels[1](rounds)
        if self.over or self.rounds_played == self._edges[self._sums["closed"] + 1]:
            self._close_window()

    def _close_window(self) -> None:
        sums, scores, game = self._sums, np.array(self.scores), self._world.game
        row, actions = sums["windows"][int(sums["closed"])], sums["actions"] - sums["actions_before"]
        if self._as_if_whole and isinstance(game, StageGame):
            row[:, 0] = windows.rewards_of(game, self._latest(int(actions[0].sum())))
        else:
            row[:, 0] = scores - sums["scores_before"]
        row[:, 1], row[:, 2] = actions[:, 0], (actions * self._values).sum(axis=1)
        sums["scores_before"][:], sums["actions_before"][:] = scores, sums["actions"]
        sums["closed"] += 1

    def _record_windows(self) -> None:
        first, last = int(self._sums["recorded"]), int(self._sums["closed"])
        if self._has_windows and first < last and (self.over or not self._as_if_whole):
            edges, sums = np.minimum(self._edges[first : last + 1], self.rounds_played), self._sums["windows"]
            windows.record_windows(self._world, self._group, edges, sums[first:last], by_seat=self._as_if_whole)
            self._sums["recorded"][...] = last
