"""A simulation with every name resolved and every value checked. Nothing is compiled or run."""

import json
import os
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from playchain.chain.blueprint import Entrant, array_shapes
from playchain.errors import InputError, Override, placed_at
from playchain.games.game import Game
from playchain.learning.cooling import cooling_notes
from playchain.schedules import Schedule
from playchain.settings import FileOrValue, Global, as_globals, plain
from playchain.workspace import roster
from playchain.workspace.entrants import entrant_for, equipped, filled
from playchain.workspace.entries import SELF, by_name, listed_entries
from playchain.workspace.layers import IdleSetting, Layer, Layers, Setting, four_payoffs
from playchain.workspace.matrix_games import completed, has_rows
from playchain.workspace.metrics import Metric
from playchain.workspace.payoff_files import numbered
from playchain.workspace.schemas import SimulationSchema, validated
from playchain.workspace.workspace import RUN_GLOBALS, Workspace
from playchain.workspace.yaml_files import place_of

DEFAULT_SIMULATION = "ipd_q"
ARGUMENT = "argument"

Source = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Plan:
    name: str
    description: str
    workspace: Workspace
    game: Game
    schedule_name: str
    schedule: type[Schedule]
    entrants: tuple[Entrant, ...]
    declared: Mapping[str, Global]
    """The globals of the run, the game and the schedule. Each entrant's kind has its own."""
    settings: Mapping[str, Any]
    sources: Layer
    agent_sources: Mapping[str, Layer]
    idle: tuple[IdleSetting, ...]
    request: tuple[Source, Mapping[str, Any], str]
    layers: Layers
    metrics: tuple[Metric, ...] = ()
    """Those of the user's that apply to it."""

    @property
    def notes(self) -> tuple[str, ...]:
        on_entrants = *cooling_notes(self.entrants), *self.schedule.notes_on_entrants(self.entrants)
        return (*(item.note for item in self.idle), *on_entrants)

    @property
    def steps(self) -> int:
        return int(self.settings[self.schedule.steps_global])

    def changed(self, overrides: Mapping[str, Any], workspace: Workspace | None = None) -> "Plan":
        """The same request with more overrides, and from a newer snapshot of the files if one is given."""
        simulation, earlier, origin = self.request
        kept = {name: value for name, value in earlier.items() if name not in overrides}
        workspace = workspace or self.workspace
        return make_plan(simulation, {**kept, **overrides}, workspace=workspace, origin=origin, name=self.name)

    def with_numbers(self, numbers: Mapping[str, float]) -> "Plan | None":
        """What `changed` gives, but quickly, for new numbers in overrides that are in use. Its notes stay as they are.

        None if more than those values would differ.
        """
        used: set[str] = set()

        def renewed(declared: Mapping[str, Global], values: Mapping[str, Any], sources: Layer) -> tuple[Any, Layer]:
            new = {
                name: Setting(numbers[key], source.origin, direct=True)
                for name, source in sources.items()
                if isinstance(source.origin, Override) and (key := source.origin.setting) in numbers
            }
            used.update(source.origin.setting for source in new.values() if isinstance(source.origin, Override))
            checked = {name: source.checked(name, declared[name]) for name, source in new.items()}
            return ({**values, **checked}, sources | new) if new else (values, sources)

        settings, sources = renewed(self.declared, self.settings, self.sources)
        game, entrants, agent_sources = self.game, [], {}
        if settings is not self.settings:
            if any(self.schedule.invited(n, settings) != self.schedule.invited(n, self.settings) for n in (0, 1)):
                return None
            game = _built_game(self.workspace.game(game.name), game.name, settings)
            if (game.seats, game.tags) != (self.game.seats, self.game.tags):
                return None
            self.schedule.check(game, {entrant.name: entrant.count for entrant in self.entrants}, settings)
        for entrant in self.entrants:
            values, own = renewed(entrant.kind.globals, entrant.values, self.agent_sources[entrant.name])
            is_same = values is entrant.values and (game is self.game or not entrant.shapes)
            entrants.append(entrant if is_same else equipped(replace(entrant, values=values), game, own))
            agent_sources[entrant.name] = own
        if len(used) < len(numbers):
            return None
        self.schedule.check_entrants(entrants, game, settings)
        simulation, overrides, origin = self.request
        return replace(
            self,
            game=game,
            entrants=tuple(entrants),
            settings=settings,
            sources=sources,
            agent_sources=agent_sources,
            request=(simulation, {**overrides, **numbers}, origin),
        )

    def with_chain(self, entrant: Entrant, chain: Sequence[str]) -> Entrant:
        """An entrant with another chain. Globals new to it take the simulation's values."""
        kind = self.workspace.kind(chain, _still_used(entrant, chain), self.game).within(entrant.kind.space)
        values = self.layers.resolve(kind.globals)[0]
        values |= {name: value for name, value in entrant.values.items() if name in values}
        born_with = {name: value for name, value in entrant.born_with.items() if name in kind.layout.members}
        shapes = array_shapes(kind, values, self.game)
        return filled(replace(entrant, kind=kind, values=values, shapes=shapes, born_with=born_with), self.game, {})

    def pinned(self) -> dict[str, Any]:
        """The simulation as JSON with every value spelled out, so that no default can change it."""
        agents: list[dict[str, Any]] = [
            {"agent": SELF, "count": entrant.count}
            if entrant.twin
            else {
                "name": entrant.name,
                "chain": list(entrant.kind.chain),
                "use": entrant.kind.use,
                "count": entrant.count,
                "globals": _as_written(entrant.kind.globals, entrant.values, self.agent_sources[entrant.name]),
            }
            for entrant in self.entrants
        ]
        own = _as_written(self.declared, self.settings, self.sources)
        for entrant, agent in zip(self.entrants, agents, strict=True):
            # As the agent's own value, a rate would start afresh instead of carrying on from its saved table.
            own |= {name: agent["globals"].pop(name) for name in entrant.born_with if name in agent.get("globals", ())}
        document = {"description": self.description, "game": self.game.name, "schedule": self.schedule_name}
        return json.loads(json.dumps({**document, "agents": agents, "globals": own}, default=plain))


def make_plan(
    simulation: Source = DEFAULT_SIMULATION,
    overrides: Mapping[str, Any] | None = None,
    *,
    workspace: Any = None,
    origin: str = ARGUMENT,
    name: str | None = None,
) -> Plan:
    """`simulation` is a name, a path or a mapping. `overrides` hold globals, `game`, `agents` and `agents.NAME.KEY`."""
    workspace, overrides = Workspace.at(workspace), dict(overrides or {})
    document = simulation if isinstance(simulation, Mapping) else workspace.simulation(simulation)
    if "vary" in document:
        raise InputError(
            "this is a sweep. Run it with `playchain sweep`.", place=place_of(document, "vary", default=origin)
        )
    spec = validated(SimulationSchema, document, origin)
    with placed_at(place_of(document, "schedule", default=origin)):
        schedule = workspace.schedule(spec.schedule)
    shared, agents, by_agent = _sorted_overrides(overrides)
    if "opponent" in shared:
        shared["opponent"] = by_name(shared["opponent"], workspace)
    written = copy(document.get("globals") or {})
    game_name = _chosen_game(spec.game, place_of(document, "game", default=origin), written, shared, workspace, origin)
    game_type, layers = workspace.game(game_name), Layers(workspace, game_name)
    layers.add(written, origin, direct=False, folder=workspace.root)
    for key in sorted(shared, key=lambda key: key.partition(".")[0] == game_name):  # the game's section wins
        layers.add({key: shared[key]}, Override.of(key, origin), direct=True)
    declared = {**RUN_GLOBALS, **game_type.globals, **as_globals(schedule.declared(game_type.family))}
    settings, sources = layers.resolve(declared)
    game = _built_game(game_type, game_name, settings)
    roster.check_seats(game, schedule, spec.schedule, place_of(document, "schedule", default=origin))
    agents_origin = place_of(document, "agents", default=origin) if agents is None else Override.of("agents", origin)
    entries = listed_entries(document["agents"] if agents is None else agents, agents_origin, layers)
    entries += roster.invited(schedule, len(entries), settings, sources, layers)
    entries += roster.extras(schedule, entries, settings, sources, layers)
    in_order = schedule.goes_by_order(settings)
    entries = roster.arranged(entries, by_agent, origin, schedule, layers, game.seats, in_order=in_order)
    counts = {entry.name: entry.count for entry in entries}
    with placed_at(agents_origin):
        roster.check_counts(counts, schedule, spec.schedule)
        schedule.check(game, counts, settings)
    space = schedule.sort_of_space(settings)
    resolved = [
        entrant_for(entry, game, layers, space, schedule.fixed_side(at, settings)) for at, entry in enumerate(entries)
    ]
    with placed_at(agents_origin):
        schedule.check_entrants([entrant for entrant, _ in resolved], game, settings)
    metrics = layers.metrics_for(spec.schedule, game_name)
    layers.note_unread(schedule.leaves_out)
    for setting, remark in schedule.remarks_on(settings):
        layers.note(setting, sources[setting], remark)
    layers.note_stray_files(
        {value for entrant, _ in resolved for value in entrant.values.values() if type(value) is str}
    )
    return Plan(
        name=name or (spec.schedule if isinstance(simulation, Mapping) else Path(simulation).stem),
        description=spec.description,
        workspace=workspace,
        game=game,
        schedule_name=spec.schedule,
        schedule=schedule,
        entrants=tuple(entrant for entrant, _ in resolved),
        declared={name: _as_used(item, settings[name]) for name, item in declared.items()},
        settings=settings,
        sources=sources,
        agent_sources={entrant.name: own for entrant, own in resolved},
        idle=tuple(layers.idle),
        request=(simulation, overrides, origin),
        layers=layers,
        metrics=metrics,
    )


def _chosen_game(
    given: Any, place: str, written: dict[str, Any], shared: dict[str, Any], workspace: Workspace, origin: str
) -> str:
    """Its name. `game`, and a table of `payoffs` that makes a game of its own, are taken out of the globals."""
    if "game" in shared and "game" not in workspace.declared:
        given, place = shared.pop("game"), Override.of("game", origin)
    with placed_at(place):
        name = workspace.name_of_game(given)
        game_type = workspace.game(name)
    for values, place in (
        (written, place_of(written, "payoffs", default=origin)),
        (shared, Override.of("payoffs", origin)),
    ):
        if not has_rows(values.get("payoffs")) or game_type.family != "matrix" or "payoffs" in workspace.declared:
            continue
        with placed_at(place):
            if "payoffs.reward" not in game_type.globals or not four_payoffs(values["payoffs"]):
                name = workspace.name_of_game(_with_payoffs(game_type, values.pop("payoffs")))
                game_type = workspace.game(name)
    return name


def _with_payoffs(game_type: Any, payoffs: Any) -> Mapping[str, Any]:
    """The game's actions keep their names, unless the table has another size or names of its own."""
    game = dict(completed({"payoffs": payoffs}))
    sides = _built_game(
        game_type, game_type.name, {name: item.default for name, item in game_type.globals.items()}
    ).actions
    if [game["actions"], game["second_actions"]] == [numbered(len(side)) for side in sides]:
        game["actions"], game["second_actions"] = map(list, sides)
    return game


def _as_used(declared: Global, value: Any) -> Global:
    """Where a file was given, the global is one that names a file, and so the file travels with the run."""
    return (
        replace(declared, file=True)
        if isinstance(declared, FileOrValue) and isinstance(value, os.PathLike)
        else declared
    )


def _built_game(game_type: Any, name: str, settings: Mapping[str, Any]) -> Game:
    try:
        return game_type.build(name, {key: settings[key] for key in game_type.globals})
    except InputError:
        raise
    except Exception as error:
        raise InputError(f'the game "{name}" cannot be set up: {error}.', place=f"games/{name}.py") from error


def _sorted_overrides(overrides: Mapping[str, Any]) -> tuple[dict[str, Any], Any, dict[str, Any]]:
    """Those for all, a new list of agents if there is one, and those for one agent as "NAME.KEY"."""
    shared: dict[str, Any] = {}
    by_agent: dict[str, Any] = {}
    agents = None
    for key, value in overrides.items():
        if key == "agents" and isinstance(value, Mapping) and all(isinstance(own, Mapping) for own in value.values()):
            by_agent |= {f"{name}.{setting}": item for name, own in value.items() for setting, item in own.items()}
        elif key == "agents":
            agents = value
        elif key.startswith("agents."):
            by_agent[key.removeprefix("agents.")] = value
        elif not (key == "seed" and value is None):
            shared[key] = value
    return shared, agents, by_agent


def _still_used(entrant: Entrant, chain: Sequence[str]) -> dict[str, str]:
    use, reached = entrant.kind.use, list(chain)
    for name in reached:
        reached += [other for other in entrant.kind.find(use.get(name, name)).attaches if other not in reached]
    return {name: stand_in for name, stand_in in use.items() if name in reached}


def _as_written(declared: Mapping[str, Global], values: Mapping[str, Any], sources: Layer) -> dict[str, Any]:
    """A parsed value that was given as an object, such as a graph, says itself how it is `written`."""
    return {
        name: getattr(values[name], "written", sources[name].value if item.parse else values[name])
        for name, item in declared.items()
    }
