"""Who takes part: the listed entries, those that the schedule invites, and the overrides for one of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from playchain.episodes.population import MAX_INDIVIDUALS
from playchain.errors import InputError, Override, suggest
from playchain.games.game import Game
from playchain.schedules import Schedule
from playchain.settings import Global
from playchain.workspace.entries import SELF, Entry, entry_for, with_distinct_names
from playchain.workspace.layers import DEFAULT, Layer, Layers

_COUNT = Global(1, min=0, max=MAX_INDIVIDUALS)


class NotForGroups(InputError):
    """The schedule pairs agents, and the game's seats are not two."""


def invited(
    schedule: type[Schedule], listed: int, settings: Mapping[str, Any], sources: Layer, layers: Layers
) -> list[Entry]:
    names = Counter(schedule.invited(listed, settings))
    source = sources.get("opponent")
    if source and not names:
        layers.unused.add("opponent")
        if layers.is_edit("opponent", source):
            layers.note("opponent", source, "has no effect, because this simulation lists its agents")
    origin = source.origin if source else DEFAULT
    return [entry_for({"agent": name, "count": count}, origin, layers) for name, count in names.items()]


def extras(
    schedule: type[Schedule], listed: Sequence[Entry], settings: Mapping[str, Any], sources: Layer, layers: Layers
) -> list[Entry]:
    return [
        entry_for({"agent": name, "count": 0}, sources[setting].origin, layers)
        for setting, name in schedule.extras(settings).items()
        if all(entry.name != name for entry in listed)
    ]


def arranged(
    entries: list[Entry],
    by_agent: Mapping[str, Any],
    origin: str,
    schedule: type[Schedule],
    layers: Layers,
    seats: int = 2,
    *,
    in_order: bool = False,
) -> list[Entry]:
    """In their final order, with their final names. The keys of `by_agent` are "NAME.KEY"."""
    counted = [_with_count(entry, by_agent, origin) for entry in entries]
    if schedule.fills_seats and [entry.count for entry in counted] == [1]:
        counted = [replace(counted[0], count=seats)]
    named = with_distinct_names([entry for entry in counted if entry.count or schedule.replaces], schedule.named_copies)
    _refuse_strangers(by_agent, entries, named, origin)
    entries = _with_twins([_with_values(entry, by_agent, origin, layers) for entry in named], schedule)
    return entries if in_order or schedule.keeps_order else sorted(entries, key=lambda entry: entry.name)


def check_seats(game: Game, schedule: type[Schedule], name: str, place: str) -> None:
    if game.seats != 2 and not schedule.seats_groups:
        raise NotForGroups(
            f"the schedule {name} is for two players, and {game.name} has {game.seats}. {schedule.for_groups}",
            place=place,
        )


def check_counts(counts: Mapping[str, int], schedule: type[Schedule], name: str) -> None:
    total = sum(counts.values())
    if total < schedule.fewest_agents:
        raise InputError(f"the schedule {name} needs at least {schedule.fewest_agents} agents, and has {total}.")
    if total > MAX_INDIVIDUALS:
        raise InputError(f"there are {total:,} agents. The limit is {MAX_INDIVIDUALS:,}.")


def _with_count(entry: Entry, by_agent: Mapping[str, Any], origin: str) -> Entry:
    key = f"{entry.name}.count"
    try:
        return replace(entry, count=_COUNT.check(by_agent[key])) if key in by_agent else entry
    except ValueError as error:
        raise InputError(f"agents.{key} {error}.", place=_place(key, origin)) from None


def _with_values(entry: Entry, by_agent: Mapping[str, Any], origin: str, layers: Layers) -> Entry:
    names = entry.name, entry.copy_of
    own: Layer = {}
    for key, value in by_agent.items():
        agent, _, name = key.rpartition(".")
        if agent in names and name != "count":
            own |= layers.flat({name: value}, _place(key, origin), direct=True)
    return replace(entry, layers=(*entry.layers, own)) if own else entry


def _place(key: str, origin: str) -> Override:
    return Override.of(f"agents.{key}", origin)


def _refuse_strangers(
    by_agent: Mapping[str, Any], listed: Sequence[Entry], named: Sequence[Entry], origin: str
) -> None:
    counts = {f"{entry.name}.count" for entry in listed}  # one whose count became 0 is no longer among the named
    names = {name for entry in named for name in (entry.name, entry.copy_of)}
    for key in by_agent:
        if key not in counts and key.rpartition(".")[0] not in names:
            name = key.rpartition(".")[0] or key
            hint = suggest(name, [entry.name for entry in named])
            raise InputError(f'agents.{key}: no agent here is named "{name}".{hint}', place=_place(key, origin))


def _with_twins(entries: list[Entry], schedule: type[Schedule]) -> list[Entry]:
    for index, entry in enumerate(entries):
        if entry.twin:
            if not index or not schedule.keeps_order:
                raise InputError(f'"{SELF}" can only be an opponent in a duel.', place=entry.origin)
            entries[index] = replace(entries[0], name=entry.name, count=entry.count, twin=True)
    return entries
