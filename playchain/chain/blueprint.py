"""A kind with its globals settled: the bytes of a newborn agent, and the code that runs it."""

import logging
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from playchain.base.files import short_path
from playchain.chain.declarations import Behavior
from playchain.chain.habitat import RESIDENT, new_habitat, stop_at_limit
from playchain.chain.kind import DTYPES, KEPT_CHAIN, STEP_ARGUMENTS, Kind, is_episode_scalar
from playchain.chain.records import AGENT, START
from playchain.errors import InputError
from playchain.games.draws import Draws, key_of, subkey
from playchain.games.game import Game
from playchain.native import ArrayOf, Callback, CannotCompile, Struct, view_as
from playchain.native.attempts import ENTRIES, undo
from playchain.native.structs import WORD

MAX_AGENT_BYTES = 500_000_000
MAX_OWN_ACTIONS = 1_000_000
_WORTH_A_NOTE = 100
_FIRST_VALUES_KEY = key_of("first values")
ADDRESS_WORD = AGENT.offsets["_blueprint"] // WORD
"""The one word of an agent's record that holds an address: that of its blueprint."""


@dataclass(frozen=True, eq=False)
class Entrant:
    """A named agent in a simulation, of which there may be many copies."""

    name: str
    kind: Kind
    values: Mapping[str, Any]
    """Its globals."""
    shapes: Mapping[str, tuple[int, ...]]
    count: int = 1
    born_with: Mapping[str, Any] = field(default_factory=dict)
    """First values for fields and rates, as from a saved table."""
    twin: bool = False
    """It shares its lasting arrays with the first entrant: this is how a learner plays itself."""
    side: int | None = None
    """Its seat, if it always has the same one."""
    fillings: Mapping[str, np.ndarray] = field(default_factory=dict)
    """First values for the fields whose globals are a `Filling`."""
    turned: bool = False
    """It is shown each position of a board game the standard way round, and its move is turned back."""


@dataclass(frozen=True)
class SomeRows:
    """The value of a large array of which only some rows are of any note."""

    place: slice
    rows: np.ndarray
    others: Any


class TooLarge(InputError):
    def __init__(self, name: str, size: int, settings: list[str]) -> None:
        super().__init__(
            f'"{name}" would take {in_bytes(size)} of memory. The limit for one agent is {in_bytes(MAX_AGENT_BYTES)}.'
        )
        self.field, self.settings = name, settings


class _Watched(dict[str, Any]):
    """Notes which globals a shape depends on, for an error to name them."""

    used: list[str]

    def __getitem__(self, name: str) -> Any:
        self.used.append(name)
        return super().__getitem__(name)


def array_shapes(kind: Kind, values: Mapping[str, Any], game: Game) -> dict[str, tuple[int, ...]]:
    """The shape of each array in the record. Sizes are checked before any memory is taken."""
    members, watched = kind.layout.members, _Watched(values)
    shapes = {name: values[name].shape for name in kind.globals if name in members and np.ndim(values[name])}
    watched.used = []
    for name, declared in kind.fields.items():
        if None in declared.lengths:
            raise InputError(f'no behavior in the chain gives the shape of the field "{name}".')
        if declared.lengths:
            shapes[name] = tuple(_length(length, watched, game, name) for length in declared.lengths)
    sizes = {name: _bytes(kind, name, shape) for name, shape in shapes.items()}
    if sum(sizes.values()) > MAX_AGENT_BYTES:
        raise TooLarge(max(sizes, key=sizes.__getitem__), sum(sizes.values()), watched.used)
    return shapes


def own_actions(entrant: Entrant, game: Game) -> int:
    """How many it has outside games, or 0."""
    actions = entrant.kind.actions
    if actions is None:
        return 0
    number = actions(entrant.values, game) if callable(actions) else entrant.values.get(actions, actions)  # type: ignore[arg-type]
    if not isinstance(number, int | np.integer) or not 1 <= number <= MAX_OWN_ACTIONS:
        raise InputError(f'"{entrant.name}" needs from 1 to {MAX_OWN_ACTIONS:,} actions, not {number!r}.')
    return int(number)


def in_bytes(size: int) -> str:
    for power, unit in enumerate(("bytes", "kB", "MB", "GB", "TB", "PB", "EB")):
        if size < 1000 ** (power + 1):
            return f"{float(f'{size / 1000**power:.3g}'):g} {unit}"
    return f"more than 10^{int(math.log10(size))} bytes"


def record_size(entrant: Entrant) -> int:
    return entrant.kind.layout.size + sum(_bytes(entrant.kind, name, shape) for name, shape in entrant.shapes.items())


class Blueprint:
    def __init__(self, entrant: Entrant, game: Game, compiled_step: int | None) -> None:
        """Without the address of a compiled step, the behaviors run in Python."""
        self.entrant, self.kind, self.game = entrant, entrant.kind, game
        self.size = record_size(entrant)
        self.image = np.zeros(self.size // WORD, dtype=np.int64)
        self.newborn = self.kind.layout.at(self.image.ctypes.data)
        self._resources: dict[int, dict[str, Any]] = {}
        self._callbacks: list[Callback] = []
        self.handed_over: Counter[Behavior] = Counter()
        """How often compiled code has left a behavior's turn to Python."""
        episode_at = self.kind.layout.size - WORD * sum(map(is_episode_scalar, self.kind.fields.values()))
        self.record = RESIDENT.new(
            chain=self.kind.packed_chain,
            passes=self.kind.passes | (START if self.kind.resources else 0),
            fresh=self.image.ctypes.data,
            size=self.size,
            episode_at=episode_at,
            episode_size=self._place_arrays() - episode_at,
            rates=len(self.kind.rates),
            turned=entrant.turned,
        )
        self.use_step(compiled_step)
        self.newborn._put("_blueprint", self.record._address)
        self.newborn._put("_chain", self.kind.packed_chain)
        if self.kind.is_worldly:
            self.newborn._put(KEPT_CHAIN, self.kind.packed_chain)
            self.live_in(new_habitat(journal=np.zeros(ENTRIES, dtype=np.int64)))
        self.drawn = dict(_drawn_ranges(entrant))
        """The arrays that each newborn fills at random, with their ranges."""
        if self.drawn:
            self._callbacks.append(Callback(self.draw, (AGENT, int)))
            self.record.draw = self._callbacks[-1].address
            self.newborn._put("_undrawn", 1)
        for name, value in self._first_values():
            assign(self.newborn, name, value)

    def __reduce__(self) -> Any:
        image = self.image.copy()
        image[ADDRESS_WORD] = 0
        return _rebuilt, (self.entrant, self.game, self.compiled, self.kind.layout.offsets, image)

    def live_in(self, habitat: Any) -> None:
        """Until a simulation gives it one, a worldly kind has an empty habitat of its own."""
        self._habitat, self.record.habitat = habitat, habitat._address

    def use_step(self, compiled_step: int | None) -> None:
        """From the next episode on."""
        self.compiled, self.compiled_step = compiled_step is not None, compiled_step
        if compiled_step is None:
            with_objects = self.kind.resources or self.kind.reads_text
            self.record.step = self._address_of(self._step_with_objects if with_objects else self.kind.step)
        else:
            self.record.step = compiled_step
            if compiled_step and not self.kind.is_bundled:
                self.record.again = self._address_of(self._run_again)

    def offset_of(self, name: str) -> int:
        """Where a member's value lies in the record. For an array, that is its first item."""
        if name in self.entrant.shapes:
            return int(getattr(self.newborn, f"_raw_{name}")[0])
        return self.kind.layout.offsets[name]

    def empty_member(self, name: str) -> np.ndarray:
        """An array of a member's type and shape."""
        stored: Any = self.kind.layout.members[name].type
        dtype = stored.dtype if isinstance(stored, ArrayOf) else DTYPES.get(stored, "int64")
        return np.empty(self.entrant.shapes.get(name, ()), dtype)

    def view(self, agent: Struct) -> Any:
        """The agent as its behaviors see it, resources and text included."""
        me = view_as(self.kind.layout, agent)
        if "_complete" not in vars(me):
            values = self.entrant.values
            vars(me).update({name: values[name] for name in values if name not in self.kind.layout.members})
            vars(me)["_complete"] = True
        if self.kind.resources:
            vars(me).update(self.resources(me))
        return me

    def draw(self, agent: Struct, key: int) -> None:
        """Give a newborn its random first values."""
        me, draws = self.kind.layout.at(agent._address), Draws(subkey(key, _FIRST_VALUES_KEY))
        for name, (low, high) in self.drawn.items():
            shape = self.entrant.shapes[name]
            assign(me, name, low + (high - low) * draws.fractions(math.prod(shape)).reshape(shape))
        me._put("_undrawn", 0)

    def change_values(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Take new values for globals that size no array. Returns those in the record that have changed."""
        old = self.entrant.values
        changed = {name: values[name] for name in old if name in values and not np.array_equal(old[name], values[name])}
        self.entrant = replace(self.entrant, values={**old, **changed})
        changed = {name: value for name, value in changed.items() if name in self.kind.layout.members}
        for name, value in changed.items():
            assign(self.newborn, name, value)
        return changed

    def resources(self, me: Struct) -> dict[str, Any]:
        owned = self._resources.setdefault(me._address, {})
        for name, make in self.kind.resources.items():
            if name not in owned:
                owned[name] = make(me, self.game)
        return owned

    def resources_at(self, address: int) -> dict[str, Any]:
        """Those that one record has made so far."""
        return self._resources.get(address, {})

    def set_resources(self, address: int, resources: dict[str, Any]) -> None:
        self._resources[address] = resources

    def release(self, address: int | None = None) -> None:
        """Close the resources of one agent, or of all."""
        for key in [key for key in self._resources if address in (None, key)]:
            for resource in self._resources.pop(key).values():
                if callable(close := getattr(resource, "close", None)):
                    close()

    def _address_of(self, step: Any) -> int:
        self._callbacks.append(Callback(step, STEP_ARGUMENTS))
        return self._callbacks[-1].address

    def _run_again(self, agent: Struct, seat: Struct, cause: int) -> None:
        """Compiled code stopped short of a behavior's end. Python gives its result, or its error."""
        if self.kind.is_worldly and self._habitat.fault:  # Python would take long to reach the same limit
            stop_at_limit(self._habitat)
        item, reason = self.kind.behaviors[seat._running - 1], undo(seat._journal, cause)
        line = item.line + agent._line
        if self.kind.is_worldly:
            undo(self._habitat.journal.ctypes.data, cause)
        item.function(self.view(agent), view_as(self.kind.context, seat))
        self.handed_over[item] += 1
        if self.handed_over[item] == _WORTH_A_NOTE:
            note = '%s:%d: "%s" leaves many turns to Python, which is slower, because %s.'
            logging.getLogger("playchain").warning(note, short_path(item.file), line, item.name, reason)

    def _step_with_objects(self, agent: Struct, seat: Struct, phase: int) -> None:
        if self.kind.resources:  # so that a failure to make one is laid at its behavior's door
            seat._running = next(code for code, item in enumerate(self.kind.behaviors, 1) if item.resources)
        self.view(agent)
        self.kind.step(agent, seat, phase)

    def _place_arrays(self) -> int:
        """Episode arrays come first, straight after the episode scalars. Returns where they end."""
        kind, shapes = self.kind, self.entrant.shapes
        brief = [name for name in shapes if name in kind.fields and kind.fields[name].lifetime == "episode"]
        ends = [kind.layout.size]
        for name in (*brief, *(name for name in shapes if name not in brief)):
            self.newborn._point(name, self.newborn._address + ends[-1], shapes[name])
            ends.append(ends[-1] + _bytes(kind, name, shapes[name]))
        return ends[len(brief)]

    def _first_values(self) -> Iterator[tuple[str, Any]]:
        values = self.entrant.values
        yield from ((name, values[name]) for name in self.kind.globals if name in self.kind.layout.members)
        for name, declared in self.kind.fields.items():
            # Zeros that are never written take no memory.
            if declared.default and not _is_zero(value := first_value(self.entrant, name)):
                yield name, value
        yield from self.entrant.born_with.items()


def first_value(entrant: Entrant, name: str) -> Any:
    if name in entrant.fillings:
        return entrant.fillings[name]
    default = entrant.kind.fields[name].default
    return entrant.values[default] if isinstance(default, str) else default


def _is_zero(value: Any) -> bool:
    return isinstance(value, float) and value.hex() == (0.0).hex()


def _drawn_ranges(entrant: Entrant) -> Iterator[tuple[str, tuple[float, float]]]:
    for name in () if entrant.twin else entrant.fillings:
        ends = getattr(entrant.values[str(entrant.kind.fields[name].default)], "drawn_from", None)
        if ends and name not in entrant.born_with:
            yield name, ends


def assign(me: Struct, name: str, value: Any) -> None:
    """Set any member from outside. An array is filled in place."""
    if isinstance(me._layout.members[name].type, ArrayOf):
        array = getattr(me, name).view()
        array.flags.writeable = True
        array[...] = value.others if isinstance(value, SomeRows) else value
        if isinstance(value, SomeRows):
            array[value.place] = value.rows
    else:
        me._put(name, value)


def _rebuilt(entrant: Entrant, game: Game, compiled: bool, offsets: Mapping[str, int], image: np.ndarray) -> Blueprint:
    step = entrant.kind.compile(entrant.name) if compiled else None
    blueprint = Blueprint(entrant, game, None if isinstance(step, CannotCompile) else step)
    if offsets != entrant.kind.layout.offsets or len(image) != len(blueprint.image):
        raise InputError(f'the behaviors of "{entrant.name}" have other fields than when it was pickled.')
    blueprint.image[:] = image
    blueprint.image[ADDRESS_WORD] = blueprint.record._address
    return blueprint


def _length(length: Any, values: Mapping[str, Any], game: Game, name: str) -> int:
    number = length(values, game) if callable(length) else values[length] if isinstance(length, str) else length
    if not isinstance(number, int | np.integer) or number < 0:
        raise InputError(f'the shape of the field "{name}" needs whole numbers of 0 or more, not {number!r}.')
    return int(number)


def _bytes(kind: Kind, name: str, shape: tuple[int, ...]) -> int:
    stored: Any = kind.layout.members[name].type
    item_size = np.dtype(stored.dtype).itemsize
    return -(-math.prod(shape) * item_size // WORD) * WORD
