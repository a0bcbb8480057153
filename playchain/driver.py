"""A plan in motion. `Simulation` is its Mesa face; runs and sweeps use it bare, and never wait for Mesa to import."""

import copyreg
import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from types import EllipsisType
from typing import Any

import numpy as np

from playchain.chain.blueprint import assign, first_value
from playchain.chain.declarations import Filling
from playchain.episodes.engines import Engine
from playchain.episodes.specialising import Specialiser
from playchain.episodes.stepping import Episode
from playchain.episodes.streaming import LongEpisode
from playchain.episodes.world import World
from playchain.errors import InputError
from playchain.learning.q_table import (
    QTable,
    first_values,
    is_full,
    is_indexed,
    layout_of,
    note_on_being_full,
    table_of_agent,
)
from playchain.schedules import Group
from playchain.workspace.layers import Setting
from playchain.workspace.plan import Plan

SLICE_SECONDS = 0.1
"""Short enough for Ctrl-C, a progress bar and the dashboard to stay live."""
MAX_EPISODES_IN_A_SLICE = 50_000
_SLICE_GROWTH = 40
_LONG_SLICE_SECONDS = 3600.0
_LIVE_SETTINGS = ("noise", "episode_length", "end_probability", "threads", "repetitions")

logger = logging.getLogger("playchain")


class Driver:
    def __init__(self, plan: Plan, engine: str = "auto", *, repetition: int = 0) -> None:
        self.plan = plan
        self.world = World(plan.game, plan.entrants, plan.settings, Engine(engine))
        self.schedule = plan.schedule(self.world)
        self.schedule.furnish_world()
        self.world.repetition, self.finished = repetition, False
        self._specialiser = Specialiser(self.world)
        self._start()
        self.slice_seconds, self._steps_in_a_slice = SLICE_SECONDS, 1

    def __getstate__(self) -> Any:
        return _parcel(vars(self), self)

    @property
    def notes(self) -> list[str]:
        return [*self.plan.notes, *self.world.engine.notes]

    @property
    def steps_left(self) -> int:
        return 0 if self.schedule.over else max(self.plan.steps - self.world.step, 0)

    def take_long_slices(self) -> None:
        """Where nobody is watching: only memory bounds a slice, from the first on."""
        self.slice_seconds, self._steps_in_a_slice = _LONG_SLICE_SECONDS, self._room

    def restart(self, repetition: int) -> None:
        self.world.restart(repetition)
        self.schedule.over, self.schedule.state, self.finished = False, {}, False
        self._start()

    def run(self, steps: int) -> None:
        """Play this many steps, or fewer if the schedule ends the repetition."""
        if steps and self.world.open_episode:
            steps -= self._settle_open_episode(as_step=True)
        while steps > 0 and not self.schedule.over:
            steps -= self.run_slice(steps)

    def slice_length(self, most: int) -> int:
        """As many steps, up to `most`, as take about `slice_seconds`."""
        return min(self._steps_in_a_slice, most)

    def run_slice(self, most: int) -> int:
        """Play one slice of up to `most` steps. Returns how many that was: 0 for a part of a very long match."""
        if most and self._streams:
            return self._run_part_of_a_match()
        steps, began = self.slice_length(most), time.perf_counter()
        with self._playing(), self._fields_in_step():
            self.schedule.run(steps)
        self._adjust_slice(steps, began)
        self._finish_if_done()
        return steps

    def slices(self) -> Iterator[None]:
        """Play all that is left of all repetitions, pausing after each slice. `finished` marks a repetition's last."""
        repetitions = self.plan.settings["repetitions"]
        while not (self.finished and self.world.repetition + 1 >= repetitions):
            if self.finished:
                self.restart(self.world.repetition + 1)
            if not self._run_whole_repetitions(repetitions - self.world.repetition):
                self.run_slice(self.steps_left)
            yield

    @property
    def share_done(self) -> float:
        episode = self._long_episode
        within = 1.0 if self.finished else (self.world.step + (episode.share_done if episode else 0)) / self.plan.steps
        return float((self.world.repetition + within) / self.plan.settings["repetitions"])

    def get_ready(self) -> None:
        """For the next slice, or the next rounds of an open episode."""
        self.world.follow_constants()
        if isinstance(self.schedule, Group):
            self.schedule.keep_watch()

    def next_episode(self) -> Episode:
        """A duel's or a group's next step, to be advanced round by round. It is the open one, if there is one."""
        if not isinstance(self.schedule, Group):
            raise InputError(
                "only a duel or a group can be stepped round by round. start_episode() plays any two agents."
            )
        episode = self.world.open_episode
        if not (episode and episode.scheduled):
            episode = self.schedule.start_episode(self._finish_if_done)
            episode.driver = self
        return episode

    def start_episode(self, first: int | None, second: int | EllipsisType | None = ..., *more: int | None) -> Episode:
        """An episode outside the schedule, with an individual for each seat. None is a person."""
        group = (first,) if second is ... else (first, second, *more)
        game, agents = self.plan.game, [individual for individual in group if individual is not None]
        if len(group) != game.seats:
            raise InputError(f"{game.name} needs an agent, or None for a person, for each of its {game.seats} seats.")
        if len(set(agents)) < len(agents):
            raise InputError("an agent cannot take both sides of one episode.")
        if self.world.removed.intersection(agents):
            raise InputError("an agent that has been removed plays no more.")
        outsider = self.world.population.outsider
        episode = self.world.start_exhibition(tuple(outsider if each is None else each for each in group))
        episode.listeners["tables"] = self._note_full_tables
        episode.driver = self
        return episode

    def remove(self, individual: int) -> None:
        """Take an individual out of all the steps to come."""
        if not self.schedule.allows_removal:
            raise InputError(
                f'no agent can leave the schedule "{self.plan.schedule_name}". Agents can be removed from '
                "round_robin, random_pairing, and a schedule of your own that sets allows_removal = True."
            )
        self.world.abandon_episode()
        self.schedule.remove(individual)
        self._finish_if_done()

    def q_table(self, individual: int, opponent_type: int = 0) -> QTable | None:
        population = self.world.population
        return table_of_agent(population.blueprint(individual), population.me(individual, opponent_type))

    def q_tables(self) -> dict[str, QTable]:
        """The table of each type of learner's first individual. One for each opponent is named "NAME v OPPONENT"."""
        tables, population = {}, self.world.population
        for number, entrant in enumerate(self.plan.entrants):
            members = np.flatnonzero(self.world.types == number)[:1] if entrant.kind.lasting_fields else ()
            for individual in () if entrant.twin else members:
                opponents = self.world.names if population.strides[individual] else [None]
                for opponent_type, opponent in enumerate(opponents):
                    if table := self.q_table(individual, opponent_type):
                        tables[f"{entrant.name} v {opponent}" if opponent else entrant.name] = table
        return tables

    def load_table(self, individual: int, table: QTable) -> None:
        entrant = self.world.population.blueprint(individual).entrant
        for me in self.world.population.records(individual):
            for name, value in {**first_values(table, entrant, set()), "_undrawn": 0}.items():
                assign(me, name, value)

    def forget(self, individual: int) -> None:
        """Put an individual's lasting fields and rates back to what a newborn with no saved table has."""
        entrant = self.world.population.blueprint(individual).entrant
        for me in self.world.population.records(individual):
            for name in (*entrant.kind.rates, *entrant.kind.lasting_fields):
                assign(me, name, entrant.values[name] if name in entrant.values else first_value(entrant, name))
        self.world.population.draw_first_values(self.world.key, [individual])

    def set_global(self, individual: int, name: str, given: Any) -> None:
        """Change one individual's value of a global that sizes none of its arrays."""
        entrant = self.world.population.blueprint(individual).entrant
        value = Setting(given, f'agent "{entrant.name}"').checked(name, entrant.kind.globals[name])
        old, new = layout_of(entrant, self.plan.game), layout_of(entrant, self.plan.game, **{name: value})
        if name not in entrant.kind.layout.members or new != old or isinstance(value, Filling):
            raise InputError(f"changing {name} needs a new agent: make a new Simulation with it.")
        self.world.population.customised = True
        for me in self.world.population.records(individual):
            assign(me, name, value)

    def set_chain(self, individual: int, chain: Sequence[str]) -> None:
        entrant = self.plan.with_chain(self.world.population.blueprint(individual).entrant, chain)
        self._settle_open_episode()
        self.world.population.rebuild([individual], self.world.engine.blueprint(entrant, self.plan.game))
        self.world.build_arena()

    def can_adopt(self, plan: Plan) -> bool:
        """Could the running agents carry on under this plan, with what they have learned?"""

        def structure(of: Plan) -> Any:
            fixed = {name: np.asarray(value).tolist() for name, value in of.settings.items() if not is_live(name, of)}
            agents = [
                (item.name, item.count, item.kind.signature, layout_of(item, of.game), item.values.get("q_table"))
                for item in of.entrants
            ]
            fillings = [value for item in of.entrants for value in item.values.values() if isinstance(value, Filling)]
            return of.game.name, of.schedule_name, fixed, agents, fillings

        return bool(structure(plan) == structure(self.plan))

    def adopt(self, plan: Plan) -> None:
        """Carry on under changed globals. A rate whose setting has changed starts again from the new value."""
        if not self.can_adopt(plan):
            raise InputError("that change needs new agents or a new table, so it cannot be made to a running model.")
        world, old = self.world, self.plan
        regroup = plan.game.differs_from(old.game)
        if regroup:
            self._settle_open_episode()
        self.plan, world.game, world.settings, world.entrants = plan, plan.game, plan.settings, list(plan.entrants)
        by_name = {entrant.name: entrant for entrant in plan.entrants}
        for blueprint in world.population.blueprints:
            if entrant := by_name.get(blueprint.entrant.name):
                world.population.change_values(blueprint, entrant.values)
        if regroup:
            world.build_arena()
        self.finished = self.finished and not self.steps_left

    def state(self) -> dict[str, np.ndarray]:
        """All that a checkpoint needs, between two slices."""
        position = [self.world.repetition, self.world.step, self.finished, self.schedule.over]
        state = {"position": np.array(position, dtype=np.int64)}
        state |= {f"population.{name}": value for name, value in self.world.population.state().items()}
        if episode := self._long_episode:
            state |= {f"match.{name}": value for name, value in episode.state().items()}
        return state | {f"schedule.{name}": np.asarray(value) for name, value in self.schedule.state.items()}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        def section(prefix: str) -> dict[str, np.ndarray]:
            return {name.removeprefix(prefix): np.array(state[name]) for name in state if name.startswith(prefix)}

        repetition, step, finished, over = state["position"].tolist()
        self.restart(repetition)
        self.world.drain()
        with self._fields_in_step():
            self.world.population.restore(section("population."))
        self.world.step, self.finished = step, bool(finished)
        self.schedule.over, self.schedule.state = bool(over), section("schedule.")
        if match := section("match."):
            self.next_episode().restore(match)  # type: ignore[attr-defined]
            self.world.population.restore(section("population."))  # the start pass has run a second time

    def close(self) -> None:
        """Close the agents' resources, such as outside programs."""
        self.world.population.release()

    def _start(self) -> None:
        self.world.population.draw_first_values(self.world.key)
        if not self.schedule.replaces_at_start:
            with self._fields_in_step():
                self.world.bear(np.arange(len(self.world.population)))
        with self._fields_in_step():
            self.schedule.start()

    def _playing(self) -> Any:
        self.get_ready()
        return self._specialiser.playing(drops_moves=self._streams)

    @property
    def _streams(self) -> bool:
        return isinstance(self.schedule, Group) and self.schedule.streams

    def _fields_in_step(self) -> Any:
        """With the arrays that `world.field` has lent to the schedule."""
        return self.world.population.lent.in_step(self.world.population)

    def _settle_open_episode(self, as_step: bool = False) -> int:
        """Returns the number of steps that this played. `as_step` says that the caller counts them."""
        episode = self.world.open_episode
        if episode and episode.scheduled:
            episode.finishing = as_step
            episode.finish()
            return 1
        self.world.abandon_episode()
        return 0

    @property
    def _long_episode(self) -> LongEpisode | None:
        return self.world.open_episode if isinstance(self.world.open_episode, LongEpisode) else None

    def _run_part_of_a_match(self) -> int:
        episode = self.next_episode()
        # No checkpoint can hold a Python object, so a match in which one takes part does not pause.
        if isinstance(episode, LongEpisode) and not any(entrant.kind.resources for entrant in episode.entrants):
            with self._playing():
                episode.run(min(self.slice_seconds, SLICE_SECONDS))
            self._note_full_tables()
        else:
            episode.finish()
        return int(episode.over)

    def _run_whole_repetitions(self, most: int) -> bool:
        count, began = min(self._steps_in_a_slice // self.plan.steps, most), time.perf_counter()
        if self.world.step or not count:
            return False
        with self._playing():
            if not self.schedule.run_repetitions(count):
                return False
        self._adjust_slice(count * self.plan.steps, began)
        self._note_full_tables()
        self.world.repetition += count - 1
        self.world.step, self.finished = self.plan.steps, True
        return True

    @property
    def _room(self) -> int:
        return max(MAX_EPISODES_IN_A_SLICE // max(self.schedule.episodes_per_step, 1), 1)

    def _note_full_tables(self) -> None:
        population = self.world.population
        for number, blueprint in enumerate(population.blueprints):
            entrant = blueprint.entrant
            if is_indexed(entrant) and not entrant.twin and note_on_being_full(entrant) not in self.world.engine.notes:
                present = self.world.present
                members = present[population.blueprint_numbers[present] == number].tolist()
                if any(is_full(me) for individual in members for me in population.records(individual)):
                    self.world.engine.note(note_on_being_full(entrant))

    def _adjust_slice(self, steps: int, began: float) -> None:
        affordable = int(steps * self.slice_seconds / max(time.perf_counter() - began, 1e-6))
        self._steps_in_a_slice = max(min(affordable, self._room, max(steps * _SLICE_GROWTH, self._steps_in_a_slice)), 1)

    def _finish_if_done(self) -> None:
        self._note_full_tables()
        if not self.finished and not self.steps_left:
            self.finished = True
            self.schedule.finish()


def _parcel(contents: Any, driver: Driver) -> Any:
    from playchain.workspace.parcel import Parcel  # a run that copies nothing need not import it

    return Parcel(contents, driver.plan.workspace, driver.plan.game, owner=driver)


def _reduced_episode(episode: Episode) -> Any:
    """Copied beside its driver, the open episode is the copy's own."""
    driver = episode.driver
    if episode is driver.world.open_episode:
        return attrgetter("world.open_episode"), (driver,)
    state: dict[str, Any] = episode.__getstate__() | {"listeners": {}}
    return object.__new__, (type(episode),), _parcel(state, driver)


copyreg.pickle(Episode, _reduced_episode)
copyreg.pickle(LongEpisode, _reduced_episode)


def report_notes(plan: Plan) -> None:
    for note in plan.notes:
        logger.warning(note)


def is_live(name: str, plan: Plan) -> bool:
    """May this global of the run, the game or the schedule change under a running model?"""
    live = (*_LIVE_SETTINGS, plan.schedule.steps_global, *plan.schedule.live)
    return name in live or name.startswith("payoffs.") or name.endswith("_reward")
