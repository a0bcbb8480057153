"""Writing a run's folder, as the run goes."""

import hashlib
import json
import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from playchain.analysis import plotter
from playchain.analysis.results import describe_run
from playchain.base.files import write_atomically, write_files
from playchain.base.tables import Table, concatenated, row_count, to_arrow
from playchain.driver import Driver
from playchain.learning.files import save_table
from playchain.storage import run_folder
from playchain.storage.checkpoints import Checkpoints
from playchain.storage.claims import contents
from playchain.storage.file_names import distinct_file_names, file_name
from playchain.storage.parquet_files import write_parquet
from playchain.storage.records import json_text, versions_of
from playchain.storage.run_folder import SavedResults
from playchain.storage.scribe import Scribe
from playchain.workspace.plan import Plan

CHECKPOINT_SECONDS = 2.0
MAX_ROWS_HELD = 150_000
MAX_REPETITIONS_WITH_TABLES = 100


def clear_run(folder: Path) -> None:
    """Remove what a run wrote, and nothing else."""
    info = run_folder.read_run_file(folder)
    own = {run_folder.WORKSPACE, run_folder.Q_TABLES, run_folder.CHECKPOINTS, *info.get("files", ())}
    stems = {Path(name).stem for name in own}
    for path in contents(folder):
        if path.is_dir() and path.name in own:
            shutil.rmtree(path)
        elif path.name in own or (path.stem in stems and path.suffix[1:] in ("csv", "gif", *run_folder.IMAGE_FORMATS)):
            path.unlink()
    (folder / run_folder.RUN_FILE).unlink()


def run_record(plan: Plan) -> tuple[dict[str, Any], dict[str, str | bytes]]:
    """What `run.json` says of a plan, and the files that go into the folder's workspace."""
    info = describe_run(plan)
    files: dict[str, str | bytes] = dict(plan.workspace.files_read())
    declarations = [plan.declared, *(entrant.kind.globals for entrant in plan.entrants)]
    for declared, part in zip(declarations, (info["simulation"], *info["simulation"]["agents"]), strict=True):
        for name, value in part.get("globals", {}).items():
            if name in declared and declared[name].file and value:
                content = Path(value).read_bytes() if Path(value).is_file() else b""
                part["globals"][name] = f"inputs/{hashlib.sha256(content).hexdigest()[:12]}{Path(value).suffix}"
                files[part["globals"][name]] = content
    return info, files


class Recorder:
    def __init__(self, folder: Path, driver: Driver) -> None:
        self.folder, self.driver = folder, driver
        self._checkpoints = Checkpoints(folder / run_folder.CHECKPOINTS)
        self._held: dict[str, list[Table]] = {}
        self._scribe = Scribe(folder, self._checkpoints, run_folder.FORMAT)
        self._saved_at = time.monotonic()
        self._first_tables: dict[str, Any] | None = None

    def begin(self) -> None:
        """`run.json` comes first, so that whatever is left by a kill is known to be a run's."""
        info, files = run_record(self.driver.plan)
        versions = versions_of("mesa", "numba", "numpy", "pandas", "pyarrow")
        self.info = {"format": run_folder.FORMAT, "status": run_folder.RUNNING, **info, "tables": []}
        self.info |= {"engine": self.driver.world.engine.name, "versions": versions, "notes": self.driver.notes}
        self._write_info(copied=False)
        (self.folder / run_folder.WORKSPACE).mkdir(exist_ok=True)
        write_files(self.folder / run_folder.WORKSPACE, files)
        self._write_info(copied=True)

    def resume(self) -> None:
        self.info = run_folder.read_run_file(self.folder) | run_record(self.driver.plan)[0]
        for leftover in self.folder.rglob(".*.tmp"):
            leftover.unlink()
        if state := self._checkpoints.load():
            try:
                self.driver.restore(state)
            except (KeyError, ValueError, IndexError, TypeError):
                raise self._checkpoints.damaged() from None

    @property
    def has_checkpoint(self) -> bool:
        self._scribe.wait()
        return self._checkpoints.parts > 0

    def close(self) -> None:
        self._scribe.close()

    def take_slice(self, driver: Driver | None = None) -> None:
        """Call this between two steps. On threads, each repetition may have a driver of its own."""
        self.driver = driver or self.driver
        for name, table in self.driver.world.drain().items():
            self._held.setdefault(name, []).append(table)
        if self.driver.finished:
            self._write_q_tables()
        rows = sum(row_count(table) for tables in self._held.values() for table in tables)
        # A large state is saved less often, so that saving never takes more than a tenth of the time.
        seconds = max(CHECKPOINT_SECONDS, 10 * self._scribe.seconds_to_save)
        if rows > MAX_ROWS_HELD or time.monotonic() - self._saved_at > seconds:
            self._checkpoint()

    def end(self, *, complete: bool, announce: Callable[[SavedResults], None] | None = None) -> SavedResults:
        """`announce` is given the results as soon as they are known, before anything is drawn."""
        world = self.driver.world
        if not complete:
            self._checkpoint()
            self._write_q_tables()
        names = self._table_names()
        # It counts as complete only once everything is written: until then, resuming writes it all again.
        steps_done = world.step if world.repetition == 0 and not complete else self.driver.plan.steps
        ended = {"status": run_folder.INTERRUPTED, "tables": names, "steps_done": steps_done}
        results = SavedResults(self.folder, json.loads(json_text(self.info | ended)))

        def save_tables() -> None:
            self._write_tables()
            self._write_info(**ended)

        with ExitStack() as afterwards:
            if self.has_checkpoint:
                save_tables()
            else:  # a short run is reported on from memory, and Arrow is loaded while its plots are drawn
                results.at_hand = self._whole_tables()
                afterwards.callback(save_tables)
            self._work_out(results)
            if announce:
                announce(results)
            drawing = plotter.hand_over(results._order_for_plotter)
        written = [
            *self._write_report(results, drawing),
            *(self.folder / f"{file_name(name)}.parquet" for name in names),
        ]
        files = sorted({*self.info.get("files", ()), *(path.name for path in written)})
        status = run_folder.COMPLETE if complete else run_folder.INTERRUPTED
        self.info["own_metrics"] = results.own_metrics
        self._write_info(status=status, findings=results.findings, metrics=results.metrics, files=files)
        results.info.update(self.info)
        results.at_hand = {}
        if complete:
            self._checkpoints.discard()
        return results

    def keep_tables(self, rows: Mapping[str, Table], steps_done: int) -> SavedResults:
        """After a failure within a step, which leaves nothing to carry on from but the last checkpoint."""
        for name, table in rows.items():
            self._held.setdefault(name, []).append(table)
        names = self._write_tables()
        files = sorted({*self.info.get("files", ()), *(f"{file_name(name)}.parquet" for name in names)})
        self._write_info(status=run_folder.INTERRUPTED, tables=names, steps_done=steps_done, files=files)
        return SavedResults(self.folder)

    def _work_out(self, results: SavedResults) -> None:
        """What needs the plan and the agents, which the folder's readers will not run."""
        vars(results)["plan"] = self.driver.plan
        if self._first_tables is not None:
            results.q_tables = self._first_tables
        results.findings = results.report.find(self.driver.plan)
        results.measure_own_metrics()

    def _write_report(self, results: SavedResults, drawing: plotter.Plotter | None) -> list[Path]:
        before = set(contents(self.folder))
        written = results.write_csv(recorded=False)
        results.report.write_extras(self.folder)
        if drawing and (images := drawing.images()) is not None:
            write_files(self.folder, {f"{name}.png": image for name, image in images.items()})
            written += [self.folder / f"{name}.png" for name in images]
        else:
            written += results.write_plots()
        return [*written, *(set(contents(self.folder)) - before)]

    def _whole_tables(self) -> dict[str, Table]:
        self._held = {name: [concatenated(tables)] for name, tables in self._held.items()}
        return {name: dict(table) for name, (table,) in self._held.items()}

    def _table_names(self) -> list[str]:
        self._scribe.wait()
        return list(dict.fromkeys((*self._checkpoints.table_names(), *self._held)))

    def _write_tables(self) -> list[str]:
        names = self._table_names()
        for name in names:
            held, path = self._held.get(name, []), self.folder / f"{file_name(name)}.parquet"
            if self.has_checkpoint:
                self._scribe.finish_table(name, held)
            else:
                write_parquet([to_arrow(concatenated(held))], path, run_folder.FORMAT)
        self._held.clear()
        return names

    def _checkpoint(self) -> None:
        self._scribe.save(self.driver.state(), self._held)
        self._held, self._saved_at = {}, time.monotonic()

    def _write_q_tables(self) -> None:
        repetition, folder = self.driver.world.repetition, self.folder / run_folder.Q_TABLES
        if repetition >= MAX_REPETITIONS_WITH_TABLES:
            return
        tables = self.driver.q_tables()
        stems = distinct_file_names(tables)
        if repetition:
            folder /= f"repetition-{repetition}"
        else:
            self._first_tables = tables
            if altered := {name: stem for name, stem in stems.items() if unquote(stem) != name}:
                self._write_info(q_tables=altered)
        for name, table in tables.items():
            folder.mkdir(parents=True, exist_ok=True)
            save_table(table, folder / f"{stems[name]}.json")

    def _write_info(self, **changes: Any) -> None:
        self.info |= changes
        write_atomically(self.folder / run_folder.RUN_FILE, json_text(self.info))
