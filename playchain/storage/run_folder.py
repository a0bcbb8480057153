"""Reading a run's folder."""

import copy
import io
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import cloudpickle

from playchain.analysis.reports.report import FrameOf
from playchain.analysis.results import Results, reporting
from playchain.base.files import short_path
from playchain.chain.blueprint import first_value
from playchain.errors import InputError
from playchain.learning.files import load_table
from playchain.learning.q_table import VALUES, QTable, space_of
from playchain.storage.csv_export import write_csv
from playchain.storage.file_names import file_name
from playchain.storage.records import RunRecord, read_record
from playchain.storage.saved_tables import SavedTables
from playchain.workspace.plan import Plan, make_plan

FORMAT = 1
RUN_FILE, WORKSPACE, Q_TABLES, CHECKPOINTS = "run.json", "workspace", "q_tables", "checkpoint"
RUNNING, INTERRUPTED, COMPLETE = "running", "interrupted", "complete"
IMAGE_FORMATS = ("png", "svg", "pdf")


def load(folder: str | os.PathLike[str]) -> "SavedResults":
    """The results in a run's folder."""
    return SavedResults(Path(folder))


def read_run_file(folder: Path) -> dict[str, Any]:
    if not (folder / RUN_FILE).is_file():
        raise InputError(f"{short_path(folder)}: this is not a run's folder: it has no {RUN_FILE}.")
    return read_record(folder / RUN_FILE, RunRecord, FORMAT)


def plan_from_folder(folder: Path, overrides: Mapping[str, Any] | None = None, origin: str = "argument") -> Plan:
    """The plan that made a run, from the folder alone. This runs the behavior files copied there."""
    info = read_run_file(folder)
    (folder / WORKSPACE).mkdir(exist_ok=True)  # archives and git drop an empty folder
    simulation = _unpinned(info["simulation"], overrides or {})
    try:
        plan = make_plan(simulation, overrides, workspace=folder / WORKSPACE, origin=origin, name=info["name"])
    except InputError:
        # If it fails without the overrides too, the fault is the file's, and the message should say so.
        make_plan(info["simulation"], workspace=folder / WORKSPACE, origin=short_path(folder / RUN_FILE))
        raise
    # That the spelled-out values hide those of the copied globals.yaml is the point, and needs no note.
    return replace(plan, idle=tuple(item for item in plan.idle if item.direct))


class SavedResults(SavedTables, Results):
    folder: Path

    def __init__(self, folder: Path, info: dict[str, Any] | None = None) -> None:
        """`info` is what `run.json` is about to hold."""
        super().__init__(folder, info or read_run_file(folder))
        if self.info["status"] == RUNNING:
            raise InputError(
                f"{short_path(folder)}: this run has not finished. Add --resume to `playchain run` to finish it."
            )

    @cached_property
    def plan(self) -> Plan:  # type: ignore[override]
        return plan_from_folder(self.folder)

    @cached_property
    def q_tables(self) -> dict[str, QTable]:  # type: ignore[override]
        tables, stems = {}, self._q_table_stems()
        for entrant in self.plan.entrants:
            names = [name for name in stems if name == entrant.name or name.startswith(f"{entrant.name} v ")]
            if names and (space := space_of(entrant, self.plan.game)):
                for name in names:
                    path = self.folder / Q_TABLES / f"{stems[name]}.json"
                    tables[name] = load_table(path, self.plan.game.name, space, first_value(entrant, VALUES))
        return tables

    @cached_property
    def findings(self) -> dict[str, Any]:
        return dict(self.info.get("findings", {}))

    @cached_property
    def own_metrics(self) -> dict[str, float]:
        """As they were when the run ended: reading a folder runs none of its code."""
        return {name: math.nan if value is None else value for name, value in self.info.get("own_metrics", {}).items()}

    @reporting
    def write_plots(self, formats: Sequence[str] = ("png",), folder: Path | str | None = None) -> list[Path]:
        from playchain.analysis.figures import save_figure
        from playchain.analysis.name_ticks import only_drawn

        plots, folder = self._plots().items(), Path(folder or self.folder)
        with only_drawn():
            return [path for name, draw in plots for path in save_figure(draw(), folder / name, formats)]

    @reporting
    def _order_for_plotter(self) -> bytes:
        """The plots go with all that the report has worked out, but without the plan and its code."""
        for make in self.report.frames().values():
            if isinstance(make, FrameOf):
                make.columns()  # once, and not for each plot that shows it
        results, tables = self, SavedTables(self.folder, self.info, self.at_hand)
        tables.findings = self.findings

        class WithoutPlan(cloudpickle.Pickler):
            def reducer_override(self, item: Any) -> Any:
                return (copy.copy, (tables,)) if item is results else super().reducer_override(item)

        pickled = io.BytesIO()
        WithoutPlan(pickled).dump(self._plots())
        return pickled.getvalue()

    @reporting
    def write_csv(self, folder: Path | str | None = None, *, recorded: bool = True) -> list[Path]:
        """The derived tables and, unless `recorded` is false, the recorded ones."""
        tables: dict[str, Any] = {
            name: [make.columns() if isinstance(make, FrameOf) else make()]
            for name, make in self.report.frames().items()
        }
        if recorded:
            tables |= {name: self.batches(name) for name in self.table_names if name not in tables}
        paths = [Path(folder or self.folder, f"{file_name(name)}.csv") for name in tables]
        for frames, path in zip(tables.values(), paths, strict=True):
            write_csv(frames, path)
        return paths

    def _q_table_stems(self) -> dict[str, str]:
        """Of the files that are there, by the table's name. Where `run.json` does not list one, its stem tells."""
        listed = self.info.get("q_tables") or {entrant.name: file_name(entrant.name) for entrant in self.plan.entrants}
        names = {stem: name for name, stem in listed.items()}
        stems = sorted(path.stem for path in (self.folder / Q_TABLES).glob("*.json"))
        return {names.get(stem, unquote(stem)): stem for stem in stems}


def _unpinned(simulation: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A folder spells out each agent's values, and those would win over an override meant for all."""
    agents = simulation.get("agents")
    if not overrides or not isinstance(agents, list):
        return dict(simulation)
    if "opponent" in overrides and simulation.get("schedule") == "duel":
        agents = agents[:1]
    unpinned = [
        {**agent, "globals": {name: value for name, value in agent["globals"].items() if name not in overrides}}
        if isinstance(agent, dict) and isinstance(agent.get("globals"), dict)
        else agent
        for agent in agents
    ]
    return {**simulation, "agents": unpinned}
