"""A sweep played to its end, into a folder."""

import logging
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, nullcontext
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from playchain.base.files import short_path
from playchain.episodes.engines import Engine
from playchain.errors import InputError, PlaychainError, suggest
from playchain.storage.records import versions_of
from playchain.storage.running import writing_to
from playchain.sweeps.batching import Dispatcher
from playchain.sweeps.definition import Definition
from playchain.sweeps.points import Run, seed_of
from playchain.sweeps.pools import Pool, open_pool
from playchain.sweeps.search import import_optuna, waves
from playchain.sweeps.validation import Sweep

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
    plots: bool = False,
) -> "SweepResults":
    Engine(engine)
    if resume and overwrite:
        raise InputError("give --resume or --overwrite, not both.")
    if definition.searches:
        import_optuna()
    with closing(open_pool(workers, scheduler, definition.runs)) as pool:
        # Arrow and pandas are imported only now, while the workers start.
        from playchain.storage.claims import check_unused, claimed
        from playchain.storage.replacements import Replacement
        from playchain.sweeps.folder import SWEEP_FILE, SweepFolder, is_sweep_folder

        with claimed(path), writing_to(path):
            replacement = Replacement(path, SWEEP_FILE, lambda old: SweepFolder(old).clear())
            check_unused(path, "sweep", held=is_sweep_folder(path), may_be_held=resume or overwrite)
            replaces = is_sweep_folder(path) and (overwrite or replacement.begun)
            folder = SweepFolder(replacement.path if replaces else path)
            sweep = Sweep(definition)
            for note in sweep.notes:
                logger.warning(note)
            pool.begin(sweep, engine)
            with replacement.making(resume=resume, worth_keeping=folder.has_results) if replaces else nullcontext():
                results = _fill(folder, sweep, pool, engine, progress)
                if replaces and not folder.has_results():
                    raise PlaychainError(
                        f"{short_path(path)}: every run failed, so the earlier sweep is kept. "
                        f"The first: {results.failures['error'].iloc[0]}"
                    )
                if plots:
                    results.write_plots()
            results.folder = path
    return results


def _fill(folder: "SweepFolder", sweep: Sweep, pool: Pool, engine: str, progress: Progress | None) -> "SweepResults":
    """Play the runs that the folder lacks."""
    from playchain.storage.run_folder import COMPLETE, INTERRUPTED, RUNNING
    from playchain.sweeps.folder import is_sweep_folder
    from playchain.sweeps.results import SweepResults

    earlier = folder.read_info() if is_sweep_folder(folder.path) else {}
    rows, info = _prepared(folder, sweep, earlier), _record(sweep, engine)
    stages = _rest_of_search(sweep, rows, earlier) if sweep.definition.searches else [sweep.runs]
    folder.write_info({**info, "status": RUNNING})
    folder.write_workspace(sweep.definition.workspace.files_read())
    complete = _play(sweep, stages, pool, rows, progress)
    pool.close()
    rows.join()
    folder.write_info({**info, "status": COMPLETE if complete else INTERRUPTED})
    if not complete:
        raise SweepInterrupted(SweepResults(folder.path))
    return SweepResults(folder.path)


def _prepared(folder: "SweepFolder", sweep: Sweep, earlier: Mapping[str, Any]) -> "Rows":
    from playchain.sweeps.rows import Rows

    rows = Rows(folder, sweep)
    # With no row yet, there is nothing that the new rows must agree with.
    if earlier and not folder.last_part():
        folder.clear()
    elif earlier:
        if difference := sweep.facts.difference(earlier["facts"]):
            raise InputError(
                f"{short_path(folder.path)}: cannot resume: {difference}. Undo that, or choose another folder."
            )
        rows.take_up()
    return rows


def _rest_of_search(sweep: Sweep, rows: "Rows", earlier: Mapping[str, Any]) -> Iterable[Iterable[Run]]:
    """Optuna is led through the folder's trials again, and must ask for the very same ones.

    Only the last wave is played anew. An earlier one keeps even its failures, since later trials followed from them.
    """
    stages, not_reached = waves(sweep, rows.scores), set(rows.earlier)
    for runs in stages:
        not_reached -= set(runs)
        if not not_reached:
            return chain([runs], stages)
        if not rows.earlier.issuperset(runs):
            break
    then, now = earlier.get("versions", {}), _versions(sweep.definition)
    changed = [name for name in ("optuna", "numpy", "scipy") if then.get(name, now[name]) != now[name]]
    cause = "".join(f" It began under {name} {then[name]}, and this is {now[name]}." for name in changed)
    way_out = (
        "Install " + " ".join(f"{name}=={then[name]}" for name in changed) + ", or choose" if changed else "Choose"
    )
    raise InputError(
        f"{short_path(rows.folder.path)}: cannot resume: Optuna now asks for other trials than those in the folder, "
        f"which would mix two searches.{cause} {way_out} another folder."
    )


def _versions(definition: Definition) -> dict[str, str]:
    return versions_of("numba", "numpy", "scipy", *["optuna"] * definition.searches)


def _record(sweep: Sweep, engine: str) -> dict[str, Any]:
    definition = sweep.definition
    settings = {**dict(definition.spec), "simulation": definition.simulation, "globals": definition.fixed}
    return {
        "name": definition.name,
        "runs": definition.runs,
        "seed": sweep.seed,
        "varied": definition.names,
        "logarithmic": [axis.name for axis in definition.axes if axis.logarithmic],
        "drawn": [axis.name for axis in definition.axes if axis.distribution],
        "sweep": {**settings, "vary": {axis.name: axis.written for axis in definition.axes}},
        "engine": engine,
        "versions": _versions(definition),
        "facts": sweep.facts.as_json(),
    }


def _play(sweep: Sweep, stages: Iterable[Iterable[Run]], pool: Pool, rows: "Rows", progress: Progress | None) -> bool:
    """False if Ctrl-C stopped it."""
    definition = sweep.definition
    names, total, done, unchecked = definition.names, definition.runs, len(rows.scores), definition.objective
    dispatcher = Dispatcher[Run](pool, lambda run: (sweep.space.settings(run.point), seed_of(sweep.seed, names, run)))
    try:
        for runs in stages:
            missing = (run for run in runs if run not in rows.scores)
            count = len(runs) if isinstance(runs, list) else total - done
            for finished in dispatcher.outcomes(missing, count):
                if unchecked and not all(outcome.error for _, outcome in finished):
                    _check_objective(definition, {name for _, outcome in finished for name in outcome.metrics})
                    unchecked = None
                rows.add(finished)
                done += len(finished)
                if progress:
                    progress(done, total)
    except KeyboardInterrupt as interrupt:
        for culprit in interrupt.args:
            logging.getLogger("playchain").warning(culprit)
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
