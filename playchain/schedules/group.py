"""The same agents at one game, match after match."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from playchain.chain.blueprint import Entrant
from playchain.episodes.arena import longest_match, rounds_held
from playchain.episodes.batches import Played
from playchain.episodes.later_rows import rows_when_read
from playchain.episodes.stepping import Episode
from playchain.episodes.streaming import LongEpisode
from playchain.episodes.windows import record_whole_match
from playchain.errors import InputError
from playchain.games.game import Game
from playchain.games.stage import StageGame
from playchain.learning.stability import Watch, Watched, has_table
from playchain.schedules.schedule import MAX_STEPS, Schedule
from playchain.schedules.settling import BEST, DEVIATION_GLOBALS, deviation_actions, learners_among, record_settled
from playchain.settings import Global

MOVES_WORTH_STREAMING = 2_000_000
_EPISODES_WORTH_PUTTING_OFF = 2000
_LONG_RUN, _FIRST_SLICES = 100_000, 5
_STOP_WHEN_STABLE = Global(
    0,
    "End a repetition once no learner's greedy action has changed for this many rounds; 0 never does",
    min=0,
    max=MAX_STEPS,
)


class Group(Schedule):
    """One agent for each seat of the game, or one that fills every seat with its copies. A step is one episode."""

    reported_by = {"matrix": "group.GroupReport"}
    deviation_globals = DEVIATION_GLOBALS
    globals = {"episodes": Global(1000, "Episodes in a duel or a group", min=1, max=MAX_STEPS)}
    steps_global = "episodes"
    keeps_order = named_copies = seats_groups = fills_seats = True
    fewest_agents = 1
    mixes_seed = plays_in_parts = True
    _slices = 0

    @classmethod
    def declared(cls, family: str) -> dict[str, Any]:
        of_stage_games = {"stop_when_stable": _STOP_WHEN_STABLE, **cls.deviation_globals}
        return super().declared(family) | (of_stage_games if family == StageGame.family else {})

    @classmethod
    def check(cls, game: Game, counts: Mapping[str, int], settings: Mapping[str, Any]) -> None:
        if (listed := sum(counts.values())) != game.seats:
            seats = "1 seat" if game.seats == 1 else f"{game.seats} seats"
            raise InputError(
                f"{game.name} has {seats}, and {listed} agents are listed. "
                "List one for each seat, or a single one to fill them all."
            )
        if isinstance(game, StageGame):
            deviation_actions(game, settings.get("deviate_to", BEST))

    @classmethod
    def check_entrants(cls, entrants: Sequence[Entrant], game: Game, settings: Mapping[str, Any]) -> None:
        super().check_entrants(entrants, game, settings)
        if settings.get("stop_when_stable") and not any(map(has_table, entrants)):
            raise InputError("stop_when_stable watches learners' Q-tables, and no agent here has one. Set it to 0.")

    @classmethod
    def fixed_side(cls, place: int, settings: Mapping[str, Any]) -> int | None:
        return place

    @property
    def streams(self) -> bool:
        """Is each match played a part at a time?"""
        game, settings = self.world.game, self.settings
        if not isinstance(game, StageGame):
            return False
        is_long = longest_match(game) * game.seats > MOVES_WORTH_STREAMING or settings.get("stop_when_stable")
        return bool(longest_match(game) > rounds_held(game) or (settings.get("episodes") == 1 and is_long))

    @property
    def episodes_per_step(self) -> int:
        return (self.world.game.seats + 1) // 2

    @property
    def last_group(self) -> list[int]:
        """The individual in each seat of the latest episode."""
        return self.group_at(self.world.step - 1)

    def step(self) -> None:
        self._play(1)

    def run(self, steps: int) -> None:
        if not self.streams:
            played = self._play(steps)
            self.world.step += played
            return
        for _ in range(steps):
            if not self.over:
                self.start_episode(lambda: None).finish()

    def start_episode(self, on_end: Any) -> Episode:
        """The next step, round by round."""
        world = self.world
        self.keep_watch()
        kind = partial(LongEpisode, world=world) if self.streams else Episode
        return world.start_scheduled(tuple(self.group_at(world.step)), partial(self._end_episode, on_end), kind)

    def keep_watch(self) -> None:
        """Call this before playing, because a copy, a new arena and a new repetition each need a new watch."""
        world, arena = self.world, self.world.arena
        if not self.settings.get("stop_when_stable") or (arena.watch and arena.watch.state is self.state):
            return
        population, actions = world.population, world.game.actions
        groups = self._groups(np.arange(2 * len(population))).tolist()
        seated = dict.fromkeys((each, len(actions[side])) for group in groups for side, each in enumerate(group))
        watched = (Watched(population.blueprint(each).entrant, population.me(each), count) for each, count in seated)
        arena.record.stable, arena.record.watch = False, 0
        if learners := [each for each in watched if has_table(each.entrant)]:
            rounds = self.settings["stop_when_stable"]
            arena.watch = Watch(learners, rounds, self.state, world.engine.compiled)
            arena.record.watch, arena.record.watched = arena.watch.address, arena.watch.record._address

    def finish(self) -> None:
        world = self.world
        if not isinstance(world.game, StageGame) or not world.step:
            return
        if world.step == 1 and not (self.streams or self.over):
            record_whole_match(world, self.last_group)
        if self._settles():
            record_settled(world, world.game, self.last_group, converged=self.over)

    def _settles(self) -> bool:
        return learners_among(self.world, self.last_group) > 0

    def _end_episode(self, on_end: Any, played: Played) -> None:
        self._record(played)
        self.world.step += 1
        on_end()

    def _play(self, count: int) -> int:
        """Returns how many were played."""
        self.keep_watch()
        steps = np.arange(self.world.step, self.world.step + count)
        self._record(played := self.world.play(self._groups(steps), steps=steps))
        return len(played.pairs)

    def _record(self, played: Played) -> None:
        world = self.world
        # A long run's first slices are short. Put off like the rest, they spare its table being copied to join them.
        self._slices += 1
        starts_a_long_run = self._slices <= _FIRST_SLICES and self.settings[self.steps_global] >= _LONG_RUN
        if len(played.pairs) < _EPISODES_WORTH_PUTTING_OFF and not starts_a_long_run:
            world.record_episodes(played)
        else:
            world.add_rows("episodes", rows_when_read(played, world.game, world.population, world.names))
        self.over = self.over or world.arena.record.stable

    def _groups(self, steps: np.ndarray) -> np.ndarray:
        return np.tile(np.arange(self.world.game.seats), (len(steps), 1))

    def group_at(self, step: int) -> list[int]:
        return list(self._groups(np.array([step]))[0].tolist())
