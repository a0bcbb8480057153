"""A simulation as a Mesa model."""

from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import mesa
import numpy as np
import pandas as pd

from playchain.agent import Agent
from playchain.driver import Driver, report_notes
from playchain.episodes.passes import EPISODES, LAST_SCORE
from playchain.episodes.stepping import Episode
from playchain.errors import InputError, suggest
from playchain.schedules import Spatial
from playchain.tables import to_frame
from playchain.workspace.plan import DEFAULT_SIMULATION, Plan, Source, make_plan


class Simulation(mesa.Model):  # type: ignore[misc,unused-ignore]
    """One repetition of a simulation. Any global is a keyword."""

    def __init__(
        self,
        simulation: Source | Plan = DEFAULT_SIMULATION,
        *,
        engine: str = "auto",
        workspace: str | Path | None = None,
        repetition: int = 0,
        rng: int | None = None,
        **globals: Any,
    ) -> None:
        """`rng` is Mesa's name for the seed. `seed` is not named here, or Mesa 3.5's batch_run would overwrite it."""
        if rng is not None and globals.get("seed") is None:
            globals["seed"] = rng
        if isinstance(simulation, Plan):
            plan = simulation.changed(globals) if globals else simulation
        else:
            plan = make_plan(simulation, globals, workspace=workspace)
        report_notes(plan)
        self._individuals: list[Agent] = []
        self.driver = Driver(plan, engine, repetition=repetition)
        super().__init__(rng=plan.settings["seed"])
        self.running = True
        self.datacollector = self._own_collector = mesa.DataCollector(
            model_reporters={"reward": _first_agents_reward, "mean_reward": _mean_reward}
        )
        self.datacollector.collect(self)

    def step(self) -> None:
        """Play one step of the schedule: a match, a round robin or a generation."""
        self.driver.run(1)
        self._after_steps()

    def run(self, steps: int | None = None) -> None:
        """The same as that many steps, by default all that are left, but far quicker. `datacollector` sees the last."""
        steps = self.driver.steps_left if steps is None else steps
        if type(self).step is not Simulation.step:
            for _ in range(steps):
                self.step()
        elif steps > 0:
            before = self.driver.world.step
            try:
                self.driver.run(steps)
            finally:
                self._count_steps(self.driver.world.step - before)
            self._after_steps()

    @property
    def settings(self) -> Mapping[str, Any]:
        """The globals of the run, the game and the schedule. An agent's own are its attributes."""
        return self.driver.plan.settings

    @property
    def episodes(self) -> pd.DataFrame:
        """A row for each side of each episode so far."""
        return self.table("episodes")

    def table(self, name: str) -> pd.DataFrame:
        return to_frame(self.driver.world.table(name)).copy()

    def update(self, **globals: Any) -> None:
        """Change globals between steps. One that would need new agents, such as lookback, is refused."""
        self.driver.adopt(self.driver.plan.changed(globals))
        self.running = bool(self.driver.steps_left)

    def agent(self, name: str) -> Agent:
        """The first agent of this name."""
        world = self.driver.world
        members = np.flatnonzero(world.types == world.names.index(name)).tolist() if name in world.names else []
        if not members:
            raise InputError(f'no agent here is named "{name}".{suggest(name, set(world.names) - {name})}')
        return self._made_agents()[members[0]]

    def next_episode(self) -> Episode:
        """A duel's next step, to be advanced one round at a time. `step()` plays whatever is left of it."""
        episode = self.driver.next_episode()
        episode.listeners.setdefault("model", partial(self._after_stepped_episode, episode))
        return episode

    def start_episode(self, first: Agent | str | None, second: Agent | str | None) -> Episode:
        """An episode outside the schedule, to be advanced one round at a time. None takes moves from a person."""
        agents = [self.agent(side) if isinstance(side, str) else side for side in (first, second)]
        return self.driver.start_episode(*(None if agent is None else agent.individual for agent in agents))

    def close(self) -> None:
        """Close the agents' resources, and let go of the agents."""
        self.driver.close()
        # Mesa 3.3 keeps every model that ever had an agent alive through this table.
        getattr(mesa.Agent, "_ids", {}).pop(self, None)

    # A Mesa agent costs far more than its record, so none is made until something asks for one.

    @property
    def agents(self) -> Any:
        self._made_agents()
        return super().agents

    @agents.setter
    def agents(self, agents: Any) -> None:
        raise AttributeError("model.agents is Mesa's own, and cannot be set")

    @property
    def agents_by_type(self) -> Any:
        self._made_agents()
        return super().agents_by_type

    @property
    def agent_types(self) -> list[type]:
        return list(self.agents_by_type)

    @cached_property
    def grid(self) -> Any:
        """A spatial simulation's Mesa grid or network, with an agent in each cell."""
        if not isinstance(schedule := self.driver.schedule, Spatial):
            raise AttributeError("only a spatial simulation has a grid")
        return schedule.space.settle(self._made_agents(), self.random)

    def _made_agents(self) -> list[Agent]:
        if not self._individuals:
            self._individuals = [Agent(self, individual) for individual in range(len(self.driver.world.population))]
            if isinstance(schedule := self.driver.schedule, Spatial):
                for agent, position in zip(self._individuals, schedule.space.positions(), strict=True):
                    agent.pos = position
        return self._individuals

    def _after_steps(self) -> None:
        self.running = bool(self.driver.steps_left)
        if self.datacollector is self._own_collector:
            self.datacollector.collect(self)

    def _after_stepped_episode(self, episode: Episode) -> None:
        if not episode.finishing:
            self._count_steps(1)
            self._after_steps()

    def _count_steps(self, steps: int) -> None:
        self.steps += steps
        if clock := getattr(self, "_default_schedule", None):  # from Mesa 3.5, steps are events in time
            self.time += steps
            clock.stop()
            clock.schedule = type(clock.schedule)(interval=1.0, start=self.time + 1)
            clock.start()
        elif hasattr(self, "time"):
            self.time += steps


def _first_agents_reward(model: Simulation) -> float:
    """In its latest episode."""
    totals = model.driver.world.population.totals
    return float(totals[0, LAST_SCORE]) if totals[0, EPISODES] else float("nan")


def _mean_reward(model: Simulation) -> float:
    """Over all agents, each in its latest episode."""
    totals = model.driver.world.population.totals
    latest = totals[totals[:, EPISODES] > 0, LAST_SCORE]
    return float(latest.mean()) if len(latest) else float("nan")
