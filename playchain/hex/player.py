"""Any agent as a Hex player that can be asked about any position: for HTP, puzzles, the terminal and the dashboard."""

import time
from collections.abc import Iterator, Mapping
from contextlib import closing
from threading import Event
from typing import Any

from playchain.driver import Driver, report_notes
from playchain.games.board import FIRST
from playchain.hex.game import RESIGN, Position
from playchain.native import cache, kernels
from playchain.native.ahead import Chore, second_process
from playchain.search.budget import Progress, Report
from playchain.search.thinker import Thinker
from playchain.workspace.bundled import BUNDLED_ROOT
from playchain.workspace.plan import ARGUMENT, make_plan


class AgentPlayer:
    """`overrides` are globals, as for a simulation. It is for one thread at a time, and `close` frees its engine."""

    def __init__(
        self,
        agent: str = "hex_mcts",
        overrides: Mapping[str, Any] | None = None,
        *,
        workspace: Any = None,
        origin: str = ARGUMENT,
    ) -> None:
        # A schedule needs two agents, but the second never plays.
        simulation = {"game": "hex", "schedule": "round_robin", "agents": [{"agent": agent, "count": 2}]}
        self.plan = make_plan(simulation, overrides, workspace=workspace, origin=origin)
        report_notes(self.plan)
        self._driver: Driver | None = None
        self._episode: Any = None
        self._side = FIRST

    def compile_ahead(self) -> bool:
        """Start compiling `hex_mcts` on another core, if the agent uses it. Returns whether it does."""
        if uses_mcts := self._uses_mcts():
            kernels.compile_ahead(chores)
        return uses_mcts

    def prepare(self, size: int, opening_rule: str) -> None:
        """Start a new game. This is where engines are made and compiled."""
        game = {"size": size, "opening_rule": opening_rule}
        if self._driver is None or any(self.plan.settings[name] != value for name, value in game.items()):
            plan = self.plan.changed(game)
            if self._uses_mcts():
                second_process.foresee(_engine_chores)
            driver = Driver(plan)
            self.close()
            self.plan, self._driver = plan, driver
        self._sit_down(FIRST)

    def choose(self, position: Position) -> int:
        return self.search(position).move

    def search(self, position: Position, stop: Event | None = None, progress: Progress | None = None) -> Report:
        """The agent's move, which may be RESIGN. An agent that does not search reports nothing more."""
        game, side = (self.plan.settings["size"], self.plan.settings["opening_rule"]), position.player
        if not self._episode or game != (position.size, position.opening_rule):
            self.prepare(position.size, position.opening_rule)
        if self._episode.over or side != self._side:
            self._sit_down(side)
        episode = self._episode
        episode.set_up(position.board(), side, position.recent)
        thinkers = self._thinkers()
        for thinker in thinkers:
            thinker.stop, thinker.progress, thinker.report = stop or Event(), progress, None
        started = time.perf_counter()
        name = episode.advance().turns[side].move
        move = RESIGN if name == "resign" else episode.game.actions[side].index(name)
        reports = [thinker.report for thinker in thinkers if thinker.report and thinker.report.move == move]
        return reports[-1] if reports else Report(move=move, win_estimate=0.5, seconds=time.perf_counter() - started)

    def close(self) -> None:
        if self._driver:
            self._driver.close()
        self._driver = self._episode = None

    def _uses_mcts(self) -> bool:
        return "hex_mcts" in self.plan.entrants[0].kind.codes

    def _sit_down(self, side: int) -> None:
        assert self._driver
        self._episode, self._side = self._driver.start_episode(*((0, None) if side == FIRST else (None, 0))), side

    def _thinkers(self) -> list[Thinker]:
        assert self._driver
        population = self._driver.world.population
        resources = population.blueprint(0).resources(population.me(0))
        return [resource for resource in resources.values() if isinstance(resource, Thinker)]


def chores() -> Iterator[Chore]:
    """All that a game against `hex_mcts` compiles. Where the engine is in the cache, so are the rules."""
    if missing := [chore for chore in _engine_chores() if not cache.has(chore.symbol)]:
        yield from missing
        yield kernels.once(f"{__name__}:_sit_down_to_a_game")


def _engine_chores() -> Iterator[Chore]:
    from playchain.hex.engine import foresight

    return foresight.chores()


def _sit_down_to_a_game() -> None:
    with closing(AgentPlayer(workspace=BUNDLED_ROOT)) as player:
        player.prepare(player.plan.settings["size"], player.plan.settings["opening_rule"])
