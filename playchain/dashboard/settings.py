"""A simulation with the values that a person has set on a page."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

from playchain.chain.blueprint import Entrant, in_bytes, record_size
from playchain.dashboard.choices import ORIGIN, chosen
from playchain.dashboard.controls import controls_of, for_a_browser
from playchain.dashboard.facts import Facts
from playchain.dashboard.page import Recipe
from playchain.dashboard.typed import Value as Value
from playchain.dashboard.typed import checked
from playchain.errors import InputError, Override
from playchain.learning.cooling import cooling_notes
from playchain.learning.met_states import MEMORY
from playchain.learning.q_table import is_indexed
from playchain.settings import Global
from playchain.workspace.layers import Layers
from playchain.workspace.plan import Plan, Source, make_plan
from playchain.workspace.workspace import Workspace

MAX_ARRAY_ENTRIES = 4_000_000
"""Over all the agents of one page. A class may share one machine's memory."""
MAX_INDEXED_BYTES = 201_000_000
"""Two tables of the states met, at their usual size."""


def _check_size(entrants: Sequence[Entrant]) -> None:
    whole = [item for item in entrants if not is_indexed(item)]
    entries = sum(item.count * math.prod(shape) for item in whole for shape in item.shapes.values())
    if entries > MAX_ARRAY_ENTRIES:
        smaller = f" With a small {MEMORY} a table holds only the states met." * any(
            MEMORY in it.values for it in whole
        )
        raise InputError(
            f"the agents' tables would have {entries:,} entries, and the dashboard's limit is "
            f"{MAX_ARRAY_ENTRIES:,}. `playchain run` takes larger ones.{smaller}"
        )
    if (size := sum(item.count * record_size(item) for item in entrants if is_indexed(item))) > MAX_INDEXED_BYTES:
        raise InputError(
            f"the agents' tables would take {in_bytes(size)}, and the dashboard's limit is 200 MB. "
            f"Lower {MEMORY}, or use `playchain run`."
        )


class Settings:
    """It never changes: each edit gives a new one, or raises InputError and so leaves the page as it was."""

    def __init__(self, workspace: Workspace, simulation: Source, edits: Mapping[str, Any] | None = None) -> None:
        self.workspace, self.simulation, self.edits = workspace, simulation, dict(edits or {})
        self.plan: Plan = make_plan(simulation, {**self.edits, "threads": 1}, workspace=workspace, origin=ORIGIN)
        _check_size(self.plan.entrants)
        self.facts = Facts(self.plan)
        self.waiting: dict[str, Any] = {}
        """Edits to agents that are not entered now. They come back with their agents."""
        self.dropped: list[str] = []
        """Why each edit that did not fit the change that made these settings was dropped."""
        self._in_file = _file_values(workspace, self.plan.game.name)
        self._controls = controls_of(self.plan)
        for name in self._controls.keys() & self.unsaved.keys():
            self._controls[name]["edited"] = True

    @property
    def notes(self) -> list[str]:
        """An edit that waits for an agent to read it again is no cause for one."""
        return [item.note for item in self.plan.idle if not item.direct] + cooling_notes(self.plan.entrants)

    @property
    def unsaved(self) -> dict[str, Any]:
        """The edits that globals.yaml could hold, and does not."""
        overruled = self.overruled
        shared = {name: value for name, value in self.edits.items() if name.partition(".")[0] != "agents"}
        return {
            name: value
            for name, value in shared.items()
            if name not in overruled and self._in_file.get(name, self._default(name)) != value
        }

    @property
    def overruled(self) -> dict[str, str]:
        """The edits that would have no effect in globals.yaml, each with the place in the simulation that would win."""
        own = {
            name: setting for layer in self.plan.layers.layers for name, setting in layer.items() if not setting.direct
        }
        return {
            name: own[name].origin
            for name in self.edits
            if name in own and own[name].origin not in self._origins and own[name].value != self.edits[name]
        }

    @cached_property
    def _origins(self) -> set[str]:
        """Of the values in globals.yaml, the user's and the bundled one."""
        return {item.origin for layer in Layers(self.workspace, self.plan.game.name).layers for item in layer.values()}

    def declared(self, name: str) -> Global:
        """Of a control."""
        control = self._controls[chosen(name, self._controls, "settings")]
        if name in self.plan.declared:
            return self.plan.declared[name]
        entrant = next(entrant for entrant in self.plan.entrants if entrant.name == control["agent"])
        return entrant.kind.globals[name if name in entrant.kind.globals else name.rpartition(".")[2]]

    def recipe(self) -> Recipe:
        """For a page whose action `set` calls `with_control`."""
        return [
            ("set", {"name": name, "value": for_a_browser(value)})
            for name, value in self.edits.items()
            if name in self._controls
        ]

    def controls(self, names: Collection[str] | None = None) -> list[dict[str, Any]]:
        """For `<pc-globals>`: all, or those of these names that there are, in that order."""
        return [self._controls[name] for name in (self._controls if names is None else names) if name in self._controls]

    def with_control(self, name: str, value: Value) -> "Settings":
        """Both may come from a browser. The value that it has already gives these same settings."""
        value = checked(name, self.declared(name), value)
        return self if for_a_browser(value) == self._controls[name]["value"] else self.with_values({name: value})

    def with_values(self, values: Mapping[str, Any], simulation: Source | None = None) -> "Settings":
        """These must be the page's own, such as a name from its list."""
        edits = {**self.waiting, **self.edits, **values}
        loose = {name for name in edits if name.startswith("agents.") and name not in values}
        return _fitted(self.workspace, simulation or self.simulation, edits, loose)

    def with_files(
        self, workspace: Workspace, values: Mapping[str, Any] | None = None, *, keeping_agents: bool = True
    ) -> "Settings":
        """The later edit wins: a value that has changed in globals.yaml takes the place of one set here.

        `values` are as for `with_values`, and None takes one away.
        """
        if not keeping_agents:
            values = {**{name: None for name in self.edits if name.partition(".")[0] == "agents"}, **(values or {})}
        if workspace is self.workspace and not values:
            return self
        now = _file_values(workspace, self.plan.game.name)
        outdated = {name for name in self.edits if now.get(name) not in (self._in_file.get(name), self.edits[name])}
        kept = {name: value for name, value in self.edits.items() if name not in outdated}
        edits = {name: value for name, value in {**self.waiting, **kept, **(values or {})}.items() if value is not None}
        return _fitted(workspace, self.simulation, edits, edits.keys() - (values or {}).keys())

    def _default(self, name: str) -> Any:
        """None where several things declare the name, each with its own."""
        first, *others = (declared.default for declared in self.workspace.declared[name])
        return first if all(other == first for other in others) else None


def _fitted(workspace: Workspace, simulation: Source, edits: dict[str, Any], loose: Collection[str]) -> Settings:
    """Without those of the `loose` edits that no longer fit, such as one beyond a range that has been narrowed."""
    causes: dict[str, object] = {}
    while True:
        try:
            settings = Settings(workspace, simulation, {name: edits[name] for name in edits if name not in causes})
            break
        except InputError as error:
            name = error.place.setting if isinstance(error.place, Override) else ""
            if name not in loose or name in causes:
                raise
            causes[name] = error.cause
    present = {f"agents.{entrant.name}" for entrant in settings.plan.entrants}
    for name, cause in causes.items():
        if name.startswith("agents.") and name.rpartition(".")[0] not in present:
            settings.waiting[name] = edits[name]
        else:
            settings.dropped.append(f"The {name} that you set here was dropped: {cause}")
    return settings


def _file_values(workspace: Workspace, game: str) -> dict[str, Any]:
    return {name: setting.value for layer in Layers(workspace, game).edited for name, setting in layer.items()}
