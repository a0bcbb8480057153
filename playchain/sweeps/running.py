"""A sweep played to its end, into a folder."""

import logging
import platform
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from playchain.episodes.engines import Engine
from playchain.errors import InputError, PlaychainError, suggest
from playchain.files import short_path
from playchain.running import writing_to
from playchain.sweeps.batching import Dispatcher
from playchain.sweeps.definition import Definition
from playchain.sweeps.points import Run, seed_of
from playchain.sweeps.pools import Pool, open_pool
from playchain.sweeps.search import import_optuna, waves
from playchain.sweeps.validation import Sweep
from playchain.version import __version__

if TYPE_CHECKING:
    from playchain.sweeps.folder import SweepFolder
    from playchain.sweeps.results import SweepResults
    from playchain.sweeps.rows import Rows

Progress = Callable[[int, int], None]
"""It is told how many runs are done, and how many there are."""

logger = logging.getLogger("playchain")


class SweepInterrupted(KeyboardInterrupt):
    """Ctrl-C stopped a sweep. `results` holds what was done."""

    def __init__(self, results: "SweepResults") -> None:
        super().__init__()
        self.results = results


def run_sweep(
    definition: Definition,
    path: Path,
    *,
    engine: str = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> "SweepResults":
    Engine(engine)
    if resume and overwrite:
        raise InputError("give --resume or --overwrite, not both.")
    if definition.searches:
        import_optuna()
    with closing(open_pool(workers, scheduler, definition.runs)) as pool:
        # Arrow and pandas are imported only now, while the workers start.
        from playchain.storage.claims import claimed
        from playchain.storage.run_folder import COMPLETE, INTERRUPTED, RUNNING
        from playchain.sweeps.folder import SweepFolder
        from playchain.sweeps.results import SweepResults

        with claimed(path), writing_to(path):
            folder = SweepFolder(path)
            earlier = _earlier_sweep(folder, resume=resume, overwrite=overwrite)
            sweep = Sweep(definition)
            for note in sweep.notes:
                logger.warning(note)
            pool.begin(sweep, engine)
            rows = _prepared(folder, sweep, earlier, resume=resume)
            info = _record(sweep, engine)
            folder.write_info({**info, "status": RUNNING})
            folder.write_workspace(definition.workspace.files_read())
            complete = _play(sweep, pool, rows, progress)
            pool.close()
            rows.join()
            folder.write_info({**info, "status": COMPLETE if complete else INTERRUPTED})
            results = SweepResults(path)
    if not complete:
        raise SweepInterrupted(results)
    return results


def _earlier_sweep(folder: "SweepFolder", *, resume: bool, overwrite: bool) -> dict[str, Any] | None:
    from playchain.storage.claims import contents
    from playchain.sweeps.folder import is_sweep_folder

    where = short_path(folder.path)
    if not is_sweep_folder(folder.path):
        if contents(folder.path):
            raise InputError(f"{where}: the folder is not empty. Choose a new or an empty one.")
        return None
    if not (resume or overwrite):
        raise InputError(f"{where}: it already holds a sweep. Choose another folder, or add --resume or --overwrite.")
    return folder.read_info() if resume else {}


def _prepared(folder: "SweepFolder", sweep: Sweep, earlier: Mapping[str, Any] | None, *, resume: bool) -> "Rows":
    from playchain.sweeps.rows import Rows

    rows = Rows(folder, sweep)
    # With no row yet, there is nothing that the new rows must agree with.
    if earlier is not None and not (resume and folder.last_part()):
        folder.clear()
    elif earlier:
        if difference := sweep.facts.difference(earlier["facts"]):
            raise InputError(
                f"{short_path(folder.path)}: cannot resume: {difference}. Undo that, or choose another folder."
            )
        rows.take_up()
    return rows


def _record(sweep: Sweep, engine: str) -> dict[str, Any]:
    definition = sweep.definition
    settings = {**dict(definition.spec), "simulation": definition.simulation, "globals": definition.fixed}
    libraries = {name: version(name) for name in ("numba", "numpy", "scipy", *["optuna"] * definition.searches)}
    return {
        "name": definition.name,
        "runs": definition.runs,
        "seed": sweep.seed,
        "varied": definition.names,
        "logarithmic": [axis.name for axis in definition.axes if axis.logarithmic],
        "drawn": [axis.name for axis in definition.axes if axis.distribution],
        "sweep": {**settings, "vary": {axis.name: axis.written for axis in definition.axes}},
        "engine": engine,
        "versions": {"playchain": __version__, "python": platform.python_version(), **libraries},
        "facts": sweep.facts.as_json(),
    }


def _play(sweep: Sweep, pool: Pool, rows: "Rows", progress: Progress | None) -> bool:
    """False if Ctrl-C stopped it."""
    definition = sweep.definition
    names, total, done, unchecked = definition.names, definition.runs, len(rows.scores), definition.objective
    dispatcher = Dispatcher(pool, lambda run: (sweep.space.settings(run.point), seed_of(sweep.seed, names, run)))
    stages: Iterable[Iterable[Run]] = waves(sweep, rows.scores) if definition.searches else [sweep.runs]
    try:
        for runs in stages:
            missing = (run for run in runs if run not in rows.scores)
            count = len(runs) if isinstance(runs, list) else total - done
            for finished in dispatcher.outcomes(missing, count):
                if unchecked and (known := {name for _, outcome in finished for name in outcome.metrics}):
                    _check_objective(definition, known)
                    unchecked = None
                rows.add(finished)
                done += len(finished)
                if progress:
                    progress(done, total)
    except KeyboardInterrupt:
        return False
    except PlaychainError:
        rows.save()
        raise
    return True


def _check_objective(definition: Definition, known: set[str]) -> None:
    """Only a run can tell which metrics there are. A sweep's rows are worth having without it; a search's are not."""
    if definition.objective not in known:
        text = f'the runs have no metric "{definition.objective}".{suggest(definition.objective, known)}'
        if definition.searches:
            raise InputError(f"{definition.objective_place}: {text}")
        logger.warning(text)
