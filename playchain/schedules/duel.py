"""One agent against an opponent, or against several in turn, for many episodes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from playchain.episodes.windows import WINDOWS as WINDOWS
from playchain.errors import InputError
from playchain.games.game import Game
from playchain.games.matrix import MatrixGame
from playchain.learning.met_states import whole_of
from playchain.learning.policies import settled_play
from playchain.learning.q_table import table_of_agent
from playchain.learning.states import HistoryStates
from playchain.schedules.group import Group
from playchain.schedules.settling import learners_among
from playchain.settings import Global, shown

SIDES = ("first", "second", "alternate")
MAX_OPPONENTS = 100


def _opponents(value: Any) -> Any:
    names = list(value) if isinstance(value, list | tuple) else [value]
    if not 0 < len(names) <= MAX_OPPONENTS or not all(isinstance(name, str) and name.strip() for name in names):
        raise ValueError(f"must be an agent's name or a list of up to {MAX_OPPONENTS} names, not {shown(value)}")
    return names if len(names) > 1 else names[0]


class Duel(Group):
    """One agent against an opponent, or several in turn. A step is one episode."""

    reported_by = {"matrix": "matrix_duel.MatrixDuelReport", "board": "board_duel.BoardDuelReport"}
    globals = {
        **Group.globals,
        "opponent": Global(
            "tit_for_tat", 'Whom a duel\'s one agent plays: a name, "self", or a list to take turns', parse=_opponents
        ),
        "side": Global("first", "The side that a duel's first agent takes", choices=SIDES),
    }
    named_copies = seats_groups = fills_seats = mixes_seed = False
    fewest_agents = 2
    deviation_globals = {}

    @classmethod
    def invited(cls, listed: int, settings: Mapping[str, Any]) -> Sequence[str]:
        opponent = settings["opponent"]
        return () if listed > 1 else [opponent] if isinstance(opponent, str) else opponent

    @classmethod
    def check(cls, game: Game, counts: Mapping[str, int], settings: Mapping[str, Any]) -> None:
        name, count = next(iter(counts.items()))
        if count != 1:
            raise InputError(
                f'a duel has one first agent, and "{name}" has a count of {count}. '
                "For many agents name a schedule, such as round_robin, moran or activation."
            )

    @classmethod
    def fixed_side(cls, place: int, settings: Mapping[str, Any]) -> int | None:
        return None if settings["side"] == "alternate" else int((settings["side"] == "second") == (place == 0))

    def finish(self) -> None:
        if isinstance(game := self.world.game, MatrixGame):
            self._record_ending(game, self.last_group)
        super().finish()

    def _settles(self) -> bool:
        """One learner has its ceiling instead, unless it is to go on until it is stable."""
        return learners_among(self.world, self.last_group) > (not self.settings.get("stop_when_stable"))

    def _groups(self, steps: np.ndarray) -> np.ndarray:
        return self._pairs(steps)

    def _pairs(self, steps: np.ndarray) -> np.ndarray:
        """With sides alternating, each opponent is met on both before the next takes its turn."""
        sides = {"first": [0], "second": [1], "alternate": [0, 1]}[self.settings["side"]]
        opponents = range(1, len(self.world.population))
        cycle = np.array([(other, 0) if side else (0, other) for other in opponents for side in sides])
        return cycle.take(steps - steps // len(cycle) * len(cycle), axis=0)  # NumPy's remainder is far slower

    def _record_ending(self, game: MatrixGame, pair: list[int]) -> None:
        """What two learners would go on to play for ever, once they stopped exploring."""
        world = self.world
        tables = [table_of_agent(world.population.blueprint(each), world.population.me(each)) for each in pair]
        if (
            tables[0]
            and tables[1]
            and all(table and isinstance(whole_of(table.space), HistoryStates) for table in tables)
        ):
            cycle = settled_play(tables[0], tables[1], world.arena.history(0), world.arena.history(1))
            moves = [game.moves_as_text([moves[side] for moves in cycle], side) for side in range(2)]
            world.record("endings", ending=_ending_name(cycle, game), first_moves=moves[0], second_moves=moves[1])


def _ending_name(cycle: list[tuple[int, int]], game: MatrixGame) -> str:
    if len(set(cycle)) > 1:
        return "a cycle"
    if game.actions[0] == ("c", "d") and cycle[0] in ((0, 0), (1, 1)):
        return "mutual defection" if cycle[0][0] else "mutual cooperation"
    return f"always {game.actions[0][cycle[0][0]]} against {game.actions[1][cycle[0][1]]}"
