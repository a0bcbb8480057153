"""A sweep with every point checked. Nothing is compiled or run."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from playchain.errors import InputError
from playchain.sweeps.definition import Definition
from playchain.sweeps.facts import Facts
from playchain.sweeps.planner import ORIGIN, Planner
from playchain.sweeps.points import Point, Runs, Space, cell_text, described
from playchain.workspace.layers import Layers
from playchain.workspace.plan import Plan, make_plan

MAX_NOTES = 5


class Sweep:
    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.planner = Planner(definition.workspace, definition.simulation, definition.fixed)
        self.facts = Facts(definition.workspace, definition.names)
        self.notes: list[str] = []
        self.seed = self._seed()
        self.space = Space(definition, self.seed)
        self.runs = Runs(definition.spec.repetitions, () if definition.searches else self.space.points())
        """A search adds its runs as it goes."""
        self.checked_points = list(self._extremes() if definition.searches else self.runs.counts)
        self._check(self.checked_points)
        self._state_own_facts()

    def first_plan(self) -> Plan:
        """For showing: its sources name the sweep."""
        definition = self.definition
        overrides = {**definition.fixed, **self.space.settings(self.checked_points[0])}
        plan = make_plan(definition.simulation, overrides, workspace=definition.workspace, origin=definition.name)
        return replace(plan, name=f"the first point of {definition.name}")

    def _seed(self) -> int:
        """Draws need it before there is any point to make a plan of."""
        definition = self.definition
        simulation: Any = definition.simulation
        try:
            layers = Layers(definition.workspace, str(simulation.get("game", "ipd")))
            if isinstance(simulation.get("globals"), Mapping):
                layers.add(simulation["globals"], ORIGIN, direct=False)
            if definition.fixed.get("seed") is not None:
                layers.add({"seed": definition.fixed["seed"]}, ORIGIN, direct=True)
            return int(layers.resolve({"seed": definition.workspace.declared["seed"][0]})[0]["seed"])
        except InputError as error:
            raise InputError(self._placed(str(error), {})) from None

    def _check(self, points: Iterable[Point]) -> None:
        made, notes = 0, dict[str, None]()
        for point in points:
            settings = self.space.settings(point)
            try:
                plan = self.planner.plan(settings)
            except InputError as error:
                raise InputError(self._refusal(str(error), settings)) from None
            if self.planner.made > made:
                made = self.planner.made
                self.facts.add_plan(plan)
                notes |= dict.fromkeys(self._placed(note, settings) for note in plan.notes if len(notes) < MAX_NOTES)
        self.notes = list(notes)

    def _extremes(self) -> Iterator[Point]:
        """For a search: each listed value and each end of a range, with the other settings at their first."""
        choices = [
            self.space.listed[axis.name] if axis.count else self.space.quantiles(axis, np.array([0.0, 1.0]))
            for axis in self.definition.axes
        ]
        first = tuple(cells[0] for cells in choices)
        for index, cells in enumerate(choices):
            yield from ((*first[:index], cell, *first[index + 1 :]) for cell in cells)

    def _state_own_facts(self) -> None:
        definition, spec = self.definition, self.definition.spec
        self.facts.state("the varied settings", sorted(definition.names))
        self.facts.state("curves", spec.curves)
        self.facts.state("a search", definition.searches)
        if definition.searches:
            # Each trial follows from all before it.
            self.facts.state("the aim", ["minimize" if spec.minimize else "maximize", definition.objective])
            self.facts.state("repetitions of each trial", spec.repetitions)
            for axis in definition.axes:
                self.facts.state(f"{axis.name} in", self.space.listed.get(axis.name) or axis.distribution)

    def _refusal(self, message: str, settings: Mapping[str, Any]) -> str:
        culprit = self._culprit(message, settings)
        text = self._placed(message, settings)
        if culprit is None:
            return f"{text} The point is {described(settings)}."
        drawn = any(axis.name == culprit and axis.distribution for axis in self.definition.axes)
        return text + " Keep its draws within bounds with min and max." * (drawn and " must be " in message)

    def _placed(self, message: str, settings: Mapping[str, Any]) -> str:
        """A plan knows one origin for all its overrides. Put the line of the one in question in its place."""
        culprit = self._culprit(message, settings)
        return message.replace(ORIGIN, self.definition.places[culprit] if culprit else self.definition.place)

    def _culprit(self, message: str, settings: Mapping[str, Any]) -> str | None:
        if ORIGIN not in message:
            return None
        given = {**self.definition.fixed, **settings}
        mentions = {}
        for name, value in given.items():
            words = (name, name.rpartition(".")[2], f'"{cell_text(value)}"')
            if found := re.search("|".join(rf"(?<!\w){re.escape(word)}(?!\w)" for word in words), message):
                mentions[name] = found.start()
        return min(mentions, key=mentions.__getitem__, default=None)
