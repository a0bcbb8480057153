"""A duel in motion, with all that the page keeps of it."""

from dataclasses import replace
from typing import Any

import numpy as np

from playchain.analysis.traces import latest_update
from playchain.base.tables import Table
from playchain.dashboard import moves
from playchain.dashboard.charts import Series
from playchain.dashboard.record import Outcome
from playchain.dashboard.watched import LiveRun
from playchain.episodes.stepping import Episode
from playchain.learning.q_table import space_of_agent
from playchain.workspace.plan import Plan

MEASURES = ("reward", "opponent_reward", "cooperation_rate", "opponent_cooperation_rate", "epsilon")


class Run(LiveRun):
    """Its figures are those of the duel's first agent."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan, "episode")
        self.series = {name: Series() for name in MEASURES}
        self.total_reward = 0.0
        self.match: dict[str, Any] | None = None
        self.chain = list(plan.entrants[0].kind.chain)
        self._fields: dict[str, Any] = {}
        self.ceiling_since = 0
        """The episode from which the game and the opponent have been the same."""
        self._last_players: list[str] = []

    @property
    def episodes(self) -> int:
        return self.driver.world.step

    @property
    def open_episode(self) -> Episode | None:
        return self.driver.world.open_episode

    @property
    def me(self) -> Any:
        return self.driver.world.population.me(0)

    @property
    def update(self) -> Any:
        """The latest change to the Q-table in the match that is shown."""
        plan = self.driver.plan
        space = space_of_agent(plan.entrants[0], plan.game, self.me)
        return latest_update(self._fields, space) if space else None

    @property
    def plan(self) -> Plan:
        """That of the latest episode."""
        return self.record.last.plan

    def play(self, speed: str) -> float:
        self._note_a_new_ceiling()
        wait, arena = super().play(speed), self.driver.world.arena
        histories = [arena.history(side) for side in range(2)]
        self._look(moves.strip(self.plan.game, self._last_players, histories, [seat.score for seat in arena.seats]))
        return wait

    play_episodes = play

    def play_round(self) -> None:
        """A new match first shows as it stands before its first round."""
        self._note_a_new_ceiling()
        with self.playing():
            if episode := self.open_episode:
                episode.advance()
            else:
                episode = self.model.next_episode()
        self._look(moves.strip_of(episode))

    def outcome(self) -> Outcome:
        return replace(super().outcome(), q_tables=self.driver.q_tables())

    def _note_a_new_ceiling(self) -> None:
        if self.facts is not self.record.last and ceiling_question(self.facts.plan) != ceiling_question(self.plan):
            self.ceiling_since = self.episodes

    def _look(self, match: dict[str, Any]) -> None:
        me, kind = self.me, self.driver.plan.entrants[0].kind
        self.match, self.chain = match, kind.names(me._chain)
        wanted = [name for name in kind.layout.members if name.startswith("update") or name == "discount_factor"]
        self._fields = {name: getattr(me, name) for name in wanted}

    def take(self, tables: dict[str, Table]) -> None:
        if not (rows := tables.get("episodes")):
            return
        own = np.flatnonzero(rows["agent"].codes == 0)
        for name, series in self.series.items():
            if name in rows:
                series.add(rows["episode"][own], rows[name][own])
        if "cooperation_rate" in rows:
            self.series["opponent_cooperation_rate"].add(rows["episode"][own], rows["cooperation_rate"][own ^ 1])
        self.total_reward += float(rows["reward"][own].sum())
        self._last_players = rows["agent"][-2:].tolist()


def ceiling_question(plan: Plan) -> object:
    """All that decides the ceiling of one episode."""
    opponents = [(item.kind.signature, item.count, repr(item.values)) for item in plan.entrants[1:]]
    return plan.game.name, repr(plan.game.settings), plan.settings["side"], opponents
