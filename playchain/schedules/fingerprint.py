"""Ashlock's fingerprint: an agent's score against a probe whose moves are more and more often forced."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from playchain.chain.records import NO_MOVE, START
from playchain.episodes.arena import longest_match, rounds_held
from playchain.episodes.matrix import pay_pair, played_move, prepare
from playchain.episodes.passes import agent_in, end_episode, run_all, seat_at, take_seats
from playchain.errors import InputError
from playchain.games.draws import fraction, subkey
from playchain.games.game import Game
from playchain.games.matrix import C, D, MatrixGame
from playchain.native import kernel
from playchain.schedules.births import deliver, plan_newborn
from playchain.schedules.evolving import Breeding
from playchain.schedules.selection import check_types
from playchain.settings import Global

MAX_RESOLUTION = 1001
_MATCH_KEY, _FORCING_KEY, _BIRTH_KEY = range(3)


class Fingerprint(Breeding):
    """A step is one column of the unit square. Both sides of each match are newborn, and the agent has the first."""

    seats_groups = False
    reported_by = "fingerprint.FingerprintReport"
    globals = {
        "resolution": Global(101, "Points along each side of a fingerprint", min=2, max=MAX_RESOLUTION),
        "probe": Global("tit_for_tat", "The agent whose moves are forced; it need not be listed"),
    }
    steps_global = "resolution"
    fewest_agents = 1

    @classmethod
    def extras(cls, settings: Mapping[str, Any]) -> Mapping[str, str]:
        return {"probe": settings["probe"]}

    @classmethod
    def check(cls, game: Game, counts: Mapping[str, int], settings: Mapping[str, Any]) -> None:
        check_types(counts)
        if not (isinstance(game, MatrixGame) and game.two_actions):
            raise InputError(f"a fingerprint needs a game of two players with two actions each, unlike {game.name}.")
        if longest_match(game) > rounds_held(game):
            raise InputError(f"a fingerprint's matches have at most {rounds_held(game):,} rounds.")
        if max(counts.values()) > 1:
            raise InputError("the schedule fingerprint takes each agent once.")

    def members(self) -> np.ndarray:
        """One of each type, and last the probe."""
        return np.append(np.arange(len(self.world.names)), self.world.names.index(self.settings["probe"]))

    @property
    def episodes_per_step(self) -> int:
        return len(self._subjects) * int(self.settings["resolution"])

    @property
    def _subjects(self) -> Sequence[int]:
        return [number for number, entrant in enumerate(self.world.entrants) if entrant.count]

    def run(self, steps: int) -> None:
        world, size, subjects = self.world, self.settings["resolution"], self._subjects
        columns = np.arange(world.step, min(world.step + steps, size))
        agents, across, up = (part.ravel() for part in np.meshgrid(subjects, columns, np.arange(size), indexing="ij"))
        points = np.column_stack([agents, across, up])[np.argsort(across, kind="stable")]
        means, key = np.empty((len(points), 2)), subkey(self.settings["seed"], world.repetition)
        seat, histories = world.arena.seats[0], world.arena.histories
        if np.shares_memory(seat._theirs, histories):  # a dual's moves look one way to itself, and another to the agent
            seat._put("_theirs", np.zeros_like(histories[1]))
        with self.workshop() as (arena, _, nursery):
            world.arena.run(probe_points, arena, nursery, points, size - 1, key, means)
        x, y = (points[:, axis] / (size - 1) for axis in (1, 2))
        measures = {"score": means[:, 0].copy(), "cooperation_rate": means[:, 1].copy()}
        world.record("probes", agent=world.labels(points[:, 0]), x=x, y=y, **measures)
        world.step += len(columns)
        self.over = world.step == size


@kernel(checked=False, label="the fingerprint")
def probe_points(arena: Any, nursery: Any, points: np.ndarray, side: int, run_key: int, means: np.ndarray) -> None:
    """A point is an agent, x and y, in units of 1 / side. Beyond the diagonal it meets the probe's dual."""
    seat, probe, arena.episode = seat_at(arena, 0), nursery.stand_in - 1, 0
    for row in range(len(points)):
        agent, x, y = points[row, 0], points[row, 1], points[row, 2]
        key, dual = subkey(subkey(run_key, x), y), int(x + y > side)
        for individual in (agent, probe):
            nursery.key = subkey(key, _BIRTH_KEY)
            plan_newborn(nursery, individual, arena.types[individual])
            deliver(arena, nursery, individual)
        seat._individual, seat_at(arena, 1)._individual = agent, probe
        forced_c, forced_d = (side - x, side - y) if dual else (x, y)
        cooperations = play_probe(arena, forced_c / side, forced_d / side, dual, key)
        means[row, 0], means[row, 1] = seat.score / seat.round, cooperations / seat.round


def play_probe(arena: Any, forced_c: float, forced_d: float, dual: int, key: int) -> int:
    """A dual shows the opposite of each of its moves, and remembers them as they were. Returns the agent's c's."""
    seat, probe_seat, forcing_key, cooperations = seat_at(arena, 0), seat_at(arena, 1), subkey(key, _FORCING_KEY), 0
    take_seats(arena, 2, subkey(key, _MATCH_KEY))
    prepare(arena, seat, probe_seat, subkey(key, _MATCH_KEY))
    run_all(arena, 2, START)
    agent, probe = agent_in(seat), agent_in(probe_seat)
    for turn in range(arena.length):
        draw = fraction(subkey(forcing_key, turn))
        forced = C if draw < forced_c else D if draw < forced_c + forced_d else NO_MOVE
        move = played_move(arena, agent, seat, NO_MOVE)
        own_move = played_move(arena, probe, probe_seat, forced)
        shown = seat._theirs[turn] = own_move ^ dual
        pay_pair(arena, (agent, seat, probe, probe_seat), move, shown)
        probe.my_last = probe_seat._mine[turn] = own_move
        cooperations += move == C
    end_episode(arena, 2)
    return cooperations
