"""Where everyone in a world is, with their public fields and the layers, as rows for its figures and animations."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from playchain.base.tables import Labels, Table
from playchain.chain.blueprint import Entrant
from playchain.episodes.world import World
from playchain.schedules.activation.living import Living
from playchain.schedules.activation.tables import record_later
from playchain.settings import Global

AGENTS, LAYERS = "positions", "layers"
"""The tables."""
MAX_ROWS = 1_000_000
SNAPSHOTS = Global(
    20,
    "Times that the first repetition records the whole space after its start, for figures and animations. "
    f"A large world records fewer, to stay near {MAX_ROWS:,} rows",
    min=0,
    max=1000,
)
_OUR_COLUMNS = frozenset(("repetition", "step", "id", "agent", "place", "x", "y"))


def snapshot_steps(world: World, living: Living) -> list[int]:
    """Evenly spread, but for the last step: a run takes that one wherever it ends."""
    if world.repetition:
        return []
    size = sum(entrant.count for entrant in world.entrants) + living.record.places * bool(living.layers)
    steps = world.settings["steps"]
    count = min(world.settings["snapshots"], steps, MAX_ROWS // max(size, 1) - 1)
    return [steps * number // count for number in range(1, count)]


def take_snapshot(world: World, living: Living) -> None:
    if world.settings["snapshots"] and not world.repetition:
        record_later(world, AGENTS, world.step, _copy_agents(world, living))
        if living.layers:
            record_later(world, LAYERS, world.step, _copy_layers(living))


def column_of(name: str) -> str:
    """A field or a layer may have the name of one of our own columns."""
    return f"{name} (declared)" if name in _OUR_COLUMNS else name


def visible_fields(entrants: Sequence[Entrant]) -> dict[str, type]:
    """The public fields that are one number, of those who have a place."""
    return {
        name: entrant.kind.fields[name].type
        for entrant in entrants
        for name in (() if entrant.kind.observes else entrant.kind.public_fields)
        if name not in entrant.shapes
    }


def agent_rows(world: World, living: Living) -> Table:
    """Observers are nowhere, and so have no row."""
    return _copy_agents(world, living)()


def layer_rows(living: Living) -> Table:
    """A row for each place, in order."""
    return _copy_layers(living)() if living.layers else {}


def _copy_agents(world: World, living: Living) -> Callable[[], Table]:
    """Copy what the next step would change. Returns the function that makes rows of it."""
    slots, record, names = living.slots, living.record, world.names
    if (is_nowhere := np.asarray(record.cell)[_quickest(slots)] < 0).any():
        slots = slots[~is_nowhere]
    slots = _quickest(slots)
    ids, types = np.array(np.asarray(record.ids)[slots]), world.population.types[slots].astype(np.int32)
    stored = {"place": record.cell} if record.places else {"x": record.x, "y": record.y}
    where = {name: np.array(np.asarray(column)[slots]) for name, column in stored.items()}
    fields = living.values_of(list(visible_fields(world.entrants)), slots)
    up = record.up if record.places and record.has_positions else 0

    def rows() -> Table:
        axes = dict(zip("xy", np.divmod(where["place"], up), strict=True)) if up else {}
        named = {column_of(name): values for name, values in fields.items()}
        return {"id": ids, "agent": Labels(types, names), **where, **axes, **named}

    return rows


def _quickest(slots: np.ndarray) -> Any:
    """As an index. Until somebody dies they are a slice, which is read in half the time."""
    in_order = len(slots) and slots[-1] == len(slots) - 1 and (slots[1:] > slots[:-1]).all()
    return slice(len(slots)) if in_order else slots


def _copy_layers(living: Living) -> Callable[[], Table]:
    layers, places = {column_of(name): layer.copy() for name, layer in living.layers.items()}, living.record.places
    return lambda: {"place": np.arange(places, dtype=np.int32), **layers}
