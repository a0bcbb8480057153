"""What a schedule works with: the population, a way to play episodes, random numbers and the result tables."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from playchain.base.tables import Labels, Table, concatenated, joined_when_read, row_count, table_of
from playchain.chain.blueprint import Blueprint, Entrant, record_size
from playchain.chain.kind import Kind
from playchain.episodes import threads
from playchain.episodes.arena import Arena
from playchain.episodes.batches import Played, step_key
from playchain.episodes.engines import Engine
from playchain.episodes.foresight import foresee
from playchain.episodes.habitat import Habitat
from playchain.episodes.population import Population, check_memory
from playchain.episodes.rows import episode_rows
from playchain.episodes.stepping import Episode
from playchain.errors import InputError
from playchain.games.draws import Draws, key_of, subkey
from playchain.games.game import Game
from playchain.native.structs import WORD

OUTSIDER = "you"
_NO_BEHAVIORS: Any = None
_NO_CHAIN = Kind((), _NO_BEHAVIORS, {})
_SCHEDULE_KEY, _EXHIBITION_KEY, _BIRTH_KEY, _RUN_KEY = map(key_of, ("schedule", "exhibition", "birth", "run"))


class World:
    population: Population
    arena: Arena
    habitat: Habitat | None = None
    """If any agent is worldly."""
    mixes_seed = False

    def __init__(self, game: Game, entrants: Sequence[Entrant], settings: Mapping[str, Any], engine: Engine) -> None:
        self.game, self.entrants, self.settings, self.engine = game, list(entrants), settings, engine
        self.names = [entrant.name for entrant in entrants]
        """By type."""
        self.repetition = self.step = 0
        self.open_episode: Episode | None = None
        self.removed: set[int] = set()
        """The individuals that have left. They keep their numbers."""
        self._chunks: dict[str, list[Table]] = {}
        self._exhibitions = 0
        self._this_step: dict[str, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        chunks = {name: [table] for name, table in self.tables().items()}
        return vars(self) | {"_chunks": chunks, "rules": None, "_thread_arenas": []}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.rules = self.arena.rules
        self.population.on_birth = self.bear if self.habitat else None

    def populate(self, types: np.ndarray, *, roomy: bool) -> None:
        listed = np.flatnonzero(np.bincount(types))
        check_memory(len(types), sum(record_size(self.entrants[number]) for number in listed))
        blueprints = self.make_blueprints()
        per_opponent = self.settings.get("tables") == "per_opponent"
        if per_opponent and self.game.seats != 2:
            raise InputError(f"tables: per_opponent is for two players, and {self.game.name} has {self.game.seats}.")
        self.settle(Population(blueprints, types, roomy=roomy, per_opponent=per_opponent))

    def make_blueprints(self) -> list[Blueprint]:
        """For each type, and then for the outsider."""
        if self.engine.compiled:
            foresee(self.entrants, self.game)
        entrants = [*self.entrants, Entrant(OUTSIDER, _NO_CHAIN, {}, {})]
        return [self.engine.blueprint(entrant, self.game) for entrant in entrants]

    def settle(self, population: Population, habitat: Habitat | None = None) -> None:
        self.population, self.habitat = population, habitat
        self.rules = self.engine.rules(self.game)
        self.build_arena()
        self.follow_constants()

    def follow_constants(self) -> None:
        """Call this before playing: compiled behaviors then see what has been changed in their modules."""
        if self.engine.follow_constants(self.population.blueprints, self.rules):
            self.population.customised = True
            if self.open_episode:
                self.open_episode.follow_steps()

    def build_arena(self) -> None:
        """Call this again once the game's settings or the population's layout have changed."""
        self.arena = self._new_arena()
        self._thread_arenas: list[Arena] = []
        if self.habitat:
            self.habitat.follow_population()
        elif any(blueprint.kind.is_worldly for blueprint in self.population.blueprints):
            self.habitat, self.population.on_birth = Habitat(self.population, self.engine.compiled), self.bear

    def bear(self, individuals: Any, *, inherited: bool = False) -> None:
        """Give these individuals their birth pass, if they have one."""
        if self.habitat:
            this_step = self._for_this_step()
            batch = this_step["births"] = this_step.get("births", 0) + 1
            self.habitat.bear(individuals, subkey(self.key ^ _BIRTH_KEY, batch), self.step, inherited=inherited)

    def field(self, name: str) -> np.ndarray:
        """That field of every individual, to read and write. An agent without it shows the default."""
        return self.population.lent.lend(self.population, name)

    @property
    def types(self) -> np.ndarray:
        """The type of each individual."""
        return self.population.types[: len(self.population)]

    @property
    def present(self) -> np.ndarray:
        """The numbers of the individuals that have not been removed."""
        everyone = self.habitat.slots if self.habitat else np.arange(len(self.population))
        return np.delete(everyone, list(self.removed)) if self.removed else everyone

    @property
    def remembers(self) -> bool:
        """Can anyone's play depend on earlier episodes? A behavior in Python might keep anything."""
        blueprints = self.population.blueprints
        return any(item.kind.remembers or (item.kind.behaviors and not item.compiled) for item in blueprints)

    @property
    def run_key(self) -> int:
        """The root of all the run's random streams."""
        seed: int = self.settings["seed"]
        return subkey(seed, _RUN_KEY) if self.mixes_seed else seed

    @property
    def key(self) -> int:
        """The root of this step's random streams."""
        return step_key(self.run_key, self.repetition, self.step)

    @property
    def draws(self) -> Draws:
        """The schedule's own random numbers. They follow from the seed, the repetition and the step."""
        return self._for_this_step().setdefault("draws", Draws(subkey(self.key, _SCHEDULE_KEY)))

    def play(self, pairs: Any, *, steps: Any = None, repetitions: Any = None, keep_moves: bool = False) -> Played:
        """Play an episode for each pair of individuals, or each group of the game's size, first side first, in order.

        `steps` and `repetitions` say for each where it belongs, for a schedule that plays many at once.
        """
        pairs = self._checked(pairs)
        if self.removed and np.isin(pairs, list(self.removed)).any():
            raise InputError("a schedule paired an agent that has been removed: pair only those in world.present.")
        self.follow_constants()
        run_key = self.run_key if steps is not None else self._next_run_key()
        repetitions = self.repetition if repetitions is None else repetitions
        played = self.arena.blank(pairs, repetitions, self.step if steps is None else steps, keep_moves=keep_moves)
        with self.population.lent.in_step(self.population):
            if others := self._spare_arenas(len(pairs)):
                threads.play_on_threads(self.arena, others, played, run_key)
            elif (count := self.arena.play(played, np.arange(len(pairs)), run_key)) < len(pairs):
                return Played(*(column[:count] for column in played))
        return played

    def labels(self, types: np.ndarray) -> Labels:
        """A column of agents' names, for `record`."""
        return Labels(np.asarray(types, dtype=np.int32), self.names)

    def record(self, table: str, /, **columns: Any) -> None:
        """Add rows to a result table. The repetition is added as the first column."""
        self._chunks.setdefault(table, []).append(table_of(**{"repetition": self.repetition, **columns}))

    def add_rows(self, table: str, rows: Any) -> None:
        """As `record`, for a whole table, which may be Deferred."""
        self._chunks.setdefault(table, []).append(rows)

    def record_episodes(self, played: Played, **more_columns: Any) -> None:
        """Add a row for each side of each episode to the table `episodes`."""
        rows = episode_rows(played, self.game, self.population, self.names)
        self._chunks.setdefault("episodes", []).append(rows | more_columns)

    def table(self, name: str) -> Table:
        """All rows recorded and not yet drained."""
        chunks = self._chunks.get(name, [{}])
        joined = chunks[:]  # a page may read while another thread plays and appends
        chunks[: len(joined)] = [concatenated(joined)]
        return chunks[0]

    def tables(self) -> dict[str, Table]:
        return {name: self.table(name) for name in list(self._chunks)}

    @property
    def rows_held(self) -> int:
        return sum(row_count(chunk) for chunks in self._chunks.values() for chunk in chunks)

    def drain(self) -> dict[str, Table]:
        """Hand over the recorded rows, and forget them."""
        chunks, self._chunks = self._chunks, {}
        return {name: joined_when_read(parts) for name, parts in chunks.items()}

    def start_scheduled(self, pair: tuple[int, ...], on_end: Any, kind: Any = Episode) -> Episode:
        """This step's episode, round by round. `on_end` is given it as Played."""
        played = self.arena.blank(np.array([pair]), self.repetition, self.step)
        seats, end = self.arena.seats, partial(self._end_scheduled, on_end)
        for side, seat in enumerate(seats):
            seat._rates_out = played.rates.ctypes.data + side * WORD * played.rates.shape[2]
        try:
            episode = self._start(self.arena, pair, self.key, end, kind)
            episode.played = played
            return episode
        finally:
            for seat in seats:
                seat._rates_out = 0

    def start_exhibition(self, pair: tuple[int, ...]) -> Episode:
        """An episode outside the schedule. Agents learn from it, but no table records it."""
        self._exhibitions += 1
        arena = self._new_arena()
        arena.record.tallies = False
        return self._start(arena, pair, subkey(self.key ^ _EXHIBITION_KEY, self._exhibitions), None)

    def reseed(self, seed: int) -> None:
        self.settings, self._exhibitions = {**self.settings, "seed": seed}, 0

    def abandon_episode(self) -> None:
        if self.open_episode:
            self.open_episode.abandoned, self.open_episode = True, None

    def restart(self, repetition: int) -> None:
        self.abandon_episode()
        self.repetition, self.step, self._this_step = repetition, 0, {}
        self.population.reset()

    def _checked(self, given: Any) -> np.ndarray:
        groups, seats, size = np.asarray(given), self.game.seats, len(self.population)
        if groups.size % seats or (groups.size and groups.ndim > 1 and groups.shape[-1] != seats):
            raise InputError(f"{self.game.name} has {seats} seats, and a schedule gave it {groups.shape[-1]} agents.")
        groups = groups.reshape(-1, seats)
        in_order = groups if seats == 2 else np.sort(groups)
        if len(groups) and (groups.min() < 0 or groups.max() >= size or (in_order[:, 1:] == in_order[:, :-1]).any()):
            together = "pair two" if seats == 2 else f"group {seats}"
            raise InputError(f"a schedule must {together} different individuals, from 0 to {size - 1}.")
        return groups

    def _start(self, arena: Arena, pair: tuple[int, ...], key: int, on_end: Any, kind: Any = Episode) -> Episode:
        self.abandon_episode()
        self.follow_constants()
        arena.record.episode = self.step
        episode: Episode = kind(arena, pair, key, scheduled=on_end is not None)
        if on_end:
            episode.listeners["schedule"] = partial(on_end, episode)
        self.open_episode = episode
        return episode

    def _end_scheduled(self, on_end: Any, episode: Episode) -> None:
        episode.collect()
        self.open_episode = None
        on_end(episode.played)

    def _new_arena(self) -> Arena:
        return Arena(self.game, self.population, compiled=self.engine.compiled, rules=self.rules)

    def _for_this_step(self) -> dict[str, Any]:
        if self._this_step.get("at") != (self.repetition, self.step):
            self._this_step = {"at": (self.repetition, self.step), "batches": 0}
        return self._this_step

    def _next_run_key(self) -> int:
        """A pair that meets again within one step must not replay the same random numbers."""
        this_step = self._for_this_step()
        this_step["batches"] += 1
        return self.run_key if this_step["batches"] == 1 else subkey(self.run_key, this_step["batches"])

    def _spare_arenas(self, episodes: int) -> list[Arena]:
        wanted = self.settings["threads"] - 1
        worthwhile = episodes > 1 and episodes * self.arena.record.longest >= threads.MIN_ROUNDS
        if not (wanted and worthwhile and self.engine.compiled) or self.rules or self.arena.record.watch:
            return []
        if self.population.memory.nbytes > threads.MAX_COPIED_BYTES:
            return []
        self._thread_arenas += [self._new_arena() for _ in range(wanted - len(self._thread_arenas))]
        return self._thread_arenas
