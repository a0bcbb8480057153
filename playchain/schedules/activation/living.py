"""A world's habitat as Python sees it: the living as arrays, and one agent added, moved or removed."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from playchain.chain.blueprint import own_actions
from playchain.chain.habitat import (
    BIRTH,
    CONTINUOUS,
    GRAPH,
    HERE,
    LISTED,
    LIVING,
    NOBODY,
    NOWHERE,
    LimitReached,
    publish,
    start_afresh,
    stop_at_limit,
)
from playchain.chain.kind import DTYPES
from playchain.chain.senses import slot_of
from playchain.episodes.crowd import Crowd
from playchain.episodes.habitat import Habitat, bear, world_kernel
from playchain.errors import InputError, suggest
from playchain.native import Callback, call
from playchain.native.arrays import reserved
from playchain.schedules.activation import lives, loop, stores, turns
from playchain.spaces import continuous, graph_search, grid_search
from playchain.spaces.continuous import Continuous
from playchain.spaces.space import VON_NEUMANN, Lattice, Space
from playchain.spaces.worlds import Nowhere, sort_of

_KERNELS = {
    verb: world_kernel(verb)
    for verb in (
        *(lives.move, lives.shift, lives.spawn, lives.kill, lives.everyone, continuous.near),
        *(grid_search.near, grid_search.near_one_to_a_cell, grid_search.places_near),
        *(graph_search.near, graph_search.places_near),
    )
}


class Living(Habitat):
    population: Crowd

    def __init__(
        self, population: Crowd, compiled: bool, space: Space | Continuous, settings: Mapping[str, Any]
    ) -> None:
        self.space, self._settings = space, {name: settings[name] for name in ("capacity", "max_messages")}
        self.layers: dict[str, np.ndarray] = {}
        """Each is a live array, with a number for each place."""
        self._release = Callback(population.release_one, (int,))
        super().__init__(population, compiled)

    def __reduce__(self) -> Any:
        return type(self), (self.population, self.compiled, self.space, self._settings), stores.saved(self.record)

    def __setstate__(self, state: Any) -> None:
        stores.restore(self.record, state)

    @property
    def slots(self) -> np.ndarray:
        """Of the living, oldest first. The other arrays here are in this order."""
        roster = self._array("roster")[: self.population.counts[LISTED]]
        if len(roster) > self.population.counts[LIVING]:
            roster = roster[self._array("alive")[roster] != 0]
        return roster.astype(np.int64)

    @property
    def ids(self) -> np.ndarray:
        return self._array("ids")[self.slots]

    @property
    def types(self) -> np.ndarray:
        return self.population.types[self.slots]

    @property
    def places(self) -> np.ndarray:
        """-1 for an observer, and for all in continuous space."""
        cells = self._array("cell")[self.slots].astype(np.int64)
        return np.full_like(cells, NOWHERE) if self.record.space == CONTINUOUS else cells

    @property
    def positions(self) -> np.ndarray:
        """[agent, x and y]: NaN for an observer, and on a graph."""
        slots, record = self.slots, self.record
        cells = self._array("cell")[slots]
        axes = (self._array("x")[slots], self._array("y")[slots]) if record.span_x else np.divmod(cells, record.up)
        positions = np.column_stack(axes).astype(np.float64)
        positions[(cells < 0) | (not record.has_positions)] = np.nan
        return positions

    @property
    def public(self) -> list[str]:
        return list(dict.fromkeys(column.name for column in self.columns))

    def values(self, name: str, slots: np.ndarray | None = None) -> np.ndarray:
        """A field that is one number, as floats: NaN for an agent without it."""
        return self.values_of([name], self.slots if slots is None else slots)[name]

    def values_of(self, names: Sequence[str], slots: np.ndarray | slice) -> dict[str, np.ndarray]:
        population, numbers = self.population, self.population.blueprint_numbers[slots]
        values: dict[str, np.ndarray] = {}
        for number, blueprint in enumerate(population.blueprints):
            kind, shapes = blueprint.kind, blueprint.entrant.shapes
            own = [name for name in names if (name in kind.fields or name in kind.rates) and name not in shapes]
            is_its = numbers == number if own else np.False_
            for name in own if is_its.any() else ():
                read = population.column(blueprint, name)[slots].astype(np.float64)
                values[name] = read if is_its.all() else np.where(is_its, read, values.get(name, np.nan))
        return {name: values[name] if name in values else np.full(len(numbers), np.nan) for name in names}

    def id_of(self, slot: int) -> int:
        return int(self.record.ids[slot])

    def slot_of(self, id: int) -> int | None:
        slot = slot_of(self.record, id)
        return None if slot < 0 else int(slot)

    def position(self, slot: int) -> Any:
        """As Mesa has it: (x, y), a node of the graph, or None."""
        record, space = self.record, self.space
        if record.cell[slot] < 0 or isinstance(space, Nowhere):
            return None
        if isinstance(space, Continuous):
            return record.x[slot], record.y[slot]
        return (
            divmod(record.cell[slot], record.up) if isinstance(space, Lattice) else space.positions()[record.cell[slot]]
        )

    def add(self, name: str, pos: Any = None) -> int:
        """A newborn, by default anywhere that has room. It has its birth pass, and first acts in the next step."""
        record, names = (
            self.record,
            [item.entrant.name for item in self.population.blueprints[: len(self.record.by_type)]],
        )
        if name not in names:
            raise InputError(f'no agent here is named "{name}". List it, with a count of 0.{suggest(name, names)}')
        if pos is not None and record.observes[names.index(name)]:
            raise InputError(f'"{name}" is an observer, which has no position.')
        target = HERE if pos is None else self._target(pos)
        start_afresh(record)
        slot = call(record.spawn, record, NOBODY, HERE if isinstance(target, tuple) else target, names.index(name))
        if record.fault:
            try:
                stop_at_limit(record)
            except LimitReached as error:
                raise InputError(f"{error}.") from None
        if slot < 0:
            raise InputError(f"there is no room for another agent{'' if pos is None else f' at {pos!r}'}.")
        if isinstance(target, tuple):
            (continuous.set_position if record.deferred else continuous.go_to_point)(record, slot, *target)
        if not record.deferred:
            with self.explaining():
                turns.run_births(record)
        return int(slot)

    def remove(self, slot: int) -> None:
        """A death. Within a synchronous step it waits for the step's end, as any does."""
        lives.kill(self.record, slot)

    def move(self, slot: int, pos: Any) -> None:
        record = self.record
        if record.in_crowd[slot] == NOBODY:
            raise InputError("only a living agent that is no observer can move.")
        if isinstance(target := self._target(pos), tuple):
            lives.shift(record, slot, *target)
        elif not lives.move(record, slot, target):
            raise InputError(f"there is no room for another agent at {pos!r}.")

    def publish(self, slot: int) -> None:
        """Show the others what Python has written to an agent's fields in the middle of a step."""
        if not self.record.deferred:
            publish(self.record, slot, self.record.addresses[slot])

    def empty(self, used: int) -> None:
        """As before the first birth, where so many slots were in use."""
        stores.empty(self.record, used)
        self._fill_layers({})
        if isinstance(self.space, Continuous):
            continuous.size_buckets(self.record, sum(item.entrant.count for item in self.population.blueprints))

    def _lay_out(self) -> None:
        super()._lay_out()
        population, record, blueprints = self.population, self.record, self.population.blueprints
        self.put(row_size=population.row_size, totals=population.totals)
        self.put(images=np.array([item.image.ctypes.data for item in blueprints]))
        self.put(sizes=np.array([item.size for item in blueprints]))
        self.put(observes=np.array([item.kind.observes for item in blueprints]))
        record.release = self._release.address if any(item.kind.resources for item in blueprints) else 0
        self._make_layers()
        self._plan_learning()
        self._plan_census()
        self._compile_verbs({name for item in blueprints for each in item.kind.behaviors for name in each.names_used})
        for slot in self.slots.tolist() if record.is_open else ():
            publish(record, slot, record.addresses[slot])

    def _who(self) -> str:
        slot = self.seat._individual
        agent = f'agent "{self.population.blueprint(slot).entrant.name}" with id {self.id_of(slot)}'
        return f"{agent}{' at its birth,' if self.seat._phase == BIRTH else ''} in step {self.record.step}"

    def _make_individuals(self) -> None:
        population, space, kinds = self.population, self.space, self.population.type_count
        self.put(space=sort_of(space), slots=population.outsider, most_agents=population.most_agents)
        self.put(counts=population.counts, most_messages=self._settings["max_messages"])
        self.put(by_type=np.zeros(kinds, dtype=np.int64), type_ends=np.zeros(kinds, dtype=np.int64))
        self.put(met=np.zeros(kinds * turns.MEASURES), torus=bool(getattr(space, "torus", False)), has_positions=True)
        if isinstance(space, Continuous):
            self.put(span_x=space.width, span_y=space.height)
        else:
            across, up = space.shape or (space.size, 1)
            self.put(places=space.size, across=across, up=up, has_positions=space.shape is not None)
            self.put(capacity=0 if isinstance(space, Nowhere) else self._settings["capacity"])
            diamond = getattr(space, "neighbourhood", None) == VON_NEUMANN
            offsets, starts = grid_search.offsets_for(up, diamond)
            self.put(diamond=diamond, offsets=offsets, offset_starts=starts)
            if self.record.space == GRAPH:
                self.put(link_starts=space.adjacency[0].astype(np.int64), links=space.adjacency[1].astype(np.int32))
        stores.reserve(self.record)

    def _make_layers(self) -> None:
        """The second half of their array holds what has been written while acts are deferred."""
        places, old = self.record.places, self.layers
        if list(old) == self.layer_names:
            return
        words = reserved(2 * places * len(self.layer_names), np.int64)
        self.put(layers=words, layer_reals=words.view(np.float64), drafts_at=len(words) // 2)
        self.put(drafted_in=reserved(len(words) // 2, np.int64))
        self.layers = {}
        for number, name in enumerate(self.layer_names):
            dtype = DTYPES[type(self._layer_default(name))]
            self.layers[name] = np.ndarray(places, dtype, words, 8 * number * places, (8,))
        self._fill_layers(old)

    def _fill_layers(self, old: Mapping[str, np.ndarray]) -> None:
        for name, layer in self.layers.items():
            layer[:] = old.get(name, self._layer_default(name))

    def _layer_default(self, name: str) -> Any:
        return next(item.kind.layers[name] for item in self.population.blueprints if name in item.kind.layers)

    def _plan_learning(self) -> None:
        blueprints = self.population.blueprints
        actions = np.array([own_actions(item.entrant, item.game) for item in blueprints])
        spans = [
            [
                number
                for name in item.kind.own_fields
                for number in (item.offset_of(name), item.empty_member(name).nbytes)
            ]
            for item in blueprints
        ]
        self.put(actions=actions, span_starts=np.cumsum([0, *map(len, spans)]))
        self.put(spans=np.array([number for own in spans for number in own], dtype=np.int64))
        self.seat._put("_legal", np.arange(actions.max()))
        width = len(turns.ENDING_FACTS) + max(len(item.kind.rates) for item in blueprints)
        rows = self.record.slots + loop.ENDINGS_IN_A_CALL + 1 if actions.any() else 0
        endings = reserved(rows * width, np.float64).reshape(rows, width)
        earlier = self._array("endings")[: self.record.finished]
        endings[: len(earlier), : earlier.shape[1]] = earlier
        self.put(endings=endings)

    def _plan_census(self) -> None:
        readings = np.full((self.record.width, 2), -1)
        counted: list[str] = []
        for column, start in self.columns.items():
            if column.name not in counted:
                reading = {int: loop.WHOLE_NUMBER, float: loop.REAL_NUMBER, bool: loop.TRUTHS}[column.type]
                readings[start : start + len(column.words)] = len(counted), reading
                counted.append(column.name)
        self.put(readings=readings.ravel())

    def _compile_verbs(self, named: set[str]) -> None:
        record = self.record
        search: Any = (
            continuous if record.space == CONTINUOUS else graph_search if record.space == GRAPH else grid_search
        )
        near = grid_search.near_one_to_a_cell if search is grid_search and record.capacity == 1 else search.near
        places_near = getattr(search, "places_near", grid_search.places_near)
        moves = bool(named & {"go_to", "go_by"})
        for name, verb, specs, used in (
            ("near", near, (int, float), named & {"neighbours", "at"}),
            ("places_near", places_near, (int, float), "places" in named and record.places),
            ("everyone", lives.everyone, (), "everyone" in named),
            ("move", lives.move, (int, int), moves and record.places),
            ("shift", lives.shift, (int, float, float), moves and not record.places),
            ("spawn", lives.spawn, (int, int, int), True),
            ("kill", lives.kill, (int,), "die" in named),
        ):
            setattr(record, name, self.address_of(_KERNELS[verb], *specs, used=bool(used)))
        if record.places and not record.lists_empties and (record.capacity == 1 or "empty_place" in named):
            record.lists_empties = True
            stores.list_empties(record)
        record.bear, self.meets = self.address_of(bear, int, int, int), "meet" in named
        record.play_meetings, record.keeps_scores = self.address_of(turns.play_meetings, used=self.meets), self.meets

    def _target(self, pos: Any) -> Any:
        """A place, or a point of continuous space."""
        space = self.space
        try:
            if isinstance(space, Continuous):
                x, y = (float(part) for part in pos)
                point = (
                    continuous.inside(x, space.width, self.record.torus),
                    continuous.inside(y, space.height, self.record.torus),
                )
                if min(point) >= 0 and np.isfinite([x, y]).all():
                    return point
            elif isinstance(space, Lattice) and not isinstance(space, Nowhere):
                x, y = pos
                if x == int(x) and y == int(y) and 0 <= x < space.width and 0 <= y < space.height:
                    return int(x) * space.height + int(y)
            elif not isinstance(space, Nowhere):
                return space.positions().index(tuple(pos) if isinstance(pos, list | np.ndarray) else pos)
        except (TypeError, ValueError, OverflowError):
            pass
        raise InputError(f"this space has no position {pos!r}.")

    def _array(self, name: str) -> np.ndarray:
        return np.asarray(getattr(self.record, name))
