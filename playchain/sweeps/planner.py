"""Plans for many points at little cost: points that differ only in floats share the work of `make_plan`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from playchain.chain.blueprint import Entrant, array_shapes
from playchain.workspace.layers import Layer
from playchain.workspace.plan import Plan, Source, make_plan
from playchain.workspace.workspace import Workspace

ORIGIN = "<sweep>"
_MAX_KEPT = 256


class Varied(float):
    """A varied value. It shows in a plan's sources wherever it took effect."""

    name: str


class Planner:
    def __init__(self, workspace: Workspace, simulation: Source, fixed: Mapping[str, Any]) -> None:
        self.workspace, self.simulation, self.fixed = workspace, simulation, fixed
        self.made = 0
        """How many plans were made afresh."""
        self._templates: dict[str, _Template] = {}

    def plan(self, settings: Mapping[str, Any]) -> Plan:
        """One made from a template shares that template's `sources` and `notes`."""
        key = repr([item for item in settings.items() if type(item[1]) is not float])
        template = self._templates.get(key)
        if template:
            with suppress(Exception):  # `make_plan` words it
                if plan := template.filled(settings):
                    return plan
        overrides = {**self.fixed, **{name: _marked(name, value) for name, value in settings.items()}}
        plan = make_plan(self.simulation, overrides, workspace=self.workspace, origin=ORIGIN)
        self.made += 1
        if len(self._templates) >= _MAX_KEPT:
            self._templates.clear()
        self._templates[key] = _Template(plan, settings)
        return plan


class _Template:
    def __init__(self, plan: Plan, settings: Mapping[str, Any]) -> None:
        self.plan, self.settings = plan, settings
        self.shared = _varied_in(plan.sources)
        self.own = [_varied_in(plan.agent_sources[entrant.name]) for entrant in plan.entrants]
        self.game_type = plan.workspace.game(plan.game.name)

    def filled(self, settings: Mapping[str, Any]) -> Plan | None:
        """None where more than a number would change: what a saved table gives, or whom a schedule invites."""
        plan = self.plan
        if settings == self.settings:
            return plan
        if any(entrant.born_with for entrant in plan.entrants):
            return None
        changes = {name: plan.declared[name].check(settings[varied]) for name, varied in self.shared.items()}
        values, game = {**plan.settings, **changes}, plan.game
        if changes:
            if any(
                plan.schedule.invited(count, values) != plan.schedule.invited(count, plan.settings) for count in (0, 1)
            ):
                return None
            game = self.game_type.build(game.name, {name: values[name] for name in self.game_type.globals})
            plan.schedule.check(game, {entrant.name: entrant.count for entrant in plan.entrants}, values)

        def filled(entrant: Entrant, own: Mapping[str, str]) -> Entrant:
            if not own and not (changes and entrant.shapes):
                return entrant
            kind = entrant.kind
            given = {**entrant.values, **{name: kind.globals[name].check(settings[key]) for name, key in own.items()}}
            return replace(entrant, values=given, shapes=array_shapes(kind, given, game))

        return replace(plan, settings=values, game=game, entrants=tuple(map(filled, plan.entrants, self.own)))


def _marked(name: str, value: Any) -> Any:
    if type(value) is not float:
        return value
    marked = Varied(value)
    marked.name = name
    return marked


def _varied_in(sources: Layer) -> dict[str, str]:
    return {name: source.value.name for name, source in sources.items() if isinstance(source.value, Varied)}
