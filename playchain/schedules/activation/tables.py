"""What a world records: the tables `census`, `meetings` and `episodes`."""

from collections.abc import Callable

import numpy as np

from playchain.base.tables import Deferred, Labels, Table, table_of
from playchain.episodes.world import World
from playchain.schedules.activation import turns
from playchain.schedules.activation.living import Living
from playchain.schedules.evolving import has_two_actions

CENSUS_COLUMNS = ("repetition", "step", "agent", "count")


def blank_census(living: Living, steps: int) -> np.ndarray:
    return np.zeros((steps, len(living.record.by_type), 1 + len(living.public)))


def record_census(world: World, living: Living, first_step: int, census: np.ndarray) -> None:
    """The mean of a field is NaN for a type that lacks it or has died out. That of an array is over its items too."""
    public, seen, entrants = living.public, list(living.columns), list(world.entrants)

    def columns() -> Table:
        counts, means = census[..., 0], {}
        items = {column.name: sum(column.shape) if column.shape else 1 for column in seen}
        with np.errstate(invalid="ignore", divide="ignore"):
            for number, name in enumerate(public, start=1):
                has_it = np.array([name in entrant.kind.public_fields for entrant in entrants])
                means[name] = np.where(has_it, census[..., number] / (counts * items[name]), np.nan).ravel()
        return {"count": counts.astype(np.int64).ravel(), **means}

    _record(world, "census", first_step, len(census), columns)


def record_meetings(world: World, living: Living, first_step: int, met: np.ndarray) -> None:
    if not living.meets:
        return
    sums = met.reshape(-1, turns.MEASURES).T
    with np.errstate(invalid="ignore"):
        columns = {
            "episodes": sums[turns.EPISODES].astype(np.int64),
            "mean_score": sums[turns.SCORE] / sums[turns.EPISODES],
        }
        if has_two_actions(world):
            columns["cooperation_rate"] = sums[turns.COOPERATIONS] / sums[turns.ROUNDS]
    _record(world, "meetings", first_step, len(met), lambda: columns)


def record_endings(world: World, living: Living) -> None:
    """The episodes of learners' own that have ended."""
    record, blueprints = living.record, world.population.blueprints
    if not record.finished:
        return
    rows, record.finished = np.array(record.endings[: record.finished]), 0
    facts = dict(zip(turns.ENDING_FACTS, rows.T, strict=False))
    numbers = facts["blueprint"].astype(np.int64)
    types = np.array([world.names.index(item.entrant.name) if item.kind.actions else 0 for item in blueprints])
    columns = {name: facts[name].astype(np.int64) for name in ("episode", "id", "step", "rounds")}
    columns = {"episode": columns.pop("episode"), "agent": world.labels(types[numbers]), **columns}
    columns["reward"] = facts["reward"].copy()
    rates: dict[str, np.ndarray] = {}
    for number, blueprint in enumerate(blueprints):
        for place, name in enumerate(blueprint.kind.rates if blueprint.kind.actions else (), len(facts)):
            rates.setdefault(name, np.full(len(rows), np.nan))[numbers == number] = rows[numbers == number, place]
    world.record("episodes", **columns, **{name: rates[name] for name in rates if name not in (*columns, "repetition")})


def record_later(world: World, table: str, step: int | np.ndarray, columns: Callable[[], Table]) -> None:
    """As `world.record`, but the rows are made only if they are read. `columns` must use nothing that can change."""
    repetition = world.repetition
    world.add_rows(table, Deferred(lambda: table_of(**{"repetition": repetition, "step": step, **columns()})))


def _record(world: World, table: str, first_step: int, steps: int, columns: Callable[[], Table]) -> None:
    names = world.names

    def by_type() -> Table:
        return {"agent": Labels(np.tile(np.arange(len(names), dtype=np.int32), steps), names), **columns()}

    record_later(world, table, np.arange(first_step, first_step + steps).repeat(len(names)), by_type)
